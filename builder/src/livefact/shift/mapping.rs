//! One event's real names and their fictional stand-ins, applied at word boundaries.

use std::collections::BTreeMap;
use std::ops::Range;

use claimbench_core::base::phrases::quoted;

use super::articles;
use super::forms::{Entity, Pair, is_demonym};
use super::mend::{can_be_name, coined, mended};
use super::tokens::{Token, figures, tokens};
use crate::livefact::words;
use crate::sources::text::plain_text;

/// Up to this length, capitals make another word: US and Us, WHO and Who.
const SHORT_ACRONYM: usize = 3;

pub struct Mapping {
    /// The longest first.
    forms: Vec<Form>,
    /// As mended.
    pub entities: Vec<Entity>,
    /// The forms that the texts hold, as they write them.
    pub used: BTreeMap<String, String>,
}

struct Form {
    words: Vec<Token>,
    /// What stands between them, such as the comma of `Washington, D.C.`.
    gaps: Vec<String>,
    invented: String,
    is_term: bool,
    /// A country such as "the US" gets a name of one word, which takes no article.
    loses_article: bool,
}

/// A name in a text.
pub struct Found<'a> {
    pub place: Range<usize>,
    /// In the text's case.
    invented: String,
    form: &'a Form,
}

impl Form {
    fn of(name: &str, invented: &str) -> Self {
        let words = tokens(name);
        let gaps = words.windows(2).map(|pair| gap(name, pair).trim().to_owned()).collect();
        Self { words, gaps, invented: plain_text(invented), is_term: false, loses_article: false }
    }

    fn for_entity(entity: &Entity, Pair { name, invented }: &Pair) -> Self {
        let form = Self::of(name, invented);
        let had_article = form.words.len() > 1 || form.words.iter().all(Token::is_in_capitals);
        let is_word = !invented.contains(' ') && invented.contains(char::is_lowercase);
        let loses_article = entity.kind == "place" && had_article && is_word && !is_demonym(name);
        Self { is_term: entity.is_term(), loses_article, ..form }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.words.iter().map(|it| &it.lower).eq(other.words.iter().map(|it| &it.lower))
    }

    /// Whether `rest` of the words of `text` start with it.
    fn starts(&self, text: &str, rest: &[Token]) -> bool {
        let Some(found) = rest.get(..self.words.len()).filter(|found| !found.is_empty()) else { return false };
        if !found.iter().zip(&self.words).all(|(found, own)| found.lower == own.lower) {
            return false;
        }
        let is_joint = |(pair, own): (&[Token], &String)| {
            let gap = gap(text, pair);
            let ends_sentence = gap.starts_with(". ") && pair[0].plain.len() > SHORT_ACRONYM;
            gap.trim() == own || !ends_sentence && gap.chars().all(|c| c.is_whitespace() || "-‐‑–'’.&/".contains(c))
        };
        let has_capital = |words: &[Token]| words.iter().any(Token::has_capital);
        let is_acronym = |word: &Token| word.plain.len() <= SHORT_ACRONYM && word.is_in_capitals();
        // In lower case, turkey and polish are other words, but oval office is still the name.
        let is_phrase = || self.words.iter().filter_map(|word| words::stem(&word.lower)).count() > 1;
        found.windows(2).zip(&self.gaps).all(is_joint)
            && (has_capital(found) || !has_capital(&self.words) || is_phrase())
            && !matches!(&self.words[..], [word] if is_acronym(word) && !found[0].is_in_capitals())
    }
}

