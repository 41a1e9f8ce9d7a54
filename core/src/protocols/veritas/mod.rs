//! VeriTaS: a claim and its media get an Integrity from -1 to 1, which is the worst of its properties.

mod borrowed;
mod export;
pub mod metrics;
pub mod read;
pub mod steps;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::confidence::OF_CONFIDENCE;
use super::metric::{Scope, Scoped};
use super::official::{GoldColumn, Wanted};
use super::{AnswerKind, Definition, Features, Matrix, Wording};
use crate::base::Files;
use crate::model::{Bins, Claim, Class, Contents, Gold, Property, Question, Release, Run};
use crate::{Input, Result};
use metrics::{ACCURACY_2, ACCURACY_3, HEADLINE, OF_INTEGRITY, OF_RATINGS};

pub struct Veritas;

impl Definition for Veritas {
    fn features(&self) -> Features {
        Features {
            answers: AnswerKind::Integrity,
            has_windows: false,
            has_properties: true,
            has_error_curve: true,
            is_series: true,
            token_limits: [2048, 16_384],
            prescribes_limits: false,
            export_keys: &["language", "publisher", "review_url", "rating"],
        }
    }

    fn metrics(&self, run: &Run, beside: &[Run]) -> Vec<Scoped> {
        let given = BTreeSet::from_iter(beside.iter().chain([run]).flat_map(Run::given_properties));
        let of_property = |property| OF_RATINGS.iter().map(move |metric| metric.over(Scope::of_property(property)));
        let of_integrity = OF_RATINGS.iter().chain(OF_INTEGRITY).map(|metric| metric.whole());
        of_integrity.chain(given.into_iter().flat_map(of_property)).collect()
    }

    fn headline_metrics(&self) -> Vec<Scoped> {
        HEADLINE.iter().map(|metric| metric.whole()).collect()
    }

    fn metrics_of_confidence(&self, run: &Run, beside: &[Run]) -> Vec<Scoped> {
        let two_classes = beside.iter().chain([run]).any(|own| own.gives_probabilities).then_some(&ACCURACY_2);
        let calibration = OF_CONFIDENCE.into_iter().filter(|_| run.has_confidence());
        two_classes.into_iter().chain(calibration).map(|metric| metric.whole()).collect()
    }

    fn subsets(&self) -> &'static [&'static str] {
        &["media", "class", "language", "rectified"]
    }

    fn second_metric(&self) -> Scoped {
        ACCURACY_3.whole()
    }

    fn matrices(&self) -> Vec<Matrix> {
        let matrix = |bins: Bins| {
            let classes = bins.labels().len();
            let (key, name) = (format!("integrity_{classes}"), format!("Integrity, {classes} classes"));
            Matrix { key, name, scope: Scope::WHOLE, bins }
        };
        vec![matrix(Bins::Three), matrix(Bins::Seven)]
    }

    fn undecided_class(&self, _: &Release) -> Option<usize> {
        Some(Class::Unknown as usize)
    }

    /// The paper leaves Unknown as it comes.
    fn balanced_classes<'a>(&self, _: &'a Release) -> Vec<&'a str> {
        vec![Class::Compromised.name(), Class::Intact.name()]
    }

    fn wording(&self, contents: &Contents, question: Question) -> Wording {
        let task = match question.step.map(|step| step.property) {
            None => include_str!("prompts/integrity.md"),
            Some(Property::Authenticity) => include_str!("prompts/authenticity.md"),
            Some(Property::Contextualization) => include_str!("prompts/contextualization.md"),
            Some(Property::Veracity) => include_str!("prompts/veracity.md"),
            Some(Property::ContextCoverage) => include_str!("prompts/context_coverage.md"),
        };
        Wording::with_reasons(task, contents, question.claim)
    }

    fn recognises(&self, record: &Value, _: &Input) -> bool {
        read::recognises(record)
    }

    fn read(&self, files: &[&Input], all: &[Input], wanted: Wanted) -> Result<Contents> {
        read::read(files, all, wanted)
    }

    fn export(&self, contents: &Contents) -> Option<Result<Files>> {
        Some(export::files(contents))
    }

    fn gold(&self, _: &Release, claim: &Claim) -> Value {
        json!(claim.gold.veritas())
    }

    fn read_gold(&self, line: &Value, _: &[String]) -> Option<Gold> {
        serde::Deserialize::deserialize(line).ok().map(Gold::Veritas)
    }

    fn gold_columns(&self, release: &Release) -> Vec<GoldColumn> {
        let column = |name: &str, description: &str| GoldColumn {
            name: name.to_owned(),
            kind: "sc:Float",
            path: format!("veritas.{name}"),
            description: description.to_owned(),
        };
        // A path that skips some claims would put the column out of step with the ids.
        let is_whole =
            |&property: &Property| release.claims.iter().all(|it| it.gold.ratings(property).next().is_some());
        let properties = [Property::Veracity, Property::ContextCoverage].into_iter().filter(is_whole);
        let integrity = column("integrity", "From -1, Compromised, to 1, Intact.");
        [integrity].into_iter().chain(properties.map(|property| column(property.key(), "From -1 to 1."))).collect()
    }
}
