//! A release as a task folder for lm-eval's `--include_path`.

use serde_json::json;

use super::lines;
use crate::base::Files;
use crate::base::json::json_bytes;
use crate::base::phrases::count;
use crate::formats::prompts::{Plan, Sampling};
use crate::model::Contents;
use crate::protocols::metric::Direction;
use crate::protocols::{self, Pictures, Prompt};
use crate::{Error, Release, Result};

const HOOKS: &str = include_str!("../../../data/lm_eval_task.py");

pub fn task_name(release: &Release) -> String {
    format!("claimbench_{}", release.id().to_lowercase().replace('-', "_"))
}

pub fn files(contents: &Contents) -> Result<Files> {
    let (release, no_pictures, mut prompts) = (&contents.release, Pictures::default(), Vec::new());
    let with_media = release.claims.iter().filter_map(|claim| claim.gold.veritas()).filter(|it| !it.media.is_empty());
    if let claims @ 1.. = with_media.count() {
        let cause = format!("{} has {} with media, and the task is text only", release.id(), count(claims, "claim"));
        return Err(Error::new(cause).remedy("Add --where media=text, or use the task for Inspect."));
    }
    let canary = release.canary();
    for question in Plan::default().questions(contents)? {
        let mut line = json!({"claim_id": release.claims[question.claim].id});
        if let Some((window, variant)) = question.setting.window.zip(question.setting.variant) {
            (line["window"], line["variant"]) = (window.key().into(), variant.key().into());
        }
        (line["prompt"], line["canary"]) = (Prompt::new(contents, question, &no_pictures).text.into(), json!(canary));
        prompts.extend(json_bytes(&line, false)?);
    }
    let metrics = protocols::of(release).headline_metrics().into_iter();
    let metrics = metrics.map(|metric| (metric.key(), metric.direction == Direction::HigherIsBetter));
    let metrics = Vec::from_iter(metrics.chain([("answered".to_owned(), true)]));
    let entry = |(key, is_higher_better): &(String, bool)| {
        let function = key.replace('.', "__");
        format!(
            "- metric: {key}\n  aggregation: !function task.of_{function}\n  higher_is_better: {is_higher_better}\n"
        )
    };
    let (name, tokens) = (task_name(release), Sampling::of(release.manifest.protocol, false).max_tokens);
    let task = format!(
        "# {canary}\ntask: {name}\ncustom_dataset: !function task.load\ntest_split: test\n\
         output_type: generate_until\ndoc_to_text: prompt\ndoc_to_target: !function task.no_target\nnum_fewshot: 0\n\
         generation_kwargs:\n  until: []\n  do_sample: false\n  temperature: 0.0\n  max_gen_toks: {tokens}\n\
         process_results: !function task.collect\nmetric_list:\n{}metadata:\n  version: 1\n",
        String::from_iter(metrics.iter().map(entry))
    );
    Ok(vec![
        (format!("{name}.yaml"), task.into()),
        ("task.py".into(), HOOKS.into()),
        ("metrics.json".into(), json_bytes(&Vec::from_iter(metrics.iter().map(|(key, _)| key)), false)?),
        ("prompts.jsonl".into(), prompts),
        ("release.jsonl".into(), lines::jsonl(contents)?),
    ])
}
