//! How well confidence tells right answers from wrong ones, from the answers at each level of confidence.

pub const BINS: usize = 10;

/// The levels of confidence in ascending order, and how many answers at each are wrong and right.
#[derive(Clone, Copy)]
pub struct Levels<'a> {
    pub levels: &'a [f64],
    pub counts: &'a [[f64; 2]],
}

/// The answers in a tenth of the range of confidence.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bin {
    pub answers: f64,
    pub right: f64,
    /// Summed.
    pub confidence: f64,
}

/// A bin holds its upper edge, as in Guo et al. (2017) and scikit-learn.
fn bin_of(level: f64) -> usize {
    (((level - 1e-12) * BINS as f64) as usize).min(BINS - 1)
}

impl Levels<'_> {
    fn totals(self) -> [f64; 2] {
        self.counts.iter().fold([0.0; 2], |[wrong, right], own| [wrong + own[0], right + own[1]])
    }

    pub fn bins(self) -> [Bin; BINS] {
        let mut bins = [Bin::default(); BINS];
        for (&level, [wrong, right]) in self.levels.iter().zip(self.counts) {
            let bin = &mut bins[bin_of(level)];
            bin.answers += wrong + right;
            bin.right += right;
            bin.confidence += level * (wrong + right);
        }
        bins
    }

    /// The expected calibration error.
    pub fn ece(self) -> f64 {
        let bins = self.bins();
        let gaps: f64 = bins.iter().map(|bin| (bin.right - bin.confidence).abs()).sum();
        gaps / bins.iter().map(|bin| bin.answers).sum::<f64>()
    }

    /// How much one more wrong or right answer at each level would change it.
    pub fn ece_slopes(self) -> Vec<[f64; 2]> {
        let (bins, ece, answers) = (self.bins(), self.ece(), self.totals().iter().sum::<f64>());
        let slopes = |&level: &f64| {
            let bin = bins[bin_of(level)];
            [0.0, 1.0].map(|right| ((bin.right - bin.confidence).signum() * (right - level) - ece) / answers)
        };
        self.levels.iter().map(slopes).collect()
    }

    /// The chance that a right answer is more confident than a wrong one. A tie counts half.
    pub fn auroc(self) -> f64 {
        let (mut wrong_below, mut all_right, mut pairs) = (0.0, 0.0, 0.0);
        for [wrong, right] in self.counts {
            pairs += right * (wrong_below + wrong / 2.0);
            wrong_below += wrong;
            all_right += right;
        }
        pairs / (wrong_below * all_right)
    }

    /// These are DeLong's components.
    pub fn auroc_slopes(self) -> Vec<[f64; 2]> {
        let (auroc, [all_wrong, all_right]) = (self.auroc(), self.totals());
        let slopes = self.counts.iter().scan([0.0; 2], |below, [wrong, right]| {
            let [wrong_below, right_below] = std::mem::replace(below, [below[0] + wrong, below[1] + right]);
            let outranked = 1.0 - (right_below + right / 2.0) / all_right;
            let outranking = (wrong_below + wrong / 2.0) / all_wrong;
            Some([(outranked - auroc) / all_wrong, (outranking - auroc) / all_right])
        });
        slopes.collect()
    }

    /// The accuracy of the most confident share of the answers. Answers that tie at the cut each count in part.
    pub fn accuracy_of_surest(self, share: f64) -> f64 {
        let kept = share * self.totals().iter().sum::<f64>();
        let (mut left, mut hits) = (kept, 0.0);
        for [wrong, right] in self.counts.iter().rev().filter(|[wrong, right]| wrong + right > 0.0) {
            let taken = left.min(wrong + right);
            hits += taken * right / (wrong + right);
            left -= taken;
        }
        hits / kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn the_slopes_are_the_derivatives() {
        for seed in 0..20 {
            let mut random = Random::new(seed, 0);
            let levels = Vec::from_iter((0..30).map(|at| (f64::from(at) + random.fraction()) / 30.0));
            let counts = Vec::from_iter(levels.iter().map(|_| [0; 2].map(|_| 1.0 + random.below(5) as f64)));
            let whole = Levels { levels: &levels, counts: &counts };
            for (level, side) in (0..60).map(|at| (at / 2, at % 2)) {
                let mut more = counts.clone();
                more[level][side] += 1e-6;
                let more = Levels { levels: &levels, counts: &more };
                assert!(((more.ece() - whole.ece()) / 1e-6 - whole.ece_slopes()[level][side]).abs() < 1e-7);
                assert!(((more.auroc() - whole.auroc()) / 1e-6 - whole.auroc_slopes()[level][side]).abs() < 1e-7);
            }
        }
    }
}
