//! A release's claims, searched and filtered.

mod list;

use std::time::Duration;

use claimbench_web::{ClaimPage, Overview, Request, Selection, Sort, Timeline};
use leptos::prelude::*;

use crate::claim::Quiz;
use crate::route::keeps_gold_hidden;
use crate::{Load, Site, client, controls, picker, timeline};

const PAUSE_IN_TYPING: Duration = Duration::from_millis(250);

fn selection(site: Site) -> Option<Selection> {
    let (route, release) = (site.route.get(), site.release()?);
    let sort = match route.get("sort").as_deref() {
        _ if route.hides_gold() => Sort::Shuffled,
        Some("oldest") => Sort::Oldest,
        Some("release") => Sort::AsReleased,
        _ => Sort::Newest,
    };
    let filters = route.all("where").into_iter().filter(|it| !route.hides_gold() || keeps_gold_hidden(it)).collect();
    let (ids, finding, search) = (route.all("claim"), route.get("finding"), route.get("q").unwrap_or_default());
    Some(Selection { release, filters, ids, finding, search, sort })
}

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let selection = Memo::new(move |_| selection(site));
    let first = client::watch(move || Some(Request::Claims(selection.get()?, untrack(|| list::page_in_url(site)))));
    let body = picker::once_open(overview, move |overview: &Overview| {
        let is_hidden = Memo::new(move |_| site.route.read().hides_gold());
        let (quiz, overview) = (Quiz::new(is_hidden, overview), overview.clone());
        let claims = move |ClaimPage { total, .. }| match selection.get_untracked().filter(|_| total > 0) {
            Some(selection) => list::all(site, selection, total, quiz),
            None => controls::empty("No claim meets these filters. Clear them, or search for fewer words."),
        };
        let hide = move |event| {
            site.go(|route| {
                route.with("gold", if event_target_checked(&event) { "hidden" } else { "" }).with("page", "")
            })
        };
        let orders = [("", "Newest first"), ("oldest", "Oldest first"), ("release", "As in the release")];
        let filters = move || {
            let order =
                (!is_hidden.get() && overview.has_dates).then(|| picker::choice(site, "Order", "sort", &orders));
            (order, picker::filters(site, &overview))
        };
        let side = view! {
            {search(site)}
            <label class="check"><input type="checkbox" name="hide-gold" prop:checked=is_hidden on:change=hide/>"Hide the labels, and guess them"</label>
            {filters}
        };
        let main = (over_time(site, selection), linked(site), controls::loaded(first, "Loading claims…", claims));
        controls::beside(side.into_any(), main.into_any())
    });
    view! { {picker::release(site, Some("Browse claims"), overview)}{body} }.into_any()
}

fn over_time(site: Site, selection: Memo<Option<Selection>>) -> AnyView {
    let asked =
        client::watch::<Timeline>(move || selection.get().filter(|it| it.ids.is_empty()).map(Request::Timeline));
    let counted = Memo::new(move |last: Option<&Timeline>| match asked.get() {
        Load::Ready(counted) => counted,
        Load::Waiting => last.cloned().unwrap_or_default(),
        _ => Timeline::default(),
    });
    let select = Callback::new(move |days: String| site.go(|route| route.with_filter("date", &days)));
    timeline::all(counted, Memo::new(move |_| site.route.read().filter("date")), select)
}

/// A link's choice of claims has no control of its own, so it is said in words.
fn linked(site: Site) -> AnyView {
    let said = move || {
        let route = site.route.get();
        let what = match (route.get("finding"), route.all("claim").len()) {
            (Some(check), _) => format!("what the audit's check {check} found"),
            (None, 0) => return None,
            (None, claims) => format!("the link's {}", if claims == 1 { "claim" } else { "claims" }),
        };
        let href = route.without(&["claim", "finding", "page"]).href();
        Some(view! { <p class="notices">{format!("This shows only {what}. ")}<a href=href>"Show all claims"</a></p> })
    };
    said.into_any()
}

fn search(site: Site) -> AnyView {
    let (asked, typed) =
        (Memo::new(move |_| site.route.read().get("q").unwrap_or_default()), StoredValue::new(String::new()));
    let on_input = move |event| {
        let text = event_target_value(&event);
        typed.set_value(text.clone());
        let ask = move || {
            if typed.try_get_value().as_ref() == Some(&text) {
                let route = site.route.get_untracked().with("q", &text).without(&["claim", "page"]);
                // One search is one step back, however slowly it was typed.
                if asked.read_untracked().is_empty() { site.go(|_| route) } else { site.replace(route) }
            }
        };
        set_timeout(ask, PAUSE_IN_TYPING);
    };
    view! { <label class="field">"Search the claims"<input type="search" name="q" dir="auto" prop:value=asked on:input=on_input/></label> }.into_any()
}
