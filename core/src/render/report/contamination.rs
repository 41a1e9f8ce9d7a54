//! Signs that a run knew its answers: a rise in its error over time, and evidence that could give them away.

use super::tables::counted;
use crate::render::{Cell, Table, metrics};
use crate::scoring::drill_down::Figure;
use crate::scoring::{EvidenceUse, Report, Rise, RunResult, Slice};
use crate::stats::Estimate;

pub fn change_points(report: &Report) -> Table {
    let metric = report.headline_metrics()[0];
    let row = |run: &RunResult| {
        let point = run.change_point.as_ref()?;
        let rise = point.rise.as_ref();
        let value = |side: &str, value| {
            let cell = Cell::estimate(metric.unit, Estimate::without_interval(value));
            let Some(Rise { date, .. }) = rise else { return cell };
            cell.opening(&run.name, &format!("{side} {date}"), Figure::Metric(metric.key()))
        };
        let sharing = |rise: &Rise| rise.others.iter().filter(|other| other.rises_too).count();
        let others = rise.filter(|rise| !rise.others.is_empty());
        Some(vec![
            Cell::text(report.name_of(&run.name)),
            Cell::text(rise.map_or("no rise found".into(), |rise| rise.date.to_string())),
            Cell::text(rise.map_or(String::new(), |rise| format!("{} to {}", rise.earliest, rise.latest))),
            value("up to", rise.map(|rise| rise.before)),
            value("after", rise.map(|rise| rise.after)),
            Cell::p_value(Some(point.p)),
            Cell::number(others.map_or("n/a".into(), |rise| format!("{} of {}", sharing(rise), rise.others.len()))),
        ])
    };
    let [before, after] = ["before", "after"].map(|side| format!("{} {side}", metric.name()));
    let note = "p is from a permutation test over all dates. A rise may mean contamination, or harder claims.";
    let header = ["Run", "Rises after", "Likely range", &before, &after, "p", "Other runs that rise too"];
    Table::new("Rise in error", note, header, report.runs.iter().filter_map(row).collect())
}

fn with_evidence(report: &Report) -> impl Iterator<Item = (&str, &EvidenceUse)> {
    report.runs.iter().filter_map(|run| Some((run.name.as_str(), run.evidence.as_ref()?)))
}

pub fn evidence(report: &Report) -> Table {
    let row = |(run, used): (&str, &EvidenceUse)| {
        let counts = used.counts().map(|(key, _, count)| counted(count, run, "overall", Figure::Evidence(key.into())));
        [Cell::text(report.name_of(run))].into_iter().chain(counts).collect()
    };
    let headings = with_evidence(report).take(1).flat_map(|(_, used)| used.counts().map(|(_, heading, _)| heading));
    let note = "An answer is leaked if its evidence is from after the claim or from a fact-checker. Evidence \
                without a date may be late too.";
    Table::new("Evidence", note, ["Run"].into_iter().chain(headings), with_evidence(report).map(row).collect())
}

pub fn without_leaks(report: &Report) -> Table {
    let shown = report.headline_metrics();
    let sides = with_evidence(report).filter(|(_, used)| used.leaked > 0);
    let sides = sides.flat_map(|(run, used)| [(run, &used.without_leaks), (run, &used.with_leaks)]);
    let row = |(run, side): (&str, &Slice)| {
        let scope = format!("evidence={}", side.value);
        let claims = counted(side.claims, run, &scope, Figure::Status("expected".into()));
        metrics::row(
            vec![Cell::text(report.name_of(run)), Cell::text(&side.value), claims],
            &shown,
            &side.metrics,
            run,
            &scope,
        )
    };
    let note = "The claims with leaks differ from run to run and may be easier, so these rows do not compare runs.";
    let header = metrics::header(&["Run", "Evidence", "Claims"], &shown);
    Table::new("Without leaked evidence", note, header, sides.map(row).collect())
}
