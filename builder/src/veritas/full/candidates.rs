//! Dates a review and cleans its text. Unless it is junk, its wording is left for a model to mend.

use anyhow::Result;

use crate::pipeline::{Decision, RecordStage};
use crate::veritas::claims::Screening;
use crate::veritas::records::{Claim, Review};
use crate::veritas::wording::Flaw;

pub struct Candidates<'a>(pub &'a Screening);

impl RecordStage for Candidates<'_> {
    type In = Review;
    type Out = Claim;
    const NAME: &'static str = "candidates";
    const VERSION: u32 = 1;

    fn settings(&self) -> Vec<&str> {
        self.0.settings()
    }

    async fn decide(&self, review: Review) -> Result<Decision<Claim>> {
        Ok(self.0.claim(review, |flaw| flaw == Flaw::Junk).into())
    }
}
