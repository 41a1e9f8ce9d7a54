//! Grades a release by its size, its balance and its audit's findings.

use super::{Audit, Severity, Shortcut, shipped};
use crate::base::lists::numbered;
use crate::base::phrases::{count, quoted};
use crate::formats::stored::{self, AUDIT_FILE};
use crate::model::{BlindCheck, Contents, Grade, Level, Release, selection};
use crate::{GoldColumns, Input, Result, protocols};

const FEWEST_IN_CLASS: usize = 10;
const MOST_IN_CLASS: f64 = 0.9;
/// The smallest detectable differences over which a release needs care, and is no benchmark.
const COARSE: f64 = 0.10;
const TOO_COARSE: f64 = 0.20;
/// 1.96 + 0.84 for a two-sided 5% test with 80% power, times the deviation of a claim's difference in score where
/// just one of two models is right on a quarter of the claims.
const DIFFERENCE_PER_CLAIM: f64 = 2.8 * 0.5;
/// How far above chance a blind check may be, which is 45% with three labels. It must also be two standard errors.
const BLIND_GAIN: f64 = 0.12;
/// Warnings that lower the grade once they touch over a tenth of the claims.
const OF_CONTENT: [&str; 5] =
    ["verdict_words", "near_duplicates", "late_evidence", "undated_evidence", "real_names_in_shifted"];
/// A larger revision without a grade is not audited anew when it is read, so that scoring stays quick.
const MOST_AUDITED_ON_READING: usize = 2000;

pub(super) fn of(release: &Release, audit: &Audit) -> Grade {
    let (mut reasons, mut shortcuts) = (Vec::new(), Vec::new());
    let sizes = class_sizes(release);
    let smallest_difference = (sizes.len() > 1).then(|| {
        let variance: f64 = sizes.iter().map(|(_, effective)| 1.0 / effective).sum();
        (DIFFERENCE_PER_CLAIM * variance.sqrt() / sizes.len() as f64 * 1000.0).round().clamp(1.0, 1000.0) / 1000.0
    });
    let fewest = count(sizes.iter().map(|&(claims, _)| claims).min().unwrap_or(0), "claim");
    reasons.extend(match smallest_difference {
        None => Some((Level::NotABenchmark, format!("It lacks two classes of {FEWEST_IN_CLASS} claims or more."))),
        Some(difference) if difference > COARSE => {
            let level = if difference > TOO_COARSE { Level::NotABenchmark } else { Level::UsableWithCare };
            Some((level, format!("It is too small to tell similar models apart: its smallest class has {fewest}.")))
        }
        Some(_) => None,
    });
    if let Some((largest, _)) = super::content::imbalance(release) {
        let share =
            release.manifest.counts.classes.get(largest).map_or(0.0, |&it| it as f64 / release.claims.len() as f64);
        let reason = format!("Always answering {} is right for {:.0}% of the claims.", quoted(largest), share * 100.0);
        reasons.push((if share > MOST_IN_CLASS { Level::NotABenchmark } else { Level::UsableWithCare }, reason));
    }
    for finding in audit.findings.iter().filter(|finding| finding.severity == Severity::Warning) {
        let check = &finding.check;
        if let Some(shortcut) = audit.shortcuts.iter().find(|shortcut| shortcut.check == *check) {
            shortcuts.push(check.clone());
            reasons.push(of_shortcut(shortcut));
        } else if OF_CONTENT.contains(&check.as_str()) && finding.claims.len() * 10 > release.claims.len() {
            let reason = format!("The audit warns of {} ({check}).", count(finding.claims.len(), "claim"));
            reasons.push((Level::UsableWithCare, reason));
        }
    }
    reasons.extend(release.manifest.blind_check.as_ref().and_then(|check| guessable(check, release.labels.len())));
    reasons.sort_by_key(|(level, _)| *level);
    let level = reasons.first().map_or(Level::FitToRank, |(level, _)| *level);
    let reasons = reasons.into_iter().map(|(_, reason)| reason).collect();
    let mut grade = Grade { level, reasons, errors: Vec::new(), shortcuts, smallest_difference };
    audit.errors().for_each(|error| add_error(&mut grade, &error.check));
    grade
}

