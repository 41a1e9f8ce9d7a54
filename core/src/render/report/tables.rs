//! A report's tables.

use super::contamination::{change_points, evidence, without_leaks};
use super::windows::behaviour;
use crate::base::phrases::{count, grouped, some_of};
use crate::model::Coverage;
use crate::protocols::metric::{Metrics, Scope, Scoped};
use crate::protocols::{self, AnswerKind};
use crate::render::{Cell, Document, Table, Tone, metrics};
use crate::scoring::drill_down::{Figure, SEVERAL_VERDICTS};
use crate::scoring::{Comparison, Confusion, Missing, Report, RunResult, Slice};
use crate::stats::{Estimate, FEW_CLUSTERS};

pub fn all(report: &Report) -> Vec<Table> {
    let Report { options, runs, .. } = report;
    let mut tables =
        [coverage, metrics, answered_only, properties, behaviour, comparisons].map(|table| table(report)).to_vec();
    let fields = runs.first().map_or(&[][..], |run| &run.slices.0);
    tables.extend(fields.iter().map(|(field, _)| slices(report, field)));
    tables.extend(runs.iter().filter_map(cutoff));
    tables.extend([change_points, evidence, without_leaks].map(|table| table(report)));
    tables.push(quarters(report));
    tables.extend(runs.iter().flat_map(|run| {
        run.confusion.0.iter().map(|(key, matrix)| confusion(&run.name, key, matrix, options.missing))
    }));
    tables
}

pub fn without_tables(report @ Report { release, options, runs, .. }: &Report) -> Document {
    let mut facts = vec![release.labels_from.statement.clone()];
    let mut claims = count(release.claims, "claim");
    if !options.filter.is_empty() {
        claims = format!("{} of {claims}", grouped(options.claims));
        facts.push(format!("Filtered to {}: {}.", count(options.claims, "claim"), options.filter.join(", ")));
    }
    let of_runs = runs.iter().flat_map(|run| {
        let own = run.warnings.iter().filter(|warning| !release.notices.contains(warning));
        own.map(|warning| format!("{}: {warning}", run.name))
    });
    Document {
        title: format!("{} ({}, {claims})", release.id, release.protocol.key()),
        subject: report.subject(),
        facts,
        warnings: release.warnings().into_iter().chain(of_runs).collect(),
        columns_used: runs.iter().flat_map(columns_used).collect(),
        signatures: runs.iter().map(|run| format!("{}: {}", run.name, run.signature)).collect(),
        ..Document::default()
    }
}

fn columns_used(run: &RunResult) -> impl Iterator<Item = String> {
    run.columns.iter().map(|used| {
        let setting =
            if used.setting.is_empty() { String::new() } else { format!(", as {} by its name", used.setting) };
        let (id, answers) = (some_of([&used.id], 1), some_of(&used.answers, 12));
        format!("{}: {}, ids from {id}, answers from {answers}{setting}", run.name, used.file)
    })
}

fn answer_kind(report: &Report) -> AnswerKind {
    protocols::named(report.release.protocol).features().answers
}

pub fn coverage(report: &Report) -> Table {
    let header =
        ["Run", "Expected", "Answered", "Missing", "Failed", "Truncated", "Unparsed", "Duplicate", "Unknown id"];
    let has_several = report.runs.iter().any(|run| run.several_verdicts > 0);
    let header = header.into_iter().chain(has_several.then_some("Several verdicts"));
    let row = |run: &RunResult| {
        let counts = run.coverage.counts().into_iter().zip(Coverage::KEYS).enumerate().map(|(column, (count, key))| {
            let tone = (column > 1 && count > 0).then_some(Tone::Caution);
            Cell { tone, ..counted(count, &run.name, "overall", Figure::Status(key.to_owned())) }
        });
        let several = counted(run.several_verdicts, &run.name, "overall", Figure::Status(SEVERAL_VERDICTS.to_owned()));
        [Cell::text(&run.name)].into_iter().chain(counts).chain(has_several.then_some(several)).collect()
    };
    let note = match (report.options.missing, answer_kind(report)) {
        _ if report.runs.iter().all(|run| run.coverage.answered == run.coverage.expected) => "",
        (Missing::Skip, _) => "Unanswered claims are left out of the metrics.",
        (Missing::Penalize, AnswerKind::Integrity) => "An unanswered claim counts as wrong, and as 0 in MSE and MAE.",
        (Missing::Penalize, AnswerKind::Label) => "An unanswered claim counts as wrong.",
    };
    Table::new("Coverage", note, header, report.runs.iter().map(row).collect())
}

/// Zero has nothing behind it.
pub fn counted(count: usize, run: &str, scope: &str, figure: Figure) -> Cell {
    if count == 0 { Cell::count(0) } else { Cell::count(count).opening(run, scope, figure) }
}

/// A column's heading, its run and scope, and its values.
type Column<'a> = (&'a str, &'a str, &'a Metrics);

