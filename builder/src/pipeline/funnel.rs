//! The counts of a build: for each stage, in all and by period.

use std::collections::BTreeMap;

use claimbench_core::phrases::excerpt;
use claimbench_core::release::manifest::StageCount;

use super::{Decision, Reason};

#[derive(Default)]
pub struct Funnel {
    pub warnings: Vec<String>,
    stages: Vec<Tally>,
    cases: BTreeMap<Reason, BTreeMap<String, usize>>,
}

struct Tally {
    all: StageCount,
    by_period: BTreeMap<String, StageCount>,
}

impl Funnel {
    pub(super) fn begin(&mut self, name: &str) {
        let all = StageCount { name: name.to_owned(), out: Some(0), ..StageCount::default() };
        self.stages.push(Tally { all, by_period: BTreeMap::new() });
    }

    fn update(&mut self, period: Option<&str>, change: impl Fn(&mut StageCount)) {
        let Some(tally) = self.stages.last_mut() else { return };
        change(&mut tally.all);
        if let Some(period) = period {
            change(tally.by_period.entry(period.to_owned()).or_default());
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
        if let Decision::Drop(rejection) = decision
            && rejection.reason.advice().is_some()
        {
            *self.cases.entry(rejection.reason).or_default().entry(excerpt(&rejection.detail, 120)).or_default() += 1;
        }
    }

    pub(super) fn count_outputs(&mut self, period: Option<&str>, outputs: usize) {
        self.update(period, |count| *count.out.get_or_insert(0) += outputs);
    }

    /// `out` is given only by a stage that merges or multiplies records.
    pub(super) fn end(&mut self, merges: bool) {
        if let Some(Tally { all, .. }) = self.stages.last_mut() {
            all.out.take_if(|out| !merges && *out == all.kept);
        }
    }

    pub fn stages(&self) -> Vec<StageCount> {
        self.stages.iter().map(|tally| tally.all.clone()).collect()
    }

    /// Counts only the records of one period, so that a release does not change when another period's input does.
    pub fn of_period(&self, period: &str) -> Vec<StageCount> {
        let counts = self.stages.iter().map(|Tally { all, by_period }| {
            let count = by_period.get(period).cloned().unwrap_or_default();
            StageCount { name: all.name.clone(), out: all.out.map(|_| count.out.unwrap_or(0)), ..count }
        });
        counts.collect()
    }

    pub fn pending(&self) -> usize {
        self.stages.iter().map(|tally| tally.all.pending).sum()
    }

    /// For each reason that a maintainer can remove, its commonest cases.
    pub fn commonest(&self, most: usize) -> impl Iterator<Item = (Reason, Vec<(&str, usize)>)> {
        self.cases.iter().map(move |(&reason, cases)| {
            let mut cases: Vec<(&str, usize)> = cases.iter().map(|(case, &count)| (case.as_str(), count)).collect();
            cases.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            cases.truncate(most);
            (reason, cases)
        })
    }
}
