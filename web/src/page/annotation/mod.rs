//! The Review page: a bundle, a name, and then one question at a time.

mod saved;
mod screen;
mod sitting;
mod wording;

use std::sync::Arc;

use claimbench_core::analysis::annotation::Bundle;
use claimbench_core::base::phrases::count;
use claimbench_web::Request;
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::{Load, Site, client, controls};

const UNKEPT: &str = "This browser cannot keep the bundle. After a reload, open it again.";

/// It outlives the page, like the visitor's runs.
#[derive(Clone, Copy)]
pub struct AnnotationState {
    bundle: RwSignal<Load<Arc<Bundle>>>,
    reviewer: RwSignal<Option<String>>,
}

impl AnnotationState {
    pub fn new() -> Self {
        Self { bundle: RwSignal::new(Load::Idle), reviewer: RwSignal::default() }
    }

    pub fn open(self, site: Site, files: &Array) {
        let reply = client::send::<()>(&Request::CheckBundle, files);
        site.fault.set(None);
        spawn_local(async move {
            match reply.await {
                Ok((_, Some(blob))) => {
                    site.fault.set((!saved::keep_bundle(&blob).await).then(|| UNKEPT.to_owned()));
                    self.show(Some(blob)).await;
                }
                other => site.fault.set(other.err()),
            }
        });
    }

    async fn show(self, blob: Option<Blob>) {
        let Some(blob) = blob else { return self.bundle.set(Load::Idle) };
        let json = JsFuture::from(blob.text()).await.ok().and_then(|text| text.as_string());
        let bundle = json.and_then(|json| serde_json::from_str::<Bundle>(&json).ok());
        self.reviewer.set(bundle.as_ref().and_then(saved::reviewer));
        let lost = || Load::Failed("The bundle cannot be loaded. Open it again.".into());
        self.bundle.set(bundle.map_or_else(lost, |bundle| Load::Ready(Arc::new(bundle))));
    }

    fn seat(self, bundle: &Bundle, reviewer: Option<String>) {
        saved::keep_reviewer(bundle, reviewer.as_deref().unwrap_or_default());
        self.reviewer.set(reviewer);
    }
}

pub fn page(site: Site) -> AnyView {
    let annotation = site.annotation;
    if matches!(*annotation.bundle.read_untracked(), Load::Idle) {
        annotation.bundle.set(Load::Waiting);
        spawn_local(async move { annotation.show(saved::bundle().await).await });
    }
    let chooser = move |label| controls::file_button(label, "bundle", move |files| annotation.open(site, &files));
    let body = move || match (annotation.bundle.get(), annotation.reviewer.get()) {
        (Load::Ready(bundle), Some(reviewer)) => screen::all(site, bundle, &reviewer),
        (Load::Ready(bundle), None) => welcome(site, bundle, chooser("Open another bundle")),
        (Load::Waiting, _) => controls::wait("Loading…"),
        (other, _) => view! {
            <h1>"Review claims"</h1>
            <p class="lead">
                "Label a benchmark's claims without seeing what a model or anyone else made of them. "
                "Your answers stay in this browser until you save them as a file."
            </p>
            {if let Load::Failed(message) = other { Some(controls::error(message)) } else { None }}
            <div class="drop">
                <p>"Drop the bundle here that the maintainer made with "<code>"claimbench review export"</code>"."</p>
                <div class="row">{chooser("Choose a bundle")}</div>
            </div>
        }
        .into_any(),
    };
    body.into_any()
}

fn welcome(site: Site, bundle: Arc<Bundle>, chooser: AnyView) -> AnyView {
    let name = RwSignal::new(String::new());
    let (title, claims) = (bundle.name.clone(), count(bundle.items().count(), "claim"));
    let instructions = wording::instructions(bundle.protocol);
    let start = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        site.fail(None);
        site.annotation.seat(&bundle, Some(name.read().trim().to_owned()).filter(|name| !name.is_empty()));
    };
    view! {
        <h1>"Review "<bdi>{title}</bdi></h1>
        <p class="lead">{claims}". You can stop at any time, and go on later under the same name."</p>
        {instructions}
        <form class="row" on:submit=start>
            <label class="field">"Your name"<input name="reviewer" required autocomplete="off" bind:value=name/></label>
            <button class="primary" name="start">"Start"</button>
            {chooser}
        </form>
    }
    .into_any()
}
