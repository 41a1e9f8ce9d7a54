//! Differences: between two runs, and between the claims on either side of a run's cutoff.

use chrono::NaiveDate;

use super::bootstrap::{Base, ClusterSums, Estimate, Terms, holm};
use super::measure::{Measure, Subject};
use super::scorer::Scorer;
use crate::Run;
use crate::report::{Comparison, Cutoff, Keyed};

/// One side of a difference.
struct Side<'a> {
    measure: &'a dyn Measure,
    includes: &'a dyn Fn(usize) -> bool,
    /// How many of the measure's sums are needed.
    columns: usize,
}

/// The first side minus the second. Their sums share a row, so both see the same resamples.
fn differences(scorer: &Scorer, sides: [Side; 2], metrics: usize) -> Vec<(Estimate, usize)> {
    let offset = sides[0].measure.width();
    let sums = ClusterSums::new(&scorer.clusters, offset + sides[1].measure.width(), |claim, terms| {
        for (side, start) in sides.iter().zip([0, offset]).filter(|(side, _)| (side.includes)(claim)) {
            let mut own = Terms::new();
            side.measure.add(claim, &mut own);
            terms.extend(
                own.into_iter()
                    .filter(|(column, _)| *column < side.columns)
                    .map(|(column, amount)| (start + column, amount)),
            );
        }
    });
    let joined = |(first, second): (Base, Base)| {
        first.into_iter().chain(second.into_iter().map(|own| offset + own.start..offset + own.end)).collect()
    };
    let bases = sides[0].measure.bases().into_iter().zip(sides[1].measure.bases()).take(metrics).map(joined);
    sums.estimate(scorer.plan, &bases.collect::<Vec<Base>>(), |totals| {
        let (first, second) = (sides[0].measure.values(&totals[..offset]), sides[1].measure.values(&totals[offset..]));
        first.into_iter().zip(second).take(metrics).map(|(first, second)| first - second).collect()
    })
}

pub fn comparisons(scorer: &Scorer, runs: &[Run], names: &[String]) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for (a, b) in (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| (a, b))) {
        let measures = [(a, b), (b, a)]
            .map(|(own, other)| Subject { partner: Some(&runs[other]), ..scorer.subject(&runs[own]) }.measure());
        let sides = measures.each_ref().map(|measure| Side {
            measure: &**measure,
            includes: &|_| true,
            columns: measure.primary_width(),
        });
        let (difference, clusters) = differences(scorer, sides, 1)[0];
        comparisons.push(Comparison {
            a: names[a].clone(),
            b: names[b].clone(),
            metric: measures[0].keys().swap_remove(0),
            difference: difference.value,
            low: difference.low,
            high: difference.high,
            p: None,
            p_uncorrected: difference.p_value(),
            clusters,
        });
    }
    let corrected = holm(&comparisons.iter().map(|comparison| comparison.p_uncorrected).collect::<Vec<_>>());
    comparisons.into_iter().zip(corrected).map(|(comparison, p)| Comparison { p, ..comparison }).collect()
}

pub fn cutoff(scorer: &Scorer, run: &Run, day: NaiveDate) -> Cutoff {
    let date = |claim: usize| scorer.release.claims[claim].date;
    let is_before = |claim| date(claim).is_some_and(|date| date <= day);
    let is_after = |claim| date(claim).is_some_and(|date| date > day);
    let measure = scorer.subject(run).measure();
    let slice = |name: &str, includes: &dyn Fn(usize) -> bool| {
        let claims: Vec<usize> = scorer.claims.iter().copied().filter(|&claim| includes(claim)).collect();
        scorer.slice(run, &*measure, format!("{name} {day}"), &claims, scorer.plan)
    };
    let (before, after) = (slice("up to", &is_before), slice("after", &is_after));
    let side = |includes| Side { measure: &*measure, includes, columns: measure.width() };
    let estimates = differences(scorer, [side(&is_after), side(&is_before)], usize::MAX);
    let difference = measure.keys().into_iter().zip(estimates).map(|(key, (estimate, _))| (key, estimate));
    Cutoff { date: day, difference: Keyed(difference.collect()), before, after }
}
