//! Many short lists in one allocation. With a list for every claim, that keeps them close together in memory.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Index;

use foldhash::fast::RandomState;

pub struct Lists<T> {
    items: Vec<T>,
    /// Where each list starts, and then where the last ends.
    bounds: Vec<usize>,
}

impl<T> Lists<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }

    pub fn with_capacity(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), bounds: vec![0] }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }

    /// Of all lists, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Lists of the same lengths.
    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Lists<U> {
        Lists { items: self.items.iter().map(change).collect(), bounds: self.bounds.clone() }
    }
}

impl<T: Copy> Lists<T> {
    /// Deals `items` out to so many lists, keeping their order. `list_of` is given an item's position.
    pub fn dealt(items: &[T], lists: usize, list_of: impl Fn(usize) -> usize) -> Self {
        let (mut bounds, mut dealt) = (vec![0; lists + 1], items.to_vec());
        (0..items.len()).for_each(|at| bounds[list_of(at)] += 1);
        (1..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
        // Each list fills from its end, which leaves its bound at its start.
        for (at, &item) in items.iter().enumerate().rev() {
            let bound = &mut bounds[list_of(at)];
            *bound -= 1;
            dealt[*bound] = item;
        }
        Self { items: dealt, bounds }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list]..self.bounds[list + 1]]
    }
}

impl<T, List: IntoIterator<Item = T>> FromIterator<List> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = List>>(given: I) -> Self {
        const SAMPLE: usize = 1024;
        let (mut lists, mut given) = (Self::new(), given.into_iter());
        given.by_ref().take(SAMPLE).for_each(|list| lists.push(list));
        // Growing by doubling would hold up to three times the memory. The first lists may be unusually long.
        lists.items.reserve(given.size_hint().0 * (lists.items.len().div_ceil(SAMPLE) + 1).min(64));
        given.for_each(|list| lists.push(list));
        lists
    }
}

/// Gives each distinct value a number, in order of first appearance.
pub fn numbered<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Vec<usize> {
    let mut numbers = HashMap::with_hasher(RandomState::default());
    let number = |value| {
        let next = numbers.len();
        *numbers.entry(value).or_insert(next)
    };
    values.into_iter().map(number).collect()
}

/// Claims by cluster.
pub type Clusters = Lists<usize>;

/// Items with the same key make one list. The lists are in order of their first items.
pub fn grouped_by<K: Hash + Eq>(items: &[usize], key: impl Fn(usize) -> K) -> Lists<usize> {
    let list_of = numbered(items.iter().map(|&item| key(item)));
    Lists::dealt(items, list_of.iter().max().map_or(0, |last| last + 1), |at| list_of[at])
}
