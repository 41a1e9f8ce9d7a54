//! How often intervals cover the truth and equal runs are called different, with claims correlated inside events.

use claimbench_core::base::random::Random;
use claimbench_core::{Release, Run};
use serde_json::json;

use crate::samples::{Sample, pick};
use crate::support::*;

const MEAN_SKILL: f64 = 0.55;
/// In this share of LiveFact's events, the early evidence leaves every claim Ambiguous.
const TOO_EARLY: f64 = 0.6;

/// The chance that each of two runs copies the gold in an event. They share its difficulty, but not their luck.
fn skills(random: &mut Random, events: usize) -> [Vec<f64>; 2] {
    let shared: Vec<f64> = (0..events).map(|_| if random.below(2) == 0 { -0.2 } else { 0.2 }).collect();
    [0; 2].map(|_| {
        shared.iter().map(|ease| MEAN_SKILL + ease + if random.below(2) == 0 { -0.25 } else { 0.25 }).collect()
    })
}

fn attempt(random: &mut Random, gold: &str, skills: &[f64], guesses: &str) -> String {
    let size = gold.len() / skills.len();
    let answer = |(at, gold)| if random.fraction() < skills[at / size] { gold } else { pick(random, guesses) };
    gold.chars().enumerate().map(answer).collect()
}

fn pair(read: impl FnMut((&str, Vec<f64>)) -> Run, skills: [Vec<f64>; 2]) -> Vec<Run> {
    ["a", "b"].into_iter().zip(skills).map(read).collect()
}

/// Events of four claims.
fn labels_trial(random: &mut Random, events: usize, column: &str) -> Sample {
    let gold = "RF".repeat(2 * events);
    let rows = gold.chars().enumerate().map(|(at, gold)| format!("{},e{}", label(gold), at / 4));
    let (release, skills) = (table(&format!("label,{column}"), rows), skills(random, events));
    let runs = pair(|(name, skills)| letters(&release, name, &attempt(random, &gold, &skills, "RF")), skills);
    (release, runs)
}

const LABELS_TRUTH: (&str, f64) = ("accuracy", MEAN_SKILL + (1.0 - MEAN_SKILL) / 2.0);

/// Pairs of a Compromised claim and its Intact twin.
fn veritas_trial(random: &mut Random, events: usize) -> Sample {
    let release =
        veritas((0..2 * events as i64).map(|at| json!({"integrity": 1 - 2 * (at % 2), "variant_id": (at ^ 1) + 1})));
    let skills = skills(random, events);
    let read = |(name, skills): (&str, Vec<f64>)| {
        let given = attempt(random, &"RF".repeat(events), &skills, "RFA");
        answers(&release, name, given.chars().map(|letter| i8::from(letter == 'R') - i8::from(letter == 'F')))
    };
    let runs = pair(read, skills);
    (release, runs)
}

/// A guess is off by 0, 1 or 2.
const VERITAS_TRUTH: (&str, f64) = ("mse", (1.0 - MEAN_SKILL) * 5.0 / 3.0);

/// Events of six claims.
fn livefact_trial(random: &mut Random, events: usize) -> Sample {
    let cls = "RRFFAA".repeat(events);
    let early: String = (0..events).map(|_| if random.fraction() < TOO_EARLY { "AAAAAA" } else { "RRFFAA" }).collect();
    let (inf, skills) = ([&early, &cls, &cls].map(String::as_str), skills(random, events));
    let release: Release = livefact(6, &cls, inf);
    let read = |(name, skills): (&str, Vec<f64>)| {
        let given = inf.map(|gold| attempt(random, gold, &skills, "RFA"));
        sheets(&release, name, &[0, 1, 2].map(|at| (WINDOWS[at], given[at].as_str())))
    };
    let runs = pair(read, skills);
    (release, runs)
}

