//! Talks to the worker, which starts when it is first needed.

use std::cell::RefCell;
use std::collections::BTreeMap;

use claimbench_web::Request;
use futures::channel::oneshot;
use js_sys::Array;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent, Worker, WorkerOptions, WorkerType};

const STOPPED: &str =
    "The scorer could not start, or ran out of memory. Reload the page; for a very large file, use the command line.";

#[derive(Default)]
struct Client {
    worker: Option<Worker>,
    is_ready: bool,
    has_stopped: bool,
    unsent: Vec<Array>,
    sent: u32,
    waiting: BTreeMap<u32, oneshot::Sender<Array>>,
}

thread_local!(static CLIENT: RefCell<Client> = RefCell::default());

impl Client {
    fn flush(&mut self) {
        if let Some(worker) = self.worker.as_ref().filter(|_| self.is_ready) {
            self.has_stopped |= self.unsent.drain(..).any(|message| worker.post_message(&message).is_err());
        }
        if self.has_stopped {
            self.waiting.clear();
        }
    }

    fn receive(&mut self, data: &JsValue) {
        self.is_ready = true;
        if let Some(reply) = data.dyn_ref::<Array>()
            && let Some(waiter) = self.waiting.remove(&(reply.get(0).as_f64().unwrap_or_default() as u32))
        {
            let _ = waiter.send(reply.clone());
        }
        self.flush();
    }
}

fn start() -> Option<Worker> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let worker = Worker::new_with_options("start-worker.js", &options).ok()?;
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| {
        CLIENT.with_borrow_mut(|client| client.receive(&event.data()))
    });
    let on_error = Closure::<dyn Fn()>::new(|| {
        CLIENT.with_borrow_mut(|client| {
            client.has_stopped = true;
            client.flush();
        });
    });
    worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
    Some(worker)
}

/// The request leaves at once, so requests reach the worker in the order in which they were made.
pub fn send<T: DeserializeOwned>(
    request: &Request,
    files: &Array,
) -> impl Future<Output = Result<(T, Option<Blob>), String>> + use<T> {
    let (sender, receiver) = oneshot::channel();
    let json = serde_json::to_string(request).unwrap_or_default();
    CLIENT.with_borrow_mut(|client| {
        client.worker = client.worker.take().or_else(start);
        client.has_stopped |= client.worker.is_none();
        client.sent += 1;
        client.waiting.insert(client.sent, sender);
        client.unsent.push(Array::of3(&client.sent.into(), &json.into(), files));
        client.flush();
    });
    async move {
        let reply = receiver.await.map_err(|_| STOPPED)?;
        let outcome: Result<T, String> = serde_json::from_str(&reply.get(1).as_string().unwrap_or_default())
            .map_err(|_| "The site has been updated. Reload the page.")?;
        Ok((outcome?, reply.get(2).dyn_into().ok()))
    }
}

pub async fn blob(request: Request) -> Result<Blob, String> {
    Ok(send::<()>(&request, &Array::new()).await?.1.ok_or(STOPPED)?)
}

#[derive(Clone, PartialEq)]
pub enum Load<T> {
    Idle,
    Waiting,
    Ready(T),
    Failed(String),
}

/// The reply to the newest request. An older reply is never shown beside newer choices.
///
/// `version` makes an unchanged request go out again.
pub fn watch<T>(
    version: RwSignal<u32>,
    request: impl Fn() -> Option<Request> + Send + Sync + 'static,
) -> RwSignal<Load<T>>
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    let (load, newest) = (RwSignal::new(Load::Idle), Memo::new(move |_| (version.get(), request())));
    Effect::new(move || {
        let asked = newest.get();
        let Some(request) = &asked.1 else { return load.set(Load::Idle) };
        load.set(Load::Waiting);
        let reply = send::<T>(request, &Array::new());
        leptos::task::spawn_local(async move {
            let reply = reply.await;
            if newest.try_get_untracked() == Some(asked) {
                load.set(reply.map_or_else(Load::Failed, |(value, _)| Load::Ready(value)));
            }
        });
    });
    load
}
