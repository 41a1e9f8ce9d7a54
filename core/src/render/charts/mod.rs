//! Charts, the same for the command line, the site and a paper.

mod axis;
pub(crate) mod boards;
mod canvas;
mod confusion;
pub mod counts;
mod panels;
pub mod pdf;
mod rankings;
mod svg;
mod time;
mod trends;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::csv::csv_row;
use crate::scoring::{Report, SystemResult};
pub(crate) use canvas::WIDTH;
use canvas::{Canvas, Point};
pub(crate) use confusion::{of_runs as confusion_of_runs, of_systems as confusion_of_systems};
pub(crate) use rankings::{ranking, ranking_of, reasoning_gap, subsets};
pub(crate) use time::over_time;
pub(crate) use trends::{reliability, selective, windows};

/// Of a column of a two-column paper, at which the text is 7 points high.
pub(crate) const COLUMN_WIDTH: f64 = 375.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    /// Only of lower-case ASCII letters, digits and hyphens, before its extension.
    pub file_name: String,
    pub title: String,
    pub svg: String,
}

/// A chart before it has a title or a format.
pub(crate) struct Drawing {
    pub name: String,
    /// Short, for a screen.
    pub title: String,
    /// What a paper's caption adds to the title.
    pub caption: String,
    /// What is drawn, as CSV.
    pub data: String,
    pub size: Point,
    canvas: Canvas,
}

/// Of a row or a panel.
#[derive(Clone, Copy)]
struct Name<'a> {
    full: &'a str,
    /// Under its group's heading.
    label: &'a str,
    group: Option<&'a str>,
}

impl<'a> Name<'a> {
    fn of(system: &'a SystemResult) -> Self {
        Self { full: &system.name, label: &system.label, group: system.group.as_deref() }
    }

    fn plain(name: &'a str) -> Self {
        Self { full: name, label: name, group: None }
    }
}

impl Drawing {
    fn new(name: &str, title: String, canvas: Canvas, size: Point) -> Self {
        Self { name: name.to_owned(), title, caption: String::new(), data: String::new(), size, canvas }
    }

    fn described(self, caption: &str, header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            caption: caption.to_owned(),
            data: format!("{header}\n{}", String::from_iter(rows.into_iter().map(csv_row))),
            ..self
        }
    }

    pub fn chart(self, subject: &str) -> Chart {
        let svg = svg::titled(&self.canvas, self.size, &self.title, subject);
        Chart { file_name: format!("{}.svg", self.name), svg, title: self.title }
    }

    pub fn svg(&self) -> String {
        svg::for_paper(&self.canvas, self.size)
    }

    pub fn pdf(&self) -> Result<Vec<u8>> {
        pdf::write(&self.canvas, self.size)
    }

    pub fn letters(&self) -> impl Iterator<Item = char> {
        let texts = self
            .canvas
            .0
            .iter()
            .filter_map(|it| if let canvas::Shape::Text { text, .. } = it { Some(text) } else { None });
        texts.flat_map(|text| text.chars())
    }
}

impl Chart {
    /// The same on no ground, with inks that follow the reader's colour scheme. `svg` is for a white page.
    pub fn for_screens(&self) -> String {
        self.svg.replacen("</title>", &format!("</title>{}", svg::screen_style()), 1)
    }
}

/// All but the confusion matrices.
pub(crate) fn of_results(report: &Report, width: f64) -> Vec<Drawing> {
    let figures = [ranking, over_time, windows, reasoning_gap, subsets, reliability, selective];
    figures.into_iter().flat_map(|draw| draw(report, width)).collect()
}

pub fn draw(report: &Report) -> Vec<Chart> {
    let drawings =
        of_results(report, WIDTH).into_iter().chain(confusion_of_runs(report).into_iter().flatten().flatten());
    drawings.map(|drawing| drawing.chart(&report.subject())).collect()
}

/// For a row of data: some texts, and then numbers.
fn row<const N: usize>(texts: &[&str], numbers: [Option<f64>; N]) -> Vec<String> {
    let numbers = numbers.map(|number| number.map(|it| it.to_string()).unwrap_or_default());
    texts.iter().map(|&text| text.to_owned()).chain(numbers).collect()
}

/// Draws so many of the items at a time, since a figure must fit a page. The later figures are numbered.
fn in_parts<T>(items: &[T], most: usize, draw: impl Fn(&[T]) -> Drawing) -> Vec<Drawing> {
    let parts = items.chunks(items.len().div_ceil(items.len().div_ceil(most).max(1)).max(1)).map(draw).enumerate();
    parts
        .map(|(at, own)| if at == 0 { own } else { Drawing { name: format!("{}-part-{}", own.name, at + 1), ..own } })
        .collect()
}
