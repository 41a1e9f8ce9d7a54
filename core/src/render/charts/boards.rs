//! A leaderboard's scores against cost, and across releases.

use super::axis::{Axis, with_unit};
use super::canvas::{Anchor, Canvas, GRID, INK, MUTED, WIDTH, colour};
use super::{Chart, Drawing};
use crate::protocols::metric::Scoped;
use crate::stats::Estimate;

const PLOT_LEFT: f64 = 70.0;
const PLOT_RIGHT: f64 = WIDTH - 30.0;
const PLOT_TOP: f64 = 10.0;
const PLOT_BOTTOM: f64 = 240.0;

/// The upright axis, and a canvas with its grid lines.
fn plot<'a>(metric: Scoped, estimates: impl Iterator<Item = &'a Estimate>) -> (Axis, Canvas) {
    let values = estimates.flat_map(|it| [it.value, it.low, it.high]).flatten();
    let (axis, mut canvas) = (Axis::new(values, (PLOT_BOTTOM, PLOT_TOP), 30.0), Canvas::default());
    for (y, label) in axis.ticks(metric.unit) {
        canvas.line(&[(PLOT_LEFT, y), (PLOT_RIGHT, y)], GRID, 1.0, false);
        canvas.text((PLOT_LEFT - 8.0, y), Anchor::End, MUTED, &label);
    }
    canvas.text((20.0, (PLOT_TOP + PLOT_BOTTOM) / 2.0), Anchor::Upright, INK, &with_unit(&metric.name(), metric.unit));
    (axis, canvas)
}

fn draw_estimate(canvas: &mut Canvas, axis: &Axis, x: f64, estimate: &Estimate, series: usize) {
    if let Some((low, high)) = estimate.low.zip(estimate.high) {
        canvas.line(&[(x, axis.pixel(low)), (x, axis.pixel(high))], colour(series), 1.5, false);
    }
    estimate.value.into_iter().for_each(|value| canvas.marker((x, axis.pixel(value)), series));
}

/// Runs with their cost in US dollars. Costs differ by powers of ten, so their axis is logarithmic.
pub fn against_cost(subject: &str, metric: Scoped, runs: &[(&str, f64, Estimate)]) -> Option<Chart> {
    runs.first()?;
    let powers = || runs.iter().filter(|run| run.1 > 0.0).map(|run| libm::log10(run.1));
    let lowest = powers().reduce(f64::min).unwrap_or(0.0).floor();
    let highest = powers().reduce(f64::max).unwrap_or(0.0).ceil().max(lowest + 1.0);
    // No logarithm reaches a free run, so that has a column of its own.
    let has_free = powers().count() < runs.len();
    let (free, left) = (PLOT_LEFT + 20.0, PLOT_LEFT + if has_free { 90.0 } else { 20.0 });
    let x = |power: f64| left + (power - lowest) / (highest - lowest) * (PLOT_RIGHT - 20.0 - left);
    let (axis, mut canvas) = plot(metric, runs.iter().map(|run| &run.2));
    let ticks = (lowest as i32..=highest as i32).step_by(1 + (highest - lowest) as usize / 8).map(|power| {
        let label = format!("${:.*}", (-power).max(0) as usize, libm::pow(10.0, power.into()));
        (x(power.into()), if label.len() > 10 { format!("$1e{power}") } else { label })
    });
    for (x, label) in ticks.chain(has_free.then(|| (free, "free".to_owned()))) {
        canvas.line(&[(x, PLOT_TOP), (x, PLOT_BOTTOM)], GRID, 1.0, false);
        canvas.text((x, PLOT_BOTTOM + 14.0), Anchor::Middle, MUTED, &label);
    }
    for (series, (_, cost, estimate)) in runs.iter().enumerate() {
        draw_estimate(&mut canvas, &axis, if *cost > 0.0 { x(libm::log10(*cost)) } else { free }, estimate, series);
    }
    let height = canvas.legend_of_series(PLOT_BOTTOM + 40.0, WIDTH, &Vec::from_iter(runs.iter().map(|run| run.0)));
    let title = format!("{} against stated cost ({})", metric.name(), metric.direction.describe());
    Some(Drawing::new("score-against-cost", title, canvas, (WIDTH, height)).chart(subject))
}

/// Each run has a place for each period. A gap breaks its line.
pub fn trends(subject: &str, metric: Scoped, periods: &[String], runs: &[(String, Vec<Option<Estimate>>)]) -> Chart {
    let step = (PLOT_RIGHT - PLOT_LEFT) / periods.len().max(1) as f64;
    let (axis, mut canvas) = plot(metric, runs.iter().flat_map(|(_, estimates)| estimates.iter().flatten()));
    let middle = |period: usize| PLOT_LEFT + (period as f64 + 0.5) * step;
    for (period, name) in periods.iter().enumerate().step_by((70.0 / step).ceil() as usize) {
        canvas.text((middle(period), PLOT_BOTTOM + 14.0), Anchor::Middle, MUTED, name);
    }
    for (series, (_, estimates)) in runs.iter().enumerate() {
        // Side by side, the intervals do not hide each other.
        let shift = (series as f64 - (runs.len() - 1) as f64 / 2.0) * (0.5 * step / runs.len() as f64).min(7.0);
        let point = |(period, estimate): (usize, &Option<Estimate>)| {
            Some((middle(period) + shift, axis.pixel(estimate.as_ref()?.value?)))
        };
        let points: Vec<_> = estimates.iter().enumerate().map(point).collect();
        for stretch in points.split(Option::is_none) {
            canvas.line(&Vec::from_iter(stretch.iter().flatten().copied()), colour(series), 1.5, false);
        }
        for (point, estimate) in points.iter().zip(estimates).filter_map(|(point, estimate)| point.zip(*estimate)) {
            draw_estimate(&mut canvas, &axis, point.0, &estimate, series);
        }
    }
    let height =
        canvas.legend_of_series(PLOT_BOTTOM + 40.0, WIDTH, &Vec::from_iter(runs.iter().map(|(name, _)| name.as_str())));
    let title = format!("{} by release ({})", metric.name(), metric.direction.describe());
    Drawing::new("trends", title, canvas, (WIDTH, height)).chart(subject)
}
