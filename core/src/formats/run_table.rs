//! A table that gives runs their display names, groups and cutoffs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::dates::{OrderEvidence, parse_date};
use crate::base::phrases::{quoted, some_of};
use crate::input::records::{Expectations, INDEX_COLUMN, KEY_COLUMN, Record, read_records};
use crate::input::stem;
use crate::input::table::{Look, column_key};
use crate::{Error, Input, Result, Run};

/// The names of the columns for the run, its display name, its group and its cutoff.
const COLUMNS: [&[&str]; 4] = [
    &["run", "runname", "file", "filename", "path", "id", "system", "model"],
    &["displayname", "display", "label", "name"],
    &["group", "family"],
    &["cutoff", "knowledgecutoff", "cutoffdate"],
];
const FORM: &str = "Give it the columns run, name, group and cutoff. All but the first may be left out.";

/// One row. An empty text says nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunFacts {
    /// The name of a run, of a run without its seed, or of the file that holds it.
    pub run: String,
    pub name: String,
    pub group: String,
    pub cutoff: String,
}

impl RunFacts {
    /// The row that gives a run what it has.
    pub fn of(run: &Run) -> Self {
        let [name, group] = [&run.display_name, &run.group].map(|text| text.clone().unwrap_or_default());
        Self { run: run.name.clone(), name, group, cutoff: run.cutoff.map(|day| day.to_string()).unwrap_or_default() }
    }
}

struct RunTable;

impl Expectations for RunTable {
    fn look(&self, row: &[String]) -> Look {
        Look::Names(row.iter().filter(|cell| COLUMNS.concat().contains(&column_key(cell).as_str())).count())
    }

    fn names_id(&self, column_key: &str) -> bool {
        COLUMNS[0].contains(&column_key)
    }
}

/// The rows, and what was not read.
pub fn read(file: &Input) -> Result<(Vec<RunFacts>, Vec<String>)> {
    let (mut rows, mut unread, mut order) = (Vec::new(), BTreeSet::new(), OrderEvidence::default());
    let remarks = read_records(file, &RunTable, &mut |record| {
        if let Some(fault) = &record.fault {
            return Err(Error::new(fault).at(record.place).remedy("Put a name that holds a comma in quotation marks."));
        }
        let columns = columns(&record);
        let [run, name, group, cutoff] = columns.map(|column| {
            let text = column.map_or("", |column| record.get(column));
            if ["NA", "nan", "NaN", "NaT", "null", "#N/A"].contains(&text) { "" } else { text }.to_owned()
        });
        if run.is_empty() {
            return Err(Error::new("the row names no run").at(record.place).remedy(FORM));
        }
        let others = record.cells.iter().filter(|(name, text)| !text.is_empty() && !columns.contains(&Some(name)));
        unread.extend(
            others
                .map(|(name, _)| name.to_string())
                .filter(|name| ![KEY_COLUMN, INDEX_COLUMN].contains(&name.as_str())),
        );
        order.observe(&cutoff);
        rows.push((record.place, RunFacts { run, name, group, cutoff }));
        Ok(())
    })?;
    file.named(|| {
        if let Some(broken) = remarks.broken_lines.sentence("line", "cannot be read") {
            return Err(Error::new(broken).remedy("Mend the JSON there."));
        }
        let mut table: Vec<RunFacts> = Vec::new();
        for (place, mut row) in rows {
            if !row.cutoff.is_empty() {
                let unreadable = |_| {
                    let cause = format!("the cutoff {} is no day, or could be read in two ways", quoted(&row.cutoff));
                    Error::new(cause).at(place).remedy("Write it as 2024-06-30.")
                };
                row.cutoff = parse_date(&row.cutoff, order.order()).map_err(unreadable)?.to_string();
            }
            if table.iter().any(|earlier| earlier.run == row.run && *earlier != row) {
                let error = Error::new(format!("the run {} has an earlier row that says otherwise", quoted(&row.run)));
                return Err(error.at(place).remedy("Keep one of the two."));
            }
            table.push(row);
        }
        if table.is_empty() {
            return Err(Error::new("it lists no run").remedy(FORM));
        }
        let unread = (!unread.is_empty())
            .then(|| format!("{}: these columns were not read: {}.", file.file_name(), some_of(unread, 8)));
        Ok((table, remarks.notes.into_iter().chain(unread).collect()))
    })
}

