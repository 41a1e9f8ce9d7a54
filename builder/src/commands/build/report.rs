//! Publishes what a build made, and says what became of its records.

use std::path::Path;

use anyhow::{Result, bail};
use claimbench_core::base::phrases::{count, grouped, some_of};
use claimbench_core::formats::index::Listing;
use claimbench_core::model::{Origin, Protocol};
use claimbench_core::render::document::Cell;
use serde_json::{Map, Value, json};

use crate::pipeline::{Built, Funnel, HostCount, commonest};
use crate::services::models::Bill;
use crate::store::Corrections;
use crate::store::releases::{self, Published};
use crate::system::{Unfinished, console};

const CASES_SHOWN: usize = 15;
const CASES_IN_JSON: usize = 100;

/// What a build was asked for.
pub struct Goal {
    pub protocol: Protocol,
    pub origin: Origin,
    pub period: Option<String>,
    /// Not if it was to stop at an earlier stage.
    pub wants_release: bool,
    pub allows_pending: bool,
}

pub fn finish(Built { funnel, revisions, bill, hosts }: &Built, goal: &Goal, out: &Path, as_json: bool) -> Result<()> {
    let releases = if revisions.is_empty() { Ok(Vec::new()) } else { releases::publish(out, revisions) };
    let releases = releases.inspect_err(|_| bill.iter().for_each(Bill::say_if_spent))?;
    if !releases.is_empty() {
        warn_of_leftovers(goal, out, &releases)?;
    }
    let hosts_text = HostCount::table(hosts.as_deref().unwrap_or_default());
    if as_json {
        let by_reason = funnel.commonest(CASES_IN_JSON).map(|(reason, cases)| {
            let cases = cases.into_iter().map(|(value, count)| json!({"value": value, "count": count}));
            (reason.name(), Value::from_iter(cases))
        });
        let mut report = json!({
            "stages": funnel.stages(), "releases": releases, "warnings": funnel.warnings,
            "commonest": Map::from_iter(by_reason),
        });
        if let Some(hosts) = hosts {
            report["hosts"] = json!(hosts);
        }
        if let Some(bill) = bill {
            report[if bill.is_estimate { "estimate" } else { "costs" }] = json!(bill.stages);
            if !bill.requests.is_empty() {
                report["requests"] = json!(bill.requests);
            }
        }
        console::say(
            format!("{}{hosts_text}{}", commonest_text(funnel), models_text(funnel, bill.as_ref())).trim_end(),
        );
        console::print_json(&report)?;
    } else {
        let (funnel_text, commonest_text) = (funnel_text(funnel), commonest_text(funnel));
        console::print(format!("{funnel_text}\n{commonest_text}{hosts_text}{}", models_text(funnel, bill.as_ref())))?;
        print_releases(&releases)?;
    }
    if bill.as_ref().is_some_and(|bill| bill.is_estimate) {
        return Ok(());
    }
    let pending = count(funnel.pending(), "record");
    if let Some(cause) = bill.as_ref().and_then(|bill| bill.stopped.as_ref()) {
        bail!(Unfinished(format!("{cause}. {pending} pending, and nothing was released. All replies are kept.")));
    }
    if funnel.pending() > 0 && releases.is_empty() {
        let would_help = goal.wants_release && !goal.allows_pending;
        let otherwise = if would_help { ", or add --allow-pending to do without them" } else { "" };
        bail!(Unfinished(format!("{pending} pending, so nothing was released. Build again{otherwise}.")));
    }
    if releases.is_empty() && goal.wants_release {
        let period = goal.period.as_ref().map(|period| format!(" in {period}")).unwrap_or_default();
        bail!(Unfinished(format!(
            "no claim is left{period}, so nothing was released. `claimbench explain --dropped` shows why."
        )));
    }
    Ok(())
}

