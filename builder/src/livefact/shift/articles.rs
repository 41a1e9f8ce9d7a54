//! Fits the article before a name to the name that takes its place.

use super::tokens::tokens;

/// An A after one of these is a letter.
const LETTERED: [&str; 8] = ["category", "class", "grade", "group", "plan", "serie", "type", "vitamin"];

/// `before` is the text up to the name. Where the name `is_bare`, a "the" goes.
pub fn fitted(before: &str, invented: &str, is_bare: bool) -> String {
    let words = tokens(before);
    let Some((last, earlier)) = words.split_last() else { return before.to_owned() };
    let (start, gap) = (&before[..last.place.start], &before[last.place.end..]);
    let is_letter = last.plain == "A" && earlier.last().is_some_and(|it| LETTERED.contains(&it.lower.as_str()));
    let is_word = !start.ends_with(['-', '&', '/']) && before[last.place.clone()].is_ascii();
    if gap.trim_end_matches(['"', '\'', '‘', '“']) != " " || is_letter || !is_word {
        return before.to_owned();
    }
    match last.lower.as_str() {
        "the" if is_bare => format!("{start}{}", &gap[1..]),
        "a" | "an" => {
            let shouts =
                last.plain == "AN" || earlier.last().is_some_and(|it| it.is_in_capitals() && last.plain == "A");
            let ending = if shouts { "N" } else { "n" };
            format!("{start}{}{}{gap}", &last.plain[..1], if starts_with_vowel(invented) { ending } else { "" })
        }
        _ => before.to_owned(),
    }
}

/// By sound: a Union, an MU envoy, an Honour Guard.
fn starts_with_vowel(name: &str) -> bool {
    let Some(word) = tokens(name).into_iter().next() else { return false };
    let is_vowel = |at: usize| word.lower.chars().nth(at).is_some_and(|c| "aeiou".contains(c));
    let starts = |starts: &[&str]| starts.iter().any(|start| word.lower.starts_with(start));
    if word.is_in_capitals() && (word.plain.len() <= 3 || !is_vowel(0) && !is_vowel(1)) {
        return word.lower.starts_with(|c| "aefhilmnorsx".contains(c));
    }
    let is_you = starts(&["eu", "ew", "uk"]) || starts(&["u"]) && !is_vowel(1) && is_vowel(2);
    is_vowel(0) && !is_you && word.lower != "one" || starts(&["heir", "hono", "hour", "ys", "yv", "8"])
}
