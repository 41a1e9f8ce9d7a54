//! Internal, but for [`Report`]. The results of scoring, and the forms that they are shown in.

pub mod behind;
mod cases;
mod contamination;
mod csv;
pub mod document;
pub(crate) mod fit;
mod html;
mod latex;
pub(crate) mod metric_names;
pub mod outline;
mod plain;
mod sections;
mod tables;

use chrono::NaiveDate;
use serde::Serialize;

use crate::predictions::ColumnsUsed;
use crate::release::Release;
use crate::release::manifest::{LabelSource, Origin, Protocol};
use crate::scoring::coverage::Coverage;
use crate::scoring::{Estimate, Missing};
pub(crate) use contamination::{ChangePoint, EvidenceUse, OtherRun, Rise};
pub use csv::{csv_text, per_claim_csv};
pub(crate) use html::escape_markup;
pub use plain::text_table;
pub(crate) use sections::glossary;

pub(crate) const REPORT_FORMAT: u32 = 1;

/// The metrics, intervals and comparisons of some runs.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub(crate) format: u32,
    pub(crate) release: ReleaseSummary,
    pub(crate) options: Options,
    pub(crate) runs: Vec<RunResult>,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) baselines: Vec<Baseline>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Html,
}

impl Report {
    /// What `claimbench score --json` prints.
    pub fn to_json(&self) -> String {
        // Every key is a string and every value plain data, so this cannot fail.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// A run's metric by its key, such as `mse`. Nothing if there is no such run or metric, or it is undefined.
    pub fn value(&self, run: &str, metric: &str) -> Option<f64> {
        self.runs.iter().find(|result| result.name == run)?.metrics.get(metric)?.value
    }

    /// Text, Markdown and LaTeX leave out the per-class and per-quarter tables unless `details` is set.
    #[doc(hidden)]
    pub fn render(&self, format: Format, details: bool) -> String {
        let document = || {
            let mut document = self.document();
            document.tables.retain(|table| details || !table.is_detail);
            document
        };
        match format {
            Format::Json => self.to_json(),
            Format::Csv => csv::long_table(self),
            Format::Text => plain::text(&document()),
            Format::Markdown => plain::markdown(&document()),
            Format::Latex => latex::tables(&document(), &self.subject()),
            Format::Html => html::page(&self.document(), &crate::charts::draw(self)),
        }
    }

    #[doc(hidden)]
    pub fn document(&self) -> document::Document {
        tables::document(self)
    }

    /// What the numbers are about, for a table or chart that is shown alone.
    pub(crate) fn subject(&self) -> String {
        let has_gaps = self.runs.iter().any(RunResult::has_gaps);
        let skipped = (self.options.missing == Missing::Skip && has_gaps).then_some("answered claims only");
        let parts = [&self.release.id].into_iter().chain(&self.options.filter).map(String::as_str);
        parts.chain(skipped).collect::<Vec<_>>().join(", ")
    }
}

impl document::Document {
    /// Nothing for the formats that hold data rather than a layout.
    pub(crate) fn render(&self, format: Format) -> Option<String> {
        match format {
            Format::Json | Format::Csv => None,
            Format::Text => Some(plain::text(self)),
            Format::Markdown => Some(plain::markdown(self)),
            Format::Latex => Some(latex::tables(self, &self.title)),
            Format::Html => Some(html::page(self, &[])),
        }
    }
}

/// A JSON object that keeps its order.
#[derive(Debug, Clone)]
pub(crate) struct Keyed<T>(pub Vec<(String, T)>);

impl<T> Keyed<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The primary metric comes first.
pub(crate) type Metrics = Keyed<Estimate>;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ReleaseSummary {
    pub id: String,
    pub protocol: Protocol,
    pub claims: usize,
    pub revision: Option<String>,
    pub origin: Origin,
    pub labels_from: LabelSource,
    pub notices: Vec<String>,
}

impl ReleaseSummary {
    pub fn of(release: &Release) -> Self {
        let manifest = &release.manifest;
        Self {
            id: manifest.id.clone(),
            protocol: manifest.protocol,
            claims: release.claims.len(),
            revision: release.revision.clone(),
            origin: manifest.origin,
            labels_from: manifest.labels_from.clone(),
            notices: manifest.notices.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Options {
    pub missing: Missing,
    pub resamples: u32,
    pub seed: u64,
    pub filter: Vec<String>,
    /// How many pass the filter.
    pub claims: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct RunResult {
    pub name: String,
    pub signature: String,
    pub warnings: Vec<String>,
    pub coverage: Coverage,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub property_coverage: Keyed<RatingCoverage>,
    /// Those that the primary metric rests on.
    pub clusters: usize,
    pub metrics: Metrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_only: Option<Metrics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behaviour: Option<&'static str>,
    pub columns: Vec<ColumnsUsed>,
    pub confusion: Keyed<Confusion>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub slices: Keyed<Vec<Slice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_time: Option<OverTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<Cutoff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_point: Option<ChangePoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<EvidenceUse>,
}

impl RunResult {
    /// Whether anything is unanswered.
    pub fn has_gaps(&self) -> bool {
        self.coverage.answered < self.coverage.expected
            || self.property_coverage.0.iter().any(|(_, ratings)| ratings.answered < ratings.expected)
    }
}

/// The gold ratings of a property, and how many of them a run gave.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RatingCoverage {
    pub expected: usize,
    pub answered: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Baseline {
    pub name: String,
    pub metrics: Metrics,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub slices: Keyed<Vec<Slice>>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Slice {
    pub value: String,
    pub claims: usize,
    pub clusters: usize,
    pub coverage: Coverage,
    pub metrics: Metrics,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Confusion {
    pub labels: Vec<String>,
    /// A row for each gold label. The columns are the answered labels, and last no answer.
    pub matrix: Vec<Vec<usize>>,
    pub per_class: Vec<ClassResult>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ClassResult {
    pub label: String,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub support: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct OverTime {
    pub metric: String,
    pub quarters: Vec<Slice>,
    pub window: usize,
    /// The mean over the last `window` claims, at the end of each day that has claims.
    pub trailing: Vec<TrailingPoint>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct TrailingPoint {
    pub date: NaiveDate,
    pub value: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Cutoff {
    pub date: NaiveDate,
    /// Up to and including the day.
    pub before: Slice,
    pub after: Slice,
    /// After minus before.
    pub difference: Metrics,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Comparison {
    pub a: String,
    pub b: String,
    pub metric: String,
    /// `a` minus `b`.
    pub difference: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub p: Option<f64>,
    pub p_uncorrected: Option<f64>,
    pub clusters: usize,
}

impl Comparison {
    pub fn estimate(&self) -> Estimate {
        Estimate { value: self.difference, low: self.low, high: self.high, standard_error: None }
    }
}
