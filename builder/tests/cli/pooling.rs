//! One release of matched pairs from a span of quarters.

use std::collections::BTreeMap;

use crate::support::{HEADER, Place, assert_adds_up, row};

const POOLED: &str = "out/veritas-pooled-2024-Q2-to-2024-Q3";

/// Each of 2024's first three quarters has so many pairs on one day, and as many claims that only a looser match would pair.
pub fn reviews(pairs: usize) -> String {
    let mut rows = Vec::new();
    for month in [2, 5, 8] {
        for pair in 0..pairs {
            let (near, far) = (format!("2024-0{month}-{:02}", 1 + pair % 28), format!("2024-0{}-20", month + 1));
            let kinds = [
                ("True", &near, "checks.example"),
                ("False", &near, "checks.example"),
                ("False", &far, "checks.example"),
                ("True", &near, "desk.example"),
                ("Unproven", &near, "checks.example"),
            ];
            for (rating, date, site) in kinds {
                // Scattered, so that the number tells no label.
                rows.push(row(1000 + (rows.len() + 2).pow(3) % 8999, rating, date, site));
            }
        }
    }
    HEADER.to_owned() + &rows.concat()
}

fn place(pairs: usize) -> Place {
    let place = Place::new();
    place.write("reviews.csv", reviews(pairs));
    place
}

#[test]
fn a_span_holds_the_nearest_pairs_of_one_publisher_language_and_quarter() {
    let place = place(20);
    let spanish =
        "El alcalde de Gloamford ha cerrado todos los puentes de la ciudad,True,2024-05-01,https://checks.example/es\n";
    place.write("reviews.csv", reviews(20) + spanish);
    let built = place.build("reviews.csv --period 2024-Q2..2024-Q3").succeeds();
    assert_eq!(built.stage("release")["dropped"], serde_json::json!({"other_period": 100, "surplus": 121}));
    let mut by_day = BTreeMap::<String, f64>::new();
    for claim in place.claims(POOLED) {
        assert!(claim["review_url"].as_str().unwrap().contains("checks.example"), "{claim}");
        *by_day.entry(claim["date"].to_string()).or_default() += claim["integrity"].as_f64().unwrap();
    }
    assert!(by_day.len() == 40 && by_day.values().all(|&sum| sum == 0.0), "{by_day:?}");
    let path = built.json()["releases"][0]["path"].as_str().unwrap().to_owned();
    let manifest: serde_json::Value = serde_json::from_str(&place.read(&format!("{path}/manifest.json"))).unwrap();
    assert_adds_up(&manifest["funnel"]);
    assert_eq!((&manifest["funnel"][0]["in"], &manifest["counts"]["claims"]), (&201.into(), &80.into()));
}

#[test]
fn a_partner_has_the_same_claimant_or_else_one_that_is_seldom_wrong() {
    let place = Place::new();
    let claims = [
        ("True", "05-01", "Mayor Quill"),
        ("True", "05-01", "Judge Fenn"),
        ("False", "05-01", "Online posts"),
        ("False", "05-01", "Online posts"),
        ("False", "06-20", "Mayor Quill"),
        ("False", "06-20", "Captain Orr"),
    ];
    let line = |(at, (rating, day, claimant))| {
        format!("{},{claimant}\n", row(at, rating, &format!("2024-{day}"), "checks.example").trim_end())
    };
    let rows = String::from_iter((2..).zip(claims).map(line));
    place.write("reviews.csv", format!("{},claimant\n{rows}", HEADER.trim_end()));
    place.build("reviews.csv --period 2024-Q2..2024-Q3").succeeds();
    let mut claimants = Vec::from_iter(place.claims(POOLED).iter().map(|claim| claim["claimant"].to_string()));
    claimants.sort();
    assert_eq!(claimants.join(" "), r#""Captain Orr" "Judge Fenn" "Mayor Quill" "Mayor Quill""#);
}

#[test]
fn a_pooled_release_stands_beside_quarters_without_joining_them() {
    let place = place(20);
    for span in ["2024-Q1..2024-Q2", "2024-Q2..2024-Q3"] {
        place.build(&format!("reviews.csv --period {span}")).succeeds();
    }
    assert_eq!(place.claims("out"), place.claims(POOLED));
    let id = place.claims(POOLED)[0]["id"].as_str().unwrap().to_owned();
    let quarters = place.build("reviews.csv --all").succeeds();
    for outcome in [quarters, place.run("verify out").succeeds()] {
        assert!(!outcome.err.contains("repeat") && !outcome.err.contains("no claim for"), "{}", outcome.err);
    }
    assert_eq!(place.claims("out").len(), 300);
    assert!(!place.run(&format!("audit {POOLED}")).succeeds().out.contains("veritas-2024-Q2"));
    place.run(&format!("correct {id} --drop --reason Unclear --out out")).ends(0, &["build veritas --period 2024-Q"]);
    place.build("reviews.csv --period 2024-Q2-to-2024-Q3").ends(0, &["1 of 1 correction applied"]);
    assert!(place.claims(POOLED).iter().all(|claim| claim["id"] != id));
}

#[test]
fn an_open_span_goes_back_only_until_the_release_is_sound() {
    let place = place(60);
    place.build("reviews.csv --period ..2024-Q3").succeeds();
    let open = place.tree("out");
    assert_eq!(place.claims(POOLED).len(), 240);
    place.build("reviews.csv --period 2024-Q2..2024-Q3").succeeds();
    assert!(place.tree("out") == open);
    place
        .build("reviews.csv --period ..2024-Q1")
        .ends(1, &["smallest class has 60 claims", "--period 2024-Q1..2024-Q1"]);
    // A later quarter without a pair gives the release no newer name.
    place.write("reviews.csv", reviews(60) + &row(7, "False", "2024-11-01", "checks.example"));
    let built = place.build("reviews.csv --period ..2024-Q4").succeeds();
    assert!(built.err.contains("no quarter after 2024-Q3 has a pair"), "{}", built.err);
    let again = built.json()["releases"][0].take();
    assert!(place.tree("out") == open && again["grade"]["level"] == "fit_to_rank");
    assert!(again["notices"][0].as_str().unwrap().contains("from 2024-05-01 to 2024-08-28"));
    place.build("reviews.csv --period 2024-Q4..2024-Q4").ends(1, &["of one publisher and language"]);
    let telling = reviews(60).replace("this year,True", "this year and the council has paid for them all,True");
    place.write("reviews.csv", telling);
    place.build("reviews.csv --period ..2024-Q3").ends(1, &["no span that ends with 2024-Q3", "A shortcut gets"]);
}

#[test]
fn a_span_that_cannot_be_built_is_refused() {
    let place = place(1);
    for (flags, said) in [
        ("2024-Q3..2024-Q1", "write 2024-Q1..2024-Q3"),
        ("2024-Q1..", "a span like"),
        ("2024-Q1..2024-Q3 --all", "always balanced"),
        ("2024-Q1..2024-Q3 --until articles", "--ratings-only"),
    ] {
        place.build(&format!("reviews.csv --period {flags}")).ends(2, &[said]);
    }
}
