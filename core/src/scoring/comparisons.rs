//! Paired tests between runs and between systems, and what each could have detected.

use std::collections::BTreeMap;

use super::Missing;
use super::contrasts::{differences, on_all_sides, side_by_side};
use super::marks::Marked;
use super::report::Comparison;
use super::scorer::Scorer;
use super::sums::Sums;
use crate::base::progress;
use crate::protocols::metric::{Direction, Mark, Scope, Scoped};
use crate::stats::bootstrap::ClusterSums;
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
    done: BTreeMap<(String, [Vec<usize>; 2]), Test>,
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
        let mut tests = Vec::new();
        for pair in pairs {
            let runs = pair.map(|side| sides[side].1);
            let test = self.done.entry((metric.key(), runs.map(<[usize]>::to_vec))).or_insert_with(|| {
                let marked = Vec::from_iter(runs.concat().into_iter().map(|run| &self.runs[run]));
                let test = test(self.scorer, metric, &marked, runs[0].len());
                progress::advance();
                test
            });
            tests.push(test.clone());
            if progress::check().is_err() {
                break;
            }
        }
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

/// The mean of the first `split` runs against that of the others. Under `skip`, on what both sides have answered.
fn test(scorer: &Scorer, metric: Scoped, runs: &[&Marked], split: usize) -> Test {
    if !runs.iter().all(|run| run.metrics().any(|own| own == metric)) {
        let difference = Estimate::without_interval(None);
        return Test { values: [f64::NAN; 2], difference, p: None, clusters: 0, power: None };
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
    if estimate.value.is_none() || clusters < 2 || scorer.plan.resamples == 0 {
        return Test { values, difference: estimate, p: None, clusters, power: None };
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
    // With few differences the interval is too sure, and the exact test overrules it.
    if p >= SIGNIFICANCE_LEVEL {
        (estimate.low, estimate.high) = (estimate.low.map(|low| low.min(0.0)), estimate.high.map(|high| high.max(0.0)));
    }
    let differing = || swaps.iter().flatten().filter(|(change, _)| *change != 0.0);
    let clusters_that_differ = differing().map(|&(_, clusters)| clusters as f64).sum::<f64>();
    let sizes = differing().map(|&(change, clusters)| change.abs() * clusters as f64).sum::<f64>();
    let floor = FEWEST_DIFFERING * sizes / clusters_that_differ.max(1.0);
    let power = (floor > 0.0 || !uncertainty.is_zero()).then_some(Power { uncertainty, floor });
    Test { values, difference: estimate, p: Some(p), clusters, power }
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
