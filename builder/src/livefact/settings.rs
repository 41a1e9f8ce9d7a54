//! The `[livefact]` table of `claimbench.toml`.

use std::path::Path;

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use claimbench_core::base::dates::{DayOrder, LAST_ZONE, Zone, parse_zone};
use serde::Deserialize;

use crate::sources::DateOrder;
use crate::sources::headlines::HeadlineValidator;

const WORLD_FEED: &str = "https://news.google.com/rss/headlines/section/topic/WORLD?hl=en-US&gl=US&ceid=US:en";

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub news: Vec<String>,
    pub least_outlets: usize,
    pub most_events: Option<usize>,
    pub widest_first: bool,
    pub same_event: f32,
    pub repeated_event: f32,
    pub related: f32,
    pub embedding_floor: f32,
    pub evidence_per_window: usize,
    pub search: Option<String>,
    pub search_pause_seconds: u64,
    pub claims_per_label: usize,
    pub utc_offset: Option<String>,
    pub date_order: Option<DateOrder>,
    pub wait_until_seen: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            news: vec![WORLD_FEED.to_owned()],
            least_outlets: 5,
            most_events: None,
            widest_first: false,
            same_event: 0.3,
            repeated_event: 0.36,
            related: 0.35,
            embedding_floor: 0.45,
            evidence_per_window: 12,
            search: None,
            search_pause_seconds: 6,
            claims_per_label: 2,
            utc_offset: None,
            date_order: None,
            wait_until_seen: true,
        }
    }
}

impl Settings {
    pub fn check(&self, file: &Path) -> Result<()> {
        let name = file.display();
        for (key, value) in [
            ("same_event", self.same_event),
            ("repeated_event", self.repeated_event),
            ("related", self.related),
            ("embedding_floor", self.embedding_floor),
        ] {
            let is_likeness = value > 0.0 && value < 1.0;
            ensure!(is_likeness, "{name}: {key} is {value}, which is no likeness. Set it between 0 and 1.");
        }
        for (key, value) in [
            ("least_outlets", self.least_outlets),
            ("most_events", self.most_events.unwrap_or(1)),
            ("evidence_per_window", self.evidence_per_window),
            ("claims_per_label", self.claims_per_label),
        ] {
            ensure!(value > 0, "{name}: {key} is 0, which would leave nothing to release. Set it to 1 or more.");
        }
        ensure!(self.usual_zone().is_some(), "{name}: utc_offset is not an offset. Write it like \"+05:30\".");
        let is_url = self.search.as_ref().is_none_or(|address| address.contains("://"));
        ensure!(is_url, "{name}: search is not a URL. Give the address of a search feed, without its q.");
        Ok(())
    }

    fn usual_zone(&self) -> Option<i64> {
        match self.utc_offset.as_deref() {
            None => Some(LAST_ZONE),
            Some(text) if text.starts_with(['+', '-']) || ["Z", "UTC"].contains(&text) => {
                parse_zone(text).ok()?.map(Zone::minutes)
            }
            Some(_) => None,
        }
    }

    pub fn validator(&self, now: DateTime<Utc>) -> HeadlineValidator {
        let day_order = self.date_order.map(DayOrder::from);
        let usual_zone = self.usual_zone().unwrap_or(LAST_ZONE);
        HeadlineValidator { now, day_order, usual_zone, waits_until_seen: self.wait_until_seen }
    }
}
