//! What the runs score, and the whole report's downloads.

use claimbench_core::render::Format;
use claimbench_web::{ALL_QUARTERS, Job, Request, Scored};
use leptos::prelude::*;

use crate::document::{self, Setting};
use crate::{Site, controls, runs};

pub const DOWNLOAD: &str = "Download";
const DOWNLOADS: [(&str, Option<Format>, &str); 6] = [
    ("JSON", Some(Format::Json), "results.json"),
    ("CSV", Some(Format::Csv), "results.csv"),
    ("Markdown", Some(Format::Markdown), "results.md"),
    ("LaTeX", Some(Format::Latex), "results.tex"),
    ("HTML report", Some(Format::Html), "results.html"),
    ("Per-claim CSV", None, "per-claim.csv"),
];

pub fn elsewhere(site: Site, release: String) -> AnyView {
    let href = site.route.get_untracked().with_release(&release).href();
    let name = if release == ALL_QUARTERS { "several quarters".to_owned() } else { release };
    view! { <p class="notices">"These predictions have answers to "{name}". "<a href=href>"Score them there"</a>"."</p> }.into_any()
}

pub fn all(site: Site, job: Memo<Option<Job>>, scored: Scored) -> AnyView {
    let Scored { better_release, results, is_interim, parts, .. } = scored;
    let elsewhere = better_release.map(|release| elsewhere(site, release));
    let Some(mut header) = results else {
        let advice = "Nothing is scored until a run above can be read. If it was made on a benchmark that this site lacks, drop that benchmark's gold file too.";
        return view! { {elsewhere}{controls::empty(advice)} }.into_any();
    };
    let downloads = DOWNLOADS.map(|(label, format, file_name)| {
        let download = move |job| site.download(Request::Export(job, format), file_name.into());
        view! { <button name=file_name on:click=move |_| job.get_untracked().map_or((), download)>{label}</button> }
    });
    let paper = move |_| job.get_untracked().map_or((), |job| site.download(Request::Paper(job), "paper.zip".into()));
    let downloads = view! {
        <p>"For a paper: the tables as LaTeX, the figures as PDF and SVG with their data, and a paragraph of method."</p>
        <div class="row"><button name="paper.zip" on:click=paper>"Files for a paper"</button></div>
        <p>"The report as the command line writes it, or a row for each answer."</p>
        <div class="row">{downloads}</div>
    };
    let hint = if is_interim {
        "Intervals and tests are on their way."
    } else {
        "Select any underlined number to see the claims behind it."
    };
    let sections = std::mem::take(&mut header.sections);
    let setting = Setting { site, header: StoredValue::new((!is_interim).then_some(header)), opens_numbers: true };
    view! {
        {elsewhere}
        {parts.and_then(|parts| runs::offer_to_join(site, parts))}
        <div id="results" aria-busy=is_interim.to_string()>
            <p class="note" role="status">{site.gold_notice().map(|notice| view! { <strong>{notice}</strong>" " })}{hint}</p>
            {if is_interim { document::in_turns(setting, sections) } else { document::all(setting, sections) }}
            {document::section(DOWNLOAD.into(), downloads.into_any())}
        </div>
    }
    .into_any()
}
