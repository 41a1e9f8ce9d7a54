//! Entity shift: a model proposes fictional names, and code puts them in place of an event's real ones.

mod articles;
mod context;
mod forms;
mod mapping;
mod mend;
mod outlets;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use claimbench_core::base::phrases::some_of;
use claimbench_core::model::{Contents, Detail, Evidence, Shifted};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Claim, Estimator, SENTENCE, Task, Tasks};
use crate::pipeline::AsyncStage;
use crate::services::models::{schema, tokens_in};
use crate::store::{Halt, Reason};
use crate::system::{interrupt, progress};
use forms::{Entity, KINDS};
use mapping::{Mapping, holds};

#[derive(Deserialize)]
struct Names {
    entities: Vec<Entity>,
    /// Shortened, in the order of those given.
    #[serde(default)]
    contexts: Vec<String>,
}

#[derive(Deserialize)]
struct Leftovers {
    real_names: Vec<Entity>,
}

/// What a model reads of an event.
#[derive(Default)]
struct Texts<'a> {
    shown: BTreeSet<&'a str>,
    contexts: BTreeSet<&'a str>,
}

/// All that one event's shift needs.
struct Disguise {
    mapping: Mapping,
    /// What is left of each context, still with its real names.
    contexts: BTreeMap<String, String>,
}

fn entities_schema() -> Value {
    let pair = schema::object([("name", schema::text()), ("invented", schema::text())]);
    schema::list(schema::object([
        ("name", schema::text()),
        ("kind", schema::one_of(&KINDS)),
        ("invented", schema::text()),
        ("stands_for", schema::text()),
        ("other_forms", schema::list(pair)),
    ]))
}

impl<'a> Texts<'a> {
    fn add(&mut self, detail: &'a Detail) {
        let titles = detail.evidence.values().flatten().flat_map(|item| &item.title);
        let own = [&detail.text].into_iter().chain(&detail.context).chain(&detail.event_title);
        self.shown.extend(own.chain(titles).map(String::as_str));
        self.contexts.extend(detail.context.as_deref());
    }

    async fn disguise(&self, tasks: &Tasks<'_>) -> Result<Disguise, Halt> {
        let all = Vec::from_iter(self.shown.iter().copied());
        let data = json!({"texts": all, "contexts": self.contexts});
        let shape = schema::object([("entities", entities_schema()), ("contexts", schema::list(schema::text()))]);
        let accept = |reply: Names| {
            let listed = mend::sifted(reply.entities)?;
            Ok((Mapping::new(&listed, &all)?, listed, reply.contexts))
        };
        let (first, listed, shortened) = tasks.ask(Task::Names, data, shape, accept).await?;
        let vague = |(at, &own): (usize, &&str)| {
            (own.to_owned(), context::vague(own, shortened.get(at).map_or(own, String::as_str), &first))
        };
        let contexts: BTreeMap<String, String> = self.contexts.iter().enumerate().map(vague).collect();

        // Code finds only the names that it was told of, so a second reading looks for others and names them too.
        let kept = Vec::from_iter(all.iter().map(|&text| contexts.get(text).map_or(text, String::as_str)));
        let shifted = Vec::from_iter(kept.iter().map(|text| first.apply(text)));
        let is_left = |mapping: &Mapping, name: &str| {
            mend::can_be_name(name) && kept.iter().any(|text| holds(text, name) && holds(&mapping.apply(text), name))
        };
        let accept = |Leftovers { real_names: mut missed }| {
            missed.retain(|entity| entity.stated().any(|form| is_left(&first, &form.name)));
            Ok((Mapping::new(&[&listed[..], &missed].concat(), &all)?, missed))
        };
        let data = json!({"texts": shifted, "replaced": first.used});
        let shape = schema::object([("real_names", entities_schema())]);
        let (mapping, missed) = tasks.ask(Task::Leftovers, data, shape, accept).await?;
        let left = Vec::from_iter(missed.iter().map(|it| &it.name).filter(|name| is_left(&mapping, name)));
        if !left.is_empty() {
            return Err(Reason::Unshiftable.because(format!("real names are left: {}", some_of(left, 5))).into());
        }
        Ok(Disguise { mapping, contexts })
    }
}

