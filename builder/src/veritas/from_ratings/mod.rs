//! The build that takes its labels from the publishers' ratings.

mod corrections;
mod package;
mod pooled;
mod verdicts;

use anyhow::{Result, ensure};

use super::shared::{Duplicates, Publishers, Screened, discovery};
use super::{Build, Rated};
use crate::pipeline::{Batch, Built, CORRECTIONS, RELEASE, Reach, RuleStage, Runner, Stages};

pub fn stages<'a>() -> Stages<'a, Build<'a>, (), (), Batch<Rated>> {
    Stages::<Build, _, _, _>::new()
        .source("discovery", discovery::find)
        .rule(|build| Publishers::new(build.plan, build.store))
        .rule(|build| Ok(Screened::<true>(&build.screening)))
        .grouped(|build| Ok(Duplicates { ratings: &build.ratings, keeps_copies: false }))
        .rule(|build| Ok(verdicts::Verdicts(&build.ratings)))
        .custom(CORRECTIONS, corrections::run)
        .part_of(verdicts::Verdicts::NAME)
        .custom(RELEASE, |build, runner, rated| {
            if let Some(span) = build.plan.span {
                return pooled::run(build, span, runner, &rated).map(Some);
            }
            let selection = &build.selection;
            let reject = |all: &[_]| selection.rejections_by_summary(all);
            runner.run_selection(RELEASE, &rated, |rated| selection.summary(rated), reject).map(Some)
        })
}

pub fn run(build: &Build) -> Result<Built> {
    let Build { plan, store, .. } = build;
    ensure!(!plan.spending.is_dry_run, "this build uses no model, so it costs nothing. Leave out --dry-run.");
    let run = stages().prepare(build, &Reach::new(stages().entries, plan.until)?)?;
    let mut runner = Runner::new(store, "veritas")?;
    let released = run(&mut runner, ())?;
    Built::new(runner.finish(false)?, None, plan.allows_pending, |funnel| {
        released.map_or(Ok(Vec::new()), |released| package::revisions(plan, funnel, store, &released))
    })
}
