//! `claimbench score` beside the script that a researcher would write instead, and with `audit` at ten times the size.

use serde_json::Value;

use crate::bench::{Bench, Sample, reference};
use crate::process::{Cost, measure, measure_ending, median_by, typical};
use crate::row::Row;

pub const SAMPLES: [(&str, usize, &str); 2] =
    [("veritas", 25_000, "25,000 `veritas` claims"), ("livefact", 4_392, "4,392 `livefact` claims")];
const ROUNDS: usize = 7;

/// Loads the baseline as a module, which runs its imports and nothing else, and prints the seconds that its work takes.
const WITHOUT_IMPORTS: &str = "import runpy, sys, time; sys.argv.pop(0); runpy.run_path(sys.argv[0]); \
     start = time.perf_counter(); runpy.run_path(sys.argv[0], run_name='__main__'); print(time.perf_counter() - start)";

pub fn score(bench: &Bench, sample: &Sample) -> Cost {
    measure(&bench.claimbench(&["score", &sample.release, &sample.run, "--resamples", "2000", "--json"]))
}

pub fn against_baseline(bench: &Bench) -> Vec<Row> {
    let rows = SAMPLES.into_iter().flat_map(|(protocol, claims, what)| {
        let sample = bench.sample(protocol, claims);
        let baseline = bench.script("scorer.py", &[&sample.release, &sample.run]);
        // Taking turns spreads any change in the machine's speed over both.
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (score(bench, &sample), measure(&baseline))).unzip();
        let (ours, theirs) = (typical(ours), typical(theirs));
        assert_same_values(&ours.stdout, &theirs.stdout);
        let work = median_by((0..3).map(|_| seconds_without_imports(bench, &sample)), |&seconds| seconds);
        let faster = |seconds: f64| {
            format!("{:.1} times faster ({:.3} s against {seconds:.3} s)", seconds / ours.seconds, ours.seconds)
        };
        let share = ours.megabytes / theirs.megabytes;
        let memory = format!("{:.0}% ({:.0} MB against {:.0} MB)", 100.0 * share, ours.megabytes, theirs.megabytes);
        let is_fast = theirs.seconds >= 20.0 * ours.seconds;
        [
            Row::new(format!("`score`, {what}"), faster(theirs.seconds), "20 times faster", is_fast),
            Row::without_target("The same, without the baseline's imports", faster(work)),
            Row::new("The same, peak memory", memory, "under 50%", share < 0.5),
        ]
    });
    rows.collect()
}

pub fn tenfold(bench: &Bench) -> Vec<Row> {
    at_both_sizes(bench, "score", ROUNDS, |sample, claims| {
        let cost = score(bench, sample);
        let report: Value = serde_json::from_str(&cost.stdout).unwrap();
        let coverage = &report["runs"][0]["coverage"];
        assert!(report["release"]["claims"] == claims && coverage["answered"] == coverage["expected"], "{coverage}");
        cost
    })
}

pub fn audit_tenfold(bench: &Bench) -> Vec<Row> {
    at_both_sizes(bench, "audit", 3, |sample, claims| {
        // The `livefact` sample's ids give its labels away, as the official ones do.
        let cost = measure_ending(&bench.claimbench(&["audit", &sample.release, "--json"]), &[0, 1]);
        let report: Value = serde_json::from_str(&cost.stdout).unwrap();
        assert_eq!(report["release"]["claims"], claims);
        cost
    })
}

fn at_both_sizes(bench: &Bench, command: &str, rounds: usize, run: impl Fn(&Sample, usize) -> Cost) -> Vec<Row> {
    let rows = SAMPLES.into_iter().flat_map(|(protocol, claims, what)| {
        let [small, large] = [claims, 10 * claims].map(|claims| bench.sample(protocol, claims));
        let (small, large): (Vec<_>, Vec<_>) =
            (0..rounds).map(|_| (run(&small, claims), run(&large, 10 * claims))).unzip();
        let (small, large) = (typical(small), typical(large));
        let memory = format!("{:.0} MB, then {:.0} MB", small.megabytes, large.megabytes);
        let memory = match (command, protocol) {
            ("audit", "veritas") => Row::new("The same, peak memory", memory, "under 500 MB", large.megabytes < 500.0),
            _ => Row::without_target("The same, peak memory", memory),
        };
        [Row::tenfold(format!("`{command}`, {what} and ten times as many"), small.seconds, large.seconds), memory]
    });
    rows.collect()
}

fn seconds_without_imports(bench: &Bench, sample: &Sample) -> f64 {
    let command = bench.python(&["-c", WITHOUT_IMPORTS, &reference("scorer.py"), &sample.release, &sample.run]);
    measure(&command).stdout.lines().last().unwrap().parse().unwrap()
}

/// A race counts only if both did the same work.
pub fn assert_same_values(ours: &str, theirs: &str) {
    let [ours, theirs] = [ours, theirs].map(|json| serde_json::from_str::<Value>(json).unwrap());
    for (key, expected) in theirs[0].as_object().unwrap() {
        let metric = &ours["runs"][0]["metrics"][key];
        let distance = (metric["value"].as_f64().unwrap() - expected["value"].as_f64().unwrap()).abs();
        assert!(distance < 1e-9 && metric["low"].is_number(), "{key} is {metric}, and the baseline has {expected}");
    }
}
