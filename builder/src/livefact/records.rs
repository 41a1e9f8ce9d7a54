//! What passes between the stages.

use chrono::{DateTime, NaiveDate, SecondsFormat, TimeDelta, Utc};
use claimbench_core::model::{Detail, Evidence, LIVEFACT_LABELS, Shifted, Window};
use serde::{Deserialize, Serialize};

use crate::sources::headlines::{Headline, Month};
use crate::store::Record;

/// How many days before and after T the outer windows end.
pub const REACH: TimeDelta = TimeDelta::days(3);
/// How many days before T evidence starts.
pub const LOOK_BACK: TimeDelta = TimeDelta::days(21);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    /// T.
    pub day: NaiveDate,
    pub title: String,
    pub outlets: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headlines: Vec<String>,
    /// In order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Item>,
}

/// A headline as evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The first that holds it.
    pub window: Window,
    pub time: DateTime<Utc>,
    pub title: String,
    pub outlet: String,
    pub id: String,
    pub source: String,
}

impl Item {
    pub fn new(window: Window, headline: &Headline) -> Self {
        Self {
            window,
            time: headline.known,
            title: headline.text.clone(),
            outlet: headline.outlet.name.clone(),
            id: headline.article_id(),
            source: headline.source.clone(),
        }
    }
}

impl Event {
    pub fn last_day(&self, window: Window) -> NaiveDate {
        self.day + REACH * (window as i32 - 1)
    }

    pub fn first_window_with(&self, time: DateTime<Utc>) -> Option<Window> {
        Window::ALL.into_iter().find(|&window| time.date_naive() <= self.last_day(window))
    }

    pub fn items(&self, window: Window) -> impl Iterator<Item = &Item> {
        self.evidence.iter().filter(move |item| item.window <= window)
    }
}

impl Record for Event {
    fn period(&self) -> Option<String> {
        Some(Month::of(self.day).to_string())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.id)
    }
}

impl From<&Item> for Evidence {
    fn from(item: &Item) -> Self {
        Self {
            article_id: Some(item.id.clone()),
            title: Some(item.title.clone()),
            source: Some(item.outlet.clone()),
            published_datetime: Some(item.time.to_rfc3339_opts(SecondsFormat::Secs, true)),
        }
    }
}

/// In the order of a release's labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Label {
    Real,
    Fake,
    Ambiguous,
}

impl Label {
    pub const ALL: [Self; 3] = [Self::Real, Self::Fake, Self::Ambiguous];

    pub fn name(self) -> &'static str {
        LIVEFACT_LABELS[self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub id: String,
    pub text: String,
    /// Its CLS gold.
    pub label: Label,
    /// Which of its event's sets of one claim of each label it was written in.
    #[serde(default)]
    pub set: usize,
    /// Its INF gold, by window.
    pub inference: [Label; 3],
    pub rests_on: Vec<String>,
    /// What the archive holds on an Ambiguous claim besides the evidence, until it is judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Item>,
    /// A model's guess at its label without evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guess: Option<Label>,
    pub reviewers: Option<u32>,
    pub context: String,
    /// All that were written for its event, so that the event's shift is the same whichever of them are dropped.
    pub all_claims: Vec<String>,
    pub event: Event,
    pub shifted: Option<Shifted>,
}

impl Claim {
    pub fn detail(&self) -> Detail {
        Detail {
            text: self.text.clone(),
            context: Some(self.context.clone()),
            event_title: Some(self.event.title.clone()),
            evidence: Window::ALL.map(|window| (window, self.event.items(window).map(Evidence::from).collect())).into(),
            rests_on: self.rests_on.clone(),
            reviewers: self.reviewers,
            shifted: self.shifted.clone().map(Box::new),
            ..Detail::default()
        }
    }
}

impl Record for Claim {
    fn period(&self) -> Option<String> {
        self.event.period()
    }

    fn name(&self) -> Option<&str> {
        Some(&self.id)
    }
}
