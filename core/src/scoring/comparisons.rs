//! Paired tests between runs and between systems, and what each could have detected.

use std::collections::{BTreeMap, BTreeSet};

use super::Missing;
use super::by_cluster::{ByCluster, filled};
use super::contrasts::{differences, on_all_sides, side_by_side};
use super::marks::Marked;
use super::report::Comparison;
use super::scorer::Scorer;
use super::sums::Sums;
use crate::base::{parallel, progress};
use crate::protocols::metric::{Direction, Mark, Scope, Scoped};
use crate::stats::bootstrap::ClusterSums;
use crate::stats::intervals::Resampled;
use crate::stats::repeats::{Uncertainty, mean};
use crate::stats::significance::{holm, sign_flip};
use crate::stats::{Estimate, SIGNIFICANCE_LEVEL};

/// The exact test needs six clusters that differ one way. A release shows as many 80% of the time if it has this many
/// on average.
const FEWEST_DIFFERING: f64 = 7.906;

/// A run or a system: its name and the positions of its runs.
pub type Side<'a> = (&'a str, &'a [usize]);

/// Tests each pair of runs or systems once, however often it is asked for.
pub struct Tests<'a> {
    scorer: &'a Scorer<'a>,
    runs: &'a [Marked<'a>],
    done: BTreeMap<String, BTreeMap<[Vec<usize>; 2], Test>>,
}

#[derive(Clone)]
struct Test {
    values: [f64; 2],
    difference: Estimate,
    p: Option<f64>,
    clusters: usize,
    /// Nothing without a test, or where no cluster differs.
    power: Option<Power>,
}

#[derive(Clone)]
struct Power {
    uncertainty: Uncertainty,
    /// The least that the exact test can detect.
    floor: f64,
}

/// Every pair, or each of the others against each of the `references`.
pub fn pairs(sides: usize, references: &[usize]) -> Vec<[usize; 2]> {
    if references.is_empty() {
        return (0..sides).flat_map(|a| (a + 1..sides).map(move |b| [a, b])).collect();
    }
    let others = (0..sides).filter(|side| !references.contains(side));
    others.flat_map(|a| references.iter().map(move |&b| [a, b])).collect()
}

impl<'a> Tests<'a> {
    pub fn new(scorer: &'a Scorer<'a>, runs: &'a [Marked<'a>]) -> Self {
        Self { scorer, runs, done: BTreeMap::new() }
    }

    /// With Holm's correction over these pairs.
    pub fn family(&mut self, metric: Scoped, sides: &[Side], pairs: &[[usize; 2]]) -> Vec<Comparison> {
        let runs_of = |pair: &[usize; 2]| pair.map(|side| sides[side].1.to_vec());
        let done = self.done.entry(metric.key()).or_default();
        let wanted = Vec::from_iter(pairs.iter().map(runs_of).filter(|runs| !done.contains_key(runs)));
        let new = test_all(self.scorer, metric, self.runs, &wanted);
        done.extend(wanted.into_iter().zip(new));
        let tests = Vec::from_iter(pairs.iter().map(|pair| done[&runs_of(pair)].clone()));
        let corrected = holm(&Vec::from_iter(tests.iter().map(|test| test.p)));
        // What the next pair would have to pass, after those that are clear.
        let level =
            SIGNIFICANCE_LEVEL / corrected.iter().flatten().filter(|&&p| p >= SIGNIFICANCE_LEVEL).count() as f64;
        let comparison = |((test, p), pair): ((Test, Option<f64>), &[usize; 2])| {
            let ([a, b], Estimate { value: difference, low, high }) =
                (pair.map(|side| sides[side].0.to_owned()), test.difference);
            let is_unclear = p.is_some_and(|p| p >= SIGNIFICANCE_LEVEL);
            let sought =
                test.power.as_ref().zip(difference.filter(|difference| is_unclear && difference.abs() > 1e-12));
            let growth = sought.map(|(power, difference)| {
                Some(power.uncertainty.growth_to_detect(difference, level)?.max(power.floor / difference.abs()))
            });
            let claims = growth.flatten().filter(|&growth| growth > 1.0).map(|it| it * self.scorer.claims.len() as f64);
            Comparison {
                a,
                b,
                metric,
                difference,
                low,
                high,
                p,
                p_uncorrected: test.p,
                clusters: test.clusters,
                detectable: test
                    .power
                    .as_ref()
                    .map(|own| own.uncertainty.detectable(SIGNIFICANCE_LEVEL).max(own.floor)),
                claims_needed: claims.filter(|&claims| claims < 1e15).map(|claims| claims.ceil() as u64),
                needs_repeats: growth == Some(None),
                is_a_ahead: is_first_ahead(metric.direction, test.values),
            }
        };
        tests.into_iter().zip(corrected).zip(pairs).map(comparison).collect()
    }
}

