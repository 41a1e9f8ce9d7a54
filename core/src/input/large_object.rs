//! Streams a JSON object that is too large to hold: a wrapper around a list of records, or a map from ids.
//!
//! The file is read twice, since what holds for all records may stand after them.

use std::cell::RefCell;

use serde_json::Value;

use super::Input;
use super::json::{Event, Members, cell_text, read_members};
use super::limits::Held;
use super::records::{Unfolder, WRAPPERS, invalid, numbered};
use crate::{Error, Result};

/// How many of a list's elements are searched for an id.
const SAMPLE_ELEMENTS: usize = 100;

#[derive(Default)]
struct Outline {
    /// Without the lists, except for the two that pandas puts beside `data`.
    members: Members,
    lists: Vec<List>,
    is_map: bool,
    objects: usize,
}

struct List {
    key: String,
    elements: usize,
    has_ids: bool,
}

/// `refusal` stands for any other layout, such as a member for each column.
pub(super) fn read(input: &Input, unfolder: &mut Unfolder, refusal: Error) -> Result<()> {
    let outline = outline(input, unfolder, &refusal)?;
    let list = if outline.is_map { None } else { Some(outline.list_of_records(unfolder).ok_or(refusal)?) };
    let index = outline.list("index").filter(|_| list == Some("data"));
    let columns = outline.list("columns").filter(|_| list == Some("data"));
    unfolder.header = columns.map(|names| names.iter().map(|name| cell_text(name).unwrap_or_default()).collect());
    let nothing = Members::new();
    let owner = if index.or(columns).is_some() { &nothing } else { &outline.members };
    let (current, mut position) = (RefCell::new(String::new()), 0);
    let streams = |key: &str, _: &Members| {
        current.replace(key.to_owned());
        list.is_some()
    };
    read_members(input, &streams, &mut |event| {
        match event {
            Event::Item { raw, place, .. } if list == Some(&current.borrow()) => {
                let value = raw.parse().map_err(|cause| invalid(cause, place))?;
                let key = index.and_then(|index| cell_text(index.get(position)?));
                unfolder.record(key.as_deref(), &value, owner, numbered(position))?;
            }
            Event::Object { members, .. } if list.is_none() => {
                let Some((key, value)) = members.first() else { return Ok(()) };
                unfolder.record(Some(key), value, &nothing, numbered(position))?;
            }
            Event::Broken { cause, place } => return Err(invalid(cause, place)),
            _ => return Ok(()),
        }
        position += 1;
        Ok(())
    })
}

fn outline(input: &Input, unfolder: &Unfolder, refusal: &Error) -> Result<Outline> {
    const MOST_LISTS: usize = 100;
    let (outline, mut held) = (RefCell::new(Outline::default()), Held::default());
    let streams = |key: &str, _: &Members| {
        let mut outline = outline.borrow_mut();
        outline.is_map |= unfolder.expected.is_id(key);
        let streams = !outline.is_map && !["columns", "index"].contains(&key) && outline.lists.len() < MOST_LISTS;
        outline.lists.extend(streams.then(|| List { key: key.to_owned(), elements: 0, has_ids: false }));
        streams
    };
    read_members(input, &streams, &mut |event| {
        let outline = &mut *outline.borrow_mut();
        match event {
            _ if outline.objects > 0 => return Err(refusal.clone()),
            Event::Item { raw, .. } => {
                let list = outline.lists.last_mut().ok_or_else(|| refusal.clone())?;
                list.elements += 1;
                if !list.has_ids && list.elements <= SAMPLE_ELEMENTS {
                    list.has_ids = matches!(raw.parse(), Ok(Value::Object(record)) if unfolder.has_id(&record));
                }
            }
            Event::Object { members, .. } if members.is_empty() => outline.objects += 1,
            Event::Object { members, .. } => {
                outline.is_map |= members.iter().any(|(key, _)| unfolder.expected.is_id(key));
                if !outline.is_map {
                    held.add(&serde_json::to_vec(&members).map_err(Error::new)?)?;
                    outline.members.extend(members);
                }
            }
            Event::Broken { cause, place } => return Err(invalid(cause, place)),
        }
        Ok(())
    })?;
    Ok(outline.into_inner())
}

impl Outline {
    fn list(&self, wanted: &str) -> Option<&Vec<Value>> {
        self.members.iter().find(|(key, _)| key == wanted)?.1.as_array()
    }

    fn list_of_records(&self, unfolder: &Unfolder) -> Option<&str> {
        let is_wrapper = |list: &List| WRAPPERS.contains(&list.key.as_str());
        let is_record = unfolder.has_id(&self.members.iter().cloned().collect());
        let mut fitting = self.lists.iter().filter(|list| list.has_ids || self.lists.len() == 1 && is_wrapper(list));
        let only = fitting.next().filter(|list| fitting.next().is_none() && (!is_record || is_wrapper(list)))?;
        Some(&only.key)
    }
}
