//! Named cells out of anything table-like: delimited text, a workbook, JSONL, or JSON in any pandas orientation.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Map, Value};

use super::archive::{self, Container};
use super::json::{self, Event, Members, Raw, cell_text};
use super::table::{self, Look, column_key, numbered_columns};
use super::text::{Kind, kind_and_encoding_note};
use super::{Input, Place, large_object};
use crate::base::phrases::Examples;
use crate::{Error, Result};

/// The column that holds an object's keys, as in `{"c1": "Fake"}`.
pub const KEY_COLUMN: &str = "(key)";
/// A data frame's unnamed index of whole numbers. It is as likely the row numbers that a filter has left as ids.
pub const INDEX_COLUMN: &str = "(index)";
const VALUE_COLUMN: &str = "(value)";
const MOST_FLATTENED_DEPTH: usize = 4;
/// Each member repeats the name of its object, so a long one is cut.
const MOST_PREFIX_BYTES: usize = 200;

pub type Cells<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

pub struct Record<'a> {
    pub place: Place,
    pub cells: Cells<'a>,
    pub fault: Option<String>,
    /// What the cells were made from, with the lists that they leave out.
    pub json: Option<&'a Value>,
}

impl Record<'_> {
    /// The JSON behind a column such as `result.evidence`, whose lists the cells leave out.
    pub fn json_at(&self, name: &str) -> Option<&Value> {
        let json = self.json?;
        json.get(name).or_else(|| name.split('.').try_fold(json, |owner, key| owner.get(key)))
    }

    /// Empty if the record has no such cell.
    pub fn get(&self, column: &str) -> &str {
        self.cells.iter().find(|(name, _)| name == column).map_or("", |(_, text)| text)
    }
}

/// What the caller knows about the files that it reads.
pub trait Expectations {
    fn look(&self, row: &[String]) -> Look;
    fn names_id(&self, column_key: &str) -> bool;

    fn is_id(&self, _text: &str) -> bool {
        false
    }

    /// The cells of a record whose nesting a tool has fixed. `owner` is what precedes the records' array.
    fn tool_cells(&self, _record: &Value, _owner: &Members) -> Option<Cells<'static>> {
        None
    }
}

#[derive(Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    pub broken_lines: Examples,
}

type Visit<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

pub fn read_records(input: &Input, expected: &dyn Expectations, visit: Visit) -> Result<Remarks> {
    let (is_zip, mut records) = (input.named(|| input.is_zip())?, 0);
    let visit = &mut |record: Record| {
        records += 1;
        if is_zip || input.is_member() || input.account.gzip_bytes.get().is_some() {
            input.named(|| input.account.use_records(records))?;
        }
        visit(record)
    };
    if is_zip {
        let members = input.named(|| archive::members(input))?;
        if archive::container(input, &members) == Container::InspectLog {
            input.named(|| input.use_bytes(archive::total_size(&members)?))?;
            return read_inspect_log(input, &members, expected, visit);
        }
    }
    let (kind, encoding_note) = kind_and_encoding_note(input)?;
    match kind {
        Kind::Empty => Ok(Remarks::default()),
        Kind::Markup => Err(Error::new("it is HTML or XML, not a table")
            .in_file(input.name())
            .remedy("If it was downloaded, fetch the raw file rather than the page that shows it.")
            .other_content()),
        Kind::Json => {
            Ok(Remarks { notes: encoding_note.into_iter().collect(), ..read_json_records(input, expected, visit)? })
        }
        Kind::Table => {
            let table = table::read_table(input, &|row| expected.look(row), &mut |row| {
                let cells = row.columns.iter().zip(row.cells).map(|(name, text)| (name.into(), text.into())).collect();
                visit(Record { place: row.place, cells, fault: row.fault, json: None })
            })?;
            Ok(Remarks { notes: table.notes, ..Remarks::default() })
        }
    }
}

