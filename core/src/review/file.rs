//! What bundles and decisions files share: a kind and a version, and reading them however they were saved.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::input::json::{Event, read_json};
use crate::input::limits::Held;
use crate::input::text::{self, kind_of};
use crate::{Error, Input, Result};

pub const FORMAT: u32 = 1;

pub struct Kind {
    /// The value of the file's `kind`.
    pub key: &'static str,
    name: &'static str,
    pub remedy: &'static str,
}

pub const BUNDLE: Kind = Kind {
    key: "claimbench-review-bundle",
    name: "a review bundle",
    remedy: "Use the file that `claimbench review export` wrote, unchanged.",
};
pub const DECISIONS: Kind = Kind {
    key: "claimbench-review-decisions",
    name: "a decisions file",
    remedy: "Use a file that the site's Review page saved.",
};

pub fn read<T: DeserializeOwned>(input: &Input, kind: &Kind) -> Result<T> {
    let fault = |cause: String| Error::new(cause).in_file(input.name()).remedy(kind.remedy);
    let other = || fault(format!("it is not {}", kind.name));
    if kind_of(input)? != text::Kind::Json {
        return Err(other());
    }
    let (mut objects, mut groups, mut held) = (Vec::new(), Vec::new(), Held::default());
    // With their pictures, a bundle's groups can be larger than one record may be.
    read_json(input, &|key, before| key == "groups" && !before.is_empty(), &mut |event| {
        objects.push(match event {
            Event::Item { raw, place, owner } if !owner.is_empty() => {
                held.add_values(raw.0)?;
                groups.push(raw.parse().map_err(|cause| fault(cause).at(place))?);
                return Ok(());
            }
            Event::Object { mut members, was_streamed, .. } => {
                members.extend(was_streamed.then(|| ("groups".to_owned(), Value::Array(std::mem::take(&mut groups)))));
                Value::Object(members.into_iter().collect())
            }
            Event::Item { raw, place, .. } => raw.parse().map_err(|cause| fault(cause).at(place))?,
            Event::Broken { cause, place } => return Err(fault(cause).at(place)),
        });
        match [BUNDLE, DECISIONS].into_iter().find(|known| objects[0]["kind"] == known.key) {
            None => Err(other()),
            Some(found) if found.key != kind.key => Err(fault(format!("it is {}, not {}", found.name, kind.name))),
            Some(_) if objects.len() > 1 => Err(fault("it holds several files, joined into one".into())),
            Some(_) => Ok(()),
        }
    })?;
    let object = objects.pop().ok_or_else(other)?;
    if let Some(format) = object["format"].as_u64().filter(|&format| format > FORMAT.into()) {
        return Err(Error::newer_format(format, FORMAT).in_file(input.name()));
    }
    serde_json::from_value(object).map_err(|error| fault(format!("it is damaged ({error})")))
}
