//! Finds the metrics and the reference that the options name.

use super::ScoreOptions;
use super::marks::Marked;
use crate::base::phrases::{quoted, some_of};
use crate::model::system::System;
use crate::protocols;
use crate::protocols::evidence::{EVIDENCE_SCORE, F1, FEVER_SCORE, GATED_ACCURACY, PRECISION, RECALL};
use crate::protocols::labels::fever;
use crate::protocols::metric::{Metric, Scoped};
use crate::protocols::veritas::metrics::{ACCURACY_2, ACCURACY_3};
use crate::{Error, Release, Result, Run};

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
    let (primary, of_evidence) = (shown[0], of_evidence(&known));
    if let Some(at) = shown.iter().position(|&metric| metric == ACCURACY_3.whole()) {
        shown.splice(at + 1..at + 1, Some(ACCURACY_2.whole()).filter(|metric| known.contains(metric)));
    }
    shown.extend(&of_evidence);
    // These two benchmarks rank by the label and the evidence together.
    let ranks = release.is_averitec() || release.manifest.is_in_layout(fever::NAME);
    let ranking =
        of_evidence.first().filter(|&&first| ranks && runs.iter().all(|run| run.metrics().any(|own| own == first)));
    let shown = distinct(if options.metrics.is_empty() {
        ranking.copied().into_iter().chain(shown).collect()
    } else {
        named(&options.metrics)?
    });
    let tested = [primary, shown[0]].into_iter().chain(of_evidence.first().copied());
    let tested = distinct(tested.chain(named(&options.compare)?));
    Ok([shown, tested])
}

/// Those of the table of results, the one that also needs the right label first. FEVER's say all that the others do.
fn of_evidence(known: &[Scoped]) -> Vec<Scoped> {
    let lists: [&[&'static Metric]; 2] =
        [&[&FEVER_SCORE, &PRECISION, &RECALL, &F1], &[&GATED_ACCURACY, &EVIDENCE_SCORE]];
    let list = lists.into_iter().find(|list| known.contains(&list[0].whole()));
    list.unwrap_or_default().iter().map(|metric| metric.whole()).collect()
}

pub fn distinct(metrics: impl IntoIterator<Item = Scoped>) -> Vec<Scoped> {
    let mut distinct = Vec::new();
    for metric in metrics {
        distinct.extend((!distinct.contains(&metric)).then_some(metric));
    }
    distinct
}

/// The position of the system that has this name, or a run of this name, and those of the runs that are meant.
pub fn reference(name: &str, systems: &[System], runs: &[Run], names: &[String]) -> Result<(usize, Vec<usize>)> {
    let of_system = systems.iter().position(|system| system.name == name).map(|at| (at, systems[at].runs.clone()));
    let of_run = || {
        let run = names.iter().position(|own| own == name)?;
        Some((systems.iter().position(|system| system.runs.contains(&run))?, vec![run]))
    };
    // A system that has a display name is still known by its runs' own.
    let by_other_name = || {
        let fits = |system: &&System| system.runs.iter().any(|&run| runs[run].names().any(|own| own == name));
        let [only] = Vec::from_iter(systems.iter().filter(fits))[..] else { return None };
        Some((systems.iter().position(|system| system == only)?, only.runs.clone()))
    };
    of_system.or_else(of_run).or_else(by_other_name).ok_or_else(|| {
        let names = some_of(systems.iter().map(|system| &system.name), 30);
        Error::new(format!("the reference {} is none of the runs", quoted(name)))
            .remedy(format!("Name one of {names}."))
    })
}
