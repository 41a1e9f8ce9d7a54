//! Gives each sum that some metrics need a column, so that resampling only has to add up rows.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use crate::model::Bins;
use crate::protocols::Vocabulary;
use crate::protocols::metric::{Formula, Mark, Scope, Scoped, Unit};
use crate::stats::Estimate;
use crate::stats::bootstrap::{Base, ClusterSums, Resampling, Terms};
use crate::stats::calibration::Levels;
use crate::stats::intervals::{Resampled, Smoothing};
use crate::stats::multinomial::SharedDraws;
use crate::stats::repeats::Influences;
use crate::{Release, Run};

pub struct Sums {
    pub metrics: Vec<Scoped>,
    /// Of each metric.
    formulas: Vec<Placed>,
    columns: Vec<(Scope, Sum, Range<usize>)>,
}

/// Equal functions that are not seen to be equal only cost another column.
#[allow(unpredictable_function_pointer_comparisons)]
#[derive(Clone, PartialEq)]
enum Sum {
    Count,
    Of(fn(&Mark) -> f64),
    CountWhere(fn(&Mark) -> Option<f64>),
    OfWhere(fn(&Mark) -> Option<f64>),
    Hits(Bins),
    /// For each class, its hits, its gold and its answers.
    Classes(Bins),
    /// For each of these levels of confidence, its wrong and its right answers.
    Levels(Arc<[f64]>),
}

type Slopes = fn(Levels) -> Vec<[f64; 2]>;

/// A formula with the columns that it reads.
enum Placed {
    Mean { sum: Range<usize>, count: Range<usize> },
    OfClasses(Range<usize>, fn(&[[f64; 3]]) -> f64),
    OfLevels { columns: Range<usize>, levels: Arc<[f64]>, value: fn(Levels) -> f64, slopes: Slopes },
    Combined(Vec<Placed>, fn(&[f64]) -> f64),
}

impl Sums {
    /// Only the marks of these `runs` may be added.
    pub fn new(release: &Release, metrics: Vec<Scoped>, runs: &[&Run]) -> Self {
        let mut sums = Self { metrics: Vec::new(), formulas: Vec::new(), columns: Vec::new() };
        let formulas = metrics.iter().map(|metric| sums.place(release, runs, metric.scope, metric.formula)).collect();
        Self { metrics, formulas, ..sums }
    }

    fn place(&mut self, release: &Release, runs: &[&Run], scope: Scope, formula: Formula) -> Placed {
        let mut mean =
            |count, sum| Placed::Mean { count: self.columns(scope, count, 1), sum: self.columns(scope, sum, 1) };
        match formula {
            Formula::Mean(term) => mean(Sum::Count, Sum::Of(term)),
            Formula::MeanWhere(term) => mean(Sum::CountWhere(term), Sum::OfWhere(term)),
            Formula::Agreement(bins) => mean(Sum::Count, Sum::Hits(bins)),
            Formula::OfClasses(bins, value) => {
                let classes = Vocabulary::of(release).classes(bins).len();
                Placed::OfClasses(self.columns(scope, Sum::Classes(bins), 3 * classes), value)
            }
            Formula::OfLevels(value, slopes) => {
                let sets = runs.iter().filter_map(|run| run.answers_in(scope.setting));
                let predictions = sets.flat_map(|set| set.predictions.iter().flatten());
                let mut levels = Vec::from_iter(predictions.filter_map(|own| Some(own.confidence? + 0.0)));
                levels.sort_by(f64::total_cmp);
                levels.dedup();
                let levels: Arc<[f64]> = levels.into();
                let columns = self.columns(scope, Sum::Levels(levels.clone()), 2 * levels.len());
                Placed::OfLevels { columns, levels, value, slopes }
            }
            Formula::Combined(parts, value) => {
                let parts = parts(scope).into_iter().map(|(scope, part)| self.place(release, runs, scope, part));
                Placed::Combined(parts.collect(), value)
            }
        }
    }

    /// Metrics that need the same sum share it.
    fn columns(&mut self, scope: Scope, sum: Sum, width: usize) -> Range<usize> {
        if let Some((.., known)) = self.columns.iter().find(|own| own.0 == scope && own.1 == sum) {
            return known.clone();
        }
        let new = self.width()..self.width() + width;
        self.columns.push((scope, sum, new.clone()));
        new
    }