/// The overall score of the population's confusion matrices. Class 2 is Ambiguous.
fn livefact_truth() -> (&'static str, f64) {
    let scores = |too_early: f64, is_inf: bool| {
        let mut matrix = [[0.0; 3]; 3];
        for (cls, answer) in (0..9).map(|cell| (cell / 3, cell % 3)) {
            for (inf, share) in [(2, too_early), (cls, 1.0 - too_early)] {
                let chance = MEAN_SKILL * f64::from(answer == inf) + (1.0 - MEAN_SKILL) / 3.0;
                matrix[if is_inf { inf } else { cls }][answer] += share / 3.0 * chance;
            }
        }
        let f1 =
            |at: usize| 2.0 * matrix[at][at] / (0..3).map(|other| matrix[at][other] + matrix[other][at]).sum::<f64>();
        (0..3).map(|at| matrix[at][at] + f1(at) / 3.0).sum::<f64>()
    };
    ("overall", (scores(TOO_EARLY, false) + scores(TOO_EARLY, true) + 4.0 * scores(0.0, false)) / 12.0)
}

/// Seven classes, of which the last two have 3% of the claims each.
const CLASS_SHARES: [f64; 7] = [0.3, 0.22, 0.17, 0.15, 0.1, 0.03, 0.03];

/// A run copies the gold with the chance `skill`, and otherwise guesses. Gold that lacks a class is drawn again, since
/// a table of labels would not have that class.
fn rare_classes_trial(random: &mut Random, claims: usize, skill: f64) -> Sample {
    let mut class = || {
        let mut rest = random.fraction();
        let is_drawn = |share: &f64| {
            rest -= share;
            rest < 0.0
        };
        CLASS_SHARES.iter().position(is_drawn).unwrap_or(0)
    };
    let mut draws = std::iter::repeat_with(|| Vec::from_iter((0..claims).map(|_| class())));
    let gold = draws.find(|gold| (0..7).all(|class| gold.contains(&class))).unwrap();
    let release = table("label", gold.iter().map(|class| format!("class {class}")));
    let runs = ["a", "b"].map(|name| {
        let given = gold.iter().map(|&class| if random.fraction() < skill { class } else { random.below(7) });
        answers(&release, name, given.map(|class| format!("class {class}")))
    });
    (release, runs.into())
}

fn rare_classes_truth(skill: f64) -> f64 {
    let guessed = (1.0 - skill) / 7.0;
    CLASS_SHARES.iter().map(|share| 2.0 * share * (skill + guessed) / (share + share * skill + guessed) / 7.0).sum()
}

fn rare_classes(trials: u64, resamples: u32, skill: f64) -> (f64, f64) {
    let truth = ("macro_f1", rare_classes_truth(skill));
    simulate(trials, resamples, truth, |random| rare_classes_trial(random, 150, skill))
}

/// Forty claims, of which a run gets 97% right: all of them three times in ten.
fn nearly_perfect_trial(random: &mut Random) -> Sample {
    let gold = "RF".repeat(20);
    let release = lettered(&gold);
    let runs = pair(
        |(name, skills)| letters(&release, name, &attempt(random, &gold, &skills, "RF")),
        [vec![0.94], vec![0.94]],
    );
    (release, runs)
}

