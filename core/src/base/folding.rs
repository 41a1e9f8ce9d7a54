//! Evens out case, accents and variant letters, so that two spellings of a word compare equal in any script.

// `url` has most of these tables already, which spares the site a second set.
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

/// The hook, horn and dot, for a caller that must tell short words apart: "thật" (true) would become "that".
pub const VIETNAMESE_MARKS: &str = "\u{309}\u{31b}\u{323}";

/// With one space between words, and none around them.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In lower case and with one form of each character (NFKC), but with its accents. Claim ids are made from it, so it
/// must not change.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        ComposingNormalizer::new_nfkc().normalize(text).chars().flat_map(char::to_lowercase).collect()
    }
}

/// Without all that a person typing leaves out: `Straße`, `İSTANBUL` and `Łódź` give `strasse`, `istanbul` and `lodz`.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    composed(without_accents(text, "")).flat_map(fold_letter).collect()
}

/// Decomposed (NFKD), without accents, vowel points and invisible characters, except for those in `kept`.
pub fn without_accents(text: &str, kept: &str) -> impl Iterator<Item = char> {
    DecomposingNormalizer::new_nfkd().normalize_iter(text.chars()).filter(|&c| !is_optional(c) || kept.contains(c))
}

/// NFC, in which a Korean syllable or a voiced kana is one character.
pub fn composed(characters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    ComposingNormalizer::new_nfc().normalize_iter(characters)
}

/// The marks of Indic and Thai scripts and of kana are letters of the word, and stay.
fn is_optional(c: char) -> bool {
    match c {
        // The stroke of ≠.
        '\u{338}' => false,
        // Latin, Greek and Cyrillic accents, and Hebrew points.
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5bf}'..='\u{5c7}' => true,
        // Arabic vowels, hamza and tatweel.
        '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{640}' => true,
        // The nukta of Devanagari, Bengali, Gurmukhi and Odia.
        '\u{93c}' | '\u{9bc}' | '\u{a3c}' | '\u{b3c}' => true,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => true,
        _ => false,
    }
}

/// The [`base_letter`] in lower case, with `ss` for `ß`.
pub fn fold_letter(letter: char) -> impl Iterator<Item = char> {
    let (letter, second) = if matches!(letter, 'ß' | 'ẞ') { ('s', Some('s')) } else { (letter, None) };
    base_letter(letter).to_lowercase().chain(second)
}

/// For the letters that Unicode does not take apart as it does those with accents. The case stays.
pub fn base_letter(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'Ø' => 'O',
        'ł' => 'l',
        'Ł' => 'L',
        'đ' => 'd',
        'Đ' => 'D',
        'ı' => 'i',
        'ς' => 'σ',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_word_fold_alike() {
        for (written, typed) in [
            ("Vacunación", "VACUNACION"),
            ("İstanbul'ı", "istanbul'i"),
            ("Straße", "strasse"),
            ("ŁÓDŹ Ķekava", "lodz kekava"),
            ("ΟΔΟΣ", "οδός"),
            ("اللُّقَاح", "اللقاح"),
            ("أحمد", "احمد"),
            ("फ़र्ज़ी", "फर्जी"),
            ("ＣＯＶＩＤ疫苗", "covid疫苗"),
            ("𝐅𝐚𝐥\u{ad}𝐬𝐞", "false"),
        ] {
            assert_eq!(fold(written), fold(typed));
        }
    }

    #[test]
    fn marks_that_are_letters_stay() {
        for (one, other) in [("काम", "कम"), ("ガス", "カス"), ("≠", "=")] {
            assert_ne!(fold(one), fold(other));
        }
        assert_eq!(fold_case("ＳI\u{301}"), "sí");
    }
}
