//! Each system's metrics: the means over its repeats, with intervals that allow for claims and repeats.

use chrono::NaiveDate;
use serde::{Serialize, Serializer};

use super::calibration::{self, Calibration};
use super::contrasts::{around, side_by_side, split_at};
use super::marks::Marked;
use super::report::{Keyed, RunResult, Slice};
use super::scorer::{Part, Scorer};
use super::sums::Sums;
use crate::base::lists::Clusters;
use crate::base::phrases::{count, grouped, quoted};
use crate::model::system::System;
use crate::protocols::metric::{Metrics, Scoped};
use crate::protocols::{self, Behaviour};
use crate::stats::Estimate;
use crate::stats::repeats::{Influences, Uncertainty, mean, standard_deviation};

/// Repeats whose shares of answers lie further apart are not alike.
const MOST_COVERAGE_GAP: f64 = 0.1;

/// What a report says about a run together with its repeats, which differ from it only in seed, epoch or repeat.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SystemResult {
    /// Distinct within its report.
    pub name: String,
    /// Its heading in tables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The names of its runs.
    pub runs: Vec<String>,
    /// What a reader must be told beyond its runs' own warnings.
    pub warnings: Vec<String>,
    pub(crate) metrics: Means,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) behaviour: Option<Behaviour>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub(crate) slices: Keyed<Vec<MeanSlice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cutoff: Option<MeanCutoff>,
    #[serde(skip)]
    pub(crate) quarters: Vec<MeanSlice>,
    /// Of all repeats' answers together.
    #[serde(skip)]
    pub(crate) calibration: Option<Calibration>,
    #[serde(skip)]
    pub(crate) label: String,
    /// Of its runs in the report.
    #[serde(skip)]
    pub(crate) positions: Vec<usize>,
}

