//! The answers behind a number of a report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cases::{self, Case};
use super::report::EvidenceUse;
use super::{distinct_names, select, synthetic};
use crate::base::phrases::{count, grouped, quoted};
use crate::model::{Answer, Bins, EvidenceScore, Exposure, Mode, Setting};
use crate::protocols::labels::fever;
use crate::protocols::metric::Scoped;
use crate::protocols::{self, Matrix, Vocabulary, evidence};
use crate::{Error, Missing, Release, Result, Run, ScoreOptions};

pub const SEVERAL_VERDICTS: &str = "several_verdicts";

/// Which number is meant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DrillDown {
    /// A run's or a baseline's name.
    pub run: String,
    /// `overall`, `baseline`, `answered_only`, or a slice such as `language=en`.
    pub scope: String,
    pub figure: Figure,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Figure {
    Metric(String),
    /// One of coverage's keys, or [`SEVERAL_VERDICTS`].
    Status(String),
    /// One of the keys of the counts of evidence.
    Evidence(String),
    /// A matrix's name, row and column.
    Confusion(String, usize, usize),
    /// A matrix's name, and the class whose row and column are meant.
    Class(String, usize),
    /// Where the run and this other one disagree.
    Versus(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnswerPage {
    pub title: String,
    pub summary: String,
    pub total: usize,
    /// From 0, and never past the last.
    pub page: usize,
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub id: String,
    /// In the release. Nothing for an id that it lacks.
    pub position: Option<usize>,
    /// The caller fills it in, since scoring holds no texts.
    pub text: String,
    /// Such as `before inf`.
    pub setting: String,
    /// Whether it was asked with fictional names.
    pub is_shifted: bool,
    pub gold: String,
    /// Whether the runs' evidence is scored. The caller then fills in the gold's.
    pub shows_evidence: bool,
    pub gold_evidence: String,
    pub answers: Vec<Given>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub by: String,
    /// What was made of the reply, or why nothing was.
    pub answer: String,
    pub is_right: Option<bool>,
    pub squared_error: Option<f64>,
    pub duplicates: usize,
    pub reply: String,
    pub evidence: String,
    pub evidence_score: Option<f64>,
}

/// An answer, and the one that it is compared with.
type Pair<'a> = (Case<'a>, Option<Case<'a>>);

struct Found<'a> {
    title: String,
    pairs: Vec<Pair<'a>>,
    /// Who gave the answers of each side.
    sides: [String; 2],
    bins: Bins,
}

impl DrillDown {
    /// One page of the answers, the worst first. `options` are those of the report.
    pub fn list(
        &self,
        release: &Release,
        runs: &[Run],
        options: &ScoreOptions,
        (page, per_page): (usize, usize),
    ) -> Result<AnswerPage> {
        let (_, mut claims) = select(release, runs, options)?;
        let (names, baselines) = (distinct_names(runs), Vec::from_iter(synthetic::baselines(release, &claims)));
        let named = |wanted: &str| {
            let own = names.iter().position(|name| name == wanted).filter(|_| self.scope != "baseline");
            let baseline = || baselines.iter().find(|run| run.name == wanted).map(|run| (run, true));
            let gone = || Error::new(format!("there is no run {}", quoted(wanted))).remedy("Add it again.");
            own.map(|at| (&runs[at], false)).or_else(baseline).ok_or_else(gone)
        };
        let (run, is_baseline) = named(&self.run)?;
        let paged = |total: usize| page.min(total.saturating_sub(1) / per_page);
        if self.figure == Figure::Status("unknown_id".to_owned()) {
            let (total, page) = (run.unknown_ids.len(), paged(run.unknown_ids.len()));
            let ids = run.unknown_ids.iter().skip(page * per_page).take(per_page);
            let lines = ids.map(|id| Line { id: id.clone(), ..Line::default() }).collect();
            let summary = format!("{} that the release has no gold for.", count(total, "row"));
            return Ok(AnswerPage { title: format!("{}: unknown ids", self.run), summary, total, page, lines });
        }
        claims.retain(|&claim| self.covers(release, run, claim));
        let skips = options.missing == Missing::Skip || self.scope == "answered_only";
        let definition = protocols::of(release);
        let unknown =
            |key: &str| Error::new(format!("the report has no {}", quoted(key))).remedy("Score the runs again.");
        let matrix = |key: &str| definition.matrices().into_iter().find(|it| it.key == key).ok_or_else(|| unknown(key));
        let owed = cases::owed(release, run, &claims);
        let mut found = match &self.figure {
            Figure::Versus(other) => self.disagreements(release, [run, named(other)?.0], other, &claims, skips),
            Figure::Metric(key) => {
                let metrics = [
                    definition.metrics(run, runs),
                    definition.metrics_of_confidence(run, runs),
                    evidence::metrics(run),
                ]
                .concat();
                let metric = metrics.into_iter().find(|metric| metric.key() == *key).ok_or_else(|| unknown(key))?;
                self.of_metric(release, (run, is_baseline), metric, &claims, skips)
            }
            Figure::Confusion(key, row, column) => {
                self.in_matrix(release, run, &claims, matrix(key)?, *row, Some(*column))
            }
            Figure::Class(key, class) => self.in_matrix(release, run, &claims, matrix(key)?, *class, None),
            Figure::Evidence(key) => {
                let is_counted = |case: &Case| {
                    case.answer.is_some()
                        && EvidenceUse::includes(key, case.prediction.and_then(|reply| reply.evidence))
                };
                self.found(&format!("evidence, {}", key.replace('_', " ")), Bins::Three, owed.filter(is_counted))
            }
            Figure::Status(key) => {
                let is_counted = |case: &Case| match key.as_str() {
                    "expected" => true,
                    SEVERAL_VERDICTS => case.prediction.is_some_and(|own| own.has_other_verdict),
                    "duplicate" => case.prediction.is_some_and(|reply| reply.duplicates > 0),
                    _ => case.status() == key,
                };
                self.found(&key.replace('_', " "), Bins::Three, owed.filter(is_counted))
            }
        };
        let (bins, shows_evidence) = (found.bins, run.evidence_scorer.is_some());
        // The sort that follows is stable, so among equally wrong answers the weakest evidence comes first.
        found.pairs.sort_by(|(one, _), (other, _)| {
            one.evidence_score().unwrap_or(0.0).total_cmp(&other.evidence_score().unwrap_or(0.0))
        });
        found.pairs.sort_by(|one, other| badness(other, bins).total_cmp(&badness(one, bins)));
        let (total, page) = (found.pairs.len(), paged(found.pairs.len()));
        let lines = found
            .pairs
            .iter()
            .skip(page * per_page)
            .take(per_page)
            .map(|pair| found.line(release, pair, shows_evidence));
        let is_whole = ["overall", "baseline"].contains(&self.scope.as_str());
        let scope = if is_whole { String::new() } else { format!(" ({})", self.scope.replace("d_only", "d only")) };
        let threshold = super::evidence_scores::threshold(runs, options)?.filter(|_| shows_evidence);
        let passing = threshold.filter(|_| found.sides[1].is_empty()).map(|threshold| {
            let passes = |(case, _): &&Pair| {
                case.is_right(bins) == Some(true) && case.evidence_score().is_some_and(|score| score > threshold)
            };
            format!(" Right, with evidence above {threshold}: {}.", grouped(found.pairs.iter().filter(passes).count()))
        });
        Ok(AnswerPage {
            title: format!("{}{scope}", found.title),
            summary: found.summary() + &passing.unwrap_or_default(),
            total,
            page,
            lines: lines.collect(),
        })
    }

    fn covers(&self, release: &Release, run: &Run, position: usize) -> bool {
        let (claim, scope) = (&release.claims[position], self.scope.as_str());
        let day_after = |start: &str| scope.strip_prefix(start)?.parse().ok();
        let is_leaked = || {
            let answered = cases::owed(release, run, std::slice::from_ref(&position)).filter(|it| it.answer.is_some());
            answered.filter_map(|case| case.prediction?.evidence).any(Exposure::is_leak)
        };
        match (scope, day_after("up to "), day_after("after ")) {
            ("evidence=with leaks", ..) => is_leaked(),
            ("evidence=without leaks", ..) => !is_leaked(),
            (_, Some(day), _) => claim.date.is_some_and(|date| date <= day),
            (_, _, Some(day)) => claim.date.is_some_and(|date| date > day),
            // A field's name may hold a `=` too.
            _ if scope.contains('=') => {
                scope.match_indices('=').any(|(at, _)| release.has_value(claim, &scope[..at], &scope[at + 1..]))
            }
            _ => true,
        }
    }

    fn found<'a>(&self, what: &str, bins: Bins, cases: impl Iterator<Item = Case<'a>>) -> Found<'a> {
        let (title, sides) = (format!("{}: {what}", self.run), [self.run.clone(), String::new()]);
        Found { title, pairs: cases.map(|case| (case, None)).collect(), sides, bins }
    }

    /// The answers in a cell, or without a column those in a class's row and column.
    fn in_matrix<'a>(
        &self,
        release: &'a Release,
        run: &'a Run,
        claims: &'a [usize],
        matrix: Matrix,
        row: usize,
        column: Option<usize>,
    ) -> Found<'a> {
        let (bins, labels) = (matrix.bins, Vocabulary::of(release).classes(matrix.bins));
        let name = |class: usize| labels.get(class).copied().unwrap_or("nothing");
        let what = match column {
            Some(column) => format!("gold {}, answered {}", name(row), name(column)),
            None => format!("gold or answered {}", name(row)),
        };
        let is_counted = |case: &Case| match (case.classes(bins), column) {
            ([gold, answer], Some(column)) => gold == Some(row) && answer.unwrap_or(labels.len()) == column,
            (classes, None) => classes.contains(&Some(row)),
        };
        let originals = cases::scored(release, run, claims).filter(|case| case.setting == matrix.scope.setting);
        self.found(&format!("{what} ({})", matrix.name), bins, originals.filter(is_counted))
    }

    fn of_metric<'a>(
        &self,
        release: &'a Release,
        (run, is_baseline): (&'a Run, bool),
        metric: Scoped,
        claims: &'a [usize],
        skips: bool,
    ) -> Found<'a> {
        let reads = metric.formula.reads(metric.scope);
        let (name, bins) = (metric.name(), reads[0].1);
        let is_of_sentences =
            [&evidence::PRECISION, &evidence::RECALL, &evidence::F1].iter().any(|own| own.whole() == metric);
        let is_of_scores =
            [&evidence::GATED_ACCURACY, &evidence::EVIDENCE_SCORE].iter().any(|own| own.whole() == metric);
        let is_left_out = |case: &Case| {
            is_of_sentences && release.claims[case.claim].gold.class_name(&release.labels) == fever::UNVERIFIABLE
                || is_of_scores && case.prediction.and_then(|own| own.evidence_score()) == Some(EvidenceScore::Unknown)
        };
        let counts = |case: &Case| (!skips || case.answer.is_some()) && !is_left_out(case);
        if let Some(property) = metric.scope.property {
            return self.found(&name, bins, cases::rated(release, run, claims, property, is_baseline).filter(counts));
        }
        let is_read = |case: &Case| {
            reads.iter().any(|(scope, _)| Setting { variant: case.setting.variant, ..scope.setting } == case.setting)
        };
        let all = cases::scored(release, run, claims).filter(|case| is_read(case) && counts(case));
        let (originals, shifted): (Vec<Case>, Vec<Case>) = all.partition(is_original);
        if !reads.iter().any(|(scope, _)| scope.setting.is_shifted()) {
            return self.found(&name, bins, originals.into_iter());
        }
        let mut pairs = paired(originals, shifted);
        pairs.retain(|(one, other)| one.answer.is_some() && other.is_some_and(|other| other.answer.is_some()));
        let sides = ["Real names", "Fictional names"].map(str::to_owned);
        Found { title: format!("{}: {name}", self.run), pairs, sides, bins }
    }

    /// In three classes, on the original claims, and in the settings that both runs have.
    fn disagreements<'a>(
        &self,
        release: &'a Release,
        runs: [&'a Run; 2],
        other: &str,
        claims: &'a [usize],
        skips: bool,
    ) -> Found<'a> {
        let [ours, theirs] = runs.map(|run| cases::scored(release, run, claims).filter(is_original).collect());
        let mut pairs = paired(ours, theirs);
        pairs.retain(|(one, other)| {
            let [one, other] = [Some(*one), *other].map(|case| case?.classes(Bins::Three)[1]);
            one != other && (!skips || one.and(other).is_some())
        });
        let title = format!("Where {} and {other} disagree", self.run);
        Found { title, pairs, sides: [self.run.clone(), other.to_owned()], bins: Bins::Three }
    }
}

