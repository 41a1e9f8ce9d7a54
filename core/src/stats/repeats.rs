//! The uncertainty of a mean over repeated runs, and of a difference between two such means.
//!
//! Claims and repeats are crossed random effects, as cases and readers are for Obuchowski and Rockette (1995). The part
//! of the variance that repeats share is known well from many clusters. The rest is known only from a few repeats.

use super::SIGNIFICANCE_LEVEL;
use super::distributions::{crossing, normal_tail, student_tail};

/// A normal deviate exceeds the critical value of this two-sided level 20% of the time, which gives 80% power.
const POWER_LEVEL: f64 = 0.4;
/// A smaller variance is rounding error.
const NEGLIGIBLE: f64 = 1e-16;

/// For each kind of cluster, what it adds to each run's value to first order, and how many clusters are of that kind.
pub struct Influences(pub Vec<(Vec<f64>, usize)>);

impl Influences {
    /// The cluster-robust variance of a weighted sum of the runs' values. Each run's influences add up to zero.
    fn variance(&self, combine: impl Fn(&[f64]) -> f64) -> f64 {
        let clusters = self.0.iter().map(|&(_, count)| count as f64).sum::<f64>();
        let squares = self.0.iter().map(|(runs, count)| (combine(runs), *count as f64));
        let sum: f64 = squares.map(|(influence, count)| influence * influence * count).sum();
        if clusters > 1.0 { sum * clusters / (clusters - 1.0) } else { 0.0 }
    }

    /// That of a single run, on average over the runs from `first` on.
    pub fn variance_of_one(&self, first: usize, runs: usize) -> f64 {
        (first..first + runs).map(|run| self.variance(|all| all[run])).sum::<f64>() / runs as f64
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// With n - 1. Nothing for a single value.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let (centre, degrees) = (mean(values), values.len().checked_sub(1).filter(|&degrees| degrees > 0)?);
    Some((values.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>() / degrees as f64).sqrt())
}

/// What the repeats of one system add to the variance of its mean.
#[derive(Debug, Clone, Copy)]
struct Repeats {
    /// From the spread of their values.
    observed: f64,
    /// The least that it can be: what answers that differ by chance, claim by claim, would give.
    noise: f64,
    degrees: f64,
}

#[derive(Debug, Clone)]
pub struct Uncertainty {
    /// The variance from the choice of claims, which more repeats would not lessen.
    of_claims: f64,
    repeats: Vec<Repeats>,
}

impl Uncertainty {
    /// Of one system's mean, or of the first's minus the second's. `systems` holds the values of each one's repeats, in
    /// the order of the influences.
    pub fn new(influences: &Influences, systems: &[&[f64]]) -> Self {
        let split = systems[0].len();
        let second = |all: &[f64]| if systems.len() > 1 { mean(&all[split..]) } else { 0.0 };
        let of_mean = influences.variance(|all| mean(&all[..split]) - second(all));
        let of_system = |(values, first): (&&[f64], usize)| {
            let (sd, runs) = (standard_deviation(values)?, values.len());
            let shared = influences.variance(|all| mean(&all[first..first + runs]));
            let degrees = (runs - 1) as f64;
            let noise = ((influences.variance_of_one(first, runs) - shared) / degrees).max(0.0);
            Some(Repeats { observed: sd * sd / runs as f64, noise, degrees })
        };
        let repeats = Vec::from_iter(systems.iter().zip([0, split]).filter_map(of_system));
        Self { of_claims: (of_mean - repeats.iter().map(|own| own.noise).sum::<f64>()).max(0.0), repeats }
    }

    /// Of a difference between two single runs, from what each cluster adds to it.
    pub fn of_single_runs(influences: impl Iterator<Item = f64>, clusters: usize) -> Self {
        let squares: f64 = influences.map(|own| own * own).sum();
        Self { of_claims: squares * clusters as f64 / (clusters.max(2) - 1) as f64, repeats: Vec::new() }
    }

    pub fn is_zero(&self) -> bool {
        self.of_claims + self.noise() + self.observed().0 < NEGLIGIBLE
    }

    fn noise(&self) -> f64 {
        self.repeats.iter().map(|own| own.noise).sum()
    }

    /// The variance, and its degrees of freedom. Welch's alone give over 5% false alarms with two or three repeats, so
    /// this takes their geometric mean with the fewest that either system has.
    fn observed(&self) -> (f64, f64) {
        let fewest = self.varying().map(|own| own.degrees).fold(self.welch_degrees(), f64::min);
        (self.varying().map(|own| own.observed).sum(), (self.welch_degrees() * fewest).sqrt())
    }

    fn varying(&self) -> impl Iterator<Item = &Repeats> {
        self.repeats.iter().filter(|own| own.observed.max(own.noise) >= NEGLIGIBLE)
    }

