//! How sure a run is of each answer: from a column of confidence, or from the probabilities of the classes.

use super::profile::{Column, Target};
use super::roles::{Role, words};
use super::support::is_empty;
use crate::base::phrases::{Examples, count, quoted, some_of};
use crate::input::records::Record;
use crate::input::spelling::number;
use crate::input::table::column_key;
use crate::model::{Answer, Bins, Run, Setting};
use crate::protocols::AnswerKind;

const CONFIDENCE: [&str; 3] = ["confidence", "conf", "certainty"];
const PROBABILITY: [&str; 6] = ["p", "prob", "probs", "proba", "probability", "probabilities"];
/// What may stand beside those words. `gold_confidence` and `evidence.confidence` are about something else.
const FILLERS: &str = "pred predicted prediction model llm final answer verdict label class result response output \
                       metadata score value level stated verbal verbalized verbalised percent pct of";

#[derive(Default)]
pub struct Confidence {
    /// Each with the setting that its name says.
    stated: Vec<(String, Setting)>,
    /// By class, the column of its probability. Empty if there is none.
    of_classes: Vec<Option<String>>,
    /// Whether those are in percent, without saying so.
    is_percent: bool,
    /// Probabilities whose names do not say of what.
    unclear: Vec<String>,
    pub warning: Option<String>,
}

impl Confidence {
    pub fn find(target: Target, columns: &[&Column]) -> Self {
        let classes = target.vocabulary.classes(Bins::Three);
        let mut found = Self { of_classes: vec![None; classes.len()], ..Self::default() };
        for column in columns.iter().filter(|column| column.filled > 0) {
            let words = words(&column.name);
            let is_filler = |word: &str| FILLERS.split_whitespace().any(|filler| filler == word);
            let rest = |known: &[&str]| {
                let rest = words.iter().map(String::as_str).filter(|word| !known.contains(word) && !is_filler(word));
                words.iter().any(|word| known.contains(&word.as_str())).then(|| Vec::from_iter(rest))
            };
            let is_setting = |word: &&str| target.features.has_windows && Setting::from_word(word).is_some();
            // `rather certain` is a part of a VeriTaS class.
            let is_grade =
                column.role == Role::Certainty && column.first_values.iter().all(|it| fraction(it).is_none());
            if rest(&CONFIDENCE).is_some_and(|rest| rest.iter().all(is_setting)) && !is_grade {
                found.stated.push((column.name.clone(), Setting::from_name(&column.name.replace('.', "_"), true)));
            } else if let Some(rest) = rest(&PROBABILITY) {
                found.unclear.extend(rest.is_empty().then(|| column.name.clone()));
                // `p_1` could be of the label 1 or -1.
                let fitting =
                    (0..classes.len()).filter(|&class| !rest.is_empty() && column_key(classes[class]) == rest.concat());
                if let [class] = Vec::from_iter(fitting)[..] {
                    found.of_classes[class] = Some(column.name.clone());
                    found.is_percent |= column.exceeds_one;
                }
            }
        }
        found
    }

    /// Whether the probabilities of labels are all that the file has.
    pub fn stands_for_answers(&self, target: Target, columns: &[&Column]) -> bool {
        let could_answer = |column: &&Column| {
            let is_named = matches!(column.role, Role::Answer | Role::Label | Role::Reply);
            (is_named || column.answers > 0) && column.role != Role::Gold && !self.names().contains(&column.name)
        };
        target.features.answers == AnswerKind::Label && self.covers_classes() && !columns.iter().any(could_answer)
    }

    /// Of two classes, one's probability gives the other's.
    fn covers_classes(&self) -> bool {
        let given = self.of_classes.iter().flatten().count();
        given > 0 && (given == self.of_classes.len() || self.of_classes.len() == 2)
    }

    /// Keeps the columns that certainly belong to these columns of answers.
    pub fn beside(mut self, answers: &[(&Column, Setting)]) -> Self {
        let is_answer = |name: &String| answers.iter().any(|(column, _)| column.name == *name);
        self.stated.retain(|(name, _)| !is_answer(name));
        if self.of_classes.iter().flatten().any(is_answer) || !self.stated.is_empty() {
            self.of_classes.clear();
        }
        self.unclear.retain(|name| !is_answer(name));
        if self.names().is_empty() && !self.unclear.is_empty() {
            let warning = format!(
                "no confidence was read from {}, as it is unclear which class it is the probability of. If it is the \
                 answer's, name it confidence.",
                some_of(&self.unclear, 3)
            );
            return Self { warning: Some(warning), ..self };
        }
        let (names, settings) = (self.names(), || answers.iter().map(|&(_, setting)| setting));
        if let ([(_, setting)], [_] | []) = (&mut self.stated[..], answers) {
            *setting = settings().next().unwrap_or_default();
            return self;
        }
        let is_matched = |setting| self.stated.iter().filter(|(_, own)| *own == setting).count() == 1;
        let cause = match self.stated.is_empty() {
            _ if names.is_empty() => return self,
            false if !answers.is_empty() && settings().all(is_matched) => return self,
            true if answers.len() <= 1 && self.covers_classes() => return self,
            true if answers.len() <= 1 => "some class has no such column",
            _ => "it is unclear which answer each belongs to",
        };
        let warning = format!(
            "no confidence was read from {}, as {cause}. Give each answer one column named confidence.",
            some_of(names, 6)
        );
        Self { warning: Some(warning), ..Self::default() }
    }

