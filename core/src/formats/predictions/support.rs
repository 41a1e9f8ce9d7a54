//! The evidence that a row offers for its answer: its text, its score, and FEVER's sentences.

use serde_json::Value;

use super::evidence::HOLDERS;
use super::profile::{Column, Target, names};
use crate::base::digest;
use crate::base::phrases::{Examples, quoted, some_of};
use crate::input::json::{cell_text, elements};
use crate::input::nested::nested;
use crate::input::records::Record;
use crate::input::spelling::number;
use crate::input::table::column_key;
use crate::model::{EvidenceScore, Identity, QuestionAnswers, Release, Run, Support, sentence_text, text_hash};
use crate::protocols::labels::fever;
use crate::{Error, Result};

/// The first that a file has is read. `questions` is last, as a run may carry the gold's.
const TEXTS: [&str; 7] =
    ["predictedevidence", "predevidence", "evidence", "evidences", "evi", "stringevidence", "questions"];
const SCORES: [&str; 2] = ["evidencescore", "predevidencescore"];
/// The members of an item that say what it holds, even in one word.
const CONTENTS: [&str; 11] = [
    "title",
    "text",
    "snippet",
    "content",
    "quote",
    "passage",
    "summary",
    "sentence",
    "evidence",
    "body",
    "answertext",
];
/// What a judge is shown at most.
pub const MOST_EVIDENCE_BYTES: usize = 40_000;

#[derive(Default)]
pub struct Columns {
    pub text: Option<String>,
    pub score: Option<String>,
    /// The column is one that a run may carry over from the gold.
    could_be_gold: bool,
    /// The release is FEVER's.
    holds_sentences: bool,
}

#[derive(Default)]
pub struct Faults {
    pub scores: Examples,
    pub sentences: Examples,
    pub copied: Examples,
}

impl Columns {
    /// `named` is the user's column for the text. LiveFact gives its models their evidence, so it has none.
    pub fn find(target: Target, columns: &[&Column], named: Option<&str>) -> Result<Self> {
        // An object's members are columns of their own, as in `evidence.text`.
        let own_name = |name: &str| {
            let holder = name
                .split_once('.')
                .filter(|(start, _)| HOLDERS.contains(start))
                .map_or(0, |(start, _)| start.len() + 1);
            let end = name[holder..].find('.').map_or(name.len(), |at| holder + at);
            (name[..end].to_owned(), column_key(&name[holder..end]))
        };
        let all = Vec::from_iter(columns.iter().filter(|_| !target.features.has_windows).map(|it| own_name(&it.name)));
        let find =
            |keys: &[&str]| keys.iter().find_map(|key| all.iter().find(|own| own.1 == *key)).map(|own| own.0.clone());
        let text = match named {
            None => find(&TEXTS),
            Some(name) if columns.iter().any(|column| column.name == name) => Some(name.to_owned()),
            Some(name) => Some(find(&[&column_key(name)]).ok_or_else(|| {
                let error = Error::new(format!("it has no column {}", quoted(name)));
                error.remedy(format!("It has {}.", some_of(names(columns), 20))).other_content()
            })?),
        };
        let could_be_gold = named.is_none() && text.as_ref().is_some_and(|name| column_key(name) == "questions");
        let holds_sentences = target.release.manifest.is_in_layout(fever::NAME);
        Ok(Self { could_be_gold, holds_sentences, text, score: find(&SCORES) })
    }

    /// Nothing if the row offers none.
    pub fn read(&self, record: &Record, release: &Release, claim: usize, faults: &mut Faults) -> Option<Box<Support>> {
        let mut support = Support::default();
        if let Some(text) = self.score.as_ref().map(|name| record.get(name)).filter(|text| !is_empty(text)) {
            match number(text).filter(|score| (0.0..=1.0).contains(score)) {
                Some(score) => support.score = Some(EvidenceScore::Given(score)),
                None => faults.scores.add(|| format!("{} ({})", quoted(text), record.place)),
            }
        }
        let identity = release.identities.get(claim);
        match self.text.as_ref().map(|name| value_at(record, name)) {
            Some(value) if self.holds_sentences => {
                read_sentences(
                    &value,
                    identity,
                    &mut support,
                    || format!("{} ({})", quoted(&value.to_string()), record.place),
                    faults,
                );
            }
            Some(value) => {
                let mut text = text_of(&value);
                if self.could_be_gold && identity.is_some_and(|own| own.reference_hash() == Some(text_hash(&text))) {
                    faults.copied.add(|| record.place.to_string());
                    text.clear();
                }
                text.truncate(text.floor_char_boundary(MOST_EVIDENCE_BYTES));
                support.text = text;
            }
            None => {}
        }
        (support != Support::default()).then(|| Box::new(support))
    }
}

