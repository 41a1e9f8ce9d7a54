//! The metrics of the `labels` protocol.

use super::bootstrap::{Base, Terms};
use super::measure::{ClassSums, ConfusionSpec, Measure, Subject, only_answer};
use crate::predictions::Answer;
use crate::setting::Setting;

pub struct Labels<'a>(pub Subject<'a>);

impl Labels<'_> {
    fn sums(&self) -> ClassSums {
        ClassSums { start: 0, classes: self.0.release.labels.len() }
    }

    fn classify(&self, claim: usize) -> Option<(usize, Option<usize>)> {
        let gold = self.0.release.claims[claim].gold.labels_in(Setting::default()).next()?;
        Some((gold.into(), only_answer(self.0.run, claim).and_then(Answer::label).map(usize::from)))
    }
}

impl Measure for Labels<'_> {
    fn width(&self) -> usize {
        self.sums().end()
    }

    fn keys(&self) -> Vec<String> {
        vec!["accuracy".into(), "macro_f1".into()]
    }

    fn bases(&self) -> Vec<Base> {
        vec![vec![self.sums().columns()]; 2]
    }

    fn add(&self, claim: usize, terms: &mut Terms) {
        if let Some((gold, answer)) =
            self.classify(claim).filter(|_| self.0.counts(|run| only_answer(run, claim).is_some()))
        {
            self.sums().add(gold, answer, terms);
        }
    }

    fn values(&self, totals: &[f64]) -> Vec<f64> {
        vec![self.sums().accuracy(totals), self.sums().macro_f1(totals)]
    }

    fn confusions(&self) -> Vec<ConfusionSpec<'_>> {
        let labels = self.0.release.labels.clone();
        vec![ConfusionSpec { name: "label".into(), labels, classify: Box::new(|claim| self.classify(claim)) }]
    }
}
