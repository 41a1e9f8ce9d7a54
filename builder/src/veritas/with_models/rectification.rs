//! Rewrites a Compromised claim into one that the evidence supports.

use anyhow::Result;
use serde_json::json;

use super::{Context, Estimator, Judged, ModelBuild, Original, Rectifying, Statement, Verdicts, likeness};
use crate::pipeline::AsyncStage;
use crate::services::models::Prompt;
use crate::store::{Halt, Reason};

pub struct Rectification<'a> {
    context: &'a Context<'a>,
    prompt: Prompt,
}

impl<'a> Rectification<'a> {
    pub fn new(build: &'a ModelBuild<'a>) -> Result<Self> {
        let context = build.context()?;
        let built_in = include_str!("../../../data/prompts/veritas/rectify.md");
        Ok(Self { context, prompt: context.models.prompt("veritas/rectify", built_in)? })
    }

    async fn draft(&self, Judged { statement, verdict }: &Judged) -> Result<Rectifying, Halt> {
        let claim = &statement.claim;
        let faults = verdict.assessments.iter().filter(|assessment| assessment.score.get() < 0.0);
        let data = json!({
            "fact_check": self.context.article_text(&statement.article)?,
            "faulty_claim": claim.text,
            "date": claim.date,
            "characters": claim.text.chars().count(),
            "numbers": likeness::numbers(&claim.text),
            "what_is_wrong": Vec::from_iter(faults.map(|it| format!("{}: {}", it.key(), it.justification))),
        });
        let written = Halt::optional(self.context.write(Self::NAME, &self.prompt, data, &statement.media).await)?;
        let strong = self.context.strong;
        let declined = || Reason::Unrectifiable.because(format!("{} found no true claim in the evidence", strong.name));
        let original = Original { id: claim.id.clone(), text: claim.text.clone() };
        let mut statement = Statement { rectified_from: Some(original), ..statement.clone() };
        // Nobody made this claim, and no publisher rated it.
        (statement.claim.claimant, statement.claim.rating) = (None, String::new());
        Ok(match written.and_then(|text| text.ok_or_else(declined)) {
            Ok(text) => Rectifying::Draft { statement: statement.reworded(text), failure: None },
            Err(rejection) => Rectifying::Draft { statement, failure: Some(rejection) },
        })
    }
}

impl AsyncStage for Rectification<'_> {
    type In = Judged;
    type Out = Rectifying;
    const NAME: &'static str = "rectification";
    const VERSION: u32 = 2;

    fn settings(&self) -> Vec<String> {
        let Context { models, strong, pages, .. } = self.context;
        vec![self.prompt.text.clone(), models.recipe(&[strong]) + &pages.media_store.fingerprint()]
    }

    fn concurrency(&self) -> usize {
        self.context.models.concurrency()
    }

    async fn decide(&self, original: Judged) -> Result<Vec<Rectifying>, Halt> {
        let draft = self.draft(&original).await?;
        Ok(vec![Rectifying::Original(original), draft])
    }
}

pub fn estimate(estimator: &Estimator) {
    estimator.add(estimator.context.strong, drafts(estimator), estimator.article + 200 + estimator.of_claim, 60);
}

/// How many an estimate expects.
pub fn drafts(Estimator { build, context, missing, .. }: &Estimator) -> f64 {
    /// A guess: rectifications tried for each original.
    const RECTIFIED: f64 = 0.6;
    let originals = missing.originals.min((missing.candidates)(Verdicts::NAME)) as f64;
    if context.rules.rectify && !build.plan.keeps_all { originals * RECTIFIED + missing.rectified as f64 } else { 0.0 }
}
