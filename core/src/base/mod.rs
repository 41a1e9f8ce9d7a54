//! What every layer needs: errors, wording, dates, addresses, hashes and random numbers.

pub mod csv;
pub mod dates;
pub mod digest;
pub(crate) mod error;
pub mod fact_checkers;
pub mod folding;
pub mod json;
pub(crate) mod lists;
pub mod modules;
pub mod parallel;
pub mod phrases;
pub mod progress;
pub mod random;
pub mod similarity;
pub mod urls;

/// Relative paths and their bytes.
pub type Files = Vec<(String, Vec<u8>)>;
