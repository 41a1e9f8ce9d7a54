//! FEVER's evidence, by the rules of its official scorer.

use serde_json::Value;

use crate::input::json::elements;
use crate::model::Sentence;

pub const NAME: &str = "FEVER";
/// Such a claim needs no evidence.
pub const UNVERIFIABLE: &str = "NOT ENOUGH INFO";
/// Only the first count.
const MOST_SENTENCES: usize = 5;

/// A pair of page and line. In the gold, two ids come before it.
pub fn sentence(value: &Value) -> Option<Sentence> {
    let [.., page, line] = &value.as_array()?[..] else { return None };
    let line = line.as_f64().or_else(|| line.as_str()?.trim().parse().ok()).filter(|line| line.fract() == 0.0)?;
    Some((page.as_str()?.to_owned(), line as i64))
}

/// Each group is enough by itself. Those of a claim that cannot be verified name no page, and are left out.
pub fn groups(evidence: &Value) -> Vec<Vec<Sentence>> {
    let groups = elements(evidence).filter_map(|group| elements(group).map(sentence).collect::<Option<Vec<_>>>());
    groups.filter(|group| !group.is_empty()).collect()
}

/// Precision is 1 for an empty list. Recall is 1 if a whole group was found, and otherwise 0.
pub fn precision_and_recall(predicted: &[Option<Sentence>], groups: &[Vec<Sentence>]) -> [f64; 2] {
    let predicted = &predicted[..predicted.len().min(MOST_SENTENCES)];
    let hits = predicted.iter().flatten().filter(|own| groups.iter().any(|group| group.contains(own))).count();
    let is_found = |group: &Vec<Sentence>| group.iter().all(|own| predicted.iter().flatten().any(|it| it == own));
    let precision = if predicted.is_empty() { 1.0 } else { hits as f64 / predicted.len() as f64 };
    [precision, f64::from(groups.iter().any(is_found))]
}
