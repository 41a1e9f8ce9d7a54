//! What is shown of a claim but not needed to score it.

use std::collections::{BTreeMap, BTreeSet};

use litemap::LiteMap;
use serde::{Deserialize, Serialize};

use super::{QuestionAnswers, Score, Sentence, Window, sentence_text};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_url: Option<String>,
    /// The publisher's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<String>,
    /// Only if the source record names its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub licence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decisive_property: Option<String>,
    /// By property, such as `veracity` or `authenticity of image:812`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub justifications: BTreeMap<String, String>,
    /// What each rater of an ensemble said, by the keys of `justifications`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub raters: BTreeMap<String, Vec<Rating>>,
    /// Where the claim was made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub appearances: Vec<Appearance>,
    /// By reference.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub media_files: BTreeMap<String, MediaFile>,
    /// By reference, relative to the official release's `claims.json` or to the root of our media archive. A `BTreeMap`
    /// of one path would take more memory than all else that an audit holds of a claim.
    #[serde(skip_serializing_if = "LiteMap::is_empty")]
    pub media_paths: LiteMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_title: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub evidence: BTreeMap<Window, Vec<Evidence>>,
    /// The `article_id`s of the evidence that the claim was written from. They would tell a model its label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
    /// How many people's answers its gold rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shifted: Option<Box<Shifted>>,
    /// AVeriTeC's gold evidence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<QuestionAnswers>,
    /// FEVER's. Each group is enough by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sentences: Vec<Vec<Sentence>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub rater: String,
    pub score: Score,
    pub justification: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

/// At least one of the two is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Appearance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MediaFile {
    pub sha256: String,
    /// Where it was fetched from.
    pub url: String,
    /// Older releases do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<MediaOrigin>,
    /// The part of the picture at `url` that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crop: Option<Crop>,
    /// The path of a JPEG in the revision, if the maintainer chose to publish one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<String>,
    /// How it was fabricated, as at least half of the raters said.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

/// Where a medium was found, from the most to the least trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MediaOrigin {
    Post,
    Archive,
    Article,
}

/// The edges of a part of a picture, in percent of its width and height from the top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crop {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl MediaOrigin {
    /// The slice field. Only claims with media store it.
    pub const FIELD: &str = "media_origin";
    /// The field's value for a claim without media.
    pub const NONE: &str = "none";
}

impl MediaFile {
    /// Its value in the slice field, and the same in words.
    pub fn provenance(&self) -> Option<(&'static str, &'static str)> {
        Some(match (self.origin?, self.crop) {
            (MediaOrigin::Post, _) => ("post", "From the post"),
            (MediaOrigin::Archive, _) => ("archive", "From an archive's copy of the post"),
            (MediaOrigin::Article, None) => ("article", "From the fact-check"),
            (MediaOrigin::Article, Some(_)) => ("article_cropped", "Cropped from the fact-check's screenshot"),
        })
    }
}

/// The same claim with fictional names. Its gold is the original's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shifted {
    pub text: String,
    pub context: Option<String>,
    pub event_title: Option<String>,
    pub evidence: BTreeMap<Window, Vec<Evidence>>,
    /// Each form of a real name in the event, and what stands in its place.
    pub names: BTreeMap<String, String>,
}

impl Detail {
    /// The gold's evidence, or failing that its justifications. Empty if it has neither.
    pub fn reference(&self) -> String {
        let group = |group: &Vec<Sentence>| Vec::from_iter(group.iter().map(sentence_text)).join(" with ");
        let mut parts =
            Vec::from_iter(self.questions.iter().map(QuestionAnswers::text).chain(self.sentences.iter().map(group)));
        if parts.is_empty() {
            parts.extend(self.justifications.values().cloned());
        }
        let mut seen = BTreeSet::new();
        parts.retain(|part| seen.insert(part.clone()));
        parts.join("\n\n")
    }

    pub fn justification_key(property: &str, medium: Option<&str>) -> String {
        medium.map_or_else(|| property.to_owned(), |medium| format!("{property} of {medium}"))
    }
}

/// A headline, with the official LiveFact keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub article_id: Option<String>,
    pub title: Option<String>,
    pub source: Option<String>,
    pub published_datetime: Option<String>,
}
