//! What a leaderboard needs of many runs: their metrics, and which pairs cannot be told apart.

use super::by_cluster::ByCluster;
use super::comparisons::{Tests, pairs};
use super::marks::Marked;
use super::report::{Baseline, Options};
use super::scorer::Scorer;
use super::sums::Sums;
use super::{ScoreOptions, signature, synthetic};
use crate::base::{parallel, progress};
use crate::protocols::metric::Metrics;
use crate::stats::SIGNIFICANCE_LEVEL;
use crate::stats::bootstrap::Resampling;
use crate::stats::significance::is_significant;
use crate::{Release, Result, Run};

pub struct Ranking {
    /// Of each run, with its signature. They are those of `score`.
    pub metrics: Vec<(Metrics, String)>,
    /// The pairs of runs in which `score` on those two alone finds no clear difference.
    pub ties: Vec<[usize; 2]>,
    pub baselines: Vec<Baseline>,
}

/// `is_ranked` says which runs are compared.
pub fn ranking(release: &Release, runs: &[Run], is_ranked: impl Fn(usize, &Metrics) -> bool) -> Result<Ranking> {
    let ScoreOptions { missing, resamples, seed, .. } = ScoreOptions::default();
    let claims = Vec::from_iter(0..release.claims.len());
    let options = Options {
        missing,
        resamples,
        seed,
        filter: Vec::new(),
        claims: claims.len(),
        reference: None,
        evidence_threshold: None,
        shown: Vec::new(),
        tested: Vec::new(),
    };
    let marked = parallel::map(runs, |run| Marked::new(release, run, &[], &claims, None));
    let scorer = Scorer::new(release, claims, &[], &options, Resampling { resamples, seed });
    let sums = Sums::new(release, vec![scorer.primary], &[]);
    progress::begin("Scoring", runs.len() + 1);
    let (metrics, columns): (Vec<_>, Vec<_>) = parallel::map(&marked, |own| {
        let metrics = scorer.metrics(own).0;
        progress::advance();
        ((metrics, signature::of(&scorer, own.run)), ByCluster::new(&scorer, &sums, own))
    })
    .into_iter()
    .unzip();
    let ranked = Vec::from_iter((0..runs.len()).filter(|&run| is_ranked(run, &metrics[run].0)));
    let all = Vec::from_iter(pairs(ranked.len(), &[]).into_iter().map(|pair| pair.map(|at| ranked[at])));
    let is_clear = parallel::map(&all, |&[a, b]| match columns[a].as_ref().zip(columns[b].as_ref()) {
        _ if !progress::within(0.0) => false,
        Some((one, other)) => is_significant(&one.swaps(other, &sums)),
        None => {
            let alone = Tests::new(&scorer, &marked).family(scorer.primary, &[("", &[a]), ("", &[b])], &[[0, 1]]);
            alone[0].p.is_some_and(|p| p < SIGNIFICANCE_LEVEL)
        }
    });
    let ties = all.into_iter().zip(is_clear).filter(|(_, is_clear)| !is_clear).map(|(pair, _)| pair).collect();
    let baselines = synthetic::baselines(release, &scorer.claims).map(|run| scorer.baseline(&run, &[]));
    progress::check().map(|()| Ranking { metrics, ties, baselines: baselines.collect() })
}
