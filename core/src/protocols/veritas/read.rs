//! The official VeriTaS layouts: the script export, the website download and the legacy one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use litemap::LiteMap;
use serde_json::Value;

use super::borrowed::Json;
use crate::base::dates::parse_date;
use crate::base::phrases::{Examples, quoted};
use crate::base::similarity::Groups;
use crate::base::urls::{self, web_address};
use crate::input::json::Raw;
use crate::model::fields::Shared;
use crate::model::release::{quarter, span};
use crate::model::{Claim, Contents, Detail, Gold, Manifest, Medium, Property, Protocol, Score, VeritasGold, ids};
use crate::protocols::official::{Wanted, parsed_claims, text_of, unusable};
use crate::{Input, Result};

const INTEGRITY: &str = "integrity";
const OF_MEDIA: [Property; 2] = [Property::Authenticity, Property::Contextualization];

pub(super) fn recognises(record: &Value) -> bool {
    let has = |key: &str| record.get(key).is_some();
    let is_rated = has("integrity") || record["verdict"].get("integrity").is_some();
    let is_unrated = (has("media") || has("reviews")) && !has("label") && record["verdict"].is_null();
    (has("text") || has("data")) && (is_rated || is_unrated)
}

#[derive(Default)]
struct Batch {
    claims: Vec<Claim>,
    details: Vec<Detail>,
    /// Their ids.
    unlabelled: Vec<String>,
}

pub(super) fn read(claim_files: &[&Input], all_files: &[Input], wanted: Wanted) -> Result<Contents> {
    let shared = Mutex::default();
    let batches = parsed_claims(claim_files, |raw, _, batch: &mut Batch| {
        let record = Json::parse(raw).map_err(unusable)?;
        let id = either(&record, ["id", "claim_id"]).ok_or_else(|| unusable("the claim has no id"))?;
        let id = ids::normalise(&id);
        match claim(&record, id, &shared)? {
            Some(claim) => {
                batch.claims.push(claim);
                batch.details.extend((wanted != Wanted::Gold).then(|| detail(&record, wanted)));
            }
            None => batch.unlabelled.push(id.to_owned()),
        }
        Ok(())
    })?;
    let mut claims = Vec::with_capacity(batches.iter().map(|batch| batch.claims.len()).sum());
    let mut details = Vec::with_capacity(batches.iter().map(|batch| batch.details.len()).sum());
    let mut unlabelled = Examples::default();
    for batch in batches {
        claims.extend(batch.claims);
        details.extend(batch.details);
        batch.unlabelled.iter().for_each(|id| unlabelled.add(|| quoted(id)));
    }
    join_twins(&mut claims);
    let period = span(claims.iter(), quarter);
    let mut manifest = Manifest::imported("veritas", Protocol::Veritas, period, "VeriTaS layout");
    manifest.notices.extend(unlabelled.sentence("claim", "without a gold Integrity left out"));
    for meta in all_files.iter().filter(|file| file.file_name() == "meta.json") {
        // What claimbench exported keeps its caveats. The official meta.json has none.
        let meta: Value = Raw(&meta.read_all()?).parse().unwrap_or_default();
        let notices = meta["claimbench"]["notices"].as_array().into_iter().flatten();
        manifest.notices.extend(notices.filter_map(Value::as_str).map(str::to_owned));
    }
    manifest.notices.sort();
    manifest.notices.dedup();
    Contents::in_file_order(manifest, Vec::new(), claims, details)
}

/// A claim names its twin, which may or may not name it back. Those that are linked get the lowest of their names.
fn join_twins(claims: &mut [Claim]) {
    let links = || claims.iter().filter_map(|claim| Some([&claim.id, claim.cluster.as_ref()?]));
    let mut names: Vec<String> = links().flatten().cloned().collect();
    names.sort_unstable();
    names.dedup();
    let mut groups = Groups::new(names.len());
    for [one, other] in links().map(|link| link.map(|name| names.partition_point(|own| own < name))) {
        groups.join(one, other);
    }
    for claim in claims {
        if let Ok(name) = names.binary_search(&claim.id) {
            claim.cluster = Some(names[groups.of(name)].clone());
        }
    }
}

/// The text of the first of these members that has any.
fn either<'a>(object: &'a Json, keys: [&str; 2]) -> Option<Cow<'a, str>> {
    keys.into_iter().find_map(|key| object[key].text())
}

fn verdict<'a>(record: &'a Json<'a>) -> &'a Json<'a> {
    Some(&record["verdict"]).filter(|verdict| verdict.is_object()).unwrap_or(record)
}

fn review_url<'a>(record: &'a Json) -> Option<Cow<'a, str>> {
    record["review_url"].text().or_else(|| record["reviews"].items().first()?["url"].text())
}

/// Nothing if it has no gold Integrity.
fn claim(record: &Json, id: &str, shared: &Mutex<Shared>) -> Result<Option<Claim>> {
    let verdict = verdict(record);
    let Some(integrity) = rating(verdict, INTEGRITY)? else { return Ok(None) };
    let gold = VeritasGold {
        integrity,
        veracity: rating(verdict, Property::Veracity.key())?,
        context_coverage: rating(verdict, Property::ContextCoverage.key())?,
        media: media(record)?,
    };
    let date = record["date"].text().map(|text| {
        parse_date(&text, None).map_err(|_| unusable(format!("the date {} is not in ISO 8601", quoted(&text))))
    });
    let named = [
        ("language", record["language"].text()),
        (
            "publisher",
            record["publisher"]
                .text()
                .or_else(|| Some(urls::host(&web_address(&review_url(record)?)?).to_owned().into())),
        ),
        ("rectified", either(record, ["is_rectified", "rectified"])),
    ];
    let named = Vec::from_iter(named.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))));
    let fields = shared.lock().unwrap_or_else(PoisonError::into_inner).fields(&named);
    let cluster = either(record, ["variant_id", "cluster"]).map(|twin| ids::normalise(&twin).to_owned());
    Ok(Some(Claim { id: id.to_owned(), cluster, date: date.transpose()?, fields, gold: Gold::Veritas(gold) }))
}

