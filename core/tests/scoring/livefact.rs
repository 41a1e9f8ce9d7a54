//! The metrics of the `livefact` protocol.

use claimbench_core::Release;
use claimbench_core::base::random::Random;
use claimbench_core::render::Format;
use serde_json::json;

use crate::samples::{noisy, random_letters};
use crate::support::*;

const CLS: &str = "RRFFAA";
const INF: [&str; 3] = ["AAAFAA", "RAFFAA", "RRFFAA"];

#[test]
fn the_twelve_metrics_and_the_gap_match_their_definitions() {
    for seed in 0..8 {
        let mut random = Random::new(seed, 0);
        let cls = random_letters(&mut random, "RFA", 30);
        let inf = [0; 3].map(|_| random_letters(&mut random, "RFAA", 30));
        let release = livefact(3, &cls, inf.each_ref().map(String::as_str));
        // The first window has an answer for each mode, and the others one for both.
        let given = [&cls, &inf[0], &inf[1], &inf[2]].map(|gold| noisy(&mut random, gold, 0.5));
        let settings = ["before cls", "before inf", "during", "after"];
        let run = sheets(&release, "a", &[0, 1, 2, 3].map(|at| (settings[at], given[at].as_str())));
        for (options, left_out) in [(penalize(), ""), (skip(), "?.")] {
            let result = result(&release, &run, &options);
            let scores = |gold: &str, given: &str| {
                let pairs = gold.chars().zip(given.chars()).filter(|pair| !left_out.contains(pair.1));
                slow_scores(&pairs.collect::<Vec<_>>())
            };
            let expected = [
                ("cls.before", scores(&cls, &given[0])),
                ("cls.during", scores(&cls, &given[2])),
                ("cls.after", scores(&cls, &given[3])),
                ("inf.before", scores(&inf[0], &given[1])),
                ("inf.during", scores(&inf[1], &given[2])),
                ("inf.after", scores(&inf[2], &given[3])),
            ];
            for (setting, [accuracy, f1]) in expected {
                let keys = ["accuracy", "macro_f1"].map(|metric| format!("{setting}.{metric}"));
                assert_values(&result["metrics"], &[(&keys[0], accuracy), (&keys[1], f1)]);
            }
            let overall = expected.iter().flat_map(|(_, scores)| scores).sum::<f64>() / 12.0;
            let gap = expected[3].1[0] - expected[0].1[0];
            assert_values(&result["metrics"], &[("overall", overall), ("reasoning_gap", gap)]);
            assert_eq!(result["coverage"]["expected"], 120);
            assert!(result["metrics"].get("overturn_rate").is_none());
        }
    }
}

#[test]
fn a_window_that_was_not_run_is_null_and_not_zero() {
    let release = livefact(2, CLS, INF);
    for options in [penalize(), skip()] {
        let early = result(&release, &sheets(&release, "a", &[("before", "RRFFAA")]), &options);
        assert_undefined(&early["metrics"], &["overall", "cls.during.accuracy", "inf.after.macro_f1"]);
        assert_values(&early["metrics"], &[("cls.before.accuracy", 1.0), ("reasoning_gap", -0.5)]);
        assert_eq!([&early["coverage"]["expected"], &early["coverage"]["missing"]], [6, 0]);
        assert!(early["confusion"].get("cls.after").is_none());
        let one_mode = result(&release, &sheets(&release, "a", &[("before cls", "RRFFAA")]), &options);
        assert_undefined(&one_mode["metrics"], &["reasoning_gap", "inf.before.accuracy"]);
    }
}

#[test]
fn a_window_that_was_run_in_vain_is_zero() {
    let release = livefact(2, CLS, INF);
    let run = sheets(&release, "a", &[("before", "?....."), ("during", CLS), ("after", CLS)]);
    assert_values(&result(&release, &run, &penalize())["metrics"], &[("cls.before.accuracy", 0.0)]);
    assert_undefined(&result(&release, &run, &skip())["metrics"], &["cls.before.accuracy", "overall"]);
}

