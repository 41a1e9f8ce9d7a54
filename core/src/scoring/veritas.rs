//! The metrics of the `veritas` protocol.

use super::bootstrap::Terms;
use super::measure::{ClassSums, ConfusionSpec, Measure, Subject, only_answer};
use crate::integrity::{Bins, Class, Property, Score};
use crate::predictions::{Answer, Run};

/// Means over ratings. Each has a sum, and the count of ratings stands before them.
const MEANS: [&str; 6] = ["mse", "mae", "accuracy_3", "accuracy_3_coarse", "accuracy_7", "bias"];
const BLOCK: usize = 1 + MEANS.len();
/// The count and the squared error on Intact gold, then on Compromised gold.
const BY_SIDE: usize = BLOCK;
const THREE: ClassSums = ClassSums { start: BY_SIDE + 4, classes: 3 };
const SEVEN: ClassSums = ClassSums { start: THREE.start + 9, classes: 7 };

pub struct Veritas<'a> {
    subject: Subject<'a>,
    /// Those that the run gives for any claim.
    properties: Vec<Property>,
}

impl<'a> Veritas<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let replies = || subject.run.sheets.iter().flat_map(|sheet| sheet.replies.iter().flatten());
        let is_given = |property: &Property| {
            replies().any(|reply| reply.properties.iter().any(|given| given.property == *property))
        };
        Self { subject, properties: Property::ALL.into_iter().filter(is_given).collect() }
    }

    fn integrity(&self, claim: usize) -> Option<(Score, Option<Score>)> {
        let gold = self.subject.release.claims[claim].gold.veritas()?.integrity;
        Some((gold, only_answer(self.subject.run, claim).and_then(Answer::score)))
    }
}

/// No answer is an error from 0, and wrong in every bin. Returns the squared error.
fn add_rating(start: usize, gold: Score, answer: Option<Score>, terms: &mut Terms) -> f64 {
    let error = answer.unwrap_or(Score::UNKNOWN).get() - gold.get();
    let [three, coarse, seven] =
        Bins::ALL.map(|bins| f64::from(answer.is_some_and(|answer| answer.bin(bins) == gold.bin(bins))));
    terms.extend((start..).zip([1.0, error * error, error.abs(), three, coarse, seven, error]));
    error * error
}

fn means(block: &[f64]) -> impl Iterator<Item = f64> {
    block[1..BLOCK].iter().map(|sum| sum / block[0])
}

impl Measure for Veritas<'_> {
    fn width(&self) -> usize {
        SEVEN.end() + BLOCK * self.properties.len()
    }

    fn primary_width(&self) -> usize {
        2
    }

    fn keys(&self) -> Vec<String> {
        let of_integrity = MEANS.into_iter().chain(["mse_balanced", "macro_f1", "macro_f1_7"]).map(str::to_owned);
        let of_properties =
            self.properties.iter().flat_map(|property| MEANS.map(|mean| format!("{}.{mean}", property.key())));
        of_integrity.chain(of_properties).collect()
    }

    fn add(&self, claim: usize, terms: &mut Terms) {
        let is_counted = self.subject.counts(|run| only_answer(run, claim).is_some());
        if let Some((gold, answer)) = self.integrity(claim).filter(|_| is_counted) {
            let squared_error = add_rating(0, gold, answer, terms);
            if let Some(side) = [Class::Intact, Class::Compromised].iter().position(|&side| side == gold.class()) {
                terms.extend((BY_SIDE + 2 * side..).zip([1.0, squared_error]));
            }
            for (sums, bins) in [(THREE, Bins::Three), (SEVEN, Bins::Seven)] {
                sums.add(gold.bin(bins), answer.map(|answer| answer.bin(bins)), terms);
            }
        }
        let Some(gold) = self.subject.release.claims[claim].gold.veritas() else { return };
        for (&property, start) in self.properties.iter().zip((SEVEN.end()..).step_by(BLOCK)) {
            for (medium, gold) in gold.ratings(property) {
                let answer = |run: &Run| run.sheets.first()?.replies[claim].as_ref()?.property(property, medium);
                if self.subject.counts(|run| answer(run).is_some()) {
                    add_rating(start, gold, answer(self.subject.run), terms);
                }
            }
        }
    }

    fn values(&self, totals: &[f64]) -> Vec<f64> {
        let sides = &totals[BY_SIDE..];
        let balanced = (sides[1] / sides[0] + sides[3] / sides[2]) / 2.0;
        let of_integrity = means(totals).chain([balanced, THREE.macro_f1(totals), SEVEN.macro_f1(totals)]);
        of_integrity.chain(totals[SEVEN.end()..].chunks(BLOCK).flat_map(means)).collect()
    }

    fn confusions(&self) -> Vec<ConfusionSpec<'_>> {
        let spec = |(name, bins): (&str, Bins)| ConfusionSpec {
            name: name.to_owned(),
            labels: bins.labels().iter().map(|&label| label.to_owned()).collect(),
            classify: Box::new(move |claim| {
                self.integrity(claim).map(|(gold, answer)| (gold.bin(bins), answer.map(|answer| answer.bin(bins))))
            }),
        };
        [("integrity_3", Bins::Three), ("integrity_7", Bins::Seven)].map(spec).into()
    }
}
