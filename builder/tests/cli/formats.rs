//! What users stored with each format version still opens whole. The fixtures are never rewritten.

use std::fs;
use std::path::Path;

use claimbench_mocks::{Response, Server, provider_settings};
use serde_json::json;

use crate::support::Place;

fn with_fixture(version: &str) -> Place {
    fn copy(folder: &Path, prefix: &str, place: &Place) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
            if entry.path().is_dir() {
                copy(&entry.path(), &format!("{name}/"), place)
            } else {
                place.write(&name, fs::read(entry.path()).unwrap())
            }
        }
    }
    let place = Place::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(version), "", &place);
    place
}

fn with_store(version: &str) -> Place {
    let place = with_fixture(version);
    fs::create_dir_all(place.path("work")).unwrap();
    rusqlite::Connection::open(place.path("work/store.sqlite"))
        .unwrap()
        .execute_batch(&place.read("store.sql"))
        .unwrap();
    place
}

#[test]
fn releases_of_format_1_verify_and_score() {
    let place = with_fixture("format-1");
    place.run("verify releases").succeeds();
    let claims = place.claims("releases/veritas-2024-Q1");
    assert_eq!(
        (&claims[0]["text"], &claims[0]["integrity"]),
        (&json!("Gloamford has bought a second tram"), &json!(1.0))
    );
    for (release, answers, metric, expected) in [
        ("veritas-2024-Q1", format!("id,prediction\n{},Compromised", claims[0]["id"]), "mse", 2.5),
        ("imported-veritas", "id,prediction,veracity\n7,-0.5,-1".to_owned(), "veracity.mse", 0.25),
        ("imported-livefact", "id,window,prediction\ne1_c1,before,Ambiguous".to_owned(), "reasoning_gap", 1.0),
        ("imported-labels", "id,prediction\na,yes\nb,yes".to_owned(), "accuracy", 0.5),
    ] {
        place.write("run.csv", answers);
        let report = place.run(&format!("score releases/{release} run.csv --json")).succeeds().json();
        assert_eq!(report["runs"][0]["metrics"][metric]["value"], expected, "{release}");
    }
}

#[test]
fn exports_of_format_1_open_as_the_revisions_that_they_were_made_from() {
    let (place, exports) = (with_fixture("format-1"), with_fixture("export-1"));
    for release in ["veritas-2024-Q1", "imported-livefact", "imported-labels"] {
        place.write("export.jsonl", exports.read(&format!("{release}.jsonl")));
        let again = |release: &str| place.run(&format!("export {release} --as jsonl")).succeeds().out;
        assert_eq!(again("export.jsonl"), again(&format!("releases/{release}")));
    }
}

#[test]
fn a_store_and_settings_of_format_1_explain_and_build() {
    let place = with_store("format-1");
    assert!(place.run("explain https://desk.example/3").succeeds().out.contains("dropped as unlisted_publisher"));
    place.run("build veritas --offline --config claimbench.toml --out out").succeeds();
    let essentials = |release| {
        Vec::from_iter(
            place.claims(release).iter().map(|claim| json!([claim["id"], claim["text"], claim["integrity"]])),
        )
    };
    assert_eq!(essentials("out"), essentials("releases/veritas-2024-Q1"));
    place.run("verify out --deploy").succeeds();
}

#[test]
fn a_store_of_format_2_keeps_its_verdicts_and_pages_and_its_releases_open() {
    let place = with_store("format-2");
    place.run("verify releases").succeeds();
    let photo = &place.claims("releases/veritas-longitudinal")[1];
    assert_eq!(
        (&photo["text"], &photo["integrity"]),
        (&json!("The image shows a flood in Ostmere in 2011"), &json!(8.0 / 9.0))
    );
    assert_eq!(photo["raters"]["veracity"][2]["score"], 2.0 / 3.0);
    assert!(place.run("explain flooded·station").succeeds().out.contains("dropped as twin_released"));
    place.run("review export --work work --period 2024-Q4 --out bundle.json").succeeds();
    assert!(place.read("bundle.json").contains("banned all pencils"));
    // Another setting makes the stage read each page again, from the store.
    place.write(
        "claimbench.toml",
        place.read("claimbench.toml").replace("longitudinal_claims = 4", "least_article_chars = 900"),
    );
    assert_eq!(place.build("reviews.json --offline --until articles").succeeds().stage("articles")["kept"], 2);
}

#[test]
fn a_release_that_says_where_its_media_came_from_opens() {
    let place = with_fixture("media-origin-1");
    place.run("verify releases").succeeds();
    let claims = place.claims("releases/veritas-2024-Q4");
    let photo = claims.iter().find(|claim| claim["media_origin"] == "article_cropped").unwrap();
    let file = photo["media_files"].as_object().unwrap().values().next().unwrap();
    assert_eq!((&file["origin"], &file["crop"]["right"]), (&json!("article"), &json!(75)));
}

/// The store's format, and every record with its id and hash.
fn stored_records(place: &Place) -> (u32, Vec<(i64, Vec<u8>, String)>) {
    let store = rusqlite::Connection::open(place.path("work/store.sqlite")).unwrap();
    let mut query = store.prepare("SELECT id, hash, json FROM record ORDER BY id").unwrap();
    let records = query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    (store.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap(), records)
}

#[test]
fn migrating_a_store_of_format_2_keeps_each_record_and_stores_none_again() {
    let place = with_store("format-2");
    let (format, records) = stored_records(&place);
    assert!(format == 2 && records.len() > 5);
    place.build("reviews.json --offline --until duplicates").succeeds();
    assert_eq!(stored_records(&place), (4, records));
}

#[test]
fn a_store_of_format_3_explains_and_resumes() {
    let place = with_store("format-3");
    assert!(place.run("explain https://other.example/4").succeeds().out.contains("dropped as unlisted_publisher"));
    let (_, records) = stored_records(&place);
    assert_eq!(place.build("reviews.csv").succeeds().stage("duplicates")["out"], 2);
    assert_eq!(stored_records(&place).1, records);
}

#[test]
fn a_store_of_format_4_answers_from_its_replies() {
    let (place, models) = (with_store("format-4"), Server::start(|_| Response::new(500, "")));
    place.write("claimbench.toml", format!("[models.owl]\nprovider = \"openai\"\n{}", provider_settings(&models, "")));
    place.run("run gold.csv --model owl --out run.jsonl").succeeds();
    assert!(models.requests().is_empty());
    let report = place.run("score gold.csv run.jsonl --json").succeeds().json();
    assert_eq!(report["runs"][0]["metrics"]["accuracy"]["value"], 0.5);
}

#[test]
fn a_collected_item_that_has_changed_is_never_used() {
    let place = with_store("format-1");
    let store = rusqlite::Connection::open(place.path("work/store.sqlite")).unwrap();
    store.execute_batch("UPDATE collected SET item = replace(item, 'second tram', 'fourth tram')").unwrap();
    place.run("build veritas --offline --config claimbench.toml --out out").ends(2, &["damaged", "collected item"]);
}

#[test]
fn a_release_is_not_opened_past_an_index_of_a_later_format() {
    let place = with_fixture("format-1");
    place.write("releases/index.json", r#"{"format": 3}"#);
    place.run("export releases/veritas-2024-Q1 --as jsonl").ends(2, &["index.json", "Update claimbench"]);
}
