//! Lays a report out as a document.

use super::contamination::{change_points, evidence, without_leaks};
use super::document::{Cell, Document, Table};
use super::metric_names::{self, lower_is_better, scope_name};
use super::{Comparison, Confusion, Metrics, Report, RunResult, Slice};
use crate::phrases::{count, grouped, some_of};
use crate::release::manifest::Protocol;
use crate::scoring::{FEW_CLUSTERS, Missing};

const SIGNIFICANCE_LEVEL: f64 = 0.05;

pub fn document(report: &Report) -> Document {
    let Report { release, options, runs, .. } = report;
    let mut tables =
        [coverage, metrics, answered_only, properties, behaviour, comparisons].map(|table| table(report)).to_vec();
    let fields = runs.first().map_or(&[][..], |run| &run.slices.0);
    tables.extend(fields.iter().map(|(field, _)| slices(report, field)));
    tables.extend(runs.iter().filter_map(cutoff));
    tables.extend([change_points, evidence, without_leaks].map(|table| table(report)));
    tables.push(quarters(report));
    tables.extend(runs.iter().flat_map(|run| {
        run.confusion.0.iter().map(|(name, matrix)| confusion(&run.name, name, matrix, options.missing))
    }));
    tables.retain(|table| !table.rows.is_empty());
    let mut facts = vec![release.labels_from.statement.clone()];
    let mut claims = count(release.claims, "claim");
    if !options.filter.is_empty() {
        claims = format!("{} of {claims}", grouped(options.claims));
        facts.push(format!("Filtered to {}: {}.", count(options.claims, "claim"), options.filter.join(", ")));
    }
    let of_runs = runs.iter().flat_map(|run| {
        run.warnings
            .iter()
            .filter(|warning| !release.notices.contains(warning))
            .map(|warning| format!("{}: {warning}", run.name))
    });
    Document {
        title: format!("{} ({}, {claims})", release.id, release.protocol.key()),
        facts,
        errors: Vec::new(),
        warnings: release.notices.iter().cloned().chain(of_runs).collect(),
        tables,
        columns_used: runs.iter().flat_map(columns_used).collect(),
        signatures: runs.iter().map(|run| format!("{}: {}", run.name, run.signature)).collect(),
    }
}

fn columns_used(run: &RunResult) -> impl Iterator<Item = String> {
    run.columns.iter().map(|used| {
        let setting =
            if used.setting.is_empty() { String::new() } else { format!(", as {} by its name", used.setting) };
        format!(
            "{}: {}, ids from {}, answers from {}{setting}",
            run.name,
            used.file,
            some_of([&used.id], 1),
            some_of(&used.answers, 12)
        )
    })
}

fn coverage(report: &Report) -> Table {
    let header =
        ["Run", "Expected", "Answered", "Missing", "Failed", "Truncated", "Unparsed", "Duplicate", "Unknown id"];
    let row =
        |run: &RunResult| [Cell::text(&run.name)].into_iter().chain(run.coverage.counts().map(Cell::count)).collect();
    let note = match (report.options.missing, report.release.protocol) {
        _ if report.runs.iter().all(|run| run.coverage.answered == run.coverage.expected) => "",
        (Missing::Skip, _) => "Unanswered claims are left out of the metrics.",
        (Missing::Penalize, Protocol::Veritas) => "An unanswered claim counts as wrong, and as 0 in MSE and MAE.",
        (Missing::Penalize, _) => "An unanswered claim counts as wrong.",
    };
    Table::new("Coverage", note, header, report.runs.iter().map(row).collect())
}

/// A column's heading, its run and scope, and its values.
type Column<'a> = (&'a str, &'a str, &'a Metrics);

/// A row for each metric that any column has.
fn by_metric(title: &str, note: &str, columns: &[Column]) -> Table {
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in columns.iter().flat_map(|(.., metrics)| &metrics.0) {
        keys.extend((!keys.contains(&key.as_str())).then_some(key.as_str()));
    }
    let row = |key: &str| {
        let cells = columns.iter().map(|(run, scope, metrics)| Cell::metric(key, metrics.get(key), run, scope));
        [Cell::metric_name(key)].into_iter().chain(cells).collect()
    };
    Table::new(
        title,
        note,
        ["Metric"].into_iter().chain(columns.iter().map(|(run, ..)| *run)),
        keys.into_iter().map(row).collect(),
    )
}

