//! What the writer is asked for, and the drafts that come of its reply.
//!
//! It gives each fact a true and a false sentence, and only then does code draw which facts are Real and which Fake.
//! The Ambiguous ones are those from decoys, which the writer takes for news. So its style cannot depend on the label.

use std::collections::BTreeSet;
use std::iter::repeat;

use claimbench_core::base::digest;
use claimbench_core::base::phrases::{count, quoted};
use claimbench_core::base::random::Random;
use claimbench_core::model::Window;
use serde::Deserialize;
use serde_json::{Value, json};

use super::decoys::is_decoy;
use super::{Event, Item, Label, Task, Tasks, tasks, words};
use crate::services::models::schema;
use crate::sources::text::plain_text;
use crate::store::Halt;

const KINDS: [&str; 5] = ["number", "place", "actor", "cause", "plan"];
/// The sets are written for the new headlines of these windows, in turn. The event's own day comes last, since the
/// writer turns to it whenever another window has too little.
const WINDOWS: [Window; 3] = [Window::Before, Window::After, Window::During];
/// With so many headlines in its first window, an event gets one more set from there. Most events have none that early.
pub const LONG_LEAD_UP: usize = 6;
/// The most facts of a group. Two are needed, and the others are spares.
pub const FACTS: usize = 4;
const WORDS: std::ops::RangeInclusive<usize> = 5..=60;
/// They tell a claim's label by its tone. A claim may hold one that its headlines do.
const TELLTALES: &str = "allegedly ambiguous fake falsely headline headlines leaked possibly purportedly reportedly \
    rumored rumoured secretly unconfirmed unverified";

#[derive(Deserialize)]
struct Written {
    groups: Vec<Group>,
}

/// A set has one from its window's news, and one from its decoys.
#[derive(Deserialize)]
struct Group {
    facts: Vec<Fact>,
}

#[derive(Deserialize)]
struct Fact {
    evidence: Vec<i64>,
    r#true: String,
    r#false: String,
}

pub struct Draft {
    pub text: String,
    pub label: Label,
    /// Each set gives one claim of each label.
    pub set: usize,
    pub rests_on: Vec<String>,
    /// The stems in which its fact's true and false sentences differ.
    pub tested: BTreeSet<String>,
}

fn random(event: &Event, stream: usize) -> Random {
    Random::new(digest::number_of_parts([&event.id]), stream as u64)
}

/// `items` are the headlines on topic and the decoys, in order of time.
pub async fn write(tasks: &Tasks<'_>, event: &Event, items: &[&Item], sets: usize) -> Result<Vec<Draft>, Halt> {
    let from = |window, of_decoys| tasks::numbers_of(items, |it| it.window == window && is_decoy(it) == of_decoys);
    let windows = WINDOWS.into_iter().filter(|&window| !from(window, true).is_empty());
    let mut windows = Vec::from_iter(windows.cycle().take(sets));
    if windows.first() == Some(&Window::Before) && from(Window::Before, false).len() >= LONG_LEAD_UP {
        windows.push(Window::Before);
    }
    let groups = windows.iter().enumerate().flat_map(|(set, &window)| {
        let mut kinds = KINDS;
        random(event, 2 * set + 1).shuffle(&mut kinds);
        [false, true].map(|of_decoys| json!({"from": from(window, of_decoys), "kinds": kinds[..FACTS]}))
    });
    let (groups, wanted) = (Value::from_iter(groups), 2 * windows.len());
    let data = json!({"event": event.title, "date": event.day, "headlines": tasks::numbered(items), "groups": groups});
    let evidence = schema::numbers(items.len(), 1..=items.len());
    let fact = schema::object([("evidence", evidence), ("true", schema::text()), ("false", schema::text())]);
    let group = schema::object([("facts", schema::list_of(fact, 2..=FACTS))]);
    let shape = schema::object([("groups", schema::list_of(group, wanted..=wanted))]);
    tasks.ask(Task::Claims, data, shape, |reply| accept(reply, event, items, wanted)).await
}

fn accept(Written { groups }: Written, event: &Event, items: &[&Item], wanted: usize) -> Result<Vec<Draft>, String> {
    if groups.len() < wanted {
        return Err(format!("\"groups\" must hold {}", count(wanted, "group")));
    }
    let (mut drafts, mut fault) =
        (Vec::new(), "each group must hold at least 2 facts from its own headlines".to_owned());
    for (set, groups) in groups[..wanted].chunks(2).enumerate() {
        let (mut settled, mut open) = (Vec::new(), Vec::new());
        for (Group { facts }, of_decoys) in groups.iter().zip([false, true]) {
            // A spare stands in for a faulty fact, which saves asking again.
            for fact in facts.iter().take(FACTS) {
                match read(fact, items) {
                    Ok((texts, cited)) => {
                        let (decoys, news): (Vec<_>, Vec<_>) = cited.into_iter().partition(String::is_empty);
                        // A decoy repeats the main news too, so the group decides where a fact cites both.
                        if news.is_empty() || of_decoys && !decoys.is_empty() {
                            open.push((texts, Vec::new()));
                        } else {
                            settled.push((texts, news));
                        }
                    }
                    Err(cause) => fault = cause,
                }
            }
        }
        if settled.len() < 2 || open.is_empty() {
            continue;
        }
        let mut random = random(event, 2 * set + 2);
        random.shuffle(&mut settled);
        let drawn = [Label::Real, Label::Fake].into_iter().cycle().skip(random.below(2));
        for (label, (texts, rests_on)) in drawn.zip(settled).chain(repeat(Label::Ambiguous).zip(open)) {
            let [real, fake] = texts.each_ref().map(|text| BTreeSet::from_iter(words::stems(text)));
            let text = texts[usize::from(label == Label::Fake)].clone();
            drafts.push(Draft { text, label, set, rests_on, tested: &real ^ &fake });
        }
    }
    // In order of text, which tells no label.
    drafts.sort_by(|one, other| one.text.cmp(&other.text));
    if drafts.is_empty() { Err(fault) } else { Ok(drafts) }
}

/// A fact's true and false sentences, and the ids of its headlines.
fn read(fact: &Fact, items: &[&Item]) -> Result<([String; 2], Vec<String>), String> {
    let in_headlines: BTreeSet<String> = items.iter().flat_map(|item| words::lower(&item.title)).collect();
    let is_telltale = |word: &String| TELLTALES.split(' ').any(|it| it == word) && !in_headlines.contains(word);
    let texts = [&fact.r#true, &fact.r#false].map(|text| plain_text(text));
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
