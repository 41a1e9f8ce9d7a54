//! What every pipeline shares. A stage only decides; the runner keeps the books, in the store.

mod cache;
pub mod collected;
pub mod crew;
mod funnel;
mod halt;
mod kept;
mod reason;
mod records;
mod runner;
mod stage;
mod store;
#[cfg(test)]
mod tests;
pub mod trail;

use anyhow::Result;
use claimbench_core::release::stored::Revision;

use crate::models::Bill;
pub use cache::Cache;
pub use funnel::Funnel;
pub use halt::Halt;
pub use reason::{Reason, Rejection};
pub use runner::{Batch, Finding, Held, Intake, Runner};
pub use stage::{Decision, Group, Record, RecordStage, RuleStage, SetDecision, SetStage};
pub use store::Store;

/// What a pipeline leaves to be published.
pub struct Built {
    pub funnel: Funnel,
    pub revisions: Vec<Revision>,
    /// Only if models were used.
    pub bill: Option<Bill>,
}

impl Built {
    /// `package` is called only if the build is finished enough to be released.
    pub fn new(
        funnel: Funnel,
        bill: Option<Bill>,
        allows_pending: bool,
        package: impl FnOnce(&Funnel) -> Result<Vec<Revision>>,
    ) -> Result<Self> {
        let is_cut_short = bill.as_ref().is_some_and(|bill| bill.is_estimate || bill.stopped.is_some());
        let is_finished = !is_cut_short && (allows_pending || funnel.pending() == 0);
        Ok(Self { revisions: if is_finished { package(&funnel)? } else { Vec::new() }, funnel, bill })
    }
}
