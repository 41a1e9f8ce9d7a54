//! A model scores a run's evidence: the share of the reference's facts that it supports, which is Ev2R's recall.

use anyhow::Result;
use claimbench_core::base::digest;
use claimbench_core::formats::evidence_scores::{FORMAT, JUDGE, evidence_hash};
use claimbench_core::model::{Contents, Detail, Run};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::services::models::{Model, Models, Prompt, Question, Tokens, schema, tokens_in};
use crate::store::Halt;
use crate::system::{interrupt, progress};

const STAGE: &str = "judge";
const MOST_FACTS: usize = 12;
/// For an estimate: the schema and the words around it, and a reply.
const FRAME_TOKENS: u64 = 200;
const REPLY_TOKENS: u64 = 250;

pub struct Judge<'a> {
    models: &'a Models<'a>,
    model: &'a Model,
    facts: Prompt,
    support: Prompt,
}

/// One line of the file of scores.
#[derive(Serialize)]
pub struct Judgement {
    format: u32,
    run: String,
    id: String,
    evidence_score: Option<f64>,
    pub status: Status,
    scorer: String,
    evidence_hash: String,
    facts: Vec<Fact>,
    /// Why it is pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Judged,
    NoEvidence,
    NoReference,
    Pending,
}

#[derive(Serialize)]
struct Fact {
    fact: String,
    supported: bool,
    reason: String,
}

#[derive(Deserialize)]
struct Listed<T> {
    facts: Vec<T>,
}

#[derive(Deserialize)]
struct Finding {
    number: i64,
    reason: String,
    supported: bool,
}

impl<'a> Judge<'a> {
    pub fn new(models: &'a Models<'a>, model: &'a Model) -> Result<Self> {
        let facts = models.prompt("judge/facts", include_str!("../../data/prompts/judge/facts.md"))?;
        let support = models.prompt("judge/support", include_str!("../../data/prompts/judge/support.md"))?;
        Ok(Self { models, model, facts, support })
    }

    /// Other prompts give other scores, so they are part of the name.
    pub fn name(&self) -> String {
        let prompts = digest::of_parts([&self.facts.text, &self.support.text]);
        format!("{JUDGE}{}@{}", self.model.id, digest::hex(&prompts[..3]))
    }

    /// For each run, the claims that it has a row for, in the release's order.
    pub fn judge(&self, contents: &Contents, runs: &[Run]) -> Result<Vec<Judgement>> {
        let cases = runs.iter().flat_map(|run| run.evidence_texts().map(move |(claim, text)| (run, claim, text)));
        let (cases, scorer) = (Vec::from_iter(cases), &self.name());
        let progress = progress::logged(indicatif::ProgressBar::new(cases.len() as u64).with_prefix(STAGE));
        let work = cases.iter().enumerate().map(|(at, &(run, claim, evidence))| async move {
            let (status, facts, cause) = match self.examine(&contents.details[claim], evidence).await {
                Ok((status, facts)) => (status, facts, None),
                Err(Halt::Stop(error)) => return Err(error),
                Err(Halt::Pending(cause)) => (Status::Pending, Vec::new(), Some(cause)),
                Err(Halt::Drop(rejection)) => (Status::Pending, Vec::new(), Some(rejection.detail)),
            };
            let evidence_score = match status {
                Status::Judged => Some(facts.iter().filter(|it| it.supported).count() as f64 / facts.len() as f64),
                Status::NoEvidence => Some(0.0),
                Status::NoReference | Status::Pending => None,
            };
            let (run, id) = (run.name().to_owned(), contents.release.claims()[claim].id.clone());
            let (scorer, evidence_hash) = (scorer.clone(), evidence_hash(evidence));
            Ok((at, Judgement { format: FORMAT, run, id, evidence_score, status, scorer, evidence_hash, facts, cause }))
        });
        let mut judged = Vec::new();
        let ended = interrupt::for_each_unordered(work, self.models.concurrency(), |judgement| {
            progress.inc(1);
            judgement.map(|judgement| judged.push(judgement))
        });
        progress.finish_and_clear();
        judged.sort_by_key(|&(at, _)| at);
        ended.map(|()| judged.into_iter().map(|(_, judgement)| judgement).collect())
    }

    async fn examine(&self, detail: &Detail, evidence: &str) -> Result<(Status, Vec<Fact>), Halt> {
        let reference = detail.reference();
        if reference.is_empty() || evidence.is_empty() {
            return Ok((if reference.is_empty() { Status::NoReference } else { Status::NoEvidence }, Vec::new()));
        }
        let estimate = |prompt: &Prompt, material: u64| {
            let input = tokens_in(&prompt.text) + FRAME_TOKENS + tokens_in(&detail.text) + material;
            if self.models.is_dry_run() {
                self.models.add_estimate(STAGE, self.model, 1.0, Tokens { input, output: REPLY_TOKENS });
            }
        };
        let estimate_support = |_: &Halt| estimate(&self.support, tokens_in(evidence) + REPLY_TOKENS);
        let facts = self.facts_of(&detail.text, &reference).await;
        let facts =
            facts.inspect_err(|_| estimate(&self.facts, tokens_in(&reference))).inspect_err(estimate_support)?;
        Ok((Status::Judged, self.check(&detail.text, facts, evidence).await.inspect_err(estimate_support)?))
    }

    /// The run has no part in this question, so every run is held to the same facts.
    async fn facts_of(&self, claim: &str, reference: &str) -> Result<Vec<String>, Halt> {
        let shape = schema::object([("facts", schema::list_of(schema::text(), 1..=MOST_FACTS))]);
        let accept = |Listed::<String> { facts }| {
            let is_valid = (1..=MOST_FACTS).contains(&facts.len()) && facts.iter().all(|it| !it.trim().is_empty());
            if is_valid { Ok(facts) } else { Err(format!("it must have 1 to {MOST_FACTS} facts, and no empty one")) }
        };
        let data = json!({"claim": claim, "reference": reference});
        self.models.ask(self.model, question(&self.facts, data, shape), accept).await
    }

    async fn check(&self, claim: &str, facts: Vec<String>, evidence: &str) -> Result<Vec<Fact>, Halt> {
        let (number, total) = (json!({"type": "integer"}), facts.len());
        let finding = schema::object([("number", number), ("reason", schema::text()), ("supported", schema::flag())]);
        let shape = schema::object([("facts", schema::list_of(finding, total..=total))]);
        let accept = |Listed::<Finding> { facts: mut findings }| {
            findings.sort_by_key(|finding| finding.number);
            let is_whole = findings.iter().map(|finding| finding.number).eq(1..=total as i64);
            if is_whole { Ok(findings) } else { Err(format!("it must have each number from 1 to {total} once")) }
        };
        let numbered =
            Value::from_iter((1..).zip(&facts).map(|(number, fact)| json!({"number": number, "fact": fact})));
        let data = json!({"claim": claim, "facts": numbered, "evidence": evidence});
        let findings = self.models.ask(self.model, question(&self.support, data, shape), accept).await?;
        let fact = |(fact, Finding { reason, supported, .. })| Fact { fact, supported, reason };
        Ok(facts.into_iter().zip(findings).map(fact).collect())
    }
}

fn question(prompt: &Prompt, data: Value, schema: Value) -> Question<'_> {
    Question { stage: STAGE, prompt, data, attachments: Vec::new(), schema }
}
