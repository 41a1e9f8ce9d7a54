//! Internal. What the page and its worker say to each other, and how both fetch releases.
//!
//! The worker owns the releases and the runs. The page asks for what it shows, and computes nothing.
#![doc(hidden)]

pub mod fetch;

use claimbench_core::charts::Chart;
use claimbench_core::prompts::{self, Plan};
use claimbench_core::release::Detail;
use claimbench_core::release::manifest::Manifest;
use claimbench_core::report::Format;
use claimbench_core::report::document::Document;
use claimbench_core::{Question, ReadOptions, ScoreOptions};
use serde::{Deserialize, Serialize};

// A release is named by its id, by `id@revision`, or by one of these, which no id can be.
pub const ALL_QUARTERS: &str = "~all";
pub const LOCAL_RELEASE: &str = "~local";

pub const CLAIMS_PER_PAGE: usize = 25;
/// How many of a finding's claims a link holds.
pub const LINKED_CLAIMS: usize = 100;

/// Sent as `[number, JSON, files]`. The reply is `[number, JSON of a Result<_, String>, blob]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Takes the message's files as the local release.
    SetLocal,
    /// Gives an [`Overview`].
    Describe { release: String },
    /// Gives a [`ClaimPage`], of all claims if no ids are given.
    Claims { release: String, filters: Vec<String>, ids: Vec<String>, page: usize },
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
    /// Gives a blob.
    Template { release: String },
    /// Takes the message's files as predictions, and gives [`Upload`]s.
    AddFiles { release: Option<String>, as_one_run: bool },
    /// Gives [`Upload`]s.
    AddText { text: String },
    /// Gives [`Upload`]s.
    AddSample,
    /// Gives [`Scored`].
    Score(Job),
    /// Gives a blob: the report, or without a format the per-claim results.
    Export(Job, Option<Format>),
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
    pub first_claims: Vec<String>,
}

/// Files that the worker holds, and how to read them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub id: usize,
    pub name: String,
    pub is_simulated: bool,
    pub reading: ReadOptions,
    pub cutoff: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub manifest: Manifest,
    pub revision: Option<String>,
    pub has_dates: bool,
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
    pub detail: Detail,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub problems: Vec<Problem>,
    /// A release that the runs fit better. Unless the user chose theirs, nothing was scored yet.
    pub better_release: Option<String>,
    pub results: Option<(Document, Vec<Chart>)>,
}

/// Why an upload is not among the results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub upload: usize,
    pub message: String,
    pub question: Option<Question>,
}
