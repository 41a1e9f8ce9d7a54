//! `claimbench audit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::Input;
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::base::phrases::count;
use claimbench_core::formats::index::{INDEX_FILE, Index, Listing};
use claimbench_core::model::Contents;
use claimbench_core::render::Format;
use clap::Args;

use super::format::FormatName::{Html, Json, Markdown, Text};
use super::format::among;
use crate::store::releases;
use crate::system::{Unfinished, console, files};

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, a revision, a releases folder, or an official release as a folder, zip or file
    release: PathBuf,
    /// Also look for its claims in this release; may be repeated [default: the other releases of its folder]
    #[arg(long, value_name = "RELEASE")]
    against: Vec<PathBuf>,
    /// The same as --format json, which names every claim of each finding
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The report's form
    #[arg(long, default_value = "text", value_parser = among(&[Text, Json, Markdown, Html]))]
    format: Format,
}

pub fn run(Arguments { release, against, json, format }: Arguments) -> Result<()> {
    // Each check frees much memory, in pieces that the next cannot use.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let open = |path: &PathBuf| Ok(Contents::open_for_audit(&releases::release_files(path)?)?);
    let others: Vec<Contents> = against.iter().map(open).collect::<Result<_>>()?;
    let audit =
        if release.join(INDEX_FILE).is_file() { of_folder(&release, others)? } else { of_one(&release, others)? };
    console::print(audit.render(if json { Format::Json } else { format }))?;
    match audit.errors().count() {
        0 => Ok(()),
        errors => bail!(Unfinished(format!("{}: the audit found {}.", release.display(), count(errors, "error")))),
    }
}

fn of_one(path: &Path, mut others: Vec<Contents>) -> Result<Audit> {
    let real = path.canonicalize().unwrap_or_default();
    let (releases, index) = releases::enclosing(path).unwrap_or_default();
    let Some(own) = index.releases.iter().find(|listing| real.starts_with(releases.join(&listing.id))) else {
        return Ok(audit::of_files(&with_media(path, releases::release_files(path)?)?, &others)?);
    };
    others.extend(neighbours(&releases, &index, &[own]));
    of_listed(releases::release_files(path), &others)
}

/// An official `claims.json` that is named by itself has its media in the folders beside it.
fn with_media(path: &Path, mut inputs: Vec<Input>) -> Result<Vec<Input>> {
    if path.is_file() && files::last_name(path) == "claims.json" {
        for folder in ["images", "videos", "media"].map(|name| path.with_file_name(name)) {
            inputs.extend(if folder.is_dir() { files::inputs(&folder)? } else { Vec::new() });
        }
    }
    Ok(inputs)
}

/// The files of a release that an index lists must be there.
fn of_listed(files: Result<Vec<Input>>, others: &[Contents]) -> Result<Audit> {
    match files {
        Ok(files) => Ok(audit::of_files(&files, others)?),
        Err(error) => Ok(Audit::broken(&error.to_string())),
    }
}

/// Its `veritas` quarters as one set, or else its last release. A set could hide one release's error, so each is also
/// audited by itself.
fn of_folder(path: &Path, mut others: Vec<Contents>) -> Result<Audit> {
    let index = match releases::index(path) {
        Ok(index) => index,
        Err(error) => return Ok(Audit::broken(&error.to_string())),
    };
    let Some(last) = index.releases.last() else {
        bail!("{}: it lists no release. Name the folder that `build` wrote to.", path.display());
    };
    let set = Some(index.longitudinal()).filter(|set| !set.is_empty()).unwrap_or(vec![last]);
    others.extend(neighbours(path, &index, &set));
    let files = if let [only] = set[..] { releases::newest_files(path, only) } else { files::inputs(path) };
    let mut whole = of_listed(files, &others)?;
    for listing in index.releases.iter().filter(|&listing| set != [listing]) {
        let own = of_listed(releases::newest_files(path, listing), &[])?;
        own.errors().for_each(|error| whole.add_error(Some(&listing.id), error));
    }
    if let Some(subject) = whole.release.as_mut().filter(|_| index.releases.len() > 1) {
        let releases = count(index.releases.len(), "release");
        subject.notices.push(format!("Each of the folder's {releases} was also checked for errors by itself."));
    }
    Ok(whole)
}

fn neighbours(releases: &Path, index: &Index, audited: &[&Listing]) -> Vec<Contents> {
    let open = |listing: &Listing| {
        let opened = releases::newest_files(releases, listing).and_then(|files| Ok(Contents::open_for_audit(&files)?));
        opened.inspect_err(|error| console::warn(format!("{} is not compared with: {error}", listing.id))).ok()
    };
    // The longitudinal split and pooled releases repeat the quarters' claims on purpose.
    let is_split = audited.iter().any(|listing| listing.spans_quarters());
    let is_other = |listing: &&Listing| !audited.contains(listing) && !is_split && !listing.spans_quarters();
    index.releases.iter().filter(is_other).filter_map(open).collect()
}
