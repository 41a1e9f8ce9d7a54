//! Decides which column is which, and asks where a wrong guess would give a wrong number.

use super::ReadOptions;
use super::assemble::ids_on_both_sides;
use super::profile::{Column, Target, survey};
use super::roles::{Role, states_gold};
use super::rows::contradicts;
use crate::input::records::read_records;
use crate::input::table::column_key;
use crate::phrases::{quoted, some_of};
use crate::release::manifest::Protocol;
use crate::setting::{Setting, Variant};
use crate::{Error, Input, Release, Result, Topic};

pub struct Layout {
    pub id: String,
    /// One column, or in a wide table one for each setting. None if the file holds only errors or properties.
    pub answers: Vec<(String, Setting)>,
    /// The other columns that matter.
    pub roles: Vec<(String, Role)>,
    /// The answer's column has a name that the gold could have too.
    pub could_be_gold: bool,
}

impl Layout {
    pub fn choose(release: &Release, file: &Input, options: &ReadOptions, is_one_of_many: bool) -> Result<Self> {
        let target = Target(release);
        let profile = survey(target, file)?;
        if profile.rows == 0 {
            let broken = profile.remarks.broken_lines.sentence("line", "cannot be read");
            let error = Error::new("nothing was answered: the file holds no rows");
            return Err(error
                .remedy(broken.unwrap_or("Check that the run wrote its results here.".into()))
                .other_content());
        }
        let columns: Vec<&Column> = profile.columns.iter().collect();
        let id = match &options.id_column {
            Some(name) => named(name, &columns, Topic::IdColumn)?,
            None => id_column(release, &columns)?,
        };
        let others: Vec<&Column> = columns.into_iter().filter(|column| column.name != id.name).collect();
        let chooser = Chooser { target, file, id: &id.name, columns: &others, is_one_of_many };
        let answers = match &options.answer_column {
            Some(name) => vec![(named(name, &others, Topic::AnswerColumn)?, setting_of_column(name))],
            None => chooser.answers()?,
        };
        let is_answer = |column: &Column| answers.iter().any(|(answer, _)| answer.name == column.name);
        let matters = |column: &&&Column| match column.role {
            Role::Gold => states_gold(&column.name),
            Role::Fallback => options.answer_column.is_none(),
            Role::Id { .. } | Role::Answer | Role::Label | Role::Reply | Role::Aside | Role::Unknown => false,
            _ => true,
        };
        let roles = others.iter().filter(matters).filter(|column| !is_answer(column));
        Ok(Self {
            id: id.name.clone(),
            roles: roles.map(|column| (column.name.clone(), column.role.clone())).collect(),
            could_be_gold: answers
                .iter()
                .any(|(column, _)| !matches!(column.role, Role::Reply) && !column.name.contains("pred")),
            answers: answers.into_iter().map(|(column, setting)| (column.name.clone(), setting)).collect(),
        })
    }

    pub fn with_role<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a str> {
        self.roles.iter().filter(move |(_, own)| own == role).map(|(name, _)| name.as_str())
    }
}

fn names<'a>(columns: &[&'a Column]) -> Vec<&'a str> {
    columns.iter().map(|column| column.name.as_str()).collect()
}

fn named<'a>(name: &str, columns: &[&'a Column], topic: Topic) -> Result<&'a Column> {
    let exact = columns.iter().find(|column| column.name == name);
    let found = exact.or_else(|| columns.iter().find(|column| column_key(&column.name) == column_key(name)));
    let error =
        || Error::new(format!("it has no column {}", quoted(name))).asking(topic, names(columns)).other_content();
    found.copied().ok_or_else(error)
}

