//! What the runs answered, and the tables with a row or a column for each run.

use crate::base::phrases::grouped;
use crate::model::Coverage;
use crate::protocols::metric::{Metrics, Scope, Scoped, Unit};
use crate::protocols::{self, AnswerKind};
use crate::render::{Cell, Table, Tone, metrics};
use crate::scoring::choices::distinct;
use crate::scoring::drill_down::{Figure, SEVERAL_VERDICTS};
use crate::scoring::{Confusion, Missing, Report, RunResult, Slice};
use crate::stats::Estimate;

pub fn by_run(report: &Report) -> Vec<Table> {
    let Report { options, runs, .. } = report;
    let mut tables = [coverage_of_repeats, metrics, properties].map(|table| table(report)).to_vec();
    tables.extend(report.fields().into_iter().map(|field| slices(report, field)));
    tables.extend(runs.iter().filter_map(cutoff));
    tables.push(quarters(report));
    tables.extend(runs.iter().flat_map(|run| {
        run.confusion.0.iter().map(|(key, matrix)| confusion(&run.name, key, matrix, options.missing))
    }));
    tables
}

fn answer_kind(report: &Report) -> AnswerKind {
    protocols::named(report.release.protocol).features().answers
}

/// By system, with the answers of its repeats added up.
pub fn coverage(report: &Report) -> Table {
    let rows =
        report.systems.iter().map(|own| (&*own.name, own.positions.iter().map(|&at| &report.runs[at]).collect()));
    coverage_of(report, "Coverage", if report.has_repeats() { "System" } else { "Run" }, rows.collect())
}

pub fn coverage_of_repeats(report: &Report) -> Table {
    let rows = report.runs.iter().filter(|_| report.has_repeats()).map(|run| (&*run.name, vec![run]));
    coverage_of(report, "Coverage by run", "Run", rows.collect())
}

fn coverage_of(report: &Report, title: &str, heading: &str, rows: Vec<(&str, Vec<&RunResult>)>) -> Table {
    let has_repeats = rows.iter().any(|(_, runs)| runs.len() > 1);
    let has_several = report.runs.iter().any(|run| run.several_verdicts > 0);
    let counts = ["Expected", "Answered", "Missing", "Failed", "Truncated", "Unparsed", "Duplicate", "Unknown id"];
    let header = [heading].into_iter().chain(has_repeats.then_some("Runs")).chain(counts);
    let header = header.chain(has_several.then_some("Several verdicts"));
    let row = |(name, runs): &(&str, Vec<&RunResult>)| {
        let sum = |key: &str, count: &dyn Fn(&RunResult) -> usize| match runs[..] {
            [only] => counted(count(only), &only.name, "overall", Figure::Status(key.to_owned())),
            _ => Cell::count(runs.iter().map(|run| count(run)).sum()),
        };
        let counts = Coverage::KEYS.into_iter().enumerate().map(|(column, key)| {
            let cell = sum(key, &|run| run.coverage.counts()[column]);
            Cell { tone: (column > 1 && cell.figures != [0.0]).then_some(Tone::Caution), ..cell }
        });
        let first = [Cell::text(*name)].into_iter().chain(has_repeats.then(|| Cell::count(runs.len())));
        first.chain(counts).chain(has_several.then(|| sum(SEVERAL_VERDICTS, &|run| run.several_verdicts))).collect()
    };
    let note = match (report.options.missing, answer_kind(report)) {
        _ if report.runs.iter().all(|run| run.coverage.answered == run.coverage.expected) => "",
        (Missing::Skip, _) => "Unanswered claims are left out of the metrics.",
        (Missing::Penalize, AnswerKind::Integrity) => {
            "An unanswered claim counts as wrong, and as the answer 0 in MSE and MAE."
        }
        (Missing::Penalize, AnswerKind::Label) => "An unanswered claim counts as wrong.",
    };
    Table::new(title, note, header, rows.iter().map(row).collect())
}

/// Zero has nothing behind it.
pub fn counted(count: usize, run: &str, scope: &str, figure: Figure) -> Cell {
    if count == 0 { Cell::count(0) } else { Cell::count(count).opening(run, scope, figure) }
}

/// A column's heading, its run and scope, and its values.
type Column<'a> = (&'a str, &'a str, &'a Metrics);

/// A row for each metric that any column has.
fn by_metric(title: &str, note: &str, columns: &[Column]) -> Table {
    let shown = distinct(columns.iter().flat_map(|(.., metrics)| metrics.scoped()));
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

fn metrics_note(report: &Report) -> String {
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
    let row =
        |(run, scope, own): Column| metrics::row(vec![Cell::text(report.name_of(run))], &headline, own, run, scope);
    let note = "Not comparable between runs that answered different claims.";
    Table::new("Answered claims only", note, metrics::header(&["Run"], &headline), columns.map(row).collect())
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
    let has_few = report.options.shown.len() <= super::results::MOST_FULL_COLUMNS + 1;
    let shown = if has_few { report.options.shown.clone() } else { report.headline_metrics() };
    let note = match answer_kind(report) {
        AnswerKind::Integrity => "",
        AnswerKind::Label => "Macro-F1 is over every label, so a slice whose gold lacks one cannot reach 100%.",
    };
    let table = slice_table(&format!("By {field} and run"), field, &shown, slices.collect());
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
    let note = "A worse score after the cutoff may mean contamination, or harder claims.";
    Some(Table::new(&format!("Cutoff of {}", run.name), note, header, rows))
}

pub fn confusion(run: &str, key: &str, confusion: &Confusion, missing: Missing) -> Table {
    let rows = confusion.matrix.iter().zip(&confusion.per_class).enumerate().map(|(row, (counts, class))| {
        let total = counts.iter().sum::<usize>().max(1);
        let counts = counts.iter().enumerate().map(|(column, &count)| Cell {
            tone: Some(Tone::Heat((4 * count).div_ceil(total) as u8)),
            ..counted(count, run, "overall", Figure::Confusion(key.to_owned(), row, column))
        });
        let shares = class.estimates().map(|(_, share)| {
            Cell::estimate(Unit::Share, share).opening(run, "overall", Figure::Class(key.to_owned(), row))
        });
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
