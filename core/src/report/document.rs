//! A report as headings, notes and tables. The terminal, the exports and the site all show this.

use serde::{Deserialize, Serialize};

use super::metric_names;
use crate::phrases::grouped;
use crate::scoring::Estimate;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub title: String,
    /// Where the labels came from, and how the runs were scored.
    pub facts: Vec<String>,
    /// Only an audit has any. They stand before the warnings.
    #[serde(default)]
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// Coverage comes first, and the warnings belong right after it.
    pub tables: Vec<Table>,
    pub columns_used: Vec<String>,
    pub signatures: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    pub note: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Shown only on request where space is short.
    pub is_detail: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    pub interval: Option<String>,
    pub is_number: bool,
    pub explanation: Option<String>,
    pub metric: Option<MetricTag>,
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

const UNDEFINED: &str = "n/a";

impl Table {
    pub fn new(title: &str, note: &str, header: impl IntoIterator<Item: Into<String>>, rows: Vec<Vec<Cell>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), note: note.into(), header, rows, is_detail: false }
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
        Self::number(grouped(count))
    }

    pub fn percent(share: f64) -> Self {
        Self::number(format!("{:.2}%", share * 100.0))
    }

    pub fn metric_name(key: &str) -> Self {
        Self { explanation: metric_names::meaning(key).map(str::to_owned), ..Self::text(metric_names::name(key)) }
    }

    /// A difference of shares is in percentage points.
    pub fn estimate(key: &str, estimate: Estimate, is_difference: bool) -> Self {
        let digits = |value| metric_names::digits(key, value);
        let unit = match (metric_names::is_share(key), is_difference || key == "reasoning_gap") {
            (false, _) => "",
            (true, true) => " pts",
            (true, false) => "%",
        };
        let text = estimate.value.map_or(UNDEFINED.to_owned(), |value| digits(value) + unit);
        let interval =
            estimate.low.zip(estimate.high).map(|(low, high)| format!("[{}, {}]", digits(low), digits(high)));
        Self { interval, ..Self::number(text) }
    }

    pub fn metric(key: &str, estimate: Option<&Estimate>, run: &str, scope: &str) -> Self {
        let tag = estimate.map(|estimate| MetricTag {
            key: key.to_owned(),
            value: serde_json::Value::from(estimate.value).to_string(),
            run: run.to_owned(),
            scope: scope.to_owned(),
        });
        Self { metric: tag, ..Self::estimate(key, estimate.copied().unwrap_or_default(), false) }
    }

    pub fn p_value(p: Option<f64>) -> Self {
        Self::number(match p {
            None => UNDEFINED.to_owned(),
            Some(p) if p < 0.001 => "<0.001".to_owned(),
            // Rounding must not carry it across the line that the reading beside it depends on.
            Some(p) if (0.0495..0.05).contains(&p) => "<0.050".to_owned(),
            Some(p) => format!("{p:.3}"),
        })
    }

    pub fn with_interval(&self) -> String {
        self.interval.as_ref().map_or_else(|| self.text.clone(), |interval| format!("{} {interval}", self.text))
    }
}
