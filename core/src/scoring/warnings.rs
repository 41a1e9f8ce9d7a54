//! Warnings about numbers that are computed rightly but could mislead.

use super::report::{Options, RunResult, Slice};
use super::{EvidenceUse, Missing, Rise};
use crate::base::phrases::{count, grouped, some_of};
use crate::protocols::Definition;
use crate::stats::FEW_CLUSTERS;

/// With fewer, the ends of a 95% interval are little more than the lowest and the highest resample.
const FEW_RESAMPLES: u32 = 100;

/// `clusters` holds those that each of the run's metrics rests on.
pub fn about(run: &RunResult, definition: &dyn Definition, options: &Options, clusters: &[usize]) -> Vec<String> {
    let mut warnings = unanswered(run, options.missing);
    warnings.extend(quarters_not_run(run));
    warnings.extend(definition.warning(&run.metrics));
    if options.resamples > 0 {
        warnings.extend(intervals(run, options.resamples, clusters));
    }
    if let Some(cutoff) = &run.cutoff {
        let undated = options.claims - cutoff.before.claims - cutoff.after.claims;
        if undated > 0 {
            warnings.push(format!("The split at the cutoff leaves out {} without a date.", count(undated, "claim")));
        }
        let empty = [&cutoff.before, &cutoff.after].into_iter().filter(|side| side.claims == 0);
        warnings
            .extend(empty.map(|side| format!("No claim is dated {}, so the sides cannot be compared.", side.value)));
    }
    warnings
}

fn unanswered(run: &RunResult, missing: Missing) -> Vec<String> {
    let mut warnings = Vec::new();
    let unanswered = run.coverage.expected - run.coverage.answered;
    if run.coverage.answered == 0 {
        warnings.push("It answers none of the selected claims.".to_owned());
    } else if unanswered > 0 && missing == Missing::Skip {
        let left_out = count(unanswered, "expected answer");
        warnings.push(format!("The metrics leave out {left_out}, so compare only runs that skip the same ones."));
    }
    let fate =
        if missing == Missing::Skip { "are left out" } else { "count as wrong, and as the answer 0 in MSE and MAE" };
    for (property, ratings) in run.property_coverage.0.iter().filter(|(_, own)| own.answered < own.expected) {
        let (answered, expected) = (grouped(ratings.answered), count(ratings.expected, "gold rating"));
        warnings.push(format!("It gives {property} for {answered} of {expected}. The others {fate}."));
    }
    warnings
}

/// A run on some quarters, scored on all, would pass for a very weak one.
fn quarters_not_run(run: &RunResult) -> Option<String> {
    let quarters = &run.over_time.as_ref()?.quarters;
    let (absent, present): (Vec<&Slice>, Vec<&Slice>) =
        quarters.iter().partition(|own| own.coverage.missing == own.coverage.expected);
    let claims: usize = absent.iter().map(|own| own.claims).sum();
    let present: Vec<&str> = present.iter().map(|own| own.value.as_str()).collect();
    (claims >= FEW_CLUSTERS && !present.is_empty()).then(|| {
        let (absent, all, present) = (absent.len(), quarters.len(), present.join(","));
        format!("It has no row for {absent} of {all} quarters. If it was not run on them, filter by quarter={present}.")
    })
}