/// An `.eval` log holds a header and a file for each sample. A run that was stopped has only its journal's header.
fn read_inspect_log(log: &Input, members: &[Input], expected: &dyn Expectations, visit: Visit) -> Result<Remarks> {
    let parse = |member: &Input| {
        let parsed = Raw(&member.read_all()?).parse::<Value>();
        parsed.map_err(|cause| Error::new(cause).in_file(member.name()).remedy("Write the log again."))
    };
    let at = |path: &str| members.iter().find(|member| archive::path_within(log, member) == path);
    let header = at("header.json").or(at("_journal/start.json")).map(parse).transpose()?.unwrap_or_default();
    let owner = vec![("eval".to_owned(), header["eval"].clone())];
    let mut unfolder = Unfolder { expected, visit, header: None, is_first: false };
    let paths = || members.iter().map(|member| (archive::path_within(log, member), member));
    let by_path = std::collections::BTreeMap::from_iter(paths());
    // A chunked sample is a folder, where only `sample.json` and `metadata.json` matter. An id may hold slashes too.
    let is_chunk = |path: &str| {
        let shell = |(end, _)| format!("{}/sample.json", &path[..end]);
        path.match_indices('/').map(shell).any(|shell| shell != path && by_path.contains_key(shell.as_str()))
    };
    let samples = paths().filter(|(path, _)| path.starts_with("samples/") && !is_chunk(path));
    for (position, (path, member)) in samples.enumerate() {
        let mut sample = parse(member)?;
        let metadata = path.strip_suffix("/sample.json").map(|folder| format!("{folder}/metadata.json"));
        if let Some((sample, metadata)) = sample.as_object_mut().zip(metadata.and_then(|it| by_path.get(it.as_str()))) {
            sample.insert("metadata".to_owned(), parse(metadata)?);
        }
        unfolder.record(None, &sample, &owner, numbered(position))?;
    }
    Ok(Remarks::default())
}

fn read_json_records(input: &Input, expected: &dyn Expectations, visit: Visit) -> Result<Remarks> {
    let mut remarks = Remarks::default();
    let mut unfolder = Unfolder { expected, visit, header: None, is_first: true };
    // An Inspect log is often too large to hold in memory.
    let streams = |key: &str, before: &Members| key == "samples" && before.iter().any(|(key, _)| key == "eval");
    let read = json::read_json(input, &streams, &mut |event| match event {
        Event::Item { raw, place, owner } => match (raw.parse::<Value>(), place) {
            (Ok(Value::Object(object)), Place::Line(_)) => unfolder.line(object, place),
            (Ok(value), _) => unfolder.record(None, &value, owner, place),
            (Err(cause), Place::Line(_)) => {
                remarks.broken_lines.add(|| format!("{place}, where {cause}"));
                Ok(())
            }
            (Err(cause), _) => Err(invalid(cause, place)),
        },
        Event::Object { was_streamed: true, .. } => Ok(()),
        Event::Object { members, place, .. } => unfolder.object(members, place),
        Event::Broken { cause, place } => Err(invalid(cause, place)),
    });
    match read {
        Err(error) if error.is_too_large_at_once() && unfolder.is_first => {
            large_object::read(input, &mut unfolder, error)?
        }
        other => other?,
    }
    Ok(remarks)
}

pub(super) fn invalid(cause: String, place: Place) -> Error {
    Error::new(cause).at(place).remedy("Mend the JSON there, or write the file again.")
}

pub(super) struct Unfolder<'a> {
    pub expected: &'a dyn Expectations,
    visit: Visit<'a>,
    /// For rows that are arrays.
    pub header: Option<Vec<String>>,
    is_first: bool,
}

