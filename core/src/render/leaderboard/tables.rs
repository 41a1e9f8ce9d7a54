//! A leaderboard as tables.

use crate::analysis::leaderboard::{Board, ReportedTable, Row, loss};
use crate::base::json;
use crate::base::phrases::{count, quoted, some_of};
use crate::protocols;
use crate::protocols::metric::Scoped;
use crate::render::{Cell, Document, Format, Part, Table, Tone, metrics};
use crate::scoring::Baseline;

impl Board {
    fn document(&self) -> Document {
        let mut document = self.without_tables();
        let ours = (!self.rows.is_empty()).then(|| [self.ranking(&[]), self.facts()]).into_iter().flatten();
        document.add("", ours.chain(self.reported.iter().map(reported)).map(Part::Table));
        document
    }

    pub(super) fn without_tables(&self) -> Document {
        let release = &self.release;
        let revision = release.revision.as_ref().map(|name| format!(", revision {name}")).unwrap_or_default();
        let mut document = Document {
            facts: vec![release.labels_from.statement.clone()],
            warnings: release.warnings(),
            signatures: self.rows.iter().take(1).map(|row| row.signature.clone()).collect(),
            ..Document::new(format!("Leaderboard of {}{revision}", release.id))
        };
        if self.filtered_out > 0 {
            document.facts.push(format!("The filter leaves out {}.", count(self.filtered_out, "run")));
        } else if self.rows.is_empty() {
            document.facts.push("No run has been submitted for these gold labels.".to_owned());
        }
        for row in &self.rows {
            let unranked =
                row.unranked.as_ref().map(|why| format!("{} is not ranked: {why}.", quoted(&row.about.name)));
            document.warnings.extend(unranked);
            document
                .warnings
                .extend(row.flags.iter().map(|flag| format!("{}: {}", quoted(&row.about.name), flag.message)));
        }
        document.warnings.extend(self.other_revisions.iter().map(|(revision, names)| {
            format!("Revision {revision} has other gold, and a leaderboard of its own with {}.", some_of(names, 5))
        }));
        document
    }

    /// Nothing for CSV.
    pub fn render(&self, format: Format) -> Option<String> {
        match format {
            Format::Json => Some(json::pretty(self)),
            _ => self.document().render(format),
        }
    }

    pub(super) fn shown_metrics(&self) -> [Scoped; 2] {
        let definition = protocols::named(self.release.protocol);
        [definition.headline_metrics()[0], definition.second_metric()]
    }

    /// `own` are the ids of the visitor's runs.
    pub(super) fn ranking(&self, own: &[String]) -> Table {
        let shown = self.shown_metrics();
        let cells = |row: &Row| {
            let name = &row.about.name;
            let rank = row.rank.map_or(Cell::number("-".to_owned()), Cell::count);
            let range = row
                .rank_range
                .map(|[best, worst]| if best == worst { best.to_string() } else { format!("{best}–{worst}") });
            let flags = Vec::from_iter(row.flags.iter().map(|flag| flag.label)).join("; ");
            // On a phone, the last column is out of sight.
            let tone = (!flags.is_empty()).then_some(Tone::Caution);
            let [shown_name, flags] = [name, &flags].map(|text| Cell { tone, ..Cell::text(text) });
            let mut cells = metrics::row(vec![rank, shown_name], &shown, &row.metrics, name, "overall");
            let range = Cell::number(range.unwrap_or_default()).of(row.rank_range.map(|[best, _]| best as f64));
            cells.extend([Cell::percent(row.coverage), range, flags]);
            cells.iter_mut().filter(|_| own.contains(&row.id)).for_each(|cell| cell.tone = Some(Tone::Own));
            (row.rank.is_none(), loss(&row.metrics), cells)
        };
        let of_baseline = |Baseline { name, metrics, .. }: &Baseline| {
            let name_cell = Cell { tone: Some(Tone::Baseline), ..Cell::text(format!("{name} (baseline)")) };
            let mut cells =
                metrics::row(vec![Cell::number(String::new()), name_cell], &shown, metrics, name, "baseline");
            cells.extend([Cell::number(String::new()), Cell::number(String::new()), Cell::text("")]);
            (false, loss(metrics), cells)
        };
        let mut rows = Vec::from_iter(self.rows.iter().map(cells).chain(self.baselines.iter().map(of_baseline)));
        rows.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let note = "With 95% intervals. A run's plausible ranks span the runs that do not differ clearly from it (p ≥ 0.05 in \
                    a paired test of those two). A baseline gives every claim the same answer.";
        let header = metrics::header(&["Rank", "Run"], &shown).into_iter();
        let header = header.chain(["Answered", "Plausible ranks", "Flags"].map(String::from));
        Table::new("Ranking", note, header, rows.into_iter().map(|(.., cells)| cells).collect())
    }

    pub(super) fn facts(&self) -> Table {
        let number = |figure: Option<f64>, text: Option<String>| Cell::number(text.unwrap_or_default()).of(figure);
        let has_links = self.rows.iter().any(|row| row.about.code.is_some() || row.about.paper.is_some());
        let link =
            |url: &Option<String>| Cell { is_link: url.is_some(), ..Cell::text(url.clone().unwrap_or_default()) };
        let cells = |Row { about, .. }: &Row| {
            let mut cells = vec![
                Cell::text(&about.name),
                Cell::text(about.organisation.clone().unwrap_or_default()),
                Cell::text(about.cutoff.map(|day| day.to_string()).unwrap_or_default()),
                Cell::text(about.search.map_or("", |searched| if searched { "yes" } else { "no" })),
                number(about.token_limit.map(|tokens| tokens as f64), about.token_limit.map(|it| it.to_string())),
                number(about.cost, about.cost.map(|cost| format!("{cost:.2}"))),
                Cell::text(Vec::from_iter(about.tags.iter().map(String::as_str)).join(", ")),
            ];
            cells.extend([&about.code, &about.paper].map(link).into_iter().filter(|_| has_links));
            cells
        };
        let header = ["Run", "Organisation", "Cutoff", "Search", "Token limit", "Cost (USD)", "Tags"];
        let header = header.into_iter().chain(["Code", "Paper"].into_iter().filter(|_| has_links));
        Table::new("The runs", "Stated by submitters, unchecked.", header, self.rows.iter().map(cells).collect())
    }
}

pub(super) fn reported(table: &ReportedTable) -> Table {
    let figure = |figure: &Option<f64>| Cell::number(figure.map(|it| it.to_string()).unwrap_or_default()).of(*figure);
    let rows = table.rows.iter().map(|checked| {
        let finding = match checked.mean_of_cells.zip(checked.flagged) {
            Some((mean, true)) => format!("NO, the mean is {mean:.3}"),
            Some(_) => "yes".to_owned(),
            None => "cannot be checked".to_owned(),
        };
        let row = &checked.row;
        let organisation = Cell::text(row.organisation.clone().unwrap_or_default());
        let finding = Cell { tone: checked.flagged.filter(|&is| is).map(|_| Tone::Caution), ..Cell::text(finding) };
        let first = [Cell::text(&row.name), organisation, figure(&row.overall), finding];
        first.into_iter().chain(row.cells.iter().map(figure)).collect()
    });
    let header = ["Model", "Organisation", "Overall", "Overall is the mean of the cells"].map(String::from);
    let note = "As published there. These figures are not rescored, and need not be comparable with ranked runs.";
    let header = header.into_iter().chain(table.columns.iter().cloned());
    Table::new(&format!("Reported by {}", table.source), note, header, rows.collect())
}
