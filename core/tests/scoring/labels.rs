//! The metrics of the `labels` protocol, and what all classifications share.

use claimbench_core::base::random::Random;
use claimbench_core::score;
use serde_json::json;

use crate::samples::{noisy, random_letters};
use crate::support::*;

#[test]
fn an_unparsed_answer_is_a_miss_and_not_a_fourth_class() {
    let release = lettered("RFA");
    let run = letters(&release, "a", "RF?");
    assert_values(&result(&release, &run, &penalize())["metrics"], &[("macro_f1", 2.0 / 3.0), ("accuracy", 2.0 / 3.0)]);
    // The label list stays whole when nothing is left of a class.
    assert_values(&result(&release, &run, &skip())["metrics"], &[("macro_f1", 2.0 / 3.0), ("accuracy", 1.0)]);
}

#[test]
fn failed_rows_stay_in_the_denominator() {
    let release = lettered("RFFA");
    let run =
        run(&release, "a", "id,prediction,error\n1,Real,\n2,,timeout\n3,,timeout\n4,,timeout\n9,Real,\n1,Real,\n");
    let result = result(&release, &run, &penalize());
    assert_values(&result["metrics"], &[("accuracy", 0.25)]);
    assert_values(&result["answered_only"], &[("accuracy", 1.0)]);
    let coverage = json!({"expected": 4, "answered": 1, "missing": 0, "failed": 3, "truncated": 0, "unparsed": 0,
                          "duplicate": 1, "unknown_id": 1});
    assert_eq!(result["coverage"], coverage);
}

#[test]
fn the_confusion_matrix_has_a_column_for_no_answer() {
    let release = lettered("RRRRFFA");
    let run = letters(&release, "a", "RRF.FRR");
    for (options, recall, f1, support) in [(penalize(), 0.5, 0.5, 4), (skip(), 2.0 / 3.0, 4.0 / 7.0, 3)] {
        let confusion = &result(&release, &run, &options)["confusion"]["label"];
        assert_eq!(confusion["labels"], json!(["Ambiguous", "Fake", "Real"]));
        assert_eq!(confusion["matrix"], json!([[0, 0, 1, 0], [0, 1, 1, 0], [0, 1, 2, 1]]));
        let never_given = json!({"label": "Ambiguous", "precision": 0.0, "recall": 0.0, "f1": 0.0, "support": 1});
        let real = json!({"label": "Real", "precision": 0.5, "recall": recall, "f1": f1, "support": support});
        for (class, expected) in [(0, never_given), (2, real)] {
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, own)| assert_eq!(confusion["per_class"][class][key], *own));
        }
    }
}

#[test]
fn metrics_match_their_textbook_definitions() {
    for seed in 0..25 {
        let mut random = Random::new(seed, 0);
        let gold = format!("RFA{}", random_letters(&mut random, "RFFFFA", seed as usize * 2));
        let given = format!("R{}", noisy(&mut random, &gold[1..], 0.4));
        let release = lettered(&gold);
        let run = letters(&release, "a", &given);
        for (options, left_out) in [(penalize(), ""), (skip(), "?.")] {
            let pairs: Vec<_> = gold.chars().zip(given.chars()).filter(|pair| !left_out.contains(pair.1)).collect();
            let [accuracy, macro_f1] = slow_scores(&pairs);
            let result = result(&release, &run, &options);
            assert_values(&result["metrics"], &[("accuracy", accuracy), ("macro_f1", macro_f1)]);
            let per_class = result["confusion"]["label"]["per_class"].as_array().unwrap();
            assert_close(&(per_class.iter().map(|class| number(&class["f1"])).sum::<f64>() / 3.0).into(), macro_f1);
        }
    }
}

#[test]
fn baselines_use_the_releases_own_labels_once_each() {
    let names = |gold: &[&str]| {
        let release = table("label", gold);
        let baselines = scored(&release, &[answers(&release, "a", &gold[..1])], &penalize())["baselines"].take();
        baselines.as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(&["yes", "no", "no"]), ["always no"]);
    assert_eq!(names(&["yes", "yes", "NOT ENOUGH INFO"]), ["always NOT ENOUGH INFO", "always yes"]);
    assert_eq!(names(&["yes", "unknown", "unknown"]), ["always unknown"]);
}

#[test]
fn a_run_cannot_be_scored_on_another_release() {
    let (own, other) = (lettered("RF"), lettered("FRR"));
    let runs = [letters(&own, "a", "RF")];
    assert!(score(&other, &runs, &penalize()).unwrap_err().to_string().contains("another release"));
    let error = claimbench_core::render::report::per_claim_csv(&other, &[], &runs, &penalize()).unwrap_err();
    assert!(error.to_string().contains("another release"));
}
