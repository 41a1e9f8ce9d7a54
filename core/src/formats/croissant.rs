//! A revision's description in Croissant 1.0, MLCommons' vocabulary for datasets.

use chrono::NaiveDate;
use serde_json::{Value, json};

use super::responsible_use;
use super::stored::{GOLD_FILE, shard_path};
use crate::base::json::json_bytes;
use crate::base::phrases::count;
use crate::model::Release;
use crate::{Error, Result, protocols};

/// What Croissant asks for and a revision does not say.
#[derive(Debug, Clone, Default)]
pub struct Publication {
    /// The site's address. Without it, files are named relative to the revision's folder.
    pub site: Option<String>,
    pub creator: Option<String>,
    pub date: Option<NaiveDate>,
}

pub fn croissant(release: &Release, publication: &Publication) -> Result<Vec<u8>> {
    let manifest = &release.manifest;
    let (Some(revision), Some(gold_hash)) = (release.revision(), manifest.files.get(GOLD_FILE)) else {
        let error = Error::new(format!("{} is not one stored revision, so it has no files to describe", manifest.id));
        return Err(error.remedy("Name DIR/<id>, after `claimbench import` if it is an official release."));
    };
    let gold_hash = release.amended_gold_hash.as_ref().unwrap_or(gold_hash);
    let site = publication.site.as_ref().map(|site| site.trim_end_matches('/'));
    let folder = site.map(|site| format!("{site}/releases/{}/{revision}/", manifest.id)).unwrap_or_default();
    let claims = count(manifest.counts.claims, "claim");
    let opening = format!("A fact-checking benchmark of {claims}, for the {} protocol.", release.protocol());
    let grade = manifest.grade.as_ref().map(|grade| grade.describe());
    let sentences = [&opening, &manifest.labels_from.statement].into_iter().chain(&manifest.notices).chain(&grade);
    let licences = manifest.sources.iter().map(|source| {
        let name = source.licence.as_deref().unwrap_or("No licence is declared");
        json!({"@type": "sc:CreativeWork", "name": name, "description": format!("The terms of {}", source.name)})
    });
    let file = |path: &str, description: &str| {
        json!({
            "@type": "cr:FileObject", "@id": path, "name": path, "description": description,
            "contentUrl": format!("{folder}{path}"), "encodingFormat": "application/json",
        })
    };
    let mut files = vec![file(GOLD_FILE, "The ids, dates and gold, by column.")];
    files[0]["sha256"] = json!(gold_hash);
    let mut record_sets = vec![gold_records(release)];
    if site.is_some() {
        // A site lists no folder, and mlcroissant joins no separate downloads into one record set.
        for shard in 0..manifest.counts.claims.div_ceil(manifest.claims_per_shard) {
            files.push(file(&shard_path(shard), "The texts of some of the claims."));
            record_sets.push(text_records(&format!("texts-{shard:03}"), ["fileObject", &shard_path(shard)]));
        }
    } else {
        files.push(json!({
            "@type": "cr:FileSet", "@id": "shards", "name": "shards", "description": "The texts.",
            "includes": "claims/*.json", "encodingFormat": "application/json",
        }));
        record_sets.push(text_records("texts", ["fileSet", "shards"]));
    }
    let mut dataset = json!({
        "@context": context(),
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.id,
        "description": sentences.chain(&manifest.canary).map(String::as_str).collect::<Vec<_>>().join(" "),
        "identifier": format!("{}@{revision}", manifest.id),
        "keywords": ["fact-checking", "benchmark", release.protocol()],
        "license": licences.collect::<Vec<_>>(),
        "url": site.map(|site| format!("{site}/")),
        "creator": publication.creator.as_ref().map(|name| json!({"@type": "sc:Organization", "name": name})),
        "datePublished": publication.date,
        // A withdrawal changes a shard in place, so shards have no hash.
        "isLiveDataset": site.map(|_| true),
        "distribution": files,
        "recordSet": record_sets,
    });
    if let Some(members) = dataset.as_object_mut() {
        members.extend(responsible_use::fields(release).map(|(name, value)| (name.to_owned(), value)));
        members.retain(|_, value| !value.is_null());
    }
    json_bytes(&dataset, true)
}

fn field(set: &str, [holder, file]: [&str; 2], name: &str, kind: &str, path: &str, description: &str) -> Value {
    json!({
        "@type": "cr:Field", "@id": format!("{set}/{name}"), "name": name, "description": description,
        "dataType": kind, "source": {holder: {"@id": file}, "extract": {"jsonPath": path}},
    })
}

fn records(set: &str, description: &str, fields: Vec<Value>) -> Value {
    json!({
        "@type": "cr:RecordSet", "@id": set, "name": set, "description": description,
        "key": {"@id": format!("{set}/id")}, "field": fields,
    })
}

fn gold_records(release: &Release) -> Value {
    let gold = |name: &str, kind, path: &str, description: &str| {
        field("gold", ["fileObject", GOLD_FILE], name, kind, path, description)
    };
    let mut fields = vec![gold("id", "sc:Text", "$.id[*]", "The claim's id.")];
    if release.claims.iter().all(|claim| claim.date.is_some()) {
        fields.push(gold("date", "sc:Date", "$.date[*]", "The claim's day."));
    }
    fields.extend(
        protocols::of(release)
            .gold_columns(release)
            .iter()
            .map(|column| gold(&column.name, column.kind, &format!("$.gold[*].{}", column.path), &column.description)),
    );
    records("gold", "The right answers to each claim.", fields)
}

fn text_records(set: &str, source: [&str; 2]) -> Value {
    let fields = vec![
        field(set, source, "id", "sc:Text", "$.claims[*].id", "The claim's id, as in the gold."),
        field(set, source, "text", "sc:Text", "$.claims[*].text", "A benchmark item, which may be false."),
    ];
    records(set, "Each claim's wording.", fields)
}

fn context() -> Value {
    let mut context = json!({
        "@language": "en", "@vocab": "https://schema.org/", "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/", "dct": "http://purl.org/dc/terms/", "conformsTo": "dct:conformsTo",
        "rai": "http://mlcommons.org/croissant/RAI/", "prov": "http://www.w3.org/ns/prov#",
        "isLiveDataset": "cr:isLiveDataset", "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    });
    for term in ["extract", "field", "fileObject", "fileSet", "includes", "jsonPath", "key", "recordSet", "source"] {
        context[term] = json!(format!("cr:{term}"));
    }
    context
}
