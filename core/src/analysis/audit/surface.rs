//! Rules about a claim's numbers, its kind of statement, its date, its empty fields and its siblings.

use chrono::Datelike;

use super::rules::{Rule, bands};
use super::telling_words::Vocabulary;
use crate::base::similarity::words;
use crate::model::{Claim, Contents, Detail};

/// Bounds the comparisons in a very large cluster.
const MOST_SIBLINGS: usize = 24;

/// In English. Each word alone is too rare to show in a small release.
const KINDS: [(&str, &str); 3] = [
    ("a plan or the future", "will shall plan plans planned planning intend intends aims expects expected soon next"),
    ("a cause", "because due caused blamed prompted reason motivated"),
    ("something uncertain or hidden", "might could likely reportedly allegedly secret secretly privately quietly"),
];

pub fn of_kinds(vocabulary: &Vocabulary, claims: usize) -> Vec<Rule> {
    let marked = KINDS.map(|(_, markers)| {
        let markers = words::split(markers);
        let is_marked = |claim| markers.iter().any(|word| vocabulary.of(claim).binary_search(&word.hash).is_ok());
        Vec::from_iter((0..claims).map(is_marked))
    });
    let any = (0..claims).map(|claim| marked.iter().any(|own| own[claim]));
    let each = KINDS.iter().zip(&marked).map(|((kind, _), own)| Rule::of(format!("whether it speaks of {kind}"), own));
    each.chain([Rule::of("whether it speaks of a plan, a cause or something uncertain", any)]).collect()
}

pub fn of_numbers(claims: &[Claim], texts: &[&str]) -> Vec<Rule> {
    let numbers =
        Vec::from_iter(texts.iter().map(|text| words::split(text).iter().filter(|word| word.is_number).count()));
    let latest_year = |text: &&str| {
        let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() == 4);
        runs.filter_map(|digits| digits.parse::<i32>().ok()).filter(|year| (1900..2100).contains(year)).max()
    };
    let years = Vec::from_iter(texts.iter().map(latest_year));
    let ages = claims.iter().zip(&years).map(|(claim, year)| Some((*year)?.cmp(&claim.date?.year())));
    vec![
        Rule::of("whether it has a number", numbers.iter().map(|&numbers| numbers > 0)),
        Rule::of("how many numbers it has", numbers.iter().map(|&numbers| numbers.min(3))),
        Rule::of("whether it names a year", years.iter().map(Option::is_some)),
        Rule::of("whether it names a past, its own or a coming year", ages),
    ]
}

pub fn of_dates(claims: &[Claim]) -> Vec<Rule> {
    let dates = Vec::from_iter(claims.iter().map(|claim| claim.date));
    let mut rules = bands("the date", &dates);
    rules.push(Rule::of("the month", dates.iter().map(|date| date.map(|day| (day.year(), day.month())))));
    rules.push(Rule::of("the day of the week", dates.iter().map(|date| date.map(|day| day.weekday()))));
    rules.push(Rule::of("the day of the month", dates.iter().map(|date| date.map(|day| day.day()))));
    rules
}

/// A rating or a justification is part of the gold, so those are not tried.
pub fn of_empty_fields(contents: &Contents) -> Vec<Rule> {
    let is_blank = |text: &Option<String>| text.as_ref().is_none_or(|text| text.trim().is_empty());
    let fields = |(claim, detail): (&Claim, &Detail)| {
        [
            ("a date", claim.date.is_none()),
            ("a language", !claim.fields.contains_key("language")),
            ("a claimant", is_blank(&detail.claimant)),
            ("a link to its review", is_blank(&detail.review_url)),
            ("a context", is_blank(&detail.context)),
            ("an appearance", detail.appearances.is_empty()),
            ("evidence", detail.evidence.values().all(Vec::is_empty)),
        ]
    };
    let Some(first) = contents.rows().next().map(fields) else { return Vec::new() };
    let rows = Vec::from_iter(contents.rows().map(|row| fields(row).map(|(_, is_empty)| is_empty)));
    let rule = |at: usize| Rule::of(format!("whether it has {}", first[at].0), rows.iter().map(|row| row[at]));
    (0..first.len()).map(rule).chain([Rule::of("which of its fields are empty", &rows)]).collect()
}

/// Two claims of a cluster that have much of their wording in common, but not all, mostly differ in the fact that
/// decides them. Then one is true and one false, and a claim that has no such rival is neither.
pub fn of_siblings(clusters: &[Vec<usize>], vocabulary: &Vocabulary, claims: usize) -> Vec<Rule> {
    let mut closest = vec![0; claims];
    for siblings in clusters.iter().flat_map(|cluster| cluster.chunks(MOST_SIBLINGS)) {
        for (at, &one) in siblings.iter().enumerate() {
            for &other in &siblings[..at] {
                let (own, its) = (vocabulary.of(one), vocabulary.of(other));
                let shared = own.iter().filter(|word| its.binary_search(word).is_ok()).count();
                let percent = if own == its { 0 } else { 200 * shared / (own.len() + its.len()) };
                (closest[one], closest[other]) = (closest[one].max(percent), closest[other].max(percent));
            }
        }
    }
    let rule = |least: usize| {
        let name = format!("whether a sibling differs from it while sharing {least}% of its words");
        Rule::of(name, closest.iter().map(|&percent| percent >= least))
    };
    [40, 60, 80].map(rule).into()
}