/// In the order of [`COLUMNS`].
fn columns<'a>(record: &'a Record) -> [Option<&'a str>; 4] {
    let names = || record.cells.iter().map(|(name, _)| name.as_ref());
    let find = |keys: &[&str]| keys.iter().find_map(|key| names().find(|name| column_key(name) == *key));
    let [run, name, group, cutoff] = COLUMNS.map(find);
    // Where nothing else names the run, `name` does.
    let run = run.or(names().find(|&name| name == KEY_COLUMN)).or(find(&["name"]));
    [run, name.filter(|_| name != run), group, cutoff]
}

/// What the runs of one file or folder are called without their seeds, each with the names of its runs.
pub fn systems_in(runs: &[Run]) -> Vec<(String, Vec<String>)> {
    let mut systems: Vec<(String, Vec<String>)> = Vec::new();
    for run in runs {
        let system = run.system_name();
        match systems.iter_mut().find(|(name, _)| *name == system) {
            Some((_, names)) => names.push(run.name.clone()),
            None => systems.push((system, vec![run.name.clone()])),
        }
    }
    systems
}

/// Gives the runs of the file or folder called `source` what the table says of them. A row for a run beats one for its
/// system, and that one for its source. Returns the rows that fit.
pub fn apply<'a>(table: &'a [RunFacts], source: &str, runs: &mut [Run]) -> Result<Vec<&'a RunFacts>> {
    let (has_several, mut used) = (systems_in(runs).len() > 1, Vec::new());
    for run in runs {
        let system = run.system_name();
        let named = |name: &str| table.iter().find(|row| row.run == name);
        let is_file = |row: &&RunFacts| {
            let path = row.run.replace('\\', "/");
            let parts = Vec::from_iter(path.trim_end_matches('/').split('/'));
            let ends = (0..parts.len()).map(|first| parts[first..].join("/"));
            ends.into_iter().any(|end| end == source || stem(&end) == source)
        };
        let of_file = Vec::from_iter(table.iter().filter(is_file));
        if named(source).is_none() && of_file.iter().any(|row| *row != of_file[0]) {
            let cause = format!(
                "the rows {} of the table of runs all fit {}",
                some_of(of_file.iter().map(|row| &row.run), 4),
                quoted(source)
            );
            return Err(Error::new(cause).remedy("Give the run a name of its own, and use that in the table."));
        }
        let rows = [
            (named(source).or(of_file.first().copied()), has_several),
            (named(&system), false),
            (named(&run.name), false),
        ];
        for (row, is_shared) in rows.into_iter().filter_map(|(row, is_shared)| Some((row?, is_shared))) {
            // One name for several models would make them repeats.
            let model = system.strip_prefix(source).unwrap_or(&system).trim_start_matches('/');
            if !row.name.is_empty() {
                run.set_display_name(&if is_shared { format!("{}/{model}", row.name) } else { row.name.clone() });
            }
            if !row.group.is_empty() {
                run.set_group(&row.group);
            }
            if !row.cutoff.is_empty() {
                run.set_cutoff(&row.cutoff)?;
            }
            used.push(row);
        }
    }
    Ok(used)
}

/// About the rows that fit no run.
pub fn unused(table: &[RunFacts], used: &[&RunFacts], runs: &[String]) -> Option<String> {
    let unused = Vec::from_iter(table.iter().filter(|row| !used.contains(row)).map(|row| &row.run));
    (!unused.is_empty()).then(|| {
        format!("The table of runs has rows for no run: {}. The runs are {}.", some_of(unused, 8), some_of(runs, 20))
    })
}
