//! `claimbench read-replies`: says of each line of standard input how it is read, for the task for Inspect.

use std::path::PathBuf;

use anyhow::Result;
use claimbench_core::render::report::judgements;
use claimbench_core::{Input, ReadOptions, Release, read_predictions};
use clap::Args;

use crate::store::releases;
use crate::system::console;

#[derive(Args)]
pub struct Arguments {
    release: PathBuf,
}

/// A line is one row of predictions. One without a usable answer gives an empty list.
pub fn run(Arguments { release }: Arguments) -> Result<()> {
    let release = Release::open(&releases::release_files(&release)?)?;
    for line in std::io::stdin().lines() {
        let runs = read_predictions(&release, "reply", &[Input::from_bytes("reply", line?)], &ReadOptions::default());
        let judged = Vec::from_iter(runs.iter().flatten().flat_map(|run| judgements(&release, run)));
        console::print(serde_json::to_string(&judged)? + "\n")?;
    }
    Ok(())
}
