//! Claim ids: how they are made, compared and recognised after a trip through other tools.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Claim;
use crate::base::digest;

/// The notice of a release whose ids are its rows' numbers.
pub const NUMBERED: &str = "The table has no ids of its own, so its rows are numbered from 0.";

const LETTER: char = 'c';
/// Fifteen digits survive as a number in JSON, pandas and spreadsheets.
const DIGITS: u32 = 15;

/// An opaque id that depends on nothing but `key`.
pub fn make(key: &str) -> String {
    let lowest = 10_u64.pow(DIGITS - 1);
    format!("{LETTER}{}", lowest + digest::number_of_parts(["claim id", key]) % (9 * lowest))
}

/// The official VeriTaS layout wants whole numbers, so our ids go there without their letter.
pub(crate) fn export_number(id: &str) -> Option<u64> {
    let digits = id.strip_prefix(LETTER).filter(|digits| digits.len() == DIGITS as usize).unwrap_or(id);
    digits.parse().ok().filter(|number: &u64| number.to_string() == digits)
}

fn from_export_number(id: &str) -> Option<String> {
    (id.len() == DIGITS as usize && is_digits(id)).then(|| format!("{LETTER}{id}"))
}

/// `17`, ` 17 `, `17.0` and `17,0` are one id, and so is a spreadsheet's `="17"` or `'17`.
///
/// `17,000` is not: there the comma may group thousands.
pub fn normalise(id: &str) -> &str {
    let id = id.trim();
    let id = id.strip_prefix("=\"").and_then(|id| id.strip_suffix('"')).unwrap_or(id);
    let id = id.strip_prefix('"').and_then(|id| id.strip_suffix('"')).unwrap_or(id);
    let id = id.strip_prefix('\'').map_or(id, |id| id.strip_suffix('\'').unwrap_or(id));
    match id.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if is_digits(whole) => whole,
        _ => id,
    }
}

/// What is left of an id when a tool has changed its case, dropped its leading zeros or our letter, or written
/// `100000` as `1e+05`. Spreadsheets round from twelve digits on, so longer numbers in that form are lost.
fn loose(id: &str) -> Cow<'_, str> {
    if is_digits(id) {
        let number = Some(id.trim_start_matches('0')).filter(|number| !number.is_empty()).unwrap_or("0");
        return from_export_number(number).map_or(number.into(), Cow::from);
    }
    if id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return id.into();
    }
    let id = id.to_lowercase();
    let written_short = id.contains("e+").then(|| id.replace(',', ".").parse::<f64>().ok()).flatten();
    written_short
        .filter(|number| number.fract() == 0.0 && *number < 1e11)
        .map_or(id, |number| number.to_string())
        .into()
}

/// Whether `given` is what is left of a long id that was taken for a number, as in `1.23571E+18`.
pub(crate) fn is_rounded_to(id: &str, given: &str) -> bool {
    let Some(id) = export_number(id).map(|id| id as f64).filter(|&id| id >= 1e11) else { return false };
    // Spreadsheets show six digits in that form, and keep fifteen.
    let precision = if given.contains(['e', 'E']) {
        1e-5
    } else if id >= 1e15 {
        1e-14
    } else {
        0.0
    };
    normalise(given).replace(',', ".").parse::<f64>().is_ok_and(|given| (given - id).abs() < precision * id)
}

/// An id that is short enough to stand in the table itself, which saves two trips to memory for each row of a run.
type Short = Option<[u8; 16]>;

fn short(id: &str) -> Short {
    // No text has this byte.
    let mut padded = [0xff; 16];
    padded.get_mut(..id.len())?.copy_from_slice(id.as_bytes());
    Some(padded)
}

/// Finds claims by id.
#[derive(Debug, Clone)]
pub(crate) struct Positions {
    exact: HashTable<(Short, u32)>,
    /// By [`loose`], the claims whose id it changes. Nothing where it is the same for two of them.
    changed: HashMap<String, Option<usize>, RandomState>,
}

impl Positions {
    pub fn of(claims: &[Claim]) -> Self {
        let (mut exact, mut changed) =
            (HashTable::with_capacity(claims.len()), HashMap::<_, _, RandomState>::default());
        for (position, claim) in claims.iter().enumerate() {
            let hash = |&(_, at): &(Short, u32)| changed.hasher().hash_one(claims[at as usize].id.as_str());
            let entry = (short(&claim.id), position as u32);
            exact.insert_unique(hash(&entry), entry, hash);
            let loose = loose(&claim.id);
            if loose != claim.id {
                changed.entry(loose.into_owned()).and_modify(|shared| *shared = None).or_insert(Some(position));
            }
        }
        Self { exact, changed }
    }

    /// The claim with this id, or else the only one that has it loosely. `claims` are those that it was made of.
    pub fn find(&self, id: &str, claims: &[Claim]) -> Option<usize> {
        let exactly = |id: &str| {
            let key = short(id);
            let is_it = |&(own, at): &(Short, u32)| own == key && (key.is_some() || claims[at as usize].id == id);
            self.exact.find(self.changed.hasher().hash_one(id), is_it).map(|&(_, at)| at as usize)
        };
        exactly(id).or_else(|| {
            let id = loose(id);
            let unchanged = exactly(&id).filter(|_| loose(&id) == id);
            self.changed.get(id.as_ref()).map_or(unchanged, |&changed| changed.filter(|_| unchanged.is_none()))
        })
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Shorter ids first, which puts numbers in numerical order.
pub fn order(a: &str, b: &str) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::model::Gold;

    #[test]
    fn an_id_finds_its_claim_or_else_the_only_one_that_is_loosely_the_same() {
        let spellings = [
            "0",
            "00",
            "7",
            "07",
            "007",
            "a",
            "A",
            "100000",
            "1e+05",
            "1E+5",
            "123456789012345",
            "c123456789012345",
            "c1234567890123456",
            "c1234567890123457",
        ];
        let same = [0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6];
        for stream in 0..200 {
            let mut random = Random::new(5, stream);
            let held: Vec<usize> = (0..spellings.len()).filter(|_| random.below(3) == 0).collect();
            let claim = |&at: &usize| Claim {
                id: spellings[at].into(),
                cluster: None,
                date: None,
                fields: [].into(),
                gold: Gold::Label(0),
            };
            let claims: Vec<Claim> = held.iter().map(claim).collect();
            for (asked, id) in spellings.iter().enumerate() {
                let alike: Vec<usize> = (0..held.len()).filter(|&at| same[held[at]] == same[asked]).collect();
                let only = alike.first().copied().filter(|_| alike.len() == 1);
                let expected = held.iter().position(|&own| own == asked).or(only);
                assert_eq!(Positions::of(&claims).find(id, &claims), expected, "{id} among {held:?}");
            }
        }
    }
}
