//! A release's claims, a page at a time.

use claimbench_core::phrases::grouped;
use claimbench_web::{CLAIMS_PER_PAGE, ClaimPage, Request};
use leptos::prelude::*;

use crate::client::{self, Load};
use crate::site::Site;
use crate::{claim, controls, picker};

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let claims = client::watch(site.local_version, move || {
        let (route, release) = (site.route.get(), site.release()?);
        let page = route.get("page").and_then(|page| page.parse::<usize>().ok()).unwrap_or(1).saturating_sub(1);
        Some(Request::Claims { release, filters: route.all("where"), ids: route.all("claim"), page })
    });
    let body = move || {
        let Load::Ready(overview) = &*overview.read() else { return None };
        Some((
            picker::filters(site, overview),
            controls::loaded(claims, "Loading claims…", move |page| list(site, page)),
        ))
    };
    view! { <h1>"Browse claims"</h1>{picker::release(site, overview)}{body} }.into_any()
}

fn list(site: Site, ClaimPage { total, page, claims }: ClaimPage) -> AnyView {
    if claims.is_empty() {
        return view! { <p>"No claim meets these filters."</p> }.into_any();
    }
    let (first, last) = (page * CLAIMS_PER_PAGE + 1, page * CLAIMS_PER_PAGE + claims.len());
    let route = site.route.get_untracked();
    let release = untrack(|| site.release()).unwrap_or_default();
    let pager = || {
        let link = |number: usize, text| view! { <a class="button" href=route.clone().with("page", &number.to_string()).href()>{text}</a> };
        view! {
            <div class="row pager">
                <span>{format!("Claims {} to {} of {}", grouped(first), grouped(last), grouped(total))}</span>
                {(page > 0).then(|| link(page, "Previous"))}
                {(last < total).then(|| link(page + 2, "Next"))}
            </div>
        }
    };
    view! {
        <p class="note">"These are benchmark items, and many of them are false."</p>
        {pager()}
        {claims.into_iter().map(|shown| claim::card(shown, &release)).collect_view()}
        {pager()}
    }
    .into_any()
}
