//! A claim's slice fields. Many claims have the same, such as one language and publisher, and then share them.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde_json::Value;

use crate::input::json::cell_text;

/// Values by name. Changing them changes no other claim's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields(Arc<BTreeMap<String, String>>);

impl Deref for Fields {
    type Target = BTreeMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Fields {
    fn deref_mut(&mut self) -> &mut Self::Target {
        Arc::make_mut(&mut self.0)
    }
}

impl FromIterator<(String, String)> for Fields {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(Arc::new(pairs.into_iter().collect()))
    }
}

impl<const N: usize> From<[(String, String); N]> for Fields {
    fn from(pairs: [(String, String); N]) -> Self {
        Self::from_iter(pairs)
    }
}

/// The values of a field that holds a list, as JSON or as Python prints one. Nothing for any other text.
pub fn listed(text: &str) -> Option<Vec<String>> {
    let inner = text.strip_prefix('[')?.strip_suffix(']')?;
    let mut values = match serde_json::from_str::<Vec<Value>>(text) {
        Ok(items) => items.iter().map(cell_text).collect::<Option<_>>()?,
        Err(_) => quoted_texts(inner)?,
    };
    values.retain(|value| !value.is_empty());
    values.sort();
    values.dedup();
    Some(values)
}

/// How a field keeps a JSON list of plain values. Nothing for anything else, or for an empty list.
pub fn list_text(list: &Value) -> Option<String> {
    match &listed(&list.as_array().map(|_| list.to_string())?)?[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(Value::from(several).to_string()),
    }
}

/// NumPy prints no commas between them.
fn quoted_texts(mut rest: &str) -> Option<Vec<String>> {
    let mut texts = Vec::new();
    while let Some(quote) = rest.chars().next() {
        let (text, after) = rest.strip_prefix(['\'', '"'])?.split_once(quote)?;
        texts.push(text.trim().to_owned());
        rest = after.trim_start_matches([',', ' ', '\n']);
    }
    Some(texts)
}

/// The fields that a reader has met so far, each with its hash.
#[derive(Default)]
pub struct Shared {
    known: HashTable<(u64, Fields)>,
    hasher: RandomState,
}

impl Shared {
    /// Pairs of name and value. They are shared only if they come in order of name.
    pub fn fields(&mut self, pairs: &[(&str, &str)]) -> Fields {
        let hash = self.hasher.hash_one(pairs);
        let is_same = |(_, own): &(u64, Fields)| {
            own.iter().map(|(name, value)| (name.as_str(), value.as_str())).eq(pairs.iter().copied())
        };
        let new = || (hash, pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect());
        self.known.entry(hash, is_same, |&(hash, _)| hash).or_insert_with(new).get().1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_fields_are_shared_until_one_changes() {
        let mut shared = Shared::default();
        let [mut one, other, third] = ["en", "en", "es"].map(|language| shared.fields(&[("language", language)]));
        assert!(Arc::ptr_eq(&one.0, &other.0));
        one.insert("language".into(), "hi".into());
        assert_eq!([&one["language"], &other["language"], &third["language"]], ["hi", "en", "es"]);
    }
}
