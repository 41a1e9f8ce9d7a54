//! The results of scoring. `score --json` prints them as they are declared here.

use chrono::NaiveDate;
use serde::Serialize;

use super::calibration::Calibration;
use super::{Missing, SystemResult};
use crate::base::json;
use crate::model::{ColumnsUsed, Coverage, Exposure, Grade, LabelSource, Origin, Property, Protocol, Release};
use crate::protocols::Behaviour;
use crate::protocols::metric::{Metrics, Scoped};
use crate::stats::{Estimate, SIGNIFICANCE_LEVEL};

pub(crate) const REPORT_FORMAT: u32 = 1;

/// The metrics, intervals and comparisons of some runs.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub(crate) format: u32,
    pub(crate) release: ReleaseSummary,
    pub(crate) options: Options,
    pub(crate) runs: Vec<RunResult>,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) baselines: Vec<Baseline>,
    pub(crate) systems: Vec<SystemResult>,
    pub(crate) system_comparisons: Vec<Comparison>,
}

impl Report {
    /// What `claimbench score --json` prints.
    pub fn to_json(&self) -> String {
        json::pretty(self)
    }

    /// A run's metric by its key, such as `mse`. Nothing if there is no such run or metric, or it is undefined.
    pub fn value(&self, run: &str, metric: &str) -> Option<f64> {
        self.run(run)?.estimate(metric)?.value
    }

    /// In the order in which they were given.
    pub fn runs(&self) -> &[RunResult] {
        &self.runs
    }

    /// The run of this name. The second of two with one name is called `name (2)`.
    pub fn run(&self, name: &str) -> Option<&RunResult> {
        self.runs.iter().find(|result| result.name == name)
    }

    /// One for each pair of runs and each metric that is tested, the primary one first.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// In order of their first runs. A run without repeats is a system of its own.
    pub fn systems(&self) -> &[SystemResult] {
        &self.systems
    }

    /// Like [`Self::comparisons`], with a test that allows for both claims and repeats.
    pub fn system_comparisons(&self) -> &[Comparison] {
        &self.system_comparisons
    }

    /// Those that any run has: each one's key and name, and whether it is a column of the table of results.
    #[doc(hidden)]
    pub fn metric_choices(&self) -> Vec<(String, String, bool)> {
        let metrics = super::choices::distinct(self.runs.iter().flat_map(|run| run.metrics.scoped()));
        metrics.into_iter().map(|own| (own.key(), own.name(), self.options.shown.contains(&own))).collect()
    }

    /// Whether the metrics leave out any expected answer.
    pub(crate) fn skips_any(&self) -> bool {
        self.options.missing == Missing::Skip && self.runs.iter().any(RunResult::has_gaps)
    }
}

/// A JSON object that keeps its order.
#[derive(Debug, Clone)]
pub(crate) struct Keyed<T>(pub Vec<(String, T)>);

impl<T> Keyed<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ReleaseSummary {
    pub id: String,
    pub protocol: Protocol,
    pub claims: usize,
    pub revision: Option<String>,
    pub origin: Origin,
    pub labels_from: LabelSource,
    pub notices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

impl ReleaseSummary {
    /// Its notices, and its grade if that is poor.
    pub fn warnings(&self) -> Vec<String> {
        self.notices.iter().cloned().chain(self.grade.as_ref().and_then(Grade::warning)).collect()
    }

