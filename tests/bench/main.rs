//! Measures the release binary and the built site against their targets. `./dev bench` sets up what it needs.
#![allow(clippy::unwrap_used, reason = "a measurement that fails should end the run")]

mod bench;
mod building;
mod download;
mod process;
mod row;
mod scaling;
mod scoring;
mod site;
#[path = "../browser/visit.rs"]
#[allow(dead_code, reason = "the browser tests use the rest")]
mod visit;

use std::process::ExitCode;

use bench::Bench;
use row::Row;

type Family = fn(&Bench) -> Vec<Row>;

/// Each can be run alone, by its name.
const FAMILIES: &[(&str, Family)] = &[
    ("score", scoring::against_baseline),
    ("runs", scaling::runs),
    ("leaderboard", scaling::leaderboard),
    ("columns", scaling::columns),
    ("large-gold", scaling::large_gold),
    ("drop", site::drop_to_table),
    ("filter", site::filter),
    ("first-visit", site::first_visit),
    ("score-tenfold", scoring::tenfold),
    ("audit-tenfold", scoring::audit_tenfold),
    ("download", download::of_a_quarter),
    ("build", building::against_parsing),
    ("build-tenfold", building::tenfold),
    ("models", building::models::rate),
];

/// The exit status is 1 if a target is missed.
fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<&str> = FAMILIES.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: no rows are called {unknown}. Name any of {}.", names.join(", "));
        return ExitCode::from(2);
    }
    let bench = Bench::new();
    let mut rows = Vec::new();
    for &(name, measure) in FAMILIES.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        eprintln!("Measuring {name}");
        let measured = measure(&bench);
        measured.iter().for_each(|row| eprintln!("  {}: {}", row.work, row.figure));
        rows.extend(measured.into_iter().map(|row| (name, row)));
    }
    println!("{}", row::table(&rows));
    ExitCode::from(u8::from(rows.iter().any(|(_, row)| row.is_met == Some(false))))
}
