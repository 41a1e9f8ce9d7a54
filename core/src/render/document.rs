//! The one document model: sections of notes, tables and charts. The terminal, the exports and the site all show it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::charts::Chart;
use crate::base::phrases::grouped;
use crate::scoring::drill_down::{DrillDown, Figure};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub title: String,
    /// What the numbers are about, for a table that is shown alone.
    pub subject: String,
    /// Where the labels came from, and how the runs were scored.
    pub facts: Vec<String>,
    /// Only an audit has any. They stand before the warnings.
    #[serde(default)]
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub sections: Vec<Section>,
    pub columns_used: Vec<String>,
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
    pub drill_down: Option<DrillDown>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    pub note: String,
    /// Follows the note wherever the cells' intervals are shown.
    pub interval_note: String,
    pub header: Vec<String>,
    /// Where there is room for two rows, these replace the header: for each column, a heading that it may share with
    /// its neighbours, and its own. Empty if there are none.
    pub headings: Vec<(String, String)>,
    pub rows: Vec<Vec<Cell>>,
    /// Its first column names each row's group, which LaTeX sets as a heading.
    pub has_group_column: bool,
    /// It stands after the charts in HTML.
    pub is_detail: bool,
    /// Whether its rows make sense in any order.
    pub is_sortable: bool,
    /// Others computed it, so no signature or statement of ours goes with it.
    pub is_foreign: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell {
    pub text: String,
    /// What stands beside the value, such as `±0.31 [71.20, 73.61]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<String>,
    pub is_number: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_best: bool,
    /// Its table's note explains it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<char>,
    /// The unrounded value, and the ends of its interval if it has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<MetricTag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drill_down: Option<DrillDown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
    /// Its text is a web address.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_link: bool,
}

/// How the site shades a cell. Its text always says the same.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    /// A share of its row, in quarters rounded up.
    Heat(u8),
    Caution,
    /// The visitor's own run.
    Own,
    /// The name of a baseline, among those of systems.
    Baseline,
}

/// Lets a program find a number on a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MetricTag {
    pub key: String,
    /// Unrounded, as in the JSON.
    pub value: String,
    pub run: String,
    /// `overall`, `baseline`, `answered_only`, or a slice such as `language=en`.
    pub scope: String,
}

pub(super) const UNDEFINED: &str = "n/a";

impl Document {
    pub fn new(title: String) -> Self {
        Self { subject: title.clone(), title, ..Self::default() }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.sections.iter().flat_map(|section| &section.parts)
    }

    /// Those that are not folded away. Files put the warnings right after the first.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.parts().filter_map(|part| if let Part::Table(table) = part { Some(table) } else { None })
    }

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

impl Table {
    pub fn new(title: &str, note: &str, header: impl IntoIterator<Item: Into<String>>, rows: Vec<Vec<Cell>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), note: note.into(), header, rows, ..Self::default() }
    }

    pub(super) fn sortable(self) -> Self {
        Self { is_sortable: true, ..self }
    }

    /// The shared heading above a column, and its own.
    pub fn heading(&self, column: usize) -> (&str, &str) {
        self.headings.get(column).map_or(("", &self.header[column]), |(above, own)| (above, own))
    }

    /// The upper row of headings, each with its columns. Empty if there is none.
    pub fn spans(&self) -> Vec<(&str, Range<usize>)> {
        let mut spans: Vec<(&str, Range<usize>)> = Vec::new();
        for (column, (above, _)) in self.headings.iter().enumerate() {
            match spans.last_mut().filter(|(last, _)| last == above) {
                Some((_, columns)) => columns.end += 1,
                None => spans.push((above, column..column + 1)),
            }
        }
        if spans.iter().all(|(above, _)| above.is_empty()) { Vec::new() } else { spans }
    }

    /// All that is said under it. `best` is how the best values are shown, such as `bold`.
    pub fn notes(&self, best: &str) -> String {
        let any = |test: fn(&Cell) -> bool| self.rows.iter().flatten().any(test);
        let of_best =
            if any(|cell| cell.is_best) { format!("The best in each column is {best}.") } else { String::new() };
        let notes = [&self.note, &of_best]
            .into_iter()
            .chain(any(|cell| cell.interval.is_some()).then_some(&self.interval_note));
        Vec::from_iter(notes.map(String::as_str).filter(|note| !note.is_empty())).join(" ")
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.get(column).is_some_and(|cell| cell.is_number))
    }
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn number(text: String) -> Self {
        Self { text, is_number: true, ..Self::default() }
    }

    pub fn count(count: usize) -> Self {
        Self::number(grouped(count)).of([count as f64])
    }

    pub fn percent(share: f64) -> Self {
        Self::number(format!("{:.2}%", share * 100.0)).of([share])
    }

    pub fn of(self, figures: impl IntoIterator<Item = f64>) -> Self {
        Self { figures: figures.into_iter().collect(), ..self }
    }

    /// Lets a reader ask for the answers behind it.
    pub(crate) fn opening(self, run: &str, scope: &str, figure: Figure) -> Self {
        Self { drill_down: Some(DrillDown { run: run.to_owned(), scope: scope.to_owned(), figure }), ..self }
    }

    pub fn p_value(p: Option<f64>) -> Self {
        let text = match p {
            None => UNDEFINED.to_owned(),
            Some(p) if p < 0.001 => "<0.001".to_owned(),
            // Rounding must not carry it across the line that the reading beside it depends on.
            Some(p) if (0.0495..0.05).contains(&p) => "<0.050".to_owned(),
            Some(p) => format!("{p:.3}"),
        };
        Self::number(text).of(p)
    }
}
