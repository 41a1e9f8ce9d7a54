//! The first page: what this is, a place to drop files, and the releases.

use std::collections::BTreeSet;

use claimbench_core::base::phrases::grouped;
use claimbench_core::formats::index::{Index, Listing};
use claimbench_core::model::{Origin, Protocol};
use claimbench_web::{ALL_QUARTERS, Period, Taken, Timeline};
use leptos::prelude::*;

use crate::{Page, Route, Site, controls, picker, timeline};

const FIRST_SHOWN: usize = 8;
const QUARTER_DAYS: [[&str; 2]; 4] = [["01-01", "03-31"], ["04-01", "06-30"], ["07-01", "09-30"], ["10-01", "12-31"]];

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
                    "Score your models on a release, and get confidence intervals, significance tests and LaTeX tables."
                </p>
            </div>
            <div class="drop">
                <p><strong>"Drop predictions here"</strong></p>
                <p class="note">"No need to convert them. For AVeriTeC or an official release, also drop its file of gold labels. Nothing is uploaded."</p>
                <div class="row">
                    {controls::file_button("Choose files", "files", move |files| site.add_files(files, Taken::AsTheyLook))}
                    {sample}
                </div>
            </div>
        </div>
        <h2>"Releases, by audit grade"</h2>
        {controls::loaded(site.index, "Loading…", move |index| releases(site, index))}
    }
    .into_any()
}

fn link(page: Page, release: &str, text: &str) -> AnyView {
    view! { <a href=Route::to(page).with_release(release).href()>{text.to_owned()}</a> }.into_any()
}

/// From the index alone, so that the first page loads no release.
fn quarters_over_time(site: Site, index: &Index) -> AnyView {
    let quarters = index.longitudinal();
    let classes = BTreeSet::from_iter(quarters.iter().flat_map(|listing| listing.counts.classes.keys().cloned()));
    let period = |listing: &&Listing| {
        let name = listing.period.clone()?;
        let (year, quarter) = name.split_once("-Q")?;
        let [first, last] =
            QUARTER_DAYS.get(quarter.parse::<usize>().ok()?.checked_sub(1)?)?.map(|day| format!("{year}-{day}"));
        let claims = classes.iter().map(|class| listing.counts.classes.get(class).copied().unwrap_or_default());
        Some(Period { first, last, claims: claims.collect(), name })
    };
    let periods = Vec::from_iter(quarters.iter().filter_map(period));
    let totals = (0..classes.len()).map(|class| periods.iter().map(|period| period.claims[class]).sum()).collect();
    let counted = Timeline { classes: Vec::from_iter(classes), totals, periods };
    let browse =
        move |days: String| site.go(|_| Route::to(Page::Browse).with_release(ALL_QUARTERS).with_filter("date", &days));
    let title = (counted.periods.len() > 1).then(|| view! { <h2>"Claims by quarter"</h2> });
    (title, timeline::all(Memo::new(move |_| counted.clone()), Memo::new(|_| String::new()), Callback::new(browse)))
        .into_any()
}

fn releases(site: Site, index: Index) -> AnyView {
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
    let listings = Vec::from_iter(index.best_first().into_iter().cloned());
    let (all, shown) = (listings.len(), RwSignal::new(FIRST_SHOWN));
    let more = move || {
        (shown.get() < all).then(|| view! { <button name="all-releases" on:click=move |_| shown.set(all)>{format!("Show all {all} releases")}</button> })
    };
    view! {
        <table class="releases">
            <thead><tr><th>"Release"</th><th class="optional">"Kind"</th><th class="number">"Claims"</th><th class="optional">"Classes"</th><th>"Open"</th></tr></thead>
            <tbody>{move || listings.iter().take(shown.get()).map(row).collect_view()}</tbody>
        </table>
        <div class="row">{more}<span class="note">{demo}{together}</span></div>
        {quarters_over_time(site, &index)}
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
        view! { " "<span title=grade.describe()>{picker::grade(grade.level)}</span> }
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
