//! The metrics of the `labels` protocol.

use super::bootstrap::Base;
use super::marks::Mark;
use super::measure::{ClassSums, ConfusionSpec, Measure, Subject, only_answer};
use crate::predictions::Answer;
use crate::setting::Setting;

pub struct Labels<'a>(pub Subject<'a>);

impl Labels<'_> {
    fn sums(&self) -> ClassSums {
        ClassSums { start: 0, classes: self.0.release.labels.len() }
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

    fn mark(&self, claim: usize, marks: &mut Vec<Mark>) {
        let gold = self.0.release.claims[claim].gold.labels_in(Setting::default()).next();
        let answer = only_answer(self.0.run, claim).and_then(Answer::label);
        marks.extend(gold.map(|gold| Mark::Class { sums: self.sums(), gold, answer }));
    }

    fn values(&self, totals: &[f64]) -> Vec<f64> {
        vec![self.sums().accuracy(totals), self.sums().macro_f1(totals)]
    }

    fn confusions(&self) -> Vec<ConfusionSpec> {
        vec![self.sums().confusion("label".into(), &self.0.release.labels)]
    }
}
