//! Any table of claims and labels.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::columns::{self, Chosen, GoldColumns, ID, LABEL, TEXT};
use super::layouts::{self, Layout};
use super::rows::{Row, cell};
use crate::base::dates::{OrderEvidence, parse_date};
use crate::base::phrases::{Examples, count, quoted, some_of};
use crate::input::records::{Cells, Expectations, Record, read_records};
use crate::input::spelling::{number, squeezed, undecorated};
use crate::input::table::{Look, column_key, numbered_columns};
use crate::model::fields::{Shared, listed};
use crate::model::release::values_in;
use crate::model::{Claim, Contents, Detail, Gold, Identity, Manifest, Protocol, Release, ids};
use crate::protocols::official::{Wanted, check_size_ahead, unusable};
use crate::{Error, Input, Result, Topic};

const MOST_LABELS: usize = 200;
const FEWEST_CLAIMS_TO_JUDGE_LABELS: usize = 10;
/// A column with more values than this is not offered as a slice.
const MOST_SLICE_VALUES: usize = 200;

const SEPARATORS: [char; 3] = [',', ';', '|'];
const LONGEST_NAME: usize = 20;

struct GoldTable<'a>(&'a GoldColumns);

impl Expectations for GoldTable<'_> {
    fn look(&self, row: &[String]) -> Look {
        if layouts::with_row(row).is_some() {
            return Look::Data;
        }
        let keys: Vec<String> = row.iter().map(|cell| column_key(cell)).collect();
        let has = |given: &Option<String>, usual: &[&str]| match given {
            Some(name) => keys.contains(&column_key(name)),
            None => keys.iter().any(|key| usual.contains(&key.as_str())),
        };
        let GoldColumns { id, claim, label, .. } = self.0;
        Look::Names([has(id, ID), has(claim, TEXT), has(label, LABEL)].into_iter().filter(|&has| has).count())
    }

    fn names_id(&self, key: &str) -> bool {
        ID.contains(&key) || self.0.id.as_ref().is_some_and(|name| column_key(name) == key)
    }
}

fn is_header(cells: &Cells) -> bool {
    let holds = |names: &[&str]| {
        cells.iter().any(|(_, text)| text.len() <= LONGEST_NAME && names.contains(&column_key(text).as_str()))
    };
    [ID, TEXT, LABEL].into_iter().all(holds)
}

fn layout_of(record: &Record) -> Option<&'static Layout> {
    let (names, texts): (Vec<&str>, Vec<&str>) = record.cells.iter().map(|(name, text)| (&**name, &**text)).unzip();
    let has_no_header = names.iter().copied().eq(numbered_columns(names.len()));
    if has_no_header { layouts::with_row(&texts) } else { layouts::with_columns(&names) }
}

/// The names of the first row's columns, and whether they are a known benchmark's. Nothing if it is no table.
pub fn first_row(file: &Input) -> Option<(Vec<String>, bool)> {
    let mut first = None;
    // The error only stops the reading.
    let _ = read_records(file, &GoldTable(&GoldColumns::default()), &mut |record| {
        let layout = layout_of(&record);
        let header = layout.map(|layout| layout.header.clone()).filter(|header| !header.is_empty());
        first = Some((
            header.unwrap_or_else(|| record.cells.iter().map(|(name, _)| name.to_string()).collect()),
            layout.is_some(),
        ));
        Err(Error::new("enough was seen"))
    });
    first
}

