//! Writes a release for other tools: as JSONL, in the official layouts, or as a predictions template.

pub mod hugging_face;
pub(super) mod lines;
pub mod lm_eval;
mod parquet;

use crate::base::Files;
use crate::base::csv::csv_row;
use crate::model::{Contents, Detail, Protocol, Release, Window};
use crate::{Error, Result, protocols};
pub use lines::{is_export, jsonl};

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
