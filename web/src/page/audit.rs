//! A release's audit: its shortcuts, leaks and other faults.

use claimbench_core::base::phrases::count;
use claimbench_core::render::Format;
use claimbench_web::{Audited, LOCAL_RELEASE, Request, ShownFinding};
use leptos::prelude::*;

use crate::{Load, Page, Site, client, controls, document, picker};

const DOWNLOADS: [(&str, Format, &str); 3] = [
    ("JSON", Format::Json, "audit.json"),
    ("Markdown", Format::Markdown, "audit.md"),
    ("HTML report", Format::Html, "audit.html"),
];

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let audited = client::watch(move || Some(Request::Audit { release: site.release()? }));
    // Local files that do not open have an audit, which says why. For any other release, the picker has said it.
    let has_audit = Memo::new(move |_| {
        !matches!(*overview.read(), Load::Failed(_)) || site.release().as_deref() == Some(LOCAL_RELEASE)
    });
    view! {
        {picker::release(site, Some("Audit a release"), overview)}
        <p class="lead">"Can its labels be guessed without checking a fact? Does any evidence come too late?"</p>
        {move || has_audit.get().then(|| controls::loaded(audited, "Auditing…", move |audited| all(site, audited)))}
    }
    .into_any()
}

fn all(site: Site, Audited { document, findings }: Audited) -> AnyView {
    let title = document.title.clone();
    let release = untrack(|| site.release()).unwrap_or_default();
    let downloads = DOWNLOADS.map(|(label, format, file_name)| {
        let request = Request::ExportAudit { release: release.clone(), format };
        controls::download(site, label, file_name, request, file_name.into())
    });
    view! {
        <div id="audit">
            <h2>{title}</h2>
            <p>{document.facts.join(" ")}</p>
            {findings.into_iter().map(|it| finding(site, it)).collect_view()}
            {document::plain(site, document)}
            {document::section("Download".into(), view! { <div class="row">{downloads}</div> }.into_any())}
        </div>
    }
    .into_any()
}

fn finding(site: Site, ShownFinding { check, is_error, message, claims }: ShownFinding) -> AnyView {
    let text = format!("See the {}", count(claims, "claim"));
    let href = site.link_to(Page::Browse).with("finding", &check).href();
    view! {
        <div class=if is_error { "error" } else { "notices" } data-check=check.clone()>
            <strong>{if is_error { "Error: " } else { "Warning: " }}{check.clone()}</strong>
            <p>{message}" "{(claims > 0).then(|| view! { <a href=href>{text}</a> })}</p>
        </div>
    }
    .into_any()
}
