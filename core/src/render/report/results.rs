//! The tables with a row for each system: results, subsets, cutoffs, classes and calibration.

use super::tables::counted;
use crate::base::phrases::{excerpt, grouped};
use crate::model::Bins;
use crate::protocols::confidence::OF_CONFIDENCE;
use crate::protocols::evidence::GATED_ACCURACY;
use crate::protocols::metric::{Scoped, Unit};
use crate::protocols::{self, AnswerKind};
use crate::render::{Cell, Table, Tone, digits};
use crate::scoring::drill_down::Figure;
use crate::scoring::systems::{Mean, MeanSlice, Means};
use crate::scoring::{Report, SystemResult};
use crate::stats::Estimate;
use crate::stats::repeats::{mean, standard_deviation};

/// With more columns of metrics, only the first has intervals, and no cell has its unit.
pub const MOST_FULL_COLUMNS: usize = 5;
const TIED: char = '†';
const DIFFERENT: char = '‡';

impl Report {
    pub(crate) fn has_repeats(&self) -> bool {
        self.systems.len() < self.runs.len()
    }

    /// The best first, and those without a value last.
    pub(crate) fn ranked_by(&self, metric: Scoped) -> Vec<&SystemResult> {
        let loss =
            |system: &SystemResult| system.metrics.value(metric).map_or(f64::INFINITY, |it| metric.direction.loss(it));
        let mut ranked = Vec::from_iter(&self.systems);
        ranked.sort_by(|one, other| loss(one).total_cmp(&loss(other)));
        ranked
    }

    /// The best first within each group, and the groups in the order of their best.
    pub(crate) fn in_table_order(&self) -> Vec<&SystemResult> {
        self.in_groups_by(self.options.shown[0])
    }

    /// The groups keep their order whatever the metric.
    pub(crate) fn in_groups_by(&self, metric: Scoped) -> Vec<&SystemResult> {
        let (ranked, mut ordered) = (self.ranked_by(self.options.shown[0]), self.ranked_by(metric));
        ordered.sort_by_key(|system| ranked.iter().position(|own| own.group == system.group));
        ordered
    }

    /// Those that it is sliced by.
    pub(crate) fn fields(&self) -> Vec<&str> {
        self.systems.iter().take(1).flat_map(|system| &system.slices.0).map(|(field, _)| field.as_str()).collect()
    }

    /// The `most` largest of a field, the largest first. Periods keep their order.
    pub(crate) fn subsets(&self, field: &str, most: usize) -> Vec<&MeanSlice> {
        let mut subsets = Vec::from_iter(self.systems.iter().take(1).filter_map(|own| own.slices.get(field)).flatten());
        subsets.sort_by_key(|subset| std::cmp::Reverse(subset.claims));
        subsets.truncate(most);
        if is_period(field) {
            subsets.sort_by_key(|subset| &subset.value);
        }
        subsets
    }
}

pub fn is_period(field: &str) -> bool {
    ["quarter", "month"].contains(&field)
}

impl SystemResult {
    pub(crate) fn slice(&self, field: &str, value: &str) -> Option<&MeanSlice> {
        self.slices.get(field)?.iter().find(|slice| slice.value == value)
    }

    /// Nothing if it has repeats, whose mean no single list of answers stands behind.
    pub(super) fn only_run(&self) -> Option<&str> {
        if let [only] = &self.runs[..] { Some(only) } else { None }
    }

    pub(super) fn cell(&self, metric: Scoped, means: Option<&Means>, scope: &str) -> Cell {
        let mean = means.and_then(|means| means.get(metric));
        let (name, scope) = match self.only_run() {
            Some(run) => (run, scope.to_owned()),
            None => (self.name.as_str(), format!("mean {scope}")),
        };
        let cell = Cell::metric(metric, mean.map(Mean::estimate), name, &scope);
        self.opening(cell).with_sd(metric.unit, mean.and_then(|own| own.sd))
    }

