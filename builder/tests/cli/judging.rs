//! `claimbench judge`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use claimbench_mocks::{Asked, Said, Server, provider, provider_settings};
use serde_json::{Value, json};

use crate::batch_provider::{put, results};
use crate::support::Place;

const JUDGE: &str = "judge gold.csv owl.csv --model wren --out scores.jsonl";
const GOLD: &str = "id,claim,label,reference_evidence\na,A tram flies,no,wheels;rails;wires;depot\nb,A ferry sank,no,afloat;docked\n\
                    c,A bridge opened,yes,ribbon\nd,A tower fell,no,\n";
const RUN: &str =
    "id,prediction,evidence\na,no,It has wheels and rails and wires\nb,no,It is afloat\nc,yes,\nd,no,It stands\n";

/// A fact is a word of the reference, and is supported where the evidence has it.
fn by_words(asked: &Asked) -> Said {
    if asked.task == "judge/facts" {
        return json!({"facts": Vec::from_iter(asked.field("reference").split(';'))}).into();
    }
    let finding = |fact: &Value| json!({"number": fact["number"], "reason": "", "supported": asked.field("evidence").contains(fact["fact"].as_str().unwrap())});
    json!({"facts": Vec::from_iter(asked.data["facts"].as_array().unwrap().iter().rev().map(finding))}).into()
}

fn place(server: &Server) -> Place {
    let place = Place::new();
    place.write("claimbench.toml", format!("[models.wren]\nprovider = \"openai\"\n{}", provider_settings(server, "")));
    place.write("gold.csv", GOLD);
    place.write("owl.csv", RUN);
    place
}

fn scores(place: &Place) -> Value {
    let text = place.read("scores.jsonl");
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["evidence_score"].take()).collect()
}

#[track_caller]
fn assert_report(place: &Place) {
    let scored = place.run("score gold.csv owl.csv --evidence-scores scores.jsonl --json");
    let run = scored.ends(0, &["not an official figure", "leave out 1 claim"]).json()["runs"][0].take();
    assert_eq!(
        [&run["metrics"]["gated_accuracy"]["value"], &run["metrics"]["evidence_score"]["value"]],
        [1.0 / 3.0, 1.25 / 3.0]
    );
    assert!(run["signature"].as_str().unwrap().contains("|evidence:judge:wren@"));
}

#[test]
fn the_score_is_the_share_of_facts_that_are_supported_and_no_reply_is_paid_for_twice() {
    let server = provider(by_words);
    let place = place(&server);
    assert_eq!(place.run(&format!("{JUDGE} --dry-run --json")).succeeds().json()["path"], Value::Null);
    assert!(server.all_requests().is_empty());
    let summary = place.run(&format!("{JUDGE} --json")).succeeds().json();
    assert_eq!(summary["claims"], json!({"judged": 2, "no_evidence": 1, "no_reference": 1}));
    assert_eq!((scores(&place), server.requests().len()), (json!([0.75, 0.5, 0.0, null]), 4));
    assert_report(&place);

    place.write("owl.csv", RUN.replace("It is afloat", "It is afloat and docked"));
    place.run("score gold.csv owl.csv --evidence-scores scores.jsonl").ends(2, &["for other evidence"]);
    place.run(JUDGE).succeeds();
    assert_eq!((scores(&place), server.requests().len()), (json!([0.75, 1.0, 0.0, null]), 5));
}

#[test]
fn a_failed_call_is_pending_and_never_a_zero() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    let server = provider(move |asked| match down.load(SeqCst) && asked.field("evidence").contains("afloat") {
        true => Said::Raw(claimbench_mocks::Response::new(400, "no")),
        false => by_words(asked),
    });
    let place = place(&server);
    place.run(JUDGE).ends(1, &["pending for 1 of 4 answers"]);
    assert!(!place.path("scores.jsonl").exists());
    place.run(&format!("{JUDGE} --allow-partial")).ends(0, &["pending for 1 of 4 answers"]);
    assert_eq!(scores(&place), json!([0.75, null, 0.0, null]));
    is_down.store(false, SeqCst);
    place.run(JUDGE).succeeds();
    assert_report(&place);
}

#[test]
fn a_batch_takes_two_rounds() {
    let server = provider(by_words);
    let (place, command) = (place(&server), format!("{JUDGE} --batch batch --json"));
    for round in 0..2 {
        let file = place.run(&command).ends(1, &["run this command again"]).json()["requests"][0].take();
        put(&place, &format!("results-{round}.jsonl"), &results(&place, &server, &file));
    }
    place.run(&command).succeeds();
    assert_report(&place);
}

#[test]
fn nothing_is_asked_without_a_reference_or_the_text_of_evidence() {
    let server = provider(by_words);
    let place = place(&server);
    place.write("owl.csv", "id,prediction,evidence,notes\na,no,https://trams.example/1,wheels\n");
    place.run(JUDGE).ends(2, &["no text of evidence", "--evidence-column"]);
    assert!(server.all_requests().is_empty());
    place.run(&format!("{JUDGE} --evidence-column notes")).succeeds();
    assert_eq!(scores(&place), json!([0.25]));
    place.write("gold.csv", "id,claim,label\na,A tram flies,no\nb,A tram runs,yes\n");
    place.run(JUDGE).ends(2, &["reference_evidence"]);
}

#[test]
fn scores_of_format_1_still_open() {
    let place = Place::new();
    place.write("gold.csv", GOLD);
    place.write("owl.csv", RUN);
    place.write("scores.jsonl", include_str!("../fixtures/evidence-scores-1/owl.wren.jsonl"));
    assert_report(&place);
}
