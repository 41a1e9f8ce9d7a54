//! All headlines in order of time, with an index of their words.
//!
//! A word's weight always comes from a span of days, so what is collected later changes nothing earlier.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use chrono::NaiveDate;

use super::words;
use crate::sources::headlines::Headline;

/// A title with fewer words of content, such as "Evening recap", names no story.
pub const LEAST_TERMS: usize = 3;
/// As if this many more headlines were known, and each word were in a few, so that a small archive weighs words alike.
const PRIOR_HEADLINES: f32 = 1000.0;
const PRIOR_USES: f32 = 3.0;

/// How much of the weight of a story's names a headline must hold. "Death toll rises" fits every disaster.
pub const NAMES_HELD: f32 = 0.4;
/// How many headlines show whether a word is a name.
const WITNESSES: usize = 8;

pub type Term = usize;

pub struct Archive {
    pub entries: Vec<Entry>,
    vocabulary: HashMap<String, Term>,
    /// For each term, the entries that hold it.
    postings: Vec<Vec<usize>>,
    /// The span that was last weighed, and each term's uses in it. The next is usually the same but for a day or two.
    uses: RefCell<(Range<usize>, Vec<u32>)>,
}

pub struct Entry {
    pub headline: Headline,
    /// Its position among the headlines that were given.
    pub given_at: usize,
    pub day: NaiveDate,
    pub key: String,
    pub terms: Vec<Term>,
    /// Whether the postings hold it.
    is_indexed: bool,
}

/// Inverse document frequencies, by term.
pub struct Weights {
    known: Vec<f32>,
    unknown: f32,
}

/// What a group of headlines is about.
pub struct Profile {
    /// The share of the headlines that hold each term.
    pub shares: BTreeMap<Term, f32>,
    /// The terms that at least half of them hold and none writes in lower case.
    pub names: BTreeSet<Term>,
}

impl Archive {
    pub fn new(headlines: Vec<Headline>) -> Self {
        let entry = |(given_at, headline): (usize, Headline)| {
            let (day, key) = (headline.day(), words::key(&headline.text));
            Entry { headline, given_at, day, key, terms: Vec::new(), is_indexed: false }
        };
        let mut entries: Vec<Entry> = headlines.into_iter().enumerate().map(entry).collect();
        entries.sort_by(|Entry { headline: a, .. }, Entry { headline: b, .. }| {
            let rest = || (a.known, &a.text, &a.outlet.name, &a.url).cmp(&(b.known, &b.text, &b.outlet.name, &b.url));
            a.published.cmp(&b.published).then_with(rest)
        });
        let (mut vocabulary, mut postings) = (HashMap::new(), Vec::<Vec<usize>>::new());
        let mut term_of: HashMap<String, Option<Term>> = HashMap::new();
        let mut last_day: HashMap<String, NaiveDate> = HashMap::new();
        for (position, entry) in entries.iter_mut().enumerate() {
            for word in entry.key.split(' ') {
                let term = term_of.get(word).copied().unwrap_or_else(|| {
                    let next = vocabulary.len();
                    let term = words::stem(word).map(|stem| *vocabulary.entry(stem).or_insert(next));
                    *term_of.entry(word.to_owned()).or_insert(term)
                });
                entry.terms.extend(term);
            }
            entry.terms.sort_unstable();
            entry.terms.dedup();
            postings.resize(vocabulary.len(), Vec::new());
            // Copies say nothing of how common a word is, so only the first of a day is indexed.
            entry.is_indexed =
                entry.terms.len() >= LEAST_TERMS && last_day.insert(entry.key.clone(), entry.day) != Some(entry.day);
            if entry.is_indexed {
                entry.terms.iter().for_each(|&term| postings[term].push(position));
            }
        }
        Self { entries, vocabulary, uses: RefCell::new((0..0, vec![0; postings.len()])), postings }
    }

    pub fn span(&self, first: NaiveDate, last: NaiveDate) -> Range<usize> {
        self.entries.partition_point(|it| it.day < first)..self.entries.partition_point(|it| it.day <= last)
    }

