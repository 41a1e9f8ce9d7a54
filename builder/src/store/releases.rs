//! A releases folder on disk: adds revisions to it, and finds the files that a RELEASE argument means.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::analysis::audit;
use claimbench_core::base::phrases::{count, grouped, quoted, some_of};
use claimbench_core::formats::index::{INDEX_FILE, Index, Listing};
use claimbench_core::formats::stored::{self, GOLD_FILE, MANIFEST_FILE, Revision};
use claimbench_core::model::Contents;
use claimbench_core::{GoldColumns, Input, Release, Run};
use serde::Serialize;

use super::withdrawals;
use crate::system::files::{self, unwritable};
use crate::system::staging::Staging;
use crate::system::{console, output};

#[derive(Serialize)]
pub struct Published {
    pub id: String,
    pub path: PathBuf,
    pub claims: usize,
    pub revision: String,
    /// The revision that was the newest before, if it is another.
    pub replaces: Option<String>,
    pub notices: Vec<String>,
    pub grade: Option<claimbench_core::model::Grade>,
}

/// An empty index if the folder has none.
pub fn index(folder: &Path) -> Result<Index> {
    let path = folder.join(INDEX_FILE);
    Ok(if path.exists() { Index::read(&files::input(&path))? } else { Index::default() })
}

/// For a command that changes what a build has released.
pub fn existing_index(folder: &Path) -> Result<Index> {
    if !folder.join(INDEX_FILE).exists() {
        bail!("{}: it is no releases folder. Name the one that `build` wrote to, with --out.", folder.display());
    }
    index(folder)
}

/// The gold of the revision in this folder.
pub fn gold(revision: &Path) -> Result<Release> {
    Ok(stored::read_gold(&files::input(&revision.join(MANIFEST_FILE)), &files::input(&revision.join(GOLD_FILE)))?)
}

pub fn write_index(folder: &Path, index: &Index) -> Result<()> {
    files::replace(&folder.join(INDEX_FILE), &index.to_bytes()?)
}

/// Each revision is written aside and then moved into place whole. The index names them all at once, at the end.
pub fn publish(folder: &Path, revisions: &[Revision]) -> Result<Vec<Published>> {
    let _lock = files::lock(folder)?;
    let mut index = index(folder)?;
    for Revision { manifest, .. } in revisions {
        if index
            .releases
            .iter()
            .any(|it| it.id == manifest.id && (it.protocol, it.origin) != (manifest.protocol, manifest.origin))
        {
            bail!(
                "{}: {} is a release of another kind, and cannot be revised by this one. Use another id or folder.",
                folder.display(),
                manifest.id
            );
        }
    }
    let known = index.withdrawn.clone();
    revisions.iter().try_for_each(|revision| withdrawals::search(folder, &mut index.withdrawn, revision))?;
    let staging = Staging::new(folder, holds_only_revisions)?;
    let mut published = Vec::new();
    for revision in revisions {
        let manifest = &revision.manifest;
        let path = folder.join(&manifest.id).join(&revision.name);
        place(&withdrawals::files_of(revision, &index.withdrawn)?, &path, &staging)?;
        let replaced =
            index.releases.iter().find(|listing| listing.id == manifest.id && listing.newest() != revision.name);
        if let Some(old) = replaced.filter(|old| manifest.counts.claims * 10 < old.counts.claims * 9) {
            console::warn(format!(
                "{} shrinks from {} to {}. A build uses only the reviews that it is given; the old revision is still at {}.",
                manifest.id,
                grouped(old.counts.claims),
                count(manifest.counts.claims, "claim"),
                folder.join(old.newest_path()).display()
            ));
        }
        let replaces = replaced.map(|old| old.newest().to_owned());
        index.add(manifest, &revision.name);
        let (id, notices) = (manifest.id.clone(), manifest.notices.clone());
        published.push(Published {
            id,
            path,
            claims: manifest.counts.claims,
            revision: revision.name.clone(),
            replaces,
            notices,
            grade: manifest.grade.clone(),
        });
    }
    drop(staging);
    add_grades(folder, &mut index);
    if index.withdrawn == known {
        write_index(folder, &index)?;
    } else {
        withdrawals::enforce(folder, &mut index)?;
    }
    Ok(published)
}

/// Grades the releases that were stored without a grade.
pub fn add_grades(folder: &Path, index: &mut Index) {
    for listing in index.releases.iter_mut().filter(|listing| listing.grade.is_none()) {
        // A release that does not open is a fault of its own, which `verify` reports.
        let release = newest_files(folder, listing)
            .ok()
            .and_then(|files| audit::open_graded(&files, &GoldColumns::default()).ok());
        listing.grade = release.and_then(|release| release.manifest().grade.clone());
    }
}

