//! Finds the answer in a cell or in a model's reply.

use serde_json::Value;

use crate::input::json::cell_text;
use crate::input::table::column_key;
use crate::integrity::{Property, Score};
use crate::release::ids;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    /// A number, which could still turn out to be a probability.
    Number(Score),
    /// A class on the VeriTaS scale, by name.
    Class(Score),
    /// A position in the release's labels.
    Label(u16),
}

/// How a row ended. An answer with no row at all is missing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Answered(Answer),
    Failed,
    Truncated,
    Unparsed,
}

impl Answer {
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Number(score) | Self::Class(score) => Some(score),
            Self::Label(_) => None,
        }
    }

    pub fn label(self) -> Option<u16> {
        if let Self::Label(label) = self { Some(label) } else { None }
    }

    /// `-0.67` in one file and `Compromised (rather certain)` in another are the same answer.
    pub fn agrees_with(self, other: Self) -> bool {
        match (self.score(), other.score()) {
            (Some(one), Some(other)) => (one.get() - other.get()).abs() < 0.005,
            _ => self == other,
        }
    }
}

impl Outcome {
    pub fn answer(self) -> Option<Answer> {
        if let Self::Answered(answer) = self { Some(answer) } else { None }
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Answered(_) => "answered",
            Self::Failed => "failed",
            Self::Truncated => "truncated",
            Self::Unparsed => "unparsed",
        }
    }
}

/// The words that count as answers.
#[derive(Debug, Clone, Copy)]
pub enum Vocabulary<'a> {
    Integrity,
    Property(Property),
    Labels(&'a [String]),
}

/// DEFAME's names for AVeriTeC's labels.
const LABEL_ALIASES: [(&str, &str); 4] = [
    ("nei", "notenoughevidence"),
    ("notenoughinformation", "notenoughevidence"),
    ("conflicting", "conflictingevidencecherrypicking"),
    ("cherrypicking", "conflictingevidencecherrypicking"),
];
const VERDICT_KEYS: [&str; 7] = ["finalverdict", "verdict", "integrity", "prediction", "predlabel", "label", "answer"];
/// Bounds the work on a reply that is full of braces.
const MOST_JSON_ATTEMPTS: usize = 200;

impl Vocabulary<'_> {
    pub fn read(self, text: &str) -> Outcome {
        let Some(reply) = after_reasoning(text) else { return Outcome::Truncated };
        let found = self.last_bracketed(reply).or_else(|| {
            let verdict = last_json_verdict(reply).or_else(|| last_verdict_line(reply));
            self.whole(verdict.as_deref().unwrap_or(reply))
        });
        found.unwrap_or(Outcome::Unparsed)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Labels(labels) => format!("one of {}", crate::phrases::some_of(labels, 8)),
            _ => "a number from -1 to 1, or a class such as Intact, Unknown or Compromised (certain)".to_owned(),
        }
    }

    fn last_bracketed(self, reply: &str) -> Option<Outcome> {
        let (_, from_first) = reply.split_once("[[")?;
        from_first.rsplit("[[").find_map(|piece| self.whole(piece.split_once("]]")?.0.trim_start_matches('[')))
    }

    /// Nothing if the text is neither a label nor a number.
    fn whole(self, text: &str) -> Option<Outcome> {
        let bare = undecorated(text);
        let answer = match self {
            Self::Labels(labels) => {
                label_position(labels, text.trim(), bare).map(|position| Answer::Label(position as u16))
            }
            _ if let Some(number) = number(bare) => {
                return Some(
                    Score::new(number).map_or(Outcome::Unparsed, |score| Outcome::Answered(Answer::Number(score))),
                );
            }
            Self::Integrity => class(bare, ["intact", "compromised"]),
            Self::Property(property) => class(bare, property.poles()),
        };
        answer.map(Outcome::Answered).or_else(|| (squeezed(bare) == "refusedtoanswer").then_some(Outcome::Failed))
    }
}

/// Nothing if the reasoning never ends.
fn after_reasoning(text: &str) -> Option<&str> {
    if !text.contains('<') {
        return Some(text);
    }
    let lower = text.to_ascii_lowercase();
    let ends = ["</think>", "</thinking>"].map(|tag| lower.rfind(tag).map_or(0, |start| start + tag.len()));
    let start = ends[0].max(ends[1]);
    if lower[start..].contains("<think>") || lower[start..].contains("<thinking>") {
        return None;
    }
    // An answer may also stand before a closed block, with nothing after it.
    let opening = lower.find("<think").filter(|&opening| opening < start && text[start..].trim().is_empty());
    Some(opening.map_or(&text[start..], |opening| &text[..opening]))
}

fn undecorated(text: &str) -> &str {
    let is_decoration = |c: char| c.is_whitespace() || "*_`\"'“”‘’«»„\u{200b}\u{feff}".contains(c);
    let text = text.trim_matches(is_decoration);
    text.strip_suffix(['.', '。']).unwrap_or(text).trim_matches(is_decoration)
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| text.replace(['−', '–'], "-").replace(',', ".").parse().ok())
}

/// Lower case, without what only separates words. Signs and question marks stay, since they change the meaning.
fn squeezed(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let joins_words = c == '-' && !squeezed.is_empty() && chars.peek().is_some_and(|next| !next.is_numeric());
        if !(c.is_whitespace() || joins_words || "_*()/".contains(c)) {
            squeezed.extend(c.to_lowercase());
        }
    }
    squeezed
}

