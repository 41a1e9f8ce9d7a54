//! A release's leaderboard, trends across releases, and putting a run on it.

use claimbench_core::ScoreOptions;
use claimbench_core::base::phrases::count;
use claimbench_core::render::document::Document;
use claimbench_web::{BOARD_FILTERS, BoardFilter, Job, Problem, Request, Standings, Upload};
use js_sys::Array;
use leptos::prelude::*;

use crate::{Load, Site, client, controls, document, picker, results, runs};

const SEARCH: [(&str, &str); 2] = [("yes", "Yes"), ("no", "No")];

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let values = move |key: &'static str| site.route.read().all(key).into_iter().map(move |it| (key.to_owned(), it));
    let filter = move || BoardFilter::from_iter(BOARD_FILTERS.into_iter().flat_map(values));
    let standings = client::watch::<Standings>(move || {
        let (release, is_chosen) = (Some(site.release()?), site.is_chosen());
        let job = Job { release, is_chosen, uploads: site.uploads.get(), options: ScoreOptions::default() };
        Some(Request::Board(job, filter()))
    });
    let trends =
        client::watch::<Document>(move || Some(Request::Trends { release: site.release()?, filter: filter() }));
    // They stay while the ranking is redone, so that no form moves under the visitor's hands.
    let problems = Memo::new(move |last: Option<&Vec<Problem>>| match standings.read().ready() {
        Some(standings) => standings.scored.problems.clone(),
        None => last.cloned().unwrap_or_default(),
    });
    site.follow_fit(move || standings.read().ready()?.scored.better_release.clone());
    let board = move |Standings { scored, submissions, .. }| {
        let elsewhere = scored.better_release.map(|release| results::elsewhere(site, release));
        let invitation = "Add a run below, or drop one anywhere on this page, to see it ranked.";
        let invitation = (submissions == 0).then(|| controls::empty(invitation));
        let left_out = (!scored.problems.is_empty()).then(|| {
            let files = count(scored.problems.len(), "file");
            vec![format!("The ranking leaves out {files} of yours. The reason is beside each, above.")]
        });
        let origin =
            view! { <p class="note">"Your browser computes every ranked score from the run's stored predictions."</p> };
        view! { {origin}{controls::list("notices", left_out.unwrap_or_default())}{elsewhere}{invitation}{scored.results.map(|shown| document::plain(site, shown))} }.into_any()
    };
    let has_failed = Memo::new(move |_| matches!(*standings.read(), Load::Failed(_)));
    let body = picker::once_open(overview, move |overview| {
        // What stops the leaderboard stops the trends, and is said once.
        let show = move |document| document::plain(site, document);
        let trends = move || (!has_failed.get()).then(|| controls::loaded(trends, "Scoring the other releases…", show));
        let own = view! {
            <p>"Your run is ranked in this browser only. To publish it, fill in its details and send its files in a pull request."</p>
            {runs::adder(site)}
            {published(site)}
        };
        let main = view! {
            {runs::list(site, move || problems.get(), Memo::new(|_| Vec::new()), submission)}
            <div class="standings">
                {controls::loaded(standings, "Scoring every run…", board)}{trends}{document::section("Add your run".into(), own.into_any())}
            </div>
        };
        controls::beside((picker::notices(site, overview), filters(site, standings)).into_any(), main.into_any())
    });
    view! { {picker::release(site, Some("Leaderboard"), overview)}{body} }.into_any()
}

fn filters(site: Site, standings: RwSignal<Load<Standings>>) -> AnyView {
    let stated = Memo::new(move |last: Option<&[Vec<String>; 2]>| match &*standings.read() {
        Load::Ready(standings) => [standings.organisations.clone(), standings.tags.clone()],
        _ => last.cloned().unwrap_or_default(),
    });
    let lists = move || {
        let [organisations, tags] = stated.get();
        [("Organisation", "organisation", organisations), ("Tag", "tag", tags)].map(|(label, key, values)| {
            let options = [("", "Any")].into_iter().chain(values.iter().map(|value| (value.as_str(), value.as_str())));
            picker::choice(site, label, key, &Vec::from_iter(options))
        })
    };
    let fields = view! {
        {lists}
        {picker::choice(site, "Could search", "search", &[("", "Any"), SEARCH[0], SEARCH[1]])}
        {picker::entry(site, "Latest cutoff", "date", "max-cutoff", String::new())}
        {picker::entry(site, "Highest token limit", "number", "max-tokens", String::new())}
        {picker::entry(site, "Highest cost (USD)", "number", "max-cost", String::new())}
        {picker::clearer(site, &BOARD_FILTERS)}
    };
    controls::group("Filter runs", fields.into_any())
}

fn submission(site: Site, upload: &Upload) -> Option<AnyView> {
    let id = upload.id;
    let own = move || site.upload(id);
    let read = move |key: &'static str| {
        move || own().and_then(|it| it.facts.into_iter().find(|fact| fact.0 == key)).unwrap_or_default().1
    };
    let write = move |key: &'static str| {
        move |value| {
            site.change_upload(id, |upload| {
                upload.facts.retain(|fact| fact.0 != key);
                upload.facts.push((key.to_owned(), value));
            });
        }
    };
    let input = |label, kind, key| controls::input(label, kind, key, read(key), write(key));
    let search = controls::pairs(&[("", "Not stated"), SEARCH[0], SEARCH[1]]);
    let save = move |_| {
        if let Some((release, upload)) = untrack(|| site.release().zip(own())) {
            site.download(Request::Submit { release, upload }, "submission.zip".into());
        }
    };
    let form = view! {
        <details class="submission">
            <summary>"Submit this run"</summary>
            <div class="row">
                {input("Name", "text", "name")}
                {input("Organisation", "text", "organisation")}
                {controls::select("Could search".into(), "search".into(), search, read("search"), write("search"))}
                {input("Token limit", "number", "token-limit")}
                {input("Cost (USD)", "number", "cost")}
                {input("Tags, with commas", "text", "tags")}
                {input("Link to its code", "url", "code")}
                {input("Link to its paper", "url", "paper")}
                <button class="primary" name="submit" on:click=save>"Download its files"</button>
            </div>
            <p class="note">"Unpack the zip at the root of a clone of this site's repository. It holds the answers and these facts, and no reply."</p>
        </details>
    };
    (!upload.is_simulated).then(|| form.into_any())
}

fn published(site: Site) -> AnyView {
    let add = move |files: Array| {
        let release = untrack(|| site.release()).unwrap_or_default();
        let reply = client::send::<()>(&Request::AddReported { release }, &files);
        leptos::task::spawn_local(async move {
            site.fail(reply.await.err());
            client::refresh();
        });
    };
    view! {
        <div class="row">
            {controls::file_button("Add published figures", "reported", add)}
            <span class="note">"A CSV with a Model column. It is shown apart, and never ranked."</span>
        </div>
    }
    .into_any()
}
