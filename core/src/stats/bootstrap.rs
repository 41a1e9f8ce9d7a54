//! The cluster bootstrap. Every metric is a function of sums, so resampling only adds up stored rows.

use std::ops::Range;

use wide::f64x8;

use super::distinct::Distinct;
use super::intervals::Resampled;
use super::multinomial::{Multinomial, SharedDraws};
use crate::base::lists::Clusters;
use crate::base::{parallel, progress};

/// With fewer clusters than this, percentile intervals come out too narrow.
pub const FEW_CLUSTERS: usize = 30;

/// Resamples are added up this many at a time, which keeps their sums in vector registers.
const BATCH: usize = 8;
/// A thread takes this many at a time.
const JOB: usize = 32 * BATCH;

/// The samples that a metric divides by, each as the columns that its claims add to.
pub type Base = Vec<Range<usize>>;

/// What is added to the sums, as pairs of column and amount.
pub type Terms = Vec<(usize, f64)>;

/// The sums of each cluster. Most clusters are alike, so equal rows are stored once with their count.
pub struct ClusterSums {
    /// Columns, each followed by the bits of its amount. Plain words are the quickest to hash and compare.
    rows: Distinct<u64>,
    counts: Vec<usize>,
    width: usize,
}

impl ClusterSums {
    /// `add` says what a claim adds, which must be the same for claims to which `kind` gives the same numbers.
    ///
    /// A cluster that adds nothing, as when all its claims are skipped, is not part of the sample.
    pub fn new(
        clusters: &Clusters,
        width: usize,
        kind: impl Fn(usize, &mut Vec<u32>),
        add: impl Fn(usize, &mut Terms),
    ) -> Self {
        let mut sums = Self { rows: Distinct::new(), counts: Vec::new(), width };
        let (mut seen, mut row_of_kinds) = (Distinct::new(), Vec::new());
        let (mut kinds, mut terms, mut row) = (Vec::new(), Terms::new(), Vec::new());
        for cluster in clusters.iter() {
            kinds.clear();
            cluster.iter().for_each(|&claim| kind(claim, &mut kinds));
            let number = seen.number(&kinds);
            if number == row_of_kinds.len() {
                terms.clear();
                cluster.iter().for_each(|&claim| add(claim, &mut terms));
                add_up(&mut terms, &mut row);
                row_of_kinds.push((!row.is_empty()).then(|| sums.rows.number(row.as_flattened())));
            }
            match row_of_kinds[number] {
                Some(row) if row == sums.counts.len() => sums.counts.push(1),
                Some(row) => sums.counts[row] += 1,
                None => {}
            }
        }
        sums
    }

    fn clusters(&self) -> usize {
        self.counts.iter().sum()
    }

    fn rows(&self) -> impl Iterator<Item = &[[u64; 2]]> {
        self.rows.lists.iter().map(|row| row.as_chunks().0)
    }

    /// Each stored amount with its row and column, row by row.
    fn cells(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.rows().enumerate();
        rows.flat_map(|(row, cells)| {
            cells.iter().map(move |&[column, bits]| (row, column as usize, f64::from_bits(bits)))
        })
    }

    /// For each kind of cluster, a weighted sum of its columns, and how many clusters are of that kind.
    pub fn weighted(&self, weights: &[f64]) -> Vec<(f64, usize)> {
        let sum = |row: &[[u64; 2]]| {
            let terms = || row.iter().map(|&[column, bits]| weights[column as usize] * f64::from_bits(bits));
            let sum: f64 = terms().sum();
            // Where the terms cancel, only rounding is left.
            if sum.abs() > 1e-7 * terms().map(f64::abs).sum::<f64>() { sum } else { 0.0 }
        };
        self.rows().map(sum).zip(self.counts.iter().copied()).collect()
    }

    /// The same for several runs that stand side by side in equally many columns, with a sum for each run.
    pub fn weighted_by_run(&self, weights: &[f64], runs: usize) -> Vec<(Vec<f64>, usize)> {
        let mut sums = Vec::from_iter(self.counts.iter().map(|&count| (vec![0.0; runs], count)));
        let run_of = |column: usize| column / (self.width / runs);
        self.cells().for_each(|(row, column, amount)| sums[row].0[run_of(column)] += weights[column] * amount);
        sums
    }

    /// For each kind of cluster, its sums in some adjacent columns, and how many clusters are of that kind.
    pub fn columns<const N: usize>(&self, first: usize) -> Vec<([f64; N], usize)> {
        let mut sums = Vec::from_iter(self.counts.iter().map(|&count| ([0.0; N], count)));
        let wanted = self.cells().filter(|(_, column, _)| (first..first + N).contains(column));
        wanted.for_each(|(row, column, amount)| sums[row].0[column - first] = amount);
        sums
    }

