//! Lays results out as a [`Document`], and writes that as text, Markdown, LaTeX, HTML or CSV.

pub mod annotation;
mod audit;
pub mod charts;
pub mod corrections;
pub mod document;
mod fit;
mod html;
mod latex;
pub mod leaderboard;
pub mod media;
mod metrics;
pub mod paper;
mod plain;
pub mod report;

use serde::{Deserialize, Serialize};

pub use plain::text_table;

use crate::base::csv::csv_row;
use document::{Cell, Document, MetricTag, Part, Section, Table, Tone, UNDEFINED, Verdict};
use metrics::{digits, glossary};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Html,
}

impl Document {
    /// Nothing for the formats that hold data rather than a layout.
    pub(crate) fn render(&self, format: Format) -> Option<String> {
        match format {
            Format::Json | Format::Csv => None,
            Format::Text => Some(plain::text(self)),
            Format::Markdown => Some(plain::markdown(self)),
            Format::Latex => Some(latex::tables(self)),
            Format::Html => Some(html::page(self)),
        }
    }

    /// One table, with what must be said beside it. CSV holds the unrounded numbers and nothing else.
    pub fn export(self, table: Table, format: Format) -> String {
        let Self { facts, warnings, signatures, .. } = if table.is_foreign { Self::default() } else { self.clone() };
        let mut alone = Self { facts, warnings, signatures, ..Self::new(self.subject) };
        alone.add("", [Part::Table(table.clone())]);
        alone.render(format).unwrap_or_else(|| csv(&table))
    }
}

/// One table, unrounded. A column with intervals is followed by one for each of their ends.
fn csv(table: &Table) -> String {
    let has_intervals = |column: usize| table.rows.iter().any(|row| row[column].figures.len() > 1);
    let widths: Vec<usize> = (0..table.header.len()).map(|column| if has_intervals(column) { 3 } else { 1 }).collect();
    let line = |cells: &mut dyn Iterator<Item = [String; 3]>| {
        csv_row(cells.zip(&widths).flat_map(|(texts, &width)| texts.into_iter().take(width)))
    };
    let texts = |cell: &Cell| match cell.text.as_str() {
        text if cell.figures.is_empty() && !(cell.is_number && ["n/a", "-"].contains(&text)) => {
            [text.to_owned(), String::new(), String::new()]
        }
        _ => [0, 1, 2].map(|at| cell.figures.get(at).map(f64::to_string).unwrap_or_default()),
    };
    let mut headings = table.header.iter().map(|name| ["", " low", " high"].map(|end| format!("{name}{end}")));
    line(&mut headings) + &String::from_iter(table.rows.iter().map(|row| line(&mut row.iter().map(texts))))
}
