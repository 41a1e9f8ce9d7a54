//! The metrics of a run whose evidence is scored too.

use super::metric::{Direction, Formula, Mark, Metric, Scoped, Unit};
use crate::model::{Bins, Run};

pub fn metrics(run: &Run) -> Vec<Scoped> {
    let of_fever = [&FEVER_SCORE, &PRECISION, &RECALL, &F1].into_iter().filter(|_| run.fever_gold.is_some());
    let of_scores = [&GATED_ACCURACY, &EVIDENCE_SCORE].into_iter().filter(|_| run.evidence_scorer.is_some());
    of_fever.chain(of_scores).map(|metric| metric.whole()).collect()
}

pub static GATED_ACCURACY: Metric = Metric {
    key: "gated_accuracy",
    name: "Gated accuracy",
    explanation: "Share of claims that are answered rightly and whose evidence scores above the threshold.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::MeanWhere(|mark| Some(f64::from(mark.evidence?.1 && mark.is_right(Bins::Three)))),
};

pub static EVIDENCE_SCORE: Metric = Metric {
    key: "evidence_score",
    name: "Evidence score",
    explanation: "Mean score of the evidence, from 0 to 1.",
    unit: Unit::Plain,
    direction: Direction::HigherIsBetter,
    formula: Formula::MeanWhere(|mark| Some(mark.evidence?.0.get())),
};

pub static FEVER_SCORE: Metric = Metric {
    key: "fever_score",
    name: "FEVER score",
    explanation: "Share of claims with the right label and, unless it is NOT ENOUGH INFO, \
                  a complete set of gold evidence.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Mean(|mark| {
        f64::from(mark.is_right(Bins::Three) && recall(mark).is_none_or(|found| found > 0.0))
    }),
};

pub static PRECISION: Metric = Metric {
    key: "evidence_precision",
    name: "Evidence, precision",
    explanation: "Mean share of the first five sentences that are in the gold, over the claims that can be verified.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::MeanWhere(|mark| Some(mark.retrieval?[0].get())),
};

pub static RECALL: Metric = Metric {
    key: "evidence_recall",
    name: "Evidence, recall",
    explanation: "Share of the claims that can be verified for which the first five sentences hold \
                  a complete set of gold evidence.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::MeanWhere(recall),
};

pub static F1: Metric = Metric {
    key: "evidence_f1",
    name: "Evidence, F1",
    explanation: "Harmonic mean of the evidence's precision and recall.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Combined(
        |scope| vec![(scope, PRECISION.formula), (scope, RECALL.formula)],
        |parts| if parts[0] + parts[1] == 0.0 { 0.0 } else { 2.0 * parts[0] * parts[1] / (parts[0] + parts[1]) },
    ),
};

fn recall(mark: &Mark) -> Option<f64> {
    Some(mark.retrieval?[1].get())
}