    pub fn holding(&self, term: Term, span: &Range<usize>) -> &[usize] {
        let all = &self.postings[term];
        &all[all.partition_point(|&at| at < span.start)..all.partition_point(|&at| at < span.end)]
    }

    pub fn weights(&self, span: &Range<usize>) -> Weights {
        let weight = |uses: usize| ((span.len() as f32 + PRIOR_HEADLINES) / (uses as f32 + PRIOR_USES)).ln();
        let (counted, uses) = &mut *self.uses.borrow_mut();
        let terms = |entries: Range<usize>| {
            self.entries.get(entries).into_iter().flatten().filter(|it| it.is_indexed).flat_map(|it| &it.terms)
        };
        let outside = |of: &Range<usize>, other: &Range<usize>| {
            terms(of.start..of.end.min(other.start)).chain(terms(of.start.max(other.end)..of.end))
        };
        outside(span, counted).for_each(|&term| uses[term] += 1);
        outside(counted, span).for_each(|&term| uses[term] -= 1);
        *counted = span.clone();
        let by_uses = Vec::from_iter((0..=uses.iter().copied().max().unwrap_or(0) as usize).map(weight));
        let known = uses.iter().map(|&uses| by_uses[uses as usize]).collect();
        Weights { known, unknown: weight(0) }
    }

    /// A word that the archive lacks gets a term of its own, past the known ones.
    pub fn terms(&self, text: &str) -> Vec<Term> {
        let stems: BTreeSet<String> = words::stems(text).into_iter().collect();
        let term = |(at, stem)| self.vocabulary.get(stem).copied().unwrap_or(self.postings.len() + at);
        BTreeSet::from_iter(stems.iter().enumerate().map(term)).into_iter().collect()
    }

    /// Whether the last headlines of the span that hold the term all write it with a capital.
    pub fn is_name(&self, term: Term, span: &Range<usize>) -> bool {
        let writes_small = |&at: &usize| self.common_words(&self.entries[at].headline.text).any(|other| other == term);
        self.holding(term, span).last_chunk::<WITNESSES>().is_some_and(|last| !last.iter().any(writes_small))
    }

    fn common_words(&self, title: &str) -> impl Iterator<Item = Term> {
        let common = words::split(title).into_iter().filter(|word| !word.starts_with(char::is_uppercase));
        common.filter_map(|word| self.vocabulary.get(&words::stem(&word.to_lowercase())?).copied())
    }

    pub fn profile(&self, titles: &[String]) -> Profile {
        let (mut counts, mut common_words) = (BTreeMap::<Term, usize>::new(), BTreeSet::<Term>::new());
        for title in titles {
            self.terms(title).into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
            common_words.extend(self.common_words(title));
        }
        let is_name = |term: &Term| counts[term] * 2 >= titles.len() && !common_words.contains(term);
        let names = counts.keys().copied().filter(is_name).collect();
        let shares = counts.iter().map(|(&term, &count)| (term, count as f32 / titles.len() as f32)).collect();
        Profile { shares, names }
    }
}

impl Weights {
    pub fn of(&self, term: Term) -> f32 {
        if term < self.known.len() { self.known[term] } else { self.unknown }
    }

    pub fn length(&self, terms: &[Term]) -> f32 {
        terms.iter().map(|&term| self.of(term) * self.of(term)).sum::<f32>().sqrt()
    }
}

impl Profile {
    pub fn share(&self, term: Term) -> f32 {
        self.shares.get(&term).copied().unwrap_or(0.0)
    }

    /// The share of the weight of its names that a headline holds. Nothing if it has no names.
    pub fn names_held(&self, terms: &[Term], weights: &Weights) -> Option<f32> {
        let weight = |term: &Term| self.share(*term) * weights.of(*term);
        let held: f32 = self.names.iter().filter(|name| terms.contains(name)).map(weight).sum();
        (!self.names.is_empty()).then(|| held / self.names.iter().map(weight).sum::<f32>())
    }

