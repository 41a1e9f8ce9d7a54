//! The VeriTaS pipeline: ClaimReview records in, quarterly releases out.

mod claims;
mod discovery;
mod duplicates;
mod lexicon;
mod location;
mod package;
mod publishers;
mod records;
mod release;
mod site;
mod verdicts;
mod wording;

use std::path::Path;

use anyhow::Result;
use claimbench_core::dates::Quarter;
use claimbench_core::release::manifest::Origin;
use clap::ValueEnum;

use crate::config::Config;
use crate::files;
use crate::pipeline::{Built, Runner, Store};
pub use location::{DATA_COMMONS_FEED, Location};
pub use package::SAMPLE_FOLDER;
use records::Rated;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum StageName {
    Discovery,
    Publishers,
    Claims,
    Duplicates,
    Verdicts,
    Release,
}

pub struct Plan<'a> {
    pub reviews: Vec<Location>,
    pub publishers: Vec<Location>,
    pub period: Option<Quarter>,
    pub keeps_all: bool,
    pub until: StageName,
    pub seed: u64,
    pub is_offline: bool,
    pub origin: Origin,
    pub config: &'a Config,
}

/// A maintainer's additions to one of the built-in data files.
struct Additions {
    name: String,
    text: String,
}

impl Additions {
    fn read(path: Option<&Path>, config: &Config) -> Result<Option<Self>> {
        let read = |path: &Path| Ok(Self { name: path.display().to_string(), text: files::read_text(path)? });
        path.map(|path| read(&config.resolve(path))).transpose()
    }

    fn parts(&self) -> (&str, &str) {
        (&self.name, &self.text)
    }
}

pub fn build(plan: &Plan, store: &Store) -> Result<Built> {
    let (config, settings) = (plan.config, &plan.config.veritas);
    // Everything that the maintainer wrote is checked before any long work.
    let stages = Stages {
        claims: claims::Claims::new(Additions::read(settings.cues.as_deref(), config)?)?,
        verdicts: verdicts::Verdicts::new(Additions::read(settings.ratings.as_deref(), config)?)?,
        publishers: (plan.until != StageName::Discovery)
            .then(|| publishers::Publishers::new(plan, store))
            .transpose()?,
    };
    let mut runner = Runner::new(store, "veritas")?;
    let released = stages.run(plan, store, &mut runner)?;
    let funnel = runner.finish()?;
    let revisions = if funnel.pending() == 0 { package::revisions(plan, &funnel, released)? } else { Vec::new() };
    Ok(Built { funnel, revisions, bill: None })
}

struct Stages {
    publishers: Option<publishers::Publishers>,
    claims: claims::Claims,
    verdicts: verdicts::Verdicts,
}

impl Stages {
    /// Gives nothing if the plan stops before the last stage.
    fn run(&self, plan: &Plan, store: &Store, runner: &mut Runner) -> Result<Vec<Rated>> {
        let reviews = runner.discover("discovery", |intake| discovery::find(plan, store, intake))?;
        let Some(publishers) = &self.publishers else { return Ok(Vec::new()) };
        let trusted = runner.each(publishers, &reviews)?;
        if plan.until == StageName::Publishers {
            return Ok(Vec::new());
        }
        let claims = runner.each(&self.claims, &trusted)?;
        if plan.until == StageName::Claims {
            return Ok(Vec::new());
        }
        let distinct = runner.all(&duplicates::Duplicates { verdicts: &self.verdicts }, &claims)?;
        if plan.until == StageName::Duplicates {
            return Ok(Vec::new());
        }
        let rated = runner.each(&self.verdicts, &distinct)?;
        if plan.until == StageName::Verdicts {
            return Ok(Vec::new());
        }
        let released = runner.all(&release::Selection::new(plan), &rated)?;
        runner.load(&released)
    }
}
