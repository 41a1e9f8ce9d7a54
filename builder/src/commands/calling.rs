//! The flags of a command that puts a finished release to models.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::config::Config;
use crate::services::models::{Models, Spending};
use crate::store::Store;

#[derive(Args)]
pub struct Calling {
    /// The folder of the work store, which keeps the models' replies
    #[arg(long, value_name = "DIR", default_value = super::WORK)]
    pub work: PathBuf,
    /// The settings [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Call no model, and estimate the calls, tokens and cost that are left
    #[arg(long)]
    dry_run: bool,
    /// Call no model: read the batch results in this folder, and write the requests that are needed next
    #[arg(long, value_name = "DIR", conflicts_with = "dry_run")]
    batch: Option<PathBuf>,
    /// The most that this command may spend, in the currency of the models' prices
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<f64>,
}

impl Calling {
    pub fn models<'a>(&self, config: &Config, store: &'a Store) -> Result<Models<'a>> {
        let spending = Spending { budget: self.budget, is_dry_run: self.dry_run, is_offline: false };
        Models::new(config.models(), store, spending)?.with_batch(self.batch.as_deref())
    }
}