pub fn read_table(file: &Input, given: &GoldColumns, wanted: Wanted) -> Result<Contents> {
    let (mut table, mut layout, expected) = (Vec::new(), None, GoldTable(given));
    let remarks = read_records(file, &expected, &mut |record| {
        if let Some(fault) = &record.fault {
            return Err(unusable(fault).at(record.place));
        }
        if is_header(&record.cells) {
            let error = Error::new("it is a second header, with other columns than the first");
            return Err(error.at(record.place).remedy("Put all rows under one header."));
        }
        file.named(|| {
            check_size_ahead(table.len(), |report| read_records(file, &expected, &mut |_| report()).map(drop))
        })?;
        let layout = *layout.get_or_insert_with(|| layout_of(&record));
        table.push(Row::new(&record, layout, table.last()));
        Ok(())
    })?;
    if let Some(broken) = remarks.broken_lines.sentence("line", "cannot be read") {
        return Err(unusable(broken).in_file(file.name()));
    }
    let (name, form) = match layout.flatten() {
        Some(Layout { name, .. }) => (format!("{}-{}", name.to_lowercase(), file.stem()), format!("{name} layout")),
        None => (file.stem().to_owned(), "a table of labels".to_owned()),
    };
    let mut manifest = Manifest::imported(&name, Protocol::Labels, None, &form);
    manifest.notices = remarks.notes;
    file.named(|| from_rows(manifest, table, given, layout.flatten().unwrap_or(&Layout::default()), wanted))
}

fn from_rows(
    mut manifest: Manifest,
    rows: Vec<Row>,
    given: &GoldColumns,
    layout: &Layout,
    wanted: Wanted,
) -> Result<Contents> {
    let table = &rows[..];
    if table.is_empty() {
        return Err(Error::new("it holds no claims").remedy("Check that it was saved or downloaded whole."));
    }
    let kinds = table.chunk_by(|one, other| Rc::ptr_eq(&one.columns, &other.columns));
    let names: BTreeSet<&str> = kinds.flat_map(|alike| alike[0].columns.keys()).map(String::as_str).collect();
    let Chosen {
        id: id_column,
        text: text_column,
        label: label_column,
        date: date_column,
        cluster: cluster_column,
        reference,
        notice,
    } = columns::choose(&Vec::from_iter(names.iter().copied()), given, layout)?;
    manifest.notices.extend(notice);
    // Some files are published with their ids blanked.
    let is_blanked = |name: &&str| {
        !layout.name.is_empty()
            && table.len() > 1
            && table.iter().all(|row| cell(row, Some(name)) == cell(&table[0], Some(name)))
    };
    let taken =
        [id_column, Some(text_column), Some(label_column), date_column, cluster_column, layout.sentences.as_deref()];
    let id_column = id_column.filter(|name| !is_blanked(name));
    if id_column.is_none() {
        let others = names.iter().copied().filter(|name| layout.name.is_empty() && !taken.contains(&Some(name)));
        check_no_rival_ids(table, others)?;
        manifest.notices.push(ids::NUMBERED.to_owned());
    }
    let values = |name| table.iter().filter_map(move |row| cell(row, Some(name)));
    let (labels, positions) = label_list(values(label_column), label_column, &layout.labels)?;
    let mut order = OrderEvidence::default();
    date_column.into_iter().flat_map(values).for_each(|text| order.observe(text));
    let is_slice = |name: &&str| {
        if taken.contains(&Some(name)) || layout.hidden.iter().any(|own| own == name) {
            return false;
        }
        let written: BTreeSet<&str> = table.iter().filter_map(|row| cell(row, Some(name))).collect();
        let mut distinct = BTreeSet::new();
        let is_list = written.iter().any(|text| listed(text).is_some());
        let is_short = written
            .into_iter()
            .flat_map(values_in)
            .all(|value| !distinct.insert(value) || distinct.len() <= MOST_SLICE_VALUES);
        is_short && (is_list || distinct.len() < table.len())
    };
    let slice_columns: Vec<&str> = names.iter().copied().filter(is_slice).collect();
    manifest.notices.extend(slice_columns.iter().filter_map(|&name| lookalikes(name, values(name))));
    manifest.notices.extend(slice_columns.iter().filter_map(|&name| joined_values(name, values(name))));

    let (mut claims, mut unlabelled) = (Vec::with_capacity(table.len()), Examples::default());
    let (mut details, mut identities, mut shared) = (Vec::new(), Vec::new(), Shared::default());
    let field_names = Vec::from_iter(slice_columns.iter().map(|&name| (name.to_lowercase(), name)));
    for (position, row @ Row { place, .. }) in table.iter().enumerate() {
        let position = position.to_string();
        let id = if id_column.is_some() { cell(row, id_column) } else { Some(position.as_str()) };
        let id = id.ok_or_else(|| unusable("the row has no id").at(place))?;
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
        let mut fields = BTreeMap::new();
        fields.extend(field_names.iter().filter_map(|(field, name)| Some((field.as_str(), cell(row, Some(name))?))));
        let by_number = || {
            cell(row, layout.cluster_number.as_deref())?.rsplit(|c: char| !c.is_ascii_digit()).find(|it| !it.is_empty())
        };
        let cluster =
            if cluster_column.is_some() { cell(row, cluster_column).map(ids::normalise) } else { by_number() };
        let claim = Claim {
            id: ids::normalise(id).to_owned(),
            cluster: cluster.map(str::to_owned),
            date: date.transpose()?,
            fields: shared.fields(&Vec::from_iter(fields)),
            gold: Gold::Label(label),
        };
        let text = cell(row, Some(text_column)).unwrap_or_default().to_owned();
        let justifications =
            cell(row, reference).map(|text| ("label".to_owned(), text.to_owned())).into_iter().collect();
        let detail = Detail { text, justifications, ..row.detail.as_deref().cloned().unwrap_or_default() };
        claims.push(claim);
        match wanted {
            Wanted::Gold => identities.push(Identity::of(&detail)),
            _ => details.push(detail),
        }
    }
    manifest.notices.extend(unlabelled.sentence("claim", "without a label left out"));
    drop(rows);
    let mut contents = match wanted {
        Wanted::Gold => {
            let release = Release::in_file_order(manifest, labels, claims, &mut identities)?;
            Contents { release: Release { identities, ..release }, details }
        }
        _ => Contents::in_file_order(manifest, labels, claims, details)?,
    };
    let notices = [lone_labels(&contents.release), minus_one(&contents.release)];
    contents.manifest_mut().notices.extend(notices.into_iter().flatten());
    Ok(contents)
}

