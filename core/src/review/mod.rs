//! Internal. People's review: the bundle that reviewers get, the decisions that they return, and what those add up to.

mod bundle;
mod decisions;
mod file;
mod kappa;
mod merge;
mod questions;
mod validation;

pub use bundle::{Bundle, Group, Item, Pictures, Sample};
pub use decisions::{Answers, Decisions, Round, reviewer_key};
pub use kappa::Agreement;
pub use merge::{Outcome, ROUNDS, merge, outcome};
pub use questions::{Question, Step};
pub use validation::{Proposed, validate};