fn id_column<'a>(release: &Release, columns: &[&'a Column]) -> Result<&'a Column> {
    let rank = |column: &Column| if let Role::Id { rank } = column.role { Some(rank) } else { None };
    let mut by_name: Vec<&Column> =
        columns.iter().copied().filter(|column| rank(column).is_some() && column.filled > 0).collect();
    by_name.sort_by_key(|column| rank(column));
    // If the column that is named as the id fails, a row counter beside it must not stand in.
    let fitting = by_name
        .iter()
        .enumerate()
        .find(|(position, column)| column.ids > 0 && (*position == 0 || !column.counts_rows()));
    if let Some((_, column)) = fitting {
        return Ok(column);
    }
    let by_content = columns.iter().copied().filter(|column| column.holds_ids() && column.ids > column.answers);
    let (counters, by_content): (Vec<&Column>, Vec<&Column>) = by_content.partition(|column| column.counts_rows());
    let is_numeric = |column: &Column| column.first_values.iter().all(|value| value.parse::<f64>().is_ok());
    // Small numbers match numeric ids by chance, so only the first column is trusted without a name.
    let is_plain = |column: &Column| !is_numeric(column) || by_name.is_empty() && column.name == columns[0].name;
    match (by_content.as_slice(), by_name.first()) {
        ([only], _) if is_plain(only) => Ok(only),
        ([], Some(column)) => Err(ids_on_both_sides(release, &column.first_values).other_content()),
        ([], None) if counters.is_empty() => {
            let first = columns.first().map_or(&[][..], |column| &column.first_values);
            let remedy = format!("Its columns are {}. Add one named id.", some_of(names(columns), 12));
            Err(ids_on_both_sides(release, first).remedy(remedy).other_content())
        }
        _ => Err(Error::new("no column is named as the id, and rows are never matched by their position")
            .asking(Topic::IdColumn, names(&[by_content, counters].concat()))),
    }
}

struct Chooser<'a> {
    target: Target<'a>,
    file: &'a Input,
    id: &'a str,
    columns: &'a [&'a Column],
    is_one_of_many: bool,
}

