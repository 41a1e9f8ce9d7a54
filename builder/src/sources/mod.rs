//! Finds and reads what a build starts from: fact-checkers' reviews, and news headlines.

mod damaged_json;
pub mod headlines;
pub mod local_dates;
mod location;
pub mod reviews;
pub mod site;
pub mod text;

use claimbench_core::base::dates::DayOrder;
use serde::Deserialize;

pub use location::{DATA_COMMONS_FEED, Licences, Location, LocationKind};

/// How the settings say that dates such as 01/02/2024 are written.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl From<DateOrder> for DayOrder {
    fn from(order: DateOrder) -> Self {
        match order {
            DateOrder::DayFirst => Self::DayFirst,
            DateOrder::MonthFirst => Self::MonthFirst,
        }
    }
}
