//! `claimbench shift`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use claimbench_core::base::phrases::{Examples, count, excerpt};
use claimbench_core::model::Contents;
use claimbench_core::protocols;
use clap::Args;
use serde_json::json;

use super::build::report::print_releases;
use super::calling::Calling;
use super::config::Config;
use crate::livefact::{self, Tasks};
use crate::pipeline::package;
use crate::store::{Halt, Store, releases};
use crate::system::{Unfinished, console, files};

const NOTICE: &str = "Shifted:";

#[derive(Args)]
pub struct Arguments {
    /// A LiveFact month: an official one as a folder or zip, or one that was imported
    release: PathBuf,
    /// The releases folder [default: the one that holds RELEASE, or else local/releases]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    calling: Calling,
    /// Release even if some events could not be shifted. Their claims stay, without a shifted form
    #[arg(long)]
    allow_partial: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (config, path) = (Config::load(arguments.calling.config.as_deref())?, &arguments.release);
    let mut contents = Contents::open(&releases::release_files(path)?)?;
    ensure!(
        protocols::of(&contents.release).features().has_windows,
        "{}: it is a {} release, and only LiveFact has a shifted set. Name one month, such as DIR/<id>.",
        path.display(),
        contents.release.protocol()
    );
    if contents.details.iter().all(|detail| detail.shifted.is_some()) {
        console::say(format!("{}: it has its shifted set already.", path.display()));
        return if arguments.json { console::print_json(&json!({"releases": [], "unshifted": {}})) } else { Ok(()) };
    }
    let enclosing = || releases::enclosing(path).map_or(super::LOCAL_RELEASES.into(), |(folder, _)| folder);
    let out = arguments.out.clone().unwrap_or_else(enclosing);
    releases::index(&out)?;
    let store = Store::open_to_write(&arguments.calling.work)?;
    let models = arguments.calling.models(&config, &store)?;
    let tasks = Tasks::new(&models)?;
    models.check_ready(&tasks.models_of("shift"), true)?;
    models.probe_first(&tasks.models_of("shift"), false);

    let (mut unshifted, mut examples) = (BTreeMap::new(), Examples::default());
    for (event, halt) in models.billing(|| livefact::shift::add_to(&mut contents, &tasks))? {
        let cause = match halt {
            Halt::Drop(rejection) => rejection.detail,
            Halt::Pending(cause) => cause,
            Halt::Stop(error) => return Err(error),
        };
        examples.add(|| format!("{}, where {}", excerpt(&event, 60), excerpt(&cause, 200)));
        unshifted.insert(event, cause);
    }
    let (bill, faults) = (models.final_bill()?, examples.sentence("event", "not shifted"));
    let is_enough =
        faults.is_none() || arguments.allow_partial && contents.details.iter().any(|it| it.shifted.is_some());
    let mut releases = Vec::new();
    if is_enough && !bill.is_estimate && bill.stopped.is_none() {
        describe(&mut contents, &tasks);
        // An official month's ids tell its labels, which is an error.
        let revision = package::revision_despite_errors(&mut contents, config.sources.source(files::last_name(path)))?;
        releases = releases::publish(&out, &[revision])?;
    }
    if arguments.json {
        let costs = if bill.is_estimate { "estimate" } else { "costs" };
        let mut report = json!({"releases": releases, "unshifted": unshifted, costs: bill.stages});
        if !bill.requests.is_empty() {
            report["requests"] = json!(bill.requests);
            console::say(bill.table());
        }
        console::print_json(&report)?;
    } else {
        console::print(bill.table() + "\n")?;
        print_releases(&releases)?;
    }
    match (bill.stopped, faults) {
        _ if bill.is_estimate => {}
        (Some(cause), _) => bail!(Unfinished(format!("{cause}. Nothing was released. All replies are kept."))),
        (_, Some(faults)) if releases.is_empty() => bail!(Unfinished(format!(
            "{faults} Nothing was released. Run again or with another model, or add --allow-partial to do without them."
        ))),
        (_, faults) => faults.into_iter().for_each(console::warn),
    }
    Ok(())
}

fn describe(contents: &mut Contents, tasks: &Tasks) {
    let models = BTreeSet::from_iter(tasks.models_of("shift").into_iter().map(|model| model.id.as_str()));
    let mut notice = format!(
        "{NOTICE} the entity-shifted set is claimbench's, with names from {}, and no part of the official release.",
        Vec::from_iter(models).join(" and ")
    );
    let lacking = contents.details.iter().filter(|detail| detail.shifted.is_none()).count();
    if lacking > 0 {
        notice += &format!(" It lacks {}.", count(lacking, "claim"));
    }
    let manifest = contents.manifest_mut();
    manifest.notices.retain(|other| !other.starts_with(NOTICE));
    manifest.notices.push(notice);
}
