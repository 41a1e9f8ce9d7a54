//! `claimbench review export`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use claimbench_core::analysis::annotation::{Bundle, Sample};
use claimbench_core::base::dates::Quarter;
use claimbench_core::base::phrases::count;
use claimbench_core::model::Contents;
use claimbench_core::protocols;
use clap::Args;
use serde_json::json;

use crate::commands::config::Config;
use crate::store::{Store, releases, withdrawals};
use crate::system::console;
use crate::system::output::{self, Own};
use crate::veritas;

#[derive(Args)]
pub struct Arguments {
    /// A livefact release: DIR/<id> or a revision
    #[arg(required_unless_present = "period", conflicts_with = "period")]
    release: Option<PathBuf>,
    /// Instead of a release, a quarter of the last veritas build, before its disagreement filter
    #[arg(long, value_name = "QUARTER")]
    period: Option<Quarter>,
    /// Take a random sample of this many claims [default: all]
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Decides which claims the sample takes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The bundle to write [default: <release or quarter>-bundle.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The folder of the work store, for --period
    #[arg(long, value_name = "DIR", default_value = crate::commands::WORK)]
    work: PathBuf,
    /// For --period, a releases folder whose withdrawn claims are left out, besides those that the builds wrote to
    #[arg(long, value_name = "DIR", default_value = crate::commands::PUBLIC_RELEASES)]
    releases: Vec<PathBuf>,
    /// The settings, for --period [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the bundle's path, id and number of claims as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { release, period, sample, seed, out, work, releases, config, json }: Arguments) -> Result<()> {
    let sample = Sample { size: sample.map(NonZeroUsize::get), seed };
    let bundle = match period {
        Some(quarter) => {
            let withdrawn = withdrawals::of_builds(&Store::open_to_read(&work)?, &releases)?;
            veritas::annotation::draw(&work, &Config::load(config.as_deref())?.media, quarter, sample, &withdrawn)?
        }
        None => of_release(&release.unwrap_or_default(), sample)?,
    };
    let path = out.unwrap_or_else(|| format!("{}-bundle.json", bundle.name).into());
    let bytes = (serde_json::to_string(&bundle)? + "\n").into_bytes();
    // Decisions can only be imported with the bundle that they answer.
    output::write(&path, &bytes, Own::Identical)?;
    let claims = bundle.items().count();
    if let Some(size) = sample.size.filter(|&size| size > claims) {
        console::warn(format!("--sample asks for {}, and there are only {claims}.", count(size, "claim")));
    }
    if json {
        return console::print_json(&json!({"path": path, "bundle": bundle.id, "claims": claims}));
    }
    console::say(format!(
        "Wrote {} to {}. Reviewers open it on the site's Review page. Keep it for `review import`.",
        count(claims, "claim"),
        path.display()
    ));
    Ok(())
}

fn of_release(path: &Path, sample: Sample) -> Result<Bundle> {
    let contents = Contents::open(&releases::release_files(path)?)?;
    ensure!(
        protocols::of(&contents.release).features().has_windows,
        "{}: it is a {} release, and only a livefact release can be reviewed. \
         To validate a veritas build, give --work and --period instead.",
        path.display(),
        contents.release.protocol()
    );
    Ok(Bundle::livefact(&contents, sample)?)
}