    pub fn width(&self) -> usize {
        self.columns.last().map_or(0, |(.., columns)| columns.end)
    }

    pub fn has_levels(&self) -> bool {
        self.columns.iter().any(|(_, sum, _)| matches!(sum, Sum::Levels(_)))
    }

    /// Among the totals of several runs side by side.
    pub fn of_side<'a>(&self, totals: &'a [f64], side: usize) -> &'a [f64] {
        &totals[side * self.width()..][..self.width()]
    }

    /// What each cluster adds to the metric at this position, for several runs side by side.
    pub fn influences(&self, metric: usize, rows: &ClusterSums, sides: usize) -> Influences {
        let (totals, mut slopes) = (rows.totals(), vec![0.0; sides * self.width()]);
        for (side, slopes) in slopes.chunks_mut(self.width().max(1)).enumerate() {
            self.formulas[metric].add_slopes(self.of_side(&totals, side), 1.0, slopes);
        }
        Influences(rows.weighted_by_run(&slopes, sides))
    }

    /// How much the first metric changes with each sum.
    pub fn slopes(&self, totals: &[f64]) -> Vec<f64> {
        let mut slopes = vec![0.0; self.width()];
        self.formulas[0].add_slopes(totals, 1.0, &mut slopes);
        slopes
    }

    /// Those that any metric reads, each once.
    pub fn scopes(&self) -> Vec<Scope> {
        let mut scopes = Vec::new();
        for (scope, ..) in &self.columns {
            scopes.extend((!scopes.contains(scope)).then_some(*scope));
        }
        scopes
    }

    pub fn add(&self, (scope, mark): &(Scope, Mark), terms: &mut Terms) {
        for (_, sum, columns) in self.columns.iter().filter(|own| own.0 == *scope) {
            let amount = match *sum {
                Sum::Count => 1.0,
                Sum::Of(term) => term(mark),
                Sum::CountWhere(term) => f64::from(term(mark).is_some()),
                Sum::OfWhere(term) => term(mark).unwrap_or(0.0),
                Sum::Hits(bins) => f64::from(mark.is_right(bins)),
                Sum::Classes(bins) => {
                    let [gold, answer] = [Some(mark.gold), mark.answer].map(|side| Some(side?.class(bins)));
                    let classes = [gold.filter(|_| gold == answer), gold, answer].into_iter().enumerate();
                    terms.extend(classes.filter_map(|(part, class)| Some((columns.start + 3 * class? + part, 1.0))));
                    continue;
                }
                Sum::Levels(ref levels) => {
                    terms.extend(mark.confidence.map(|(confidence, is_right)| {
                        let level = levels.partition_point(|&level| level < confidence.get());
                        (columns.start + 2 * level + usize::from(is_right), 1.0)
                    }));
                    continue;
                }
            };
            terms.push((columns.start, amount));
        }
    }

    /// Of each metric.
    pub fn values(&self, totals: &[f64]) -> Vec<f64> {
        self.formulas.iter().map(|formula| formula.value(totals)).collect()
    }

    /// Of each metric, with the clusters that it rests on.
    pub fn estimates(&self, rows: &ClusterSums, plan: Resampling, shared: &SharedDraws) -> Vec<(Estimate, usize)> {
        self.intervals(rows.estimate(plan, Some(shared), &self.bases(), |totals| self.values(totals)), || rows.totals())
    }

    pub fn intervals(&self, resampled: Vec<Resampled>, totals: impl FnOnce() -> Vec<f64>) -> Vec<(Estimate, usize)> {
        let totals = LazyCell::new(totals);
        let estimate = |(resampled, (metric, formula)): (Resampled, (&Scoped, &Placed))| {
            let clusters = resampled.clusters;
            match metric.unit {
                Unit::Share => (resampled.wilson(|| formula.smoothing(&totals)), clusters),
                Unit::Points | Unit::Plain => (resampled.percentiles(metric.unit.bounds()), clusters),
            }
        };
        resampled.into_iter().zip(self.metrics.iter().zip(&self.formulas)).map(estimate).collect()
    }

    /// How much the first metric changes with each sum, around totals that may be as small as half a claim.
    pub fn slopes_of_a_swap(&self, totals: &[f64]) -> Vec<f64> {
        // Less than the mean of two counts can be, so that none falls to zero.
        const STEP: f64 = 0.25;
        let slope = |column| {
            let [above, below] = [STEP, -STEP].map(|step| self.formulas[0].value_with(totals, &[column], step));
            (above - below) / (2.0 * STEP)
        };
        (0..totals.len()).map(slope).collect()
    }

    /// Of each metric.
    pub fn bases(&self) -> Vec<Base> {
        self.formulas.iter().map(Placed::base).collect()
    }
}

