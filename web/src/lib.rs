//! Internal. What the page and its worker share.
#![doc(hidden)]

pub mod fetch;
mod messages;
mod on_demand;

pub use messages::*;
pub use on_demand::Unloaded;
