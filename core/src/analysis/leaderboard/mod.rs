//! The runs that were submitted for a release, ranked from their stored predictions.
//!
//! A leaderboards folder holds `<release>/runs/<id>/` for each [`Submission`] and `<release>/reported/<id>.json` for
//! each [`Reported`]. No file is shared between two of them, so two pull requests never conflict.

mod about;
mod board;
mod filter;
mod flags;
pub mod predictions;
mod reported;
mod stated;
mod submission;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest;
use crate::base::json::{json_bytes, parse_versioned};
use crate::input::text::Text;
use crate::model::check_name;
use crate::{Error, Input, Result};
pub use about::About;
pub(crate) use board::loss;
pub use board::{Board, ReportedTable, Row};
pub use filter::Filter;
pub use flags::{Flag, Shortcut};
pub use reported::Reported;
pub use submission::{PREDICTIONS_FILE, SUBMISSION_FILE, Submission};

/// The version of the files in a leaderboards folder. `submission.json` may have a later one.
pub const FORMAT: u32 = 1;
pub const RUNS_FOLDER: &str = "runs";
pub const REPORTED_FOLDER: &str = "reported";
const MOST_SLUG_CHARS: usize = 40;

/// A site's `leaderboards/index.json`. It is made with the site, since a file server lists no folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    pub format: u32,
    pub releases: BTreeMap<String, Entries>,
}

/// The ids of what one release's leaderboard holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entries {
    pub runs: Vec<String>,
    pub reported: Vec<String>,
}

impl Catalogue {
    pub fn read(input: &Input) -> Result<Self> {
        let catalogue: Self = parse(input)?;
        for (release, Entries { runs, reported }) in &catalogue.releases {
            input.named(|| [release].into_iter().chain(runs).chain(reported).try_for_each(|name| check_name(name)))?;
        }
        Ok(catalogue)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        json_bytes(self, true)
    }
}

/// A name for a file that is readable, and that nobody else's will have.
fn entry_id(name: &str, content: &[u8]) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.flat_map(|word| word.chars().chain(['-'])).take(MOST_SLUG_CHARS).collect();
    let hash = digest::hex(&digest::of_parts([name.as_bytes(), content])[..4]);
    format!("{}-{hash}", slug.trim_end_matches('-')).trim_start_matches('-').to_ascii_lowercase()
}

fn parse<T: DeserializeOwned>(input: &Input) -> Result<T> {
    input.named(|| parse_versioned(&Text::open(input)?.into_bytes()?, FORMAT, unusable))
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::new(cause).remedy("Make it again with `claimbench submit`.")
}
