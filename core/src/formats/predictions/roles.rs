//! What a column's name says about its content.

use super::tools::{FALLBACK_COLUMN, OF_MEDIUM};
use crate::input::records::{INDEX_COLUMN, KEY_COLUMN};
use crate::input::table::{REPEATED, column_key};
use crate::model::Property;
use crate::protocols::{AnswerKind, Features};

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    /// Lower ranks are likelier.
    Id {
        rank: usize,
    },
    /// Never read as the answer.
    Gold,
    /// Named as a model's answer.
    Answer,
    /// Named as a label, which could be the model's or the gold.
    Label,
    /// A model's whole reply.
    Reply,
    Fallback,
    /// May hold the second half of a class, as in `Intact` and `rather certain`.
    Certainty,
    Property(Property, Option<String>),
    Window,
    Mode,
    Variant,
    Provider,
    Model,
    Epoch,
    Repeat,
    Seed,
    Status,
    Success,
    Error,
    /// Repeats the claim's text.
    Text,
    /// Known to be something else.
    Aside,
    Unknown,
}

const IDS: &[&str] = &[
    "claimid",
    "customid",
    "recordid",
    "id",
    "sampleindex",
    "sampleid",
    "exampleid",
    "itemid",
    "questionid",
    "qid",
    "uid",
    "uuid",
    "claimids",
    "ids",
    "idx",
    "key",
];
const GOLD_WORDS: &[&str] = &[
    "gt",
    "gold",
    "golden",
    "target",
    "targets",
    "truth",
    "groundtruth",
    "true",
    "correct",
    "expected",
    "actual",
    "reference",
    "ideal",
    "doc",
    "solution",
];
const PREDICTION_WORDS: &[&str] = &["pred", "preds", "predicted", "prediction", "predictions", "model", "llm", "final"];
const ANSWERS: &[&str] =
    &["verdict", "answer", "integrity", "integrityscore", "integritylabel", "ypred", "yhat", "guess"];
const LABELS: &[&str] =
    &["label", "labels", "class", "score", "rating", "classification", "decision", "value", "result"];
const REPLIES: &[&str] = &[
    "response",
    "responses",
    "resps",
    "reply",
    "output",
    "completion",
    "generation",
    "generatedtext",
    "raw",
    "content",
    "rawresponse",
    "rawoutput",
    "rawanswer",
    "rawreply",
    "outputtext",
    "responsetext",
];
const OWN_PARTS: &[&str] = &["result", "response", "output", "prediction", "metadata", "meta", "config"];
const ERROR_WORDS: &[&str] = &["error", "errors", "exception", "refusal", "refused", "failed"];
/// What may stand before them. `abs_error` is a distance from the gold.
const ERROR_KINDS: &[&str] = &["is", "has", "had", "was", "api", "http", "request", "call", "run", "parse", "parsing"];
const ASIDE_WORDS: &[&str] = &[
    "claim",
    "confidence",
    "conf",
    "certainty",
    "prob",
    "probability",
    "logprob",
    "latency",
    "duration",
    "seconds",
    "time",
    "cost",
    "tokens",
    "usage",
    "num",
    "count",
    "has",
    "is",
    "temperature",
    "seed",
    "index",
    "unnamed",
    "date",
    "reasoning",
    "justification",
    "explanation",
    "rationale",
    "evidence",
    "prompt",
    "input",
    "split",
    "language",
    "decisive",
    "step",
    "attempt",
    "attempts",
    "retries",
    "weight",
    "acc",
    "accuracy",
    "match",
    "loss",
];

/// Lower-case words of `predLabel`, `pred_label` or `result.pred label`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub fn id_rank(key: &str) -> Option<usize> {
    IDS.iter().position(|id| *id == key)
}

/// Whether the name is as likely that of a table's index as of its ids.
pub fn is_weak_id(name: &str) -> bool {
    name == KEY_COLUMN || words(name).last().is_some_and(|word| ["idx", "key"].contains(&word.as_str()))
}

/// Whether a column of probabilities is named for the negative class, as `p_fake` and `not_true` are.
pub fn names_negative_class(name: &str) -> bool {
    const NEGATIVE: &str =
        "fake false compromised refuted misinformation misinfo disinformation misleading negative neg untrue";
    let words = words(name);
    let is_negative = |word: &String| {
        NEGATIVE
            .split(' ')
            .any(|own| [word.as_str(), word.trim_start_matches("prob"), word.trim_start_matches('p')].contains(&own))
    };
    words.iter().any(is_negative) != words.iter().any(|word| ["not", "non"].contains(&word.as_str()))
}

/// Whether the name says that a model wrote the column. A data set has its `final_answer` too.
pub fn is_predicted(name: &str) -> bool {
    let says_so = |word: &str| word != "final" && PREDICTION_WORDS.contains(&word);
    words(name).iter().any(|word| says_so(word)) || ["ypred", "yhat", "guess"].contains(&column_key(name).as_str())
}

