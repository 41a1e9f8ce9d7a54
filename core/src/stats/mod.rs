//! Resampling, tests and intervals, on plain numbers.

pub mod bootstrap;
pub mod calibration;
pub mod change_point;
pub mod distinct;
pub mod distributions;
pub mod intervals;
pub mod kappa;
pub(crate) mod multinomial;
pub mod repeats;
pub mod shared;
pub mod significance;

pub use bootstrap::FEW_CLUSTERS;
pub use intervals::Estimate;

/// A p-value under this makes a difference clear.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// For precision, recall and F1, where 0/0 is 0.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