/// A test of the difference between two biases of opposite sign does not tell which is nearer zero.
fn is_first_ahead(direction: Direction, [first, second]: [f64; 2]) -> Option<bool> {
    let can_tell = direction != Direction::NearZeroIsBetter || first * second >= 0.0;
    can_tell.then(|| direction.loss(first) < direction.loss(second))
}

/// What is worked out once for a run, however many it is compared with.
struct Prepared {
    sums: ByCluster,
    value: f64,
    resampled: Vec<f64>,
    /// What each cluster adds to the value, to first order.
    influences: Vec<f64>,
    /// In the metric's thinnest sample, and in any.
    clusters: usize,
    filled: usize,
}

impl Prepared {
    /// Nothing where the run's part depends on the other run: under `skip`, a gap leaves a claim out of both.
    fn new(scorer: &Scorer, sums: &Sums, run: &Marked) -> Option<Self> {
        let has_gaps = run.kinds().any(|(marks, _)| marks.iter().any(|(_, mark)| mark.answer.is_none()));
        let is_apart = !sums.has_levels() && (scorer.options.missing == Missing::Penalize || !has_gaps);
        let fits = is_apart && scorer.shares_resamples() && run.metrics().any(|own| own == sums.metrics[0]);
        // Under `skip`, a setting that only one of two has run is left out of both.
        let is_whole = |scope: &Scope| run.run.answers_in(scope.setting).is_some();
        let own = (fits && sums.scopes().iter().all(is_whole)).then(|| ByCluster::new(scorer, sums, run))??;
        Some(Self {
            value: sums.values(&own.totals)[0],
            resampled: own.resampled(scorer, sums).remove(0),
            influences: own.weighted(&sums.slopes(&own.totals)),
            clusters: own.clusters(sums)[0],
            filled: filled(&own.columns),
            sums: own,
        })
    }

    /// Then the rounding in each run's resamples would show in their difference.
    fn is_nearly(&self, other: &Self) -> bool {
        let pairs = || self.influences.iter().zip(&other.influences);
        let apart: f64 = pairs().map(|(own, other)| (own - other) * (own - other)).sum();
        apart < 1e-4 * pairs().map(|(own, _)| own * own).sum::<f64>()
    }

    fn against(&self, other: &Self, sums: &Sums) -> Test {
        let (values, clusters) = ([self.value, other.value], self.clusters.min(other.clusters));
        let resampled = self.resampled.iter().zip(&other.resampled).map(|(own, other)| own - other).collect();
        let bounds = sums.metrics[0].unit.bounds().map(|[low, high]| [low - high, high - low]);
        let estimate = Resampled::new(values[0] - values[1], resampled, clusters).percentiles(bounds);
        let influences = self.influences.iter().zip(&other.influences).map(|(own, other)| own - other);
        let uncertainty = Uncertainty::of_single_runs(influences, self.filled);
        let (test, swaps) = (Test::without_p(values, estimate, clusters), self.sums.swaps(&other.sums, sums));
        if test.can_be_made() { test.with(sign_flip(&swaps), &swaps, uncertainty) } else { test }
    }
}

impl Test {
    fn without_p(values: [f64; 2], difference: Estimate, clusters: usize) -> Self {
        Self { values, difference, p: None, clusters, power: None }
    }

    fn can_be_made(&self) -> bool {
        self.difference.value.is_some() && self.clusters > 1
    }

    fn with(mut self, p: f64, swaps: &[(f64, usize)], uncertainty: Uncertainty) -> Self {
        // With few differences the interval is too sure, and the exact test overrules it.
        if p >= SIGNIFICANCE_LEVEL {
            let Estimate { low, high, .. } = &mut self.difference;
            (*low, *high) = (low.map(|low| low.min(0.0)), high.map(|high| high.max(0.0)));
        }
        let differing = || swaps.iter().filter(|(change, _)| *change != 0.0);
        let clusters_that_differ = differing().map(|&(_, clusters)| clusters as f64).sum::<f64>();
        let sizes = differing().map(|&(change, clusters)| change.abs() * clusters as f64).sum::<f64>();
        let floor = FEWEST_DIFFERING * sizes / clusters_that_differ.max(1.0);
        let power = (floor > 0.0 || !uncertainty.is_zero()).then_some(Power { uncertainty, floor });
        Self { p: Some(p), power, ..self }
    }
}

