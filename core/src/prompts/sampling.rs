//! The papers' settings for a reply.

use serde::{Deserialize, Serialize};

use crate::release::manifest::Protocol;

/// What has no value is not sent.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub max_tokens: u32,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
}

impl Sampling {
    /// LiveFact's limits are the paper's. The other prompts ask for reasons, and their paper sets no limit.
    ///
    /// Hosted reasoning models reject a temperature. The paper's top_p of 1 changes nothing, and some providers reject
    /// it beside a temperature.
    pub fn of(protocol: Protocol, is_reasoning: bool) -> Self {
        let limits = if protocol == Protocol::Livefact { [128, 1024] } else { [2048, 16_384] };
        Self { max_tokens: limits[usize::from(is_reasoning)], temperature: (!is_reasoning).then_some(0.0), top_p: None }
    }
}
