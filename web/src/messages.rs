//! What the page and its worker say to each other.
//!
//! The worker owns the releases and the runs. The page asks for what it shows, and computes nothing.

use claimbench_core::formats::prompts::{self, Plan};
use claimbench_core::formats::run_table::RunFacts;
use claimbench_core::model::{Detail, Manifest};
use claimbench_core::render::Format;
use claimbench_core::render::document::{Document, Table};
use claimbench_core::scoring::drill_down::DrillDown;
use claimbench_core::{GoldColumns, Question, ReadOptions, ScoreOptions};
use serde::{Deserialize, Serialize};

// A release is named by its id, by `id@revision`, or by one of these, which no id can be.
pub const ALL_QUARTERS: &str = "~all";
pub const LOCAL_RELEASE: &str = "~local";

pub const CLAIMS_PER_PAGE: usize = 25;

/// Unique across tabs, and greater for a later upload.
pub type UploadId = u64;

// The worker's messages are `[kind, JSON, blob]`. It says `null` once when it is ready.
/// A `Result<_, String>`, which ends the request.
pub const REPLY: u8 = 0;
/// The same, as a first reply that is good enough to show meanwhile.
pub const INTERIM: u8 = 1;
/// The kind of work, and the share of it that is done.
pub const PROGRESS: u8 = 2;

