//! Mends a model's list of names, since asking again costs a round.

use claimbench_core::base::digest;
use claimbench_core::base::phrases::quoted;

use super::forms::{Entity, Pair, adjective, is_demonym};
use super::mapping::holds;
use super::tokens::{Token, figures, tokens};
use crate::livefact::words;
use crate::sources::text::plain_text;

const MOST_NAME_CHARS: usize = 100;
/// Words that start alike for this long are taken to be related, like Corvane and Corvanian.
const ROOT_CHARS: usize = 4;

/// A name that depends only on `seed`.
pub fn coined(seed: &str) -> String {
    const PARTS: [&str; 3] = [
        "Bel Cor Dral Esk Fen Gav Hal Ith Jor Kel Lum Mor Nev Orl Pel Quor Ryn Sav Thal Ulm Vor Wyn Yar Zel",
        "ab ad am av ed el em ev id il im iv od ol om ov ub ul",
        "ack and arn ast eth ick ind isk ond orn oth und",
    ];
    let pick = |parts: &'static str| {
        let all = Vec::from_iter(parts.split(' '));
        all[(digest::number_of_parts([parts, &seed.to_lowercase()]) % all.len() as u64) as usize]
    };
    PARTS.map(pick).concat()
}

pub fn can_be_name(name: &str) -> bool {
    let is_figure = |word: &Token| word.figure().is_some_and(|figure| figure == word.lower);
    let is_filler = |word: &Token| !word.has_capital() && words::stem(&word.lower).is_none();
    !tokens(name).iter().all(|word| is_figure(word) || is_filler(word))
}

/// The first list, without what is no name. Only one fault cannot be mended: one name for two things may be a slip, or
/// mean that they are one thing. The error is worded for the model.
pub fn sifted(mut entities: Vec<Entity>) -> Result<Vec<Entity>, String> {
    let is_proper = |name: &str| name.chars().any(|c| c.is_uppercase() || !c.is_ascii());
    entities.retain(|it| it.name != it.invented && (it.is_term() || is_proper(&it.name) || is_proper(&it.invented)));
    for Entity { name, kind, other_forms, .. } in &mut entities {
        // "The president" is a description.
        other_forms.retain(|form| kind == "term" || is_proper(&form.name) || are_related(&form.name, name));
    }
    for (at, one) in entities.iter().enumerate() {
        let is_alias = |other: &Entity| {
            is_abbreviation(&one.name) != is_abbreviation(&other.name)
                || one.stated().any(|own| other.stated().any(|its| are_related(&own.name, &its.name)))
        };
        let clashes = |other: &&Entity| other.invented.eq_ignore_ascii_case(&one.invented) && !is_alias(other);
        if let Some(other) = entities[..at].iter().find(clashes) {
            let [other, name, invented] = [&other.name, &one.name, &one.invented].map(|it| quoted(it));
            return Err(format!(
                "{other} and {name} must not both become {invented}; if they are one thing, put one in `other_forms`"
            ));
        }
    }
    Ok(entities)
}

/// Every invented name is new to `texts`, keeps its numbers, and shows what it is another name of.
pub fn mended(listed: &[Entity], texts: &[&str]) -> Vec<Entity> {
    let mut entities = listed.to_vec();
    let is_unfit = |invented: &str| {
        tokens(&plain_text(invented)).is_empty()
            || invented.chars().count() > MOST_NAME_CHARS
            || texts.iter().any(|text| holds(text, invented))
    };
    for entity in &mut entities {
        let Pair { name, invented } = Pair { name: entity.name.clone(), invented: entity.invented.clone() }.bare();
        entity.invented = if is_unfit(&invented) { coined(&name) } else { invented };
        entity.name = name;
    }
    let all = entities.clone();
    for entity in &mut entities {
        if let Some(invented) = surname(entity, &all).or_else(|| seat(entity, &all)) {
            entity.invented = invented;
        }
        for form in &mut entity.other_forms {
            *form = form.bare();
            if is_unfit(&form.invented) || !are_related(&form.invented, &entity.invented) {
                let is_people = entity.kind == "place" && is_demonym(&form.name);
                let plural = if form.name.ends_with('s') && !form.name.ends_with("ss") { "s" } else { "" };
                form.invented = if is_people { adjective(&entity.invented) + plural } else { entity.invented.clone() };
            }
        }
        // May and Jan are no months in a person's name.
        if entity.kind != "person" {
            entity.invented = with_figures_of(&entity.name, &entity.invented);
            entity.other_forms.iter_mut().for_each(|it| it.invented = with_figures_of(&it.name, &it.invented));
        }
    }
    entities
}

/// For a person who is listed once in full and once by surname.
fn surname(entity: &Entity, all: &[Entity]) -> Option<String> {
    let ending = format!(" {}", entity.name);
    let is_same = |it: &&Entity| [&it.kind, &entity.kind] == ["person"; 2] && it.name.ends_with(&ending);
    let full = all.iter().find(is_same).filter(|full| !are_related(&full.invented, &entity.invented))?;
    full.invented.rsplit(' ').next().map(str::to_owned)
}

/// A reader knows which government a real capital or palace speaks for, so the invented one has to say it.
fn seat(entity: &Entity, all: &[Entity]) -> Option<String> {
    let stands_for = Pair { name: entity.stands_for.clone(), invented: String::new() }.bare().name;
    let owner = all.iter().find(|it| it.stated().any(|form| form.name.eq_ignore_ascii_case(&stands_for)))?;
    // Only one of a country's seats can be its City.
    let can_be_town =
        |it: &&Entity| it.stands_for == entity.stands_for && it.kind == "place" && !it.invented.contains(' ');
    let is_town = all.iter().find(can_be_town).is_some_and(|it| it.name == entity.name);
    (!are_related(&entity.invented, &owner.invented)).then(|| {
        if is_town { format!("{} City", owner.invented) } else { format!("{} {}", owner.invented, entity.invented) }
    })
}

fn with_figures_of(name: &str, invented: &str) -> String {
    if figures(name) == figures(invented) {
        return invented.to_owned();
    }
    let kept = invented.split(' ').map(|word| word.replace(char::is_numeric, ""));
    let kept = kept.filter(|word| !tokens(word).is_empty() && figures(word).is_empty());
    let written =
        |word: Token| word.figure().map(|it| if word.plain.contains(char::is_numeric) { it } else { word.plain });
    Vec::from_iter(kept.chain(tokens(name).into_iter().filter_map(written))).join(" ")
}

fn is_abbreviation(name: &str) -> bool {
    matches!(&tokens(name)[..], [word] if word.is_in_capitals())
}

fn are_related(one: &str, other: &str) -> bool {
    let roots = |name: &str| {
        let words = tokens(name).into_iter().filter(|it| it.figure().is_none() && words::stem(&it.lower).is_some());
        Vec::from_iter(words.map(|word| String::from_iter(word.lower.chars().take(ROOT_CHARS))))
    };
    let others = roots(other);
    one == other || roots(one).iter().any(|root| others.contains(root))
}
