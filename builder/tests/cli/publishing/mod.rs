//! Leaderboards, withdrawals, Croissant, and the scripts that GitHub's workflows run.

mod assembling;
mod copies;
mod leaderboards;
mod reported;
mod trust;
mod verifying;
mod withdrawing;
#[cfg(target_os = "linux")]
mod workflows;

use std::path::Path;

use serde_json::Value;

use crate::support::{HEADER, Place, row};

const QUARTER: &str = "out/veritas-2024-Q1";
const DECLARED: &str = "[sources.\"reviews.csv\"]\nlicence = \"CC0\"\nredistributable = true\n";

fn reviews(claims: usize) -> String {
    let rows = (0..claims).map(|number| row(number, ["True", "False"][number % 2], "2024-02-03", "checks.example"));
    HEADER.to_owned() + &rows.collect::<String>()
}

/// With a quarter of so many claims in `out`, half of them true.
fn released(claims: usize) -> Place {
    let place = Place::new();
    place.write("claimbench.toml", DECLARED);
    place.write("reviews.csv", reviews(claims));
    place.build("reviews.csv").succeeds();
    place
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Answers the first `answered` claims, of which the first `wrong` with the opposite sign.
fn write_run(place: &Place, name: &str, wrong: usize, answered: usize) {
    let claims = place.claims(QUARTER);
    let rows = claims.iter().take(answered).enumerate().map(|(at, claim)| {
        let answer = claim["integrity"].as_f64().unwrap() * if at < wrong { -1.0 } else { 1.0 };
        format!("{},{answer}\n", text(&claim["id"]))
    });
    place.write(&format!("{name}.csv"), "id,prediction\n".to_owned() + &rows.collect::<String>());
}

fn newest(place: &Place, release: &str) -> String {
    let (folder, id) = release.rsplit_once('/').unwrap();
    let index: Value = serde_json::from_str(&place.read(&format!("{folder}/index.json"))).unwrap();
    let listing = index["releases"].as_array().unwrap().iter().find(|listing| listing["id"] == id).unwrap();
    format!("{release}/{}", text(listing["revisions"].as_array().unwrap().last().unwrap()))
}

fn copy(place: &Place, from: impl AsRef<Path>, to: &str) {
    for (path, bytes) in place.tree(from.as_ref().to_str().unwrap()) {
        place.write(&format!("{to}/{}", path.display()), bytes);
    }
}

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn edit(place: &Place, name: &str, from: &str, to: &str) {
    let before = place.read(name);
    assert!(before.contains(from), "{from} is not in {before}");
    place.write(name, before.replacen(from, to, 1));
}
