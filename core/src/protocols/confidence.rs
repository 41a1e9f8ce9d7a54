//! The metrics of a run that says how sure it is, which the protocols share.

use super::metric::{Direction, Formula, Mark, Metric, Scope, Unit, mean_of_defined};

/// Over the answers of one scope.
pub static OF_CONFIDENCE: [&Metric; 3] = [&ECE, &BRIER, &AUROC];

pub static ECE: Metric = Metric {
    key: "ece",
    name: "ECE",
    explanation: "Mean gap between confidence and accuracy, over ten bins of equal width.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::OfLevels(|levels| levels.ece(), |levels| levels.ece_slopes()),
};

pub static BRIER: Metric = Metric {
    key: "brier",
    name: "Brier score",
    explanation: "Mean squared distance of the confidence from 1 for a right answer and 0 for a wrong one.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::MeanWhere(squared_surprise),
};

pub static AUROC: Metric = Metric {
    key: "auroc",
    name: "AUROC",
    explanation: "Chance that a right answer is more confident than a wrong one.",
    unit: Unit::Plain,
    direction: Direction::HigherIsBetter,
    formula: Formula::OfLevels(|levels| levels.auroc(), |levels| levels.auroc_slopes()),
};

fn squared_surprise(mark: &Mark) -> Option<f64> {
    let (confidence, is_right) = mark.confidence?;
    let surprise = confidence.get() - f64::from(is_right);
    Some(surprise * surprise)
}

/// The same metric as a mean over several scopes, leaving out those in which it is undefined.
pub const fn averaged(metric: &Metric, parts: fn(Scope) -> Vec<(Scope, Formula)>) -> Metric {
    Metric { formula: Formula::Combined(parts, mean_of_defined), ..*metric }
}
