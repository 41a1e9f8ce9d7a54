//! A document for the terminal, and as Markdown.

use unicode_width::UnicodeWidthStr;

use super::fit::{closed, one_line, split_columns};
use super::{Cell, Document, Table};

/// A wider table is printed in parts, since wrapped lines put numbers under the wrong heading.
const TERMINAL_WIDTH: usize = 120;
const WIDE_TERMINAL_WIDTH: usize = 200;

/// Gets a heading and its lines.
type WriteList = fn(&str, &[String]) -> String;

/// The order of a document's parts, which both forms share.
fn assemble(document: &Document, title: String, table: fn(&Table) -> String, list: WriteList) -> String {
    let list = |heading, lines: &[String]| if lines.is_empty() { String::new() } else { list(heading, lines) };
    let mut parts = vec![title];
    parts.extend(document.tables().take(1).map(table));
    parts.extend([list("Errors", &document.errors), list("Warnings", &document.warnings)]);
    parts.extend(document.tables().skip(1).map(table));
    parts.extend([list("Columns used", &document.columns_used), list("Signatures", &document.signatures)]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

pub fn text(document: &Document) -> String {
    let title = [&document.title].into_iter().chain(&document.facts).map(|line| one_line(line) + "\n").collect();
    assemble(document, title, text_table, |heading, lines| {
        format!("{heading}\n{}", lines.iter().map(|line| format!("  {}\n", one_line(line))).collect::<String>())
    })
}

pub fn text_table(table: &Table) -> String {
    let widths = Vec::from_iter(columns(table).iter().map(|lines| (lines[0].width() + 2) as f64));
    // A table in one piece is worth a wider window.
    let room =
        if widths.iter().sum::<f64>() <= WIDE_TERMINAL_WIDTH as f64 { WIDE_TERMINAL_WIDTH } else { TERMINAL_WIDTH };
    let parts: Vec<String> = split_columns(table, room as f64, &widths).iter().map(aligned).collect();
    format!("{}\n{}{}", one_line(&table.title), parts.join("\n"), wrapped(&table.notes("marked *")))
}

/// Indented lines no longer than the terminal is wide, unless a word is.
fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text).split(' ').filter(|word| !word.is_empty()) {
        match lines.last_mut().filter(|line| line.width() + word.width() < TERMINAL_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("  {word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The lines of each column, all equally wide: its own heading, a rule and its cells.
fn columns(table: &Table) -> Vec<Vec<String>> {
    let column = |at: usize| {
        let cells = || table.rows.iter().map(move |row| &row[at]);
        let marks = |cell: &Cell| String::from_iter(cell.is_best.then_some('*').into_iter().chain(cell.mark));
        let interval = |cell: &Cell| cell.interval.as_ref().map(|interval| format!(" {interval}")).unwrap_or_default();
        let widest = |part: &dyn Fn(&Cell) -> String| cells().map(|cell| part(cell).width()).max().unwrap_or(0);
        // Values line up on the right and intervals on the left, so that the digits stand under each other.
        let (of_marks, of_intervals) = (widest(&marks), widest(&interval));
        let body = cells().map(|cell| {
            format!("{}{:of_marks$}{:of_intervals$}", closed(one_line(&cell.text)), marks(cell), interval(cell))
        });
        Vec::from_iter([closed(one_line(table.heading(at).1))].into_iter().chain(body))
    };
    let mut columns = Vec::from_iter((0..table.header.len()).map(column));
    let mut widths =
        Vec::from_iter(columns.iter().map(|texts| texts.iter().map(|text| text.width()).max().unwrap_or(0)));
    for (heading, span) in table.spans() {
        let below = widths[span.clone()].iter().sum::<usize>() + 2 * (span.len() - 1);
        widths[span.end - 1] += heading.width().saturating_sub(below);
    }
    for (at, (texts, width)) in columns.iter_mut().zip(widths).enumerate() {
        texts.insert(1, "-".repeat(width));
        let is_numeric = table.is_numeric(at);
        for text in texts {
            text.insert_str(if is_numeric { 0 } else { text.len() }, &" ".repeat(width - text.width()));
        }
    }
    columns
}

fn aligned(table: &Table) -> String {
    let columns = columns(table);
    let above = Vec::from_iter(table.spans().into_iter().map(|(heading, span)| {
        let width = columns[span].iter().map(|lines| lines[0].width() + 2).sum::<usize>() - 2;
        format!("{heading:^width$}")
    }));
    let line = |row: usize| columns.iter().map(|column| column[row].as_str()).collect::<Vec<_>>().join("  ");
    let lines = (!above.is_empty()).then(|| above.join("  ")).into_iter().chain((0..table.rows.len() + 2).map(line));
    lines.map(|line| format!("  {}\n", line.trim_end())).collect()
}

fn escape_markdown(text: &str) -> String {
    let (text, mut escaped) = (one_line(text), String::new());
    for (at, c) in text.char_indices() {
        let is_list_mark = text[..at].bytes().all(|byte| byte.is_ascii_digit()) && text[at..].get(1..2) == Some(" ");
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', c]),
            '-' | '+' | '.' | ')' if is_list_mark => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn markdown(document: &Document) -> String {
    let title = format!("# {}\n\n{}\n", escape_markdown(&document.title), escape_markdown(&document.facts.join(" ")));
    assemble(document, title, markdown_table, |heading, lines| {
        let items: String = lines.iter().map(|line| format!("- {}\n", escape_markdown(line))).collect();
        format!("## {heading}\n\n{items}")
    })
}

fn markdown_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |cell: &Cell| {
        let text = if cell.is_number { cell.text.replace('<', "&lt;") } else { escape_markdown(&cell.text) };
        let mut text = if cell.is_best { format!("**{text}**") } else { text };
        text.extend(cell.mark);
        text + &cell.interval.as_ref().map(|interval| format!(" {interval}")).unwrap_or_default()
    };
    let mut text = format!("## {}\n\n", escape_markdown(&table.title));
    text += &line(table.header.iter().map(|heading| escape_markdown(heading)).collect());
    let rule = |column| if table.is_numeric(column) { "---:" } else { "---" }.to_owned();
    text += &line((0..table.header.len()).map(rule).collect());
    text.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    let notes = table.notes("bold");
    if notes.is_empty() { text } else { format!("{text}\n{}\n", escape_markdown(&notes)) }
}
