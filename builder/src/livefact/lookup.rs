//! Searches the archive beyond an event's evidence: for its earlier and later news, and for what might settle a claim.

use std::cmp::Reverse;
use std::collections::HashSet;

use claimbench_core::model::Window;

use super::archive::{Archive, Profile, Weights};
use super::{Event, Item, LOOK_BACK, REACH, words};

/// Far below `related`, since a model reads all that is found.
const LEAST_COSINE: f32 = 0.12;

pub struct Lookup<'a> {
    archive: &'a Archive,
    weights: Weights,
    story: Profile,
}

impl<'a> Lookup<'a> {
    pub fn new(archive: &'a Archive, event: &Event) -> Self {
        let weights = archive.weights(&archive.span(event.day - LOOK_BACK, event.day + REACH));
        Self { archive, weights, story: archive.profile(&event.headlines) }
    }

    /// The headlines closest to the texts that became known in these windows, and are not yet the event's evidence.
    pub fn closest(&self, event: &Event, texts: &[String], windows: &[Window], most: usize) -> Vec<Item> {
        let (Self { archive, weights, story }, last_day) = (self, event.last_day(Window::After));
        let query = archive.profile(texts);
        let (names, length) = (&query.names | &story.names, query.length(weights));
        let mut found = Vec::new();
        for entry in &archive.entries[archive.span(event.day - LOOK_BACK, last_day)] {
            if (names.is_empty() || entry.terms.iter().any(|term| names.contains(term)))
                && let Some(window) = event.first_window_with(entry.headline.known).filter(|it| windows.contains(it))
            {
                let cosine = query.pull(&entry.terms, weights) / length;
                found.extend((cosine >= LEAST_COSINE).then_some((cosine, window, entry)));
            }
        }
        found.sort_by_key(|(cosine, ..)| Reverse(cosine.to_bits()));
        let mut keys: HashSet<String> = event.evidence.iter().map(|item| words::key(&item.title)).collect();
        let new = found.into_iter().filter(|(.., entry)| keys.insert(entry.key.clone()));
        new.take(most).map(|(_, window, entry)| Item::new(window, &entry.headline)).collect()
    }
}
