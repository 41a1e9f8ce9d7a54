//! Each check of the audit on a release with a planted fault, and on one without.

// Clippy allows it only inside test functions, not in the fixtures that they share.
#![allow(clippy::unwrap_used)]

mod content;
mod fact_checkers;
mod files;
mod grade;
mod media_origin;
mod power;
mod shortcuts;
mod similarity;
mod support;
