//! What every pipeline shares. A stage only decides; the runner keeps the books, in the store.

pub mod collected;
mod funnel;
mod reason;
mod runner;
mod stage;
mod store;
#[cfg(test)]
mod tests;
pub mod trail;

pub use funnel::Funnel;
pub use reason::{Reason, Rejection};
pub use runner::{Batch, Intake, Runner};
pub use stage::{Decision, Group, Record, RecordStage, SetDecision, SetStage};
pub use store::Store;

/// What a pipeline leaves to be published.
pub struct Built {
    pub funnel: Funnel,
    pub revisions: Vec<claimbench_core::release::stored::Revision>,
}
