//! Scores runs on a release: every metric with its interval, and the tests between runs.

mod by_cluster;
pub(crate) mod calibration;
pub(crate) mod cases;
mod change_point;
pub(crate) mod choices;
mod comparisons;
mod confusion;
mod contrasts;
pub mod drill_down;
mod evidence;
mod evidence_scores;
mod marks;
pub(crate) mod ranking;
mod report;
mod scorer;
mod signature;
mod sums;
pub mod synthetic;
pub(crate) mod systems;
pub(crate) mod warnings;

use serde::{Deserialize, Serialize};

use crate::base::phrases::count;
use crate::base::{parallel, progress};
use crate::model::selection::{self, Filter};
use crate::model::system;
use crate::stats::FEW_CLUSTERS;
use crate::stats::bootstrap::Resampling;
use crate::{Coverage, Error, Release, Result, Run};
use comparisons::{Side, Tests, pairs};
use marks::Marked;
pub use report::*;
use scorer::Scorer;
pub use systems::SystemResult;

const MOST_RESAMPLES: u32 = 1_000_000;

/// What becomes of a claim without a usable answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Missing {
    /// It stays in the denominator: wrong for accuracy and F1, and 0 for MSE and MAE.
    #[default]
    Penalize,
    /// It is left out, as the official VeriTaS runner does.
    Skip,
}

/// How to score. Start from `default()` and set what differs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// The policy for unanswered claims.
    pub missing: Missing,
    /// Bootstrap resamples, 2,000 by default. With 0 there are no intervals.
    pub resamples: u32,
    /// The bootstrap's seed.
    pub seed: u64,
    /// The fields to slice by, such as `language`.
    pub by: Vec<String>,
    /// Conditions such as `language=en` or `date=2024-01-01..2024-06-30`.
    pub filters: Vec<String>,
    /// Whether slices get intervals too.
    pub slice_intervals: bool,
    /// The keys of the columns of the table of results. By default, those of the benchmark's own table.
    #[serde(default)]
    pub metrics: Vec<String>,
    /// The keys of further metrics to test, such as `macro_f1`.
    #[serde(default)]
    pub compare: Vec<String>,
    /// The run or system that each other is tested against. By default, every pair is tested.
    #[serde(default)]
    pub reference: Option<String>,
    /// What the score of an answer's evidence must exceed. By default 0.25, or 0.5 for a judge's scores.
    #[serde(default)]
    pub evidence_threshold: Option<f64>,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self {
            missing: Missing::Penalize,
            resamples: 2000,
            seed: 0,
            by: Vec::new(),
            filters: Vec::new(),
            slice_intervals: false,
            metrics: Vec::new(),
            compare: Vec::new(),
            reference: None,
            evidence_threshold: None,
        }
    }
}