    pub fn length(&self, weights: &Weights) -> f32 {
        self.shares.iter().map(|(&term, share)| (share * weights.of(term)).powi(2)).sum::<f32>().sqrt()
    }

    /// The cosine with a headline, times the profile's length.
    pub fn pull(&self, terms: &[Term], weights: &Weights) -> f32 {
        self.product(terms, weights) / weights.length(terms)
    }

    pub fn product(&self, terms: &[Term], weights: &Weights) -> f32 {
        terms.iter().map(|&term| self.share(term) * weights.of(term).powi(2)).sum()
    }
}

/// Profiles with an index of their terms, so that a new one is compared with them all in one pass.
#[derive(Default)]
pub struct Profiles {
    all: Vec<Profile>,
    /// For each term, the profiles that hold it and their shares.
    postings: HashMap<Term, Vec<(usize, f32)>>,
}

impl Profiles {
    pub fn push(&mut self, profile: Profile) {
        for (&term, &share) in &profile.shares {
            self.postings.entry(term).or_default().push((self.all.len(), share));
        }
        self.all.push(profile);
    }

    pub fn get(&self, at: usize) -> &Profile {
        &self.all[at]
    }

    pub fn lengths(&self, first: usize, weights: &Weights) -> Vec<f32> {
        self.all[first..].iter().map(|profile| profile.length(weights)).collect()
    }

    /// With each of the last profiles, whose lengths by these weights are given.
    pub fn cosines(&self, profile: &Profile, lengths: &[f32], weights: &Weights) -> Vec<f32> {
        let (first, mut products) = (self.all.len() - lengths.len(), vec![0.0_f32; lengths.len()]);
        for (&term, share) in &profile.shares {
            let holders = self.postings.get(&term).into_iter().flatten().rev();
            for &(at, other) in holders.take_while(|&&(at, _)| at >= first) {
                products[at - first] += share * other * weights.of(term).powi(2);
            }
        }
        let length = profile.length(weights);
        let cosine = |(product, other): (f32, &f32)| if product == 0.0 { 0.0 } else { product / (length * other) };
        products.into_iter().zip(lengths).map(cosine).collect()
    }
}

#[cfg(test)]
mod tests {
    use claimbench_core::base::random::Random;

    use super::*;

    #[test]
    fn a_spans_weights_do_not_depend_on_the_spans_before_it() {
        let mut random = Random::new(1, 0);
        let headline = |number: i64| {
            let text = [(); 5].map(|()| random.below(12).to_string()).join(" ");
            let published = chrono::DateTime::from_timestamp(number * 20_000, 0).unwrap();
            Headline { text, published, ..Headline::default() }
        };
        let archive = Archive::new((0..60).map(headline).collect());
        for _ in 0..200 {
            let [one, other] = [(); 2].map(|()| random.below(61));
            let span = one.min(other)..one.max(other);
            let expected = |term| ((span.len() + 1000) as f32 / (archive.holding(term, &span).len() + 3) as f32).ln();
            assert_eq!(archive.weights(&span).known, Vec::from_iter((0..12).map(expected)), "{span:?}");
        }
    }

    #[test]
    fn indexed_cosines_are_those_of_the_whole_vectors() {
        let mut random = Random::new(0, 0);
        let weights = Weights { known: (0..30).map(|_| 1.0 + random.fraction() as f32).collect(), unknown: 0.0 };
        let whole = |it: &Profile| Vec::from_iter((0..30).map(|term| it.share(term) * weights.of(term)));
        let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
        let mut profiles = Profiles::default();
        for count in 0..60 {
            let shares = (0..5).map(|_| (random.below(30), 0.1 + random.fraction() as f32)).collect();
            let (new, first) = (Profile { shares, names: BTreeSet::new() }, count / 2);
            let cosines = profiles.cosines(&new, &profiles.lengths(first, &weights), &weights);
            assert_eq!(cosines.len(), count - first);
            for (found, other) in cosines.into_iter().zip(&profiles.all[first..]) {
                let (a, b) = (whole(&new), whole(other));
                assert!((found - dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).abs() < 1e-5);
            }
            profiles.push(new);
        }
    }
}