/// A row for each metric that any column has.
fn by_metric(title: &str, note: &str, columns: &[Column]) -> Table {
    let mut shown: Vec<Scoped> = Vec::new();
    for &(metric, _) in columns.iter().flat_map(|(.., metrics)| &metrics.0) {
        shown.extend((!shown.contains(&metric)).then_some(metric));
    }
    let row = |metric: Scoped| {
        let cells = columns.iter().map(|(run, scope, metrics)| Cell::metric(metric, metrics.get(metric), run, scope));
        [Cell::metric_name(metric)].into_iter().chain(cells).collect()
    };
    let header = ["Metric"].into_iter().chain(columns.iter().map(|(run, ..)| *run));
    Table::new(title, note, header, shown.into_iter().map(row).collect())
}

pub fn metrics(report: &Report) -> Table {
    let runs = report.runs.iter().map(|run| (run.name.as_str(), "overall", &run.metrics));
    let baselines = report.baselines.iter().map(|baseline| (baseline.name.as_str(), "baseline", &baseline.metrics));
    by_metric("Metrics", &metrics_note(report), &runs.chain(baselines).collect::<Vec<_>>())
}

pub fn metrics_note(report: &Report) -> String {
    let mut note = "The first metric is the primary one.".to_owned();
    if report.runs.iter().flat_map(|run| &run.metrics.0).any(|(_, estimate)| estimate.low.is_some()) {
        let resamples = grouped(report.options.resamples as usize);
        note += &format!(" Brackets hold 95% intervals from {resamples} cluster resamples.");
    }
    if report.skips_any() {
        note += " The baselines answer every claim.";
    }
    note
}

pub fn properties(report: &Report) -> Table {
    let ratings = report.runs.iter().flat_map(|run| run.property_coverage.0.iter().map(move |own| (run, own)));
    let primary = report.headline_metrics()[0];
    let rows = ratings.map(|(run, (_, ratings))| {
        let (scope, metrics) =
            run.answered_only.as_ref().map_or(("overall", &run.metrics), |own| ("answered_only", own));
        let metric = primary.metric.over(Scope::of_property(ratings.property));
        let value = metrics.get(metric).map(|estimate| Estimate::without_interval(estimate.value));
        let counts = [(ratings.expected, "overall"), (ratings.answered, "answered_only")]
            .map(|(count, scope)| counted(count, &run.name, scope, Figure::Metric(metric.key())));
        let names = [Cell::text(&run.name), Cell::text(metric.scope.name().unwrap_or_default())];
        names.into_iter().chain(counts).chain([Cell::metric(metric, value, &run.name, scope)]).collect()
    });
    let header = ["Run", "Property", "Gold ratings", "Answered", &format!("{}, answered only", primary.name())];
    Table::new("Coverage of properties", "", header, rows.collect())
}

pub fn answered_only(report: &Report) -> Table {
    let incomplete = report.runs.iter().filter(|run| run.coverage.answered < run.coverage.expected);
    let columns = incomplete.filter_map(|run| Some((run.name.as_str(), "answered_only", run.answered_only.as_ref()?)));
    let headline = report.headline_metrics();
    let row = |(run, scope, own): Column| metrics::row(vec![Cell::text(run)], &headline, own, run, scope);
    let note = "Not comparable between runs that answered different claims.";
    Table::new("Answered claims only", note, metrics::header(&["Run"], &headline), columns.map(row).collect())
}

impl Comparison {
    pub(super) fn caveat(&self) -> String {
        if self.clusters < FEW_CLUSTERS { format!(", on only {} clusters", self.clusters) } else { String::new() }
    }
}

pub fn comparisons(report: &Report) -> Table {
    let row = |comparison: &Comparison| {
        let Comparison { a, b, metric, p, .. } = comparison;
        let reading = match comparison.better() {
            Some(better) => format!("{better} is better{}", comparison.caveat()),
            None if p.is_some() => "no clear difference".to_owned(),
            None => "cannot be told".to_owned(),
        };
        let difference = Cell::estimate(metric.unit.of_difference(), comparison.estimate());
        let difference = difference.opening(a, "overall", Figure::Versus(b.clone()));
        vec![Cell::text(a), Cell::text(b), difference, Cell::p_value(*p), Cell::text(reading)]
    };
    let metric = report.headline_metrics()[0].name();
    let paired = if report.skips_any() { "Paired on the claims that both answered." } else { "Paired by claim." };
    let note = format!("{paired} Only p has Holm's correction; a difference is clear if p is under 0.05.");
    let header = ["A", "B", &format!("{metric}, A minus B"), "p", "Reading"];
    Table::new("Comparisons", &note, header, report.comparisons.iter().map(row).collect())
}

