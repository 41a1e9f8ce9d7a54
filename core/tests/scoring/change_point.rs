//! The search for the date at which a run's error rises.

use chrono::{Days, NaiveDate};
use claimbench_core::base::random::Random;
use claimbench_core::render::Format;
use claimbench_core::{Release, Run};
use serde_json::{Value, json};

use crate::support::*;

const DAYS: usize = 2282;

fn day(number: usize) -> NaiveDate {
    NaiveDate::from_ymd_opt(2020, 1, 1).unwrap() + Days::new(number as u64)
}

/// Intact claims on these days.
struct Timeline(Release, Vec<usize>);

impl Timeline {
    fn new(claims: usize, mut draw_day: impl FnMut(&mut Random) -> usize) -> Self {
        let mut random = Random::new(1, 0);
        let days: Vec<usize> = (0..claims).map(|_| draw_day(&mut random)).collect();
        Self(veritas(days.iter().map(|&at| json!({"integrity": 1, "date": day(at)}))), days)
    }

    fn even(claims: usize) -> Self {
        Self::new(claims, |random| random.below(DAYS))
    }

    /// Each answer is right or as wrong as can be, which is the noisiest way to have this MSE.
    fn run(&self, name: &str, seed: u64, mse: impl Fn(usize) -> f64) -> Run {
        let mut random = Random::new(seed, 1);
        answers(&self.0, name, self.1.iter().map(|&at| if random.fraction() < mse(at) / 4.0 { -1 } else { 1 }))
    }

    fn search(&self, seed: u64, mse: impl Fn(usize) -> f64) -> Value {
        result(&self.0, &self.run("a", seed, mse), &options(|options| options.resamples = 1))["change_point"].take()
    }

    fn false_alarms(&self, trials: u64) -> usize {
        (0..trials).filter(|&seed| self.search(seed, |_| 0.6)["found"] == true).count()
    }
}

fn step(last_day: usize, before: f64, after: f64) -> impl Fn(usize) -> f64 {
    move |at| if at <= last_day { before } else { after }
}

fn days_after(date: &Value, planted: usize) -> i64 {
    date.as_str().map_or(i64::MAX, |date| (date.parse::<NaiveDate>().unwrap() - day(planted)).num_days())
}

#[test]
fn a_rise_from_0_6_to_0_8_in_25000_claims_is_found_within_a_quarter() {
    let point = Timeline::even(25_000).search(1, step(1400, 0.6, 0.8));
    assert!(days_after(&point["date"], 1400).abs() <= 91 && point["p"] == 0.001, "{point}");
    assert!((number(&point["before"]) - 0.6).abs() < 0.05 && (number(&point["after"]) - 0.8).abs() < 0.05);
}

#[test]
fn the_date_maximises_the_two_sample_statistic_and_the_sides_are_those_of_a_cutoff() {
    let mut random = Random::new(2, 0);
    let claims: Vec<(usize, bool)> = (0..600)
        .map(|_| random.below(400))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|at| (at, random.fraction() < step(250, 0.8, 0.5)(at)))
        .collect();
    let release = table("label,date", claims.iter().map(|(at, _)| format!("Real,{}", day(*at))));
    let mut run = answers(&release, "a", claims.iter().map(|&(_, is_right)| if is_right { "Real" } else { "??" }));
    let statistic = |last: usize| {
        let [before, after] =
            [true, false].map(|side| Vec::from_iter(claims.iter().filter(|own| (own.0 <= last) == side)));
        let accuracy = |side: &[&(usize, bool)]| side.iter().filter(|own| own.1).count() as f64 / side.len() as f64;
        let spread = (1.0 / before.len() as f64 + 1.0 / after.len() as f64).sqrt();
        if before.len().min(after.len()) < 30 { 0.0 } else { (accuracy(&before) - accuracy(&after)) / spread }
    };
    let best = claims.iter().map(|own| own.0).max_by(|&a, &b| statistic(a).total_cmp(&statistic(b))).unwrap();
    run.set_cutoff(&day(best).to_string()).unwrap();
    let result = result(&release, &run, &penalize());
    assert_eq!(result["change_point"]["date"], json!(day(best)));
    for side in ["before", "after"] {
        assert_close(&result["change_point"][side], number(&result["cutoff"][side]["metrics"]["accuracy"]["value"]));
    }
    assert!(warns(&result, "difficulty looks the same") && warns(&result, "% of the later claims"));
}

#[test]
fn flat_runs_seldom_raise_an_alarm() {
    // At 5%, more than 18 in 200 has a chance of 0.6%.
    assert!(Timeline::even(500).false_alarms(200) <= 18);
}

