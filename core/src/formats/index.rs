//! The index of a releases folder.

use serde::{Deserialize, Serialize};

use super::stored::damaged;
use super::withdrawal::Withdrawal;
use crate::base::json::{json_bytes, parse_versioned};
use crate::input::text::Text;
use crate::model::{Counts, FORMAT, Grade, Level, Manifest, Origin, Protocol, check_name};
use crate::{Input, Result};

pub const INDEX_FILE: &str = "index.json";
/// A pooled release has the id `veritas-pooled-2023-Q1-to-2026-Q2`.
pub const POOLED_PREFIX: &str = "veritas-pooled-";

/// The demo's quarter with media is labelled another way than its other quarters, and is no part of their set.
pub const MEDIA_DEMO_PREFIX: &str = "demo-veritas-media-";

/// That of an index whose withdrawals have fingerprints and clear slice fields. Any other keeps format 1.
const WITHDRAWALS_FORMAT: u32 = 2;

/// The id of the release that repeats some claims of each built quarter.
pub const LONGITUDINAL_SPLIT: &str = "veritas-longitudinal";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub format: u32,
    /// In order of id.
    pub releases: Vec<Listing>,
    /// Whom to ask for a claim to be taken down: an e-mail address, or an `https` URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contact: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<Withdrawal>,
}

/// A release in the index, described by its newest revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub id: String,
    pub protocol: Protocol,
    pub period: Option<String>,
    pub origin: Origin,
    pub counts: Counts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// Oldest first.
    pub revisions: Vec<String>,
}

impl Listing {
    pub fn newest(&self) -> &str {
        self.revisions.last().map_or("", String::as_str)
    }

    pub fn is_longitudinal_split(&self) -> bool {
        self.id == LONGITUDINAL_SPLIT
    }

    /// Whether it holds matched pairs from a span of quarters.
    pub fn is_pooled(&self) -> bool {
        self.origin == Origin::Built && self.id.starts_with(POOLED_PREFIX)
    }

    /// Whether it is drawn from several quarters, and so is meant to repeat their claims.
    pub fn spans_quarters(&self) -> bool {
        self.is_longitudinal_split() || self.is_pooled()
    }

    /// The last month of its period, as `2024-12`.
    fn last_month(&self) -> String {
        let last = self.period.as_deref().unwrap_or_default().rsplit("-to-").next().unwrap_or_default();
        match last.split_once("-Q").and_then(|(year, quarter)| Some((year, quarter.parse::<u8>().ok()?))) {
            Some((year, quarter)) => format!("{year}-{:02}", u32::from(quarter) * 3),
            None => last.to_owned(),
        }
    }

    /// Relative to the releases folder.
    pub fn newest_path(&self) -> String {
        format!("{}/{}", self.id, self.newest())
    }
}

impl Default for Index {
    fn default() -> Self {
        Self { format: FORMAT, releases: Vec::new(), contact: None, withdrawn: Vec::new() }
    }
}

impl Index {
    pub fn read(input: &Input) -> Result<Self> {
        input.named(|| Self::parse(&Text::open(input)?.into_string()?))
    }

    /// For the site's page, where an [`Input`] would link in every decoder.
    pub fn parse(json: &str) -> Result<Self> {
        let index: Self = parse_versioned(json.as_bytes(), WITHDRAWALS_FORMAT, damaged)?;
        for listing in &index.releases {
            check_name(&listing.id)?;
            check_name(listing.newest())?;
            listing.revisions.iter().try_for_each(|revision| check_name(revision))?;
        }
        Ok(index)
    }

    /// In the oldest format that can hold it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let format = if self.withdrawn.iter().any(|it| it.clears_fields) { WITHDRAWALS_FORMAT } else { FORMAT };
        json_bytes(&Self { format, ..self.clone() }, true)
    }

    /// The contact as a link, unless it is neither an e-mail address nor an `https` URL.
    pub fn contact_link(&self) -> Option<String> {
        let contact = self.contact.as_deref()?;
        let is_made_of = |text: &str, marks: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
        };
        if contact.strip_prefix("https://").is_some_and(|rest| is_made_of(rest, "-._~:/?#@!$&+,;=%")) {
            return Some(contact.to_owned());
        }
        let (name, host) = contact.split_once('@')?;
        (is_made_of(name, "-._+") && is_made_of(host, "-.") && host.contains('.')).then(|| format!("mailto:{contact}"))
    }

    /// Makes this revision the release's newest.
    pub fn add(&mut self, manifest: &Manifest, revision: &str) {
        let earlier = self.releases.iter().position(|listing| listing.id == manifest.id);
        let mut revisions = earlier.map(|position| self.releases.remove(position).revisions).unwrap_or_default();
        revisions.retain(|other| other != revision);
        revisions.push(revision.to_owned());
        let Manifest { id, protocol, period, origin, counts, grade, .. } = manifest.clone();
        self.releases.push(Listing { id, protocol, period, origin, counts, grade, revisions });
        self.releases.sort_by(|a, b| a.id.cmp(&b.id));
    }

    /// By grade, and then the newest first. A release with one class comes last, whatever its grade.
    pub fn best_first(&self) -> Vec<&Listing> {
        let mut listings = Vec::from_iter(self.releases.iter().rev());
        listings.sort_by_cached_key(|it| {
            let level = it.grade.as_ref().map_or(Level::UsableWithCare, |grade| grade.level);
            let has_classes = it.counts.classes.values().filter(|&&claims| claims > 0).count() > 1;
            std::cmp::Reverse((has_classes, level, it.origin != Origin::Demo, it.last_month()))
        });
        listings
    }

    /// The `veritas` quarters that are scored as one set. Releases of different origins are never mixed.
    /// Without built quarters, the pooled release that ends last stands for them.
    pub fn longitudinal(&self) -> Vec<&Listing> {
        let quarters = |origin| {
            let fits = move |listing: &&Listing| listing.protocol.joins_periods() && listing.origin == origin;
            self.releases
                .iter()
                .filter(fits)
                .filter(|listing| !listing.spans_quarters() && !listing.id.starts_with(MEDIA_DEMO_PREFIX))
                .collect::<Vec<_>>()
        };
        let pooled = self.releases.iter().filter(|listing| listing.is_pooled());
        let pooled = pooled.max_by_key(|&listing| (listing.id.rsplit("-to-").next(), listing.counts.claims));
        let sets =
            [quarters(Origin::Built), Vec::from_iter(pooled), quarters(Origin::Imported), quarters(Origin::Demo)];
        sets.into_iter().find(|listings| !listings.is_empty()).unwrap_or_default()
    }
}
