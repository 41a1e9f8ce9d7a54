//! What the browser keeps of a review, so that a reload loses nothing.
//!
//! The bundle is too large for anything but IndexedDB. Answers go to local storage, which is written at once.

use claimbench_core::analysis::annotation::{Answers, Bundle, Round, reviewer_key};
use leptos::prelude::window;
use web_sys::{Blob, Storage};

use crate::database::Database;

/// The number is the version of all that is kept here.
const NAME: &str = "claimbench-review-1";
const BUNDLE: &str = "bundle";
const DATABASE: Database = Database { name: NAME, store: BUNDLE };

pub async fn bundle() -> Option<Blob> {
    DATABASE.get(BUNDLE).await
}

pub async fn keep_bundle(bundle: &Blob) -> bool {
    DATABASE.put(BUNDLE, bundle).await
}

/// Only this tab knows it, so that the next person at the browser starts from their own name.
pub fn reviewer(bundle: &Bundle) -> Option<String> {
    window().session_storage().ok()??.get_item(&format!("{NAME} {}", bundle.id)).ok()?.filter(|name| !name.is_empty())
}

pub fn keep_reviewer(bundle: &Bundle, name: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        let _ = storage.set_item(&format!("{NAME} {}", bundle.id), name);
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

/// An entry for each claim, so that two tabs do not overwrite each other's work.
fn entry(bundle: &Bundle, reviewer: &str, claim: &str) -> String {
    format!("{NAME} {} {claim} {}", bundle.id, reviewer_key(reviewer))
}

pub fn answers(bundle: &Bundle, reviewer: &str, claim: &str) -> Option<Answers> {
    serde_json::from_str(&storage()?.get_item(&entry(bundle, reviewer, claim)).ok()??).ok()
}

pub fn round(bundle: &Bundle, reviewer: &str) -> Round {
    let answers = bundle.items().filter_map(|(_, it)| Some((it.key.clone(), answers(bundle, reviewer, &it.key)?)));
    Round { reviewer: reviewer.to_owned(), answers: answers.collect() }
}

pub fn keep_answers(bundle: &Bundle, reviewer: &str, claim: &str, answers: &Answers) -> bool {
    let json = serde_json::to_string(answers).unwrap_or_default();
    storage().is_some_and(|storage| storage.set_item(&entry(bundle, reviewer, claim), &json).is_ok())
}

pub fn forget_answers(bundle: &Bundle, reviewer: &str) {
    if let Some(storage) = storage() {
        bundle.items().for_each(|(_, item)| drop(storage.remove_item(&entry(bundle, reviewer, &item.key))));
    }
}
