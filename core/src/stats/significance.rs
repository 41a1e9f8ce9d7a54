//! The paired test between two runs, and the correction for many pairs.

use std::f64::consts::TAU;

use super::SIGNIFICANCE_LEVEL;

/// Differences are rounded to so many steps, the finest that is quick enough. Each has many divisors, so that
/// differences of whole claims stay exact.
const RESOLUTIONS: [usize; 4] = [55_440, 5040, 720, 72];
/// A bound on the additions in one test.
const MOST_WORK: f64 = 2e7;
/// With this many clusters there are few sizes, and a Fourier transform is far quicker than adding up every chance.
const FEWEST_FOR_FOURIER: usize = 170;
const FOURIER_ERROR: f64 = 1e-5;

/// The two-sided p-value of the sign-flip test: if two runs are equally good, each cluster's difference could as well
/// have had the other sign. `differences` pairs each with its number of clusters.
///
/// It is exact up to about 500 clusters that differ, and is then McNemar's exact test if all differ by as much.
/// Beyond that, it is the normal tail with a continuity correction.
pub fn sign_flip(differences: &[(f64, usize)]) -> f64 {
    Rounded::new(differences).p_value()
}

/// Whether [`sign_flip`] is under 0.05. Most pairs are settled without it: a sum with random signs reaches one standard
/// deviation at least 3 times in 16, and has at most 3.2 times the normal tail (Bentkus and Dzindzalieta, 2015).
pub fn is_significant(differences: &[(f64, usize)]) -> bool {
    let moment = |term: fn(f64) -> f64| differences.iter().map(|&(own, count)| term(own) * count as f64).sum::<f64>();
    let z = moment(|own| own).abs() / moment(|own| own * own).sqrt();
    // The margins allow for the test's rounding.
    z > 2.7 || z > 0.95 && Rounded::new(differences).is_significant()
}

/// Differences as whole numbers of steps.
struct Rounded {
    /// Each with its number of clusters.
    sizes: Vec<(f64, usize)>,
    gains: f64,
    losses: f64,
    /// Whether they are few enough for the exact test.
    is_exact: bool,
}

impl Rounded {
    fn new(differences: &[(f64, usize)]) -> Self {
        let differing = || differences.iter().filter(|(difference, _)| *difference != 0.0);
        let clusters = differing().map(|&(_, clusters)| clusters as f64).sum::<f64>();
        let largest = differing().map(|(difference, _)| difference.abs()).fold(0.0, f64::max);
        let exact = RESOLUTIONS.into_iter().find(|&steps| clusters * clusters * steps as f64 <= MOST_WORK);
        // Rounding ignores the signs, so the test stays exact for the rounded differences.
        let in_steps = |difference: f64| (difference.abs() / largest * exact.unwrap_or(RESOLUTIONS[0]) as f64).round();
        let mut sizes = Vec::from_iter(differing().map(|&(own, clusters)| (in_steps(own), clusters)));
        let common = sizes.iter().try_fold(0, |step, own| Some(gcd(step, own.0 as usize)).filter(|&step| step != 1));
        sizes.iter_mut().for_each(|own| own.0 /= common.unwrap_or(1).max(1) as f64);
        let [gains, losses] = [1.0, -1.0].map(|sign| {
            let of_sign = sizes.iter().zip(differing()).filter(|(_, (difference, _))| difference * sign > 0.0);
            of_sign.map(|(&(size, clusters), _)| size * clusters as f64).sum::<f64>()
        });
        Self { sizes, gains, losses, is_exact: exact.is_some() }
    }

    fn variance(&self) -> f64 {
        self.sizes.iter().map(|&(size, clusters)| size * size * clusters as f64).sum()
    }

    fn is_significant(&self) -> bool {
        let clusters: usize = self.sizes.iter().map(|&(_, clusters)| clusters).sum();
        let estimate = (self.is_exact && clusters >= FEWEST_FOR_FOURIER).then(|| self.p_by_fourier());
        let settled = estimate.filter(|p| (p - SIGNIFICANCE_LEVEL).abs() > FOURIER_ERROR);
        settled.unwrap_or_else(|| self.p_value()) < SIGNIFICANCE_LEVEL
    }

    /// The exact p-value to within [`FOURIER_ERROR`], from the sum's characteristic function.
    fn p_by_fourier(&self) -> f64 {
        let mut clusters = vec![0; self.sizes.iter().map(|own| own.0 as usize + 1).max().unwrap_or(0)];
        self.sizes.iter().for_each(|&(size, count)| clusters[size as usize] += count as u32);
        let sizes = Vec::from_iter(clusters.into_iter().enumerate().skip(1).filter(|&(_, count)| count > 0));
        // The transform adds up sums that are a period apart. By Hoeffding's bound, 6 in 10 million lie that far out.
        let lead = (self.gains - self.losses).abs();
        let period = (lead + 5.5 * self.variance().sqrt()) as usize | 1;
        let angle = |step: usize| TAU * step as f64 / period as f64;
        let half = Vec::from_iter((0..=period / 2).map(|step| libm::cos(angle(step))));
        let term = |frequency: usize| {
            let product = sizes.iter().try_fold(1.0, |product: f64, &(size, count)| {
                let step = size * frequency % period;
                Some(product * power(half[step.min(period - step)], count)).filter(|own| own.abs() > 1e-9)
            })?;
            Some(product * libm::sin((lead - 0.5) * angle(frequency)) / libm::sin(angle(frequency) / 2.0))
        };
        1.0 - (2.0 * lead - 1.0 + 2.0 * (1..=period / 2).filter_map(term).sum::<f64>()).max(0.0) / period as f64
    }

