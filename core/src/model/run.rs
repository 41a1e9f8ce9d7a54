//! One system's answers to one release.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Bins, EvidenceScore, Property, Score, Setting, Support};
use crate::base::dates::parse_date;
use crate::base::phrases::quoted;
use crate::{Error, Release, Result};

/// One system's answers, matched to the claims of the release that they were read for.
#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) name: String,
    pub(crate) gold_hash: String,
    /// Only for the settings that were run.
    pub(crate) answer_sets: Vec<AnswerSet>,
    /// What each row that answers no claim gave as its id.
    pub(crate) unknown_ids: Vec<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) columns: Vec<ColumnsUsed>,
    pub(crate) cutoff: Option<NaiveDate>,
    pub(crate) wants_texts: bool,
    /// What its rows say of its seed, epoch or repeat, such as `seed 2`.
    pub(crate) repeat: String,
    /// Runs with the same display name and group are repeats of one system.
    pub(crate) display_name: Option<String>,
    pub(crate) group: Option<String>,
    /// Whether its numbers were probabilities, which are now Integrity.
    pub(crate) gives_probabilities: bool,
    /// Whether those are also its confidence, which is then in being on the right side of 0.
    pub(crate) is_confidence_of_two_classes: bool,
    /// What tells its system from another of the same name. Mostly empty.
    pub(crate) folder: String,
    /// What gave its evidence its scores, if it has any.
    pub(crate) evidence_scorer: Option<String>,
    /// A hash of FEVER's gold sentences, if its own were scored against them.
    pub(crate) fever_gold: Option<String>,
}

/// The answers in one setting.
#[derive(Debug, Clone)]
pub struct AnswerSet {
    /// Without a mode, they are scored against both golds.
    pub setting: Setting,
    /// By the claim's position in the release.
    pub predictions: Vec<Option<Prediction>>,
}

/// What a run gives for one claim in one setting.
#[derive(Debug, Clone)]
pub struct Prediction {
    pub outcome: Outcome,
    /// What the row said, without the middle if it is long.
    pub text: Box<str>,
    pub properties: Box<[PropertyAnswer]>,
    /// How many other rows there were for this answer.
    pub duplicates: usize,
    /// The reply also holds another verdict than the one that counts.
    pub has_other_verdict: bool,
    /// Only if the row lists its evidence.
    pub evidence: Option<Exposure>,
    /// How sure the row is of its answer. It lies between 0 and 1 once the run is read.
    pub confidence: Option<f64>,
    pub support: Option<Box<Support>>,
}

#[derive(Debug, Clone)]
pub struct PropertyAnswer {
    pub property: Property,
    /// Without one, the answer is for all the claim's media.
    pub medium: Option<String>,
    pub answer: Answer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnsUsed {
    pub file: String,
    pub id: String,
    pub answers: Vec<String>,
    /// What the file's name said, such as `before cls`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub setting: String,
    /// Those of the confidence or the classes' probabilities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confidence: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Answer {
    /// A number, which could still turn out to be a probability.
    Number(Score),
    /// A class on the VeriTaS scale, by name.
    Class(Score),
    /// A position in the release's labels.
    Label(u16),
}

/// How a row ended. An answer with no row at all is missing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Answered(Answer),
    Failed,
    Truncated,
    Unparsed,
}

impl Answer {
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Number(score) | Self::Class(score) => Some(score),
            Self::Label(_) => None,
        }
    }

    /// Its position among the classes. A label has no use for `bins`.
    pub fn class(self, bins: Bins) -> usize {
        match self {
            Self::Number(score) | Self::Class(score) => score.bin(bins),
            Self::Label(label) => label.into(),
        }
    }

    pub fn label(self) -> Option<u16> {
        if let Self::Label(label) = self { Some(label) } else { None }
    }

    /// `-0.67` in one file and `Compromised (rather certain)` in another are the same answer.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        match (self.score(), other.score()) {
            (Some(one), Some(other)) => (one.get() - other.get()).abs() < 0.005,
            _ => self == other,
        }
    }
}

impl Outcome {
    pub fn answer(self) -> Option<Answer> {
        if let Self::Answered(answer) = self { Some(answer) } else { None }
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Answered(_) => "answered",
            Self::Failed => "failed",
            Self::Truncated => "truncated",
            Self::Unparsed => "unparsed",
        }
    }
}

/// What holds for at least one item of a row's evidence.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Exposure {
    pub has_url_or_date: bool,
    pub is_late: bool,
    pub is_from_fact_checker: bool,
    /// The item or the claim has no date.
    pub is_undated: bool,
}

impl Exposure {
    pub(crate) fn is_leak(self) -> bool {
        self.is_late || self.is_from_fact_checker
    }
}

impl Run {
    /// The name that reports show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the last day of the model's knowledge, as `2024-06-30`. Its metrics are then also split at that day.
    pub fn set_cutoff(&mut self, day: &str) -> Result<()> {
        let unusable =
            |_| Error::new(format!("the cutoff {} is not a day", quoted(day))).remedy("Write it as 2024-06-30.");
        self.cutoff = Some(parse_date(day, None).map_err(unusable)?);
        Ok(())
    }

