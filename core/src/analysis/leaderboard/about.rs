//! What a submitter says about a run.

use std::collections::BTreeSet;
use std::io::{BufRead, Read};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stated::Stated;
use crate::base::phrases::quoted;
use crate::input::text::Text;
use crate::input::unpack;
use crate::{Error, Input, Result, Run};

const MOST_TEXT_CHARS: usize = 200;
const MOST_TAGS: usize = 20;
const MOST_RECORD_BYTES: u64 = 10_000_000;

/// Nothing here can be checked against the predictions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct About {
    pub name: String,
    pub organisation: Option<String>,
    /// The last day of the model's knowledge.
    pub cutoff: Option<NaiveDate>,
    pub search: Option<bool>,
    /// The most tokens that a reply could have.
    pub token_limit: Option<u64>,
    /// Of the whole run, in US dollars.
    pub cost: Option<f64>,
    pub tags: BTreeSet<String>,
    /// The addresses of its code and its paper.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paper: Option<String>,
}

impl About {
    /// From the flags of `claimbench submit`. The name is empty if none is given.
    pub fn parse(flags: &[(String, String)]) -> Result<Self> {
        let flags = Stated(flags);
        Ok(Self {
            name: flags.text("name").unwrap_or_default(),
            organisation: flags.text("organisation"),
            cutoff: flags.day("cutoff")?,
            search: flags.yes_or_no("search")?,
            token_limit: flags.whole_number("token-limit")?,
            cost: flags.dollars("cost")?,
            tags: flags.all("tag").map(str::to_owned).collect(),
            code: flags.text("code"),
            paper: flags.text("paper"),
        })
    }

    /// What was stated, and otherwise what the run's files record.
    pub(super) fn completed(&self, run: &Run, files: &[Input]) -> Self {
        let recorded = Self::recorded(files).unwrap_or_default();
        let name = [&self.name, &recorded.name].into_iter().find(|name| !name.is_empty()).unwrap_or(&run.name);
        Self {
            name: name.trim().to_owned(),
            search: self.search.or(recorded.search),
            token_limit: self.token_limit.or(recorded.token_limit),
            cost: self.cost.or(recorded.cost),
            ..self.clone()
        }
    }

    /// What a file of `claimbench run` says about itself. Nothing for any other, or for several.
    fn recorded(files: &[Input]) -> Option<Self> {
        let [file] = &unpack(files).ok()?[..] else { return None };
        let mut line = String::new();
        Text::open(file).ok()?.into_reader().take(MOST_RECORD_BYTES).read_line(&mut line).ok()?;
        let first: Value = serde_json::from_str(&line).ok()?;
        let record = first.get("run").filter(|record| record["claimbench"].is_string())?;
        Some(Self {
            name: record["model"].as_str()?.to_owned(),
            search: Some(record["search"].is_object()),
            token_limit: record["max_tokens"].as_u64(),
            cost: record["cost"].as_f64(),
            ..Self::default()
        })
    }

    /// Whether both state the same organisation, or none.
    pub fn has_organisation_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|about| about.organisation.as_deref().map(str::to_lowercase));
        own == theirs
    }

    pub(super) fn check(&self) -> Result<()> {
        check_text("name", &self.name)?;
        self.organisation.iter().try_for_each(|text| check_text("organisation", text))?;
        self.tags.iter().try_for_each(|tag| check_text("tag", tag))?;
        for link in self.code.iter().chain(&self.paper) {
            check_text("link", link)?;
            if !["https://", "http://"].iter().any(|start| link.starts_with(start))
                || link.contains(char::is_whitespace)
            {
                return Err(Error::new(format!("{} is no web address", quoted(link))).remedy("Start it with https://."));
            }
        }
        if self.tags.len() > MOST_TAGS {
            return Err(Error::new(format!("it has more than {MOST_TAGS} tags")).remedy("Leave some out."));
        }
        if let Some(cost) = self.cost.filter(|cost| !cost.is_finite() || *cost < 0.0) {
            return Err(Error::new(format!("the cost {cost} is no amount")).remedy("Give US dollars, such as 12.5."));
        }
        Ok(())
    }
}

pub(super) fn check_text(what: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() || text.chars().count() > MOST_TEXT_CHARS || text.contains(char::is_control) {
        let error = Error::new(format!("the {what} {} cannot be shown in a table", quoted(text)));
        return Err(error.remedy(format!("Give one line of 1 to {MOST_TEXT_CHARS} characters.")));
    }
    Ok(())
}
