//! Lays a report out for the site, in the order in which a researcher needs it.

use super::behind::{Behind, Figure};
use super::document::{Cell, Table};
use super::metric_names::{self, digits, is_share, scope_name};
use super::outline::{Frame, Outline, Part, Section, Verdict};
use super::tables::{self, Reading, headline_keys, metric_cells};
use super::{Comparison, Report, contamination};
use crate::charts;
use crate::release::manifest::Protocol;
use crate::setting::{Mode, Window};

/// More pairs than those of six runs are easier to read as a table.
const MOST_VERDICTS: usize = 15;
const BEHAVIOURS: [(&str, &str); 5] = [
    ("Uncertainty Aware", "Its gap is clearly positive: it abstains while the evidence is lacking."),
    ("Overconfident", "Its gap is clearly negative: it gives verdicts that the evidence does not yet support."),
    ("Inconclusive", "Its gap is not clearly different from zero."),
    ("Constant", "It gives one answer to nearly every claim."),
    ("Format-Failed", "Most of its replies hold no answer that can be read."),
];

impl Report {
    /// Without `is_final`, it leaves out all that intervals could still change.
    #[doc(hidden)]
    pub fn outline(&self, is_final: bool) -> Outline {
        let mut document = tables::without_tables(self);
        let columns_used = std::mem::take(&mut document.columns_used);
        let frame = Frame::of(self.subject(), document);
        let mut outline = Outline { frame: frame.clone(), sections: Vec::new() };
        let is_of_release = |warning: &String| self.release.notices.contains(warning);
        let warnings = Part::Warnings(frame.warnings.into_iter().filter(|it| !is_of_release(it)).collect());
        outline.add("Coverage", [Part::Table(tables::coverage(self)), warnings, Part::Table(tables::properties(self))]);
        // These hold most of the cells, and are closed at first, so they wait for the final outline.
        let folded = |title: &str, table: fn(&Self) -> Table| {
            let content = if is_final { Part::Table(table(self)) } else { Part::Text("This is on its way.".into()) };
            Part::Folded(title.into(), vec![content])
        };
        let all = folded("Every metric, with its meaning", tables::metrics);
        let keys = headline_keys(self.release.protocol);
        let parts = [Part::Table(summary(self)), glossary(keys), Part::Notes(frame.facts)].into_iter();
        let parts = parts.chain(charts::intervals(self).map(Part::Chart));
        outline.add("Metrics", parts.chain([Part::Table(tables::answered_only(self)), all]));
        if is_final {
            outline.add("Differences", differences(self));
        }
        if self.release.protocol == Protocol::Livefact {
            outline
                .add("Windows", charts::windows(self).map(Part::Chart).into_iter().chain([Part::Table(windows(self))]));
            let behaviour = is_final.then(|| [Part::Table(tables::behaviour(self)), behaviours(self)]);
            outline.add("Reasoning and memory", behaviour.into_iter().flatten().chain(shifting(self)));
        }
        let fields = self.runs.first().map_or(&[][..], |run| &run.slices.0);
        outline.add("Slices", fields.iter().map(|(field, _)| Part::Table(tables::slices(self, field))));
        let rise = is_final.then(|| contamination::change_points(self));
        let spans_quarters = self.runs.iter().flat_map(|run| &run.over_time).any(|curve| curve.quarters.len() > 1);
        let by_quarter = spans_quarters.then(|| folded("By quarter", tables::quarters));
        let around = self.runs.iter().filter_map(tables::cutoff).chain(rise).map(Part::Table);
        outline.add("Over time", charts::over_time(self).map(Part::Chart).into_iter().chain(around).chain(by_quarter));
        outline.add("Evidence", [contamination::evidence(self), contamination::without_leaks(self)].map(Part::Table));
        outline.add("Confusion", [Part::Choice("Matrix".into(), matrices(self))]);
        if is_final {
            let note = Part::Text("Two scores are comparable if their signatures are the same.".into());
            outline.add("Signatures", [note, Part::Code(frame.signatures.join("\n")), Part::Notes(columns_used)]);
        }
        outline
    }
}

pub(crate) fn glossary(keys: &[&str]) -> Part {
    let mut entries: Vec<(String, String)> = Vec::new();
    for key in keys {
        let last = key.rsplit('.').next().unwrap_or(key);
        let entry = (metric_names::name(last), metric_names::meaning(key).unwrap_or_default().to_owned());
        entries.extend((!entries.contains(&entry)).then_some(entry));
    }
    Part::Glossary(entries)
}

fn by_run(title: &str, note: &str, keys: &[&str], rows: Vec<Vec<Cell>>) -> Table {
    let header = ["Run".to_owned()].into_iter().chain(keys.iter().map(|key| metric_names::name(key)));
    Table { is_sortable: true, ..Table::new(title, note, header, rows) }
}

/// A row for each run, as papers print it.
fn summary(report: &Report) -> Table {
    let keys = headline_keys(report.release.protocol);
    let runs = report.runs.iter().map(|run| (&run.name, "overall", &run.metrics));
    let all = runs.chain(report.baselines.iter().map(|baseline| (&baseline.name, "baseline", &baseline.metrics)));
    let rows =
        all.map(|(name, scope, metrics)| [vec![Cell::text(name)], metric_cells(keys, metrics, name, scope)].concat());
    by_run("Results", &tables::metrics_note(report), keys, rows.collect())
}

