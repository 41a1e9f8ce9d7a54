//! Real names that are left in the entity-shifted set.

use std::collections::{BTreeSet, HashMap};

use super::phrase_list::PhraseList;
use super::{Audit, Severity, commonest_first, ids};
use crate::base::phrases::{count, some_of};
use crate::model::{Contents, Shifted};

/// A name is known to be real if any event replaces it, so one event's oversight shows up against the others.
pub fn check(contents: &Contents, audit: &mut Audit) {
    let sets = || contents.details.iter().enumerate().filter_map(|(at, detail)| Some((at, detail.shifted.as_deref()?)));
    if sets().next().is_none() {
        return;
    }
    let real: BTreeSet<&str> = sets().flat_map(|(_, shifted)| shifted.names.keys()).map(String::as_str).collect();
    let real = PhraseList::new(real);
    // "US" is not "us", but a headline may be in capitals.
    let written_in = |text: &str| {
        let mut found = real.found_in(text);
        found.retain(|name| text.contains(name) || text.contains(&name.to_uppercase()));
        found
    };
    let (mut claims, mut left, mut by_text) = (Vec::new(), Vec::new(), HashMap::new());
    for (claim, shifted) in sets() {
        let mut own = BTreeSet::<&str>::new();
        for text in shown(shifted) {
            own.extend(by_text.entry(text).or_insert_with(|| written_in(text)).iter());
        }
        // Another event's name may be part of one that was made up here.
        own.retain(|&name| shifted.names.contains_key(name) || !shifted.names.values().any(|new| new.contains(name)));
        claims.extend((!own.is_empty()).then_some(claim));
        left.extend(own);
    }
    audit.report("real_names_in_shifted", Severity::Warning, ids(&contents.release, claims), |claims| {
        let (claims, names) = (count(claims, "claim"), commonest_first(left).into_iter().map(|(name, _)| name));
        let names = some_of(names, 5);
        format!("Real names are left in the shifted form of {claims}: {names}. A model can still recall these events.")
    });
}

fn shown(shifted: &Shifted) -> impl Iterator<Item = &String> {
    let headlines = shifted.evidence.values().flatten().filter_map(|item| item.title.as_ref());
    [&shifted.text].into_iter().chain(&shifted.context).chain(&shifted.event_title).chain(headlines)
}
