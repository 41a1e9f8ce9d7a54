//! Makes events of the stories that enough independent outlets reported.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::NaiveDate;
use claimbench_core::base::digest;
use claimbench_core::base::phrases::{count, quoted};
use claimbench_core::model::Correction;

use super::archive::{Archive, LEAST_TERMS, NAMES_HELD, Weights};
use super::clusters::{self, OPEN_FOR, Similarity};
use super::repeats::{self, Story};
use super::{Build, Event, LOOK_BACK, REACH, Settings};
use crate::pipeline::{Batch, Group, Runner, SetDecision, SetStage};
use crate::services::models::Vector;
use crate::sources::headlines::{Headline, Month, Outlet};
use crate::store::{Corrections, Halt, Reason, Rejection, corrections};
use crate::system::interrupt;

pub struct Events<'a> {
    /// Of the same headlines that the stage is given.
    pub archive: &'a Archive,
    pub similarity: Similarity<'a>,
    pub settings: &'a Settings,
    pub period: Option<Month>,
    pub seed: u64,
    pub corrections: &'a Corrections,
    /// The corrections that dropped an event, each after its month.
    pub applied: RefCell<Vec<(Month, Correction)>>,
}

type Dropped = Vec<(Vec<usize>, Rejection)>;

/// The archive goes on with the events, as their evidence comes from it.
pub fn run(build: &Build, runner: &mut Runner, headlines: Batch<Headline>) -> Result<Option<(Archive, Batch<Event>)>> {
    let (Build { plan, store, .. }, settings) = (build, build.plan.settings);
    let (archive, mut provenance) = (Archive::new(headlines.load(store)?), build.provenance.borrow_mut());
    provenance.last_day = archive.entries.last().map(|entry| entry.day);
    provenance.sources.extend(plan.search.iter().map(|location| location.source.clone()));
    let vectors = match vectors(build, &archive)? {
        Ok(vectors) => vectors,
        Err(cause) => {
            let wait = |it| (Err(Halt::Pending(cause.clone())), it);
            let waiting = runner.load_with_ids(&headlines)?.into_iter().map(wait).collect();
            return runner.record_decisions(Events::NAME, waiting).map(|_| None);
        }
    };
    let with_meaning = |one, other, lexical: f32| {
        let (cosine, floor) = (vectors[&one].cosine(&vectors[&other]), settings.embedding_floor);
        f32::midpoint(lexical, (cosine - floor).max(0.0) / (1.0 - floor))
    };
    let similarity: Similarity = if vectors.is_empty() { None } else { Some(&with_meaning) };
    let (corrections, applied) = (&plan.corrections, RefCell::default());
    let stage =
        Events { archive: &archive, similarity, settings, period: plan.period, seed: plan.seed, corrections, applied };
    let events = runner.run_set(&stage, &headlines)?;
    for (month, correction) in stage.applied.take() {
        runner.note_correction(Events::NAME, month.to_string(), correction);
    }
    build.events.replace(events.load(store)?);
    Ok(Some((archive, events)))
}

/// By position in the archive, and empty without an embedding model. The inner error says why they must be waited for.
fn vectors(build: &Build, archive: &Archive) -> Result<Result<HashMap<usize, Vector>, String>> {
    let Some((models, embedder)) = build.models.and_then(|it| Some((it, it.embedder()?))) else {
        return Ok(Ok(HashMap::new()));
    };
    let positions = originals(archive, &mut Vec::new());
    let texts: Vec<&str> = positions.iter().map(|&at| archive.entries[at].headline.text.as_str()).collect();
    Ok(match interrupt::block_on(models.embed(Events::NAME, embedder, &texts))? {
        Ok(vectors) => Ok(positions.into_iter().zip(vectors).collect()),
        Err(Halt::Stop(error)) => return Err(error),
        // Words alone group well enough to estimate the later stages by.
        Err(_) if models.is_dry_run() => Ok(HashMap::new()),
        Err(Halt::Pending(cause) | Halt::Drop(Rejection { detail: cause, .. })) => Err(cause),
    })
}

