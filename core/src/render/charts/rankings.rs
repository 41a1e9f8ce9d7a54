//! Charts with a row for each system: ranked intervals, the reasoning gap, and subsets.

use super::axis::{Axis, with_unit};
use super::canvas::{
    Anchor, Canvas, GRID, INK, MUTED, PAPER, Shape, WIDTH, colour, labels, text_width, widest, within,
};
use super::{Drawing, Name, in_parts, row};
use crate::protocols::livefact::metrics::REASONING_GAP;
use crate::protocols::metric::{Scoped, Unit};
use crate::render::digits;
use crate::render::fit::slugs;
use crate::scoring::{Report, SystemResult};
use crate::stats::Estimate;

/// So many fit a page at the width of a column.
const MOST_ROWS: usize = 24;
/// More markers in a row could not be told apart.
const MOST_SUBSETS: usize = 5;

struct Row<'a> {
    name: Name<'a>,
    is_baseline: bool,
    /// One for each series.
    estimates: Vec<Estimate>,
}

fn values<'a>(rows: &'a [Row]) -> impl Iterator<Item = f64> + 'a {
    rows.iter().flat_map(|row| &row.estimates).flat_map(|it| [it.value, it.low, it.high]).flatten()
}

/// The axis covers `all` rows, so that the parts of a long chart agree. Returns the height too.
fn dot_plot(metric: Scoped, rows: &[Row], all: &[Row], legend: &[&str], width: f64) -> (Canvas, f64) {
    let (names, series) =
        (labels(&Vec::from_iter(rows.iter().map(|row| row.name.label)), 0.55 * width), legend.len().max(1));
    // A paper has the values in its table, and needs the room for the intervals.
    let value = |row: &Row| row.estimates[0].value.filter(|_| series == 1 && width >= WIDTH);
    let texts = Vec::from_iter(rows.iter().map(|row| value(row).map(|it| digits(metric.unit, it)).unwrap_or_default()));
    let margin = if width < WIDTH { 0.0 } else { 16.0 };
    let (left, right) = (margin + widest(&names) + 14.0, width - margin - widest(&texts) - 14.0);
    let has_zero = metric.unit == Unit::Points;
    let axis = Axis::new(values(all).chain(has_zero.then_some(0.0)), (left, right), (width / 12.0).max(30.0));
    let step = if width < WIDTH { 15.0 } else { 22.0 } + 2.0 * (series - 1) as f64;
    let (mut marks, mut y, mut group) = (Canvas::default(), 3.0 - step / 2.0, None);
    for (position, ((row, name), text)) in rows.iter().zip(&names).zip(&texts).enumerate() {
        if std::mem::replace(&mut group, row.name.group) != row.name.group || series > 1 && position > 0 {
            let is_new_group = position == 0 || rows[position - 1].name.group != group;
            let ends = [if is_new_group { margin } else { left }, right].map(|x| (x, y + step / 2.0));
            marks.line(&ends[..2 * usize::from(position > 0)], GRID, 1.0, false);
            if let Some(heading) = group.filter(|_| is_new_group) {
                y += 17.0;
                marks.text((margin, y + step / 2.0 - 8.0), Anchor::Start, MUTED, &within(heading, left - margin - 8.0));
            }
        }
        y += step;
        let ink = if row.is_baseline { MUTED } else { INK };
        marks.text((left - 10.0, y), Anchor::End, ink, name);
        marks.text((width - margin, y), Anchor::End, ink, text);
        for (own, estimate) in row.estimates.iter().enumerate() {
            // Apart, equal values and their intervals do not hide each other.
            let y = y + 3.0 * (own as f64 - (series - 1) as f64 / 2.0);
            if let Some(ends) =
                estimate.low.zip(estimate.high).map(|(low, high)| [low, high].map(|end| axis.pixel(end)))
            {
                marks.line(&ends.map(|x| (x, y)), colour(own), 1.2, false);
                let caps = ends.into_iter().filter(|_| series == 1);
                caps.for_each(|x| marks.line(&[(x, y - 3.5), (x, y + 3.5)], colour(own), 1.0, false));
            }
            match estimate.value.map(|value| (axis.pixel(value), y)) {
                Some(at) if row.is_baseline => {
                    marks.0.push(Shape::Circle { at, radius: 2.5, fill: PAPER, stroke: MUTED })
                }
                Some(at) => marks.marker_of(at, own, if series == 1 { 2.6 } else { 3.2 }),
                None => {}
            }
        }
    }
    let (mut canvas, bottom) = (Canvas::default(), y + step / 2.0 + 1.0);
    for (x, label) in axis.ticks(metric.unit) {
        canvas.line(&[(x, 2.0), (x, bottom)], if has_zero && label == "0" { MUTED } else { GRID }, 1.0, false);
        canvas.text((x, bottom + 9.0), Anchor::Middle, MUTED, &label);
    }
    canvas.0.extend(marks.0);
    let label = with_unit(&metric.name(), metric.unit);
    let middle = ((left + right) / 2.0).min(width - text_width(&label) / 2.0);
    canvas.text((middle, bottom + 25.0), Anchor::Middle, INK, &label);
    let height = if legend.is_empty() { bottom + 35.0 } else { canvas.legend_of_series(bottom + 44.0, width, legend) };
    (canvas, height)
}

fn rows_in_a_part(width: f64) -> usize {
    if width < WIDTH { MOST_ROWS } else { usize::MAX }
}