pub fn role(name: &str, features: Features) -> Role {
    let is_scale = features.answers == AnswerKind::Integrity;
    let (name, medium) =
        name.split_once(OF_MEDIUM).map_or((name, None), |(name, medium)| (name, Some(medium.to_owned())));
    let name = without_repeat_mark(name);
    let (parents, last) = name.rsplit_once('.').unwrap_or(("", name));
    let (key, last_key, words) = (column_key(name), column_key(last), words(name));
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let ends_in = |list: &[&str]| words.last().is_some_and(|word| list.contains(&word.as_str()));
    let plain: String = words.iter().filter(|word| !PREDICTION_WORDS.contains(&word.as_str())).cloned().collect();
    let property = Property::ALL.into_iter().find(|property| {
        plain
            .trim_start_matches("verdict")
            .strip_prefix(&column_key(property.key()))
            .is_some_and(|rest| ["", "score", "label"].contains(&rest))
    });
    // `result.model` is the run's model, but `judge.model` is not.
    let own_key = if OWN_PARTS.contains(&parents) { &last_key } else { &key };
    let reports_error =
        ends_in(ERROR_WORDS) && words.iter().rev().skip(1).all(|word| ERROR_KINDS.contains(&word.as_str()));
    match own_key.as_str() {
        _ if name == KEY_COLUMN => Role::Id { rank: 2 * IDS.len() },
        _ if name == INDEX_COLUMN => Role::Unknown,
        _ if name == FALLBACK_COLUMN => Role::Fallback,
        _ if let Some(rank) = id_rank(&last_key) => {
            Role::Id { rank: rank + if parents.is_empty() { 0 } else { IDS.len() } }
        }
        _ if has(GOLD_WORDS) || ["goldlabel", "truelabel", "ytrue"].contains(&key.as_str()) => Role::Gold,
        "window" | "timewindow" | "evidencewindow" | "offset" | "delta" => Role::Window,
        "claim" | "claimtext" | "statement" | "sentence" | "question" | "input" | "prompt" | "headline" | "title" => {
            Role::Text
        }
        "mode" => Role::Mode,
        "variant" => Role::Variant,
        "provider" => Role::Provider,
        "model" | "modelname" | "modelid" => Role::Model,
        "epoch" => Role::Epoch,
        "repeat" | "repetition" => Role::Repeat,
        "seed" | "randomseed" => Role::Seed,
        "status" | "statuscode" | "httpstatus" | "finishreason" | "stopreason" | "donereason" => Role::Status,
        "success" | "succeeded" | "ok" => Role::Success,
        "error" | "errormessage" | "errormsg" | "errorcode" | "errortype" => Role::Error,
        _ if reports_error || parents == "error" => Role::Error,
        // Where the classes are 0 and 1, a grade would pass for one.
        "score" if !is_scale => Role::Unknown,
        _ if let Some(property) = property => match property {
            _ if features.has_properties => Role::Property(property, medium),
            Property::Veracity => Role::Label,
            _ => Role::Aside,
        },
        _ if REPLIES.contains(&plain.as_str()) || REPLIES.contains(&last_key.as_str()) => Role::Reply,
        _ if ANSWERS.contains(&key.as_str()) || ANSWERS.contains(&last_key.as_str()) => Role::Answer,
        _ if is_scale && ends_in(&["certainty", "confidence"]) => Role::Certainty,
        _ if ends_in(ASIDE_WORDS) || has(ASIDE_WORDS) && !has(&["verdict", "label"]) => Role::Aside,
        _ if has(&["verdict", "answer"]) || has(&PREDICTION_WORDS[..5]) => Role::Answer,
        _ if has(PREDICTION_WORDS) && (LABELS.contains(&plain.as_str()) || ANSWERS.contains(&plain.as_str())) => {
            Role::Answer
        }
        _ if LABELS.contains(&last_key.as_str()) || has(&["label"]) => Role::Label,
        _ => Role::Unknown,
    }
}

/// pandas reads a second `label` column as `label.1`.
fn without_repeat_mark(name: &str) -> &str {
    let name = name.strip_suffix(REPEATED).unwrap_or(name);
    name.strip_suffix(".1").unwrap_or(name)
}

/// Whether a gold column holds the label itself, rather than a grade or the gold of a property.
pub fn states_gold(name: &str) -> bool {
    let words = words(name);
    let rest: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !GOLD_WORDS.contains(word) && *word != "ground").collect();
    match rest.as_slice() {
        [] => words != ["correct"],
        rest => {
            rest.iter().all(|word| ["label", "class", "integrity", "score", "verdict", "answer", "y"].contains(word))
        }
    }
}
