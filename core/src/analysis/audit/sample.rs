//! Labelled claims in clusters, on which a rule's accuracy is cross-validated and its strict p-value found.
//!
//! The p-value comes from betting (Shafer, "Testing by betting", 2021). If a feature has nothing to do with the labels,
//! then those within a cluster are exchangeable, and so are those of one claim from each cluster. Each set is thus an
//! urn that is emptied in random order. A gambler who sees the feature and the earlier draws bets on each draw at the
//! urn's own odds, and by Ville's inequality multiplies her money by 1/p with a chance of at most p. That holds at any
//! size and balance, however alike a cluster's labels are, and far out in the tail where permutations cannot reach.

use crate::base::digest;
use crate::base::lists::Lists;
use crate::base::random::Random;

pub const FOLDS: usize = 5;
/// How many claims' worth of doubt the gambler starts with about each value.
const PRIOR_CLAIMS: f64 = 2.0;
/// Rarer values are taken as one.
const MOST_VALUES: usize = 1000;
/// The recall of a smaller class is mostly noise.
const FEWEST_JUDGED: usize = 5;

pub struct Sample {
    /// By claim. The commonest is 0, the next 1, and so on.
    pub labels: Vec<usize>,
    pub shares: Vec<f64>,
    /// How many of the labels, from the commonest, count in balanced accuracy.
    pub judged: usize,
    /// In random order, and so are the claims of each.
    pub clusters: Lists<usize>,
    /// By claim, the fold that its cluster is in.
    pub folds: Vec<usize>,
}

impl Sample {
    /// Nothing unless there are two labels to tell apart, and two clusters to learn from and to test on.
    pub fn new(labels: &[usize], mut clusters: Vec<Vec<usize>>) -> Option<Self> {
        let (labels, counts) = by_frequency(labels);
        let mut random = Random::new(digest::number_of_parts(["audit"]), 0);
        random.shuffle(&mut clusters);
        clusters.iter_mut().for_each(|cluster| random.shuffle(cluster));
        let shares = counts.iter().map(|&count| count as f64 / labels.len() as f64).collect();
        let mut folds = vec![0; labels.len()];
        clusters.iter().enumerate().for_each(|(at, own)| own.iter().for_each(|&claim| folds[claim] = at % FOLDS));
        let clusters = Lists::from_iter(clusters);
        let judged = counts.iter().filter(|&&count| count >= FEWEST_JUDGED).count().max(2);
        (counts.len() > 1 && clusters.len() > 1).then_some(Self { labels, shares, judged, clusters, folds })
    }

    pub fn chance(&self) -> f64 {
        1.0 / self.judged as f64
    }

    pub fn judged_labels(&self) -> Vec<usize> {
        Vec::from_iter(0..self.judged)
    }

    /// The mean of the recalls of the labels `among`.
    pub fn balanced_accuracy(&self, guesses: &[usize], among: &[usize]) -> f64 {
        let mut tallies = vec![[0.0, 0.0]; self.shares.len()];
        for (&label, &guess) in self.labels.iter().zip(guesses) {
            tallies[label] = [tallies[label][0] + f64::from(u8::from(guess == label)), tallies[label][1] + 1.0];
        }
        among.iter().map(|&label| tallies[label][0] / tallies[label][1]).sum::<f64>() / among.len() as f64
    }

    /// The standard error of the balanced accuracy with which a coin tells the smallest class from the others.
    pub fn standard_error(&self) -> f64 {
        let sizes = class_sizes(&self.labels, self.clusters.iter());
        let sizes = || sizes[..self.judged].iter().map(|&(_, effective)| effective);
        let smallest = sizes().fold(f64::MAX, f64::min);
        (1.0 / smallest + 1.0 / (sizes().sum::<f64>() - smallest)).sqrt() / 4.0
    }

    /// Every claim once: the first of each cluster, and then the rest of each.
    pub fn urns(&self) -> Lists<usize> {
        let mut urns = Lists::from_iter([self.clusters.iter().map(|cluster| cluster[0])]);
        let rests = self.clusters.iter().map(|cluster| &cluster[1..]).filter(|rest| !rest.is_empty());
        rests.for_each(|rest| urns.push(rest.iter().copied()));
        urns
    }

    /// For each claim, the label `among` in whose claims its value is commonest, going by the other folds.
    pub fn guesses(&self, values: &[usize], among: &[usize]) -> Vec<usize> {
        let (values, width) = capped(values);
        let classes = self.shares.len();
        let (mut counts, mut totals) = (vec![[0_u32; FOLDS]; width * classes], vec![[0_u32; FOLDS]; classes]);
        for ((value, &label), &fold) in values.iter().zip(&self.labels).zip(&self.folds) {
            counts[value * classes + label][fold] += 1;
            totals[label][fold] += 1;
        }
        let elsewhere = |counts: &[u32; FOLDS], fold: usize| f64::from(counts.iter().sum::<u32>() - counts[fold]);
        let best = |row: &[[u32; FOLDS]]| -> [usize; FOLDS] {
            std::array::from_fn(|fold| {
                let share = |label: usize| elsewhere(&row[label], fold) / elsewhere(&totals[label], fold).max(1.0);
                among.iter().copied().rev().max_by(|&one, &other| share(one).total_cmp(&share(other))).unwrap_or(0)
            })
        };
        let best: Vec<[usize; FOLDS]> = counts.chunks(classes).map(best).collect();
        values.iter().zip(&self.folds).map(|(&value, &fold)| best[value][fold]).collect()
    }

