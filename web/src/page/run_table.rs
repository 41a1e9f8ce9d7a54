//! The systems' display names, groups and cutoffs: typed in, or read from a table.

use claimbench_core::formats::run_table::RunFacts;
use claimbench_web::{Job, Request, Upload, UploadedSystem};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::{Site, client, controls};

type Field = fn(&mut RunFacts) -> &mut String;

/// What is typed holds for all the system's repeats.
fn input(site: Site, system: &UploadedSystem, [label, kind, name]: [&'static str; 3], field: Field) -> AnyView {
    let (upload, first, runs) = (system.upload, system.runs[0].clone(), system.runs.clone());
    let read = move || {
        let row = site.upload(upload).and_then(|own| own.listed.into_iter().find(|row| row.run == first));
        field(&mut row.unwrap_or_default()).clone()
    };
    let write = move |text: String| {
        site.change_upload(upload, |Upload { listed, .. }| {
            for run in &runs {
                let at = listed.iter().position(|row| row.run == *run).unwrap_or(listed.len());
                listed.extend((at == listed.len()).then(|| RunFacts { run: run.clone(), ..RunFacts::default() }));
                *field(&mut listed[at]) = text.trim().to_owned();
            }
        });
    };
    controls::input(label, kind, name, read, write)
}

pub fn names(site: Site, system: UploadedSystem) -> AnyView {
    let name = input(site, &system, ["Display name", "text", "display-name"], |row| &mut row.name);
    (name, input(site, &system, ["Group", "text", "group"], |row| &mut row.group)).into_any()
}

/// For one of several systems in a file.
pub fn row(site: Site, system: UploadedSystem) -> AnyView {
    let cutoff = input(site, &system, ["Knowledge cutoff", "date", "cutoff"], |row| &mut row.cutoff);
    view! { <div class="row system"><span class="name"><bdi>{system.name.clone()}</bdi></span>{names(site, system)}{cutoff}</div> }.into_any()
}

pub fn loader(site: Site, job: Memo<Option<Job>>) -> AnyView {
    let (warnings, is_shown) = (RwSignal::new(Vec::new()), Memo::new(move |_| job.read().is_some()));
    let load = move |files| {
        let Some(job) = job.get_untracked() else { return };
        let reply = client::send::<(Vec<Upload>, Vec<String>)>(&Request::ReadRunTable(job), &files);
        spawn_local(async move {
            let ((uploads, notes), _) = match reply.await {
                Ok(reply) => reply,
                Err(message) => return site.fail(Some(message)),
            };
            site.fail(None);
            warnings.try_set(notes);
            site.uploads.update(|all| {
                for (own, read) in
                    all.iter_mut().filter_map(|own| uploads.iter().find(|it| it.id == own.id).map(|read| (own, read)))
                {
                    (own.listed, own.cutoff) = (read.listed.clone(), read.cutoff.clone());
                }
            });
        });
    };
    let form = move || {
        view! {
            <div class="row">{controls::file_button("Open a table of runs", "run-table", load)}</div>
            <p class="note">"Its columns are run, name, group and cutoff. Runs with the same display name and group are repeats of one system."</p>
            {move || controls::list("notices", warnings.get())}
        }
    };
    (move || is_shown.get().then(form)).into_any()
}
