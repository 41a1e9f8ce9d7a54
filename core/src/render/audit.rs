//! Lays an audit out as a document.

use std::collections::BTreeSet;

use super::{Cell, Document, Format, Part, Table};
use crate::analysis::audit::{Audit, Finding, Severity, Shortcut, Subject};
use crate::base::phrases::count;
use crate::model::Grade;

impl Audit {
    /// An audit has no CSV of its own, so that gives JSON.
    pub fn render(&self, format: Format) -> String {
        self.document().render(format).unwrap_or_else(|| self.to_json())
    }

    pub fn document(&self) -> Document {
        let of = |severity| self.findings.iter().filter(move |own| own.severity == severity);
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|it| Vec::from_iter(of(it).map(Finding::describe)));
        let mut facts = vec![format!("{} and {}.", count(errors.len(), "error"), count(warnings.len(), "warning"))];
        let mut tables = vec![self.checks_table(), self.shortcuts_table()];
        let mut title = "Audit of a release that cannot be opened".to_owned();
        if let Some(release @ Subject { id, protocol, claims, notices, .. }) = &self.release {
            title = format!("Audit of {id} ({}, {})", protocol.key(), count(*claims, "claim"));
            facts.extend(self.grade.as_ref().map(Grade::describe));
            facts.extend(notices.iter().cloned());
            if self.shortcuts.is_empty() {
                facts.push("Shortcuts were not looked for: that needs two labels and two clusters of claims.".into());
            }
            tables.push(classes_table(release));
        }
        let mut document = Document { facts, errors, warnings, ..Document::new(title) };
        document.add("", tables.into_iter().map(Part::Table));
        document
    }

    fn checks_table(&self) -> Table {
        let row = |check: &String| {
            let findings = || self.findings.iter().filter(|finding| finding.check == *check);
            let could_miss = self.shortcuts.iter().find(|it| it.check == *check).and_then(|it| it.could_miss);
            let result = match (findings().map(|finding| finding.severity).min(), could_miss) {
                (Some(Severity::Error), _) => "error".to_owned(),
                (Some(Severity::Warning), _) => "warning".to_owned(),
                (None, Some(accuracy)) => format!("nothing found; detection limit {:.0}%", accuracy * 100.0),
                (None, None) => "nothing found".to_owned(),
            };
            let claims: BTreeSet<&String> = findings().flat_map(|finding| &finding.claims).collect();
            vec![Cell::text(check), Cell::text(result), Cell::count(claims.len())]
        };
        let note = "A check that does not apply to this release is left out. With this many claims, a shortcut \
                    whose balanced accuracy is under the detection limit may go unnoticed.";
        Table::new("Checks", note, ["Check", "Result", "Claims"], self.checks.iter().map(row).collect())
    }

    fn shortcuts_table(&self) -> Table {
        let row = |Shortcut { check, rule, accuracy, chance, p, .. }: &Shortcut| {
            let numbers = [Cell::percent(*accuracy), Cell::percent(*chance), Cell::p_value(Some(*p))];
            [Cell::text(check), Cell::text(rule)].into_iter().chain(numbers).collect()
        };
        let note = match self.format {
            1 => "Accuracy is cross-validated by cluster, and chance is the commonest label's share.",
            _ => {
                "A shortcut predicts the label without checking a fact. Accuracy is balanced over the classes and \
                 cross-validated by cluster. p is corrected for running several checks."
            }
        };
        let header = ["Check", "Best rule", "Accuracy", "Chance", "p"];
        Table::new("Shortcuts", note, header, self.shortcuts.iter().map(row).collect())
    }
}

fn classes_table(release: &Subject) -> Table {
    let row = |(class, &claims): (&String, &usize)| {
        vec![Cell::text(class), Cell::count(claims), Cell::percent(claims as f64 / release.claims as f64)]
    };
    Table::new("Classes", "", ["Class", "Claims", "Share"], release.classes.iter().map(row).collect())
}
