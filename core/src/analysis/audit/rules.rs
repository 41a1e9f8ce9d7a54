//! The things about a claim that should not tell its label, each as a number for every claim.

use super::numbered;
use crate::model::Claim;

/// In smaller stretches, neighbours that merely have one topic would pass for a sorted file.
const FEWEST_PER_STRETCH: usize = 50;
const LONGEST_CYCLE: usize = 12;
/// Rows may also come in blocks, such as ten of each label in turn.
const LONGEST_CYCLE_OF_ROWS: usize = 100;
const FEWEST_TURNS: usize = 5;
/// Enough for a UUID after a prefix.
const MOST_CHARACTERS: usize = 48;
const MOST_PARTS: usize = 8;
/// Of the numbers in an id, beside its last.
const MOST_NUMBERS: usize = 3;

pub struct Rule {
    pub name: String,
    values: Values,
    pub basis: Basis,
}

/// By claim. A check holds up to a hundred rules, and nearly all have few values.
enum Values {
    Few(Vec<u8>),
    Many(Vec<usize>),
}

/// What a rule's values depend on, which decides how it is tested.
#[derive(Clone, PartialEq)]
pub enum Basis {
    Claim,
    /// They also tell a cluster's size, which is no leak, so only claims of one cluster are compared.
    Cluster,
    /// The label of the claim before it in this list.
    Neighbour(Vec<usize>),
}

impl Rule {
    pub fn of<T: std::hash::Hash + Eq>(name: impl Into<String>, values: impl IntoIterator<Item = T>) -> Self {
        Self::new(name.into(), numbered(values), Basis::Claim)
    }

    fn new(name: String, values: Vec<usize>, basis: Basis) -> Self {
        let are_few = values.iter().all(|&value| value <= u8::MAX.into());
        let values =
            if are_few { Values::Few(values.iter().map(|&value| value as u8).collect()) } else { Values::Many(values) };
        Self { name, values, basis }
    }

    /// By claim.
    pub fn values(&self) -> Vec<usize> {
        match &self.values {
            Values::Few(values) => values.iter().map(|&value| value.into()).collect(),
            Values::Many(values) => values.clone(),
        }
    }
}

/// The claims are in order of id, and `clusters` has each one's.
pub fn of_ids(claims: &[Claim], clusters: &[usize]) -> Vec<Rule> {
    let ids = || claims.iter().map(|claim| claim.id.as_str());
    let is_separator = |c: char| !c.is_alphanumeric();
    let mut rules = vec![
        Rule::of("the id's last character", ids().map(|id| id.chars().next_back())),
        Rule::of("the id's first character", ids().map(|id| id.chars().next())),
        Rule::of("the id's length", ids().map(str::len)),
        Rule::of("the id without its digits", ids().map(|id| id.replace(|c: char| c.is_ascii_digit(), ""))),
    ];
    let longest = ids().map(str::len).max().unwrap_or(0);
    for at in 1..longest.min(MOST_CHARACTERS) {
        let place = at + 1;
        rules.push(Rule::of(format!("the id's character {place}"), ids().map(|id| id.chars().nth(at))));
        if longest > MOST_CHARACTERS || ids().any(|id| id.len() < longest) {
            let from_end = ids().map(|id| id.chars().nth_back(at));
            rules.push(Rule::of(format!("the id's character {place} from the end"), from_end));
        }
    }
    for at in 0..MOST_PARTS {
        let parts = ids().map(|id| id.split(is_separator).nth(at));
        rules.push(Rule::of(format!("the id's part {}", at + 1), parts));
    }
    rules.push(Rule::of("the id's last part", ids().map(|id| id.rsplit(is_separator).next())));
    let numbers = |id| str::split(id, |c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    rules.extend(remainders("the id's number", ids().map(|id| numbers(id).next_back())));
    for at in 0..MOST_NUMBERS {
        let earlier = ids().map(|id| numbers(id).nth(at + 1).and(numbers(id).nth(at)));
        rules.extend(remainders(&format!("the id's {} number", ["first", "second", "third"][at]), earlier));
    }
    let sorted = Vec::from_iter(0..claims.len());
    rules.extend(stretches("the sorted ids", &sorted));
    rules.extend(places_in_clusters("the id's place", &sorted, clusters));
    rules
}

fn remainders<'a>(what: &str, digits: impl Iterator<Item = Option<&'a str>>) -> Vec<Rule> {
    let numbers: Vec<Option<u128>> = digits.map(|digits| digits?.parse().ok()).collect();
    let rule = |cycle| {
        Rule::of(format!("{what} modulo {cycle}"), numbers.iter().map(|number| number.map(|number| number % cycle)))
    };
    (2..=LONGEST_CYCLE as u128).chain([100]).map(rule).collect()
}