#[test]
fn a_constant_or_falling_error_is_said_to_have_no_rise() {
    let timeline = Timeline::even(1000);
    for run in [timeline.run("a", 1, |_| 0.0), timeline.run("a", 1, step(1000, 2.0, 0.5))] {
        let result = result(&timeline.0, &run, &penalize());
        assert!(result["change_point"]["found"] == false && result["change_point"]["date"].is_null());
        assert!(report(&timeline.0, &[run], &penalize()).render(Format::Text, true).contains("no rise found"));
    }
}

#[test]
fn claims_that_are_dated_only_by_quarter_can_still_show_a_rise() {
    let point = Timeline::new(1000, |random| 92 * random.below(4)).search(1, step(100, 0.5, 1.5));
    assert_eq!([&point["date"], &point["latest"]], [&json!(day(92)), &json!(day(183))]);
}

#[test]
fn there_is_no_search_in_one_quarter_among_few_claims_or_without_resampling() {
    assert!(Timeline::new(500, |random| random.below(90)).search(1, step(45, 0.0, 4.0)).is_null());
    assert!(Timeline::even(59).search(1, step(1000, 0.0, 4.0)).is_null());
    let timeline = Timeline::even(500);
    let unsampled = options(|options| options.resamples = 0);
    assert!(result(&timeline.0, &timeline.run("a", 1, |_| 1.0), &unsampled)["change_point"].is_null());
}

#[test]
fn other_runs_tell_a_cutoff_from_harder_claims() {
    let timeline = Timeline::even(2000);
    let runs = [("own", 1000), ("same", 1000), ("later", 1600), ("flat", DAYS)];
    let runs =
        Vec::from_iter((1..).zip(runs).map(|(seed, (name, last))| timeline.run(name, seed, step(last, 0.4, 2.0))));
    let own = &scored(&timeline.0, &runs, &penalize())["runs"][0];
    let others = own["change_point"]["others"].as_array().unwrap();
    assert_eq!(Vec::from_iter(others.iter().map(|other| &other["rises_too"])), [true, false, false]);
    assert!(warns(own, r#"in "same" but not in "later", "flat""#));
    assert!(warns(&scored(&timeline.0, &runs[..2], &penalize())["runs"][0], "points to harder claims"));
    let report = report(&timeline.0, &runs, &penalize());
    for format in [Format::Text, Format::Csv, Format::Markdown, Format::Latex, Format::Html] {
        assert!(report.render(format, false).contains(own["change_point"]["date"].as_str().unwrap()), "{format:?}");
    }
}

#[test]
fn faint_rises_years_apart_are_not_shared() {
    let timeline = Timeline::even(1500);
    let mut compared = 0;
    for seed in 0..10 {
        let runs = [("early", 500), ("late", 1700)]
            .map(|(name, last)| timeline.run(name, seed + last as u64, step(last, 0.5, 0.85)));
        let report = scored(&timeline.0, &runs, &options(|options| options.resamples = 1));
        let [early, late] = [0, 1].map(|run| &report["runs"][run]["change_point"]);
        if [early, late].iter().all(|point| point["found"] == true)
            && days_after(&late["date"], 0) - days_after(&early["date"], 0) >= 365
        {
            assert_eq!([&early["others"][0]["rises_too"], &late["others"][0]["rises_too"]], [false, false], "{seed}");
            compared += 1;
        }
    }
    assert!(compared >= 3, "{compared}");
}

#[test]
#[ignore = "measures the figures in docs/scoring.md"]
fn measure_the_search() {
    let timeline = Timeline::even(25_000);
    let (mut near, mut covered) = (0, 0);
    for seed in 0..200 {
        let planted = 365 + Random::new(seed, 2).below(DAYS - 730);
        let point = timeline.search(seed, step(planted, 0.6, 0.8));
        near += usize::from(days_after(&point["date"], planted).abs() <= 91);
        covered +=
            usize::from(days_after(&point["earliest"], planted) <= 0 && days_after(&point["latest"], planted) >= 0);
    }
    println!("of 200 rises, {near} are found within 91 days, and {covered} lie in the likely range");
    println!("25,000 claims, evenly dated: {} false alarms in 1,000", timeline.false_alarms(1000));
    let growing = Timeline::new(2000, |random| (0..4).map(|_| random.below(DAYS)).max().unwrap());
    println!("2,000 claims, most of them late: {} false alarms in 2,000", growing.false_alarms(2000));
    let quarterly = Timeline::new(2000, |random| 92 * random.below(8));
    println!("2,000 claims on 8 days: {} false alarms in 2,000", quarterly.false_alarms(2000));
}
