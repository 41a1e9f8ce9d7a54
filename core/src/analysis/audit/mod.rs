//! Looks for shortcuts and leaks in a release.

mod classifier;
mod content;
mod duplicates;
mod evidence;
mod files;
mod grade;
mod names;
mod permutations;
mod phrase_list;
mod rules;
mod sample;
mod shortcuts;
mod surface;
mod telling_words;

use serde::{Deserialize, Serialize};

use crate::base::json::{self, parse_versioned};
use crate::base::lists::numbered;
use crate::base::phrases::some_of;
use crate::base::progress;
use crate::formats::stored::AUDIT_FILE;
use crate::formats::withdrawal;
use crate::model::{Contents, Grade, Protocol, Release};
use crate::{Error, Result};

pub use files::of_files;
pub use grade::{among, graded, graded_by, lacks_grade, needs_texts, open_graded};

/// In format 1, accuracy was not balanced, `p` was the strict one, and there was no grade.
const AUDIT_FORMAT: u32 = 2;
const CLAIMS_SHOWN: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub format: u32,
    /// Nothing if the files are too broken to open.
    pub release: Option<Subject>,
    /// Nothing without a release.
    pub grade: Option<Grade>,
    /// Errors first.
    pub findings: Vec<Finding>,
    /// Those that apply to this release, whatever they found.
    pub checks: Vec<String>,
    pub shortcuts: Vec<Shortcut>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub id: String,
    pub protocol: Protocol,
    pub claims: usize,
    pub classes: std::collections::BTreeMap<String, usize>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub severity: Severity,
    pub message: String,
    pub claims: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// How well the label follows from something that should not tell it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shortcut {
    pub check: String,
    /// What the best rule looks at, such as `the id's last character`.
    pub rule: String,
    /// Balanced, and cross-validated by cluster.
    pub accuracy: f64,
    /// One over the number of classes.
    pub chance: f64,
    /// What warnings go by. It allows for all checks and their rules.
    pub p: f64,
    /// What errors go by. It allows for this check's rules.
    pub strict_p: Option<f64>,
    /// If nothing was found, the balanced accuracy up to which a shortcut could well have been missed.
    pub could_miss: Option<f64>,
    /// Where `accuracy` counts an Unknown class: that of the best rule between the other two, which the grade goes by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy_without_unknown: Option<f64>,
}

/// `others` are searched for the same claims. `has_file` is asked about each medium's path within the release.
pub fn of_contents(contents: &Contents, others: &[Contents], has_file: &dyn Fn(&str) -> bool) -> Audit {
    check(contents, others, has_file, true)
}

/// The audit of the revision that these contents become, which depends on nothing else.
pub fn shipped(contents: &Contents) -> Audit {
    check(contents, &[], &|_| false, false)
}

fn check(contents: &Contents, others: &[Contents], has_file: &dyn Fn(&str) -> bool, is_as_given: bool) -> Audit {
    let Release { manifest, as_given, .. } = &contents.release;
    let nothing_more = Default::default();
    let as_given = if is_as_given { as_given } else { &nothing_more };
    let subject = Subject {
        id: manifest.id.clone(),
        protocol: manifest.protocol,
        claims: manifest.counts.claims,
        classes: manifest.counts.classes.clone(),
        notices: manifest.notices.clone(),
    };
    let mut audit = Audit { release: Some(subject), ..Audit::empty() };
    progress::begin("Auditing", 3);
    let alike = duplicates::pairs(contents);
    if progress::advance() {
        shortcuts::check(contents, &as_given.order, &alike, &mut audit);
    }
    if !progress::advance() {
        return audit;
    }
    evidence::check(contents, as_given, &mut audit);
    content::verdict_words(contents, &mut audit);
    duplicates::within(contents, &alike, &mut audit);
    duplicates::across(contents, others, &mut audit);
    content::balance(&contents.release, &mut audit);
    names::check(contents, &mut audit);
    content::media(contents, has_file, &mut audit);
    audit.findings.sort_by_key(|finding| finding.severity);
    audit.grade = Some(grade::of(&contents.release, &audit));
    audit
}

impl Audit {
    fn empty() -> Self {
        Self {
            format: AUDIT_FORMAT,
            release: None,
            grade: None,
            findings: Vec::new(),
            checks: Vec::new(),
            shortcuts: Vec::new(),
        }
    }

    /// The audit that was shipped with a revision.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let damaged = |error| Error::new(error).remedy("Download or build the release again.");
        parse_versioned(bytes, AUDIT_FORMAT, damaged).map_err(|error| error.in_file(AUDIT_FILE))
    }

    pub fn to_json(&self) -> String {
        json::pretty(self)
    }

    /// Its name and bytes in a revision.
    pub fn file(&self) -> (String, Vec<u8>) {
        (AUDIT_FILE.to_owned(), self.to_json().into_bytes())
    }

    /// Each rule that was found to give labels away, with the ids of the claims for which it does.
    pub fn found_shortcuts(&self) -> Vec<(String, Vec<String>)> {
        let found = self.shortcuts.iter().filter(|own| own.check.ends_with("_label")).filter_map(|own| {
            Some((own.rule.clone(), self.findings.iter().find(|finding| finding.check == own.check)?.claims.clone()))
        });
        found.collect()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// Adds an error of another release, or of the folder, unless it is known already.
    pub fn add_error(&mut self, place: Option<&str>, error: &Finding) {
        if self.errors().all(|known| known.message != error.message) {
            let message = place.map_or(String::new(), |place| format!("In {place}: ")) + &error.message;
            self.ran(&error.check);
            self.grade.iter_mut().for_each(|grade| grade::add_error(grade, &error.check));
            self.findings.insert(self.errors().count(), Finding { message, ..error.clone() });
        }
    }

    fn ran(&mut self, check: &str) {
        if self.checks.iter().all(|own| own != check) {
            self.checks.push(check.to_owned());
        }
    }

    /// Notes that a check ran, and makes it a finding if it names any claim.
    fn report(&mut self, check: &str, severity: Severity, claims: Vec<String>, message: impl FnOnce(usize) -> String) {
        self.ran(check);
        if !claims.is_empty() {
            self.findings.push(Finding { check: check.to_owned(), severity, message: message(claims.len()), claims });
        }
    }
}

impl Finding {
    /// On one line, with the first few claims.
    pub fn describe(&self) -> String {
        let claims = some_of(&self.claims, CLAIMS_SHOWN);
        let claims = if self.claims.is_empty() { String::new() } else { format!(" Claims: {claims}.") };
        format!("{}: {}{claims}", self.check, self.message)
    }
}

fn ids(release: &Release, claims: impl IntoIterator<Item = usize>) -> Vec<String> {
    claims.into_iter().map(|claim| release.claims[claim].id.clone()).collect()
}

fn commonest_first(mut names: Vec<&str>) -> Vec<(&str, usize)> {
    names.sort_unstable();
    let mut counts = Vec::from_iter(names.chunk_by(|one, next| one == next).map(|same| (same[0], same.len())));
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

/// One for each claim. A withdrawn claim's is empty, since the notices are all alike.
fn texts(contents: &Contents) -> Vec<&str> {
    let detail = |claim: usize| contents.details.get(claim).filter(|detail| withdrawal::reason(detail).is_none());
    let text = |claim| detail(claim).map_or("", |detail| detail.text.as_str());
    (0..contents.release.claims.len()).map(text).collect()
}
