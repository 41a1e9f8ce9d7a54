//! Runs that no model made: the constant baselines, and a simulated sample to try the scorer with.

use crate::base::csv::csv_row;
use crate::base::digest;
use crate::base::random::Random;
use crate::model::selection::slices;
use crate::model::{AnswerSet, Bins, Outcome, Prediction, Release, Run, Window};
use crate::protocols::{self, Vocabulary};

/// Always the class that commits to nothing, and always the commonest class of these claims.
pub fn baselines<'a>(release: &'a Release, claims: &[usize]) -> impl Iterator<Item = Run> + use<'a> {
    let by_class = slices(release, "class", claims);
    let commonest = by_class.iter().rev().max_by_key(|(_, claims)| claims.len()).map(|(class, _)| class.as_str());
    let (definition, vocabulary) = (protocols::of(release), Vocabulary::of(release));
    let (classes, undecided) = (vocabulary.classes(Bins::Three), definition.undecided_class(release));
    let commonest = classes.iter().position(|&class| Some(class) == commonest).filter(|&at| Some(at) != undecided);
    let constant = move |class: usize| {
        let answer = vocabulary.answer_of(class);
        let predictions = || release.claims.iter().map(|_| Some(Prediction::of(Outcome::Answered(answer)))).collect();
        let answer_sets = definition
            .features()
            .settings()
            .into_iter()
            .map(|setting| AnswerSet { setting, predictions: predictions() });
        Run::new(release, format!("always {}", classes[class]), answer_sets.collect())
    };
    undecided.into_iter().chain(commonest).map(constant)
}

/// The names of the sample runs, with how often each copies the gold.
pub const SAMPLE_RUNS: [(&str, f64); 2] = [("simulated-strong", 0.7), ("simulated-weak", 0.35)];

/// A predictions CSV that copies the gold with chance `skill` and otherwise guesses. A few rows fail or are left out.
pub fn simulated_csv(release: &Release, name: &str, skill: f64) -> String {
    simulated(release, name, skill, true)
}

/// The same with every answer, as a leaderboard asks.
pub fn simulated_answers(release: &Release, name: &str, skill: f64) -> String {
    simulated(release, name, skill, false)
}

fn simulated(release: &Release, name: &str, skill: f64, has_gaps: bool) -> String {
    let (features, labels) = (protocols::of(release).features(), Vocabulary::of(release).classes(Bins::Seven));
    let mut csv =
        csv_row(["id"].into_iter().chain(features.has_windows.then_some("window")).chain(["prediction", "error"]));
    let mut is_first = true;
    for claim in &release.claims {
        // Seeded by the id, a claim gets the same answer in its quarter as in a longitudinal set.
        let mut random = Random::new(digest::number_of_parts([name, &claim.id]), 0);
        for setting in features.settings().into_iter().filter(|&setting| claim.gold.is_asked_in(setting)) {
            let gold = claim.gold.veritas().map(|gold| gold.integrity.bin(Bins::Seven));
            let gold = gold.or(claim.gold.labels_in(setting).last().map(usize::from));
            let label = gold.filter(|_| random.fraction() < skill).unwrap_or_else(|| random.below(labels.len()));
            let row = |cells: [&str; 2]| {
                csv_row([claim.id.as_str()].into_iter().chain(setting.window.map(Window::key)).chain(cells))
            };
            match random.below(50) {
                0 if has_gaps && !is_first => {}
                1 if has_gaps && !is_first => csv += &row(["", "simulated time-out"]),
                _ => csv += &row([labels[label], ""]),
            }
            is_first = false;
        }
    }
    csv
}
