//! `claimbench build` beside merely parsing its input, at ten times the size, and with slow models.

mod headlines;
pub mod models;
mod reviews;
mod words;

use std::fs;

use serde_json::Value;

use crate::bench::Bench;
use crate::process::{Cost, measure, typical};
use crate::row::Row;
use reviews::Form;

const REVIEWS: usize = 400_000;
const ROUNDS: usize = 3;
/// The clock covers neither Python's start nor its freeing what it has read.
const JSON_LOAD: &str = "import json, os, sys, time; start = time.perf_counter(); \
     read = json.load(open(sys.argv[1], encoding='utf-8')); print(time.perf_counter() - start, flush=True); os._exit(0)";

/// From an empty work store into an empty folder.
fn build(bench: &Bench, arguments: &[&str]) -> (Cost, Value) {
    let cost =
        measure(bench.claimbench(&["build"]).args(arguments).args(["--work", "b/work", "--out", "b/out", "--json"]));
    fs::remove_dir_all(bench.path("b")).unwrap();
    let report = serde_json::from_str(&cost.stdout).unwrap();
    (cost, report)
}

/// Gives the file's name.
fn write_reviews(bench: &Bench, count: usize, form: Form) -> String {
    let name = format!("reviews-{count}-{}.json", form as u8);
    if !bench.path(&name).exists() {
        reviews::write(&bench.path(&name), count, form);
        fs::write(bench.path("publishers.txt"), reviews::publisher_list()).unwrap();
    }
    name
}

fn veritas(bench: &Bench, file: &str, count: usize) -> Cost {
    let (cost, report) = build(bench, &["veritas", "--reviews", file, "--publishers", "publishers.txt"]);
    // A build that dropped its input early would be quick too.
    let entered = |stage: usize| report["stages"][stage]["in"].as_u64().unwrap() as usize;
    assert!(entered(0) == count && entered(5) > count / 2, "{}", report["stages"]);
    assert_eq!(report["releases"].as_array().unwrap().len(), 40);
    cost
}

pub fn against_parsing(bench: &Bench) -> Vec<Row> {
    let forms = [(Form::Feed, "as a feed"), (Form::Api, "as an API reply")];
    let rows = forms.into_iter().flat_map(|(form, what)| {
        let file = write_reviews(bench, REVIEWS, form);
        let parse = || {
            let cost = measure(&bench.python(&["-c", JSON_LOAD, &file]));
            Cost { seconds: cost.stdout.trim().parse().unwrap(), ..cost }
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (veritas(bench, &file, REVIEWS), parse())).unzip();
        let (ours, theirs) = (typical(ours), typical(theirs));
        let (ratio, megabytes) =
            (ours.seconds / theirs.seconds, bench.path(&file).metadata().unwrap().len() / 1_000_000);
        [
            Row::new(
                format!("Ratings-only `build` of 400,000 reviews {what}, {megabytes} MB"),
                format!("{ratio:.1} times `json.load` ({:.1} s against {:.1} s)", ours.seconds, theirs.seconds),
                "at most 5 times",
                ratio <= 5.0,
            ),
            Row::new(
                "The same, peak memory",
                format!("{:.0} MB", ours.megabytes),
                "under 500 MB",
                ours.megabytes < 500.0,
            ),
        ]
    });
    rows.collect()
}

pub fn tenfold(bench: &Bench) -> Vec<Row> {
    let reviews = |count| {
        let file = write_reviews(bench, count, Form::Feed);
        typical((0..ROUNDS).map(|_| veritas(bench, &file, count))).seconds
    };
    let news = |days, each_day| {
        fs::write(bench.path("news.jsonl"), headlines::archive(days, each_day)).unwrap();
        let run = |_| {
            let (cost, report) = build(bench, &["livefact", "--news", "news.jsonl", "--until", "evidence"]);
            assert!(report["stages"][2]["kept"].as_u64().unwrap() as usize > days * each_day / 200, "{report}");
            cost
        };
        typical((0..ROUNDS).map(run)).seconds
    };
    let usual = news(40, 1400);
    vec![
        Row::tenfold("`build veritas`, 40,000 and 400,000 reviews", reviews(REVIEWS / 10), reviews(REVIEWS)),
        Row::tenfold("`build livefact` up to evidence, 40 and 400 days of 1,400 headlines", usual, news(400, 1400)),
        Row::tenfold("The same, 40 days of 140 and of 1,400 headlines", news(40, 140), usual),
    ]
}
