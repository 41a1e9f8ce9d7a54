//! What a metric is: one record, whose formula is a function of sums over claims.

use std::ops::Deref;

use serde::{Serialize, Serializer};

use crate::model::{Answer, Bins, Class, Property, Score, Setting};
use crate::stats::Estimate;
use crate::stats::calibration::Levels;

#[derive(Debug)]
pub struct Metric {
    /// In JSON and CSV.
    pub key: &'static str,
    pub name: &'static str,
    /// One sentence.
    pub explanation: &'static str,
    pub unit: Unit,
    pub direction: Direction,
    pub formula: Formula,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// From 0 to 1, printed in percent.
    Share,
    /// A difference of shares, printed in percentage points.
    Points,
    Plain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    LowerIsBetter,
    HigherIsBetter,
    NearZeroIsBetter,
}

/// An undefined value is NaN, as 0/0 gives by itself.
#[derive(Debug, Clone, Copy)]
pub enum Formula {
    /// A mean over all answers.
    Mean(fn(&Mark) -> f64),
    /// A mean over the answers that give a value.
    MeanWhere(fn(&Mark) -> Option<f64>),
    /// The share of the answers that are in their gold's class.
    Agreement(Bins),
    /// A function of each class's hits, gold and answers.
    OfClasses(Bins, fn(&[[f64; 3]]) -> f64),
    /// A function of the wrong and the right answers at each level of confidence, and its slope in each count.
    OfLevels(fn(Levels) -> f64, fn(Levels) -> Vec<[f64; 2]>),
    /// A function of other formulas' values. The first function lists them, given the metric's own scope.
    Combined(fn(Scope) -> Vec<(Scope, Formula)>, fn(&[f64]) -> f64),
}

/// An expected answer beside its gold. What it adds to any sum depends on nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mark {
    pub gold: Answer,
    /// Nothing if there is no usable one.
    pub answer: Option<Answer>,
    /// For a claim with shifted names, the run's answer to the real ones.
    pub original: Option<Answer>,
    /// How sure the run is of its answer, from 0 to 1, and whether that is right.
    pub confidence: Option<(Score, bool)>,
    /// The score of its evidence, and whether that is above the threshold.
    pub evidence: Option<(Score, bool)>,
    /// FEVER's precision and recall, for a claim that can be verified.
    pub retrieval: Option<[Score; 2]>,
}

/// Which of a run's answers a metric is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub setting: Setting,
    /// Its ratings stand in for the answers.
    pub property: Option<Property>,
}

/// A metric over a scope, such as `cls.before.accuracy`. It is stored as its key.
#[derive(Debug, Clone, Copy)]
pub struct Scoped {
    pub metric: &'static Metric,
    pub scope: Scope,
}

/// The primary metric comes first.
#[derive(Debug, Clone)]
pub struct Metrics(pub Vec<(Scoped, Estimate)>);

impl Metric {
    pub fn over(&'static self, scope: Scope) -> Scoped {
        Scoped { metric: self, scope }
    }

    pub fn whole(&'static self) -> Scoped {
        self.over(Scope::WHOLE)
    }
}

impl Unit {
    /// The lowest and the highest value, where the unit tells them.
    pub fn bounds(self) -> Option<[f64; 2]> {
        match self {
            Self::Share => Some([0.0, 1.0]),
            Self::Points => Some([-1.0, 1.0]),
            Self::Plain => None,
        }
    }

    pub fn of_difference(self) -> Self {
        if self == Self::Share { Self::Points } else { self }
    }
}

impl Direction {
    /// Lower is better.
    pub fn loss(self, value: f64) -> f64 {
        match self {
            Self::LowerIsBetter => value,
            Self::HigherIsBetter => -value,
            Self::NearZeroIsBetter => value.abs(),
        }
    }

    pub fn best(self) -> &'static str {
        match self {
            Self::LowerIsBetter => "the lowest",
            Self::HigherIsBetter => "the highest",
            Self::NearZeroIsBetter => "the nearest to zero",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::LowerIsBetter => "lower is better",
            Self::HigherIsBetter => "higher is better",
            Self::NearZeroIsBetter => "nearer zero is better",
        }
    }
}

impl Formula {
    /// Whether it looks at no more of an answer than its class.
    pub fn counts_classes(self) -> bool {
        matches!(self, Self::Agreement(_) | Self::OfClasses(..))
    }