/// A run that gave such a column's numbers as its ids would be joined to the wrong rows, with no sign of it.
fn check_no_rival_ids<'a>(table: &[Row], mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let is_rival = |name: &&str| {
        let numbers = table.iter().map(|row| ids::normalise(cell(row, Some(name))?).parse::<usize>().ok());
        numbers.collect::<Option<Vec<_>>>().is_some_and(|numbers| {
            let distinct = BTreeSet::from_iter(numbers.iter().copied());
            distinct.len() == table.len()
                && 2 * distinct.range(..=table.len()).count() > table.len()
                && !numbers.into_iter().eq(0..table.len())
        })
    };
    names.find(is_rival).map_or(Ok(()), |name| {
        let cause = format!(
            "it has no column named id, and the numbers under {} could be mistaken for its rows'",
            quoted(name)
        );
        Err(Error::new(cause).remedy("Say which column holds the ids, or add one.").asking(Topic::GoldId, [name]))
    })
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
    known: &[String],
) -> Result<(Vec<String>, BTreeMap<String, u16>)> {
    let mut spellings: BTreeMap<String, &str> = BTreeMap::new();
    let mut distinct = BTreeSet::new();
    distinct.extend(written.map(ids::normalise));
    for label in distinct {
        let spelling = spellings.entry(label_key(label)).or_insert(label);
        *spelling = std::cmp::min_by_key(label, spelling, |text| (text.len(), *text));
    }
    if spellings.len() > MOST_LABELS {
        let error =
            Error::new(format!("the column {} has more than {MOST_LABELS} labels, which is the limit", quoted(column)));
        return Err(error.remedy("It should hold each claim's class, from a short list."));
    }
    // A benchmark's macro-F1 is over all its labels, whether or not this file has each.
    let keys = BTreeMap::from_iter(known.iter().map(|label| label_key(label)).zip(0..));
    if spellings.keys().all(|key| keys.contains_key(key)) && !known.is_empty() {
        return Ok((known.to_vec(), keys));
    }
    let labels = spellings.values().map(|&label| label.to_owned()).collect();
    Ok((labels, spellings.into_keys().zip(0..).collect()))
}
