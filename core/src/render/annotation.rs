//! What people's annotations add up to, as tables.

use super::{Cell, Table};
use crate::analysis::annotation::{Merged, Validation};
use crate::base::phrases::{excerpt, grouped};
use crate::protocols::metric::Unit;
use crate::stats::Estimate;
use crate::stats::kappa::Agreement;

pub fn agreement(rows: &[Agreement]) -> Table {
    let row = |it: &Agreement| {
        let observed = it.observed.map_or_else(|| Cell::number("n/a".into()), Cell::percent);
        let undefined = || format!("undefined: {}", it.undefined.unwrap_or_default());
        let kappa = it.kappa.map_or_else(undefined, |kappa| format!("{kappa:.3}"));
        vec![Cell::text(&it.question), Cell::count(it.claims), observed, Cell::number(kappa)]
    };
    let header = ["Question", "Claims", "Pairs that agree", "Fleiss' kappa"];
    Table::new("Agreement between reviewers", "", header, rows.iter().map(row).collect())
}

impl Merged {
    pub fn tables(&self) -> Vec<Table> {
        let counts = [self.agreed, self.unresolved.len(), self.awaiting].map(Cell::count);
        let counts = Table::new("Claims", "", ["Agreed", "Unresolved", "Under three reviewers"], vec![counts.into()]);
        let rows = self.unresolved.iter().flat_map(|claim| {
            claim.answers.iter().map(|(question, answers)| {
                let answers = Vec::from_iter(answers.iter().map(|(name, label)| format!("{name}: {label}")));
                [excerpt(&claim.text, 50), question.clone(), answers.join(", ")].map(Cell::text).into()
            })
        });
        let title = format!("Unresolved ({})", grouped(self.unresolved.len()));
        let unresolved = Table::new(&title, "", ["Claim", "Question", "Answers"], rows.collect());
        [counts, agreement(&self.agreement), unresolved].into_iter().filter(|it| !it.rows.is_empty()).collect()
    }
}

impl Validation {
    pub fn tables(&self) -> Vec<Table> {
        let table = |title: &str, header: &[&str], rows| Table::new(title, "", header.iter().copied(), rows);
        let cell = |unit, value| Cell::estimate(unit, Estimate::without_interval(value));
        let coverage = self.claims_by_reviewers.iter().map(|(&by, &claims)| vec![Cell::count(by), Cell::count(claims)]);
        let ensembles = [("Ensemble", &self.ensemble), ("Ensemble, all claims", &self.ensemble_without_filter)];
        let raters = self.raters.iter().map(|(name, errors)| (format!("{name} alone"), errors));
        let errors = ensembles.map(|(name, it)| (name.to_owned(), it)).into_iter().chain(raters).map(|(name, it)| {
            let [seven, three] = [it.accuracy_7, it.accuracy_3].map(|share| cell(Unit::Share, share));
            let [mse, mae] = [it.mse, it.mae].map(|error| cell(Unit::Plain, error));
            vec![Cell::text(name), Cell::count(it.n), mse, mae, seven, three]
        });
        let flags = [("Rectified", &self.rectified), ("Not rectified", &self.not_rectified)].map(|(name, it)| {
            let [n, flagged, by_any] = [it.n, it.flagged, it.flagged_by_any].map(Cell::count);
            vec![Cell::text(name), n, flagged, cell(Unit::Share, it.share), by_any]
        });
        let flagged = self.flagged_rectifications.iter().map(|it| {
            let answers = Vec::from_iter(it.answers.iter().map(|(name, answer)| format!("{name}: {answer}")));
            [it.id.clone(), excerpt(&it.text, 40), answers.join(", ")].map(Cell::text).into()
        });
        let metrics = ["Labels", "n", "MSE", "MAE", "7-bin accuracy", "3-bin accuracy"];
        let tables = [
            table("Claims rated", &["Reviewers", "Claims"], coverage.collect()),
            table("Integrity against the reviewers' mean", &metrics, errors.collect()),
            table("Faulty wording", &["Claims", "n", "Flagged by a majority", "Share", "Flagged by any"], flags.into()),
            agreement(&self.agreement),
            table("Flagged rectifications", &["Id", "Claim", "Answers"], flagged.collect()),
        ];
        tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }
}
