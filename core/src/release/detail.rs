//! What is shown of a claim but not needed to score it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::setting::Window;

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
    /// By reference, relative to the official release's `claims.json`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub media_paths: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_title: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub evidence: BTreeMap<Window, Vec<Evidence>>,
}

impl Detail {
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
