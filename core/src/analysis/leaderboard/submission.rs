//! One run on a leaderboard, as two files.

use serde::{Deserialize, Serialize};

use super::predictions::Predictions;
use super::{About, FORMAT, RUNS_FOLDER, entry_id, parse, unusable};
use crate::base::Files;
use crate::base::digest::sha256_hex;
use crate::base::json::{json_bytes, parse_versioned};
use crate::base::phrases::some_of;
use crate::formats::stored::read_lf;
use crate::input::text::Text;
use crate::model::{Exposure, check_name};
use crate::{Error, Input, Release, Result, Run};

pub const SUBMISSION_FILE: &str = "submission.json";
pub const PREDICTIONS_FILE: &str = "predictions.json";
/// That of a `submission.json` with links or a count of leaks. Any other keeps format 1.
const HEAD_FORMAT: u32 = 2;

#[derive(Debug, Clone)]
pub struct Submission {
    /// Its folder's name.
    pub id: String,
    head: Head,
    predictions: Predictions,
    /// For messages.
    predictions_file: String,
}

/// Unknown keys are refused, so that nobody takes a typed-in score for one that counts.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Head {
    format: u32,
    release: String,
    revision: Option<String>,
    gold_sha256: String,
    predictions_sha256: String,
    about: About,
    /// How many answers had leaked evidence, which is not stored itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    leaked: Option<usize>,
}

impl Submission {
    /// One for each run. `read` pairs runs with the files that they were read from.
    pub fn of_runs(release: &Release, read: &[(&[Run], &[Input])], stated: &About) -> Result<Vec<Self>> {
        let names = Vec::from_iter(read.iter().flat_map(|(runs, _)| runs.iter().map(Run::name)));
        if names.len() > 1 && (!stated.name.is_empty() || stated.cost.is_some()) {
            let cause =
                format!("a name and a cost are of one run, and there are {}: {}", names.len(), some_of(&names, 10));
            return Err(Error::new(cause).remedy("Leave both out, or submit the runs one at a time."));
        }
        let submissions = read.iter().flat_map(|&(runs, files)| {
            // What a file records is of no single run if it holds several.
            let files = if runs.len() == 1 { files } else { &[] };
            runs.iter().map(move |run| Self::new(release, run, stated.completed(run, files)))
        });
        submissions.collect()
    }

    /// The same run and facts give the same id and bytes, on the command line and in a browser.
    fn new(release: &Release, run: &Run, about: About) -> Result<Self> {
        about.check()?;
        run.check_is_for(release)?;
        let predictions = Predictions::of(run);
        let usable = run.answer_sets.iter().flat_map(|set| set.predictions.iter().flatten());
        let leaks = usable.filter(|own| own.outcome.answer().is_some() && own.evidence.is_some_and(Exposure::is_leak));
        let leaked = Some(leaks.count()).filter(|&answers| answers > 0);
        let head = Head {
            format: if leaked.is_some() || about.code.is_some() || about.paper.is_some() {
                HEAD_FORMAT
            } else {
                FORMAT
            },
            leaked,
            release: release.id().to_owned(),
            revision: release.revision.clone(),
            gold_sha256: release.gold_hash.clone(),
            predictions_sha256: sha256_hex(&json_bytes(&predictions, false)?),
            about,
        };
        let id = entry_id(&head.about.name, format!("{}{}", head.gold_sha256, head.predictions_sha256).as_bytes());
        Ok(Self { id, head, predictions, predictions_file: PREDICTIONS_FILE.to_owned() })
    }

    pub fn read(id: &str, submission_file: &Input, predictions_file: &Input) -> Result<Self> {
        let head: Head = submission_file
            .named(|| parse_versioned(&Text::open(submission_file)?.into_bytes()?, HEAD_FORMAT, unusable))?;
        submission_file.named(|| {
            [id, &head.release].into_iter().chain(head.revision.as_deref()).try_for_each(check_name)?;
            head.about.check()
        })?;
        let bytes = read_lf(predictions_file)?;
        if sha256_hex(&bytes) != head.predictions_sha256 {
            let error = unusable(format!("it does not have the SHA-256 that {SUBMISSION_FILE} lists"));
            return Err(error.in_file(predictions_file.name()));
        }
        let predictions = parse(predictions_file)?;
        Ok(Self { id: id.to_owned(), head, predictions, predictions_file: predictions_file.name().to_owned() })
    }

    /// Its path in a leaderboards folder.
    pub fn folder(&self) -> String {
        format!("{}/{RUNS_FOLDER}/{}", self.head.release, self.id)
    }

    /// By their paths in a leaderboards folder.
    pub fn files(&self) -> Result<Files> {
        let folder = self.folder();
        Ok(vec![
            (format!("{folder}/{PREDICTIONS_FILE}"), json_bytes(&self.predictions, false)?),
            (format!("{folder}/{SUBMISSION_FILE}"), json_bytes(&self.head, true)?),
        ])
    }

    pub fn about(&self) -> &About {
        &self.head.about
    }

    pub(super) fn leaked(&self) -> Option<usize> {
        self.head.leaked
    }

    pub fn release(&self) -> &str {
        &self.head.release
    }

    /// Nothing for a run that is only shown locally, on a release in an official layout.
    pub fn revision(&self) -> Option<&str> {
        self.head.revision.as_deref()
    }

    /// A revision that changes only texts keeps the runs of the one before.
    pub fn fits(&self, release: &Release) -> bool {
        self.head.gold_sha256 == release.gold_hash
    }

    /// The run that was submitted, named by this submission's id.
    pub fn run(&self, release: &Release) -> Result<Run> {
        let run = if self.fits(release) {
            self.predictions.run(release, &self.id)
        } else {
            Err(unusable(format!("it answers other gold than that of {}", release.id())))
        };
        run.map_err(|error| error.in_file(&self.predictions_file))
    }
}
