//! `claimbench export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use claimbench_core::base::Files;
use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::formats::croissant::{Publication, croissant};
use claimbench_core::formats::export;
use claimbench_core::model::Protocol;
use clap::{Args, ValueEnum};

use super::gold::GoldFlags;
use crate::store::releases;
use crate::system::console;
use crate::system::output::{self, Own};

const CROISSANT: &str = "With --as croissant";

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, a revision, a releases folder, or an official release as a folder, zip or file
    release: PathBuf,
    /// The layout to write
    #[arg(long = "as", value_enum)]
    layout: Layout,
    /// A file, or a folder for the layouts of several files [default: standard output, or ./<id>-<layout>]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Export only these claims, such as language=en or date=2024-01-01..2024-06-30; may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<String>,
    /// The address of the site that serves the release
    #[arg(long, value_name = "URL", help_heading = CROISSANT)]
    site: Option<url::Url>,
    /// Who made the release
    #[arg(long, value_name = "NAME", help_heading = CROISSANT)]
    creator: Option<String>,
    /// The day that it was published
    #[arg(long, value_name = "DATE", value_parser = super::day, help_heading = CROISSANT)]
    published: Option<NaiveDate>,
    #[command(flatten)]
    gold: GoldFlags,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Layout {
    /// A claim a line, with its gold
    Jsonl,
    /// claims.json and meta.json, for the official VeriTaS runner
    Veritas,
    /// A JSONL file for each window and mode, as LiveFact publishes them
    Livefact,
    /// A CSV to fill with predictions, without gold
    Template,
    /// Metadata in Croissant 1.0, for dataset search engines and loaders
    Croissant,
    /// Parquet and a dataset card, for Hugging Face's load_dataset
    Huggingface,
    /// A task folder for lm-eval's --include_path
    LmEval,
}

pub fn run(Arguments { release, layout, out, filters, site, creator, published, gold }: Arguments) -> Result<()> {
    ensure!(
        matches!(layout, Layout::Croissant) || site.is_none() && creator.is_none() && published.is_none(),
        "--site, --creator and --published are only for --as croissant. Leave them out."
    );
    ensure!(
        filters.is_empty() || !matches!(layout, Layout::Croissant),
        "Croissant describes a whole release as it is published. Leave out --where."
    );
    let files = releases::release_files(&release)?;
    let mut contents = gold.open_contents(&files)?;
    // These layouts open again, and must then warn as the release does.
    let keeps_manifest = matches!(layout, Layout::Jsonl | Layout::Huggingface | Layout::LmEval);
    if keeps_manifest && contents.release.manifest().grade.is_none() && contents.release.revision().is_some() {
        contents.manifest_mut().grade = gold.open_graded(&files)?.manifest().grade.clone();
    }
    let mut subject = format!("{layout:?} export of {}", releases::identity(&release, &contents.release));
    if !filters.is_empty() {
        let all = contents.details.len();
        contents = contents.filtered(&filters)?;
        if keeps_manifest {
            let manifest = contents.manifest_mut();
            manifest.notices.push(format!(
                "These are only the claims of {} with {}.",
                manifest.id,
                filters.join(" and ")
            ));
            manifest.grade = None;
        }
        subject += &format!(" where {filters:?}");
        console::say(format!("The filter keeps {} of {}.", grouped(contents.details.len()), count(all, "claim")));
    }
    if contents.release.was_reordered() && matches!(layout, Layout::Jsonl | Layout::Template) {
        console::say("The claims are written in order of id, which is not the order of their file.");
    }
    let to_file = |bytes: &[u8]| match &out {
        Some(path) => output::write(path, bytes, Own::About(&subject)),
        None => console::print(bytes),
    };
    let to_folder = |exported: Files| {
        let name = layout.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let default = format!("{}-{name}", contents.release.id());
        let path = out.as_deref().unwrap_or(Path::new(&default));
        let exported = Vec::from_iter(exported.into_iter().map(|(name, bytes)| (path.join(name), bytes)));
        output::write_all(&exported, Own::About(&subject))?;
        console::say(format!("Wrote {} to {}.", count(exported.len(), "file"), path.display()));
        Ok(())
    };
    match layout {
        Layout::Jsonl => to_file(&export::jsonl(&contents)?),
        Layout::Template => to_file(export::template(&contents.release, &contents.details).as_bytes()),
        Layout::Croissant => {
            let is_complete = site.is_some() && creator.is_some() && published.is_some();
            let publication = Publication { site: site.map(String::from), creator, date: published };
            let metadata = croissant(&contents.release, &publication)?;
            if !is_complete {
                console::warn(
                    "Croissant requires a URL, a creator and a date. Give --site, --creator and --published.",
                );
            }
            to_file(&metadata)
        }
        Layout::Huggingface => {
            if !contents.release.manifest().sources.iter().all(|source| source.redistributable) {
                console::warn(
                    "Its sources are not all declared redistributable. Check their terms before you upload it.",
                );
            }
            to_folder(export::hugging_face::files(&contents)?)
        }
        Layout::LmEval => {
            to_folder(export::lm_eval::files(&contents)?)?;
            let task = export::lm_eval::task_name(&contents.release);
            console::say(format!("Give that folder to lm-eval as --include_path, with --tasks {task}."));
            Ok(())
        }
        Layout::Veritas => to_folder(export::official(&contents, Protocol::Veritas)?),
        Layout::Livefact => {
            to_folder(export::official(&contents, Protocol::Livefact)?)?;
            if contents.details.iter().any(|detail| detail.shifted.is_some()) {
                console::say("The entity-shifted set is in its folder shifted/, as a month of the same layout.");
            }
            Ok(())
        }
    }
}
