//! The metrics of classes, which the protocols share.

use super::metric::{Direction, Formula, Metric, Unit};
use crate::model::Bins;
use crate::stats::share;

pub static ACCURACY: Metric = Metric {
    key: "accuracy",
    name: "Accuracy",
    explanation: "Share of claims answered rightly.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Agreement(Bins::Three),
};

pub static MACRO_F1: Metric = Metric {
    key: "macro_f1",
    name: "Macro-F1",
    explanation: "Mean of the classes' F1 scores, so that each class counts equally.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::OfClasses(Bins::Three, macro_f1),
};

pub fn macro_f1(classes: &[[f64; 3]]) -> f64 {
    let has_claims = classes.iter().any(|&[_, gold, _]| gold > 0.0);
    let sum: f64 = classes.iter().map(|[hits, gold, answers]| share(2.0 * hits, gold + answers)).sum();
    if has_claims { sum / classes.len() as f64 } else { f64::NAN }
}

pub static BALANCED_ACCURACY: Metric = Metric {
    key: "balanced_accuracy",
    name: "Balanced accuracy",
    explanation: "Mean of the recall of the classes that the gold has.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::OfClasses(Bins::Three, |classes| {
        let present = || classes.iter().filter(|&&[_, gold, _]| gold > 0.0);
        present().map(|[hits, gold, _]| hits / gold).sum::<f64>() / present().count() as f64
    }),
};

pub static WEIGHTED_F1: Metric = Metric {
    key: "weighted_f1",
    name: "Weighted F1",
    explanation: "Mean of the classes' F1 scores, each weighted by its claims.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::OfClasses(Bins::Three, |classes| {
        let weighted = classes.iter().map(|[hits, gold, answers]| gold * share(2.0 * hits, gold + answers));
        weighted.sum::<f64>() / classes.iter().map(|[_, gold, _]| gold).sum::<f64>()
    }),
};
