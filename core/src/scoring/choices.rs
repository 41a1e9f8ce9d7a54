//! Finds the metrics and the reference that the options name.

use super::ScoreOptions;
use super::marks::Marked;
use crate::base::phrases::{quoted, some_of};
use crate::model::system::System;
use crate::protocols;
use crate::protocols::metric::Scoped;
use crate::protocols::veritas::metrics::{ACCURACY_2, ACCURACY_3};
use crate::{Error, Release, Result};

/// The columns of the table of results, and the metrics that are tested. The first column ranks, so it is among those.
pub fn metrics(release: &Release, runs: &[Marked], options: &ScoreOptions) -> Result<[Vec<Scoped>; 2]> {
    let mut shown = protocols::of(release).table_metrics();
    let known = distinct(runs.iter().flat_map(Marked::metrics).chain(shown.clone()));
    let named = |keys: &[String]| {
        let find = |key: &String| {
            known.iter().copied().find(|metric| metric.key().eq_ignore_ascii_case(key.trim())).ok_or_else(|| {
                let keys = some_of(known.iter().map(|metric| metric.key()), 40);
                Error::new(format!("these runs have no metric {}", quoted(key))).remedy(format!("They have {keys}."))
            })
        };
        keys.iter().map(find).collect::<Result<Vec<_>>>()
    };
    let primary = shown[0];
    if !options.metrics.is_empty() {
        shown = distinct(named(&options.metrics)?);
    } else if let Some(at) = shown.iter().position(|&metric| metric == ACCURACY_3.whole()) {
        shown.splice(at + 1..at + 1, Some(ACCURACY_2.whole()).filter(|metric| known.contains(metric)));
    }
    let tested = distinct([primary, shown[0]].into_iter().chain(named(&options.compare)?));
    Ok([shown, tested])
}

pub fn distinct(metrics: impl IntoIterator<Item = Scoped>) -> Vec<Scoped> {
    let mut distinct = Vec::new();
    for metric in metrics {
        distinct.extend((!distinct.contains(&metric)).then_some(metric));
    }
    distinct
}

/// The position of the system that has this name, or a run of this name, and those of the runs that are meant.
pub fn reference(name: &str, systems: &[System], runs: &[String]) -> Result<(usize, Vec<usize>)> {
    let of_system = systems.iter().position(|system| system.name == name).map(|at| (at, systems[at].runs.clone()));
    let of_run = || {
        let run = runs.iter().position(|own| own == name)?;
        Some((systems.iter().position(|system| system.runs.contains(&run))?, vec![run]))
    };
    of_system.or_else(of_run).ok_or_else(|| {
        let names = some_of(systems.iter().map(|system| &system.name), 30);
        Error::new(format!("the reference {} is none of the runs", quoted(name)))
            .remedy(format!("Name one of {names}."))
    })
}