fn ranked(name: &str, metric: Scoped, rows: &[Row], width: f64) -> Vec<Drawing> {
    let intervals = if rows.iter().any(|row| row.estimates[0].low.is_some()) { " with 95% intervals" } else { "" };
    let title = format!("{}{intervals} ({})", metric.name(), metric.direction.describe());
    let has_values = rows.iter().any(|row| !row.is_baseline && row.estimates[0].value.is_some());
    in_parts(if has_values { rows } else { &[] }, rows_in_a_part(width), |part| {
        let (canvas, height) = dot_plot(metric, part, rows, &[], width);
        let data = part.iter().map(|Row { name, estimates, .. }| {
            row(&[name.full, &metric.key()], [estimates[0].value, estimates[0].low, estimates[0].high])
        });
        let caption =
            if part.iter().any(|row| row.is_baseline) { "An open circle is a constant baseline." } else { "" };
        Drawing::new(name, title.clone(), canvas, (width, height)).described(
            caption,
            "system,metric,value,low,high",
            data,
        )
    })
}

/// Of runs in their order, for a screen.
pub fn ranking_of(metric: Scoped, runs: &[(&str, Estimate)]) -> Option<Drawing> {
    let rows =
        runs.iter().map(|&(name, own)| Row { name: Name::plain(name), is_baseline: false, estimates: vec![own] });
    ranked("primary-metric", metric, &Vec::from_iter(rows), WIDTH).pop()
}

/// The systems, and then the baselines that lie near enough not to squeeze them together.
fn of_systems(report: &Report, name: &str, metric: Scoped, width: f64) -> Vec<Drawing> {
    let mut rows = Vec::from_iter(report.in_groups_by(metric).into_iter().map(|system| {
        let estimates = vec![system.metrics.get(metric).unwrap_or_default().estimate()];
        Row { name: Name::of(system), is_baseline: false, estimates }
    }));
    let (low, high) = values(&rows).fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let is_near = |value: f64| (1.5 * low - 0.5 * high..=1.5 * high - 0.5 * low).contains(&value);
    rows.extend(report.baselines.iter().filter_map(|baseline| {
        let estimate = baseline.metrics.get(metric).filter(|own| own.value.is_some_and(is_near))?;
        Some(Row { name: Name::plain(&baseline.name), is_baseline: true, estimates: vec![estimate] })
    }));
    ranked(name, metric, &rows, width)
}

pub fn ranking(report: &Report, width: f64) -> Vec<Drawing> {
    of_systems(report, if width < WIDTH { "ranking" } else { "primary-metric" }, report.options.shown[0], width)
}

pub fn reasoning_gap(report: &Report, width: f64) -> Vec<Drawing> {
    let mut drawings = of_systems(report, "reasoning-gap", REASONING_GAP.whole(), width);
    drawings.iter_mut().for_each(|own| own.caption = format!("{} {}", REASONING_GAP.explanation, own.caption));
    drawings
}

/// For each field, the systems' scores on its largest subsets.
pub fn subsets(report: &Report, width: f64) -> Vec<Drawing> {
    let (metric, systems, fields) = (report.options.shown[0], report.in_table_order(), report.fields());
    let of_field = |(field, slug): (&&str, String)| {
        let (all, shown) = (report.subsets(field, usize::MAX), report.subsets(field, MOST_SUBSETS));
        let estimate = |system: &SystemResult, subset: &str| {
            system.slice(field, subset).and_then(|own| own.metrics.get(metric)).unwrap_or_default().estimate()
        };
        let rows = Vec::from_iter(systems.iter().map(|system| {
            let estimates = shown.iter().map(|subset| estimate(system, &subset.value)).collect();
            Row { name: Name::of(system), is_baseline: false, estimates }
        }));
        let legend = Vec::from_iter(shown.iter().map(|subset| subset.heading()));
        let legend = Vec::from_iter(legend.iter().map(String::as_str));
        let mut caption = "The number of claims is in parentheses.".to_owned();
        caption.extend(
            (shown.len() < all.len())
                .then(|| format!(" These are the {} largest of {} subsets.", shown.len(), all.len())),
        );
        caption.extend(
            rows.iter().flat_map(|row| &row.estimates).find_map(|own| own.low).map(|_| " Lines are 95% intervals."),
        );
        let has_values = all.len() > 1 && values(&rows).next().is_some();
        in_parts(if has_values { &rows[..] } else { &[] }, rows_in_a_part(width), |part| {
            let (canvas, height) = dot_plot(metric, part, &rows, &legend, width);
            let drawn = systems.iter().filter(|system| part.iter().any(|row| row.name.full == system.name));
            let data =
                drawn.flat_map(|system| all.iter().map(move |subset| (system, subset))).map(|(system, subset)| {
                    let Estimate { value, low, high } = estimate(system, &subset.value);
                    row(
                        &[&system.name, field, &subset.value, &metric.key()],
                        [Some(subset.claims as f64), value, low, high],
                    )
                });
            let title = format!("{} by {field} ({})", metric.name(), metric.direction.describe());
            let drawing = Drawing::new(&format!("by-{slug}"), title, canvas, (width, height));
            drawing.described(&caption, "system,field,subset,metric,claims,value,low,high", data)
        })
    };
    fields.iter().zip(slugs(fields.clone())).flat_map(of_field).collect()
}
