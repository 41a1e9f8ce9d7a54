//! Small panels with the same axes, one for each system.

use super::Name;
use super::axis::Axis;
use super::canvas::{Anchor, Canvas, GRID, INK, MUTED, Sample, WIDTH, labels, text_width, widest, within};
use crate::protocols::metric::Unit;

/// So many fit a page at the width of a column.
pub const MOST_PANELS: usize = 18;
const TITLE: f64 = 21.0;
const GAP: f64 = 12.0;

pub struct Axes<'a> {
    /// The values that the upright axis must cover.
    pub range: Vec<f64>,
    pub unit: Unit,
    pub y_label: String,
    /// Each at its share of a panel's width.
    pub x_ticks: Vec<(f64, String)>,
    pub x_label: &'a str,
    pub legend: Vec<(Sample, &'a str)>,
}

pub struct Panel<'a> {
    pub canvas: &'a mut Canvas,
    pub top: f64,
    pub bottom: f64,
    pub is_small: bool,
    left: f64,
    width: f64,
    axis: Axis,
}

impl Panel<'_> {
    pub fn x(&self, share: f64) -> f64 {
        self.left + share * self.width
    }

    /// Of a value at a share of the panel's width.
    pub fn point(&self, share: f64, value: f64) -> (f64, f64) {
        (self.x(share), self.axis.pixel(value))
    }
}

/// Calls `fill` for each panel by its position. Returns the height too.
pub fn draw(names: &[Name], axes: &Axes, width: f64, fill: impl Fn(usize, &mut Panel)) -> (Canvas, f64) {
    let columns = match names.len() {
        0 | 1 => 1,
        2 | 4 if width >= WIDTH => 2,
        _ if width >= WIDTH => 3,
        2 => 1,
        _ => 2,
    };
    // Each group starts a row.
    let groups = Vec::from_iter(names.chunk_by(|one, next| one.group == next.group));
    let rows: usize = groups.iter().map(|group| group.len().div_ceil(columns)).sum();
    let height = if width >= WIDTH {
        if rows > 1 { 100.0 } else { 170.0 }
    } else {
        (420.0 / rows as f64).clamp(if rows > 9 { 22.0 } else { 52.0 }, 105.0)
    };
    let axis = Axis::new(axes.range.iter().copied(), (height, 0.0), 17.0);
    let margin = if width < WIDTH { 0.0 } else { 12.0 };
    let left = margin + 24.0 + widest(&Vec::from_iter(axis.ticks(axes.unit).map(|(_, label)| label)));
    let panel_width = (width - margin - left - 4.0 + GAP) / columns as f64 - GAP;
    let titles = labels(&Vec::from_iter(names.iter().map(|name| name.label)), panel_width + GAP - 6.0);
    let (mut canvas, mut places, mut bottom) = (Canvas::default(), Vec::new(), -4.0);
    for group in groups {
        bottom += if places.is_empty() { 0.0 } else { 6.0 };
        if let Some(heading) = group[0].group {
            canvas.text((left, bottom + 13.0), Anchor::Start, MUTED, &within(heading, width - left));
            bottom += 15.0;
        }
        for row in group.chunks(columns) {
            places.extend((0..row.len()).map(|column| (column, bottom + TITLE)));
            bottom += TITLE + height;
        }
    }
    for (position, (title, &(column, top))) in titles.iter().zip(&places).enumerate() {
        let (left, bottom) = (left + column as f64 * (panel_width + GAP), top + height);
        let (axis, is_lowest) = (axis.at((bottom, top)), places[position + 1..].iter().all(|own| own.0 != column));
        canvas.text((left, top - 9.0), Anchor::Start, INK, title);
        for (y, label) in axis.ticks(axes.unit) {
            canvas.line(&[(left, y), (left + panel_width, y)], GRID, 1.0, false);
            if column == 0 {
                canvas.text((left - 5.0, y), Anchor::End, MUTED, &label);
            }
        }
        canvas.line(&[(left, bottom), (left + panel_width, bottom)], GRID, 1.0, false);
        let mut free_from = f64::MIN;
        for (share, label) in &axes.x_ticks {
            let (x, half) = (left + share * panel_width, text_width(label) / 2.0);
            canvas.line(&[(x, bottom - 3.0), (x, bottom)], MUTED, 0.8, false);
            // A label stays under its own panel, and gives way to the one before it.
            let middle = x.clamp(left + half - 4.0, (left + panel_width - half + 4.0).max(left + half));
            if is_lowest && middle - half >= free_from && (middle - x).abs() <= half * 0.7 {
                canvas.text((middle, bottom + 10.0), Anchor::Middle, MUTED, label);
                free_from = middle + half + 5.0;
            }
        }
        let is_small = height < 90.0 || panel_width < 200.0;
        fill(position, &mut Panel { canvas: &mut canvas, top, bottom, is_small, left, width: panel_width, axis });
    }
    canvas.text((margin + 7.0, (bottom + TITLE) / 2.0), Anchor::Upright, INK, &axes.y_label);
    bottom += 19.0;
    if !axes.x_label.is_empty() {
        canvas.text(((left + width - margin) / 2.0, bottom + 7.0), Anchor::Middle, INK, axes.x_label);
        bottom += 17.0;
    }
    let height = if axes.legend.is_empty() { bottom } else { canvas.legend(bottom + 9.0, width, &axes.legend) };
    (canvas, height)
}
