//! One thing that a model is asked, and how its reply is read.

use chrono::NaiveDate;

use super::{Step, alias};
use crate::audit::last_day;
use crate::integrity::{Bins, Property, Score};
use crate::predictions::{Answer, Outcome, Vocabulary};
use crate::release::manifest::Protocol;
use crate::release::{Medium, Release, ids};
use crate::setting::{Setting, Variant};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Question {
    /// A position in the release.
    pub claim: usize,
    pub setting: Setting,
    pub step: Option<Step>,
}

impl Question {
    /// It fits `^[a-zA-Z0-9_-]{1,64}$`, and the readers of predictions find the question by it.
    pub fn id(self, release: &Release) -> String {
        let parts = [
            Some(alias::portable_id(release, self.claim)),
            self.setting.window.map(|window| window.key().to_owned()),
            self.setting.variant.filter(|&variant| variant == Variant::Shifted).map(|it| it.key().to_owned()),
            self.step.map(Step::key),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("__")
    }

    /// The question about a property that has this id.
    pub(crate) fn about_property(release: &Release, id: &str) -> Option<Self> {
        let id = Some(id).filter(|id| release.manifest.protocol == Protocol::Veritas && id.contains('_'))?;
        let (start, key) = id.trim().rsplit_once("__")?;
        let claim = alias::position(release, start).filter(|_| release.position(id).is_none())?;
        let whole = Self { claim, setting: Setting::default(), step: None };
        Some(Self { step: Some(Step::all(whole.media(release).len()).find(|step| step.key() == key)?), ..whole })
    }

    /// All of its claim's.
    pub fn media(self, release: &Release) -> &[Medium] {
        release.claims[self.claim].gold.veritas().map_or(&[], |gold| &gold.media)
    }

    /// The last day that evidence may come from: the claim's, or its window's.
    pub fn last_day(self, release: &Release) -> Option<NaiveDate> {
        let claim = &release.claims[self.claim];
        let Some(window) = self.setting.window else { return claim.date };
        // An official id holds the day on whose first hour the headlines of the day before were collected.
        let is_official = claim.cluster.as_deref().and_then(ids::livefact_day).is_some();
        let last = last_day(claim.date?, Some(window))?;
        if is_official { last.pred_opt() } else { Some(last) }
    }

    /// As `score` would read it.
    pub fn read(self, release: &Release, reply: &str) -> Outcome {
        match self.step {
            Some(step) => Vocabulary::Property(step.property).read(reply),
            None if release.manifest.protocol == Protocol::Veritas => Vocabulary::Integrity.read(reply),
            None => Vocabulary::Labels(&release.labels).read(reply),
        }
    }

    /// In the protocol's own words. A number counts as the class that it falls in.
    pub fn spell(self, release: &Release, answer: Answer) -> String {
        match answer {
            Answer::Label(label) => release.labels[usize::from(label)].clone(),
            Answer::Class(score) | Answer::Number(score) => class_name(self.step.map(|step| step.property), score),
        }
    }

    /// Every answer that the prompt offers.
    pub(super) fn choices(self, release: &Release) -> Vec<String> {
        if release.manifest.protocol != Protocol::Veritas {
            return release.labels.clone();
        }
        (-3..=3).rev().map(|thirds| self.spell(release, Answer::Class(Score::from_thirds(thirds)))).collect()
    }
}

fn class_name(property: Option<Property>, score: Score) -> String {
    let name = Bins::Seven.labels()[score.bin(Bins::Seven)];
    match (property, name.split_once(' ')) {
        (Some(property), Some((_, certainty))) => {
            let (initial, rest) = property.poles()[usize::from(score.get() < 0.0)].split_at(1);
            format!("{}{rest} {certainty}", initial.to_uppercase())
        }
        _ => name.to_owned(),
    }
}
