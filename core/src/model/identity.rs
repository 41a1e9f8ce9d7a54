//! What a run's rows are checked against, where the claims' texts are at hand.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Detail, Sentence};
use crate::base::folding::fold;

#[derive(Debug, Clone)]
pub struct Identity {
    pub text_hash: u64,
    /// The claims of a plain table have none, and may be millions.
    sources: Option<Box<Sources>>,
}

#[derive(Debug, Clone)]
struct Sources {
    review_url: Option<Box<str>>,
    reference_hash: Option<u64>,
    sentences: Box<[Vec<Sentence>]>,
}

impl Identity {
    pub fn of(detail: &Detail) -> Self {
        // Runs have no reason to repeat VeriTaS's long justifications.
        let is_evidence = !detail.questions.is_empty() || detail.justifications.contains_key("label");
        let sources = (is_evidence || detail.review_url.is_some() || !detail.sentences.is_empty()).then(|| Sources {
            review_url: detail.review_url.as_deref().map(Box::from),
            reference_hash: is_evidence.then(|| text_hash(&detail.reference())),
            sentences: detail.sentences.clone().into(),
        });
        Self { text_hash: text_hash(&detail.text), sources: sources.map(Box::new) }
    }

    /// The fact-check that the gold rests on.
    pub fn review_url(&self) -> Option<&str> {
        self.sources.as_ref()?.review_url.as_deref()
    }

    /// Of the gold's evidence, which a run may carry but must not be credited with.
    pub fn reference_hash(&self) -> Option<u64> {
        self.sources.as_ref()?.reference_hash
    }

    pub fn sentences(&self) -> &[Vec<Sentence>] {
        self.sources.as_ref().map_or(&[], |own| &own.sentences)
    }
}

/// Whatever the case, spacing and punctuation. It is never stored.
pub fn text_hash(text: &str) -> u64 {
    FixedState::default().hash_one(fold(text).replace(|c: char| !c.is_alphanumeric(), ""))
}
