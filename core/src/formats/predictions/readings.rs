//! What rival columns hold, so that their content can tell the gold from the answers where their names cannot.

use std::collections::HashMap;

use super::profile::{Column, Target};
use super::roles::Role;
use crate::model::{Answer, Bins, Gold, Score, Setting};
use crate::protocols::Vocabulary;
use crate::{Input, Result};

/// Some columns as answers, in the rows that name a claim.
pub struct Readings<'a> {
    golds: Vec<&'a Gold>,
    answers: HashMap<&'a str, Vec<Option<Answer>>>,
}

/// How a column compares with the release's gold.
#[derive(Default, Clone, Copy)]
pub struct Tally {
    pub right: usize,
    pub wrong: usize,
}

impl Tally {
    pub fn is_perfect(self) -> bool {
        self.right > 0 && self.wrong == 0
    }
}

impl<'a> Readings<'a> {
    pub fn of(target: Target<'a>, file: &Input, id: &str, columns: &[&'a Column]) -> Result<Self> {
        let (mut golds, mut answers) = (Vec::new(), vec![Vec::new(); columns.len()]);
        // A column without a rival is not worth another pass over the file.
        if !columns.is_empty() {
            target.read(file, &mut |record| {
                if let Some((claim, _)) = target.locate(record.get(id)).filter(|_| record.fault.is_none()) {
                    golds.push(&target.release.claims[claim].gold);
                    // Looking up each column in turn would take the square of their number.
                    let cells: HashMap<&str, &str> =
                        record.cells.iter().rev().map(|(name, text)| (&**name, &**text)).collect();
                    for (column, answers) in columns.iter().zip(&mut answers) {
                        let vocabulary = match column.role {
                            Role::Property(property, _) => Vocabulary::Property(property),
                            _ => target.vocabulary,
                        };
                        answers.push(vocabulary.read(cells.get(&*column.name).unwrap_or(&"")).answer());
                    }
                }
                Ok(())
            })?;
        }
        Ok(Self { golds, answers: columns.iter().map(|column| column.name.as_str()).zip(answers).collect() })
    }

    fn answers(&self, column: &Column) -> &[Option<Answer>] {
        self.answers.get(column.name.as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn tally(&self, columns: &[&Column]) -> Tally {
        let mut tally = Tally::default();
        for column in columns {
            for (gold, answer) in self.golds.iter().zip(self.answers(column)) {
                let Some(answer) = *answer else { continue };
                let is_wrong = match (&column.role, gold.veritas()) {
                    (Role::Property(property, medium), Some(gold)) => {
                        let mut ratings =
                            gold.ratings(*property).filter(|(own, _)| medium.is_none() || *own == medium.as_deref());
                        ratings.all(|(_, score)| contradicts_score(score, answer))
                    }
                    _ => contradicts(gold, Setting::default(), answer),
                };
                *if is_wrong { &mut tally.wrong } else { &mut tally.right } += 1;
            }
        }
        tally
    }

    /// Gold has no gaps, so a `verdict` that is right wherever it is filled is still a run's.
    pub fn is_gold(&self, column: &Column) -> bool {
        let tally = self.tally(&[column]);
        !column.is_predicted() && tally.is_perfect() && (column.role == Role::Label || tally.right == self.golds.len())
    }

    /// As the gold of another revision would.
    pub fn resembles_gold(&self, column: &Column) -> bool {
        self.tally(&[column]).right * 10 >= self.golds.len() * 9
    }

    /// Whether some row has an answer in both, and they differ.
    pub fn conflict(&self, one: &Column, other: &Column) -> bool {
        let mut pairs = self.answers(one).iter().zip(self.answers(other));
        pairs.any(|(one, other)| one.zip(*other).is_some_and(|(one, other)| !one.agrees_with(other)))
    }

    /// Whether it makes no difference which of the two is read.
    pub fn are_same(&self, one: &Column, other: &Column) -> bool {
        let mut pairs = self.answers(one).iter().zip(self.answers(other));
        pairs.all(|(one, other)| one.is_some() == other.is_some()) && !self.conflict(one, other)
    }
}

/// Whether `stated` cannot be this gold, under any of the roundings and bins that the official projects use.
pub fn contradicts(gold: &Gold, setting: Setting, stated: Answer) -> bool {
    match gold.veritas() {
        Some(gold) => contradicts_score(gold.integrity, stated),
        None => gold.is_asked_in(setting) && gold.labels_in(setting).all(|label| Some(label) != stated.label()),
    }
}

fn contradicts_score(gold: Score, stated: Answer) -> bool {
    const ROUNDING: f64 = 0.006;
    let gold = gold.get();
    match stated {
        Answer::Class(class) => {
            let nearby = [gold - ROUNDING, gold, gold + ROUNDING].into_iter().filter_map(Score::new);
            let is_pole_or_middle = class.get().fract() == 0.0;
            let mut bins = Bins::ALL.into_iter().filter(|&bins| bins == Bins::Seven || is_pole_or_middle);
            !bins.any(|bins| nearby.clone().any(|score| score.bin(bins) == class.bin(bins)))
        }
        _ => stated.score().is_none_or(|score| (score.get() - gold).abs() > ROUNDING),
    }
}