fn detail(record: &Json, wanted: Wanted) -> Detail {
    let verdict = verdict(record);
    let (text, inline) = without_references(&either(record, ["text", "data"]).unwrap_or_default());
    let (mut justifications, mut media_paths) = (BTreeMap::new(), BTreeMap::new());
    let mut justify = |owner: &Json, key: &str, medium: Option<&str>| {
        let reason = either(&owner[key], ["justification", "explanation"])
            .filter(|reason| reason != "None" && wanted == Wanted::Everything);
        justifications.extend(reason.map(|reason| (Detail::justification_key(key, medium), reason.into_owned())));
    };
    for key in [INTEGRITY, Property::Veracity.key(), Property::ContextCoverage.key()] {
        justify(verdict, key, None);
    }
    for reference in inline {
        let extension = if reference.starts_with("video") { "mp4" } else { "jpg" };
        media_paths.insert(reference.clone(), format!("media/{}.{extension}", reference.replace(':', "/")));
    }
    for (reference, item) in listed_media(record) {
        OF_MEDIA.iter().for_each(|property| justify(item, property.key(), Some(&reference)));
        let in_folder = || Some(format!("{}s/{}", item["type"].text()?, item["file_name"].text()?));
        media_paths.extend(item["file_path"].text().map(String::from).or_else(in_folder).map(|path| (reference, path)));
    }
    let mut paths = LiteMap::with_capacity(media_paths.len());
    media_paths.into_iter().for_each(|(reference, path)| _ = paths.insert(reference, path));
    Detail {
        text,
        justifications,
        media_paths: paths,
        decisive_property: verdict[INTEGRITY]["decisive_property"].text().map(String::from),
        review_url: review_url(record).map(String::from),
        ..Detail::default()
    }
}

/// A bare number, or an object with a score and its reason.
fn rating(owner: &Json, key: &str) -> Result<Option<Score>> {
    let rating = &owner[key];
    let score = if rating.is_object() { &rating["score"] } else { rating };
    let number = match score {
        Json::Null => return Ok(None),
        Json::Number(number) => number.as_f64(),
        Json::Text(text) => text.trim().parse().ok(),
        _ => None,
    };
    number.and_then(Score::new).map(Some).ok_or_else(|| {
        let written =
            if let Json::Text(text) = score { text.to_string() } else { serde_json::json!(score).to_string() };
        unusable(format!("its {key} is {}, not a number from -1 to 1", quoted(&written)))
    })
}

/// `image:812`, from a medium or from a verdict on one.
pub(crate) fn reference_of(medium: &Value) -> Option<String> {
    reference(|key| text_of(medium, key).map(Cow::from))
}

fn reference<'a>(member: impl Fn(&str) -> Option<Cow<'a, str>>) -> Option<String> {
    match (member("type").or_else(|| member("media_type")), member("id").or_else(|| member("media_id"))) {
        (Some(kind), Some(id)) => Some([&kind, ":", &id].concat()),
        _ => member("reference").map(|reference| reference.trim_matches(['<', '>']).to_owned()),
    }
}

/// The media and the verdicts on them, each with its reference.
fn listed_media<'a>(record: &'a Json<'a>) -> impl Iterator<Item = (String, &'a Json<'a>)> {
    let verdict = verdict(record);
    let in_verdict = if std::ptr::eq(record, verdict) { &[] } else { verdict["media"].items() };
    let items = record["media"].items().iter().chain(in_verdict).chain(verdict["media_verdicts"].items());
    items.filter_map(|item| Some((reference(|key| item[key].text())?, item)))
}

fn media(record: &Json) -> Result<Vec<Medium>> {
    let text = either(record, ["text", "data"]).filter(|text| text.contains('<'));
    let mut media: BTreeMap<String, [Option<Score>; 2]> = BTreeMap::new();
    media.extend(text.iter().flat_map(|text| without_references(text).1).map(|reference| (reference, [None; 2])));
    for (reference, item) in listed_media(record) {
        for (score, property) in media.entry(reference).or_default().iter_mut().zip(OF_MEDIA) {
            *score = rating(item, property.key())?.or(*score);
        }
    }
    let mut listed = Vec::with_capacity(media.len());
    for (reference, [authenticity, contextualization]) in media {
        listed.push(Medium { reference, authenticity, contextualization });
    }
    Ok(listed)
}

/// The legacy layout writes `<image:9>` into the text.
fn without_references(text: &str) -> (String, Vec<String>) {
    let mut pieces = text.split('<');
    let (mut plain, mut references) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let is_reference = |inside: &str| {
            inside
                .split_once(':')
                .is_some_and(|(kind, id)| ["image", "video"].contains(&kind) && id.parse::<u64>().is_ok())
        };
        match piece.split_once('>').filter(|(inside, _)| is_reference(inside)) {
            Some((reference, after)) => {
                references.push(reference.to_owned());
                plain.push_str(after.strip_prefix(' ').unwrap_or(after));
            }
            None => plain.extend(["<", piece]),
        }
    }
    (plain.trim().to_owned(), references)
}