impl Mapping {
    /// `texts` are all that it will be applied to. The error is worded for the model that listed the entities.
    pub fn new(listed: &[Entity], texts: &[&str]) -> Result<Self, String> {
        let in_texts: Vec<Token> = texts.iter().flat_map(|text| tokens(text)).collect();
        let (entities, mut forms) = (mended(listed, texts), Vec::<Form>::new());
        // What the model stated comes before what follows from it, and an earlier entity before a later.
        for entity in &entities {
            for pair in entity.stated().filter(|pair| can_be_name(&pair.name)) {
                forms.push(Form::for_entity(entity, &pair));
            }
        }
        let mut in_order = Vec::from_iter(entities.iter().filter(|entity| can_be_name(&entity.name)));
        // Nigerian is Nigeria's word, though Niger makes it too.
        in_order.sort_by_key(|entity| (entity.kind == "place").then_some(std::cmp::Reverse(entity.name.len())));
        for entity in in_order {
            let implied = entity.implied(&in_texts).into_iter();
            let fit = implied.filter(|it| can_be_name(&it.name) && figures(&it.name) == figures(&it.invented));
            forms.extend(fit.map(|pair| Form::for_entity(entity, &pair)));
        }
        // A name in another case is the same name, unless it is a term: the won is no Mr Won.
        for at in 0..forms.len() {
            let is_same = |it: &&Form| it.is_same(&forms[at]) && it.is_term == forms[at].is_term;
            if let Some(invented) = forms[..at].iter().find(is_same).map(|first| first.invented.clone()) {
                forms[at].invented = invented;
            }
        }
        forms.sort_by_key(|form| std::cmp::Reverse(form.words.len()));
        let mut mapping = Self { forms, entities, used: BTreeMap::new() };
        let cleaned = Vec::from_iter(mapping.forms.iter().map(|form| mapping.without_real_names(&form.invented)));
        mapping.forms.iter_mut().zip(cleaned).for_each(|(form, invented)| form.invented = invented);
        let mut used = BTreeMap::new();
        for text in texts {
            // The audit takes these for real names in every event, which a term need not be.
            let names = mapping.find(text).into_iter().filter(|it| !it.form.is_term);
            used.extend(names.map(|it| (text[it.place].to_owned(), it.invented)));
            let shifted = mapping.apply(text);
            if let Some(Found { place, .. }) = mapping.find(&shifted).into_iter().next() {
                return Err(format!("the real name {} is still in {}", quoted(&shifted[place]), quoted(&shifted)));
            }
        }
        Ok(Self { used, ..mapping })
    }

    /// A real name inside an invented one is replaced like any other, or by a coined word if that would not end.
    pub fn without_real_names(&self, invented: &str) -> String {
        let mut cleaned = invented.to_owned();
        for Found { place, invented: new, .. } in self.find(invented).into_iter().rev() {
            let new = if self.find(&new).is_empty() { new } else { coined(&invented[place.clone()]) };
            cleaned.replace_range(place, &new);
        }
        cleaned
    }

    pub fn find(&self, text: &str) -> Vec<Found<'_>> {
        let (words, mut found, mut at) = (tokens(text), Vec::new(), 0);
        while at < words.len() {
            let Some(form) = self.forms.iter().find(|form| form.starts(text, &words[at..])) else {
                at += 1;
                continue;
            };
            let written = &words[at..at + form.words.len()];
            let shouts = written.iter().all(Token::is_in_capitals) && !form.words.iter().all(Token::is_in_capitals);
            let raised = if shouts { usize::MAX } else { usize::from(form.is_term && written[0].has_capital()) };
            let letters = || form.invented.chars();
            let invented: String =
                letters().take(raised).flat_map(char::to_uppercase).chain(letters().skip(raised)).collect();
            at += written.len();
            let end = words[at - 1].place.end;
            // Both names may end with a mark, such as a bracket, which must not come twice.
            let mark =
                text[end..].chars().next().filter(|&mark| invented.ends_with(mark) && mark.is_ascii_punctuation());
            found.push(Found { place: written[0].place.start..end + usize::from(mark.is_some()), invented, form });
        }
        found
    }

    /// In one pass, so that nothing is replaced twice.
    pub fn apply(&self, text: &str) -> String {
        let (mut shifted, mut done) = (String::new(), 0);
        for Found { place, invented, form } in self.find(text) {
            let (before, rest) = (&text[done..place.start], &text[place.end..]);
            // An abbreviation in brackets has become the name that it follows.
            if done > 0 && before == " (" && rest.starts_with(')') && shifted.ends_with(&invented) {
                done = place.end + 1;
                continue;
            }
            // In "the US envoy", the article is the envoy's.
            let next = rest.strip_prefix([' ', '-']).and_then(|rest| tokens(rest).into_iter().next());
            let is_bare = form.loses_article && next.is_none_or(|word| words::stem(&word.lower).is_none());
            shifted.extend([&articles::fitted(before, &form.invented, is_bare), &invented].map(String::as_str));
            done = place.end;
            // The bare apostrophe of Paris' belongs to its s.
            let mut after = text[done..].chars();
            if let (Some(mark @ ('\'' | '’')), Some(' ')) = (after.next(), after.next())
                && text[..done].ends_with('s')
                && !invented.ends_with(['s', 'S'])
                && !text[..place.start].contains(['\'', '‘'])
            {
                shifted.extend([mark, 's']);
                done += mark.len_utf8();
            }
        }
        shifted + &text[done..]
    }
}

fn gap<'a>(text: &'a str, pair: &[Token]) -> &'a str {
    &text[pair[0].place.end..pair[1].place.start]
}

/// Whether the text holds the name as whole words.
pub fn holds(text: &str, name: &str) -> bool {
    let (form, words) = (Form::of(name, ""), tokens(text));
    (0..words.len()).any(|at| form.starts(text, &words[at..]))
}
