//! Dates with the weekdays and months of other languages than English. The names are those of glibc's locales.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use claimbench_core::base::dates::{DateFault, DayOrder};
use claimbench_core::base::folding::fold;

/// What joins a date's parts, as in `4 de marzo de 2025 a las 10:00`.
const LINKING_WORDS: &str = "a af alle as at de del den der di feira kl klo la las le o om ore pukul r um v года г в";

/// Folded, and with months from January on, twelve to each way of writing them.
struct Names {
    locale: &'static str,
    months: Vec<String>,
    weekdays: Vec<String>,
}

macro_rules! names_in {
    ($($locale:ident)*) => {
        vec![$({
            use pure_rust_locales::$locale::LC_TIME::{ABDAY, ABMON, ALT_MON, DAY, MON};
            Names { locale: stringify!($locale), ..Names::of(&[MON, ABMON, ALT_MON.unwrap_or_default()], &[DAY, ABDAY]) }
        }),*]
    };
}

static LANGUAGES: LazyLock<Vec<Names>> = LazyLock::new(|| {
    let mut languages = names_in!(
        af_ZA ar_EG ar_MA ar_SY az_AZ be_BY bg_BG bn_BD bs_BA ca_ES cs_CZ cy_GB da_DK de_AT de_DE el_GR en_US es_ES et_EE
        eu_ES fa_IR fi_FI fil_PH fr_FR gl_ES he_IL hi_IN hr_HR hu_HU hy_AM id_ID is_IS it_IT ja_JP ka_GE kk_KZ ko_KR lt_LT
        lv_LV mk_MK ms_MY nb_NO nl_NL pl_PL pt_BR ro_RO ru_RU sk_SK sl_SI sq_AL sr_RS sv_SE sw_KE ta_IN th_TH tr_TR uk_UA
        ur_PK zh_CN
    );
    // Windows shortens these two otherwise than glibc.
    languages.push(Names::of(&[&["", "", "Mrz"]], &[]));
    languages.push(Names::of(&[&["", "", "Mrt"]], &[]));
    languages
});

impl Names {
    fn of(months: &[&[&str]], weekdays: &[&[&str]]) -> Self {
        let keys = |lists: &[&[&str]]| lists.concat().iter().map(|name| words(name).concat()).collect();
        Self { locale: "", months: keys(months), weekdays: keys(weekdays) }
    }

    fn has_weekday(&self, word: &str) -> bool {
        self.weekdays.iter().any(|name| name == word || is_short_for(word, name, 2))
    }
}

/// The number of the month that a folded word names, in an ISO 639-1 language or else in English.
pub fn month_number(word: &str, language: Option<&str>) -> Option<u32> {
    let own = LANGUAGES.iter().filter(|names| names.locale.split('_').next() == language.or(Some("en")));
    let mut months = own.flat_map(|names| names.months.iter().zip((1..=12).cycle()));
    // People write "sept." where the locales have "sep".
    let is_named = |name: &str| !word.is_empty() && name == word || (word, name) == ("sept", "sep");
    months.find(|(name, _)| is_named(name)).map(|(_, number)| number)
}

fn is_short_for(word: &str, name: &str, least_letters: usize) -> bool {
    word.chars().count() >= least_letters && name.starts_with(word)
}

fn words(text: &str) -> Vec<String> {
    let folded = fold(text);
    let words = folded.split(|c: char| c.is_whitespace() || ",.-/،".contains(c));
    words.filter(|word| !word.is_empty() && !LINKING_WORDS.split(' ').any(|it| it == *word)).map(String::from).collect()
}

/// Reads a date with one of core's parsers. `order` is only for a day that could be read in two ways.
pub fn read<T>(
    parse: impl Fn(&str, Option<DayOrder>) -> Result<T, DateFault>,
    text: &str,
    order: Option<DayOrder>,
) -> Result<T, DateFault> {
    parse(text, None).or_else(|_| {
        let english = in_english(text);
        let text = english.as_deref().unwrap_or(text);
        parse(text, None).or_else(|fault| if fault == DateFault::Ambiguous { parse(text, order) } else { Err(fault) })
    })
}

