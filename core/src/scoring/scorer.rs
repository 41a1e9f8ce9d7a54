//! Everything that is reported about one run.

use std::sync::OnceLock;

use chrono::NaiveDate;

use super::by_cluster::ByCluster;
use super::marks::{self, Marked};
use super::report::{
    Baseline, ChangePoint, Keyed, Options, OverTime, RatingCoverage, Rise, RunResult, Slice, TrailingPoint,
};
use super::sums::Sums;
use super::{Missing, calibration, confusion, contrasts, evidence, signature, warnings};
use crate::base::dates::Quarter;
use crate::base::lists::{Clusters, grouped_by};
use crate::base::parallel;
use crate::model::coverage::{expected_answers, expected_ratings};
use crate::model::{Coverage, Property, selection};
use crate::protocols;
use crate::protocols::metric::{Metrics, Scoped};
use crate::stats::bootstrap::{ClusterSums, Resampling, Terms};
use crate::stats::intervals::Resampled;
use crate::stats::multinomial::SharedDraws;
use crate::stats::shared::SharedResamples;
use crate::stats::{Estimate, share};
use crate::{Release, Run};

const TRAILING_CLAIMS: usize = 200;
/// With more kinds of claim, as unrounded answers give, grouping those that are alike saves too little.
const MOST_GROUPED_KINDS: usize = 2000;

/// A claim's day, its cluster and its own value of a metric.
pub type DatedValue<'a> = (NaiveDate, &'a str, f64);

/// The selected claims, grouped once for all runs.
pub struct Scorer<'a> {
    pub release: &'a Release,
    /// Those that pass the filter, in ascending order.
    pub claims: Vec<usize>,
    pub clusters: Clusters,
    pub primary: Scoped,
    pub plan: Resampling,
    pub options: &'a Options,
    /// By the claim's position in the release.
    cluster_of: Vec<usize>,
    pub by: Vec<(String, Vec<Part>)>,
    /// In order of date. This and the quarters are empty if there is no curve over time.
    dated: Vec<(NaiveDate, usize)>,
    pub quarters: Vec<Part>,
    shared: OnceLock<SharedResamples>,
    pub draws: SharedDraws,
}

/// The claims of a slice.
pub struct Part {
    pub value: String,
    pub claims: Vec<usize>,
    pub clusters: Clusters,
}

impl<'a> Scorer<'a> {
    pub fn new(
        release: &'a Release,
        claims: Vec<usize>,
        by: &[String],
        options: &'a Options,
        plan: Resampling,
    ) -> Self {
        let (clusters, mut cluster_of) = (selection::by_cluster(release, &claims), vec![0; release.claims.len()]);
        clusters.iter().for_each(|cluster| cluster.iter().for_each(|&claim| cluster_of[claim] = cluster[0]));
        let primary = protocols::of(release).headline_metrics()[0];
        let mut scorer = Self {
            release,
            claims,
            draws: SharedDraws::new(clusters.len(), plan),
            clusters,
            primary,
            plan,
            options,
            cluster_of,
            by: Vec::new(),
            dated: Vec::new(),
            quarters: Vec::new(),
            shared: OnceLock::new(),
        };
        scorer.by = by.iter().map(|field| (field.clone(), scorer.parts(field))).collect();
        scorer
    }

    /// Adds what the curve over time needs, if the protocol has one.
    pub fn with_dates(mut self) -> Self {
        let has_curve = protocols::of(self.release).features().has_error_curve;
        let day = |claim: usize| self.release.claims[claim].date.filter(|_| has_curve);
        self.dated = self.claims.iter().filter_map(|&claim| Some((day(claim)?, claim))).collect();
        self.dated.sort_unstable();
        if !self.dated.is_empty() {
            self.quarters = self.parts("quarter");
            self.quarters.retain(|part| part.value.parse::<Quarter>().is_ok());
        }
        self
    }

    pub fn part(&self, value: String, claims: Vec<usize>) -> Part {
        Part { value, clusters: grouped_by(&claims, |claim| self.cluster_of[claim]), claims }
    }

    fn parts(&self, field: &str) -> Vec<Part> {
        let slices = selection::slices(self.release, field, &self.claims);
        slices.into_iter().map(|(value, claims)| self.part(value, claims)).collect()
    }

    /// Also gives the number of clusters that each metric rests on.
    fn estimate(
        &self,
        marked: &Marked,
        clusters: &Clusters,
        missing: Missing,
        plan: Resampling,
    ) -> (Metrics, Vec<usize>) {
        with_keys(marked, marked.sums.iter().flat_map(|sums| self.grouped(sums, marked, clusters, missing, plan)))
    }

