//! The first pass over a file: which columns it has, and what they hold.

use std::collections::HashMap;

use serde_json::Value;

use super::roles::{Role, id_rank, is_predicted, role};
use super::tools;
use crate::input::json::Members;
use crate::input::records::{Cells, Expectations, Record, Remarks, read_records};
use crate::input::spelling::number;
use crate::input::table::Look;
use crate::model::{Question, Setting, alias, ids};
use crate::protocols::{self, Features, Vocabulary};
use crate::{Error, Input, Release, Result};

pub const POSITION: &str = "(position)";
/// How many of a column's cells are tried as ids and as answers.
const SAMPLE_CELLS: usize = 200;
/// Where keys are data, as in evidence by its URL, each record brings new ones.
const MOST_KEYS: usize = 1_000_000;

/// A release, as the thing that a predictions file is expected to answer.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub release: &'a Release,
    pub features: Features,
    pub vocabulary: Vocabulary<'a>,
    /// If rows are paired by position, the claim of each.
    pub order: Option<&'a [usize]>,
}

impl<'a> Target<'a> {
    pub fn of(release: &'a Release) -> Self {
        Self { release, features: protocols::of(release).features(), vocabulary: Vocabulary::of(release), order: None }
    }

    /// Rows that are paired by position get their claim's id in [`POSITION`].
    pub fn read(self, file: &Input, visit: &mut dyn FnMut(Record) -> Result<()>) -> Result<Remarks> {
        let Some(mut order) = self.order.map(<[usize]>::iter) else { return read_records(file, &self, visit) };
        read_records(file, &self, &mut |mut record| {
            let id = order.next().map_or("", |&claim| &self.release.claims[claim].id);
            record.cells.push((POSITION.into(), id.to_owned().into()));
            visit(record)
        })
    }

    /// The question about a property that has this id.
    pub fn about_property(self, id: &str) -> Option<Question> {
        self.features.has_properties.then(|| Question::about_property(self.release, id))?
    }

    /// A LiveFact id may carry its setting, as in `c17__before__shifted`.
    pub fn locate(self, id: &str) -> Option<(usize, Setting)> {
        if let Some(question) = self.about_property(id) {
            return Some((question.claim, question.setting));
        }
        let (mut id, mut setting) = (id.trim(), Setting::default());
        for _ in 0..4 {
            if let Some(position) = alias::position(self.release, id) {
                return Some((position, setting));
            }
            let (start, word) = id.rsplit_once(['_', '|', ':']).filter(|_| self.features.has_windows)?;
            (id, setting) = (start.trim_end_matches(['_', ':']), setting.or(Setting::from_word(word)?));
        }
        None
    }

    fn is_answer(self, text: &str) -> bool {
        self.vocabulary.read(text).answer().is_some()
    }
}

impl Expectations for Target<'_> {
    fn look(&self, row: &[String]) -> Look {
        let roles: Vec<Role> =
            row.iter().filter(|cell| cell.len() < 40).map(|cell| role(cell, self.features)).collect();
        let names_id = roles.iter().any(|role| matches!(role, Role::Id { .. }));
        let id = row.iter().position(|cell| self.is_id(cell));
        let answers = |id| row.iter().enumerate().any(|(column, cell)| column != id && self.is_answer(cell));
        // A number in a title may happen to be an id, but a word is not by chance.
        let is_word = |id: usize| row.len() > 1 && ids::normalise(&row[id]).parse::<f64>().is_err();
        let is_bare_answer = self.order.is_some() && matches!(row, [only] if self.is_answer(only));
        if is_bare_answer || !names_id && id.is_some_and(|id| answers(id) || is_word(id)) {
            return Look::Data;
        }
        Look::Names(
            roles.iter().filter(|role| !matches!(role, Role::Unknown | Role::Aside | Role::Text)).count()
                + usize::from(names_id),
        )
    }

    fn names_id(&self, column_key: &str) -> bool {
        id_rank(column_key).is_some()
    }

    fn is_id(&self, text: &str) -> bool {
        self.locate(text).is_some()
    }

    fn tool_cells(&self, record: &Value, owner: &Members) -> Option<Cells<'static>> {
        tools::cells(record, owner)
    }
}

pub struct Column {
    pub name: String,
    pub role: Role,
    pub filled: usize,
    pub ids: usize,
    pub answers: usize,
    /// How many of the sampled cells end reasoning that they never began.
    lone_endings: usize,
    pub first_values: Vec<String>,
    /// The lowest and the highest, if every cell is a whole number.
    pub whole_numbers: Option<(usize, usize)>,
    /// Whether a number above 1 is among its cells. Only for a column that may hold probabilities.
    pub exceeds_one: bool,
    /// While the column has counted up by one in each row, the number that would come next.
    next_count: Option<usize>,
}

