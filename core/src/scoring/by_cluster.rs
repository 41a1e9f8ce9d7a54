//! One run's sums for each cluster. Two runs are compared by subtracting theirs, which is far quicker than grouping
//! the clusters anew for each pair.

use super::marks::Marked;
use super::scorer::Scorer;
use super::sums::Sums;
use crate::stats::bootstrap::Terms;

/// Columns times clusters, at eight bytes each.
const MOST_CELLS: usize = 1_000_000;

pub struct ByCluster {
    /// For each sum, its amount in each cluster.
    pub columns: Vec<Vec<f64>>,
    pub totals: Vec<f64>,
}

/// How many clusters add to any of these columns.
pub fn filled(columns: &[Vec<f64>]) -> usize {
    (0..columns[0].len()).filter(|&at| columns.iter().any(|column| column[at] != 0.0)).count()
}

impl ByCluster {
    /// Nothing if it would take too much memory.
    pub fn new(scorer: &Scorer, sums: &Sums, marked: &Marked) -> Option<Self> {
        let clusters = Some(scorer.clusters.len()).filter(|clusters| clusters * sums.width() <= MOST_CELLS)?;
        let (mut columns, mut terms) = (vec![vec![0.0; clusters]; sums.width()], Terms::new());
        for (at, cluster) in scorer.clusters.iter().enumerate() {
            let marks = cluster.iter().flat_map(|&claim| marked.marks(claim, scorer.options.missing));
            marks.for_each(|mark| sums.add(mark, &mut terms));
            terms.drain(..).for_each(|(column, amount)| columns[column][at] += amount);
        }
        Some(Self { totals: columns.iter().map(|column| column.iter().sum()).collect(), columns })
    }

    /// Of each metric, the clusters in its thinnest sample.
    pub fn clusters(&self, sums: &Sums) -> Vec<usize> {
        let thinnest = |base: Vec<_>| {
            let samples = base.into_iter().map(|columns: std::ops::Range<usize>| filled(&self.columns[columns]));
            samples.filter(|&clusters| clusters > 0).min().unwrap_or(0)
        };
        sums.bases().into_iter().map(thinnest).collect()
    }

    /// Of each metric, its value in each resample.
    pub fn resampled(&self, scorer: &Scorer, sums: &Sums) -> Vec<Vec<f64>> {
        let mut resampled = vec![Vec::new(); sums.metrics.len()];
        scorer.shared_resamples().totals(&self.columns, |totals| {
            resampled.iter_mut().zip(sums.values(totals)).for_each(|(all, value)| all.push(value));
        });
        resampled
    }

    /// For each cluster, a weighted sum of its columns.
    pub fn weighted(&self, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns[0].len()];
        for (column, weight) in self.columns.iter().zip(weights) {
            sums.iter_mut().zip(column).for_each(|(sum, amount)| *sum += weight * amount);
        }
        sums
    }

    /// What swapping the two runs' answers in each cluster does to the first metric, where it does anything.
    pub fn swaps(&self, other: &Self, sums: &Sums) -> Vec<(f64, usize)> {
        let midway = self.totals.iter().zip(&other.totals).map(|(own, other)| (own + other) / 2.0);
        let (slopes, clusters) = (sums.slopes_of_a_swap(&Vec::from_iter(midway)), self.columns[0].len());
        let (mut changes, mut sizes) = (vec![0.0; clusters], vec![0.0; clusters]);
        for ((own, other), slope) in self.columns.iter().zip(&other.columns).zip(slopes) {
            for ((change, size), (own, other)) in changes.iter_mut().zip(&mut sizes).zip(own.iter().zip(other)) {
                *change += slope * (own - other);
                *size += slope.abs() * (own.abs() + other.abs());
            }
        }
        // Where the terms cancel, only rounding is left.
        changes.into_iter().zip(sizes).filter(|(change, size)| change.abs() > 1e-7 * size).map(|it| (it.0, 1)).collect()
    }
}
