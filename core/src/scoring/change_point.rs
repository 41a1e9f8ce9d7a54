//! Looks in each run for a rise in error, and compares the other runs at the day that it finds.

use super::marks::Marked;
use super::scorer::Scorer;
use super::{ChangePoint, OtherRun, Rise};
use crate::base::dates::Quarter;
use crate::base::parallel;
use crate::stats::change_point::{Curve, Split};

/// Rises that lie further apart have no common cause, however uncertain their days.
const MOST_DAYS_APART: u64 = 365;

/// Nothing unless the claims span quarters.
fn curve(scorer: &Scorer, run: &Marked) -> Option<Curve> {
    let values = (scorer.plan.resamples > 0).then(|| scorer.dated_values(run))?;
    let spans_quarters = Quarter::of(values.first()?.0) != Quarter::of(values.last()?.0);
    spans_quarters.then(|| Curve::new(&values, scorer.primary.direction.loss(1.0)))?
}

fn search(scorer: &Scorer, curve: &Curve) -> ChangePoint {
    let (p, split) = curve.search(scorer.plan.seed);
    let rise = split.and_then(|Split { date, earliest, latest }| {
        let [before, after] = curve.sides(date, u64::MAX)?;
        Some(Rise { date, earliest, latest, before, after, others: Vec::new() })
    });
    ChangePoint { metric: scorer.primary, found: rise.is_some(), p, rise }
}

/// For each run, its search and how the other runs fare at the day that it found.
pub fn of_runs(scorer: &Scorer, runs: &[Marked], names: &[String]) -> Vec<Option<ChangePoint>> {
    let curves = parallel::map(runs, |run| curve(scorer, run));
    let alone = parallel::map(&curves, |curve| Some(search(scorer, curve.as_ref()?)));
    let mut compared = alone.clone();
    for (own, point) in compared.iter_mut().enumerate() {
        let Some(rise) = point.as_mut().and_then(|point| point.rise.as_mut()) else { continue };
        let compare = |other: usize| {
            let curve = curves[other].as_ref()?;
            let [before, after] = curve.sides(rise.date, u64::MAX)?;
            // A run that rises a year later is worse after this day too. One without a clear rise may just be noisier.
            let rises_too = match &alone[other].as_ref()?.rise {
                Some(its) => {
                    its.earliest <= rise.latest
                        && rise.earliest <= its.latest
                        && (its.date - rise.date).num_days().unsigned_abs() < MOST_DAYS_APART
                }
                None => [Some([before, after]), curve.sides(rise.date, MOST_DAYS_APART)].iter().all(|sides| {
                    sides.is_some_and(|[before, after]| (after - before) / (rise.after - rise.before) >= 0.5)
                }),
            };
            Some(OtherRun { name: names[other].clone(), before, after, rises_too })
        };
        rise.others = (0..runs.len()).filter(|&other| other != own).filter_map(compare).collect();
    }
    compared
}