impl SetStage for Events<'_> {
    type In = Headline;
    type Out = Event;
    const NAME: &'static str = "events";
    const MERGES: bool = true;

    fn decide(&self, _: Vec<Headline>) -> SetDecision<Event> {
        let mut dropped = Dropped::new();
        let stories = self.stories(&originals(self.archive, &mut dropped), &mut dropped);
        let events = self.chosen(self.distinct(stories, &mut dropped), &mut dropped);
        let given = |members: Vec<usize>| members.into_iter().map(|at| self.archive.entries[at].given_at);
        let each = |(members, rejection): (_, Rejection)| given(members).map(move |at| (at, rejection.clone()));
        let kept = events.into_iter().map(|(record, members)| Group { record, parents: given(members).collect() });
        SetDecision { kept: kept.collect(), dropped: dropped.into_iter().flat_map(each).collect() }
    }
}

/// The headlines that can be part of an event. Outlets print an agency's headline unchanged, so that counts once.
fn originals(archive: &Archive, dropped: &mut Dropped) -> Vec<usize> {
    let (mut originals, mut firsts) = (Vec::new(), HashMap::<&str, usize>::new());
    for (at, entry) in archive.entries.iter().enumerate() {
        let first = firsts.get(entry.key.as_str()).map(|&first| &archive.entries[first]);
        if entry.terms.len() < LEAST_TERMS {
            dropped.push((vec![at], Reason::Fragment.because("it has too few words to name a story")));
        } else if let Some(first) = first.filter(|first| entry.day <= first.day + OPEN_FOR) {
            let detail = format!("{} had the same headline on {}", first.headline.outlet.name, first.day);
            dropped.push((vec![at], Reason::RepeatedHeadline.because(detail)));
        } else {
            firsts.insert(&entry.key, at);
            originals.push(at);
        }
    }
    originals
}

