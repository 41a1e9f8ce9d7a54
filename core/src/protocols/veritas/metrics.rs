//! The metrics of `veritas`. Each is a record, listed in one of the first two arrays.

use crate::model::{Bins, Class};
use crate::protocols::classes::{MACRO_F1, macro_f1};
use crate::protocols::metric::{Direction, Formula, Mark, Metric, Unit};

/// Of Integrity, and of each property that a run rates.
pub static OF_RATINGS: &[&Metric] = &[&MSE, &MAE, &ACCURACY_3, &ACCURACY_3_COARSE, &ACCURACY_7, &BIAS];
/// Of Integrity alone.
pub static OF_INTEGRITY: &[&Metric] = &[&MSE_BALANCED, &MACRO_F1, &MACRO_F1_7];
pub static HEADLINE: &[&Metric] = &[&MSE, &MAE, &ACCURACY_3, &ACCURACY_7];

pub static MSE: Metric = Metric {
    key: "mse",
    name: "MSE",
    explanation: "Mean squared distance from the gold score.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::Mean(squared_error),
};

static MAE: Metric = Metric {
    key: "mae",
    name: "MAE",
    explanation: "Mean absolute distance from the gold score.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::Mean(|mark| mark.error().abs()),
};

pub static ACCURACY_3: Metric = Metric {
    key: "accuracy_3",
    name: "Accuracy, 3 classes",
    explanation: "Share of answers in the gold's class, with class edges at ±1/3 as in the VeriTaS paper.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Agreement(Bins::Three),
};

pub static ACCURACY_2: Metric = Metric {
    key: "accuracy_2",
    name: "Accuracy, 2 classes",
    explanation: "Share of the Intact and Compromised claims whose answer is on the right side of 0, or of 50%.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::MeanWhere(|mark| mark.is_on_right_side().map(f64::from)),
};

static ACCURACY_3_COARSE: Metric = Metric {
    key: "accuracy_3_coarse",
    name: "Accuracy, 3 classes (edges at ±0.5)",
    explanation: "Share of answers in the gold's class, with class edges at ±0.5 as in the official VeriTaS runner.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Agreement(Bins::Coarse),
};

static ACCURACY_7: Metric = Metric {
    key: "accuracy_7",
    name: "Accuracy, 7 classes",
    explanation: "Share of answers in the gold's class, of seven with edges at ±1/6, ±1/2 and ±5/6.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Agreement(Bins::Seven),
};

static BIAS: Metric = Metric {
    key: "bias",
    name: "Bias",
    explanation: "Mean of answer minus gold, which is negative for a run that leans to Compromised.",
    unit: Unit::Plain,
    direction: Direction::NearZeroIsBetter,
    formula: Formula::Mean(Mark::error),
};

static MSE_BALANCED: Metric = Metric {
    key: "mse_balanced",
    name: "MSE, balanced",
    explanation: "Mean of the MSE on Intact claims and the MSE on Compromised claims.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::Combined(
        |scope| {
            vec![
                (scope, Formula::MeanWhere(|mark| squared_error_on(Class::Intact, mark))),
                (scope, Formula::MeanWhere(|mark| squared_error_on(Class::Compromised, mark))),
            ]
        },
        |sides| (sides[0] + sides[1]) / 2.0,
    ),
};

static MACRO_F1_7: Metric = Metric {
    key: "macro_f1_7",
    name: "Macro-F1, 7 classes",
    explanation: "Mean of the F1 of the seven classes.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::OfClasses(Bins::Seven, macro_f1),
};

fn squared_error(mark: &Mark) -> f64 {
    mark.error() * mark.error()
}

fn squared_error_on(class: Class, mark: &Mark) -> Option<f64> {
    (mark.gold.class(Bins::Three) == class as usize).then(|| squared_error(mark))
}
