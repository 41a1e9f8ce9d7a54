//! Gives each event the related headlines of its three windows. Nothing later ever enters a window.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use chrono::NaiveDate;
use claimbench_core::base::digest;
use claimbench_core::model::Window;

use super::archive::{Archive, Entry, LEAST_TERMS, NAMES_HELD, Profile, Term, Weights};
use super::search::{self, Results};
use super::{Build, Event, Item, LOOK_BACK, REACH, Settings, words};
use crate::pipeline::{AsyncStage, Batch, Runner};
use crate::sources::headlines::Headline;
use crate::store::{Halt, Reason};

/// A word is at the core of an event if this share of its headlines hold it.
const CORE_SHARE: f32 = 0.25;
/// How much closer a headline must be where names cannot help: the event has none, or they are all that it shares.
const WITHOUT_HELP: f32 = 1.5;

pub struct Evidence<'a> {
    archive: &'a Archive,
    searched: Results,
    settings: &'a Settings,
    today: NaiveDate,
    /// Of all the headlines.
    digest: u64,
    weights: RefCell<Option<(NaiveDate, Rc<Weights>)>>,
}

pub fn run(build: &Build, runner: &mut Runner, input: (Archive, Batch<Event>)) -> Result<Option<Batch<Event>>> {
    let (Build { plan, store, .. }, (archive, events)) = (build, &input);
    let (searched, today) = (search::results(plan, store, archive, &build.events.borrow())?, plan.now.date_naive());
    let digest = digest_of(archive, &searched);
    let stage = Evidence { archive, searched, settings: plan.settings, today, digest, weights: RefCell::default() };
    let events = runner.run_async(&stage, events)?;
    build.events.replace(events.load(store)?);
    build.archive.get_or_init(|| (input.0, digest));
    Ok(Some(events))
}

fn digest_of(archive: &Archive, searched: &Results) -> u64 {
    let found = searched.values().flatten().flatten();
    digest::number_of_parts(archive.entries.iter().map(|entry| &entry.headline).chain(found).map(|it| {
        let Headline { published, known, text, outlet, source, .. } = it;
        format!("{} {} {text}\n{}\n{source}", published.timestamp(), known.timestamp(), outlet.name)
    }))
}

