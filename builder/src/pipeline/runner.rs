//! Runs stages: persistence, resuming, concurrency, progress and counts.

use std::marker::PhantomData;

use anyhow::{Result, ensure};
use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};

use super::store::{RecipeId, RecordId};
use super::trail::Trail;
use super::{Decision, Funnel, Group, Halt, Record, RecordStage, Rejection, SetDecision, SetStage, Store};
use crate::net;

/// The records between two stages. They stay in the store, so memory holds only their ids.
pub struct Batch<T> {
    ids: Vec<RecordId>,
    kind: PhantomData<T>,
}

/// A record in memory, for a pipeline that chooses which records a stage gets next.
#[derive(Clone)]
pub struct Held<T> {
    id: RecordId,
    pub record: T,
}

pub struct Runner<'a> {
    store: &'a Store,
    trail: Trail<'a>,
    funnel: Funnel,
    progress: ProgressBar,
}

/// Takes in what a pipeline's first stage finds.
pub struct Intake<'r, 'a, T> {
    runner: &'r mut Runner<'a>,
    found: Batch<T>,
}

impl<T> Batch<T> {
    fn of(ids: Vec<RecordId>) -> Self {
        Self { ids, kind: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }
}

impl<'h, T> FromIterator<&'h Held<T>> for Batch<T> {
    fn from_iter<I: IntoIterator<Item = &'h Held<T>>>(records: I) -> Self {
        Self::of(records.into_iter().map(|held| held.id).collect())
    }
}

impl<'a> Runner<'a> {
    pub fn new(store: &'a Store, pipeline: &'static str) -> Result<Self> {
        let trail = Trail::start(store, pipeline)?;
        Ok(Self { store, trail, funnel: Funnel::default(), progress: ProgressBar::hidden() })
    }

    pub fn finish(self) -> Result<Funnel> {
        self.trail.finish().map(|()| self.funnel)
    }

    /// For a dry run, which leaves `explain` the trail of the last real build.
    pub fn abandon(self) -> Funnel {
        self.funnel
    }

    pub fn funnel(&self) -> &Funnel {
        &self.funnel
    }

    pub fn hold<T: Record>(&self, batch: &Batch<T>) -> Result<Vec<Held<T>>> {
        batch.ids.iter().map(|&id| Ok(Held { id, record: self.store.get(id)? })).collect()
    }

    pub fn load<T: Record>(&self, batch: &Batch<T>) -> Result<Vec<T>> {
        batch.ids.iter().map(|&id| self.store.get(id)).collect()
    }

    /// Files can change, so a first stage always runs afresh.
    pub fn discover<T: Record>(
        &mut self,
        name: &'static str,
        find: impl FnOnce(&mut Intake<T>) -> Result<()>,
    ) -> Result<Batch<T>> {
        self.begin(name, None, false)?;
        let mut intake = Intake { runner: self, found: Batch::of(Vec::new()) };
        let searched = find(&mut intake);
        let found = intake.found;
        self.end(searched).map(|()| found)
    }

    /// A stage may be run several times, on different records, and counts as one.
    pub fn each<S: RecordStage>(&mut self, stage: &S, inputs: &Batch<S::In>) -> Result<Batch<S::Out>> {
        self.begin(S::NAME, Some(inputs.ids.len()), false)?;
        let (store, version) = (self.store, S::VERSION.to_string());
        let recipe = store.recipe(&[vec![S::NAME, &version], stage.settings()].concat())?;
        let decisions = inputs
            .ids
            .iter()
            .enumerate()
            .map(|(position, &input)| async move { (position, input, decide(store, stage, recipe, input).await) });
        // One slow record must not hold up the rest, nor decide the order of the outputs.
        let decisions = futures::stream::iter(decisions).buffer_unordered(stage.concurrency());
        let mut outputs = Vec::new();
        let decided = net::block_on(async {
            let mut decisions = std::pin::pin!(decisions);
            while let Some((position, input, decision)) = decisions.next().await {
                let (decision, period) = (decision?, store.period(input)?);
                if let Decision::Keep(records) = &decision {
                    self.funnel.count_outputs(period.as_deref(), records.len());
                    outputs.extend(records.iter().map(|&record| (position, record)));
                }
                self.book(input, period.as_deref(), &decision)?;
            }
            Ok(())
        });
        outputs.sort_by_key(|&(position, _)| position);
        self.end(decided).map(|()| Batch::of(outputs.into_iter().map(|(_, record)| record).collect()))
    }