#[test]
fn a_setting_without_gold_has_no_metrics() {
    let release = Release::open(&livefact_files(2, CLS, INF)[..3]).unwrap();
    let run = sheets(&release, "a", &[("before", CLS), ("during", CLS)]);
    let metrics = &result(&release, &run, &penalize())["metrics"];
    assert_values(metrics, &[("cls.during.accuracy", 1.0), ("inf.before.accuracy", 0.5)]);
    assert_undefined(metrics, &["inf.during.accuracy", "overall"]);
}

#[test]
fn overturn_rate_and_ssa_factor_match_a_calculation_by_hand() {
    let release = livefact(2, CLS, INF);
    let given =
        [("before", "RRFFA?"), ("before shifted", "RFAF.A"), ("during", CLS), ("during shifted", CLS), ("after", CLS)];
    let run = sheets(&release, "a", &given);
    // Before: four claims are answered in both, and two of them change.
    // Against CLS, 5 answers are right and 3 shifted ones. Against INF, 2 and 3.
    for (options, claims) in [(penalize(), 6.0), (skip(), 5.0)] {
        let result = result(&release, &run, &options);
        let (cls, inf) = (2.0 / claims * 0.5 * 100.0, -1.0 / claims * 0.5 * 100.0);
        assert_values(
            &result["metrics"],
            &[
                ("cls.before.overturn_rate", 0.5),
                ("inf.before.overturn_rate", 0.5),
                ("cls.before.ssa_factor", cls),
                ("inf.before.ssa_factor", inf),
                ("cls.during.ssa_factor", 0.0),
                ("overturn_rate", 1.0 / 4.0),
                ("ssa_factor", (cls + inf) / 4.0),
                ("cls.before.accuracy", 5.0 / claims),
            ],
        );
        assert_undefined(&result["metrics"], &["cls.after.overturn_rate", "inf.after.ssa_factor"]);
        assert!(warns(&result, "means over cls.before, cls.during, inf.before, inf.during only"));
    }
}

#[test]
fn behaviour_is_the_first_that_fits() {
    let (cls, early) = ("RF".repeat(50), "A".repeat(100));
    let release = livefact(2, &cls, [&early, &cls, &cls]);
    let behaviour = |given: [&str; 3]| {
        let run = sheets(&release, "a", &[0, 1, 2].map(|at| (WINDOWS[at], given[at])));
        result(&release, &run, &penalize())["behaviour"].take()
    };
    let ambiguous_then = |count: usize, rest: &str| "A".repeat(count) + &rest.repeat(100 - count);
    assert_eq!(behaviour([&ambiguous_then(49, "?"); 3].map(String::as_str)), "Format-Failed");
    assert_eq!(behaviour([&ambiguous_then(50, "?"); 3].map(String::as_str)), "Constant");
    assert_eq!(behaviour([&ambiguous_then(96, "R"); 3].map(String::as_str)), "Constant");
    assert_eq!(behaviour([&ambiguous_then(95, "R"); 3].map(String::as_str)), "Uncertainty Aware");
    assert_eq!(behaviour([&early, &cls, &cls]), "Uncertainty Aware");
    assert_eq!(behaviour([&cls, &cls, &cls]), "Overconfident");
    assert_eq!(behaviour([&"AARF".repeat(25), &cls, &cls]), "Inconclusive");
}

#[test]
fn the_gap_of_always_answering_ambiguous_stands_beside_the_behaviour() {
    let release = livefact(2, CLS, INF);
    let runs = [sheets(&release, "a", &[("before", CLS)])];
    let baseline = &scored(&release, &runs, &penalize())["baselines"][0];
    assert_eq!(baseline["name"], json!("always Ambiguous"));
    assert_values(&baseline["metrics"], &[("reasoning_gap", 5.0 / 6.0 - 2.0 / 6.0)]);
    let text = report(&release, &runs, &penalize()).render(Format::Markdown, true);
    assert!(text.contains("| always Ambiguous | 33.33% | 83.33% | 50.00 pts | Constant |"), "{text}");
}
