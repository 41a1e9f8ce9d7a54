//! Writes the official VeriTaS layout.

use serde_json::{Value, json};

use crate::Result;
use crate::base::Files;
use crate::base::dates::Quarter;
use crate::base::json::json_bytes;
use crate::model::{Claim, Class, Contents, Detail, Property, Score, VeritasGold, ids};

/// The script export's layout, which the official runner reads. Scores are not rounded, as that can change a class.
pub fn files(contents: &Contents) -> Result<Files> {
    let manifest = &contents.release.manifest;
    let golds = || contents.release.claims.iter().filter_map(|claim| claim.gold.veritas());
    let claims: Vec<Value> =
        contents.rows().zip(golds()).map(|((claim, detail), gold)| exported(claim, detail, gold)).collect();
    let quarters = || contents.release.claims.iter().filter_map(|claim| claim.date).map(Quarter::of);
    let mut meta = match (quarters().min(), quarters().max()) {
        (Some(first), Some(last)) if first == last => json!({"year": first.year, "quarter": first.number()}),
        (Some(first), Some(last)) => json!({
            "start_year": first.year, "start_quarter": first.number(),
            "end_year": last.year, "end_quarter": last.number(),
        }),
        _ => json!({}),
    };
    let of_class = |class| golds().filter(|gold| gold.integrity.class() == class).count();
    let of_kind =
        |kind| golds().flat_map(|gold| &gold.media).filter(|medium| medium.reference.starts_with(kind)).count();
    meta["claim_counts"] = json!({
        "intact": of_class(Class::Intact), "nei": of_class(Class::Unknown),
        "compromised": of_class(Class::Compromised), "total": claims.len(),
    });
    meta["media_counts"] = json!({"images": of_kind("image:"), "videos": of_kind("video:")});
    let origin = format!("Exported by claimbench from {}. {}", manifest.id, manifest.labels_from.statement);
    let notices: Vec<&String> = manifest.notices.iter().chain([&origin]).collect();
    let canary = contents.release.canary();
    meta["claimbench"] = json!({"release": manifest.id, "notices": notices, "canary": canary});
    let claims = json_bytes(&json!({"claims": claims, "canary": canary}), true)?;
    Ok(vec![("meta.json".into(), json_bytes(&meta, true)?), ("claims.json".into(), claims)])
}

fn exported(claim: &Claim, detail: &Detail, gold: &VeritasGold) -> Value {
    let id = |id: &str| ids::export_number(id).map_or_else(|| json!(id), Value::from);
    let rating = |property: Property, medium: Option<&str>, score: Option<Score>| {
        let justification = detail.justifications.get(&Detail::justification_key(property.key(), medium));
        score.map(|score| json!({"score": score, "justification": justification}))
    };
    let media = gold.media.iter().map(|medium| {
        let reference = medium.reference.as_str();
        let (kind, number) = reference.split_once(':').unwrap_or(("image", reference));
        json!({
            "type": kind, "id": id(number), "file_path": detail.media_paths.get(reference),
            "authenticity": rating(Property::Authenticity, Some(reference), medium.authenticity),
            "contextualization": rating(Property::Contextualization, Some(reference), medium.contextualization),
        })
    });
    // The layout demands a deciding property even of a claim that has only a publisher's rating.
    let deciding = [Property::Contextualization, Property::ContextCoverage].into_iter().find(|&property| {
        gold.veracity != Some(gold.integrity) && gold.ratings(property).any(|(_, score)| score == gold.integrity)
    });
    let deciding = detail.decisive_property.as_deref().unwrap_or(deciding.unwrap_or(Property::Veracity).key());
    let host = claim.fields.get("publisher").filter(|name| name.contains('.') && !name.contains(' '));
    let site = host.map(|host| format!("https://{host}/"));
    let mut exported = json!({
        "id": id(&claim.id),
        "text": detail.text,
        "date": claim.date.map(|date| format!("{date}T00:00:00")),
        "language": claim.fields.get("language").filter(|language| *language != "unknown"),
        "review_url": detail.review_url.clone().or(site),
        "media": media.collect::<Vec<_>>(),
        "veracity": rating(Property::Veracity, None, gold.veracity),
        "context_coverage": rating(Property::ContextCoverage, None, gold.context_coverage),
        "integrity": {"score": gold.integrity, "decisive_property": deciding},
    });
    if let Some(rectified) = claim.fields.get("rectified") {
        exported["is_rectified"] = json!(rectified == "true");
    }
    if let Some(publisher) = claim.fields.get("publisher") {
        exported["publisher"] = json!(publisher);
    }
    if let Some(cluster) = &claim.cluster {
        exported["variant_id"] = id(cluster);
    }
    exported
}
