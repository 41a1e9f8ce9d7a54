//! The scoring worker: reads, holds and scores everything, so that the page never waits.

mod browse;
mod files;
mod fit;
mod releases;
mod scoring;

use claimbench_core::{Error, Input, Result};
use claimbench_web::Request;
use futures::StreamExt;
use js_sys::Array;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use releases::Releases;
use scoring::Uploads;

enum Reply {
    Json(Value),
    Bytes(Vec<u8>),
}

#[derive(Default)]
struct State {
    releases: Releases,
    uploads: Uploads,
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
                Ok(Reply::Bytes(bytes)) => (Ok(Value::Null), files::blob(&bytes).into()),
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
        let Self { releases, uploads } = self;
        Ok(match request {
            Request::SetLocal => Reply::Json(json!(releases.set_local(&inputs))),
            Request::Describe { release } => {
                Reply::Json(json!(browse::overview(&releases.open(&release).await?.release)))
            }
            Request::Claims { release, filters, page } => {
                Reply::Json(json!(browse::page(&*releases.open(&release).await?, &filters, page).await?))
            }
            Request::Medium { path } => Reply::Bytes(releases.medium(&path)?),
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

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