    /// A claim's value may depend on the labels of the claims before it in `urns`, but on no other.
    pub fn p_value(&self, urns: &Lists<usize>, values: &[usize]) -> f64 {
        let classes = self.shares.len();
        let width = values.iter().max().map_or(0, |most| most + 1);
        // Numbering by frequency looks ahead, which only values that owe nothing to the labels may do.
        let renumbered = (width > MOST_VALUES).then(|| capped(values));
        let (values, width) = renumbered.as_ref().map_or((values, width), |(values, width)| (values, *width));
        // The urns are in random order, so what they look up is kept small enough to stay in the cache.
        let claims =
            Vec::from_iter(values.iter().zip(&self.labels).map(|(&value, &label)| [value as u16, label as u16]));
        let (mut seen, mut left) = (vec![PRIOR_CLAIMS; width * classes], vec![0.0; classes]);
        let (mut ln_money, mut ln_most) = (0.0, 0.0_f64);
        for urn in urns.map(|&claim| claims[claim]).iter() {
            urn.iter().for_each(|&[_, label]| left[usize::from(label)] += 1.0);
            for (drawn, &[value, label]) in urn.iter().enumerate() {
                let (weights, label) = (&mut seen[usize::from(value) * classes..][..classes], usize::from(label));
                let staked: f64 = weights.iter().zip(&left).map(|(weight, left)| weight * left).sum();
                ln_money += libm::log(weights[label] * (urn.len() - drawn) as f64 / staked);
                ln_most = ln_most.max(ln_money);
                weights[label] += 1.0 / self.shares[label];
                left[label] -= 1.0;
            }
        }
        libm::exp(-ln_most)
    }
}

/// By label, its claims and Kish's effective size, by which those that share a cluster count as one.
pub fn class_sizes<'a>(labels: &[usize], clusters: impl Iterator<Item = &'a [usize]>) -> Vec<(usize, f64)> {
    let mut sums = vec![(0, 0.0_f64); labels.iter().max().map_or(0, |most| most + 1)];
    let mut own = Vec::new();
    for cluster in clusters {
        own.clear();
        own.extend(cluster.iter().map(|&claim| labels[claim]));
        own.sort_unstable();
        for same in own.chunk_by(|one, next| one == next) {
            let (claims, squares) = &mut sums[same[0]];
            (*claims, *squares) = (*claims + same.len(), *squares + same.len() as f64 * same.len() as f64);
        }
    }
    sums.into_iter().map(|(claims, squares)| (claims, claims as f64 * claims as f64 / squares.max(1.0))).collect()
}

/// Renumbers values from the commonest to the rarest, and gives their counts in that order.
fn by_frequency(values: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let mut counts = vec![0; values.iter().max().map_or(0, |most| most + 1)];
    values.iter().for_each(|&value| counts[value] += 1);
    let mut order: Vec<usize> = (0..counts.len()).filter(|&value| counts[value] > 0).collect();
    order.sort_by_key(|&value| std::cmp::Reverse(counts[value]));
    let mut ranks = vec![0; counts.len()];
    order.iter().enumerate().for_each(|(rank, &value)| ranks[value] = rank);
    (values.iter().map(|&value| ranks[value]).collect(), order.iter().map(|&value| counts[value]).collect())
}

fn capped(values: &[usize]) -> (Vec<usize>, usize) {
    let (ranks, counts) = by_frequency(values);
    (ranks.into_iter().map(|rank| rank.min(MOST_VALUES - 1)).collect(), counts.len().min(MOST_VALUES))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Half of the clusters share one label and one value, which would fool a test that counts claims.
    #[test]
    fn p_values_are_valid_for_clustered_and_unbalanced_labels() {
        const TRIALS: u64 = 2000;
        let mut below = [0; 2];
        for trial in 0..TRIALS {
            let mut random = Random::new(11, trial);
            let (mut labels, mut values, mut clusters) = (Vec::new(), Vec::new(), Vec::new());
            for _ in 0..2 + random.below(60) {
                let (start, is_alike) = (labels.len(), random.below(2) == 0);
                let shared = (random.below(8).saturating_sub(5), random.below(3));
                for _ in 0..=random.below(12) {
                    let own = (random.below(8).saturating_sub(5), random.below(3));
                    let (label, value) = if is_alike { shared } else { own };
                    labels.push(label);
                    values.push(value);
                }
                clusters.push((start..labels.len()).collect());
            }
            let p = Sample::new(&labels, clusters).map_or(1.0, |sample| sample.p_value(&sample.urns(), &values));
            below = [below[0] + u64::from(p < 0.1), below[1] + u64::from(p < 0.01)];
        }
        assert!(below[0] > 0 && below[0] <= TRIALS / 10 && below[1] <= TRIALS / 100, "{below:?}");
    }
}
