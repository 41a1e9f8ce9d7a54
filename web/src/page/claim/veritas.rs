//! Why a claim has its gold, and where it was made.

use claimbench_core::model::{Appearance, Detail, QuestionAnswers, Rating};
use leptos::prelude::*;

use super::property_name;
use crate::controls;

pub fn details(detail: &Detail, gold: &[(String, String)], is_open: bool) -> Option<AnyView> {
    // A justification may come without a score.
    let mut keys = Vec::from_iter(gold.iter().map(|(key, _)| key));
    keys.extend(detail.justifications.keys().filter(|key| !gold.iter().any(|(scored, _)| scored == *key)));
    let score = |key: &str| gold.iter().find(|(scored, _)| scored == key).map(|(_, score)| score.clone());
    let properties = keys.into_iter().filter_map(|key| {
        let (justification, raters) = (detail.justifications.get(key), detail.raters.get(key));
        let is_of_kind = detail.decisive_property.as_ref().is_some_and(|decisive| key.starts_with(decisive));
        // Of several media, the one that decides has the score of Integrity.
        let decides = is_of_kind && score(key) == score("integrity");
        (justification.is_some() || raters.is_some() || decides).then(|| {
            view! {
                <p class="subhead">
                    {property_name(key, gold)}" "{score(key)}" "
                    {decides.then(|| view! { <span class="tag plain">"Decides Integrity"</span> })}
                </p>
                {justification.map(|text| view! { <p dir="auto">{text.clone()}</p> })}
                {raters.map(|raters| view! { <ul class="raters">{raters.iter().map(rating).collect_view()}</ul> })}
            }
            .into_any()
        })
    });
    let context = detail.context.clone().map(|context| view! { <p dir="auto">"Context: "{context}</p> }.into_any());
    let sentences = (!detail.sentences.is_empty()).then(|| {
        let groups = controls::list("", detail.reference().split("\n\n").map(str::to_owned).collect());
        view! { <p class="subhead">"Evidence in Wikipedia"</p>{groups} }.into_any()
    });
    let evidence = detail.questions.iter().map(question).chain(sentences);
    let parts =
        Vec::from_iter(context.into_iter().chain(evidence).chain(properties).chain(appearances(&detail.appearances)));
    (!parts.is_empty())
        .then(|| view! { <details open=is_open><summary>"Details"</summary>{parts}</details> }.into_any())
}

fn question(QuestionAnswers { question, answers }: &QuestionAnswers) -> AnyView {
    let answers = answers.iter().map(|answer| {
        let source = answer.source_url.clone().and_then(|url| controls::web_link(url, "Source".into()));
        view! { <p dir="auto">{answer.text()}" "{source}</p> }
    });
    view! { <p class="subhead" dir="auto">{question.clone()}</p>{answers.collect_view()} }.into_any()
}

fn rating(Rating { rater, score, justification, tags }: &Rating) -> AnyView {
    let tags = tags.iter().map(|tag| view! { <span class="tag">{tag.clone()}</span> });
    view! {
        <li>
            <p class="line"><bdi>{rater.clone()}</bdi><strong>{format!("{:.2}", score.get())}</strong>{tags.collect_view()}</p>
            <p dir="auto">{justification.clone()}</p>
        </li>
    }
    .into_any()
}

pub fn appearances(appearances: &[Appearance]) -> Option<AnyView> {
    let rows = appearances.iter().map(|Appearance { url, archive }| {
        let post = url.clone().and_then(|url| controls::web_link(url.clone(), url));
        let copy = archive.clone().and_then(|url| controls::web_link(url, "Archived copy".into()));
        view! { <p class="line">{post}{copy}</p> }
    });
    (!appearances.is_empty())
        .then(|| view! { <p class="subhead">"Where it appeared"</p>{rows.collect_view()} }.into_any())
}
