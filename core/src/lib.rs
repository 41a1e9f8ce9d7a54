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
//! What this page lists is stable. Items hidden from it are internal to claimbench and may change in any release.

mod error;
mod lists;

#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod charts;
#[doc(hidden)]
pub mod dates;
#[doc(hidden)]
pub mod digest;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod integrity;
#[doc(hidden)]
pub mod leaderboard;
#[doc(hidden)]
pub mod phrases;
#[doc(hidden)]
pub mod predictions;
#[doc(hidden)]
pub mod prompts;
#[doc(hidden)]
pub mod release;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod review;
#[doc(hidden)]
pub mod scoring;
#[doc(hidden)]
pub mod setting;
#[doc(hidden)]
pub mod similarity;

pub use error::{Error, Question, Result, Topic};
#[doc(inline)]
pub use input::Input;
#[doc(inline)]
pub use predictions::{ReadOptions, Run, Scale, read_predictions};
#[doc(inline)]
pub use release::Release;
#[doc(inline)]
pub use report::Report;
#[doc(inline)]
pub use scoring::{Missing, ScoreOptions, score};
