//! The `claimbench` command.
#![cfg_attr(all(feature = "fuzz", not(test)), no_main, allow(dead_code))]

mod commands;
mod evaluation;
#[cfg(any(test, feature = "fuzz"))]
mod fuzz;
mod livefact;
mod net;
mod pipeline;
mod services;
mod sources;
mod store;
mod system;
mod veritas;

use std::process::ExitCode;

use claimbench_core::base::parallel;
use clap::Parser;

use system::{Unfinished, console};

/// With glibc's allocator, a fifth of a build's or an audit's time goes on allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // In KiB. Otherwise each long list that has outgrown its memory keeps that too, for a second.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, 4096);
    // `core` turns the Parquet library's panics into errors, so they are not shown as well.
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !claimbench_core::input::parquet::is_reading() {
            show(panic);
        }
    }));
    let stated = std::env::var("CLAIMBENCH_THREADS").ok().and_then(|threads| threads.parse().ok());
    parallel::set_threads(stated.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)));
    match commands::Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::fail(&error);
            ExitCode::from(if error.is::<Unfinished>() { 1 } else { 2 })
        }
    }
}
