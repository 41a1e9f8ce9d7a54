//! The `claimbench` command.
#![cfg_attr(all(feature = "fuzz", not(test)), no_main, allow(dead_code))]

mod audited;
mod commands;
mod config;
mod console;
mod evaluation;
mod fetch;
mod files;
mod folder;
#[cfg(any(test, feature = "fuzz"))]
mod fuzz;
mod http;
mod interrupt;
mod livefact;
mod media;
mod models;
mod net;
mod pages;
mod pipeline;
mod review;
mod veritas;

use std::fmt;
use std::process::ExitCode;

use clap::Parser;

/// With glibc's allocator, a fifth of a build's or an audit's time goes on allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An error that is not the input's fault: a check failed, or work is left for another try. The exit status is 1.
#[derive(Debug)]
struct Unfinished(String);

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unfinished {}

fn main() -> ExitCode {
    match commands::Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(format!("error: {error:#}"));
            ExitCode::from(if error.is::<Unfinished>() { 1 } else { 2 })
        }
    }
}
