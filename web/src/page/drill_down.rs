//! The dialog that shows the answers behind a number.

use claimbench_core::base::phrases::count;
use claimbench_core::scoring::drill_down::{AnswerPage, DrillDown, Given, Line};
use claimbench_web::{CLAIMS_PER_PAGE, Job, Request};
use leptos::prelude::*;

use crate::{Load, Page, Site, client, controls};

/// It is in the URL, so that Back from a claim returns to it.
pub fn open(site: Site, figure: &DrillDown) {
    site.replace(site.route.get_untracked().with("answers", &serde_json::to_string(figure).unwrap_or_default()));
}

pub fn dialog(site: Site, job: Memo<Option<Job>>) -> AnyView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    let opened = Memo::new(move |_| serde_json::from_str::<DrillDown>(&site.route.read().get("answers")?).ok());
    let page = Memo::new(move |_| site.route.read().page_number("answers-page"));
    let listing = client::watch::<AnswerPage>(move || Some(Request::DrillDown(job.get()?, opened.get()?, page.get())));
    let is_open = Memo::new(move |_| opened.read().is_some() && job.read().is_some());
    Effect::new(move || {
        let Some(element) = element.get() else { return };
        if is_open.get() { drop(element.show_modal()) } else { element.close() }
    });
    let close = move || site.replace(site.route.get_untracked().without(&["answers", "answers-page"]));
    // The event comes late, when another number may have been opened.
    let on_close = move |_: web_sys::Event| {
        if element.try_get_untracked().flatten().is_some_and(|element| !element.open()) {
            close();
        }
    };
    let turn_to =
        move |page: usize| site.replace(site.route.get_untracked().with("answers-page", &(page + 1).to_string()));
    // The heading and the pager stay while another page is on its way, and so does the keyboard's place.
    let known = Memo::new(move |last: Option<&(String, usize)>| match &*listing.read() {
        Load::Ready(listing) => (listing.title.clone(), listing.total),
        Load::Idle => ("Answers".to_owned(), 0),
        _ => last.cloned().unwrap_or_default(),
    });
    let place = move || (known.read().1 > 0).then(|| controls::place(page.get(), known.read().1));
    let lines = move |AnswerPage { summary, lines, .. }| {
        let lines = lines.into_iter().map(|own| line(site, own)).collect_view();
        view! { <p class="note">{summary}" The claims are benchmark items, and many are false."</p>{lines} }.into_any()
    };
    let is_last = move || (page.get() + 1) * CLAIMS_PER_PAGE >= known.read().1;
    view! {
        <dialog node_ref=element aria-labelledby="behind" on:close=on_close>
            <div class="row">
                <h2 id="behind">{move || known.get().0}</h2>
                <button name="close" on:click=move |_| close()>"Close"</button>
            </div>
            <div class="scroll" tabindex="0" role="group" aria-label="Answers">{controls::loaded(listing, "Loading…", lines)}</div>
            <div class="row pager">
                <span>{place}</span>
                <button disabled=move || page.get() == 0 on:click=move |_| turn_to(page.get() - 1)>"Previous"</button>
                <button name="next" disabled=is_last on:click=move |_| turn_to(page.get() + 1)>"Next"</button>
            </div>
        </dialog>
    }
    .into_any()
}

fn line(site: Site, Line { id, position, text, setting, gold, gold_evidence, answers, .. }: Line) -> AnyView {
    if position.is_none() {
        return view! { <article class="answer"><bdi>{id}</bdi></article> }.into_any();
    }
    let href = site.link_to(Page::Browse).with("claim", &id).href();
    view! {
        <article class="answer">
            <p class="text" dir="auto">{text}</p>
            <p class="line note"><a href=href>"Claim "<bdi>{id}</bdi></a><span>{setting}</span></p>
            <div class="sides">
                <div class="gold"><small>"Gold"</small><strong>{gold}</strong>{evidence("Evidence".to_owned(), gold_evidence)}</div>
                {answers.into_iter().map(given).collect_view()}
            </div>
        </article>
    }
    .into_any()
}

fn given(
    Given { by, answer, is_right, squared_error, duplicates, reply, evidence: text, evidence_score }: Given,
) -> AnyView {
    let verdict = is_right.map(|is_right| {
        let (class, word) = if is_right { ("tag sound", "Right") } else { ("tag unsound", "Wrong") };
        view! { " "<span class=class>{word}</span> }
    });
    let error = squared_error.map(|error| format!("Squared error {error:.3}. "));
    let heading = evidence_score.map_or("Evidence".to_owned(), |score| format!("Evidence, scored {score:.3}"));
    let text = if text.is_empty() && evidence_score.is_some() { "No text.".to_owned() } else { text };
    let repeats = (duplicates > 0).then(|| format!("{} for the same answer.", count(duplicates, "other row")));
    view! {
        <div class="given">
            <small><bdi>{by}</bdi></small><strong>{answer}</strong>{verdict}
            <small>{error}{repeats}</small>
            {evidence(heading, text)}
            {(!reply.is_empty()).then(|| view! { <small>"Raw reply"</small><p class="reply" dir="auto">{reply}</p> })}
        </div>
    }
    .into_any()
}

fn evidence(heading: String, text: String) -> Option<AnyView> {
    (!text.is_empty()).then(|| view! { <small>{heading}</small><p class="evidence" dir="auto">{text}</p> }.into_any())
}
