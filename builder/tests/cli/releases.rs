//! What is released, how it changes, and `verify`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{HEADER, Place, assert_adds_up, row};

/// A full quarter, a short one and one with too few true claims. Only `desk.example` ever rates a claim true.
fn three_quarters() -> Place {
    let (place, mut table, mut number) = (Place::new(), HEADER.to_owned(), 0);
    for (date, true_claims, false_claims) in [("2024-01-02", 520, 540), ("2024-04-02", 30, 60), ("2024-07-02", 24, 60)]
    {
        for (rating, site, claims) in [
            ("True", "desk.example", true_claims),
            ("False", "desk.example", false_claims),
            ("False", "checks.example", 50),
        ] {
            table.extend((number..number + claims).map(|number| row(number, rating, date, site)));
            number += claims;
        }
    }
    place.write("reviews.csv", table);
    place
}

fn manifest(place: &Place, release: &Value) -> Value {
    serde_json::from_str(&place.read(&format!("{}/manifest.json", release["path"].as_str().unwrap()))).unwrap()
}

#[test]
fn quarters_are_capped_balanced_and_matched_or_say_that_they_are_not() {
    let place = three_quarters();
    let built = place.build("reviews.csv").succeeds();
    assert_eq!(built.stage("release")["dropped"], json!({"over_quota": 110, "surplus": 80}));
    let releases = built.json()["releases"].take();
    let expected = [(500, 500, vec![]), (30, 30, vec!["Short"]), (24, 110, vec!["Unbalanced", "Short"])];
    for (release, (intact, compromised, gists)) in releases.as_array().unwrap().iter().zip(expected) {
        let (manifest, path) = (manifest(&place, release), release["path"].as_str().unwrap());
        assert_eq!(manifest["counts"]["classes"], json!({"Intact": intact, "Compromised": compromised}));
        assert_eq!(manifest["labels_from"]["kind"], "publishers_ratings");
        assert_adds_up(&manifest["funnel"]);
        let claims = place.claims(path);
        assert_eq!(claims.iter().all(|claim| claim["publisher"] == "desk.example"), intact == compromised);
        place.write("run.csv", format!("id,prediction\n{},Intact", claims[0]["id"]));
        let scored = place.run(&format!("score {path} run.csv --resamples 0")).succeeds().out;
        assert_eq!(Vec::from_iter(["Unbalanced", "Short"].into_iter().filter(|gist| scored.contains(gist))), gists);
    }
    assert_eq!(place.build("reviews.csv --all").succeeds().stage("release")["kept"], 1384);
}

#[test]
fn a_period_alone_gives_the_same_revision_and_a_seed_gives_another() {
    let place = three_quarters();
    let second = |flags| {
        let releases = place.build(&format!("reviews.csv {flags}")).succeeds().json()["releases"].take();
        let is_second = |release: &&Value| release["id"] == "veritas-2024-Q2";
        (
            releases.as_array().unwrap().len(),
            releases.as_array().unwrap().iter().find(is_second).unwrap()["path"].clone(),
        )
    };
    let (all, alone, reseeded) = (second(""), second("--period 2024-Q2"), second("--period 2024-q2 --seed 1"));
    assert_eq!((all.0, alone.0, &all.1), (3, 1, &alone.1));
    let (old, new) = (place.claims(alone.1.as_str().unwrap()), place.claims("out/veritas-2024-Q2"));
    assert_ne!(old, new);
    assert_eq!(new, place.claims(reseeded.1.as_str().unwrap()));
    place.run("verify out").succeeds();
    place.build("reviews.csv --period 2023-Q1").ends(1, &["no claim is left in 2023-Q1"]);
    place.build("reviews.csv --period 2023").ends(2, &["2024-Q4"]);
}

#[test]
fn a_correction_keeps_the_id_and_the_old_revision_and_changes_the_signature() {
    let place = Place::new();
    let signature = |rating| {
        place.write("reviews.csv", HEADER.to_owned() + &row(1, rating, "2024-01-02", "desk.example"));
        let path = place.build("reviews.csv").succeeds().json()["releases"][0]["path"].as_str().unwrap().to_owned();
        if !place.path("run.csv").exists() {
            place.write("run.csv", format!("id,prediction\n{},Intact", place.claims("out")[0]["id"]));
        }
        path
    };
    let (old, new) = (signature("False"), signature("True"));
    let [old, new, newest] = [old.as_str(), &new, "out/veritas-2024-Q1/"]
        .map(|release| place.run(&format!("score {release} run.csv --json")).succeeds().json()["runs"][0].take());
    assert_eq!((&old["metrics"]["mse"]["value"], &new["metrics"]["mse"]["value"]), (&json!(4.0), &json!(0.0)));
    assert_ne!(old["signature"], new["signature"]);
    assert_eq!(new, newest);
}