fn slice_table(title: &str, field: &str, shown: &[Scoped], mut slices: Vec<(&str, &Slice)>) -> Table {
    slices.sort_by_key(|(_, slice)| &slice.value);
    let row = |(run, slice): (&str, &Slice)| {
        // 100% means all, however many claims there are.
        let share = slice.coverage.answered as f64 / slice.coverage.expected.max(1) as f64;
        let (scope, status) = (format!("{field}={}", slice.value), |key: &str| Figure::Status(key.to_owned()));
        let answered = Cell::percent(if share < 1.0 { share.min(0.9999) } else { share }).of([share]);
        let counts =
            [counted(slice.claims, run, &scope, status("expected")), answered.opening(run, &scope, status("answered"))];
        let names = [Cell::text(&slice.value), Cell::text(run)];
        metrics::row([names, counts].concat(), shown, &slice.metrics, run, &scope)
    };
    let header = metrics::header(&[field, "Run", "Claims", "Answered"], shown);
    Table::new(title, "", header, slices.into_iter().map(row).collect()).sortable()
}

pub fn slices(report: &Report, field: &str) -> Table {
    let runs = report.runs.iter().map(|run| (&run.name, &run.slices));
    let all = runs.chain(report.baselines.iter().take(1).map(|baseline| (&baseline.name, &baseline.slices)));
    let slices =
        all.flat_map(|(run, slices)| slices.get(field).into_iter().flatten().map(move |slice| (run.as_str(), slice)));
    let note = match answer_kind(report) {
        AnswerKind::Integrity => "",
        AnswerKind::Label => "Macro-F1 is over every label, so a slice whose gold lacks one cannot reach 100%.",
    };
    let table = slice_table(&format!("By {field}"), field, &report.headline_metrics(), slices.collect());
    Table { note: note.into(), ..table }
}

pub fn quarters(report: &Report) -> Table {
    let curves = report.runs.iter().filter_map(|run| Some((run.name.as_str(), run.over_time.as_ref()?)));
    let curves = curves.filter(|(_, curve)| curve.quarters.len() > 1);
    let slices = curves.flat_map(|(run, curve)| curve.quarters.iter().map(move |slice| (run, slice)));
    let primary = &report.headline_metrics()[..1];
    Table { is_detail: true, ..slice_table("Over time", "quarter", primary, slices.collect()) }
}

pub fn cutoff(run: &RunResult) -> Option<Table> {
    let cutoff = run.cutoff.as_ref()?;
    let sides = [&cutoff.before, &cutoff.after];
    let counts = |name, key: &str, count: fn(&Slice) -> usize| {
        let [before, after] =
            sides.map(|side| counted(count(side), &run.name, &side.value, Figure::Status(key.into())));
        vec![Cell::text(name), before, after, Cell::text("")]
    };
    let mut rows = vec![
        counts("Claims", "expected", |side| side.claims),
        counts("Expected answers", "expected", |side| side.coverage.expected),
        counts("Answered", "answered", |side| side.coverage.answered),
    ];
    rows.extend(cutoff.difference.0.iter().map(|&(metric, difference)| {
        let [before, after] = sides.map(|side| Cell::metric(metric, side.metrics.get(metric), &run.name, &side.value));
        let difference = Cell::estimate(metric.unit.of_difference(), difference);
        let difference = difference.opening(&run.name, "overall", Figure::Metric(metric.key()));
        vec![Cell::metric_name(metric), before, after, difference]
    }));
    let header = ["Metric", &cutoff.before.value, &cutoff.after.value, "After minus before"];
    let note = "A change in the claims' difficulty looks the same as contamination.";
    Some(Table::new(&format!("Cutoff of {}", run.name), note, header, rows))
}

pub fn confusion(run: &str, key: &str, confusion: &Confusion, missing: Missing) -> Table {
    let rows = confusion.matrix.iter().zip(&confusion.per_class).enumerate().map(|(row, (counts, class))| {
        let total = counts.iter().sum::<usize>().max(1);
        let counts = counts.iter().enumerate().map(|(column, &count)| Cell {
            tone: Some(Tone::Heat((4 * count).div_ceil(total) as u8)),
            ..counted(count, run, "overall", Figure::Confusion(key.to_owned(), row, column))
        });
        let shares = [class.precision, class.recall, class.f1]
            .map(|share| Cell::percent(share).opening(run, "overall", Figure::Class(key.to_owned(), row)));
        [Cell::text(&class.label)].into_iter().chain(counts).chain(shares).collect()
    });
    let labels = confusion.labels.iter().map(String::as_str);
    let header = ["Gold"].into_iter().chain(labels).chain(["No answer", "Precision", "Recall", "F1"]);
    let title = format!("Confusion of {run}: {}", confusion.name);
    let note = match missing {
        Missing::Penalize => "Rows are the gold and columns the answers.",
        Missing::Skip => "Rows are the gold and columns the answers. Recall and F1 leave out the unanswered.",
    };
    Table { is_detail: true, ..Table::new(&title, note, header, rows.collect()) }
}
