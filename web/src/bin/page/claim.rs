//! One claim with its gold.

use claimbench_web::{Request, ShownClaim};
use leptos::prelude::*;
use web_sys::Url;

use crate::client::{self, Load};
use crate::controls::{self, capitalised};

/// Releases come from anywhere, and a `javascript:` link would run in the page.
fn is_web_link(url: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}

pub fn card(ShownClaim { id, date, language, publisher, class, gold, detail }: ShownClaim, has_media: bool) -> AnyView {
    let tone = match class.to_lowercase().as_str() {
        "intact" | "real" | "true" | "supported" => "tag sound",
        "compromised" | "fake" | "false" | "refuted" => "tag unsound",
        _ => "tag",
    };
    let scores = gold.iter().map(|(name, value)| format!("{} {value}", capitalised(&name.replace('_', " "))));
    let rating = detail.rating.map(|rating| view! { <span>"Rated “"<bdi>{rating}</bdi>"”"</span> });
    let source = match detail.review_url.filter(|url| is_web_link(url)) {
        Some(url) => Some(view! { <a href=url target="_blank" rel="noopener noreferrer">{publisher.unwrap_or("The review".into())}</a> }.into_any()),
        None => publisher.map(|publisher| view! { <span>{publisher}</span> }.into_any()),
    };
    let facts = [date, detail.claimant, language.clone(), detail.licence, Some(id)].into_iter().flatten();
    let mut notes: Vec<String> = detail.context.iter().map(|context| format!("Context: {context}")).collect();
    notes.extend(
        detail
            .justifications
            .iter()
            .map(|(property, text)| format!("{}: {text}", capitalised(&property.replace('_', " ")))),
    );
    let media = detail.media_paths.into_iter().filter(|_| has_media).map(|(reference, path)| medium(reference, path));
    view! {
        <article class="claim">
            <p class="text" dir="auto" lang=language>{detail.text}</p>
            {media.collect_view()}
            <p class="line"><span class=tone>{class}</span>{scores.map(|score| view! { <span>{score}</span> }).collect_view()}{rating}</p>
            <p class="line note">{source}{facts.map(|fact| view! { <bdi>{fact}</bdi> }).collect_view()}</p>
            {controls::list("note", notes).map(|notes| view! { <details><summary>"Details"</summary>{notes}</details> })}
        </article>
    }
    .into_any()
}

/// An image is read when its claim is shown, and a video on request.
fn medium(reference: String, path: String) -> AnyView {
    let (url, is_video) = (RwSignal::new(Load::<String>::Idle), reference.starts_with("video"));
    let load = move || {
        url.set(Load::Waiting);
        let request = Request::Medium { path: path.clone() };
        leptos::task::spawn_local(async move {
            let blob = client::blob(request).await;
            if !url.is_disposed() {
                let made = blob
                    .and_then(|blob| Url::create_object_url_with_blob(&blob).map_err(|_| "It cannot be shown.".into()));
                url.set(made.map_or_else(Load::Failed, Load::Ready));
            }
        });
    };
    if !is_video {
        load();
    }
    on_cleanup(move || {
        if let Some(Load::Ready(url)) = url.try_get_untracked() {
            drop(Url::revoke_object_url(&url));
        }
    });
    let shown = move || match (url.get(), load.clone()) {
        (Load::Idle, load) => {
            view! { <button on:click=move |_| load()>{format!("Show {reference}")}</button> }.into_any()
        }
        (Load::Waiting, _) => view! { <p class="waiting">"Reading…"</p> }.into_any(),
        (Load::Ready(url), _) if is_video => view! { <video controls src=url></video> }.into_any(),
        (Load::Ready(url), _) => view! { <img src=url alt=format!("The claim's {reference}")/> }.into_any(),
        (Load::Failed(message), _) => view! { <p class="note">{message}</p> }.into_any(),
    };
    shown.into_any()
}
