//! What quarters have to do with each other.

use claimbench_mocks::Said;
use claimbench_mocks::fact_checks::script;
use serde_json::{Value, json};

use super::{QUARTER, Scene};

const SPLIT: &str = "out/veritas-longitudinal";

fn reviews(scene: &Scene, numbers: &[usize], date: Option<&str>) -> Vec<Value> {
    let all: Vec<Value> = serde_json::from_str(&scene.web.reviews()).unwrap();
    let mut chosen: Vec<Value> = numbers.iter().map(|&number| all[number].clone()).collect();
    chosen.iter_mut().zip(date.iter().cycle()).for_each(|(review, date)| review["datePublished"] = json!(date));
    chosen
}

fn ids(scene: &Scene, release: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    scene.place.claims(release).into_iter().filter(is_wanted).map(|claim| claim["id"].clone()).collect()
}

#[test]
fn a_claim_of_an_earlier_release_is_not_released_again() {
    let scene = Scene::new();
    let all =
        [reviews(&scene, &[0, 5, 11], Some("2024-08-01")), reviews(&scene, &[1, 2, 6, 8, 9, 12, 19], None)].concat();
    scene.place.write("reviews.json", json!(all).to_string());
    scene.build("--period 2024-Q3 --all").succeeds();
    assert_eq!(
        scene.build("--period 2024-Q4").succeeds().stage("near_duplicates")["dropped"],
        json!({"near_duplicate": 1})
    );
    assert!(
        scene
            .place
            .run("explain --dropped near_duplicate")
            .succeeds()
            .out
            .contains("in 2024-Q3: \"Gloamford has closed")
    );

    let marked = |release| ids(&scene, release, |claim| claim["longitudinal"] == true);
    assert_eq!((marked(QUARTER).len(), marked(SPLIT)), (4, marked("out")));
    assert_eq!(ids(&scene, SPLIT, |claim| claim["date"].as_str() < Some("2024-10")), marked("out/veritas-2024-Q3"));
    assert_eq!(scene.place.claims("out").len(), 3 + 6);
    assert!(!scene.place.run("verify out").succeeds().err.contains("repeat"));
}

#[test]
fn an_embedding_model_finds_what_words_do_not() {
    for provider in ["openai", "gemini"] {
        let scene = Scene::with("", |asked| {
            // Each length has an axis of its own, but the tram and the harvest are one.
            let axis = |text: &str| if text.contains("tram") || text.contains("harvest") { 0 } else { text.len() };
            let vector =
                |text: &Value| (0..100).map(|at| if at == axis(text.as_str().unwrap()) { 5.0 } else { 0.0 }).collect();
            if asked.task == "embed" {
                Said::Vectors(asked.data.as_array().unwrap().iter().map(vector).collect())
            } else {
                script(asked)
            }
        });
        scene.place.write("reviews.json", json!(reviews(&scene, &[1, 5, 6], None)).to_string());
        assert_eq!(scene.build("--all").succeeds().stage("near_duplicates")["kept"], 3);
        scene.edit_settings(
            "[roles]",
            &format!("[models.elk]\nprovider = \"{provider}\"\n[roles]\nembedding = \"elk\""),
        );
        for _ in 0..2 {
            assert_eq!(scene.build("--all").succeeds().stage("near_duplicates")["kept"], 2);
        }
        assert_eq!(scene.asked().iter().filter(|asked| asked.task == "embed").count(), 1);
    }
}

#[test]
fn a_claim_that_its_page_dates_to_an_earlier_quarter_is_dropped() {
    let scene = Scene::new();
    scene.place.write("reviews.json", json!(reviews(&scene, &[1], Some("2025-01-02"))).to_string());
    assert_eq!(scene.build("--until articles").succeeds().stage("articles")["dropped"], json!({"other_period": 1}));
}

#[test]
fn a_twin_that_was_replaced_in_one_quarter_is_not_released_in_the_next() {
    let scene = Scene::new();
    let all = [reviews(&scene, &[0, 3], Some("2024-08-01")), reviews(&scene, &[5, 19], None)].concat();
    scene.place.write("reviews.json", json!(all).to_string());
    scene.build("--period 2024-Q3").succeeds();
    assert_eq!(scene.place.claims("out/veritas-2024-Q3")[0]["text"], "Gloamford keeps four libraries open");
    assert_eq!(
        scene.build("--period 2024-Q4").succeeds().stage("near_duplicates")["dropped"],
        json!({"near_duplicate": 1})
    );
}

#[test]
fn another_review_of_a_claim_stands_in_for_a_page_that_is_gone() {
    let scene = Scene::new();
    let mut both = reviews(&scene, &[16, 1], Some("2024-10-01"));
    (both[0]["claimReviewed"], both[1]["datePublished"]) = (both[1]["claimReviewed"].clone(), json!("2024-11-02"));
    scene.place.write("reviews.json", json!(both).to_string());
    scene.build("--all").succeeds();
    let claim = scene.claim("ferry");
    assert_eq!((&claim["review_url"], &claim["date"]), (&both[1]["url"], &json!("2024-10-01")));
}
