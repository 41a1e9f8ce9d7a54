//! What the writer is asked for, and the drafts that come of its reply.
//!
//! It gives each fact a true, a false and an open sentence, and only then does code draw which facts are Real and
//! which Fake. So neither a fact's kind nor the writer's style can depend on the label.

use std::collections::BTreeSet;

use claimbench_core::base::digest;
use claimbench_core::base::phrases::{count, quoted};
use claimbench_core::base::random::Random;
use claimbench_core::model::Window;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Event, Item, Label, Task, Tasks, tasks, words};
use crate::services::models::schema;
use crate::sources::text::plain_text;
use crate::store::Halt;

const KINDS: [&str; 5] = ["number", "place", "actor", "cause", "plan"];
/// The sets are written for the new headlines of these windows, in turn. The event's own day comes last, since the
/// writer turns to it whenever another window has too little.
const WINDOWS: [Window; 3] = [Window::Before, Window::After, Window::During];
/// The most facts of a set. Two are needed, and the others are spares.
pub const FACTS: usize = 4;
const WORDS: std::ops::RangeInclusive<usize> = 5..=60;
/// They tell a claim's label by its tone. A claim may hold one that its headlines do.
const TELLTALES: &str = "allegedly ambiguous fake falsely headline headlines leaked possibly purportedly reportedly \
    rumored rumoured secretly unconfirmed unverified";

#[derive(Deserialize)]
struct Written {
    off_topic: Vec<i64>,
    sets: Vec<Set>,
}

#[derive(Deserialize)]
struct Set {
    facts: Vec<Fact>,
}

#[derive(Deserialize)]
struct Fact {
    evidence: Vec<i64>,
    r#true: String,
    r#false: String,
    open: String,
}

pub struct Draft {
    pub text: String,
    pub label: Label,
    /// Each set gives one claim of each label.
    pub set: usize,
    /// Its fact's position in the set.
    pub fact: usize,
    pub rests_on: Vec<String>,
    /// The stems in which its fact's true and false sentences differ.
    pub tested: BTreeSet<String>,
}

fn random(event: &Event, stream: usize) -> Random {
    Random::new(digest::number_of_parts([&event.id]), stream as u64)
}

/// With the ids of the headlines that are about something else.
pub async fn write(
    tasks: &Tasks<'_>,
    event: &Event,
    items: &[&Item],
    sets: usize,
) -> Result<(Vec<Draft>, Vec<String>), Halt> {
    let set = |(set, window): (usize, Window)| {
        let mut kinds = KINDS;
        random(event, 2 * set + 1).shuffle(&mut kinds);
        let from = (1..).zip(items).filter(|(_, item)| item.window == window).map(|(number, _)| number);
        json!({"from": Vec::<usize>::from_iter(from), "kinds": kinds[..FACTS]})
    };
    let windows = WINDOWS.into_iter().filter(|&window| items.iter().any(|item| item.window == window));
    let asked = Value::from_iter(windows.cycle().take(sets).enumerate().map(set));
    let data = json!({"event": event.title, "date": event.day, "headlines": tasks::numbered(items), "sets": asked});
    let numbers = |least| schema::numbers(items.len(), least..=items.len());
    let fact = schema::object([
        ("evidence", numbers(1)),
        ("true", schema::text()),
        ("false", schema::text()),
        ("open", schema::text()),
    ]);
    let set = schema::object([("facts", schema::list_of(fact, 2..=FACTS))]);
    let shape = schema::object([("off_topic", numbers(0)), ("sets", schema::list_of(set, sets..=sets))]);
    tasks.ask(Task::Claims, data, shape, |reply| accept(reply, event, items, sets)).await
}

fn accept(reply: Written, event: &Event, items: &[&Item], sets: usize) -> Result<(Vec<Draft>, Vec<String>), String> {
    if reply.sets.len() < sets {
        return Err(format!("\"sets\" must hold {}", count(sets, "set")));
    }
    let mut drafts = Vec::new();
    for (set, Set { facts }) in reply.sets.into_iter().take(sets).enumerate() {
        // A spare stands in for a faulty fact, which saves asking again.
        let (mut sound, mut fault) = (Vec::new(), "each set must hold at least 2 facts".to_owned());
        for fact in facts.into_iter().take(FACTS) {
            match read(fact, items) {
                Ok(fact) => sound.push(fact),
                Err(cause) => fault = cause,
            }
        }
        if sound.len() < 2 {
            return Err(fault);
        }
        let mut random = random(event, 2 * set + 2);
        random.shuffle(&mut sound);
        let first = random.below(2);
        for (fact, (texts, rests_on)) in sound.into_iter().enumerate() {
            let [real, fake] = [&texts[0], &texts[1]].map(|text| BTreeSet::from_iter(words::stems(text)));
            let settled = Label::ALL[(first + fact) % 2];
            for (label, rests_on) in [(settled, rests_on), (Label::Ambiguous, Vec::new())] {
                drafts.push(Draft {
                    text: texts[label as usize].clone(),
                    label,
                    set,
                    fact,
                    rests_on,
                    tested: &real ^ &fake,
                });
            }
        }
    }
    // In order of text, which tells no label.
    drafts.sort_by(|one, other| one.text.cmp(&other.text));
    Ok((drafts, tasks::cited(&reply.off_topic, items)?))
}

/// A fact's sentences in the order of [`Label::ALL`], and the ids of its headlines.
fn read(fact: Fact, items: &[&Item]) -> Result<([String; 3], Vec<String>), String> {
    let in_headlines: BTreeSet<String> = items.iter().flat_map(|item| words::lower(&item.title)).collect();
    let is_telltale = |word: &String| TELLTALES.split(' ').any(|it| it == word) && !in_headlines.contains(word);
    let texts = [fact.r#true, fact.r#false, fact.open].map(|text| plain_text(&text));
    let (rests_on, mut keys) = (tasks::cited(&fact.evidence, items)?, BTreeSet::new());
    for text in &texts {
        let key = words::key(text);
        let fault = if !WORDS.contains(&text.split_whitespace().count()) {
            format!("must have {} to {} words", WORDS.start(), WORDS.end())
        } else if let Some(word) = words::lower(text).into_iter().find(is_telltale) {
            format!("must be stated as a fact, without the word {}", quoted(&word))
        } else if items.iter().any(|item| words::key(&item.title) == key) {
            "copies a headline; use your own words".to_owned()
        } else if rests_on.is_empty() {
            "must cite the headlines that it rests on".to_owned()
        } else if !keys.insert(key) {
            "is there twice".to_owned()
        } else {
            continue;
        };
        return Err(format!("the claim {} {fault}", quoted(text)));
    }
    Ok((texts, rests_on))
}
