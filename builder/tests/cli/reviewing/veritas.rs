//! The sample on which people validate a build.

use claimbench_mocks::fact_checks::{self, Web};
use claimbench_mocks::provider;
use serde_json::{Value, json};

use crate::support::Place;

const EXPORT: &str = "review export --period 2024-Q4";

#[test]
fn a_sample_comes_from_before_the_filter_tells_no_label_and_outlasts_the_next_build() {
    let (place, web, models) = (Place::new(), Web::start(), provider(fact_checks::script));
    place.write("reviews.json", web.reviews());
    place.write("sites.txt", fact_checks::SITES);
    place.write("claimbench.toml", fact_checks::settings(&models, "", 1000));
    place.run(EXPORT).ends(2, &["work", "no build has used"]);
    place.build("reviews.json").succeeds();
    place.run("review export --period 2020-Q1").ends(2, &["no claim of 2020-Q1", "2024-Q4"]);
    assert_eq!(place.run(&format!("{EXPORT} --sample 5 --out five.json --json")).json()["claims"], 5);
    place.run(&format!("{EXPORT} --out bundle.json")).succeeds();

    let bundle: Value = serde_json::from_str(&place.read("bundle.json")).unwrap();
    let claims = Vec::from_iter(bundle["groups"].as_array().unwrap().iter().map(|group| &group["claims"][0]));
    let claim = |words| *claims.iter().find(|claim| claim["text"].as_str().unwrap().contains(words)).unwrap();
    let members = |words| Vec::from_iter(claim(words).as_object().unwrap().keys());
    assert_eq!(members("its public libraries"), ["key", "text", "date", "review_url", "appearances"]);
    assert_eq!(members("keeps four libraries"), members("its public libraries"));
    assert!(claim("bridge collapsing")["media"][0]["jpegs"].as_array().unwrap().len() > 1);

    // The raters split on it: 1, -1, -2/3 and -1.
    let answers = json!({claim("lighthouse")["key"].as_str().unwrap(): {"veracity": "Unknown"}});
    let decisions = json!({"kind": "claimbench-review-decisions", "format": 1, "bundle": bundle["id"],
        "reviewer": "Ada", "answers": answers});
    place.write("ada.json", decisions.to_string());
    let first: Value = serde_json::from_str(&web.reviews()).unwrap();
    place.write("one.json", json!([first[0]]).to_string());
    place.build("one.json");
    let table = place.run("review import bundle.json ada.json --json").succeeds().json();
    assert_eq!([&table["ensemble"]["n"], &table["ensemble"]["mse"]], [&json!(0), &Value::Null]);
    assert!((table["ensemble_without_filter"]["mae"].as_f64().unwrap() - 5.0 / 12.0).abs() < 1e-9);
    assert!(place.run("review import bundle.json").out.contains("n/a"));
    place.build("one.json --work elsewhere --until discovery");
    place.run("review import bundle.json ada.json --work elsewhere").ends(2, &["not exported from this work store"]);
}
