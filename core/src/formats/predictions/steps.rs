//! Joins the rows of a run that was asked property by property into one reply for each claim.

use std::collections::BTreeMap;

use super::assemble::keep_better;
use super::rows::Entry;
use crate::Release;
use crate::base::phrases::{Examples, quoted};
use crate::model::{Answer, Exposure, Outcome, Prediction, PropertyAnswer, Question, Setting, Step};
use crate::protocols::RatedSteps;

type Replies = BTreeMap<Step, Option<Prediction>>;

pub fn joined(release: &Release, mut entries: Vec<Entry>, conflicts: &mut Examples) -> Vec<Entry> {
    let mut by_claim = BTreeMap::<usize, (usize, Replies)>::new();
    for entry in entries.extract_if(.., |entry| entry.step.is_some()) {
        let Some(step) = entry.step else { continue };
        let (order, replies) = by_claim.entry(entry.claim).or_default();
        *order = entry.order;
        if keep_better(replies.entry(step).or_default(), entry.reply) {
            conflicts.add(|| quoted(&format!("{} {}", release.claims[entry.claim].id, step.key())));
        }
    }
    for (claim, (order, replies)) in by_claim {
        let question = Question { claim, setting: Setting::default(), step: None };
        entries.push(Entry {
            order,
            claim,
            setting: question.setting,
            step: None,
            reply: join(release, question, &replies),
        });
    }
    entries.sort_by_key(|entry| entry.order);
    entries
}

/// A batch asks every question at once, so the early exits are taken here.
fn join(release: &Release, question: Question, replies: &Replies) -> Prediction {
    let (media, reply) = (question.media(release), |step: Step| replies.get(&step)?.as_ref());
    let answer = |step| reply(step)?.outcome.answer();
    let progress = RatedSteps::of(media.len(), |step| answer(step)?.score());
    let steps = || progress.steps.iter().map(|&(step, _)| step);
    let (outcome, text) = match progress.integrity() {
        Ok(score) => {
            let decides =
                |step: &Step| step.property.bounds_integrity() && answer(*step).and_then(Answer::score) == Some(score);
            let decisive = steps().find(decides).and_then(reply);
            decisive.map_or((Outcome::Unparsed, Box::default()), |reply| (reply.outcome, reply.text.clone()))
        }
        Err(step) => match reply(step) {
            Some(reply) => (reply.outcome, reply.text.clone()),
            None => (Outcome::Unparsed, format!("no row for {}", step.key()).into()),
        },
    };
    let property = |step: Step| {
        let medium = step.reference(media).map(str::to_owned);
        Some(PropertyAnswer { property: step.property, medium, answer: answer(step)? })
    };
    let either = |one: Exposure, other: Exposure| Exposure {
        has_url_or_date: one.has_url_or_date || other.has_url_or_date,
        is_late: one.is_late || other.is_late,
        is_from_fact_checker: one.is_from_fact_checker || other.is_from_fact_checker,
        is_undated: one.is_undated || other.is_undated,
    };
    Prediction {
        text,
        properties: steps().filter_map(property).collect(),
        duplicates: replies.values().flatten().map(|reply| reply.duplicates).sum(),
        has_other_verdict: steps().filter_map(reply).any(|own| own.has_other_verdict),
        evidence: steps().filter_map(|step| reply(step)?.evidence).reduce(either),
        ..Prediction::of(outcome)
    }
}
