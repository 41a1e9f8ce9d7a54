//! The line that tells whether two results are comparable.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::report::Options;
use super::scorer::Scorer;
use super::{Missing, evidence_scores};
use crate::Run;
use crate::base::digest;
use crate::model::coverage::expected_ratings;
use crate::model::{AnswerSet, Mode, Setting};

pub fn of(scorer: &Scorer, run: &Run) -> String {
    let Options { missing, resamples, seed, filter, .. } = scorer.options;
    let missing = match missing {
        Missing::Penalize => "penalize".to_owned(),
        Missing::Skip => format!("skip-{}", digest::hex(&sample_hash(scorer, run)[..6])),
    };
    let evidence =
        evidence_scores::recipe(scorer, run).map(|own| format!("|evidence:{}", escape(&own))).unwrap_or_default();
    let conditions: Vec<String> = filter.iter().map(|condition| escape(condition)).collect();
    format!(
        "release:{}|revision:{}|gold:{}|filter:{}|missing:{missing}{evidence}|resamples:{resamples}|seed:{seed}|claimbench:{}",
        scorer.release.id(),
        scorer.release.revision().unwrap_or("none"),
        &scorer.release.gold_hash[..12],
        if filter.is_empty() { "none".to_owned() } else { conditions.join("&") },
        env!("CARGO_PKG_VERSION"),
    )
}

/// As in a URL, so that a value cannot pass for further conditions or break the line.
fn escape(condition: &str) -> String {
    let escape_char = |c: char| match c {
        _ if c.is_control() || "%&|".contains(c) => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    condition.chars().map(escape_char).collect()
}

/// What the metrics are over under `skip`.
fn sample_hash(scorer: &Scorer, run: &Run) -> [u8; 32] {
    let Scorer { release, claims, .. } = scorer;
    // An answer for both modes is the same sample as an answer for each.
    let mut sets_of: BTreeMap<Setting, Vec<&AnswerSet>> = BTreeMap::new();
    for set in &run.answer_sets {
        for mode in Mode::ALL.into_iter().filter(|&mode| set.setting.mode.is_none_or(|own| own == mode)) {
            sets_of.entry(Setting { mode: set.setting.window.and(Some(mode)), ..set.setting }).or_default().push(set);
        }
    }
    let settings =
        Vec::from_iter(sets_of.into_iter().map(|(setting, answer_sets)| (setting, setting.describe(), answer_sets)));
    let mut parts: Vec<(usize, Cow<str>)> = Vec::new();
    for &claim in claims {
        let answered = settings.iter().filter(|(setting, _, answer_sets)| {
            release.claims[claim].gold.is_asked_in(*setting)
                && answer_sets.iter().any(|set| set.answer(claim).is_some())
        });
        parts.extend(answered.map(|(_, name, _)| (claim, name.into())));
    }
    // Only the gaps count here, so a run that gives every rating compares with one that gives no property.
    for property in run.given_properties() {
        let gaps = expected_ratings(release, run, claims, property).filter(|(.., is_answered)| !is_answered);
        parts.extend(
            gaps.map(|(claim, medium, _)| (claim, format!("no {} {}", property.key(), medium.unwrap_or("")).into())),
        );
    }
    digest::of_parts(parts.iter().flat_map(|(claim, what)| [release.claims[*claim].id.as_str(), what]))
}
