//! Finds claims by their words, in any script.

use claimbench_core::Result;
use claimbench_core::base::folding::fold;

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
                let [claimant, shifted] = [detail.claimant.as_deref(), detail.shifted.as_ref().map(|it| &*it.text)];
                folded(&[&detail.text, shifted.unwrap_or_default(), claimant.unwrap_or_default(), &claim.id].join(" "))
            });
            opened.searchable.get_or_init(|| texts.collect())
        }
    };
    positions.retain(|&position| words.iter().all(|word| texts[position].contains(word)));
    Ok(())
}

/// Without punctuation, so that `US` finds `U.S.`, and `1000` finds `1,000`. A dash parts words.
fn folded(text: &str) -> String {
    let is_punctuation = |c: char| c.is_ascii_punctuation() || "‘’‚“”„«»‹›…¿¡·،؛؟।。、「」『』《》".contains(c);
    fold(text).replace(['-', '‐', '–', '—'], " ").replace(is_punctuation, "")
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn what_is_typed_finds_what_is_written() {
        assert_eq!(folded("“Vacunación” isn’t"), folded("VACUNACION isnt"));
        assert_eq!(folded("«U.S.» covid-19, ¿1,000?"), "us covid 19 1000");
    }
}
