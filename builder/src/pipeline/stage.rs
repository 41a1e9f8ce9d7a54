//! The kinds of stage, and what they may answer.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Rejection;

/// What passes between stages. It is stored as JSON, and equal records are stored once.
pub trait Record: Serialize + DeserializeOwned + Send {
    /// The period whose release counts this record in its funnel.
    fn period(&self) -> Option<String>;
    /// The URL or id that `explain` finds it by.
    fn name(&self) -> Option<&str>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision<T> {
    Keep(Vec<T>),
    Drop(Rejection),
    /// A passing fault. It is not remembered, so the next build asks again.
    Pending(String),
}

/// Decides on each record by itself. Its decisions are remembered.
pub trait RecordStage {
    type In: Record;
    type Out: Record;
    const NAME: &str;
    /// Raise it with any change to the code that could change a decision.
    const VERSION: u32;

    /// Everything besides the record that a decision depends on.
    fn settings(&self) -> Vec<&str>;

    /// How many decisions may be awaited at once.
    fn concurrency(&self) -> usize {
        1
    }

    /// An error stops the build.
    async fn decide(&self, record: Self::In) -> Result<Decision<Self::Out>>;
}

/// Like a [`RecordStage`], but it only computes, and so runs on all cores.
pub trait RuleStage: Sync {
    type In: Record;
    type Out: Record;
    const NAME: &str;
    /// Raise it with any change to the code that could change a decision.
    const VERSION: u32;

    /// Everything besides the record that a decision depends on.
    fn settings(&self) -> Vec<&str>;

    fn decide(&self, record: Self::In) -> Result<Self::Out, Rejection>;
}

/// Decides on all records together: merging, clustering, sampling.
pub trait SetStage {
    type In: Record;
    type Out: Record;
    const NAME: &str;
    /// Whether several records can become one.
    const MERGES: bool;

    fn decide(&self, records: Vec<Self::In>) -> SetDecision<Self::Out>;
}

/// Every input's position must occur exactly once.
pub struct SetDecision<T> {
    pub kept: Vec<Group<T>>,
    pub dropped: Vec<(usize, Rejection)>,
}

pub struct Group<T> {
    pub record: T,
    pub parents: Vec<usize>,
}