    pub fn of(release: &Release) -> Self {
        let manifest = &release.manifest;
        Self {
            id: manifest.id.clone(),
            protocol: manifest.protocol,
            claims: release.claims.len(),
            revision: release.revision.clone(),
            origin: manifest.origin,
            labels_from: manifest.labels_from.clone(),
            notices: manifest.notices.clone(),
            grade: manifest.grade.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Options {
    pub missing: Missing,
    pub resamples: u32,
    pub seed: u64,
    pub filter: Vec<String>,
    /// How many pass the filter.
    pub claims: usize,
    /// The name of the system that the others are tested against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Only if a run has scores of evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_threshold: Option<f64>,
    /// The columns of the table of results. The first ranks the systems.
    #[serde(skip)]
    pub shown: Vec<Scoped>,
    #[serde(skip)]
    pub tested: Vec<Scoped>,
}

/// What a report says about one run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RunResult {
    /// Distinct within its report.
    pub name: String,
    /// Two results are comparable if their signatures are the same.
    pub signature: String,
    /// What a reader of its numbers must be told.
    pub warnings: Vec<String>,
    /// What became of its answers.
    pub coverage: Coverage,
    /// How many answers are from replies that hold different verdicts.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) several_verdicts: usize,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub(crate) property_coverage: Keyed<RatingCoverage>,
    /// How many clusters of claims the primary metric rests on.
    pub clusters: usize,
    pub(crate) metrics: Metrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) answered_only: Option<Metrics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) behaviour: Option<Behaviour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence_scorer: Option<String>,
    pub(crate) columns: Vec<ColumnsUsed>,
    pub(crate) confusion: Keyed<Confusion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) calibration: Option<Calibration>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub(crate) slices: Keyed<Vec<Slice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) over_time: Option<OverTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cutoff: Option<Cutoff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) change_point: Option<ChangePoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<EvidenceUse>,
}

impl RunResult {
    /// Each metric's key and estimate, the primary one first.
    pub fn estimates(&self) -> impl Iterator<Item = (String, Estimate)> {
        self.metrics.0.iter().map(|&(metric, estimate)| (metric.key(), estimate))
    }

    /// A metric by its key, such as `mse` or `cls.before.accuracy`.
    pub fn estimate(&self, metric: &str) -> Option<Estimate> {
        self.estimates().find(|(key, _)| key == metric).map(|(_, estimate)| estimate)
    }

    /// Whether anything is unanswered.
    pub(crate) fn has_gaps(&self) -> bool {
        self.coverage.answered < self.coverage.expected
            || self.property_coverage.0.iter().any(|(_, ratings)| ratings.answered < ratings.expected)
    }
}

