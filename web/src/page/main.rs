//! The page: shows what the worker sends, and keeps every choice in the URL.
//!
//! It must not use `Input` or a protocol's `Definition`, which would put every reader in the first download.

mod adding;
mod annotation;
mod audit;
mod browse;
mod card;
mod claim;
mod client;
mod controls;
mod database;
mod document;
mod drill_down;
mod evidence;
mod gold_columns;
mod home;
mod kept;
mod leaderboard;
mod local;
mod picker;
mod picture;
mod prompts;
mod results;
mod route;
mod run_table;
mod runs;
mod score;
mod shell;
mod site;
mod table;
mod timeline;
mod transfer;

use client::Load;
use route::{Page, Route};
use site::Site;

fn main() {
    leptos::mount::mount_to_body(shell::all);
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
