//! Chooses a table's type size and its place, in a column or across the page, from the width of its text.

use super::text::width;
use crate::render::Table;
use crate::render::fit::{shortened, split_columns};

/// In points. ACL's style has 219 and 455, and the two-column `article` on A4 has 221 and 452.
const COLUMN_WIDTH: f64 = 218.0;
const PAGE_WIDTH: f64 = 451.0;
/// Type sizes, the least gap between columns at each, and the room, in order of preference.
const STYLES: [(f64, f64, f64); 5] = [
    (9.0, 8.0, COLUMN_WIDTH),
    (8.0, 6.0, COLUMN_WIDTH),
    (9.0, 8.0, PAGE_WIDTH),
    (8.0, 6.0, PAGE_WIDTH),
    (7.0, 3.0, PAGE_WIDTH),
];
const SMALL: (f64, f64, f64) = (7.0, 5.0, PAGE_WIDTH);
const WIDEST_GAP: f64 = 12.0;
/// In ems.
const LONGEST_TEXT: f64 = 32.0;
const LONGEST_HEADING: f64 = 16.0;
const WRAPPED_TEXT: [f64; 4] = [21.0, 17.0, 13.0, 10.0];
const BOLD: f64 = 1.155;

/// A table with its units in the headings, its texts shortened, and its rows' groups apart.
pub struct Prepared {
    pub table: Table,
    /// Of each row. Empty if there are none.
    pub groups: Vec<String>,
}

impl Prepared {
    pub fn new(given: &Table) -> Self {
        let short = |texts: Vec<&str>, ems: f64| shortened(&texts, |text| width(text) <= ems);
        let of_column =
            |table: &Table, at: usize, ems| short(table.rows.iter().map(|row| &*row[at].text).collect(), ems);
        let groups = if given.has_group_column { of_column(given, 0, LONGEST_HEADING) } else { Vec::new() };
        let mut table = given.with_columns(&Vec::from_iter(usize::from(given.has_group_column)..given.header.len()));
        table.header = short(table.header.iter().map(String::as_str).collect(), LONGEST_HEADING);
        table.headings = (0..table.header.len())
            .map(|at| table.heading(at))
            .map(|(above, own)| (above.into(), own.into()))
            .collect();
        for at in 0..table.header.len() {
            if !table.is_numeric(at) {
                let texts = of_column(&table, at, LONGEST_TEXT);
                table.rows.iter_mut().zip(texts).for_each(|(row, text)| row[at].text = text);
            }
            for (unit, in_heading) in [("%", " (%)"), (" pts", " (points)")] {
                let mut values =
                    table.rows.iter().map(|row| &row[at]).filter(|cell| !cell.figures.is_empty()).peekable();
                if values.peek().is_some() && values.all(|cell| cell.text.ends_with(unit)) {
                    table.rows.iter_mut().for_each(|row| row[at].text = row[at].text.trim_end_matches(unit).into());
                    table.headings[at].1 += in_heading;
                }
            }
        }
        Self { table, groups }
    }
}

pub struct Column {
    pub is_numeric: bool,
    pub has_interval: bool,
    /// One line or two.
    pub heading: Vec<String>,
    /// In points, if its text is set as a paragraph.
    pub wraps_at: Option<f64>,
    width: f64,
}

pub struct Layout {
    pub table: Table,
    pub columns: Vec<Column>,
    pub size: f64,
    pub gap: f64,
    pub is_wide: bool,
}

/// In points. Computer Modern's small sizes are drawn wider.
fn em(size: f64) -> f64 {
    size * if size < 8.0 {
        1.14
    } else if size < 9.0 {
        1.065
    } else {
        1.03
    }
}