/// Wherever a cluster's claims stand, as when a twin always comes later than its original.
fn places_in_clusters(what: &str, order: &[usize], clusters: &[usize]) -> [Rule; 2] {
    [("first", order.to_vec()), ("last", order.iter().rev().copied().collect())].map(|(end, order)| {
        let (mut seen, mut values) = (vec![0; order.len()], vec![0; order.len()]);
        for claim in order {
            values[claim] = seen[clusters[claim]];
            seen[clusters[claim]] += 1;
        }
        Rule::new(format!("{what} among its cluster's, from the {end}"), values, Basis::Cluster)
    })
}

/// Finds runs and alternation of any length. Only the first row of each cluster counts, as the others may be like it.
fn neighbours(order: &[usize], clusters: &[usize], labels: &[usize]) -> Rule {
    let mut is_seen = vec![false; order.len()];
    let is_first = |claim: &usize| !std::mem::replace(&mut is_seen[clusters[*claim]], true);
    let firsts: Vec<usize> = order.iter().copied().filter(is_first).collect();
    let mut values = vec![0; order.len()];
    firsts.windows(2).for_each(|pair| values[pair[1]] = labels[pair[0]] + 1);
    Rule::new("the label of the row before".into(), values, Basis::Neighbour(firsts))
}

/// `order` lists the claims as their file does. `clusters` and `labels` have each claim's.
pub fn of_order(order: &[usize], clusters: &[usize], labels: &[usize]) -> Vec<Rule> {
    let (mut rows, mut places) = (vec![0; order.len()], vec![0; order.len()]);
    for (row, &claim) in order.iter().enumerate() {
        let previous = row.checked_sub(1).map(|row| order[row]).filter(|&other| clusters[other] == clusters[claim]);
        (rows[claim], places[claim]) = (row, previous.map_or(0, |other| places[other] + 1));
    }
    let mut rules = vec![Rule::of("the row's place in its cluster", places)];
    let cycles = 2..=(order.len() / FEWEST_TURNS).clamp(LONGEST_CYCLE, LONGEST_CYCLE_OF_ROWS);
    rules.extend(cycles.map(|cycle| {
        Rule::new(
            format!("the row's number modulo {cycle}"),
            rows.iter().map(|row| row % cycle).collect(),
            Basis::Claim,
        )
    }));
    rules.extend(stretches("the rows", &rows));
    rules.extend(places_in_clusters("the row's place", order, clusters));
    rules.push(neighbours(order, clusters, labels));
    rules
}

pub fn of_lengths(texts: &[&str]) -> Vec<Rule> {
    bands("the claim's length", &Vec::from_iter(texts.iter().map(|text| text.chars().count())))
}

pub fn bands<T: Ord + Copy>(what: &str, values: &[T]) -> Vec<Rule> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    // Equal values have one rank, or the order of the ids would count too.
    let rank = |value: &T| {
        let (lower, up_to) = (sorted.partition_point(|own| own < value), sorted.partition_point(|own| own <= value));
        (lower + up_to - 1) / 2
    };
    let ranks: Vec<usize> = values.iter().map(rank).collect();
    [2, 3, 6, 12].map(|bins| binned(format!("{what}, in {bins} bands"), &ranks, bins)).into()
}

fn stretches(what: &str, ranks: &[usize]) -> Vec<Rule> {
    let fits = |&bins: &usize| bins <= 12 || bins * FEWEST_PER_STRETCH <= ranks.len();
    let rule = |bins| binned(format!("its place among {what}, in {bins} stretches"), ranks, bins);
    [2, 3, 6, 12, 48, 192, 768].into_iter().filter(fits).map(rule).collect()
}

fn binned(name: String, ranks: &[usize], bins: usize) -> Rule {
    let values = ranks.iter().map(|&rank| (rank as u64 * bins as u64 / ranks.len() as u64) as usize).collect();
    Rule::new(name, values, Basis::Claim)
}
