//! The test behind warnings: every check's statistic under the true labels and under shuffled ones.
//!
//! A shuffle lets clusters of one size swap their labels, and then mixes each cluster's. So an event keeps two claims
//! of each label, a pair one of each, and copies of a claim one label. The checks share one level, by the least of
//! their p-values in each shuffle (Westfall and Young's minP).

use super::sample::Sample;
use crate::base::digest;
use crate::base::lists::{Lists, grouped_by};
use crate::base::random::Random;

/// The first is the true one.
const LABELLINGS: usize = 1000;
/// A labelling takes one byte of a word, so that one addition counts for eight.
const WORDS: usize = LABELLINGS / 8;
/// Of a larger release, whole clusters are drawn. The strict test sees all of it, and has the power there.
pub const MOST_CLAIMS: usize = 2000;
const MOST_OF_CLUSTER: usize = 200;
const MOST_CLASSES: usize = 12;
/// Added to a count's variance, or a few claims of a rare class would outweigh any real shortcut.
pub const ADDED_VARIANCE: f32 = 1.0;
/// Fewer claims with one value or word can show nothing.
pub const FEWEST_HOLDERS: usize = 3;

/// A statistic under each labelling.
pub type Scores = Vec<f32>;

pub struct Shuffles {
    claims: Vec<usize>,
    /// By class and claim, whether each labelling gives it that class.
    is_of_class: Vec<Vec<[u64; WORDS]>>,
}

impl Shuffles {
    pub fn new(sample: &Sample) -> Self {
        let mut taken = 0;
        let clusters = sample.clusters.iter().map(|own| &own[..own.len().min(MOST_OF_CLUSTER)]).take_while(|own| {
            taken += own.len();
            taken <= MOST_CLAIMS
        });
        let mut clusters = Vec::from_iter(clusters);
        clusters.sort_by_key(|cluster| cluster.len());
        let claims = clusters.concat();
        let mut labels = Vec::from_iter(claims.iter().map(|&claim| sample.labels[claim]));
        // Of two classes, the second's counts follow from the first's.
        let classes = if sample.shares.len() == 2 { 1 } else { sample.judged.min(MOST_CLASSES) };
        let mut is_of_class = vec![vec![[0; WORDS]; claims.len()]; classes];
        let mut random = Random::new(digest::number_of_parts(["audit"]), 1);
        for labelling in 0..LABELLINGS {
            for (at, &label) in labels.iter().enumerate().filter(|(_, label)| **label < classes) {
                is_of_class[label][at][labelling / 8] |= 1 << (labelling % 8 * 8);
            }
            let mut start = 0;
            for alike in clusters.chunk_by(|one, next| one.len() == next.len()) {
                let size = alike[0].len();
                let labels = &mut labels[start..][..size * alike.len()];
                for last in (1..alike.len()).rev() {
                    let other = random.below(last + 1);
                    (0..size).for_each(|at| labels.swap(last * size + at, other * size + at));
                }
                labels.chunks_mut(size).for_each(|cluster| random.shuffle(cluster));
                start += labels.len();
            }
        }
        Self { claims, is_of_class }
    }

    /// Like the root of chi-squared for the table of values and classes. `values` has each claim's.
    pub fn of_values(&self, values: &[usize]) -> Scores {
        let places = Vec::from_iter(0..self.claims.len());
        self.combined(&grouped_by(&places, |at| values[self.claims[at]]), |sum, square| sum + square)
    }

    /// Finds many weak features together. `features` has each claim's, as numbers from 1.
    pub fn of_all_features(&self, features: &Lists<u32>) -> Scores {
        self.combined(&self.holders(features), |sum, square| sum + square)
    }

    /// Finds one strong feature among many.
    pub fn of_best_feature(&self, features: &Lists<u32>) -> Scores {
        self.combined(&self.holders(features), f32::max)
    }

    fn holders(&self, features: &Lists<u32>) -> Lists<usize> {
        let own = |(at, &claim): (usize, &usize)| features[claim].iter().map(move |&feature| (feature, at));
        let mut held = Vec::from_iter(self.claims.iter().enumerate().flat_map(own).filter(|&(feature, _)| feature > 0));
        held.sort_unstable();
        held.chunk_by(|one, next| one.0 == next.0).map(|same| same.iter().map(|&(_, at)| at)).collect()
    }

    /// Combines, for each group and class, the squared z-score of how many of the group have the class.
    fn combined(&self, groups: &Lists<usize>, combine: impl Fn(f32, f32) -> f32) -> Scores {
        let mut scores = vec![0.0; LABELLINGS];
        for rows in &self.is_of_class {
            for group in groups.iter().filter(|group| group.len() >= FEWEST_HOLDERS) {
                let counts = counts(rows, group);
                let (mut sum, mut squares) = (0_u64, 0_u64);
                for &count in &counts {
                    (sum, squares) = (sum + u64::from(count), squares + u64::from(count) * u64::from(count));
                }
                let mean = sum as f32 / LABELLINGS as f32;
                let variance = (squares * LABELLINGS as u64 - sum * sum) as f32 / (LABELLINGS * LABELLINGS) as f32;
                let scale = 1.0 / (variance + ADDED_VARIANCE);
                for (score, &count) in scores.iter_mut().zip(&counts) {
                    let excess = f32::from(count) - mean;
                    *score = combine(*score, excess * excess * scale);
                }
            }
        }
        standardised(scores.into_iter().map(f32::sqrt).collect())
    }
}

fn counts(rows: &[[u64; WORDS]], group: &[usize]) -> [u16; LABELLINGS] {
    let mut counts = [0; LABELLINGS];
    for part in group.chunks(u8::MAX.into()) {
        let mut sums = [0_u64; WORDS];
        for &at in part {
            sums.iter_mut().zip(&rows[at]).for_each(|(sum, word)| *sum += word);
        }
        let bytes = sums.map(u64::to_le_bytes);
        counts.iter_mut().zip(bytes.as_flattened()).for_each(|(count, &byte)| *count += u16::from(byte));
    }
    counts
}

/// Puts rules with few and with many values on one scale. One that shuffles hardly move stays near 0.
fn standardised(scores: Scores) -> Scores {
    let mean = scores.iter().sum::<f32>() / LABELLINGS as f32;
    let variance = scores.iter().map(|score| (score - mean) * (score - mean)).sum::<f32>() / LABELLINGS as f32;
    let deviation = (variance + 0.05).sqrt();
    scores.into_iter().map(|score| (score - mean) / deviation).collect()
}

/// For each check, the share of labellings in which any check stands out as far as this one does in the true one.
pub fn family_wise(checks: &[&Scores]) -> Vec<f64> {
    // The lower, the further out: how many labellings score as high, and then the score, which settles ties.
    let standings = |scores: &&Scores| {
        let mut sorted = scores.to_vec();
        sorted.sort_by(f32::total_cmp);
        Vec::from_iter(scores.iter().map(|&own| (LABELLINGS - sorted.partition_point(|&other| other < own), -own)))
    };
    let standings = Vec::from_iter(checks.iter().map(standings));
    let p = |own: &Vec<(usize, f32)>| {
        let as_far = (0..LABELLINGS).filter(|&labelling| standings.iter().any(|other| other[labelling] <= own[0]));
        as_far.count() as f64 / LABELLINGS as f64
    };
    standings.iter().map(p).collect()
}