impl<'a> Chooser<'a> {
    fn all(&self, test: impl Fn(&Column) -> bool) -> Vec<&'a Column> {
        self.columns.iter().copied().filter(|column| test(column)).collect()
    }

    /// The columns of a role that hold an answer, or all of them if none does.
    fn best(&self, role: &Role) -> Vec<&'a Column> {
        let usable = self.all(|column| column.role == *role && column.answers > 0);
        if usable.is_empty() { self.all(|column| column.role == *role) } else { usable }
    }

    fn answers(&self) -> Result<Vec<(&'a Column, Setting)>> {
        let wide = self.wide()?;
        if !wide.is_empty() {
            return Ok(wide);
        }
        match self.candidates()?.as_slice() {
            [only] => Ok(vec![(only, Setting::default())]),
            [] if self
                .columns
                .iter()
                .any(|column| matches!(column.role, Role::Property(..) | Role::Error | Role::Status)) =>
            {
                Ok(Vec::new())
            }
            [] => {
                let cause = format!("nothing was answered: no column holds {}", self.target.vocabulary().describe());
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

    fn candidates(&self) -> Result<Vec<&'a Column>> {
        let (named, replies) = (self.best(&Role::Answer), self.best(&Role::Reply));
        let labels = self.all(|column| column.role == Role::Label && column.answers > 0);
        let usable_replies: Vec<&Column> = replies.iter().copied().filter(|column| column.answers > 0).collect();
        if named.is_empty() && replies.is_empty() {
            // In `id,label,my_system` the label may well be the gold.
            let found = [labels, self.unnamed()].concat();
            return Ok(if found.is_empty() { self.unreadable() } else { found });
        }
        let mut doubtful = Vec::new();
        for label in &labels {
            if !self.is_the_gold(label)? {
                doubtful.push(*label);
            }
        }
        Ok(match (named.is_empty(), usable_replies.is_empty()) {
            // An extraction that failed throughout does not hide the replies.
            (false, false) if named.iter().all(|column| column.filled == 0) => [usable_replies, doubtful].concat(),
            (false, _) => [named, doubtful].concat(),
            (true, false) => [usable_replies, doubtful].concat(),
            (true, true) if doubtful.is_empty() => [replies, labels].concat(),
            (true, true) => doubtful,
        })
    }

    fn unnamed(&self) -> Vec<&'a Column> {
        let has_properties = self.columns.iter().any(|column| matches!(column.role, Role::Property(..)));
        // Beside a run's answers lie tables of statistics, whose numbers may happen to be in range.
        if has_properties || self.is_one_of_many && self.columns.len() > 2 {
            return Vec::new();
        }
        self.all(|column| column.role == Role::Unknown && column.holds_answers() && !column.counts_rows())
    }

    /// Where the answers should be, so that the error can quote what stands there.
    fn unreadable(&self) -> Vec<&'a Column> {
        self.all(|column| column.role == Role::Label || column.role == Role::Unknown && self.columns.len() == 1)
    }

    /// A column for each setting, as in `id,-3,0,+3` or `id,window,prediction,prediction_shifted`.
    fn wide(&self) -> Result<Vec<(&'a Column, Setting)>> {
        let mut wide = Vec::new();
        for column in self.all(|_| self.target.protocol() == Protocol::Livefact) {
            let setting = setting_of_column(&column.name);
            let is_named = matches!(column.role, Role::Answer | Role::Label | Role::Reply);
            let is_bare_setting = Setting::from_word(&column.name).is_some();
            if column.filled > 0 && (is_named || is_bare_setting || column.role == Role::Unknown && column.answers > 0)
            {
                wide.push((column, setting));
            }
        }
        let is_plain = |setting: &Setting| *setting == Setting::default();
        if wide.iter().all(|(column, setting)| is_plain(setting) || column.answers == 0) {
            return Ok(Vec::new());
        }
        let mut kept: Vec<(&Column, Setting)> = Vec::new();
        for &(column, setting) in &wide {
            let is_extracted = |(other, own): &(&Column, Setting)| *own == setting && other.role != Role::Reply;
            let is_idle = is_plain(&setting) && column.answers == 0
                || column.role == Role::Reply && wide.iter().any(is_extracted);
            let has_rival = wide.iter().any(|(other, _)| other.role != Role::Label && other.answers > 0);
            if !(is_idle || has_rival && self.is_the_gold(column)?) {
                kept.push((column, setting));
            }
        }
        // Two columns that could answer the same question leave the choice to the user.
        let overlap = |a: Setting, b: Setting| {
            let variant = |setting: Setting| setting.variant.unwrap_or(Variant::Original);
            variant(a) == variant(b) && a.or(b).window == b.or(a).window && a.or(b).mode == b.or(a).mode
        };
        if kept
            .iter()
            .enumerate()
            .any(|(at, (_, setting))| kept[..at].iter().any(|(_, other)| overlap(*other, *setting)))
        {
            return Err(ambiguous(&kept.iter().map(|(column, _)| *column).collect::<Vec<_>>()));
        }
        Ok(kept)
    }

    /// Whether the column agrees with the release's gold in every row.
    fn is_the_gold(&self, column: &Column) -> Result<bool> {
        let mut agrees = column.role == Role::Label;
        if agrees {
            read_records(self.file, &self.target, &mut |record| {
                let answer = self.target.vocabulary().read(record.get(&column.name)).answer();
                if let (Some((claim, _)), Some(answer)) = (self.target.locate(record.get(self.id)), answer) {
                    agrees &= !contradicts(&self.target.0.claims[claim].gold, Setting::default(), answer);
                }
                Ok(())
            })?;
        }
        Ok(agrees)
    }
}

/// Nested JSON gives names such as `cls.-3`.
fn setting_of_column(name: &str) -> Setting {
    let by_part: Option<Vec<Setting>> = name.split('.').map(Setting::from_word).collect();
    by_part
        .map_or_else(|| Setting::from_name(name, true), |parts| parts.into_iter().fold(Setting::default(), Setting::or))
}

fn ambiguous(columns: &[&Column]) -> Error {
    Error::new(format!("the answer could be in any of the columns {}", some_of(names(columns), 8)))
        .asking(Topic::AnswerColumn, names(columns))
}
