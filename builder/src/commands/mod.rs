//! The command line. Each command's flags stand beside its code.

/// The end of a command's help. A test parses each example.
macro_rules! examples {
    ($only:literal) => {
        concat!("Example:\n  claimbench ", $only)
    };
    ($($each:literal),+) => {
        concat!("Examples:", $("\n  claimbench ", $each),+)
    };
}

mod app;
mod assemble;
mod audit;
mod build;
mod calling;
mod check;
mod collect;
mod config;
mod contact;
mod correct;
mod demo;
mod explain;
mod export;
mod format;
mod gold;
mod import;
mod init;
mod judge;
mod leaderboard;
mod prompts;
mod read_replies;
mod reading;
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
#[command(name = "claimbench", version, after_help = examples!("demo", "score --help"))]
pub enum Command {
    /// Build releases from a fictional sample, without a network
    #[command(after_help = examples!("demo --out local/releases"))]
    Demo(demo::Arguments),
    /// Try the models, keys, sources and programs that the settings name, before a build pays for anything
    #[command(after_help = examples!("check", "check livefact --json"))]
    Check(check::Arguments),
    /// Build releases from fact-checks or news
    #[command(subcommand)]
    #[command(after_help = examples!("build veritas --period 2024-Q4", "build livefact --period 2025-11 --budget 60"))]
    Build(build::Pipeline),
    /// Add today's headlines to the work store, for `build livefact`
    #[command(after_help = examples!("collect --work work"))]
    Collect(collect::Arguments),
    /// Let people check a build's labels
    #[command(after_help = examples!("review export public/releases/livefact-2025-11"))]
    Review(review::Arguments),
    /// Add an entity-shifted set to an official LiveFact month
    #[command(after_help = examples!("shift local/releases/imported-livefact-2025-11 --budget 10"))]
    Shift(shift::Arguments),
    /// Show what the last build did with a record, stage by stage
    #[command(after_help = examples!("explain https://checks.example/ferry", "explain --dropped needs_media --json"))]
    Explain(explain::Arguments),
    /// Write a release's prompts, without gold, for a model or a batch API
    #[command(after_help = examples!("prompts public/releases/veritas-2024-Q4 --as openai-batch --model owl --out batches"))]
    Prompts(prompts::Arguments),
    /// Get a model's predictions on a release
    #[command(after_help = examples!("run public/releases/veritas-2024-Q4 --model owl --limit 100"))]
    Run(run::Arguments),
    /// Score predictions on a release
    #[command(after_help = examples!("score veritas_2024_q4.zip owl.csv wren.jsonl", "score public/releases/veritas-2024-Q4 owl.csv --by language --json"))]
    Score(Box<score::Arguments>),
    /// Have a model score a run's evidence against the release's
    #[command(after_help = examples!("judge dev.json owl.json --model wren --budget 5"))]
    Judge(judge::Arguments),
    /// Look for shortcuts, leaks and other faults in a release
    #[command(after_help = examples!("audit public/releases/veritas-2024-Q4"))]
    Audit(audit::Arguments),
    /// Convert an official release to claimbench's format
    #[command(after_help = examples!("import veritas_2024_q4.zip"))]
    Import(import::Arguments),
    /// Write a release for other tools
    #[command(after_help = examples!("export public/releases/veritas-2024-Q4 --as template --out answers.csv"))]
    Export(export::Arguments),
    /// Add runs, or figures that others published, to a release's leaderboard
    #[command(after_help = examples!("submit public/releases/veritas-2024-Q4 owl.jsonl --name Owl --cutoff 2024-06-30"))]
    Submit(submit::Arguments),
    /// Rank the runs that were submitted for a release
    #[command(after_help = examples!("leaderboard public/releases/veritas-2024-Q4"))]
    Leaderboard(leaderboard::Arguments),
    /// Check that releases and their leaderboards are complete and unchanged
    #[command(after_help = examples!("verify public/releases --deploy"))]
    Verify(verify::Arguments),
    /// Have the next build drop or relabel a claim, or drop an event
    #[command(after_help = examples!("correct c123456789012345 --drop --reason 'It is an opinion'", "correct c123456789012345 --label Intact --reason 'The publisher changed its rating'"))]
    Correct(correct::Arguments),
    /// Take a claim's text and media out of every revision
    #[command(after_help = examples!("withdraw c123456789012345 --reason 'At the request of a person it names'"))]
    Withdraw(withdraw::Arguments),
    /// Say whom to ask for a claim to be withdrawn
    #[command(after_help = examples!("contact desk@lab.example"))]
    Contact(contact::Arguments),
    /// Put the built app and releases together as a site
    #[command(after_help = examples!("assemble public/releases --out dist"))]
    Assemble(assemble::Arguments),
    /// Preview a site on this computer, or the demo if nothing is built yet
    #[command(after_help = examples!("serve", "serve dist --port 8080"))]
    Serve(serve::Arguments),
    /// Write a claimbench.toml that lists every setting
    #[command(after_help = examples!("init"))]
    Init(init::Arguments),
    /// Internal to ./dev: gather releases folders into a site's
    #[command(hide = true)]
    Site(site::Arguments),
    /// Internal to the Python package: say how each reply on standard input is read
    #[command(hide = true)]
    ReadReplies(read_replies::Arguments),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Demo(arguments) => demo::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Build(pipeline) => build::run(pipeline),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Score(arguments) => score::run(*arguments),
            Self::Judge(arguments) => judge::run(arguments),
            Self::Import(arguments) => import::run(arguments),
            Self::Export(arguments) => export::run(arguments),
            Self::Verify(arguments) => verify::run(arguments),
            Self::Submit(arguments) => submit::run(arguments),
            Self::Leaderboard(arguments) => leaderboard::run(arguments),
            Self::Correct(arguments) => correct::run(arguments),
            Self::Withdraw(arguments) => withdraw::run(arguments),
            Self::Contact(arguments) => contact::run(arguments),
            Self::Init(arguments) => init::run(arguments),
            Self::Audit(arguments) => audit::run(arguments),
            Self::Collect(arguments) => collect::run(arguments),
            Self::Prompts(arguments) => prompts::run(arguments),
            Self::Review(arguments) => review::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Shift(arguments) => shift::run(arguments),
            Self::Assemble(arguments) => assemble::run(arguments),
            Self::Site(arguments) => site::run(arguments),
            Self::ReadReplies(arguments) => read_replies::run(arguments),
            Self::Serve(arguments) => serve::run(arguments),
        }
    }
}