#[test]
fn verify_finds_each_kind_of_damage_and_a_rebuild_mends_it() {
    let place = Place::new();
    let path = place.run("demo --out out --json").succeeds().json()["releases"][0]["path"].as_str().unwrap().to_owned();
    let whole = place.tree("out");
    for target in ["out", "out/demo-veritas-2024-Q3", &path] {
        place.run(&format!("verify {target} --deploy")).succeeds();
    }
    for (file, from, to) in [
        (format!("{path}/gold.json"), "-1.0", "1.0"),
        (format!("{path}/claims/000.json"), "Quillow", "Qwillow"),
        (format!("{path}/manifest.json"), "fictional and", "real and"),
        (format!("{path}/sample/simulated-weak.csv"), "", ""),
        ("out/index.json".to_owned(), "\"claims\": 52", "\"claims\": 53"),
    ] {
        if from.is_empty() {
            fs::remove_file(place.path(&file)).unwrap();
        } else {
            place.write(&file, place.read(&file).replacen(from, to, 1));
        }
        place.run("verify out").ends(1, &[file.rsplit('/').next().unwrap()]);
        place.run("demo --out out").succeeds();
        assert!(place.tree("out") == whole, "{file}");
    }
    place.run("verify sites.txt").ends(2, &["sites.txt"]);
}

#[test]
fn only_declared_sources_pass_for_deployment() {
    let place = Place::new();
    place.write("data/reviews.csv", HEADER.to_owned() + &row(1, "False", "2024-01-02", "desk.example"));
    place.build("data/reviews.csv").succeeds();
    place.run("verify out").ends(0, &["not to be deployed"]);
    place.run("verify out --deploy").ends(1, &["\"reviews.csv\""]);
    fs::remove_dir_all(place.path("out")).unwrap();
    place.write("claimbench.toml", "[sources.'reviews.csv']\nlicence = 'CC0'\nredistributable = true");
    let release = place.build("data/reviews.csv").succeeds().json()["releases"][0].take();
    assert_eq!(
        manifest(&place, &release)["sources"],
        json!([{"name": "reviews.csv", "licence": "CC0", "redistributable": true}])
    );
    place.run("verify out --deploy").succeeds();
}

#[test]
fn the_demo_is_balanced_varied_and_marked() {
    let place = Place::new();
    let built = place.run("demo --json").succeeds();
    assert_eq!(built.stage("release")["kept"], 312);
    for release in &built.json()["releases"].as_array().unwrap()[..6] {
        let manifest = manifest(&place, release);
        assert_eq!(manifest["counts"]["classes"], json!({"Intact": 25, "Compromised": 25, "Unknown": 2}));
        assert_eq!((&manifest["origin"], &manifest["labels_from"]["kind"]), (&json!("demo"), &json!("model_labelled")));
    }
    let languages: BTreeSet<String> =
        place.claims("local/releases").iter().map(|claim| claim["language"].as_str().unwrap().into()).collect();
    assert_eq!(Vec::from_iter(languages), ["ar", "de", "en", "es", "fr", "hi", "ja"]);
    assert!(!place.path("work").exists());
}

#[test]
fn a_build_says_what_it_shrinks_leaves_behind_or_repeats() {
    let place = Place::new();
    let build = |rows: &[(usize, &str, &str)]| {
        let rows = rows.iter().map(|&(number, rating, date)| row(number, rating, date, "desk.example"));
        place.write("reviews.csv", HEADER.to_owned() + &String::from_iter(rows));
        place.build("reviews.csv")
    };
    let first =
        build(&[(1, "False", "2024-01-02"), (2, "False", "2024-01-02")]).succeeds().json()["releases"][0].take();
    let second = build(&[(1, "False", "2024-01-02")]).ends(0, &["veritas-2024-Q1 shrinks from 2 to 1 claim"]);
    assert_eq!((&first["replaces"], &second.json()["releases"][0]["replaces"]), (&Value::Null, &first["revision"]));
    let conflict = "in veritas-2024-Q1 and veritas-2024-Q2 with different gold";
    build(&[(1, "True", "2024-04-02")]).ends(0, &["no claim for \"veritas-2024-Q1\"", conflict]);
    place.run("verify out").ends(1, &[conflict]);
    place.run("export out --as jsonl").ends(2, &["veritas-2024-Q1 and veritas-2024-Q2 both hold"]);
    place.write("labels.csv", "id,claim,label\na,Gloamford has a tram,yes\n");
    place.run("import labels.csv --out out --id veritas-2024-Q1").ends(2, &["another kind"]);
}
