//! A release as a Hugging Face dataset: one Parquet file and its card.

use serde_json::{Value, json};

use super::{lines, parquet};
use crate::base::Files;
use crate::base::phrases::{count, grouped};
use crate::formats::responsible_use;
use crate::model::{Contents, Release};
use crate::{Error, Result};

const DATA_FILE: &str = "data/test.parquet";

pub fn files(contents: &Contents) -> Result<Files> {
    let rows = Vec::from_iter(lines::all(contents)?.map(Value::Object));
    let data = parquet::write(&rows, &lines::MAPS).map_err(Error::new)?;
    Ok(vec![("README.md".into(), card(&contents.release).into()), (DATA_FILE.into(), data)])
}

/// Names and notices come from users' files, and must not become markup.
fn plain(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| "\\`*_[]<>&#|~$".contains(c).then_some('\\').into_iter().chain([c]));
    String::from_iter(escaped).replace(['\r', '\n'], " ")
}

fn list(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {}\n", plain(&line))).collect()
}

fn card(release: &Release) -> String {
    let manifest = &release.manifest;
    let name = release.revision().map_or(manifest.id.clone(), |revision| format!("{}@{revision}", manifest.id));
    let (claims, protocol, title) = (count(manifest.counts.claims, "claim"), release.protocol(), json!(manifest.id));
    let grade = manifest.grade.iter().map(|grade| grade.describe());
    let facts = list([manifest.labels_from.statement.clone()].into_iter().chain(grade).chain(manifest.notices.clone()));
    let classes = list(manifest.counts.classes.iter().map(|(class, claims)| format!("{class}: {}", grouped(*claims))));
    let sources = manifest.sources.iter().map(|source| {
        let declared = if source.redistributable { "declared" } else { "not declared" };
        format!(
            "{}: {}, {declared} redistributable",
            source.name,
            source.licence.as_deref().unwrap_or("no licence stated")
        )
    });
    let sources = list(sources.chain(["Claims, ratings and headlines belong to their publishers.".to_owned()]));
    let topics = ["Limitations", "Biases", "Personal information", "Intended use", "Social impact"];
    let uses = topics.into_iter().zip(responsible_use::fields(release));
    let uses = list(uses.map(|(topic, (_, text))| format!("{topic}: {}", text.as_str().unwrap_or_default())));
    let (canary, maps) = (plain(&release.canary()), lines::MAPS.map(|name| format!("`{name}`")).join(", "));
    format!(
        "---\npretty_name: {title}\nlicense: other\ntask_categories:\n- text-classification\n\
         tags:\n- fact-checking\n- benchmark\n- claimbench\n\
         configs:\n- config_name: default\n  data_files:\n  - split: test\n    path: {DATA_FILE}\n---\n\n\
         # {}\n\n`{name}` is a fact-checking benchmark of {claims}, for the `{protocol}` protocol. Many of its claims \
         are false.\n\n{facts}\n## Classes\n\n{classes}\n## Use\n\n\
         ```python\nfrom datasets import load_dataset\n\nclaims = load_dataset(\"PATH_OR_REPOSITORY\", split=\"test\")\n```\n\n\
         A row holds a claim with its gold, and most columns can give the gold away. `claimbench prompts {DATA_FILE}` \
         writes what a model may see, and `claimbench score {DATA_FILE} predictions.csv` scores its answers.\n\n\
         Images and videos are named, not included. Where they occur, {maps} hold JSON. The first row's `claimbench` \
         describes the release.\n\n## Responsible use\n\n{uses}\n## Licences\n\n{sources}\n{canary}\n",
        plain(&manifest.id)
    )
}
