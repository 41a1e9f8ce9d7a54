//! LiveFact's own tables: the reasoning gap and the entity shift.

use super::results::BySystem;
use crate::model::{Mode, Window};
use crate::protocols::livefact::behaviour::{BEHAVIOURS, CONSTANT};
use crate::protocols::livefact::metrics::{OF_SHIFT, REASONING_GAP, accuracy, settings};
use crate::protocols::metric::{Scope, Scoped};
use crate::render::{Cell, Document, Part, Table, charts, glossary};
use crate::scoring::{Report, SystemResult};

pub fn add_sections(report: &Report, is_final: bool, document: &mut Document) {
    let note =
        "CLS asks what is true. INF asks what the evidence so far shows, so Ambiguous is often right before the event.";
    document.add("Windows", report.charts(charts::windows).into_iter().chain([Part::Notes(vec![note.into()])]));
    let shown = BEHAVIOURS.into_iter().filter(|&own| report.systems.iter().any(|system| system.behaviour == Some(own)));
    let behaviours = Part::Glossary(shown.map(|own| (own.name.to_owned(), own.explanation.to_owned())).collect());
    let mut parts = if is_final {
        [vec![Part::Table(behaviour(report)), behaviours], report.charts(charts::reasoning_gap)].concat()
    } else {
        Vec::new()
    };
    let table = shift(report);
    if table.rows.is_empty() {
        parts.push(Part::Notes(vec![
            "No run answered the claims with fictional names, so there is no SSA factor.".into(),
        ]));
    } else {
        let by_setting =
            Part::Folded("The entity shift in each setting".into(), vec![Part::Table(shift_by_setting(report))]);
        parts.extend(
            [Part::Table(table), glossary(&of_shift(Scope::WHOLE))].into_iter().chain(is_final.then_some(by_setting)),
        );
    }
    document.add("Reasoning and memory", parts);
}

pub fn behaviour(report: &Report) -> Table {
    let ([cls, inf], gap) = (Mode::ALL.map(|mode| accuracy(mode, Window::Before)), REASONING_GAP.whole());
    let mut note = "The gap is INF minus CLS accuracy before the event. Always answering Ambiguous earns a gap \
                    without any reasoning."
        .to_owned();
    if report.options.resamples == 0 {
        note += " Without intervals, no run is called Uncertainty Aware or Overconfident.";
    }
    let header = ["CLS accuracy", "INF accuracy", REASONING_GAP.name, "Behaviour"].map(str::to_owned);
    let mut table = BySystem::new(report, "Reasoning gap", &note, header);
    let mut systems = report.in_groups_by(gap);
    systems.retain(|system| system.behaviour.is_some());
    for system in &systems {
        let [cls, inf, gap] = [cls, inf, gap].map(|metric| system.cell(metric, Some(&system.metrics), "overall"));
        let behaviour = Cell::text(system.behaviour.map_or("", |own| own.name));
        table.add(system, [cls, inf].map(|cell| Cell { interval: None, ..cell }).into_iter().chain([gap, behaviour]));
    }
    for baseline in report.baselines.iter().take(1).filter(|_| !systems.is_empty()) {
        let cells = [cls, inf, gap]
            .map(|metric| Cell::metric(metric, baseline.metrics.get(metric), &baseline.name, "baseline"));
        table.add_baseline(&baseline.name, cells.into_iter().chain([Cell::text(CONSTANT.name)]));
    }
    table.finish()
}

fn of_shift(scope: Scope) -> Vec<Scoped> {
    OF_SHIFT.iter().map(|metric| metric.over(scope)).collect()
}

/// Only the factor has its interval. Nothing if the system has no shifted answers in this scope.
fn shift_cells(system: &SystemResult, scope: Scope) -> Option<Vec<Cell>> {
    let mut cells =
        Vec::from_iter(of_shift(scope).into_iter().map(|metric| system.cell(metric, Some(&system.metrics), "overall")));
    let (factor, ingredients) = cells.split_last_mut()?;
    ingredients.iter_mut().for_each(|cell| cell.interval = None);
    (!factor.figures.is_empty()).then_some(cells)
}

const FACTOR: &str = "The SSA factor is the drop in accuracy times the overturn rate, both as fractions, times 100.";

pub fn shift(report: &Report) -> Table {
    let note = format!(
        "A system that remembers the events loses accuracy once their names are fictional. {FACTOR} Each column is a \
         mean over windows and modes, so the factor need not be the product of the means."
    );
    let mut table = BySystem::new(report, "Entity shift (SSA)", &note, OF_SHIFT.iter().map(|own| own.name.to_owned()));
    for system in report.in_table_order() {
        shift_cells(system, Scope::WHOLE).into_iter().for_each(|cells| table.add(system, cells));
    }
    table.finish()
}

pub fn shift_by_setting(report: &Report) -> Table {
    let header = ["Setting"].into_iter().chain(OF_SHIFT.iter().map(|own| own.name)).map(str::to_owned);
    let mut table = BySystem::new(report, "Entity shift by setting", FACTOR, header);
    for (system, scope) in report.in_table_order().into_iter().flat_map(|own| settings().map(move |scope| (own, scope)))
    {
        let setting = Cell::text(scope.name().unwrap_or_default());
        shift_cells(system, scope)
            .into_iter()
            .for_each(|cells| table.add(system, [setting.clone()].into_iter().chain(cells)));
    }
    table.finish()
}
