//! The VeriTaS pipeline: ClaimReview records in, quarterly releases out.

pub mod annotation;
pub mod check;
pub mod demo;
pub mod from_ratings;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzzing;
mod lexicon;
mod records;
mod rules;
mod settings;
mod shared;
mod span;
pub mod with_models;
mod wording;

use std::path::{Path, PathBuf};

use anyhow::Result;
use claimbench_core::base::dates::Quarter;
use claimbench_core::model::Origin;

use crate::net::fetch;
use crate::pipeline::Built;
use crate::services::media;
use crate::services::models::{self, Spending};
use crate::sources::Location;
use crate::store::{Corrections, Store};
use crate::system::files;
use records::{Claim, Rated};
use rules::Rules;
pub use settings::Settings;
use shared::duplicates::same_claim_key;
use shared::ratings::Ratings;
use shared::screening::Screening;
use shared::selection::Selection;
pub use span::{Period, Span};

pub struct Plan<'a> {
    pub reviews: Vec<Location>,
    pub publishers: Vec<Location>,
    pub period: Option<Quarter>,
    /// In place of `period`, for one pooled release.
    pub span: Option<Span>,
    pub keeps_all: bool,
    pub until: &'a str,
    pub seed: u64,
    pub origin: Origin,
    pub settings: &'a Settings,
    pub fetch: &'a fetch::Settings,
    pub media: &'a media::Settings,
    pub models: models::Settings<'a>,
    /// Whether the paper's stages 3 to 7 run, in place of the publishers' ratings.
    pub uses_models: bool,
    pub spending: Spending,
    pub batch: Option<PathBuf>,
    /// For the demo, in place of any call.
    pub prepared: Option<models::Prepared<'a>>,
    pub allows_pending: bool,
    pub corrections: Corrections,
    pub work: PathBuf,
    pub out: PathBuf,
    pub media_out: PathBuf,
}

/// A maintainer's additions to one of the built-in data files.
#[derive(Default)]
struct Additions {
    name: String,
    text: String,
}

impl Additions {
    /// Without a file they are empty.
    fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        Ok(Self { name: path.display().to_string(), text: files::read_text(path)? })
    }
}

/// What the stages of either kind of build are made from.
pub struct Build<'a> {
    plan: &'a Plan<'a>,
    store: &'a Store,
    screening: Screening,
    ratings: Ratings,
    selection: Selection,
}

pub fn build(plan: &Plan, store: &Store) -> Result<Built> {
    // Everything that the maintainer wrote is checked before any long work.
    let screening = Screening::new(Additions::read(plan.settings.cues.as_deref())?)?;
    let ratings = Ratings::new(Additions::read(plan.settings.ratings.as_deref())?)?;
    let build = Build { plan, store, screening, ratings, selection: Selection::new(plan) };
    if plan.uses_models { with_models::run(&build) } else { from_ratings::run(&build) }
}
