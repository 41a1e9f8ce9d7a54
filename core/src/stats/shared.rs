//! Resamples of the clusters that are drawn once and applied to every run, so that no pair needs its own.

use wide::{i16x8, i32x4, u8x16};

use super::bootstrap::Resampling;
use crate::base::random::Random;
use crate::base::{parallel, progress};

/// Clusters times resamples, at a byte each.
const MOST_DRAWS: u64 = 100_000_000;
/// So many clusters' products cannot overflow 32 bits unless they were drawn 30 times as often as expected.
const BLOCK: usize = 2048;

/// A column is not rounded if its largest amount is this many times its this-many-th largest. A resample that lacks
/// those few clusters would hold little but rounding errors.
const DOMINANT: usize = 16;

/// For each resample, how often it drew each cluster.
pub struct SharedResamples(Vec<Vec<u8>>);

/// A column as 16-bit integers, which a processor multiplies eight at a time and every platform adds up alike.
///
/// Counts are exact. Other amounts are off by at most 1 in 65,534 of the furthest from their mean, which moves an
/// interval's ends a thousand times less than another seed does.
struct Rounded {
    steps: Vec<i16>,
    step: f64,
    total: f64,
    total_steps: i64,
}

impl Rounded {
    /// Nothing where a few clusters dwarf the others.
    fn new(column: &[f64]) -> Option<Self> {
        let (total, most) = (column.iter().sum::<f64>(), f64::from(i16::MAX));
        let is_count = column.iter().all(|&amount| f64::from(amount as i16) == amount);
        let mut sizes = Vec::from_iter(column.iter().filter(|_| !is_count).map(|amount| amount.abs()));
        if let Some(rank) = sizes.len().checked_sub(1).map(|last| last.saturating_sub(DOMINANT)) {
            let (_, &mut usual, larger) = sizes.select_nth_unstable_by(rank, f64::total_cmp);
            if larger.iter().any(|&size| size > DOMINANT as f64 * usual) {
                return None;
            }
        }
        // Every resample has as many clusters, so taking the mean off each changes no difference from the total.
        let centre = if is_count { 0.0 } else { total / column.len() as f64 };
        let reach = column.iter().map(|amount| (amount - centre).abs()).fold(f64::MIN_POSITIVE * most, f64::max);
        let step = if is_count { 1.0 } else { reach / most };
        let mut steps = Vec::from_iter(column.iter().map(|amount| ((amount - centre) / step).round() as i16));
        if steps.iter().all(|&own| own == steps[0]) {
            steps.clear();
        }
        Some(Self { total_steps: steps.iter().map(|&own| i64::from(own)).sum(), steps, step, total })
    }

    fn resampled(&self, counts: &[u8]) -> f64 {
        let blocks = self.steps.chunks(BLOCK).zip(counts.chunks(BLOCK));
        let steps: i64 = blocks.map(|(steps, counts)| i64::from(dot_product(steps, counts))).sum();
        self.total + (steps - self.total_steps) as f64 * self.step
    }
}

fn dot_product(steps: &[i16], counts: &[u8]) -> i32 {
    let ((steps, last_steps), (counts, last_counts)) = (steps.as_chunks::<8>(), counts.as_chunks::<16>());
    let ((steps, odd), mut sums) = (steps.as_chunks::<2>(), i32x4::ZERO);
    for (&[low, high], &counts) in steps.iter().zip(counts) {
        let counts = u8x16::from_array(counts);
        sums += i16x8::from_array(low).dot(i16x8::from_u8x16_low(counts))
            + i16x8::from_array(high).dot(i16x8::from_u8x16_high(counts));
    }
    let last = odd.as_flattened().iter().chain(last_steps).zip(last_counts);
    last.fold(sums.reduce_add(), |sum, (&step, &count)| sum.wrapping_add(i32::from(step) * i32::from(count)))
}

impl SharedResamples {
    pub fn fit(clusters: usize, plan: Resampling) -> bool {
        clusters > 1 && plan.resamples > 0 && clusters as u64 * u64::from(plan.resamples) <= MOST_DRAWS
    }

    pub fn new(clusters: usize, plan: Resampling) -> Self {
        Self(parallel::map(&Vec::from_iter(0..plan.resamples), |&resample| {
            let (mut random, mut counts) = (Random::new(plan.seed, resample.into()), vec![0_u8; clusters]);
            let draws = if progress::within(0.0) { clusters } else { 0 };
            for left in (1..draws + 1).rev().step_by(2) {
                let [one, other] = random.two_below(clusters as u32);
                counts[one] = counts[one].wrapping_add(1);
                counts[other] = counts[other].wrapping_add(u8::from(left > 1));
            }
            counts
        }))
    }

    /// Visits the columns' totals in each resample. A column has an amount for each cluster.
    pub fn totals(&self, columns: &[Vec<f64>], mut visit: impl FnMut(&[f64])) {
        let columns = Vec::from_iter(columns.iter().map(|column| (column, Rounded::new(column))));
        let mut totals = Vec::new();
        for (resample, counts) in self.0.iter().enumerate() {
            if resample % 64 == 0 && !progress::within(resample as f64 / self.0.len() as f64) {
                break;
            }
            totals.clear();
            totals.extend(columns.iter().map(|(column, rounded)| match rounded {
                Some(rounded) => rounded.resampled(counts),
                None => column.iter().zip(counts).map(|(amount, &count)| amount * f64::from(count)).sum(),
            }));
            visit(&totals);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_cluster_leaves_the_small_ones_exact() {
        let column = Vec::from_iter((0..301).map(|at| if at == 0 { 160_000.0 } else { f64::from(at % 2) }));
        let shared = SharedResamples::new(column.len(), Resampling { resamples: 20, seed: 0 });
        let mut drawn = shared.0.iter();
        shared.totals(&[column], |totals| {
            let counts = drawn.next().unwrap();
            let odd: u32 = counts.iter().skip(1).step_by(2).map(|&count| u32::from(count)).sum();
            assert_eq!(totals[0], f64::from(160_000 * u32::from(counts[0]) + odd));
        });
    }

    #[test]
    fn totals_are_the_sums_over_the_clusters_drawn() {
        for seed in 0..12 {
            let mut random = Random::new(seed, u64::MAX);
            let clusters = 2 + random.below(3 * BLOCK);
            let mut column = |draw: fn(&mut Random) -> f64| Vec::from_iter((0..clusters).map(|_| draw(&mut random)));
            let columns = [column(|it| it.below(7) as f64), column(|_| 0.1), column(|it| 4.0 * it.fraction())];
            let shared = SharedResamples::new(clusters, Resampling { resamples: 5, seed });
            let mut drawn = shared.0.iter();
            shared.totals(&columns, |totals| {
                let counts = drawn.next().unwrap();
                assert_eq!(counts.iter().map(|&count| usize::from(count)).sum::<usize>(), clusters);
                let plainly = |at: usize| columns[at].iter().zip(counts).map(|(own, &count)| own * f64::from(count));
                let errors = [0, 1, 2].map(|at| (totals[at] - plainly(at).sum::<f64>()).abs());
                // The last column's total has a standard deviation of 1.15 times the root of the clusters.
                assert!(
                    errors[0] == 0.0 && errors[1] < 1e-9 && errors[2] < 1e-4 * (clusters as f64).sqrt(),
                    "{errors:?}"
                );
            });
            assert!(drawn.next().is_none());
        }
    }
}
