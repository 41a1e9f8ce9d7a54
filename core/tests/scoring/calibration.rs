//! Confidence and class probabilities. Pinned values are NumPy's and scikit-learn's on the same answers.

use claimbench_core::{Input, ReadOptions, Release, Run, Scale, read_predictions};
use serde_json::{Value, json};

use crate::repeats::{CLAIMS, answer, assert_near, gold, numbered_release};
use crate::support::*;

const EXPECTED: [(&str, f64); 3] =
    [("ece", 0.21373333333333336), ("brier", 0.14591266666666666), ("auroc", 0.7078923029493371)];

/// In percent. Many lie on the edge of a bin, and many tie.
fn confidence(claim: usize, run: usize) -> usize {
    (claim * 37 + run * 11) % 60 + if answer(claim, run) == gold(claim) { 41 } else { 25 }
}

/// `cells` is given the answer's class and the confidence in percent.
fn written(release: &Release, number: usize, header: &str, cells: impl Fn(usize, f64) -> String) -> Run {
    let row = |claim| format!("{},{}\n", claim + 1, cells(answer(claim, number), confidence(claim, number) as f64));
    run(release, &number.to_string(), &format!("id,{header}\n{}", String::from_iter((0..CLAIMS).map(row))))
}

fn stated(release: &Release, number: usize) -> Run {
    written(release, number, "prediction,confidence", |class, sure| {
        format!("{},{}", ["A", "B", "C"][class], sure / 100.0)
    })
}

#[test]
fn every_way_to_write_a_confidence_gives_scikit_learns_figures() {
    let (release, label) = (numbered_release(), |class: usize| ["A", "B", "C"][class]);
    let of_classes = |class: usize, sure: f64| {
        Vec::from_iter((0..3).map(|own| (if own == class { sure / 100.0 } else { 0.1 }).to_string())).join(",")
    };
    let runs = [
        stated(&release, 0),
        written(&release, 0, "prediction,Confidence (%)", |class, sure| format!("{},{sure}", label(class))),
        written(&release, 0, "prediction,pred_conf", |class, sure| format!("{},{sure} %", label(class))),
        written(&release, 0, "prediction,p_a,prob_B,C probability", |class, sure| {
            format!("{},{}", label(class), of_classes(class, sure))
        }),
        written(&release, 0, "probs.A,probs.B,probs.C", of_classes),
    ];
    let plain = result(&release, &written(&release, 0, "prediction", |class, _| label(class).into()), &penalize());
    assert!(plain["calibration"].is_null() && plain["metrics"]["ece"].is_null());
    for run in &runs {
        let result = result(&release, run, &penalize());
        for (key, expected) in EXPECTED {
            assert_near(&result["metrics"][key]["value"], expected);
            assert!(
                number(&result["metrics"][key]["low"]) < expected && expected < number(&result["metrics"][key]["high"])
            );
        }
        assert_eq!(result["metrics"]["macro_f1"], plain["metrics"]["macro_f1"]);
        let selective = &result["calibration"]["selective"];
        assert_near(&selective[0]["accuracy"], number(&plain["metrics"]["accuracy"]["value"]));
        assert_eq!(selective[5]["kept"], 0.5);
        assert_near(&selective[5]["accuracy"], 0.92);
    }
}

#[test]
fn two_aurocs_are_compared_as_delong_does() {
    let release = numbered_release();
    let report = scored(
        &release,
        &[stated(&release, 0), stated(&release, 1)],
        &options(|own| own.compare = vec!["auroc".into()]),
    );
    assert_near(&report["comparisons"][1]["difference"], -0.00284393826846141);
    assert_near(&report["comparisons"][1]["p"], 0.9607322797994693);
}

