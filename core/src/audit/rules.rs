//! The things about a claim that should not tell its label, each as a number for every claim.

use super::numbered;
use crate::release::Claim;

/// In smaller stretches, neighbours that merely have one topic would pass for a sorted file.
const FEWEST_PER_STRETCH: usize = 50;
const LONGEST_CYCLE: usize = 12;

pub struct Rule {
    pub name: String,
    /// By claim.
    pub values: Vec<usize>,
}

impl Rule {
    pub fn of<T: std::hash::Hash + Eq>(name: impl Into<String>, values: impl IntoIterator<Item = T>) -> Self {
        Self { name: name.into(), values: numbered(values) }
    }
}

/// The claims are in order of id.
pub fn of_ids(claims: &[Claim]) -> Vec<Rule> {
    let ids = || claims.iter().map(|claim| claim.id.as_str());
    let is_separator = |c: char| !c.is_alphanumeric();
    let mut rules = vec![
        Rule::of("the id's last character", ids().map(|id| id.chars().next_back())),
        Rule::of("the id's first character", ids().map(|id| id.chars().next())),
        Rule::of("the id's length", ids().map(str::len)),
        Rule::of("the id without its digits", ids().map(|id| id.replace(|c: char| c.is_ascii_digit(), ""))),
    ];
    for at in 1..4 {
        let place = at + 1;
        rules.push(Rule::of(format!("the id's character {place}"), ids().map(|id| id.chars().nth(at))));
        let from_end = ids().map(|id| id.chars().nth_back(at));
        rules.push(Rule::of(format!("the id's character {place} from the end"), from_end));
    }
    for at in 0..4 {
        let parts = ids().map(|id| id.split(is_separator).nth(at));
        rules.push(Rule::of(format!("the id's part {}", at + 1), parts));
    }
    rules.push(Rule::of("the id's last part", ids().map(|id| id.rsplit(is_separator).next())));
    let numbers: Vec<Option<u128>> =
        ids().map(|id| id.rsplit(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty())?.parse().ok()).collect();
    for cycle in (2..=LONGEST_CYCLE as u128).chain([100]) {
        let remainders = numbers.iter().map(|number| number.map(|number| number % cycle));
        rules.push(Rule::of(format!("the id's number modulo {cycle}"), remainders));
    }
    rules.extend(stretches("the sorted ids", &Vec::from_iter(0..claims.len())));
    rules
}

/// `order` lists the claims as their file does, and `clusters` has each claim's.
pub fn of_order(order: &[usize], clusters: &[usize]) -> Vec<Rule> {
    let (mut rows, mut places) = (vec![0; order.len()], vec![0; order.len()]);
    for (row, &claim) in order.iter().enumerate() {
        let previous = row.checked_sub(1).map(|row| order[row]).filter(|&other| clusters[other] == clusters[claim]);
        (rows[claim], places[claim]) = (row, previous.map_or(0, |other| places[other] + 1));
    }
    let mut rules = vec![Rule { name: "the row's place in its cluster".into(), values: places }];
    rules.extend((2..=LONGEST_CYCLE).map(|cycle| Rule {
        name: format!("the row's number modulo {cycle}"),
        values: rows.iter().map(|row| row % cycle).collect(),
    }));
    rules.extend(stretches("the rows", &rows));
    rules
}

pub fn of_lengths(texts: &[&str]) -> Vec<Rule> {
    let lengths: Vec<usize> = texts.iter().map(|text| text.chars().count()).collect();
    let mut sorted = lengths.clone();
    sorted.sort_unstable();
    // Equal lengths have one rank, or the order of the ids would count too.
    let rank = |length: &usize| {
        let (shorter, up_to) =
            (sorted.partition_point(|own| own < length), sorted.partition_point(|own| own <= length));
        (shorter + up_to - 1) / 2
    };
    let ranks: Vec<usize> = lengths.iter().map(rank).collect();
    [2, 3, 6, 12].map(|bins| binned(format!("the claim's length, in {bins} bands"), &ranks, bins)).into()
}

fn stretches(what: &str, ranks: &[usize]) -> Vec<Rule> {
    let fits = |&bins: &usize| bins <= 12 || bins * FEWEST_PER_STRETCH <= ranks.len();
    let rule = |bins| binned(format!("its place among {what}, in {bins} stretches"), ranks, bins);
    [2, 3, 6, 12, 48, 192, 768].into_iter().filter(fits).map(rule).collect()
}

fn binned(name: String, ranks: &[usize], bins: usize) -> Rule {
    Rule { name, values: ranks.iter().map(|&rank| (rank as u64 * bins as u64 / ranks.len() as u64) as usize).collect() }
}
