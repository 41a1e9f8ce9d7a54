//! What a protocol's metrics have in common: each is a function of sums over claims.

use std::ops::Range;

use super::bootstrap::{Base, Terms};
use super::marks::Mark;
use super::{labels, livefact, veritas};
use crate::predictions::{Answer, Run};
use crate::release::Release;
use crate::release::manifest::Protocol;

pub trait Measure {
    /// The number of sums.
    fn width(&self) -> usize;
    /// The primary metric comes first.
    fn keys(&self) -> Vec<String>;
    /// In the order of the keys.
    fn bases(&self) -> Vec<Base>;
    /// Lists what the run owes for a claim, answered or not.
    fn mark(&self, claim: usize, marks: &mut Vec<Mark>);
    /// In the order of the keys. An undefined value is NaN, as 0/0 gives by itself.
    fn values(&self, totals: &[f64]) -> Vec<f64>;
    fn confusions(&self) -> Vec<ConfusionSpec>;

    /// How many of the first sums the primary metric needs. Fewer sums make more clusters alike.
    fn primary_width(&self) -> usize {
        self.width()
    }
}

/// A mark's gold class and answered class, if it is part of the matrix.
pub type Classify = Box<dyn Fn(Mark) -> Option<(usize, Option<usize>)>>;

pub struct ConfusionSpec {
    pub name: String,
    pub labels: Vec<String>,
    pub classify: Classify,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub release: &'a Release,
    pub run: &'a Run,
    /// For a baseline, the runs that it stands beside. Its one answer is also that for each property they give.
    pub beside: &'a [Run],
}

impl<'a> Subject<'a> {
    pub fn measure(self) -> Box<dyn Measure + 'a> {
        match self.release.manifest.protocol {
            Protocol::Veritas => Box::new(veritas::Veritas::new(self)),
            Protocol::Livefact => Box::new(livefact::Livefact::new(self)),
            Protocol::Labels => Box::new(labels::Labels(self)),
        }
    }
}

/// The answer in a protocol that asks each claim once.
pub fn only_answer(run: &Run, claim: usize) -> Option<Answer> {
    run.sheets.first()?.answer(claim)
}

/// The sums behind accuracy and macro-F1: for each class its hits, its gold and its answers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClassSums {
    pub start: usize,
    pub classes: usize,
}

impl ClassSums {
    pub fn end(self) -> usize {
        self.start + 3 * self.classes
    }

    pub fn columns(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn add(self, gold: usize, answer: Option<usize>, terms: &mut Terms) {
        terms.push((self.start + 3 * gold + 1, 1.0));
        terms.extend(answer.map(|answer| (self.start + 3 * answer + 2, 1.0)));
        terms.extend((answer == Some(gold)).then_some((self.start + 3 * gold, 1.0)));
    }

    pub fn confusion(self, name: String, labels: &[String]) -> ConfusionSpec {
        let classify = move |mark| match mark {
            Mark::Class { sums, gold, answer } if sums == self => Some((gold.into(), answer.map(usize::from))),
            _ => None,
        };
        ConfusionSpec { name, labels: labels.to_vec(), classify: Box::new(classify) }
    }

    fn sum(self, totals: &[f64], term: impl Fn(&[f64]) -> f64) -> f64 {
        totals[self.columns()].chunks(3).map(term).sum()
    }

    pub fn accuracy(self, totals: &[f64]) -> f64 {
        self.sum(totals, |class| class[0]) / self.sum(totals, |class| class[1])
    }

    pub fn macro_f1(self, totals: &[f64]) -> f64 {
        let has_claims = self.sum(totals, |class| class[1]) > 0.0;
        let sum = self.sum(totals, |class| share(2.0 * class[0], class[1] + class[2]));
        if has_claims { sum / self.classes as f64 } else { f64::NAN }
    }
}

/// For precision, recall and F1, where 0/0 is 0.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
