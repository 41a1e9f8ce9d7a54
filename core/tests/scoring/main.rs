//! Metrics, statistics, reports and charts, against values worked out apart from the code that they test.

// Clippy allows it only inside test functions, not in the fixtures that they share.
#![allow(clippy::unwrap_used)]

mod calibration;
mod change_point;
mod charts;
mod comparisons;
mod drill_down;
mod edges;
mod evidence;
mod evidence_scores;
mod intervals;
mod labels;
mod livefact;
mod outputs;
mod paper;
mod platforms;
#[cfg(not(target_arch = "wasm32"))]
mod programs;
mod repeats;
mod samples;
mod selection;
mod signatures;
mod simulation;
mod support;
mod time;
mod veritas;
