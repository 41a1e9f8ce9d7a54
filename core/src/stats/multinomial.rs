//! Draws a resample as a count for each group of equal members.

use std::sync::OnceLock;

use super::bootstrap::Resampling;
use crate::base::parallel;
use crate::base::random::Random;

/// Draws how often each group comes up when members are drawn with replacement, as many as there are.
pub struct Multinomial {
    total: usize,
    method: Method,
}

enum Method {
    /// One draw per member, with each member's group.
    ByMember { groups: Vec<u32>, sizes: Vec<usize> },
    /// One binomial draw per group, among the members that are left. It has the same distribution.
    ByGroup { groups: Vec<Binomial>, ln_factorials: Vec<f64> },
}

impl Multinomial {
    pub fn new(sizes: Vec<usize>) -> Self {
        // A binomial draw costs about as much as this many plain ones.
        const BREAK_EVEN: usize = 32;
        let total = sizes.iter().sum();
        let method = if sizes.len() * BREAK_EVEN <= total {
            let groups = sizes.iter().scan(total, |left, &size| {
                Some(Binomial::new(size as f64 / std::mem::replace(left, *left - size) as f64))
            });
            let ln_factorials = (0..=total).map(|number| libm::lgamma(number as f64 + 1.0));
            Method::ByGroup { groups: groups.collect(), ln_factorials: ln_factorials.collect() }
        } else {
            let groups = (0..).zip(&sizes).flat_map(|(group, &size)| std::iter::repeat_n(group, size)).collect();
            Method::ByMember { groups, sizes }
        };
        Self { total, method }
    }

    /// The counts in one resample of a plan, which are the same with and without `shared`.
    pub fn resample(&self, plan: Resampling, number: u32, shared: Option<&SharedDraws>, counts: &mut [u32]) {
        let (Method::ByMember { sizes, .. }, Some(shared)) =
            (&self.method, shared.filter(|it| it.fit(self.total, plan)))
        else {
            return self.draw(&mut Random::new(plan.seed, number.into()), counts);
        };
        let (drawn_before, mut start) = (&shared.cumulative()[number as usize], 0);
        for (count, size) in counts.iter_mut().zip(sizes) {
            *count = (drawn_before[start + size] - drawn_before[start]).into();
            start += size;
        }
    }

    pub fn draw(&self, random: &mut Random, counts: &mut [u32]) {
        match &self.method {
            Method::ByMember { groups, .. } => {
                counts.fill(0);
                (0..self.total).for_each(|_| counts[groups[random.below(self.total)] as usize] += 1);
            }
            Method::ByGroup { groups, ln_factorials } => {
                let mut draws_left = self.total as u32;
                for (count, group) in counts.iter_mut().zip(groups) {
                    *count = group.draw(draws_left, ln_factorials, random);
                    draws_left -= *count;
                }
            }
        }
    }
}

/// The members that each resample draws. They do not depend on the groups, so many runs need them only once.
pub struct SharedDraws {
    members: usize,
    plan: Resampling,
    cumulative: OnceLock<Vec<Vec<u16>>>,
}

impl SharedDraws {
    /// Members times resamples, at two bytes each.
    const MOST: u64 = 10_000_000;

    pub fn new(members: usize, plan: Resampling) -> Self {
        Self { members, plan, cumulative: OnceLock::new() }
    }

    fn fit(&self, members: usize, plan: Resampling) -> bool {
        let is_small = members <= u16::MAX.into() && members as u64 * u64::from(plan.resamples) <= Self::MOST;
        is_small && (members, plan) == (self.members, self.plan)
    }

    /// By resample and member, the draws of the members before it.
    fn cumulative(&self) -> &[Vec<u16>] {
        let of_resample = |&number: &u32| {
            let (mut random, mut draws) = (Random::new(self.plan.seed, number.into()), vec![0; self.members + 1]);
            (0..self.members).for_each(|_| draws[1 + random.below(self.members)] += 1);
            (0..self.members).for_each(|member| draws[member + 1] += draws[member]);
            draws
        };
        let all = || parallel::map(&Vec::from_iter(0..self.plan.resamples), of_resample);
        self.cumulative.get_or_init(|| parallel::for_all_jobs(all))
    }
}

struct Binomial {
    chance: f64,
    ln_chance: f64,
    ln_against: f64,
    odds: f64,
}

impl Binomial {
    fn new(chance: f64) -> Self {
        Self { chance, ln_chance: libm::log(chance), ln_against: libm::log1p(-chance), odds: chance / (1.0 - chance) }
    }

    /// Inversion, working outwards from the mode.
    fn draw(&self, trials: u32, ln_factorials: &[f64], random: &mut Random) -> u32 {
        let &Self { chance, ln_chance, ln_against, odds } = self;
        if chance >= 1.0 || trials == 0 {
            return trials;
        }
        let (all, ln_factorial) = (f64::from(trials), |number: u32| ln_factorials[number as usize]);
        let mode = (((all + 1.0) * chance) as u32).min(trials);
        let ln_ways = ln_factorial(trials) - ln_factorial(mode) - ln_factorial(trials - mode);
        let (mut low, mut high) = (f64::from(mode), f64::from(mode));
        let at_mode = libm::exp(ln_ways + low * ln_chance + (all - low) * ln_against);
        let (mut left, mut at_low, mut at_high) = (random.fraction() - at_mode, at_mode, at_mode);
        while left >= 0.0 && (low > 0.0 || high < all) {
            if high < all {
                at_high *= odds * (all - high) / (high + 1.0);
                high += 1.0;
                left -= at_high;
                if left < 0.0 {
                    return high as u32;
                }
            }
            if low > 0.0 {
                at_low *= low / (odds * (all - low + 1.0));
                low -= 1.0;
                left -= at_low;
                if left < 0.0 {
                    return low as u32;
                }
            }
        }
        mode
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_draws_change_no_count() {
        for seed in 0..30 {
            let (mut random, plan) = (Random::new(seed, u64::MAX), Resampling { resamples: 7, seed });
            let sizes = Vec::from_iter((0..1 + random.below(20)).map(|_| 1 + random.below(50)));
            let multinomial = Multinomial::new(sizes.clone());
            let shared = SharedDraws::new(multinomial.total - usize::from(seed % 5 == 0), plan);
            for number in 0..plan.resamples {
                let [mut alone, mut sharing] = [(); 2].map(|()| vec![0; sizes.len()]);
                multinomial.draw(&mut Random::new(seed, number.into()), &mut alone);
                multinomial.resample(plan, number, Some(&shared), &mut sharing);
                assert_eq!(sharing, alone, "{sizes:?}");
            }
        }
    }

    #[test]
    fn both_methods_have_the_multinomial_mean_and_variance() {
        const DRAWS: u64 = 20_000;
        for sizes in [vec![1, 39, 160], vec![1, 3, 6]] {
            let multinomial = Multinomial::new(sizes.clone());
            assert_eq!(matches!(multinomial.method, Method::ByGroup { .. }), multinomial.total == 200);
            let (mut sums, mut squares, mut counts) = ([0.0; 3], [0.0; 3], [0; 3]);
            for stream in 0..DRAWS {
                multinomial.draw(&mut Random::new(7, stream), &mut counts);
                assert_eq!(counts.iter().sum::<u32>() as usize, multinomial.total);
                for group in 0..3 {
                    let deviation = f64::from(counts[group]) - sizes[group] as f64;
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
