//! Curves over time, and the split at a knowledge cutoff.

use chrono::{Days, NaiveDate};
use claimbench_core::base::random::Random;
use serde_json::json;

use crate::support::*;

#[test]
fn the_curves_match_their_definitions() {
    let mut random = Random::new(5, 0);
    let first = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap();
    // The gold is 1 throughout. Every tenth claim is unanswered.
    let claims: Vec<(NaiveDate, Option<f64>)> = (0..300)
        .map(|at| {
            (first + Days::new(random.below(182) as u64), (at % 10 > 0).then(|| random.below(9) as f64 / 4.0 - 1.0))
        })
        .collect();
    let dated = claims.iter().map(|(day, _)| json!({"integrity": 1, "date": day}));
    let release = veritas(dated.chain([json!({"integrity": 1})]));
    let run = answers(&release, "a", claims.iter().map(|(_, said)| said.map_or(".".into(), |said| said.to_string())));
    for (options, unanswered) in [(penalize(), Some(0.0)), (skip(), None)] {
        let error = |&(day, said): &(NaiveDate, Option<f64>)| Some((day, (said.or(unanswered)? - 1.0).powi(2)));
        let mut errors: Vec<(NaiveDate, f64)> = claims.iter().filter_map(error).collect();
        errors.sort_by_key(|(day, _)| *day);
        let mean = |errors: &[(NaiveDate, f64)]| errors.iter().map(|one| one.1).sum::<f64>() / errors.len() as f64;
        let curve = &result(&release, &run, &options)["over_time"];

        let (winter, spring) = errors.split_at(errors.partition_point(|(day, _)| day.to_string().as_str() < "2024-04"));
        assert_eq!(curve["quarters"].as_array().unwrap().len(), 2);
        assert_values(&curve["quarters"][0]["metrics"], &[("mse", mean(winter))]);
        assert_values(&curve["quarters"][1]["metrics"], &[("mse", mean(spring))]);

        // A later window that ends on the same day replaces the earlier one.
        let by_day: std::collections::BTreeMap<_, _> =
            errors.windows(200).map(|window| (window[199].0, mean(window))).collect();
        let expected: Vec<_> = by_day.iter().map(|(day, mean)| json!({"date": day, "value": mean})).collect();
        assert!(expected.len() > 20);
        assert_eq!(curve["trailing"], json!(expected));
    }
}

#[test]
fn a_trailing_mean_needs_a_full_window() {
    for (claims, points) in [(199, 0), (200, 1)] {
        let release = table("label,date", vec!["Real,2024-05-05"; claims]);
        let curve = &result(&release, &letters(&release, "a", "R"), &penalize())["over_time"];
        assert_eq!(curve["trailing"].as_array().unwrap().len(), points);
    }
}

fn six_days() -> claimbench_core::Release {
    let days = ["2024-06-28", "2024-06-29", "2024-06-30", "2024-07-01", "2024-07-02", ""];
    table("date,label", days.iter().zip("RFRFRF".chars()).map(|(day, gold)| format!("{day},{}", label(gold))))
}

#[test]
fn each_run_is_split_at_its_own_cutoff_and_the_day_itself_is_before() {
    let release = six_days();
    let mut runs = ["a", "b", "c"].map(|name| letters(&release, name, "RRRRRR"));
    runs[0].set_cutoff("2024-06-30").unwrap();
    runs[1].set_cutoff("2024-06-29").unwrap();
    let results = &scored(&release, &runs, &penalize())["runs"];
    for (at, before, after) in [(0, 2.0 / 3.0, 0.5), (1, 0.5, 2.0 / 3.0)] {
        let cutoff = &results[at]["cutoff"];
        assert_values(&cutoff["before"]["metrics"], &[("accuracy", before)]);
        assert_values(&cutoff["after"]["metrics"], &[("accuracy", after)]);
        assert_values(&cutoff["difference"], &[("accuracy", after - before)]);
        assert!(warns(&results[at], "leaves out 1 claim without a date"));
    }
    assert!(results[2].get("cutoff").is_none());
}

#[test]
fn a_side_with_one_claim_has_no_interval_and_with_none_no_value() {
    let release = six_days();
    let mut run = letters(&release, "a", "RRRRRR");
    run.set_cutoff("2024-07-01").unwrap();
    let difference = &result(&release, &run, &penalize())["cutoff"]["difference"];
    assert_eq!(difference["accuracy"], json!({"value": 0.5, "low": null, "high": null}));
    run.set_cutoff("2030-01-01").unwrap();
    let result = result(&release, &run, &penalize());
    assert_undefined(&result["cutoff"]["difference"], &["accuracy"]);
    assert!(warns(&result, "No claim is dated after 2030-01-01"));
}

#[test]
fn the_interval_of_the_difference_is_that_of_two_independent_shares() {
    let side = |day: &str, right: usize, all: usize| {
        (0..all).map(|at| format!("{day},{}", if at < right { "Real" } else { "Fake" })).collect::<Vec<_>>()
    };
    let release = table("date,label", [side("2024-01-01", 320, 400), side("2025-01-01", 120, 200)].concat());
    let mut run = letters(&release, "a", &"R".repeat(600));
    run.set_cutoff("2024-06-30").unwrap();
    let difference = &result(&release, &run, &options(|options| options.resamples = 4000))["cutoff"]["difference"];
    let error = (0.8 * 0.2 / 400.0 + 0.6 * 0.4 / 200.0_f64).sqrt();
    for (end, expected) in [("low", -0.2 - 1.96 * error), ("high", -0.2 + 1.96 * error)] {
        assert!((number(&difference["accuracy"][end]) - expected).abs() < 0.2 * error, "{difference}");
    }
}

#[test]
fn even_the_first_values_warn_of_quarters_that_were_not_run() {
    let claim = |at: usize| json!({"date": (["2024-01-05", "2024-04-05"][at / 40]), "integrity": 1});
    let (release, given) = (veritas((0..80).map(claim)), (0..80).map(|at| if at < 40 { "-1" } else { "." }));
    let runs = [answers(&release, "early", given)];
    let first = claimbench_core::scoring::preview(&release, &runs, &penalize()).unwrap();
    for report in [first, report(&release, &runs, &penalize())] {
        assert!(report.document(false).warnings.iter().any(|warning| warning.contains("no row for 1 of 2 quarters")));
    }
}
