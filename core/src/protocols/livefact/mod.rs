//! LiveFact: a claim is Real, Fake or Ambiguous, by the headlines up to three days before, on and after its event.

pub(crate) mod behaviour;
mod export;
pub(crate) mod metrics;
mod prompt;
pub(crate) mod read;

use chrono::NaiveDate;
use serde_json::Value;

use super::metric::{Metrics, Scope, Scoped};
use super::official::{GoldColumn, Wanted};
use super::{AnswerKind, Behaviour, Definition, Features, Matrix, Wording};
use crate::base::Files;
use crate::model::{
    Bins, Claim, Contents, Coverage, Gold, LIVEFACT_LABELS, LivefactGold, Mode, Question, Release, Run, Window,
    last_day,
};
use crate::{Input, Result};
use metrics::{OVERALL, REASONING_GAP};

pub struct Livefact;

impl Definition for Livefact {
    fn features(&self) -> Features {
        Features {
            answers: AnswerKind::Label,
            has_windows: true,
            has_properties: false,
            has_error_curve: false,
            is_series: true,
            token_limits: [128, 1024],
            prescribes_limits: true,
            export_keys: &[],
        }
    }

    fn metrics(&self, run: &Run, _: &[Run]) -> Vec<Scoped> {
        metrics::all(run.answer_sets.iter().any(|set| set.setting.is_shifted()))
    }

    fn headline_metrics(&self) -> Vec<Scoped> {
        let [cls, inf] = Mode::ALL.map(|mode| metrics::accuracy(mode, Window::Before));
        vec![OVERALL.whole(), REASONING_GAP.whole(), cls, inf]
    }

    fn metrics_of_confidence(&self, run: &Run, _: &[Run]) -> Vec<Scoped> {
        if run.has_confidence() { metrics::of_confidence() } else { Vec::new() }
    }

    fn table_metrics(&self) -> Vec<Scoped> {
        [OVERALL.whole()].into_iter().chain(metrics::twelve()).collect()
    }

    fn second_metric(&self) -> Scoped {
        REASONING_GAP.whole()
    }

    fn matrices(&self) -> Vec<Matrix> {
        let matrix = |scope: Scope| Some(Matrix { key: scope.key()?, name: scope.name()?, scope, bins: Bins::Three });
        metrics::settings().filter_map(matrix).collect()
    }

    fn behaviour(&self, run: &Run, claims: &[usize], coverage: Coverage, metrics: &Metrics) -> Option<Behaviour> {
        Some(behaviour::of(run, claims, coverage, metrics.get(REASONING_GAP.whole())?))
    }

    fn warning(&self, metrics: &Metrics) -> Option<String> {
        metrics::partly_shifted(metrics)
    }

    fn undecided_class(&self, _: &Release) -> Option<usize> {
        LIVEFACT_LABELS.iter().position(|&label| label == "Ambiguous")
    }

    fn wording(&self, contents: &Contents, question: Question) -> Wording {
        prompt::wording(&contents.details[question.claim], question.setting)
    }

    fn last_day(&self, release: &Release, question: Question) -> Option<NaiveDate> {
        let claim = &release.claims[question.claim];
        // An official id holds the day on whose first hour the headlines of the day before were collected.
        let is_official = claim.cluster.as_deref().and_then(read::day_in_id).is_some();
        let last = last_day(claim.date?, question.setting.window)?;
        if is_official { last.pred_opt() } else { Some(last) }
    }

    fn recognises(&self, record: &Value, file: &Input) -> bool {
        read::recognises(record, file)
    }

    fn read(&self, files: &[&Input], _: &[Input], wanted: Wanted) -> Result<Contents> {
        read::read(files, wanted)
    }

    fn export(&self, contents: &Contents) -> Option<Result<Files>> {
        Some(export::files(contents))
    }

    fn gold(&self, release: &Release, claim: &Claim) -> Value {
        let by_window = |mode| Window::ALL.map(|window| (window.key(), export::label(release, claim, mode, window)));
        Value::from_iter(Mode::ALL.map(|mode| (mode.key(), Value::from_iter(by_window(mode)))))
    }

    fn read_gold(&self, line: &Value, labels: &[String]) -> Option<Gold> {
        let mut gold = LivefactGold::default();
        for (mode, window) in Mode::with_windows() {
            if let Some(text) = line[mode.key()][window.key()].as_str() {
                let label = labels.iter().position(|label| label.eq_ignore_ascii_case(text))?;
                gold.0[mode as usize][window as usize] = Some(label as u16);
            }
        }
        (gold != LivefactGold::default()).then_some(Gold::Livefact(gold))
    }

    fn gold_columns(&self, release: &Release) -> Vec<GoldColumn> {
        let column = |(mode, window): (Mode, Window)| {
            let path = format!("livefact[{}][{}]", mode as usize, window as usize);
            GoldColumn::of_labels(release, format!("{}_{}", mode.key(), window.key()), path)
        };
        Mode::with_windows().map(column).collect()
    }
}
