//! One claim with its gold.

mod livefact;
mod media;
mod quiz;
mod veritas;

use claimbench_core::base::phrases::count;
use claimbench_web::ShownClaim;
use leptos::prelude::*;

use crate::Route;
use crate::controls::{self, capitalised};
pub use livefact::{headline, window_heading};
pub use quiz::Quiz;
pub use veritas::appearances;

pub fn tone(class: &str) -> &'static str {
    match class.to_lowercase().as_str() {
        "intact" | "real" | "true" | "supported" | "supports" => "sound",
        "compromised" | "fake" | "false" | "refuted" | "refutes" => "unsound",
        _ => "undecided",
    }
}

fn label(class: String) -> AnyView {
    view! { <span class=format!("tag {}", tone(&class))>{class.clone()}</span> }.into_any()
}

/// It names its medium only among several.
fn property_name(key: &str, gold: &[(String, String)]) -> String {
    let (property, own) = key.split_once(" of ").unwrap_or((key, ""));
    let has_others = gold.iter().filter_map(|(key, _)| key.split_once(" of ")).any(|(_, medium)| medium != own);
    capitalised(&if has_others { key } else { property }.replace('_', " "))
}

/// `is_alone` opens its details.
pub fn card(shown: ShownClaim, browse: &Route, quiz: Quiz, is_alone: bool) -> AnyView {
    let (id, is_shifted, own_tone) = (shown.id.clone(), RwSignal::new(false), tone(&shown.class));
    let is_hidden = Memo::new(move |_| quiz.hides(&id));
    let href = browse.clone().with("claim", &shown.id).href();
    let ShownClaim { id, date, language, class, inf, withdrawn, detail, .. } = shown.clone();
    let mark = move || match own_tone {
        _ if is_hidden.get() => "Benchmark item: it may be false",
        "unsound" => "Benchmark item: false or misleading",
        _ => "Benchmark item",
    };
    let media = media::all(&detail, &browse.get("release").unwrap_or_default(), is_hidden);
    let windows = inf.map(|inf| livefact::details(&detail, inf, is_shifted, is_hidden));
    let facts = [date, language.as_deref().map(controls::language_name)];
    let facts = facts.into_iter().flatten().map(|fact| view! { <span>{fact}</span> }).collect_view();
    // Who said it, where it comes from and an official id can each tell the gold.
    let (telling, own_id) = ([detail.claimant, detail.licence], id.clone());
    let telling = move || {
        let facts = telling.clone().into_iter().flatten().map(|fact| view! { <bdi>{fact}</bdi> });
        (!is_hidden.get()).then(|| view! { {facts.collect_view()}<a href=href.clone()><bdi>{own_id.clone()}</bdi></a> })
    };
    let texts = [detail.text, detail.shifted.map(|shifted| shifted.text).unwrap_or_default()];
    let mark = if withdrawn.is_some() { "Withdrawn".into_any() } else { mark.into_any() };
    let text = move || texts[usize::from(is_shifted.get())].clone();
    let text = match withdrawn {
        Some(reason) => view! { <p class="note">"This claim was withdrawn: "<bdi>{reason}</bdi></p> }.into_any(),
        None => view! { <p class="text" dir="auto" lang=language>{text}</p> }.into_any(),
    };
    view! {
        <article class="claim" tabindex="-1" data-tone=move || (!is_hidden.get()).then_some(own_tone)>
            <p class="line mark"><strong>{mark}</strong>{facts}{telling}</p>
            {text}
            {media}
            {quiz.question(id, class)}
            {move || (!is_hidden.get()).then(|| verdict(&shown, is_alone))}
            {windows}
        </article>
    }
    .into_any()
}

/// All that gives the gold away, which the review's address often does too.
fn verdict(ShownClaim { publisher, class, gold, inf, marks, detail, .. }: &ShownClaim, is_open: bool) -> AnyView {
    let scores =
        gold.iter().map(|(name, value)| view! { <span>{format!("{} {value}", property_name(name, gold))}</span> });
    let rating = detail.rating.clone().map(|rating| view! { <span>"Rated “"<bdi>{rating}</bdi>"”"</span> });
    let name = publisher.clone().unwrap_or("The review".into());
    let link = detail.review_url.clone().and_then(|url| controls::web_link(url, name));
    let source = link.or_else(|| publisher.clone().map(|publisher| view! { <bdi>{publisher}</bdi> }.into_any()));
    let reviewers = detail.reviewers.map(|people| format!("Labelled by {}", count(people as usize, "reviewer")));
    let marks = marks.iter().cloned().chain(reviewers).map(|mark| view! { <span class="tag plain">{mark}</span> });
    view! {
        <p class="line">{label(class.clone())}{scores.collect_view()}{rating}{source}{marks.collect_view()}</p>
        {inf.is_none().then(|| veritas::details(detail, gold, is_open))}
    }
    .into_any()
}
