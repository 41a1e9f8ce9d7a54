//! An event's context. It is shown in every window, so it may tell neither a label nor anything after the first.

use std::collections::BTreeSet;

use claimbench_core::phrases::{excerpt, quoted};
use claimbench_core::setting::Window;
use serde::Deserialize;
use serde_json::json;

use super::desk::{Desk, Task};
use super::records::Event;
use super::words;
use crate::models::schema;
use crate::pipeline::{Halt, Reason};
use crate::veritas::plain_text;

const TRIES: usize = 2;
const MOST_WORDS: usize = 120;
/// So many words in a row are a quotation, unless they are a name.
const QUOTED_WORDS: usize = 5;

#[derive(Deserialize)]
struct Note {
    context: String,
}

#[derive(Deserialize)]
struct Check {
    reasoning: String,
    settles_a_claim: bool,
    reveals_later_news: bool,
}

/// The writer sees no claim, and of what is later only the event's title.
pub async fn write(desk: &Desk<'_>, event: &Event, claims: &[String]) -> Result<String, Halt> {
    let titles = |is_early: bool| -> Vec<&str> {
        let items = event.evidence.iter().filter(|item| (item.window == Window::Before) == is_early);
        items.map(|item| item.title.as_str()).collect()
    };
    let (earlier, mut later) = (titles(true), titles(false));
    later.extend(Some(event.title.as_str()).filter(|title| !later.contains(title) && !earlier.contains(title)));
    let mut data = json!({"event": event.title, "date": event.day, "earlier_headlines": earlier});
    let mut detail = String::new();
    for _ in 0..TRIES {
        let context =
            desk.ask(Task::Context, data.clone(), schema::object([("context", schema::text())]), accept).await?;
        let hidden = later.iter().copied().chain(claims.iter().map(String::as_str));
        let (fault, remark) = match echo(&context, &earlier, hidden) {
            Some(echo) => ("it repeats words or a figure from the event's news", quoted(&echo)),
            None => match check(desk, &context, claims, &later).await? {
                Check { settles_a_claim: true, reasoning, .. } => ("it tells whether a claim is true", reasoning),
                Check { reveals_later_news: true, reasoning, .. } => ("it reveals the event's news", reasoning),
                _ => return Ok(context),
            },
        };
        detail = format!("{fault} ({}): {context}", excerpt(&remark, 150));
        // The remark stays here, since it may tell the writer what it must not know.
        data["rejected"] = json!({"context": context, "reason": fault});
    }
    Err(Reason::LeakyContext.because(detail).into())
}

fn accept(Note { context }: Note) -> Result<String, String> {
    let context = plain_text(&context);
    let fits = (3..=MOST_WORDS).contains(&context.split_whitespace().count());
    fits.then_some(context).ok_or_else(|| "the context must be one to three sentences, of at most 80 words".to_owned())
}

async fn check(desk: &Desk<'_>, context: &str, claims: &[String], later: &[&str]) -> Result<Check, Halt> {
    let shape = schema::object([
        ("reasoning", schema::text()),
        ("settles_a_claim", schema::flag()),
        ("reveals_later_news", schema::flag()),
    ]);
    desk.ask(Task::ContextCheck, json!({"context": context, "claims": claims, "later_headlines": later}), shape, Ok)
        .await
}

/// A figure or a run of words that the context shares with a hidden text, and that no earlier headline has.
fn echo<'a>(context: &str, earlier: &[&str], hidden: impl Iterator<Item = &'a str>) -> Option<String> {
    let known: BTreeSet<String> = earlier.iter().flat_map(|title| telling_parts(title)).collect();
    let hidden: BTreeSet<String> = hidden.flat_map(telling_parts).collect();
    telling_parts(context).into_iter().find(|part| hidden.contains(part) && !known.contains(part))
}

fn telling_parts(text: &str) -> Vec<String> {
    let words = words::split(text);
    let is_content = |word: &&String| word.starts_with(char::is_lowercase) && words::stem(word).is_some();
    let runs = words.windows(QUOTED_WORDS).filter(|run| run.iter().filter(is_content).count() >= 3);
    // A number after a capital is mostly part of a name, as in Soyuz MS-28.
    let is_figure = |&at: &usize| {
        words[at].starts_with(char::is_numeric) && (at == 0 || !words[at - 1].starts_with(char::is_uppercase))
    };
    let figures = (0..words.len()).filter(is_figure).map(|at| words[at].clone());
    runs.map(|run| run.join(" ").to_lowercase()).chain(figures).collect()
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
}
