//! VeriTaS property by property: the order of the questions, the early exits, and the Integrity that follows.

use crate::integrity::{Class, Property, Score};
use crate::release::Medium;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub property: Property,
    /// A position among the claim's media.
    pub medium: Option<usize>,
}

impl Step {
    const VERACITY: Self = Self { property: Property::Veracity, medium: None };
    const COVERAGE: Self = Self { property: Property::ContextCoverage, medium: None };

    /// For a claim with so many media, in the order of asking.
    pub(crate) fn all(media: usize) -> impl Iterator<Item = Self> {
        let of_medium = |at| {
            [Property::Authenticity, Property::Contextualization].map(|property| Self { property, medium: Some(at) })
        };
        (0..media).flat_map(of_medium).chain([Self::VERACITY, Self::COVERAGE])
    }

    /// Such as `veracity`, or `authenticity_2` for the second medium.
    pub fn key(self) -> String {
        let number = self.medium.map(|medium| format!("_{}", medium + 1)).unwrap_or_default();
        format!("{}{number}", self.property.key())
    }

    pub fn reference(self, media: &[Medium]) -> Option<&str> {
        self.medium.map(|at| media[at].reference.as_str())
    }
}

/// Where a claim stands, given the ratings so far.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// The steps that no early exit has cut off.
    pub steps: Vec<(Step, Option<Score>)>,
}

impl Progress {
    /// Veracity is left out after a miscontextualised medium, and context coverage unless veracity is above 0.
    pub fn of(media: usize, rating: impl Fn(Step) -> Option<Score>) -> Self {
        let mut steps: Vec<(Step, Option<Score>)> = Vec::new();
        for step in Step::all(media) {
            let ends = |&(earlier, score): &(Step, Option<Score>)| match (earlier.property, score) {
                (Property::Contextualization, Some(score)) => score.class() == Class::Compromised,
                (Property::Veracity, Some(score)) => score.get() <= 0.0,
                _ => false,
            };
            if step.medium.is_none() && steps.iter().any(ends) {
                break;
            }
            steps.push((step, rating(step)));
        }
        Self { steps }
    }

    pub fn is_cut_off(&self, step: Step) -> bool {
        self.steps.iter().all(|&(own, _)| own != step)
    }

    /// The lowest of the ratings that bound it, or else the first such step that has none.
    pub fn integrity(&self) -> Result<Score, Step> {
        let mut bounds = self.steps.iter().filter(|(step, _)| step.property.bounds_integrity());
        bounds.try_fold(Score::from_thirds(3), |lowest, &(step, score)| {
            score.map(|score| if score < lowest { score } else { lowest }).ok_or(step)
        })
    }
}
