//! Writes the official LiveFact layout.

use serde_json::json;

use crate::Result;
use crate::base::Files;
use crate::base::json::json_bytes;
use crate::model::{Claim, Contents, Evidence, Mode, Release, Setting, Window};

/// The official layout has no place for a shifted set, so that is a second month of the same layout, in this folder.
pub const SHIFTED_FOLDER: &str = "shifted/";

/// A file for each window and mode that has gold.
pub fn files(contents: &Contents) -> Result<Files> {
    let (mut files, canary) = (Files::new(), contents.release.canary());
    for (window, mode) in Window::ALL.into_iter().flat_map(|window| Mode::ALL.map(|mode| (window, mode))) {
        let (mut originals, mut shifted) = (Vec::new(), Vec::new());
        for (claim, detail) in contents.rows() {
            let Some(label) = label(&contents.release, claim, mode, window) else { continue };
            let row = |text: &str, context: &Option<String>, title: &Option<String>, items: Option<&Vec<Evidence>>| {
                let evidence = items.map_or(&[][..], Vec::as_slice);
                json!({
                    "claim_id": claim.id, "event_id": claim.cluster, "claim": text, "context": context,
                    "event_title": title, "evidence": evidence, "evidence_count": evidence.len(), "label": label,
                    "canary": canary,
                })
            };
            let line = row(&detail.text, &detail.context, &detail.event_title, detail.evidence.get(&window));
            originals.extend(json_bytes(&line, false)?);
            if let Some(form) = &detail.shifted {
                let mut line = row(&form.text, &form.context, &form.event_title, form.evidence.get(&window));
                line["names"] = json!(form.names);
                shifted.extend(json_bytes(&line, false)?);
            }
        }
        for (folder, lines) in [("", originals), (SHIFTED_FOLDER, shifted)] {
            if !lines.is_empty() {
                files.push((format!("{folder}livefact_{}_{}.jsonl", window.offset(), mode.key()), lines));
            }
        }
    }
    Ok(files)
}

pub fn label(release: &Release, claim: &Claim, mode: Mode, window: Window) -> Option<String> {
    let position = claim.gold.labels_in(Setting { mode: Some(mode), window: Some(window), variant: None }).next()?;
    release.labels.get(usize::from(position)).map(|label| label.to_lowercase())
}
