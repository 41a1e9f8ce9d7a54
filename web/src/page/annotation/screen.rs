//! The question before the reviewer, with all that they may see for it.

use std::sync::Arc;

use claimbench_core::analysis::annotation::{Bundle, Group, Item, Question, Round, Step, reviewer_key};
use claimbench_core::base::phrases::{count, grouped, quoted};
use claimbench_core::model::{Protocol, Window};
use claimbench_web::Request;
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::sitting::Sitting;
use super::{saved, wording};
use crate::{Site, claim, client, controls, picture};

const UNKEPT: &str = "This browser cannot keep your answers. Save your decisions before you leave or reload the page.";

pub fn all(site: Site, bundle: Arc<Bundle>, reviewer: &str) -> AnyView {
    let sitting = RwSignal::new(Sitting::resume(bundle.clone(), reviewer));
    let keys = window_event_listener(ev::keydown, move |event| press(sitting, &event));
    on_cleanup(move || keys.remove());
    let step = Memo::new(move |_| sitting.read().step());
    // Redrawn only when it changes, so that the reviewer keeps their place in a long list.
    let shown = Memo::new(move |_| {
        let Step { group, question, .. } = step.get()?;
        Some((group, if let Question::Inf(window) = question { window } else { Window::After }))
    });
    let medium = Memo::new(move |_| if let Question::Rating(_, medium) = step.get()?.question { medium } else { None });
    Effect::new(move || {
        shown.track();
        medium.track();
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let (total, protocol) = (bundle.items().count(), bundle.protocol);
    let done = Memo::new(move |_| sitting.read().done);
    let title = bundle.name.clone();
    let material = move || {
        let (group, window) = shown.get()?;
        let group = &bundle.groups[group];
        match protocol {
            Protocol::Livefact => Some(headlines(group, window)),
            Protocol::Veritas => Some(media(group.claims.first()?, step)),
            Protocol::Labels => None,
        }
    };
    let question = move || match step.get() {
        Some(step) => untrack(|| ask(sitting, step)),
        None => end(total - done.get()),
    };
    let button = move |name, label, act: fn(&mut Sitting), is_idle: Signal<bool>| {
        view! { <button name=name disabled=is_idle on:click=move |_| sitting.update(act)>{label}</button> }
    };
    view! {
        <div class="row progress">
            <h1><bdi>{title}</bdi></h1>
            <progress max=total value=done aria-labelledby="done"></progress>
            <span id="done">{move || format!("{} of {} done", grouped(done.get()), count(total, "claim"))}</span>
            <button name="save" class:primary=move || step.get().is_none()
                on:click=move |_| site.fault.set(sitting.read().save().err())>"Save decisions"</button>
        </div>
        {move || sitting.read().is_unkept.then(|| controls::error(UNKEPT.into()))}
        <div class="review">
            <section class="material">{material}</section>
            <section class="asked">
                <div aria-live="polite">{question}</div>
                <div class="row moves">
                    {button("back", "← Back", Sitting::go_back, Signal::derive(move || sitting.read().is_at_start()))}
                    {button("skip", "Skip →", Sitting::go_on, Signal::derive(move || step.get().is_none()))}
                    {button("unanswered", "First unanswered", Sitting::go_to_unanswered, Signal::derive(move || done.get() == total))}
                </div>
            </section>
        </div>
        <details><summary>"Instructions"</summary>{wording::instructions(protocol)}</details>
        {reviewer_row(site, sitting, reviewer.to_owned())}
    }
    .into_any()
}

fn press(sitting: RwSignal<Sitting>, event: &KeyboardEvent) {
    // A key that is held down would answer claims unread.
    if event.repeat() || event.ctrl_key() || event.alt_key() || event.meta_key() {
        return;
    }
    let key = event.key().to_lowercase();
    let has_letters =
        matches!(sitting.read_untracked().step(), Some(Step { question: Question::Inf(_) | Question::Cls, .. }));
    let letter = ["r", "f", "a"].iter().position(|letter| has_letters && *letter == key);
    match (key.as_str(), letter.or_else(|| key.parse::<usize>().ok()?.checked_sub(1))) {
        (_, Some(choice)) => sitting.write().answer(choice),
        ("arrowleft" | "backspace", _) => sitting.write().go_back(),
        ("arrowright", _) => sitting.write().go_on(),
        _ => return,
    }
    event.prevent_default();
}

fn ask(sitting: RwSignal<Sitting>, step: Step) -> AnyView {
    let (bundle, given) = sitting.with(|it| (it.bundle.clone(), it.given(step)));
    let (item, [question, hint]) = (bundle.item(step), wording::question(step.question));
    let [groups, claims] = [bundle.groups.len(), bundle.groups[step.group].claims.len()].map(grouped);
    let [group, claim] = [step.group + 1, step.claim + 1].map(grouped);
    let place = match step.question {
        Question::Inf(window) => {
            format!("Event {group} of {groups}, window {}, claim {claim} of {claims}", window.offset())
        }
        Question::Cls => format!("Event {group} of {groups}, claim {claim} of {claims}"),
        _ => format!("Claim {group} of {groups}"),
    };
    let choices = step.question.choices().into_iter().enumerate().map(|(choice, label)| {
        let pressed = if given == Some(choice) { "true" } else { "false" };
        // The second half of a double click would land on the next claim.
        let click = move |event: MouseEvent| {
            if event.detail() < 2 {
                sitting.write().answer(choice);
            }
        };
        view! {
            <button name="choice" value=label.clone() aria-pressed=pressed on:click=click>
                <kbd>{choice + 1}</kbd>{label.clone()}
            </button>
        }
    });
    view! {
        <p class="line note"><span>{place}</span>{item.date.clone().map(|date| view! { <span>{date}</span> })}</p>
        {item.context.clone().map(|context| view! { <p class="context" dir="auto">{context}</p> })}
        <p class="text" dir="auto">{item.text.clone()}</p>
        <h2 data-question=step.question.key(item)>{question}</h2>
        <p class="note">{hint}</p>
        <div class="choices">{choices.collect_view()}</div>
    }
    .into_any()
}

fn end(open: usize) -> AnyView {
    let heading = match open {
        0 => "That was the last claim. Thank you.".to_owned(),
        _ => format!("That was the last claim, but you skipped questions on {}.", count(open, "claim")),
    };
    view! { <h2 id="end">{heading}</h2><p>"Save your decisions, and send the file to the maintainer."</p> }.into_any()
}

fn headlines(group: &Group, window: Window) -> AnyView {
    let earlier = (window as usize).checked_sub(1).map(|before| &group.evidence[before]);
    let rows = group.evidence[window as usize].iter().map(|it| {
        let is_new = earlier.is_some_and(|earlier| !earlier.is_empty() && !earlier.contains(it));
        claim::headline(it.title.clone(), it.source.clone(), &it.published, is_new)
    });
    view! {
        <h2>{claim::window_heading(window, rows.len())}</h2>
        <ul class="headlines">{rows.collect_view()}</ul>
    }
    .into_any()
}

fn media(item: &Item, step: Memo<Option<Step>>) -> AnyView {
    let figures = item.media.iter().enumerate().map(|(position, medium)| {
        let is_asked = move || matches!(step.get(), Some(Step { question: Question::Rating(_, Some(at)), .. }) if at == position);
        let name = if medium.reference.starts_with("video") { "Frames of a video" } else { "An image" };
        let pictures = medium.jpegs.iter().map(|jpeg| picture::guarded(format!("data:image/jpeg;base64,{jpeg}"), name.to_owned(), true));
        view! { <figure class:marked=is_asked><div>{pictures.collect_view()}</div><figcaption>{name}". Click to enlarge."</figcaption></figure> }
    });
    view! {
        <h2>"Evidence"</h2>
        <p>{item.review_url.clone().and_then(|url| controls::web_link(url, "Read the fact-check".into()))}</p>
        {claim::appearances(&item.appearances)}
        {figures.collect_view()}
    }
    .into_any()
}

fn reviewer_row(site: Site, sitting: RwSignal<Sitting>, reviewer: String) -> AnyView {
    let leave = move || site.annotation.seat(&sitting.read_untracked().bundle.clone(), None);
    let erase = move |_| {
        let question = "Erase your answers from this browser? Only a saved file will hold them.";
        if window().confirm_with_message(question) == Ok(true) {
            sitting.with_untracked(|it| saved::forget_answers(&it.bundle, &it.round.reviewer));
            leave();
        }
    };
    let go_on_from = move |files: Array| {
        let (bundle, name) = sitting.with_untracked(|it| (it.bundle.clone(), it.round.reviewer.clone()));
        let bundle = serde_json::to_string(&*bundle).unwrap_or_default();
        let reply = client::send::<Round>(&Request::ReadDecisions { bundle }, &files);
        leptos::task::spawn_local(async move {
            site.fault.set(match reply.await {
                Ok((round, _)) if reviewer_key(&round.reviewer) != reviewer_key(&name) => {
                    Some(format!("That file was not saved by {}. Choose one of your own.", quoted(&name)))
                }
                Ok((round, _)) => {
                    let conflicts = sitting.try_with_untracked(|it| it.conflicts(&round)).unwrap_or_default();
                    let question = format!(
                        "The file and this browser differ on {}. OK takes the file's, and Cancel keeps this browser's.",
                        count(conflicts, "answer")
                    );
                    let prefers_file = conflicts > 0 && window().confirm_with_message(&question) == Ok(true);
                    sitting.try_update(|it| it.add(round, prefers_file)).and(None)
                }
                Err(message) => Some(message),
            });
        });
    };
    view! {
        <div class="row">
            <span class="note">"Reviewing as "<bdi>{reviewer}</bdi></span>
            <button name="leave" on:click=move |_| leave()>"Change reviewer or bundle"</button>
            {controls::file_button("Go on from a saved file", "decisions", go_on_from)}
            <button name="erase" on:click=erase>"Erase my answers"</button>
        </div>
    }
    .into_any()
}
