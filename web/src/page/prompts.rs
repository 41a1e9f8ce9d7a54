//! Downloads a release's prompts, or those that a run has left unanswered.

use claimbench_core::base::phrases::count;
use claimbench_core::formats::prompts::{Format, Plan};
use claimbench_core::model::{Protocol, Window};
use claimbench_web::{Order, Overview, PromptFiles, Request};
use js_sys::Array;
use leptos::prelude::*;

use crate::{Load, Route, Site, client, controls, picker, transfer};

fn format(route: &Route) -> Format {
    let chosen = route.get("prompts-format");
    Format::ALL.into_iter().find(|format| chosen.as_deref() == Some(format.key())).unwrap_or(Format::Jsonl)
}

/// `run` is the id of the upload whose unanswered prompts are wanted, if any.
fn order(site: Site, run: &str) -> Option<Order> {
    let route = site.route.get();
    let chosen = |name: &str| route.get(&format!("prompts-{name}")).unwrap_or_default();
    let filters = if chosen("media") == "text" { route.clone().with_filter("media", "text") } else { route.clone() };
    let plan = Plan {
        by_property: !chosen("property").is_empty(),
        windows: Vec::from_iter(Window::ALL.into_iter().find(|window| chosen("window") == window.key())),
        shifted: route.get("prompts-variant").map(|variant| variant == "shifted"),
        filters: filters.all("where"),
        ..Plan::default()
    };
    Some(Order {
        release: site.release()?,
        plan,
        format: format(&route),
        model: chosen("model").trim().to_owned(),
        is_reasoning: !chosen("reasoning").is_empty(),
        allows_missing_media: chosen("media") == "missing",
        run: run.parse().ok().and_then(|id| site.upload(id)),
    })
}

pub fn form(site: Site, overview: &Overview) -> AnyView {
    let (run, outcome) = (RwSignal::new(String::new()), RwSignal::new(Load::<String>::Idle));
    let select = move |label, key, options: &[(&str, &str)]| picker::choice(site, label, key, options);
    let formats = [("", "JSONL"), ("openai-batch", "OpenAI batch"), ("anthropic-batch", "Anthropic batch")];
    let windows = [("", "All three"), ("before", "−3"), ("during", "0"), ("after", "+3")];
    let variants = [("", "All"), ("original", "Real names"), ("shifted", "Fictional names")];
    let media = [("", "Require them"), ("text", "Leave those claims out"), ("missing", "Go on without missing ones")];
    let own = match overview.manifest.protocol {
        Protocol::Livefact => {
            vec![select("Windows", "prompts-window", &windows), select("Variants", "prompts-variant", &variants)]
        }
        Protocol::Veritas => vec![
            select("Ask for", "prompts-property", &[("", "Integrity"), ("yes", "Each property")]),
            select("Images and videos", "prompts-media", &media),
        ],
        Protocol::Labels => Vec::new(),
    };
    let is_batch = Memo::new(move |_| format(&site.route.read()) != Format::Jsonl);
    let model = move || is_batch.get().then(|| picker::entry(site, "Model", "text", "prompts-model", String::new()));
    let runs = move || {
        let uploads = site.uploads.get().into_iter().filter(|upload| !upload.is_simulated);
        let runs = Vec::from_iter(uploads.map(|it| (it.id.to_string(), format!("Unanswered in {}", it.name))));
        if runs.iter().all(|(id, _)| *id != *run.read_untracked()) {
            run.set(String::new());
        }
        let options = Some([controls::pairs(&[("", "All")]), runs].concat()).filter(|options| options.len() > 1)?;
        Some(controls::select(
            "Prompts".into(),
            "prompts-run".into(),
            options,
            move || run.get(),
            move |id| run.set(id),
        ))
    };
    let start = move |_| {
        let Some(order) = untrack(|| order(site, &run.get())) else { return };
        outcome.set(Load::Waiting);
        leptos::task::spawn_local(async move {
            outcome.try_set(download(order).await.map_or_else(Load::Failed, Load::Ready));
        });
    };
    view! {
        <details id="prompts">
            <summary>"Get prompts for a model"</summary>
            <p class="note">
                "The prompts hold no gold labels, and the model's results can be scored here as they are. "
                "Add an unfinished run to get only the prompts that it has not answered."
                {move || Some(site.route.read().all("where").join(" and ")).filter(|it| !it.is_empty()).map(|it| format!(" Only claims with {it} are included."))}
            </p>
            <div class="row">
                {select("Format", "prompts-format", &formats)}
                {model}
                {select("Reasoning model", "prompts-reasoning", &[("", "No"), ("yes", "Yes")])}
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
