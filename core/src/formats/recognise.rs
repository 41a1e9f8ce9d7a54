//! Tells gold from predictions, when a visitor drops both together.

use serde_json::Value;

use super::export::lines;
use super::open::{candidates, protocol_of};
use super::stored::{GOLD_FILE, MANIFEST_FILE};
use crate::input::table::column_key;
use crate::input::unpack;
use crate::model::Contents;
use crate::protocols::labels::first_row;
use crate::protocols::official::each_claim;
use crate::{Error, Input, Release};

/// Runners often copy each claim whole, gold and all, and add a member like these.
const ANSWER_WORDS: [&str; 9] =
    ["pred", "response", "answer", "output", "completion", "generation", "model", "llm", "guess"];
const GOLD_WORDS: [&str; 3] = ["gold", "truth", "groundtruth"];
/// With any other word, as in `owl_gold_evidence`, the name may be a run's.
const NEUTRAL_WORDS: [&str; 10] = ["", "ground", "label", "labels", "standard", "set", "dev", "test", "val", "train"];

/// In doubt it says no: a table of id, claim and label may as well be a run, so only its name can tell.
pub fn is_gold(file: &Input) -> bool {
    let given = std::slice::from_ref(file);
    let Ok(files) = unpack(given) else { return false };
    if files.iter().any(|file| [MANIFEST_FILE, GOLD_FILE].contains(&file.file_name())) && files.len() > 1 {
        return Release::open(given).is_ok();
    }
    let Some(&first) = candidates(&files).first() else { return false };
    match protocol_of(first) {
        Ok(None) if lines::is_export(first) => !holds_answers(first),
        Ok(None) => {
            let is_published =
                |(names, is_known): (Vec<String>, bool)| is_known && !names.iter().any(|it| names_answer(it));
            (is_named_gold(file) || first_row(first).is_some_and(is_published)) && Release::open(given).is_ok()
        }
        Ok(Some(_)) => !holds_answers(first),
        Err(_) => false,
    }
}

/// Whether it is a table of claims' texts and labels, with no column that is named as an answer.
pub fn may_be_gold(file: &Input) -> bool {
    let has_texts = |contents: Contents| contents.details.iter().any(|detail| !detail.text.is_empty());
    first_row(file).is_some_and(|(names, _)| !names.iter().any(|name| names_answer(name)))
        && Contents::open(std::slice::from_ref(file)).is_ok_and(has_texts)
}

fn is_named_gold(file: &Input) -> bool {
    let name = file.stem().to_lowercase();
    let words = || name.split(|c: char| !c.is_alphabetic());
    words().any(|word| GOLD_WORDS.contains(&word))
        && words().all(|word| GOLD_WORDS.contains(&word) || NEUTRAL_WORDS.contains(&word))
}

fn names_answer(name: &str) -> bool {
    ANSWER_WORDS.iter().any(|word| column_key(name).contains(word))
}

fn holds_answers(file: &Input) -> bool {
    let mut holds = false;
    // The error only stops the reading.
    let _ = each_claim(file, &mut |raw, _| {
        let claim: Value = raw.parse().unwrap_or_default();
        holds = claim["verdict"].is_string()
            || claim.as_object().is_some_and(|members| members.keys().any(|name| names_answer(name)));
        Err(Error::new("enough was seen"))
    });
    holds
}
