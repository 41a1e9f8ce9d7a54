//! The LiveFact pipeline: headlines in, monthly releases out.

mod archive;
mod blind;
mod claims;
mod clusters;
mod context;
mod corrections;
mod decoys;
pub mod demo;
mod drafts;
mod estimate;
mod events;
mod evidence;
pub mod headlines;
mod labels;
mod lookup;
mod package;
mod records;
mod release;
mod repeats;
mod screen;
mod search;
mod settings;
pub mod shift;
mod simulated;
mod tasks;
mod words;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, Utc};
use claimbench_core::model::Origin;

use crate::pipeline::{AsyncStage, Batch, Built, CORRECTIONS, RELEASE, Reach, Runner, SetStage, Stages};
use crate::services::models::Models;
use crate::sources::headlines::Month;
use crate::sources::{Licences, Location};
use crate::store::annotations::Annotations;
use crate::store::{Corrections, Store};
use archive::Archive;
use estimate::{Estimate, Estimator, REASONING, SENTENCE};
use events::Events;
use package::Provenance;
pub use records::Event;
use records::{Claim, Item, LOOK_BACK, Label, REACH};
pub use settings::Settings;
use tasks::Task;
pub use tasks::Tasks;

pub struct Plan<'a> {
    pub news: Vec<Location>,
    pub search: Option<Location>,
    pub period: Option<Month>,
    pub until: &'a str,
    pub seed: u64,
    pub is_offline: bool,
    pub allows_pending: bool,
    pub corrections: Corrections,
    pub origin: Origin,
    pub now: DateTime<Utc>,
    pub settings: &'a Settings,
    pub licences: &'a Licences,
}

/// What the stages are made from, and what they leave besides their records.
pub struct Build<'a> {
    plan: &'a Plan<'a>,
    store: &'a Store,
    models: Option<&'a Models<'a>>,
    tasks: Option<&'a Tasks<'a>>,
    provenance: RefCell<Provenance>,
    events: RefCell<Vec<Event>>,
    archive: OnceCell<(Archive, u64)>,
}

impl<'a> Build<'a> {
    fn tasks(&self) -> Result<&'a Tasks<'a>> {
        self.tasks.context("a stage that asks a model is listed without an estimate")
    }
}

pub fn stages<'a>() -> Stages<'a, Build<'a>, Estimate, (), Batch<Claim>> {
    Stages::<Build, Estimate, _, _>::new()
        .source("headlines", headlines::find)
        .custom(Events::NAME, events::run)
        .custom(evidence::Evidence::NAME, evidence::run)
        .asynchronous(|build| {
            let per_label = build.plan.settings.claims_per_label;
            Ok(claims::Claims { tasks: build.tasks()?, per_label, archive: &build.archive })
        })
        .estimate(claims::estimate)
        .asynchronous(|build| build.tasks().map(labels::Labels))
        .estimate(labels::estimate)
        .custom(CORRECTIONS, corrections::run)
        .part_of("balance")
        .filter("balance", labels::balance)
        .set(|build| Ok(release::Annotation(Annotations::load(build.store)?, &build.plan.corrections)))
        .asynchronous(|build| {
            Ok(blind::Blind { tasks: build.tasks()?, is_last: build.plan.until == blind::Blind::NAME })
        })
        .estimate(blind::estimate)
        .asynchronous(|build| build.tasks().map(shift::Shift))
        .estimate(shift::estimate)
        .filter(RELEASE, release::without_repeats)
}

/// With the events if the build goes so far, as the stages without a model made them.
type Outcome = (Built, Option<Vec<Event>>);

pub fn build(plan: &Plan, store: &Store, models: &Models) -> Result<Outcome> {
    // Everything that the maintainer wrote is checked before any long work.
    let reach = Reach::new(stages().entries, plan.until)?;
    let tasks = reach.needs_models().then(|| Tasks::new(models)).transpose();
    let tasks = tasks.map_err(|error| anyhow!("{error:#} Events and their evidence need none: --until evidence."))?;
    let mut used = tasks.as_ref().map(Tasks::models).unwrap_or_default();
    used.extend(models.embedder().filter(|_| reach.includes(Events::NAME)));
    models.check_ready(&used, plan.period.is_some())?;
    models.probe_first(&used, false);
    let needed = Some(models).filter(|models| !used.is_empty() || models.is_dry_run());
    models.billing(|| run(plan, store, needed, tasks.as_ref()))
}

fn run(plan: &Plan, store: &Store, models: Option<&Models>, tasks: Option<&Tasks>) -> Result<Outcome> {
    let names = tasks.into_iter().flat_map(Tasks::models).map(|model| model.id.clone()).collect();
    let provenance = Provenance { origin: plan.origin, sources: BTreeSet::new(), models: names, last_day: None }.into();
    let build = Build { plan, store, models, tasks, provenance, events: RefCell::default(), archive: OnceCell::new() };
    let (reach, mut runner) = (Reach::new(stages().entries, plan.until)?, Runner::new(store, "livefact")?);
    let released = stages().prepare(&build, &reach)?(&mut runner, ())?;
    let released = released.map_or(Ok(Vec::new()), |released| released.load(store))?;
    let (events, is_dry_run) = (build.events.take(), models.is_some_and(Models::is_dry_run));
    if let Some(tasks) = tasks.filter(|_| is_dry_run) {
        estimate::add(tasks, plan, &reach, runner.funnel(), &events);
    }
    let package = |funnel: &_| package::revisions(&build.provenance.borrow(), tasks, funnel, released);
    let funnel = runner.finish(is_dry_run)?;
    let built = Built::new(funnel, models.map(Models::final_bill).transpose()?, plan.allows_pending, package)?;
    Ok((built, reach.includes(Events::NAME).then_some(events)))
}