/// A word's place tells what it is: in `mar, 04 mar 2025` the first is Tuesday and the second is March.
fn in_english(text: &str) -> Option<String> {
    let day = text.split_once(':').map_or(text, |(start, _)| start.trim_end_matches(|c: char| c.is_ascii_digit()));
    let (clock, words) = (&text[day.len()..], words(day));
    let number = |word: &str| {
        let digits = ["er", "o"].iter().find_map(|ordinal| word.strip_suffix(ordinal)).unwrap_or(word);
        digits.parse::<u16>().is_ok().then(|| digits.to_owned())
    };
    let numbers = Vec::from_iter(words.iter().enumerate().filter_map(|(at, word)| Some((at, number(word)?))));
    let ((first_at, first), (last_at, last)) = (numbers.first()?, numbers.last()?);
    let (before, after) = (&words[..*first_at], &words[last_at + 1..]);
    let (before, month) = match (numbers.len(), words.get(first_at + 1..*last_at)?) {
        (3, _) if LANGUAGES.iter().any(|names| names.has_weekday(&before.concat())) => {
            return Some(text[text.find(|c: char| c.is_ascii_digit())?..].to_owned());
        }
        (2, []) => before.split_last().map(|(month, before)| (before, month.clone()))?,
        (2, between) => (before, between.concat()),
        _ => return None,
    };
    // Hungarian puts the weekday last. Any other word there, such as one for p.m., may change the time.
    if !after.iter().all(|word| LANGUAGES.iter().any(|names| names.has_weekday(word))) {
        return None;
    }
    Some(format!("{first} {} {last} {clock}", month_named(&month, &before.concat())?.name()))
}

/// Nothing if languages disagree and the weekday does not tell the language: `listopada` is October in Croatian and
/// November in Polish.
fn month_named(word: &str, weekday: &str) -> Option<chrono::Month> {
    let months = |is_by_weekday: bool, is_whole: bool| -> BTreeSet<usize> {
        let languages = LANGUAGES.iter().filter(|names| !is_by_weekday || names.has_weekday(weekday));
        let names = languages.flat_map(|names| names.months.iter().enumerate());
        names
            .filter(|(_, name)| *name == word || !is_whole && is_short_for(word, name, 3))
            .map(|it| it.0 % 12)
            .collect()
    };
    let mut readings = [(true, true), (false, true), (true, false), (false, false)].into_iter();
    let found = readings
        .find_map(|(is_by_weekday, is_whole)| Some(months(is_by_weekday, is_whole)).filter(|it| !it.is_empty()))?;
    chrono::Month::try_from(*found.first().filter(|_| found.len() == 1)? as u8 + 1).ok()
}

#[cfg(test)]
mod tests {
    use claimbench_core::base::dates::parse_timestamp;

    use super::*;

    fn day(text: &str) -> Result<String, DateFault> {
        read(parse_timestamp, text, None).map(|it| it.day.to_string())
    }

    #[test]
    fn weekdays_and_months_are_read_in_many_languages() {
        for (expected, texts) in [
            ("2025-03-04", "mar, 04 mar 2025|Di, 04 Mär 2025|Di., 4. Mrz. 2025|mardi 4 mars 2025|di, 04 mrt 2025"),
            ("2025-03-04", "martes, marzo 4, 2025|terça-feira, 4 de março de 2025 às|Вт, 04 мар 2025|火, 04 3月 2025"),
            (
                "2025-03-04",
                "4 марта 2025 г.|화, 04 3월 2025|2025. március 4., kedd|mar, 2025-03-04|الثلاثاء، 04 مارس 2025",
            ),
            ("2025-12-02", "mar, 02 dic 2025|mar., 02 déc. 2025|Sal, 02 Ara 2025|Tue, 02 Dez 2025|mar, 02 Dec 2025"),
            ("2025-11-05", "środa, 05 lis 2025|mié, 05 Nov 2025|Τετ, 05 Νοε 2025|ke, 05 marras 2025|Rab, 05 Nov 2025"),
            ("2025-10-01", "ponedjeljak, 1. listopada 2025.|1er octobre 2025|qua, 01 out 2025"),
        ] {
            for text in texts.split('|').flat_map(|text| [text.to_owned(), format!("{text} 10:00:00 +0100")]) {
                assert_eq!(day(&text).as_deref(), Ok(expected), "{text}");
            }
        }
    }

    #[test]
    fn what_could_be_two_days_is_not_guessed() {
        assert_eq!(day("mar, 04/11/2025 10:00"), Err(DateFault::Ambiguous));
        for text in ["5 listopada 2025", "5 jui 2025", "hace 2 días", "4 marzo 2025 tarde 3:00", "marzo 2025", "é"] {
            assert_eq!(day(text), Err(DateFault::Unreadable), "{text}");
        }
    }
}
