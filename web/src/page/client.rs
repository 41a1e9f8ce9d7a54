//! Talks to the worker, one request at a time, so that a request sees all that came before it.

use std::cell::RefCell;
use std::collections::VecDeque;

use claimbench_core::base::progress::CANCELLED;
use claimbench_web::{INTERIM, PROGRESS, Request};
use futures::channel::oneshot;
use js_sys::Array;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent, Url, Worker, WorkerOptions, WorkerType};

const UNSTARTED: &str = "The scorer could not be loaded. Check the connection and try again, or reload the page.";
const STOPPED: &str =
    "The scorer has stopped, as when memory runs out. Reload the page; for a very large file, use the command line.";

type Outcome = Result<(String, Option<Blob>), &'static str>;

struct Pending {
    number: u32,
    json: String,
    files: Array,
    /// The page already acts as if it were done, so it may fail but must not be dropped unsent.
    is_binding: bool,
    /// Nothing once it is cancelled.
    waiter: Option<oneshot::Sender<Outcome>>,
    on_interim: Box<dyn Fn(String)>,
}

#[derive(Default)]
struct Client {
    worker: Option<Worker>,
    is_ready: bool,
    has_stopped: bool,
    queue: VecDeque<Pending>,
    /// That of the first in the queue, while the worker has it.
    token: Option<String>,
    sent: u32,
}

thread_local! {
    static CLIENT: RefCell<Client> = RefCell::default();
    static WORK: ArcRwSignal<Option<(String, f64)>> = ArcRwSignal::default();
    static ROUND: ArcTrigger = ArcTrigger::new();
}

impl Client {
    fn send_next(&mut self) {
        let (Some(worker), Some(next), None, true) = (&self.worker, self.queue.front(), &self.token, self.is_ready)
        else {
            return;
        };
        let token = Blob::new().and_then(|blob| Url::create_object_url_with_blob(&blob)).unwrap_or_default();
        let sent = worker.post_message(&Array::of3(&next.json.as_str().into(), &next.files, &token.as_str().into()));
        self.token = Some(token);
        if sent.is_err() {
            self.finish(Err(STOPPED));
        }
    }

    fn finish(&mut self, outcome: Outcome) {
        drop(self.token.take().map(|token| Url::revoke_object_url(&token)));
        if let Some(waiter) = self.queue.pop_front().and_then(|pending| pending.waiter) {
            let _ = waiter.send(outcome);
        }
        WORK.with(|work| work.set(None));
        self.send_next();
    }

    fn receive(&mut self, data: &JsValue) {
        self.is_ready = true;
        let Some(message) = data.dyn_ref::<Array>() else { return self.send_next() };
        let json = message.get(1).as_string().unwrap_or_default();
        let wanted = self.queue.front().filter(|pending| pending.waiter.is_some());
        match (message.get(0).as_f64().unwrap_or_default() as u8, wanted) {
            (PROGRESS, Some(_)) => WORK.with(|work| work.set(serde_json::from_str(&json).ok())),
            (INTERIM, Some(pending)) => (pending.on_interim)(json),
            (PROGRESS | INTERIM, None) => {}
            _ => self.finish(Ok((json, message.get(2).dyn_into().ok()))),
        }
    }

    /// A worker that never started holds nothing, so the next request may start another.
    fn fail(&mut self) {
        (self.has_stopped, self.worker, self.token) = (self.is_ready, None, None);
        while !self.queue.is_empty() {
            self.finish(Err(if self.has_stopped { STOPPED } else { UNSTARTED }));
        }
    }

    fn cancel(&mut self, is_meant: &dyn Fn(u32) -> bool) {
        let running = self.token.as_ref().and(self.queue.front()).map(|pending| pending.number);
        let meant =
            self.queue.iter_mut().filter(|it| is_meant(it.number) && (!it.is_binding || Some(it.number) == running));
        for waiter in meant.filter_map(|it| it.waiter.take()) {
            let _ = waiter.send(Err(CANCELLED));
        }
        if let Some(token) = self.token.as_ref().filter(|_| self.queue.front().is_some_and(|it| it.waiter.is_none())) {
            drop(Url::revoke_object_url(token));
            WORK.with(|work| work.set(None));
        }
        self.queue.retain(|pending| pending.waiter.is_some() || Some(pending.number) == running);
    }
}

