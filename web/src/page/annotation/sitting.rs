//! One reviewer at work on one bundle: their answers, and where they are.

use std::sync::Arc;

use claimbench_core::analysis::annotation::{Bundle, Decisions, Round, Step};
use js_sys::Array;
use web_sys::Blob;

use super::saved;
use crate::transfer;

pub struct Sitting {
    pub bundle: Arc<Bundle>,
    pub round: Round,
    /// How many claims are answered in full.
    pub done: usize,
    steps: Vec<Step>,
    /// Among the steps, or just past the last.
    position: usize,
    /// Whether the browser has refused to keep an answer.
    pub is_unkept: bool,
}

impl Sitting {
    pub fn resume(bundle: Arc<Bundle>, reviewer: &str) -> Self {
        let round = saved::round(&bundle, reviewer);
        let mut sitting = Self { bundle, round, done: 0, steps: Vec::new(), position: 0, is_unkept: false };
        sitting.go_past_the_last_answer();
        sitting
    }

    fn go_past_the_last_answer(&mut self) {
        (self.steps, self.done) = (self.bundle.steps(&self.round), self.bundle.completed(&self.round));
        self.position = self.steps.iter().rposition(|&step| self.given(step).is_some()).map_or(0, |last| last + 1);
    }

    pub fn step(&self) -> Option<Step> {
        self.steps.get(self.position).copied()
    }

    pub fn given(&self, step: Step) -> Option<usize> {
        let item = self.bundle.item(step);
        step.question.answer(item, self.round.on(item))
    }

    pub fn answer(&mut self, choice: usize) {
        let Some(step) = self.step() else { return };
        let Some(answer) = step.question.choices().into_iter().nth(choice) else { return };
        let item = self.bundle.item(step);
        let answers = self.round.answers.entry(item.key.clone()).or_default();
        // Going through a whole month at each key would be felt.
        let is_done =
            |answers: &_| usize::from(self.bundle.groups[step.group].is_complete(self.bundle.protocol, item, answers));
        self.done -= is_done(answers);
        // Another tab may have answered other questions on this claim.
        if !self.is_unkept {
            answers.extend(saved::answers(&self.bundle, &self.round.reviewer, &item.key).unwrap_or_default());
        }
        answers.insert(step.question.key(item), answer);
        self.done += is_done(answers);
        self.is_unkept |= !saved::keep_answers(&self.bundle, &self.round.reviewer, &item.key, answers);
        let [start, end] = [step.group, step.group + 1].map(|group| self.steps.partition_point(|it| it.group < group));
        self.steps.splice(start..end, self.bundle.steps_in(step.group, &self.round));
        self.position = self.steps.len().min(self.position + 1);
    }

    pub fn is_at_start(&self) -> bool {
        self.position == 0
    }

    pub fn go_back(&mut self) {
        self.position = self.position.saturating_sub(1);
    }

    pub fn go_on(&mut self) {
        self.position = self.steps.len().min(self.position + 1);
    }

    pub fn go_to_unanswered(&mut self) {
        self.position = self.steps.iter().position(|&step| self.given(step).is_none()).unwrap_or(self.steps.len());
    }

    /// With what other tabs have answered, and what storage has refused.
    fn whole_round(&self) -> Round {
        let (mut round, mut newer) = (self.round.clone(), saved::round(&self.bundle, &self.round.reviewer));
        if self.is_unkept {
            std::mem::swap(&mut round, &mut newer);
        }
        round.absorb(newer);
        round
    }

    /// How many of a file's answers differ from this browser's.
    pub fn conflicts(&self, file: &Round) -> usize {
        self.whole_round().absorb(file.clone())
    }

    /// Takes in a file that the reviewer saved.
    pub fn add(&mut self, mut file: Round, prefers_file: bool) {
        let mut own = self.whole_round();
        file.reviewer = own.reviewer.clone();
        if prefers_file {
            std::mem::swap(&mut file, &mut own);
        }
        file.absorb(own);
        self.round = file;
        for (claim, answers) in &self.round.answers {
            self.is_unkept |= !saved::keep_answers(&self.bundle, &self.round.reviewer, claim, answers);
        }
        self.go_past_the_last_answer();
    }

    pub fn save(&self) -> Result<(), String> {
        let round = self.whole_round();
        let name = format!("{}-decisions-{}", self.bundle.name, round.reviewer);
        let name = name.replace(|c: char| !c.is_alphanumeric(), "-") + ".json";
        let json = serde_json::to_string_pretty(&Decisions::new(&self.bundle, round)).unwrap_or_default() + "\n";
        let blob = Blob::new_with_str_sequence(&Array::of1(&json.into()));
        transfer::save(&blob.map_err(|_| format!("The browser refused to save {name}."))?, &name)
    }
}
