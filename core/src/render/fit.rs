//! Makes users' text and wide tables fit a line or a page.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthChar;

use super::{Cell, Table};
use crate::base::folding::fold;
use crate::model::system::distinct;

/// Text on one line, without the characters that a terminal would obey or that would reorder the digits after it.
pub fn one_line(text: &str) -> String {
    text.trim().chars().map(|c| if is_layout_control(c) { ' ' } else { c }).collect()
}

pub fn is_layout_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Ends right-to-left text with a left-to-right mark, or the numbers after it would be laid out in its direction.
pub fn closed(text: String) -> String {
    let is_right_to_left = |c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{fb1d}'..='\u{fefc}');
    if text.contains(is_right_to_left) { text + "\u{200e}" } else { text }
}

/// Leaves out the middle, since the names of one file's runs differ at their ends.
pub fn elided(text: &str, most_chars: usize) -> String {
    let chars: Vec<char> = one_line(text).chars().collect();
    if chars.len() <= most_chars {
        return chars.into_iter().collect();
    }
    let (start, end) = (&chars[..(most_chars - 1) / 2], &chars[chars.len() - most_chars / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// Shortens each text until it `fits`, so that different texts stay different. Those that would become equal keep the
/// part in which they differ, and failing that are numbered.
pub fn shortened(texts: &[&str], fits: impl Fn(&str) -> bool) -> Vec<String> {
    const MOST_CHARS: usize = 120;
    let longest_fitting = |of_length: &dyn Fn(usize) -> String| {
        (7..=MOST_CHARS).rev().map(of_length).find(|text| fits(text)).unwrap_or_else(|| of_length(6))
    };
    let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for &text in BTreeSet::from_iter(texts) {
        let bounded = elided(text, 2 * MOST_CHARS);
        alike.entry(longest_fitting(&|chars| elided(&bounded, chars))).or_default().push(text);
    }
    let mut labels: Vec<(&str, String)> = Vec::new();
    for (label, group) in alike {
        let chars = Vec::from_iter(group.iter().map(|text| Vec::from_iter(one_line(text).chars())));
        for (text, own) in group.iter().zip(&chars) {
            let shared = |other: &Vec<char>| own.iter().zip(other).take_while(|(one, other)| one == other).count();
            let differs_at = chars.iter().filter(|other| *other != own).map(shared).max();
            let around = |at: usize, length: usize| {
                let (start, from) =
                    (&own[..(length / 3).min(at)], at.saturating_sub(length / 4).max((length / 3).min(at)));
                let rest = Vec::from_iter(own[from..].iter().take(length - start.len() - 2));
                let gap = |is_cut: bool| if is_cut { "…" } else { "" };
                let (before, after) = (gap(from > start.len()), gap(from + rest.len() < own.len()));
                format!("{}{before}{}{after}", String::from_iter(start), String::from_iter(rest))
            };
            labels.push((text, differs_at.map_or(label.clone(), |at| longest_fitting(&|length| around(at, length)))));
        }
    }
    let numbered = distinct(labels.iter().map(|(_, label)| label.as_str()));
    let by_text = BTreeMap::from_iter(labels.iter().map(|(text, _)| *text).zip(numbered));
    texts.iter().map(|text| by_text[text].clone()).collect()
}

/// In ems of Computer Modern, a little over rather than under.
pub fn em_width(text: &str) -> f64 {
    let of_char = |c: char| match c {
        'i' | 'l' | '.' | ',' | ':' | ';' | '\'' | '!' | '[' | ']' | '|' => 0.28,
        'f' | 'j' | ' ' | '-' => 0.335,
        'r' | 's' | 't' | 'I' | '(' | ')' => 0.395,
        'c' | 'e' | 'z' => 0.445,
        '0'..='9' | 'a' | 'g' | 'o' | '/' | '*' | '†' | '‡' => 0.5,
        'w' | 'A' | 'C' | 'D' | 'H' | 'N' | 'R' | 'U' | 'V' | 'X' | 'Y' => 0.755,
        'B' | 'E' | 'F' | 'L' | 'P' | 'T' | 'Z' => 0.7,
        'm' | '%' | '#' => 0.84,
        'M' | 'W' | '…' | '—' => 1.17,
        'a'..='z' | 'J' | 'S' | '_' => 0.556,
        _ if c.is_lowercase() => 0.6,
        _ => 0.79 * c.width().unwrap_or(0) as f64,
    };
    text.chars().map(of_char).sum()
}

/// For a file's name or a LaTeX label: lower-case ASCII words joined by hyphens.
pub fn slug(text: &str) -> String {
    let folded = fold(&elided(text, 80));
    Vec::from_iter(folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())).join("-")
}

/// One for each text, all different.
pub fn slugs<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut slugs: Vec<String> = Vec::new();
    for own in texts.into_iter().map(slug) {
        let own = if own.is_empty() { "unnamed".to_owned() } else { own };
        let numbered = (2..).map(|number| format!("{own}-{number}"));
        slugs.extend([own.clone()].into_iter().chain(numbered).find(|slug| !slugs.contains(slug)));
    }
    slugs
}

/// Splits a table into parts no wider than `room`, as far as it can. Each repeats the columns that name the rows.
pub fn split_columns(table: &Table, room: f64, widths: &[f64]) -> Vec<Table> {
    // A rank may stand before the name.
    let names_start = usize::from(table.is_numeric(0) && widths.len() > 1 && !table.is_numeric(1));
    let naming = (names_start..widths.len()).find(|&column| table.is_numeric(column)).unwrap_or(widths.len());
    let mut parts: Vec<Vec<usize>> = vec![(0..naming).collect()];
    for column in naming..widths.len() {
        let has_room = |part: &[usize]| part.iter().map(|&own| widths[own]).sum::<f64>() + widths[column] <= room;
        match parts.last_mut() {
            Some(part) if part.len() == naming || has_room(part) => part.push(column),
            _ => parts.push((0..naming).chain([column]).collect()),
        }
    }
    parts.iter().map(|columns| table.with_columns(columns)).collect()
}

impl Table {
    pub(super) fn with_columns(&self, columns: &[usize]) -> Self {
        let cells = |row: &Vec<Cell>| columns.iter().map(|&column| row[column].clone()).collect();
        Self {
            header: columns.iter().map(|&column| self.header[column].clone()).collect(),
            headings: columns.iter().filter_map(|&column| self.headings.get(column).cloned()).collect(),
            rows: self.rows.iter().map(cells).collect(),
            title: self.title.clone(),
            note: self.note.clone(),
            interval_note: self.interval_note.clone(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn names_that_differ_in_the_middle_keep_that_part() {
        let names = ["7b", "70b"].map(|size| format!("examplia-laboratories/owl-{size}-instruct-with-search-2026"));
        let labels = shortened(&[&names[0], &names[1], "wren", &names[0]], |text| text.chars().count() <= 24);
        assert_eq!(
            labels,
            ["examplia…/owl-7b-instru…", "examplia…/owl-70b-instr…", "wren", "examplia…/owl-7b-instru…"]
        );
    }

    #[test]
    fn different_texts_never_get_one_label_or_slug() {
        for seed in 0..200 {
            let mut random = Random::new(seed, 0);
            let mut text =
                |_| String::from_iter((0..30 + random.below(3)).map(|_| if random.below(25) == 0 { 'é' } else { 'a' }));
            let texts = BTreeSet::from_iter((0..12).map(&mut text));
            let texts = Vec::from_iter(texts.iter().map(String::as_str));
            assert_eq!(BTreeSet::from_iter(shortened(&texts, |text| text.chars().count() <= 12)).len(), texts.len());
            assert_eq!(BTreeSet::from_iter(slugs(texts.clone())).len(), texts.len());
        }
    }
}
