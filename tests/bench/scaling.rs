//! `score` and `leaderboard` with many runs, many columns and many claims.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::bench::Bench;
use crate::process::{Cost, measure, typical};
use crate::row::Row;
use crate::scoring::assert_same_values;

const ROUNDS: usize = 3;
/// A fiftieth of the 51 s that it took when each pair of runs was resampled apart.
const LEADERBOARD_SECONDS: f64 = 1.02;

fn score(bench: &Bench, release: &str, runs: &[String]) -> Cost {
    typical((0..ROUNDS).map(|_| measure(bench.claimbench(&["score", "--json", release]).args(runs))))
}

pub fn runs(bench: &Bench) -> Vec<Row> {
    let tenfold = [("veritas", 1000), ("livefact", 4392)].map(|(kind, claims)| {
        let (release, runs) = bench.with_runs(kind, claims, 40);
        let [few, many] = [4, 40].map(|count| score(bench, &release, &runs[..count]).seconds);
        Row::tenfold(format!("`score`, 4 and 40 runs of {claims} `{kind}` claims"), few, many)
    });
    let (release, runs) = bench.with_runs("unrounded", 25_000, 10);
    let ours = score(bench, &release, &runs);
    let theirs = typical((0..ROUNDS).map(|_| measure(bench.script("scorer.py", &[&release]).args(&runs))));
    assert_same_values(&ours.stdout, &theirs.stdout);
    let (work, ratio) = ("`score`, 10 runs of unrounded answers on 25,000 claims", theirs.seconds / ours.seconds);
    let figure = format!("{ratio:.1} times faster ({:.2} s against {:.2} s)", ours.seconds, theirs.seconds);
    tenfold.into_iter().chain([Row::new(work, figure, "5 times faster", ratio >= 5.0)]).collect()
}

/// Its releases folder, and the release within it.
fn board_of_100_runs(bench: &Bench) -> (&'static str, String) {
    let (release, runs) = bench.with_runs("veritas", 1000, 100);
    measure(&bench.claimbench(&["import", &release, "--out", "board"]));
    let index: Value = serde_json::from_slice(&fs::read(bench.path("board/index.json")).unwrap()).unwrap();
    let release = format!("board/{}", index["releases"][0]["id"].as_str().unwrap());
    measure(bench.claimbench(&["submit", &release]).args(runs));
    ("board", release)
}

pub fn leaderboard(bench: &Bench) -> Vec<Row> {
    let (folder, release) = board_of_100_runs(bench);
    let cost = typical((0..ROUNDS).map(|_| measure(&bench.claimbench(&["leaderboard", &release, "--json"]))));
    assert_eq!(serde_json::from_str::<Value>(&cost.stdout).unwrap()["rows"].as_array().unwrap().len(), 100);
    let row = |(work, seconds): (&str, f64)| {
        Row::new(
            work,
            format!("{seconds:.2} s"),
            format!("at most {LEADERBOARD_SECONDS} s"),
            seconds <= LEADERBOARD_SECONDS,
        )
    };
    let on_site = crate::site::seconds_to_rank(bench, folder);
    [("`leaderboard`, 100 runs of 1,000 claims", cost.seconds), ("The same in Chromium, with its downloads", on_site)]
        .map(row)
        .into()
}

pub fn columns(bench: &Bench) -> Vec<Row> {
    let sample = bench.sample("veritas", 1000);
    let run = fs::read_to_string(bench.path(&sample.run)).unwrap();
    let [few, many] = [250, 2500].map(|columns| {
        let mut table = String::new();
        for (row, line) in run.lines().enumerate() {
            table += &line.replace("verdict", "prediction");
            for column in 0..columns {
                let written = match row {
                    0 => write!(table, ",feature_{column}"),
                    _ => write!(table, ",0.{}", (row * 7919 + column * 104_729) % 1000),
                };
                written.unwrap();
            }
            table.push('\n');
        }
        fs::write(bench.path("wide.csv"), table).unwrap();
        score(bench, &sample.release, &["wide.csv".into()]).seconds
    });
    vec![Row::tenfold("`score`, a table of 1,000 rows with 250 and 2,500 columns", few, many)]
}

pub fn large_gold(bench: &Bench) -> Vec<Row> {
    const CLAIMS: usize = 2_000_000;
    let gold = (0..CLAIMS).map(|id| format!("{id},Claim {id} holds,{}\n", id % 3 == 0));
    fs::write(bench.path("large.csv"), format!("id,claim,label\n{}", String::from_iter(gold))).unwrap();
    let run = (0..CLAIMS).map(|id| format!("{id},{}\n", id % 2 == 0));
    fs::write(bench.path("large-run.csv"), format!("id,prediction\n{}", String::from_iter(run))).unwrap();
    let cost = measure(&bench.claimbench(&["score", "large.csv", "large-run.csv", "--json"]));
    assert_eq!(serde_json::from_str::<Value>(&cost.stdout).unwrap()["runs"][0]["coverage"]["answered"], CLAIMS);
    let figure = format!("{:.0} MB, in {:.1} s", cost.megabytes, cost.seconds);
    vec![Row::new("`score`, a gold table of 2 million claims", figure, "under 1,000 MB", cost.megabytes < 1000.0)]
}
