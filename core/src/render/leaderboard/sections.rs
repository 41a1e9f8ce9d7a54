//! Leaderboards as pages of the site.

use super::tables::reported;
use crate::analysis::leaderboard::{Board, Filter, Row};
use crate::render::charts::{self, boards};
use crate::render::{Cell, Document, Part, Table, glossary};
use crate::scoring::ReleaseSummary;
use crate::stats::Estimate;

impl Board {
    /// `own` are the ids of the visitor's runs, which only they see, and `own_warnings` are about those.
    pub fn sections(&self, filter: &Filter, own: &[String], own_warnings: Vec<String>) -> Document {
        let mut board = self.clone();
        for (shown, row) in board.rows.iter_mut().zip(&self.rows) {
            if self.rows.iter().filter(|other| is_same(&other.about.name, &row.about.name)).count() > 1 {
                shown.about.name = row.system(self);
            }
            shown.about.name += if own.contains(&row.id) { " (yours)" } else { "" };
        }
        let (Self { release, rows, .. }, mut document) = (&board, board.without_tables());
        let of_release = release.warnings();
        document.warnings.extend(own_warnings.into_iter().filter(|warning| !of_release.contains(warning)));
        let subject = filter.subject(&release.id);
        document.subject.clone_from(&subject);
        let Document { facts, mut warnings, signatures, .. } = document.clone();
        warnings.retain(|warning| !release.notices.contains(warning));
        let mut parts = Vec::from_iter(facts.into_iter().skip(1).map(Part::Text));
        let link = |revision: &String| {
            (
                format!("The leaderboard of revision {revision}"),
                format!("#/leaderboard?release={}@{revision}", release.id),
            )
        };
        let earlier = Part::Links(board.other_revisions.keys().map(link).collect());
        if let Some(metric) = board.metric {
            let ranking = board.ranking(own).sortable();
            parts.extend([Part::Table(ranking), glossary(&board.shown_metrics()), Part::Warnings(warnings), earlier]);
            let ranked = || rows.iter().filter(|row| row.rank.is_some());
            let estimates = ranked().map(|row| (row.about.name.as_str(), row.primary()));
            parts.extend(
                charts::ranking_of(metric, &Vec::from_iter(estimates)).map(|it| Part::Chart(it.chart(&subject))),
            );
            document.add("Ranking", parts);
            let costs = ranked().filter_map(|row| Some((row.about.name.as_str(), row.about.cost?, row.primary())));
            document.add("Cost", boards::against_cost(&subject, metric, &Vec::from_iter(costs)).map(Part::Chart));
            document.add("The runs", [Part::Table(board.facts().sortable()), Part::Code(signatures.concat())]);
        } else {
            document.add("Ranking", parts.into_iter().chain([Part::Warnings(warnings), earlier]));
        }
        let tables = board.reported.iter().map(|table| Table { is_foreign: true, ..reported(table).sortable() });
        document.add("Published by others", tables.map(Part::Table));
        document
    }
}

impl Row {
    fn primary(&self) -> Estimate {
        self.metrics.primary().1
    }

    /// What makes it the same system in another release.
    fn system(&self, board: &Board) -> String {
        let name = |Row { about, .. }: &Row| match &about.organisation {
            Some(organisation) => format!("{} ({organisation})", about.name),
            None => about.name.clone(),
        };
        let is_shared = board.rows.iter().any(|other| other.id != self.id && is_same(&name(other), &name(self)));
        if is_shared { format!("{} [{}]", name(self), self.id) } else { name(self) }
    }
}

fn is_same(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

/// The ranked runs of one protocol's releases, which come in order with their periods.
pub fn trends(all: &[(String, &Board)], filter: &Filter) -> Document {
    let all: Vec<_> = all.iter().filter(|(_, board)| board.rows.iter().any(|row| row.rank.is_some())).collect();
    let mut document = Document::default();
    let [(_, first), .., (_, last)] = all[..] else {
        document.add("Trends", [Part::Text("A trend needs ranked runs on two releases or more.".into())]);
        return document;
    };
    let (metric, _) = first.rows[0].metrics.primary();
    let subject = filter.subject(&format!("{} to {}", first.release.id, last.release.id));
    let mut runs: Vec<(String, Vec<Option<Estimate>>)> = Vec::new();
    for (position, (_, board)) in all.iter().enumerate().rev() {
        for row in board.rows.iter().filter(|row| row.rank.is_some()) {
            let name = row.system(board);
            let known = runs.iter().position(|(own, _)| is_same(own, &name)).unwrap_or(runs.len());
            runs.extend((known == runs.len()).then(|| (name, vec![None; all.len()])));
            runs[known].1[position] = Some(row.primary());
        }
    }
    let periods = Vec::from_iter(all.iter().map(|(period, _)| period.clone()));
    let row = |(name, estimates): &(String, Vec<Option<Estimate>>)| {
        let cell = |(estimate, period): (&Option<Estimate>, &String)| match estimate {
            Some(estimate) => Cell::metric(metric, Some(*estimate), name, &format!("release={period}")),
            None => Cell::number(String::new()),
        };
        [Cell::text(name)].into_iter().chain(estimates.iter().zip(&periods).map(cell)).collect()
    };
    let title = format!("{} by release", metric.name());
    let note =
        "Ranked runs of the same name and organisation. Releases differ in difficulty, so compare within a column.";
    let table =
        Table::new(&title, note, ["Run".to_owned()].into_iter().chain(periods.clone()), runs.iter().map(row).collect());
    let chart = boards::trends(&subject, metric, &periods, &runs);
    document.signatures = all.iter().map(|(_, board)| board.rows[0].signature.clone()).collect();
    let statements = all.chunk_by(|one, next| one.1.release.labels_from == next.1.release.labels_from).map(|alike| {
        let periods = Vec::from_iter(alike.iter().map(|(period, _)| period.as_str()));
        format!("{}: {}", periods.join(", "), alike[0].1.release.labels_from.statement)
    });
    document.facts = statements.collect();
    let notices =
        |release: &ReleaseSummary| Vec::from_iter(release.warnings().iter().map(|it| format!("{}: {it}", release.id)));
    document.warnings = all.iter().flat_map(|(_, board)| notices(&board.release)).collect();
    document.subject = subject;
    let notices = Part::Folded("The releases' notices".into(), vec![Part::Warnings(document.warnings.clone())]);
    let table = Part::Table(table.sortable());
    document.add("Trends", [Part::Chart(chart), table, Part::Notes(document.facts.clone()), notices]);
    document
}
