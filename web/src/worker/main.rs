//! The scoring worker: reads, holds and scores everything, so that the page never waits.

mod audit;
mod boards;
mod browse;
mod card;
mod files;
mod fit;
mod modules;
mod more;
mod page;
mod prompts;
mod releases;
mod scoring;
mod search;
mod timeline;
mod uploads;

use claimbench_core::base::progress;
use claimbench_core::formats::open::table_columns;
use claimbench_core::formats::recognise;
use claimbench_core::{Error, GoldColumns, Input, Release, Result};
use claimbench_web::{Added, LOCAL_RELEASE, REPLY, Request, Taken, Upload, on_demand};
use futures::StreamExt;
use js_sys::Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent};

use audit::Audits;
use boards::Boards;
use browse::Browser;
use releases::{Opened, Releases};
use uploads::{Gathered, Uploads};

/// The JSON of an `Ok`, and a blob.
struct Reply(String, Option<Blob>);

impl Reply {
    fn json(value: impl Serialize) -> Self {
        Self(page::ok(value), None)
    }

    fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(page::ok(()), Some(files::blob(&[bytes])))
    }
}

#[derive(Default)]
struct State {
    releases: Releases,
    uploads: Uploads,
    audits: Audits,
    boards: Boards,
    browser: Browser,
}

fn main() {
    claimbench_core::base::modules::set_loader(modules::run);
    let (sender, mut messages) = futures::channel::mpsc::unbounded();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let _ = sender.unbounded_send(Array::from(&event.data()));
    });
    page::scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    // Messages that come before the listener is set are lost, so the page waits for this one.
    page::scope().post_message(&JsValue::NULL).unwrap_throw();
    wasm_bindgen_futures::spawn_local(async move {
        let mut state = State::default();
        while let Some(message) = messages.next().await {
            page::start_watching(message.get(2).as_string().unwrap_or_default());
            let reply = state.answer(&message).await;
            match progress::check().and(reply) {
                Ok(Reply(json, blob)) => page::post(REPLY, &json, blob),
                Err(error) => page::post(REPLY, &page::failed(&error), None),
            }
        }
    });
}

impl State {
    async fn set_local(&mut self, files: &[Input], columns: GoldColumns) {
        self.audits = Audits::default();
        self.boards.forget_local();
        self.releases.set_local(files, columns).await;
    }

    async fn add_files(&mut self, files: Vec<Input>, mut release: Option<String>, taken: Taken) -> Result<Added> {
        progress::begin("Looking at the files", 1);
        let may_be_gold = taken == Taken::AsTheyLook;
        let (mut gold, mut runs): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| may_be_gold && recognise::is_gold(file));
        if gold.len() > 1 && Release::open(&gold).is_err() {
            runs.append(&mut gold);
        }
        let paths = |files: &[Input]| Vec::from_iter(files.iter().map(|file| file.name().to_owned()));
        // Open gold is never replaced unasked, or a run could come to judge the others.
        if may_be_gold && self.releases.open(LOCAL_RELEASE).await.is_ok() {
            if gold.is_empty() && release.as_deref() == Some(LOCAL_RELEASE) {
                gold.extend(runs.iter().filter(|file| recognise::may_be_gold(file)).cloned());
                gold.truncate(usize::from(gold.len() == 1));
            }
            if !gold.is_empty() {
                return Ok(Added { gold: paths(&gold), is_in_doubt: true, ..Added::default() });
            }
        }
        progress::check()?;
        if !gold.is_empty() {
            self.set_local(&gold, GoldColumns::default()).await;
            release = Some(LOCAL_RELEASE.to_owned());
        }
        let is_livefact = taken != Taken::AsOneRun && fit::is_by_window(&mut self.releases, release, &runs).await;
        let uploads = self.uploads.add_files(runs, taken == Taken::AsOneRun, is_livefact);
        Ok(Added { uploads, gold: paths(&gold), is_in_doubt: false })
    }

    async fn answer(&mut self, message: &Array) -> Result<Reply> {
        let request = serde_json::from_str(&message.get(0).as_string().unwrap_or_default())
            .map_err(|_| Error::new("the site has been updated").remedy("Reload the page."))?;
        let inputs: Vec<Input> = files::inputs(&Array::from(&message.get(1)));
        let Self { releases, uploads, .. } = self;
        Ok(match request {
            Request::SetLocal => {
                self.set_local(&inputs, GoldColumns::default()).await;
                Reply::json(())
            }
            Request::Hold(id) => {
                uploads.hold(id, inputs);
                Reply::json(())
            }
            Request::GoldColumns => Reply::json(table_columns(&releases.given)),
            Request::NameGoldColumns(columns) => {
                let files = releases.given.clone();
                self.set_local(&files, columns).await;
                Reply::json(())
            }
            Request::Describe { release } => Reply::json(browse::overview(&releases.open(&release).await?.release)),
            Request::AddFiles { release, taken } => Reply::json(self.add_files(inputs, release, taken).await?),
            Request::AddText => Reply::json(Added { uploads: vec![uploads.add("pasted", inputs)], ..Added::default() }),
            Request::AddSample => Reply::json(Added { uploads: uploads.add_sample(), ..Added::default() }),
            Request::AddEvidenceScores => {
                let Upload { id, name, .. } = uploads.add(only(&inputs)?.file_name(), inputs.clone());
                Reply::json((id, name))
            }
            Request::Score(job) => Reply::json(self.results(&job).await?),
            Request::Export(job, format) => Reply::bytes(self.export(&job, format).await?),
            Request::ReadRunTable(job) => {
                let (opened, _) = self.open(&job).await?;
                Reply::json(self.uploads.described(&opened, &job.uploads, only(&inputs)?)?)
            }
            Request::DrillDown(job, figure, page) => Reply::json(self.drill_down(&job, &figure, page).await?),
            Request::ExportTable(header, table, format) => Reply::bytes(header.export(table, format)),
            _ => on_demand!(more, more::answer => more::Answer).await?(self, request, inputs).await?,
        })
    }
}

fn only(inputs: &[Input]) -> Result<&Input> {
    if let [input] = inputs { Ok(input) } else { Err(Error::new("this takes one file at a time")) }
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
