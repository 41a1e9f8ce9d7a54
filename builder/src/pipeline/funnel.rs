//! The counts of a build: for each stage, in all and by period.

use std::collections::{BTreeMap, BTreeSet};

use claimbench_core::base::phrases::excerpt;
use claimbench_core::model::{Correction, StageCount};
use rustc_hash::FxHashMap;

use super::CORRECTIONS;
use crate::store::{Decision, Reason};

#[derive(Default)]
pub struct Funnel {
    pub warnings: Vec<String>,
    /// Those that were applied, each after its period and its stage.
    pub corrections: BTreeSet<(String, &'static str, Correction)>,
    stages: Vec<Tally>,
    current: usize,
    causes_of_pending: BTreeMap<String, usize>,
    cases: BTreeMap<Reason, BTreeMap<String, usize>>,
}

struct Tally {
    all: StageCount,
    merges: bool,
    by_period: FxHashMap<String, StageCount>,
}

impl Funnel {
    /// A stage that is entered again goes on counting.
    pub(super) fn begin(&mut self, name: &str, merges: bool) {
        self.current = self.stages.iter().position(|tally| tally.all.name == name).unwrap_or(self.stages.len());
        if self.current == self.stages.len() {
            let all = StageCount { name: name.to_owned(), ..StageCount::default() };
            self.stages.push(Tally { all, merges, by_period: FxHashMap::default() });
        }
    }

    fn update(&mut self, period: Option<&str>, change: impl Fn(&mut StageCount)) {
        let Some(tally) = self.stages.get_mut(self.current) else { return };
        change(&mut tally.all);
        let Some(period) = period else { return };
        match tally.by_period.get_mut(period) {
            Some(count) => change(count),
            None => change(tally.by_period.entry(period.to_owned()).or_default()),
        }
    }

    pub(super) fn count_input<T>(&mut self, period: Option<&str>, decision: &Decision<T>) {
        self.update(period, |count| {
            count.entered += 1;
            match decision {
                Decision::Keep(_) => count.kept += 1,
                Decision::Drop(rejection) => *count.dropped.entry(rejection.reason.name()).or_default() += 1,
                Decision::Pending(_) => count.pending += 1,
            }
        });
        if let Decision::Pending(cause) = decision {
            *self.causes_of_pending.entry(excerpt(cause, 200)).or_default() += 1;
        }
        if let Decision::Drop(rejection) = decision
            && rejection.reason.advice().is_some()
        {
            *self.cases.entry(rejection.reason).or_default().entry(excerpt(&rejection.detail, 120)).or_default() += 1;
        }
    }

    pub(super) fn count_outputs(&mut self, period: Option<&str>, outputs: usize) {
        self.update(period, |count| *count.out.get_or_insert(0) += outputs);
    }

    pub fn stages(&self) -> Vec<StageCount> {
        self.stages.iter().map(|tally| tally.shown(tally.all.clone())).collect()
    }

    /// Counts only the records of one period, so that a release does not change when another period's input does.
    pub fn of_period(&self, period: &str) -> Vec<StageCount> {
        let is_shown = |Tally { all, .. }: &&Tally| {
            !all.name.ends_with(CORRECTIONS)
                || self.corrections.iter().any(|it| covers(period, &it.0) && it.1 == all.name)
        };
        self.stages.iter().filter(is_shown).map(|tally| tally.shown(tally.of_period(period))).collect()
    }

    pub fn pending(&self) -> usize {
        self.stages.iter().map(|tally| tally.all.pending).sum()
    }

    /// For each reason that a maintainer can remove, its commonest cases.
    pub fn commonest(&self, most: usize) -> impl Iterator<Item = (Reason, Vec<(&str, usize)>)> {
        self.cases.iter().map(move |(&reason, cases)| (reason, commonest(cases, most)))
    }

    pub fn causes_of_pending(&self, most: usize) -> Vec<(&str, usize)> {
        commonest(&self.causes_of_pending, most)
    }
}

/// Whether `period` is a record's `own`, or a span such as `2023-Q1-to-2024-Q4` that holds it.
pub(super) fn covers(period: &str, own: &str) -> bool {
    let (first, last) = period.split_once("-to-").unwrap_or((period, period));
    (first..=last).contains(&own)
}

impl Tally {
    fn of_period(&self, period: &str) -> StageCount {
        let mut sum = StageCount::default();
        for (_, count) in self.by_period.iter().filter(|(own, _)| covers(period, own)) {
            sum.entered += count.entered;
            sum.kept += count.kept;
            sum.pending += count.pending;
            *sum.out.get_or_insert(0) += count.out.unwrap_or(0);
            count.dropped.iter().for_each(|(reason, more)| *sum.dropped.entry(reason.clone()).or_default() += more);
        }
        sum
    }

    /// `out` is given only by a stage that merges or multiplies records.
    fn shown(&self, count: StageCount) -> StageCount {
        let has_out = self.merges || count.out.unwrap_or(0) != count.kept;
        StageCount { name: self.all.name.clone(), out: has_out.then_some(count.out.unwrap_or(0)), ..count }
    }
}

pub fn commonest(cases: &BTreeMap<String, usize>, most: usize) -> Vec<(&str, usize)> {
    let mut cases: Vec<(&str, usize)> = cases.iter().map(|(case, &count)| (case.as_str(), count)).collect();
    cases.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    cases.truncate(most);
    cases
}
