//! Keeps a rectified claim like its twin in time and style, so that neither tells its label.

use chrono::{Datelike, TimeDelta};
use claimbench_core::base::phrases::count;

use crate::veritas::Claim;
use crate::veritas::wording::{Time, named_times};

/// What is older than this is likely to be in a model's training data.
const FRESH: TimeDelta = TimeDelta::days(365);
/// Lengths may differ by a third, and in a short claim by this many characters.
const LEAST_SLACK: usize = 25;

/// Figures in digits, with those of dates. The 19 of "COVID-19" is part of a name.
pub fn numbers(text: &str) -> usize {
    let is_in_word = |c: char| c.is_numeric() || c.is_lowercase() || c.is_uppercase() || "-.,/:".contains(c);
    let words = text.split(|c| !is_in_word(c)).map(|word| word.trim_start_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.starts_with(char::is_numeric)).count()
}

/// How `claim` departs from the text that it was rectified from.
pub fn departure(claim: &Claim, twin: &str) -> Option<String> {
    let times = |text| named_times(text, claim.language.as_deref(), claim.date);
    let is_old = |time: &Time| claim.date - time.last > FRESH;
    // An old year may itself be what was wrong, by one.
    let is_twins = |year| times(twin).iter().any(|it| it.first.year().abs_diff(year) <= u32::from(is_old(it)));
    let old = times(&claim.text).into_iter().find(|it| is_old(it) && !is_twins(it.first.year()));
    let (own, other) = (numbers(&claim.text), numbers(twin));
    let (length, twins_length) = (claim.text.chars().count(), twin.chars().count());
    if let Some(time) = old {
        Some(format!("it moves to {time}, over a year before its date"))
    } else if (own == 0) != (other == 0) || own > other + 1 {
        Some(format!("it has {}, and its twin {other}", count(own, "number")))
    } else if length.abs_diff(twins_length) > LEAST_SLACK.max(twins_length / 3) {
        Some(format!("it has {}, and its twin {twins_length}", count(length, "character")))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectification_keeps_its_twins_time_numbers_and_length() {
        let long = "The Gloam pier was closed for repairs, which the harbour board had long been asking for";
        for (twin, text, expected) in [
            ("The Gloam pier fell in 2024", "The Gloam pier burned in 2019", "moves to 2019"),
            ("The Gloam pier fell in 2024", "The Gloam pier fell in March 2023", "moves to 2023-03"),
            ("The Gloam pier cost 9 crowns", "Quill's 2016 pier cost a crown", "moves to 2016"),
            ("Quill's 2016 pier cost a crown", "Quill sold the pier in 2016", ""),
            ("Gloam sacked 5000 dockers", "Gloam sacked 2000 dockers", ""),
            ("Gloam sacked 50 dockers in May", "Gloam sacked 50 dockers in 2000", "moves to 2000"),
            ("The Gloam pier was sold", "The Gloam pier is 300 m long", "1 number, and its twin 0"),
            ("The Gloam pier cost $9m", "The Gloam pier was a gift", "0 numbers, and its twin 1"),
            ("The Gloam pier was sold", long, "characters"),
            (long, "The Gloam pier was sold", "characters"),
            ("The Gloam pier opened in 1961", "The Gloam pier opened in 1962", ""),
            ("The Gloam pier cost 9,000,000", "The Gloam pier cost 1.5 million", ""),
            ("Gloam tea cures COVID-19", "Gloam tea soothes a cough", ""),
        ] {
            let claim = Claim { text: text.to_owned(), date: "2024-11-10".parse().unwrap(), ..Claim::default() };
            let found = departure(&claim, twin).unwrap_or_default();
            assert!(found.contains(expected) && found.is_empty() == expected.is_empty(), "{text}: {found}");
        }
    }
}
