//! The evidence that a row lists, and whether any of it could have given the answer away.

use std::collections::HashSet;

use chrono::NaiveDate;
use serde_json::{Map, Value};

use crate::base::dates::parse_date;
use crate::base::fact_checkers::{FactCheckers, is_same_page};
use crate::input::json::cell_text;
use crate::input::nested::nested;
use crate::input::records::Record;
use crate::input::table::column_key;
use crate::model::Exposure;

/// Not the VeriTaS runner's `linked_urls`, which the model saw only as links, nor what was `blocked` or `withheld`.
const LISTS: [&str; 14] = [
    "evidence",
    "evidences",
    "evidence_url",
    "evidence_urls",
    "sources",
    "source_urls",
    "citations",
    "cited_urls",
    "urls",
    "search_results",
    "encountered_urls",
    "retrieved_urls",
    "quoted_urls",
    "pred_evidence",
];
/// They stand in the order of a list of URLs.
const DATE_LISTS: [&str; 2] = ["evidence_date", "evidence_dates"];
pub const HOLDERS: [&str; 5] = ["result", "response", "output", "prediction", "metadata"];
const URL_KEYS: [&str; 7] = ["url", "sourceurl", "link", "href", "uri", "cachedsourceurl", "source"];
const DATE_KEYS: [&str; 8] = [
    "date",
    "published",
    "pubdate",
    "publisheddate",
    "publishedat",
    "publisheddatetime",
    "publicationdate",
    "datepublished",
];
/// A page holds what was known when it was last changed.
const CHANGE_KEYS: [&str; 7] =
    ["updated", "updatedat", "lastupdated", "modified", "modifiedat", "lastmodified", "datemodified"];

#[derive(Default)]
pub struct Item {
    url: Option<String>,
    date: Option<NaiveDate>,
}

/// Nothing if the row has no list of evidence, which is not the same as an empty one.
pub fn listed(record: &Record) -> Option<Vec<Item>> {
    let (mut items, mut dates) = (None::<Vec<Item>>, Vec::new());
    let mut visit = |name: &str, value: &Value| {
        if is_among(&DATE_LISTS, name) {
            dates.extend(days(value));
        } else if is_among(&LISTS, name) && !value.is_null() && value != "" {
            add(value, items.get_or_insert_default());
        }
    };
    if let Some(row) = record.json.and_then(Value::as_object) {
        let holders = HOLDERS.iter().filter_map(|key| row.get(*key)?.as_object());
        holders.flatten().chain(row).for_each(|(name, value)| visit(name, value));
    } else {
        for (name, text) in &record.cells {
            let name =
                name.split_once('.').filter(|(start, _)| HOLDERS.contains(start)).map_or(&**name, |(_, end)| end);
            if is_among(&LISTS, name) || is_among(&DATE_LISTS, name) {
                visit(name, &text.trim().into());
            }
        }
    }
    match &mut items {
        Some(items) if items.len() == dates.len() => {
            items.iter_mut().zip(dates).for_each(|(item, date)| item.date = item.date.or(date));
        }
        _ if dates.is_empty() => {}
        _ => items.get_or_insert_default().extend(dates.into_iter().map(|date| Item { url: None, date })),
    }
    items
}

/// Whatever the case and separators. It runs for every cell of a file, so it allocates nothing.
pub fn is_column(name: &str) -> bool {
    [&LISTS[..], &DATE_LISTS, &["linked_urls", "blocked", "withheld"]].iter().any(|names| is_among(names, name))
}

fn is_among(names: &[&str], name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    let first = letters(name).next();
    names.iter().any(|own| own.bytes().next() == first && letters(own).eq(letters(name)))
}

/// `last_day` is the last that evidence may be from, and `review` the address of the claim's own fact-check.
pub fn exposure(
    items: &[Item],
    last_day: Option<NaiveDate>,
    checkers: &FactCheckers,
    review: Option<&str>,
) -> Exposure {
    let is_fact_check = |url: &String| checkers.covers(url) || review.is_some_and(|review| is_same_page(url, review));
    // A bare citation may repeat a page that another list dates.
    let dated: HashSet<&String> = items.iter().filter_map(|item| item.date.and(item.url.as_ref())).collect();
    let is_dated = |item: &Item| item.date.is_some() || item.url.as_ref().is_some_and(|url| dated.contains(url));
    Exposure {
        has_url_or_date: items.iter().any(|item| item.url.is_some() || item.date.is_some()),
        is_late: items.iter().any(|item| item.date.zip(last_day).is_some_and(|(day, last)| day > last)),
        is_from_fact_checker: items.iter().filter_map(|item| item.url.as_ref()).any(is_fact_check),
        is_undated: items.iter().any(|item| last_day.is_none() || !is_dated(item)),
    }
}

