//! `claimbench demo`: the real pipelines on a fictional sample.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use claimbench_core::analysis::leaderboard::{About, Submission};
use claimbench_core::model::{Origin, Protocol, Source};
use claimbench_core::scoring::synthetic::simulated_answers;
use claimbench_core::{Input, ReadOptions, read_predictions};
use clap::Args;

use super::build::report::{self, Goal};
use super::config::Config;
use crate::pipeline::Built;
use crate::pipeline::package::SAMPLE_FOLDER;
use crate::services::models::Spending;
use crate::sources::Location;
use crate::store::releases::{self, Published};
use crate::store::{Store, leaderboards};
use crate::system::console;
use crate::veritas::demo::Quarter;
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

type Facts = &'static [(&'static str, &'static str)];

/// The simulated systems of the demo's leaderboards: a name, how often it knows the answer, and what it states.
const SYSTEMS: [(&str, f64, Facts); 5] = [
    (
        "Simulated Heron",
        0.72,
        &[("organisation", "Gloam Lab"), ("search", "yes"), ("cost", "14"), ("cutoff", "2024-03-31")],
    ),
    (
        "Simulated Wren",
        0.6,
        &[("organisation", "Gloam Lab"), ("search", "no"), ("cost", "0.9"), ("tag", "open-weights")],
    ),
    (
        "Simulated Tern",
        0.45,
        &[("organisation", "Quillow Institute"), ("cost", "3"), ("code", "https://code.example/tern")],
    ),
    ("Simulated Finch", 0.1, &[("organisation", "Quillow Institute"), ("cost", "0.2"), ("cutoff", "2026-06-30")]),
    ("Simulated Cuckoo", 1.0, &[]),
];
/// The other quarters' leaderboards are left for the user's own runs.
const QUARTERS_WITH_RUNS: usize = 3;

struct Demo {
    quarters: Built,
    with_media: Built,
    month: Built,
}

impl Demo {
    fn build(store: &Store) -> Result<Self> {
        let licence = Some(env!("CARGO_PKG_LICENSE").to_owned());
        let source = Source { name: "claimbench's fictional sample".to_owned(), licence, redistributable: true };
        let embedded =
            |name: &str, text: &str| vec![Location::of_files(source.clone(), vec![Input::from_bytes(name, text)])];
        let reviews = embedded("demo/reviews.csv", include_str!("../../data/demo/reviews.csv"));
        let publishers = || embedded("demo/publishers.txt", include_str!("../../data/demo/publishers.txt"));
        let month = livefact::demo::build(source.clone(), store)?;
        let quarters = veritas::build(&Config::default().veritas_plan(reviews, publishers(), Origin::Demo), store)?;

        let (scratch, quarter) =
            (tempfile::tempdir().context("the temporary folder cannot be used")?, Quarter::read()?);
        let (mut config, pages): (Config, _) = (toml::from_str(veritas::demo::SETTINGS)?, scratch.path().join("pages"));
        let reviews = embedded("demo/reviews.json", &quarter.save_pages(&pages)?);
        (config.fetch.saved_pages, config.fetch.saved_only) = (vec![pages], true);
        config.media.prepared_frame = Some(veritas::demo::FRAME);
        let plan = veritas::Plan {
            uses_models: true,
            prepared: Some(&|model, task, data| quarter.reply(model, task, data)),
            spending: Spending { is_offline: true, ..Spending::default() },
            work: scratch.path().join("work"),
            out: scratch.path().join("releases"),
            ..config.veritas_plan(reviews, publishers(), Origin::Demo)
        };
        Ok(Self { quarters, month, with_media: veritas::build(&plan, &Store::in_memory()?)? })
    }

    /// All but the quarters from ratings.
    fn publish_others(&self, out: &Path) -> Result<Vec<Published>> {
        let mut published = releases::publish(out, &self.with_media.revisions)?;
        published.extend(releases::publish(out, &self.month.revisions)?);
        for revision in self.quarters.revisions.iter().take(QUARTERS_WITH_RUNS).chain(&self.with_media.revisions) {
            let release = releases::gold(&out.join(&revision.manifest.id).join(&revision.name))?;
            let mut submissions = Vec::new();
            for (name, skill, facts) in SYSTEMS {
                let file = [Input::from_bytes("simulated.csv", simulated_answers(&release, name, skill))];
                let runs = read_predictions(&release, name, &file, &ReadOptions::default())?;
                let facts = Vec::from_iter(facts.iter().map(|&(flag, value)| (flag.to_owned(), value.to_owned())));
                submissions.extend(Submission::of_runs(&release, &[(&runs, &[])], &About::parse(&facts)?)?);
            }
            leaderboards::add(&leaderboards::beside(out), &submissions)?;
        }
        Ok(published)
    }
}

/// Without a report.
pub fn write(out: &Path) -> Result<()> {
    let demo = Demo::build(&Store::in_memory()?)?;
    releases::publish(out, &demo.quarters.revisions)?;
    demo.publish_others(out).map(drop)
}

pub fn run(Arguments { out, work, json }: Arguments) -> Result<()> {
    let demo = Demo::build(&work.map_or_else(Store::in_memory, |folder| Store::open_to_write(&folder))?)?;
    let goal = Goal {
        protocol: Protocol::Veritas,
        origin: Origin::Demo,
        period: None,
        wants_release: true,
        allows_pending: false,
    };
    // The funnel and the JSON are the quarters'.
    report::finish(&demo.quarters, &goal, &out, json)?;
    let published = demo.publish_others(&out)?;
    if !json {
        console::print("\n")?;
        report::print_releases(&published)?;
    }
    console::say("\nScore the simulated runs:");
    for newest in [demo.quarters, demo.month].iter().filter_map(|built| built.revisions.last()) {
        let release = out.join(&newest.manifest.id);
        let samples = release.join(&newest.name).join(SAMPLE_FOLDER).join("*.csv");
        console::say(format!("  claimbench score {} {}", release.display(), samples.display()));
    }
    Ok(())
}
