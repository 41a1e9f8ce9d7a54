//! Scoring on the site's own releases.

use serde_json::{Value, json};

use crate::fixtures::write_run;
use crate::visit::Visit;

#[tokio::test]
async fn the_sample_scores_in_one_click_and_is_marked() {
    let visit = Visit::with_demo().await;
    visit.open("").await;
    visit.wait_for_text("demo-veritas-2024-Q3").await;
    visit.click("[name=sample]").await;
    visit.find("[data-metric=mse][data-run=simulated-weak]").await;
    assert_eq!(visit.find(".runs .tag").await.text().await.unwrap(), "simulated");
    visit.wait_for_text("everything here is invented").await;
    assert!(!visit.requests().iter().any(|request| request.contains("/claims/")));
    let asked = |file: &str| visit.requests().iter().position(|request| request.contains(file)).unwrap();
    assert!(asked("releases/index.json") < asked("worker"));
    visit.select("release-id", "~all").await;
    visit.wait_for_text("All runs: release:demo-veritas-2024-Q3-to-2025-Q4").await;
    visit.end().await;
}

#[tokio::test]
async fn a_file_finds_its_quarter_and_each_option_gives_the_command_lines_digits() {
    let (visit, release) = (Visit::with_demo().await, "releases/demo-veritas-2025-Q1");
    write_run(&visit, release, "mine.csv");
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.assert_scores_like(&[release, "mine.csv"]).await;
    visit.select("where-language", "en").await;
    visit.assert_scores_like(&[release, "mine.csv", "--where", "language=en"]).await;
    visit.select("where-language", "").await;
    visit.assert_scores_like(&[release, "mine.csv"]).await;
    visit.select("by", "publisher").await;
    visit.select("missing", "skip").await;
    visit.assert_scores_like(&[release, "mine.csv", "--by", "publisher", "--missing", "skip"]).await;
    visit.select("release-id", "demo-veritas-2024-Q3").await;
    visit.wait_for_text("These predictions have answers to demo-veritas-2025-Q1").await;
    assert_eq!(visit.script("return document.querySelectorAll('[data-metric]').length").await, 0);
    visit.end().await;
}

#[tokio::test]
async fn a_dropped_file_of_several_quarters_scores_on_all_of_them() {
    let visit = Visit::with_demo().await;
    // The command line would add a notice that the folder holds more than quarters.
    let mut index: Value = serde_json::from_slice(&std::fs::read(visit.path("releases/index.json")).unwrap()).unwrap();
    index["releases"]
        .as_array_mut()
        .unwrap()
        .retain(|listing| listing["id"].as_str().unwrap().starts_with("demo-veritas-20"));
    visit.write("releases/index.json", index.to_string());
    write_run(&visit, "releases", "long.csv");
    visit.open("").await;
    visit.find("table").await;
    let drop = "const dataTransfer = new DataTransfer();\
                dataTransfer.items.add(new File([arguments[0]], 'long.csv'));\
                document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true, cancelable: true}))";
    visit.browser.execute(drop, vec![json!(std::fs::read_to_string(visit.path("long.csv")).unwrap())]).await.unwrap();
    visit.assert_scores_like(&["releases", "long.csv"]).await;
    visit.click("[name=remove]").await;
    write_run(&visit, "releases/demo-veritas-2024-Q3", "run/early.csv");
    write_run(&visit, "releases/demo-veritas-2024-Q4", "run/.cache/checkpoint.csv");
    visit.choose("predictions-folder", &["run"]).await;
    visit.assert_scores_like(&["releases/demo-veritas-2024-Q3", "run"]).await;
    visit.end().await;
}

#[tokio::test]
async fn the_template_can_be_filled_and_pasted_and_an_open_question_is_asked() {
    let (visit, release) = (Visit::with_demo().await, "releases/demo-veritas-2025-Q4");
    visit.open("#/score").await;
    let template = visit.download("template", "demo-veritas-2025-Q4-template.csv").await;
    assert_eq!(template, visit.claimbench(&["export", release, "--as", "template"]));
    let rows = template.lines().skip(1).take(5).enumerate().map(|(number, row)| format!("{},0.{number}\n", &row[..16]));
    let text = format!("id,prediction\n{}", String::from_iter(rows));
    visit.write("pasted.csv", &text);
    visit.click(".drop summary").await;
    visit.find("textarea").await.send_keys(&text).await.unwrap();
    visit.click("[name=add-pasted]").await;
    visit.select("answer", "probability").await;
    let printed = visit.claimbench(&["score", release, "pasted.csv", "--scale", "probability", "--json"]);
    let expected = serde_json::from_str::<Value>(&printed).unwrap()["runs"][0]["metrics"]["mse"]["value"].to_string();
    assert_eq!(
        visit.find("[data-metric=mse][data-run=pasted]").await.attr("data-value").await.unwrap(),
        Some(expected)
    );
    visit.write("empty.json", "{}");
    visit.choose("predictions", &["empty.json"]).await;
    assert!(visit.find(".runs .error").await.text().await.unwrap().contains("nothing was answered"));
    visit.end().await;
}

#[tokio::test]
async fn texts_are_checked_against_ids_and_replies_with_several_verdicts_open() {
    let (visit, release) = (Visit::with_demo().await, "releases/demo-veritas-2025-Q1");
    let claims = visit.claimbench(&["export", release, "--as", "jsonl"]);
    let claims = Vec::from_iter(claims.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let reply = "Verdict: Intact\nOn reflection the ledger says otherwise.\nVerdict: Compromised";
    let rows = claims.windows(2).map(|pair| json!({"id": pair[1]["id"], "claim": pair[0]["text"], "response": reply}));
    visit.write("mine.json", Value::from_iter(rows).to_string());
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.json"]).await;
    visit.wait_for_text("They fit if the ids are shifted down by one").await;
    visit.assert_scores_like(&[release, "mine.json"]).await;
    visit.click("table td:last-child button").await;
    visit.wait_for_text("mine: several verdicts").await;
    visit.wait_for_text("On reflection the ledger").await;
    visit.end().await;
}
