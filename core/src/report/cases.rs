//! Single answers, each beside the gold that it is scored against.

use crate::integrity::{Bins, Property, Score};
use crate::predictions::{Answer, Reply};
use crate::scoring::coverage::expected_answers;
use crate::setting::{Mode, Setting};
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
    pub reply: Option<&'a Reply>,
}

impl<'a> Case<'a> {
    fn new(release: &Release, claim: usize, setting: Setting, reply: Option<&'a Reply>) -> Self {
        let gold = &release.claims[claim].gold;
        let gold = match gold.veritas() {
            Some(gold) => Some(Answer::Number(gold.integrity)),
            None if is_for_both_modes(setting) => None,
            None => gold.labels_in(setting).next().map(Answer::Label),
        };
        Self { claim, setting, medium: None, gold, answer: reply.and_then(|reply| reply.outcome.answer()), reply }
    }

    pub fn status(&self) -> &'static str {
        self.reply.map_or("missing", |reply| reply.outcome.key())
    }

    /// The positions of the gold's class and the answer's. Labels have no use for `bins`.
    pub fn classes(&self, bins: Bins) -> [Option<usize>; 2] {
        [self.gold, self.answer].map(|side| match side? {
            Answer::Label(label) => Some(usize::from(label)),
            Answer::Number(score) | Answer::Class(score) => Some(score.bin(bins)),
        })
    }

    pub fn is_right(&self, bins: Bins) -> Option<bool> {
        let [gold, answer] = self.classes(bins);
        Some(answer == Some(gold?))
    }

    /// No answer counts as 0.
    pub fn squared_error(&self) -> Option<f64> {
        let error = self.answer.and_then(Answer::score).unwrap_or(Score::UNKNOWN).get() - self.gold?.score()?.get();
        Some(error * error)
    }
}

fn is_for_both_modes(setting: Setting) -> bool {
    setting.window.is_some() && setting.mode.is_none()
}

/// One for each answer that coverage counts.
pub fn owed<'a>(release: &'a Release, run: &'a Run, claims: &'a [usize]) -> impl Iterator<Item = Case<'a>> {
    expected_answers(release, run, claims).map(|(claim, sheet, reply)| Case::new(release, claim, sheet.setting, reply))
}

/// One for each answer and gold, so that an answer to both modes gives two.
pub fn scored<'a>(release: &'a Release, run: &'a Run, claims: &'a [usize]) -> impl Iterator<Item = Case<'a>> {
    owed(release, run, claims).flat_map(move |Case { claim, setting, reply, .. }| {
        let modes = if is_for_both_modes(setting) { Mode::ALL.map(Some) } else { [setting.mode; 2] };
        let settings = modes.into_iter().take(1 + usize::from(is_for_both_modes(setting)));
        let settings = settings.map(move |mode| Setting { mode, ..setting });
        let asked = settings.filter(move |&setting| release.claims[claim].gold.is_asked_in(setting));
        asked.map(move |setting| Case::new(release, claim, setting, reply))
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
        let ratings = release.claims[case.claim].gold.veritas().map(|gold| gold.ratings(property));
        ratings.into_iter().flatten().map(move |(medium, gold)| {
            let given = case.reply.and_then(|reply| reply.property(property, medium)).map(Answer::Number);
            Case {
                medium,
                gold: Some(Answer::Number(gold)),
                answer: if is_baseline { case.answer } else { given },
                ..case
            }
        })
    })
}
