//! Opens fact-checking benchmark releases, reads predictions and scores them.
//!
//! The crate opens no file or socket and reads no clock, so the command line and the browser run the same code and
//! print the same digits.
//!
//! ```
//! use claimbench_core::{Input, ReadOptions, Release, ScoreOptions, read_predictions, score};
//!
//! let gold = "id,claim,label\nc1,Examplia has two moons,false\nc2,Examplia has a coast,true\n";
//! let release = Release::open(&[Input::from_bytes("gold.csv", gold)])?;
//! let answers = [Input::from_bytes("mine.csv", "id,prediction\nc1,false\n")];
//! let runs = read_predictions(&release, "mine", &answers, &ReadOptions::default())?;
//! let report = score(&release, &runs, &ScoreOptions::default())?;
//! assert_eq!(report.value("mine", "accuracy"), Some(0.5));
//! # Ok::<(), claimbench_core::Error>(())
//! ```
//!
//! An [`Input`] can also stream a file from disk. Where a guess could give a wrong number, the [`Error`] has a
//! [`Question`], and the answer goes into the [`ReadOptions`]:
//!
//! ```
//! use std::fs::File;
//!
//! use claimbench_core::{Input, ReadOptions, Release, Topic, read_predictions};
//!
//! # let path = std::env::temp_dir().join(format!("claimbench-doc-{}.csv", std::process::id()));
//! # std::fs::write(&path, "id,prediction\n1,0.9\n2,0.2\n").unwrap();
//! # let written = path.clone();
//! let gold = r#"[{"id": 1, "text": "Examplia has a coast", "integrity": 1},
//!                {"id": 2, "text": "Examplia has two moons", "integrity": -1}]"#;
//! let release = Release::open(&[Input::from_bytes("claims.json", gold)])?;
//! let answers = [Input::new("mine.csv", move || File::open(&path))];
//!
//! // The file answers 0.9 and 0.2, which may or may not be probabilities.
//! let mut options = ReadOptions::default();
//! let error = read_predictions(&release, "mine", &answers, &options).unwrap_err();
//! assert_eq!(error.question().map(|question| question.topic), Some(Topic::Scale));
//! options.answer(Topic::Scale, "probability")?;
//! assert_eq!(read_predictions(&release, "mine", &answers, &options)?.len(), 1);
//! # std::fs::remove_file(written).unwrap();
//! # Ok::<(), claimbench_core::Error>(())
//! ```
//!
//! [`Contents`] also holds the claims' texts, so a system can answer them in memory. The [`Report`] gives intervals,
//! coverage and comparisons as types:
//!
//! ```
//! use claimbench_core::{Contents, Input, ReadOptions, Run, ScoreOptions, score};
//!
//! let rows = (1..=60).map(|moons| format!("c{moons},Examplia has {moons} moons,{}\n", moons % 2 == 0));
//! let gold = format!("id,claim,label\n{}", rows.collect::<String>());
//! let contents = Contents::open(&[Input::from_bytes("gold.csv", gold)])?;
//! let (release, options) = (&contents.release, ReadOptions::default());
//!
//! let ends_even = |text: &str| text.trim_end_matches(" moons").ends_with(['0', '2', '4', '6', '8']);
//! let careful = contents.claims().skip(3).map(|claim| (claim.id, ends_even(claim.text)));
//! let trusting = contents.claims().map(|claim| (claim.id, "Verdict: true"));
//! let runs = [
//!     Run::from_answers(release, "careful", careful, &options)?,
//!     Run::from_answers(release, "trusting", trusting, &options)?,
//! ];
//! let report = score(release, &runs, &ScoreOptions::default())?;
//!
//! let careful = &report.runs()[0];
//! assert_eq!((careful.coverage.answered, careful.coverage.missing), (57, 3));
//! let accuracy = careful.estimate("accuracy").unwrap();
//! assert_eq!(accuracy.value, Some(0.95));
//! assert!(accuracy.low < accuracy.value && accuracy.value < accuracy.high);
//! assert_eq!(report.comparisons()[0].better(), Some("careful"));
//! # Ok::<(), claimbench_core::Error>(())
//! ```
//!
//! What this page lists is stable. Items hidden from it are internal to claimbench and may change in any release.

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod protocols;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod scoring;
#[doc(hidden)]
pub mod stats;

#[doc(inline)]
pub use {
    base::error::{Error, Question, Result, Topic},
    formats::predictions::{ReadOptions, Scale, read_predictions},
    input::Input,
    model::{Contents, Coverage, ListedClaim, Release, Run},
    protocols::labels::GoldColumns,
    scoring::{Comparison, Missing, Report, RunResult, ScoreOptions, SystemResult, score},
    stats::Estimate,
};
