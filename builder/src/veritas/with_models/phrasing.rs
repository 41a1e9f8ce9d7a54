//! The checks that every claim written by a model goes through, original or rectified.

use anyhow::Result;
use claimbench_core::base::phrases::count;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, ModelBuild, Statement};
use crate::services::media::Medium;
use crate::services::models::{Prompt, Question, schema};
use crate::sources::text::plain_text;
use crate::store::{Halt, Reason};
use crate::veritas::Screening;
use crate::veritas::wording::{Flaw, later_time, unquoted};

pub struct Phrasing<'a> {
    context: &'a Context<'a>,
    screening: &'a Screening,
    prompt: Prompt,
}

/// The reply to a request for a claim.
#[derive(Deserialize)]
struct Written {
    text: String,
}

#[derive(Deserialize)]
struct Check {
    gives_away_verdict: bool,
    refers_to_missing_media: bool,
    stands_alone: bool,
    same_language: bool,
}

impl Context<'_> {
    /// Has the strong model write a claim. Nothing if it declined.
    pub async fn write(
        &self,
        stage: &str,
        prompt: &Prompt,
        data: Value,
        media: &[Medium],
    ) -> Result<Option<String>, Halt> {
        let (attachments, schema) = (self.attachments(media).await?, schema::object([("text", schema::text())]));
        let accept = |Written { text }| {
            if ["<image:", "<video:"].iter().any(|label| text.contains(label)) {
                return Err("the text holds an attachment's label".to_owned());
            }
            Ok(Some(unquoted(&plain_text(&text)).to_owned()).filter(|text| !text.is_empty()))
        };
        self.models.ask(self.strong, Question { stage, prompt, data, attachments, schema }, accept).await
    }
}

impl<'a> Phrasing<'a> {
    pub fn new(build: &'a ModelBuild<'a>) -> Result<Self> {
        let (context, screening) = (build.context()?, &build.shared.screening);
        let prompt = context.models.prompt("veritas/check", include_str!("../../../data/prompts/veritas/check.md"))?;
        Ok(Self { context, screening, prompt })
    }

    /// What the checks depend on.
    pub fn recipe(&self) -> String {
        let Context { models, cheap, rules, .. } = self.context;
        json!([self.prompt.text, models.recipe(&[cheap]), self.screening.settings(), rules.most_words]).to_string()
    }

    /// `record` is the text that the statement was made from.
    pub async fn check(&self, stage: &str, statement: &Statement, record: &str) -> Result<(), Halt> {
        let Statement { claim, media, .. } = statement;
        let reject = |reason: Reason, why: &str| Err(reason.because(format!("\"{}\": {why}", claim.text)).into());
        let words = claim.text.split_whitespace().map(words_in).sum::<usize>() + media.len();
        if words > self.context.rules.most_words {
            return reject(Reason::TooLong, &format!("it has {}, counting each medium as one", count(words, "word")));
        }
        if let Some(time) = later_time(&claim.text, record, claim.language.as_deref(), claim.date) {
            return reject(Reason::LaterDay, &format!("it speaks of {time}, and is dated {}", claim.date));
        }
        // Whether a text stands alone is the model's to say, since the rules take every caption for a fragment.
        match self.screening.screen.flaw(&claim.text, claim.language.as_deref()) {
            Some((Flaw::NeedsMedia, _)) if !media.is_empty() => {}
            Some((Flaw::Fragment, _)) | None => {}
            Some((flaw, sign)) => return reject(flaw.into(), &sign),
        }
        let data = json!({"record": record, "claim": claim.text, "attached_media": statement.media_kinds()});
        let flags = ["gives_away_verdict", "refers_to_missing_media", "stands_alone", "same_language"];
        let schema = schema::object(flags.map(|name| (name, schema::flag())));
        let question = Question { stage, prompt: &self.prompt, data, attachments: Vec::new(), schema };
        let check: Check = self.context.models.ask(self.context.cheap, question, Ok).await?;
        let faults = [
            (check.gives_away_verdict, Reason::GivesAwayVerdict, "it hints at its verdict"),
            (check.refers_to_missing_media, Reason::NeedsMedia, "it speaks of a medium that it lacks"),
            (!check.stands_alone, Reason::Fragment, "it does not stand alone"),
            (!check.same_language, Reason::Junk, "it is not in the claim's own language"),
        ];
        let fault = faults.into_iter().find(|(holds, ..)| *holds);
        fault.map_or(Ok(()), |(_, reason, why)| reject(reason, &format!("{why}, says {}", self.context.cheap.name)))
    }
}

/// Scripts without spaces take about ten bytes for a word.
fn words_in(run: &str) -> usize {
    if run.len() > 60 { run.len() / 10 } else { 1 }
}
