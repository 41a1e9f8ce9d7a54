//! The command line. Each command's flags stand beside its code.

mod audit;
mod build;
mod collect;
mod contact;
mod demo;
mod explain;
mod export;
mod import;
mod init;
mod leaderboard;
mod prompts;
mod review;
mod run;
mod score;
mod serve;
mod shift;
mod site;
mod submit;
mod verify;
mod withdraw;

use anyhow::Result;
use chrono::NaiveDate;
use clap::Parser;

const PUBLIC_RELEASES: &str = "public/releases";
const LOCAL_RELEASES: &str = "local/releases";
const WORK: &str = "work";

/// Builds fact-checking benchmarks from fresh fact-checks and news, and scores predictions on them.
///
/// Exit status: 0 done, 1 a check failed or work is unfinished, 2 bad input or usage.
#[derive(Parser)]
#[command(name = "claimbench", version)]
pub enum Command {
    /// Build releases from a fictional sample, without a network
    Demo(demo::Arguments),
    /// Build releases from fact-checks or news
    #[command(subcommand)]
    Build(build::Pipeline),
    /// Add today's headlines to the work store, for `build livefact`
    Collect(collect::Arguments),
    /// Let people check a build's labels
    Review(review::Arguments),
    /// Add an entity-shifted set to an official LiveFact month
    Shift(shift::Arguments),
    /// Show what the last build did with a record, stage by stage
    Explain(explain::Arguments),
    /// Write a release's prompts, without gold, for a model or a batch API
    Prompts(prompts::Arguments),
    /// Get a model's predictions on a release
    Run(run::Arguments),
    /// Score predictions on a release
    Score(score::Arguments),
    /// Look for shortcuts, leaks and other faults in a release
    Audit(audit::Arguments),
    /// Convert an official release to claimbench's format
    Import(import::Arguments),
    /// Write a release for other tools
    Export(export::Arguments),
    /// Add runs, or figures that others published, to a release's leaderboard
    Submit(submit::Arguments),
    /// Rank the runs that were submitted for a release
    Leaderboard(leaderboard::Arguments),
    /// Check that releases and their leaderboards are whole and unchanged
    Verify(verify::Arguments),
    /// Take a claim's text and media out of every revision
    Withdraw(withdraw::Arguments),
    /// Say whom to ask for a claim to be withdrawn
    Contact(contact::Arguments),
    /// Write a claimbench.toml that lists every setting
    Init(init::Arguments),
    /// Internal to ./dev: gather releases folders into a site's
    #[command(hide = true)]
    Site(site::Arguments),
    /// Internal to ./dev: serve a folder on this computer
    #[command(hide = true)]
    Serve(serve::Arguments),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Demo(arguments) => demo::run(arguments),
            Self::Build(pipeline) => build::run(pipeline),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Score(arguments) => score::run(arguments),
            Self::Import(arguments) => import::run(arguments),
            Self::Export(arguments) => export::run(arguments),
            Self::Verify(arguments) => verify::run(arguments),
            Self::Submit(arguments) => submit::run(arguments),
            Self::Leaderboard(arguments) => leaderboard::run(arguments),
            Self::Withdraw(arguments) => withdraw::run(arguments),
            Self::Contact(arguments) => contact::run(arguments),
            Self::Init(arguments) => init::run(arguments),
            Self::Audit(arguments) => audit::run(arguments),
            Self::Collect(arguments) => collect::run(arguments),
            Self::Prompts(arguments) => prompts::run(arguments),
            Self::Review(arguments) => review::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Shift(arguments) => shift::run(arguments),
            Self::Site(arguments) => site::run(arguments),
            Self::Serve(arguments) => serve::run(arguments),
        }
    }
}

/// Reads a flag's value.
fn day(text: &str) -> Result<NaiveDate, &'static str> {
    claimbench_core::dates::parse_date(text, None).map_err(|_| "it is not a day. Write it as 2024-06-30")
}
