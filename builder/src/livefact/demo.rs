//! A fictional month. The pipeline is the real one, and replies that were written beforehand stand in for the models'.

use anyhow::{Context, Result};
use chrono::{NaiveDate, TimeDelta, Utc};
use claimbench_core::Input;
use claimbench_core::model::{Origin, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use super::labels::VERDICTS;
use super::{Plan, Settings, Task, Tasks};
use crate::pipeline::{Built, RELEASE};
use crate::sources::{Licences, Location};
use crate::store::{Corrections, Store};

const MONTH: &str = include_str!("../../data/demo/month.toml");

#[derive(Deserialize)]
struct Month {
    outlets: Vec<String>,
    event: Vec<Story>,
}

#[derive(Deserialize)]
struct Story {
    day: NaiveDate,
    /// Each with its distance in days.
    headlines: Vec<(i64, String)>,
    context: String,
    /// Each with the position of the first headline that settles it.
    real: Vec<(usize, String)>,
    fake: Vec<(usize, String)>,
    ambiguous: Vec<String>,
    /// Kind, name and invented name.
    names: Vec<[String; 3]>,
}

pub fn build(source: Source, store: &Store) -> Result<Built> {
    let month: Month = toml::from_str(MONTH).context("the demo's month is damaged")?;
    let plan = Plan {
        news: vec![Location::of_files(source, vec![Input::from_bytes("demo/headlines.jsonl", month.archive())])],
        search: None,
        period: None,
        until: RELEASE,
        seed: 0,
        is_offline: true,
        allows_pending: false,
        corrections: Corrections::default(),
        origin: Origin::Demo,
        now: Utc::now(),
        settings: &Settings { claims_per_label: 1, ..Settings::default() },
        licences: &Licences::default(),
    };
    let script = |task, data: &Value| month.reply(task, data);
    Ok(super::run(&plan, store, None, Some(&Tasks::Prepared(&script, MONTH)))?.0)
}

impl Month {
    fn archive(&self) -> String {
        let mut lines = String::new();
        for (number, story) in self.event.iter().enumerate() {
            for (position, (distance, title)) in story.headlines.iter().enumerate() {
                let outlet = &self.outlets[(number + position) % self.outlets.len()];
                let link = format!("https://{}.example/{number}-{position}", outlet.to_lowercase().replace(' ', ""));
                let day = story.day + TimeDelta::days(*distance);
                let time = format!("{day}T{:02}:{:02}:00Z", 9 + position, (7 * number + 11 * position) % 60);
                lines += &format!("{}\n", json!({"title": title, "link": link, "source": outlet, "date": time}));
            }
        }
        lines
    }

    fn reply(&self, task: Task, data: &Value) -> Option<Value> {
        let of_event = || self.event.iter().find(|it| it.headlines.iter().any(|(_, title)| data["event"] == *title));
        // Empty if the question does not show that headline.
        let number = |story: &Story, position: usize| -> Vec<&Value> {
            let shown = data["headlines"].as_array().into_iter().flatten();
            shown.filter(|it| it["title"] == story.headlines[position].1).map(|it| &it["number"]).collect()
        };
        Some(match task {
            Task::Context => json!({"context": of_event()?.context}),
            Task::ContextCheck => json!({"reasoning": "", "hinted": [], "reveals_later_news": false}),
            Task::Decoys => {
                let story = of_event()?;
                let own = Vec::from_iter((0..story.headlines.len()).flat_map(|position| number(story, position)));
                let shown = data["headlines"].as_array()?.iter().map(|headline| &headline["number"]);
                let others = Vec::from_iter(shown.filter(|number| !own.contains(number)));
                json!({"off_topic": others, "invented": [{"beside": own.first()?, "title": "More news"}]})
            }
            Task::Claims => {
                let story = of_event()?;
                let ((one, real), (other, fake)) = (story.real.first()?, story.fake.first()?);
                let evidence = [number(story, *one), number(story, *other)].concat();
                // Code draws which of a set's two facts is Real, so each offers both of the story's claims.
                let fact = json!({"evidence": evidence, "true": real, "false": fake});
                let open =
                    json!({"evidence": data["groups"][1]["from"], "true": story.ambiguous.first()?, "false": fake});
                json!({"groups": [{"facts": [fact, fact]}, {"facts": [open]}]})
            }
            Task::Screen => {
                let rating = |claim: &Value| json!({"number": claim["number"], "needs_no_news": false, "clashes_with": [], "real": 33, "fake": 33, "ambiguous": 33});
                json!({"claims": Value::from_iter(data["claims"].as_array()?.iter().map(rating))})
            }
            // No model guesses, so the data card gives no figure.
            Task::Blind => json!({"guess": "Ambiguous"}),
            Task::Verdict => {
                let lists = self.event.iter().flat_map(|it| [(it, &it.real, VERDICTS[0]), (it, &it.fake, VERDICTS[1])]);
                let settled = lists.into_iter().find_map(|(story, claims, verdict)| {
                    let (position, _) = claims.iter().find(|(_, text)| data["claim"] == *text)?;
                    Some((number(story, *position), verdict)).filter(|(evidence, _)| !evidence.is_empty())
                });
                let (evidence, verdict) = settled.unwrap_or((Vec::new(), VERDICTS[2]));
                json!({"reasoning": "", "evidence": evidence, "verdict": verdict})
            }
            Task::Names => {
                let texts = data["texts"].as_array()?;
                let story = self.event.iter().find(|it| texts.contains(&json!(it.context)))?;
                let entity = |[kind, name, new]: &[String; 3]| json!({"name": name, "kind": kind, "invented": new, "other_forms": []});
                json!({"entities": Value::from_iter(story.names.iter().map(entity))})
            }
            Task::Leftovers => json!({"real_names": []}),
        })
    }
}
