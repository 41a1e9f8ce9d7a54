//! `claimbench build`.

mod livefact;
pub mod report;
mod veritas;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum Pipeline {
    /// Quarterly releases from ClaimReview records, labelled by models or by their publishers' ratings
    Veritas(veritas::Arguments),
    /// Monthly releases from news headlines, with time-sliced evidence
    Livefact(livefact::Arguments),
}

/// The flags of both pipelines.
#[derive(Args)]
struct Shared {
    /// The releases folder
    #[arg(long, value_name = "DIR", default_value = super::PUBLIC_RELEASES)]
    out: PathBuf,
    /// The folder of the work store, which lets a build resume and `explain` answer
    #[arg(long, value_name = "DIR", default_value = super::WORK)]
    work: PathBuf,
    /// The settings [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Decides which claims a quarter takes [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Fetch nothing, and use what the work store holds from each URL
    #[arg(long)]
    offline: bool,
    /// Print the funnel and the releases as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(pipeline: Pipeline) -> Result<()> {
    match pipeline {
        Pipeline::Veritas(arguments) => veritas::run(arguments),
        Pipeline::Livefact(arguments) => livefact::run(arguments),
    }
}
