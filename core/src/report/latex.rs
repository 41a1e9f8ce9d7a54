//! A document's tables for LaTeX. They need only the booktabs package.

use super::document::{Cell, Document, Table};
use crate::phrases::excerpt;

pub fn tables(document: &Document) -> String {
    let remarks =
        [&document.title].into_iter().chain(&document.facts).chain(&document.warnings).chain(&document.signatures);
    let mut text = String::from("% Needs \\usepackage{booktabs}.\n");
    text.extend(remarks.map(|remark| format!("% {}\n", excerpt(remark, usize::MAX).replace("^^", "^ ^"))));
    text.extend(document.tables.iter().map(|one| table(one, &document.title)));
    text
}

fn table(table: &Table, release: &str) -> String {
    let alignment: String =
        (0..table.header.len()).map(|column| if table.is_numeric(column) { 'r' } else { 'l' }).collect();
    let row = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let header = row(table.header.iter().map(|heading| escape(heading)).collect());
    let body: String = table.rows.iter().map(|cells| row(cells.iter().map(cell).collect())).collect();
    let caption = escape(format!("{} on {release}. {}", table.title, table.note).trim_end());
    // [htbp] lets LaTeX place the tables as they come. It can hold back only so many.
    format!(
        "\n\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{caption}}}\n\\begin{{tabular}}{{{alignment}}}\n\
         \\toprule\n{header}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n"
    )
}

fn cell(cell: &Cell) -> String {
    let with_minus = |text: &str| if cell.is_number { escape(text).replace('-', "$-$") } else { escape(text) };
    match &cell.interval {
        Some(interval) => format!("{} {{\\scriptsize {}}}", with_minus(&cell.text), with_minus(interval)),
        None => with_minus(&cell.text),
    }
}

/// Letters that pdfLaTeX has no glyph for without further packages become their code point.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in excerpt(text, usize::MAX).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped.push_str("\\textbackslash{}"),
            '~' => escaped.push_str("\\textasciitilde{}"),
            '^' => escaped.push_str("\\textasciicircum{}"),
            '<' => escaped.push_str("\\textless{}"),
            '>' => escaped.push_str("\\textgreater{}"),
            '|' => escaped.push_str("\\textbar{}"),
            '"' => escaped.push_str("''"),
            // At the start of a row these would be read as arguments of the line break or rule before it.
            '[' | ']' | '*' | '(' if escaped.is_empty() => escaped.extend(['{', c, '}']),
            ' '..='~' => escaped.push(c),
            'À'..='ÿ' if !"ÐÞðþ×÷".contains(c) => escaped.push(c),
            _ => escaped.push_str(&format!("{{[U+{:04X}]}}", u32::from(c))),
        }
    }
    escaped
}
