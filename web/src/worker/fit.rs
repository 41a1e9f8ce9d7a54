//! Finds which of the site's releases some predictions were made on.

use std::collections::BTreeSet;

use claimbench_core::model::Setting;
use claimbench_core::model::coverage::expected_answers;
use claimbench_core::model::selection::Filter;
use claimbench_core::{Input, ReadOptions, Release, Result, Run, protocols, read_predictions};
use claimbench_web::{ALL_QUARTERS, Upload};

use crate::Releases;

type Files<'a> = (&'a Upload, &'a [Input]);

fn read(release: &Release, (upload, files): &Files) -> Result<Vec<Run>> {
    read_predictions(release, &upload.name, files, &upload.reading)
}

/// A file that raises a question has found its claims.
fn fits(read: Result<Vec<Run>>) -> bool {
    read.map_or_else(|error| error.question().is_some(), |_| true)
}

/// The one release that the runs answer, or if they answer several quarters, the smallest release that spans
/// them, or all of them.
pub async fn best_release(releases: &mut Releases, runs: &[Files<'_>]) -> Result<Option<String>> {
    let index = releases.index().await?;
    let (quarters, mut answered) = (index.longitudinal(), Vec::new());
    if !quarters.is_empty() {
        // Reading each file once for all quarters is far quicker than once for each.
        let whole = &releases.open(ALL_QUARTERS).await?.release;
        let (everything, mut ids, mut asking) = (Filter::default().select(whole), BTreeSet::new(), Vec::new());
        for files in runs {
            let read = read(whole, files).inspect_err(|error| asking.extend(error.question().map(|_| files)));
            let replies = read.iter().flatten().flat_map(|run| expected_answers(whole, run, &everything));
            ids.extend(replies.filter_map(|(position, _, reply)| reply.map(|_| whole.claims()[position].id.as_str())));
        }
        for listing in &quarters {
            let quarter = &releases.open(&listing.id).await?.release;
            if quarter.claim_ids().any(|id| ids.contains(id)) || asking.iter().any(|files| fits(read(quarter, files))) {
                answered.push(listing.id.clone());
            }
        }
        // On all quarters, a whole run of the split or of a pooled release would count as mostly unanswered.
        let mut spanning = Vec::from_iter(index.releases.iter().filter(|it| answered.len() > 1 && it.spans_quarters()));
        spanning.sort_by_key(|listing| listing.counts.claims);
        for split in spanning {
            let release = &releases.open(&split.id).await?.release;
            if !ids.is_empty() && ids.iter().all(|id| release.position(id).is_some()) {
                return Ok(Some(split.id.clone()));
            }
        }
    }
    if !answered.is_empty() {
        return Ok(if answered.len() == 1 { answered.pop() } else { Some(ALL_QUARTERS.to_owned()) });
    }
    for listing in index.releases.iter().filter(|listing| !quarters.contains(listing)) {
        let release = &releases.open(&listing.id).await?.release;
        if runs.iter().any(|files| fits(read(release, files))) {
            return Ok(Some(listing.id.clone()));
        }
    }
    Ok(None)
}

/// The release that is shown may be only the newest, so names and ids count too.
pub async fn is_by_window(releases: &mut Releases, shown: Option<String>, files: &[Input]) -> bool {
    let said = |file: &Input| Setting::from_name(file.stem(), false);
    let Some(file) = files.iter().find(|file| Setting::from_name(file.stem(), true).window.is_some()) else {
        return false;
    };
    let has_windows = |protocol| protocols::named(protocol).features().has_windows;
    let is_shown =
        releases.open(&shown.unwrap_or_default()).await.is_ok_and(|it| has_windows(it.release.manifest().protocol));
    if is_shown || files.iter().any(|file| said(file).window.is_some() && said(file).mode.is_some()) {
        return true;
    }
    let index = releases.index().await.unwrap_or_default();
    for month in index.releases.iter().filter(|listing| has_windows(listing.protocol)) {
        let Ok(opened) = releases.open(&month.id).await else { continue };
        if fits(read_predictions(&opened.release, "", std::slice::from_ref(file), &ReadOptions::default())) {
            return true;
        }
    }
    false
}
