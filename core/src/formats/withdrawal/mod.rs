//! Takes a claim's text and media out of a revision, whose manifest and name stay as they are.
//!
//! A file that this changes begins with a seal: a hash of its new content and of the hash that the manifest lists.
//! So a reader needs no further file to tell it from a damaged one. Anyone can make a seal, though: only amending an
//! earlier copy again, which gives the same bytes, shows that nothing else was changed on purpose.

mod copies;
mod fields;
mod fingerprint;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::stored::{self, AUDIT_FILE, GOLD_FILE, THUMBNAIL_FOLDER, damaged, shard_path};
use crate::base::json::json_bytes;
use crate::base::{Files, digest};
use crate::model::{Detail, Manifest, Origin, Protocol, Shifted};
use crate::{Input, Result};
pub use copies::{add_copies, is_withdrawn};
pub use fingerprint::{Fingerprint, Words};

const NOTICE_START: &str = "[This claim was withdrawn: ";
const SEAL_START: &str = "{\"withdrawal_seal\":\"";
const TOMBSTONE: &[u8] = b"{\"withdrawn\":true}";
/// The audit's checks whose messages quote claims, headlines or names.
const QUOTING_CHECKS: [&str; 4] = ["near_duplicates", "word_predicts_label", "late_evidence", "real_names_in_shifted"];

/// An entry of the index.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Withdrawal {
    pub claim: String,
    pub reason: String,
    /// Those that held the claim when it was withdrawn.
    pub releases: BTreeSet<String>,
    /// Our own ids mean one claim in every release, also in later ones. An imported `17` does not.
    pub is_own_id: bool,
    /// The SHA-256 of each of its media, whose thumbnails go even where another claim shows them.
    pub media: BTreeSet<String>,
    /// Of each wording that it had.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub fingerprints: BTreeSet<Fingerprint>,
    /// Hashes of texts that share its review or id and are known to be other claims.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub spared: BTreeSet<String>,
    /// It was found to repeat a withdrawn claim. The id then counts only together with the wording.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    /// False in an index of format 1, whose withdrawals left `gold.json` as it was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clears_fields: bool,
}

impl Withdrawal {
    pub fn applies_to(&self, manifest: &Manifest) -> bool {
        self.releases.contains(&manifest.id) || self.is_own_id && manifest.origin != Origin::Imported
    }

    fn covers(&self, manifest: &Manifest, id: &str, text: &str) -> bool {
        let has_wording = || self.fingerprints.iter().any(|own| own.text == Words::of(text).hash());
        self.claim == id && self.applies_to(manifest) && (!self.is_copy || has_wording())
    }

    fn row(&self, was_shifted: bool) -> Value {
        let text = format!("{NOTICE_START}{}]", self.reason);
        // A run is scored on every claim of a variant, so the shifted one must still be asked about.
        let shifted = was_shifted.then(|| Shifted { text: text.clone(), ..Shifted::default() });
        let mut row = json!({"id": self.claim, "text": text});
        if let Some(shifted) = shifted {
            row["shifted"] = json!(shifted);
        }
        row
    }
}

/// Why a claim was withdrawn, if its text is the notice.
pub fn reason(detail: &Detail) -> Option<&str> {
    detail.text.strip_prefix(NOTICE_START)?.strip_suffix(']')
}

pub fn is_sealed(bytes: &[u8]) -> bool {
    bytes.starts_with(SEAL_START.as_bytes())
}

/// `content` is a JSON object with at least one member, and stays one.
fn sealed(listed_hash: &str, content: &[u8]) -> Vec<u8> {
    let seal = digest::hex(&digest::of_parts([listed_hash.as_bytes(), content]));
    [format!("{SEAL_START}{seal}\",").as_bytes(), &content[1..]].concat()
}

/// The content of a sealed file, if the seal is whole.
pub(super) fn unsealed(manifest: &Manifest, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let content = [b"{", bytes.get(SEAL_START.len() + 64 + "\",".len()..)?].concat();
    let may_change = path.starts_with("claims/")
        || path == AUDIT_FILE
        || path == GOLD_FILE && has_free_fields(manifest)
        || path.starts_with(THUMBNAIL_FOLDER) && content == TOMBSTONE;
    (may_change && sealed(manifest.files.get(path)?, &content) == bytes).then_some(content)
}

