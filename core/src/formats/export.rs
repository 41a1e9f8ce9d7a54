//! Writes a release for other tools: as JSONL, in the official layouts, or as a predictions template.

use serde_json::{Map, Value, json};

use crate::base::Files;
use crate::base::csv::csv_row;
use crate::base::json::json_bytes;
use crate::model::fields::listed;
use crate::model::{Contents, Detail, Protocol, Release, Window};
use crate::{Error, Result, protocols};

/// The fields that are true or false.
const FLAGS: [&str; 3] = ["rectified", "contradicts_publisher", "longitudinal"];

/// A claim a line, with everything known about it.
pub fn jsonl(contents: &Contents) -> Result<Vec<u8>> {
    let (definition, mut lines) = (protocols::of(&contents.release), Vec::new());
    let is_fever = contents.release.manifest.is_in_layout(protocols::labels::fever::NAME);
    for (claim, detail) in contents.rows() {
        let mut line = Map::from_iter([("id".into(), json!(claim.id)), ("text".into(), json!(detail.text))]);
        line.insert("date".into(), json!(claim.date));
        // A FEVER file is known by its first line, whose claim may have none.
        line.extend(is_fever.then(|| ("sentences".into(), json!([]))));
        line.extend(definition.features().export_keys.iter().map(|&key| (key.into(), Value::Null)));
        line.extend(claim.fields.iter().filter(|(name, _)| !["id", "text"].contains(&name.as_str())).map(
            |(name, value)| {
                let flag = value.parse().ok().filter(|_| FLAGS.contains(&name.as_str()));
                (
                    name.clone(),
                    flag.map(Value::Bool).or_else(|| listed(value).map(Value::from)).unwrap_or_else(|| json!(value)),
                )
            },
        ));
        line.extend(claim.cluster.iter().map(|cluster| ("cluster".into(), json!(cluster))));
        line.extend(json!(detail).as_object().cloned().unwrap_or_default());
        line.extend(definition.gold(&contents.release, claim).as_object().cloned().unwrap_or_default());
        line.extend(contents.release.manifest.canary.iter().map(|canary| ("canary".into(), json!(canary))));
        lines.extend(json_bytes(&line, false)?);
    }
    Ok(lines)
}

/// In the official layout of a protocol, which must be the release's own.
pub fn official(contents: &Contents, protocol: Protocol) -> Result<Files> {
    let release = &contents.release;
    let files = (release.manifest.protocol == protocol).then(|| protocols::named(protocol).export(contents));
    files.flatten().unwrap_or_else(|| {
        let cause =
            format!("{} is a {} release, which has no {} gold", release.id(), release.protocol(), protocol.key());
        Err(Error::new(cause).remedy("Export it as jsonl, or in its own protocol's layout."))
    })
}

/// A CSV with a row for each expected answer, an empty `prediction` column and no gold.
pub fn template(release: &Release, details: &[Detail]) -> String {
    let features = protocols::of(release).features();
    let header =
        ["id"].into_iter().chain(features.has_windows.then_some("window")).chain(["date", "claim", "prediction"]);
    // With a byte order mark, Excel shows every script correctly.
    let (mut csv, settings) = (format!("\u{feff}{}", csv_row(header)), features.settings());
    for (claim, detail) in release.claims.iter().zip(details) {
        let date = claim.date.map(|date| date.to_string()).unwrap_or_default();
        for setting in settings.iter().filter(|&&setting| claim.gold.is_asked_in(setting)) {
            let key = [claim.id.as_str()].into_iter().chain(setting.window.map(Window::key));
            csv += &csv_row(key.chain([date.as_str(), &detail.text, ""]));
        }
    }
    csv
}
