//! `claimbench import`.

use std::path::PathBuf;

use anyhow::Result;
use claimbench_core::formats::export;
use claimbench_core::model::Origin;
use clap::Args;

use super::build::report::print_releases;
use super::config::Config;
use super::gold::GoldFlags;
use crate::pipeline::package;
use crate::store::releases;
use crate::system::{console, files};

#[derive(Args)]
pub struct Arguments {
    /// A VeriTaS, LiveFact, AVeriTeC or FEVER release, or a table of claims and labels, as a folder, zip or file
    source: PathBuf,
    /// The releases folder
    #[arg(long, value_name = "DIR", default_value = super::LOCAL_RELEASES)]
    out: PathBuf,
    /// The release's id [default: imported-<layout>-<period>]
    #[arg(long)]
    id: Option<String>,
    /// The settings, which declare the source's licence [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    gold: GoldFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = Config::load(arguments.config.as_deref())?;
    let source = releases::release_files(&arguments.source)?;
    let mut contents = arguments.gold.open_contents(&source)?;
    // An export lacks its release's other files, so it must not become that release's next revision.
    let manifest = contents.manifest_mut();
    if manifest.origin != Origin::Imported && matches!(&source[..], [only] if export::is_export(only)) {
        let period = manifest.period.as_ref().map(|period| format!("-{period}")).unwrap_or_default();
        (manifest.id, manifest.origin) = (format!("imported-{}{period}", manifest.protocol.key()), Origin::Imported);
    }
    if let Some(id) = arguments.id {
        contents.manifest_mut().id = id;
    }
    let revision =
        package::revision_despite_errors(&mut contents, config.sources.source(files::last_name(&arguments.source)))?;
    let releases = releases::publish(&arguments.out, &[revision])?;
    if arguments.json {
        console::print_json(&serde_json::json!({"releases": releases}))
    } else {
        print_releases(&releases)
    }
}
