//! Everything that is reported about one run.

use super::bootstrap::{ClusterSums, Resampling, Terms};
use super::coverage::{Coverage, expected_answers};
use super::measure::{ConfusionSpec, Subject, share};
use super::{Missing, contrasts, livefact, selection};
use crate::phrases::count;
use crate::release::manifest::Protocol;
use crate::report::{ClassResult, Confusion, Keyed, Metrics, Options, OverTime, RunResult, Slice, TrailingPoint};
use crate::{Release, Run, digest};

/// With fewer clusters than this, percentile intervals come out too narrow.
const FEW_CLUSTERS: usize = 30;
const TRAILING_CLAIMS: usize = 200;

pub struct Scorer<'a> {
    pub release: &'a Release,
    /// Those that pass the filter.
    pub claims: Vec<usize>,
    pub clusters: Vec<Vec<usize>>,
    pub plan: Resampling,
    options: &'a Options,
}

impl<'a> Scorer<'a> {
    pub fn new(release: &'a Release, claims: Vec<usize>, options: &'a Options, plan: Resampling) -> Self {
        Self { release, clusters: selection::clusters(release, &claims), claims, plan, options }
    }

    pub fn subject<'r>(&self, run: &'r Run) -> Subject<'r>
    where
        'a: 'r,
    {
        Subject { release: self.release, run, missing: self.options.missing, partner: None }
    }

    /// Also gives the number of clusters that took part.
    pub fn metrics(&self, subject: Subject, clusters: &[Vec<usize>], plan: Resampling) -> (Metrics, usize) {
        let measure = subject.measure();
        let sums = ClusterSums::new(clusters, measure.width(), |claim, terms| measure.add(claim, terms));
        let estimates = sums.estimate(plan, |totals| measure.values(totals));
        (Keyed(measure.keys().into_iter().zip(estimates).collect()), sums.clusters())
    }

    pub fn result(&self, run: &Run, name: &str, by: &[String], slice_plan: Resampling) -> RunResult {
        let subject = self.subject(run);
        let (metrics, clusters) = self.metrics(subject, &self.clusters, self.plan);
        let coverage = Coverage { unknown_id: run.unknown_ids, ..Coverage::of(self.release, run, &self.claims) };
        let is_penalised = subject.missing == Missing::Penalize && coverage.answered < coverage.expected;
        let skipping = Subject { missing: Missing::Skip, ..subject };
        let gap = metrics.get("reasoning_gap").copied();
        let mut warnings = [self.release.manifest.notices.clone(), run.warnings.clone()].concat();
        warnings.extend(self.doubts(run, coverage, clusters));
        RunResult {
            name: name.to_owned(),
            signature: self.signature(run),
            warnings,
            coverage,
            answered_only: is_penalised.then(|| self.metrics(skipping, &self.clusters, Resampling::NONE).0),
            behaviour: gap.map(|gap| livefact::behaviour(run, &self.claims, &coverage, gap)),
            metrics,
            columns: run.columns.clone(),
            confusion: Keyed(subject.measure().confusions().iter().filter_map(|spec| self.confusion(spec)).collect()),
            slices: self.slices(run, by, slice_plan),
            over_time: self.over_time(run, slice_plan),
            cutoff: run.cutoff.map(|day| contrasts::cutoff(self, run, day)),
        }
    }

    fn doubts(&self, run: &Run, coverage: Coverage, clusters: usize) -> impl Iterator<Item = String> {
        let unanswered = count(coverage.expected - coverage.answered, "expected answer");
        let undated = self.claims.iter().filter(|&&claim| self.release.claims[claim].date.is_none()).count();
        let doubts = [
            match self.options.missing {
                _ if coverage.answered == coverage.expected => None,
                Missing::Penalize => None,
                Missing::Skip => Some(format!(
                    "The metrics leave out {unanswered}, so they compare only with runs that skip the same."
                )),
            },
            match clusters {
                _ if self.plan.resamples == 0 => None,
                0 | 1 => Some("There are no intervals: they need at least two clusters of claims.".to_owned()),
                2..FEW_CLUSTERS => Some(format!(
                    "With only {clusters} clusters (under {FEW_CLUSTERS}), the intervals are likely too narrow."
                )),
                _ => None,
            },
            (run.cutoff.is_some() && undated > 0)
                .then(|| format!("The split at the cutoff leaves out {} without a date.", count(undated, "claim"))),
        ];
        doubts.into_iter().flatten()
    }

    fn signature(&self, run: &Run) -> String {
        let Options { missing, resamples, seed, filter, .. } = self.options;
        let missing = match missing {
            Missing::Penalize => "penalize".to_owned(),
            Missing::Skip => {
                let answered = expected_answers(self.release, run, &self.claims)
                    .filter(|(claim, sheet, _)| sheet.answer(*claim).is_some());
                let keys = answered
                    .flat_map(|(claim, sheet, _)| [self.release.claims[claim].id.clone(), sheet.setting.describe()]);
                format!("skip-{}", digest::hex(&digest::of_parts(keys)[..6]))
            }
        };
        format!(
            "release:{}|revision:{}|gold:{}|filter:{}|missing:{missing}|resamples:{resamples}|seed:{seed}|claimbench:{}",
            self.release.id(),
            self.release.revision().unwrap_or("none"),
            &self.release.gold_hash[..12],
            if filter.is_empty() { "none".to_owned() } else { crate::phrases::excerpt(&filter.join("&"), usize::MAX) },
            env!("CARGO_PKG_VERSION"),
        )
    }

    pub fn slice(&self, run: &Run, value: String, claims: &[usize], plan: Resampling) -> Slice {
        let (metrics, _) = self.metrics(self.subject(run), &selection::clusters(self.release, claims), plan);
        Slice { value, claims: claims.len(), coverage: Coverage::of(self.release, run, claims), metrics }
    }

    fn slices_by(&self, run: &Run, field: &str, plan: Resampling) -> Vec<Slice> {
        let slices = selection::slices(self.release, field, &self.claims);
        slices.into_iter().map(|(value, claims)| self.slice(run, value, &claims, plan)).collect()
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

    fn over_time(&self, run: &Run, plan: Resampling) -> Option<OverTime> {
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
            Some((day, measure.values(&totals)[0])).filter(|(_, value)| value.is_finite())
        };
        let values: Vec<_> = dated.into_iter().filter_map(own_value).collect();
        let ends_a_day = |&end: &usize| values.get(end).is_none_or(|next| next.0 != values[end - 1].0);
        let trailing = (TRAILING_CLAIMS..=values.len()).filter(ends_a_day).map(|end| {
            let sum: f64 = values[end - TRAILING_CLAIMS..end].iter().map(|(_, value)| value).sum();
            TrailingPoint { date: values[end - 1].0, value: sum / TRAILING_CLAIMS as f64 }
        });
        let mut quarters = self.slices_by(run, "quarter", plan);
        quarters.retain(|slice| slice.value.parse::<crate::dates::Quarter>().is_ok());
        quarters.iter_mut().for_each(|slice| slice.metrics.0.truncate(1));
        Some(OverTime {
            metric: measure.keys().swap_remove(0),
            quarters,
            window: TRAILING_CLAIMS,
            trailing: trailing.collect(),
        })
    }
}