    fn welch_degrees(&self) -> f64 {
        let expected: f64 = self.varying().map(|own| own.observed.max(own.noise)).sum();
        let shares = self.varying().map(|own| (own.observed.max(own.noise) / expected, own.degrees));
        1.0 / shares.map(|(share, degrees)| share * share / degrees).sum::<f64>()
    }

    /// What the repeats add to a margin at this two-sided level. They may agree by luck, so noise is the least.
    fn margin_of_repeats(&self, level: f64) -> f64 {
        let (variance, degrees) = self.observed();
        let observed =
            if variance > 0.0 { crossing(|t| student_tail(t, degrees), level) * variance.sqrt() } else { 0.0 };
        observed.max(crossing(normal_tail, level) * self.noise().sqrt())
    }

    /// Half the width of an interval. Each part has its own critical value, as in Banerjee's for two means.
    pub fn margin(&self, level: f64) -> f64 {
        libm::hypot(crossing(normal_tail, level) * self.of_claims.sqrt(), self.margin_of_repeats(level))
    }

    /// The level at which the interval around this difference just reaches zero.
    pub fn p_value(&self, difference: f64) -> f64 {
        if difference.abs() < 1e-12 {
            return 1.0;
        }
        let by_noise = normal_tail(difference.abs() / (self.of_claims + self.noise()).sqrt());
        let (variance, degrees) = self.observed();
        let negative_margin = |t: f64| {
            let z = crossing(normal_tail, student_tail(t, degrees));
            -(z * z * self.of_claims + t * t * variance).sqrt()
        };
        if variance > 0.0 {
            student_tail(crossing(negative_margin, -difference.abs()), degrees).max(by_noise)
        } else {
            by_noise
        }
    }

    /// The difference that a test at this level finds 80% of the time. For single runs at 0.05, that is 2.8 standard
    /// errors (Miller, 2024).
    pub fn detectable(&self, level: f64) -> f64 {
        self.detectable_with(1.0, level)
    }

    /// With so many times the claims. They lessen the noise, but not how much whole repeats differ.
    fn detectable_with(&self, factor: f64, level: f64) -> f64 {
        // The standard deviation of a few repeats is too small on average, by the factor c4.
        let c4 = 1.0 / (1.0 + 0.25 / self.welch_degrees());
        let expected = |&Repeats { observed, noise, degrees }: &Repeats| Repeats {
            observed: (observed - noise).max(0.0) / (c4 * c4) + noise / factor,
            noise: noise / factor,
            degrees,
        };
        let expected =
            Self { of_claims: self.of_claims / factor, repeats: self.repeats.iter().map(expected).collect() };
        expected.margin(level) + expected.margin(POWER_LEVEL)
    }

    /// How many times the claims it would take to detect this difference. Nothing if the repeats would still hide it.
    pub fn growth_to_detect(&self, difference: f64, level: f64) -> Option<f64> {
        let (difference, detectable) = (difference.abs(), |factor| self.detectable_with(factor, level));
        if self.repeats.is_empty() {
            let ratio = detectable(1.0) / difference;
            return Some(ratio * ratio);
        }
        (detectable(1e9) < difference).then(|| crossing(detectable, difference))
    }

    /// A 95% interval around the mean of repeats, whose own intervals reach `reaches` below and above on average. Those
    /// keep the skew of a share near 0 or 1, and are narrowed to the part that repeats share.
    pub fn around(&self, mean: f64, reaches: [f64; 2], variance_of_one: f64) -> [f64; 2] {
        let shared = if variance_of_one >= NEGLIGIBLE { (self.of_claims / variance_of_one).sqrt() } else { 1.0 };
        let of_repeats = self.margin_of_repeats(SIGNIFICANCE_LEVEL);
        let [below, above] = reaches.map(|reach| libm::hypot(reach * shared, of_repeats));
        [mean - below, mean + above]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Miller's worked example: a variance of 1/9 for each question, and a difference of 0.03.
    #[test]
    fn the_sample_size_is_millers() {
        let uncertainty = Uncertainty { of_claims: 1.0 / 9.0 / 100.0, repeats: Vec::new() };
        assert_eq!(uncertainty.growth_to_detect(0.03, 0.05).map(|growth| (100.0 * growth).round()), Some(969.0));
    }

    #[test]
    fn p_is_the_level_at_which_the_margin_equals_the_difference() {
        let repeats = vec![
            Repeats { noise: 0.2, observed: 0.7, degrees: 2.0 },
            Repeats { noise: 0.1, observed: 0.05, degrees: 4.0 },
        ];
        let uncertainty = Uncertainty { of_claims: 0.4, repeats };
        for level in [0.9, 0.05, 1e-4] {
            assert!((uncertainty.p_value(uncertainty.margin(level)) / level - 1.0).abs() < 1e-9);
        }
    }
}
