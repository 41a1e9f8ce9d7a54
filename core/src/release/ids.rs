//! Claim ids: how they are made, compared and recognised after a trip through other tools.

use std::cmp::Ordering;

use chrono::NaiveDate;

use crate::digest;

const LETTER: char = 'c';
/// Fifteen digits survive as a number in JSON, pandas and spreadsheets.
const DIGITS: u32 = 15;

/// An opaque id that depends on nothing but `key`.
pub fn make(key: &str) -> String {
    let lowest = 10_u64.pow(DIGITS - 1);
    format!("{LETTER}{}", lowest + digest::number_of_parts(["claim id", key]) % (9 * lowest))
}

/// The official VeriTaS layout wants whole numbers, so our ids go there without their letter.
pub fn export_number(id: &str) -> Option<u64> {
    let digits = id.strip_prefix(LETTER).filter(|digits| digits.len() == DIGITS as usize).unwrap_or(id);
    digits.parse().ok().filter(|number: &u64| number.to_string() == digits)
}

pub fn from_export_number(id: &str) -> Option<String> {
    (id.len() == DIGITS as usize && is_digits(id)).then(|| format!("{LETTER}{id}"))
}

/// `17`, ` 17 `, `17.0` and `17,0` are one id, and so is a spreadsheet's `="17"` or `'17`.
///
/// `17,000` is not: there the comma may group thousands.
pub fn normalise(id: &str) -> &str {
    let id = id.trim();
    let id = id.strip_prefix("=\"").and_then(|id| id.strip_suffix('"')).unwrap_or(id);
    let id = id.strip_prefix('"').and_then(|id| id.strip_suffix('"')).unwrap_or(id);
    let id = id.strip_prefix('\'').map_or(id, |id| id.strip_suffix('\'').unwrap_or(id));
    match id.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if is_digits(whole) => whole,
        _ => id,
    }
}

/// What is left of an id when a tool has changed its case, dropped its leading zeros or our letter, or written
/// `100000` as `1e+05`. Spreadsheets round from twelve digits on, so longer numbers in that form are lost.
pub(super) fn loose(id: &str) -> String {
    let id = id.to_lowercase();
    if is_digits(&id) {
        let number = format!("{:0>1}", id.trim_start_matches('0'));
        return from_export_number(&number).unwrap_or(number);
    }
    let written_short = id.contains("e+").then(|| id.replace(',', ".").parse::<f64>().ok()).flatten();
    written_short.filter(|number| number.fract() == 0.0 && *number < 1e11).map_or(id, |number| number.to_string())
}

/// The day in an official LiveFact id, such as `EV20251101-12`.
pub(crate) fn livefact_day(id: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(id.strip_prefix("EV")?.get(..8)?, "%Y%m%d").ok()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Shorter ids first, which puts numbers in numerical order.
pub fn order(a: &str, b: &str) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.cmp(b))
}
