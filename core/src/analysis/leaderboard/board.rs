//! Scores the submissions and ranks them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::reported::ReportedRow;
use super::{About, FORMAT, Filter, Flag, Reported, Shortcut, Submission, flags};
use crate::base::parallel;
use crate::model::coverage::expected_answers;
use crate::protocols::metric::{Metrics, Scoped};
use crate::scoring::ranking::{Ranking, ranking};
use crate::scoring::{Baseline, ReleaseSummary};
use crate::{Release, Result, Run};

/// In percent. A run that answered less is listed but not ranked.
const LEAST_COVERAGE: usize = 95;

/// What `claimbench leaderboard --json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct Board {
    format: u32,
    pub(crate) release: ReleaseSummary,
    /// The one that ranks. Nothing without rows.
    pub metric: Option<Scoped>,
    /// The best first, and then those without a rank.
    pub rows: Vec<Row>,
    /// Always giving one answer. They take no rank.
    pub(crate) baselines: Vec<Baseline>,
    /// How many runs the filter left out.
    pub filtered_out: usize,
    /// The names of the runs on other gold, by revision.
    pub other_revisions: BTreeMap<String, Vec<String>>,
    pub reported: Vec<ReportedTable>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub id: String,
    #[serde(flatten)]
    pub about: About,
    pub revision: Option<String>,
    /// Equal scores share one.
    pub rank: Option<usize>,
    /// The best and the worst rank that it could have, were the runs that it cannot be told from to trade places with it.
    pub rank_range: Option<[usize; 2]>,
    /// The ids of the ranked runs that it cannot be told from.
    pub tied_with: Vec<String>,
    /// Why it has no rank.
    pub unranked: Option<String>,
    pub flags: Vec<Flag>,
    /// The share of the answers that it gave, not counting an entity-shifted set.
    pub coverage: f64,
    pub(crate) metrics: Metrics,
    pub signature: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct ReportedTable {
    pub source: String,
    pub columns: Vec<String>,
    pub rows: Vec<CheckedRow>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CheckedRow {
    #[serde(flatten)]
    pub row: ReportedRow,
    /// Both are nothing unless the row has all twelve cells.
    pub mean_of_cells: Option<f64>,
    pub flagged: Option<bool>,
}

/// Lower is better, and a run without a value is the worst.
pub(crate) fn loss(metrics: &Metrics) -> f64 {
    let (metric, estimate) = metrics.primary();
    estimate.value.map_or(f64::INFINITY, |value| metric.direction.loss(value))
}

impl Board {
    /// Every row is scored as `score` does by default. `shortcuts` are those of the release's audit.
    pub fn new(
        release: &Release,
        shortcuts: &[Shortcut],
        submissions: &[Submission],
        reported: &[Reported],
        filter: &Filter,
    ) -> Result<Self> {
        let by_id: BTreeMap<&str, &Submission> = submissions.iter().map(|it| (it.id.as_str(), it)).collect();
        let (fitting, others): (Vec<_>, Vec<_>) = by_id.into_values().partition(|it| it.fits(release));
        let mut other_revisions: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for other in others {
            let revision = other.revision().unwrap_or_default().to_owned();
            other_revisions.entry(revision).or_default().push(other.about().name.clone());
        }
        let runs: Vec<Run> = parallel::map(&fitting, |own| own.run(release)).into_iter().collect::<Result<_>>()?;
        // A filter must not hide that a run is a copy.
        let flags = flags::of_runs(release, shortcuts, &fitting, &runs);
        let admitted = fitting.iter().zip(flags).zip(runs).filter(|((own, _), _)| filter.admits(own.about()));
        let (admitted, runs): (Vec<_>, Vec<_>) = admitted.unzip();
        let answers = Vec::from_iter(runs.iter().map(|run| answered(release, run)));
        let Ranking { metrics, ties, baselines } =
            ranking(release, &runs, |run, metrics| obstacle(answers[run], metrics).is_none())?;
        let row = |(((submission, flags), (metrics, signature)), (given, expected))| {
            let submission: &&Submission = submission;
            Row {
                id: submission.id.clone(),
                about: submission.about().clone(),
                revision: submission.revision().map(str::to_owned),
                rank: None,
                rank_range: None,
                tied_with: Vec::new(),
                unranked: obstacle((given, expected), &metrics),
                flags,
                coverage: given as f64 / usize::max(expected, 1) as f64,
                metrics,
                signature,
            }
        };
        let mut rows = Vec::from_iter(admitted.into_iter().zip(metrics).zip(answers).map(row));
        rank(&mut rows, &ties);
        Ok(Self {
            format: FORMAT,
            release: ReleaseSummary::of(release),
            metric: rows.first().map(|row| row.metrics.primary().0),
            filtered_out: fitting.len() - rows.len(),
            rows,
            baselines,
            other_revisions,
            reported: reported.iter().map(checked).collect(),
        })
    }
}

/// Also sorts the rows.
fn rank(rows: &mut [Row], ties: &[[usize; 2]]) {
    let losses = Vec::from_iter(rows.iter().map(|row| row.unranked.is_none().then(|| loss(&row.metrics))));
    let mut tied = vec![Vec::new(); rows.len()];
    for &[one, other] in ties {
        tied[one].push(other);
        tied[other].push(one);
    }
    for (at, mut tied) in tied.into_iter().enumerate() {
        let Some(own) = losses[at] else { continue };
        // Sums of the same errors in another order differ in their last bits.
        let is_better = |other: &Option<f64>| other.is_some_and(|other| other < own - 1e-12);
        let (rank, tied_above) = (
            1 + losses.iter().filter(|it| is_better(it)).count(),
            tied.iter().filter(|&&it| is_better(&losses[it])).count(),
        );
        tied.sort_unstable();
        (rows[at].rank, rows[at].rank_range) = (Some(rank), Some([rank - tied_above, rank + tied.len() - tied_above]));
        rows[at].tied_with = tied.iter().map(|&other| rows[other].id.clone()).collect();
    }
    rows.sort_by(|a, b| a.rank.is_none().cmp(&b.rank.is_none()).then(loss(&a.metrics).total_cmp(&loss(&b.metrics))));
}

/// How many answers it gave, and of how many. Only the original claims count towards the metric that ranks.
fn answered(release: &Release, run: &Run) -> (usize, usize) {
    let claims: Vec<usize> = (0..release.claims.len()).collect();
    let owed = expected_answers(release, run, &claims);
    let owed = owed.filter(|(_, set, _)| !set.setting.is_shifted());
    owed.fold((0, 0), |(given, all), (claim, set, _)| (given + usize::from(set.answer(claim).is_some()), all + 1))
}

fn obstacle((answered, expected): (usize, usize), metrics: &Metrics) -> Option<String> {
    if answered * 100 < expected * LEAST_COVERAGE {
        return Some(format!("it gave {answered} of {expected} answers, which is under {LEAST_COVERAGE}%"));
    }
    metrics.primary().1.value.is_none().then(|| "it lacks a window or a mode".to_owned())
}

fn checked(reported: &Reported) -> ReportedTable {
    let rows = reported.rows.iter().map(|row| {
        let (mean_of_cells, flagged) = reported.check(row).unzip();
        CheckedRow { row: row.clone(), mean_of_cells, flagged }
    });
    ReportedTable { source: reported.source.clone(), columns: reported.columns.clone(), rows: rows.collect() }
}
