//! Decides which column is which, and asks where a wrong guess would give a wrong number.

use super::assemble::ids_on_both_sides;
use super::chooser::Chooser;
use super::confidence::Confidence;
use super::profile::{Column, POSITION, Profile, Target, names, survey};
use super::roles::{Role, is_weak_id, states_gold};
use super::{RUN_FORMAT, ReadOptions, support};
use crate::base::phrases::{count, quoted, some_of};
use crate::input::table::column_key;
use crate::model::Setting;
use crate::{Error, Input, Release, Result, Topic};

pub struct Layout {
    pub id: String,
    /// One column, or in a wide table one for each setting. None if the file holds only errors or properties.
    pub answers: Vec<(String, Setting)>,
    /// The whole reply, where it is certain that the answers were taken from it. It is shown and never read.
    pub raw_reply: Option<String>,
    /// The other columns that matter.
    pub roles: Vec<(String, Role)>,
    /// The answer's column has a name that the gold could have too.
    pub could_be_gold: bool,
    /// The chat template opens the reasoning of every reply.
    pub starts_in_reasoning: bool,
    /// No row gives Integrity itself, so it follows from the properties.
    pub is_implied: bool,
    /// The properties that were left unread, as they hold the gold.
    pub carried: Vec<String>,
    pub confidence: Confidence,
    /// No column holds the answer, so it is the class with the highest probability.
    pub takes_likeliest: bool,
    pub support: support::Columns,
    /// Rows are paired by position, and this column holds the release's ids in another order.
    pub overruled_ids: Option<String>,
}

impl Layout {
    pub fn choose(target: Target, file: &Input, options: &ReadOptions, is_one_of_many: bool) -> Result<Self> {
        let release = target.release;
        let profile = survey(target, file)?;
        if profile.rows == 0 {
            let broken = profile.remarks.broken_lines.sentence("line", "cannot be read");
            let error = Error::new("nothing was answered: the file holds no rows");
            return Err(error
                .remedy(broken.unwrap_or("Check that the run wrote its results here.".into()))
                .other_content());
        }
        let columns: Vec<&Column> = profile.columns.iter().collect();
        check_format(&columns)?;
        let id = match &options.id_column {
            _ if target.order.is_some() => {
                check_count(release, &profile, is_one_of_many)?;
                named(POSITION, &columns, Topic::IdColumn)?
            }
            Some(name) => named(name, &columns, Topic::IdColumn)?,
            None => id_column(release, &columns, profile.rows)?,
        };
        let others: Vec<&Column> = columns.into_iter().filter(|column| column.name != id.name).collect();
        let chooser = Chooser::new(target, file, &id.name, &others, is_one_of_many)?;
        let confidence = Confidence::find(target, &others);
        let takes_likeliest = options.answer_column.is_none() && confidence.stands_for_answers(target, &others);
        let answers = match &options.answer_column {
            Some(name) => {
                let column = named(name, &others, Topic::AnswerColumn)?;
                vec![(column, chooser.setting_of(column))]
            }
            None if takes_likeliest => Vec::new(),
            None => chooser.answers()?,
        };
        let is_answer = |column: &Column| answers.iter().any(|(answer, _)| answer.name == column.name);
        let mut carried = chooser.carried_properties(answers.first().map(|&(column, _)| column));
        carried.retain(|column| !is_answer(column));
        let matters = |column: &&&Column| match column.role {
            Role::Gold => states_gold(&column.name),
            Role::Property(..) => carried.iter().all(|gold| gold.name != column.name),
            Role::Fallback => options.answer_column.is_none(),
            Role::Answer | Role::Label | Role::Reply | Role::Aside => false,
            Role::Unknown => column_key(&column.name) == "text",
            _ => true,
        };
        let roles = others.iter().filter(matters).filter(|column| !is_answer(column));
        let rest = others.iter().filter(|it| matches!(it.role, Role::Answer | Role::Reply) && !is_answer(it));
        // Beside an answer, that is as likely the claim.
        let rest = rest.filter(|it| column_key(&it.name) != "content");
        let raw_reply = match (&Vec::from_iter(rest)[..], &answers[..]) {
            ([only], [(answer, _)]) if only.role == Role::Reply && answer.role != Role::Reply => {
                Some(only.name.clone())
            }
            _ => None,
        };
        let is_in_other_order = |column: &&&Column| {
            let differs = |(id, &claim): (&String, &usize)| release.position(id) != Some(claim);
            matches!(column.role, Role::Id { .. })
                && target
                    .order
                    .is_some_and(|order| column.holds_ids() && column.first_values.iter().zip(order).any(differs))
        };
        Ok(Self {
            overruled_ids: others.iter().find(is_in_other_order).map(|column| column.name.clone()),
            id: id.name.clone(),
            raw_reply,
            confidence: confidence.beside(&answers),
            takes_likeliest,
            support: support::Columns::find(target, &others, options.evidence_column.as_deref())?,
            roles: roles
                .map(|column| {
                    (column.name.clone(), if column.role == Role::Unknown { Role::Text } else { column.role.clone() })
                })
                .collect(),
            could_be_gold: !takes_likeliest
                && answers.iter().all(|(column, _)| column.role != Role::Reply && !column.is_predicted()),
            starts_in_reasoning: answers.iter().any(|(column, _)| column.starts_in_reasoning()),
            is_implied: answers.iter().all(|(column, _)| column.filled == 0),
            carried: carried.iter().filter(|column| column.filled > 0).map(|column| column.name.clone()).collect(),
            answers: answers.into_iter().map(|(column, setting)| (column.name.clone(), setting)).collect(),
        })
    }

