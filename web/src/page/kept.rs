//! What the browser keeps of the visitor's runs and gold, so that a reload loses nothing.
//!
//! Each run has records of its own, so that two tabs do not overwrite each other's work.

use claimbench_web::{Request, Upload, UploadId};
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;

use crate::database::Database;
use crate::local::Local;
use crate::{Site, client, transfer};

/// A run's record is its [`Upload`] as JSON. Its files are `[path, file]` pairs, and so are the gold's.
const WORK: Database = Database { name: "claimbench-work-1", store: "work" };
const GOLD: &str = "gold";
/// An official archive has gigabytes of media, which a browser would take minutes to copy.
const MOST_BYTES: f64 = 250e6;
const UNREADABLE: &str = "A run that this browser kept cannot be read, so it is not scored. Add its file again.";

fn files_key(id: UploadId) -> String {
    format!("files {id}")
}

fn run_key(id: UploadId) -> String {
    format!("run {id}")
}

fn note_unkept(site: Site, names: String) {
    site.unkept.update(|unkept| unkept.extend((!unkept.contains(&names)).then_some(names)));
}

fn put(site: Site, key: String, value: JsValue, files: &Array) {
    let (fits, names) = (transfer::size(files) <= MOST_BYTES, transfer::names(files));
    spawn_local(async move {
        if !(fits && WORK.put(&key, &value).await) {
            WORK.delete(&key).await;
            note_unkept(site, names);
        }
    });
}

pub fn keep_files(site: Site, id: UploadId, files: &Array) {
    site.files.update_value(|held| _ = held.insert(id, files.clone()));
    put(site, files_key(id), files.into(), files);
}

pub fn keep_gold(site: Site, files: &Array, local: &Local) {
    put(site, GOLD.into(), Array::of2(&serde_json::to_string(local).unwrap_or_default().into(), files).into(), files);
}

/// Hands the worker what was kept, and from then on keeps each change to the runs.
pub async fn restore(site: Site) {
    let (mut uploads, mut has_unreadable) = (Vec::new(), false);
    'runs: for json in WORK.values().await.iter().filter_map(|value| value.as_string()) {
        let Ok(upload) = serde_json::from_str::<Upload>(&json) else {
            has_unreadable = true;
            continue;
        };
        for id in upload.held_files() {
            // They were too large to keep, or another tab has removed them.
            let Some(files) = WORK.get::<Array>(&files_key(id)).await else {
                WORK.delete(&run_key(upload.id)).await;
                note_unkept(site, upload.name);
                continue 'runs;
            };
            drop(client::send::<()>(&Request::Hold(id), &files));
            site.files.update_value(|held| _ = held.insert(id, files));
        }
        uploads.push(upload);
    }
    let gold = WORK.get::<Array>(GOLD).await;
    let gold = gold.and_then(|it| Some((serde_json::from_str(&it.get(0).as_string()?).ok()?, it.get(1))));
    if let Some((local, files)) = gold.filter(|_| site.local.read_untracked().is_none()) {
        site.restore_local(local, files.unchecked_into());
    }
    site.uploads.update(|added| _ = added.splice(..0, uploads.clone()));
    site.kept.set_value(uploads);
    site.is_restored.set(true);
    if has_unreadable {
        site.fail(Some(UNREADABLE.to_owned()));
    }
}

pub fn follow_runs(site: Site) {
    Effect::new(move || {
        // The sample is no one's work.
        let now = Vec::from_iter(site.uploads.get().into_iter().filter(|upload| !upload.is_simulated));
        if !site.is_restored.get() {
            return;
        }
        let before = std::mem::replace(&mut *site.kept.write_value(), now.clone());
        spawn_local(async move {
            for upload in now.iter().filter(|upload| !before.contains(upload)) {
                if !WORK.put(&run_key(upload.id), &serde_json::to_string(upload).unwrap_or_default().into()).await {
                    note_unkept(site, transfer::names(&site.files_of(upload.id)));
                }
            }
            let held = Vec::from_iter(now.iter().flat_map(Upload::held_files));
            for id in before.iter().flat_map(Upload::held_files).filter(|id| !held.contains(id)) {
                WORK.delete(&run_key(id)).await;
                WORK.delete(&files_key(id)).await;
            }
        });
    });
}

/// Shown while there is anything to forget.
pub fn forget_button(site: Site) -> AnyView {
    let forget = move |_| {
        if window().confirm_with_message("Forget your runs and gold in this browser? Your own files stay.") != Ok(true)
        {
            return;
        }
        spawn_local(async move {
            if !WORK.clear().await && site.unkept.read_untracked().is_empty() {
                return site.fail(Some("The browser refused. Clear this site's data in its settings.".into()));
            }
            if site.local.read_untracked().is_some() {
                site.replace(crate::Route::to(site.route.get_untracked().page));
            }
            drop(window().location().reload());
        });
    };
    let has_work = move || site.local.read().is_some() || site.uploads.read().iter().any(|it| !it.is_simulated);
    view! { <button class="link" name="forget" hidden=move || !has_work() on:click=forget>"Forget my files"</button> }
        .into_any()
}
