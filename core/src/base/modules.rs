//! Internal. Code that few visitors need, which the site's worker leaves out and loads when a file calls for it.

use std::cell::Cell;

use crate::{Error, Result};

/// Only the site's build sets it. Anywhere else the code is linked in and called directly.
pub const ON_DEMAND: bool = cfg!(feature = "on-demand");

/// Runs the module of this name on some bytes.
pub type Loader = fn(&'static str, &[u8]) -> Result<Vec<u8>>;

thread_local!(static LOADER: Cell<Option<Loader>> = const { Cell::new(None) });

pub fn set_loader(loader: Loader) {
    LOADER.set(Some(loader));
}

pub(crate) fn call(name: &'static str, bytes: &[u8]) -> Result<Vec<u8>> {
    LOADER.get().ok_or_else(|| Error::new(format!("this build lacks the module {name}")))?(name, bytes)
}
