//! Chooses among an event's drafts those whose labels are hardest to guess without the news.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::drafts::Draft;
use super::{Event, Label, Task, Tasks, words};
use crate::services::models::schema;
use crate::sources::local_dates::month_number;
use crate::store::Halt;

/// Writers turn to timing when real headlines hold few details, which decoys never do.
const TIMES: [&str; 11] =
    ["day", "days", "week", "weeks", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Deserialize)]
struct Ratings {
    claims: Vec<Rating>,
}

/// What a model makes of a draft without evidence.
#[derive(Deserialize)]
pub struct Rating {
    number: usize,
    needs_no_news: bool,
    clashes_with: Vec<usize>,
    real: u16,
    fake: u16,
    ambiguous: u16,
}

impl Rating {
    fn chance_of(&self, label: Label) -> f64 {
        let chances = [self.real, self.fake, self.ambiguous].map(f64::from);
        chances[label as usize] / chances.iter().sum::<f64>().max(1.0)
    }
}

pub fn numbered(drafts: &[Draft]) -> Value {
    (1..).zip(drafts).map(|(number, draft): (usize, _)| json!({"number": number, "claim": draft.text})).collect()
}

/// In the order of the drafts.
pub async fn rate(tasks: &Tasks<'_>, event: &Event, drafts: &[Draft]) -> Result<Vec<Rating>, Halt> {
    let (all, integer) = (drafts.len(), || json!({"type": "integer"}));
    let rating = schema::object([
        ("number", integer()),
        ("needs_no_news", schema::flag()),
        ("clashes_with", schema::numbers(all, 0..=all)),
        ("real", integer()),
        ("fake", integer()),
        ("ambiguous", integer()),
    ]);
    let accept = |Ratings { mut claims }| {
        claims.sort_by_key(|rating| rating.number);
        let is_whole = claims.iter().map(|rating| rating.number).eq(1..=all);
        is_whole.then_some(claims).ok_or_else(|| format!("\"claims\" must hold each number from 1 to {all} once"))
    };
    let shape = schema::object([("claims", schema::list_of(rating, all..=all))]);
    tasks.ask(Task::Screen, json!({"date": event.day, "claims": numbered(drafts)}), shape, accept).await
}

/// How a draft looks. The claims of a set should look alike.
struct Form {
    has_figure: bool,
    names_time: bool,
    length: f64,
}

impl Form {
    fn of(text: &str) -> Form {
        let is_time = |word: &String| {
            let lower = word.to_lowercase();
            TIMES.contains(&lower.as_str())
                || word.starts_with(char::is_uppercase) && month_number(&lower, None).is_some()
        };
        Form {
            has_figure: text.contains(char::is_numeric),
            names_time: words::split(text).iter().any(is_time),
            length: text.chars().count() as f64,
        }
    }

    /// On the scale of a label's chance: 1 for each mark that only one has, and 1 if one is twice as long.
    fn distance(&self, other: &Form) -> f64 {
        let marks = u8::from(self.has_figure != other.has_figure) + u8::from(self.names_time != other.names_time);
        f64::from(marks) + (self.length / other.length).log2().abs()
    }
}

/// The positions of one draft of each label from each set that has three which can stand with the others.
pub fn choose(drafts: &[Draft], ratings: &[Rating], context: &str, hinted: &BTreeSet<usize>) -> Vec<usize> {
    let names = |one: usize, other: usize| ratings[one].clashes_with.contains(&(other + 1));
    let keys = Vec::from_iter(drafts.iter().map(|draft| words::key(&draft.text)));
    let clash = |one: usize, other: usize| names(one, other) || names(other, one) || keys[one] == keys[other];
    let in_context = BTreeSet::from_iter(words::stems(context));
    // A word of the tested detail in the context may be a hint that its check missed, so that fact is a last resort.
    let ease = |&at: &usize| {
        ratings[at].chance_of(drafts[at].label) + f64::from(u8::from(!drafts[at].tested.is_disjoint(&in_context)))
    };
    let (forms, mut chosen) = (Vec::from_iter(drafts.iter().map(|draft| Form::of(&draft.text))), Vec::<usize>::new());
    for set in BTreeSet::from_iter(drafts.iter().map(|draft| draft.set)) {
        let is_usable = |at: usize| {
            !ratings[at].needs_no_news && !hinted.contains(&at) && !chosen.iter().any(|&other| clash(at, other))
        };
        let [real, fake, open] = Label::ALL.map(|label| {
            Vec::from_iter(
                (0..drafts.len()).filter(|&at| (drafts[at].set, drafts[at].label) == (set, label) && is_usable(at)),
            )
        });
        let pairs = real.iter().flat_map(|&real| fake.iter().map(move |&fake| (real, fake)));
        let triples = pairs.flat_map(|(real, fake)| open.iter().map(move |&open| [real, fake, open]));
        let fits = |&[real, fake, open]: &[usize; 3]| !(clash(real, fake) || clash(real, open) || clash(fake, open));
        let total = |triple: &[usize; 3]| {
            let apart = |(one, other): (usize, usize)| forms[triple[one]].distance(&forms[triple[other]]);
            // An odd one out is in two of the three pairs.
            triple.iter().map(ease).sum::<f64>() + [(0, 1), (0, 2), (1, 2)].map(apart).iter().sum::<f64>() / 2.0
        };
        let best = triples.filter(fits).min_by(|one, other| total(one).total_cmp(&total(other)));
        chosen.extend(best.into_iter().flatten());
    }
    chosen
}
