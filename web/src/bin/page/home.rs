//! The first page: what this is, and its releases.

use claimbench_core::phrases::grouped;
use claimbench_core::release::manifest::{Index, Listing, Origin};
use claimbench_web::ALL_QUARTERS;
use leptos::prelude::*;

use crate::controls;
use crate::route::{Page, Route};
use crate::site::Site;

pub fn page(site: Site) -> AnyView {
    let sample = move || {
        site.release().map(
            |_| view! { <button name="sample" on:click=move |_| site.add_sample()>"Try a simulated sample"</button> },
        )
    };
    view! {
        <h1>"Fact-checking benchmarks that stay fresh"</h1>
        <p class="lead">
            "A benchmark goes stale once models have trained on it, so each release here holds one period's claims. "
            "Drop in your predictions and get every metric with its interval. Nothing is uploaded."
        </p>
        <div class="row"><a class="button primary" href="#/score">"Score predictions"</a>{sample}</div>
        <h2>"Releases"</h2>
        {controls::loaded(site.index, "Loading…", releases)}
    }
    .into_any()
}

fn link(page: Page, release: &str, text: String) -> AnyView {
    view! { <a href=Route::to(page).with_release(release).href()>{text}</a> }.into_any()
}

fn releases(index: Index) -> AnyView {
    if index.releases.is_empty() {
        return view! { <p>"This site has no releases yet. You can still "<a href="#/score">"score on one from your computer"</a>"."</p> }.into_any();
    }
    let demo = index.releases.iter().any(|listing| listing.origin == Origin::Demo).then(|| {
        vec![
            "Releases marked as a demo are fictional and model-labelled. Scores on them say nothing about a model."
                .to_owned(),
        ]
    });
    let quarters = index.longitudinal().len();
    let together = (quarters > 1).then(|| {
        let [browse, score] = [(Page::Browse, "browse"), (Page::Score, "score")].map(|(page, text)| link(page, ALL_QUARTERS, text.into()));
        view! { <p>"To see change over time, "{browse}" or "{score}{format!(" all {quarters} quarters as one set.")}</p> }
    });
    view! {
        {controls::list("notices", demo.unwrap_or_default())}
        {together}
        <div class="scroll">
            <table>
                <thead><tr><th>"Release"</th><th class="number">"Claims"</th><th class="optional">"Classes"</th><th></th></tr></thead>
                <tbody>{index.releases.iter().rev().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row(listing: &Listing) -> AnyView {
    view! {
        <tr>
            <td>
                {link(Page::Browse, &listing.id, listing.id.clone())}
                {(listing.origin == Origin::Demo).then(|| view! { " "<span class="tag">"demo"</span> })}
            </td>
            <td class="number">{grouped(listing.counts.claims)}</td>
            <td class="optional">{controls::classes(&listing.counts)}</td>
            <td>{link(Page::Score, &listing.id, "Score".into())}</td>
        </tr>
    }
    .into_any()
}
