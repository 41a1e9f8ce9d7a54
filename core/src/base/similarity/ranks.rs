//! Numbers the features of many texts by how common they are.

use std::cmp::Reverse;

use super::ByHash;
use crate::base::lists::Lists;

/// One table of millions of features would miss the cache at every step, so they are counted in this many parts.
const PARTS: usize = 256;
/// A copy of all the features would take as much memory as the rest of an audit.
const PARTS_AT_ONCE: usize = 32;

pub struct Ranks {
    /// Each text's features in their order: 0 for one that no other text has, and then from the commonest down.
    pub of_texts: Lists<u32>,
    /// By rank, how many texts have it.
    pub holders: Vec<u32>,
}

impl Ranks {
    /// The features are hashes, and distinct within a text.
    pub fn of(features: &Lists<u64>) -> Self {
        // A table uses a hash's lowest and highest bits.
        let part_of = |feature: u64| (feature >> 40) as usize % PARTS;
        let mut numbers = Lists::with_capacity(features.items().len());
        let (mut counts, mut known) = (Vec::new(), ByHash::default());
        for first in (0..PARTS).step_by(PARTS_AT_ONCE) {
            let is_due = |&feature: &u64| (first..first + PARTS_AT_ONCE).contains(&part_of(feature));
            let due = Vec::from_iter(features.items().iter().copied().filter(is_due));
            for part in Lists::dealt(&due, PARTS_AT_ONCE, |at| part_of(due[at]) - first).iter() {
                known.clear();
                numbers.push(part.iter().map(|&feature| {
                    let number = *known.entry(feature).or_insert_with(|| {
                        counts.push(0_u32);
                        counts.len() as u32 - 1
                    });
                    counts[number as usize] += 1;
                    number
                }));
            }
        }
        let mut shared: Vec<(u32, usize)> = counts.iter().copied().zip(0..).filter(|&(count, _)| count > 1).collect();
        shared.sort_by_key(|&(count, _)| Reverse(count));
        let mut rank_of = vec![0; counts.len()];
        shared.iter().zip(1..).for_each(|(&(_, number), rank)| rank_of[number] = rank);
        let mut unread = Vec::from_iter(numbers.iter().map(<[u32]>::iter));
        Self {
            of_texts: features.map(|&feature| unread[part_of(feature)].next().map_or(0, |&it| rank_of[it as usize])),
            holders: [1].into_iter().chain(shared.iter().map(|&(count, _)| count)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::base::similarity::words::mix;

    #[test]
    fn a_rank_stands_for_one_feature_and_tells_how_many_texts_have_it() {
        let mut random = Random::new(1, 0);
        let mut text =
            |_| Vec::from_iter((0..600).filter(|&word| random.below(word + 1) < 2).map(|word| mix(0, word as u64)));
        let features = Lists::from_iter((0..60).map(&mut text));
        let Ranks { of_texts, holders } = Ranks::of(&features);
        assert!(holders[1..].is_sorted_by(|one, next| one >= next) && of_texts.items().contains(&0));
        let pairs = || features.items().iter().zip(of_texts.items());
        for (feature, &rank) in pairs() {
            assert_eq!(holders[rank as usize] as usize, pairs().filter(|(other, _)| *other == feature).count());
            assert!(rank == 0 || pairs().all(|(other, &its)| (other == feature) == (its == rank)));
        }
    }
}