    pub(super) fn opening(&self, cell: Cell) -> Cell {
        Cell { drill_down: cell.drill_down.filter(|_| self.only_run().is_some()), ..cell }
    }
}

impl MeanSlice {
    pub(crate) fn heading(&self) -> String {
        format!("{} ({})", excerpt(&self.value, 200), grouped(self.claims))
    }
}

/// A table that starts with each row's group, if any system has one, and its name.
pub struct BySystem<'a> {
    report: &'a Report,
    has_groups: bool,
    table: Table,
}

impl<'a> BySystem<'a> {
    pub fn new(report: &'a Report, title: &str, note: &str, header: impl IntoIterator<Item = String>) -> Self {
        let has_groups = report.systems.iter().any(|system| system.group.is_some());
        let first = has_groups.then_some("Group").into_iter().chain(["System"]).map(str::to_owned);
        let table = Table {
            has_group_column: has_groups,
            ..Table::new(title, note, first.chain(header), Vec::new()).sortable()
        };
        Self { report, has_groups, table }
    }

    pub fn add(&mut self, system: &SystemResult, cells: impl IntoIterator<Item = Cell>) {
        let group = self.has_groups.then(|| Cell::text(system.group.clone().unwrap_or_default()));
        self.table.rows.push(group.into_iter().chain([Cell::text(&system.label)]).chain(cells).collect());
    }

    pub fn add_baseline(&mut self, name: &str, cells: impl IntoIterator<Item = Cell>) {
        let name = Cell { tone: Some(Tone::Baseline), ..Cell::text(name) };
        self.table
            .rows
            .push(self.has_groups.then(|| Cell::text("Baselines")).into_iter().chain([name]).chain(cells).collect());
    }

    /// The position of the column that has this one among those that were added.
    fn column(&self, added: usize) -> usize {
        added + 1 + usize::from(self.has_groups)
    }

    /// Among the systems, as far as the printed digits show.
    fn embolden(&mut self, added: usize, metric: Scoped) {
        let (column, name) = (self.column(added), self.column(0) - 1);
        let systems = self.table.rows.iter_mut().filter(|row| row[name].tone != Some(Tone::Baseline));
        let cells = Vec::from_iter(systems.map(|row| &mut row[column]).filter(|cell| !cell.figures.is_empty()));
        let loss = |cell: &Cell| metric.direction.loss(cell.figures[0]);
        let best = cells.iter().min_by(|one, other| loss(one).total_cmp(&loss(other))).map(|cell| cell.text.clone());
        let has_rivals = cells.len() > 1;
        cells.into_iter().for_each(|cell| cell.is_best = has_rivals && Some(&cell.text) == best.as_ref());
    }

    /// Says what stands beside the values.
    pub fn finish(mut self) -> Table {
        let beside = Vec::from_iter(self.table.rows.iter().flatten().filter_map(|cell| cell.interval.as_ref()));
        let has = |sign: char| beside.iter().any(|text| text.contains(sign));
        let over = if self.report.has_repeats() { "claims and repeats" } else { "claims" };
        let notes = [
            has('±').then(|| "± gives the standard deviation over the repeats.".to_owned()),
            has('[').then(|| format!("Brackets hold 95% intervals over {over}.")),
        ];
        self.table.interval_note = Vec::from_iter(notes.into_iter().flatten()).join(" ");
        if self.report.has_repeats() {
            self.table.note =
                format!("{} Repeated runs of a system are averaged.", self.table.note).trim_start().to_owned();
        }
        self.table
    }
}