impl Layout {
    /// One layout, or one for each part of a table that is too wide in any.
    pub fn fit(table: &Table) -> Vec<Self> {
        let mut bare = table.clone();
        bare.rows.iter_mut().flatten().for_each(|cell| cell.interval = None);
        // A table of many values has intervals in its first column at most, and is better off without them than split.
        let is_dense = (0..table.header.len()).filter(|&at| table.is_numeric(at)).count() > 8
            && table.rows.iter().all(|row| row.iter().filter(|cell| cell.interval.is_some()).count() < 2);
        let tables = || [table].into_iter().chain(is_dense.then_some(&bare));
        let (roomy, tight) = (STYLES[3], STYLES[4]);
        // Only a dense table is worth the narrowest gaps.
        let unwrapped = STYLES.into_iter().map(|style| if style == tight && !is_dense { SMALL } else { style });
        let unwrapped = tables().flat_map(|table| unwrapped.clone().map(move |style| (table, style, f64::INFINITY)));
        let wrapped = tables().flat_map(|table| {
            WRAPPED_TEXT.into_iter().flat_map(move |ems| [roomy, SMALL].map(|style| (table, style, ems)))
        });
        let whole = unwrapped.chain(wrapped).map(|(table, style, ems)| Self::new(table, style, ems));
        if let Some((layout, _)) = whole.into_iter().find(|(_, fits)| *fits) {
            return vec![layout];
        }
        let widths =
            Vec::from_iter(Self::new(table, roomy, WRAPPED_TEXT[2]).0.columns.iter().map(|own| own.width + roomy.1));
        let parts = split_columns(table, PAGE_WIDTH, &widths);
        parts.iter().map(|part| Self { gap: roomy.1, ..Self::new(part, roomy, WRAPPED_TEXT[2]).0 }).collect()
    }

    /// Also tells whether it fits. Text wraps at `most_ems`.
    fn new(table: &Table, (size, least_gap, room): (f64, f64, f64), most_ems: f64) -> (Self, bool) {
        let mut columns = Vec::from_iter((0..table.header.len()).map(|at| column(table, at, em(size), most_ems)));
        for (heading, span) in table.spans() {
            let below: f64 = columns[span.clone()].iter().map(|own| own.width + least_gap).sum::<f64>() - least_gap;
            columns[span.end - 1].width += (width(heading) * em(size) - below).max(0.0);
        }
        let spare = (room - columns.iter().map(|own| own.width).sum::<f64>()) / (columns.len().max(2) - 1) as f64;
        // The gap is written in fifths of a point.
        let gap = (spare.clamp(least_gap, WIDEST_GAP) * 5.0).floor() / 5.0;
        (Self { table: table.clone(), columns, size, gap, is_wide: room > COLUMN_WIDTH }, spare >= least_gap)
    }

    pub fn width(&self) -> f64 {
        self.columns.iter().map(|own| own.width + self.gap).sum::<f64>() - self.gap
    }

    /// How many a row takes, at most.
    pub fn lines(&self, row: usize) -> usize {
        let of_cell = |(cell, column): (&crate::render::Cell, &Column)| {
            let fill = width(&cell.text) * em(self.size) / column.wraps_at?;
            Some(if fill > 1.0 { (1.4 * fill).ceil() as usize } else { 1 })
        };
        self.table.rows[row].iter().zip(&self.columns).filter_map(of_cell).max().unwrap_or(1)
    }
}

fn column(table: &Table, at: usize, em: f64, most_ems: f64) -> Column {
    let (cells, is_numeric) = (|| table.rows.iter().map(|row| &row[at]), table.is_numeric(at));
    let of_number = |text: &str| width(&text.replace('-', "−"));
    let values = cells().map(|cell| {
        (if cell.is_number { of_number(&cell.text) } else { width(&cell.text) }) * if cell.is_best { BOLD } else { 1.0 }
    });
    let intervals = cells().filter_map(|cell| Some(0.5 + of_number(cell.interval.as_ref()?))).reduce(f64::max);
    let body = values.fold(0.0, f64::max) + intervals.unwrap_or(0.0);
    let wraps = !is_numeric && body > most_ems;
    let (body, heading) = (if wraps { most_ems } else { body }, table.heading(at).1);
    let widest = |lines: &Vec<String>| lines.iter().map(|line| width(line)).fold(0.0, f64::max);
    let halves = heading.match_indices(' ').map(|(at, _)| vec![heading[..at].to_owned(), heading[at + 1..].to_owned()]);
    let stacked =
        halves.min_by(|one, other| widest(one).total_cmp(&widest(other))).filter(|_| width(heading) > body + 1.0);
    let heading = stacked.unwrap_or_else(|| vec![heading.to_owned()]);
    let width = body.max(widest(&heading)) * em;
    Column {
        is_numeric,
        has_interval: intervals.is_some(),
        heading,
        wraps_at: wraps.then_some(width + 1.0),
        width: width + f64::from(wraps),
    }
}
