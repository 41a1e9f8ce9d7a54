//! Internal. Finds texts that say nearly the same.
//!
//! Likeness is the Jaccard index of two texts' words and pairs of neighbouring words. Candidates come from a prefix
//! filter: two texts that are alike enough share one of their rarest features.

mod differences;
pub(crate) mod words;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use words::{Word, mix};

pub const DEFAULT_THRESHOLD: f64 = 0.6;
/// Texts from one template all share their features, so each text meets only the latest few that share one.
const MOST_PER_FEATURE: usize = 8;
const MOST_CANDIDATES: usize = 24;

/// Pairs of positions, the lower first and in ascending order: just enough to connect each group of near-duplicates.
///
/// `threshold` is the least likeness, up to 1 for the same words in the same order. Whatever it is, texts are different
/// claims if they differ in a number or a negation, or if one has a word or name in the place of another.
pub fn near_duplicates(texts: &[&str], threshold: f64) -> Vec<[usize; 2]> {
    let words: Vec<Vec<Word>> = texts.iter().map(|text| words::split(text)).collect();
    let features: Vec<Vec<u64>> = texts.iter().zip(&words).map(|(text, words)| features(text, words)).collect();
    let mut frequency: ByHash<u32> = ByHash::default();
    for &feature in features.iter().flatten() {
        *frequency.entry(feature).or_default() += 1;
    }
    let (mut groups, mut pairs) = (Groups::new(texts.len()), Vec::new());
    let (mut first_copy, mut holders) = (ByHash::<usize>::default(), ByHash::<Vec<usize>>::default());
    for (later, own) in features.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        let copy = *first_copy.entry(own.iter().fold(0, |hash, &feature| mix(hash, feature))).or_insert(later);
        let mut candidates = Vec::from_iter((copy != later).then_some(copy));
        if copy == later {
            for feature in rarest(own, &frequency, threshold) {
                let holders = holders.entry(feature).or_default();
                for &earlier in holders.iter().rev().take(MOST_PER_FEATURE) {
                    if candidates.len() < MOST_CANDIDATES && !candidates.contains(&earlier) {
                        candidates.push(earlier);
                    }
                }
                holders.push(later);
            }
        }
        for earlier in candidates {
            if groups.of(earlier) != groups.of(later)
                && jaccard(&features[earlier], own) >= threshold
                && !differences::has_substitution(&words[earlier], &words[later])
            {
                groups.join(earlier, later);
                pairs.push([earlier, later]);
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Sorted and distinct. Each is salted with the text's numbers and negations, so texts that differ there share none.
fn features(text: &str, words: &[Word]) -> Vec<u64> {
    let salt = differences::numbers_and_negations(text, words);
    let single = words.iter().map(|word| word.hash);
    let paired = words.windows(2).map(|pair| mix(pair[0].hash, pair[1].hash));
    let mut features: Vec<u64> = single.chain(paired).map(|feature| mix(salt, feature)).collect();
    features.sort_unstable();
    features.dedup();
    features
}

/// The features of which any near-duplicate has one among its own rarest, without those that no other text has.
fn rarest(features: &[u64], frequency: &ByHash<u32>, threshold: f64) -> Vec<u64> {
    let mut ranked: Vec<(u32, u64)> = features.iter().map(|feature| (frequency[feature], *feature)).collect();
    ranked.sort_unstable();
    ranked.truncate(((1.0 - threshold) * features.len() as f64 + 1e-9) as usize + 1);
    ranked.into_iter().filter(|&(texts, _)| texts > 1).map(|(_, feature)| feature).collect()
}

fn jaccard(one: &[u64], other: &[u64]) -> f64 {
    let (mut a, mut b, mut shared) = (0, 0, 0);
    while a < one.len() && b < other.len() {
        let (x, y) = (one[a], other[b]);
        shared += usize::from(x == y);
        a += usize::from(x <= y);
        b += usize::from(y <= x);
    }
    shared as f64 / (one.len() + other.len() - shared) as f64
}

/// Disjoint sets of positions, each named by its lowest.
pub struct Groups(Vec<usize>);

impl Groups {
    pub fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    pub fn of(&mut self, mut position: usize) -> usize {
        while self.0[position] != position {
            self.0[position] = self.0[self.0[position]];
            position = self.0[position];
        }
        position
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.of(one), self.of(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Each set in ascending order, and the sets in order of their lowest.
    pub fn members(mut self) -> Vec<Vec<usize>> {
        let mut sets = vec![Vec::new(); self.0.len()];
        (0..sets.len()).for_each(|position| sets[self.of(position)].push(position));
        sets.retain(|set| !set.is_empty());
        sets
    }
}

/// A map whose keys are hashes already.
pub(crate) type ByHash<T> = HashMap<u64, T, BuildHasherDefault<Unchanged>>;

#[derive(Default)]
pub(crate) struct Unchanged(u64);

impl Hasher for Unchanged {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| mix(hash, byte.into()));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}
