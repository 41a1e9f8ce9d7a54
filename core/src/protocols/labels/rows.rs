//! The rows of a table of gold, held compactly until their columns are chosen.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::columns::{CLUSTER, DATE, ID, LABEL, TEXT};
use super::fever;
use super::layouts::Layout;
use crate::input::Place;
use crate::input::nested::nested;
use crate::input::records::Record;
use crate::input::table::column_key;
use crate::model::fields::list_text;
use crate::model::{Detail, QuestionAnswers};

/// How R, pandas and spreadsheets write an empty cell.
const NO_VALUE: [&str; 8] = ["NA", "<NA>", "#N/A", "nan", "NaN", "NaT", "null", "NULL"];

pub struct Row {
    pub place: Place,
    /// Each name's position. Rows with the same columns share it.
    pub columns: Rc<BTreeMap<String, usize>>,
    /// The cells end to end, and where each ends.
    text: Box<str>,
    ends: Box<[usize]>,
    /// The gold's evidence.
    pub detail: Option<Box<Detail>>,
}

impl Row {
    pub fn new(record: &Record, layout: Option<&Layout>, previous: Option<&Self>) -> Self {
        let sentences = layout.and_then(|layout| {
            let name = layout.sentences.as_ref()?;
            Some(fever::groups(&record.json_at(name).cloned().or_else(|| nested(record.get(name)))?))
        });
        let (questions, sentences) =
            (record.json.map(QuestionAnswers::all_of).unwrap_or_default(), sentences.unwrap_or_default());
        let has_evidence = !questions.is_empty() || !sentences.is_empty();
        let detail = has_evidence.then(|| Box::new(Detail { questions, sentences, ..Detail::default() }));
        let names = record.cells.iter().enumerate().map(|(position, (name, _))| {
            (layout.and_then(|layout| layout.header.get(position)).map_or(&**name, String::as_str), position)
        });
        let shared = previous.map(|row| &row.columns).filter(|columns| {
            columns.len() == record.cells.len() && names.clone().all(|(name, at)| columns.get(name) == Some(&at))
        });
        let columns =
            shared.cloned().unwrap_or_else(|| Rc::new(names.clone().map(|(name, at)| (name.to_owned(), at)).collect()));
        let mut text = String::new();
        let ends = names.map(|(name, at)| {
            text += &with_list(record, layout, name, &record.cells[at].1);
            text.len()
        });
        let ends = ends.collect();
        Self { place: record.place, columns, text: text.as_str().into(), ends, detail }
    }
}

/// A record's cells leave out its lists.
fn with_list<'a>(record: &Record, layout: Option<&Layout>, name: &str, text: &'a str) -> Cow<'a, str> {
    let has_one_value =
        || [ID, TEXT, LABEL, DATE, CLUSTER].iter().any(|names| names.contains(&column_key(name).as_str()));
    let list = match layout.is_some_and(|layout| layout.lists.iter().any(|own| own == name)) {
        true => list_text(&Value::from_iter(text.split(','))),
        false if text.is_empty() => record.json_at(name).filter(|_| !has_one_value()).and_then(list_text),
        false => None,
    };
    list.map_or(text.into(), Cow::Owned)
}

pub fn cell<'a>(Row { columns, text, ends, .. }: &'a Row, column: Option<&str>) -> Option<&'a str> {
    let at = *columns.get(column?)?;
    let start = at.checked_sub(1).map_or(0, |before| ends[before]);
    Some(&text[start..ends[at]]).filter(|text| !text.is_empty() && !NO_VALUE.contains(text))
}
