//! The flags that name the columns of a table of gold labels.

use anyhow::Result;
use claimbench_core::analysis::audit;
use claimbench_core::{Contents, Error, GoldColumns, Input, Release, Topic};
use clap::Args;

use crate::system::Asked;

const HEADING: &str = "Reading a table of gold labels";

#[derive(Args)]
pub struct GoldFlags {
    /// Its column of ids [default: by its name, or else the rows are numbered from 0]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    gold_id: Option<String>,
    /// Its column of claims
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    gold_claim: Option<String>,
    /// Its column of labels
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    gold_label: Option<String>,
    /// Its column that says which claims belong together, and are resampled together
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    gold_cluster: Option<String>,
}

impl GoldFlags {
    pub fn columns(&self) -> GoldColumns {
        let mut columns = GoldColumns::default();
        (columns.id, columns.claim) = (self.gold_id.clone(), self.gold_claim.clone());
        (columns.label, columns.cluster) = (self.gold_label.clone(), self.gold_cluster.clone());
        columns
    }

    pub fn open_graded(&self, files: &[Input]) -> Result<Release> {
        audit::open_graded(files, &self.columns()).map_err(with_advice)
    }

    pub fn open_contents(&self, files: &[Input]) -> Result<Contents> {
        Contents::open_with(files, &self.columns()).map_err(with_advice)
    }
}

fn with_advice(error: Error) -> anyhow::Error {
    let Some(question) = error.question() else { return error.into() };
    let flag = match question.topic {
        Topic::GoldLabel => "--gold-label",
        Topic::GoldId => "--gold-id",
        _ => "--gold-claim",
    };
    Asked { message: error.to_string(), flag, run: None, choices: question.choices.clone() }.into()
}
