//! Any table of id, claim and label.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::base::dates::{OrderEvidence, parse_date};
use crate::base::phrases::{Examples, count, quoted, some_of};
use crate::input::Place;
use crate::input::records::{Cells, Expectations, KEY_COLUMN, read_records};
use crate::input::spelling::{number, squeezed, undecorated};
use crate::input::table::{Look, column_key};
use crate::model::fields::listed;
use crate::model::release::values_in;
use crate::model::{Claim, Contents, Detail, Gold, Manifest, Protocol, Release, ids};
use crate::protocols::official::{check_size_ahead, unusable};
use crate::{Error, Input, Result};

const MOST_LABELS: usize = 200;
const FEWEST_CLAIMS_TO_JUDGE_LABELS: usize = 10;
/// A column with more values than this is not offered as a slice.
const MOST_SLICE_VALUES: usize = 200;

/// How R, pandas and spreadsheets write an empty cell.
const NO_VALUE: [&str; 8] = ["NA", "<NA>", "#N/A", "nan", "NaN", "NaT", "null", "NULL"];

const SEPARATORS: [char; 3] = [',', ';', '|'];
const LONGEST_NAME: usize = 20;
const ID: &[&str] = &["claimid", "id", "uid", "sampleid", "exampleid"];
const TEXT: &[&str] = &["claim", "claimtext", "text", "statement"];
const LABEL: &[&str] = &["goldlabel", "gold", "groundtruth", "label", "verdict", "class", "target"];
const DATE: &[&str] = &["date", "claimdate"];
const CLUSTER: &[&str] = &["cluster", "clusterid", "eventid"];

struct GoldTable;

impl Expectations for GoldTable {
    fn look(&self, row: &[String]) -> Look {
        let keys: Vec<String> = row.iter().map(|cell| column_key(cell)).collect();
        Look::Names(
            [ID, TEXT, LABEL].iter().filter(|names| keys.iter().any(|key| names.contains(&key.as_str()))).count(),
        )
    }

    fn names_id(&self, column_key: &str) -> bool {
        ID.contains(&column_key)
    }
}

fn is_header(cells: &Cells) -> bool {
    let holds = |names: &[&str]| {
        cells.iter().any(|(_, text)| text.len() <= LONGEST_NAME && names.contains(&column_key(text).as_str()))
    };
    [ID, TEXT, LABEL].into_iter().all(holds)
}

type Row = (Place, BTreeMap<String, String>);

pub fn read_table(file: &Input) -> Result<Contents> {
    let mut table: Vec<Row> = Vec::new();
    let remarks = read_records(file, &GoldTable, &mut |record| {
        if let Some(fault) = record.fault {
            return Err(unusable(fault).at(record.place));
        }
        if is_header(&record.cells) {
            let error = Error::new("it is a second header, with other columns than the first");
            return Err(error.at(record.place).remedy("Put all rows under one header."));
        }
        file.named(|| {
            check_size_ahead(table.len(), |report| read_records(file, &GoldTable, &mut |_| report()).map(drop))
        })?;
        let cells = record.cells.into_iter().map(|(name, text)| {
            let list = record.json.filter(|_| text.is_empty()).and_then(|json| list_at(json, &name));
            (name.into_owned(), list.unwrap_or(text.into_owned()))
        });
        table.push((record.place, cells.collect()));
        Ok(())
    })?;
    if let Some(broken) = remarks.broken_lines.sentence("line", "cannot be read") {
        return Err(unusable(broken).in_file(file.name()));
    }
    let mut manifest = Manifest::imported(file.stem(), Protocol::Labels, None, "a table of labels");
    manifest.notices = remarks.notes;
    file.named(|| from_rows(manifest, &table))
}

/// A record's cells leave out its lists. A list of plain values is a field with several values, kept as its JSON.
fn list_at(record: &Value, name: &str) -> Option<String> {
    let column = column_key(name);
    let has_one_value = [ID, TEXT, LABEL, DATE, CLUSTER].iter().any(|names| names.contains(&column.as_str()));
    let list = record.get(name).or_else(|| name.split('.').try_fold(record, |owner, key| owner.get(key)))?;
    let values = listed(&list.as_array().filter(|_| !has_one_value).map(|_| list.to_string())?)?;
    (!values.is_empty()).then(|| Value::from(values).to_string())
}

