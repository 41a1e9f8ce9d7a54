//! Choosing a release and some of its claims, on any page.

use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::formats::index::Listing;
use claimbench_core::model::{Level, Origin, Protocol, Source};
use claimbench_web::{ALL_QUARTERS, LOCAL_RELEASE, Overview, ReleaseFile, Request};
use leptos::prelude::*;

use crate::controls::{self, capitalised};
use crate::route::keeps_gold_hidden;
use crate::{Load, Page, Site, client, gold_columns, transfer};

pub fn overview(site: Site) -> RwSignal<Load<Overview>> {
    client::watch(move || Some(Request::Describe { release: site.release()? }))
}

pub fn once_open(overview: RwSignal<Load<Overview>>, show: impl Fn(&Overview) -> AnyView + Send + 'static) -> AnyView {
    (move || overview.get().ready().map(|overview| untrack(|| show(overview)))).into_any()
}

/// `title` is the page's, where it shares the line.
pub fn release(site: Site, title: Option<&'static str>, overview: RwSignal<Load<Overview>>) -> AnyView {
    let local_names = Memo::new(move |_| Some(site.local.get()?.names));
    let choice = move || {
        let mut options = Vec::new();
        options
            .extend(local_names.get().map(|names| (LOCAL_RELEASE.to_owned(), format!("From your computer: {names}"))));
        if let Load::Ready(index) = &*site.index.read() {
            let quarters = index.longitudinal().len();
            options.extend((quarters > 1).then(|| (ALL_QUARTERS.to_owned(), format!("All {quarters} quarters"))));
            let option = |it: &Listing| {
                let grade = it.grade.as_ref().map(|grade| format!(", {}", grade.level.name())).unwrap_or_default();
                (it.id.clone(), format!("{} ({}{grade})", it.id, count(it.counts.claims, "claim")))
            };
            options.extend(index.best_first().into_iter().map(option));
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
        _ if let Some(names) = site.needed_files() => {
            let said =
                format!("This page needs {names} from your computer. Drop it here, and the link's settings apply.");
            Some(view! { <p class="notices" role="status">{said}</p> }.into_any())
        }
        _ if !site.is_restored.get() => None,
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

fn facts(site: Site, overview: Overview) -> AnyView {
    let Overview { manifest, revision, .. } = overview.clone();
    let revision = revision.map(|revision| format!(", revision {revision}")).unwrap_or_default();
    let hides_gold = Memo::new(move |_| site.route.read().hides_gold());
    let (claims, classes) = (count(manifest.counts.claims, "claim"), controls::classes(&manifest.counts));
    let summary = move || match hides_gold.get() {
        true => format!("{revision}: {claims}. "),
        false => format!("{revision}: {claims} ({classes}). "),
    };
    let licensed = |it: &Source| format!("{} ({})", it.name, it.licence.as_deref().unwrap_or("no licence stated"));
    let sources = Vec::from_iter(manifest.sources.iter().map(licensed));
    let sources = (!sources.is_empty()).then(|| format!(" From {}.", sources.join("; ")));
    let (release, page) = untrack(|| (site.release().unwrap_or_default(), site.route.read().page));
    let template = (page == Page::Score).then(|| {
        let request = Request::Download { release, file: ReleaseFile::Template };
        let file_name = format!("{}-template.csv", manifest.id);
        controls::download(site, "Download a predictions template", "template", request, file_name)
    });
    // Results have them at their side, and they may name a class.
    let is_elsewhere = Memo::new(move |_| {
        page == Page::Leaderboard || page == Page::Score && !site.uploads.read().is_empty() || hides_gold.get()
    });
    view! {
        <p class="facts">
            {(manifest.origin == Origin::Demo).then(|| view! { <span class="tag plain">"demo"</span>" " })}
            {manifest.grade.map(|it| view! { {grade(it.level)}" " })}
            <strong>{manifest.id}</strong>{summary}{manifest.labels_from.statement}{sources}" "{template}
        </p>
        {terms(manifest.protocol).map(|terms| view! { <p class="note">{terms}</p> })}
        {move || (!is_elsewhere.get()).then(|| notices(site, &overview))}
    }
    .into_any()
}

pub fn notices(site: Site, overview: &Overview) -> Option<AnyView> {
    controls::list("notices", overview.manifest.notices.iter().cloned().chain(site.gold_notice()).collect())
}

pub fn grade(level: Level) -> AnyView {
    view! { <span class="tag grade" data-level=(level as u8).to_string()>{level.name()}</span> }.into_any()
}

fn terms(protocol: Protocol) -> Option<&'static str> {
    match protocol {
        Protocol::Veritas => Some(
            "Integrity is a claim's overall verdict, from −1 (Compromised: false or misleading) to 1 (Intact: sound).",
        ),
        Protocol::Livefact => Some(
            "CLS is a claim's final label. INF is the label that the headlines support at the end of a window: \
             three days before the event (−3), on its day (0), or three days after (+3).",
        ),
        Protocol::Labels => None,
    }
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
        let cleared = site.route.get().without(keys);
        (cleared != *site.route.read())
            .then(|| view! { <a class="button" href=cleared.with("page", "").href()>"Clear filters"</a> })
    };
    link.into_any()
}

pub fn filters(site: Site, overview: &Overview) -> AnyView {
    let set = move |field: &str, value: &str| site.go(|route| route.with_filter(field, value));
    let hides_gold = untrack(|| site.route.read().hides_gold());
    let fields = overview.fields.iter().filter(|(field, _)| !hides_gold || keeps_gold_hidden(field));
    let fields = fields.map(|(field, values)| {
        let name = |value: &str| if field == "language" { controls::language_name(value) } else { value.to_owned() };
        let values =
            values.iter().map(|(value, claims)| (value.clone(), format!("{} ({})", name(value), grouped(*claims))));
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
    view! { {controls::group("Filter claims", fields.into_any())}{clearer(site, &["where", "claim", "finding", "q"])} }
        .into_any()
}
