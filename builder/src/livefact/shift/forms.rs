//! The forms of a name that follow from it: a person's names alone, plurals, and the words for a place's people.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::tokens::{Token, tokens};
use crate::livefact::words;

const TITLES: &str = "President Prime Minister King Queen Prince Princess Pope Sheikh General Senator Governor Mayor \
    Judge Dr Mr Mrs Ms Sir Jr Sr";
const PARTICLES: &str = "al bin da de del den der di dos el la le van von";
const DEMONYM_ENDINGS: [&str; 9] = ["n", "an", "ian", "ean", "ese", "i", "ish", "er", "ite"];
/// Each place with the demonyms that no ending makes.
const IRREGULAR: &str = "afghanistan afghan, belgium belgian, britain british briton, congo congolese, cyprus cypriot, \
    czechia czech, denmark danish dane, england english, finland finnish finn, france french, germany german, \
    greece greek, honduras honduran, iceland icelandic, ireland irish, kazakhstan kazakh, lebanon lebanese, \
    netherlands dutch, niger nigerien, norway norwegian, peru peruvian, philippines philippine filipino, \
    poland polish, portugal portuguese, scotland scottish scot, spain spanish spaniard, sweden swedish swede, \
    switzerland swiss, thailand thai, turkey turkish turk, turkiye turkish turk, wales welsh";
pub const KINDS: [&str; 5] = ["person", "place", "organisation", "other", "term"];

#[derive(Debug, Clone, Deserialize)]
pub struct Entity {
    pub name: String,
    pub kind: String,
    pub invented: String,
    /// The country or organisation whose government this capital or building means, or nothing.
    #[serde(default)]
    pub stands_for: String,
    pub other_forms: Vec<Pair>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Pair {
    pub name: String,
    pub invented: String,
}

impl Pair {
    /// Without an article or a possessive ending.
    pub fn bare(&self) -> Self {
        let bare = |name: &str| {
            let name = name.trim();
            let name = ["the ", "The "].iter().find_map(|article| name.strip_prefix(article)).unwrap_or(name);
            ["'s", "’s"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name).to_owned()
        };
        Self { name: bare(&self.name), invented: bare(&self.invented) }
    }
}

impl Entity {
    /// A word that is no name but points to one country, such as a currency.
    pub fn is_term(&self) -> bool {
        self.kind == "term"
    }

    pub fn stated(&self) -> impl Iterator<Item = Pair> {
        let own = Pair { name: self.name.clone(), invented: self.invented.clone() };
        [own].into_iter().chain(self.other_forms.iter().cloned()).map(|pair| pair.bare())
    }

    /// `in_texts` are all the words of the event's texts.
    pub fn implied(&self, in_texts: &[Token]) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for pair in self.stated() {
            match self.kind.as_str() {
                "person" => pairs.extend(short_forms(&pair, in_texts)),
                "place" => pairs.extend(demonyms(&pair, in_texts)),
                _ => {}
            }
        }
        let plural = |Pair { name, invented }| {
            let ending = if invented.ends_with('s') { "es" } else { "s" };
            Pair { name: name + "s", invented: invented + ending }
        };
        // An s makes other words of Doe and US.
        let has_plural = |Pair { name, .. }: &Pair| {
            let is_initials = matches!(&tokens(name)[..], [word] if word.plain.len() <= 2 && word.is_in_capitals());
            !is_initials && words::stem(&(name.to_lowercase() + "s")).is_some()
        };
        let plurals: Vec<Pair> = self.stated().chain(pairs.clone()).filter(has_plural).map(plural).collect();
        pairs.into_iter().chain(plurals).collect()
    }
}

