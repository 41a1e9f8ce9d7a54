//! What stands around a report's tables: its title, facts, warnings, columns and signatures, each said once.

use std::collections::BTreeSet;

use crate::base::phrases::{count, grouped, some_of};
use crate::render::Document;
use crate::scoring::{Report, RunResult, warnings};

pub fn without_tables(report @ Report { release, options, .. }: &Report) -> Document {
    let mut facts = vec![release.labels_from.statement.clone()];
    let mut claims = count(release.claims, "claim");
    if !options.filter.is_empty() {
        claims = format!("{} of {claims}", grouped(options.claims));
        facts.push(format!("Filtered to {}: {}.", count(options.claims, "claim"), options.filter.join(", ")));
    }
    let rise = |run: &RunResult| run.change_point.as_ref().and_then(|point| point.rise.clone());
    let rises = Vec::from_iter(report.runs.iter().filter_map(|run| Some((&run.name, rise(run)?.date))));
    let of_runs = once(report, |run| {
        let is_merged =
            |warning: &String| rises.len() > 1 && rise(run).is_some_and(|own| warnings::of_rise(&own) == *warning);
        run.warnings
            .iter()
            .filter(|warning| !release.notices.contains(warning) && !is_merged(warning))
            .cloned()
            .collect()
    });
    let of_rises = (rises.len() > 1).then(|| {
        let days = Vec::from_iter(report.systems.iter().filter_map(|system| {
            let days = BTreeSet::from_iter(rises.iter().filter(|(run, _)| system.runs.contains(run)).map(|own| own.1));
            let (first, last) = (days.first()?, days.last()?);
            Some(format!(
                "{} after {first}{}",
                system.name,
                if last > first { format!(" to {last}") } else { String::new() }
            ))
        }));
        format!(
            "The error rises in {} of {}, as it would if they had trained on the earlier claims: {}. Runs that rise \
             together may share a cutoff, or have met harder claims.",
            rises.len(),
            count(report.runs.len(), "run"),
            days.join(", ")
        )
    });
    let of_systems =
        report.systems.iter().flat_map(|own| own.warnings.iter().map(|warning| format!("{}: {warning}", own.name)));
    Document {
        title: format!("{} ({}, {claims})", release.id, release.protocol.key()),
        subject: report.subject(),
        facts,
        warnings: release.warnings().into_iter().chain(of_runs).chain(of_systems).chain(of_rises).collect(),
        columns_used: once(report, columns_used),
        signatures: once(report, |run| vec![run.signature.clone()]),
        ..Document::default()
    }
}

/// Each line once, after the runs that it holds for. A system's name stands for all its repeats.
fn once(report: &Report, lines_of: impl Fn(&RunResult) -> Vec<String>) -> Vec<String> {
    let mut lines: Vec<(String, Vec<usize>)> = Vec::new();
    for (position, run) in report.runs.iter().enumerate() {
        for line in lines_of(run) {
            match lines.iter_mut().find(|(own, _)| *own == line) {
                Some((_, runs)) => runs.extend((runs.last() != Some(&position)).then_some(position)),
                None => lines.push((line, vec![position])),
            }
        }
    }
    let prefixed = |(line, runs): (String, Vec<usize>)| {
        let names = report.systems.iter().flat_map(|system| {
            let own = Vec::from_iter(
                system.positions.iter().filter(|at| runs.contains(at)).map(|&at| &*report.runs[at].name),
            );
            if own.len() == system.positions.len() { vec![&*system.name] } else { own }
        });
        let is_for_all = runs.len() > 1 && runs.len() == report.runs.len();
        format!("{}: {line}", if is_for_all { "All runs".to_owned() } else { Vec::from_iter(names).join(", ") })
    };
    lines.into_iter().map(prefixed).collect()
}

/// A file is named only where a run has several, or where its name gave the setting.
fn columns_used(run: &RunResult) -> Vec<String> {
    let lines = run.columns.iter().map(|used| {
        let part =
            |words: &str, text: String, is_given: bool| if is_given { format!("{words}{text}") } else { String::new() };
        let file = part("", format!("{}, ", used.file), run.columns.len() > 1 || !used.setting.is_empty());
        let confidence = part(", confidence from ", some_of(&used.confidence, 12), !used.confidence.is_empty());
        let setting = part(", as ", format!("{} by its name", used.setting), !used.setting.is_empty());
        format!(
            "{file}ids from {}, answers from {}{confidence}{setting}",
            some_of([&used.id], 1),
            some_of(&used.answers, 12)
        )
    });
    lines.collect()
}
