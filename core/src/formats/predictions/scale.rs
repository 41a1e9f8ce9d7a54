//! Settles whether a run's numbers are Integrity or probabilities.

use super::assemble::described;
use super::roles::names_negative_class;
use super::{SCALES, Scale};
use crate::base::phrases::quoted;
use crate::model::{Answer, Outcome, Prediction, Release, Run, Score};
use crate::{Error, Result, Topic};

const MIDDLE_THIRD: &str = "Probabilities from 1/3 to 2/3 count as Unknown among three classes. The accuracy in two \
                            classes (accuracy_2) splits them at 1/2.";

fn numbers(run: &mut Run) -> impl Iterator<Item = &mut Score> {
    let predictions = run.answer_sets.iter_mut().flat_map(|set| set.predictions.iter_mut().flatten());
    let answers = predictions.flat_map(|Prediction { outcome, properties, .. }| {
        let integrity = if let Outcome::Answered(answer) = outcome { Some(answer) } else { None };
        integrity.into_iter().chain(properties.iter_mut().map(|given| &mut given.answer))
    });
    answers.filter_map(|answer| if let Answer::Number(score) = answer { Some(score) } else { None })
}

pub fn apply(release: &Release, run: &mut Run, scale: Option<Scale>) -> Result<()> {
    let (lowest, highest) = numbers(run).fold((f64::INFINITY, f64::NEG_INFINITY), |(lowest, highest), score| {
        (lowest.min(score.get()), highest.max(score.get()))
    });
    let files = Vec::from_iter(run.columns.iter().filter_map(|used| used.answers.first()));
    let negative = files.iter().find(|name| names_negative_class(name)).map(|name| quoted(name));
    let is_mixed = negative.is_some() && !files.iter().all(|name| names_negative_class(name));
    match scale {
        Some(Scale::Probability) if is_mixed => {
            let cause = format!(
                "{} gives the chance of the negative class, and the run's other files do not",
                negative.unwrap_or_default()
            );
            return Err(Error::new(cause).remedy("Give every file the probability of one class."));
        }
        Some(Scale::Probability) if lowest < 0.0 => {
            run.warnings
                .push("Some numbers are negative, so they were read as Integrity, not as probabilities.".into());
        }
        Some(Scale::Probability) => {
            let sign = if negative.is_some() { -1.0 } else { 1.0 };
            if !run.has_confidence() {
                take_as_confidence(run);
            }
            numbers(run).for_each(|score| *score = Score::new(sign * (2.0 * score.get() - 1.0)).unwrap_or(*score));
            run.gives_probabilities = lowest <= highest;
            run.warnings.extend(run.gives_probabilities.then(|| MIDDLE_THIRD.to_owned()));
            run.warnings.extend(negative.map(|name| {
                format!("By its name, {name} is the probability that a claim is Compromised, so p is read as 1 - 2p.")
            }));
            if looks_reversed(release, run) {
                run.warnings
                    .push("Most answers point away from the gold. Check which class the probabilities are of.".into());
            }
        }
        None if 0.0 <= lowest && lowest < highest => {
            let cause = format!(
                "the numbers of {} run from {lowest} to {highest} and none is negative, so they may be probabilities \
                 of Intact rather than Integrity from -1 to 1",
                quoted(&run.name)
            );
            // The negative ones may be among those that could not be read, as in `(0.5)`.
            let unparsed = described(release, run, Outcome::Unparsed).sentence("answer", "unparsed");
            let error = Error::new(unparsed.map_or(cause.clone(), |unparsed| format!("{cause}. {unparsed}")));
            return Err(error.asking(Topic::Scale, SCALES));
        }
        _ => run.warnings.extend(negative.filter(|_| lowest <= highest).map(|name| {
            format!("{name} is named for the negative class, but its numbers are read as Integrity, where 1 is Intact.")
        })),
    }
    Ok(())
}

/// The probability of the likelier of two classes. Rounding makes 1 - 0.07 tie with 0.93.
fn take_as_confidence(run: &mut Run) {
    for prediction in run.answer_sets.iter_mut().flat_map(|set| set.predictions.iter_mut().flatten()) {
        if let Outcome::Answered(Answer::Number(p)) = prediction.outcome {
            prediction.confidence = Some((p.get().max(1.0 - p.get()) * 1e12).round() / 1e12);
        }
    }
    run.is_confidence_of_two_classes = true;
}

/// Probabilities of the other class would be far worse than a constant answer, with no other sign of it.
fn looks_reversed(release: &Release, run: &Run) -> bool {
    let sets = run
        .answer_sets
        .iter()
        .flat_map(|set| release.claims.iter().enumerate().map(move |(at, claim)| (set.answer(at), claim)));
    let products =
        sets.filter_map(|(answer, claim)| Some(answer?.score()?.get() * claim.gold.veritas()?.integrity.get()));
    let (agreeing, opposed) = products.fold((0, 0), |(agreeing, opposed), product| {
        (agreeing + usize::from(product > 0.0), opposed + usize::from(product < 0.0))
    });
    opposed >= 5 && opposed > 2 * agreeing
}
