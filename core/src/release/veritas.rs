//! The official VeriTaS layouts: the script export, the website download and the legacy one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::manifest::{Manifest, Protocol};
use super::open::{each_claim, text_of, unusable};
use super::{Claim, Contents, Detail, Gold, Medium, VeritasGold, ids, quarter, span};
use crate::dates::parse_date;
use crate::input::json::{Raw, cell_text};
use crate::integrity::{Property, Score};
use crate::phrases::{Examples, quoted};
use crate::{Input, Result};

pub fn read(claim_files: &[&Input], all_files: &[Input]) -> Result<Contents> {
    let (mut rows, mut unlabelled) = (Vec::new(), Examples::default());
    for file in claim_files {
        each_claim(file, &mut |raw, _| {
            let record: Value = raw.parse().map_err(unusable)?;
            let id = text_of(&record, "id").or_else(|| text_of(&record, "claim_id"));
            let id = ids::normalise(&id.ok_or_else(|| unusable("the claim has no id"))?).to_owned();
            match read_claim(&record, &id)? {
                Some(row) => rows.push(row),
                None => unlabelled.add(|| quoted(&id)),
            }
            Ok(())
        })?;
    }
    join_twins(&mut rows);
    let period = span(rows.iter().map(|(claim, _)| claim), quarter);
    let mut manifest = Manifest::imported("veritas", Protocol::Veritas, period, "VeriTaS layout");
    manifest.notices.extend(unlabelled.sentence("claim", "without a gold Integrity left out"));
    for meta in all_files.iter().filter(|file| file.file_name() == "meta.json") {
        // What claimbench exported keeps its caveats. The official meta.json has none.
        let meta: Value = Raw(&meta.read_all()?).parse().unwrap_or_default();
        let notices = list(&meta["claimbench"], "notices").iter().filter_map(Value::as_str).map(str::to_owned);
        manifest.notices.extend(notices);
    }
    manifest.notices.sort();
    manifest.notices.dedup();
    Contents::in_file_order(manifest, Vec::new(), rows)
}

/// A claim names its twin, which may or may not name it back. Those that are linked get the lowest of their names.
fn join_twins(rows: &mut [(Claim, Detail)]) {
    let mut lower: BTreeMap<String, String> = BTreeMap::new();
    let lowest = |lower: &BTreeMap<String, String>, name: &String| {
        std::iter::successors(Some(name), |&name| lower.get(name)).last().unwrap_or(name).clone()
    };
    for (claim, twin) in rows.iter().filter_map(|(claim, _)| Some((claim, claim.cluster.as_ref()?))) {
        let (one, other) = (lowest(&lower, &claim.id), lowest(&lower, twin));
        if one != other {
            lower.insert(one.clone().max(other.clone()), one.min(other));
        }
    }
    let named: BTreeSet<String> = rows.iter().filter_map(|(claim, _)| claim.cluster.clone()).collect();
    for (claim, _) in rows.iter_mut().filter(|(claim, _)| claim.cluster.is_some() || named.contains(&claim.id)) {
        claim.cluster = Some(lowest(&lower, &claim.id));
    }
}

fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