/// Sent one at a time, as `[JSON, files, token]`. The token is a blob's URL, which the page revokes to cancel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Takes the message's files as the local release.
    SetLocal,
    /// Takes the message's files as those of an upload that the page has already.
    Hold(UploadId),
    /// Gives the local release's columns, if it is a plain table, which the visitor can choose from.
    GoldColumns,
    /// Opens the local release again.
    NameGoldColumns(GoldColumns),
    /// Gives a [`Document`] of the release's data card.
    Card { release: String },
    /// Gives a blob.
    Download { release: String, file: ReleaseFile },
    /// Gives an [`Overview`].
    Describe { release: String },
    /// Gives a [`ClaimPage`].
    Claims(Selection, usize),
    /// Gives a [`Timeline`].
    Timeline(Selection),
    /// Gives [`Audited`].
    Audit { release: String },
    /// Gives a blob.
    ExportAudit { release: String, format: Format },
    /// Gives [`PromptFiles`], and a blob of those files end to end.
    Prompts(Order),
    /// Gives a blob from the local release.
    Medium { path: String },
    /// Gives a blob, checked against its revision's manifest.
    Thumbnail { release: String, path: String },
    /// Gives the message's review bundle as a blob of plain JSON.
    CheckBundle,
    /// Gives the round in the message's decisions file, which must answer the bundle with this JSON.
    ReadDecisions { bundle: String },
    /// Takes the message's files, and gives [`Added`].
    AddFiles { release: Option<String>, taken: Taken },
    /// Takes the message's text, and gives [`Added`].
    AddText,
    /// Gives [`Added`].
    AddSample,
    /// Takes the message's file, and gives what [`Upload::evidence_scores`] holds.
    AddEvidenceScores,
    /// Gives [`Scored`].
    Score(Job),
    /// Gives a blob: the report, or without a format the per-claim results.
    Export(Job, Option<Format>),
    /// Gives a zip of a paper's tables and figures.
    Paper(Job),
    /// Gives the job's uploads with what the message's table of runs says of them, and warnings.
    ReadRunTable(Job),
    /// Gives an [`AnswerPage`](claimbench_core::scoring::drill_down::AnswerPage).
    DrillDown(Job, DrillDown, usize),
    /// Gives a blob.
    ExportTable(Document, Table, Format),
    /// Gives [`Standings`].
    Board(Job, BoardFilter),
    /// Gives a [`Document`] of the releases that are of a kind with this one.
    Trends { release: String, filter: BoardFilter },
    /// Shows the message's table of published figures beside this release's leaderboard.
    AddReported { release: String },
    /// Gives a zip of the files that put this run on the leaderboard.
    Submit { release: String, upload: Upload },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Taken {
    AsRuns,
    AsOneRun,
    /// Each as a run, but for those that are plainly gold.
    AsTheyLook,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Added {
    pub uploads: Vec<Upload>,
    /// The paths of the files that have become the local release.
    pub gold: Vec<String>,
    /// Other gold is open, so nothing was taken, and the visitor must be asked.
    pub is_in_doubt: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ReleaseFile {
    Template,
    Claims,
    Croissant,
    /// All its files, as a zip.
    Revision,
}

/// The claims that meet all of these. An empty one asks nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub release: String,
    pub filters: Vec<String>,
    pub ids: Vec<String>,
    /// The check of the audit that found them.
    pub finding: Option<String>,
    pub search: String,
    pub sort: Sort,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Sort {
    Newest,
    Oldest,
    AsReleased,
    /// For hidden gold, which neither the order nor the timeline may tell.
    Shuffled,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub classes: Vec<String>,
    /// By class, the claims that pass every filter. The periods ignore that of dates.
    pub totals: Vec<usize>,
    pub periods: Vec<Period>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub name: String,
    /// Days, as `2024-01-31`.
    pub first: String,
    pub last: String,
    /// By class.
    pub claims: Vec<usize>,
}

/// Keys and values, as they stand in the URL.
pub type BoardFilter = Vec<(String, String)>;
/// Named as the flags of `claimbench leaderboard`.
pub const BOARD_FILTERS: [&str; 6] = ["organisation", "tag", "search", "max-cutoff", "max-tokens", "max-cost"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    pub scored: Scored,
    /// What any run states, whether or not it passes the filter.
    pub organisations: Vec<String>,
    pub tags: Vec<String>,
    pub submissions: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub release: Option<String>,
    /// Whether the user picked the release. If not, the worker looks for the one that the runs fit best.
    pub is_chosen: bool,
    pub uploads: Vec<Upload>,
    pub options: ScoreOptions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub release: String,
    pub plan: Plan,
    pub format: prompts::Format,
    pub model: String,
    pub is_reasoning: bool,
    pub allows_missing_media: bool,
    /// Only what this run has left unanswered.
    pub run: Option<Upload>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PromptFiles {
    pub prompts: usize,
    /// Names and sizes.
    pub files: Vec<(String, usize)>,
    pub warning: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audited {
    pub document: Document,
    pub findings: Vec<ShownFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownFinding {
    pub check: String,
    pub is_error: bool,
    pub message: String,
    pub claims: usize,
}

/// Files that the worker holds, and how to read them. Browsers keep it, so a key must never change its meaning.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Upload {
    pub id: UploadId,
    pub name: String,
    /// Their paths.
    pub files: Vec<String>,
    pub is_simulated: bool,
    pub reading: ReadOptions,
    pub cutoff: String,
    /// The number and name of a file that scores its evidence.
    pub evidence_scores: Option<(UploadId, String)>,
    /// Display names, groups and cutoffs, by the names of its runs.
    pub listed: Vec<RunFacts>,
    /// What the visitor has typed for a leaderboard, by the flags of `claimbench submit`.
    pub facts: Vec<(String, String)>,
}

impl Upload {
    /// Its own, and those of its evidence scores.
    pub fn held_files(&self) -> Vec<UploadId> {
        [self.id].into_iter().chain(self.evidence_scores.iter().map(|(id, _)| *id)).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub manifest: Manifest,
    pub revision: Option<String>,
    pub has_dates: bool,
    /// Every class that a claim could have.
    pub classes: Vec<String>,
    /// Each field that tells claims apart, with its values and their counts.
    pub fields: Vec<(String, Vec<(String, usize)>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClaimPage {
    pub total: usize,
    /// From 0, and never past the last.
    pub page: usize,
    pub claims: Vec<ShownClaim>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownClaim {
    pub id: String,
    pub date: Option<String>,
    pub language: Option<String>,
    pub publisher: Option<String>,
    pub class: String,
    /// Such as `integrity` and `-0.67`.
    pub gold: Vec<(String, String)>,
    /// A `livefact` claim's label in each window.
    pub inf: Option<[Option<String>; 3]>,
    /// What its fields say of it, such as `Rectified`.
    pub marks: Vec<String>,
    /// Why, if it was.
    pub withdrawn: Option<String>,
    /// Among a finding's claims, twins and near-duplicates share a number.
    pub group: Option<usize>,
    pub detail: Detail,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub problems: Vec<Problem>,
    /// A release that the runs fit better. Unless the user chose theirs, nothing was scored yet.
    pub better_release: Option<String>,
    pub results: Option<Document>,
    /// The intervals are still to come.
    pub is_interim: bool,
    pub systems: Vec<UploadedSystem>,
    /// Two uploads that answer no prompt twice, and so may be parts of one run.
    pub parts: Option<[UploadId; 2]>,
    /// The names that the results give the systems.
    pub names: Vec<String>,
    /// Each metric's key and name, and whether it is a column of the table of results.
    pub metrics: Vec<(String, String, bool)>,
}

/// An upload's runs that differ only in their seed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UploadedSystem {
    pub upload: UploadId,
    pub name: String,
    pub runs: Vec<String>,
}

/// Why an upload is not among the results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub upload: UploadId,
    pub message: String,
    pub question: Option<Question>,
}
