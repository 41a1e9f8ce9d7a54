//! Flaws that show in a text's length and signs, whatever its language.

use super::tokens::{is_han_or_kana, is_unspaced};

/// "Tea cures gout" is a whole claim.
const MIN_WORDS: usize = 3;
/// Longer texts are pasted posts or articles, with many claims under one rating.
const MAX_WORDS: usize = 150;
const MAX_CHARACTERS: usize = 1500;
const HAN_OR_KANA_PER_WORD: usize = 2;
const OTHER_UNSPACED_PER_WORD: usize = 4;

const CODE_SIGNS: [&str; 23] = [
    "{\"",
    "\":\"",
    "\": \"",
    "\"}",
    "{{",
    "${",
    "<script",
    "</",
    "/>",
    "<img",
    "<svg",
    "<iframe",
    "<?php",
    "href=",
    "src=",
    "style=",
    "onerror=",
    "onload=",
    "javascript:",
    "alert(",
    "document.cookie",
    "[object object]",
    "\u{FFFD}\u{FFFD}",
];
const ELLIPSES: [&str; 3] = ["...", "…", ". . ."];

/// Why `text` is not a claim at all.
pub fn junk(text: &str) -> Option<String> {
    let lowercase = text.to_lowercase();
    if let Some(sign) = CODE_SIGNS.iter().find(|&sign| lowercase.contains(sign)) {
        return Some(format!("code or markup: {sign}"));
    }
    let reason = if !prose(text).any(|word| word.contains(char::is_alphabetic)) {
        "no words besides links and tags"
    } else if text.chars().count() > MAX_CHARACTERS || word_count(text) > MAX_WORDS {
        "as long as an article"
    } else {
        return None;
    };
    Some(reason.to_owned())
}

/// Why `text` is less than a whole claim.
pub fn fragment(text: &str) -> Option<String> {
    let ending = text.trim_end_matches(['"', '”', '»', '\'', '’', ')', ']', ' ']);
    let reason = if word_count(text) < MIN_WORDS {
        "too short"
    } else if ELLIPSES.iter().any(|ellipsis| ending.ends_with(ellipsis)) {
        "ends in an ellipsis"
    } else if text.ends_with([':', '(', '[', '：']) || ends_inside_quotation(text) {
        "breaks off"
    } else {
        return None;
    };
    Some(reason.to_owned())
}

/// A missing closing mark after a full stop is only a slip.
fn ends_inside_quotation(text: &str) -> bool {
    text.rsplit_once('“').is_some_and(|(before, quoted)| {
        // In German and Slavic usage this mark closes a quotation.
        !before.contains(['„', '“']) && !quoted.contains(['”', '"', '’']) && !quoted.ends_with(['.', '!', '?', '。'])
    })
}

/// Maldita puts "[T]" before a text that is its own title and not the claim.
pub fn headline(text: &str) -> Option<String> {
    text.starts_with("[T] ").then(|| "marked as a title: [T]".to_owned())
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    // Without spaces, a tag or link cannot be told from the sentence around it.
    let is_link_or_tag = |word: &str| word.starts_with(['#', '@']) || word.starts_with("www.") || word.contains("://");
    text.split_whitespace().filter(move |word| !is_link_or_tag(word) || word.contains(['。', '，']))
}

/// Estimated for scripts without spaces.
fn word_count(text: &str) -> usize {
    let (mut spaced, mut han_or_kana, mut other_unspaced) = (0, 0, 0);
    for word in prose(text) {
        spaced += usize::from(word.contains(|c: char| c.is_alphanumeric() && !is_unspaced(c)));
        for c in word.chars().filter(|&c| is_unspaced(c) && c.is_alphanumeric()) {
            if is_han_or_kana(c) { han_or_kana += 1 } else { other_unspaced += 1 }
        }
    }
    spaced + han_or_kana / HAN_OR_KANA_PER_WORD + other_unspaced / OTHER_UNSPACED_PER_WORD
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scraps_links_and_articles_are_junk() {
        let article = "Zorbia grows tea. ".repeat(60);
        for text in ["", "12 34 56", "{\"_id\"", "https://zorb.example/a #tea @quill", "x onerror=go()", &article] {
            assert!(junk(text).is_some(), "{text}");
        }
    }

    #[test]
    fn a_claim_may_hold_links_tags_and_comparisons() {
        assert_eq!(junk("#Zorbia taxes tea at < 5% https://zorb.example"), None);
    }

    #[test]
    fn length_is_judged_by_script() {
        for text in ["Zorbian tea", "月亮茶", "ชาเขียว"] {
            assert!(fragment(text).is_some(), "{text}");
        }
        for text in ["Tea cures gout", "月亮茶可以治疗痛风", "ชาพระจันทร์รักษาโรคเกาต์ได้"]
        {
            assert_eq!(fragment(text), None, "{text}");
        }
    }

    #[test]
    fn an_open_quotation_is_cut_off() {
        assert!(fragment("Quill said that “the tolls must").is_some());
        assert_eq!(fragment("Quill nannte die Maut „Raub“"), None);
    }

    #[test]
    fn only_a_final_ellipsis_cuts_a_claim_off() {
        assert!(fragment("Quill said \"tolls will soon [...]\"").is_some());
        assert_eq!(fragment("Tolls … doubled in Zorbia"), None);
    }
}
