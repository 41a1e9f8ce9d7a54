//! The days, months and years that a text names.

use chrono::{Datelike, Months, NaiveDate, TimeDelta};

use super::tokens::tokenize;
use crate::sources::local_dates::month_number;

/// A day without a year is in the future only if it is this near: in October, "6 January" is the last one.
const NEAR_FUTURE: TimeDelta = TimeDelta::days(60);
const LINKS: [&str; 8] = ["de", "del", "of", "the", ",", ".", "年", "月"];
const ORDINALS: [&str; 6] = ["st", "nd", "rd", "th", "er", "o"];
/// The languages of the lists below, which hold tokens.
const LANGUAGES: [&str; 6] = ["en", "es", "pt", "fr", "it", "de"];
const FUTURE_WORDS: &str = "will shall going plans planned scheduled expected upcoming take_place takes_place \
    va van planea previsto prevista vai vao planeja vont prevu prevue wird werden soll";
/// These look ahead only just before a time: "by 2030", but not "hit by a storm".
const FROM_OR_BY: &str = "by until from due starting effective partir hasta para ate ici entro dal ab bis";
/// Without one of these or a month before it, a coming year or a round one, such as 2000, is a count.
const BEFORE_YEAR: &str = "in of the a his her its their since before after during to and early late mid en de del \
    desde em depuis nel il im seit jahr , :";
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
    let all = Vec::from_iter([","].into_iter().chain(tokens.split(' ')));
    let linked = all.windows(2).filter(|pair| !LINKS.contains(&pair[1]));
    let (leads, words): (Vec<&str>, Vec<&str>) = linked.map(|pair| (pair[0], pair[1])).unzip();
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
            let is_count = (year > today.year() || year % 50 == 0)
                && LANGUAGES.contains(&language.unwrap_or("en"))
                && !(is_in(BEFORE_YEAR, leads[at]) || is_in(FROM_OR_BY, leads[at]));
            let bare = Time::of(year, None, None).filter(|_| !is_count);
            times.extend(readings.into_iter().flatten().min_by_key(|time| time.first).or(bare));
        } else if let Some(month) = month_number(own, language).filter(|_| !is_verb(own)) {
            // In "no dia 12, dez pessoas", "dez" is ten.
            let before = before.filter(|_| leads[at] != ",");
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
    let is_announced = is_recorded && looks_ahead(text, language);
    // In other languages an announcement is not recognised, and a later year mostly is one.
    let is_known = LANGUAGES.contains(&language.unwrap_or("en"));
    later(text).find(|time| !(is_announced || is_recorded && !is_known && time.is_year()))
}

fn looks_ahead(text: &str, language: Option<&str>) -> bool {
    let tokens = format!(" {}", tokenize(text));
    let words = Vec::from_iter(tokens.split(' ').filter(|word| !LINKS.contains(word) && !is_in("on in dem zum", word)));
    let is_time = |word: &str| word.starts_with(char::is_numeric) || month_number(word, language).is_some();
    FUTURE_WORDS.split(' ').any(|phrase| tokens.contains(&format!(" {} ", phrase.replace('_', " "))))
        || words.windows(2).any(|pair| is_in(FROM_OR_BY, pair[0]) && is_time(pair[1]))
        || text.split(|c: char| !c.is_alphabetic()).any(|word| FUTURE_ENDINGS.iter().any(|it| word.ends_with(it)))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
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
    fn a_word_that_begins_like_a_month_is_none() {
        assert_eq!(later("pt", "No dia 12, nove pessoas morreram", ""), None);
    }

    #[test]
    fn a_number_word_after_a_comma_is_no_month_but_an_abbreviation_is() {
        assert_eq!(later("pt", "No dia 12, dez pessoas morreram", ""), None);
        assert_eq!(later("pt", "O cais caiu em 12 de dez.", "").as_deref(), Some("2024-12-12"));
        let today = NaiveDate::from_ymd_opt(2024, 9, 1).unwrap();
        let first = |language, text| named_times(text, Some(language), today).first().map(Time::to_string);
        assert_eq!(first("fr", "Le 12, sept personnes sont mortes"), None);
        for (language, text) in [("es", "Cayó el 15 de sept."), ("de", "Er fiel am 15. Sept."), ("fr", "Le 15 sept.")]
        {
            assert_eq!(first(language, text).as_deref(), Some("2024-09-15"), "{text}");
        }
    }

    #[test]
    fn only_a_recorded_announcement_may_name_a_later_day() {
        let (announced, reported) = ("The pier will close on 1 December 2024", "The pier closed on 1 December 2024");
        assert_eq!(later("en", announced, "Pier to close on December 1"), None);
        assert!(later("en", announced, "Pier to close").is_some());
        for text in [
            reported,
            "The ferry sank on 20 November 2024 due to a storm",
            "The library was destroyed by a fire on 20 November 2024",
            "The mayor was jailed in 2025",
            "Floods killed forty sheep on Sept. 3, 2025",
        ] {
            assert!(later("en", text, text).is_some(), "{text}");
        }
        for text in [
            "Council to ban bicycles from 1 January 2025",
            "Gloam announced a ban on candles effective December 1, 2024",
            "Elections take place on 20 November 2024",
            "Gloam must be free of coal by 2030",
            "Gloam fined 2050 drivers under Agenda 2030",
        ] {
            assert_eq!(later("en", text, text), None, "{text}");
        }
    }
}
