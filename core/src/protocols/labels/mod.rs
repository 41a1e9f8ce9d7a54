//! Any benchmark with one label for each claim, such as AVeriTeC.

mod averitec;
mod columns;
pub(crate) mod fever;
mod layouts;
mod rows;
mod table;

use serde_json::{Value, json};

use super::classes::{ACCURACY, BALANCED_ACCURACY, MACRO_F1, WEIGHTED_F1};
use super::metric::{Scope, Scoped};
use super::official::{GoldColumn, Wanted, several_releases};
use super::{AnswerKind, Definition, Features, Matrix, Wording};
use crate::base::Files;
use crate::input::table::column_key;
use crate::model::{Bins, Claim, Contents, Gold, Question, Release, Run};
use crate::{Input, Result};
pub use columns::GoldColumns;
pub(crate) use table::{first_row, read_table};

/// What benchmarks call the class that commits to nothing.
const UNDECIDED: [&str; 5] = ["unknown", "ambiguous", "notenoughevidence", "notenoughinfo", "nei"];

pub struct Labels;

impl Definition for Labels {
    fn features(&self) -> Features {
        Features {
            answers: AnswerKind::Label,
            has_windows: false,
            has_properties: false,
            has_error_curve: true,
            is_series: false,
            token_limits: [2048, 16_384],
            prescribes_limits: false,
            export_keys: &[],
        }
    }

    fn metrics(&self, _: &Run, _: &[Run]) -> Vec<Scoped> {
        [&ACCURACY, &MACRO_F1, &BALANCED_ACCURACY, &WEIGHTED_F1].map(|metric| metric.whole()).into()
    }

    fn headline_metrics(&self) -> Vec<Scoped> {
        vec![ACCURACY.whole(), MACRO_F1.whole()]
    }

    fn subsets(&self) -> &'static [&'static str] {
        &["class"]
    }

    fn second_metric(&self) -> Scoped {
        MACRO_F1.whole()
    }

    fn matrices(&self) -> Vec<Matrix> {
        vec![Matrix { key: "label".into(), name: "Label".into(), scope: Scope::WHOLE, bins: Bins::Three }]
    }

    fn undecided_class(&self, release: &Release) -> Option<usize> {
        release.labels.iter().position(|label| UNDECIDED.contains(&column_key(label).as_str()))
    }

    fn wording(&self, contents: &Contents, question: Question) -> Wording {
        Wording::with_reasons(include_str!("prompts/labels.md"), contents, question.claim)
    }

    fn recognises(&self, record: &Value, _: &Input) -> bool {
        averitec::recognises(record)
    }

    fn read(&self, files: &[&Input], _: &[Input], _: Wanted) -> Result<Contents> {
        if let [only] = files { averitec::read(only) } else { Err(several_releases(files)) }
    }

    fn export(&self, _: &Contents) -> Option<Result<Files>> {
        None
    }

    fn gold(&self, release: &Release, claim: &Claim) -> Value {
        json!({"label": claim.gold.class_name(&release.labels)})
    }

    fn read_gold(&self, line: &Value, labels: &[String]) -> Option<Gold> {
        Some(Gold::Label(labels.iter().position(|label| line["label"] == **label)? as u16))
    }

    fn gold_columns(&self, release: &Release) -> Vec<GoldColumn> {
        vec![GoldColumn::of_labels(release, "label".into(), "label".into())]
    }
}
