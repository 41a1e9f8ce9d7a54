//! Checks of what the claims hold: verdict words, the balance of the classes, and media.

use std::collections::BTreeSet;

use super::phrase_list::PhraseList;
use super::{Audit, Severity, commonest_first, ids, texts};
use crate::base::phrases::{count, grouped, quoted, some_of};
use crate::model::{Contents, Release};
use crate::protocols;

const VERDICT_WORDS: &str = include_str!("../../../data/verdict_words.txt");

pub fn verdict_words(contents: &Contents, audit: &mut Audit) {
    let release = &contents.release;
    let lines = VERDICT_WORDS.lines().filter(|line| !line.starts_with('#'));
    let phrases = PhraseList::new(lines.flat_map(|line| line.split(',')).map(str::trim));
    let (mut claims, mut found, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    for (claim, text) in texts(contents).into_iter().enumerate() {
        if let Some(phrase) = phrases.found_in(text).first() {
            claims.push(claim);
            found.push(*phrase);
            classes.push(release.claims[claim].gold.class_name(&release.labels));
        }
    }
    audit.report("verdict_words", Severity::Warning, ids(release, claims), |claims| {
        let words = some_of(commonest_first(found).into_iter().map(|(phrase, _)| phrase), 5);
        let (class, of_class) = commonest_first(classes)[0];
        format!(
            "Words that may give a verdict away stand in {}, {} of them labelled {}: {words}. Read them, since a \
             claim may also be about something false.",
            count(claims, "claim"),
            grouped(of_class),
            quoted(class)
        )
    });
}

/// The largest and the smallest class, if they are too far apart. They are the same if there is only one.
pub fn imbalance(release: &Release) -> Option<(&str, &str)> {
    let classes = protocols::of(release).balanced_classes(release);
    let largest = classes.iter().copied().max_by_key(|class| size(release, class))?;
    let smallest = classes.iter().copied().min_by_key(|class| size(release, class))?;
    let (most, fewest) = (size(release, largest), size(release, smallest));
    (2 * most > 3 * fewest && most > fewest + 1 || classes.len() == 1).then_some((largest, smallest))
}

fn size(release: &Release, class: &str) -> usize {
    release.manifest.counts.classes.get(class).copied().unwrap_or(0)
}

pub fn balance(release: &Release, audit: &mut Audit) {
    audit.ran("class_balance");
    let Some((largest, smallest)) = imbalance(release) else { return };
    let (most, fewest) = (size(release, largest), size(release, smallest));
    let is_named = |&claim: &usize| release.claims[claim].gold.class_name(&release.labels) == largest;
    audit.report("class_balance", Severity::Warning, ids(release, (0..release.claims.len()).filter(is_named)), |_| {
        let rest =
            if largest == smallest { "no other".to_owned() } else { format!("{} {}", grouped(fewest), quoted(smallest)) };
        format!(
            "The classes are unbalanced, with {} {} and {rest}, so a constant answer is right for {:.1}% of the claims.",
            grouped(most),
            quoted(largest),
            100.0 * most as f64 / release.claims.len() as f64
        )
    });
}

/// A medium that the release gives by hash and link is not meant to be in it.
pub fn media(contents: &Contents, has_file: &dyn Fn(&str) -> bool, audit: &mut Audit) {
    let (mut claims, mut absent, mut all) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (at, (claim, detail)) in contents.release.claims.iter().zip(&contents.details).enumerate() {
        for medium in claim.gold.veritas().into_iter().flat_map(|gold| &gold.media) {
            let path = detail.media_paths.get(&medium.reference);
            let name = path.unwrap_or(&medium.reference);
            all.insert(name);
            if !detail.media_files.contains_key(&medium.reference) && !path.is_some_and(|path| has_file(path)) {
                claims.insert(at);
                absent.insert(name);
            }
        }
    }
    if !all.is_empty() {
        audit.report("missing_media", Severity::Warning, ids(&contents.release, claims), |claims| {
            let (lacking, files, claims) =
                (grouped(absent.len()), count(all.len(), "media file"), count(claims, "claim"));
            let names = some_of(&absent, 3);
            format!("It lacks {lacking} of its {files}, for {claims}: {names}. Scoring needs none, but a model does.")
        });
    }
}
