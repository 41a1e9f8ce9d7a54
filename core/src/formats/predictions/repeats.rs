//! Decides whether the values of `seed` or `repeat` mark repeats of a run.
//!
//! A seed may also change from request to request, from shard to shard, or when a failed call is tried again.

use std::collections::{BTreeMap, BTreeSet};

use super::rows::{Entry, Rows, RunKey};
use crate::base::phrases::count;
use crate::model::{Setting, Step};

/// At least two repeats answer this share of all that is answered. Seeds that change by the row answer far less.
const LEAST_SHARE: f64 = 0.25;

impl RunKey {
    /// Such as `epoch 1/seed 2`.
    pub fn repeat(&self) -> String {
        let epoch = (!self.epoch.is_empty()).then(|| format!("epoch {}", self.epoch));
        Vec::from_iter(epoch.iter().chain(&self.repeats).filter(|part| !part.is_empty()).map(String::as_str)).join("/")
    }
}

/// Joins the rows that differ only in a value that marks no repeat.
pub fn settle(mut by_run: BTreeMap<RunKey, Rows>, warnings: &mut Vec<String>) -> BTreeMap<RunKey, Rows> {
    for (part, name) in ["file", "repeat", "seed"].into_iter().enumerate().rev() {
        let mut alike: BTreeMap<RunKey, Vec<(RunKey, Rows)>> = BTreeMap::new();
        for (key, rows) in std::mem::take(&mut by_run) {
            let mut without = key.clone();
            without.repeats[part].clear();
            alike.entry(without).or_default().push((key, rows));
        }
        for (without, candidates) in alike {
            if candidates.len() == 1 {
                by_run.extend(candidates);
                continue;
            }
            let sets = Vec::from_iter(candidates.iter().map(|(_, rows)| answered(rows)).filter(|set| !set.is_empty()));
            let (answers, questions) =
                (sets.iter().flatten().count(), BTreeSet::from_iter(sets.iter().flatten()).len());
            let substantial = sets.iter().filter(|set| set.len() as f64 >= LEAST_SHARE * questions as f64).count();
            // Repeats answer mostly the same questions: all but the largest answer mostly what another has too.
            let beside_largest = answers - sets.iter().map(BTreeSet::len).max().unwrap_or(0);
            if 2 * (answers - questions) > beside_largest && substantial > 1 {
                by_run.extend(without_retries(candidates, questions, name, warnings));
                continue;
            }
            if answers > questions {
                warnings.push(format!(
                    "It has {} under another {name}, but the rows of each {name} make no whole run, so the last \
                     answer counts. If it holds repeats, number them in a column named repeat.",
                    count(answers - questions, "further answer")
                ));
            }
            let joined = by_run.entry(without).or_default();
            candidates.into_iter().for_each(|(_, rows)| joined.append(rows));
        }
    }
    by_run
}

fn question(entry: &Entry) -> (usize, Setting, Option<Step>) {
    (entry.claim, entry.setting, entry.step)
}

fn answered(rows: &Rows) -> BTreeSet<(usize, Setting, Option<Step>)> {
    rows.entries.iter().filter(|entry| entry.reply.outcome.answer().is_some()).map(question).collect()
}

/// A few rows under a seed of their own are calls that were tried again. As a repeat, they would ruin the mean.
fn without_retries(
    candidates: Vec<(RunKey, Rows)>,
    questions: usize,
    name: &str,
    warnings: &mut Vec<String>,
) -> Vec<(RunKey, Rows)> {
    let is_repeat = |(_, rows): &(RunKey, Rows)| {
        BTreeSet::from_iter(rows.entries.iter().map(question)).len() as f64 >= LEAST_SHARE * questions as f64
    };
    let (mut repeats, retries): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_repeat);
    if retries.is_empty() {
        return repeats;
    }
    let (sets, mut placed) = (Vec::from_iter(repeats.iter().map(|(_, rows)| answered(rows))), 0);
    let all = retries.iter().map(|(_, rows)| rows.entries.len()).sum();
    for entry in retries.into_iter().flat_map(|(_, rows)| rows.entries) {
        if let [only] = Vec::from_iter((0..sets.len()).filter(|&at| !sets[at].contains(&question(&entry))))[..] {
            repeats[only].1.entries.push(Entry { order: usize::MAX, ..entry });
            placed += 1;
        }
    }
    warnings.push(format!(
        "Too few rows for a repeat stand under another {name}: {}, of which {placed} went to the one repeat \
         that lacked that answer. Any others are left out. To place them, number the repeats in a column named repeat.",
        count(all, "row")
    ));
    repeats
}
