//! Seeded random draws that are the same natively and in Wasm: a named generator, 64-bit integers and `libm`.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each stream is independent of the others, so a resample does not depend on how many came before it.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed_seed = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(mixed_seed ^ stream))
    }

    /// In [0, 1).
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The bias is at most `bound` in 2^64.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

/// Draws how often each group comes up when members are drawn with replacement, as many as there are.
pub struct Multinomial {
    sizes: Vec<usize>,
    total: usize,
    method: Method,
}

enum Method {
    /// One draw per member, with each member's group.
    ByMember(Vec<usize>),
    /// One binomial draw per group, with the logarithms of the factorials. It has the same distribution.
    ByGroup(Vec<f64>),
}

impl Multinomial {
    pub fn new(sizes: Vec<usize>) -> Self {
        // A binomial draw costs about as much as this many plain ones.
        const BREAK_EVEN: usize = 32;
        let total = sizes.iter().sum();
        let method = if sizes.len() * BREAK_EVEN <= total {
            Method::ByGroup((0..=total).map(|number| libm::lgamma(number as f64 + 1.0)).collect())
        } else {
            Method::ByMember(
                sizes.iter().enumerate().flat_map(|(group, &size)| std::iter::repeat_n(group, size)).collect(),
            )
        };
        Self { sizes, total, method }
    }

    pub fn draw(&self, random: &mut Random, counts: &mut [usize]) {
        match &self.method {
            Method::ByMember(groups) => {
                counts.fill(0);
                (0..self.total).for_each(|_| counts[groups[random.below(self.total)]] += 1);
            }
            Method::ByGroup(ln_factorials) => {
                let (mut draws_left, mut members_left) = (self.total, self.total);
                for (count, &size) in counts.iter_mut().zip(&self.sizes) {
                    *count = binomial(draws_left, size as f64 / members_left as f64, ln_factorials, random);
                    draws_left -= *count;
                    members_left -= size;
                }
            }
        }
    }
}

/// Inversion, working outwards from the mode.
fn binomial(trials: usize, chance: f64, ln_factorials: &[f64], random: &mut Random) -> usize {
    if chance >= 1.0 || trials == 0 {
        return trials;
    }
    let mode = (((trials + 1) as f64 * chance) as usize).min(trials);
    let ln_ways = ln_factorials[trials] - ln_factorials[mode] - ln_factorials[trials - mode];
    let at_mode = libm::exp(ln_ways + mode as f64 * libm::log(chance) + (trials - mode) as f64 * libm::log1p(-chance));
    let odds = chance / (1.0 - chance);
    let mut left = random.fraction() - at_mode;
    let (mut low, mut high, mut at_low, mut at_high) = (mode, mode, at_mode, at_mode);
    while left >= 0.0 && (low > 0 || high < trials) {
        if high < trials {
            at_high *= odds * (trials - high) as f64 / (high + 1) as f64;
            high += 1;
            left -= at_high;
            if left < 0.0 {
                return high;
            }
        }
        if low > 0 {
            at_low *= low as f64 / (odds * (trials - low + 1) as f64);
            low -= 1;
            left -= at_low;
            if left < 0.0 {
                return low;
            }
        }
    }
    mode
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_methods_have_the_multinomial_mean_and_variance() {
        const DRAWS: u64 = 20_000;
        for sizes in [vec![1, 39, 160], vec![1, 3, 6]] {
            let multinomial = Multinomial::new(sizes.clone());
            assert_eq!(matches!(multinomial.method, Method::ByGroup(_)), multinomial.total == 200);
            let (mut sums, mut squares, mut counts) = ([0.0; 3], [0.0; 3], [0; 3]);
            for stream in 0..DRAWS {
                multinomial.draw(&mut Random::new(7, stream), &mut counts);
                assert_eq!(counts.iter().sum::<usize>(), multinomial.total);
                for group in 0..3 {
                    let deviation = counts[group] as f64 - sizes[group] as f64;
                    sums[group] += deviation;
                    squares[group] += deviation * deviation;
                }
            }
            for group in 0..3 {
                let variance = sizes[group] as f64 * (1.0 - sizes[group] as f64 / multinomial.total as f64);
                assert!((sums[group] / DRAWS as f64).abs() < 4.0 * (variance / DRAWS as f64).sqrt(), "{sizes:?}");
                assert!((squares[group] / DRAWS as f64 / variance - 1.0).abs() < 0.05, "{sizes:?}");
            }
        }
    }
}
