//! Values by the name of their flag, as they were typed on the command line or on the site.

use chrono::NaiveDate;

use crate::base::dates::parse_date;
use crate::base::phrases::quoted;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Stated<'a>(pub &'a [(String, String)]);

impl<'a> Stated<'a> {
    /// An empty field of a form says nothing.
    pub fn all(self, flag: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == flag).map(|(_, text)| text.trim()).filter(|text| !text.is_empty())
    }

    fn parsed<T>(self, flag: &str, wanted: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
        let unusable =
            |text| Error::new(format!("the {flag} {} cannot be used", quoted(text))).remedy(format!("Give {wanted}."));
        self.all(flag).next().map(|text| parse(text).ok_or_else(|| unusable(text))).transpose()
    }

    pub fn text(self, flag: &str) -> Option<String> {
        self.all(flag).next().map(str::to_owned)
    }

    pub fn day(self, flag: &str) -> Result<Option<NaiveDate>> {
        self.parsed(flag, "a day, such as 2024-06-30", |text| parse_date(text, None).ok())
    }

    pub fn yes_or_no(self, flag: &str) -> Result<Option<bool>> {
        self.parsed(flag, "yes or no", |text| match text.to_lowercase().as_str() {
            "yes" | "y" | "true" | "t" | "on" | "1" => Some(true),
            "no" | "n" | "false" | "f" | "off" | "0" => Some(false),
            _ => None,
        })
    }

    pub fn whole_number(self, flag: &str) -> Result<Option<u64>> {
        self.parsed(flag, "a whole number", |text| text.parse().ok())
    }

    pub fn dollars(self, flag: &str) -> Result<Option<f64>> {
        self.parsed(flag, "US dollars, such as 12.5", |text| text.parse().ok().filter(|cost: &f64| cost.is_finite()))
    }
}
