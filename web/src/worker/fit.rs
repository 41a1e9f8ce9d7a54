//! Finds which of the site's releases some predictions were made on.

use std::collections::BTreeSet;

use claimbench_core::formats::predictions::holds_ids;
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

/// A file that raises a question has found its claims, and so has one whose answers alone cannot be read.
fn fits(release: &Release, files: &[Input], read: Result<Vec<Run>>) -> bool {
    read.map_or_else(|error| error.question().is_some() || holds_ids(release, files), |_| true)
}

/// The one release that the runs answer, or if they answer several quarters, the smallest release that spans
/// them, or all of them.
pub async fn best_release(releases: &mut Releases, runs: &[Files<'_>]) -> Result<Option<String>> {
    let index = releases.index().await?;
    let (quarters, mut answered) = (index.longitudinal(), Vec::new());
    if !quarters.is_empty() {
        // Reading each file once for all quarters is far quicker than once for each.
        let whole = &releases.open(ALL_QUARTERS).await?.release;
        let (everything, mut ids, mut unread) = (Filter::default().select(whole), BTreeSet::new(), Vec::new());
        for files in runs {
            let read = read(whole, files);
            let replies = read.iter().flatten().flat_map(|run| expected_answers(whole, run, &everything));
            let own =
                Vec::from_iter(replies.filter_map(|(at, _, reply)| reply.map(|_| whole.claims()[at].id.as_str())));
            unread.extend(own.is_empty().then_some(files));
            ids.extend(own);
        }
        for listing in &quarters {
            let quarter = &releases.open(&listing.id).await?.release;
            if quarter.claim_ids().any(|id| ids.contains(id))
                || unread.iter().any(|it: &&Files| fits(quarter, it.1, read(quarter, it)))
            {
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
        if runs.iter().any(|files| fits(release, files.1, read(release, files))) {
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
        let (release, files) = (&opened.release, std::slice::from_ref(file));
        if fits(release, files, read_predictions(release, "", files, &ReadOptions::default())) {
            return true;
        }
    }
    false
}
