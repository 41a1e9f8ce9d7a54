//! A confusion matrix, and each class's precision, recall and F1.

use super::Missing;
use super::marks::Marked;
use super::report::{ClassResult, Confusion};
use super::scorer::Scorer;
use crate::protocols::metric::Mark;
use crate::protocols::{Matrix, Vocabulary};
use crate::stats::bootstrap::{ClusterSums, Terms};
use crate::stats::intervals::clustered_wilson;
use crate::stats::share;

/// Nothing if the run has no answer in the matrix's scope.
pub fn of(scorer: &Scorer, marked: &Marked, Matrix { key, name, scope, bins }: Matrix) -> Option<(String, Confusion)> {
    let labels = Vec::from_iter(Vocabulary::of(scorer.release).classes(bins).into_iter().map(str::to_owned));
    let (classes, missing) = (labels.len(), scorer.options.missing);
    let mut matrix = vec![vec![0; classes + 1]; classes];
    for (marks, claims) in marked.kinds() {
        for (_, Mark { gold, answer, .. }) in marks.iter().filter(|(own, _)| *own == scope) {
            matrix[gold.class(bins)][answer.map_or(classes, |answer| answer.class(bins))] += claims;
        }
    }
    matrix.iter().flatten().find(|&&cell| cell > 0)?;
    // For each class, its hits, misses and false alarms.
    let add = |claim, terms: &mut Terms| {
        for (_, mark) in marked.marks(claim, missing).filter(|(own, _)| *own == scope) {
            let (gold, answer) = (mark.gold.class(bins), mark.answer.map(|answer| answer.class(bins)));
            terms.push((3 * gold + usize::from(answer != Some(gold)), 1.0));
            terms.extend(answer.filter(|&answer| answer != gold).map(|answer| (3 * answer + 2, 1.0)));
        }
    };
    let kind = |claim, kinds: &mut Vec<u32>| kinds.push(marked.kind(claim));
    let rows = (scorer.plan.resamples > 0).then(|| ClusterSums::new(&scorer.clusters, 3 * classes, kind, add));
    let counted_columns = classes + usize::from(missing == Missing::Penalize);
    let per_class = labels.iter().enumerate().map(|(class, label)| {
        let support: usize = matrix[class][..counted_columns].iter().sum();
        let (hits, answers) = (matrix[class][class] as f64, matrix.iter().map(|row| row[class]).sum::<usize>() as f64);
        let outcomes = rows.as_ref().map(|rows| rows.columns::<3>(3 * class)).unwrap_or_default();
        let interval = |errors: fn([f64; 3]) -> f64| {
            let ends =
                clustered_wilson(outcomes.iter().map(|&(own, clusters)| (own[0], own[0] + errors(own), clusters)));
            [0, 1].map(|end| ends.map(|ends| ends[end]))
        };
        let ([precision_low, precision_high], [recall_low, recall_high]) =
            (interval(|own| own[2]), interval(|own| own[1]));
        // F1 rises with the share of hits among hits and both errors.
        let [f1_low, f1_high] = interval(|own| own[1] + own[2]).map(|end| end.map(|it| 2.0 * it / (1.0 + it)));
        ClassResult {
            label: label.clone(),
            precision: share(hits, answers),
            recall: share(hits, support as f64),
            f1: share(2.0 * hits, answers + support as f64),
            support,
            precision_low,
            precision_high,
            recall_low,
            recall_high,
            f1_low,
            f1_high,
        }
    });
    let per_class = per_class.collect();
    Some((key, Confusion { name, labels, matrix, per_class }))
}