    pub fn totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.width];
        self.cells().for_each(|(row, column, amount)| totals[column] += amount * self.counts[row] as f64);
        totals
    }

    /// What `measure` makes of the totals of each resample.
    fn resample<R: Send>(
        &self,
        plan: Resampling,
        shared: Option<&SharedDraws>,
        measure: impl Fn(&[f64]) -> R + Sync,
    ) -> Vec<R> {
        let mut columns = vec![Vec::new(); self.width];
        self.cells().for_each(|(row, column, amount)| columns[column].push((row, amount)));
        let multinomial = Multinomial::new(self.counts.clone());
        let of_job = |&start: &u32| {
            let (mut counts, mut weights) = (vec![0; self.counts.len()], vec![[0.0; BATCH]; self.counts.len()]);
            let (mut totals, mut measured) = (vec![vec![0.0; self.width]; BATCH], Vec::new());
            let goes_on = |&first: &u32| progress::within(f64::from(first) / f64::from(plan.resamples));
            for first in (start..plan.resamples).take(JOB).step_by(BATCH).take_while(goes_on) {
                let batch = (first..plan.resamples).take(BATCH);
                for (lane, resample) in batch.clone().enumerate() {
                    multinomial.resample(plan, resample, shared, &mut counts);
                    for (weights, &count) in weights.iter_mut().zip(&counts) {
                        weights[lane] = f64::from(count);
                    }
                }
                for (column, cells) in columns.iter().enumerate() {
                    for (totals, sum) in totals.iter_mut().zip(&weighted_sums(cells, &weights)) {
                        totals[column] = *sum;
                    }
                }
                measured.extend(totals.iter().take(batch.len()).map(|totals| measure(totals)));
            }
            measured
        };
        parallel::map(&Vec::from_iter((0..plan.resamples).step_by(JOB)), of_job).into_iter().flatten().collect()
    }

    /// The clusters in a metric's thinnest sample. An empty sample is left out of a mean, or else leaves no value.
    pub fn clusters_in(&self, base: &Base) -> usize {
        let filling = |columns: &Range<usize>| {
            let fills = |row: &[[u64; 2]]| row.iter().any(|&[column, _]| columns.contains(&(column as usize)));
            self.rows().zip(&self.counts).filter(|(row, _)| fills(row)).map(|(_, count)| count).sum()
        };
        base.iter().map(filling).filter(|&clusters| clusters > 0).min().unwrap_or(0)
    }

    /// A value for each base, with its resamples. `measure` gives NaN for undefined.
    pub fn estimate(
        &self,
        plan: Resampling,
        shared: Option<&SharedDraws>,
        bases: &[Base],
        measure: impl Fn(&[f64]) -> Vec<f64> + Sync,
    ) -> Vec<Resampled> {
        let mut resampled = vec![Vec::new(); bases.len()];
        if self.clusters() > 1 && plan.resamples > 0 {
            for values in self.resample(plan, shared, &measure) {
                resampled.iter_mut().zip(values).for_each(|(kept, value)| kept.push(value));
            }
        }
        let estimate = |((value, resampled), base)| Resampled::new(value, resampled, self.clusters_in(base));
        measure(&self.totals()).into_iter().zip(resampled).zip(bases).map(estimate).collect()
    }
}

/// Leaves in `row` each column's sum, in order of column.
fn add_up(terms: &mut Terms, row: &mut Vec<[u64; 2]>) {
    terms.retain(|&(_, amount)| amount != 0.0);
    terms.sort_by_key(|&(column, _)| column);
    let columns = terms.chunk_by(|one, next| one.0 == next.0);
    row.clear();
    row.extend(columns.map(|own| [own[0].0 as u64, own.iter().map(|&(_, amount)| amount).sum::<f64>().to_bits()]));
}

/// One column's total in each resample of a batch. The site's build is for size, and would vectorise no loop itself.
fn weighted_sums(cells: &[(usize, f64)], weights: &[[f64; BATCH]]) -> [f64; BATCH] {
    let mut sums = f64x8::ZERO;
    for &(row, amount) in cells {
        sums += f64x8::splat(amount) * f64x8::from_array(weights[row]);
    }
    sums.to_array()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Resampling {
    pub resamples: u32,
    pub seed: u64,
}

impl Resampling {
    pub const NONE: Self = Self { resamples: 0, seed: 0 };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    /// Amounts are multiples of a quarter, so that every order of adding gives the same sum.
    #[test]
    fn resampled_totals_are_the_sums_over_the_clusters_drawn() {
        const WIDTH: usize = 4;
        for seed in 0..40 {
            let mut random = Random::new(seed, u64::MAX);
            let claims = Vec::from_iter(0..2 + random.below(60));
            let keys: Vec<usize> = claims.iter().map(|_| random.below(40)).collect();
            let marks: Vec<(usize, usize)> =
                claims.iter().map(|_| (random.below(WIDTH), 1 + random.below(3))).collect();
            let clusters = crate::base::lists::grouped_by(&claims, |claim| keys[claim]);
            let mut rows: Vec<([f64; WIDTH], usize)> = Vec::new();
            for cluster in clusters.iter() {
                let mut row = [0.0; WIDTH];
                cluster.iter().for_each(|&claim| row[marks[claim].0] += marks[claim].1 as f64 / 4.0);
                match rows.iter_mut().find(|(own, _)| *own == row) {
                    Some((_, count)) => *count += 1,
                    None => rows.push((row, 1)),
                }
            }
            let plan =
                Resampling { resamples: 1 + random.below(if seed < 4 { 3 * JOB } else { 3 * BATCH }) as u32, seed };
            let multinomial = Multinomial::new(rows.iter().map(|&(_, count)| count).collect());
            let plainly = |resample: u32| {
                let mut counts = vec![0; rows.len()];
                multinomial.draw(&mut Random::new(seed, resample.into()), &mut counts);
                let total =
                    |at: usize| rows.iter().zip(&counts).map(|(own, &count)| own.0[at] * f64::from(count)).sum();
                (0..WIDTH).map(total).collect::<Vec<f64>>()
            };
            let add = |claim: usize, terms: &mut Terms| terms.push((marks[claim].0, marks[claim].1 as f64 / 4.0));
            let visited = ClusterSums::new(
                &clusters,
                WIDTH,
                |claim, kinds| kinds.push((marks[claim].0 * 4 + marks[claim].1) as u32),
                add,
            )
            .resample(plan, None, <[f64]>::to_vec);
            assert_eq!(visited, Vec::from_iter((0..plan.resamples).map(plainly)), "seed {seed}");
        }
    }
}
