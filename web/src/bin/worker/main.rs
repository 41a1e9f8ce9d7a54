//! The scoring worker: reads, holds and scores everything, so that the page never waits.

mod audit;
mod browse;
mod files;
mod fit;
mod prompts;
mod releases;
mod scoring;

use claimbench_core::release::Detail;
use claimbench_core::review::{Bundle, Decisions};
use claimbench_core::{Error, Input, Result};
use claimbench_web::Request;
use futures::StreamExt;
use js_sys::Array;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use audit::Audits;
use releases::Releases;
use scoring::Uploads;

enum Reply {
    Json(Value),
    Bytes(Vec<u8>),
    Files(Value, Vec<Vec<u8>>),
}

#[derive(Default)]
struct State {
    releases: Releases,
    uploads: Uploads,
    audits: Audits,
}

fn main() {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let (sender, mut messages) = futures::channel::mpsc::unbounded();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let _ = sender.unbounded_send(Array::from(&event.data()));
    });
    scope.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    // Messages that come before the listener is set are lost, so the page waits for this one.
    scope.post_message(&JsValue::NULL).unwrap_throw();
    wasm_bindgen_futures::spawn_local(async move {
        let mut state = State::default();
        // One at a time, so that a request sees all that came before it.
        while let Some(message) = messages.next().await {
            let (outcome, blob) = match state.answer(&message).await {
                Ok(Reply::Json(value)) => (Ok(value), JsValue::NULL),
                Ok(Reply::Bytes(bytes)) => (Ok(Value::Null), files::blob(&[bytes]).into()),
                Ok(Reply::Files(value, parts)) => (Ok(value), files::blob(&parts).into()),
                Err(error) => (Err(error.to_string()), JsValue::NULL),
            };
            scope.post_message(&Array::of3(&message.get(0), &json!(outcome).to_string().into(), &blob)).unwrap_throw();
        }
    });
}

impl State {
    async fn answer(&mut self, message: &Array) -> Result<Reply> {
        let request = serde_json::from_str(&message.get(1).as_string().unwrap_or_default())
            .map_err(|_| Error::new("the site has been updated").remedy("Reload the page."))?;
        let inputs: Vec<Input> = files::inputs(&Array::from(&message.get(2)));
        let Self { releases, uploads, audits } = self;
        Ok(match request {
            Request::SetLocal => {
                *audits = Audits::default();
                Reply::Json(json!(releases.set_local(&inputs)))
            }
            Request::Audit { release } => Reply::Json(json!(audit::shown(audits.of(releases, &release).await?))),
            Request::ExportAudit { release, format } => {
                Reply::Bytes(audits.of(releases, &release).await?.render(format).into())
            }
            Request::Prompts(order) => {
                let (summary, parts) = prompts::write(releases, uploads, &order).await?;
                Reply::Files(json!(summary), parts)
            }
            Request::Describe { release } => {
                Reply::Json(json!(browse::overview(&releases.open(&release).await?.release)))
            }
            Request::Claims { release, filters, ids, page } => {
                let mut page = browse::page(&*releases.open(&release).await?, &filters, &ids, page).await?;
                // Our releases keep their media in an archive of its own, which need not have been opened.
                for Detail { media_files, media_paths, .. } in page.claims.iter_mut().map(|claim| &mut claim.detail) {
                    media_paths.retain(|it, path| !media_files.contains_key(it) || releases.local_file(path).is_ok());
                }
                Reply::Json(json!(page))
            }
            Request::Medium { path } => Reply::Bytes(releases.local_file(&path)?.read_all()?),
            Request::Thumbnail { release, path } => Reply::Bytes(releases.thumbnail(&release, &path).await?),
            Request::CheckBundle => {
                Reply::Bytes(serde_json::to_vec(&Bundle::read(only(&inputs)?)?).map_err(Error::new)?)
            }
            Request::ReadDecisions { bundle } => {
                let bundle = Bundle::read(&Input::from_bytes("the bundle", bundle))?;
                Reply::Json(json!(Decisions::read(only(&inputs)?, &bundle)?))
            }
            Request::Template { release } => {
                Reply::Bytes(browse::template(&*releases.open(&release).await?).await?.into())
            }
            Request::AddFiles { release, as_one_run } => {
                let is_livefact = match release {
                    Some(key) => releases.open(&key).await.is_ok_and(|opened| opened.release.protocol() == "livefact"),
                    None => false,
                };
                Reply::Json(json!(uploads.add_files(inputs, as_one_run, is_livefact)))
            }
            Request::AddText { text } => {
                Reply::Json(json!([uploads.add("pasted", vec![Input::from_bytes("the pasted text", text)])]))
            }
            Request::AddSample => Reply::Json(json!(uploads.add_sample())),
            Request::Score(job) => Reply::Json(json!(uploads.score(releases, &job).await?)),
            Request::Export(job, format) => Reply::Bytes(uploads.export(releases, &job, format).await?.into()),
        })
    }
}

fn only(inputs: &[Input]) -> Result<&Input> {
    if let [input] = inputs { Ok(input) } else { Err(Error::new("this takes one file at a time")) }
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