pub fn names<'a>(columns: &[&'a Column]) -> Vec<&'a str> {
    columns.iter().map(|column| column.name.as_str()).collect()
}

impl Column {
    fn mostly(&self, hits: usize) -> bool {
        hits > 0 && hits * 2 >= self.filled.min(SAMPLE_CELLS)
    }

    pub fn holds_ids(&self) -> bool {
        self.mostly(self.ids)
    }

    pub fn holds_answers(&self) -> bool {
        self.mostly(self.answers)
    }

    pub fn starts_in_reasoning(&self) -> bool {
        self.mostly(self.lone_endings)
    }

    pub fn is_predicted(&self) -> bool {
        is_predicted(&self.name)
    }

    /// `0, 1, 2…` is a row's position, though its first values are in range as answers.
    pub fn counts_rows(&self) -> bool {
        self.next_count.is_some_and(|next| next > 2)
    }

    fn observe(&mut self, text: &str, target: Target) {
        let is_sampled = self.filled < SAMPLE_CELLS;
        let names_answer = matches!(self.role, Role::Answer | Role::Label | Role::Reply);
        if (is_sampled || self.ids == 0 && matches!(self.role, Role::Id { .. })) && target.is_id(text) {
            self.ids += 1;
        }
        if (is_sampled && !matches!(self.role, Role::Aside | Role::Text) || self.answers == 0 && names_answer)
            && target.is_answer(text)
        {
            self.answers += 1;
        }
        self.lone_endings += usize::from(
            is_sampled && (names_answer || self.role == Role::Unknown) && protocols::starts_in_reasoning(text),
        );
        if self.filled == 0 || self.whole_numbers.is_some() {
            let number = ids::normalise(text).parse::<u32>().ok().map(|number| number as usize);
            let (lowest, highest) = self.whole_numbers.unwrap_or((usize::MAX, 0));
            self.whole_numbers = number.map(|number| (lowest.min(number), highest.max(number)));
            let is_next =
                |&number: &usize| if self.filled == 0 { number <= 1 } else { self.next_count == Some(number) };
            self.next_count = number.filter(is_next).map(|number| number + 1);
        }
        if self.name.contains(['p', 'P']) && text.starts_with(|c: char| c.is_ascii_digit()) && !text.starts_with('0') {
            self.exceeds_one = self.exceeds_one || number(text).is_some_and(|value| value > 1.0 + 1e-6);
        }
        if self.first_values.len() < 3 {
            let value =
                Some(crate::base::phrases::excerpt(text, 80)).filter(|value| !self.first_values.contains(value));
            self.first_values.extend(value);
        }
        self.filled += 1;
    }
}

pub struct Profile {
    pub columns: Vec<Column>,
    pub rows: usize,
    pub remarks: Remarks,
}

pub fn survey(target: Target, file: &Input) -> Result<Profile> {
    let (mut columns, mut positions, mut rows) = (Vec::<Column>::new(), HashMap::new(), 0);
    let remarks = target.read(file, &mut |record| {
        rows += 1;
        if columns.len() + record.cells.len() > MOST_KEYS {
            let error = Error::new("its records have more than a million different keys, which is the limit");
            return Err(error.at(record.place).remedy("Write long tables of keys as lists, or leave them out."));
        }
        for (usual, (name, text)) in record.cells.iter().enumerate() {
            let position = match columns.get(usual) {
                Some(column) if column.name == *name => usual,
                _ => *positions.entry(name.to_string()).or_insert_with(|| {
                    let (name, role) = (name.to_string(), role(name, target.features));
                    columns.push(Column {
                        name,
                        role,
                        filled: 0,
                        ids: 0,
                        answers: 0,
                        lone_endings: 0,
                        first_values: Vec::new(),
                        whole_numbers: None,
                        exceeds_one: false,
                        next_count: None,
                    });
                    columns.len() - 1
                }),
            };
            if !text.is_empty() {
                columns[position].observe(text, target);
            }
        }
        Ok(())
    })?;
    // Beside another reply, `content` may be the prompt, which lists the labels.
    if columns.iter().filter(|column| column.role == Role::Reply).count() > 1 {
        for column in columns.iter_mut().filter(|column| column.name.eq_ignore_ascii_case("content")) {
            column.role = Role::Unknown;
        }
    }
    Ok(Profile { columns, rows, remarks })
}
