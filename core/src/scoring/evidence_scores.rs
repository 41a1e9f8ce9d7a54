//! What must be said of a run's scores of evidence, or of their lack.

use super::ScoreOptions;
use super::cases::owed;
use super::scorer::Scorer;
use crate::base::digest;
use crate::base::phrases::{count, excerpt};
use crate::formats::evidence_scores::{JUDGE, METEOR};
use crate::model::EvidenceScore;
use crate::protocols::labels::fever;
use crate::{Error, Result, Run};

/// AVeriTeC's for Hungarian METEOR, and Ev2R's.
const OF_METEOR: f64 = 0.25;
const OF_A_JUDGE: f64 = 0.5;

pub fn is_judged(run: &Run) -> bool {
    run.evidence_scorer.as_ref().is_some_and(|scorer| scorer.starts_with(JUDGE))
}

/// Nothing unless a run has scores of evidence.
pub fn threshold(runs: &[Run], options: &ScoreOptions) -> Result<Option<f64>> {
    let usual = if runs.iter().any(is_judged) { OF_A_JUDGE } else { OF_METEOR };
    let threshold = options.evidence_threshold.unwrap_or(usual);
    if !(0.0..1.0).contains(&threshold) {
        let error = Error::new(format!("the threshold for evidence is {threshold}"));
        return Err(error.remedy("Give a number from 0 to under 1. A score must lie strictly above it."));
    }
    Ok(runs.iter().any(|run| run.evidence_scorer.is_some()).then_some(threshold + 0.0))
}

/// The selected claims whose row has a score like this.
fn claims_with<'a>(
    scorer: &'a Scorer,
    run: &'a Run,
    score: Option<EvidenceScore>,
) -> impl Iterator<Item = (usize, bool)> {
    let cases = owed(scorer.release, run, &scorer.claims);
    cases
        .filter(move |case| case.prediction.is_some_and(|own| own.evidence_score() == score))
        .map(|case| (case.claim, case.answer.is_some()))
}

/// For the signature: the scorer, the threshold, and which claims are left out.
pub fn recipe(scorer: &Scorer, run: &Run) -> Option<String> {
    let (name, threshold) = run.evidence_scorer.as_ref().zip(scorer.options.evidence_threshold)?;
    let unknown = Vec::from_iter(
        claims_with(scorer, run, Some(EvidenceScore::Unknown)).map(|(at, _)| &scorer.release.claims[at].id),
    );
    let part = (!unknown.is_empty()).then(|| format!(",without-{}", digest::hex(&digest::of_parts(unknown)[..4])));
    let gold = run.fever_gold.as_ref().map(|hash| format!(",sentences-{hash}"));
    Some(format!("{name}>{threshold}{}{}", gold.unwrap_or_default(), part.unwrap_or_default()))
}

pub fn warnings(scorer: &Scorer, run: &Run, beside: &[Run]) -> Vec<String> {
    let (manifest, mut warnings) = (&scorer.release.manifest, Vec::new());
    let is_averitec = scorer.release.is_averitec();
    if manifest.is_in_layout(fever::NAME) && run.fever_gold.is_none() {
        warnings.push(
            "Its accuracy is not the FEVER score, which also needs the sentences in predicted_evidence.".to_owned(),
        );
    }
    let Some(name) = &run.evidence_scorer else {
        let warning = "Its accuracy is not the AVeriTeC score, which counts a right label only if the evidence is good too. \
                       That needs scores of evidence, and the run has none.";
        warnings.extend(is_averitec.then(|| warning.to_owned()));
        return warnings;
    };
    if let Some(judge) = name.strip_prefix(JUDGE) {
        let judge = excerpt(judge, 80);
        warnings.push(format!(
            "Its evidence was judged by {judge} with claimbench's prompts, so gated accuracy is not an official figure."
        ));
    } else if is_averitec && (name != METEOR || scorer.options.evidence_threshold != Some(OF_METEOR)) {
        warnings.push(format!(
            "Gated accuracy is the AVeriTeC score of 2024 only with Hungarian METEOR on questions and answers, above {OF_METEOR}."
        ));
    }
    if beside.iter().any(|other| other.evidence_scorer.as_ref().is_some_and(|other| other != name)) {
        warnings.push(
            "The runs' evidence has different scorers, so neither its score nor gated accuracy compares.".to_owned(),
        );
    }
    let lacking = claims_with(scorer, run, None).filter(|&(_, is_answered)| is_answered).count();
    warnings.extend(
        (lacking > 0)
            .then(|| format!("It has {} without a score of evidence, which counts as 0.", count(lacking, "answer"))),
    );
    let unknown = claims_with(scorer, run, Some(EvidenceScore::Unknown)).count();
    warnings.extend((unknown > 0).then(|| {
        format!(
            "The evidence score and gated accuracy leave out {} that the judge has not scored.",
            count(unknown, "claim")
        )
    }));
    warnings
}
