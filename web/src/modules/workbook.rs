//! Reads xlsx for the worker, which loads this module on first use.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn run(bytes: &[u8]) -> Result<Vec<u8>, String> {
    claimbench_core::input::workbook::as_json(bytes).map_err(|error| error.to_string())
}

fn main() {}