/// Each pair names the runs of its two sides.
fn test_all(scorer: &Scorer, metric: Scoped, runs: &[Marked], pairs: &[[Vec<usize>; 2]]) -> Vec<Test> {
    let sums = Sums::new(scorer.release, vec![metric], &[]);
    let of_single_runs = pairs.iter().map(|pair| pair.concat()).filter(|both| both.len() == 2);
    let single = Vec::from_iter(BTreeSet::from_iter(of_single_runs.flatten()));
    let prepared = parallel::map(&single, |&run| Prepared::new(scorer, &sums, &runs[run]));
    let prepared = |run: usize| prepared[single.binary_search(&run).ok()?].as_ref();
    parallel::map(pairs, |pair| match pair.concat()[..] {
        _ if !progress::advance() => Test::without_p([f64::NAN; 2], Estimate::default(), 0),
        [a, b] if let Some((a, b)) = prepared(a).zip(prepared(b)).filter(|(a, b)| !a.is_nearly(b)) => {
            a.against(b, &sums)
        }
        ref all => test(scorer, metric, &Vec::from_iter(all.iter().map(|&run| &runs[run])), pair[0].len()),
    })
}

/// The mean of the first `split` runs against that of the others. Under `skip`, on what both sides have answered.
fn test(scorer: &Scorer, metric: Scoped, runs: &[&Marked], split: usize) -> Test {
    if !runs.iter().all(|run| run.metrics().any(|own| own == metric)) {
        return Test::without_p([f64::NAN; 2], Estimate::default(), 0);
    }
    // With no other metric's sums, more clusters are alike.
    let sums = Sums::new(scorer.release, vec![metric], &Vec::from_iter(runs.iter().map(|own| own.run)));
    let missing = scorer.options.missing;
    let rows = side_by_side(
        &scorer.clusters,
        &sums,
        runs.len(),
        |side, claim| runs[side].kind(claim),
        |side, claim, terms| {
            let others = if side < split { &runs[split..] } else { &runs[..split] };
            let is_shared = |(scope, _): &&(Scope, Mark)| {
                missing == Missing::Penalize
                    || others.iter().flat_map(|other| other.marks(claim, missing)).any(|(other, _)| other == scope)
            };
            runs[side].marks(claim, missing).filter(is_shared).for_each(|mark| sums.add(mark, terms));
        },
    );
    let totals = rows.totals();
    let values = Vec::from_iter((0..runs.len()).map(|side| sums.values(sums.of_side(&totals, side))[0]));
    let (systems, has_repeats) = ([&values[..split], &values[split..]], runs.len() > 2);
    let (values, difference) = (systems.map(mean), mean(systems[0]) - mean(systems[1]) + 0.0);
    let (mut estimate, clusters) = if has_repeats {
        let clusters = rows.clusters_in(&on_all_sides(&sums.bases()[0], sums.width(), runs.len()));
        (Estimate::without_interval(Some(difference).filter(|own| own.is_finite())), clusters)
    } else {
        differences(scorer, &sums, &rows)[0]
    };
    let untested = Test::without_p(values, estimate, clusters);
    if !untested.can_be_made() || scorer.plan.resamples == 0 {
        return untested;
    }
    let uncertainty = Uncertainty::new(&sums.influences(0, &rows, runs.len()), &systems);
    // Two runs' confidences need not be on one scale, so swapping them would test something else.
    let swaps = (!sums.has_levels()).then(|| swaps(&sums, &rows, split, runs.len()));
    let by_variance = (has_repeats || swaps.is_none()).then(|| uncertainty.p_value(difference));
    let p = swaps.as_deref().map(sign_flip).into_iter().chain(by_variance).fold(0.0, f64::max);
    if has_repeats && !uncertainty.is_zero() {
        let margin = uncertainty.margin(SIGNIFICANCE_LEVEL);
        let widest = metric.unit.bounds().map_or(f64::INFINITY, |[low, high]| high - low);
        (estimate.low, estimate.high) =
            (Some((difference - margin).max(-widest)), Some((difference + margin).min(widest)));
    }
    Test { difference: estimate, ..untested }.with(p, &swaps.unwrap_or_default(), uncertainty)
}

/// A cluster's difference is what swapping the two sides' answers in it does to the metric: exactly so for a mean, and
/// to first order for macro-F1. The slopes are taken midway between the sides, so that no swap changes them.
fn swaps(sums: &Sums, rows: &ClusterSums, split: usize, runs: usize) -> Vec<(f64, usize)> {
    let totals = rows.totals();
    let weight = |side: usize| if side < split { 1.0 / split as f64 } else { -1.0 / (runs - split) as f64 };
    let midway = |column: usize| {
        (0..runs).map(|side| weight(side).abs() * sums.of_side(&totals, side)[column]).sum::<f64>() / 2.0
    };
    let slopes = sums.slopes_of_a_swap(&Vec::from_iter((0..sums.width()).map(midway)));
    rows.weighted(&Vec::from_iter((0..runs).flat_map(|side| slopes.iter().map(move |slope| slope * weight(side)))))
}
