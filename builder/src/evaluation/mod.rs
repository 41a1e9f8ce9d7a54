//! Runs a model on a release, and has one judge a run's evidence.

mod claim_media;
mod evaluator;
mod judge;
mod record;
mod search;
mod settings;

pub use claim_media::{ClaimMedia, Sources};
pub use evaluator::{Evaluator, Results};
pub use judge::{Judge, Status};
pub use record::{RunRecord, run_file};
pub use search::{Search, try_source};
pub use settings::Settings;
