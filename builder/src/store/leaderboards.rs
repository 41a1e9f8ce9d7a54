//! The leaderboards folder that stands beside a releases folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use claimbench_core::Release;
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::analysis::leaderboard::{
    Catalogue, Entries, FORMAT, PREDICTIONS_FILE, REPORTED_FOLDER, RUNS_FOLDER, Reported, SUBMISSION_FILE, Shortcut,
    Submission,
};
use claimbench_core::formats::index::{INDEX_FILE, Index};

use crate::system::console;
use crate::system::files::{self, unwritable};
use crate::system::output::{self, Own};
use crate::system::staging::Staging;

/// `leaderboards` beside `releases`. Beside any other folder its name comes first, since two must not share one.
pub fn beside(releases: &Path) -> PathBuf {
    let whole =
        if releases.file_name().is_some() { releases.to_owned() } else { releases.canonicalize().unwrap_or_default() };
    match files::last_name(&whole).as_str() {
        "releases" => whole.with_file_name("leaderboards"),
        other => whole.with_file_name(format!("{other}-leaderboards")),
    }
}

/// The revision that a RELEASE argument means, and the leaderboards folder that it belongs to.
pub fn open(path: &Path) -> Result<(Release, PathBuf)> {
    let release = audit::open_graded(&super::releases::release_files(path)?, &Default::default())?;
    let lists_it = |(_, index): &(PathBuf, Index)| {
        let mut listings = index.releases.iter().filter(|listing| listing.id == release.id());
        listings.any(|listing| listing.revisions.iter().any(|name| release.revision() == Some(name)))
    };
    let (releases, _) = super::releases::enclosing(path).filter(lists_it).ok_or_else(|| {
        anyhow!(
            "{}: only a release in a releases folder has a leaderboard. Name DIR/<id>, after `claimbench import` if it \
             is an official release.",
            path.display()
        )
    })?;
    let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let boards = beside(&releases);
    Ok((release, boards.strip_prefix(here).unwrap_or(&boards).to_owned()))
}

/// Those that the audit of a RELEASE argument's revision found.
pub fn shortcuts(path: &Path, release: &Release) -> Result<Vec<Shortcut>> {
    Ok(audit::among(&super::releases::release_files(path)?, release).iter().flat_map(Audit::found_shortcuts).collect())
}

/// What a folder holds, if it exists, without what a file manager leaves there.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = if folder.exists() { files::entries(folder)? } else { Vec::new() };
    entries.retain(|entry| !files::peek(entry).is_clutter());
    Ok(entries)
}

pub fn submission(folder: &Path) -> Result<Submission> {
    let known = [SUBMISSION_FILE, PREDICTIONS_FILE].map(|name| folder.join(name));
    if let Some(absent) = known.iter().find(|file| !file.is_file()) {
        bail!("{}: this file is missing. Make it again with `claimbench submit`.", absent.display());
    }
    if let Some(stray) = entries(folder)?.into_iter().find(|entry| !known.contains(entry)) {
        bail!("{}: it is no part of a submission. Move it out.", stray.display());
    }
    Ok(Submission::read(&files::last_name(folder), &files::input(&known[0]), &files::input(&known[1]))?)
}

/// The submissions' folders in a release's `runs`. A killed `submit` of claimbench 0.1 left one without its last file.
pub fn run_folders(runs: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = entries(runs)?;
    let is_unfinished =
        |folder: &mut PathBuf| entries(folder).is_ok_and(|all| all.iter().all(|file| file.ends_with(PREDICTIONS_FILE)));
    for folder in folders.extract_if(.., is_unfinished) {
        let folder = folder.display();
        console::warn(format!("{folder}: it lacks {SUBMISSION_FILE}, and is left out. Submit it again, or remove it."));
    }
    Ok(folders)
}

pub fn submissions(boards: &Path, release: &str) -> Result<Vec<Submission>> {
    run_folders(&boards.join(release).join(RUNS_FOLDER))?.iter().map(|folder| submission(folder)).collect()
}