/// A heading above each run of columns that share their scope or the start of their name, and a short one for each.
fn headings(metrics: &[Scoped], is_dense: bool) -> Vec<(String, String)> {
    let split = |metric: &Scoped| match (metric.scope.name(), metric.metric.name.split_once(", ")) {
        (Some(scope), _) => (scope, metric.metric.name),
        (None, Some((start, rest))) => (start.to_owned(), rest),
        (None, None) => (String::new(), metric.metric.name),
    };
    let heading = |metric: &Scoped| match split(metric) {
        (above, "Accuracy") if is_dense => (above, "Acc.".to_owned()),
        (above, "Macro-F1") if is_dense => (above, "F1".to_owned()),
        (above, own) => (above, own.to_owned()),
    };
    metrics.iter().map(heading).collect()
}

/// The benchmark's own table, or the columns that were asked for.
pub fn results(report: &Report) -> Table {
    let (shown, systems) = (&report.options.shown, report.in_table_order());
    let (is_dense, counts_runs) = (shown.len() > MOST_FULL_COLUMNS, usize::from(report.has_repeats()));
    let header = std::iter::repeat_n("Runs".to_owned(), counts_runs).chain(shown.iter().map(|metric| metric.name()));
    let mut table = BySystem::new(report, "Results", "", header);
    let trimmed = |at: usize, mut cell: Cell| {
        if is_dense {
            cell.text = cell.text.trim_end_matches('%').trim_end_matches(" pts").to_owned();
        }
        match cell.interval.take().filter(|_| at == 0 || !is_dense) {
            // Repeats would otherwise give each cell four numbers.
            Some(beside) if at > 0 && report.has_repeats() => {
                cell.interval = beside.split(' ').next().filter(|it| it.starts_with('±')).map(str::to_owned)
            }
            beside => cell.interval = beside,
        }
        cell
    };
    for &system in &systems {
        let cells = shown.iter().enumerate().map(|(at, &metric)| Cell {
            mark: mark(report, system, metric),
            ..trimmed(at, system.cell(metric, Some(&system.metrics), "overall"))
        });
        table.add(system, std::iter::repeat_n(Cell::count(system.runs.len()), counts_runs).chain(cells));
    }
    for baseline in &report.baselines {
        let cells = shown.iter().enumerate().map(|(at, &metric)| {
            trimmed(at, Cell::metric(metric, baseline.metrics.get(metric), &baseline.name, "baseline"))
        });
        table.add_baseline(&baseline.name, std::iter::repeat_n(Cell::number(String::new()), counts_runs).chain(cells));
    }
    shown.iter().enumerate().for_each(|(at, &metric)| table.embolden(counts_runs + at, metric));
    let first = table.column(counts_runs);
    let plain = table.table.header[..first].iter().map(|name| (String::new(), name.clone()));
    table.table.headings = plain.chain(headings(shown, is_dense)).collect();
    table.table.note = note(report, is_dense);
    table.finish()
}

fn mark(report: &Report, system: &SystemResult, metric: Scoped) -> Option<char> {
    let other = report.options.reference.as_ref().or_else(|| Some(&report.ranked_by(metric).first()?.name))?;
    let comparison = report.comparison(metric, &system.name, other).filter(|own| own.p.is_some())?;
    match report.options.reference {
        Some(_) => comparison.is_clear().then_some(DIFFERENT),
        None => comparison.better().is_none().then_some(TIED),
    }
}

fn note(report: &Report, is_dense: bool) -> String {
    let (shown, first) = (&report.options.shown, report.options.shown[0]);
    let mut note = format!("Ranked by {}, {} first.", first.name(), first.direction.best());
    if is_dense && shown.iter().any(|metric| metric.unit != Unit::Plain) {
        note += " Shares, such as accuracy and F1, are in percent.";
    }
    let is_tested =
        |metric: &&Scoped| report.system_comparisons.iter().any(|own| own.metric == **metric && own.p.is_some());
    let tested = Vec::from_iter(shown.iter().filter(is_tested).map(|metric| metric.name()));
    if !tested.is_empty() {
        let only = if tested.len() < shown.len() {
            format!(", tested in {} only", tested.join(" and "))
        } else {
            String::new()
        };
        note += &match &report.options.reference {
            Some(name) => format!(
                " {DIFFERENT} differs clearly from {} (p < 0.05 after Holm's correction{only}).",
                excerpt(name, 80)
            ),
            None => format!(" {TIED} is not clearly worse than the best (p ≥ 0.05 after Holm's correction{only})."),
        };
    }
    if let Some(threshold) = report.options.evidence_threshold.filter(|_| shown.contains(&GATED_ACCURACY.whole())) {
        note += &format!(" Gated accuracy needs the right answer and evidence that scores above {threshold}.");
    }
    if report.skips_any() {
        note += " The baselines answer every claim.";
    }
    note
}

