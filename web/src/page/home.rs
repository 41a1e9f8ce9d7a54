//! The first page: what this is, a place to drop files, and the newest releases.

use claimbench_core::base::phrases::grouped;
use claimbench_core::formats::index::{Index, Listing};
use claimbench_core::model::{Origin, Protocol};
use claimbench_web::{ALL_QUARTERS, Taken};
use leptos::prelude::*;

use crate::{Page, Route, Site, controls};

const NEWEST_SHOWN: usize = 7;

pub fn page(site: Site) -> AnyView {
    let button =
        move || view! { <button name="sample" on:click=move |_| site.add_sample()>"Try a simulated sample"</button> };
    let sample = move || site.takes_sample().then(button);
    view! {
        <div class="hero">
            <div>
                <h1>"Fact-checking benchmarks that stay fresh"</h1>
                <p class="lead">
                    "A benchmark goes stale once models have trained on it, so each release here holds one quarter's or month's claims. "
                    "Score your models on it and leave with intervals, tests and LaTeX."
                </p>
            </div>
            <div class="drop">
                <p><strong>"Drop predictions here"</strong></p>
                <p class="note">"As your tools wrote them. For AVeriTeC or an official release, drop its gold with them. Nothing is uploaded."</p>
                <div class="row">
                    {controls::file_button("Choose files", "files", move |files| site.add_files(files, Taken::AsTheyLook))}
                    {sample}
                </div>
            </div>
        </div>
        <h2>"Newest releases"</h2>
        {controls::loaded(site.index, "Loading…", releases)}
    }
    .into_any()
}

fn link(page: Page, release: &str, text: &str) -> AnyView {
    view! { <a href=Route::to(page).with_release(release).href()>{text.to_owned()}</a> }.into_any()
}

/// The last month of its period, as `2024-12`.
fn end_of(listing: &Listing) -> String {
    let last = listing.period.as_deref().unwrap_or_default().rsplit("-to-").next().unwrap_or_default();
    match last.split_once("-Q").and_then(|(year, quarter)| Some((year, quarter.parse::<u8>().ok()?))) {
        Some((year, quarter)) => format!("{year}-{:02}", u32::from(quarter) * 3),
        None => last.to_owned(),
    }
}

fn releases(index: Index) -> AnyView {
    if index.releases.is_empty() {
        return view! { <p class="empty">"This site has no releases yet. You can still "<a href="#/score">"score on one from your computer"</a>"."</p> }.into_any();
    }
    let has_demo = index.releases.iter().any(|listing| listing.origin == Origin::Demo);
    let demo =
        has_demo.then_some("A demo is fictional and model-labelled, so scores on it say nothing about a model. ");
    let quarters = index.longitudinal().len();
    let together = (quarters > 1).then(|| {
        let [browse, score] =
            [(Page::Browse, "browse"), (Page::Score, "score")].map(|(page, text)| link(page, ALL_QUARTERS, text));
        view! { "To see change over time, "{browse}" or "{score}{format!(" all {quarters} quarters as one set.")} }
    });
    let mut listings = index.releases;
    listings.sort_by_cached_key(|listing| std::cmp::Reverse(end_of(listing)));
    let (all, shown) = (listings.len(), RwSignal::new(NEWEST_SHOWN));
    let more = move || {
        (shown.get() < all).then(|| view! { <button name="all-releases" on:click=move |_| shown.set(all)>{format!("Show all {all} releases")}</button> })
    };
    view! {
        <table class="releases">
            <thead><tr><th>"Release"</th><th class="optional">"Kind"</th><th class="number">"Claims"</th><th class="optional">"Classes"</th><th>"Open"</th></tr></thead>
            <tbody>{move || listings.iter().take(shown.get()).map(row).collect_view()}</tbody>
        </table>
        <div class="row">{more}<span class="note">{demo}{together}</span></div>
    }
    .into_any()
}

fn row(listing: &Listing) -> AnyView {
    let kind = match listing.protocol {
        Protocol::Veritas => "Fact-checks",
        Protocol::Livefact => "News with evidence",
        Protocol::Labels => "Labelled claims",
    };
    let links = [Page::Browse, Page::Score, Page::Leaderboard].map(|page| link(page, &listing.id, page.title()));
    let grade = listing.grade.as_ref().map(|grade| {
        let (name, reasons) = (grade.level.name(), grade.describe());
        view! { <div class="note" title=reasons>{name}</div> }
    });
    view! {
        <tr>
            <td>
                {link(Page::Release, &listing.id, &listing.id)}
                {(listing.origin == Origin::Demo).then(|| view! { " "<span class="tag plain">"demo"</span> })}
                {grade}
            </td>
            <td class="optional">{kind}</td>
            <td class="number">{grouped(listing.counts.claims)}</td>
            <td class="optional">{controls::classes(&listing.counts)}</td>
            <td><span class="line">{links}</span></td>
        </tr>
    }
    .into_any()
}