fn differences(report: &Report) -> Vec<Part> {
    let table = Part::Table(tables::comparisons(report));
    if report.comparisons.len() > MOST_VERDICTS {
        return vec![table];
    }
    vec![
        Part::Verdicts(report.comparisons.iter().map(|it| verdict(it, tables::skips_any(report))).collect()),
        Part::Folded("As a table".into(), vec![table]),
    ]
}

fn verdict(comparison: &Comparison, skips: bool) -> Verdict {
    let (Comparison { a, b, metric, .. }, reading) = (comparison, comparison.reading());
    let headline = match reading {
        Reading::Untold if comparison.difference.is_some() => {
            format!("{a} and {b} were not tested, for want of resamples.")
        }
        Reading::Untold => format!("{a} and {b} cannot be compared."),
        Reading::Unclear => format!("No clear difference between {a} and {b}."),
        Reading::Better(better) => {
            format!("{better} is better than {}{}.", if better == a { b } else { a }, comparison.doubt())
        }
    };
    let detail = comparison.difference.map(|difference| {
        // The sentence is about the winner, whichever side of the subtraction that is.
        let (name, sign) = if reading == Reading::Better(b) { (b, -1.0) } else { (a, 1.0) };
        let (direction, sign) = if difference * sign < 0.0 { ("lower", -sign) } else { ("higher", sign) };
        let unit = if is_share(metric) { " points" } else { "" };
        let test = comparison.low.zip(comparison.high).map(|(low, high)| {
            let (low, high) = if sign < 0.0 { (-high, -low) } else { (low, high) };
            let p = Cell::p_value(comparison.p).text;
            let p = p.strip_prefix('<').map_or(format!("= {p}"), |bound| format!("< {bound}"));
            format!(" (95% interval {} to {}; corrected p {p})", digits(metric, low), digits(metric, high))
        });
        let (metric_name, distance) = (metric_names::name(metric), digits(metric, difference.abs()));
        let sample = if skips { " on the claims that both answered" } else { "" };
        format!("{metric_name} is {distance}{unit} {direction} for {name}{sample}{}.", test.unwrap_or_default())
    });
    Verdict {
        is_clear: matches!(reading, Reading::Better(_)),
        headline,
        detail: detail.unwrap_or_else(|| "The metric is undefined for one of them.".to_owned()),
        behind: Behind { run: a.clone(), scope: "overall".to_owned(), figure: Figure::Versus(b.clone()) },
    }
}

fn windows(report: &Report) -> Table {
    let mut rows = Vec::new();
    for (run, mode) in report.runs.iter().flat_map(|run| Mode::ALL.map(|mode| (run, mode))) {
        let keys = Window::ALL.map(|window| format!("{}.{}.accuracy", mode.key(), window.key()));
        let cells = metric_cells(&keys.each_ref().map(String::as_str), &run.metrics, &run.name, "overall");
        rows.push([vec![Cell::text(&run.name), Cell::text(mode.key().to_uppercase())], cells].concat());
    }
    let note =
        "CLS asks what is true. INF asks what the evidence so far shows, so Ambiguous is often right before the event.";
    Table::new("Accuracy by window", note, ["Run", "Mode", "Before (-3)", "During (0)", "After (+3)"], rows)
}

fn behaviours(report: &Report) -> Part {
    let shown = BEHAVIOURS.into_iter().filter(|(name, _)| report.runs.iter().any(|run| run.behaviour == Some(name)));
    Part::Glossary(shown.map(|(name, meaning)| (name.to_owned(), meaning.to_owned())).collect())
}

fn shifting(report: &Report) -> Vec<Part> {
    let keys = ["overturn_rate", "ssa_factor"];
    let shifted = report.runs.iter().filter(|run| run.metrics.get(keys[0]).is_some());
    let row = |run: &super::RunResult| {
        [vec![Cell::text(&run.name)], metric_cells(&keys, &run.metrics, &run.name, "overall")].concat()
    };
    let note = "A run that remembers the events loses accuracy once their names are fictional.";
    let table = by_run("Entity shift (SSA)", note, &keys, shifted.map(row).collect());
    if table.rows.is_empty() {
        return vec![Part::Notes(vec![
            "No run answered the claims with fictional names, so there is no SSA factor.".into(),
        ])];
    }
    vec![Part::Table(table), glossary(&keys)]
}

fn matrices(report: &Report) -> Vec<Section> {
    let mut sections = Vec::new();
    for (position, run) in report.runs.iter().enumerate() {
        for (name, matrix) in &run.confusion.0 {
            let table = tables::confusion(&run.name, name, matrix, report.options.missing);
            let chart = charts::confusion(report, position, name, matrix);
            let chart = chart.map(|chart| Part::Folded("As a chart".into(), vec![Part::Chart(chart)]));
            let parts = [Part::Table(table)].into_iter().chain(chart).collect();
            sections.push(Section { title: format!("{}: {}", run.name, scope_name(name)), parts });
        }
    }
    sections
}
