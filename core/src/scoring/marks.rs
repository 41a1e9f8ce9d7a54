//! A run's answers beside their gold. Most claims are marked alike, so the work on each kind of claim is done once.

use super::Missing;
use super::sums::Sums;
use crate::base::lists::Lists;
use crate::model::{Answer, Bins, Release, Run, Score, Setting, Variant};
use crate::protocols;
use crate::protocols::metric::{Mark, Scope, Scoped};
use crate::stats::distinct::Distinct;

/// A run with the marks of the selected claims. Claims with the same marks are of one kind.
pub struct Marked<'a> {
    pub run: &'a Run,
    /// Those of the protocol's metrics, and then any of its confidence.
    pub sums: Vec<Sums>,
    /// By the claim's position in the release.
    kind_of: Vec<u32>,
    kinds: Lists<(Scope, Mark)>,
    /// How many claims are of each kind.
    sizes: Vec<usize>,
}

impl<'a> Marked<'a> {
    /// For a baseline, `beside` are the runs that it stands beside. Its answer is also its rating of their properties.
    pub fn new(release: &Release, run: &'a Run, beside: &[Run], claims: &[usize]) -> Self {
        let definition = protocols::of(release);
        let lists = [definition.metrics(run, beside), definition.metrics_of_confidence(run, beside)];
        let sums =
            Vec::from_iter(lists.into_iter().filter(|own| !own.is_empty()).map(|own| Sums::new(release, own, &[run])));
        let were_run = Vec::from_iter(sums[0].scopes().into_iter().filter_map(|scope @ Scope { setting, .. }| {
            let originals = run.answers_in(Setting { variant: Some(Variant::Original), ..setting });
            Some((scope, run.answers_in(setting)?, originals.filter(|_| setting.is_shifted())))
        }));
        let mut kind_of = vec![0; release.claims.len()];
        let (mut kinds, mut sizes, mut marks) = (Distinct::new(), Vec::new(), Vec::new());
        for &claim in claims {
            marks.clear();
            for &(scope, answers, originals) in &were_run {
                let (gold, answer) = (&release.claims[claim].gold, answers.answer(claim));
                let original = originals.and_then(|originals| originals.answer(claim));
                let Some(property) = scope.property else {
                    let mark = gold.answer_in(scope.setting).map(|gold| Mark { original, ..Mark::of(gold, answer) });
                    let stated = answers.predictions[claim].as_ref().and_then(|own| Score::new(own.confidence?));
                    marks.extend(mark.map(|mark| (scope, with_confidence(mark, stated, run))));
                    continue;
                };
                for (medium, gold) in gold.ratings(property) {
                    let rating = answers.rating(claim, property, medium).map(Answer::Number);
                    let answer = if beside.is_empty() { rating } else { answer };
                    marks.push((scope, Mark::of(Answer::Number(gold), answer)));
                }
            }
            let kind = kinds.number(&marks);
            sizes.extend((kind == sizes.len()).then_some(0));
            sizes[kind] += 1;
            kind_of[claim] = kind as u32;
        }
        Self { run, sums, kind_of, kinds: kinds.lists, sizes }
    }

    pub fn metrics(&self) -> impl Iterator<Item = Scoped> {
        self.sums.iter().flat_map(|sums| sums.metrics.iter().copied())
    }

    pub fn kind(&self, claim: usize) -> u32 {
        self.kind_of[claim]
    }

    /// In order of kind, their marks and how many claims have them.
    pub fn kinds(&self) -> impl Iterator<Item = (&[(Scope, Mark)], usize)> {
        self.kinds.iter().zip(self.sizes.iter().copied())
    }

    /// Those of a claim's marks that count.
    pub fn marks(&self, claim: usize, missing: Missing) -> impl Iterator<Item = &(Scope, Mark)> {
        counted(&self.kinds[self.kind(claim) as usize], missing)
    }
}

fn with_confidence(mark: Mark, stated: Option<Score>, run: &Run) -> Mark {
    let is_right =
        || if run.is_confidence_of_two_classes { mark.is_on_right_side() } else { Some(mark.is_right(Bins::Three)) };
    Mark { confidence: stated.and_then(|confidence| Some((confidence, is_right()?))), ..mark }
}

/// Those that are in the denominator.
pub fn counted(marks: &[(Scope, Mark)], missing: Missing) -> impl Iterator<Item = &(Scope, Mark)> {
    marks.iter().filter(move |(_, mark)| mark.answer.is_some() || missing == Missing::Penalize)
}
