//! Gives each event its claims and its context, and fits its evidence to them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::{Context, Result};
use claimbench_core::model::{Window, ids};

use super::drafts::{self, Draft, FACTS};
use super::lookup::Lookup;
use super::{Archive, Claim, Estimator, Event, Item, Label, REASONING, SENTENCE, Task, Tasks, context, decoys, screen};
use crate::pipeline::AsyncStage;
use crate::store::{Halt, Reason};

/// How many more headlines of each outer window the writer sees. One becomes evidence if a claim rests on it.
const LEADS: usize = 8;
/// How many more headlines an Ambiguous claim is judged on.
const FOUND: usize = 15;

pub struct Claims<'a> {
    pub tasks: &'a Tasks<'a>,
    pub per_label: usize,
    /// With its digest. The evidence stage leaves it.
    pub archive: &'a OnceCell<(Archive, u64)>,
}

impl AsyncStage for Claims<'_> {
    type In = Event;
    type Out = Claim;
    const NAME: &'static str = "claims";
    const VERSION: u32 = 3;

    fn settings(&self) -> Vec<String> {
        let recipe = self.tasks.recipe(&[Task::Decoys, Task::Claims, Task::Screen, Task::Context, Task::ContextCheck]);
        vec![format!("{} {} {recipe}", self.per_label, self.archive.get().map_or(0, |&(_, digest)| digest))]
    }

    fn concurrency(&self) -> usize {
        self.tasks.concurrency()
    }

    async fn decide(&self, event: Event) -> Result<Vec<Claim>, Halt> {
        let (archive, _) = self.archive.get().context("the claims stage is listed before the evidence stage")?;
        let (tasks, lookup) = (self.tasks, Lookup::new(archive, &event));
        let leads = [Window::Before, Window::After].map(|it| lookup.closest(&event, &event.headlines, &[it], LEADS));
        let leads = leads.concat();
        let mut items: Vec<&Item> = event.evidence.iter().chain(&leads).collect();
        items.sort_by_key(|item| item.time);
        tasks.ask_ahead(context::draft(tasks, &event, None)).await?;
        let (decoys, off_topic) = decoys::invent(tasks, &event, &items, self.per_label).await?;
        items.retain(|item| !off_topic.contains(&item.id));
        let mut shown = Vec::from_iter(items.iter().copied().chain(&decoys));
        shown.sort_by_key(|item| item.time);
        let drafts = drafts::write(tasks, &event, &shown, self.per_label).await?;
        tasks.ask_ahead(context::write(tasks, &event, &items, &drafts, |_, _| Some(()))).await?;
        let ratings = screen::rate(tasks, &event, &drafts).await?;
        let choose = |context: &str, hinted: &BTreeSet<usize>| {
            Some(screen::choose(&drafts, &ratings, context, hinted)).filter(|chosen| !chosen.is_empty())
        };
        if choose("", &BTreeSet::new()).is_none() {
            let detail = "without the drafts that need no news or clash with another, no set has one of each label";
            return Err(Reason::Guessable.because(detail).into());
        }
        let (context, chosen) = context::write(tasks, &event, &items, &drafts, choose).await?;
        let chosen = Vec::from_iter(chosen.into_iter().map(|at| &drafts[at]));

        let is_cited = |item: &Item| chosen.iter().any(|draft| draft.rests_on.contains(&item.id));
        let is_kept = |item: &&Item| is_cited(item) || !leads.contains(item);
        let evidence = items.into_iter().filter(is_kept).cloned().collect();
        let event = Event { headlines: Vec::new(), evidence, ..event };
        let all_claims = Vec::from_iter(BTreeSet::from_iter(chosen.iter().map(|draft| draft.text.clone())));
        let claim = |Draft { text, label, set, rests_on, .. }: &Draft| Claim {
            id: ids::make(&format!("{} {text}", event.id)),
            text: text.clone(),
            label: *label,
            set: *set,
            inference: [Label::Ambiguous; 3],
            rests_on: rests_on.clone(),
            found: match label {
                Label::Ambiguous => lookup.closest(&event, std::slice::from_ref(text), &Window::ALL, FOUND),
                _ => Vec::new(),
            },
            guess: None,
            reviewers: None,
            context: context.clone(),
            all_claims: all_claims.clone(),
            event: event.clone(),
            shifted: None,
        };
        Ok(chosen.into_iter().map(claim).collect())
    }
}

pub fn estimate(&Estimator { tasks, claims, per_event, titles, headlines, .. }: &Estimator) {
    let (events, sets) = (claims / per_event as f64, per_event / 3);
    let (drafts, invented) = (2 * sets * FACTS as u64 * SENTENCE, 3 * sets * decoys::PER_SET as u64 * SENTENCE);
    tasks.add_estimate(Task::Decoys, events, headlines + 2 * LEADS as u64 * SENTENCE, invented);
    tasks.add_estimate(Task::Claims, events, headlines + LEADS as u64 * SENTENCE + invented, 2 * drafts);
    tasks.add_estimate(Task::Screen, events, drafts, drafts);
    tasks.add_estimate(Task::Context, events, titles / 4 + SENTENCE, 2 * SENTENCE);
    tasks.add_estimate(Task::ContextCheck, events, titles + drafts + SENTENCE, REASONING);
}
