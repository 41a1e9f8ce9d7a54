//! What the readers and writers of official layouts share.

use std::mem::{replace, take};

use serde_json::Value;

use crate::Result;
use crate::base::json::json_bytes;
use crate::base::lists::Lists;
use crate::base::parallel;
use crate::base::phrases::some_of;
use crate::input::Place;
use crate::input::json::{self, Event, Raw};
use crate::model::Release;
use crate::model::release::check_size;
use crate::{Error, Input};

/// Scoring needs no texts, which are most of a release.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Gold,
    /// An audit reads no justification, and those of VeriTaS take most of its memory. A reader may keep them.
    AllButJustifications,
    Everything,
}

/// A column of a revision's gold, for its description in Croissant.
pub struct GoldColumn {
    pub name: String,
    /// Such as `sc:Float`.
    pub kind: &'static str,
    /// From a claim's gold to the value, as in `veritas.integrity`.
    pub path: String,
    pub description: String,
}

impl GoldColumn {
    /// One that holds positions in the release's labels.
    pub fn of_labels(release: &Release, name: String, path: String) -> Self {
        let labels = Vec::from_iter(release.labels.iter().enumerate().map(|(at, label)| format!("{at} {label}")));
        Self { name, kind: "sc:Integer", path, description: labels.join(", ") }
    }
}

/// The records of an official file. Gold must be whole, so a broken one is an error.
pub fn each_claim(file: &Input, visit: &mut dyn FnMut(Raw, Place) -> Result<()>) -> Result<()> {
    json::read_json(file, &|key, _| key == "claims", &mut |event| match event {
        Event::Item { raw, place, .. } => visit(raw, place).map_err(|error| error.at(place)),
        Event::Object { was_streamed: true, .. } => Ok(()),
        Event::Object { members, place, .. } => {
            let bytes = json_bytes(&Value::Object(members.into_iter().collect()), false)?;
            visit(Raw(&bytes), place).map_err(|error| error.at(place))
        }
        Event::Broken { cause, place } => Err(unusable(cause).at(place)),
    })
}

/// Has `parse` add each record of these files to a batch, on several threads. The batches are in the files' order.
pub fn parsed_claims<Batch: Default + Send>(
    files: &[&Input],
    parse: impl Fn(Raw, Place, &mut Batch) -> Result<()> + Sync,
) -> Result<Vec<Batch>> {
    const BATCH_BYTES: usize = 1 << 18;
    let room = || Lists::with_capacity(BATCH_BYTES + BATCH_BYTES / 8);
    let (mut count, mut read) = (0, Ok(()));
    let produce = |hand_over: &mut dyn FnMut(_)| {
        read = files.iter().try_for_each(|file| {
            let (mut records, mut places) = (room(), Vec::new());
            let read = each_claim(file, &mut |raw, place| {
                check_json_size_ahead(count, files)?;
                count += 1;
                records.push(raw.0.iter().copied());
                places.push(place);
                if records.items().len() >= BATCH_BYTES {
                    hand_over((file.name(), replace(&mut records, room()), take(&mut places)));
                }
                Ok(())
            });
            hand_over((file.name(), records, places));
            read
        });
    };
    let batches = parallel::stream(produce, |(name, records, places): (&str, Lists<u8>, Vec<Place>)| {
        let mut batch = Batch::default();
        for (raw, place) in records.iter().zip(places) {
            parse(Raw(raw), place, &mut batch).map_err(|error| error.at(place).in_file(name))?;
        }
        Ok(batch)
    });
    // A fault in a record comes before any that ended the reading.
    batches.into_iter().collect::<Result<_>>().and_then(|batches| read.map(|()| batches))
}

pub fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::new(cause).remedy("Mend it there, or download the release again.")
}

/// A scalar member that is not empty.
pub fn text_of(object: &Value, key: &str) -> Option<String> {
    json::cell_text(object.get(key)?).filter(|text| !text.is_empty())
}

pub fn several_releases(files: &[&Input]) -> Error {
    Error::new("it holds several files that could each be a release")
        .remedy(format!("Open one of {}.", some_of(files.iter().map(|file| file.name()), 5)))
        .other_content()
}

/// Counting takes another pass, which is spared for releases of fewer claims than this.
const COUNTED_FROM: usize = 260_000;

/// Refuses too many claims before they have filled the memory. A reader calls it as it keeps each claim.
/// `pass` reads all the claims, and only reports each.
pub fn check_size_ahead(kept: usize, pass: impl FnOnce(&mut dyn FnMut() -> Result<()>) -> Result<()>) -> Result<()> {
    let mut claims = 0;
    if kept == COUNTED_FROM {
        // Any other fault is reported when the reader gets to it.
        let _ = pass(&mut || {
            claims += 1;
            check_size(claims)
        });
    }
    check_size(claims)
}

pub fn check_json_size_ahead(kept: usize, files: &[&Input]) -> Result<()> {
    check_size_ahead(kept, |report| files.iter().try_for_each(|file| each_claim(file, &mut |_, _| report())))
}
