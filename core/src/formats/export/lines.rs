//! A release as JSONL: a claim a line, with everything known about it. Such a file opens again as the same release.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::base::dates::parse_date;
use crate::base::digest::sha256_hex;
use crate::base::json::{json_bytes, parse_versioned};
use crate::base::phrases::quoted;
use crate::input::json::cell_text;
use crate::input::text::{Kind, kind_of};
use crate::model::fields::{list_text, listed};
use crate::model::gold_file::gold_file;
use crate::model::release::{month, span};
use crate::model::{Claim, Contents, Detail, FORMAT, LIVEFACT_LABELS, Manifest, Protocol, check_name, ids};
use crate::protocols::official::{Wanted, check_json_size_ahead, each_claim, text_of, unusable};
use crate::{Error, Input, Result, protocols};

/// The first line's key for the [`Header`]. That is JSON in a text, so that a data frame has one more column only.
const HEADER: &str = "claimbench";
/// The fields that are true or false.
const FLAGS: [&str; 3] = ["rectified", "contradicts_publisher", "longitudinal"];
/// Objects whose keys differ from claim to claim. Parquet holds them as JSON in a text.
pub(super) const MAPS: [&str; 5] = ["justifications", "raters", "media_files", "media_paths", "names"];

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    manifest: Manifest,
    revision: Option<String>,
    gold_hash: String,
    /// Of the gold as the lines give it, which shows whether they were changed.
    checksum: String,
    labels: Vec<String>,
    /// The keys that are slice fields.
    fields: BTreeSet<String>,
}

type Line = Map<String, Value>;

pub fn jsonl(contents: &Contents) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for line in all(contents)? {
        bytes.extend(json_bytes(&line, false)?);
    }
    Ok(bytes)
}

pub(super) fn all(contents: &Contents) -> Result<impl Iterator<Item = Line>> {
    let release = &contents.release;
    let mut header = Header {
        format: FORMAT,
        manifest: Manifest { files: Default::default(), canary: Some(release.canary()), ..release.manifest.clone() },
        revision: release.revision.clone(),
        gold_hash: release.gold_hash.clone(),
        checksum: String::new(),
        labels: release.labels.clone(),
        fields: release.claims.iter().flat_map(|claim| claim.fields.keys().cloned()).collect(),
    };
    let lines = || contents.rows().map(|(claim, detail)| line(contents, claim, detail));
    let (mut claims, mut displaced) = (Vec::new(), BTreeSet::new());
    for (line, own) in lines().zip(&release.claims) {
        let is_displaced = |name: &&String| line.get(*name) != own.fields.get(*name).map(|it| field(name, it)).as_ref();
        displaced.extend(
            header.fields.iter().filter(is_displaced).filter(|name| line.get(*name) != Some(&Value::Null)).cloned(),
        );
        claims.push(claim(&line.into(), &header)?);
    }
    // A table's column may be named like a key of ours, such as `label`. Without it, this is another gold.
    for name in &displaced {
        header.fields.remove(name);
        claims.iter_mut().for_each(|claim| drop(claim.fields.remove(name)));
    }
    header.checksum = sha256_hex(&gold_file(&header.labels, &claims)?);
    if !displaced.is_empty() {
        (header.revision, header.gold_hash) = (None, header.checksum.clone());
    }
    let mut header = Some(serde_json::to_string(&header).map_err(Error::new)?);
    Ok(lines().map(move |mut line| {
        line.extend(header.take().map(|header| (HEADER.to_owned(), header.into())));
        line
    }))
}

fn field(name: &str, value: &str) -> Value {
    let flag = value.parse().ok().filter(|_| FLAGS.contains(&name));
    flag.map(Value::Bool).or_else(|| listed(value).map(Value::from)).unwrap_or_else(|| json!(value))
}

fn line(Contents { release, .. }: &Contents, claim: &Claim, detail: &Detail) -> Line {
    let definition = protocols::of(release);
    let mut line = Map::from_iter([("id".into(), json!(claim.id)), ("text".into(), json!(detail.text))]);
    line.insert("date".into(), json!(claim.date));
    // A FEVER file is known by its first line, whose claim may have none.
    line.extend(release.manifest.is_in_layout(protocols::labels::fever::NAME).then(|| ("sentences".into(), json!([]))));
    line.extend(definition.features().export_keys.iter().map(|&key| (key.into(), Value::Null)));
    let fields = claim.fields.iter().filter(|(name, _)| !["id", "text", "date"].contains(&name.as_str()));
    line.extend(fields.map(|(name, value)| (name.clone(), field(name, value))));
    line.extend(claim.cluster.iter().map(|cluster| ("cluster".into(), json!(cluster))));
    line.extend(json!(detail).as_object().cloned().unwrap_or_default());
    line.extend(definition.gold(release, claim).as_object().cloned().unwrap_or_default());
    line.insert("canary".into(), json!(release.canary()));
    line
}

