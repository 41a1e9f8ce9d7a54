//! The metrics of the `veritas` protocol.

use std::collections::BTreeSet;

use super::bootstrap::{Base, Terms};
use super::marks::Mark;
use super::measure::{ClassSums, ConfusionSpec, Measure, Subject, only_answer};
use crate::integrity::{Bins, Class, Property, Score};
use crate::predictions::{Answer, Run};
use crate::release::Release;

/// Means over ratings. Each has a sum, and the count of ratings stands before them.
const MEANS: [&str; 6] = ["mse", "mae", "accuracy_3", "accuracy_3_coarse", "accuracy_7", "bias"];
const BLOCK: usize = 1 + MEANS.len();
/// The count and the squared error on Intact gold, then on Compromised gold.
const BY_SIDE: usize = BLOCK;
const THREE: ClassSums = ClassSums { start: BY_SIDE + 4, classes: 3 };
const SEVEN: ClassSums = ClassSums { start: THREE.start + 9, classes: 7 };

pub struct Veritas<'a> {
    subject: Subject<'a>,
    properties: Vec<Property>,
}

/// Those that the run gives for any claim.
pub fn given_properties(run: &Run) -> Vec<Property> {
    let replies = run.sheets.iter().flat_map(|sheet| sheet.replies.iter().flatten());
    let mut is_given = [false; Property::ALL.len()];
    replies.flat_map(|reply| &reply.properties).for_each(|given| is_given[given.property as usize] = true);
    Property::ALL.into_iter().filter(|&property| is_given[property as usize]).collect()
}

/// Each gold rating of a property for these claims, as its claim and medium, and whether the run answered it.
pub fn expected_ratings<'a>(
    release: &'a Release,
    run: &'a Run,
    claims: &'a [usize],
    property: Property,
) -> impl Iterator<Item = (usize, Option<&'a str>, bool)> {
    claims.iter().flat_map(move |&claim| {
        let ratings = release.claims[claim].gold.veritas().into_iter().flat_map(move |gold| gold.ratings(property));
        ratings.map(move |(medium, _)| (claim, medium, rating(run, claim, property, medium).is_some()))
    })
}

fn rating(run: &Run, claim: usize, property: Property, medium: Option<&str>) -> Option<Score> {
    run.sheets.first()?.replies[claim].as_ref()?.property(property, medium)
}

impl<'a> Veritas<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let properties: BTreeSet<Property> =
            subject.beside.iter().chain([subject.run]).flat_map(given_properties).collect();
        Self { subject, properties: properties.into_iter().collect() }
    }
}

/// No answer is an error from 0, and wrong in every bin.
pub fn add_rating(start: usize, gold: Score, answer: Option<Score>, terms: &mut Terms) {
    let error = error(gold, answer);
    let [three, coarse, seven] =
        Bins::ALL.map(|bins| f64::from(answer.is_some_and(|answer| answer.bin(bins) == gold.bin(bins))));
    terms.extend((start..).zip([1.0, error * error, error.abs(), three, coarse, seven, error]));
}

pub fn add_integrity(gold: Score, answer: Option<Score>, terms: &mut Terms) {
    add_rating(0, gold, answer, terms);
    if let Some(side) = [Class::Intact, Class::Compromised].iter().position(|&side| side == gold.class()) {
        let error = error(gold, answer);
        terms.extend((BY_SIDE + 2 * side..).zip([1.0, error * error]));
    }
    for (sums, bins) in [(THREE, Bins::Three), (SEVEN, Bins::Seven)] {
        sums.add(gold.bin(bins), answer.map(|answer| answer.bin(bins)), terms);
    }
}

fn error(gold: Score, answer: Option<Score>) -> f64 {
    answer.unwrap_or(Score::UNKNOWN).get() - gold.get()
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

    fn bases(&self) -> Vec<Base> {
        let counted_in = |columns: &[usize]| columns.iter().map(|&column| column..column + 1).collect::<Base>();
        let mut bases = vec![counted_in(&[0]); MEANS.len()];
        bases.extend([counted_in(&[BY_SIDE, BY_SIDE + 2]), counted_in(&[0]), counted_in(&[0])]);
        let starts = (SEVEN.end()..self.width()).step_by(BLOCK);
        bases.extend(starts.flat_map(|start| vec![counted_in(&[start]); MEANS.len()]));
        bases
    }

    fn mark(&self, claim: usize, marks: &mut Vec<Mark>) {
        let Subject { release, run, beside } = self.subject;
        let Some(gold) = release.claims[claim].gold.veritas() else { return };
        let integrity = only_answer(run, claim).and_then(Answer::score);
        marks.push(Mark::Integrity { gold: gold.integrity, answer: integrity });
        for (at, &property) in self.properties.iter().enumerate() {
            for (medium, gold) in gold.ratings(property) {
                let answer = if beside.is_empty() { rating(run, claim, property, medium) } else { integrity };
                marks.push(Mark::Property { start: SEVEN.end() + at * BLOCK, gold, answer });
            }
        }
    }

    fn values(&self, totals: &[f64]) -> Vec<f64> {
        let sides = &totals[BY_SIDE..];
        let balanced = (sides[1] / sides[0] + sides[3] / sides[2]) / 2.0;
        let of_integrity = means(totals).chain([balanced, THREE.macro_f1(totals), SEVEN.macro_f1(totals)]);
        of_integrity.chain(totals[SEVEN.end()..].chunks(BLOCK).flat_map(means)).collect()
    }

    fn confusions(&self) -> Vec<ConfusionSpec> {
        let spec = |(name, bins): (&str, Bins)| ConfusionSpec {
            name: name.to_owned(),
            labels: bins.labels().iter().map(|&label| label.to_owned()).collect(),
            classify: Box::new(move |mark| match mark {
                Mark::Integrity { gold, answer } => Some((gold.bin(bins), answer.map(|answer| answer.bin(bins)))),
                _ => None,
            }),
        };
        [("integrity_3", Bins::Three), ("integrity_7", Bins::Seven)].map(spec).into()
    }
}