    pub fn with_role<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a str> {
        self.roles.iter().filter(move |(_, own)| own == role).map(|(name, _)| name.as_str())
    }
}

pub fn holds_ids(target: Target, file: &Input) -> bool {
    let is_id = |column: &Column| matches!(column.role, Role::Id { .. }) && column.holds_ids();
    survey(target, file).is_ok_and(|profile| profile.columns.iter().any(is_id))
}

/// One row too few would move every later answer to the wrong claim.
fn check_count(release: &Release, Profile { rows, remarks, .. }: &Profile, is_one_of_many: bool) -> Result<()> {
    let broken = remarks.broken_lines.sentence("line", "cannot be read");
    if *rows == release.claims.len() && broken.is_none() {
        return Ok(());
    }
    let (rows, claims) = (count(*rows, "row"), count(release.claims.len(), "claim"));
    let error = Error::new(format!("it has {rows} and the release has {claims}, so they cannot be paired by position"));
    let error =
        error.remedy(broken.unwrap_or_else(|| "Give it one row for each claim, or give its rows ids.".to_owned()));
    Err(if is_one_of_many { error.other_content() } else { error })
}

/// A later claimbench may mean something else by the same keys of a run.
fn check_format(columns: &[&Column]) -> Result<()> {
    let column = |name: &str| columns.iter().find(|column| column.name == name);
    match column("run.claimbench").and(column("run.format")).and_then(|format| format.whole_numbers) {
        Some((_, highest)) if highest > RUN_FORMAT as usize => Err(Error::newer_format(highest as u64, RUN_FORMAT)),
        _ => Ok(()),
    }
}

fn named<'a>(name: &str, columns: &[&'a Column], topic: Topic) -> Result<&'a Column> {
    let exact = columns.iter().find(|column| column.name == name);
    let found = exact.or_else(|| columns.iter().find(|column| column_key(&column.name) == column_key(name)));
    let error =
        || Error::new(format!("it has no column {}", quoted(name))).asking(topic, names(columns)).other_content();
    found.copied().ok_or_else(error)
}

fn id_column<'a>(release: &Release, columns: &[&'a Column], rows: usize) -> Result<&'a Column> {
    // Sorting or filtering a table keeps its index, so positions need not come in order.
    let is_position =
        |column: &Column| column.whole_numbers.is_some_and(|(_, highest)| highest <= rows.max(release.claims.len()));
    let rank = |column: &Column| if let Role::Id { rank } = column.role { Some(rank) } else { None };
    let mut by_name: Vec<&Column> =
        columns.iter().copied().filter(|column| rank(column).is_some() && column.filled > 0).collect();
    by_name.sort_by_key(|column| rank(column));
    let by_content = columns.iter().copied().filter(|column| column.holds_ids() && column.ids > column.answers);
    let (positions, by_content): (Vec<&Column>, Vec<&Column>) = by_content.partition(|column| is_position(column));
    let never_by_position = |choices: &[&Column]| {
        Error::new("no column is named as the id, and rows are not matched by their position unless that is asked for")
            .asking(Topic::IdColumn, names(choices))
    };
    // If the column that is named as the id fails, a row counter beside it must not stand in.
    let fitting = by_name.iter().enumerate().find(|(at, column)| column.ids > 0 && (*at == 0 || !is_position(column)));
    if let Some((_, &column)) = fitting {
        let counts_from_zero = is_position(column) && column.whole_numbers.is_some_and(|(lowest, _)| lowest == 0);
        let is_rival = |other: &&&Column| other.ids > column.ids && (rank(other).is_some() || is_position(column));
        return match by_content.iter().find(is_rival) {
            Some(rival) => {
                let both = names(&[rival, column]);
                Err(Error::new(format!("the ids could be in either of the columns {}", some_of(&both, 2)))
                    .asking(Topic::IdColumn, both))
            }
            None if counts_from_zero && is_weak_id(&column.name) && release.position("0").is_none() => {
                Err(never_by_position(&[column]))
            }
            None => Ok(column),
        };
    }
    let is_numeric = |column: &Column| column.first_values.iter().all(|value| value.parse::<f64>().is_ok());
    // Small numbers match numeric ids by chance, so only the first column is trusted without a name.
    let is_plain = |column: &Column| !is_numeric(column) || by_name.is_empty() && column.name == columns[0].name;
    match (by_content.as_slice(), by_name.first()) {
        ([only], _) if is_plain(only) => Ok(only),
        ([], Some(column)) => {
            let error = ids_on_both_sides(release, &column.first_values).other_content();
            Err(if positions.is_empty() { error } else { error.asking(Topic::IdColumn, names(&positions)) })
        }
        ([], None) if positions.is_empty() => {
            if let Some(empty) = columns.iter().find(|column| rank(column).is_some()) {
                let error = Error::new(format!("nothing was answered: the column {} is empty", quoted(&empty.name)));
                return Err(error.remedy("Give each row its claim's id.").other_content());
            }
            let first = columns.first().map_or(&[][..], |column| &column.first_values);
            let advice =
                if columns.len() == 1 { "Separate id and answer with a comma or tab" } else { "Add one named id" };
            let remedy = format!(
                "Its columns are {}. {advice}, or pair its rows with the claims by position.",
                some_of(names(columns), 12)
            );
            Err(ids_on_both_sides(release, first).remedy(remedy).other_content())
        }
        _ => Err(never_by_position(&[by_content, positions].concat())),
    }
}