    /// Resamples groups of clusters that are alike.
    fn grouped(
        &self,
        sums: &Sums,
        marked: &Marked,
        clusters: &Clusters,
        missing: Missing,
        plan: Resampling,
    ) -> Vec<(Estimate, usize)> {
        let add = |claim, terms: &mut Terms| marked.marks(claim, missing).for_each(|mark| sums.add(mark, terms));
        let rows = ClusterSums::new(clusters, sums.width(), |claim, kinds| kinds.push(marked.kind(claim)), add);
        sums.estimates(&rows, plan, &self.draws)
    }

    pub fn shares_resamples(&self) -> bool {
        SharedResamples::fit(self.clusters.len(), self.plan)
    }

    pub fn shared_resamples(&self) -> &SharedResamples {
        self.shared.get_or_init(|| parallel::for_all_jobs(|| SharedResamples::new(self.clusters.len(), self.plan)))
    }

    /// On all the selected claims, with intervals.
    pub fn metrics(&self, marked: &Marked) -> (Metrics, Vec<usize>) {
        let by_groups = |sums: &Sums| self.grouped(sums, marked, &self.clusters, self.options.missing, self.plan);
        let is_varied = self.shares_resamples() && marked.kinds().count() > MOST_GROUPED_KINDS;
        let of_sums = |sums: &Sums| {
            let apart = (is_varied && !sums.has_levels()).then(|| self.of_varied_answers(sums, marked, by_groups));
            apart.flatten().unwrap_or_else(|| by_groups(sums))
        };
        with_keys(marked, marked.sums.iter().flat_map(of_sums))
    }

    /// The metrics of classes still have few kinds of cluster. The others take the shared resamples.
    fn of_varied_answers(
        &self,
        all: &Sums,
        marked: &Marked,
        by_groups: impl Fn(&Sums) -> Vec<(Estimate, usize)>,
    ) -> Option<Vec<(Estimate, usize)>> {
        let parts: (Vec<_>, Vec<_>) = all.metrics.iter().partition(|metric| metric.formula.counts_classes());
        let [of_classes, sums] = [parts.0, parts.1].map(|metrics| Sums::new(self.release, metrics, &[]));
        let own = ByCluster::new(self, &sums, marked)?;
        let values = sums.values(&own.totals).into_iter().zip(own.clusters(&sums));
        let resampled =
            values.zip(own.resampled(self, &sums)).map(|((value, clusters), all)| Resampled::new(value, all, clusters));
        let mut estimates =
            [sums.intervals(resampled.collect(), || own.totals.clone()), by_groups(&of_classes)].map(Vec::into_iter);
        all.metrics.iter().map(|metric| estimates[usize::from(metric.formula.counts_classes())].next()).collect()
    }

    /// The metrics without intervals.
    fn values(&self, marked: &Marked, missing: Missing) -> Metrics {
        self.estimate(marked, &self.clusters, missing, Resampling::NONE).0
    }

    pub fn baseline(&self, run: &Run, beside: &[Run]) -> Baseline {
        let mark = |beside| Marked::of_baseline(self.release, run, beside, &self.claims);
        let slices = if self.by.is_empty() { Keyed(Vec::new()) } else { self.slices(&mark(&[]), Resampling::NONE) };
        Baseline { name: run.name.clone(), metrics: self.values(&mark(beside), self.options.missing), slices }
    }

