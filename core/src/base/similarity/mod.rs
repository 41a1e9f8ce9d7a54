//! Internal. Finds texts that say nearly the same.
//!
//! Likeness is the Jaccard index of two texts' words and pairs of neighbouring words. Candidates come from a prefix
//! filter: two texts that are alike enough share one of their rarest features.

mod differences;
pub(crate) mod ranks;
pub(crate) mod words;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::lists::Lists;
use ranks::Ranks;
use words::{Word, mix};

pub const DEFAULT_THRESHOLD: f64 = 0.6;
/// Texts from one template all share their features, so each text meets only the latest few that share one.
const MOST_PER_FEATURE: usize = 8;
const MOST_CANDIDATES: usize = 24;
const NO_TEXT: u32 = u32::MAX;

/// Pairs of positions, the lower first and in ascending order: just enough to connect each group of near-duplicates.
///
/// `threshold` is the least likeness, up to 1 for the same words in the same order. Whatever it is, texts are different
/// claims if they differ in a number or a negation, or if one has a word or name in the place of another.
pub fn near_duplicates(texts: &[&str], threshold: f64) -> Vec<[usize; 2]> {
    let features: Lists<u64> = texts.iter().map(|text| features(text, &words::split(text))).collect();
    let (ranks, sketches) = (Ranks::of(&features), Vec::from_iter(features.iter().map(Sketch::of)));
    let (mut groups, mut pairs) = (Groups::new(texts.len()), Vec::new());
    // By rank, the latest texts that have it among their rarest.
    let (mut first_copy, mut latest) =
        (ByHash::<usize>::default(), vec![[NO_TEXT; MOST_PER_FEATURE]; ranks.holders.len()]);
    for (later, own) in features.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        let copy = *first_copy.entry(own.iter().fold(0, |hash, &feature| mix(hash, feature))).or_insert(later);
        let mut candidates = Vec::from_iter((copy != later).then_some(copy));
        if copy == later {
            for rank in rarest(&ranks.of_texts[later], &ranks.holders, threshold) {
                let latest = &mut latest[rank as usize];
                for earlier in latest.iter().take_while(|&&text| text != NO_TEXT).map(|&text| text as usize) {
                    if candidates.len() < MOST_CANDIDATES && !candidates.contains(&earlier) {
                        candidates.push(earlier);
                    }
                }
                latest.copy_within(..MOST_PER_FEATURE - 1, 1);
                latest[0] = later as u32;
            }
        }
        candidates.retain(|&earlier| sketches[earlier].highest_jaccard(sketches[later]) >= threshold);
        for earlier in candidates {
            if groups.of(earlier) != groups.of(later)
                && jaccard(&features[earlier], own) >= threshold
                && !differences::has_substitution(&words::split(texts[earlier]), &words::split(texts[later]))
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

/// The ranks of the features of which any near-duplicate has one among its own rarest, without those that no other
/// text has.
fn rarest(ranks: &[u32], holders: &[u32], threshold: f64) -> impl Iterator<Item = u32> + use<> {
    // The features are sorted, so their places settle ties in the same way in every text.
    let mut ranked =
        Vec::from_iter(ranks.iter().zip(0_u32..).map(|(&rank, place)| (holders[rank as usize], place, rank)));
    ranked.sort_unstable();
    ranked.truncate(((1.0 - threshold) * ranks.len() as f64 + 1e-9) as usize + 1);
    ranked.into_iter().map(|(.., rank)| rank).filter(|&rank| rank > 0)
}

/// Each feature sets one bit. That rules out most candidates without fetching their features from memory.
#[derive(Clone, Copy)]
struct Sketch {
    bits: [u64; 2],
    features: u32,
}

impl Sketch {
    fn of(features: &[u64]) -> Self {
        let mut bits = [0; 2];
        features.iter().for_each(|feature| bits[(feature >> 6 & 1) as usize] |= 1 << (feature & 63));
        Self { bits, features: features.len() as u32 }
    }

    /// A bit that only one has stands for at least one feature that only it has.
    fn highest_jaccard(self, other: Self) -> f64 {
        let unshared = (self.bits[0] ^ other.bits[0]).count_ones() + (self.bits[1] ^ other.bits[1]).count_ones();
        let shared = (self.features + other.features - unshared) / 2;
        f64::from(shared) / f64::from(self.features + other.features - shared)
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn a_sketch_never_understates_the_likeness() {
        for stream in 0..500 {
            let mut random = Random::new(2, stream);
            let mut all = Vec::from_iter((0..1 + random.below(200)).map(|word| mix(stream, word as u64)));
            all.sort_unstable();
            let gaps = 2 + random.below(20);
            let [one, other] = [(); 2]
                .map(|()| Vec::from_iter(all.iter().copied().filter(|&it| it == all[0] || random.below(gaps) > 0)));
            assert!(Sketch::of(&one).highest_jaccard(Sketch::of(&other)) >= jaccard(&one, &other));
        }
    }
}