/// Reads a flag's value.
fn day(text: &str) -> Result<NaiveDate, &'static str> {
    claimbench_core::base::dates::parse_date(text, None).map_err(|_| "it is not a day. Write it as 2024-06-30")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use clap::error::ErrorKind;

    use super::*;

    /// As a shell would split it, with single quotes only.
    fn words(line: &str) -> Vec<&str> {
        let parts = line.split('\'').enumerate();
        parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }).collect()
    }

    fn check_examples(command: &clap::Command, path: &str) {
        let help = command.get_after_help().unwrap_or_else(|| panic!("{path} has no example")).to_string();
        for example in help.lines().skip(1).map(str::trim) {
            assert!(example.starts_with(path), "{example} is no example of {path}");
            if let Err(error) = Command::try_parse_from(words(example)) {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{example}: {error}");
            }
        }
        for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
            check_examples(inner, &format!("{path} {}", inner.get_name()));
        }
    }

    #[test]
    fn a_command_takes_its_own_formats_and_their_short_names() {
        let parses = |line| Command::try_parse_from(words(line)).is_ok();
        assert!(parses("claimbench audit out --format md") && parses("claimbench leaderboard out --format tex"));
        assert!(!parses("claimbench audit out --format tex") && !parses("claimbench leaderboard out --format html"));
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        check_examples(&Command::command(), "claimbench");
    }
}