    pub fn names(&self) -> Vec<String> {
        self.stated.iter().map(|(name, _)| name).chain(self.of_classes.iter().flatten()).cloned().collect()
    }

    fn probability(&self, record: &Record, class: usize) -> Option<f64> {
        let of = |class: usize| Some(fraction(record.get(self.of_classes.get(class)?.as_ref()?)));
        let whole = if self.is_percent { 100.0 } else { 1.0 };
        of(class).unwrap_or_else(|| of(1_usize.checked_sub(class)?)?.map(|other| whole - other))
    }

    /// The first of them, as `argmax` gives it.
    pub fn likeliest(&self, record: &Record) -> Option<Answer> {
        let classes = (0..self.of_classes.len()).map(|class| Some((class, self.probability(record, class)?)));
        let (class, _) = classes.collect::<Option<Vec<_>>>()?.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Answer::Label(class as u16))
    }

    /// Of an answer in the column of this setting.
    pub fn read(&self, record: &Record, setting: Setting, answer: Answer, unreadable: &mut Examples) -> Option<f64> {
        let class = answer.class(Bins::Three);
        let (name, value) = match self.stated.iter().find(|(_, own)| *own == setting) {
            Some((name, _)) => (name, fraction(record.get(name))),
            None => {
                let own = self.of_classes.get(class)?.as_ref();
                (own.or(self.of_classes.iter().flatten().next())?, self.probability(record, class))
            }
        };
        let text = record.get(name);
        if value.is_none() && !is_empty(text) {
            unreadable.add(|| format!("{} under {name} ({})", quoted(text), record.place));
        }
        value
    }
}

/// `85%` is 0.85.
fn fraction(text: &str) -> Option<f64> {
    let value = text.strip_suffix('%').map_or_else(|| number(text), |percent| Some(number(percent.trim())? / 100.0));
    value.filter(|value| value.is_finite())
}

/// Confidence runs from 0 to 1, or to 100. A scale such as 1 to 5 holds no probabilities.
pub fn settle_scale(run: &mut Run) {
    // Only the answers to the real names are calibrated.
    let shifted = run.answer_sets.iter_mut().filter(|set| set.setting.is_shifted());
    shifted.flat_map(|set| set.predictions.iter_mut().flatten()).for_each(|own| own.confidence = None);
    let originals = run.answer_sets.iter_mut().filter(|set| !set.setting.is_shifted());
    let predictions = originals.flat_map(|set| set.predictions.iter_mut().flatten());
    let mut all =
        Vec::from_iter(predictions.filter(|own| own.outcome.answer().is_some()).map(|own| &mut own.confidence));
    let count_above = |bound: f64| all.iter().filter(|own| own.is_some_and(|value| value > bound)).count();
    let (given, above_one, above_ten) = (count_above(f64::MIN), count_above(1.0), count_above(10.0));
    if given == 0 {
        return;
    }
    // Most values must be over 10, so that a scale from 1 to 10 is not taken for percent.
    let is_percent = 2 * above_ten > given;
    if !is_percent && 2 * above_one > given {
        all.into_iter().for_each(|own| *own = None);
        let warning =
            "Its confidence is no probability, so there is no calibration. Give it from 0 to 1, or in percent.";
        return run.warnings.push(warning.to_owned());
    }
    for own in &mut all {
        **own = own.map(|value| if is_percent { value / 100.0 } else { value }).filter(|it| (0.0..=1.0).contains(it));
    }
    let lacking = all.iter().filter(|own| own.is_none()).count();
    run.warnings.extend(is_percent.then(|| "Its confidence was read as a percentage.".to_owned()));
    run.warnings.extend((lacking > 0).then(|| {
        let range = if is_percent { 100 } else { 1 };
        format!("The calibration leaves out {} without a confidence from 0 to {range}.", count(lacking, "answer"))
    }));
}
