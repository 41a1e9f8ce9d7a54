//! The single words that lean most to one class.

use super::permutations::{ADDED_VARIANCE, FEWEST_HOLDERS};
use super::sample::Sample;
use crate::base::lists::Lists;
use crate::base::similarity::ranks::Ranks;
use crate::base::similarity::words;

const MOST_NAMED: usize = 5;
/// The z-score that a word needs to be named after the first.
const LEAST_LEAN: f64 = 2.5;

pub struct Vocabulary {
    hashes: Lists<u64>,
    pub ranks: Ranks,
}

impl Vocabulary {
    pub fn new(texts: &[&str]) -> Self {
        let distinct = |text: &&str| {
            let mut hashes = Vec::from_iter(words::split(text).iter().map(|word| word.hash));
            hashes.sort_unstable();
            hashes.dedup();
            hashes
        };
        let hashes = texts.iter().map(distinct).collect();
        Self { ranks: Ranks::of(&hashes), hashes }
    }

    /// The claim's words, sorted.
    pub fn of(&self, claim: usize) -> &[u64] {
        &self.hashes[claim]
    }

    /// How many words are common enough to be tried. They have the ranks from 1.
    pub fn tried(&self) -> usize {
        self.ranks.holders.iter().filter(|&&holders| holders as usize >= FEWEST_HOLDERS).count()
    }

    /// Each word's rank and the label that it leans to, the most telling first.
    pub fn telling(&self, sample: &Sample) -> Vec<(u32, usize)> {
        let tried = self.tried();
        let mut by_label = vec![Vec::new(); sample.shares.len()];
        sample.labels.iter().enumerate().for_each(|(claim, &label)| by_label[label].push(claim));
        let mut best = vec![(0.0_f64, 0); tried + 1];
        for (label, claims) in by_label.iter().enumerate().take(sample.judged) {
            let mut held = Vec::from_iter(claims.iter().flat_map(|&claim| &self.ranks.of_texts[claim]).copied());
            held.retain(|&rank| (1..=tried).contains(&(rank as usize)));
            held.sort_unstable();
            for same in held.chunk_by(|one, next| one == next) {
                let (rank, share) = (same[0] as usize, sample.shares[label]);
                let holders = f64::from(self.ranks.holders[rank]);
                let variance = holders * share * (1.0 - share) * (1.0 - holders / sample.labels.len() as f64);
                let lean = (same.len() as f64 - holders * share) / (variance + f64::from(ADDED_VARIANCE)).sqrt();
                if lean > best[rank].0 {
                    best[rank] = (lean, label);
                }
            }
        }
        let mut leaning = Vec::from_iter((0_u32..).zip(best).filter(|(_, (lean, _))| *lean > 0.0));
        leaning.sort_by(|(_, one), (_, other)| other.0.total_cmp(&one.0));
        let least = leaning.first().map_or(0.0, |(_, (most, _))| LEAST_LEAN.max(most / 2.0).min(*most));
        leaning.retain(|(_, (lean, _))| *lean >= least);
        leaning.into_iter().take(MOST_NAMED).map(|(rank, (_, label))| (rank, label)).collect()
    }

    /// By claim.
    pub fn has(&self, rank: u32) -> Vec<bool> {
        self.ranks.of_texts.iter().map(|own| own.contains(&rank)).collect()
    }

    /// As the first claim that has the word writes it.
    pub fn spelling<'a>(&self, rank: u32, texts: &[&'a str]) -> Option<&'a str> {
        let place = |(claim, own): (usize, &[u32])| Some((claim, own.iter().position(|&it| it == rank)?));
        let (claim, at) = self.ranks.of_texts.iter().enumerate().find_map(place)?;
        let (text, hash) = (texts[claim], self.hashes[claim][at]);
        let spaced = text.split_whitespace().map(|piece| piece.trim_matches(|c: char| c.is_ascii_punctuation()));
        let pieces = spaced.chain(text.split(|c: char| !c.is_alphanumeric())).chain(text.split_inclusive(|_| true));
        let holds = |piece: &&str| words::split(piece).iter().any(|word| word.hash == hash);
        pieces.filter(holds).min_by_key(|piece| words::split(piece).len())
    }
}