impl SystemResult {
    /// The mean of a metric over the repeats, by its key.
    pub fn estimate(&self, metric: &str) -> Option<Estimate> {
        self.metrics.0.iter().find(|(own, _)| own.key() == metric).map(|(_, mean)| mean.estimate())
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Mean {
    pub value: Option<f64>,
    /// Over the repeats, with n - 1.
    pub sd: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Mean {
    pub fn of_one(Estimate { value, low, high }: Estimate) -> Self {
        Self { value, sd: None, low, high }
    }

    pub fn estimate(self) -> Estimate {
        Estimate { value: self.value, low: self.low, high: self.high }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Means(pub Vec<(Scoped, Mean)>);

impl Means {
    pub fn of_one(metrics: &Metrics) -> Self {
        Self(metrics.0.iter().map(|&(metric, estimate)| (metric, Mean::of_one(estimate))).collect())
    }

    pub fn get(&self, metric: Scoped) -> Option<Mean> {
        self.0.iter().find(|(own, _)| *own == metric).map(|&(_, mean)| mean)
    }

    pub fn value(&self, metric: Scoped) -> Option<f64> {
        self.get(metric)?.value
    }
}

impl Serialize for Means {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(metric, mean)| (metric.key(), mean)))
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct MeanSlice {
    pub value: String,
    pub claims: usize,
    pub metrics: Means,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct MeanCutoff {
    pub date: NaiveDate,
    pub before: MeanSlice,
    pub after: MeanSlice,
    pub difference: Means,
}

struct Repeats<'a> {
    scorer: &'a Scorer<'a>,
    marked: Vec<&'a Marked<'a>>,
    results: Vec<&'a RunResult>,
}

pub fn result(scorer: &Scorer, system: System, marked: &[Marked], results: &[RunResult]) -> SystemResult {
    let (marked, results) = system.runs.iter().map(|&run| (&marked[run], &results[run])).unzip();
    let repeats = Repeats { scorer, marked, results };
    let (first, results) = (repeats.results[0], &repeats.results);
    let metrics = repeats.on(&scorer.clusters, &Vec::from_iter(results.iter().map(|own| &own.metrics)));
    let sliced = |(field, (name, parts)): (usize, &(String, Vec<Part>))| {
        let slice = |(at, part)| repeats.slice(part, |own| own.slices.0.get(field)?.1.get(at));
        (name.clone(), parts.iter().enumerate().filter_map(slice).collect())
    };
    let quarter = |(at, part)| repeats.slice(part, |own| own.over_time.as_ref()?.quarters.get(at));
    let day = |run: &RunResult| run.cutoff.as_ref().map(|cutoff| cutoff.date);
    let has_one_cutoff = results.iter().all(|own| day(own) == day(first));
    let mut warnings = Vec::from_iter(uneven_coverage(results));
    warnings.extend(
        (!has_one_cutoff).then(|| "Its repeats differ in their cutoff, so it has none. Give all the same.".into()),
    );
    warnings.extend(results.iter().any(|own| own.metrics.0.len() != metrics.0.len()).then(|| {
        "Only some of its repeats have properties, confidence, evidence scores or shifted claims, so it has no metric of those.".into()
    }));
    SystemResult {
        name: system.name,
        group: system.group,
        runs: results.iter().map(|own| own.name.clone()).collect(),
        warnings,
        behaviour: repeats.behaviour(&metrics),
        metrics,
        slices: Keyed(scorer.by.iter().enumerate().map(sliced).collect()),
        cutoff: day(first).filter(|_| has_one_cutoff).and_then(|day| repeats.cutoff(day)),
        quarters: scorer.quarters.iter().enumerate().filter_map(quarter).collect(),
        calibration: calibration::of(&repeats.marked),
        label: system.label,
        positions: system.runs,
    }
}

/// A repeat that was stopped early would pass for a weak one.
fn uneven_coverage(results: &[&RunResult]) -> Option<String> {
    let answered = |run: &&&RunResult| run.coverage.answered;
    let (least, most) = (results.iter().min_by_key(answered)?, results.iter().max_by_key(answered)?);
    let [few, many] = [least, most].map(|run| run.coverage.answered);
    ((many - few) as f64 > MOST_COVERAGE_GAP * many as f64).then(|| {
        format!(
            "Its repeats differ in how much they answered: {} has {} and {} has {}. Each counts equally in its mean.",
            quoted(&least.name),
            count(few, "answer"),
            quoted(&most.name),
            grouped(many)
        )
    })
}

impl Repeats<'_> {
    fn slice(&self, part: &Part, of_run: impl Fn(&RunResult) -> Option<&Slice>) -> Option<MeanSlice> {
        let metrics: Vec<_> = self.results.iter().map(|own| Some(&of_run(own)?.metrics)).collect::<Option<_>>()?;
        Some(MeanSlice {
            value: part.value.clone(),
            claims: part.claims.len(),
            metrics: self.on(&part.clusters, &metrics),
        })
    }

    /// `metrics` are each repeat's on these clusters.
    fn on(&self, clusters: &Clusters, metrics: &[&Metrics]) -> Means {
        let (runs, missing) = (&self.marked, self.scorer.options.missing);
        self.means(metrics, Scoped::bounds, |sums| {
            let rows = side_by_side(
                clusters,
                sums,
                runs.len(),
                |side, claim| runs[side].kind(claim),
                |side, claim, terms| {
                    runs[side].marks(claim, missing).for_each(|mark| sums.add(mark, terms));
                },
            );
            (0..sums.metrics.len()).map(|metric| sums.influences(metric, &rows, runs.len())).collect()
        })
    }

    fn cutoff(&self, day: NaiveDate) -> Option<MeanCutoff> {
        let [before, after] = around(self.scorer, day);
        let differences = self.results.iter().map(|own| Some(&own.cutoff.as_ref()?.difference));
        let difference = self.means(&differences.collect::<Option<Vec<_>>>()?, Scoped::bounds_of_difference, |sums| {
            let rows = split_at(self.scorer, sums, &self.marked, day);
            let of_difference = |metric| {
                let Influences(of_sides) = sums.influences(metric, &rows, 2 * self.marked.len());
                let subtracted = |sides: Vec<f64>| sides.chunks(2).map(|pair| pair[0] - pair[1]).collect();
                Influences(of_sides.into_iter().map(|(sides, count)| (subtracted(sides), count)).collect())
            };
            (0..sums.metrics.len()).map(of_difference).collect()
        });
        Some(MeanCutoff {
            date: day,
            before: self.slice(&before, |own| Some(&own.cutoff.as_ref()?.before))?,
            after: self.slice(&after, |own| Some(&own.cutoff.as_ref()?.after))?,
            difference,
        })
    }

    /// Of the metrics that every repeat has.
    fn means(
        &self,
        repeats: &[&Metrics],
        bounds: fn(Scoped) -> [f64; 2],
        influences: impl Fn(&Sums) -> Vec<Influences>,
    ) -> Means {
        if let [only] = repeats {
            return Means::of_one(only);
        }
        let shared =
            Vec::from_iter(repeats[0].scoped().filter(|&metric| repeats.iter().all(|own| own.get(metric).is_some())));
        let influences = std::cell::LazyCell::new(|| {
            influences(&Sums::new(
                self.scorer.release,
                shared.clone(),
                &Vec::from_iter(self.marked.iter().map(|own| own.run)),
            ))
        });
        let mean_of = |(at, &metric): (usize, &Scoped)| {
            let all = |end: fn(Estimate) -> Option<f64>| {
                repeats.iter().map(|own| end(own.get(metric)?)).collect::<Option<Vec<_>>>()
            };
            let Some(values) = all(|own| own.value) else { return (metric, Mean::default()) };
            let value = mean(&values);
            let ends = all(|own| own.low).zip(all(|own| own.high)).map(|(lows, highs)| {
                let (uncertainty, of_one) =
                    (Uncertainty::new(&influences[at], &[&values]), influences[at].variance_of_one(0, values.len()));
                let ends = uncertainty.around(value, [value - mean(&lows), mean(&highs) - value], of_one);
                let [low, high] = bounds(metric);
                ends.map(|end| end.clamp(low, high))
            });
            (
                metric,
                Mean {
                    value: Some(value),
                    sd: standard_deviation(&values),
                    low: ends.map(|it| it[0]),
                    high: ends.map(|it| it[1]),
                },
            )
        };
        Means(shared.iter().enumerate().map(mean_of).collect())
    }

    /// The commonest among the repeats, each judged by the system's reasoning gap.
    fn behaviour(&self, means: &Means) -> Option<Behaviour> {
        let metrics = Metrics(means.0.iter().map(|&(metric, mean)| (metric, mean.estimate())).collect());
        let of_repeat = |(marked, result): (&&Marked, &&RunResult)| {
            protocols::of(self.scorer.release).behaviour(marked.run, &self.scorer.claims, result.coverage, &metrics)
        };
        let all = Vec::from_iter(self.marked.iter().zip(&self.results).filter_map(of_repeat));
        all.iter().rev().max_by_key(|&own| all.iter().filter(|&other| other == own).count()).copied()
    }
}
