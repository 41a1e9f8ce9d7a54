//! End to end: the real binary, a plain file server and Chromium. `./dev test-browser` sets up what they need.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod accessibility;
mod auditing;
mod browsing;
mod caching;
mod card;
mod evidence;
mod firefox;
mod fixtures;
mod hostile;
mod keeping;
mod leaderboard;
mod local;
mod month;
mod prompts;
mod quarter;
mod real_data;
mod results;
mod reviewing;
mod scoring;
mod visit;