fn place(wanted: &BTreeMap<String, Vec<u8>>, target: &Path, staging: &Staging) -> Result<()> {
    let release = target.parent().unwrap_or(target);
    for folder in [release, target].into_iter().filter(|path| fs::symlink_metadata(path).is_ok() && !path.is_dir()) {
        output::keep(folder)?;
    }
    if target.exists() {
        // A revision's name is its hash, so other bytes under that name are damage. Files that it does not list stay.
        let mut damaged =
            wanted.iter().filter(|(name, bytes)| !fs::read(target.join(name)).is_ok_and(|it| it == **bytes));
        return damaged.try_for_each(|(name, bytes)| files::replace(&target.join(name), bytes));
    }
    let staged_release = staging.0.join(files::last_name(release));
    let staged = staged_release.join(files::last_name(target));
    let written = wanted.iter().try_for_each(|(name, bytes)| files::write_new(&staged.join(name), bytes));
    let (from, to) = if release.exists() { (staged, target) } else { (staged_release, release) };
    written.and_then(|()| fs::rename(from, to)).map_err(unwritable(target))
}

/// What a killed build of claimbench 0.1 left in its staging folder.
pub fn holds_only_revisions(staging: &Path) -> bool {
    let is_revision =
        |name: &str| name == "damaged" || name.len() == 16 && name.bytes().all(|it| it.is_ascii_hexdigit());
    let mut entries = fs::read_dir(staging).into_iter().flatten().flatten();
    entries.all(|entry| entry.path().is_dir() && is_revision(&entry.file_name().to_string_lossy()))
}

/// The releases folder that `path` is or lies in, if it is one of its releases or revisions.
pub fn enclosing(path: &Path) -> Option<(PathBuf, Index)> {
    let path = path.canonicalize().ok()?;
    path.ancestors().take(3).find_map(|folder| {
        let index = Index::read(&files::peek(&folder.join(INDEX_FILE))).ok()?;
        Some((folder.to_owned(), index))
    })
}

/// `DIR/<id>` means the revision that `DIR`'s index lists last. Anything else is left to `core` to recognise.
pub fn release_files(path: &Path) -> Result<Vec<Input>> {
    if let Some((folder, _)) = enclosing(path) {
        files::note_read(&folder.join(INDEX_FILE));
    }
    let id = files::last_name(path);
    let parent = if path.file_name().is_some() { path.with_file_name("") } else { path.join("..") };
    let index = parent.join(INDEX_FILE);
    let listings = match Index::read(&files::peek(&index)) {
        // Beside anything but a release, a file of that name is not ours.
        Err(error) if index.is_file() && holds_revisions(path) => return Err(error.into()),
        read => read.map(|index| index.releases).unwrap_or_default(),
    };
    // A paper cites a revision as `id@revision`.
    let cited = id.split_once('@').filter(|_| !path.exists());
    if let Some((listing, revision)) = cited.and_then(|(id, it)| Some((listings.iter().find(|own| own.id == id)?, it)))
    {
        if !listing.revisions.iter().any(|known| known == revision) {
            bail!("{}: there is no such revision. The folder has {}.", path.display(), some_of(&listing.revisions, 12));
        }
        return release_files(&parent.join(&listing.id).join(revision));
    }
    match listings.iter().find(|listing| listing.id == id) {
        Some(listing) => newest_files(&parent, listing),
        None if !path.exists() && !listings.is_empty() && path != Path::new("-") => bail!(
            "{}: there is no such release. The folder has {}.",
            path.display(),
            some_of(listings.iter().rev().map(|listing| &listing.id), 12)
        ),
        None => files::inputs(path),
    }
}

fn holds_revisions(path: &Path) -> bool {
    fs::read_dir(path).into_iter().flatten().flatten().any(|entry| entry.path().join(MANIFEST_FILE).is_file())
}

pub fn newest_files(folder: &Path, listing: &Listing) -> Result<Vec<Input>> {
    files::inputs(&folder.join(listing.newest_path()))
}

/// Quarters that were built at different times may share claims. The flag says whether their gold differs.
pub fn overlap(folder: &Path, index: &Index) -> Option<(String, bool)> {
    // A quarter that does not open is a fault of its own, which `verify` reports.
    let open = |listing| Release::open(&newest_files(folder, listing).ok()?).ok();
    let quarters: Vec<Release> = index.longitudinal().into_iter().filter_map(open).collect();
    let overlaps = stored::overlaps(&quarters);
    let worst = overlaps.iter().min_by_key(|overlap| !overlap.is_conflict)?;
    let ([one, other], claims, id) = (worst.releases, count(overlaps.len(), "claim"), quoted(worst.claim));
    let effect =
        if worst.is_conflict { " with different gold, so the quarters cannot be scored as one set" } else { "" };
    let message = format!(
        "{}: its quarters repeat {claims}, such as {id} in {one} and {other}{effect}. Build both from the same reviews.",
        folder.display()
    );
    Some((message, worst.is_conflict))
}

/// Reads the runs of each RUN argument. The release's texts are opened only if a run has something to check.
pub fn read_runs(
    release: &Release,
    files: &[Input],
    columns: &GoldColumns,
    read: impl Fn(&Release) -> Result<Vec<Vec<Run>>>,
) -> Result<Vec<Vec<Run>>> {
    let first = read(release)?;
    // A manifest and its gold are enough for scoring, and the run's warning then says what was not checked.
    let contents =
        first.iter().flatten().any(Run::wants_texts).then(|| Contents::open_with(files, columns).ok()).flatten();
    contents.map_or(Ok(first), |contents| read(&contents.release))
}

/// Tells the release that a RELEASE argument means from every other, for the subject of an output.
pub fn identity(path: &Path, release: &Release) -> String {
    format!("{} at {}", release.id(), files::resolve(path).display())
}
