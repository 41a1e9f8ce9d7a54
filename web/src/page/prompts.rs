//! Downloads a release's prompts, or those that a run has left unanswered.

use claimbench_core::base::phrases::count;
use claimbench_core::formats::prompts::{Format, Plan};
use claimbench_core::model::{Protocol, Window};
use claimbench_web::{Order, Overview, PromptFiles, Request};
use js_sys::Array;
use leptos::prelude::*;

use crate::{Load, Site, client, controls, transfer};

/// Each is the value of its control, and empty by default.
#[derive(Clone, Copy, Default)]
struct Choices {
    format: RwSignal<String>,
    model: RwSignal<String>,
    reasoning: RwSignal<String>,
    window: RwSignal<String>,
    variant: RwSignal<String>,
    by_property: RwSignal<String>,
    media: RwSignal<String>,
    run: RwSignal<String>,
}

impl Choices {
    fn format(self) -> Format {
        Format::ALL.into_iter().find(|format| *self.format.read() == format.key()).unwrap_or(Format::Jsonl)
    }

    fn order(self, site: Site) -> Option<Order> {
        let mut filters = site.route.get();
        if *self.media.read() == "text" {
            filters = filters.with_filter("media", "text");
        }
        let plan = Plan {
            by_property: !self.by_property.read().is_empty(),
            windows: Vec::from_iter(Window::ALL.into_iter().find(|window| *self.window.read() == window.key())),
            shifted: Some(self.variant.get()).filter(|variant| !variant.is_empty()).map(|variant| variant == "shifted"),
            filters: filters.all("where"),
            ..Plan::default()
        };
        Some(Order {
            release: site.release()?,
            plan,
            format: self.format(),
            model: self.model.read().trim().to_owned(),
            is_reasoning: !self.reasoning.read().is_empty(),
            allows_missing_media: *self.media.read() == "missing",
            run: self.run.read().parse().ok().and_then(|id| site.upload(id)),
        })
    }
}

fn select(label: &str, name: &str, options: &[(&str, &str)], value: RwSignal<String>) -> AnyView {
    let options = controls::pairs(options);
    controls::select(label.into(), format!("prompts-{name}"), options, move || value.get(), move |it| value.set(it))
}

pub fn form(site: Site, overview: &Overview) -> AnyView {
    let (choices, outcome) = (Choices::default(), RwSignal::new(Load::<String>::Idle));
    let formats = [("", "JSONL"), ("openai-batch", "OpenAI batch"), ("anthropic-batch", "Anthropic batch")];
    let windows = [("", "All three"), ("before", "−3"), ("during", "0"), ("after", "+3")];
    let variants = [("", "All that it has"), ("original", "Real names"), ("shifted", "Fictional names")];
    let media = [("", "Need them"), ("text", "Leave those claims out"), ("missing", "Go on without missing ones")];
    let own = match overview.manifest.protocol {
        Protocol::Livefact => vec![
            select("Windows", "window", &windows, choices.window),
            select("Variants", "variant", &variants, choices.variant),
        ],
        Protocol::Veritas => vec![
            select("Ask for", "property", &[("", "Integrity"), ("yes", "Each property")], choices.by_property),
            select("Images and videos", "media", &media, choices.media),
        ],
        Protocol::Labels => Vec::new(),
    };
    let model = move || {
        let (read, write) = (move || choices.model.get(), move |model| choices.model.set(model));
        (choices.format() != Format::Jsonl).then(|| controls::input("Model", "text", "prompts-model", read, write))
    };
    let runs = move || {
        let uploads = site.uploads.get().into_iter().filter(|upload| !upload.is_simulated);
        let runs = Vec::from_iter(uploads.map(|it| (it.id.to_string(), format!("Unanswered in {}", it.name))));
        if runs.iter().all(|(id, _)| *id != *choices.run.read_untracked()) {
            choices.run.set(String::new());
        }
        let options = [("", "All")].into_iter().chain(runs.iter().map(|(id, label)| (id.as_str(), label.as_str())));
        (!runs.is_empty()).then(|| select("Prompts", "run", &Vec::from_iter(options), choices.run))
    };
    let start = move |_| {
        let Some(order) = untrack(|| choices.order(site)) else { return };
        outcome.set(Load::Waiting);
        leptos::task::spawn_local(async move {
            outcome.try_set(download(order).await.map_or_else(Load::Failed, Load::Ready));
        });
    };
    view! {
        <details id="prompts">
            <summary>"Get prompts for a model"</summary>
            <p class="note">
                "They hold no gold, and their results score here unedited. "
                "Add an unfinished run to get only what it lacks."
                {move || Some(site.route.read().all("where").join(" and ")).filter(|it| !it.is_empty()).map(|it| format!(" They follow the filter {it}."))}
            </p>
            <div class="row">
                {select("Format", "format", &formats, choices.format)}
                {model}
                {select("Reasoning model", "reasoning", &[("", "No"), ("yes", "Yes")], choices.reasoning)}
                {own}
                {runs}
                <button name="prompts" on:click=start>"Download prompts"</button>
            </div>
            {move || match outcome.get() {
                Load::Idle => None,
                Load::Waiting => Some(view! { <p role="status">{"Writing…".to_owned()}</p> }.into_any()),
                Load::Ready(said) => Some(view! { <p role="status">{said}</p> }.into_any()),
                Load::Failed(message) => Some(controls::error(message)),
            }}
        </details>
    }
    .into_any()
}

async fn download(order: Order) -> Result<String, String> {
    let (PromptFiles { prompts, files, warning }, blob) = client::send(&Request::Prompts(order), &Array::new()).await?;
    let Some(blob) = blob.filter(|_| prompts > 0) else { return Ok("That run has answered every prompt.".into()) };
    let mut start = 0.0;
    for (name, bytes) in &files {
        let part = blob.slice_with_f64_and_f64(start, start + *bytes as f64);
        transfer::save(&part.map_err(|_| format!("The browser refused to save {name}."))?, name)?;
        start += *bytes as f64;
    }
    Ok(format!("Saved {} in {}. {}", count(prompts, "prompt"), count(files.len(), "file"), warning.unwrap_or_default()))
}