    /// The scopes whose answers it reads, each with the classes that it sorts them into.
    pub fn reads(self, scope: Scope) -> Vec<(Scope, Bins)> {
        match self {
            Self::Mean(_) | Self::MeanWhere(_) | Self::OfLevels(..) => vec![(scope, Bins::Three)],
            Self::Agreement(bins) | Self::OfClasses(bins, _) => vec![(scope, bins)],
            Self::Combined(parts, _) => parts(scope).into_iter().flat_map(|(scope, part)| part.reads(scope)).collect(),
        }
    }
}

pub fn mean_of_defined(values: &[f64]) -> f64 {
    let defined = || values.iter().filter(|value| value.is_finite());
    defined().sum::<f64>() / defined().count() as f64
}

impl Mark {
    pub fn of(gold: Answer, answer: Option<Answer>) -> Self {
        Self { gold, answer, original: None, confidence: None, evidence: None, retrieval: None }
    }

    /// Whether the answer lies on the gold's side of 0. Nothing where the gold is Unknown.
    pub fn is_on_right_side(&self) -> Option<bool> {
        let gold = self.gold.score().filter(|gold| gold.class() != Class::Unknown)?;
        Some(self.answer.and_then(Answer::score).is_some_and(|answer| answer.get() * gold.get() > 0.0))
    }

    pub fn is_right(&self, bins: Bins) -> bool {
        self.answer.is_some_and(|answer| answer.class(bins) == self.gold.class(bins))
    }

    /// The answer minus the gold, on the scale from -1 to 1. No answer counts as 0.
    pub fn error(&self) -> f64 {
        let value = |answer: Answer| answer.score().map_or(0.0, |score| score.get());
        self.answer.map_or(0.0, value) - value(self.gold)
    }
}

impl Scope {
    pub const WHOLE: Self = Self::of(Setting::NONE);

    pub const fn of(setting: Setting) -> Self {
        Self { setting, property: None }
    }

    pub fn of_property(property: Property) -> Self {
        Self { property: Some(property), ..Self::WHOLE }
    }

    /// Such as `cls.before` or `context_coverage`. Nothing for the whole.
    pub fn key(self) -> Option<String> {
        let setting = self.setting.mode.zip(self.setting.window);
        let setting = setting.map(|(mode, window)| format!("{}.{}", mode.key(), window.key()));
        setting.or(self.property.map(|property| property.key().to_owned()))
    }

    /// Such as `CLS before` or `Context coverage`.
    pub fn name(self) -> Option<String> {
        let key = self.key()?;
        let (capitals, rest) = key.split_at(key.find('.').unwrap_or(1));
        Some(capitals.to_uppercase() + &rest.replace(['.', '_'], " "))
    }
}

impl Scoped {
    pub fn key(self) -> String {
        self.scope.key().map_or(String::new(), |scope| scope + ".") + self.metric.key
    }

    /// The lowest and the highest value that an interval may reach.
    pub fn bounds(self) -> [f64; 2] {
        self.unit.bounds().unwrap_or(match self.metric.key {
            "ece" | "brier" | "auroc" | "evidence_score" => [0.0, 1.0],
            "mse" | "mse_balanced" | "mae" => [0.0, 4.0],
            _ => [f64::NEG_INFINITY, f64::INFINITY],
        })
    }

    pub fn bounds_of_difference(self) -> [f64; 2] {
        let [low, high] = self.bounds();
        [low - high, high - low]
    }

    pub fn name(self) -> String {
        self.scope.name().map_or(String::new(), |scope| scope + ": ") + self.metric.name
    }
}

impl Deref for Scoped {
    type Target = Metric;

    fn deref(&self) -> &Metric {
        self.metric
    }
}

impl PartialEq for Scoped {
    fn eq(&self, other: &Self) -> bool {
        (self.metric.key, self.scope) == (other.metric.key, other.scope)
    }
}

impl Serialize for Scoped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.key())
    }
}

impl Metrics {
    pub fn get(&self, metric: Scoped) -> Option<Estimate> {
        self.0.iter().find(|(own, _)| *own == metric).map(|&(_, estimate)| estimate)
    }

    pub fn scoped(&self) -> impl Iterator<Item = Scoped> {
        self.0.iter().map(|&(metric, _)| metric)
    }

    pub fn primary(&self) -> (Scoped, Estimate) {
        self.0[0]
    }
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(metric, estimate)| (metric.key(), estimate)))
    }
}
