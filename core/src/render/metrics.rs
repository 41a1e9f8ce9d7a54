//! Metrics as cells, headings and a glossary, all from their records.

use super::{Cell, MetricTag, Part, UNDEFINED};
use crate::protocols::metric::{Direction, Metrics, Scoped, Unit};
use crate::scoring::drill_down::Figure;
use crate::stats::Estimate;

/// Without its unit.
pub fn digits(unit: Unit, value: f64) -> String {
    let text = if unit == Unit::Plain { format!("{value:.4}") } else { format!("{:.2}", value * 100.0) };
    let rounds_to_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    if rounds_to_zero { text.trim_start_matches('-').to_owned() } else { text }
}

fn meaning(metric: Scoped) -> String {
    let lower = if metric.direction == Direction::LowerIsBetter { " Lower is better." } else { "" };
    format!("{}{lower}", metric.explanation)
}

pub fn glossary(metrics: &[Scoped]) -> Part {
    let mut entries = Vec::new();
    for entry in metrics.iter().map(|&own| (own.metric.name.to_owned(), meaning(own))) {
        entries.extend((!entries.contains(&entry)).then_some(entry));
    }
    Part::Glossary(entries)
}

/// `first`, and then each metric's name.
pub fn header(first: &[&str], metrics: &[Scoped]) -> Vec<String> {
    first.iter().map(|&heading| heading.to_owned()).chain(metrics.iter().map(|metric| metric.name())).collect()
}

/// `first`, and then a cell for each of the `shown` metrics.
pub fn row(first: Vec<Cell>, shown: &[Scoped], metrics: &Metrics, run: &str, scope: &str) -> Vec<Cell> {
    first.into_iter().chain(shown.iter().map(|&metric| Cell::metric(metric, metrics.get(metric), run, scope))).collect()
}

impl Cell {
    pub(super) fn metric_name(metric: Scoped) -> Self {
        Self { explanation: Some(meaning(metric)), ..Self::text(metric.name()) }
    }

    pub(super) fn estimate(unit: Unit, Estimate { value, low, high, .. }: Estimate) -> Self {
        let sign = match unit {
            Unit::Share => "%",
            Unit::Points => " pts",
            Unit::Plain => "",
        };
        let text = value.map_or(UNDEFINED.to_owned(), |value| digits(unit, value) + sign);
        let interval = low.zip(high).map(|(low, high)| format!("[{}, {}]", digits(unit, low), digits(unit, high)));
        Self { interval, ..Self::number(text).of([value, low, high].into_iter().flatten()) }
    }

    pub(super) fn with_sd(self, unit: Unit, sd: Option<f64>) -> Self {
        let beside = sd.map(|sd| format!("±{}", digits(unit, sd))).into_iter().chain(self.interval);
        Self { interval: beside.reduce(|sd, interval| format!("{sd} {interval}")), ..self }
    }

    pub(super) fn metric(metric: Scoped, estimate: Option<Estimate>, run: &str, scope: &str) -> Self {
        let tag = estimate.map(|estimate| MetricTag {
            key: metric.key(),
            value: serde_json::Value::from(estimate.value).to_string(),
            run: run.to_owned(),
            scope: scope.to_owned(),
        });
        let cell = Self { metric: tag, ..Self::estimate(metric.unit, estimate.unwrap_or_default()) };
        if cell.figures.is_empty() { cell } else { cell.opening(run, scope, Figure::Metric(metric.key())) }
    }
}
