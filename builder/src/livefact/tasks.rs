//! The tasks that the stages put to models, and the model and prompt for each.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Item;
use crate::services::models::{Model, Models, Prompt, Question, Role, Tokens, tokens_in};
use crate::store::Halt;
use crate::system::console;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Context,
    ContextCheck,
    Decoys,
    Claims,
    Screen,
    Verdict,
    Blind,
    Names,
    Leftovers,
}

/// In the order of [`Task`]: the prompt's name and text, the stage that pays, and the role that answers.
const TASKS: [(&str, &str, &str, Role); 9] = [
    ("livefact/context", include_str!("../../data/prompts/livefact/context.md"), "claims", Role::Strong),
    ("livefact/context-check", include_str!("../../data/prompts/livefact/context-check.md"), "claims", Role::Cheap),
    ("livefact/decoys", include_str!("../../data/prompts/livefact/decoys.md"), "claims", Role::Strong),
    ("livefact/claims", include_str!("../../data/prompts/livefact/claims.md"), "claims", Role::Strong),
    ("livefact/screen", include_str!("../../data/prompts/livefact/screen.md"), "claims", Role::Cheap),
    ("livefact/verdict", include_str!("../../data/prompts/livefact/verdict.md"), "labels", Role::Verifier),
    ("livefact/blind", include_str!("../../data/prompts/livefact/blind.md"), "blind", Role::Verifier),
    ("livefact/names", include_str!("../../data/prompts/livefact/names.md"), "shift", Role::Strong),
    ("livefact/leftovers", include_str!("../../data/prompts/livefact/leftovers.md"), "shift", Role::Cheap),
];

/// A field that each of these tasks has, and that a maintainer's prompt for an earlier version would not explain.
const NEW_FIELDS: [(Task, &str); 4] = [
    (Task::Claims, "groups"),
    (Task::ContextCheck, "hinted"),
    (Task::Names, "contexts"),
    (Task::Leftovers, "stands_for"),
];

/// Gives the reply to a question's material.
pub type Script<'a> = &'a dyn Fn(Task, &Value) -> Option<Value>;

pub enum Tasks<'a> {
    /// For each task, its model and prompt.
    Models(&'a Models<'a>, Vec<(&'a Model, Prompt)>),
    /// The demo's replies were written beforehand, and pass the same checks. The text is what they are made from.
    Prepared(Script<'a>, &'a str),
}

impl<'a> Tasks<'a> {
    pub fn new(models: &'a Models<'a>) -> Result<Self> {
        let assigned = TASKS.iter().map(|&(name, text, _, role)| Ok((models.role(role)?, models.prompt(name, text)?)));
        let assigned: Vec<(&Model, Prompt)> = assigned.collect::<Result<_>>()?;
        for (task, field) in NEW_FIELDS {
            let (_, Prompt { name, text }) = &assigned[task as usize];
            if !text.contains(field) {
                console::warn(format!(
                    "your prompt {name}.md does not explain \"{field}\", so it may be for an earlier version and give \
                     poor replies. Write it anew from the built-in one, or remove it."
                ));
            }
        }
        Ok(Self::Models(models, assigned))
    }

    pub fn models(&self) -> Vec<&'a Model> {
        match self {
            Self::Models(_, assigned) => assigned.iter().map(|&(model, _)| model).collect(),
            Self::Prepared(..) => Vec::new(),
        }
    }

    /// Those that a stage asks.
    pub fn models_of(&self, stage: &str) -> Vec<&'a Model> {
        self.models().into_iter().zip(TASKS).filter(|(_, task)| task.2 == stage).map(|(model, _)| model).collect()
    }

    pub fn model(&self, task: Task) -> Option<&'a Model> {
        self.models().get(task as usize).copied()
    }

    /// What the replies to these tasks depend on.
    pub fn recipe(&self, asked: &[Task]) -> String {
        match self {
            Self::Models(models, assigned) => {
                let parts = asked.iter().map(|&task| &assigned[task as usize]);
                parts.map(|(model, prompt)| models.recipe(&[model]) + &prompt.text).collect()
            }
            Self::Prepared(_, text) => (*text).to_owned(),
        }
    }

    pub fn concurrency(&self) -> usize {
        if let Self::Models(models, _) = self { models.concurrency() } else { 1 }
    }

    pub fn is_dry_run(&self) -> bool {
        matches!(self, Self::Models(models, _) if models.is_dry_run())
    }

    /// The error of `accept` tells the model what to mend.
    pub async fn ask<R: DeserializeOwned, T>(
        &self,
        task: Task,
        data: Value,
        schema: Value,
        accept: impl Fn(R) -> Result<T, String>,
    ) -> Result<T, Halt> {
        let (name, _, stage, _) = TASKS[task as usize];
        match self {
            Self::Models(models, assigned) => {
                let (model, prompt) = &assigned[task as usize];
                models.ask(model, Question { stage, prompt, data, attachments: Vec::new(), schema }, accept).await
            }
            Self::Prepared(script, _) => {
                let reply = script(task, &data).and_then(|reply| serde_json::from_value(reply).ok());
                let answer = reply.ok_or_else(|| "there is none".to_owned()).and_then(accept);
                Ok(answer.map_err(|fault| anyhow!("the demo's reply to {name} cannot be used: {fault}: {data}"))?)
            }
        }
    }

    /// See [`Models::ask_ahead`].
    pub async fn ask_ahead<T>(&self, questions: impl Future<Output = Result<T, Halt>>) -> Result<(), Halt> {
        if let Self::Models(models, _) = self { models.ask_ahead(questions).await } else { Ok(()) }
    }

    /// For a dry run: adds calls with this many tokens of material and of reply to the estimate.
    pub fn add_estimate(&self, task: Task, calls: f64, material: u64, reply: u64) {
        /// The schema and the words around it.
        const FRAME: u64 = 200;
        if let Self::Models(models, assigned) = self {
            let (model, prompt) = &assigned[task as usize];
            let each = Tokens { input: tokens_in(&prompt.text) + FRAME + material, output: reply };
            models.add_estimate(TASKS[task as usize].2, model, calls, each);
        }
    }
}

/// Headlines as a model sees them, numbered from 1.
pub fn numbered(items: &[&Item]) -> Value {
    let shown = |(number, item): (usize, &&Item)| json!({"number": number, "date": item.time.date_naive(), "outlet": item.outlet, "title": item.title});
    (1..).zip(items).map(shown).collect()
}

pub fn numbers_of(items: &[&Item], is_wanted: impl Fn(&Item) -> bool) -> Vec<usize> {
    (1..).zip(items).filter(|(_, item)| is_wanted(item)).map(|(number, _)| number).collect()
}

/// The ids of the headlines that a model cited.
pub fn cited(numbers: &[i64], items: &[&Item]) -> Result<Vec<String>, String> {
    let id = |&number: &i64| {
        let item = usize::try_from(number).ok().and_then(|number| items.get(number.checked_sub(1)?));
        item.map(|item| item.id.clone()).ok_or_else(|| format!("there is no headline with the number {number}"))
    };
    Ok(numbers.iter().map(id).collect::<Result<std::collections::BTreeSet<_>, _>>()?.into_iter().collect())
}