/// The gold ratings of a property, and how many of them a run gave.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RatingCoverage {
    #[serde(skip)]
    pub property: Property,
    pub expected: usize,
    pub answered: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Baseline {
    pub name: String,
    pub metrics: Metrics,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub slices: Keyed<Vec<Slice>>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Slice {
    pub value: String,
    pub claims: usize,
    pub clusters: usize,
    pub coverage: Coverage,
    pub metrics: Metrics,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Confusion {
    #[serde(skip)]
    pub name: String,
    pub labels: Vec<String>,
    /// A row for each gold label. The columns are the answered labels, and last no answer.
    pub matrix: Vec<Vec<usize>>,
    pub per_class: Vec<ClassResult>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ClassResult {
    pub label: String,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub support: usize,
    pub precision_low: Option<f64>,
    pub precision_high: Option<f64>,
    pub recall_low: Option<f64>,
    pub recall_high: Option<f64>,
    pub f1_low: Option<f64>,
    pub f1_high: Option<f64>,
}

impl ClassResult {
    /// Precision, recall and F1, by key.
    pub fn estimates(&self) -> [(&'static str, Estimate); 3] {
        [
            ("precision", Estimate { value: Some(self.precision), low: self.precision_low, high: self.precision_high }),
            ("recall", Estimate { value: Some(self.recall), low: self.recall_low, high: self.recall_high }),
            ("f1", Estimate { value: Some(self.f1), low: self.f1_low, high: self.f1_high }),
        ]
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct OverTime {
    pub metric: Scoped,
    pub quarters: Vec<Slice>,
    pub window: usize,
    /// The mean over the last `window` claims, at the end of each day that has claims.
    pub trailing: Vec<TrailingPoint>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct TrailingPoint {
    pub date: NaiveDate,
    pub value: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Cutoff {
    pub date: NaiveDate,
    /// Up to and including the day.
    pub before: Slice,
    pub after: Slice,
    /// After minus before.
    pub difference: Metrics,
}

/// The paired difference between two runs, or two systems, in one metric.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first run's name.
    pub a: String,
    /// The second run's name.
    pub b: String,
    pub(crate) metric: Scoped,
    /// `a` minus `b`.
    pub difference: Option<f64>,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// With Holm's correction over all the report's pairs.
    pub p: Option<f64>,
    /// For this pair alone.
    pub p_uncorrected: Option<f64>,
    /// How many clusters of claims it rests on.
    pub clusters: usize,
    /// The smallest difference that a test of this pair alone would find 80% of the time on as many claims.
    pub detectable: Option<f64>,
    /// Where `p` is not under 0.05, about how many claims would make a difference of this size clear 80% of the time.
    pub claims_needed: Option<u64>,
    /// Whether the repeats vary too much for any number of claims to do.
    #[serde(skip)]
    pub(crate) needs_repeats: bool,
    /// Nothing if neither value can be called the better one.
    #[serde(skip)]
    pub(crate) is_a_ahead: Option<bool>,
}

impl Comparison {
    /// The key of the metric that is compared.
    pub fn metric(&self) -> String {
        self.metric.key()
    }

    /// The name of the better run, if `p` is under 0.05.
    pub fn better(&self) -> Option<&str> {
        Some(if self.is_a_ahead.filter(|_| self.is_clear())? { &self.a } else { &self.b })
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.p.is_some_and(|p| p < SIGNIFICANCE_LEVEL)
    }

    pub(crate) fn estimate(&self) -> Estimate {
        Estimate { value: self.difference, low: self.low, high: self.high }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ChangePoint {
    pub metric: Scoped,
    pub found: bool,
    pub p: f64,
    #[serde(flatten)]
    pub rise: Option<Rise>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Rise {
    /// The last day before the rise, as a cutoff is.
    pub date: NaiveDate,
    pub earliest: NaiveDate,
    pub latest: NaiveDate,
    pub before: f64,
    pub after: f64,
    pub others: Vec<OtherRun>,
}

/// Another run's metric on either side of the same day.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct OtherRun {
    pub name: String,
    pub before: f64,
    pub after: f64,
    pub rises_too: bool,
}

/// Counts of usable answers. `leaked`, `undated`, `clean` and `unlisted` add up to `answers`.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct EvidenceUse {
    pub answers: usize,
    pub leaked: usize,
    pub after_claim: usize,
    pub fact_checker: usize,
    pub undated: usize,
    pub clean: usize,
    pub unlisted: usize,
    /// Those with a leaked answer.
    pub claims: Vec<String>,
    pub with_leaks: Slice,
    pub without_leaks: Slice,
}

impl EvidenceUse {
    /// Whether the count of this key includes a usable answer that lists this evidence.
    pub fn includes(key: &str, listed: Option<Exposure>) -> bool {
        let Some(listed) = listed else { return ["answers", "unlisted"].contains(&key) };
        match key {
            "leaked" => listed.is_leak(),
            "after_claim" => listed.is_late,
            "fact_checker" => listed.is_from_fact_checker,
            "undated" => !listed.is_leak() && listed.is_undated,
            "clean" => !listed.is_leak() && !listed.is_undated,
            _ => key == "answers",
        }
    }

    /// Each with its key and heading.
    pub fn counts(&self) -> [(&'static str, &'static str, usize); 7] {
        [
            ("answers", "Answers", self.answers),
            ("leaked", "Leaked", self.leaked),
            ("after_claim", "After the claim", self.after_claim),
            ("fact_checker", "Fact-checker", self.fact_checker),
            ("undated", "Undated", self.undated),
            ("clean", "Clean", self.clean),
            ("unlisted", "No list", self.unlisted),
        ]
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