impl Evidence<'_> {
    /// Events come in order of day.
    fn weights(&self, day: NaiveDate) -> Rc<Weights> {
        let mut last = self.weights.borrow_mut();
        last.take_if(|(other, _)| *other != day);
        let made = || (day, Rc::new(self.archive.weights(&self.archive.span(day - LOOK_BACK, day + REACH))));
        last.get_or_insert_with(made).1.clone()
    }

    /// Each with how close it is. Their times are not checked yet.
    fn related<'s>(&'s self, event: &Event, searched: &'s [Headline]) -> Vec<(f32, &'s Headline)> {
        let (archive, weights) = (self.archive, self.weights(event.day));
        let (profile, span) =
            (archive.profile(&event.headlines), archive.span(event.day - LOOK_BACK, event.day + REACH));
        let (length, mut products) = (profile.length(&weights), vec![0.0_f32; span.len()]);
        for (&term, share) in &profile.shares {
            let product = share * weights.of(term).powi(2);
            archive.holding(term, &span).iter().for_each(|&at| products[at - span.start] += product);
        }
        let own_titles: HashSet<&String> = event.headlines.iter().collect();
        let closeness = |terms: &[Term], title: &String| {
            let cosine = profile.pull(terms, &weights) / length;
            let is_related = cosine >= self.settings.related * demand(&profile, terms, &weights);
            (terms.len() >= LEAST_TERMS && (is_related || own_titles.contains(title))).then_some(cosine)
        };
        // No headline is shorter than the part of it that it shares, so a small product rules it out.
        let least = (self.settings.related * length).powi(2);
        // Nor can it be one of the event's own, less a margin for rounding, which saves looking up most titles.
        let own_products = own_titles.iter().map(|title| profile.product(&archive.terms(title), &weights));
        let least_own = (0.999 * own_products.fold(least, f32::min)).max(f32::MIN_POSITIVE);
        let is_near = |(entry, product): &(&Entry, f32)| {
            *product >= least || *product >= least_own && own_titles.contains(&entry.headline.text)
        };
        let entries = archive.entries[span].iter().zip(products).filter(is_near);
        let own = entries.filter_map(|(it, _)| Some((closeness(&it.terms, &it.headline.text)?, &it.headline)));
        own.chain(searched.iter().filter_map(|it| Some((closeness(&archive.terms(&it.text), &it.text)?, it)))).collect()
    }

    /// Each window adds the closest of the headlines that became known since the one before.
    fn windows(&self, event: &Event, mut related: Vec<(f32, &Headline)>) -> Vec<Item> {
        related.retain(|(_, headline)| headline.day() >= event.day - LOOK_BACK);
        related.sort_by_key(|&(_, it)| (it.known, &it.text, &it.outlet.name));
        let (mut keys, mut by_window) = (HashSet::new(), BTreeMap::<Window, Vec<(f32, &Headline)>>::new());
        for (closeness, headline) in related {
            if let Some(window) = event.first_window_with(headline.known)
                && keys.insert(words::key(&headline.text))
            {
                by_window.entry(window).or_default().push((closeness, headline));
            }
        }
        let mut items = Vec::new();
        for (window, mut headlines) in by_window {
            headlines.sort_by_key(|(closeness, _)| Reverse(closeness.to_bits()));
            let closest = headlines.into_iter().take(self.settings.evidence_per_window);
            items.extend(closest.map(|(_, headline)| Item::new(window, headline)));
        }
        items.sort_by(|a, b| (a.time, &a.id).cmp(&(b.time, &b.id)));
        items
    }
}

/// By how much the threshold is raised for a headline with these terms.
fn demand(profile: &Profile, terms: &[Term], weights: &Weights) -> f32 {
    let shares_topic = terms.iter().any(|term| !profile.names.contains(term) && profile.share(*term) >= CORE_SHARE);
    match profile.names_held(terms, weights) {
        Some(held) if held >= NAMES_HELD && shares_topic => 1.0,
        Some(held) if held < 0.99 => f32::INFINITY,
        _ => WITHOUT_HELP,
    }
}

impl AsyncStage for Evidence<'_> {
    type In = Event;
    type Out = Event;
    const NAME: &'static str = "evidence";
    const VERSION: u32 = 2;

    fn settings(&self) -> Vec<String> {
        let Settings { related, evidence_per_window, .. } = self.settings;
        vec![format!("{related} {evidence_per_window} {} {}", self.searched.is_empty(), self.digest)]
    }

    async fn decide(&self, event: Event) -> Result<Vec<Event>, Halt> {
        let last_day = event.last_day(Window::After);
        if self.today <= last_day {
            return Err(Halt::Pending(format!("its last window is open until the end of {last_day}, UTC")));
        }
        let searched = match self.searched.get(&event.id) {
            Some(Err(cause)) => return Err(Halt::Pending(cause.clone())),
            Some(Ok(headlines)) => headlines.as_slice(),
            None => &[],
        };
        let evidence = self.windows(&event, self.related(&event, searched));
        // The writers of its claims and context see the title.
        let mut near = self.archive.entries[self.archive.span(event.day - REACH, last_day)].iter();
        let is_title_known =
            near.any(|it| it.headline.text == event.title && it.headline.known.date_naive() <= last_day);
        if evidence.is_empty() || !is_title_known {
            let detail = format!("none of its headlines is known to have had its words by {last_day}");
            return Err(Halt::Drop(Reason::NoEvidence.because(detail)));
        }
        Ok(vec![Event { evidence, ..event }])
    }
}
