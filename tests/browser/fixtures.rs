//! Runs and leaderboards that several tests use.

use serde_json::Value;

use crate::visit::Visit;

pub const QUARTER: &str = "demo-veritas-2025-Q4";

pub fn claims(visit: &Visit, release: &str) -> Vec<Value> {
    visit
        .claimbench(&["export", release, "--as", "jsonl"])
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Answers of many different values, with a few claims left out.
pub fn write_run(visit: &Visit, release: &str, name: &str) {
    let claims = claims(visit, release).into_iter().enumerate().filter(|(number, _)| number % 17 != 3);
    let rows = claims.map(|(number, claim)| format!("{},{}\n", claim["id"], (number * 37 % 201) as f64 / 100.0 - 1.0));
    visit.write(name, format!("id,prediction\n{}", String::from_iter(rows)));
}

/// Copies the gold, but turns every `period`th claim's around.
pub fn write_skilled_run(visit: &Visit, release: &str, name: &str, period: usize) {
    let rows = claims(visit, release).into_iter().enumerate().map(|(number, claim)| {
        let sign = if number % period == 0 { -1.0 } else { 1.0 };
        format!("{},{}\n", claim["id"], sign * claim["integrity"].as_f64().unwrap())
    });
    visit.write(name, format!("id,prediction\n{}", String::from_iter(rows)));
}

/// The demo, kept in `work`, with fictional runs on its last two quarters. `wren` answers too little to be ranked.
pub async fn with_leaderboards() -> Visit {
    let visit = Visit::start().await;
    visit.claimbench(&["demo", "--out", "work"]);
    for quarter in ["demo-veritas-2025-Q3", QUARTER] {
        let release = format!("work/{quarter}");
        for (name, period, organisation, cost) in
            [("owl", 12, "Gloam Lab", "40"), ("lark", 10, "Gloam Lab", "2.5"), ("tern", 2, "Veldoria U", "0")]
        {
            write_skilled_run(&visit, &release, "run.csv", period);
            let facts = ["--name", name, "--organisation", organisation, "--cost", cost, "--tag", "fictional"];
            visit.claimbench(&[&["submit", &release, "run.csv"], &facts[..]].concat());
        }
        write_run(&visit, &release, "wren.csv");
        visit.claimbench(&["submit", &release, "wren.csv"]);
    }
    visit.publish("work");
    visit
}
