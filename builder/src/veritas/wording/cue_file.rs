//! Reads cue files, and says where and how to mend a broken one.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::Flaw;
use super::cue::{Cue, WordLists, parse_phrase};
use crate::system::files::line_at;

/// The table whose cues apply to every language.
pub const ANY_LANGUAGE: &str = "any";

/// What a cue's match means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Flaw(Flaw),
    /// The text needs its medium, unless it has a verb.
    Caption,
    Innocent,
}

pub struct Rule {
    pub cue: Cue,
    pub meaning: Meaning,
}

#[derive(Default)]
pub struct Language {
    pub rules: Vec<Rule>,
    /// In lower case. One that begins with `-` is an ending.
    pub verbs: Vec<String>,
    pub needs_verb: bool,
}

type Entries = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of cues for one language, such as [en]")]
struct Section {
    words: BTreeMap<String, Spanned<String>>,
    junk: Entries,
    verdict: Entries,
    media: Entries,
    fragment: Entries,
    caption: Entries,
    verbs: String,
    needs_verb: Option<bool>,
    innocent: Entries,
}

struct CueFile<'a> {
    name: &'a str,
    source: &'a str,
    sections: BTreeMap<Spanned<String>, Section>,
}

/// The rules of each language, from files given as (name, content). Lists of the same name are joined across files.
pub fn read_rules(files: &[(&str, &str)]) -> Result<BTreeMap<String, Language>> {
    let files: Vec<CueFile> = files.iter().map(|(name, source)| CueFile::parse(name, source)).collect::<Result<_>>()?;
    let (mut lists, mut rules) = (BTreeMap::new(), BTreeMap::new());
    files.iter().try_for_each(|file| file.add_lists(&mut lists))?;
    files.iter().try_for_each(|file| file.add_rules(&lists, &mut rules))?;
    Ok(rules)
}

impl<'a> CueFile<'a> {
    fn parse(name: &'a str, source: &'a str) -> Result<Self> {
        let sections = toml::from_str(source).map_err(|error| {
            let place = place(name, source, error.span().map_or(0, |span| span.start));
            let cause = error.message().trim_end();
            anyhow!(
                "{place}: {cause}; write a table such as [en], and under it lists such as verdict = [\"^ untrue :\"]"
            )
        })?;
        let file = CueFile { name, source, sections };
        for key in file.sections.keys() {
            let code = key.get_ref();
            ensure!(
                code == ANY_LANGUAGE || (code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase())),
                "{}: [{code}] is not a language; use a two-letter ISO 639-1 code such as [pt], or [{ANY_LANGUAGE}]",
                file.place_of(key)
            );
        }
        Ok(file)
    }

    fn add_lists(&self, lists: &mut BTreeMap<String, WordLists>) -> Result<()> {
        for (language, section) in &self.sections {
            let lists = lists.entry(language.get_ref().clone()).or_default();
            for (name, words) in &section.words {
                let phrases = words.get_ref().split_whitespace().map(parse_phrase).collect::<Result<Vec<_>>>();
                let phrases = phrases.map_err(|cause| anyhow!("{}: list `{name}`: {cause}", self.place_of(words)))?;
                lists.entry(name.clone()).or_default().extend(phrases);
            }
        }
        Ok(())
    }

    fn add_rules(&self, lists: &BTreeMap<String, WordLists>, rules: &mut BTreeMap<String, Language>) -> Result<()> {
        for (language, section) in &self.sections {
            let language = language.get_ref();
            let own = rules.entry(language.clone()).or_default();
            own.verbs.extend(section.verbs.split_whitespace().map(str::to_lowercase));
            own.needs_verb = section.needs_verb.unwrap_or(own.needs_verb);
            for (entries, meaning) in [
                (&section.junk, Meaning::Flaw(Flaw::Junk)),
                (&section.verdict, Meaning::Flaw(Flaw::GivesAwayVerdict)),
                (&section.media, Meaning::Flaw(Flaw::NeedsMedia)),
                (&section.fragment, Meaning::Flaw(Flaw::Fragment)),
                (&section.caption, Meaning::Caption),
                (&section.innocent, Meaning::Innocent),
            ] {
                for entry in entries {
                    let cue = Cue::parse(entry.get_ref(), &lists[language])
                        .map_err(|cause| anyhow!("{}: cue {:?}: {cause}", self.place_of(entry), entry.get_ref()))?;
                    own.rules.push(Rule { cue, meaning });
                }
            }
        }
        Ok(())
    }

    fn place_of(&self, entry: &Spanned<String>) -> String {
        place(self.name, self.source, entry.span().start)
    }
}

fn place(name: &str, source: &str, offset: usize) -> String {
    format!("{name}, line {}", line_at(source, offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_name_file_line_cause_and_remedy() {
        for (source, line, cause, remedy) in [
            ("[en]\nverdicts = []", 2, "unknown field `verdicts`", "write a table"),
            ("[en]\nverdict = \"untrue\"", 2, "invalid type", "write a table"),
            ("[en]\n\nmedia = [\"é", 3, "unclosed", "write a table"),
            ("\n[english]", 2, "[english] is not a language", "two-letter"),
            ("[en]\nmedia = [\n\"a\",\n\"@reel\"]", 4, "no list named `reel`", "define it"),
            ("[en]\nwords.reel = \"a|b\"", 2, "`|` is misplaced", "write parts"),
        ] {
            let error = read_rules(&[("mine.toml", source)]).err().unwrap().to_string();
            assert!(error.starts_with(&format!("mine.toml, line {line}: ")), "{error}");
            assert!(error.contains(cause) && error.contains(remedy), "{error}");
        }
    }

    #[test]
    fn a_byte_order_mark_and_an_empty_file_are_fine() {
        let rules = read_rules(&[("a.toml", "[en]\r\njunk = [\"spam\"]"), ("b.toml", "")]).unwrap();
        assert_eq!(rules["en"].rules.len(), 1);
    }
}