impl Events<'_> {
    /// In order of day, the widest reported first.
    fn stories(&self, originals: &[usize], dropped: &mut Dropped) -> Vec<Story> {
        let (least, mut stories) = (self.settings.least_outlets, Vec::new());
        let (groups, mut weights) =
            (clusters::cluster(self.archive, originals, self.settings.same_event, self.similarity), None);
        for members in groups.into_iter().flat_map(|group| self.without_strays(group, &mut weights)) {
            let (mut outlets, mut days) = (Vec::<&Outlet>::new(), BTreeMap::<NaiveDate, usize>::new());
            for entry in members.iter().map(|&at| &self.archive.entries[at]) {
                *days.entry(entry.day).or_default() += 1;
                if !outlets.iter().any(|outlet| outlet.is_same(&entry.headline.outlet)) {
                    outlets.push(&entry.headline.outlet);
                }
            }
            // Of equally busy days, the earliest.
            let (busiest, outlets) = (days.into_iter().min_by_key(|&(_, headlines)| Reverse(headlines)), outlets.len());
            if let Some((day, _)) = busiest.filter(|_| outlets >= least) {
                stories.push(Story { day, outlets, headlines: self.titles(&members), members });
            } else {
                let outlets = count(outlets, "independent outlet");
                let detail = format!("its story has {outlets}, and an event needs {least}. It can still be evidence");
                dropped.push((members, Reason::TooFewOutlets.because(detail)));
            }
        }
        stories.sort_by_key(|story| (story.day, Reverse(story.outlets), story.members[0]));
        stories
    }

    /// A flood in Vietnam has much the same words as one in Thailand, so a headline with other names leaves its group.
    fn without_strays(&self, group: Vec<usize>, last: &mut Option<(NaiveDate, Weights)>) -> Vec<Vec<usize>> {
        if group.len() < self.settings.least_outlets {
            return vec![group];
        }
        let (archive, day) = (self.archive, self.archive.entries[group[0]].day);
        let span = archive.span(day - LOOK_BACK, day + OPEN_FOR);
        // Groups come in order of day.
        last.take_if(|(other, _)| *other != day);
        let (_, weights) = last.get_or_insert_with(|| (day, archive.weights(&span)));
        let profile = archive.profile(&self.titles(&group));
        let (strays, own): (Vec<usize>, Vec<usize>) = group.into_iter().partition(|&at| {
            let terms = &archive.entries[at].terms;
            profile.names_held(terms, weights).is_some_and(|held| held < NAMES_HELD)
                && terms.iter().any(|&term| !profile.names.contains(&term) && archive.is_name(term, &span))
        });
        strays.into_iter().map(|at| vec![at]).chain([own]).collect()
    }

    fn titles(&self, members: &[usize]) -> Vec<String> {
        members.iter().map(|&at| self.archive.entries[at].headline.text.clone()).collect()
    }

    /// A story that runs on, or that was told in two ways, is one event until it takes a new turn.
    fn distinct(&self, stories: Vec<Story>, dropped: &mut Dropped) -> Vec<(Event, Vec<usize>)> {
        let (archive, mut all) = (self.archive, Vec::new());
        for same_day in stories.chunk_by(|a, b| a.day == b.day) {
            let day = same_day[0].day;
            let weights = archive.weights(&archive.span(day - LOOK_BACK, day + REACH));
            all.extend(same_day.iter().map(|story| {
                let first = &archive.entries[story.members[0]];
                let id = format!("e{}", digest::hex(&digest::of_parts([&first.key, &first.day.to_string()])[..6]));
                let (title, headlines) = (self.title(story, &weights), story.headlines.clone());
                Event { id, day, title, outlets: story.outlets, headlines, evidence: Vec::new() }
            }));
        }
        let (repeated, mut events) = (repeats::find(archive, self.settings, &stories), Vec::new());
        for (at, Story { members, .. }) in stories.into_iter().enumerate() {
            let Some(other) = repeated[at] else {
                events.push((all[at].clone(), members));
                continue;
            };
            let Event { id, day, title, .. } = &all[other];
            let name = if repeated[other].is_none() { id } else { "another repeat" };
            let detail = format!("its story repeats {name} of {day}, {}", quoted(title));
            dropped.push((members, Reason::RepeatedEvent.because(detail)));
        }
        events
    }

    /// The most typical headline of day T, unless those may all have got their words after the last window.
    fn title(&self, story: &Story, weights: &Weights) -> String {
        let profile = self.archive.profile(&story.headlines);
        let best = story.members.iter().map(|&at| &self.archive.entries[at]).min_by_key(|it| {
            let (known, pull) = (it.headline.known.date_naive(), profile.pull(&it.terms, weights));
            (known > story.day + REACH, it.day != story.day, known > story.day, Reverse(pull.to_bits()))
        });
        best.map(|entry| entry.headline.text.clone()).unwrap_or_default()
    }

    fn chosen(&self, mut events: Vec<(Event, Vec<usize>)>, dropped: &mut Dropped) -> Vec<(Event, Vec<usize>)> {
        events.sort_by_cached_key(|(event, _)| digest::number_of_parts([&self.seed.to_string(), &event.id]));
        if self.settings.widest_first {
            events.sort_by_key(|(event, _)| Reverse(event.outlets));
        }
        let (mut kept, mut counts) = (Vec::new(), BTreeMap::<Month, usize>::new());
        for (event, members) in events {
            let month = Month::of(event.day);
            if let Some(correction) = self.corrections.by_id.get(&event.id) {
                dropped.push((members, corrections::rejection(correction)));
                self.applied.borrow_mut().push((month, correction.clone()));
                continue;
            }
            let number = *counts.entry(month).and_modify(|count| *count += 1).or_insert(1);
            if self.period.is_some_and(|period| period != month) {
                dropped.push((members, Reason::OtherPeriod.because(format!("its event is on {}", event.day))));
            } else if let Some(most) = self.settings.most_events.filter(|&most| number > most) {
                dropped.push((members, Reason::OverQuota.because(format!("{month} has its {}", count(most, "event")))));
            } else {
                kept.push((event, members));
            }
        }
        kept.sort_by(|(a, _), (b, _)| (a.day, &a.id).cmp(&(b.day, &b.id)));
        kept
    }
}
