//! The sums of several runs, or of two sets of claims, side by side: for differences, and for means over repeats.

use chrono::NaiveDate;

use super::marks::Marked;
use super::report::Cutoff;
use super::scorer::{Part, Scorer};
use super::sums::Sums;
use crate::base::lists::Clusters;
use crate::protocols::metric::{Metrics, Scoped};
use crate::stats::Estimate;
use crate::stats::bootstrap::{Base, ClusterSums, Terms};
use crate::stats::intervals::Resampled;

/// Each cluster's sums on all sides, in one row, so that all see the same resamples. `kind` and `add` are given a side
/// and a claim.
pub fn side_by_side(
    clusters: &Clusters,
    sums: &Sums,
    sides: usize,
    kind: impl Fn(usize, usize) -> u32,
    add: impl Fn(usize, usize, &mut Terms),
) -> ClusterSums {
    let kinds = |claim, kinds: &mut Vec<u32>| kinds.extend((0..sides).map(|side| kind(side, claim)));
    ClusterSums::new(clusters, sides * sums.width(), kinds, |claim, terms| {
        for side in 0..sides {
            let of_earlier = terms.len();
            add(side, claim, terms);
            terms[of_earlier..].iter_mut().for_each(|(column, _)| *column += side * sums.width());
        }
    })
}

/// Each metric on the first side minus that on the second, with the clusters that it rests on.
pub fn differences(scorer: &Scorer, sums: &Sums, rows: &ClusterSums) -> Vec<(Estimate, usize)> {
    let offset = sums.width();
    let bases = Vec::from_iter(sums.bases().iter().map(|base| on_all_sides(base, offset, 2)));
    let resampled = rows.estimate(scorer.plan, Some(&scorer.draws), &bases, |totals| {
        let (first, second) = (sums.values(&totals[..offset]), sums.values(&totals[offset..]));
        first.into_iter().zip(second).map(|(first, second)| first - second).collect()
    });
    let estimate = |(resampled, metric): (Resampled, &Scoped)| {
        let (bounds, clusters) = (metric.unit.bounds().map(|[low, high]| [low - high, high - low]), resampled.clusters);
        (resampled.percentiles(bounds), clusters)
    };
    resampled.into_iter().zip(&sums.metrics).map(estimate).collect()
}

pub fn on_all_sides(base: &Base, width: usize, sides: usize) -> Base {
    let on_side = |side: usize| base.iter().map(move |own| side * width + own.start..side * width + own.end);
    (0..sides).flat_map(on_side).collect()
}

/// The claims up to and including a day, and those after it.
pub fn around(scorer: &Scorer, day: NaiveDate) -> [Part; 2] {
    [("up to", false), ("after", true)].map(|(name, is_after)| {
        let claims = scorer.claims.iter().copied().filter(|&claim| lies_after(scorer, claim, day) == Some(is_after));
        scorer.part(format!("{name} {day}"), claims.collect())
    })
}

fn lies_after(scorer: &Scorer, claim: usize, day: NaiveDate) -> Option<bool> {
    Some(scorer.release.claims[claim].date? > day)
}

/// Two sides for each run: its claims after the day, and then those up to it.
pub fn split_at(scorer: &Scorer, sums: &Sums, runs: &[&Marked], day: NaiveDate) -> ClusterSums {
    let is_on = |side: usize, claim| lies_after(scorer, claim, day) == Some(side.is_multiple_of(2));
    let kind = |side: usize, claim| if is_on(side, claim) { runs[side / 2].kind(claim) } else { u32::MAX };
    side_by_side(&scorer.clusters, sums, 2 * runs.len(), kind, |side, claim, terms| {
        if is_on(side, claim) {
            runs[side / 2].marks(claim, scorer.options.missing).for_each(|mark| sums.add(mark, terms));
        }
    })
}

pub fn cutoff(scorer: &Scorer, marked: &Marked, day: NaiveDate) -> Cutoff {
    let [before, after] = around(scorer, day).map(|part| scorer.slice(marked, &part, scorer.plan));
    let difference = marked.sums.iter().flat_map(|sums| {
        let estimates = differences(scorer, sums, &split_at(scorer, sums, &[marked], day));
        sums.metrics.iter().zip(estimates).map(|(&metric, (estimate, _))| (metric, estimate))
    });
    Cutoff { date: day, difference: Metrics(difference.collect()), before, after }
}
