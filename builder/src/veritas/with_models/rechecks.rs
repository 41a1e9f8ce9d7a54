//! Checks a rectified claim as a post, and has the ensemble rate it like any other.

use anyhow::Result;
use claimbench_core::model::Class;
use serde::Deserialize;
use serde_json::json;

use super::{
    Context, Estimator, Judged, ModelBuild, Phrasing, Rectifying, Statement, Verdicts, likeness, rectification,
    verdicts,
};
use crate::pipeline::AsyncStage;
use crate::services::models::{Prompt, Question, schema};
use crate::store::{Halt, Reason};

pub struct Rechecks<'a> {
    context: &'a Context<'a>,
    phrasing: Phrasing<'a>,
    verdicts: Verdicts<'a>,
    prompt: Prompt,
}

#[derive(Deserialize)]
struct Check {
    consistent: bool,
    shareable: bool,
}

impl<'a> Rechecks<'a> {
    pub fn new(build: &'a ModelBuild<'a>) -> Result<Self> {
        let (context, phrasing, verdicts) = (build.context()?, Phrasing::new(build)?, Verdicts::new(build)?);
        let built_in = include_str!("../../../data/prompts/veritas/check_rectified.md");
        Ok(Self { context, phrasing, verdicts, prompt: context.models.prompt("veritas/check_rectified", built_in)? })
    }

    async fn check(&self, statement: &Statement) -> Result<Check, Halt> {
        let original = statement.rectified_from.as_ref().map(|original| &original.text);
        let data = json!({"claim": statement.claim.text, "date": statement.claim.date, "original": original});
        let attachments = self.context.attachments(&statement.media).await?;
        let schema = schema::object(["consistent", "shareable"].map(|name| (name, schema::flag())));
        let question = Question { stage: Self::NAME, prompt: &self.prompt, data, attachments, schema };
        self.context.models.ask(self.context.cheap, question, Ok).await
    }

    async fn recheck(&self, statement: Statement) -> Result<Judged, Halt> {
        let text = format!("\"{}\"", statement.claim.text);
        let faulty = |why: &str| Err(Reason::FaultyRectification.because(format!("{text}: {why}")).into());
        let original = statement.rectified_from.as_ref();
        if original.is_some_and(|original| original.id == statement.claim.id) {
            return faulty("it is unchanged");
        }
        if let Some(why) = original.and_then(|original| likeness::departure(&statement.claim, &original.text)) {
            return faulty(&why);
        }
        self.context.models.ask_ahead(self.check(&statement)).await?;
        self.phrasing.check(Self::NAME, &statement, original.map_or("", |original| &original.text)).await?;
        match self.check(&statement).await? {
            Check { consistent: false, .. } => {
                return faulty("it contradicts itself or its media, or leaves its twin's event");
            }
            Check { shareable: false, .. } => return faulty("nobody would post it"),
            Check { .. } => {}
        }
        let judged = self.verdicts.judge(Self::NAME, statement).await?;
        match judged.class() {
            Class::Intact => Ok(judged),
            _ => faulty(&format!("its Integrity is {:.2}", judged.verdict.integrity.get())),
        }
    }
}

impl AsyncStage for Rechecks<'_> {
    type In = Rectifying;
    type Out = Judged;
    const NAME: &'static str = "rechecks";
    const VERSION: u32 = 2;

    fn settings(&self) -> Vec<String> {
        [vec![self.prompt.text.clone(), self.phrasing.recipe()], self.verdicts.settings()].concat()
    }

    fn concurrency(&self) -> usize {
        self.context.models.concurrency()
    }

    async fn decide(&self, record: Rectifying) -> Result<Vec<Judged>, Halt> {
        match record {
            Rectifying::Original(judged) => Ok(vec![judged]),
            Rectifying::Draft { failure: Some(rejection), .. } => Err(rejection.into()),
            Rectifying::Draft { statement, failure: None } => Ok(vec![self.recheck(statement).await?]),
        }
    }
}

pub fn estimate(estimator: &Estimator) {
    let drafts = rectification::drafts(estimator);
    estimator.add(estimator.context.cheap, 2.0 * drafts, 100 + estimator.of_claim / 2, 30);
    verdicts::estimate_ratings(estimator, drafts, 1.0);
}
