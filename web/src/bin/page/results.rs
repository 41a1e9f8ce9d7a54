//! A report's tables and charts, and its downloads.

use claimbench_core::charts::Chart;
use claimbench_core::report::Format;
use claimbench_core::report::document::{Cell, Document, Table};
use claimbench_web::{ALL_QUARTERS, Job, Request, Scored};
use leptos::prelude::*;

use crate::controls;
use crate::site::Site;

const DOWNLOADS: [(&str, Option<Format>, &str); 6] = [
    ("JSON", Some(Format::Json), "results.json"),
    ("CSV", Some(Format::Csv), "results.csv"),
    ("Markdown", Some(Format::Markdown), "results.md"),
    ("LaTeX", Some(Format::Latex), "results.tex"),
    ("HTML report", Some(Format::Html), "results.html"),
    ("Per-claim CSV", None, "per-claim.csv"),
];

pub fn all(site: Site, job: Memo<Option<Job>>, Scored { better_release, results, .. }: Scored) -> AnyView {
    let elsewhere = better_release.map(|release| {
        let href = site.route.get_untracked().with_release(&release).href();
        let name = if release == ALL_QUARTERS { "several quarters".to_owned() } else { release };
        view! { <p>"These predictions have answers to "{name}". "<a href=href>"Score them there"</a>"."</p> }
    });
    let Some((document, charts)) = results else {
        return view! { {elsewhere}<p class="note">"Nothing is scored until a run above can be read."</p> }.into_any();
    };
    let downloads = DOWNLOADS.map(|(label, format, file_name)| {
        let save = move |_| {
            job.get_untracked().map_or((), |job| site.download(Request::Export(job, format), file_name.into()))
        };
        view! { <button name=file_name on:click=save>{label}</button> }
    });
    let Document { facts, warnings, tables, columns_used, signatures, .. } = document;
    let (detail_tables, tables): (Vec<Table>, Vec<Table>) = tables.into_iter().partition(|table| table.is_detail);
    let (detail_charts, charts): (Vec<Chart>, Vec<Chart>) = charts.into_iter().partition(|chart| chart.is_detail);
    let mut tables = tables.into_iter().map(table);
    view! {
        <section id="results">
            <p class="note">{facts.join(" ")}</p>
            {tables.next()}
            {controls::list("notices", warnings)}
            {tables.collect_view()}
            <h3>"Download"</h3>
            <div class="row">{downloads}</div>
            {charts.into_iter().map(chart).collect_view()}
            <details>
                <summary>"More tables and charts"</summary>
                {detail_tables.into_iter().map(table).collect_view()}
                {detail_charts.into_iter().map(chart).collect_view()}
            </details>
            <h3>"Columns used"</h3>
            {controls::list("note", columns_used)}
            <h3>"Signatures"</h3>
            {controls::list("note", signatures)}
        </section>
    }
    .into_any()
}

pub fn table(table: Table) -> AnyView {
    let heading =
        |(column, text): (usize, &String)| view! { <th class:number=table.is_numeric(column)>{text.clone()}</th> };
    let header = table.header.iter().enumerate().map(heading).collect_view();
    let rows = table.rows.into_iter().map(|row| view! { <tr>{row.into_iter().map(cell).collect_view()}</tr> });
    view! {
        <h3>{table.title}</h3>
        <div class="scroll"><table><thead><tr>{header}</tr></thead><tbody>{rows.collect_view()}</tbody></table></div>
        <p class="note">{table.note}</p>
    }
    .into_any()
}

fn cell(Cell { text, interval, is_number, explanation, metric }: Cell) -> AnyView {
    let [key, value, run, scope] =
        metric.map(|tag| [tag.key, tag.value, tag.run, tag.scope].map(Some)).unwrap_or_default();
    view! {
        <td class:number=is_number title=explanation data-metric=key data-value=value data-run=run data-scope=scope>
            {text}{interval.map(|interval| view! { " "<small>{interval}</small> })}
        </td>
    }
    .into_any()
}

/// As an image, an SVG can run no script and fetch nothing.
fn chart(Chart { file_name, title, svg, .. }: Chart) -> AnyView {
    let url = format!("data:image/svg+xml,{}", js_sys::encode_uri_component(&svg));
    view! {
        <figure>
            <div class="scroll"><img src=url.clone() alt=title/></div>
            <figcaption><a href=url download=file_name>"Download as SVG"</a></figcaption>
        </figure>
    }
    .into_any()
}