fn read_claim(record: &Value, id: &str) -> Result<Option<(Claim, Detail)>> {
    let verdict = if record["verdict"].is_object() { &record["verdict"] } else { record };
    let mut detail = Detail::default();
    let Some(integrity) = rating(verdict, "integrity", None, &mut detail)? else { return Ok(None) };
    let (text, inline) =
        without_references(&text_of(record, "text").or_else(|| text_of(record, "data")).unwrap_or_default());
    let gold = VeritasGold {
        integrity,
        veracity: rating(verdict, Property::Veracity.key(), None, &mut detail)?,
        context_coverage: rating(verdict, Property::ContextCoverage.key(), None, &mut detail)?,
        media: media(record, verdict, inline, &mut detail)?,
    };
    detail.text = text;
    detail.decisive_property = text_of(&verdict["integrity"], "decisive_property");
    detail.review_url = text_of(record, "review_url").or_else(|| text_of(&record["reviews"][0], "url"));
    let date = text_of(record, "date").map(|text| {
        parse_date(&text, None).map_err(|_| unusable(format!("the date {} is not in ISO 8601", quoted(&text))))
    });
    let fields = [
        ("language", text_of(record, "language")),
        ("publisher", text_of(record, "publisher").or_else(|| host(detail.review_url.as_deref()?))),
        ("rectified", text_of(record, "is_rectified").or_else(|| text_of(record, "rectified"))),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    let twin = text_of(record, "variant_id").or_else(|| text_of(record, "cluster"));
    let cluster = twin.map(|twin| ids::normalise(&twin).to_owned());
    let claim = Claim { id: id.to_owned(), cluster, date: date.transpose()?, fields, gold: Gold::Veritas(gold) };
    Ok(Some((claim, detail)))
}

/// A bare number, or an object with a score and its reason, which goes into `detail`.
fn rating(owner: &Value, key: &str, medium: Option<&str>, detail: &mut Detail) -> Result<Option<Score>> {
    let rating = &owner[key];
    let reason = text_of(rating, "justification").or_else(|| text_of(rating, "explanation"));
    if let Some(reason) = reason.filter(|reason| reason != "None") {
        detail.justifications.insert(Detail::justification_key(key, medium), reason);
    }
    let score = if rating.is_object() { &rating["score"] } else { rating };
    if score.is_null() {
        return Ok(None);
    }
    let number = score.as_f64().or_else(|| score.as_str()?.trim().parse().ok());
    match number.and_then(Score::new) {
        Some(score) => Ok(Some(score)),
        None => {
            let written = cell_text(score).unwrap_or_else(|| score.to_string());
            Err(unusable(format!("its {key} is {}, not a number from -1 to 1", quoted(&written))))
        }
    }
}

/// `image:812`, from a medium or from a verdict on one.
pub(crate) fn reference_of(medium: &Value) -> Option<String> {
    let either = |key: &str| text_of(medium, key).or_else(|| text_of(medium, &format!("media_{key}")));
    match (either("type"), either("id")) {
        (Some(kind), Some(id)) => Some(format!("{kind}:{id}")),
        _ => text_of(medium, "reference").map(|reference| reference.trim_matches(['<', '>']).to_owned()),
    }
}

fn media(record: &Value, verdict: &Value, inline: Vec<String>, detail: &mut Detail) -> Result<Vec<Medium>> {
    let mut media: BTreeMap<String, [Option<Score>; 2]> = BTreeMap::new();
    for reference in inline {
        let extension = if reference.starts_with("video") { "mp4" } else { "jpg" };
        detail.media_paths.insert(reference.clone(), format!("media/{}.{extension}", reference.replace(':', "/")));
        media.insert(reference, [None; 2]);
    }
    for item in list(record, "media").iter().chain(list(verdict, "media")).chain(list(verdict, "media_verdicts")) {
        let Some(reference) = reference_of(item) else { continue };
        let in_folder = || Some(format!("{}s/{}", text_of(item, "type")?, text_of(item, "file_name")?));
        detail.media_paths.extend(text_of(item, "file_path").or_else(in_folder).map(|path| (reference.clone(), path)));
        let scores = media.entry(reference.clone()).or_default();
        for (score, property) in scores.iter_mut().zip([Property::Authenticity, Property::Contextualization]) {
            *score = rating(item, property.key(), Some(&reference), detail)?.or(*score);
        }
    }
    let media = media.into_iter();
    Ok(media
        .map(|(reference, [authenticity, contextualization])| Medium { reference, authenticity, contextualization })
        .collect())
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

fn host(url: &str) -> Option<String> {
    let host = url.split_once("://")?.1.split(['/', '?', '#', ':']).next()?.to_lowercase();
    Some(host.trim_start_matches("www.").to_owned()).filter(|host| !host.is_empty())
}