impl Disguise {
    fn shift(&self, detail: &Detail) -> Shifted {
        let Self { mapping, contexts } = self;
        let of = |text: Option<&String>| text.map(|text| mapping.apply(text));
        let outlet = |name: &str| mapping.without_real_names(&outlets::invented(name, &mapping.entities));
        let item = |it: &Evidence| Evidence {
            title: of(it.title.as_ref()),
            source: it.source.as_deref().map(outlet),
            ..it.clone()
        };
        let windows = detail.evidence.iter().map(|(&window, items)| (window, items.iter().map(item).collect()));
        Shifted {
            text: mapping.apply(&detail.text),
            context: of(detail.context.as_ref().and_then(|own| contexts.get(own)).filter(|it| !it.is_empty())),
            event_title: of(detail.event_title.as_ref()),
            evidence: windows.collect(),
            names: mapping.used.clone(),
        }
    }
}

/// Each claim of an event asks about all of the event's texts, so they share one reply and one mapping.
pub struct Shift<'a>(pub &'a Tasks<'a>);

impl AsyncStage for Shift<'_> {
    type In = Claim;
    type Out = Claim;
    const NAME: &'static str = "shift";
    const VERSION: u32 = 3;

    fn settings(&self) -> Vec<String> {
        vec![self.0.recipe(&[Task::Names, Task::Leftovers])]
    }

    fn concurrency(&self) -> usize {
        // An event's claims all wait for the same call.
        6 * self.0.concurrency()
    }

    async fn decide(&self, claim: Claim) -> Result<Vec<Claim>, Halt> {
        let (detail, mut texts) = (claim.detail(), Texts::default());
        texts.add(&detail);
        texts.shown.extend(claim.all_claims.iter().map(String::as_str));
        let shifted = Some(texts.disguise(self.0).await?.shift(&detail));
        Ok(vec![Claim { shifted, ..claim }])
    }
}

pub fn estimate(&Estimator { tasks, claims, per_event, all_texts, .. }: &Estimator) {
    estimate_events(tasks, claims / per_event as f64, all_texts);
}

fn estimate_events(tasks: &Tasks, events: f64, tokens: u64) {
    const LIST_OF_NAMES: u64 = 650;
    tasks.add_estimate(Task::Names, events, tokens, LIST_OF_NAMES);
    tasks.add_estimate(Task::Leftovers, events, tokens + LIST_OF_NAMES / 5, SENTENCE);
}

/// Shifts each event of a finished release that has no shifted form yet. Gives those that it could not, by id.
pub fn add_to(contents: &mut Contents, tasks: &Tasks) -> Result<BTreeMap<String, Halt>> {
    let mut events = BTreeMap::<&String, Vec<usize>>::new();
    for (position, claim) in contents.release.claims().iter().enumerate() {
        events.entry(claim.cluster.as_ref().unwrap_or(&claim.id)).or_default().push(position);
    }
    events.retain(|_, claims| claims.iter().any(|&at| contents.details[at].shifted.is_none()));
    let bar = indicatif::ProgressBar::new(events.len() as u64).with_prefix("shift");
    let (details, progress) = (&contents.details, progress::logged(bar));
    let work = events.into_iter().map(|(event, claims)| async move {
        let mut texts = Texts::default();
        claims.iter().for_each(|&at| texts.add(&details[at]));
        (event, texts.disguise(tasks).await, texts.shown.into_iter().map(tokens_in).sum::<u64>(), claims)
    });
    let (mut shifted, mut failed) = (Vec::new(), BTreeMap::new());
    let ended = interrupt::for_each_unordered(work, tasks.concurrency(), |(event, disguise, size, claims)| {
        progress.inc(1);
        match disguise {
            Ok(disguise) => shifted.extend(claims.into_iter().map(|at| (at, disguise.shift(&details[at])))),
            Err(Halt::Stop(error)) => return Err(error),
            Err(halt) => {
                if tasks.is_dry_run() && matches!(halt, Halt::Pending(_)) {
                    estimate_events(tasks, 1.0, size);
                }
                failed.insert(event.clone(), halt);
            }
        }
        Ok(())
    });
    progress.finish_and_clear();
    ended?;
    shifted.into_iter().for_each(|(at, form)| contents.details[at].shifted = Some(Box::new(form)));
    Ok(failed)
}
