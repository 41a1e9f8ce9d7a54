//! The primary metric over the claims' dates, in a panel for each system.

use chrono::{Datelike, NaiveDate};

use super::axis::with_unit;
use super::canvas::{INK, Point, Sample, colour};
use super::panels::{self, Axes, MOST_PANELS, Panel};
use super::{Drawing, Name, in_parts, row};
use crate::base::dates::Quarter;
use crate::scoring::{OverTime, Report, Rise, SystemResult};

/// Lighter than the dots on it, in grey too.
const TRAILING: usize = 5;
const RISE: usize = 1;

fn day_number(date: NaiveDate) -> f64 {
    f64::from(date.num_days_from_ce())
}

/// The middle day of each quarter, with its value.
fn quarters(system: &SystemResult) -> Vec<(NaiveDate, Option<f64>)> {
    let points = system.quarters.iter().filter_map(|slice| {
        let quarter: Quarter = slice.value.parse().ok()?;
        Some((NaiveDate::from_ymd_opt(quarter.year, quarter.number() * 3 - 1, 15)?, slice.metrics.0.first()?.1.value))
    });
    points.collect()
}

/// Years, or over a short time quarters, or over a very short one months.
fn ticks(first: NaiveDate, last: NaiveDate) -> Vec<(NaiveDate, String)> {
    let days = (last - first).num_days();
    let months = (first.year()..=last.year())
        .flat_map(|year| (1..=12).filter_map(move |month| NaiveDate::from_ymd_opt(year, month, 1)));
    let tick = |day: NaiveDate| match days {
        600.. => (day.month() == 1).then(|| (day, day.year().to_string())),
        150.. => (day.month() % 3 == 2).then(|| (day + chrono::Days::new(14), Quarter::of(day).to_string())),
        _ => Some((day + chrono::Days::new(14), day.format("%Y-%m").to_string())),
    };
    months.filter_map(tick).filter(|(day, _)| (first..=last).contains(day)).collect()
}

pub fn over_time(report: &Report, width: f64) -> Vec<Drawing> {
    let systems = report.in_table_order();
    let curves = |system: &SystemResult| {
        Vec::from_iter(
            system
                .positions
                .iter()
                .map(|&at| &report.runs[at])
                .filter_map(|run| Some((&run.name, run.over_time.as_ref()?))),
        )
    };
    let all = Vec::from_iter(report.runs.iter().filter_map(|run| run.over_time.as_ref()));
    let (middles, has_lines) =
        (systems.first().map(|own| quarters(own)).unwrap_or_default(), all.iter().any(|own| own.trailing.len() > 1));
    let (Some(&&OverTime { metric, window, .. }), Some((first, _)), Some((last, _))) =
        (all.first(), middles.first(), middles.last())
    else {
        return Vec::new();
    };
    if middles.len() < 2 && !has_lines {
        return Vec::new();
    }
    let (first, last) = (*first - chrono::Days::new(47), *last + chrono::Days::new(47));
    let share = |day: NaiveDate| (day_number(day) - day_number(first)) / (day_number(last) - day_number(first));
    let cutoff = |system: &SystemResult| system.cutoff.as_ref().map(|own| own.date);
    let rise = |system: &SystemResult| -> Option<&Rise> {
        let [only] = system.positions[..] else { return None };
        report.runs[only].change_point.as_ref()?.rise.as_ref()
    };
    let (last_claims, is_within) = (format!("last {window} claims"), |day: &NaiveDate| (first..=last).contains(day));
    let line = |stroke, is_dashed| Sample::Line { stroke, is_dashed };
    let legend = [
        (true, Sample::Marker(0), "quarter"),
        (has_lines, line(colour(TRAILING), false), last_claims.as_str()),
        (systems.iter().any(|own| cutoff(own).filter(is_within).is_some()), line(INK, true), "cutoff"),
        (systems.iter().any(|own| rise(own).is_some()), line(colour(RISE), false), "error rises"),
    ];
    let dots = systems.iter().flat_map(|own| quarters(own)).filter_map(|(_, value)| value);
    let axes = Axes {
        range: dots.chain(all.iter().flat_map(|own| &own.trailing).map(|point| point.value)).collect(),
        unit: metric.unit,
        y_label: with_unit(&metric.name(), metric.unit),
        x_ticks: ticks(first, last).into_iter().map(|(day, label)| (share(day), label)).collect(),
        x_label: "",
        legend: legend.into_iter().filter(|entry| entry.0).map(|(_, sample, name)| (sample, name)).collect(),
    };
    let fill = |system: &SystemResult, panel: &mut Panel| {
        for (_, curve) in curves(system) {
            let mut points: Vec<Point> =
                curve.trailing.iter().map(|point| panel.point(share(point.date), point.value)).collect();
            // Closer points would only make the file larger.
            points.dedup_by(|next, kept| next.0 - kept.0 < 0.4);
            panel.canvas.line(&points, colour(TRAILING), 0.9, false);
        }
        if let Some(&Rise { date, before, after, .. }) = rise(system) {
            let step = [(0.0, before), (share(date), before), (share(date), after), (1.0, after)];
            panel.canvas.line(&step.map(|(share, value)| panel.point(share, value)), colour(RISE), 1.2, false);
        }
        for (day, value) in quarters(system).into_iter().filter_map(|(day, value)| Some((day, value?))) {
            panel.canvas.marker_of(panel.point(share(day), value), 0, if panel.is_small { 1.6 } else { 2.4 });
        }
        if let Some(x) = cutoff(system).filter(is_within).map(|day| panel.x(share(day))) {
            panel.canvas.line(&[(x, panel.top), (x, panel.bottom)], INK, 1.2, true);
        }
    };
    let data = |system: &&SystemResult| {
        let point = |run: &str, series: &str, date: &str, value| {
            row(&[&system.name, run, series, date, &metric.key()], [value])
        };
        let mut rows = Vec::from_iter(
            system.quarters.iter().map(|own| point("", "quarter", &own.value, own.metrics.value(metric))),
        );
        for (run, curve) in curves(system) {
            rows.extend(
                curve.trailing.iter().map(|own| point(run, "trailing", &own.date.to_string(), Some(own.value))),
            );
        }
        rows.extend(cutoff(system).map(|day| point("", "cutoff", &day.to_string(), None)));
        let sides = rise(system)
            .into_iter()
            .flat_map(|own| [("before_rise", own.before), ("after_rise", own.after)].map(|side| (own.date, side)));
        rows.extend(sides.map(|(day, (series, value))| point("", series, &day.to_string(), Some(value))));
        rows
    };
    in_parts(&systems, MOST_PANELS, |part| {
        let names = Vec::from_iter(part.iter().map(|own| Name::of(own)));
        let (canvas, height) = panels::draw(&names, &axes, width, |at, panel| fill(part[at], panel));
        let title = format!("{} by the claims' date ({})", metric.name(), metric.direction.describe());
        let repeats = if report.has_repeats() {
            " Dots are means over the repeats, and each repeat has its own line."
        } else {
            ""
        };
        let caption = format!("A worse score on later claims may mean contamination, or harder claims.{repeats}");
        Drawing::new("over-time", title, canvas, (width, height)).described(
            &caption,
            "system,run,series,date,metric,value",
            part.iter().flat_map(data),
        )
    })
}
