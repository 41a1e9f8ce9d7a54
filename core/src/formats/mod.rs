//! Files: stored releases, exports, prompts for batch APIs, and predictions as tools write them.

pub mod changes;
pub mod croissant;
pub mod evidence_scores;
pub mod export;
pub mod index;
pub mod open;
pub mod predictions;
pub mod prompts;
pub mod recognise;
mod responsible_use;
pub mod run_table;
pub mod stored;
pub mod withdrawal;
