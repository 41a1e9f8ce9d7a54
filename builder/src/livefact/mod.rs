//! The LiveFact pipeline: headlines in, monthly releases out.

use serde::Deserialize;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {}
