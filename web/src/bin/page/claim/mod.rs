//! One claim with its gold.

mod livefact;
mod media;
mod veritas;

use claimbench_core::phrases::count;
use claimbench_web::ShownClaim;
use leptos::prelude::*;

use crate::controls::{self, capitalised};
pub use livefact::{headline, window_heading};
pub use veritas::appearances;

fn label(class: String) -> AnyView {
    let tone = match class.to_lowercase().as_str() {
        "intact" | "real" | "true" | "supported" => "tag sound",
        "compromised" | "fake" | "false" | "refuted" => "tag unsound",
        _ => "tag",
    };
    view! { <span class=tone>{class}</span> }.into_any()
}

/// It names its medium only among several.
fn property_name(key: &str, gold: &[(String, String)]) -> String {
    let (property, own) = key.split_once(" of ").unwrap_or((key, ""));
    let has_others = gold.iter().filter_map(|(key, _)| key.split_once(" of ")).any(|(_, medium)| medium != own);
    capitalised(&if has_others { key } else { property }.replace('_', " "))
}

pub fn card(shown: ShownClaim, release: &str) -> AnyView {
    let ShownClaim { id, date, language, publisher, class, gold, inf, marks, detail } = shown;
    let (media, is_shifted) = (media::all(&detail, release), RwSignal::new(false));
    let details = match inf {
        Some(inf) => Some(livefact::details(&detail, inf, is_shifted)),
        None => veritas::details(&detail, &gold),
    };
    let scores = gold.iter().map(|(name, value)| format!("{} {value}", property_name(name, &gold)));
    let rating = detail.rating.map(|rating| view! { <span>"Rated “"<bdi>{rating}</bdi>"”"</span> });
    let link =
        detail.review_url.and_then(|url| controls::web_link(url, publisher.clone().unwrap_or("The review".into())));
    let source = link.or_else(|| publisher.map(|publisher| view! { <span>{publisher}</span> }.into_any()));
    let reviewers = detail.reviewers.map(|people| format!("Labelled by {}", count(people as usize, "reviewer")));
    let marks = marks.into_iter().chain(reviewers).map(|mark| view! { <span class="tag plain">{mark}</span> });
    let facts = [date, detail.claimant, language.clone(), detail.licence, Some(id)].into_iter().flatten();
    let texts = [detail.text, detail.shifted.map(|shifted| shifted.text).unwrap_or_default()];
    view! {
        <article class="claim">
            <p class="text" dir="auto" lang=language>{move || texts[usize::from(is_shifted.get())].clone()}</p>
            {media}
            <p class="line">
                {label(class)}{scores.map(|score| view! { <span>{score}</span> }).collect_view()}{rating}{marks.collect_view()}
            </p>
            <p class="line note">{source}{facts.map(|fact| view! { <bdi>{fact}</bdi> }).collect_view()}</p>
            {details}
        </article>
    }
    .into_any()
}