    /// Names its system in tables and figures. Runs with the same display name and group are repeats of one system.
    pub fn set_display_name(&mut self, name: &str) {
        self.display_name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
    }

    /// Puts its system under a heading in tables, such as `With search`.
    pub fn set_group(&mut self, group: &str) {
        self.group = Some(group.trim().to_owned()).filter(|group| !group.is_empty());
    }

    #[doc(hidden)]
    pub fn unknown_ids(&self) -> usize {
        self.unknown_ids.len()
    }

    /// Whether its rows hold texts or evidence that were not checked, since only the release's gold was read.
    #[doc(hidden)]
    pub fn wants_texts(&self) -> bool {
        self.wants_texts
    }

    pub(crate) fn new(release: &Release, name: String, answer_sets: Vec<AnswerSet>) -> Self {
        let gold_hash = release.gold_hash.clone();
        let (unknown_ids, warnings, columns, repeat) = Default::default();
        Self {
            name,
            gold_hash,
            answer_sets,
            unknown_ids,
            warnings,
            columns,
            cutoff: None,
            wants_texts: false,
            repeat,
            display_name: None,
            group: None,
            gives_probabilities: false,
            is_confidence_of_two_classes: false,
            folder: String::new(),
            evidence_scorer: None,
            fever_gold: None,
        }
    }

    /// Whether no claim has an answer from both in one setting, as when one run came in two parts.
    #[doc(hidden)]
    pub fn complements(&self, other: &Self) -> bool {
        let overlap = |own: &AnswerSet, theirs: &AnswerSet| {
            let (one, two) = (own.setting, theirs.setting);
            Setting { mode: None, ..one } == Setting { mode: None, ..two }
                && one.mode.zip(two.mode).is_none_or(|(one, two)| one == two)
                && (0..own.predictions.len()).any(|claim| own.answer(claim).is_some() && theirs.answer(claim).is_some())
        };
        !self.answer_sets.iter().any(|own| other.answer_sets.iter().any(|theirs| overlap(own, theirs)))
    }

    /// What was noticed as it was read.
    #[doc(hidden)]
    pub fn reading_warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The claims that it has a row for, each with the text of its evidence.
    #[doc(hidden)]
    pub fn evidence_texts(&self) -> impl Iterator<Item = (usize, &str)> {
        let predictions = self.answer_sets.iter().flat_map(|set| set.predictions.iter().enumerate());
        predictions.filter_map(|(claim, own)| Some((claim, own.as_ref()?.evidence_text())))
    }

    pub(crate) fn supports(&self) -> impl Iterator<Item = &Support> {
        self.answer_sets
            .iter()
            .flat_map(|set| set.predictions.iter().flatten())
            .filter_map(|own| own.support.as_deref())
    }

    pub(crate) fn has_confidence(&self) -> bool {
        self.answer_sets.iter().flat_map(|set| set.predictions.iter().flatten()).any(|own| own.confidence.is_some())
    }

    /// Those that are scored in this setting. Nothing if it was not run.
    pub(crate) fn answers_in(&self, setting: Setting) -> Option<&AnswerSet> {
        self.answer_sets
            .iter()
            .find(|set| Setting { mode: set.setting.mode.or(setting.mode), ..set.setting } == setting)
    }

    /// Those that the run gives for any claim.
    pub(crate) fn given_properties(&self) -> Vec<Property> {
        let mut is_given = [false; Property::ALL.len()];
        let predictions = self.answer_sets.iter().flat_map(|set| set.predictions.iter().flatten());
        predictions
            .flat_map(|prediction| &prediction.properties)
            .for_each(|given| is_given[given.property as usize] = true);
        Property::ALL.into_iter().filter(|&property| is_given[property as usize]).collect()
    }

    /// Its answers stand at the positions of its own release's claims.
    pub(crate) fn check_is_for(&self, release: &Release) -> Result<()> {
        if self.gold_hash == release.gold_hash {
            return Ok(());
        }
        let error = Error::new(format!("the run {} was read for another release", quoted(&self.name)));
        Err(error.remedy("Read its files again with this one."))
    }
}

impl AnswerSet {
    pub fn answer(&self, claim: usize) -> Option<Answer> {
        self.predictions[claim].as_ref()?.outcome.answer()
    }

    pub fn rating(&self, claim: usize, property: Property, medium: Option<&str>) -> Option<Score> {
        self.predictions[claim].as_ref()?.property(property, medium)
    }
}

impl Prediction {
    pub(crate) fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            text: Box::default(),
            properties: Box::default(),
            duplicates: 0,
            has_other_verdict: false,
            evidence: None,
            confidence: None,
            support: None,
        }
    }

    pub(crate) fn evidence_text(&self) -> &str {
        self.support.as_ref().map_or("", |own| &own.text)
    }

    pub(crate) fn evidence_score(&self) -> Option<EvidenceScore> {
        self.support.as_ref()?.score
    }

    pub(crate) fn property(&self, property: Property, medium: Option<&str>) -> Option<Score> {
        let given_for = |medium: Option<&str>| {
            self.properties.iter().find(|given| given.property == property && given.medium.as_deref() == medium)
        };
        given_for(medium).or_else(|| given_for(None))?.answer.score()
    }
}
