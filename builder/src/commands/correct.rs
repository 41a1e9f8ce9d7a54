//! `claimbench correct`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::model::{Claim, Origin, Protocol};
use clap::{ArgGroup, Args};

use super::config::Config;
use crate::store::{Corrections, Store, corrections, releases, trail};
use crate::system::output::STORE_FILE;
use crate::system::{console, files};

#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true))]
pub struct Arguments {
    /// The id of a built claim, or of a month's event
    id: String,
    /// Leave it out
    #[arg(long, group = "change")]
    drop: bool,
    /// The right label: Intact, Unknown, Compromised or a number from -1 to 1; in a month Real, Fake or Ambiguous
    #[arg(long, group = "change", allow_negative_numbers = true)]
    label: Option<String>,
    /// Shown on the data card
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The releases folder, where the id is looked for
    #[arg(long, value_name = "DIR", default_value = super::PUBLIC_RELEASES)]
    out: PathBuf,
    /// The folder of the work store, where an id that is not released yet is looked for
    #[arg(long, value_name = "DIR", default_value = super::WORK)]
    work: PathBuf,
    /// The settings, beside which corrections.toml is kept [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(Arguments { id, label, reason, out, work, config, .. }: Arguments) -> Result<()> {
    let correction = corrections::checked(&id, label.as_deref(), &reason)?;
    let (config, id) = (Config::load(config.as_deref())?, &correction.id);
    let _lock = files::lock(&files::resolve(&config.corrections()?.path).with_file_name(""))?;
    let all = config.corrections()?;
    let Some(period) = period_of(id, &out, &work)? else {
        bail!(
            "no built release in {} and no build in {} has {id}. Check the id, or name those folders with --out and --work.",
            out.display(),
            work.display()
        );
    };
    let protocol = match period.parse::<crate::veritas::Period>() {
        Ok(_) => all.integrity(&correction).map(|_| Protocol::Veritas)?,
        Err(_) => all.livefact_label(&correction).map(|_| Protocol::Livefact)?,
    };
    let earlier = all.by_id.get(id);
    if earlier != Some(&correction) {
        Corrections::append(&all.path, &correction)?;
    }
    let change = correction.label.as_ref().map_or("dropped".to_owned(), |label| format!("labelled {label}"));
    let instead = if earlier.is_some_and(|it| *it != correction) { ", in place of its earlier correction" } else { "" };
    console::print(format!("{}: {id} is to be {change}{instead}.\n", all.path.display()))?;
    console::say(format!("Commit that file, and build again: claimbench build {} --period {period}", protocol.key()));
    Ok(())
}

/// A release that a workflow built may be at hand without its work store.
fn period_of(id: &str, out: &Path, work: &Path) -> Result<Option<String>> {
    let holds = |claim: &Claim| claim.id == id || claim.cluster.as_deref() == Some(id);
    let built = releases::index(out)?.releases.into_iter().filter(|it| it.origin == Origin::Built);
    for listing in built.filter(|listing| !listing.is_longitudinal_split()) {
        for revision in listing.revisions.iter().rev() {
            if releases::gold(&out.join(&listing.id).join(revision))?.claims().iter().any(holds) {
                return Ok(listing.period);
            }
        }
    }
    if work.join(STORE_FILE).exists() { trail::period_of(&Store::open_to_read(work)?, id) } else { Ok(None) }
}