fn metrics(report: &Report) -> Table {
    let runs = report.runs.iter().map(|run| (run.name.as_str(), "overall", &run.metrics));
    let baselines = report.baselines.iter().map(|baseline| (baseline.name.as_str(), "baseline", &baseline.metrics));
    let mut note = "The first metric is the primary one.".to_owned();
    if report.runs.iter().flat_map(|run| &run.metrics.0).any(|(_, estimate)| estimate.low.is_some()) {
        let resamples = grouped(report.options.resamples as usize);
        note += &format!(" Brackets hold 95% intervals from {resamples} cluster resamples.");
    }
    if skips_any(report) {
        note += " The baselines answer every claim.";
    }
    by_metric("Metrics", &note, &runs.chain(baselines).collect::<Vec<_>>())
}

fn skips_any(report: &Report) -> bool {
    report.options.missing == Missing::Skip && report.runs.iter().any(RunResult::has_gaps)
}

fn properties(report: &Report) -> Table {
    let ratings = report.runs.iter().flat_map(|run| run.property_coverage.0.iter().map(move |own| (run, own)));
    let rows = ratings.map(|(run, (property, ratings))| {
        let (scope, metrics) =
            run.answered_only.as_ref().map_or(("overall", &run.metrics), |own| ("answered_only", own));
        let key = format!("{property}.mse");
        let value = metrics.get(&key).map(|estimate| estimate.without_interval());
        let counts = [ratings.expected, ratings.answered].map(Cell::count);
        let names = [Cell::text(&run.name), Cell::text(scope_name(property))];
        names.into_iter().chain(counts).chain([Cell::metric(&key, value.as_ref(), &run.name, scope)]).collect()
    });
    let header = ["Run", "Property", "Gold ratings", "Answered", "MSE, answered only"];
    Table::new("Coverage of properties", "", header, rows.collect())
}

fn answered_only(report: &Report) -> Table {
    let incomplete = report.runs.iter().filter(|run| run.coverage.answered < run.coverage.expected);
    let columns = incomplete.filter_map(|run| Some((run.name.as_str(), "answered_only", run.answered_only.as_ref()?)));
    let headline = headline_keys(report.release.protocol);
    let row = |(run, scope, metrics): Column| {
        [Cell::text(run)].into_iter().chain(metric_cells(headline, metrics, run, scope)).collect()
    };
    let header = ["Run".to_owned()].into_iter().chain(headline.iter().map(|key| metric_names::name(key)));
    Table::new(
        "Answered claims only",
        "Not comparable between runs that answered different claims.",
        header,
        columns.map(row).collect(),
    )
}

pub fn headline_keys(protocol: Protocol) -> &'static [&'static str] {
    match protocol {
        Protocol::Veritas => &["mse", "mae", "accuracy_3", "accuracy_7"],
        Protocol::Livefact => &["overall", "reasoning_gap", "cls.before.accuracy", "inf.before.accuracy"],
        Protocol::Labels => &["accuracy", "macro_f1"],
    }
}

pub fn metric_cells(keys: &[&str], metrics: &Metrics, run: &str, scope: &str) -> Vec<Cell> {
    keys.iter().map(|key| Cell::metric(key, metrics.get(key), run, scope)).collect()
}

fn behaviour(report: &Report) -> Table {
    let row = |name: &str, behaviour: &str, metrics: &Metrics| {
        let gap = metrics.get("reasoning_gap").copied().unwrap_or_default();
        vec![Cell::text(name), Cell::text(behaviour), Cell::estimate("reasoning_gap", gap, true)]
    };
    let mut rows: Vec<_> =
        report.runs.iter().filter_map(|run| Some(row(&run.name, run.behaviour?, &run.metrics))).collect();
    let abstaining = report.baselines.first().filter(|_| !rows.is_empty());
    rows.extend(abstaining.map(|baseline| row(&baseline.name, "Constant", &baseline.metrics)));
    let mut note = "Always answering Ambiguous earns a gap without any reasoning.".to_owned();
    if report.options.resamples == 0 {
        note += " Without intervals, no run is called Uncertainty Aware or Overconfident.";
    }
    Table::new("Behaviour", &note, ["Run", "Behaviour", "Reasoning gap"], rows)
}

fn comparisons(report: &Report) -> Table {
    let row = |comparison: &Comparison| {
        let Comparison { a, b, metric, difference, p, clusters, .. } = comparison;
        let reading = match difference.zip(*p) {
            None => "cannot be told".to_owned(),
            Some((_, p)) if p >= SIGNIFICANCE_LEVEL => "no clear difference".to_owned(),
            Some((difference, _)) => {
                let better = if (difference < 0.0) == lower_is_better(metric) { a } else { b };
                let doubt =
                    if *clusters < FEW_CLUSTERS { format!(", on only {clusters} clusters") } else { String::new() };
                format!("{better} is better{doubt}")
            }
        };
        vec![
            Cell::text(a),
            Cell::text(b),
            Cell::estimate(metric, comparison.estimate(), true),
            Cell::p_value(*p),
            Cell::text(reading),
        ]
    };
    let metric =
        report.comparisons.first().map(|comparison| metric_names::name(&comparison.metric)).unwrap_or_default();
    let paired = if skips_any(report) { "Paired on the claims that both answered." } else { "Paired by claim." };
    Table::new(
        "Comparisons",
        &format!("{paired} Only p has Holm's correction; a difference is clear if p is under 0.05."),
        ["A", "B", &format!("{metric}, A minus B"), "p", "Reading"],
        report.comparisons.iter().map(row).collect(),
    )
}