fn add(value: &Value, items: &mut Vec<Item>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| add(value, items)),
        Value::Object(members) => add_object(members, items),
        Value::String(text) => match nested(text) {
            Some(value) => add(&value, items),
            None => {
                let before = items.len();
                items.extend(urls(text).into_iter().map(|url| Item { url: Some(url.to_owned()), date: None }));
                items.extend((items.len() == before && !text.trim().is_empty()).then(Item::default));
            }
        },
        _ => {}
    }
}

fn add_object(members: &Map<String, Value>, items: &mut Vec<Item>) {
    let keyed: Vec<(String, &Value)> = members.iter().map(|(key, value)| (column_key(key), value)).collect();
    let text = |wanted: &&str| cell_text(keyed.iter().find(|(key, _)| key == wanted)?.1);
    let url = URL_KEYS.iter().filter_map(text).find_map(|text| urls(&text).first().map(|&url| url.to_owned()));
    let date = DATE_KEYS.iter().filter_map(text).find_map(|text| parse_date(&text, None).ok());
    let date = CHANGE_KEYS.iter().filter_map(text).filter_map(|text| parse_date(&text, None).ok()).chain(date).max();
    let before = items.len();
    // AVeriTeC's questions hold their answers, and each answer its source.
    if url.is_none() && date.is_none() {
        for (key, value) in members {
            if key.starts_with("http://") || key.starts_with("https://") {
                add_page(key, value, items);
            } else if value.is_array() || value.is_object() {
                add(value, items);
            }
        }
    }
    items.extend((items.len() == before).then_some(Item { url, date }));
}

/// A member of an object that has its pages' addresses as keys, and their texts, dates or details as values.
fn add_page(url: &str, value: &Value, items: &mut Vec<Item>) {
    let date = value.as_str().map(|date| ("date".to_owned(), date.into()));
    let mut members = value.as_object().cloned().unwrap_or_else(|| Map::from_iter(date));
    members.insert("url".to_owned(), url.into());
    add_object(&members, items);
}

fn days(value: &Value) -> Vec<Option<NaiveDate>> {
    let day = |text: &str| parse_date(text, None).ok();
    match value {
        Value::Array(values) => values.iter().map(|value| day(&cell_text(value)?)).collect(),
        Value::String(text) if let Some(list) = nested(text) => days(&list),
        _ => match cell_text(value).filter(|text| !text.is_empty()) {
            Some(text) if day(&text).is_none() => {
                // A comma may be part of a date, as in `Mar 5, 2024; Mar 7, 2024`.
                let part =
                    |part: &str| day(part).map_or_else(|| part.split(',').map(day).collect(), |it| vec![Some(it)]);
                text.split([';', '|', '\n']).flat_map(part).collect()
            }
            Some(text) => vec![day(&text)],
            None => Vec::new(),
        },
    }
}

/// The web addresses in a text, or the text itself if it is one without its scheme.
fn urls(text: &str) -> Vec<&str> {
    let (text, lower) = (text.trim(), text.trim().to_ascii_lowercase());
    let has_scheme = |at: usize| ["http://", "https://"].iter().any(|scheme| lower[at..].starts_with(scheme));
    // An archive's address holds that of the page.
    let is_start = |&at: &usize| has_scheme(at) && !lower[..at].ends_with(['/', '=']);
    let starts: Vec<usize> = lower.match_indices("http").map(|(at, _)| at).filter(is_start).collect();
    let ending = text.split('/').next().and_then(|host| host.rsplit_once('.')).map_or("", |(_, ending)| ending);
    if starts.is_empty() && !text.contains(' ') && ending.len() > 1 && ending.chars().all(char::is_alphabetic) {
        return vec![text];
    }
    let pieces = starts.iter().zip(starts.iter().skip(1).copied().chain([text.len()])).map(|(&at, end)| &text[at..end]);
    let pieces = pieces.filter_map(|piece| piece.split(|c: char| c.is_whitespace() || "\"<>|".contains(c)).next());
    pieces.map(|url| url.trim_end_matches([',', ';', '.', ')', ']', '\''])).collect()
}
