//! An event's context. It is shown in every window, so it may tell neither a label nor anything after the first.

use std::collections::BTreeSet;

use chrono::Datelike;
use claimbench_core::base::phrases::{excerpt, quoted};
use claimbench_core::model::Window;
use serde::Deserialize;
use serde_json::{Value, json};

use super::drafts::Draft;
use super::{Event, Item, Task, Tasks, screen, words};
use crate::services::models::schema;
use crate::sources::text::plain_text;
use crate::store::{Halt, Reason};

const TRIES: usize = 2;
const MOST_WORDS: usize = 120;
/// So many words in a row are a quotation, unless they are a name.
const QUOTED_WORDS: usize = 5;
/// They start a sentence before a figure, and make no name of it.
const HEDGES: [&str; 6] = ["about", "almost", "around", "nearly", "over", "some"];

#[derive(Deserialize)]
struct Note {
    context: String,
}

#[derive(Deserialize)]
struct Check {
    reasoning: String,
    hinted: Vec<usize>,
    reveals_later_news: bool,
}

fn titles<'a>(items: impl IntoIterator<Item = &'a Item>, is_early: bool) -> Vec<&'a str> {
    let items = items.into_iter().filter(|item| (item.window == Window::Before) == is_early);
    items.map(|item| item.title.as_str()).collect()
}

/// The writer sees no claim, and of what is later only the event's title.
pub async fn draft(tasks: &Tasks<'_>, event: &Event, rejected: Option<&Value>) -> Result<String, Halt> {
    let mut data = json!({"event": event.title, "date": event.day, "earlier_headlines": titles(&event.evidence, true)});
    rejected.into_iter().for_each(|rejected| data["rejected"] = rejected.clone());
    tasks.ask(Task::Context, data, schema::object([("context", schema::text())]), accept).await
}

/// `items` are all that may become evidence. `choose` gets a context and the positions of the drafts that it hints at,
/// and gives nothing if too few are left.
pub async fn write<T>(
    tasks: &Tasks<'_>,
    event: &Event,
    items: &[&Item],
    drafts: &[Draft],
    choose: impl Fn(&str, &BTreeSet<usize>) -> Option<T>,
) -> Result<(String, T), Halt> {
    let (mut known, mut later) = (titles(&event.evidence, true), titles(items.iter().copied(), false));
    later.extend(Some(event.title.as_str()).filter(|title| !later.contains(title) && !known.contains(title)));
    let year = event.day.year().to_string();
    known.push(&year);
    let (mut rejected, mut detail) = (None, String::new());
    for _ in 0..TRIES {
        let context = draft(tasks, event, rejected.as_ref()).await?;
        let (fault, remark) = match echo(&context, &known, later.iter().copied()) {
            Some(echo) => ("it repeats words or a figure from the event's news", quoted(&echo)),
            None => match check(tasks, &context, drafts, &later).await? {
                Check { reveals_later_news: true, reasoning, .. } => ("it reveals the event's news", reasoning),
                Check { hinted, reasoning, .. } => {
                    let is_echoed =
                        |at: usize| echo(&context, &known, [drafts[at].text.as_str()].into_iter()).is_some();
                    let hinted = (0..drafts.len()).filter(|&at| hinted.contains(&(at + 1)) || is_echoed(at)).collect();
                    if let Some(chosen) = choose(&context, &hinted) {
                        return Ok((context, chosen));
                    }
                    ("it tells whether a claim is true", reasoning)
                }
            },
        };
        detail = format!("{fault} ({}): {context}", excerpt(&remark, 150));
        // The remark stays here, since it may tell the writer what it must not know.
        rejected = Some(json!({"context": context, "reason": fault}));
    }
    Err(Reason::LeakyContext.because(detail).into())
}

fn accept(Note { context }: Note) -> Result<String, String> {
    let context = plain_text(&context);
    let fits = (3..=MOST_WORDS).contains(&context.split_whitespace().count());
    fits.then_some(context).ok_or_else(|| "the context must be one or two sentences, of at most 50 words".to_owned())
}

async fn check(tasks: &Tasks<'_>, context: &str, drafts: &[Draft], later: &[&str]) -> Result<Check, Halt> {
    let shape = schema::object([
        ("reasoning", schema::text()),
        ("hinted", schema::numbers(drafts.len(), 0..=drafts.len())),
        ("reveals_later_news", schema::flag()),
    ]);
    let data = json!({"context": context, "claims": screen::numbered(drafts), "later_headlines": later});
    tasks.ask(Task::ContextCheck, data, shape, Ok).await
}

/// A figure or a run of words that the context shares with a hidden text, and that no earlier headline has.
fn echo<'a>(context: &str, earlier: &[&str], hidden: impl Iterator<Item = &'a str>) -> Option<String> {
    // Headlines may capitalise every word, so only the context's capitals tell what is a name.
    let (known, hidden): (Vec<_>, Vec<_>) =
        (earlier.iter().copied().map(words::lower).collect(), hidden.map(words::lower).collect());
    let (words, lower) = (words::split(context), words::lower(context));
    let is_in =
        |texts: &[Vec<String>], part: &[String]| texts.iter().any(|it| it.windows(part.len()).any(|run| run == part));
    let is_content = |word: &&String| word.starts_with(char::is_lowercase) && words::stem(word).is_some();
    let runs = words.windows(QUOTED_WORDS).zip(lower.windows(QUOTED_WORDS));
    let runs = runs.filter(|(written, _)| written.iter().filter(is_content).count() >= 3).map(|(_, run)| run);
    // As in Soyuz MS-28.
    let ends_name = |at: usize| {
        at > 0
            && words[at - 1].starts_with(char::is_uppercase)
            && !HEDGES.contains(&lower[at - 1].as_str())
            && is_in(&hidden, &lower[at - 1..=at])
    };
    let figures = (0..words.len()).filter(|&at| words[at].starts_with(char::is_numeric) && !ends_name(at));
    let mut parts = runs.chain(figures.map(|at| &lower[at..=at]));
    parts.find(|part| is_in(&hidden, part) && !is_in(&known, part)).map(|part| part.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_may_repeat_names_and_earlier_news_but_nothing_later() {
        let earlier = ["Bridge of 900 metres nears its end"];
        let later = ["Bank of the Upper Gloam opens bridge of 900 metres to 1,200 walkers after long delay"];
        let echoed = |context| echo(context, &earlier, later.into_iter());
        assert_eq!(echoed("The Bank of the Upper Gloam owns a bridge of 900 metres."), None);
        assert_eq!(echoed("Gloamford drew about 1200 visitors."), Some("1200".into()));
        assert!(echoed("It is open to all walkers after long delay.").is_none());
        assert!(echoed("The town opens bridge of 900 metres.").is_some());
    }

    #[test]
    fn capitals_hide_no_figure_or_quotation() {
        let later = ["Gloam Ferry MS-28 Sinks, Drowning 41 Sheep After Engine Room Fire", "Nearly 300 Swim Ashore"];
        let echoed = |context| echo(context, &[], later.into_iter());
        assert_eq!(echoed("The MS-28 is a ferry."), None);
        assert_eq!(echoed("The ferry carried 41 animals."), Some("41".into()));
        assert_eq!(echoed("Nearly 300 people use it."), Some("300".into()));
        assert_eq!(echoed("It lost sheep after engine room fire."), Some("sheep after engine room fire".into()));
    }
}
