//! Scripted servers on this computer, which stand in for sites and model providers in tests.
#![allow(clippy::unwrap_used, reason = "a mock that fails should fail its test")]

pub mod newsroom;
mod server;

pub use server::{Request, Response, Server};
