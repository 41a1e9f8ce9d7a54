//! The cluster bootstrap. Every metric is a function of sums, so resampling only adds up stored rows.

use std::collections::HashMap;
use std::ops::Range;

use super::draw::{Multinomial, Random};

/// Below this a difference or a spread is rounding error.
const NEGLIGIBLE: f64 = 1e-12;

/// With fewer clusters than this, percentile intervals come out too narrow.
pub const FEW_CLUSTERS: usize = 30;

/// The samples that a metric divides by, each as the columns that its claims add to.
pub type Base = Vec<Range<usize>>;

/// What one claim adds to the sums, as pairs of column and amount.
pub type Terms = Vec<(usize, f64)>;

/// The sums of each cluster. Most clusters are alike, so equal rows are stored once with their count.
pub struct ClusterSums {
    rows: Vec<Terms>,
    counts: Vec<usize>,
    width: usize,
}

impl ClusterSums {
    /// A cluster that adds nothing, as when all its claims are skipped, is not part of the sample.
    pub fn new(clusters: &[Vec<usize>], width: usize, add: impl Fn(usize, &mut Terms)) -> Self {
        let (mut rows, mut counts) = (Vec::new(), Vec::new());
        let mut positions: HashMap<Vec<(usize, u64)>, usize> = HashMap::new();
        let (mut terms, mut key) = (Terms::new(), Vec::new());
        for cluster in clusters {
            terms.clear();
            cluster.iter().for_each(|&claim| add(claim, &mut terms));
            terms.retain(|&(_, amount)| amount != 0.0);
            terms.sort_by_key(|&(column, _)| column);
            terms.dedup_by(|later, earlier| {
                let is_same_column = later.0 == earlier.0;
                earlier.1 += if is_same_column { later.1 } else { 0.0 };
                is_same_column
            });
            key.clear();
            key.extend(terms.iter().map(|&(column, amount)| (column, amount.to_bits())));
            if let Some(&position) = positions.get(&key) {
                counts[position] += 1;
            } else if !terms.is_empty() {
                positions.insert(key.clone(), rows.len());
                rows.push(terms.clone());
                counts.push(1);
            }
        }
        Self { rows, counts, width }
    }

    pub fn clusters(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn totals(&self) -> Vec<f64> {
        self.weighted(&self.counts)
    }

    fn weighted(&self, counts: &[usize]) -> Vec<f64> {
        let mut totals = vec![0.0; self.width];
        for (row, &count) in self.rows.iter().zip(counts) {
            if count > 0 {
                for &(column, amount) in row {
                    totals[column] += amount * count as f64;
                }
            }
        }
        totals
    }

    /// The clusters in a metric's thinnest sample. An empty sample is left out of a mean, or else leaves no value.
    fn clusters_in(&self, base: &Base) -> usize {
        let filling = |columns: &Range<usize>| {
            let fills = |row: &Terms| row.iter().any(|(column, _)| columns.contains(column));
            self.rows.iter().zip(&self.counts).filter(|(row, _)| fills(row)).map(|(_, count)| count).sum()
        };
        base.iter().map(filling).filter(|&clusters| clusters > 0).min().unwrap_or(0)
    }

    /// An estimate for each base, with the clusters that it rests on. `measure` gives NaN for undefined.
    pub fn estimate(
        &self,
        plan: Resampling,
        bases: &[Base],
        measure: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<(Estimate, usize)> {
        let mut resampled = vec![Vec::new(); bases.len()];
        if self.clusters() > 1 && plan.resamples > 0 {
            let multinomial = Multinomial::new(self.counts.clone());
            let mut counts = vec![0; self.counts.len()];
            for resample in 0..plan.resamples {
                multinomial.draw(&mut Random::new(plan.seed, u64::from(resample)), &mut counts);
                for (kept, value) in resampled.iter_mut().zip(measure(&self.weighted(&counts))) {
                    if value.is_finite() {
                        kept.push(value);
                    }
                }
            }
        }
        let estimate = |((value, resampled), base)| {
            let clusters = self.clusters_in(base);
            // One cluster has a spread that resampling cannot see, however many others there are beside it.
            (Estimate::new(value, if clusters > 1 { resampled } else { Vec::new() }), clusters)
        };
        measure(&self.totals()).into_iter().zip(resampled).zip(bases).map(estimate).collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Resampling {
    pub resamples: u32,
    pub seed: u64,
}

impl Resampling {
    pub const NONE: Self = Self { resamples: 0, seed: 0 };
}

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Estimate {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    #[serde(skip)]
    pub standard_error: Option<f64>,
}

impl Estimate {
    fn new(value: f64, mut resampled: Vec<f64>) -> Self {
        // Adding zero turns -0 into 0.
        let value = Some(value + 0.0).filter(|value| value.is_finite());
        if value.is_none() || resampled.len() < 2 {
            return Self { value, ..Self::default() };
        }
        let count = resampled.len() as f64;
        let mean = resampled.iter().sum::<f64>() / count;
        let variance = resampled.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0);
        resampled.sort_unstable_by(f64::total_cmp);
        let (low, high) = (percentile(&resampled, 0.025), percentile(&resampled, 0.975));
        Self { value, low: Some(low), high: Some(high), standard_error: Some(variance.sqrt()) }
    }

    pub fn without_interval(self) -> Self {
        Self { value: self.value, ..Self::default() }
    }

    /// The two-sided normal tail of a difference. Counting resamples could not get below 1 in their number.
    pub fn p_value(self) -> Option<f64> {
        let (distance, error) = (self.value?.abs(), self.standard_error?);
        Some(if distance < NEGLIGIBLE {
            1.0
        } else {
            libm::erfc(distance / error.max(NEGLIGIBLE) / std::f64::consts::SQRT_2)
        })
    }
}

/// Interpolates between ranks, as NumPy does.
fn percentile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank as usize], sorted[(rank as usize + 1).min(sorted.len() - 1)]);
    below + (above - below) * rank.fract() + 0.0
}

/// Holm's step-down correction over the p-values that are defined.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut ascending: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(at, p)| Some((at, (*p)?))).collect();
    ascending.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut corrected, mut highest) = (vec![None; p_values.len()], 0.0_f64);
    for (rank, &(position, p)) in ascending.iter().enumerate() {
        highest = highest.max((p * (ascending.len() - rank) as f64).min(1.0));
        corrected[position] = Some(highest);
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_steps_down_and_never_falls() {
        // Sorted, the p-values are multiplied by 4, 3, 2 and 1; the last is raised to the one before it.
        let corrected = holm(&[Some(0.04), None, Some(0.005), Some(0.03), Some(0.01)]);
        assert_eq!(corrected, [Some(0.06), None, Some(0.02), Some(0.06), Some(0.03)]);
    }

    #[test]
    fn a_difference_of_1_96_standard_errors_has_p_0_05() {
        let estimate = Estimate { value: Some(-1.959_963_985), standard_error: Some(1.0), ..Estimate::default() };
        assert!((estimate.p_value().unwrap() - 0.05).abs() < 1e-9);
    }

    #[test]
    fn percentiles_interpolate() {
        assert_eq!(percentile(&[10.0, 20.0, 30.0, 50.0, 90.0], 0.875), 70.0);
    }
}
