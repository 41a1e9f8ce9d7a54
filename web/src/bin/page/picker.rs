//! Choosing a release and some of its claims, for browsing and scoring alike.

use claimbench_core::phrases::{count, grouped};
use claimbench_core::release::manifest::Origin;
use claimbench_web::{ALL_QUARTERS, LOCAL_RELEASE, Overview, Request};
use leptos::prelude::*;

use crate::client::{self, Load};
use crate::controls::{self, capitalised};
use crate::site::Site;
use crate::transfer;

pub fn overview(site: Site) -> RwSignal<Load<Overview>> {
    client::watch(site.local_version, move || Some(Request::Describe { release: site.release()? }))
}

pub fn release(site: Site, overview: RwSignal<Load<Overview>>) -> AnyView {
    let choice = move || {
        let mut options = Vec::new();
        if site.local_version.get() > 0 {
            options.push((LOCAL_RELEASE.to_owned(), "From your computer".to_owned()));
        }
        if let Load::Ready(index) = &*site.index.read() {
            let quarters = index.longitudinal().len();
            options.extend((quarters > 1).then(|| (ALL_QUARTERS.to_owned(), format!("All {quarters} quarters"))));
            let listings = index.releases.iter().rev();
            options.extend(
                listings.map(|it| (it.id.clone(), format!("{} ({})", it.id, count(it.counts.claims, "claim")))),
            );
        }
        let choose = move |release: String| site.go(|route| route.with_release(&release));
        let chosen = move || site.release().unwrap_or_default();
        (!options.is_empty()).then(|| controls::select("Release".into(), "release-id".into(), options, chosen, choose))
    };
    let on_drop = move |event: web_sys::DragEvent| {
        event.prevent_default();
        event.stop_propagation();
        site.open_local(transfer::dropped(&event));
    };
    view! {
        <div class="row" on:drop=on_drop>
            {choice}
            {controls::file_button("Open a local release", "release", false, move |files| site.open_local(files))}
            {controls::file_button("Open its folder", "release-folder", true, move |files| site.open_local(files))}
            <span class="note optional">"or drop a release here"</span>
        </div>
        {controls::loaded(overview, "Opening the release…", move |overview| facts(site, overview))}
    }
    .into_any()
}

fn facts(site: Site, Overview { manifest, revision, .. }: Overview) -> AnyView {
    let revision = revision.map(|revision| format!(", revision {revision}")).unwrap_or_default();
    let summary =
        format!("{revision}: {} ({}). ", count(manifest.counts.claims, "claim"), controls::classes(&manifest.counts));
    let sources: Vec<String> = manifest
        .sources
        .iter()
        .map(|it| format!("{} ({})", it.name, it.licence.as_deref().unwrap_or("no licence stated")))
        .collect();
    let sources = (!sources.is_empty()).then(|| format!(" From {}.", sources.join("; ")));
    let file_name = format!("{}-template.csv", manifest.id);
    let save_template = move |_| {
        if let Some(release) = untrack(|| site.release()) {
            site.download(Request::Template { release }, file_name.clone());
        }
    };
    view! {
        <p class="facts">
            {(manifest.origin == Origin::Demo).then(|| view! { <span class="tag">"demo"</span>" " })}
            <strong>{manifest.id}</strong>{summary}{manifest.labels_from.statement}{sources}" "
            <button class="link" name="template" on:click=save_template>"Download a predictions template"</button>
        </p>
        {controls::list("notices", manifest.notices)}
    }
    .into_any()
}

pub fn filters(site: Site, overview: &Overview) -> AnyView {
    let set = move |field: &str, value: &str| site.go(|route| route.with_filter(field, value));
    let fields = overview.fields.iter().filter(|(field, _)| field != "month").map(|(field, values)| {
        let values = values.iter().map(|(value, claims)| (value.clone(), format!("{value} ({})", grouped(*claims))));
        let options = [(String::new(), "Any".to_owned())].into_iter().chain(values).collect();
        let (read, written) = (field.clone(), field.clone());
        let chosen = move || site.route.read().filter(&read);
        controls::select(
            capitalised(&field.replace('_', " ")),
            format!("where-{field}"),
            options,
            chosen,
            move |value| set(&written, &value),
        )
    });
    let days = move || {
        let range = site.route.read().filter("date");
        let (first, last) = range.split_once("..").unwrap_or((&range, &range));
        [first.to_owned(), last.to_owned()]
    };
    let day_input = move |(end, (label, name)): (usize, _)| {
        controls::input(
            label,
            "date",
            name,
            move || days()[end].clone(),
            move |day| {
                let mut days = untrack(days);
                days[end] = day;
                set("date", &Some(days.join("..")).filter(|range| range != "..").unwrap_or_default());
            },
        )
    };
    let dates = [("From", "from"), ("To", "to")].into_iter().enumerate().filter(|_| overview.has_dates).map(day_input);
    let clear = move || {
        let cleared = site.route.get().with("where", "").with("claim", "");
        (cleared != *site.route.read()).then(|| view! { <a class="button" href=cleared.href()>"Clear filters"</a> })
    };
    view! { <div class="row">{fields.collect_view()}{dates.collect_view()}{clear}</div> }.into_any()
}