#[test]
fn what_is_no_probability_is_left_out_and_said() {
    let release = lettered("RFRF");
    let read = |header: &str, cells: [&str; 4]| {
        let rows = String::from_iter((1..).zip(cells).map(|(id, cell)| format!("{id},Real,{cell}\n")));
        result(&release, &run(&release, "a", &format!("id,prediction,{header}\n{rows}")), &penalize())
    };
    let stray = read("confidence", ["0.9", "85", "high", "0.6"]);
    assert!(warns(&stray, "leaves out 2 answers") && warns(&stray, "\"high\" under confidence (line 4)"));
    assert_near(&stray["metrics"]["brier"]["value"], (0.01 + 0.36) / 2.0);
    for (result, cause) in
        [(read("confidence", ["5", "4", "1", "3"]), "no probability"), (read("confidence,conf", ["1,0"; 4]), "unclear")]
    {
        assert!(warns(&result, cause) && result["calibration"].is_null(), "{result}");
    }
    assert_near(&read("p_fake", ["0.1", "0.4", "0.1", "0.4"])["metrics"]["brier"]["value"], (0.01 + 0.36) / 2.0);
    assert!(read("gold_confidence", ["1"; 4])["calibration"].is_null());
}

#[test]
fn probabilities_of_intact_are_also_scored_in_two_classes() {
    let release = integrities(&Vec::from_iter((0..CLAIMS).map(|at| [1.0, -1.0][at % 2]).chain([0.0])));
    let rows = (0..=CLAIMS).map(|at| format!("{},{}\n", at + 1, (at * 37 % 70 + [29, 2][at % 2]) as f64 / 100.0));
    let mut reading = ReadOptions::default();
    reading.scale = Some(Scale::Probability);
    let file = Input::from_bytes("a.csv", format!("id,prediction\n{}", String::from_iter(rows)));
    let runs = read_predictions(&release, "a", &[file], &reading).unwrap();
    let result = result(&release, &runs[0], &penalize());
    for (key, expected) in
        [("accuracy_2", 2.0 / 3.0), ("ece", 0.0994666666666668), ("brier", 0.18506), ("auroc", 0.758)]
    {
        assert_near(&result["metrics"][key]["value"], expected);
    }
    assert!(warns(&result, "from 1/3 to 2/3 count as Unknown"));
    let document = report(&release, &runs, &penalize()).document(false);
    assert!(document.tables().any(|own| own.title == "Results" && own.header.contains(&"Accuracy, 2 classes".into())));
}

#[test]
fn livefact_is_calibrated_in_each_setting_and_on_average() {
    let release = livefact(1, "RF", ["AA", "RF", "RF"]);
    let run = run(&release, "a", "id,window,prediction,confidence\nk1,before,Real,0.8\nk2,before,Fake,0.8\n");
    let metrics = &result(&release, &run, &penalize())["metrics"];
    assert_values(metrics, &[("cls.before.ece", 0.2), ("inf.before.ece", 0.8), ("ece", 0.5), ("brier", 0.34)]);
    assert_eq!(
        json!([metrics["auroc"]["value"], metrics["cls.after.ece"]["value"]]),
        json!([Value::Null, Value::Null])
    );
}

#[test]
fn one_of_two_classes_probability_may_be_in_percent() {
    let release = lettered("RFRF");
    let metrics = |header: &str, rows: [&str; 4]| {
        let rows = String::from_iter((1..).zip(rows).map(|(id, row)| format!("{id},{row}\n")));
        result(&release, &run(&release, "owl", &format!("id,{header}\n{rows}")), &penalize())["metrics"].take()
    };
    let expected = [("accuracy", 0.75), ("brier", (0.005 * 0.005 + 0.04 + 0.36 + 0.01) / 4.0)];
    assert_values(&metrics("p_fake", ["0.5", "80", "60", "90"]), &expected);
    assert_values(&metrics("prediction,p_fake", ["Real,0.5", "Fake,80", "Fake,60", "Fake,90"]), &expected);
}

#[test]
fn a_probability_of_no_named_class_is_no_confidence_and_a_warning_says_so() {
    let release = lettered("RF");
    let own =
        result(&release, &run(&release, "owl", "id,prediction,probability\n1,Real,0.7\n2,Fake,0.2\n"), &penalize());
    assert!(own["metrics"]["ece"].is_null() && warns(&own, "name it confidence"));
}