fn slice_table(title: &str, field: &str, keys: &[&str], mut slices: Vec<(&str, &Slice)>) -> Table {
    slices.sort_by_key(|(_, slice)| &slice.value);
    let row = |(run, slice): (&str, &Slice)| {
        // 100% means all, however many claims there are.
        let share = slice.coverage.answered as f64 / slice.coverage.expected.max(1) as f64;
        let answered = Cell::percent(if share < 1.0 { share.min(0.9999) } else { share });
        let cells = metric_cells(keys, &slice.metrics, run, &format!("{field}={}", slice.value));
        [vec![Cell::text(&slice.value), Cell::text(run), Cell::count(slice.claims), answered], cells].concat()
    };
    let header = [field, "Run", "Claims", "Answered"]
        .map(str::to_owned)
        .into_iter()
        .chain(keys.iter().map(|key| metric_names::name(key)));
    Table::new(title, "", header, slices.into_iter().map(row).collect())
}

fn slices(report: &Report, field: &str) -> Table {
    let runs = report.runs.iter().map(|run| (&run.name, &run.slices));
    let all = runs.chain(report.baselines.iter().take(1).map(|baseline| (&baseline.name, &baseline.slices)));
    let slices =
        all.flat_map(|(run, slices)| slices.get(field).into_iter().flatten().map(move |slice| (run.as_str(), slice)));
    let note = match report.release.protocol {
        Protocol::Veritas => "",
        _ => "Macro-F1 is over every label, so a slice whose gold lacks one cannot reach 100%.",
    };
    let table = slice_table(&format!("By {field}"), field, headline_keys(report.release.protocol), slices.collect());
    Table { note: note.into(), ..table }
}

fn quarters(report: &Report) -> Table {
    let curves = report
        .runs
        .iter()
        .filter_map(|run| Some((run.name.as_str(), run.over_time.as_ref().filter(|curve| curve.quarters.len() > 1)?)));
    let slices = curves.flat_map(|(run, curve)| curve.quarters.iter().map(move |slice| (run, slice)));
    let primary = &headline_keys(report.release.protocol)[..1];
    Table { is_detail: true, ..slice_table("Over time", "quarter", primary, slices.collect()) }
}

fn cutoff(run: &RunResult) -> Option<Table> {
    let cutoff = run.cutoff.as_ref()?;
    let sides = [&cutoff.before, &cutoff.after];
    let counts = |name, count: fn(&Slice) -> usize| {
        vec![Cell::text(name), Cell::count(count(sides[0])), Cell::count(count(sides[1])), Cell::text("")]
    };
    let mut rows = vec![
        counts("Claims", |side| side.claims),
        counts("Expected answers", |side| side.coverage.expected),
        counts("Answered", |side| side.coverage.answered),
    ];
    rows.extend(cutoff.difference.0.iter().map(|(key, difference)| {
        let [before, after] = sides.map(|side| Cell::metric(key, side.metrics.get(key), &run.name, &side.value));
        vec![Cell::metric_name(key), before, after, Cell::estimate(key, *difference, true)]
    }));
    let header = ["Metric", &cutoff.before.value, &cutoff.after.value, "After minus before"];
    Some(Table::new(
        &format!("Cutoff of {}", run.name),
        "A change in the claims' difficulty looks the same as contamination.",
        header,
        rows,
    ))
}

fn confusion(run: &str, name: &str, confusion: &Confusion, missing: Missing) -> Table {
    let rows = confusion.matrix.iter().zip(&confusion.per_class).map(|(counts, class)| {
        let shares = [class.precision, class.recall, class.f1].map(Cell::percent);
        [Cell::text(&class.label)].into_iter().chain(counts.iter().copied().map(Cell::count)).chain(shares).collect()
    });
    let labels = confusion.labels.iter().map(String::as_str);
    let header = ["Gold"].into_iter().chain(labels).chain(["No answer", "Precision", "Recall", "F1"]);
    let title = format!("Confusion of {run}: {}", scope_name(name));
    let note = match missing {
        Missing::Penalize => "Rows are the gold and columns the answers.",
        Missing::Skip => "Rows are the gold and columns the answers. Recall and F1 leave out the unanswered.",
    };
    Table { is_detail: true, ..Table::new(&title, note, header, rows.collect()) }
}
