//! `claimbench site`: copies the revisions of several releases folders into one.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use claimbench_core::release::manifest::Index;
use clap::Args;

use crate::files::{self, unwritable};
use crate::folder;

#[derive(Args)]
pub struct Arguments {
    /// Releases folders. Of two releases with one id, the first is taken
    folders: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(Arguments { folders, out }: Arguments) -> Result<()> {
    ensure!(!out.exists(), "{}: it exists. Name a new folder.", out.display());
    let mut gathered = Index::default();
    for source in &folders {
        for listing in folder::index(source)?.releases {
            if let Some(taken) = gathered.releases.iter().find(|taken| taken.id == listing.id) {
                if taken.newest() != listing.newest() {
                    crate::console::warn(format!(
                        "{}: {} is left out, as its id is taken.",
                        source.display(),
                        listing.id
                    ));
                }
                continue;
            }
            for revision in &listing.revisions {
                for file in files::below(&source.join(&listing.id).join(revision))? {
                    let copy = out.join(file.strip_prefix(source)?);
                    fs::create_dir_all(copy.with_file_name(""))
                        .and_then(|()| fs::copy(&file, &copy))
                        .map_err(unwritable(&copy))?;
                }
            }
            gathered.releases.push(listing);
        }
    }
    gathered.releases.sort_by(|a, b| a.id.cmp(&b.id));
    folder::leaderboards::gather(&folders, &out, &mut gathered)?;
    folder::write_index(&out, &gathered)
}
