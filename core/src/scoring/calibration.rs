//! The points of a reliability diagram, and accuracy as the least sure answers are left out.

use std::collections::BTreeMap;

use serde::Serialize;

use super::marks::Marked;
use crate::stats::calibration::{BINS, Levels};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Calibration {
    /// Those with a confidence. A LiveFact answer counts once for each mode.
    pub answers: usize,
    pub bins: Vec<Bin>,
    pub selective: Vec<Selective>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bin {
    pub low: f64,
    pub high: f64,
    pub answers: usize,
    /// The mean. This and the accuracy are nothing in an empty bin.
    pub confidence: Option<f64>,
    pub accuracy: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Selective {
    /// The share of the answers, the surest first.
    pub kept: f64,
    pub accuracy: f64,
}

/// Over the answers of all these runs. Nothing if none has a confidence.
pub fn of(runs: &[&Marked]) -> Option<Calibration> {
    // The bits of numbers that are not negative sort as the numbers do.
    let mut counts: BTreeMap<u64, [f64; 2]> = BTreeMap::new();
    for (marks, claims) in runs.iter().flat_map(|run| run.kinds()) {
        for (confidence, is_right) in marks.iter().filter_map(|(_, mark)| mark.confidence) {
            counts.entry(confidence.get().to_bits()).or_default()[usize::from(is_right)] += claims as f64;
        }
    }
    let (levels, counts): (Vec<f64>, Vec<_>) =
        counts.into_iter().map(|(bits, own)| (f64::from_bits(bits), own)).unzip();
    let (levels, tenths) = (Levels { levels: &levels, counts: &counts }, |count: usize| count as f64 / BINS as f64);
    let bins = levels.bins().into_iter().enumerate().map(|(at, bin)| {
        let mean = |sum: f64| (bin.answers > 0.0).then(|| sum / bin.answers);
        let (confidence, accuracy) = (mean(bin.confidence), mean(bin.right));
        Bin { low: tenths(at), high: tenths(at + 1), answers: bin.answers as usize, confidence, accuracy }
    });
    let selective =
        (1..=BINS).rev().map(tenths).map(|kept| Selective { kept, accuracy: levels.accuracy_of_surest(kept) });
    let answers = counts.as_flattened().iter().sum::<f64>() as usize;
    (answers > 0).then(|| Calibration { answers, bins: bins.collect(), selective: selective.collect() })
}
