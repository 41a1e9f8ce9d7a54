//! Lays a report out for the site, in the order in which a researcher needs it.

use super::{contamination, differences, remarks, results, tables, windows};
use crate::model::Protocol;
use crate::protocols::confidence::OF_CONFIDENCE;
use crate::render::{Document, Part, Section, Table, charts, glossary};
use crate::scoring::Report;

/// More pairs than those of six runs are easier to read as a table.
const MOST_VERDICTS: usize = 15;

impl Report {
    /// For the site. Without `is_final`, it leaves out all that intervals could still change.
    #[doc(hidden)]
    pub fn sections(&self, is_final: bool) -> Document {
        let mut document = remarks::without_tables(self);
        let of_runs = document.warnings.iter().filter(|warning| !self.release.notices.contains(warning));
        let warnings = Part::Warnings(of_runs.cloned().collect());
        let [coverage, properties] = [tables::coverage(self), tables::properties(self)].map(Part::Table);
        let by_run = Part::Folded("By run".into(), vec![Part::Table(tables::coverage_of_repeats(self))]);
        document.add("Coverage", [coverage, by_run, warnings, properties]);
        // These hold most of the cells, and are closed at first, so they wait for the final document.
        let folded = |title: &str, tables: &dyn Fn() -> Vec<Table>| {
            let waiting = || vec![Part::Text("Still computing…".into())];
            Part::Folded(
                title.into(),
                if is_final { tables().into_iter().map(Part::Table).collect() } else { waiting() },
            )
        };
        let all = folded("Every metric, with its meaning", &|| vec![tables::metrics(self)]);
        let parts =
            [Part::Table(results::results(self)), glossary(&self.options.shown), Part::Notes(document.facts.clone())];
        let parts = parts.into_iter().chain(self.charts(charts::ranking));
        document.add("Metrics", parts.chain([Part::Table(tables::answered_only(self)), all]));
        if is_final {
            document.add("Differences", differences(self));
        }
        match self.release.protocol {
            Protocol::Livefact => windows::add_sections(self, is_final, &mut document),
            Protocol::Veritas | Protocol::Labels => {}
        }
        let fields = self.fields();
        let subsets = fields.iter().map(|field| Part::Table(results::subsets(self, field, usize::MAX)));
        let by_run = || fields.iter().map(|field| tables::slices(self, field)).collect();
        let by_run = (!fields.is_empty()).then(|| folded("More metrics, by run", &by_run));
        document.add("Slices", subsets.chain(self.charts(charts::subsets)).chain(by_run));
        let rise = is_final.then(|| contamination::change_points(self));
        let spans_quarters = self.runs.iter().flat_map(|run| &run.over_time).any(|curve| curve.quarters.len() > 1);
        let by_quarter = spans_quarters.then(|| folded("By quarter", &|| vec![tables::quarters(self)]));
        let has_cutoffs = self.runs.iter().any(|run| run.cutoff.is_some());
        let at_cutoffs = || self.runs.iter().filter_map(tables::cutoff).collect();
        let at_cutoffs = has_cutoffs.then(|| folded("Every metric at the cutoff", &at_cutoffs));
        let around = [results::cutoffs(self)].into_iter().chain(rise).map(Part::Table);
        document.add(
            "Over time",
            self.charts(charts::over_time).into_iter().chain(around).chain(at_cutoffs).chain(by_quarter),
        );
        if self.systems.iter().any(|system| system.calibration.is_some()) {
            let parts = vec![Part::Table(results::calibration(self)), glossary(&OF_CONFIDENCE.map(|own| own.whole()))];
            document
                .add("Calibration", [parts, self.charts(charts::reliability), self.charts(charts::selective)].concat());
        }
        document.add("Evidence", [contamination::evidence(self), contamination::without_leaks(self)].map(Part::Table));
        document.add("Confusion", [Part::Choice("Matrix".into(), matrices(self))]);
        if is_final {
            let note = Part::Text("Two scores are comparable if their signatures are the same.".into());
            let columns_used = Part::Notes(document.columns_used.clone());
            document.add("Signatures", [note, Part::Code(document.signatures.join("\n")), columns_used]);
        }
        document
    }
}

fn differences(report: &Report) -> Vec<Part> {
    let [short, further] = [differences::short(report), differences::further(report)]
        .map(|tables| Vec::from_iter(tables.into_iter().map(Part::Table)));
    if report.system_comparisons.len() > MOST_VERDICTS {
        return short.into_iter().chain([Part::Folded("Every pair".into(), further)]).collect();
    }
    let verdicts = report.system_comparisons.iter().map(|own| differences::verdict(report, own));
    vec![Part::Verdicts(verdicts.collect()), Part::Folded("As a table".into(), [short, further].concat())]
}

fn matrices(report: &Report) -> Vec<Section> {
    let mut sections = Vec::new();
    for (run, drawings) in report.runs.iter().zip(charts::confusion_of_runs(report)) {
        for ((name, matrix), drawing) in run.confusion.0.iter().zip(drawings) {
            let table = tables::confusion(&run.name, name, matrix, report.options.missing);
            let chart =
                drawing.map(|own| Part::Folded("As a chart".into(), vec![Part::Chart(own.chart(&report.subject()))]));
            let parts = [Part::Table(table)].into_iter().chain(chart).collect();
            sections.push(Section { title: format!("{}: {}", run.name, matrix.name), parts });
        }
    }
    sections
}