fn of_shortcut(Shortcut { check, accuracy, chance, accuracy_without_unknown, .. }: &Shortcut) -> (Level, String) {
    // A model is shown no id, row or sibling, and is not asked whether a claim is rectified.
    let is_hidden = ["id_", "order_", "siblings_", "style_", "media_origin_"].iter().any(|it| check.starts_with(it));
    let is_grave = |accuracy: f64, chance: f64| !is_hidden && accuracy >= f64::midpoint(chance, 1.0);
    let gets = |accuracy: f64, chance: f64| {
        format!("shortcut gets {:.0}% where chance is {:.0}% ({check}).", accuracy * 100.0, chance * 100.0)
    };
    match *accuracy_without_unknown {
        Some(accuracy) if is_grave(accuracy, 0.5) => {
            (Level::NotABenchmark, format!("Without the Unknown claims, a {}", gets(accuracy, 0.5)))
        }
        None if is_grave(*accuracy, *chance) => (Level::NotABenchmark, format!("A {}", gets(*accuracy, *chance))),
        _ => (Level::UsableWithCare, format!("A {}", gets(*accuracy, *chance))),
    }
}

fn guessable(BlindCheck { model, claims, right }: &BlindCheck, classes: usize) -> Option<(Level, String)> {
    let (accuracy, chance) = (*right as f64 / *claims as f64, 1.0 / classes as f64);
    let least_gain = BLIND_GAIN.max(2.0 * (chance * (1.0 - chance) / *claims as f64).sqrt());
    let level = if accuracy >= f64::midpoint(chance, 1.0) { Level::NotABenchmark } else { Level::UsableWithCare };
    let reason = format!(
        "Without evidence, {model} gets {:.0}% where chance is {:.0}%. It may have trained on this news.",
        accuracy * 100.0,
        chance * 100.0
    );
    (accuracy - chance > least_gain).then_some((level, reason))
}

pub(super) fn add_error(grade: &mut Grade, check: &str) {
    if grade.errors.iter().all(|known| known != check) {
        grade.reasons.insert(grade.errors.len(), format!("The audit found an error ({check})."));
        grade.errors.push(check.to_owned());
        grade.level = Level::NotABenchmark;
    }
}

/// The claims and effective sizes of the classes that the protocol balances, without the tiny ones.
fn class_sizes(release: &Release) -> Vec<(usize, f64)> {
    let classes = protocols::of(release).balanced_classes(release);
    let own = release.claims.iter().map(|claim| claim.gold.class_name(&release.labels));
    let labels = numbered(classes.iter().copied().chain(own)).split_off(classes.len());
    let clusters = selection::clusters(release, &Vec::from_iter(0..labels.len()));
    let sizes = super::sample::class_sizes(&labels, clusters.iter().map(Vec::as_slice));
    sizes.into_iter().take(classes.len()).filter(|&(claims, _)| claims >= FEWEST_IN_CLASS).collect()
}

/// Whether [`graded`] would use the claims' texts.
pub fn needs_texts(release: &Release) -> bool {
    let is_one_revision = !release.manifest.files.is_empty();
    release.manifest.grade.is_none() && is_one_revision && release.claims.len() <= MOST_AUDITED_ON_READING
}

/// Grades a stored release that came without a grade: by a new audit of `contents`, or else as [`graded_by`] does.
pub fn graded(mut release: Release, contents: Option<&Contents>, earlier: Option<&Audit>) -> Release {
    let Some(contents) = contents.filter(|_| lacks_grade(&release)) else { return graded_by(release, earlier) };
    release.manifest.grade = shipped(contents).grade;
    release
}

/// The same by the audit that it came with. Without one, as for a set of quarters, the gold can show only that the
/// grade is poor.
pub fn graded_by(mut release: Release, earlier: Option<&Audit>) -> Release {
    if lacks_grade(&release) {
        release.manifest.grade = match earlier {
            Some(audit) => Some(of(&release, audit)),
            None => Some(of(&release, &Audit::empty())).filter(|grade| grade.level < Level::FitToRank),
        };
    }
    release
}

/// Whether it is a stored release without a grade.
pub fn lacks_grade(release: &Release) -> bool {
    release.manifest.grade.is_none() && release.revision.is_some()
}

/// [`Release::open_with`], and then [`graded`] with what the files hold. A manifest and its gold are enough.
pub fn open_graded(files: &[Input], columns: &GoldColumns) -> Result<Release> {
    let release = Release::open_with(files, columns)?;
    if !lacks_grade(&release) {
        return Ok(release);
    }
    let contents = needs_texts(&release).then(|| Contents::open(files).ok()).flatten();
    let earlier = among(files, &release);
    Ok(graded(release, contents.as_ref(), earlier.as_ref()))
}

/// The audit that came with a revision.
pub fn among(files: &[Input], release: &Release) -> Option<Audit> {
    let mut audits = files.iter().filter(|file| file.file_name() == AUDIT_FILE && !release.manifest.files.is_empty());
    audits.find_map(|file| Audit::read(&stored::checked(&release.manifest, AUDIT_FILE, file).ok()?).ok())
}