fn from_rows(mut manifest: Manifest, table: &[Row]) -> Result<Contents> {
    if table.is_empty() {
        return Err(Error::new("it holds no claims").remedy("Check that it was saved or downloaded whole."));
    }
    let names: BTreeSet<&str> = table.iter().flat_map(|(_, cells)| cells.keys()).map(String::as_str).collect();
    let matching = |keys: &[&str]| -> Vec<&str> {
        keys.iter().flat_map(|key| names.iter().copied().filter(move |name| column_key(name) == *key)).collect()
    };
    let find = |keys| matching(keys).first().copied();
    let id_column = find(ID).or(names.get(KEY_COLUMN).copied());
    let (Some(id_column), Some(text_column), Some(label_column)) = (id_column, find(TEXT), find(LABEL)) else {
        return Err(Error::new(format!(
            "it is not a release that claimbench knows; its columns are {}",
            some_of(&names, 12)
        ))
        .remedy("A table needs the columns id, claim and label. The release comes first, then the predictions.")
        .other_content());
    };
    if matching(LABEL).len() > 1 {
        manifest.notices.push(format!(
            "The gold is the column {}, of {}.",
            quoted(label_column),
            some_of(matching(LABEL), 5)
        ));
    }
    let (date_column, cluster_column) = (find(DATE), find(CLUSTER));
    let values = |name| table.iter().filter_map(move |row| cell(row, Some(name)));
    let (labels, positions) = label_list(values(label_column), label_column)?;
    let mut order = OrderEvidence::default();
    date_column.into_iter().flat_map(values).for_each(|text| order.observe(text));
    let taken = [Some(id_column), Some(text_column), Some(label_column), date_column, cluster_column];
    let is_slice = |name: &&str| {
        let written: BTreeSet<&str> = table.iter().filter_map(|row| cell(row, Some(name))).collect();
        let mut distinct = BTreeSet::new();
        let is_short = written
            .into_iter()
            .flat_map(values_in)
            .all(|value| !distinct.insert(value) || distinct.len() <= MOST_SLICE_VALUES);
        !taken.contains(&Some(name)) && is_short && distinct.len() < table.len()
    };
    let slice_columns: Vec<&str> = names.iter().copied().filter(is_slice).collect();
    manifest.notices.extend(slice_columns.iter().filter_map(|&name| lookalikes(name, values(name))));
    manifest.notices.extend(slice_columns.iter().filter_map(|&name| joined_values(name, values(name))));

    let (mut rows, mut unlabelled) = (Vec::new(), Examples::default());
    for row @ (place, _) in table {
        let id = cell(row, Some(id_column)).ok_or_else(|| unusable("the row has no id").at(place))?;
        if id.contains(['E', 'e']) && id.contains('+') && number(id).is_some_and(|id| id >= 1e11) {
            let error = Error::new(format!("the id {} was rounded, as spreadsheets do with long numbers", quoted(id)));
            return Err(error.at(place).remedy("Save the table again from its source, with the ids as text."));
        }
        let label = cell(row, Some(label_column)).map(ids::normalise);
        let Some(&label) = label.and_then(|label| positions.get(&label_key(label))) else {
            unlabelled.add(|| format!("{} ({place})", quoted(id)));
            continue;
        };
        let date = cell(row, date_column).map(|text| {
            parse_date(text, order.order()).map_err(|_| {
                let error = Error::new(format!(
                    "the date {} is unreadable, or could have its day, month and year in another order",
                    quoted(text)
                ));
                error.at(place).remedy("Write dates as 2024-12-31.")
            })
        });
        let fields =
            slice_columns.iter().filter_map(|name| Some((name.to_lowercase(), cell(row, Some(name))?.to_owned())));
        let claim = Claim {
            id: ids::normalise(id).to_owned(),
            cluster: cell(row, cluster_column).map(|cluster| ids::normalise(cluster).to_owned()),
            date: date.transpose()?,
            fields: fields.collect(),
            gold: Gold::Label(label),
        };
        rows.push((
            claim,
            Detail { text: cell(row, Some(text_column)).unwrap_or_default().to_owned(), ..Detail::default() },
        ));
    }
    manifest.notices.extend(unlabelled.sentence("claim", "without a label left out"));
    let (claims, details) = rows.into_iter().unzip();
    let mut contents = Contents::in_file_order(manifest, labels, claims, details)?;
    let notices = [lone_labels(&contents.release), minus_one(&contents.release)];
    contents.manifest_mut().notices.extend(notices.into_iter().flatten());
    Ok(contents)
}

