//! What a release says about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::phrases::{grouped, quoted};
use crate::{Error, Result};

/// The version of `index.json` and of everything in a revision.
pub const FORMAT: u32 = 1;

/// Names a protocol. `protocols::of` gives its definition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Veritas,
    Livefact,
    Labels,
}

impl Protocol {
    pub fn key(self) -> &'static str {
        match self {
            Self::Veritas => "veritas",
            Self::Livefact => "livefact",
            Self::Labels => "labels",
        }
    }

    /// Whether the releases of several periods are scored as one set.
    pub fn joins_periods(self) -> bool {
        match self {
            Self::Veritas => true,
            Self::Livefact | Self::Labels => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Built,
    Demo,
    Imported,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub id: String,
    pub protocol: Protocol,
    pub period: Option<String>,
    pub origin: Origin,
    pub counts: Counts,
    /// Its audit's, repeated here so that scoring reads no further file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<super::Grade>,
    pub labels_from: LabelSource,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blind_check: Option<super::BlindCheck>,
    /// What must be said wherever the release is scored.
    pub notices: Vec<String>,
    pub sources: Vec<Source>,
    pub canary: Option<String>,
    pub funnel: Vec<StageCount>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Correction>,
    pub claims_per_shard: usize,
    /// The SHA-256 of every other file of the revision.
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub claims: usize,
    pub classes: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelSource {
    /// `publishers_ratings`, `model_labelled`, `people_reviewed` or `imported`.
    pub kind: String,
    pub statement: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub licence: Option<String>,
    pub redistributable: bool,
}

/// What a build did to a claim or an event on the maintainer's word.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Correction {
    pub id: String,
    /// The new label. Without one, it was left out.
    pub label: Option<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StageCount {
    pub name: String,
    #[serde(rename = "in")]
    pub entered: usize,
    pub kept: usize,
    pub pending: usize,
    pub dropped: BTreeMap<String, usize>,
    /// How many records the kept ones became, in a stage that merges or multiplies them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out: Option<usize>,
}

impl StageCount {
    pub fn adds_up(&self) -> bool {
        self.entered == self.kept + self.pending + self.dropped.values().sum::<usize>()
    }

    /// Why records were dropped, as in `1,200 too short`, the commonest first.
    pub fn reasons(&self) -> Vec<String> {
        let mut reasons = Vec::from_iter(&self.dropped);
        reasons.sort_by_key(|(_, records)| std::cmp::Reverse(**records));
        reasons.iter().map(|(why, records)| format!("{} {}", grouped(**records), why.replace('_', " "))).collect()
    }
}

impl Manifest {
    pub fn new(
        id: String,
        protocol: Protocol,
        period: Option<String>,
        origin: Origin,
        labels_from: LabelSource,
    ) -> Self {
        Self {
            format: FORMAT,
            id,
            protocol,
            period,
            origin,
            counts: Counts::default(),
            labels_from,
            notices: Vec::new(),
            sources: Vec::new(),
            grade: None,
            blind_check: None,
            canary: None,
            funnel: Vec::new(),
            corrections: Vec::new(),
            claims_per_shard: 100,
            files: BTreeMap::new(),
        }
    }

    /// Whether it was read from this benchmark's own layout. Its statement is where every version has said so.
    pub(crate) fn is_in_layout(&self, benchmark: &str) -> bool {
        self.labels_from
            .statement
            .split('(')
            .any(|part| part.strip_prefix(benchmark).is_some_and(|it| it.starts_with(" layout)")))
    }

    /// The id says `imported`, since nothing proves that a file in an official layout is the official release.
    pub(crate) fn imported(name: &str, protocol: Protocol, period: Option<String>, layout: &str) -> Self {
        let parts = ["imported", name].into_iter().chain(period.as_deref());
        let words =
            parts.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric())).filter(|word| !word.is_empty());
        let id = words.collect::<Vec<_>>().join("-").chars().take(MOST_ID_CHARS).collect();
        let statement = format!("The labels are those of the file that was opened ({layout}), unchanged.");
        Self::new(id, protocol, period, Origin::Imported, LabelSource { kind: "imported".into(), statement })
    }
}

const MOST_ID_CHARS: usize = 100;

/// Ids and revisions become folder names and parts of URLs.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    if is_plain && (1..=MOST_ID_CHARS).contains(&name.len()) {
        return Ok(());
    }
    Err(Error::new(format!("{} cannot name a release or revision", quoted(name)))
        .remedy(format!("Use up to {MOST_ID_CHARS} ASCII letters, digits, hyphens and underscores.")))
}
