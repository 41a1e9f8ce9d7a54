//! Finds claims by their words, in any script.

use claimbench_core::Result;
use js_sys::JsString;

use crate::releases::Opened;

/// Keeps the claims that hold every word. A word may be part of a longer one, since many scripts have no spaces.
pub async fn narrow(opened: &Opened, search: &str, positions: &mut Vec<usize>) -> Result<()> {
    let search = folded(search);
    let words = Vec::from_iter(search.split_whitespace());
    if words.is_empty() {
        return Ok(());
    }
    let texts = match opened.searchable.get() {
        Some(texts) => texts,
        None => {
            let contents = opened.contents().await?;
            let texts = contents.release.claims().iter().zip(&contents.details).map(|(claim, detail)| {
                folded(&format!("{} {} {}", detail.text, detail.claimant.as_deref().unwrap_or_default(), claim.id))
            });
            opened.searchable.get_or_init(|| texts.collect())
        }
    };
    positions.retain(|&position| words.iter().all(|word| texts[position].contains(word)));
    Ok(())
}

/// Without the differences that a person typing leaves out: case, width, accents, and vowel points.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // The browser has Unicode's tables, so the worker need not.
    let decomposed = String::from(JsString::from(text).normalize("NFKD")).to_lowercase().replace('ß', "ss");
    // The marks of Indic and Thai scripts are letters of the word, and stay.
    let is_optional = |c: &char| {
        matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5bf}'..='\u{5c7}' | '\u{640}' | '\u{670}')
            || matches!(c, '\u{64b}'..='\u{65f}' | '\u{ad}' | '\u{200b}'..='\u{200f}')
    };
    let plain = |c| match c {
        'ς' => 'σ',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        'đ' => 'd',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => c,
    };
    decomposed.chars().filter(|c| !is_optional(c)).map(plain).collect()
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn what_is_typed_finds_what_is_written() {
        let found = [("Vacunación", "VACUNACION"), ("İstanbul", "istanbul"), ("Straße", "strasse"), ("ΟΔΟΣ", "οδός")];
        let also = [("اللُّقَاح", "اللقاح"), ("أحمد", "احمد"), ("ＣＯＶＩＤ疫苗", "covid疫苗"), ("don’t", "don't")];
        for (written, typed) in found.into_iter().chain(also) {
            assert_eq!(folded(written), folded(typed));
        }
        assert_ne!(folded("काम"), folded("कम"));
    }
}