/// Those that open, since another's damaged submission must not stop a new one.
pub fn sound_submissions(boards: &Path, release: &str) -> Result<Vec<Submission>> {
    Ok(entries(&boards.join(release).join(RUNS_FOLDER))?.iter().filter_map(|it| submission(it).ok()).collect())
}

/// Each submission appears whole or not at all, whatever other submits do meanwhile.
pub fn add(boards: &Path, submissions: &[Submission]) -> Result<()> {
    let _lock = files::lock(boards)?;
    let staging = Staging::new(boards, |_| false)?;
    for submission in submissions {
        let (folder, written) = (submission.folder(), submission.files()?);
        let target = boards.join(&folder);
        if target.is_dir() {
            // Its name is a hash of the answers, so only the facts can change, and they are one file.
            files::clear_partials(&target)?;
            written.iter().try_for_each(|(path, bytes)| files::replace(&boards.join(path), bytes))?;
            continue;
        }
        ensure!(!target.exists(), "{}: it is no submission. Move it out.", target.display());
        let staged = written.iter().try_for_each(|(path, bytes)| files::write_new(&staging.0.join(path), bytes));
        let ready = staged.and_then(|()| fs::create_dir_all(target.with_file_name("")));
        ready.and_then(|()| fs::rename(staging.0.join(&folder), &target)).map_err(unwritable(&target))?;
    }
    Ok(())
}

/// It replaces the table from the same source. Gives its path.
pub fn add_reported(boards: &Path, release: &str, reported: &Reported) -> Result<PathBuf> {
    let (path, bytes) = reported.file(release)?;
    // A table that was damaged would block the leaderboard under a new name too.
    output::write(&boards.join(&path), &bytes, Own::If(&|_| true)).map(|()| boards.join(path))
}

pub fn reported(boards: &Path, release: &str) -> Result<Vec<Reported>> {
    let tables = entries(&boards.join(release).join(REPORTED_FOLDER))?;
    tables.iter().map(|file| Ok(Reported::read(&files::input(file))?)).collect()
}

/// Gives a site what else belongs to the releases that it took from these folders: their withdrawals, the contact,
/// and their leaderboards with a catalogue. `out` is the site's releases folder, and `gathered` its index.
pub fn gather(sources: &[PathBuf], out: &Path, gathered: &mut Index) -> Result<()> {
    let target = beside(out);
    ensure!(!target.exists(), "{}: it exists. Name a new folder.", target.display());
    let mut catalogue = Catalogue { format: FORMAT, releases: Default::default() };
    for source in sources {
        let (index, boards) = (super::releases::index(source)?, beside(source));
        gathered.contact = gathered.contact.take().or(index.contact);
        for mut withdrawal in index.withdrawn {
            // Where another folder's release took the id, a claim's id may mean another claim. Its wording tells.
            let is_taken =
                |id: &String| index.releases.iter().any(|it| it.id == *id && !gathered.releases.contains(it));
            withdrawal.releases.retain(|id| withdrawal.fingerprints.is_empty() || !is_taken(id));
            if !gathered.withdrawn.contains(&withdrawal) {
                gathered.withdrawn.push(withdrawal);
            }
        }
        for listing in index.releases.iter().filter(|listing| gathered.releases.contains(listing)) {
            let (runs, tables) = (submissions(&boards, &listing.id)?, reported(&boards, &listing.id)?);
            let (mut copies, mut own) = (Vec::new(), Entries::default());
            for run in runs {
                copies.extend(run.files()?);
                own.runs.push(run.id);
            }
            for table in tables {
                copies.push(table.file(&listing.id)?);
                own.reported.push(table.id());
            }
            if !copies.is_empty() && !catalogue.releases.contains_key(&listing.id) {
                copies.iter().try_for_each(|(path, bytes)| files::replace(&target.join(path), bytes))?;
                catalogue.releases.insert(listing.id.clone(), own);
            }
        }
    }
    files::replace(&target.join(INDEX_FILE), &catalogue.to_bytes()?)
}
