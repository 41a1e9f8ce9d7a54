//! What a release is good for, as its audit judges.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub level: Level,
    /// Why it is no higher, the gravest first. They quote no claim, since a withdrawal cannot change a manifest.
    pub reasons: Vec<String>,
    /// The checks that found an error.
    pub errors: Vec<String>,
    /// Those that warn of a shortcut.
    pub shortcuts: Vec<String>,
    /// In two models' balanced accuracy, that the release shows 8 times in 10. Nothing without two classes.
    pub smallest_difference: Option<f64>,
}

/// How many labels a model guessed without evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BlindCheck {
    pub model: String,
    pub claims: usize,
    pub right: usize,
}

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    NotABenchmark,
    UsableWithCare,
    FitToRank,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotABenchmark => "not a benchmark",
            Self::UsableWithCare => "usable with care",
            Self::FitToRank => "fit to rank models",
        }
    }
}

impl Grade {
    pub fn describe(&self) -> String {
        let detects = self.smallest_difference.map(|difference| {
            format!("The smallest difference that it can detect is about {:.0} points of accuracy.", difference * 100.0)
        });
        let level = format!("Grade: {}.", self.level.name());
        Vec::from_iter([level].into_iter().chain(self.reasons.iter().cloned()).chain(detects)).join(" ")
    }

    /// What must be said beside a score.
    pub fn warning(&self) -> Option<String> {
        (self.level < Level::FitToRank).then(|| self.describe())
    }
}