/// The share of both runs' intervals that hold the truth, and the share of trials with p under 0.05.
fn simulate(
    trials: u64,
    resamples: u32,
    (metric, truth): (&str, f64),
    trial: impl Fn(&mut Random) -> Sample + Sync,
) -> (f64, f64) {
    const THREADS: usize = 4;
    let outcome = |seed: u64| {
        let (release, runs) = trial(&mut Random::new(2024, seed));
        let report = scored(&release, &runs, &options(|options| (options.resamples, options.seed) = (resamples, seed)));
        let comparison = &report["comparisons"][0];
        let is_covered = |at: &usize| {
            let ends = ["low", "high"].map(|end| report["runs"][at]["metrics"][metric][end].as_f64());
            matches!(ends, [Some(low), Some(high)] if (low..=high).contains(&truth))
        };
        [(0..2).filter(is_covered).count(), usize::from(number(&comparison["p"]) < 0.05)]
    };
    let outcomes: Vec<[usize; 2]> = std::thread::scope(|scope| {
        let start = |first| scope.spawn(move || (first..trials).step_by(THREADS).map(outcome).collect::<Vec<_>>());
        let threads: Vec<_> = (0..THREADS as u64).map(start).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let share = |at: usize| outcomes.iter().map(|outcome| outcome[at]).sum::<usize>() as f64 / trials as f64;
    (share(0) / 2.0, share(1))
}

/// False alarms may exceed 5% by two standard errors of their count.
#[track_caller]
fn assert_honest((coverage, alarms): (f64, f64), trials: u64) {
    assert!((0.93..=0.97).contains(&coverage), "coverage {coverage}");
    assert!(alarms <= 0.05 + 2.0 * (0.05 * 0.95 / trials as f64).sqrt(), "false alarms {alarms}");
}

#[test]
fn intervals_cover_the_truth_and_equal_runs_are_seldom_called_different() {
    let rates = simulate(600, 500, LABELS_TRUTH, |random| labels_trial(random, 100, "event_id"));
    assert_honest(rates, 600);
}

#[test]
fn the_same_claims_without_their_events_would_not_be_covered() {
    let (coverage, _) = simulate(60, 200, LABELS_TRUTH, |random| labels_trial(random, 100, "remark"));
    assert!(coverage < 0.92, "{coverage}");
}

#[test]
fn with_ten_clusters_equal_runs_are_seldom_called_different() {
    let of_veritas = simulate(300, 2, VERITAS_TRUTH, |random| veritas_trial(random, 10));
    let of_livefact = simulate(300, 2, livefact_truth(), |random| livefact_trial(random, 10));
    assert!(of_veritas.1 + of_livefact.1 <= 2.0 * 0.06, "{of_veritas:?} {of_livefact:?}");
}

#[test]
fn macro_f1_is_covered_with_rare_classes() {
    for skill in [0.5, 0.95] {
        let (coverage, _) = rare_classes(150, 200, skill);
        assert!(coverage >= 0.92, "{skill}: {coverage}");
    }
}

#[test]
#[ignore = "measures the figures in docs/statistics.md, and needs an optimised build"]
fn measure_every_protocol() {
    const TRIALS: u64 = 2000;
    let mut promised = Vec::new();
    for events in [10, 30, 200] {
        let rates = [
            ("veritas", simulate(TRIALS, 2000, VERITAS_TRUTH, |random| veritas_trial(random, events))),
            ("livefact", simulate(TRIALS, 2000, livefact_truth(), |random| livefact_trial(random, events))),
            ("labels", simulate(TRIALS, 2000, LABELS_TRUTH, |random| labels_trial(random, events, "event_id"))),
        ];
        for (protocol, (coverage, alarms)) in rates {
            println!("{protocol}, {events} clusters: coverage {coverage:.4}, false alarms {alarms:.4}");
            promised.extend((events == 200).then_some((coverage, alarms)));
        }
    }
    promised.into_iter().for_each(|rates| assert_honest(rates, TRIALS));
    let unclustered = simulate(TRIALS, 2000, LABELS_TRUTH, |random| labels_trial(random, 200, "remark"));
    println!("labels, 200 clusters ignored: {unclustered:.4?}");
    println!("40 claims, 97% right: {:.4?}", simulate(TRIALS, 2000, ("accuracy", 0.97), nearly_perfect_trial));
    for skill in [0.3, 0.7, 0.95] {
        let rates = rare_classes(TRIALS, 2000, skill);
        println!("macro-F1 with rare classes, skill {skill}: {rates:.4?}");
        assert!(rates.0 >= 0.92);
    }
}
