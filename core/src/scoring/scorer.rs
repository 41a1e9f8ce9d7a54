//! Everything that is reported about one run.

use chrono::NaiveDate;

use super::bootstrap::{ClusterSums, Resampling, Terms};
use super::coverage::Coverage;
use super::measure::{ConfusionSpec, Measure, Subject, share};
use super::{Missing, contrasts, doubts, evidence, livefact, selection, signature, veritas};
use crate::release::manifest::Protocol;
use crate::report::{
    ChangePoint, ClassResult, Confusion, Keyed, Metrics, Options, OverTime, RatingCoverage, Rise, RunResult, Slice,
    TrailingPoint,
};
use crate::{Release, Run};

const TRAILING_CLAIMS: usize = 200;

/// A day, a claim and its own value of a metric.
pub type DatedValue = (NaiveDate, usize, f64);

pub struct Scorer<'a> {
    pub release: &'a Release,
    /// Those that pass the filter.
    pub claims: Vec<usize>,
    pub clusters: Vec<Vec<usize>>,
    pub plan: Resampling,
    pub options: &'a Options,
}

impl<'a> Scorer<'a> {
    pub fn new(release: &'a Release, claims: Vec<usize>, options: &'a Options, plan: Resampling) -> Self {
        Self { release, clusters: selection::clusters(release, &claims), claims, plan, options }
    }

