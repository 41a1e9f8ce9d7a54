//! Turns a build's claims into a revision.

use anyhow::Result;
use claimbench_core::release::Contents;
use claimbench_core::release::stored::{self, Revision};

/// `extra` files are hashed and written with the rest.
pub fn revision(contents: &Contents, extra: Vec<(String, Vec<u8>)>) -> Result<Revision> {
    Ok(stored::revision(contents, extra)?)
}
