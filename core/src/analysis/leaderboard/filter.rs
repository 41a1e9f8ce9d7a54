//! Which runs a leaderboard shows.

use chrono::NaiveDate;

use super::About;
use super::stated::Stated;
use crate::Result;

/// A run must meet every condition. One that does not state a value meets no condition on it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub organisation: Option<String>,
    pub latest_cutoff: Option<NaiveDate>,
    pub search: Option<bool>,
    pub most_tokens: Option<u64>,
    pub most_cost: Option<f64>,
    pub tags: Vec<String>,
}

impl Filter {
    /// From the flags of `claimbench leaderboard`.
    pub fn parse(flags: &[(String, String)]) -> Result<Self> {
        let flags = Stated(flags);
        Ok(Self {
            organisation: flags.text("organisation"),
            latest_cutoff: flags.day("max-cutoff")?,
            search: flags.yes_or_no("search")?,
            most_tokens: flags.whole_number("max-tokens")?,
            most_cost: flags.dollars("max-cost")?,
            tags: flags.all("tag").map(str::to_owned).collect(),
        })
    }

    /// What a table or chart of these releases is about.
    pub(crate) fn subject(&self, releases: &str) -> String {
        let conditions = [
            self.organisation.as_ref().map(|name| format!("organisation={name}")),
            self.latest_cutoff.map(|day| format!("max-cutoff={day}")),
            self.search.map(|searched| format!("search={}", if searched { "yes" } else { "no" })),
            self.most_tokens.map(|tokens| format!("max-tokens={tokens}")),
            self.most_cost.map(|cost| format!("max-cost={cost}")),
        ];
        let conditions = conditions.into_iter().flatten().chain(self.tags.iter().map(|tag| format!("tag={tag}")));
        Vec::from_iter([releases.to_owned()].into_iter().chain(conditions)).join(", ")
    }

    pub(crate) fn admits(&self, about: &About) -> bool {
        fn is_within<T: PartialOrd>(value: Option<T>, most: Option<T>) -> bool {
            most.is_none_or(|most| value.is_some_and(|value| value <= most))
        }
        let same = |one: &String, other: &String| one.to_lowercase() == other.to_lowercase();
        self.organisation.iter().all(|wanted| about.organisation.iter().any(|own| same(own, wanted)))
            && self.tags.iter().all(|wanted| about.tags.iter().any(|own| same(own, wanted)))
            && self.search.is_none_or(|wanted| about.search == Some(wanted))
            && is_within(about.cutoff, self.latest_cutoff)
            && is_within(about.token_limit, self.most_tokens)
            && is_within(about.cost, self.most_cost)
    }
}