impl Placed {
    fn value(&self, totals: &[f64]) -> f64 {
        match self {
            Self::Mean { sum, count } => totals[sum.start] / totals[count.start],
            Self::OfClasses(columns, value) => value(totals[columns.clone()].as_chunks().0),
            Self::OfLevels { columns, levels, value, .. } => {
                value(Levels { levels, counts: totals[columns.clone()].as_chunks().0 })
            }
            Self::Combined(parts, value) => value(&Vec::from_iter(parts.iter().map(|part| part.value(totals)))),
        }
    }

    /// Adds its derivative in each total, times `factor`.
    fn add_slopes(&self, totals: &[f64], factor: f64, all: &mut [f64]) {
        if !self.value(totals).is_finite() {
            return;
        }
        let mut add = |first: usize, slopes: &[f64]| {
            all[first..].iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += factor * slope);
        };
        match self {
            Self::Mean { sum, count } => {
                add(sum.start, &[1.0 / totals[count.start]]);
                add(count.start, &[-self.value(totals) / totals[count.start]]);
            }
            Self::OfClasses(columns, value) => {
                add(columns.start, &derivatives(&totals[columns.clone()], |own| value(own.as_chunks().0)));
            }
            Self::OfLevels { columns, levels, slopes, .. } => {
                add(
                    columns.start,
                    slopes(Levels { levels, counts: totals[columns.clone()].as_chunks().0 }).as_flattened(),
                );
            }
            Self::Combined(parts, value) => {
                let slopes = derivatives(&Vec::from_iter(parts.iter().map(|part| part.value(totals))), value);
                parts.iter().zip(slopes).for_each(|(part, slope)| part.add_slopes(totals, factor * slope, all));
            }
        }
    }

    /// If `amount` were added to these columns.
    fn value_with(&self, totals: &[f64], columns: &[usize], amount: f64) -> f64 {
        let mut totals = totals.to_vec();
        columns.iter().for_each(|&column| totals[column] += amount);
        self.value(&totals)
    }

    /// Resampling never gives a rare class a hit, a miss or a false alarm that it did not have, so one of each is
    /// allowed for in every class that the gold has.
    fn smoothing(&self, totals: &[f64]) -> Smoothing {
        let classes = self.classes().into_iter().filter(|&hits| totals[hits + 1] > 0.0);
        let outcomes =
            Vec::from_iter(classes.flat_map(|hits| [vec![hits, hits + 1, hits + 2], vec![hits + 1], vec![hits + 2]]));
        let value = self.value(totals);
        let effects = outcomes.iter().map(|columns| self.value_with(totals, columns, 1.0) - value);
        Smoothing {
            value: self.value_with(totals, &outcomes.concat(), 1.0),
            variance: effects.map(|effect| effect * effect).sum(),
        }
    }

    /// The first column of each class that it reads.
    fn classes(&self) -> Vec<usize> {
        match self {
            Self::Mean { .. } | Self::OfLevels { .. } => Vec::new(),
            Self::OfClasses(columns, _) => columns.clone().step_by(3).collect(),
            Self::Combined(parts, _) => parts.iter().flat_map(Self::classes).collect(),
        }
    }

    fn base(&self) -> Base {
        match self {
            Self::Mean { count: columns, .. } | Self::OfClasses(columns, _) | Self::OfLevels { columns, .. } => {
                vec![columns.clone()]
            }
            Self::Combined(parts, _) => parts.iter().flat_map(Self::base).collect(),
        }
    }
}

/// By central differences, which are right to about ten digits.
fn derivatives(at: &[f64], function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let mut moved = at.to_vec();
    let derivative = |(position, &own): (usize, &f64)| {
        let step = 1e-5 * own.abs().max(1.0);
        let [above, below, _] = [own + step, own - step, own].map(|value| {
            moved[position] = value;
            function(&moved)
        });
        Some((above - below) / (2.0 * step)).filter(|slope| slope.is_finite()).unwrap_or(0.0)
    };
    at.iter().enumerate().map(derivative).collect()
}
