//! Picks the columns that hold a run's answers, and keeps clear of any gold that the file carries.

use super::evidence;
use super::profile::{Column, Target, names};
use super::readings::Readings;
use super::roles::Role;
use crate::base::phrases::some_of;
use crate::input::table::column_key;
use crate::model::{Answer, Setting, Variant, Window};
use crate::{Error, Input, Result, Topic};

/// With fewer answers than this, a perfect score is no cause for suspicion.
pub const SUSPICIOUSLY_PERFECT: usize = 30;

pub struct Chooser<'a> {
    target: Target<'a>,
    /// All but the id.
    columns: &'a [&'a Column],
    readings: Readings<'a>,
    is_one_of_many: bool,
    /// Whether any column's name says a window, other than by a bare `0`.
    names_windows: bool,
}

impl<'a> Chooser<'a> {
    pub fn new(
        target: Target<'a>,
        file: &Input,
        id: &str,
        columns: &'a [&'a Column],
        is_one_of_many: bool,
    ) -> Result<Self> {
        let is_rival = |column: &&Column| match column.role {
            Role::Answer | Role::Label | Role::Reply => true,
            Role::Property(..) => !column.is_predicted(),
            Role::Unknown | Role::Aside => column.answers > 0 || could_answer(target, column),
            _ => false,
        };
        let rivals: Vec<&Column> = columns.iter().copied().filter(is_rival).collect();
        let readings = Readings::of(target, file, id, if rivals.len() > 1 { &rivals } else { &[] })?;
        let names_windows = columns.iter().any(|column| setting_in(column, false).window.is_some());
        Ok(Self { target, columns, readings, is_one_of_many, names_windows })
    }

    fn all(&self, test: impl Fn(&Column) -> bool) -> Vec<&'a Column> {
        self.columns.iter().copied().filter(|column| test(column)).collect()
    }

    /// Of the columns that pass, those that hold an answer, or all of them if none does.
    fn best(&self, test: impl Fn(&Column) -> bool) -> Vec<&'a Column> {
        let usable = self.all(|column| test(column) && column.answers > 0);
        if usable.is_empty() { self.all(test) } else { usable }
    }

    pub fn answers(&self) -> Result<Vec<(&'a Column, Setting)>> {
        let wide = self.wide()?;
        if !wide.is_empty() {
            return Ok(wide);
        }
        let mut candidates = self.candidates();
        if let Some(&first) = candidates.first() {
            candidates.retain(|other| other.name == first.name || !self.readings.are_same(first, other));
        }
        let says_enough = |column: &Column| matches!(column.role, Role::Property(..) | Role::Error | Role::Status);
        match candidates.as_slice() {
            [only] => Ok(vec![(only, Setting::default())]),
            [] if !self.all(says_enough).is_empty() => Ok(Vec::new()),
            [] => {
                let cause = format!("nothing was answered: no column holds {}", self.target.vocabulary.describe());
                let choices = self.all(|column| column.role != Role::Gold);
                let remedy = format!(
                    "Besides the id it has {}; gold is never read as the answer.",
                    some_of(names(self.columns), 12)
                );
                let error = Error::new(cause).remedy(remedy).other_content();
                Err(if choices.is_empty() { error } else { error.asking(Topic::AnswerColumn, names(&choices)) })
            }
            several => Err(ambiguous(several)),
        }
    }

    /// A neutral name such as `label`, `answer` or `verdict` is a data set's as often as a run's.
    fn candidates(&self) -> Vec<&'a Column> {
        let is_named = |column: &Column| matches!(column.role, Role::Answer | Role::Label);
        let predicted = self.best(|column| is_named(column) && column.is_predicted());
        let replies = self.best(|column| column.role == Role::Reply);
        let usable_replies = self.all(|column| column.role == Role::Reply && column.answers > 0);
        let mut neutral = self.all(|column| is_named(column) && !column.is_predicted() && column.answers > 0);
        neutral.sort_by_key(|column| column.role == Role::Label);
        let (gold, doubtful): (Vec<_>, Vec<_>) = neutral.iter().partition(|column| self.readings.is_gold(column));
        if !predicted.is_empty() {
            // An extraction that failed throughout does not hide the replies.
            let has_failed = predicted.iter().all(|column| column.filled == 0) && !usable_replies.is_empty();
            return [if has_failed { usable_replies } else { predicted }, doubtful].concat();
        }
        let unusable = self.all(|column| column.role == Role::Answer && column.answers == 0);
        match (doubtful.first(), gold.first()) {
            (Some(first), _) => {
                let is_label = first.role == Role::Label;
                let mut found = doubtful.clone();
                found.extend(gold.iter().filter(|column| is_label || column.role != Role::Label));
                found.extend(usable_replies.iter().filter(|reply| self.readings.conflict(first, reply)));
                if is_label && replies.is_empty() || self.readings.resembles_gold(first) {
                    found.extend(self.unnamed());
                }
                found
            }
            (None, Some(&gold)) => {
                let is_label = gold.role == Role::Label;
                match usable_replies.first() {
                    Some(reply) if is_label || self.readings.conflict(gold, reply) => usable_replies,
                    None if is_label && !unusable.is_empty() => unusable,
                    _ => [vec![gold], replies, self.unnamed(), self.all(|column| could_answer(self.target, column))]
                        .concat(),
                }
            }
            (None, None) if !usable_replies.is_empty() => usable_replies,
            (None, None) => {
                let found = [if unusable.is_empty() { replies } else { unusable }, self.unnamed()].concat();
                if found.is_empty() { self.unreadable() } else { found }
            }
        }
    }

    fn unnamed(&self) -> Vec<&'a Column> {
        let properties = self.all(|column| matches!(column.role, Role::Property(..)));
        let gives_properties = !properties.is_empty() && !self.readings.tally(&properties).is_perfect();
        // Beside a run's answers lie tables of statistics, whose numbers may happen to be in range.
        let is_statistics = self.is_one_of_many
            && self.columns.len() > 2
            && self.all(|column| matches!(column.role, Role::Answer | Role::Label)).is_empty();
        if gives_properties || is_statistics {
            return Vec::new();
        }
        self.all(|column| column.role == Role::Unknown && column.holds_answers() && !column.counts_rows())
    }

    /// Where the answers should be, so that the error can quote what stands there.
    fn unreadable(&self) -> Vec<&'a Column> {
        self.all(|column| column.role == Role::Label || column.role == Role::Unknown && self.columns.len() == 1)
    }

    /// The properties that came with the release's own rows, to which a run has added its answer.
    pub fn carried_properties(&self, answer: Option<&Column>) -> Vec<&'a Column> {
        let plain = self.all(|column| matches!(column.role, Role::Property(..)) && !column.is_predicted());
        let tally = self.readings.tally(&plain);
        let has_gold = !self.all(|column| column.role == Role::Answer && self.readings.is_gold(column)).is_empty();
        let is_added = |answer: &Column| {
            let is_named_apart = answer.is_predicted() || !matches!(answer.role, Role::Answer | Role::Label);
            !self.readings.is_gold(answer) && (is_named_apart || has_gold || tally.right >= SUSPICIOUSLY_PERFECT)
        };
        if tally.is_perfect() && answer.is_some_and(is_added) {
            return plain;
        }
        let has_twin = |plain: &&Column| !self.all(|other| other.role == plain.role && other.is_predicted()).is_empty();
        plain.into_iter().filter(has_twin).collect()
    }

    /// Nested JSON gives names such as `cls.-3`. By itself, `0` is what pandas calls a column without a name.
    pub fn setting_of(&self, column: &Column) -> Setting {
        setting_in(column, self.names_windows)
    }

    /// A column for each setting, as in `id,-3,0,+3` or `id,window,prediction,prediction_shifted`.
    fn wide(&self) -> Result<Vec<(&'a Column, Setting)>> {
        let could_answer = |column: &Column| {
            let is_named = matches!(column.role, Role::Answer | Role::Label | Role::Reply);
            let is_bare_setting = Setting::from_word(&column.name) == Some(self.setting_of(column));
            self.target.features.has_windows
                && (is_named || is_bare_setting || column.role == Role::Unknown && column.answers > 0)
        };
        let mut wide: Vec<(&Column, Setting)> =
            self.all(could_answer).into_iter().map(|column| (column, self.setting_of(column))).collect();
        let is_plain = |setting: Setting| setting == Setting::default();
        if wide.iter().all(|&(column, setting)| is_plain(setting) || column.answers == 0) {
            return Ok(Vec::new());
        }
        let all = wide.clone();
        wide.retain(|&(column, setting)| {
            let mut rivals = all.iter().filter(|(other, own)| other.name != column.name && overlap(*own, setting));
            let is_gold = column.role != Role::Reply && self.readings.is_gold(column);
            let gives_way = |&(other, own): &(&Column, Setting)| match column.role {
                Role::Reply => own == setting && other.is_predicted() && other.role != Role::Reply && other.filled > 0,
                Role::Label if other.role != Role::Label => is_gold,
                _ => is_gold && (other.role == Role::Reply || !self.readings.is_gold(other)),
            };
            let repeats = |&(other, own): &(&Column, Setting)| {
                let is_extracted = other.role != Role::Reply && other.answers > 0 && !self.readings.is_gold(other);
                column.role == Role::Reply && own == setting && is_extracted && !self.readings.conflict(column, other)
            };
            let is_idle = column.filled == 0 || is_plain(setting) && column.answers == 0;
            !is_idle && !rivals.any(|rival| gives_way(rival) || repeats(rival))
        });
        // Two columns that could answer the same question leave the choice to the user.
        let is_contested = |at: usize| wide[..at].iter().any(|&(_, other)| overlap(other, wide[at].1));
        if (0..wide.len()).any(is_contested) {
            return Err(ambiguous(&wide.iter().map(|&(column, _)| column).collect::<Vec<_>>()));
        }
        Ok(wide)
    }
}

