//! The metrics of `livefact`. Each is a record, listed in [`all`].

use crate::model::{Mode, Setting, Variant, Window};
use crate::protocols::classes::{ACCURACY, MACRO_F1};
use crate::protocols::confidence::{AUROC, BRIER, ECE, OF_CONFIDENCE, averaged};
use crate::protocols::metric::{Direction, Formula, Metric, Metrics, Scope, Scoped, Unit, mean_of_defined};

pub fn all(has_shifted: bool) -> Vec<Scoped> {
    let mut metrics = vec![OVERALL.whole(), REASONING_GAP.whole()];
    metrics.extend(twelve());
    if has_shifted {
        metrics.extend(OF_SHIFT.iter().map(|metric| metric.whole()).chain(in_each_setting(OF_SHIFT)));
    }
    metrics
}

/// Given for each setting, and as a mean over the settings that have one.
pub static OF_SHIFT: &[&Metric] = &[&ORIGINAL_ACCURACY, &SHIFTED_ACCURACY, &ACCURACY_DROP, &OVERTURN_RATE, &SSA_FACTOR];

static MEANS_OF_CONFIDENCE: [Metric; 3] = [
    averaged(&ECE, |_| parts(in_each_setting(&[&ECE]))),
    averaged(&BRIER, |_| parts(in_each_setting(&[&BRIER]))),
    averaged(&AUROC, |_| parts(in_each_setting(&[&AUROC]))),
];

pub fn of_confidence() -> Vec<Scoped> {
    MEANS_OF_CONFIDENCE.iter().map(Metric::whole).chain(in_each_setting(&OF_CONFIDENCE)).collect()
}

/// Accuracy and macro-F1 in each setting.
pub fn twelve() -> Vec<Scoped> {
    in_each_setting(&[&ACCURACY, &MACRO_F1])
}

pub static OVERALL: Metric = Metric {
    key: "overall",
    name: "Overall",
    explanation: "Mean of accuracy and macro-F1 over both modes and all three windows.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Combined(|_| parts(twelve()), |cells| cells.iter().sum::<f64>() / cells.len() as f64),
};

pub static REASONING_GAP: Metric = Metric {
    key: "reasoning_gap",
    name: "Reasoning gap",
    explanation: "INF minus CLS accuracy before the event. Positive: the model answers Ambiguous \
                  when the evidence is not there yet.",
    unit: Unit::Points,
    direction: Direction::HigherIsBetter,
    formula: Formula::Combined(
        |_| parts([Mode::Inf, Mode::Cls].map(|mode| accuracy(mode, Window::Before))),
        |modes| modes[0] - modes[1],
    ),
};

static ORIGINAL_ACCURACY: Metric = Metric {
    key: "original_accuracy",
    name: "Original accuracy",
    explanation: "Accuracy with the real names, in the settings that were also run with fictional ones.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Combined(|scope| by_setting(scope, ORIGINAL), mean_of_defined),
};

static SHIFTED_ACCURACY: Metric = Metric {
    key: "shifted_accuracy",
    name: "Shifted accuracy",
    explanation: "Accuracy with fictional names.",
    unit: Unit::Share,
    direction: Direction::HigherIsBetter,
    formula: Formula::Combined(|scope| by_setting(scope, SHIFTED), mean_of_defined),
};

static ACCURACY_DROP: Metric = Metric {
    key: "accuracy_drop",
    name: "Accuracy drop",
    explanation: "Original minus shifted accuracy.",
    unit: Unit::Points,
    direction: Direction::LowerIsBetter,
    formula: Formula::Combined(|scope| by_setting(scope, DROP), mean_of_defined),
};

static OVERTURN_RATE: Metric = Metric {
    key: "overturn_rate",
    name: "Overturn rate",
    explanation: "Share of answers that change when real names are replaced by fictional ones.",
    unit: Unit::Share,
    direction: Direction::LowerIsBetter,
    formula: Formula::Combined(|scope| by_setting(scope, OVERTURNED), mean_of_defined),
};

static SSA_FACTOR: Metric = Metric {
    key: "ssa_factor",
    name: "SSA factor",
    explanation: "Accuracy lost with fictional names, times the overturn rate, times 100.",
    unit: Unit::Plain,
    direction: Direction::LowerIsBetter,
    formula: Formula::Combined(|scope| by_setting(scope, SSA), mean_of_defined),
};

const OVERTURNED: Formula = Formula::MeanWhere(|mark| Some(f64::from(mark.answer? != mark.original?)));
// Each is undefined wherever another is, so that their means are over the same settings.
const ORIGINAL: Formula = Formula::Combined(of_both_variants, |parts| parts[0] + 0.0 * parts[2]);
const SHIFTED: Formula = Formula::Combined(of_both_variants, |parts| parts[1] + 0.0 * parts[2]);
const DROP: Formula = Formula::Combined(of_both_variants, |parts| parts[0] - parts[1] + 0.0 * parts[2]);
const SSA: Formula = Formula::Combined(of_both_variants, |parts| (parts[0] - parts[1]) * parts[2] * 100.0);

fn of_both_variants(shifted: Scope) -> Vec<(Scope, Formula)> {
    let original = Scope::of(Setting { variant: Some(Variant::Original), ..shifted.setting });
    vec![(original, ACCURACY.formula), (shifted, ACCURACY.formula), (shifted, OVERTURNED)]
}

pub fn accuracy(mode: Mode, window: Window) -> Scoped {
    ACCURACY.over(Scope::of(Setting::original(mode, window)))
}

pub fn settings() -> impl Iterator<Item = Scope> {
    Mode::with_windows().map(|(mode, window)| Scope::of(Setting::original(mode, window)))
}

fn in_each_setting(metrics: &[&'static Metric]) -> Vec<Scoped> {
    settings().flat_map(|scope| metrics.iter().map(move |metric| metric.over(scope))).collect()
}

fn parts(metrics: impl IntoIterator<Item = Scoped>) -> Vec<(Scope, Formula)> {
    metrics.into_iter().map(|metric| (metric.scope, metric.formula)).collect()
}

/// A formula on the shifted answers in the scope's setting, or else in each.
fn by_setting(scope: Scope, formula: Formula) -> Vec<(Scope, Formula)> {
    let shifted = |own: Scope| (Scope::of(Setting { variant: Some(Variant::Shifted), ..own.setting }), formula);
    settings().filter(|&own| scope == Scope::WHOLE || scope == own).map(shifted).collect()
}

/// The signature does not tell which settings the two means are over.
pub fn partly_shifted(metrics: &Metrics) -> Option<String> {
    let has_value = |&scope: &Scope| metrics.get(OVERTURN_RATE.over(scope)).is_some_and(|own| own.value.is_some());
    let defined = Vec::from_iter(settings().filter(has_value).filter_map(Scope::key));
    (!defined.is_empty() && defined.len() < settings().count())
        .then(|| format!("The overturn rate and the SSA factor are means over {} only.", defined.join(", ")))
}
