//! Downloading prompts.

use serde_json::json;

use crate::visit::Visit;

#[tokio::test]
async fn a_batch_is_the_one_that_the_command_line_writes() {
    let visit = Visit::with_demo().await;
    visit.open("#/score?release=demo-veritas-2024-Q4").await;
    visit.click("#prompts summary").await;
    visit.select("prompts-format", "anthropic-batch").await;
    visit.click("[name=prompts]").await;
    visit.wait_for_text("A batch names its model").await;
    visit.find("[name=prompts-model]").await.send_keys("owl-1").await.unwrap();
    let saved = visit.download("prompts", "demo-veritas-2024-Q4-anthropic-batch.json").await;
    let flags = ["--as", "anthropic-batch", "--model", "owl-1", "--out", "batch.json"];
    visit.claimbench(&[&["prompts", "releases/demo-veritas-2024-Q4"], &flags[..]].concat());
    assert_eq!(saved, std::fs::read_to_string(visit.path("batch.json")).unwrap());
    visit.end().await;
}

#[tokio::test]
async fn images_come_from_a_local_release_and_missing_media_are_never_passed_over_in_silence() {
    let visit = Visit::with_demo().await;
    let claims = [1, 2].map(|id| {
        json!({"id": id, "text": "Gloamford has a flying tram", "date": "2024-01-05", "integrity": {"score": -1},
               "media": [{"type": "image", "id": id, "file_path": format!("images/{id}.jpg")}]})
    });
    visit.write("official/claims.json", json!({"claims": claims}).to_string());
    visit.write("official/images/1.jpg", b"\xff\xd8\xff");
    visit.open("#/score").await;
    visit.choose("release-folder", &["official"]).await;
    visit.wait_for_text("imported-veritas").await;
    visit.click("#prompts summary").await;
    visit.click("[name=prompts]").await;
    visit.wait_for_text("2 (image:2)").await;
    visit.select("prompts-media", "missing").await;
    let saved = visit.download("prompts", "imported-veritas-2024-Q1-prompts.jsonl").await;
    assert_eq!(Vec::from_iter(saved.lines().map(|line| line.contains("data:image/jpeg;base64,/9j/"))), [true, false]);
    visit.wait_for_text("Their prompts say so").await;
    visit.end().await;
}