fn intervals(run: &RunResult, resamples: u32, clusters: &[usize]) -> Vec<String> {
    let mut warnings = Vec::new();
    if resamples < FEW_RESAMPLES {
        let resamples = count(resamples as usize, "resample");
        warnings.push(format!("With only {resamples}, intervals and p-values are unreliable. The default is 2,000."));
    }
    let differences = run.cutoff.iter().flat_map(|cutoff| &cutoff.difference.0).map(|own| (own, " at the cutoff"));
    let lacking = run.metrics.0.iter().map(|own| (own, "")).chain(differences);
    let lacking = lacking.filter(|((_, own), _)| own.value.is_some() && own.low.is_none());
    let lacking = Vec::from_iter(lacking.map(|((metric, _), place)| metric.key() + place));
    if !lacking.is_empty() && resamples > 1 && clusters.iter().any(|&clusters| clusters > 1) {
        warnings.push(format!(
            "There is no interval for {}: the claims form one cluster, or every cluster \
             scores the same.",
            some_of(&lacking, 8)
        ));
    }
    match clusters.iter().copied().max().unwrap_or(0) {
        0 | 1 => warnings.push("There are no intervals: they need at least two clusters of claims.".to_owned()),
        most @ 2..FEW_CLUSTERS => warnings
            .push(format!("With only {most} clusters (under {FEW_CLUSTERS}), the intervals are likely too narrow.")),
        _ => {
            let metrics = run.metrics.0.iter().zip(clusters);
            let thin = metrics.filter(|((_, own), clusters)| own.low.is_some() && **clusters < FEW_CLUSTERS);
            let slices =
                run.slices.0.iter().flat_map(|(field, slices)| slices.iter().map(move |own| (field.as_str(), own)));
            let quarters = run.over_time.iter().flat_map(|curve| &curve.quarters).map(|own| ("quarter", own));
            let sides = run.cutoff.iter().flat_map(|cutoff| [&cutoff.before, &cutoff.after]);
            let sides = sides.chain(run.evidence.iter().flat_map(|used| [&used.without_leaks, &used.with_leaks]));
            let mut parts: Vec<String> = thin.map(|((metric, _), _)| metric.key()).collect();
            parts.extend(sides.filter(|side| is_thin(side)).map(|side| side.value.clone()));
            let slices = slices.chain(quarters.filter(|_| run.slices.get("quarter").is_none()));
            parts.extend(slices.filter(|(_, own)| is_thin(own)).map(|(field, own)| format!("{field}={}", own.value)));
            if !parts.is_empty() {
                let parts = some_of(&parts, 8);
                warnings.push(format!(
                    "Some intervals rest on under {FEW_CLUSTERS} clusters and are likely too narrow: {parts}."
                ));
            }
        }
    }
    warnings
}

fn is_thin(slice: &Slice) -> bool {
    slice.clusters < FEW_CLUSTERS && slice.metrics.0.iter().any(|(_, estimate)| estimate.low.is_some())
}

pub fn of_leaks(used: &EvidenceUse) -> Option<String> {
    (used.leaked > 0).then(|| {
        format!(
            "{} of {} drew on evidence from after the claim ({}) or from a fact-checker ({}). Compare its score \
                 without them.",
            grouped(used.leaked),
            count(used.answers, "answer"),
            grouped(used.after_claim),
            grouped(used.fact_checker)
        )
    })
}

pub fn of_rise(rise: &Rise) -> String {
    let names = |rises_too| {
        let fitting = rise.others.iter().filter(|other| other.rises_too == rises_too);
        Some(fitting.map(|other| &other.name).collect::<Vec<_>>()).filter(|names| !names.is_empty())
    };
    let others = match [true, false].map(|rises_too| names(rises_too).map(|names| some_of(names, 5))) {
        [None, None] => "To tell which, also score a model with a different cutoff.".to_owned(),
        [None, Some(not)] => format!("It does not rise in {not}, which points to this run's own cutoff."),
        [Some(too), None] => {
            format!("It also rises in {too}, which points to harder claims or a shared cutoff.")
        }
        [Some(too), Some(not)] => format!("It also rises in {too} but not in {not}, which suggests a shared cutoff."),
    };
    format!(
        "Its error rises after {}, as it would if the model had trained on the earlier claims. A change in the \
         claims' difficulty looks the same. {others}",
        rise.date
    )
}

/// `answered` is the share of the claims that the run answered on each side.
pub fn of_gaps_at_rise(answered: [f64; 2]) -> Option<String> {
    let [before, after] = answered.map(|share| share * 100.0);
    ((before - after).abs() >= 5.0).then(|| {
        format!(
            "It answers {after:.0}% of the later claims, against {before:.0}% of the earlier. If unanswered claims \
             count, they alone may explain the rise in its error."
        )
    })
}
