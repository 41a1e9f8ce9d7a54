//! A run's answers without the replies, in the order of the gold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{FORMAT, unusable};
use crate::base::phrases::{count, quoted};
use crate::model::{
    Answer, AnswerSet, Mode, Outcome, Prediction, Property, PropertyAnswer, Score, Setting, Variant, Window,
};
use crate::protocols::{self, AnswerKind};
use crate::{Release, Result, Run};

const UNANSWERED: [Outcome; 3] = [Outcome::Failed, Outcome::Truncated, Outcome::Unparsed];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predictions {
    format: u32,
    sheets: Vec<StoredSet>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSet {
    /// Such as `before cls original`. Only LiveFact has any.
    setting: String,
    /// A score or a label's position, a word for how the row ended, or null without a row.
    answers: Vec<Value>,
    /// The claim's position, the property, the medium and the score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    properties: Vec<(usize, String, Option<String>, Score)>,
}

impl Predictions {
    pub fn of(run: &Run) -> Self {
        let stored = |set: &AnswerSet| {
            let answer =
                |prediction: &Option<Prediction>| match prediction.as_ref().map(|prediction| prediction.outcome) {
                    None => Value::Null,
                    Some(Outcome::Answered(Answer::Label(label))) => json!(label),
                    Some(Outcome::Answered(answer)) => json!(answer.score()),
                    Some(outcome) => json!(outcome.key()),
                };
            let mut properties = Vec::new();
            for (claim, prediction) in set.predictions.iter().enumerate() {
                properties.extend(prediction.iter().flat_map(|prediction| &prediction.properties).filter_map(
                    |given| Some((claim, given.property.key().to_owned(), given.medium.clone(), given.answer.score()?)),
                ));
            }
            let answers = set.predictions.iter().map(answer).collect();
            StoredSet { setting: set.setting.describe(), answers, properties }
        };
        Self { format: FORMAT, sheets: run.answer_sets.iter().map(stored).collect() }
    }

    /// The file may come from anyone, so nothing that scoring relies on is taken on trust.
    pub fn run(&self, release: &Release, name: &str) -> Result<Run> {
        let mut sets: Vec<AnswerSet> = Vec::new();
        for stored in &self.sheets {
            let set = stored.set(release)?;
            if sets.iter().any(|earlier| earlier.setting == set.setting) {
                return Err(unusable(format!("it has the setting {} twice", quoted(&stored.setting))));
            }
            sets.push(set);
        }
        if sets.is_empty() {
            return Err(unusable("it holds no answers"));
        }
        Ok(Run::new(release, name.to_owned(), sets))
    }
}

impl StoredSet {
    fn set(&self, release: &Release) -> Result<AnswerSet> {
        let setting = settings(release).into_iter().find(|setting| setting.describe() == self.setting);
        let setting =
            setting.ok_or_else(|| unusable(format!("the release has no setting {}", quoted(&self.setting))))?;
        if self.answers.len() != release.claims.len() {
            let (answers, claims) = (count(self.answers.len(), "answer"), count(release.claims.len(), "claim"));
            return Err(unusable(format!("it has {answers} for {claims}")));
        }
        let mut predictions = Vec::new();
        for (answer, claim) in self.answers.iter().zip(&release.claims) {
            let stray = || unusable(format!("{} is no answer to {}", quoted(&answer.to_string()), quoted(&claim.id)));
            predictions.push(match answer {
                Value::Null => None,
                _ => Some(Prediction::of(outcome(release, answer).ok_or_else(stray)?)),
            });
        }
        let mut properties = BTreeMap::<usize, Vec<_>>::new();
        for (claim, key, medium, score) in &self.properties {
            let property = Property::ALL.into_iter().find(|property| property.key() == key);
            let property = property.filter(|_| protocols::of(release).features().has_properties);
            let (Some(property), Some(Some(_))) = (property, predictions.get(*claim)) else {
                return Err(unusable(format!("the property {} at position {claim} fits no answer", quoted(key))));
            };
            let given = PropertyAnswer { property, medium: medium.clone(), answer: Answer::Number(*score) };
            properties.entry(*claim).or_default().push(given);
        }
        for (claim, given) in properties {
            if let Some(prediction) = &mut predictions[claim] {
                prediction.properties = given.into();
            }
        }
        Ok(AnswerSet { setting, predictions })
    }
}

fn outcome(release: &Release, answer: &Value) -> Option<Outcome> {
    if let Some(word) = answer.as_str() {
        return UNANSWERED.into_iter().find(|outcome| outcome.key() == word);
    }
    Some(Outcome::Answered(match protocols::of(release).features().answers {
        AnswerKind::Integrity => Answer::Number(Score::new(answer.as_f64()?)?),
        AnswerKind::Label => {
            Answer::Label(u16::try_from(answer.as_u64()?).ok().filter(|&at| usize::from(at) < release.labels.len())?)
        }
    }))
}

fn settings(release: &Release) -> Vec<Setting> {
    if !protocols::of(release).features().has_windows {
        return vec![Setting::default()];
    }
    let mut settings = Vec::new();
    for variant in [Variant::Original, Variant::Shifted].map(Some) {
        for mode in [None, Some(Mode::Cls), Some(Mode::Inf)] {
            settings.extend(Window::ALL.map(|window| Setting { variant, window: Some(window), mode }));
        }
    }
    settings
}
