//! Splits text of any script into words that ignore case and accents.

use crate::base::folding::{composed, fold_letter, without_accents};

/// A word, or one character of a script without spaces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Word {
    /// Of its letters in lower case and without accents, or of its digits in ASCII.
    pub hash: u64,
    /// The same of its first [`STEM_CHARS`].
    pub stem: u32,
    pub length: u8,
    pub is_capitalised: bool,
    pub is_number: bool,
}

const STEM_CHARS: u8 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    Digit,
    /// A word by itself: a character of a script without spaces, or a sign such as `%`.
    Alone,
    Gap,
}

/// Where the ten digits of a script begin.
const ZEROS: [u32; 17] = [
    0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20, 0x1040,
    0x17e0,
];

pub fn split(text: &str) -> Vec<Word> {
    let plain = (!text.is_ascii()).then(|| String::from_iter(composed(without_accents(text, ""))).replace('ß', "ss"));
    let (mut words, mut last) = (Vec::<Word>::with_capacity(text.len() / 5), Kind::Gap);
    let mut characters = plain.as_deref().unwrap_or(text).chars().peekable();
    while let Some(written) = characters.next() {
        let c = folded(written);
        let next = characters.peek().copied().unwrap_or(' ');
        let kind = match c {
            '-' if last == Kind::Gap && next.is_numeric() => Kind::Digit,
            // Kept as a point, so that 1.5 is 1,5 and not 15.
            '.' if last == Kind::Digit && next.is_numeric() => Kind::Digit,
            _ => kind_of(c),
        };
        if kind == Kind::Alone || kind != last && kind != Kind::Gap {
            let (is_capitalised, is_number) = (written.is_uppercase(), kind == Kind::Digit);
            words.push(Word { hash: 0, stem: 0, length: 0, is_capitalised, is_number });
        }
        if let Some(word) = words.last_mut().filter(|_| kind != Kind::Gap) {
            (word.hash, word.length) = (mix(word.hash, c.into()), word.length.saturating_add(1));
            if word.length <= STEM_CHARS {
                word.stem = word.hash as u32;
            }
        }
        last = kind;
    }
    words
}

fn kind_of(c: char) -> Kind {
    match c {
        'a'..='z' => Kind::Letter,
        '0'..='9' => Kind::Digit,
        '%' | '$' | '€' | '£' | '¥' | '₹' | '<' | '>' => Kind::Alone,
        '\0'..='\u{7f}' | '।' | '॥' => Kind::Gap,
        // Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' => {
            if c.is_alphanumeric() { Kind::Alone } else { Kind::Gap }
        }
        // The Indic scripts join their letters with marks that Unicode does not call alphabetic.
        '\u{900}'..='\u{dff}' => Kind::Letter,
        _ if c.is_alphanumeric() => Kind::Letter,
        _ => Kind::Gap,
    }
}

fn folded(c: char) -> char {
    match c {
        ',' | '٫' => '.',
        '−' => '-',
        '٪' => '%',
        '\0'..='\u{7f}' => c.to_ascii_lowercase(),
        '\u{2000}'.. => c,
        _ if c.is_numeric() => {
            let digit = ZEROS.iter().find_map(|&zero| char::from_digit(u32::from(c).checked_sub(zero)?, 10));
            digit.unwrap_or(c)
        }
        _ => fold_letter(c).next().unwrap_or(c),
    }
}

/// One hash of two, in their order, with SplitMix64's finaliser.
pub fn mix(first: u64, second: u64) -> u64 {
    let mut hash = first.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(second).wrapping_add(1);
    hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 31
}
