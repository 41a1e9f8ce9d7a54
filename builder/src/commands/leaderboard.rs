//! `claimbench leaderboard`.

use std::path::PathBuf;

use anyhow::Result;
use claimbench_core::analysis::leaderboard::{Board, Filter};
use claimbench_core::render::Format;
use clap::Args;

use super::format::FormatName::{Json, Latex, Markdown, Text};
use super::format::among;
use crate::store::leaderboards;
use crate::system::console;

const FILTERS: &str = "Only these runs";

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, or one of its revisions
    release: PathBuf,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The table's form
    #[arg(long, default_value = "text", value_parser = among(&[Text, Json, Markdown, Latex]))]
    format: Format,
    /// Of this organisation
    #[arg(long, alias = "organization", value_name = "NAME", help_heading = FILTERS)]
    organisation: Option<String>,
    /// With a knowledge cutoff on or before this day
    #[arg(long, value_name = "DATE", help_heading = FILTERS)]
    max_cutoff: Option<String>,
    /// With or without search
    #[arg(long, value_name = "yes|no", help_heading = FILTERS)]
    search: Option<String>,
    /// With at most this token limit
    #[arg(long, value_name = "N", help_heading = FILTERS)]
    max_tokens: Option<String>,
    /// That cost at most this
    #[arg(long, value_name = "AMOUNT", help_heading = FILTERS)]
    max_cost: Option<String>,
    /// With this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", help_heading = FILTERS)]
    tags: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (release, boards) = leaderboards::open(&arguments.release)?;
    let Arguments { organisation, max_cutoff, search, max_tokens, max_cost, tags, .. } = arguments;
    let flags = [
        ("organisation", organisation),
        ("max-cutoff", max_cutoff),
        ("search", search),
        ("max-tokens", max_tokens),
        ("max-cost", max_cost),
    ];
    let filter = Filter::parse(&super::submit::given(flags, tags))?;
    let (submissions, reported) =
        (leaderboards::submissions(&boards, release.id())?, leaderboards::reported(&boards, release.id())?);
    let format = if arguments.json { Format::Json } else { arguments.format };
    let shortcuts = leaderboards::shortcuts(&arguments.release, &release)?;
    console::print(
        Board::new(&release, &shortcuts, &submissions, &reported, &filter)?.render(format).unwrap_or_default(),
    )
}
