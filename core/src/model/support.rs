//! The evidence for a label: the gold's, and what a run offers.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input::json::{cell_text, elements};

/// A Wikipedia page and a line of it, as FEVER names them.
pub type Sentence = (String, i64);

pub fn sentence_text((page, line): &Sentence) -> String {
    format!("{page}, line {line}")
}

/// With AVeriTeC's keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionAnswers {
    pub question: String,
    pub answers: Vec<FoundAnswer>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FoundAnswer {
    pub answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boolean_explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
}

impl QuestionAnswers {
    /// A question with a list of `answers`, or with one `answer` beside it.
    pub fn of(value: &Value) -> Option<Self> {
        let answer = |own: &Value| {
            let text = |key: &str| cell_text(&own[key]).filter(|text| !text.is_empty());
            let (answer_type, boolean_explanation) = (text("answer_type"), text("boolean_explanation"));
            let source_url = text("source_url").or_else(|| text("url"));
            Some(FoundAnswer {
                answer: cell_text(own).or_else(|| text("answer"))?,
                answer_type,
                boolean_explanation,
                source_url,
            })
        };
        let answers = elements(&value["answers"]).chain(value["answers"].as_object().map(|_| &value["answers"]));
        Some(Self {
            question: cell_text(&value["question"])?,
            answers: answers.chain([value]).filter_map(answer).collect(),
        })
    }

    pub fn all_of(record: &Value) -> Vec<Self> {
        elements(&record["questions"]).filter_map(Self::of).collect()
    }

    pub fn text(&self) -> String {
        let answers = self.answers.iter().map(|own| format!("\nAnswer: {}", own.text()));
        format!("Question: {}{}", self.question, String::from_iter(answers))
    }
}

impl FoundAnswer {
    pub fn text(&self) -> String {
        self.boolean_explanation.as_ref().map_or_else(|| self.answer.clone(), |why| format!("{}. {why}", self.answer))
    }
}

/// What a row offers for its answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Support {
    pub text: String,
    pub score: Option<EvidenceScore>,
    /// FEVER's precision and recall.
    pub retrieval: Option<[f64; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EvidenceScore {
    /// From 0 to 1.
    Given(f64),
    /// Its scorer has not got to it, or had nothing to judge it against. That is no fault of the run's.
    Unknown,
}
