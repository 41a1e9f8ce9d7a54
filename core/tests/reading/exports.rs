//! Our releases in other layouts, and the way back.

use claimbench_core::base::Files;
use claimbench_core::formats::{export, stored};
use claimbench_core::model::{Contents, Manifest, Protocol, ids};
use claimbench_core::{ReadOptions, Release};
use serde_json::{Value, json};

use crate::packing::zip;
use crate::support::*;

/// The fictional quarter with ids as the builder makes them, and its first and last claim as twins.
fn built() -> Contents {
    let Contents { release, details } = Contents::open(&[file("claims.json", claims_file(&veritas_claims()))]).unwrap();
    let rows = release.claims().iter().cloned().zip(details).map(|(mut claim, detail)| {
        let is_twin = ["701", "704"].contains(&claim.id.as_str());
        claim.cluster = is_twin.then(|| ids::make("701").max(ids::make("704")));
        claim.fields.insert("rectified".into(), (claim.id == "701").to_string());
        claim.fields.insert("publisher".into(), "Examplia Checks".into());
        claim.id = ids::make(&claim.id);
        (claim, detail)
    });
    let manifest = Manifest { id: "veritas-2024-Q1".into(), ..release.manifest().clone() };
    Contents::new(manifest, Vec::new(), rows.collect()).unwrap()
}

fn parsed(files: &Files, name: &str) -> Value {
    serde_json::from_slice(&files.iter().find(|(own, _)| own == name).unwrap().1).unwrap()
}

#[test]
fn the_veritas_export_has_what_the_official_runner_reads() {
    let files = export::official(&built(), Protocol::Veritas).unwrap();
    let (meta, claims) = (parsed(&files, "meta.json"), parsed(&files, "claims.json"));
    assert_eq!((&meta["year"], &meta["quarter"]), (&json!(2024), &json!(1)));
    assert_eq!(meta["claim_counts"], json!({"intact": 1, "nei": 1, "compromised": 2, "total": 4}));
    assert_eq!(meta["media_counts"], json!({"images": 1, "videos": 0}));
    for claim in claims["claims"].as_array().unwrap() {
        assert!(claim["id"].is_u64() && claim["text"].is_string() && claim["media"].is_array(), "{claim}");
        assert!(claim["integrity"]["score"].is_f64() && claim["integrity"]["decisive_property"].is_string(), "{claim}");
        assert!(claim["date"].as_str().unwrap().ends_with("T00:00:00"), "{claim}");
    }
}

#[test]
fn what_the_official_runner_writes_for_an_export_scores_on_our_release() {
    let contents = built();
    let claims = parsed(&export::official(&contents, Protocol::Veritas).unwrap(), "claims.json");
    for spelling in ["", ".0"] {
        let rows = claims["claims"].as_array().unwrap().iter().map(|claim| {
            format!("{}{spelling},{},north,owl,Intact (certain),success\r\n", claim["id"], claim["integrity"]["score"])
        });
        let text = format!("claim_id,gt_integrity,provider,model,verdict,status\r\n{}", rows.collect::<String>());
        run(&contents.release, text).covers("4 answered").has("mse", 7.25 / 4.0).never_warns("gold");
    }
}

#[test]
fn a_release_gives_the_same_numbers_and_intervals_in_every_layout() {
    let contents = built();
    let answers = [("701", 0.5), ("702", -0.25), ("703", 1.0), ("704", -1.0)];
    let answers = [file("answers", lines(answers.map(|(key, score)| json!({"id": ids::make(key), "score": score}))))];
    let summary = |release: &Release| {
        let field = |name| release.claims().iter().map(|claim| release.field(claim, name).into_owned()).collect();
        let fields: [Vec<String>; 4] = ["publisher", "rectified", "media", "language"].map(field);
        (report(release, &answers, &ReadOptions::default(), 200).unwrap()["runs"][0]["metrics"].clone(), fields)
    };
    let revision = stored::revision(&contents, Vec::new()).unwrap().files;
    for files in [
        export::official(&contents, Protocol::Veritas).unwrap(),
        vec![("export.jsonl".into(), export::jsonl(&contents).unwrap())],
        vec![("revision.zip".into(), zip(&revision))],
        revision,
    ] {
        assert_eq!(summary(&Release::open(&inputs(&files)).unwrap()), summary(&contents.release), "{}", files[0].0);
    }
}

#[test]
fn a_revision_that_was_edited_is_refused() {
    let mut files = stored::revision(&built(), Vec::new()).unwrap().files;
    files[0].1 = String::from_utf8_lossy(&files[0].1).replace("-0.5", "0.5").into();
    assert_says(&Release::open(&inputs(&files)).unwrap_err(), &["gold.json", "SHA-256"]);
}

#[test]
fn the_livefact_export_equals_the_official_files() {
    let records = |bytes: &[u8]| serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap).collect();
    for official in [&livefact_files()[..], &livefact_files()[..2]] {
        let contents = Contents::open(&inputs(official)).unwrap();
        let exported = export::official(&contents, Protocol::Livefact).unwrap();
        let mut exported: Vec<(_, Vec<Value>)> = exported.iter().map(|(name, bytes)| (name, records(bytes))).collect();
        for record in exported.iter_mut().flat_map(|(_, records)| records) {
            assert_eq!(record.as_object_mut().unwrap().remove("canary").unwrap(), contents.release.canary());
        }
        assert_eq!(exported, official.iter().map(|(name, text)| (name, records(text.as_bytes()))).collect::<Vec<_>>());
    }
}

#[test]
fn the_jsonl_export_with_answers_added_scores_those_answers() {
    let contents = Contents::open(&inputs(&livefact_files())).unwrap();
    let exported = String::from_utf8(export::jsonl(&contents).unwrap()).unwrap();
    let text = exported.replace("}\n", r#","prediction":{"before":"Fake","during":"Fake","after":"Real"}}"#);
    run(&contents.release, text)
        .covers("9 answered")
        .has("inf.before.accuracy", 0.0)
        .has("cls.after.accuracy", 1.0 / 3.0);
}

#[test]
fn a_filled_template_is_a_run() {
    let Contents { release, details } = Contents::open(&inputs(&livefact_files())).unwrap();
    let template = export::template(&release, &details);
    assert_says(&refusal(&release, &template), &["nothing was answered"]);
    run(&release, template.replace(",\n", ",Ambiguous\n")).covers("9 answered").has("reasoning_gap", 2.0 / 3.0);
}

#[test]
fn a_release_is_not_exported_in_another_protocols_layout() {
    assert_says(&export::official(&built(), Protocol::Livefact).unwrap_err(), &["veritas release", "jsonl"]);
}
