//! That every submission can be scored again, on the revision that it names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::analysis::leaderboard::{REPORTED_FOLDER, RUNS_FOLDER, Reported};
use claimbench_core::base::phrases::quoted;
use claimbench_core::formats::index::{INDEX_FILE, Index, Listing};
use claimbench_core::{ScoreOptions, score};

use crate::store::leaderboards::{self, entries};
use crate::store::releases;
use crate::system::files;

/// Gives the number of runs that were rescored.
pub fn check(releases: &Path, index: &Index, faults: &mut Vec<String>) -> Result<usize> {
    let mut rescored = 0;
    let mut note = |checked: Result<()>| checked.map_err(|error| faults.push(error.to_string())).is_ok();
    for board in entries(&leaderboards::beside(releases))?.iter().filter(|entry| !entry.ends_with(INDEX_FILE)) {
        let listing = index.releases.iter().find(|listing| listing.id == files::last_name(board));
        let Some(listing) = listing.filter(|_| board.is_dir()) else {
            note(stray(board));
            continue;
        };
        for part in entries(board)? {
            match files::last_name(&part).as_str() {
                RUNS_FOLDER if part.is_dir() => {
                    rescored += leaderboards::run_folders(&part)?
                        .iter()
                        .filter(|run| note(rescore(releases, listing, run)))
                        .count();
                }
                REPORTED_FOLDER if part.is_dir() => {
                    for table in entries(&part)? {
                        note(Reported::read(&files::input(&table)).map(drop).map_err(Into::into));
                    }
                }
                _ => drop(note(stray(&part))),
            }
        }
    }
    Ok(rescored)
}

/// A line for each submission or table of an earlier copy that is not as it was. Its submitter may have wanted that.
pub fn changes(releases: &Path, earlier: &Path) -> Result<String> {
    let ([now, before], mut lines) = ([releases, earlier].map(leaderboards::beside), String::new());
    let content = |path: &Path| {
        let own = files::all_below(path).into_iter().filter(|file| !files::peek(file).is_clutter());
        let text = |file: PathBuf| {
            (files::last_name(&file), std::fs::read_to_string(file).unwrap_or_default().replace('\r', ""))
        };
        BTreeSet::from_iter(own.map(text))
    };
    for board in entries(&before)?.into_iter().filter(|board| board.is_dir()) {
        for old in [entries(&board.join(RUNS_FOLDER))?, entries(&board.join(REPORTED_FOLDER))?].concat() {
            let new = now.join(old.strip_prefix(&before)?);
            let organisation = leaderboards::submission(&old).ok().and_then(|own| own.about().organisation.clone());
            let of = organisation.map(|name| format!(" of {}", quoted(&name))).unwrap_or_default();
            if content(&new) != content(&old) {
                let what = if new.exists() { "changed" } else { "removed" };
                lines += &format!("{}: this submission{of} was {what}.\n", new.display());
            }
        }
    }
    Ok(lines)
}

fn stray(path: &Path) -> Result<()> {
    bail!("{}: it belongs to the leaderboard of no listed release. Move it out.", path.display())
}

fn rescore(releases: &Path, listing: &Listing, path: &Path) -> Result<()> {
    let submission = leaderboards::submission(path)?;
    let revision = listing.revisions.iter().find(|name| submission.revision() == Some(name));
    let Some(revision) = revision.filter(|_| submission.release() == listing.id) else {
        bail!("{}: it names no revision of {}. Make it again with `claimbench submit`.", path.display(), listing.id);
    };
    let release = releases::gold(&releases.join(&listing.id).join(revision))?;
    let mut options = ScoreOptions::default();
    options.resamples = 0;
    score(&release, &[submission.run(&release)?], &options)?;
    Ok(())
}
