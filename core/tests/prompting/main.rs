//! Prompts and batch files, and their results read back. All data is fictional.
#![allow(clippy::unwrap_used)]

mod batches;
mod content;
mod properties;
mod support;