/// Those of the same claim, window and mode.
fn paired<'a>(ones: Vec<Case<'a>>, others: Vec<Case<'a>>) -> Vec<Pair<'a>> {
    let key = |case: &Case| (case.claim, case.setting.window, case.setting.mode);
    let others: BTreeMap<_, Case> = others.into_iter().map(|case| (key(&case), case)).collect();
    ones.into_iter().filter_map(|one| Some((one, Some(*others.get(&key(&one))?)))).collect()
}

fn is_original(case: &Case) -> bool {
    !case.setting.is_shifted()
}

/// How wrong an answer is, or how far two lie apart.
fn badness((one, other): &Pair, bins: Bins) -> f64 {
    let of = |case: &Case| case.squared_error().unwrap_or(f64::from(case.is_right(bins) == Some(false)));
    match other {
        Some(other) => f64::from(one.answer != other.answer) + (of(one) - of(other)).abs(),
        None => of(one),
    }
}

impl Found<'_> {
    fn summary(&self) -> String {
        let is_right = |case: &Case| case.is_right(self.bins) == Some(true);
        let ours = grouped(self.pairs.iter().filter(|(case, _)| is_right(case)).count());
        if self.sides[1].is_empty() {
            let answers = count(self.pairs.len(), "answer");
            let is_judged = self.pairs.iter().any(|(case, _)| case.gold.is_some());
            return if is_judged {
                format!("{answers}, {ours} in the right class. The worst come first.")
            } else {
                format!("{answers}.")
            };
        }
        let theirs = grouped(self.pairs.iter().filter(|(_, case)| case.as_ref().is_some_and(is_right)).count());
        let [one, other] = &self.sides;
        let differing =
            self.pairs.iter().filter(|(one, other)| other.is_some_and(|it| it.answer != one.answer)).count();
        let among =
            if differing < self.pairs.len() { format!(" of {}", grouped(self.pairs.len())) } else { String::new() };
        format!(
            "The answers differ in {}{among} cases. {one} has {ours} right, and {other} has {theirs}.",
            grouped(differing)
        )
    }

    fn line(&self, release: &Release, (case, other): &Pair, shows_evidence: bool) -> Line {
        let claim = &release.claims[case.claim];
        let words = |answer: Answer| match answer {
            Answer::Label(label) => release.labels[usize::from(label)].clone(),
            Answer::Number(score) | Answer::Class(score) => {
                format!("{:.2} {}", score.get(), self.bins.labels()[score.bin(self.bins)])
            }
        };
        let in_both_modes = || {
            let of_mode = |mode: Mode| {
                let label = claim.gold.labels_in(Setting { mode: Some(mode), ..case.setting }).next()?;
                Some(format!("{} {}", mode.key().to_uppercase(), words(Answer::Label(label))))
            };
            Vec::from_iter(Mode::ALL.into_iter().filter_map(of_mode)).join(", ")
        };
        let given = |(case, by): (&Case, &String)| Given {
            by: by.clone(),
            answer: match (case.answer, case.status()) {
                (Some(answer), _) => words(answer),
                (None, "answered") => "No answer: not rated".to_owned(),
                (None, status) => format!("No answer: {status}"),
            },
            is_right: case.is_right(self.bins),
            squared_error: case.squared_error(),
            duplicates: case.prediction.map_or(0, |reply| reply.duplicates),
            reply: case.prediction.map(|reply| reply.text.to_string()).unwrap_or_default(),
            evidence: case.prediction.filter(|_| shows_evidence).map_or("", |own| own.evidence_text()).to_owned(),
            evidence_score: case.evidence_score(),
        };
        let setting = Setting { variant: case.setting.variant.filter(|_| !is_original(case)), ..case.setting };
        Line {
            id: claim.id.clone(),
            position: Some(case.claim),
            text: String::new(),
            is_shifted: !is_original(case),
            setting: case.medium.map_or_else(|| setting.describe(), str::to_owned),
            gold: case.gold.map_or_else(in_both_modes, words),
            shows_evidence,
            gold_evidence: String::new(),
            answers: [case].into_iter().chain(other).zip(&self.sides).map(given).collect(),
        }
    }
}
