//! A release's data card.

use claimbench_core::render::document::Document;
use claimbench_web::{LOCAL_RELEASE, ReleaseFile, Request};
use leptos::prelude::*;

use crate::results::DOWNLOAD;
use crate::{Site, client, controls, document, picker};

const DOWNLOADS: [(&str, ReleaseFile, &str); 4] = [
    ("The whole revision as a zip", ReleaseFile::Revision, "revision.zip"),
    ("Claims and gold as JSONL", ReleaseFile::Claims, "claims.jsonl"),
    ("Predictions template", ReleaseFile::Template, "template.csv"),
    ("Croissant metadata", ReleaseFile::Croissant, "croissant.json"),
];

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let card = client::watch::<Document>(move || Some(Request::Card { release: site.release()? }));
    let body = picker::once_open(overview, move |overview| {
        let release = untrack(|| site.release()).unwrap_or_default();
        let is_listed = site
            .index
            .read()
            .ready()
            .is_some_and(|index| index.releases.iter().any(|it| it.id == overview.manifest.id));
        let offered = DOWNLOADS.into_iter().filter(|(_, file, _)| match file {
            ReleaseFile::Revision => is_listed && release != LOCAL_RELEASE,
            ReleaseFile::Croissant => overview.revision.is_some() && (is_listed || release == LOCAL_RELEASE),
            _ => true,
        });
        let downloads = offered.map(|(label, file, name)| {
            let request = Request::Download { release: release.clone(), file };
            controls::download(site, label, name, request, format!("{}-{name}", overview.manifest.id))
        });
        let titles = move || Some([vec![DOWNLOAD.to_owned()], document::titles(card.read().ready()?)].concat());
        let shown = controls::loaded(card, "Loading…", move |card| document::plain(site, card));
        let downloads =
            document::section(DOWNLOAD.into(), view! { <div class="row">{downloads.collect_view()}</div> }.into_any());
        controls::beside(document::contents(titles), (downloads, shown).into_any())
    });
    view! { {picker::release(site, Some("About the release"), overview)}{body} }.into_any()
}
