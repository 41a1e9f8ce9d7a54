//! A table that can be sorted and exported, and whose numbers open.

use std::cmp::Ordering;
use std::time::Duration;

use claimbench_core::render::Format;
use claimbench_core::render::document::{Cell, Table, Tone};
use claimbench_web::Request;
use leptos::prelude::*;

use crate::document::Setting;
use crate::{controls, drill_down};

const EXPORTS: [(&str, Format, &str); 3] =
    [("CSV", Format::Csv, "csv"), ("Markdown", Format::Markdown, "md"), ("LaTeX", Format::Latex, "tex")];
/// A long table arrives in parts, so that the page keeps answering meanwhile.
const ROWS_AT_ONCE: usize = 30;

/// A column, and whether it descends.
type Order = Option<(usize, bool)>;

pub fn all(setting: Setting, shows_title: bool, table: Table) -> AnyView {
    let (title, note, order) = (table.title.clone(), table.notes("bold"), RwSignal::new(None));
    let header = (0..table.header.len()).map(|column| heading(&table, column, order)).collect_view();
    let above = Vec::from_iter(table.spans().into_iter().map(|(text, span)| match text {
        "" => view! { <td colspan=span.len()></td> }.into_any(),
        _ => view! { <th scope="colgroup" colspan=span.len()>{text.to_owned()}</th> }.into_any(),
    }));
    let above = (!above.is_empty()).then(|| view! { <tr class="above">{above}</tr> });
    let table = StoredValue::new(table);
    let body = move || {
        if let Some((column, descends)) = order.get() {
            table.write_value().rows.sort_by(|one, other| compare(&one[column], &other[column], descends));
        }
        rows(setting, table)
    };
    let exports = EXPORTS.map(|(label, format, extension)| {
        let save = move |_| {
            let (Some(header), table) = (setting.header.get_value(), table.get_value()) else { return };
            let words = table.title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(8);
            let file_name = format!("table-{}.{extension}", Vec::from_iter(words).join("-").to_ascii_lowercase());
            setting.site.download(Request::ExportTable(header, table, format), file_name);
        };
        view! { <button value=extension disabled=setting.header.read_value().is_none() on:click=save>{label}</button> }
    });
    view! {
        <div class="table" data-title=title.clone()>
            <div class="caption">
                {shows_title.then(|| view! { <h3>{title.clone()}</h3> })}
                <span class="exports" role="group" aria-label=format!("Download {title}")>{exports}</span>
            </div>
            <div class="scroll" tabindex="0" role="group" aria-label=title.clone()>
                <table><thead>{above}<tr>{header}</tr></thead><tbody>{body}</tbody></table>
            </div>
            <p class="note">{note}</p>
        </div>
    }
    .into_any()
}

fn heading(table: &Table, column: usize, order: RwSignal<Order>) -> AnyView {
    let text = table.heading(column).1.to_owned();
    let direction = move || order.get().filter(|(own, _)| *own == column).map(|(_, descends)| descends);
    let turn = move |_| order.set(Some((column, untrack(direction) == Some(false))));
    let is_sortable = table.is_sortable && table.rows.len() > 1;
    let content =
        if is_sortable { view! { <button on:click=turn>{text}</button> }.into_any() } else { text.into_any() };
    let sort = move || direction().map(|descends| if descends { "descending" } else { "ascending" });
    view! { <th scope="col" class:number=table.is_numeric(column) aria-sort=sort>{content}</th> }.into_any()
}

/// Cells without a value come last in either direction.
fn compare(one: &Cell, other: &Cell, descends: bool) -> Ordering {
    let is_blank = |cell: &Cell| if cell.is_number { cell.figures.is_empty() } else { cell.text.is_empty() };
    let order = match (one.figures.first(), other.figures.first()) {
        (Some(one), Some(other)) => one.total_cmp(other),
        _ => one.text.to_ascii_lowercase().cmp(&other.text.to_ascii_lowercase()),
    };
    is_blank(one).cmp(&is_blank(other)).then(if descends { order.reverse() } else { order })
}

fn rows(setting: Setting, table: StoredValue<Table>) -> AnyView {
    let parts = table.read_value().rows.len().div_ceil(ROWS_AT_ONCE);
    let rows = move |part: usize| {
        let table = table.read_value();
        let rows = table.rows.iter().enumerate().skip(part * ROWS_AT_ONCE).take(ROWS_AT_ONCE).map(|(number, row)| {
            // The metrics of each window or property repeat their meanings.
            let is_new =
                |own: &Cell| table.rows[..number].iter().all(|earlier| earlier[0].explanation != own.explanation);
            let cells = row.iter().map(|own| cell(setting, own.clone(), own.explanation.is_some() && is_new(own)));
            view! { <tr>{cells.collect_view()}</tr> }
        });
        rows.collect_view().into_any()
    };
    controls::in_turns(1..parts, Duration::from_millis(30), Box::new(rows))
}

fn cell(setting: Setting, cell: Cell, explains: bool) -> AnyView {
    let Cell { text, interval, is_number, is_best, is_link, mark, explanation, metric, drill_down, tone, .. } = cell;
    let tone = match tone {
        Some(Tone::Heat(quarters)) => format!("heat-{quarters}"),
        Some(Tone::Caution) => "caution".to_owned(),
        Some(Tone::Own) => "own".to_owned(),
        Some(Tone::Baseline) => "baseline".to_owned(),
        None => String::new(),
    };
    let class = if is_number { format!("number {tone}{}", if is_best { " best" } else { "" }) } else { tone };
    let mark = mark.map(|mark| view! { <sup>{mark.to_string()}</sup> });
    let text = match drill_down.filter(|_| setting.opens_numbers) {
        Some(figure) => {
            view! { <button on:click=move |_| drill_down::open(setting.site, &figure)>{text}</button> }.into_any()
        }
        None if is_link => controls::web_link(text, "Open".into()).into_any(),
        None if is_number => text.into_any(),
        None => view! { <bdi>{text}</bdi> }.into_any(),
    };
    let small = interval.or(explanation.filter(|_| explains)).map(|small| view! { " "<small>{small}</small> });
    let [key, value, run, scope] =
        metric.map(|tag| [tag.key, tag.value, tag.run, tag.scope].map(Some)).unwrap_or_default();
    view! { <td class=class data-metric=key data-value=value data-run=run data-scope=scope>{text}{mark}{small}</td> }
        .into_any()
}