/// Systems by the `most` largest subsets of a field.
pub fn subsets(report: &Report, field: &str, most: usize) -> Table {
    let (metric, subsets, all) =
        (report.options.shown[0], report.subsets(field, most), report.subsets(field, usize::MAX).len());
    let mut note = format!("{} on each subset, whose number of claims is in parentheses.", metric.name());
    if subsets.len() < all {
        note += &format!(" These are the {} largest of {all} subsets.", subsets.len());
    }
    if report.subsets(field, usize::MAX).iter().map(|subset| subset.claims).sum::<usize>() > report.options.claims {
        note += " A claim with several values counts in each.";
    }
    if protocols::named(report.release.protocol).features().answers == AnswerKind::Label
        && ["macro_f1", "overall"].contains(&metric.metric.key)
    {
        note += " Macro-F1 is over every label, so a subset whose gold lacks one cannot reach 100%.";
    }
    let mut table = BySystem::new(report, &format!("By {field}"), &note, subsets.iter().map(|subset| subset.heading()));
    let scope = |subset: &MeanSlice| format!("{field}={}", subset.value);
    for system in report.in_table_order() {
        let cell = |subset: &&MeanSlice| {
            system.cell(metric, system.slice(field, &subset.value).map(|own| &own.metrics), &scope(subset))
        };
        // Many subsets have no room for the repeats' spread.
        let has_room = |cell: &Cell| subsets.len() <= MOST_FULL_COLUMNS || cell.figures.len() > 1;
        table.add(
            system,
            subsets.iter().map(cell).map(|cell| if has_room(&cell) { cell } else { Cell { interval: None, ..cell } }),
        );
    }
    for baseline in report.baselines.iter().take(1) {
        let cell = |subset: &&MeanSlice| {
            let own = baseline.slices.get(field).into_iter().flatten().find(|own| own.value == subset.value);
            Cell::metric(metric, own.and_then(|own| own.metrics.get(metric)), &baseline.name, &scope(subset))
        };
        table.add_baseline(&baseline.name, subsets.iter().map(cell));
    }
    (0..subsets.len()).for_each(|column| table.embolden(column, metric));
    table.finish()
}

pub fn cutoffs(report: &Report) -> Table {
    let metric = report.options.shown[0];
    let name = metric.name();
    let headings = [
        ("", "Cutoff"),
        ("Claims", "up to it"),
        ("Claims", "after"),
        (&name, "up to it"),
        (&name, "after"),
        (&name, "after minus before"),
    ];
    let note = "A worse score after the cutoff may mean that the model trained on the earlier claims \
                (contamination), or that the later claims are harder.";
    let mut table = BySystem::new(
        report,
        "At the cutoff",
        note,
        headings.map(|(above, own)| format!("{above} {own}").trim().to_owned()),
    );
    for (system, cutoff) in report.in_table_order().into_iter().filter_map(|own| Some((own, own.cutoff.as_ref()?))) {
        let (sides, run) = ([&cutoff.before, &cutoff.after], &system.runs[0]);
        let claims =
            sides.map(|side| system.opening(counted(side.claims, run, &side.value, Figure::Status("expected".into()))));
        let values = sides.map(|side| Cell { interval: None, ..system.cell(metric, Some(&side.metrics), &side.value) });
        let difference =
            Cell::estimate(metric.unit.of_difference(), cutoff.difference.get(metric).unwrap_or_default().estimate());
        let difference = system.opening(difference.opening(run, "overall", Figure::Metric(metric.key())));
        table.add(
            system,
            [Cell::text(cutoff.date.to_string())].into_iter().chain(claims).chain(values).chain([difference]),
        );
    }
    let plain = table.table.header[..table.column(0)].iter().map(|name| (String::new(), name.clone()));
    table.table.headings = plain.chain(headings.map(|(above, own)| (above.to_owned(), own.to_owned()))).collect();
    table.finish()
}

