//! A page of the site as data. The worker makes it, so the page needs no code of its own for each kind.

use serde::{Deserialize, Serialize};

use super::behind::Behind;
use super::document::{Document, Table};
use super::{Format, csv, latex};
use crate::charts::Chart;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub frame: Frame,
    pub sections: Vec<Section>,
}

/// What a table must still say when it is exported alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub subject: String,
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    pub signatures: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Text(String),
    Notes(Vec<String>),
    Warnings(Vec<String>),
    /// Terms and their meanings.
    Glossary(Vec<(String, String)>),
    /// Texts and their addresses.
    Links(Vec<(String, String)>),
    Code(String),
    Verdicts(Vec<Verdict>),
    Table(Table),
    Chart(Chart),
    /// Shown on request, under this heading.
    Folded(String, Vec<Part>),
    /// One is shown at a time.
    Choice(String, Vec<Section>),
}

/// A comparison in plain words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub is_clear: bool,
    pub headline: String,
    pub detail: String,
    pub behind: Behind,
}

impl Outline {
    /// Leaves out what is empty.
    pub fn add(&mut self, title: &str, parts: impl IntoIterator<Item = Part>) {
        let parts: Vec<Part> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        self.sections.extend((!parts.is_empty()).then(|| Section { title: title.to_owned(), parts }));
    }
}

impl Part {
    fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) | Self::Code(text) => text.is_empty(),
            Self::Notes(lines) | Self::Warnings(lines) => lines.is_empty(),
            Self::Glossary(pairs) | Self::Links(pairs) => pairs.is_empty(),
            Self::Verdicts(verdicts) => verdicts.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Chart(_) => false,
            Self::Folded(_, parts) => parts.iter().all(Self::is_empty),
            Self::Choice(_, sections) => sections.is_empty(),
        }
    }
}

impl Frame {
    pub(crate) fn of(subject: String, Document { facts, warnings, signatures, .. }: Document) -> Self {
        Self { subject, facts, warnings, signatures }
    }

    /// CSV holds the unrounded numbers and nothing else. Any format but that and LaTeX gives Markdown.
    pub fn export(self, table: Table, format: Format) -> String {
        let Self { subject, facts, warnings, signatures } =
            if table.is_foreign { Self { subject: self.subject, ..Self::default() } } else { self };
        let document =
            Document { title: subject, facts, warnings, tables: vec![table], signatures, ..Document::default() };
        match format {
            Format::Csv => csv::table(&document.tables[0]),
            Format::Latex => latex::tables(&document, &document.title),
            _ => super::plain::markdown(&document),
        }
    }
}
