//! Measures how guessable a month is. It comes after every choice among claims, and its answers change no claim.

use anyhow::Result;
use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::model::{BlindCheck, LIVEFACT_LABELS};
use serde::Deserialize;
use serde_json::json;

use super::{Claim, Estimator, Label, SENTENCE, Task, Tasks, shift};
use crate::pipeline::AsyncStage;
use crate::services::models::schema;
use crate::store::Halt;

pub struct Blind<'a> {
    pub tasks: &'a Tasks<'a>,
    /// Otherwise the shift comes next, and a batch saves a round by asking for its names now.
    pub is_last: bool,
}

#[derive(Deserialize)]
struct Guess {
    guess: Label,
}

impl AsyncStage for Blind<'_> {
    type In = Claim;
    type Out = Claim;
    const NAME: &'static str = "blind";
    const VERSION: u32 = 1;

    fn settings(&self) -> Vec<String> {
        vec![self.tasks.recipe(&[Task::Blind])]
    }

    fn concurrency(&self) -> usize {
        self.tasks.concurrency()
    }

    async fn decide(&self, claim: Claim) -> Result<Vec<Claim>, Halt> {
        if !self.is_last {
            self.tasks.ask_ahead(shift::Shift(self.tasks).decide(claim.clone())).await?;
        }
        let data = json!({"claim": claim.text, "context": claim.context});
        let shape = schema::object([("guess", schema::one_of(&LIVEFACT_LABELS))]);
        let guess = Halt::optional(self.tasks.ask(Task::Blind, data, shape, |it: Guess| Ok(it.guess)).await)?.ok();
        Ok(vec![Claim { guess, ..claim }])
    }
}

pub fn estimate(&Estimator { tasks, claims, .. }: &Estimator) {
    tasks.add_estimate(Task::Blind, claims, 2 * SENTENCE, SENTENCE / 4);
}

/// With its sentence for the data card. Nothing if no model guessed.
pub fn result(tasks: &Tasks, claims: &[Claim]) -> Option<(BlindCheck, String)> {
    let (model, screener) = (tasks.model(Task::Blind)?.id.clone(), &tasks.model(Task::Screen)?.id);
    let asked = Some(claims.iter().filter(|claim| claim.guess.is_some()).count()).filter(|&asked| asked > 0)?;
    let right = claims.iter().filter(|claim| claim.guess == Some(claim.label)).count();
    let caveat = " That model also chose the claims for being hard to guess, so another may do better.";
    let statement = format!(
        "Blind check: shown one claim with its context and no evidence, {model} guessed the label of {} of {} \
         ({:.0}%; chance is 33%).{}",
        grouped(right),
        count(asked, "claim"),
        100.0 * right as f64 / asked as f64,
        if model == *screener { caveat } else { "" }
    );
    Some((BlindCheck { model, claims: asked, right }, statement))
}