/// The F1 of each class that the gold has, unless the protocol has a matrix for each window.
pub fn classes(report: &Report) -> Table {
    let matrices = protocols::named(report.release.protocol).matrices();
    let key =
        matrices.iter().find(|own| own.bins == Bins::Three && own.scope.key().is_none()).map_or("", |own| &own.key);
    let first = report.runs.iter().find_map(|run| run.confusion.get(key));
    let shown = first.into_iter().flat_map(|own| own.labels.iter().zip(&own.matrix)).enumerate();
    let shown = shown.filter(|(_, (_, row))| row.iter().any(|&claims| claims > 0));
    let (classes, labels): (Vec<usize>, Vec<String>) = shown.map(|(at, (label, _))| (at, label.clone())).unzip();
    let mut table = BySystem::new(report, "F1 by class", "", labels);
    for system in report.in_table_order().into_iter().filter(|_| !classes.is_empty()) {
        let cell = |class: usize| {
            let repeats = system.positions.iter().filter_map(|&at| report.runs[at].confusion.get(key));
            let estimates = Vec::from_iter(repeats.map(|own| own.per_class[class].estimates()[2].1));
            if let [only] = estimates[..] {
                return Cell::estimate(Unit::Share, only).opening(
                    &system.runs[0],
                    "overall",
                    Figure::Class(key.to_owned(), class),
                );
            }
            let values = Vec::from_iter(estimates.iter().filter_map(|own| own.value));
            Cell::estimate(Unit::Share, Estimate::without_interval(Some(mean(&values))))
                .with_sd(Unit::Share, standard_deviation(&values))
        };
        table.add(system, classes.iter().copied().map(cell));
    }
    table.finish()
}

pub fn calibration(report: &Report) -> Table {
    const KEPT: [f64; 3] = [1.0, 0.8, 0.5];
    let metrics = OF_CONFIDENCE.map(|metric| metric.whole());
    let kept = KEPT.map(|share| format!("{}%", share * 100.0));
    let note = "How well confidence predicts a right answer, over the answers that state one. ECE has ten bins of \
                equal width. Lower ECE and Brier score and higher AUROC are better.";
    let header = metrics
        .map(Scoped::name)
        .into_iter()
        .chain(kept.iter().map(|share| format!("Accuracy (%), the surest {share}")));
    let mut table = BySystem::new(report, "Calibration", note, header);
    for (system, own) in report.in_table_order().into_iter().filter_map(|own| Some((own, own.calibration.as_ref()?))) {
        let selective = own
            .selective
            .iter()
            .filter(|point| KEPT.contains(&point.kept))
            .map(|point| Cell::number(digits(Unit::Share, point.accuracy)).of([point.accuracy]));
        let cells = metrics.map(|metric| system.cell(metric, Some(&system.metrics), "overall"));
        table.add(system, cells.into_iter().chain(selective));
    }
    metrics.into_iter().enumerate().for_each(|(at, metric)| table.embolden(at, metric));
    let plain = table.table.header[..table.column(metrics.len())].iter().map(|name| (String::new(), name.clone()));
    table.table.headings = plain.chain(kept.map(|own| ("Accuracy (%), the surest".to_owned(), own))).collect();
    table.finish()
}