    /// Books what a stage decided on records that it leaves unchanged, and gives back those that it kept.
    pub fn sort<T: Record>(
        &mut self,
        name: &'static str,
        decided: impl IntoIterator<Item = (Result<(), Halt>, Held<T>)>,
    ) -> Result<Vec<Held<T>>> {
        self.begin(name, None, false)?;
        let mut kept = Vec::new();
        for (outcome, held) in decided {
            let (decision, period) = (Halt::decision(outcome.map(|()| held.id))?, held.record.period());
            self.book(held.id, period.as_deref(), &decision)?;
            if let Decision::Keep(_) = decision {
                self.trail.name(held.id, held.record.name())?;
                self.funnel.count_outputs(period.as_deref(), 1);
                kept.push(held);
            }
        }
        self.end(Ok(())).map(|()| kept)
    }

    pub fn all<S: SetStage>(&mut self, stage: &S, inputs: &Batch<S::In>) -> Result<Batch<S::Out>> {
        self.begin(S::NAME, Some(inputs.ids.len()), S::MERGES)?;
        let records = self.load(inputs)?;
        let periods: Vec<Option<String>> = records.iter().map(Record::period).collect();
        let SetDecision { kept, dropped } = stage.decide(records);
        let parents = kept.iter().flat_map(|group| &group.parents);
        let mut decided: Vec<usize> = parents.chain(dropped.iter().map(|(position, _)| position)).copied().collect();
        decided.sort_unstable();
        ensure!(decided.into_iter().eq(0..periods.len()), "the stage {} did not decide on each record once", S::NAME);
        let mut outputs = Vec::new();
        for Group { record, parents } in kept {
            let output = self.store.put(&record)?;
            self.trail.name(output, record.name())?;
            self.funnel.count_outputs(record.period().as_deref(), 1);
            outputs.push(output);
            for parent in parents {
                self.book(inputs.ids[parent], periods[parent].as_deref(), &Decision::Keep(vec![output]))?;
            }
        }
        for (position, rejection) in dropped {
            self.book(inputs.ids[position], periods[position].as_deref(), &Decision::Drop(rejection))?;
        }
        self.end(Ok(())).map(|()| Batch::of(outputs))
    }

    fn begin(&mut self, name: &'static str, records: Option<usize>, merges: bool) -> Result<()> {
        let (bar, template) = match records {
            Some(records) => {
                (ProgressBar::new(records as u64), "{prefix:<16}{bar:40} {human_pos}/{human_len}, {eta} left")
            }
            None => (ProgressBar::no_length(), "{prefix:<16}{spinner} {human_pos} {wide_msg}"),
        };
        self.progress = bar.with_style(ProgressStyle::with_template(template)?).with_prefix(name);
        self.funnel.begin(name, merges);
        self.trail.begin(name)
    }

    fn book(&mut self, input: RecordId, period: Option<&str>, decision: &Decision<RecordId>) -> Result<()> {
        self.funnel.count_input(period, decision);
        self.trail.step(input, decision)?;
        self.progress.inc(1);
        self.store.commit_if_due()
    }

    /// What was decided before an error is kept too.
    fn end(&mut self, outcome: Result<()>) -> Result<()> {
        self.progress.finish_and_clear();
        outcome.and(self.store.commit())
    }
}

async fn decide<S: RecordStage>(
    store: &Store,
    stage: &S,
    recipe: RecipeId,
    input: RecordId,
) -> Result<Decision<RecordId>> {
    if let Some(decision) = store.outcome(recipe, input)? {
        return Ok(decision);
    }
    let decision = match stage.decide(store.get(input)?).await? {
        Decision::Keep(records) => {
            Decision::Keep(records.iter().map(|record| store.put(record)).collect::<Result<_>>()?)
        }
        Decision::Drop(rejection) => Decision::Drop(rejection),
        Decision::Pending(cause) => return Ok(Decision::Pending(cause)),
    };
    store.remember(recipe, input, &decision)?;
    Ok(decision)
}

impl<T: Record> Intake<'_, '_, T> {
    /// A rejected record is stored too, as far as it could be read, so that `explain` finds it.
    pub fn add(&mut self, place: &str, record: &T, rejection: Option<Rejection>) -> Result<()> {
        let (id, period) = (self.runner.store.put(record)?, record.period());
        self.runner.trail.origin(id, place)?;
        self.runner.trail.name(id, record.name())?;
        if rejection.is_none() {
            self.runner.funnel.count_outputs(period.as_deref(), 1);
            self.found.ids.push(id);
        }
        self.runner.book(id, period.as_deref(), &rejection.map_or(Decision::Keep(vec![id]), Decision::Drop))
    }

    pub fn now_reading(&self, name: &str) {
        self.runner.progress.set_message(name.to_owned());
        self.runner.progress.tick();
    }

    pub fn warn(&mut self, message: impl std::fmt::Display) {
        self.runner.progress.suspend(|| crate::console::warn(&message));
        self.runner.funnel.warnings.push(message.to_string());
    }
}
