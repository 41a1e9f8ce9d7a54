//! A run's answers beside their gold. Most claims are marked alike, so the work on each kind of claim is done once.

use super::Missing;
use super::sums::Sums;
use crate::base::lists::Lists;
use crate::model::{Answer, Bins, EvidenceScore, Prediction, Release, Run, Score, Setting, Variant};
use crate::protocols::labels::fever;
use crate::protocols::metric::{Mark, Scope, Scoped};
use crate::protocols::{self, evidence};
use crate::stats::distinct::Distinct;

/// A run with the marks of the selected claims. Claims with the same marks are of one kind.
pub struct Marked<'a> {
    pub run: &'a Run,
    /// Those of the protocol's metrics, and then any of its confidence and of its evidence.
    pub sums: Vec<Sums>,
    /// By the claim's position in the release.
    kind_of: Vec<u32>,
    kinds: Lists<(Scope, Mark)>,
    /// How many claims are of each kind.
    sizes: Vec<usize>,
}

impl<'a> Marked<'a> {
    /// One of `all`, which are scored together.
    pub fn new(release: &Release, run: &'a Run, all: &[Run], claims: &[usize], threshold: Option<f64>) -> Self {
        Self::with(release, run, [all, &[]], claims, threshold)
    }

    /// Its answer is also its rating of the properties that the runs `beside` it rate.
    pub fn of_baseline(release: &Release, run: &'a Run, beside: &[Run], claims: &[usize]) -> Self {
        Self::with(release, run, [beside; 2], claims, None)
    }

    fn with(
        release: &Release,
        run: &'a Run,
        [all, beside]: [&[Run]; 2],
        claims: &[usize],
        threshold: Option<f64>,
    ) -> Self {
        let definition = protocols::of(release);
        let lists =
            [definition.metrics(run, beside), definition.metrics_of_confidence(run, all), evidence::metrics(run)];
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
                    let prediction = answers.predictions[claim].as_ref();
                    let mark = mark
                        .map(|mark| with_confidence(mark, prediction.and_then(|own| Score::new(own.confidence?)), run));
                    marks.extend(mark.map(|mark| match threshold.filter(|_| run.evidence_scorer.is_some()) {
                        Some(threshold) => {
                            let needs_sentences =
                                run.fever_gold.is_some() && gold.class_name(&release.labels) != fever::UNVERIFIABLE;
                            (scope, with_evidence(mark, prediction, threshold, needs_sentences))
                        }
                        None => (scope, mark),
                    }));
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

/// What has no score, or no row, scores 0.
fn with_evidence(mark: Mark, prediction: Option<&Prediction>, threshold: f64, needs_sentences: bool) -> Mark {
    let score = match prediction.and_then(Prediction::evidence_score) {
        Some(EvidenceScore::Given(score)) => Score::new(score),
        Some(EvidenceScore::Unknown) => None,
        None => Score::new(0.0),
    };
    let retrieval = prediction.and_then(|own| own.support.as_ref()?.retrieval).unwrap_or_default();
    let retrieval = Score::new(retrieval[0]).zip(Score::new(retrieval[1])).filter(|_| needs_sentences);
    Mark { evidence: score.map(|score| (score, score.get() > threshold)), retrieval: retrieval.map(Into::into), ..mark }
}

/// Those that are in the denominator.
pub fn counted(marks: &[(Scope, Mark)], missing: Missing) -> impl Iterator<Item = &(Scope, Mark)> {
    marks.iter().filter(move |(_, mark)| mark.answer.is_some() || missing == Missing::Penalize)
}