fn claim(line: &Value, header: &Header) -> Result<Claim> {
    let id = text_of(line, "id").ok_or_else(|| unusable("the claim has no id"))?;
    let gold = protocols::named(header.manifest.protocol).read_gold(line, &header.labels);
    let gold =
        gold.ok_or_else(|| unusable(format!("the claim {} has no gold that the release allows", quoted(&id))))?;
    let date = text_of(line, "date").map(|text| {
        parse_date(&text, None).map_err(|_| unusable(format!("the date {} is not in ISO 8601", quoted(&text))))
    });
    let value = |value: &Value| if value.is_array() { list_text(value) } else { cell_text(value) };
    let fields = header
        .fields
        .iter()
        .filter_map(|name| Some((name.clone(), line.get(name).filter(|it| !it.is_null()).and_then(value)?)));
    let (id, cluster) = (ids::normalise(&id).to_owned(), text_of(line, "cluster"));
    Ok(Claim { id, cluster, date: date.transpose()?, fields: fields.collect(), gold })
}

/// Undoes what a data frame or Parquet does to a line: it gets every other line's keys as null, and its maps as text.
fn restore(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            for (key, member) in members {
                let map = member.as_str().filter(|_| MAPS.contains(&key.as_str()));
                match map.and_then(|text| serde_json::from_str::<Line>(text).ok()) {
                    Some(map) => *member = map.into(),
                    None => restore(member),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(restore),
        _ => {}
    }
}

/// Nothing if the file is no such export. One of a month that has no header gets a plain one.
fn header(file: &Input) -> Option<Result<Header>> {
    kind_of(file).ok().filter(|kind| matches!(kind, Kind::Json))?;
    let (mut stated, mut is_month) = (None, false);
    // The error only stops the reading. In a table that was shuffled, every line has the key.
    let _ = each_claim(file, &mut |raw, _| {
        let line: Value = raw.parse().unwrap_or_default();
        (stated, is_month) =
            (line[HEADER].as_str().map(str::to_owned), line["cls"].is_object() && line["text"].is_string());
        if line.get(HEADER).is_some_and(Value::is_null) { Ok(()) } else { Err(Error::new("enough was seen")) }
    });
    let of_month = || Header {
        format: FORMAT,
        manifest: Manifest::imported("livefact", Protocol::Livefact, None, "claimbench's JSONL"),
        revision: None,
        gold_hash: String::new(),
        checksum: String::new(),
        labels: LIVEFACT_LABELS.map(str::to_owned).into(),
        fields: BTreeSet::new(),
    };
    let parsed = stated.map(|text| parse_versioned(text.as_bytes(), FORMAT, |cause| unusable(cause).at(HEADER)));
    parsed.or_else(|| is_month.then(|| Ok(of_month())))
}

/// For an export whose first line was left out, as a filter does.
pub(crate) fn lost_header(file: &Input) -> Option<String> {
    kind_of(file).ok().filter(|kind| matches!(kind, Kind::Json))?;
    let mut is_lost = false;
    // The error only stops the reading.
    let _ = each_claim(file, &mut |raw, _| {
        let line: Value = raw.parse().unwrap_or_default();
        is_lost = line.get(HEADER).is_some_and(Value::is_null);
        Err(Error::new("enough was seen"))
    });
    is_lost.then(|| "These rows are part of an exported release, without its name, grade and notices.".to_owned())
}

pub fn is_export(file: &Input) -> bool {
    header(file).is_some()
}

/// Nothing if the file is no such export.
pub(crate) fn open(file: &Input, wanted: Wanted) -> Option<Result<Contents>> {
    Some(header(file)?.and_then(|header| read(file, header, wanted)).map_err(|error| error.in_file(file.name())))
}

fn read(file: &Input, header: Header, wanted: Wanted) -> Result<Contents> {
    let (mut claims, mut details) = (Vec::new(), Vec::new());
    each_claim(file, &mut |raw, _| {
        check_json_size_ahead(claims.len(), &[file])?;
        let mut line: Value = raw.parse().map_err(unusable)?;
        restore(&mut line);
        claims.push(claim(&line, &header)?);
        if wanted != Wanted::Gold {
            line.as_object_mut().iter_mut().for_each(|line| line.retain(|key, _| !header.fields.contains(key)));
            details.push(Detail::deserialize(line).map_err(unusable)?);
        }
        Ok(())
    })?;
    let Header { manifest, revision, gold_hash, checksum, labels, .. } = header;
    check_name(&manifest.id)?;
    let mut contents = Contents::in_file_order(manifest, labels, claims, details)?;
    let release = &mut contents.release;
    if release.gold_hash == checksum {
        (release.revision, release.gold_hash) = (revision, gold_hash);
        release.manifest.claims_per_shard = release.manifest.claims_per_shard.max(1);
    } else if checksum.is_empty() {
        let period = span(release.claims.iter(), month);
        let plain = Manifest::imported("livefact", Protocol::Livefact, period, "claimbench's JSONL");
        let notices = Vec::from_iter(lost_header(file));
        release.manifest = Manifest { counts: release.manifest.counts.clone(), notices, ..plain };
    } else {
        let Manifest { id, protocol, counts, labels_from, mut notices, sources, .. } = release.manifest.clone();
        notices.push(format!("The claims or their gold were changed after they were exported from {id}."));
        let plain = Manifest::imported(&format!("edited-{id}"), protocol, None, "claimbench's JSONL");
        release.manifest = Manifest { counts, labels_from, notices, sources, ..plain };
    }
    Ok(contents)
}
