//! 95% intervals from a value's resamples.

/// The 97.5% point of the normal distribution, squared.
const Z_SQUARED: f64 = 3.841_458_820_694_124;
/// Below this a spread is rounding error.
const NEGLIGIBLE: f64 = 1e-12;

/// A value with its 95% interval, from a bootstrap over clusters of claims.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Nothing if it is undefined, as a mean over no answers is.
    pub value: Option<f64>,
    /// The interval's lower end. There is none without resamples, or where they cannot tell the uncertainty.
    pub low: Option<f64>,
    /// The interval's upper end.
    pub high: Option<f64>,
}

pub struct Resampled {
    /// NaN if it is undefined.
    pub value: f64,
    /// Those in which it is defined.
    pub resamples: Vec<f64>,
    /// How many it rests on.
    pub clusters: usize,
}

/// Allows for outcomes that a small class did not happen to show.
#[derive(Debug, Clone, Copy)]
pub struct Smoothing {
    /// The value with one more of each outcome.
    pub value: f64,
    /// The squared effect of each, summed.
    pub variance: f64,
}

impl Estimate {
    pub(crate) fn without_interval(value: Option<f64>) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Resampled {
    pub fn new(value: f64, mut resamples: Vec<f64>, clusters: usize) -> Self {
        // One cluster has a spread that resampling cannot see, however many others there are beside it.
        resamples.retain(|own| own.is_finite() && clusters > 1);
        Self { value, resamples, clusters }
    }

    fn between(&self, ends: Option<[f64; 2]>) -> Estimate {
        // Adding zero turns -0 into 0.
        let value = Some(self.value + 0.0).filter(|value| value.is_finite());
        let ends = value.zip(ends).map(|(value, [low, high])| (low.min(value) + 0.0, high.max(value) + 0.0));
        Estimate { value, low: ends.map(|ends| ends.0), high: ends.map(|ends| ends.1) }
    }

    /// Nothing without resamples.
    fn variance(&self) -> Option<f64> {
        let count = Some(self.resamples.len() as f64).filter(|&count| count > 1.0)?;
        let mean = self.resamples.iter().sum::<f64>() / count;
        let variance = self.resamples.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0);
        Some(if variance.sqrt() < NEGLIGIBLE { 0.0 } else { variance })
    }

    /// For a share: Wilson's interval, at the number of independent claims that would give the resamples' variance
    /// (Korn and Graubard, 1998). Where no cluster differs from another, each counts as one claim.
    pub fn wilson(&self, smoothing: impl FnOnce() -> Smoothing) -> Estimate {
        self.between(self.variance().map(|variance| {
            let size_of = |share: f64, variance: f64| (variance > 0.0).then(|| share * (1.0 - share) / variance);
            let (share, smoothing, clusters) = (self.value, smoothing(), self.clusters as f64);
            let most = size_of(share, variance).unwrap_or(0.0).max(clusters);
            let size = size_of(smoothing.value, variance + smoothing.variance).filter(|&size| size > 0.0);
            let size = size.map_or(clusters, |size| size.min(most));
            wilson(share, size)
        }))
    }

    /// The percentile interval, stretched to hold the value.
    ///
    /// Where no cluster differs from another, a few that were not drawn could still lie anywhere within the `bounds`:
    /// as many as Wilson's interval allows. Without bounds there is then no interval.
    pub fn percentiles(mut self, bounds: Option<[f64; 2]>) -> Estimate {
        let ends = self.variance().and_then(|variance| {
            if variance > 0.0 {
                self.resamples.sort_unstable_by(f64::total_cmp);
                return Some([0.025, 0.975].map(|share| percentile(&self.resamples, share)));
            }
            let unseen = Z_SQUARED / (self.clusters as f64 + Z_SQUARED);
            Some(bounds?.map(|bound| self.value + unseen * (bound - self.value)))
        });
        self.between(ends)
    }
}

/// Wilson's interval for a share of `size` independent trials.
pub fn wilson(share: f64, size: f64) -> [f64; 2] {
    let reach = (Z_SQUARED * (size * share * (1.0 - share) + Z_SQUARED / 4.0)).sqrt();
    [-reach, reach].map(|reach| ((size * share + Z_SQUARED / 2.0 + reach) / (size + Z_SQUARED)).clamp(0.0, 1.0))
}

/// The same for hits among trials that come in clusters, at the number of independent trials that would give the
/// cluster-robust variance. Each item is hits, trials and how many clusters have those. Nothing under two clusters.
pub fn clustered_wilson(clusters: impl Iterator<Item = (f64, f64, usize)> + Clone) -> Option<[f64; 2]> {
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        clusters.clone().map(|(hits, trials, count)| term(hits, trials) * count as f64).sum::<f64>()
    };
    let (all, with_trials) = (sum(&|_, trials| trials), sum(&|_, trials| f64::from(trials > 0.0)));
    let share = sum(&|hits, _| hits) / all;
    let variance = sum(&|hits, trials| (hits - share * trials) * (hits - share * trials)) / (all * all);
    let size = if variance.sqrt() < NEGLIGIBLE { with_trials } else { (share * (1.0 - share) / variance).min(all) };
    (with_trials > 1.0).then(|| wilson(share, size)).map(|[low, high]| [low.min(share), high.max(share)])
}

/// Interpolates between ranks, as NumPy does.
fn percentile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank as usize], sorted[(rank as usize + 1).min(sorted.len() - 1)]);
    below + (above - below) * rank.fract() + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_interpolate() {
        assert_eq!(percentile(&[10.0, 20.0, 30.0, 50.0, 90.0], 0.875), 70.0);
    }
}