fn start() -> Option<Worker> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let script = document().query_selector("meta[name=worker]").ok()??.get_attribute("content")?;
    let worker = Worker::new_with_options(&script, &options).ok()?;
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| {
        CLIENT.with_borrow_mut(|client| client.receive(&event.data()))
    });
    let on_error = Closure::<dyn Fn()>::new(|| CLIENT.with_borrow_mut(Client::fail));
    worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
    Some(worker)
}

fn enqueue(request: &Request, files: &Array, on_interim: Box<dyn Fn(String)>) -> (u32, oneshot::Receiver<Outcome>) {
    let (waiter, receiver) = oneshot::channel();
    let json = serde_json::to_string(request).unwrap_or_default();
    CLIENT.with_borrow_mut(|client| {
        client.sent += 1;
        let (number, files) = (client.sent, files.clone());
        let is_binding = matches!(request, Request::SetLocal | Request::Hold(_) | Request::NameGoldColumns(_));
        client.queue.push_back(Pending { number, json, files, is_binding, waiter: Some(waiter), on_interim });
        // The first request only prepares, and nobody waits for it.
        if !client.is_ready && number > 1 {
            WORK.with(|work| work.set(Some(("Loading the scorer".to_owned(), 0.0))));
        }
        client.worker = client.worker.take().or_else(|| start().filter(|_| !client.has_stopped));
        if client.worker.is_some() {
            client.send_next()
        } else {
            client.fail()
        }
        (number, receiver)
    })
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|_| "The site has been updated. Reload the page.")?
}

/// The request is queued at once, whether or not its reply is awaited.
pub fn send<T: DeserializeOwned>(
    request: &Request,
    files: &Array,
) -> impl Future<Output = Result<(T, Option<Blob>), String>> + use<T> {
    let (_, receiver) = enqueue(request, files, Box::new(drop));
    async move {
        let (json, blob) = receiver.await.unwrap_or(Err(STOPPED))?;
        Ok((parsed(&json)?, blob))
    }
}

pub async fn blob(request: Request) -> Result<Blob, String> {
    Ok(send::<()>(&request, &Array::new()).await?.1.ok_or(STOPPED)?)
}

/// The kind of the long work that is under way, and the share of it that is done.
pub fn work() -> Option<(String, f64)> {
    WORK.with(ArcRwSignal::get)
}

pub fn cancel_all() {
    CLIENT.with_borrow_mut(|client| client.cancel(&|_| true));
}

/// Makes everything that is watched ask again.
pub fn refresh() {
    ROUND.with(ArcTrigger::notify);
}

pub fn track_refresh() {
    ROUND.with(ArcTrigger::track);
}

#[derive(Clone, PartialEq)]
pub enum Load<T> {
    Idle,
    Waiting,
    Ready(T),
    Failed(String),
}

impl<T> Load<T> {
    pub fn ready(&self) -> Option<&T> {
        if let Self::Ready(value) = self { Some(value) } else { None }
    }
}

/// The reply to the newest request. An older one is cancelled, and never shown beside newer choices.
pub fn watch<T>(request: impl Fn() -> Option<Request> + Send + Sync + 'static) -> RwSignal<Load<T>>
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    let load = RwSignal::new(Load::Idle);
    let show = move |reply: Load<String>| {
        load.try_set(match reply {
            Load::Idle => Load::Idle,
            Load::Waiting => Load::Waiting,
            Load::Ready(json) => parsed(&json).map_or_else(Load::Failed, Load::Ready),
            Load::Failed(message) => Load::Failed(message),
        });
    };
    follow(Box::new(request), std::rc::Rc::new(show));
    load
}

/// Not generic, so that the page holds its code once.
fn follow(request: Box<dyn Fn() -> Option<Request> + Send + Sync>, show: std::rc::Rc<dyn Fn(Load<String>)>) {
    let (request, newest) = (Memo::new(move |_| request()), StoredValue::new(0));
    Effect::new(move || {
        track_refresh();
        newest.set_value(0);
        let Some(request) = request.get() else { return show(Load::Idle) };
        show(Load::Waiting);
        let (show, show_interim) = (show.clone(), show.clone());
        let (number, receiver) =
            enqueue(&request, &Array::new(), Box::new(move |json| show_interim(Load::Ready(json))));
        newest.set_value(number);
        on_cleanup(move || CLIENT.with_borrow_mut(|client| client.cancel(&|own| own == number)));
        leptos::task::spawn_local(async move {
            let outcome = receiver.await.unwrap_or(Err(STOPPED));
            if newest.try_get_value() == Some(number) {
                show(outcome.map_or_else(|message| Load::Failed(message.to_owned()), |(json, _)| Load::Ready(json)));
            }
        });
    });
}