fn class(text: &str, [positive, negative]: [&str; 2]) -> Option<Answer> {
    let word = squeezed(text);
    if ["unknown", "nei", "notenoughinformation"].contains(&word.as_str()) {
        return Some(Answer::Class(Score::UNKNOWN));
    }
    let (sign, certainty) =
        word.strip_prefix(positive).map(|rest| (1, rest)).or_else(|| Some((-1, word.strip_prefix(negative)?)))?;
    let thirds = match certainty {
        "" | "certain" => 3,
        "rathercertain" => 2,
        "ratheruncertain" => 1,
        _ => return None,
    };
    Some(Answer::Class(Score::from_thirds(sign * thirds)))
}

fn label_position(labels: &[String], text: &str, bare: &str) -> Option<usize> {
    if let Some(exact) = labels.iter().position(|label| label.eq_ignore_ascii_case(text)) {
        return Some(exact);
    }
    if let Some(value) = number(ids::normalise(bare)) {
        return labels.iter().position(|label| number(label) == Some(value));
    }
    let only_match = |word: &str| {
        let mut matches = labels.iter().enumerate().filter(|(_, label)| squeezed(undecorated(label)) == word);
        matches.next().filter(|_| matches.next().is_none()).map(|(position, _)| position)
    };
    let word = squeezed(bare);
    only_match(&word).or_else(|| only_match(LABEL_ALIASES.iter().find(|(alias, _)| *alias == word)?.1))
}

fn last_json_verdict(reply: &str) -> Option<String> {
    let (mut rest, mut last) = (reply, None);
    for _ in 0..MOST_JSON_ATTEMPTS {
        let Some(start) = rest.find('{') else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let length = match values.next() {
            Some(Ok(object)) => {
                last = verdict_in(&object).or(last);
                values.byte_offset()
            }
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    last
}

fn verdict_in(object: &Value) -> Option<String> {
    let members = object.as_object()?;
    let verdict = VERDICT_KEYS.iter().find_map(|wanted| members.iter().find(|(key, _)| column_key(key) == *wanted))?.1;
    cell_text(verdict).or_else(|| verdict_in(verdict)).or_else(|| cell_text(verdict.get("score")?))
}

fn last_verdict_line(reply: &str) -> Option<String> {
    if !reply.contains(':') {
        return None;
    }
    let lines: Vec<&str> = reply.lines().filter(|line| !line.trim().is_empty()).collect();
    lines.iter().enumerate().rev().find_map(|(position, line)| {
        let (before, verdict) = line.rsplit_once(':')?;
        // It may follow a sentence or a list number, but it must not be the end of one, as in "the earlier verdict:".
        let heading = column_key(before.rsplit(['.', '!', '?']).next()?);
        let below = || lines.get(position + 1).copied().unwrap_or_default();
        ["verdict", "finalverdict"]
            .contains(&heading.as_str())
            .then(|| if undecorated(verdict).is_empty() { below() } else { verdict }.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn livefact(text: &str) -> String {
        let labels = crate::release::LIVEFACT_LABELS.map(str::to_owned);
        match Vocabulary::Labels(&labels).read(text) {
            Outcome::Answered(Answer::Label(position)) => labels[usize::from(position)].clone(),
            other => other.key().to_owned(),
        }
    }

    #[test]
    fn free_text_follows_the_order_of_the_rules() {
        for (text, expected) in [
            ("<think>[[Real]]?</think>[[Fake]]", "Fake"),
            ("[[Real]] perhaps</think>\nfake.", "Fake"),
            ("<think>leaning [[Real]] but", "truncated"),
            ("<think>a</think>[[Real]]<think>and yet", "truncated"),
            ("<think>[[Real]]</think>", "unparsed"),
            ("[[Fake]] <think>[[Real]]</think>", "Fake"),
            ("[[Real]], no: [[ **fake** ]], see [[source]]", "Fake"),
            ("Verdict: Real\n{\"verdict\": \"Fake\"}\n[[Ambiguous]]", "Ambiguous"),
            ("```json\n{\"why\": \"{real}\", \"Verdict\": \"Fake\"}\n```\nVerdict: Real", "Fake"),
            ("Verdict: Real\n**Final verdict:** *Fake*.", "Fake"),
            ("## Verdict:\n\nAmbiguous", "Ambiguous"),
            ("Verdict: Real\nVerdict: hard to say", "unparsed"),
            ("The outlet's earlier verdict: Real", "unparsed"),
            (" “REAL.” ", "Real"),
            ("This is not fake", "unparsed"),
            ("Real?", "unparsed"),
            ("Real/Fake", "unparsed"),
            ("??", "unparsed"),
            ("REFUSED_TO_ANSWER", "failed"),
        ] {
            assert_eq!(livefact(text), expected, "{text}");
        }
    }

    #[test]
    fn integrity_is_a_number_in_range_or_a_class() {
        let read = |text| Vocabulary::Integrity.read(text).answer().and_then(Answer::score).map(Score::get);
        for (text, expected) in [
            ("−0,5", -0.5),
            ("+.25.", 0.25),
            ("1e-1", 0.1),
            ("INTACT_RATHER_CERTAIN", 2.0 / 3.0),
            ("compromised (rather uncertain)", -1.0 / 3.0),
            ("NEI", 0.0),
            ("Verdict: **Intact** (certain)", 1.0),
        ] {
            assert_eq!(read(text), Some(expected), "{text}");
        }
        for text in ["85", "inf", "NaN", "-1.01", "50%", "True", "not intact", "[[0.5]] or rather [[85]]", ""] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn signs_keep_labels_apart() {
        let labels = ["1", "A+", "half-true"].map(str::to_owned);
        let read = |text| Vocabulary::Labels(&labels).read(text).answer().and_then(Answer::label);
        assert_eq!(["1.0", "-1", "a+", "A-", "Half True"].map(read), [Some(0), None, Some(1), None, Some(2)]);
    }
}
