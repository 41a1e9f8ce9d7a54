//! Runs a model on a release.

mod evaluator;
mod record;
mod search;
mod settings;
mod shelf;

pub use evaluator::{Evaluator, Results};
pub use record::{Record, run_file};
pub use search::Search;
pub use settings::Settings;
pub use shelf::{Shelf, Sources};
