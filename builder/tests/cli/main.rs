//! Runs the real binary on files and loopback servers that each test sets up.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod auditing;
mod batch_provider;
mod benchmarks;
mod checking;
mod correcting;
mod damaged_feeds;
mod discovery;
#[cfg(unix)]
mod endings;
mod following;
mod formats;
mod judging;
#[cfg(unix)]
mod killing;
mod limits;
mod livefact;
mod markup;
mod model_stages;
#[cfg(unix)]
mod outputs;
mod pooling;
mod publishing;
mod real_data;
mod releases;
mod remote;
mod resuming;
mod reviewing;
mod running;
mod scoring;
mod stages;
mod support;
mod threads;