/// A correction that matches nothing may be for another release, or may have a mistyped id.
pub fn say_corrections(Corrections { path, by_id, .. }: &Corrections, funnel: &Funnel) {
    let applied = Vec::from_iter(funnel.corrections.iter().map(|(.., correction)| &correction.id));
    let (met, unmet): (Vec<_>, Vec<_>) = by_id.keys().partition(|id| applied.contains(id));
    if !by_id.is_empty() {
        let rest = (!unmet.is_empty()).then(|| format!(" This build did not reach {}.", some_of(&unmet, 10)));
        let (file, all) = (path.display(), count(by_id.len(), "correction"));
        console::say(format!("{file}: {} of {all} applied.{}", met.len(), rest.unwrap_or_default()));
    }
    let withdrawn = Vec::from_iter(applied.into_iter().filter(|&id| !by_id.contains_key(id)));
    if !withdrawn.is_empty() {
        console::say(format!("Left out as withdrawn, or for repeating a withdrawn claim: {}.", some_of(withdrawn, 10)));
    }
}

/// A build never removes a release, so what earlier builds left may no longer fit.
fn warn_of_leftovers(goal: &Goal, out: &Path, built: &[Published]) -> Result<()> {
    let index = releases::index(out)?;
    let is_left = |listing: &&Listing| {
        (listing.protocol, listing.origin) == (goal.protocol, goal.origin)
            && !listing.is_pooled()
            && built.iter().all(|it| it.id != listing.id)
    };
    let left: Vec<&String> = index.releases.iter().rev().filter(is_left).map(|listing| &listing.id).collect();
    if !left.is_empty() && goal.period.is_none() {
        console::warn(format!(
            "{}: this build has no claim for {}. Earlier releases stay in the folder; to leave them out, \
             build into an empty folder.",
            out.display(),
            some_of(&left, 5)
        ));
    }
    if let Some((message, _)) = left.first().and_then(|_| releases::overlap(out, &index)) {
        console::warn(message);
    }
    Ok(())
}

fn funnel_text(funnel: &Funnel) -> String {
    let mut rows = Vec::new();
    for stage in funnel.stages() {
        let mut notes = commonest(&stage.dropped, usize::MAX);
        notes.extend((stage.pending > 0).then_some(("(pending)", stage.pending)));
        let counts = [stage.entered, stage.kept, stage.out.unwrap_or(stage.kept)].map(Cell::count);
        let mut start: Vec<Cell> = [Cell::text(&stage.name)].into_iter().chain(counts).collect();
        for line in 0..notes.len().max(1) {
            let (reason, count) =
                notes.get(line).map_or(("", String::new()), |&(reason, count)| (reason, grouped(count)));
            let start = std::mem::replace(&mut start, vec![Cell::default(); 4]);
            rows.push(start.into_iter().chain([Cell::number(count), Cell::text(reason)]).collect());
        }
    }
    console::table(&["Stage", "In", "Kept", "Out", "Dropped", "Reason"], rows)
}

fn commonest_text(funnel: &Funnel) -> String {
    let lists = funnel.commonest(CASES_SHOWN).map(|(reason, cases)| {
        let rows = cases.into_iter().map(|(case, count)| vec![Cell::count(count), Cell::text(case)]);
        console::table(&["Records", reason.advice().unwrap_or_default()], rows.collect()) + "\n"
    });
    lists.collect()
}

/// Why records are pending, and what the models cost.
fn models_text(funnel: &Funnel, bill: Option<&Bill>) -> String {
    let causes = funnel.causes_of_pending(CASES_SHOWN);
    let is_shown = !causes.is_empty() && bill.is_none_or(|bill| !bill.is_estimate);
    let rows = causes.into_iter().map(|(cause, count)| vec![Cell::count(count), Cell::text(cause)]).collect();
    let tables = is_shown.then(|| console::table(&["Pending", "Commonest causes"], rows));
    tables.into_iter().chain(bill.map(Bill::table)).map(|table| table + "\n").collect()
}

pub fn print_releases(releases: &[Published]) -> Result<()> {
    if releases.is_empty() {
        return Ok(());
    }
    let rows = releases.iter().map(|release| {
        // A notice starts with its kind, such as `Unbalanced:`.
        let kinds = release.notices.iter().map(|notice| notice.split(':').next().unwrap_or_default());
        let kinds: Vec<&str> = release.replaces.iter().map(|_| "Revised").chain(kinds).collect();
        let path = Cell::text(release.path.to_string_lossy());
        let grade = Cell::text(release.grade.as_ref().map_or("", |grade| grade.level.name()));
        vec![Cell::text(&release.id), Cell::count(release.claims), grade, path, Cell::text(kinds.join(", "))]
    });
    console::print(console::table(&["Release", "Claims", "Grade", "Path", "Notices"], rows.collect()))
}
