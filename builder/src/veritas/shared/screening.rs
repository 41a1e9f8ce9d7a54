//! Makes a claim of a review, and finds the flaws in its wording.

use anyhow::Result;
use claimbench_core::base::folding::fold;
use claimbench_core::base::phrases::quoted;
use claimbench_core::model::ids;

use super::duplicates::same_claim_key;
use crate::pipeline::RuleStage;
use crate::sources::reviews::Review;
use crate::sources::text::plain_text;
use crate::store::{Reason, Rejection};
use crate::veritas::wording::{BUILT_IN_CUES, Flaw, Screen, clean_claim, detect_language};
use crate::veritas::{Additions, Claim};

/// The rules on a claim's wording, with the maintainer's additions.
pub struct Screening {
    pub screen: Screen,
    additions: String,
}

impl From<Flaw> for Reason {
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::GivesAwayVerdict => Self::GivesAwayVerdict,
            Flaw::Junk => Self::Junk,
            Flaw::Fragment => Self::Fragment,
            Flaw::NeedsMedia => Self::NeedsMedia,
        }
    }
}

impl Screening {
    pub fn new(Additions { name, text }: Additions) -> Result<Self> {
        Ok(Self { screen: Screen::load(Some((&name, &text)))?, additions: text })
    }

    pub fn settings(&self) -> Vec<&str> {
        vec![BUILT_IN_CUES, &self.additions]
    }
}

/// A review that rates "Altered photo", or has "video" in its address, is of a medium, however plain its claim's words.
fn sign_of_a_medium(Review { rating, url, .. }: &Review) -> Option<String> {
    const MEDIA: &str = "audio foto fotos fotomontaje image imagem imagen immagine miscaptioned montage montagem \
        montaje photo photos photomontage video";
    // The last part only, since a site may file any check under /video/.
    let slug = url.as_deref().and_then(|url| url.trim_end_matches('/').rsplit('/').next()).unwrap_or_default();
    [("rating", rating.as_str()), ("address", slug)].into_iter().find_map(|(place, text)| {
        let folded = fold(text);
        let word = folded.split(|c: char| !c.is_alphabetic()).find(|word| MEDIA.split(' ').any(|it| it == *word))?;
        Some(format!("its review's {place} has the word {}", quoted(word)))
    })
}

/// With `IS_FINAL`, any flaw drops the claim. Without it only junk does, and a model mends the rest later.
pub struct Screened<'a, const IS_FINAL: bool>(pub &'a Screening);

impl<const IS_FINAL: bool> RuleStage for Screened<'_, IS_FINAL> {
    type In = Review;
    type Out = Claim;
    const NAME: &'static str = if IS_FINAL { "claims" } else { "candidates" };
    const VERSION: u32 = 4;

    fn settings(&self) -> Vec<&str> {
        self.0.settings()
    }

    fn decide(&self, review: Review) -> Result<Claim, Rejection> {
        if let Some(fault) = review.date_fault {
            return Err(fault);
        }
        let date = review.date().ok_or_else(|| Reason::Undated.because(""))?;
        let publisher = review.address().ok_or_else(|| Reason::NoPublisher.because(""))?.host;
        let claimant = review.claimant.as_deref().map(plain_text).filter(|name| !name.is_empty());
        let text = clean_claim(&review.text, claimant.as_deref());
        let language = detect_language(&text, review.language.as_deref());
        if let Some((flaw, sign)) = self.0.screen.flaw(&text, language).filter(|it| IS_FINAL || it.0 == Flaw::Junk) {
            return Err(Reason::from(flaw).because(sign));
        }
        if let Some(sign) = sign_of_a_medium(&review).filter(|_| IS_FINAL) {
            return Err(Reason::NeedsMedia.because(sign));
        }
        let Review { rating, url, licence, source, appearances, .. } = review;
        let (id, language) = (ids::make(&same_claim_key(&text)), language.map(str::to_owned));
        let copies = Vec::new();
        Ok(Claim { id, date, publisher, text, rating, url, claimant, language, licence, source, appearances, copies })
    }
}
