//! The days, months and years that a text names.

use chrono::{Datelike, Months, NaiveDate, TimeDelta};

use super::tokens::tokenize;
use crate::sources::local_dates::month_number;

/// A day without a year is in the future only if it is this near: in October, "6 January" is the last one.
const NEAR_FUTURE: TimeDelta = TimeDelta::days(60);
const LINKS: [&str; 8] = ["de", "del", "of", "the", ",", ".", "年", "月"];
const ORDINALS: [&str; 6] = ["st", "nd", "rd", "th", "er", "o"];
/// As tokens, in English, Spanish, Portuguese, French, Italian and German.
const FUTURE_WORDS: &str = "will shall going plans planned scheduled due expected starting by until \
    va van planea previsto prevista partir hasta vai vao planeja ate vont prevu prevue ici entro wird werden soll ab bis";
const FUTURE_ENDINGS: [&str; 6] = ["rá", "rán", "rão", "rà", "ranno", "ront"];

/// A day, a month or a year.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Time {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

impl Time {
    fn of(year: i32, month: Option<u32>, day: Option<u32>) -> Option<Self> {
        let first = NaiveDate::from_ymd_opt(year, month.unwrap_or(1), day.unwrap_or(1))?;
        let end = first.checked_add_months(Months::new(if month.is_some() { 1 } else { 12 }))?.pred_opt()?;
        Some(Self { first, last: if day.is_some() { first } else { end } })
    }

    pub fn is_year(self) -> bool {
        self.first.month() != self.last.month()
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let month_or_day = if self.first == self.last { "%Y-%m-%d" } else { "%Y-%m" };
        write!(f, "{}", self.first.format(if self.is_year() { "%Y" } else { month_or_day }))
    }
}

/// `today` is the text's own date. Where `1/2/2024` could be either day, it is the earlier.
pub fn named_times(text: &str, language: Option<&str>, today: NaiveDate) -> Vec<Time> {
    let tokens = tokenize(text);
    let words = Vec::from_iter(tokens.split(' ').filter(|word| !LINKS.contains(word)));
    let word = |at: usize, shift: isize| words.get(at.checked_add_signed(shift)?).copied();
    let year = |word: &str| word.parse::<i32>().ok().filter(|year| (1900..2100).contains(year));
    let day = |word: &str| {
        let digits = ORDINALS.iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        digits.parse::<u32>().ok().filter(|day| (1..=31).contains(day))
    };
    let (is_english, mut times) = (language.is_none_or(|it| it == "en"), Vec::new());
    // As in "5% may march".
    let is_verb = |word: &str| is_english && text.split(|c: char| !c.is_alphabetic()).any(|written| written == word);
    for (at, &own) in words.iter().enumerate() {
        let [two_before, before, after, two_after] = [-2, -1, 1, 2].map(|shift| word(at, shift));
        if let Some(year) = year(own) {
            let date =
                |month: Option<&str>, of_month: Option<&str>| Time::of(year, Some(day(month?)?), Some(day(of_month?)?));
            let readings = [date(after, two_after), date(before, two_before), date(two_before, before)];
            times.extend(readings.into_iter().flatten().min_by_key(|time| time.first).or(Time::of(year, None, None)));
        } else if let Some(month) = month_number(own, language).filter(|_| !is_verb(own)) {
            let (day, year) = match (before.and_then(day), after.and_then(day)) {
                (_, Some(day)) if is_english => (Some(day), two_after.and_then(year)),
                (day, _) => (day, after.and_then(year)),
            };
            let nearest = || {
                let years = [1, 0, -1].into_iter().filter(|_| day.is_some());
                let mut days = years.filter_map(|shift| Time::of(today.year() + shift, Some(month), day));
                days.find(|time| time.first - today <= NEAR_FUTURE)
            };
            times.extend(year.map_or_else(nearest, |year| Time::of(year, Some(month), day)));
        }
    }
    times
}

/// A time after `today` that `text` names. An announcement may name one, if the `record` that it was made from does.
pub fn later_time(text: &str, record: &str, language: Option<&str>, today: NaiveDate) -> Option<Time> {
    let later = |text| named_times(text, language, today).into_iter().filter(|time| time.first > today);
    let is_recorded = later(record).next().is_some();
    let has_future_word = tokenize(text).split(' ').any(|word| FUTURE_WORDS.split(' ').any(|it| it == word));
    let mut words = text.split(|c: char| !c.is_alphabetic());
    let looks_ahead = has_future_word || words.any(|word| FUTURE_ENDINGS.iter().any(|ending| word.ends_with(ending)));
    later(text).find(|time| !(is_recorded && (looks_ahead || time.is_year())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn later(language: &str, text: &str, record: &str) -> Option<String> {
        let today = NaiveDate::from_ymd_opt(2024, 11, 10).unwrap();
        later_time(text, record, Some(language), today).map(|time| time.to_string())
    }

    #[test]
    fn a_later_day_is_found_however_it_is_written() {
        for (language, text, expected) in [
            ("en", "The pier fell on November 12, 2024.", "2024-11-12"),
            ("en", "The pier fell on Nov. 12th", "2024-11-12"),
            ("en", "The pier fell on the 2nd of January", "2025-01-02"),
            ("en", "The pier fell in December 2024", "2024-12"),
            ("en", "The pier fell in 2025", "2025"),
            ("en", "The pier fell on 2024-11-11", "2024-11-11"),
            ("es", "El muelle cayó el 15 de noviembre de 2024", "2024-11-15"),
            ("pt", "O cais caiu em 25/11/2024", "2024-11-25"),
            ("fr", "La jetée est tombée le 1er décembre", "2024-12-01"),
            ("de", "Der Steg fiel am 3. Dezember 2024", "2024-12-03"),
            ("zh", "码头于2024年11月20日倒塌", "2024-11-20"),
        ] {
            assert_eq!(later(language, text, "").as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn the_day_itself_and_earlier_ones_pass() {
        for text in [
            "The pier fell on 10 November 2024",
            "The pier fell in November 2024",
            "The pier fell on December 5, 2023",
            "The pier fell on 12/01/2024",
            "The pier fell on March 3, and 2,050 gulls left in December",
        ] {
            assert_eq!(later("en", text, ""), None, "{text}");
        }
    }

    #[test]
    fn an_english_month_in_lower_case_is_another_word() {
        let today = NaiveDate::from_ymd_opt(2024, 3, 1).unwrap();
        assert_eq!(named_times("Up to 5% may leave, and 20 march to the pier", Some("en"), today), []);
    }

    #[test]
    fn only_a_recorded_announcement_may_name_a_later_day() {
        let (announced, reported) = ("The pier will close on 1 December 2024", "The pier closed on 1 December 2024");
        assert_eq!(later("en", announced, "Pier to close on December 1"), None);
        assert!(later("en", announced, "Pier to close").is_some());
        assert!(later("en", reported, reported).is_some());
    }
}
