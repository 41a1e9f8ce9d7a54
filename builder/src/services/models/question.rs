//! Questions whose replies are checked, and put again when they fail.

use anyhow::{Result, ensure};
use claimbench_core::base::phrases::{count, excerpt};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Ending, Model, Models, Part, Reply, Request, Turn, schema};
use crate::store::{Halt, Reason};
use crate::system::files;

/// With this many questions in a row, the fault is the model's settings, and going on would only cost money.
const MOST_UNUSABLE: u32 = 16;
pub(super) const FRAME: &str = include_str!("../../../data/prompts/frame.md");

/// What a model is told to do. It holds no data, so nothing in a page or headline can pose as part of it.
pub struct Prompt {
    /// Such as `veritas/rewrite`.
    pub name: &'static str,
    pub text: String,
}

pub struct Question<'a> {
    /// The stage that pays.
    pub stage: &'a str,
    pub prompt: &'a Prompt,
    /// A JSON object of what the model is to work on.
    pub data: Value,
    /// Pictures, and the texts that say which is which.
    pub attachments: Vec<Part>,
    pub schema: Value,
}

impl Question<'_> {
    pub(super) fn request(self) -> Request {
        let mut data = Map::from_iter([("task".to_owned(), self.prompt.name.into())]);
        data.extend(self.data.as_object().cloned().unwrap_or_default());
        let parts = self.attachments.into_iter().chain([Part::Text(format!("{:#}", Value::Object(data)))]);
        Request {
            instructions: Some(format!("{}\n\n{FRAME}{}", self.prompt.text, self.schema)),
            turns: vec![Turn::User(parts.collect())],
            schema: Some(self.schema),
            ..Request::default()
        }
    }
}

impl Models<'_> {
    /// `accept` gets a reply that keeps to the schema. Its error tells the model what to mend, without a full stop.
    ///
    /// A model that refuses or never gives a valid reply drops the record as `no_usable_reply`.
    pub async fn ask<R: DeserializeOwned, T>(
        &self,
        model: &Model,
        question: Question<'_>,
        accept: impl Fn(R) -> Result<T, String>,
    ) -> Result<T, Halt> {
        let (stage, schema, task) = (question.stage, question.schema.clone(), question.prompt.name);
        if let Some(prepared) = self.prepared {
            let reply = prepared(&model.name, task, &question.data).and_then(|it| serde_json::from_value(it).ok());
            let answer = reply.ok_or_else(|| format!("no reply to {task} is prepared")).and_then(accept);
            return answer.map_err(|fault| Reason::NoUsableReply.because(fault).into());
        }
        let (mut request, mut fault) = (question.request(), String::new());
        while request.attempt < self.roles.asks {
            let reply = self.chat(stage, model, &request).await?;
            let typed = |value| serde_json::from_value(value).map_err(|error| error.to_string());
            fault = match valid_value(&reply, &schema).and_then(typed).and_then(&accept) {
                Ok(answer) => {
                    model.unusable.set(0);
                    return Ok(answer);
                }
                Err(fault) => fault,
            };
            request.attempt += 1;
            if reply.ending == Ending::Done && reply.calls.is_empty() && !reply.text.trim().is_empty() {
                let complaint = format!("That reply cannot be used: {fault}. Reply again, with the JSON object alone.");
                request.turns.extend([Turn::Model(reply), Turn::User(vec![Part::Text(complaint)])]);
            }
        }
        let detail =
            format!("{} was asked {task} {}. At last {fault}", model.name, count(self.roles.asks as usize, "time"));
        if self.is_one_too_many(&model.unusable, MOST_UNUSABLE, &model.key_for(&request))? {
            self.ledger.stop(format!(
                "{MOST_UNUSABLE} questions in a row got no usable reply. {detail}. Check its max_tokens, reasoning and structured_output"
            ));
        }
        Err(Reason::NoUsableReply.because(detail).into())
    }

    /// The file `<name>.md` in the maintainer's folder, if it is there, and else the built-in text.
    pub fn prompt(&self, name: &'static str, built_in: &str) -> Result<Prompt> {
        let built_in = Prompt { name, text: built_in.trim().to_owned() };
        let Some(folder) = &self.roles.prompts else { return Ok(built_in) };
        ensure!(folder.is_dir(), "{}: there is no such folder. Check `prompts` under [roles].", folder.display());
        let Some(path) = Some(folder.join(format!("{name}.md"))).filter(|it| it.exists()) else { return Ok(built_in) };
        let text = files::read_text(&path)?.trim().to_owned();
        ensure!(!text.is_empty(), "{}: the prompt is empty. Write one, or remove the file.", path.display());
        Ok(Prompt { name, text })
    }
}

pub(super) fn valid_value(reply: &Reply, schema: &Value) -> Result<Value, String> {
    match reply.ending {
        Ending::Refused => return Err(format!("it refused: {}", excerpt(&reply.text, 200))),
        Ending::CutOff => return Err("the reply was cut off by max_tokens".to_owned()),
        Ending::Done => {}
    }
    let mut value = object_in(&reply.text).ok_or("the reply is not one JSON object")?;
    schema::check(&mut value, schema, "the reply").map(|()| value)
}

/// Servers that cannot enforce a schema let through thoughts, a code fence or a word of introduction.
///
/// A reply with two objects is not read: one of them may be quoted from a page.
fn object_in(text: &str) -> Option<Value> {
    let text = text.trim();
    let answer = text.split_once("</think>").filter(|_| !text.starts_with('{')).map_or(text, |(_, answer)| answer);
    serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_is_read_only_if_it_holds_one_object() {
        for text in ["{\"a\": 1}", "```json\n{\"a\": 1}\n```", "<think>{\"a\": 2}?</think> Here it is: {\"a\": 1}"] {
            assert_eq!(object_in(text), Some(json!({"a": 1})), "{text}");
        }
        assert_eq!(object_in(r#"{"a": "</think>{}"}"#), Some(json!({"a": "</think>{}"})));
        for text in ["", "} {", "{\"a\": 1", "The page says {\"a\": 2}. I say {\"a\": 1}"] {
            assert_eq!(object_in(text), None, "{text}");
        }
    }
}