/// Only a table of labels brings fields of its own. The others' are language, publisher and flags.
pub fn has_free_fields(manifest: &Manifest) -> bool {
    match manifest.protocol {
        Protocol::Labels => true,
        Protocol::Veritas | Protocol::Livefact => false,
    }
}

/// The files that must replace a revision's for these withdrawals to hold. None if they hold already.
///
/// Write them in this order: once a shard is amended, nothing tells which thumbnails were its claim's.
pub fn amend(manifest: &Manifest, withdrawals: &[Withdrawal], file: &dyn Fn(&str) -> Input) -> Result<Files> {
    let mut amended = Files::new();
    if withdrawals.is_empty() {
        return Ok(amended);
    }
    let of_row = |row: &Value| {
        let (id, text) = (row["id"].as_str()?, row["text"].as_str()?);
        let covering = withdrawals.iter().filter(|it| it.covers(manifest, id, text));
        covering.min_by_key(|it| it.is_copy)
    };
    let is_down = |medium: &Value| {
        medium["sha256"].as_str().is_some_and(|hash| withdrawals.iter().any(|it| it.media.contains(hash)))
    };
    let mut edit = |path: &str, change: &mut dyn FnMut(&mut Value)| -> Result<()> {
        let input = file(path);
        let bytes = input.named(|| stored::checked(manifest, path, &input))?;
        let before: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(error).in_file(input.name()))?;
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            amended.push((path.to_owned(), sealed(&manifest.files[path], &json_bytes(&after, false)?)));
        }
        Ok(())
    };
    let (mut thumbnails, mut ids, mut positions, mut position) = (BTreeSet::new(), Vec::new(), BTreeSet::new(), 0);
    for shard in 0..manifest.counts.claims.div_ceil(manifest.claims_per_shard) {
        edit(&shard_path(shard), &mut |shard| {
            for row in items(shard, "claims") {
                let withdrawal = of_row(row);
                let media = row.get_mut("media_files").and_then(Value::as_object_mut);
                for medium in media.into_iter().flat_map(|media| media.values_mut()) {
                    if withdrawal.is_some() || is_down(medium) {
                        let path = medium.as_object_mut().and_then(|medium| medium.shift_remove("thumbnail"));
                        thumbnails.extend(path.as_ref().and_then(Value::as_str).map(str::to_owned));
                    }
                }
                if let Some(withdrawal) = withdrawal {
                    *row = withdrawal.row(row.get("shifted").is_some());
                }
                let is_notice = row["text"].as_str().is_some_and(|text| text.starts_with(NOTICE_START));
                for own in
                    withdrawals.iter().filter(|it| is_notice && row["id"] == *it.claim && it.applies_to(manifest))
                {
                    ids.push(row["id"].clone());
                    positions.extend(own.clears_fields.then_some(position));
                }
                position += 1;
            }
        })?;
    }
    if has_free_fields(manifest) {
        let texts = Vec::from_iter(withdrawals.iter().flat_map(|it| &it.fingerprints));
        edit(GOLD_FILE, &mut |gold| fields::clear(gold, &positions, &texts))?;
    }
    if manifest.files.contains_key(AUDIT_FILE) {
        edit(AUDIT_FILE, &mut |audit| {
            for finding in items(audit, "findings") {
                let quotes = QUOTING_CHECKS.iter().any(|check| finding["check"] == *check);
                if quotes && items(finding, "claims").any(|id| ids.contains(id)) {
                    finding["message"] = json!("The message is left out, as one of these claims was withdrawn.");
                }
            }
        })?;
    }
    let listed = manifest.files.iter().filter(|(path, _)| path.starts_with(THUMBNAIL_FOLDER));
    let tombstones = listed.filter(|(path, _)| thumbnails.contains(*path));
    Ok(tombstones.map(|(path, hash)| (path.clone(), sealed(hash, TOMBSTONE))).chain(amended).collect())
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