fn short_forms(Pair { name, invented }: &Pair, in_texts: &[Token]) -> Vec<Pair> {
    let parts = |name: &str| -> Vec<String> {
        let is_title = |token: &Token| TITLES.split(' ').any(|title| title == token.plain);
        let is_numeral = |token: &Token| token.plain.chars().all(|c| "IVX".contains(c));
        let is_part = |it: &Token| it.has_capital() && it.plain.chars().count() > 1 && !is_title(it) && !is_numeral(it);
        tokens(name).into_iter().filter(is_part).map(|token| name[token.place].to_owned()).collect()
    };
    let (own, new) = (parts(name), parts(invented));
    // Bill and Will also start sentences and stand in headlines, as the words that they are.
    let is_plain_word = |lower: &str| words::stem(lower).is_none() || in_texts.iter().any(|it| it.plain == lower);
    let pair = |(at, part): (usize, &String)| {
        let is_last = at + 1 == own.len();
        let invented = if is_last { new.last() } else { new.get(at).or(new.first()) }?.clone();
        let is_safe = tokens(part)[0].figure().is_none() && (is_last || !is_plain_word(&part.to_lowercase()));
        is_safe.then(|| Pair { name: part.clone(), invented })
    };
    let whole = long_surname(name).zip(new.last().cloned()).map(|(name, invented)| Pair { name, invented });
    own.iter().enumerate().filter_map(pair).chain(whole).collect()
}

/// One of several parts, such as O'Brien or von der Leyen.
fn long_surname(name: &str) -> Option<String> {
    let words = Vec::from_iter(name.split_whitespace());
    let is_particle = |word: &&&str| PARTICLES.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let particles = words.iter().skip(1).rev().skip(1).take_while(is_particle).count();
    Some(words[words.len().checked_sub(particles + 1)?..].join(" ")).filter(|surname| tokens(surname).len() > 1)
}

fn demonyms(Pair { name, invented }: &Pair, in_texts: &[Token]) -> Vec<Pair> {
    let Some(last) = tokens(name).pop().filter(|last| last.lower.len() >= 4) else { return Vec::new() };
    let (start, place) = (&name[..last.place.start], last.lower.as_str());
    let irregular = IRREGULAR.split(", ").filter_map(|entry| entry.split_once(' '));
    let irregular = irregular.filter(|(it, _)| *it == place).flat_map(|(_, forms)| forms.split(' '));
    let stems =
        [Some(place), place.strip_suffix(['a', 'e', 'o', 'y']), place.strip_suffix("ia"), place.strip_suffix("an")];
    let stems = stems.into_iter().flatten().filter(|stem| stem.len() >= 4);
    let regular = stems.flat_map(|stem| DEMONYM_ENDINGS.map(|ending| format!("{stem}{ending}")));
    let forms: BTreeSet<String> = regular.chain(irregular.map(str::to_owned)).filter(|form| form != place).collect();
    let written = |form: &String| {
        let is_form = |it: &&Token| it.has_capital() && (it.lower == *form || it.lower.strip_suffix('s') == Some(form));
        let initial = in_texts.iter().find(is_form)?.plain.chars().next()?;
        let name = format!("{start}{initial}{}", form.chars().skip(1).collect::<String>());
        Some(Pair { name, invented: adjective(invented) })
    };
    forms.iter().filter_map(written).collect()
}

pub fn adjective(place: &str) -> String {
    let ending = match place.chars().last() {
        Some('a') => "n",
        Some('e' | 'i' | 'o' | 'u' | 'y') => "an",
        _ => "ian",
    };
    format!("{place}{ending}")
}

/// By its look alone, for a word that is known to belong to a place.
pub fn is_demonym(name: &str) -> bool {
    let lower = name.to_lowercase();
    let is_irregular = |word: &str| IRREGULAR.split(", ").flat_map(|it| it.split(' ').skip(1)).any(|it| it == word);
    let is_one = |word: &str| is_irregular(word) || ["an", "ese", "i", "ish", "er"].iter().any(|it| word.ends_with(it));
    name.contains(char::is_lowercase) && (is_one(&lower) || lower.strip_suffix('s').is_some_and(is_one))
}
