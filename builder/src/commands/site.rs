//! `claimbench site`: copies the revisions of several releases folders into one.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use claimbench_core::formats::index::Index;
use clap::Args;

use crate::store::{leaderboards, releases, withdrawals};
use crate::system::{console, files};

#[derive(Args)]
pub struct Arguments {
    /// Releases folders. Of two releases with one id, the first is taken
    folders: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(Arguments { folders, out }: Arguments) -> Result<()> {
    ensure!(!out.exists(), "{}: it exists. Name a new folder.", out.display());
    gather(&folders, &out)
}

pub fn gather(folders: &[PathBuf], out: &Path) -> Result<()> {
    let mut gathered = Index::default();
    for source in folders {
        for listing in releases::index(source)?.releases {
            if let Some(taken) = gathered.releases.iter().find(|taken| taken.id == listing.id) {
                if taken.newest() != listing.newest() {
                    console::warn(format!("{}: {} is left out, as its id is taken.", source.display(), listing.id));
                }
                continue;
            }
            for revision in &listing.revisions {
                for file in files::below(&source.join(&listing.id).join(revision))? {
                    files::copy(&file, &out.join(file.strip_prefix(source)?))?;
                }
            }
            gathered.releases.push(listing);
        }
    }
    gathered.releases.sort_by(|a, b| a.id.cmp(&b.id));
    releases::add_grades(out, &mut gathered);
    leaderboards::gather(folders, out, &mut gathered)?;
    // What was withdrawn in one folder may be in another's releases.
    withdrawals::enforce(out, &mut gathered)?;
    for listing in gathered.releases.iter().filter(|_| folders.len() > 1 && !gathered.withdrawn.is_empty()) {
        withdrawals::name_near_duplicates(&gathered.withdrawn, &withdrawals::open(&out.join(listing.newest_path()))?);
    }
    Ok(())
}
