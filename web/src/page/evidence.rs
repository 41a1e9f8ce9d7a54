//! A run's evidence: its column, and a file of its scores.

use claimbench_web::{Request, Upload, UploadId};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::{Site, client, controls, kept};

pub fn controls(site: Site, upload: &Upload) -> Option<AnyView> {
    let id = Some(upload.id).filter(|_| !upload.is_simulated)?;
    let add = move |files| {
        let reply = client::send::<(UploadId, String)>(&Request::AddEvidenceScores, &files);
        spawn_local(async move {
            match reply.await {
                Ok((file, _)) => {
                    kept::keep_files(site, file.0, &files);
                    site.change_upload(id, |upload| upload.evidence_scores = Some(file));
                }
                Err(message) => site.fail(Some(message)),
            }
        });
    };
    let file = Memo::new(move |_| site.upload(id)?.evidence_scores);
    let forget = move |_| site.change_upload(id, |upload| upload.evidence_scores = None);
    let added = move || {
        let (_, name) = file.get()?;
        Some(view! { <bdi>{name}</bdi><button name="forget-scores" on:click=forget>"Remove the scores"</button> })
    };
    let column = move || site.upload(id).and_then(|upload| upload.reading.evidence_column).unwrap_or_default();
    let set_column = move |name: String| {
        site.change_upload(id, |upload| upload.reading.evidence_column = Some(name).filter(|name| !name.is_empty()));
    };
    let fields = view! {
        {controls::input("Evidence column (optional)", "text", "evidence-column", column, set_column)}
        {controls::file_button("Add evidence scores", "evidence-scores", add)}{added}
    };
    Some(view! { <details><summary>"Evidence"</summary><div class="row">{fields}</div></details> }.into_any())
}
