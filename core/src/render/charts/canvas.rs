//! The few shapes that charts are made of. They are written as SVG or as PDF.

use serde::{Deserialize, Serialize};

use crate::render::fit::{em_width, shortened};

/// Of a chart for a screen. Text is 12 units high.
pub const WIDTH: f64 = 720.0;
pub const FONT_SIZE: f64 = 12.0;
pub const INK: &str = "#1c2330";
pub const MUTED: &str = "#566074";
pub const GRID: &str = "#dfe3ea";
pub const PAPER: &str = "#fff";
/// After Okabe and Ito, whose colours stay apart for colour-blind readers.
pub const SERIES: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

pub type Point = (f64, f64);
pub type Colour = &'static str;

pub fn colour(series: usize) -> Colour {
    SERIES[series % SERIES.len()]
}

/// Roughly, since the viewer of an SVG chooses the font. Sans-serif capitals are narrower, and all else is wider.
pub fn text_width(text: &str) -> f64 {
    (1.15 * em_width(text) - 0.16 * text.matches(char::is_uppercase).count() as f64) * FONT_SIZE
}

/// No wider than `room`, and as different from each other as the texts are.
pub fn labels(texts: &[&str], room: f64) -> Vec<String> {
    shortened(texts, |text| text_width(text) <= room)
}

pub fn within(text: &str, room: f64) -> String {
    labels(&[text], room).concat()
}

pub fn widest(texts: &[String]) -> f64 {
    texts.iter().map(|text| text_width(text)).fold(0.0, f64::max)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and read from the bottom up.
    Upright,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Shape<C = Colour> {
    /// At its baseline.
    Text {
        at: Point,
        anchor: Anchor,
        fill: C,
        text: String,
    },
    Line {
        points: Vec<Point>,
        stroke: C,
        width: f64,
        is_dashed: bool,
    },
    Circle {
        at: Point,
        radius: f64,
        fill: C,
        stroke: C,
    },
    Polygon {
        points: Vec<Point>,
        fill: C,
        stroke: C,
    },
    /// With a strength under 1, it is paler and has a border.
    Rectangle {
        at: Point,
        size: Point,
        fill: C,
        strength: f64,
    },
}

/// What stands before a legend's entry.
#[derive(Clone, Copy)]
pub enum Sample {
    Marker(usize),
    Bar(Colour),
    Line {
        stroke: Colour,
        is_dashed: bool,
    },
    /// A series' line through its marker.
    Both {
        series: usize,
        is_dashed: bool,
    },
}

#[derive(Clone, Default)]
pub struct Canvas(pub Vec<Shape>);

impl Canvas {
    /// At the middle of the letters' height.
    pub fn text(&mut self, (x, y): Point, anchor: Anchor, fill: Colour, text: &str) {
        let at = if anchor == Anchor::Upright { (x + 4.0, y) } else { (x, y + 4.0) };
        self.0.extend((!text.is_empty()).then(|| Shape::Text { at, anchor, fill, text: text.to_owned() }));
    }

    pub fn line(&mut self, points: &[Point], stroke: Colour, width: f64, is_dashed: bool) {
        self.0.extend((points.len() > 1).then(|| Shape::Line { points: points.to_vec(), stroke, width, is_dashed }));
    }

    pub fn marker(&mut self, at: Point, series: usize) {
        self.marker_of(at, series, 4.0);
    }

    /// Each series has another shape than its neighbours, so that they stay apart in grey.
    pub fn marker_of(&mut self, (x, y): Point, series: usize, radius: f64) {
        let (stroke, fill) = (colour(series), if series % 2 == 1 { PAPER } else { colour(series) });
        let corners: &[Point] = match series % 6 {
            0 | 5 => return self.0.push(Shape::Circle { at: (x, y), radius: radius - 0.5, fill, stroke }),
            1 | 4 => &[(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)],
            2 => &[(0.0, -1.05), (1.0, 0.75), (-1.0, 0.75)],
            _ => &[(0.0, -1.1), (1.1, 0.0), (0.0, 1.1), (-1.1, 0.0)],
        };
        let points = corners.iter().map(|(right, down)| (x + right * radius, y + down * radius)).collect();
        self.0.push(Shape::Polygon { points, fill, stroke });
    }

    pub fn bar(&mut self, at: Point, size: Point, fill: Colour) {
        self.0.push(Shape::Rectangle { at, size, fill, strength: 1.0 });
    }

    /// Flows entries into rows from `top`, and returns where they end.
    pub fn legend(&mut self, top: f64, width: f64, entries: &[(Sample, &str)]) -> f64 {
        const LEFT: f64 = 16.0;
        let (mut x, mut y) = (LEFT, top);
        let names = labels(&Vec::from_iter(entries.iter().map(|entry| entry.1)), 260.0);
        for (&(sample, _), name) in entries.iter().zip(names) {
            let sample_width = if matches!(sample, Sample::Marker(_) | Sample::Bar(_)) { 8.0 } else { 24.0 };
            if x > LEFT && x + sample_width + 6.0 + text_width(&name) > width {
                (x, y) = (LEFT, y + 17.0);
            }
            let (ends, middle) = ([(x, y), (x + sample_width, y)], (x + sample_width / 2.0, y));
            match sample {
                Sample::Marker(series) => self.marker(middle, series),
                Sample::Bar(fill) => self.bar((x, y - 4.0), (8.0, 8.0), fill),
                Sample::Line { stroke, is_dashed } => self.line(&ends, stroke, 1.5, is_dashed),
                Sample::Both { series, is_dashed } => {
                    self.line(&ends, colour(series), 1.5, is_dashed);
                    self.marker(middle, series);
                }
            }
            self.text((x + sample_width + 6.0, y), Anchor::Start, INK, &name);
            x += sample_width + text_width(&name) + 20.0;
        }
        y + 12.0
    }

    /// With a marker for each name.
    pub fn legend_of_series(&mut self, top: f64, width: f64, names: &[&str]) -> f64 {
        self.legend(top, width, &Vec::from_iter(names.iter().enumerate().map(|(at, &name)| (Sample::Marker(at), name))))
    }
}
