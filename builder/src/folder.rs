//! A releases folder on disk: adds revisions to it, and finds the files that a RELEASE argument means.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::Input;
use claimbench_core::phrases::some_of;
use claimbench_core::release::manifest::{INDEX_FILE, Index, Listing};
use claimbench_core::release::stored::Revision;
use serde::Serialize;

use crate::files::{self, unwritable};

const STAGING: &str = ".staging";

#[derive(Serialize)]
pub struct Published {
    pub id: String,
    pub path: PathBuf,
    pub claims: usize,
    pub revision: String,
    pub notices: Vec<String>,
}

/// An empty index if the folder has none.
pub fn index(folder: &Path) -> Result<Index> {
    let path = folder.join(INDEX_FILE);
    Ok(if path.exists() { Index::read(&files::input(&path))? } else { Index::default() })
}

pub fn write_index(folder: &Path, index: &Index) -> Result<()> {
    files::replace(&folder.join(INDEX_FILE), (serde_json::to_string_pretty(index)? + "\n").as_bytes())
}

/// Each revision is written aside and then moved into place whole. The index names them all at once, at the end.
pub fn publish(folder: &Path, revisions: &[Revision]) -> Result<Vec<Published>> {
    let _lock = files::lock(folder)?;
    let mut index = index(folder)?;
    let staging = folder.join(STAGING);
    let clear = || if staging.exists() { fs::remove_dir_all(&staging).map_err(unwritable(&staging)) } else { Ok(()) };
    let mut published = Vec::new();
    for revision in revisions {
        let manifest = &revision.manifest;
        let path = folder.join(&manifest.id).join(&revision.name);
        if !revision.files.iter().all(|(name, bytes)| fs::read(path.join(name)).is_ok_and(|found| found == *bytes)) {
            clear()?;
            place(revision, folder, &staging).map_err(unwritable(&path))?;
        }
        index.add(manifest, &revision.name);
        let (id, notices) = (manifest.id.clone(), manifest.notices.clone());
        published.push(Published {
            id,
            path,
            claims: manifest.counts.claims,
            revision: revision.name.clone(),
            notices,
        });
    }
    clear()?;
    write_index(folder, &index)?;
    Ok(published)
}

fn place(revision: &Revision, folder: &Path, staging: &Path) -> std::io::Result<()> {
    let (staged, release) = (staging.join(&revision.name), folder.join(&revision.manifest.id));
    revision.files.iter().try_for_each(|(name, bytes)| files::write_new(&staged.join(name), bytes))?;
    if !release.exists() {
        return fs::rename(staging, release);
    }
    let target = release.join(&revision.name);
    if target.exists() {
        // A revision's name is its hash, so other bytes under that name are damage.
        fs::rename(&target, staging.join("damaged"))?;
    }
    fs::rename(staged, target)
}

/// The releases folder that `path` is or lies in, if it is one of its releases or revisions.
pub fn enclosing(path: &Path) -> Option<(PathBuf, Index)> {
    let path = path.canonicalize().ok()?;
    path.ancestors().take(3).find_map(|folder| {
        let index = Index::read(&files::input(&folder.join(INDEX_FILE))).ok()?;
        Some((folder.to_owned(), index))
    })
}

/// `DIR/<id>` means the revision that `DIR`'s index lists last. Anything else is left to `core` to recognise.
pub fn release_files(path: &Path) -> Result<Vec<Input>> {
    let id = files::last_name(path);
    let parent = if path.file_name().is_some() { path.with_file_name("") } else { path.join("..") };
    let listings = Index::read(&files::input(&parent.join(INDEX_FILE))).map(|index| index.releases).unwrap_or_default();
    match listings.iter().find(|listing| listing.id == id) {
        Some(listing) => newest_files(&parent, listing),
        None if !path.exists() && !listings.is_empty() && path != Path::new("-") => bail!(
            "{}: there is no such release. The folder has {}.",
            path.display(),
            some_of(listings.iter().map(|listing| &listing.id), 40)
        ),
        None => files::inputs(path),
    }
}

pub fn newest_files(folder: &Path, listing: &Listing) -> Result<Vec<Input>> {
    files::inputs(&folder.join(listing.newest_path()))
}
