//! Single answers, each beside the gold that it is scored against.

use crate::model::coverage::expected_answers;
use crate::model::{Answer, Bins, EvidenceScore, Mode, Prediction, Property, Setting};
use crate::protocols::metric::Mark;
use crate::{Release, Run};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The claim's position in the release.
    pub claim: usize,
    pub setting: Setting,
    /// For a property that is rated per medium.
    pub medium: Option<&'a str>,
    /// Nothing for one answer to both of LiveFact's modes.
    pub gold: Option<Answer>,
    pub answer: Option<Answer>,
    pub prediction: Option<&'a Prediction>,
}

impl<'a> Case<'a> {
    fn new(release: &Release, claim: usize, setting: Setting, prediction: Option<&'a Prediction>) -> Self {
        let gold = release.claims[claim].gold.answer_in(setting);
        Self {
            claim,
            setting,
            medium: None,
            gold,
            answer: prediction.and_then(|prediction| prediction.outcome.answer()),
            prediction,
        }
    }

    pub fn status(&self) -> &'static str {
        self.prediction.map_or("missing", |prediction| prediction.outcome.key())
    }

    /// The positions of the gold's class and the answer's. Labels have no use for `bins`.
    pub fn classes(&self, bins: Bins) -> [Option<usize>; 2] {
        [self.gold, self.answer].map(|side| Some(side?.class(bins)))
    }

    pub fn is_right(&self, bins: Bins) -> Option<bool> {
        let [gold, answer] = self.classes(bins);
        Some(answer == Some(gold?))
    }

    pub fn evidence_score(&self) -> Option<f64> {
        if let EvidenceScore::Given(score) = self.prediction?.evidence_score()? { Some(score) } else { None }
    }

    /// No answer counts as 0.
    pub fn squared_error(&self) -> Option<f64> {
        let error = Mark::of(self.gold.filter(|gold| gold.score().is_some())?, self.answer).error();
        Some(error * error)
    }
}

fn is_for_both_modes(setting: Setting) -> bool {
    setting.window.is_some() && setting.mode.is_none()
}

/// One for each answer that coverage counts.
pub fn owed<'a>(release: &'a Release, run: &'a Run, claims: &'a [usize]) -> impl Iterator<Item = Case<'a>> {
    expected_answers(release, run, claims)
        .map(|(claim, set, prediction)| Case::new(release, claim, set.setting, prediction))
}

/// One for each answer and gold, so that an answer to both modes gives two.
pub fn scored<'a>(release: &'a Release, run: &'a Run, claims: &'a [usize]) -> impl Iterator<Item = Case<'a>> {
    owed(release, run, claims).flat_map(move |Case { claim, setting, prediction, .. }| {
        let modes = if is_for_both_modes(setting) { Mode::ALL.map(Some) } else { [setting.mode; 2] };
        let settings = modes.into_iter().take(1 + usize::from(is_for_both_modes(setting)));
        let settings = settings.map(move |mode| Setting { mode, ..setting });
        let asked = settings.filter(move |&setting| release.claims[claim].gold.is_asked_in(setting));
        asked.map(move |setting| Case::new(release, claim, setting, prediction))
    })
}

/// One for each gold rating of a property. A baseline gives its one answer for every property.
pub fn rated<'a>(
    release: &'a Release,
    run: &'a Run,
    claims: &'a [usize],
    property: Property,
    is_baseline: bool,
) -> impl Iterator<Item = Case<'a>> {
    owed(release, run, claims).flat_map(move |case| {
        release.claims[case.claim].gold.ratings(property).map(move |(medium, gold)| {
            let given =
                case.prediction.and_then(|prediction| prediction.property(property, medium)).map(Answer::Number);
            Case {
                medium,
                gold: Some(Answer::Number(gold)),
                answer: if is_baseline { case.answer } else { given },
                ..case
            }
        })
    })
}
