//! Decides whether the values of `seed` or `repeat` mark repeats of a run.
//!
//! A seed may also change from request to request, from shard to shard, or when a failed call is tried again.

use std::collections::{BTreeMap, BTreeSet};

use super::rows::{Rows, RunKey};
use crate::base::phrases::count;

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
            let answered = |rows: &Rows| {
                let usable = rows.entries.iter().filter(|entry| entry.reply.outcome.answer().is_some());
                BTreeSet::from_iter(usable.map(|entry| (entry.claim, entry.setting, entry.step)))
            };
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
                by_run.extend(candidates);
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