    fn p_value(&self) -> f64 {
        let Self { gains, losses, .. } = *self;
        if !self.is_exact {
            return libm::erfc(((gains - losses).abs() - 1.0).max(0.0) / (2.0 * self.variance()).sqrt());
        }
        // The chance of each sum of the sizes that come up positive, as far as the smaller side's.
        let most = gains.min(losses) as usize;
        let (mut chances, mut next) = (vec![1.0], Vec::new());
        for size in self.sizes.iter().flat_map(|&(size, clusters)| std::iter::repeat_n(size as usize, clusters)) {
            chances.resize((chances.len() + size).min(most + 1), 0.0);
            let (low, high) = chances.split_at(size.min(chances.len()));
            next.clear();
            next.extend(low.iter().map(|own| own / 2.0));
            next.extend(high.iter().zip(&chances).map(|(own, without)| (own + without) / 2.0));
            std::mem::swap(&mut chances, &mut next);
        }
        (2.0 * chances.iter().sum::<f64>()).min(1.0)
    }
}

fn power(base: f64, exponent: u32) -> f64 {
    let bits = (0..u32::BITS - exponent.leading_zeros()).rev();
    bits.fold(1.0, |power, bit| power * power * if exponent >> bit & 1 == 1 { base } else { 1.0 })
}

fn gcd(one: usize, other: usize) -> usize {
    if other == 0 { one } else { gcd(other, one % other) }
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
    use crate::base::random::Random;

    #[test]
    fn the_test_counts_the_patterns_of_signs_that_are_as_extreme() {
        for seed in 0..200 {
            let mut random = Random::new(seed, 0);
            let differences = Vec::from_iter((0..random.below(11)).map(|_| random.below(19) as i64 - 9));
            let observed = differences.iter().sum::<i64>().abs();
            let flipped = |signs: u32| {
                differences
                    .iter()
                    .enumerate()
                    .map(|(at, own)| if signs >> at & 1 == 1 { -own } else { *own })
                    .sum::<i64>()
            };
            let patterns = 1 << differences.len();
            let expected =
                (0..patterns).filter(|&signs| flipped(signs).abs() >= observed).count() as f64 / f64::from(patterns);
            let p = sign_flip(&Vec::from_iter(differences.iter().map(|&own| (own as f64 / 7.0, 1))));
            assert!((p - expected).abs() < 1e-12, "{differences:?}: {p}, not {expected}");
        }
    }

    #[test]
    fn the_quick_decision_is_the_tests() {
        let mut clear = 0;
        for seed in 0..600 {
            let mut random = Random::new(seed, 1);
            let (clusters, lead) = (random.below(120), random.below(3) as f64);
            let differences = Vec::from_iter((0..clusters).map(|_| (random.below(13) as f64 - 6.0 + lead, 1)));
            assert_eq!(is_significant(&differences), sign_flip(&differences) < 0.05, "{differences:?}");
            clear += usize::from(is_significant(&differences));
        }
        assert!((100..500).contains(&clear));
    }

    #[test]
    fn the_fourier_transform_gives_the_exact_p_value() {
        for seed in 0..60 {
            let mut random = Random::new(seed, 2);
            let (clusters, most) = (FEWEST_FOR_FOURIER + random.below(100), [1, 2, 5, 40][seed as usize % 4]);
            let mut difference = || (1 + random.below(most)) as f64 * if random.below(25) < 14 { 1.0 } else { -1.0 };
            let mut differences = Vec::from_iter((0..clusters).map(|_| (difference(), 1)));
            differences.extend((seed % 3 == 0).then_some((12.0 * most as f64, 2)));
            let (p, estimate) = (sign_flip(&differences), Rounded::new(&differences).p_by_fourier());
            assert!((estimate - p).abs() < FOURIER_ERROR / 10.0, "seed {seed}: {estimate}, not {p}");
            assert_eq!(is_significant(&differences), p < 0.05, "seed {seed}");
        }
    }

    #[test]
    fn holm_steps_down_and_never_falls() {
        // Sorted, the p-values are multiplied by 4, 3, 2 and 1; the last is raised to the one before it.
        let corrected = holm(&[Some(0.04), None, Some(0.005), Some(0.03), Some(0.01)]);
        assert_eq!(corrected, [Some(0.06), None, Some(0.02), Some(0.06), Some(0.03)]);
    }
}
