//! `claimbench review`.

mod export;
mod import;

use anyhow::Result;
use clap::{Args, Subcommand};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
enum Step {
    /// Write a bundle of claims, without their labels, for the site's Review page
    Export(export::Arguments),
    /// Save reviewers' decisions in the work store, and show what they add up to
    Import(import::Arguments),
}

pub fn run(arguments: Arguments) -> Result<()> {
    match arguments.step {
        Step::Export(arguments) => export::run(arguments),
        Step::Import(arguments) => import::run(arguments),
    }
}