impl Unfolder<'_> {
    /// A line is a record, unless it maps ids to answers.
    fn line(&mut self, object: Map<String, Value>, place: Place) -> Result<()> {
        if object.keys().next().is_some_and(|key| self.expected.is_id(key)) && !self.has_id(&object) {
            return object.iter().try_for_each(|(key, value)| self.record(Some(key), value, &Members::new(), place));
        }
        self.record(None, &Value::Object(object), &Members::new(), place)
    }

    pub fn has_id(&self, object: &Map<String, Value>) -> bool {
        object.iter().any(|(key, value)| cell_text(value).is_some() && self.expected.names_id(&column_key(key)))
    }

    fn object(&mut self, members: Members, place: Place) -> Result<()> {
        let get = |wanted: &str| members.iter().find(|(key, _)| key == wanted).map(|(_, value)| value);
        if let (Some(Value::Array(columns)), Some(Value::Array(rows))) = (get("columns"), get("data")) {
            self.header = Some(columns.iter().map(|name| cell_text(name).unwrap_or_default()).collect());
            return self.keyed(get("index"), rows, &Members::new());
        }
        if let (Some(index @ Value::Array(_)), Some(Value::Array(values))) = (get("index"), get("data")) {
            return self.keyed(Some(index), values, &Members::new());
        }
        if get("eval").is_some_and(Value::is_object) && get("samples").is_none_or(Value::is_null) {
            let error = Error::new("this Inspect log holds no samples, so nothing was answered");
            return Err(error.remedy("Run the task again without --no-log-samples.").other_content());
        }
        if members.iter().any(|(key, _)| self.expected.is_id(key)) {
            return self.map(members.iter().map(|(key, value)| (key, value)), &Members::new());
        }
        let whole = Value::Object(members.iter().cloned().collect());
        let is_record = whole.as_object().is_some_and(|object| self.has_id(object));
        if self.expected.tool_cells(&whole, &Members::new()).is_some() {
            return self.record(None, &whole, &Members::new(), place);
        }
        let has_id = |value: &Value| value.as_object().is_some_and(|object| self.has_id(object));
        let holds_records = |(key, rows): &(&String, &Vec<Value>)| {
            let is_alone = members.iter().filter(|(_, value)| value.is_array()).count() == 1;
            rows.iter().any(has_id) || is_alone && WRAPPERS.contains(&key.as_str()) && rows.iter().any(is_column)
        };
        let wrapped: Vec<(&String, &Vec<Value>)> =
            members.iter().filter_map(|(key, value)| Some((key, value.as_array()?))).collect();
        let wrapped: Vec<_> = wrapped.into_iter().filter(holds_records).collect();
        match wrapped.as_slice() {
            [(key, rows)] if !is_record || WRAPPERS.contains(&key.as_str()) => self.keyed(None, rows, &members),
            _ if is_record => self.record(None, &whole, &Members::new(), place),
            [_, _, ..] => Err(Error::new(format!(
                "it holds several lists of records: {}",
                crate::base::phrases::some_of(wrapped.iter().map(|(key, _)| key), 5)
            ))
            .remedy("Save each list as a file of its own.")),
            _ if members.iter().any(|(_, value)| has_id(value))
                || members.iter().all(|(_, value)| !is_column(value)) =>
            {
                self.map(members.iter().map(|(key, value)| (key, value)), &Members::new())
            }
            _ => {
                drop(whole);
                self.columns(&members)
            }
        }
    }

    fn keyed(&mut self, index: Option<&Value>, rows: &[Value], owner: &Members) -> Result<()> {
        rows.iter().enumerate().try_for_each(|(position, row)| {
            let key = index.and_then(|index| cell_text(index.get(position)?));
            self.record(key.as_deref(), row, owner, numbered(position))
        })
    }

    fn map<'v>(&mut self, entries: impl Iterator<Item = (&'v String, &'v Value)>, owner: &Members) -> Result<()> {
        entries
            .enumerate()
            .try_for_each(|(position, (key, value))| self.record(Some(key), value, owner, numbered(position)))
    }

    /// `{"id": {"0": "c1"}, "label": {"0": "Fake"}}`, or the same with arrays.
    fn columns(&mut self, members: &Members) -> Result<()> {
        let mut rows: Vec<(Option<String>, Map<String, Value>)> = Vec::new();
        let mut positions: HashMap<String, usize> = HashMap::new();
        let mut lengths = members.iter().filter_map(|(_, column)| column.as_array().map(Vec::len));
        if lengths.next().is_some_and(|first| lengths.any(|length| length != first)) {
            let error = Error::new("its lists differ in length, so they cannot be the columns of one table");
            return Err(error.remedy("Write one record for each claim.").other_content());
        }
        for (name, column) in members {
            let cells: Vec<(String, &Value)> = match column {
                Value::Object(cells) => cells.iter().map(|(key, value)| (key.clone(), value)).collect(),
                Value::Array(cells) => cells.iter().enumerate().map(|(at, value)| (at.to_string(), value)).collect(),
                _ => continue,
            };
            for (key, value) in cells {
                let position = *positions.entry(key.clone()).or_insert_with(|| {
                    rows.push((column.is_object().then_some(key), Map::new()));
                    rows.len() - 1
                });
                rows[position].1.insert(name.clone(), value.clone());
            }
        }
        rows.into_iter().enumerate().try_for_each(|(position, (key, row))| {
            self.record(key.as_deref(), &Value::Object(row), members, numbered(position))
        })
    }

    pub fn record(&mut self, key: Option<&str>, value: &Value, owner: &Members, place: Place) -> Result<()> {
        let is_first = std::mem::take(&mut self.is_first);
        let (mut cells, mut named) = (Cells::new(), None);
        match value {
            _ if let Some(of_tool) = self.expected.tool_cells(value, owner) => cells = of_tool,
            Value::Object(_) => flatten("", value, 0, &mut cells),
            Value::Array(row) => {
                let texts: Vec<String> = row.iter().map(|cell| cell_text(cell).unwrap_or_default()).collect();
                if is_first && self.header.is_none() && matches!(self.expected.look(&texts), Look::Names(2..)) {
                    self.header = Some(texts);
                    return Ok(());
                }
                let names = self.header.clone().unwrap_or_else(|| numbered_columns(row.len()));
                names.iter().zip(row).for_each(|(name, cell)| flatten(name, cell, 1, &mut cells));
                named =
                    row.iter().any(is_column).then(|| names.into_iter().zip(row.iter().cloned()).collect::<Value>());
            }
            _ => flatten(VALUE_COLUMN, value, 1, &mut cells),
        }
        cells.extend(key.map(|key| (KEY_COLUMN.into(), key.trim().to_owned().into())));
        // A wrapper may say once what holds for all its records.
        for (name, value) in owner.iter().filter(|(name, _)| INHERITED.contains(&name.as_str())) {
            if let Some(text) = cell_text(value).filter(|_| cells.iter().all(|(own, _)| own != name)) {
                cells.push((name.clone().into(), text.into()));
            }
        }
        (self.visit)(Record { place, cells, fault: None, json: named.as_ref().or(Some(value)) })
    }
}

pub(super) const WRAPPERS: [&str; 7] = ["predictions", "results", "answers", "data", "rows", "records", "claims"];
const INHERITED: [&str; 8] = ["model", "provider", "window", "mode", "variant", "seed", "epoch", "repeat"];

pub(super) fn numbered(position: usize) -> Place {
    Place::Record { number: position as u64 + 1, line: 1 }
}

fn is_column(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

/// Nested objects become dotted names. An array counts only when it has one element.
pub fn flatten(name: &str, value: &Value, depth: usize, cells: &mut Cells) {
    match value {
        Value::Object(members) if depth < MOST_FLATTENED_DEPTH => {
            let name = &name[..name.floor_char_boundary(MOST_PREFIX_BYTES)];
            for (key, member) in members {
                let path = if name.is_empty() { key.trim().to_owned() } else { format!("{name}.{key}") };
                flatten(&path, member, depth + 1, cells);
            }
        }
        Value::Array(elements) if elements.len() == 1 && !elements[0].is_object() => {
            flatten(name, &elements[0], depth, cells);
        }
        _ => cells.push((name.to_owned().into(), cell_text(value).unwrap_or_default().into())),
    }
}