    pub fn subject<'r>(&self, run: &'r Run) -> Subject<'r>
    where
        'a: 'r,
    {
        Subject { release: self.release, run, missing: self.options.missing, partner: None, beside: &[] }
    }

    /// Also gives the number of clusters that each metric rests on.
    fn estimate(measure: &dyn Measure, clusters: &[Vec<usize>], plan: Resampling) -> (Metrics, Vec<usize>) {
        let sums = ClusterSums::new(clusters, measure.width(), |claim, terms| measure.add(claim, terms));
        let (estimates, clusters): (Vec<_>, _) =
            sums.estimate(plan, &measure.bases(), |totals| measure.values(totals)).into_iter().unzip();
        (Keyed(measure.keys().into_iter().zip(estimates).collect()), clusters)
    }

    /// The metrics without intervals.
    pub fn values(&self, subject: Subject) -> Metrics {
        Self::estimate(&*subject.measure(), &self.clusters, Resampling::NONE).0
    }

    pub fn result(
        &self,
        run: &Run,
        name: &str,
        by: &[String],
        slice_plan: Resampling,
        change_point: Option<ChangePoint>,
    ) -> RunResult {
        let subject = self.subject(run);
        let measure = subject.measure();
        let (metrics, clusters) = Self::estimate(&*measure, &self.clusters, self.plan);
        let coverage = Coverage { unknown_id: run.unknown_ids, ..Coverage::of(self.release, run, &self.claims) };
        let gap = metrics.get("reasoning_gap").copied();
        let mut result = RunResult {
            name: name.to_owned(),
            signature: signature::of(self, run),
            warnings: [self.release.manifest.notices.clone(), run.warnings.clone()].concat(),
            coverage,
            property_coverage: self.property_coverage(run),
            clusters: clusters[0],
            answered_only: None,
            behaviour: gap.map(|gap| livefact::behaviour(run, &self.claims, &coverage, gap)),
            metrics,
            columns: run.columns.clone(),
            confusion: Keyed(measure.confusions().iter().filter_map(|spec| self.confusion(spec)).collect()),
            slices: self.slices(run, by, slice_plan),
            over_time: self.over_time(run, slice_plan),
            cutoff: run.cutoff.map(|day| contrasts::cutoff(self, run, day)),
            change_point,
            evidence: evidence::of(self, run),
        };
        if subject.missing == Missing::Penalize && result.has_gaps() {
            result.answered_only = Some(self.values(Subject { missing: Missing::Skip, ..subject }));
        }
        result.warnings.extend(doubts::about(&result, self.options, &clusters));
        let rise = result.change_point.as_ref().and_then(|point| point.rise.as_ref());
        result.warnings.extend(rise.map(|rise| rise.warning(self.answered_around(run, rise))));
        result.warnings.extend(result.evidence.as_ref().and_then(|used| used.warning()));
        result
    }

    /// The share of the claims that have an answer, before a rise and after it.
    fn answered_around(&self, run: &Run, rise: &Rise) -> [f64; 2] {
        [false, true].map(|is_after| {
            let fits =
                |&claim: &usize| self.release.claims[claim].date.is_some_and(|day| (day > rise.date) == is_after);
            let coverage = Coverage::of(self.release, run, &Vec::from_iter(self.claims.iter().copied().filter(fits)));
            share(coverage.answered as f64, coverage.expected as f64)
        })
    }

    fn property_coverage(&self, run: &Run) -> Keyed<RatingCoverage> {
        let of_property = |property| {
            let ratings = || veritas::expected_ratings(self.release, run, &self.claims, property);
            let answered = ratings().filter(|&(.., is_answered)| is_answered).count();
            (property.key().to_owned(), RatingCoverage { expected: ratings().count(), answered })
        };
        Keyed(veritas::given_properties(run).into_iter().map(of_property).collect())
    }

    pub fn slice(&self, run: &Run, measure: &dyn Measure, value: String, claims: &[usize], plan: Resampling) -> Slice {
        let (metrics, clusters) = Self::estimate(measure, &selection::clusters(self.release, claims), plan);
        let coverage = Coverage::of(self.release, run, claims);
        Slice { value, claims: claims.len(), clusters: clusters[0], coverage, metrics }
    }

    fn slices_by(&self, run: &Run, field: &str, plan: Resampling) -> Vec<Slice> {
        let (slices, measure) = (selection::slices(self.release, field, &self.claims), self.subject(run).measure());
        slices.into_iter().map(|(value, claims)| self.slice(run, &*measure, value, &claims, plan)).collect()
    }

    pub fn slices(&self, run: &Run, by: &[String], plan: Resampling) -> Keyed<Vec<Slice>> {
        Keyed(by.iter().map(|field| (field.clone(), self.slices_by(run, field, plan))).collect())
    }

    fn confusion(&self, spec: &ConfusionSpec) -> Option<(String, Confusion)> {
        let classes = spec.labels.len();
        let mut matrix = vec![vec![0; classes + 1]; classes];
        for (gold, answer) in self.claims.iter().filter_map(|&claim| (spec.classify)(claim)) {
            matrix[gold][answer.unwrap_or(classes)] += 1;
        }
        let counted_columns = classes + usize::from(self.options.missing == Missing::Penalize);
        let per_class = spec.labels.iter().enumerate().map(|(class, label)| {
            let support: usize = matrix[class][..counted_columns].iter().sum();
            let (hits, answers) =
                (matrix[class][class] as f64, matrix.iter().map(|row| row[class]).sum::<usize>() as f64);
            let (precision, recall) = (share(hits, answers), share(hits, support as f64));
            ClassResult {
                label: label.clone(),
                precision,
                recall,
                f1: share(2.0 * hits, answers + support as f64),
                support,
            }
        });
        let per_class = per_class.collect();
        let is_used = matrix.iter().flatten().any(|&cell| cell > 0);
        is_used.then(|| (spec.name.clone(), Confusion { labels: spec.labels.clone(), matrix, per_class }))
    }

    /// The primary metric, and its value for each dated claim that counts, in order of date.
    pub fn dated_values(&self, run: &Run) -> Option<(String, Vec<DatedValue>)> {
        let mut dated: Vec<_> =
            self.claims.iter().filter_map(|&claim| Some((self.release.claims[claim].date?, claim))).collect();
        if dated.is_empty() || self.release.manifest.protocol == Protocol::Livefact {
            return None;
        }
        dated.sort_unstable();
        let measure = self.subject(run).measure();
        let (mut terms, mut totals) = (Terms::new(), vec![0.0; measure.width()]);
        // The primary metric is a plain mean here, so a claim's own value is all that the window needs.
        let own_value = |(day, claim)| {
            terms.clear();
            measure.add(claim, &mut terms);
            totals.fill(0.0);
            terms.iter().for_each(|&(column, amount)| totals[column] += amount);
            Some((day, claim, measure.values(&totals)[0])).filter(|(.., value)| value.is_finite())
        };
        Some((measure.keys().swap_remove(0), dated.into_iter().filter_map(own_value).collect()))
    }

    fn over_time(&self, run: &Run, plan: Resampling) -> Option<OverTime> {
        let (metric, values) = self.dated_values(run)?;
        let ends_a_day = |&end: &usize| values.get(end).is_none_or(|next| next.0 != values[end - 1].0);
        let trailing = (TRAILING_CLAIMS..=values.len()).filter(ends_a_day).map(|end| {
            let sum: f64 = values[end - TRAILING_CLAIMS..end].iter().map(|(.., value)| value).sum();
            TrailingPoint { date: values[end - 1].0, value: sum / TRAILING_CLAIMS as f64 }
        });
        let mut quarters = self.slices_by(run, "quarter", plan);
        quarters.retain(|slice| slice.value.parse::<crate::dates::Quarter>().is_ok());
        quarters.iter_mut().for_each(|slice| slice.metrics.0.truncate(1));
        Some(OverTime { metric, quarters, window: TRAILING_CLAIMS, trailing: trailing.collect() })
    }
}
