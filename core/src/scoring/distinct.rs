//! Numbers short lists, so that work on equal ones is done once.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// All lists share one allocation, since there may be one for every claim.
pub struct Distinct<T> {
    items: Vec<T>,
    /// Where each list starts, and then where the last ends.
    bounds: Vec<usize>,
    /// Each list's hash and number.
    table: HashTable<(u64, usize)>,
    hasher: RandomState,
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), bounds: vec![0], table: HashTable::new(), hasher: RandomState::default() }
    }

    /// From 0, in order of first appearance.
    pub fn number(&mut self, list: &[T]) -> usize {
        let hash = self.hasher.hash_one(list);
        let is_same = |&(own, number): &(u64, usize)| own == hash && self.list(number) == list;
        if let Some(&(_, number)) = self.table.find(hash, is_same) {
            return number;
        }
        let number = self.table.len();
        self.table.insert_unique(hash, (hash, number), |&(hash, _)| hash);
        self.items.extend_from_slice(list);
        self.bounds.push(self.items.len());
        number
    }

    /// In order of number.
    pub fn lists(&self) -> impl Iterator<Item = &[T]> {
        (0..self.table.len()).map(|number| self.list(number))
    }

    pub fn list(&self, number: usize) -> &[T] {
        &self.items[self.bounds[number]..self.bounds[number + 1]]
    }
}
