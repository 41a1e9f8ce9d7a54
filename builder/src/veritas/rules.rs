//! The thresholds of the model stages: `[veritas.rules]`. Most defaults are the official pipeline's.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub least_article_chars: usize,
    pub most_article_chars: usize,
    pub most_appearances: usize,
    pub text_needs_appearance: bool,
    pub article_media: bool,
    pub most_media: usize,
    pub most_words: usize,
    pub least_raters: usize,
    pub most_disagreement: f64,
    pub agreement_on: Agreement,
    pub coverage_above_veracity: f64,
    pub rectify: bool,
    pub lexical_similarity: f64,
    pub embedding_similarity: f64,
    pub most_claims: usize,
    pub most_verdicts: usize,
    pub longitudinal_claims: usize,
}

/// The properties on which the raters must agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agreement {
    Decisive,
    Every,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            least_article_chars: 1000,
            most_article_chars: 40_000,
            most_appearances: 2,
            text_needs_appearance: false,
            article_media: true,
            most_media: 4,
            most_words: 70,
            least_raters: 3,
            most_disagreement: 1.0,
            agreement_on: Agreement::Decisive,
            coverage_above_veracity: 0.0,
            rectify: true,
            lexical_similarity: claimbench_core::base::similarity::DEFAULT_THRESHOLD,
            embedding_similarity: 0.85,
            most_claims: 3500,
            most_verdicts: 2500,
            longitudinal_claims: 100,
        }
    }
}

impl Rules {
    pub fn check(&self) -> Result<()> {
        for (name, number) in [
            ("most_appearances", self.most_appearances),
            ("most_words", self.most_words),
            ("least_raters", self.least_raters),
            ("most_claims", self.most_claims),
            ("most_verdicts", self.most_verdicts),
        ] {
            ensure!(number > 0, "{name} must be 1 or more.");
        }
        for (name, number, range) in [
            ("most_disagreement", self.most_disagreement, 0.0..=2.0),
            ("coverage_above_veracity", self.coverage_above_veracity, -1.0..=1.0),
            ("lexical_similarity", self.lexical_similarity, 0.1..=1.0),
            ("embedding_similarity", self.embedding_similarity, 0.1..=1.0),
        ] {
            ensure!(range.contains(&number), "{name} must be from {} to {}.", range.start(), range.end());
        }
        let has_room = self.least_article_chars <= self.most_article_chars;
        ensure!(has_room, "least_article_chars is above most_article_chars.");
        ensure!(self.longitudinal_claims != 1, "longitudinal_claims must be 0, for no split, or 2 or more.");
        Ok(())
    }
}
