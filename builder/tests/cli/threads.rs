//! Neither digits nor errors depend on the number of threads.

use claimbench_core::base::random::Random;
use serde_json::{Value, json};

use crate::support::{Outcome, Place};

/// Enough for several batches of records.
const CLAIMS: usize = 3000;

fn claims() -> Vec<Value> {
    let mut random = Random::new(1, 0);
    let claim = |id| {
        let (score, date) = (random.below(7) as f64 / 3.0 - 1.0, format!("2024-0{}-05", 1 + random.below(9)));
        json!({"id": id, "text": "Gloamford has a ferry. ".repeat(20), "date": date, "media": [], "integrity": score})
    };
    (0..CLAIMS).rev().map(claim).collect()
}

fn on_threads(place: &Place, arguments: &str) -> [Outcome; 3] {
    ["1", "2", "5"].map(|threads| Outcome::of(place.command(arguments).env("CLAIMBENCH_THREADS", threads)))
}

#[test]
fn reports_are_the_same() {
    let place = Place::new();
    place.write("claims.json", json!({"claims": claims()}).to_string());
    for (seed, steps) in [2, 2, 6, 100_000].into_iter().enumerate() {
        let mut random = Random::new(2, seed as u64);
        let row = |id| format!("{id},{}\n", 2.0 * random.below(steps + 1) as f64 / steps as f64 - 1.0);
        place.write(&format!("{seed}.csv"), format!("id,prediction\n{}", String::from_iter((0..CLAIMS).map(row))));
    }
    let reports = on_threads(&place, "score claims.json 0.csv 1.csv 2.csv 3.csv --json --resamples 200");
    let [one, two, five] = reports.map(|outcome| outcome.succeeds().json());
    assert_eq!(one["runs"][3]["coverage"]["answered"], CLAIMS);
    assert!(one == two && one == five);
}

#[test]
fn the_first_fault_is_the_one_reported() {
    let (place, mut claims) = (Place::new(), claims());
    place.write("claims.json", json!({"claims": claims}).to_string());
    place.write("good.csv", "id,prediction\n1,-1\n");
    place.write("first.csv", "id,prediction\nx,-1\n");
    place.write("second.csv", "");
    for outcome in on_threads(&place, "score claims.json good.csv first.csv second.csv") {
        outcome.ends(2, &["first.csv"]);
    }
    let cut_off = |claims: &[Value]| json!({"claims": claims}).to_string().trim_end_matches(['}', ']']).to_owned();
    place.write("claims.json", cut_off(&claims));
    for outcome in on_threads(&place, "score claims.json good.csv") {
        outcome.ends(2, &["claims.json", "cut off"]);
    }
    [1700, 2999].into_iter().for_each(|at| claims[at - 1]["integrity"] = json!(7));
    place.write("claims.json", cut_off(&claims));
    for outcome in on_threads(&place, "score claims.json good.csv") {
        outcome.ends(2, &["claims.json", "record 1700", "not a number from -1 to 1"]);
    }
}
