//! What each protocol defines: its answers, metrics, baselines, prompts and official layouts.
//!
//! A protocol is one folder that implements [`Definition`]. The layers above ask that, and not which protocol it is.

mod classes;
pub(crate) mod confidence;
pub(crate) mod evidence;
pub(crate) mod labels;
pub(crate) mod livefact;
pub mod metric;
pub(crate) mod official;
mod prompt;
mod reply;
pub(crate) mod veritas;
mod vocabulary;

use chrono::NaiveDate;
use serde_json::Value;

use crate::base::Files;
use crate::model::{
    Bins, Claim, Contents, Coverage, Gold, Protocol, Question, Release, Run, Setting, Variant, Window, last_day,
};
use crate::{Input, Result};
use metric::{Metrics, Scope, Scoped};
use official::{GoldColumn, Wanted};
pub(crate) use prompt::media_type;
pub use prompt::{Pictures, Prompt, Wording};
pub(crate) use reply::starts_in_reasoning;
pub use reply::{Circumstances, Reading};
pub use veritas::steps::RatedSteps;
pub use vocabulary::{AnswerKind, Vocabulary};

/// In the order in which they are asked whether a file is theirs.
pub(crate) const ALL: [Protocol; 3] = [Protocol::Livefact, Protocol::Veritas, Protocol::Labels];

/// The site's page must not call this, or it would link every protocol's reader.
pub fn named(protocol: Protocol) -> &'static dyn Definition {
    match protocol {
        Protocol::Veritas => &veritas::Veritas,
        Protocol::Livefact => &livefact::Livefact,
        Protocol::Labels => &labels::Labels,
    }
}

pub fn of(release: &Release) -> &'static dyn Definition {
    named(release.manifest.protocol)
}

pub trait Definition {
    fn features(&self) -> Features;

    /// What a run is scored by, the primary metric first. A baseline also rates the properties of the runs `beside` it.
    fn metrics(&self, run: &Run, beside: &[Run]) -> Vec<Scoped>;
    /// What a run that says how sure it is is also scored by. They are resampled apart, so that they change no other
    /// metric's interval.
    fn metrics_of_confidence(&self, run: &Run, _beside: &[Run]) -> Vec<Scoped> {
        confidence::OF_CONFIDENCE.iter().filter(|_| run.has_confidence()).map(|metric| metric.whole()).collect()
    }
    /// The columns of the benchmark's own table of results, the primary metric first.
    fn table_metrics(&self) -> Vec<Scoped> {
        self.headline_metrics()
    }
    /// The fields that its paper reports subsets by.
    fn subsets(&self) -> &'static [&'static str] {
        &[]
    }
    /// Those of a short table, the primary metric first.
    fn headline_metrics(&self) -> Vec<Scoped>;
    /// Stands beside the primary metric on a leaderboard.
    fn second_metric(&self) -> Scoped;
    fn matrices(&self) -> Vec<Matrix>;
    /// Sums a run up in a word.
    fn behaviour(&self, _run: &Run, _claims: &[usize], _coverage: Coverage, _metrics: &Metrics) -> Option<Behaviour> {
        None
    }
    /// What a reader of these values must be told.
    fn warning(&self, _metrics: &Metrics) -> Option<String> {
        None
    }

    /// The position of the class that commits to nothing. One baseline always answers it, and one the commonest class.
    fn undecided_class(&self, release: &Release) -> Option<usize>;
    /// The classes that a sound release has equally many of.
    fn balanced_classes<'a>(&self, release: &'a Release) -> Vec<&'a str> {
        Vocabulary::of(release).classes(Bins::Three)
    }

    fn wording(&self, contents: &Contents, question: Question) -> Wording;
    /// The last day that a model's evidence may come from.
    fn last_day(&self, release: &Release, question: Question) -> Option<NaiveDate> {
        last_day(release.claims[question.claim].date?, question.setting.window)
    }

    /// Whether this record of a JSON file is a claim in an official layout.
    fn recognises(&self, record: &Value, file: &Input) -> bool;
    /// Reads the files that it recognised. `all` also holds those that lie beside them.
    fn read(&self, files: &[&Input], all: &[Input], wanted: Wanted) -> Result<Contents>;
    /// In the official layout. Nothing if claimbench writes none.
    fn export(&self, contents: &Contents) -> Option<Result<Files>>;
    /// A claim's gold, as an object whose members join its line of a JSONL export.
    fn gold(&self, release: &Release, claim: &Claim) -> Value;
    /// The inverse of [`Self::gold`].
    fn read_gold(&self, line: &Value, labels: &[String]) -> Option<Gold>;
    /// Describes the gold of a revision.
    fn gold_columns(&self, release: &Release) -> Vec<GoldColumn>;
}

#[derive(Debug, Clone, Copy)]
pub struct Features {
    pub answers: AnswerKind,
    /// Whether a claim is asked in each window, perhaps also by mode and with shifted names, rather than once.
    pub has_windows: bool,
    /// Whether claims have properties that a run may rate too.
    pub has_properties: bool,
    /// Whether the primary metric is a mean over claims that can be followed over their dates.
    pub has_error_curve: bool,
    /// Whether its releases are periods of one benchmark, so that a system can be followed across them.
    pub is_series: bool,
    /// The most tokens in a reply, without reasoning and with it.
    pub token_limits: [u32; 2],
    /// Whether its paper sets those, so that a model's own limit does not replace them.
    pub prescribes_limits: bool,
    /// The keys that every line of a JSONL export has, if only as null.
    pub export_keys: &'static [&'static str],
}

impl Features {
    /// Those in which a claim is asked, with its real names and for both modes at once.
    pub fn settings(self) -> Vec<Setting> {
        let in_window = |window| Setting { window: Some(window), mode: None, variant: Some(Variant::Original) };
        if self.has_windows { Window::ALL.map(in_window).into() } else { vec![Setting::NONE] }
    }
}

/// A confusion matrix of the answers in a scope.
#[derive(Debug, Clone)]
pub struct Matrix {
    pub key: String,
    pub name: String,
    pub scope: Scope,
    pub bins: Bins,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Behaviour {
    pub name: &'static str,
    #[serde(skip)]
    pub explanation: &'static str,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocols::metric::Direction;

    #[test]
    fn a_protocols_lists_of_metrics_agree() {
        let release = Release::open(&[Input::from_bytes("gold.csv", "id,claim,label\n1,Examplia votes,true")]).unwrap();
        for definition in ALL.map(named) {
            let (all, headline) = (
                definition.metrics(&Run::new(&release, "none".into(), Vec::new()), &[]),
                definition.headline_metrics(),
            );
            assert_eq!(all[0].key(), headline[0].key());
            // A difference between two runs must tell which is better.
            assert_ne!(all[0].direction, Direction::NearZeroIsBetter);
            assert!(headline.iter().chain([&definition.second_metric()]).all(|metric| all.contains(metric)));
            assert!(all.iter().enumerate().all(|(at, metric)| !all[..at].contains(metric)), "a key repeats");
        }
    }
}
