//! `claimbench demo`: the real pipelines on a fictional sample.

use std::path::PathBuf;

use anyhow::Result;
use claimbench_core::Input;
use claimbench_core::model::{Origin, Protocol, Source};
use clap::Args;

use super::build::report::{self, Goal};
use super::config::Config;
use crate::pipeline::package::SAMPLE_FOLDER;
use crate::sources::Location;
use crate::store::{Store, releases};
use crate::system::console;
use crate::{livefact, veritas};

#[derive(Args)]
pub struct Arguments {
    /// The releases folder
    #[arg(long, value_name = "DIR", default_value = super::LOCAL_RELEASES)]
    out: PathBuf,
    /// Keep a work store in this folder, to try `explain` on
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Print the quarters' funnel and releases as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { out, work, json }: Arguments) -> Result<()> {
    let licence = Some(env!("CARGO_PKG_LICENSE").to_owned());
    let source = Source { name: "claimbench's fictional sample".to_owned(), licence, redistributable: true };
    let embedded =
        |name: &str, text: &str| vec![Location::of_files(source.clone(), vec![Input::from_bytes(name, text)])];
    let config = Config::default();
    let reviews = embedded("demo/reviews.csv", include_str!("../../data/demo/reviews.csv"));
    let publishers = embedded("demo/publishers.txt", include_str!("../../data/demo/publishers.txt"));
    let plan = config.veritas_plan(reviews, publishers, Origin::Demo);
    let store = work.map_or_else(Store::in_memory, |folder| Store::open_to_write(&folder))?;
    // The funnel and the JSON are the quarters'.
    let month = livefact::demo::build(source, &store)?;
    let quarters = veritas::build(&plan, &store)?;
    let goal = Goal {
        protocol: Protocol::Veritas,
        origin: Origin::Demo,
        period: None,
        wants_release: true,
        allows_pending: false,
    };
    report::finish(&quarters, &goal, &out, json)?;
    let published = releases::publish(&out, &month.revisions)?;
    if !json {
        console::print("\n")?;
        report::print_releases(&published)?;
    }
    console::say("\nScore the simulated runs:");
    for built in [quarters, month] {
        if let Some(newest) = built.revisions.last() {
            let release = out.join(&newest.manifest.id);
            let samples = release.join(&newest.name).join(SAMPLE_FOLDER).join("*.csv");
            console::say(format!("  claimbench score {} {}", release.display(), samples.display()));
        }
    }
    Ok(())
}

pub fn write(_: &std::path::Path) -> Result<()> { Ok(()) }