fn cell<'a>((_, cells): &'a Row, column: Option<&str>) -> Option<&'a str> {
    cells.get(column?).map(String::as_str).filter(|text| !text.is_empty() && !NO_VALUE.contains(text))
}

/// Spellings that would be one answer are one class: `TRUE` and `True.`, or `1` and `1.0`.
fn label_key(label: &str) -> String {
    let bare = undecorated(label);
    match (number(bare), squeezed(bare)) {
        (Some(value), _) => value.to_string(),
        // A rating such as `***` is all decoration.
        (None, word) if word.is_empty() => label.to_owned(),
        (None, word) => word,
    }
}

/// Values are kept as they are written, so a slip of the keyboard splits a slice.
fn lookalikes<'a>(column: &str, values: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut by_word: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    // A sentence may be a claim's text, and a withdrawal cannot take it out of the manifest.
    for value in BTreeSet::from_iter(values.filter(|value| value.chars().count() <= LONGEST_NAME)) {
        by_word.entry(squeezed(value.trim_end_matches('.'))).or_default().insert(value);
    }
    let alike = Vec::from_iter(by_word.into_values().filter(|spellings| spellings.len() > 1).flatten());
    (!alike.is_empty()).then(|| {
        format!(
            "In the column {}, these are separate slices: {}. Check the spelling.",
            quoted(column),
            some_of(alike, 6)
        )
    })
}

/// A comma may as well be part of one value, so only a list in brackets is taken apart.
fn joined_values<'a>(column: &str, values: impl Iterator<Item = &'a str>) -> Option<String> {
    let values = BTreeSet::from_iter(values.filter(|value| value.chars().count() <= 3 * LONGEST_NAME));
    let is_joined =
        |value: &&&str| value.contains(SEPARATORS) && value.split(SEPARATORS).all(|part| values.contains(part.trim()));
    let joined = values.iter().find(is_joined)?;
    let list = Value::from_iter(joined.split(SEPARATORS).map(str::trim));
    Some(format!(
        "In the column {}, {} is one value. To count a claim in several slices, write a list such as {list}.",
        quoted(column),
        quoted(joined)
    ))
}

/// Hugging Face's data sets give -1 to a row without a label, but it can also be a class.
fn minus_one(release: &Release) -> Option<String> {
    let (_, &claims) = release.manifest.counts.classes.iter().find(|(label, _)| number(label) == Some(-1.0))?;
    Some(format!(
        "The label -1 counts as a class, with {}. If it marks rows that have no label, empty their label or remove them, and they are left out.",
        count(claims, "claim")
    ))
}

/// A misspelt label is a class of its own, which lowers every run's macro-F1.
fn lone_labels(release: &Release) -> Option<String> {
    let counts = &release.manifest.counts;
    let lone: Vec<&String> =
        counts.classes.iter().filter(|&(_, &claims)| claims == 1).map(|(label, _)| label).collect();
    (!lone.is_empty() && counts.claims >= FEWEST_CLAIMS_TO_JUDGE_LABELS).then(|| {
        format!("Macro-F1 counts every label, also those of a single claim: {}. Check the spelling.", some_of(lone, 5))
    })
}

fn label_list<'a>(
    written: impl Iterator<Item = &'a str>,
    column: &str,
) -> Result<(Vec<String>, BTreeMap<String, u16>)> {
    let mut spellings: BTreeMap<String, &str> = BTreeMap::new();
    for label in written.map(ids::normalise) {
        let spelling = spellings.entry(label_key(label)).or_insert(label);
        *spelling = std::cmp::min_by_key(label, spelling, |text| (text.len(), *text));
    }
    if spellings.len() > MOST_LABELS {
        let error =
            Error::new(format!("the column {} has more than {MOST_LABELS} labels, which is the limit", quoted(column)));
        return Err(error.remedy("It should hold each claim's class, from a short list."));
    }
    let labels = spellings.values().map(|&label| label.to_owned()).collect();
    Ok((labels, spellings.into_keys().zip(0..).collect()))
}
