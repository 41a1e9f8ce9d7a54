//! A report as tables for the terminal and for files, as sections for the site, and as CSV.

pub(super) mod contamination;
mod csv;
pub(super) mod differences;
mod per_claim;
pub(super) mod remarks;
pub(super) mod results;
mod sections;
pub(super) mod tables;
pub(super) mod windows;

use super::charts::{self, Drawing};
use super::{Document, Format, Part, Table};
use crate::model::system::repeat_in;
use crate::protocols::metric::Scoped;
use crate::scoring::score_systems;
use crate::{Release, Report, Result, Run, ScoreOptions, protocols, score};
pub use per_claim::{judgements, per_claim_csv};

/// Only JSON and CSV hold the comparisons of runs, of which repeats make far more than of systems.
pub fn scored_for(format: Format, release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<Report> {
    let scoring = if matches!(format, Format::Json | Format::Csv) { score } else { score_systems };
    scoring(release, runs, options)
}

impl Report {
    /// Without `details`, text, Markdown and LaTeX have only what was answered, the results and their differences.
    #[doc(hidden)]
    pub fn render(&self, format: Format, details: bool) -> String {
        let mut document = match format {
            Format::Json => return self.to_json(),
            Format::Csv => return csv::long_table(self),
            _ => self.document(details || format == Format::Html),
        };
        if format == Format::Html {
            document.add("Charts", charts::draw(self).into_iter().map(Part::Chart));
        }
        let text = document.render(format).unwrap_or_default();
        if format != Format::Text || details {
            return text;
        }
        let named = self.further_tables().into_iter().filter(|(_, table)| !table.rows.is_empty());
        let named = String::from_iter(named.map(|(name, _)| format!("{name}, ")));
        format!("{text}\n--details adds {named}every metric and the confusion matrices.\n")
    }

    #[doc(hidden)]
    pub fn document(&self, details: bool) -> Document {
        let mut all = vec![tables::coverage(self), results::results(self)];
        all.extend(differences::short(self));
        all.extend(self.fields().into_iter().map(|field| results::subsets(self, field, usize::MAX)));
        all.push(results::cutoffs(self));
        if details {
            all.extend(self.further_tables().into_iter().map(|(_, table)| table));
            all.extend([windows::shift_by_setting(self)].into_iter().chain(differences::further(self)));
            all.extend(tables::by_run(self));
        }
        let mut document = remarks::without_tables(self);
        document.add("", all.into_iter().map(Part::Table));
        document
    }

    /// Those that only some runs have, each with what a reader is told of it.
    fn further_tables(&self) -> [(&'static str, Table); 7] {
        [
            ("the reasoning gap", windows::behaviour(self)),
            ("the entity shift", windows::shift(self)),
            ("calibration", results::calibration(self)),
            ("the scores on answered claims only", tables::answered_only(self)),
            ("the rise in error", contamination::change_points(self)),
            ("the evidence", contamination::evidence(self)),
            ("the scores without leaks", contamination::without_leaks(self)),
        ]
    }

    /// For a screen.
    fn charts(&self, draw: fn(&Self, f64) -> Vec<Drawing>) -> Vec<Part> {
        draw(self, charts::WIDTH).into_iter().map(|drawing| Part::Chart(drawing.chart(&self.subject()))).collect()
    }

    /// Its system's name, with what tells it from that system's other repeats.
    fn name_of(&self, run: &str) -> String {
        let Some(system) = self.systems.iter().find(|system| system.runs.iter().any(|own| own == run)) else {
            return run.to_owned();
        };
        match repeat_in(run) {
            _ if system.only_run().is_some() => system.name.clone(),
            (rest, _) if rest == system.name => run.to_owned(),
            (_, repeat)
                if system.runs.iter().filter(|own| repeat_in(own).1 == repeat).count() == 1 && !repeat.is_empty() =>
            {
                format!("{}, {repeat}", system.name)
            }
            _ => format!("{} ({run})", system.name),
        }
    }

    /// What the numbers are about, for a table or chart that is shown alone.
    pub(super) fn subject(&self) -> String {
        let parts = [&self.release.id].into_iter().chain(&self.options.filter).map(String::as_str);
        parts.chain(self.skips_any().then_some("answered claims only")).collect::<Vec<_>>().join(", ")
    }

    fn headline_metrics(&self) -> Vec<Scoped> {
        protocols::named(self.release.protocol).headline_metrics()
    }
}
