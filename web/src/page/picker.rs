//! Choosing a release and some of its claims, on any page.

use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::formats::index::Listing;
use claimbench_core::model::{Origin, Source};
use claimbench_web::{ALL_QUARTERS, LOCAL_RELEASE, Overview, ReleaseFile, Request};
use leptos::prelude::*;

use crate::controls::{self, capitalised};
use crate::{Load, Page, Site, client, gold_columns, transfer};

pub fn overview(site: Site) -> RwSignal<Load<Overview>> {
    client::watch(move || Some(Request::Describe { release: site.release()? }))
}

pub fn once_open(overview: RwSignal<Load<Overview>>, show: impl Fn(&Overview) -> AnyView + Send + 'static) -> AnyView {
    (move || overview.get().ready().map(|overview| untrack(|| show(overview)))).into_any()
}

/// `title` is the page's, where it shares the line.
pub fn release(site: Site, title: Option<&'static str>, overview: RwSignal<Load<Overview>>) -> AnyView {
    let choice = move || {
        let mut options = Vec::new();
        if site.local.read().is_some() {
            options.push((LOCAL_RELEASE.to_owned(), "From your computer".to_owned()));
        }
        if let Load::Ready(index) = &*site.index.read() {
            let quarters = index.longitudinal().len();
            options.extend((quarters > 1).then(|| (ALL_QUARTERS.to_owned(), format!("All {quarters} quarters"))));
            let option = |it: &Listing| (it.id.clone(), format!("{} ({})", it.id, count(it.counts.claims, "claim")));
            options.extend(index.releases.iter().rev().map(option));
        }
        let choose = move |release: String| site.go(|route| route.with_release(&release));
        let chosen = move || site.release().unwrap_or_default();
        (!options.is_empty()).then(|| controls::select("Release".into(), "release-id".into(), options, chosen, choose))
    };
    let on_drop = move |event: web_sys::DragEvent| {
        event.prevent_default();
        let files = transfer::dropped(&event);
        if files.length() > 0 {
            site.open_local(files);
        }
    };
    let absence = move || match (site.index.get(), site.release()) {
        (Load::Failed(message), None) => Some(controls::failure(message)),
        (Load::Ready(_), None) => Some(controls::empty("This site has no releases yet. Open one from your computer.")),
        _ => None,
    };
    view! {
        <div class="heading">
            {title.map(|title| view! { <h1>{title}</h1> })}
            <div class="row picker" on:drop=on_drop>
                {choice}
                {controls::file_button("Open a local release", "release", move |files| site.open_local(files))}
                {controls::folder_button("Open its folder", "release-folder", move |files| site.open_local(files))}
            </div>
        </div>
        {absence}
        {controls::loaded(overview, "Opening the release…", move |overview| facts(site, overview))}
        {gold_columns::picker(site, overview)}
    }
    .into_any()
}

fn facts(site: Site, Overview { manifest, revision, .. }: Overview) -> AnyView {
    let revision = revision.map(|revision| format!(", revision {revision}")).unwrap_or_default();
    let summary =
        format!("{revision}: {} ({}). ", count(manifest.counts.claims, "claim"), controls::classes(&manifest.counts));
    let licensed = |it: &Source| format!("{} ({})", it.name, it.licence.as_deref().unwrap_or("no licence stated"));
    let sources = Vec::from_iter(manifest.sources.iter().map(licensed));
    let sources = (!sources.is_empty()).then(|| format!(" From {}.", sources.join("; ")));
    let (release, page) = untrack(|| (site.release().unwrap_or_default(), site.route.read().page));
    let template = (page == Page::Score).then(|| {
        let request = Request::Download { release, file: ReleaseFile::Template };
        let file_name = format!("{}-template.csv", manifest.id);
        controls::download(site, "Download a predictions template", "template", request, file_name)
    });
    view! {
        <p class="facts">
            {(manifest.origin == Origin::Demo).then(|| view! { <span class="tag plain">"demo"</span>" " })}
            <strong>{manifest.id}</strong>{summary}{manifest.labels_from.statement}{sources}" "{template}
        </p>
        {controls::list("notices", manifest.notices.into_iter().chain(site.gold_notice()).collect())}
    }
    .into_any()
}

/// A list whose value is kept in the URL.
pub fn choice(site: Site, label: &str, key: &'static str, options: &[(&str, &str)]) -> AnyView {
    let read = move || site.route.read().get(key).unwrap_or_default();
    let write = move |value: String| site.go(|route| route.with(key, &value));
    controls::select(label.into(), key.into(), controls::pairs(options), read, write)
}

/// A field whose value is kept in the URL.
pub fn entry(site: Site, label: &'static str, kind: &'static str, key: &'static str, default: String) -> AnyView {
    let read = move || site.route.read().get(key).unwrap_or(default.clone());
    controls::input(label, kind, key, read, move |value| site.go(|route| route.with(key, &value)))
}

/// A link to the same page without these keys, while any is set.
pub fn clearer(site: Site, keys: &'static [&'static str]) -> AnyView {
    let link = move || {
        let cleared = keys.iter().fold(site.route.get(), |route, key| route.with(key, ""));
        (cleared != *site.route.read())
            .then(|| view! { <a class="button" href=cleared.with("page", "").href()>"Clear filters"</a> })
    };
    link.into_any()
}

pub fn filters(site: Site, overview: &Overview) -> AnyView {
    let set = move |field: &str, value: &str| site.go(|route| route.with_filter(field, value));
    let fields = overview.fields.iter().map(|(field, values)| {
        let values = values.iter().map(|(value, claims)| (value.clone(), format!("{value} ({})", grouped(*claims))));
        let options = [(String::new(), "Any".to_owned())].into_iter().chain(values).collect();
        let (read, written) = (field.clone(), field.clone());
        let chosen = move || site.route.read().filter(&read);
        let (label, name) = (capitalised(&field.replace('_', " ")), format!("where-{field}"));
        controls::select(label, name, options, chosen, move |value| set(&written, &value))
    });
    let days = move || {
        let range = site.route.read().filter("date");
        let (first, last) = range.split_once("..").unwrap_or((&range, &range));
        [first.to_owned(), last.to_owned()]
    };
    let day_input = move |(end, (label, name)): (usize, _)| {
        let change = move |day| {
            let mut days = untrack(days);
            days[end] = day;
            set("date", &Some(days.join("..")).filter(|range| range != "..").unwrap_or_default());
        };
        controls::input(label, "date", name, move || days()[end].clone(), change)
    };
    let dates = [("From", "from"), ("To", "to")].into_iter().enumerate().filter(|_| overview.has_dates).map(day_input);
    let fields = view! { {fields.collect_view()}{dates.collect_view()} };
    view! { {controls::group("Filter claims", fields.into_any())}{clearer(site, &["where", "claim", "q"])} }.into_any()
}
