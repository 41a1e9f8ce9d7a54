//! `claimbench run`.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<()> {
    bail!("this version lacks the command")
}
