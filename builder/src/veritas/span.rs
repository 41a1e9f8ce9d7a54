//! What `--period` names: one quarter, or a span of them.

use std::str::FromStr;

use claimbench_core::base::dates::Quarter;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    Quarter(Quarter),
    Span(Span),
}

/// The quarters of a pooled release. Without `first`, as few as give a sound one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub first: Option<Quarter>,
    pub last: Quarter,
}

impl Span {
    pub fn holds(self, quarter: Quarter) -> bool {
        self.first.is_none_or(|first| first <= quarter) && quarter <= self.last
    }

    /// As a release's period.
    pub fn name(self) -> String {
        self.first.map_or(self.last.to_string(), |first| format!("{first}-to-{}", self.last))
    }
}

impl FromStr for Period {
    type Err = String;

    /// A release's own period, with `-to-`, is read too.
    fn from_str(text: &str) -> Result<Self, String> {
        let with_example = |cause| format!("{cause}, and a span like 2023-Q1..2024-Q4");
        let Some((first, last)) = text.split_once("..").or(text.split_once("-to-")) else {
            return text.parse().map(Self::Quarter).map_err(with_example);
        };
        let first = Some(first).filter(|first| !first.trim().is_empty()).map(str::parse::<Quarter>).transpose();
        let (first, last) = (first.map_err(with_example)?, last.parse::<Quarter>().map_err(with_example)?);
        match first {
            Some(first) if first > last => Err(format!("the span ends before it begins; write {last}..{first}")),
            _ => Ok(Self::Span(Span { first, last })),
        }
    }
}