    pub fn result(
        &self,
        marked: &Marked,
        name: &str,
        slice_plan: Resampling,
        change_point: Option<ChangePoint>,
    ) -> RunResult {
        let (run, missing) = (marked.run, self.options.missing);
        let (metrics, clusters) = self.metrics(marked);
        let coverage = Coverage { unknown_id: run.unknown_ids(), ..Coverage::of(self.release, run, &self.claims) };
        let definition = protocols::of(self.release);
        let mut result = RunResult {
            name: name.to_owned(),
            signature: signature::of(self, run),
            warnings: [self.release.manifest.notices.clone(), run.warnings.clone()].concat(),
            coverage,
            several_verdicts: expected_answers(self.release, run, &self.claims)
                .filter(|(.., own)| own.is_some_and(|own| own.has_other_verdict))
                .count(),
            property_coverage: self.property_coverage(run),
            clusters: clusters[0],
            answered_only: None,
            behaviour: definition.behaviour(run, &self.claims, coverage, &metrics),
            metrics,
            evidence_scorer: run.evidence_scorer.clone(),
            columns: run.columns.clone(),
            confusion: Keyed(
                definition.matrices().into_iter().filter_map(|matrix| confusion::of(self, marked, matrix)).collect(),
            ),
            calibration: calibration::of(&[marked]),
            slices: self.slices(marked, slice_plan),
            over_time: self.over_time(marked, slice_plan),
            cutoff: run.cutoff.map(|day| contrasts::cutoff(self, marked, day)),
            change_point,
            evidence: evidence::of(self, marked),
        };
        if missing == Missing::Penalize && result.has_gaps() {
            result.answered_only = Some(self.values(marked, Missing::Skip));
        }
        result.warnings.extend(warnings::about(&result, definition, self.options, &clusters));
        let rise = result.change_point.as_ref().and_then(|point| point.rise.as_ref());
        result.warnings.extend(rise.map(warnings::of_rise));
        result.warnings.extend(rise.and_then(|rise| warnings::of_gaps_at_rise(self.answered_around(run, rise))));
        result.warnings.extend(result.evidence.as_ref().and_then(warnings::of_leaks));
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
        let of_property = |property: Property| {
            let ratings = || expected_ratings(self.release, run, &self.claims, property);
            let answered = ratings().filter(|&(.., is_answered)| is_answered).count();
            (property.key().to_owned(), RatingCoverage { property, expected: ratings().count(), answered })
        };
        Keyed(run.given_properties().into_iter().map(of_property).collect())
    }

    pub fn slice(&self, marked: &Marked, part: &Part, plan: Resampling) -> Slice {
        let (metrics, clusters) = self.estimate(marked, &part.clusters, self.options.missing, plan);
        let coverage = Coverage::of(self.release, marked.run, &part.claims);
        Slice { value: part.value.clone(), claims: part.claims.len(), clusters: clusters[0], coverage, metrics }
    }

    fn slices_of(&self, marked: &Marked, parts: &[Part], plan: Resampling) -> Vec<Slice> {
        parts.iter().map(|part| self.slice(marked, part, plan)).collect()
    }

    fn slices(&self, marked: &Marked, plan: Resampling) -> Keyed<Vec<Slice>> {
        Keyed(self.by.iter().map(|(field, parts)| (field.clone(), self.slices_of(marked, parts, plan))).collect())
    }

    /// The primary metric of each dated claim that counts, in order of date.
    pub fn dated_values(&self, marked: &Marked) -> Vec<DatedValue<'a>> {
        let sums = Sums::new(self.release, vec![self.primary], &[]);
        let (mut terms, mut totals) = (Terms::new(), vec![0.0; sums.width()]);
        // The primary metric is a plain mean here, so a claim's own value is all that the window needs.
        let own_value = |(marks, _)| {
            marks::counted(marks, self.options.missing).for_each(|mark| sums.add(mark, &mut terms));
            totals.fill(0.0);
            terms.drain(..).for_each(|(column, amount)| totals[column] += amount);
            sums.values(&totals)[0]
        };
        let by_kind: Vec<f64> = marked.kinds().map(own_value).collect();
        let dated = |&(day, at): &(NaiveDate, usize)| {
            let claim = &self.release.claims[at];
            (day, claim.cluster.as_deref().unwrap_or(&claim.id), by_kind[marked.kind(at) as usize])
        };
        self.dated.iter().map(dated).filter(|(.., value)| value.is_finite()).collect()
    }

    fn over_time(&self, marked: &Marked, plan: Resampling) -> Option<OverTime> {
        let values = (!self.dated.is_empty()).then(|| self.dated_values(marked))?;
        let ends_a_day = |&end: &usize| values.get(end).is_none_or(|next| next.0 != values[end - 1].0);
        let trailing = (TRAILING_CLAIMS..=values.len()).filter(ends_a_day).map(|end| {
            let sum: f64 = values[end - TRAILING_CLAIMS..end].iter().map(|(.., value)| value).sum();
            TrailingPoint { date: values[end - 1].0, value: sum / TRAILING_CLAIMS as f64 }
        });
        let mut quarters = self.slices_of(marked, &self.quarters, plan);
        quarters.iter_mut().for_each(|slice| slice.metrics.0.truncate(1));
        Some(OverTime { metric: self.primary, quarters, window: TRAILING_CLAIMS, trailing: trailing.collect() })
    }
}

fn with_keys(marked: &Marked, estimates: impl Iterator<Item = (Estimate, usize)>) -> (Metrics, Vec<usize>) {
    let (estimates, clusters): (Vec<_>, _) = estimates.unzip();
    (Metrics(marked.metrics().zip(estimates).collect()), clusters)
}