pub fn is_empty(text: &str) -> bool {
    ["", "nan", "none", "null", "na", "<na>", "#n/a"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn value_at(record: &Record, name: &str) -> Value {
    match record.json_at(name).cloned().unwrap_or_else(|| record.get(name).into()) {
        Value::String(text) if is_empty(text.trim()) => Value::Null,
        Value::String(text) => nested(&text).unwrap_or(Value::String(text)),
        value => value,
    }
}

fn read_sentences(
    value: &Value,
    gold: Option<&Identity>,
    support: &mut Support,
    describe: impl FnOnce() -> String,
    faults: &mut Faults,
) {
    // The gold's own evidence is a list of groups.
    if elements(value).any(|item| item[0].is_array()) {
        return faults.copied.add(describe);
    }
    let predicted = Vec::from_iter(elements(value).map(fever::sentence));
    if predicted.contains(&None) || !value.is_array() && !value.is_null() {
        faults.sentences.add(describe);
    }
    support.text = Vec::from_iter(predicted.iter().flatten().map(sentence_text)).join("\n");
    support.retrieval =
        gold.filter(|_| value.is_array()).map(|own| fever::precision_and_recall(&predicted, own.sentences()));
}

/// What an item says. An address alone says nothing.
fn text_of(value: &Value) -> String {
    let joined = |parts: &mut dyn Iterator<Item = String>, between: &str| {
        Vec::from_iter(parts.filter(|it| !it.is_empty())).join(between)
    };
    let is_prose = |own: &Value| own.as_str().is_some_and(|text| text.trim().contains(' '));
    // Without an answer, any further text of the item is what it has found.
    let is_whole = |pair: &QuestionAnswers| {
        !pair.answers.is_empty()
            || value.as_object().is_some_and(|members| {
                members.keys().all(|key| ["question", "answer", "answers"].contains(&key.as_str()))
            })
    };
    match value {
        Value::Array(items) => joined(&mut items.iter().map(text_of), "\n\n"),
        Value::Object(_) if let Some(pair) = QuestionAnswers::of(value).filter(is_whole) => pair.text(),
        Value::Object(members) => {
            let is_content = |(key, own): &(&String, &Value)| {
                CONTENTS.contains(&column_key(key).as_str())
                    || key.starts_with("http")
                    || is_prose(own)
                    || own.is_array()
                    || own.is_object()
            };
            joined(&mut members.iter().filter(is_content).map(|(_, own)| text_of(own)), "\n")
        }
        _ => {
            let text = cell_text(value).unwrap_or_default().replace("\t\t\n", "\n");
            if text.split_whitespace().all(|word| word.starts_with("http")) { String::new() } else { text }
        }
    }
}

/// Says where the run's scores of evidence come from. On FEVER, a run without scores of its own gets FEVER's.
pub fn settle(release: &Release, run: &mut Run) {
    let has_scores = run.supports().any(|own| own.score.is_some());
    run.evidence_scorer = has_scores.then(|| "column".to_owned());
    if run.supports().all(|own| own.retrieval.is_none() || own.text.is_empty()) {
        return;
    }
    let sentences = release.identities.iter().map(|own| format!("{:?}", own.sentences()));
    run.fever_gold = Some(digest::hex(&digest::of_parts(sentences)[..4]));
    run.evidence_scorer.get_or_insert_with(|| "fever".to_owned());
    let predictions = run.answer_sets.iter_mut().flat_map(|set| set.predictions.iter_mut().zip(&release.claims));
    for (prediction, claim) in predictions.filter_map(|(own, claim)| Some((own.as_mut()?, claim))) {
        let (support, is_verifiable) =
            (prediction.support.get_or_insert_default(), claim.gold.class_name(&release.labels) != fever::UNVERIFIABLE);
        let [_, recall] = *support.retrieval.get_or_insert(fever::precision_and_recall(&[], &[]));
        if !has_scores {
            support.score = Some(EvidenceScore::Given(if is_verifiable { recall } else { 1.0 }));
        }
    }
    let mut bare = Examples::default();
    for (claim, _) in release.claims.iter().zip(&release.identities).filter(|(_, own)| own.sentences().is_empty()) {
        if claim.gold.class_name(&release.labels) != fever::UNVERIFIABLE {
            bare.add(|| quoted(&claim.id));
        }
    }
    run.warnings.extend(bare.sentence("verifiable claim", "without gold evidence, which no run can score on"));
}
