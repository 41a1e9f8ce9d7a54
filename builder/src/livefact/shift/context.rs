//! A context without the facts that tell which real place or person it describes.

use std::collections::HashSet;

use super::mapping::Mapping;
use super::tokens::{Token, tokens};
use crate::livefact::words;
use crate::sources::text::plain_text;

/// What a shortened sentence may need. The prompt lists them too.
const JOINING_WORDS: &str = "a an the and of in is are was has it its s country region city person organisation";
/// A full stop after a capitalised word of up to this length may end an abbreviation, such as Jr.
const ABBREVIATION: usize = 3;

/// The sentences of `shortened` that hold no number or date outside a name, and no word that `original` lacks: the
/// model that shortened it has read the claims and the later headlines.
pub fn vague(original: &str, shortened: &str, mapping: &Mapping) -> String {
    let root = |word: &Token| words::stem(&word.lower).unwrap_or_else(|| word.lower.clone());
    let known: HashSet<String> = tokens(original).iter().chain(&tokens(JOINING_WORDS)).map(root).collect();
    let is_fit = |sentence: &&str| {
        let names = mapping.find(sentence);
        let is_figure = |word: &Token| {
            word.figure().is_some_and(|it| it != "one") && !names.iter().any(|it| it.place.contains(&word.place.start))
        };
        tokens(sentence).iter().all(|word| known.contains(&root(word)) && !is_figure(word))
    };
    sentences(&plain_text(shortened)).into_iter().filter(is_fit).collect::<String>().trim().to_owned()
}

fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for pair in tokens(text).windows(2) {
        let (last, next) = (&pair[0], &pair[1]);
        let gap = &text[last.place.end..next.place.start];
        let is_short = last.has_capital() && !last.is_in_capitals() && last.plain.len() <= ABBREVIATION;
        let is_stop = gap.contains(['.', '!', '?']) && !is_short && last.plain.len() > 1 && next.has_capital();
        if let Some(space) = gap.rfind(' ').filter(|_| is_stop) {
            let end = last.place.end + space + 1;
            sentences.push(&text[start..end]);
            start = end;
        }
    }
    sentences.push(&text[start..]);
    sentences
}
