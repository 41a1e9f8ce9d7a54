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
    #[command(after_help = examples!("review export public/releases/livefact-2025-11", "review export --period 2024-Q4 --sample 200"))]
    Export(export::Arguments),
    /// Save reviewers' decisions in the work store, and show what they add up to
    #[command(after_help = examples!("review import livefact-2025-11-bundle.json ada.json bo.json"))]
    Import(import::Arguments),
}

pub fn run(arguments: Arguments) -> Result<()> {
    match arguments.step {
        Step::Export(arguments) => export::run(arguments),
        Step::Import(arguments) => import::run(arguments),
    }
}