/// Scores runs on the release that they were read for, and compares each pair.
pub fn score(release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<Report> {
    report(release, runs, options, Compared::RunsAndSystems)
}

/// For tables, which compare only systems. Repeats make far more pairs of runs.
pub fn score_systems(release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<Report> {
    report(release, runs, options, Compared::Systems)
}

/// The values alone, for a page to show until the intervals, the tests and the curves over time have come.
pub fn preview(release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<Report> {
    report(release, runs, &ScoreOptions { resamples: 0, ..options.clone() }, Compared::Nothing)
}

#[derive(Clone, Copy, PartialEq)]
enum Compared {
    Nothing,
    Systems,
    RunsAndSystems,
}

fn report(release: &Release, runs: &[Run], options: &ScoreOptions, compared: Compared) -> Result<Report> {
    let (filter, claims) = select(release, runs, options)?;
    if options.resamples > MOST_RESAMPLES {
        let error = Error::new(format!("the limit is {}", count(MOST_RESAMPLES as usize, "resample")));
        return Err(error.remedy("The default of 2,000 is enough for 95% intervals."));
    }
    let mut by = Vec::new();
    for field in &options.by {
        let field = selection::known_field(release, field)?;
        by.extend((!by.contains(&field)).then_some(field));
    }
    let (names, systems) = (distinct_names(runs), system::systems(runs));
    let evidence_threshold = evidence_scores::threshold(runs, options)?;
    let marked = parallel::map(runs, |run| Marked::new(release, run, runs, &claims, evidence_threshold));
    let [shown, tested] = choices::metrics(release, &marked, options)?;
    let reference =
        options.reference.as_ref().map(|name| choices::reference(name, &systems, runs, &names)).transpose()?;
    let summary = Options {
        missing: options.missing,
        resamples: options.resamples,
        seed: options.seed,
        filter: filter.conditions(),
        claims: claims.len(),
        reference: reference.as_ref().map(|(system, _)| systems[*system].name.clone()),
        evidence_threshold,
        shown,
        tested,
    };
    let plan = Resampling { resamples: options.resamples, seed: options.seed };
    let slice_plan = if options.slice_intervals { plan } else { Resampling::NONE };
    let scorer = Scorer::new(release, claims, &by, &summary, plan);
    // Even the first values of a run that lacks whole quarters must come with the warning of that.
    let lacks_rows = |run| Coverage::of(release, run, &scorer.claims).missing >= FEW_CLUSTERS;
    let needs_dates = compared != Compared::Nothing || runs.iter().any(lacks_rows);
    let scorer = if needs_dates { scorer.with_dates() } else { scorer };
    let (of_systems, of_runs) = reference.map(|(system, runs)| (vec![system], runs)).unwrap_or_default();
    let system_pairs = pairs(if compared == Compared::Nothing { 0 } else { systems.len() }, &of_systems);
    let run_pairs = pairs(if compared == Compared::RunsAndSystems { runs.len() } else { 0 }, &of_runs);
    // A step for each run and each pair. Without repeats, the pairs of systems are those of runs.
    let further = if systems.len() == runs.len() && !run_pairs.is_empty() { 0 } else { system_pairs.len() };
    progress::begin("Scoring", runs.len() + summary.tested.len() * (run_pairs.len() + further));
    let searched = if compared == Compared::Nothing { &[] } else { &marked[..] };
    let change_points = change_point::of_runs(&scorer, searched, &names).into_iter().chain(std::iter::repeat(None));
    let results = || {
        parallel::map(&Vec::from_iter(marked.iter().zip(&names).zip(change_points)), |((run, name), point)| {
            progress::check()?;
            let mut result = scorer.result(run, name, slice_plan, point.clone());
            result.warnings.extend(evidence_scores::warnings(&scorer, run.run, runs));
            progress::advance();
            progress::check().map(|()| result)
        })
    };
    let baselines = || synthetic::baselines(release, &scorer.claims).map(|run| scorer.baseline(&run, runs)).collect();
    let (results, baselines) = parallel::join(results, baselines);
    let results: Vec<RunResult> = results.into_iter().collect::<Result<_>>()?;
    let (positions, mut tests) = (Vec::from_iter(0..runs.len()), Tests::new(&scorer, &marked));
    let mut compare = |sides: Vec<Side>, pairs: &[[usize; 2]]| {
        summary.tested.iter().flat_map(|&metric| tests.family(metric, &sides, pairs)).collect()
    };
    let report = Report {
        format: REPORT_FORMAT,
        release: ReleaseSummary::of(release),
        comparisons: compare(names.iter().map(String::as_str).zip(positions.chunks(1)).collect(), &run_pairs),
        system_comparisons: compare(systems.iter().map(|own| (&*own.name, &*own.runs)).collect(), &system_pairs),
        systems: systems.into_iter().map(|system| systems::result(&scorer, system, &marked, &results)).collect(),
        runs: results,
        baselines,
        options: summary.clone(),
    };
    progress::check().map(|()| report)
}

/// The claims to score, once it is certain that the runs' answers stand at these claims' positions.
pub(crate) fn select(release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<(Filter, Vec<usize>)> {
    runs.iter().try_for_each(|run| run.check_is_for(release))?;
    let filter = Filter::parse(release, &options.filters)?;
    let claims = filter.select_some(release)?;
    Ok((filter, claims))
}

pub(crate) fn distinct_names(runs: &[Run]) -> Vec<String> {
    system::distinct(runs.iter().map(Run::name))
}
