//! A document and its charts as one HTML file, without scripts or requests.

use super::fit::is_layout_control;
use super::{Cell, Document, Part, Table};

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;color:#1c2330;max-width:70rem;margin:2rem auto;padding:0 1rem}\
h2{font-size:1.1rem;margin:2rem 0 .5rem}.scroll{overflow-x:auto}table{border-collapse:collapse}\
th,td{padding:.3rem .7rem;border-bottom:1px solid #d9dee7;text-align:left}\
th[colspan]{text-align:center}\
.number{text-align:right;font-variant-numeric:tabular-nums}td.number{white-space:nowrap}small,.note{color:#566074}\
.warnings,.errors{background:#fff6e0;padding:.7rem 2rem}.errors{background:#fde8e8}\
li{overflow-wrap:anywhere}svg{max-width:100%;height:auto;margin:1rem 0}";

/// For text and attributes in HTML and SVG. XML forbids control characters even as references.
pub fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ if is_layout_control(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn page(document: &Document) -> String {
    let title = escape_markup(&document.title);
    let mut html = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n<p>{}</p>\n",
        escape_markup(&document.facts.join(" "))
    );
    let (details, main): (Vec<&Table>, Vec<&Table>) = document.tables().partition(|table| table.is_detail);
    html.extend(main.iter().take(1).map(|one| table(one)));
    html += &list("Errors", "errors", &document.errors);
    html += &list("Warnings", "warnings", &document.warnings);
    html.extend(main.iter().skip(1).map(|one| table(one)));
    let charts =
        Vec::from_iter(document.parts().filter_map(|part| if let Part::Chart(it) = part { Some(it) } else { None }));
    html.extend((!charts.is_empty()).then_some("<h2>Charts</h2>\n"));
    html.extend(charts.iter().map(|chart| chart.svg.as_str()));
    html.extend(details.into_iter().map(table));
    html += &list("Columns used", "note", &document.columns_used);
    html += &list("Signatures", "note", &document.signatures);
    html + "</body>\n</html>\n"
}

fn list(heading: &str, class: &str, lines: &[String]) -> String {
    let items: String = lines.iter().map(|line| format!("<li>{}</li>\n", escape_markup(line))).collect();
    if lines.is_empty() { items } else { format!("<h2>{heading}</h2>\n<ul class=\"{class}\">\n{items}</ul>\n") }
}

fn class(is_number: bool) -> &'static str {
    if is_number { " class=\"number\"" } else { "" }
}

fn table(table: &Table) -> String {
    let heading = |column: usize| {
        format!("<th scope=\"col\"{}>{}</th>", class(table.is_numeric(column)), escape_markup(table.heading(column).1))
    };
    let above = table.spans().into_iter().map(|(text, span)| match text {
        "" => format!("<td colspan=\"{}\"></td>", span.len()),
        _ => format!("<th scope=\"colgroup\" colspan=\"{}\">{}</th>", span.len(), escape_markup(text)),
    });
    let rows = [String::from_iter(above), (0..table.header.len()).map(heading).collect()];
    let header = String::from_iter(rows.iter().filter(|row| !row.is_empty()).map(|row| format!("<tr>{row}</tr>")));
    let body: String =
        table.rows.iter().map(|row| format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>())).collect();
    format!(
        "<h2>{}</h2>\n<div class=\"scroll\"><table>\n<thead>{header}</thead>\n<tbody>\n{body}</tbody>\n</table></div>\n\
         <p class=\"note\">{}</p>\n",
        escape_markup(&table.title),
        escape_markup(&table.notes("bold"))
    )
}

fn cell(cell: &Cell) -> String {
    let tagged = cell.metric.iter().flat_map(|tag| {
        [("data-metric", &tag.key), ("data-value", &tag.value), ("data-run", &tag.run), ("data-scope", &tag.scope)]
    });
    let attributes = tagged.chain(cell.explanation.iter().map(|explanation| ("title", explanation)));
    let attributes: String = attributes.map(|(name, value)| format!(" {name}=\"{}\"", escape_markup(value))).collect();
    let interval = cell.interval.as_ref().map(|interval| format!(" <small>{interval}</small>")).unwrap_or_default();
    let text = if cell.is_best {
        format!("<strong>{}</strong>", escape_markup(&cell.text))
    } else {
        escape_markup(&cell.text)
    };
    let mark = cell.mark.map(|mark| format!("<sup>{mark}</sup>")).unwrap_or_default();
    format!("<td{}{attributes}>{text}{mark}{interval}</td>", class(cell.is_number))
}