/// Whether it could hold answers that cannot be read as they are, such as `False` or `B`. The gold beside them must
/// not stand in.
fn could_answer(target: Target, column: &Column) -> bool {
    // An export's rows have these of their own.
    const EXPORTED: &str =
        "text rating rectified publisher cluster claimant reviewurl canary context eventid eventtitle licence";
    let is_plausible = match column.role {
        // Classes may be numbered as the ids are.
        Role::Answer | Role::Label | Role::Unknown => {
            let could_be_classes =
                column.whole_numbers.is_some_and(|(_, highest)| highest <= target.vocabulary.choices().len());
            !column.counts_rows() && (could_be_classes || !column.holds_ids())
        }
        Role::Aside => column
            .first_values
            .iter()
            .all(|value| target.vocabulary.read(value).answer().is_some_and(|it| !matches!(it, Answer::Number(_)))),
        _ => false,
    };
    let is_exported = column.name.contains('.') || EXPORTED.split(' ').any(|own| own == column_key(&column.name));
    is_plausible && column.filled > 0 && column.answers == 0 && !is_exported && !evidence::is_column(&column.name)
}

fn setting_in(column: &Column, zero_is_window: bool) -> Setting {
    let name = column.name.strip_suffix(".0").filter(|name| Window::parse(name).is_some());
    Setting::from_name(&name.unwrap_or(&column.name).replace('.', "_"), zero_is_window)
}

fn overlap(a: Setting, b: Setting) -> bool {
    let variant = |setting: Setting| setting.variant.unwrap_or(Variant::Original);
    variant(a) == variant(b) && a.or(b).window == b.or(a).window && a.or(b).mode == b.or(a).mode
}

fn ambiguous(columns: &[&Column]) -> Error {
    Error::new(format!("the answer could be in any of the columns {}", some_of(names(columns), 8)))
        .asking(Topic::AnswerColumn, names(columns))
}
