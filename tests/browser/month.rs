//! A LiveFact month from headlines to scores, by way of three reviewers.

use claimbench_mocks::newsroom::{self, PERIOD, RELEASE, STORIES};
use claimbench_mocks::provider;
use serde_json::{Value, json};

use crate::visit::Visit;

/// The reviewers overrule the model on this claim,
const OVERRULED: &str = "Ostlund paid for the harbour bridge in Veldoria with a loan.";
/// and each says something else of this one.
const DISPUTED: &str = "A second salt museum is planned in Quenmark by Ivo Dunmoss.";

/// Otherwise they read the headlines as they were meant.
fn key(reviewer: usize, text: &str, question: &str) -> &'static str {
    let (label, word, _) = STORIES.iter().flat_map(|story| story.claims()).find(|claim| claim.2 == text).unwrap();
    match (text, question, word) {
        (OVERRULED, "cls", _) => ["f", "f", "r"][reviewer],
        (DISPUTED, "cls", _) => ["r", "f", "a"][reviewer],
        (_, "inf.before", _) | (_, "inf.during", "4,000") => "a",
        _ => &label[..1],
    }
}

#[tokio::test]
async fn a_month_is_built_reviewed_in_three_rounds_released_and_scored() {
    let (visit, models, release) = (Visit::start().await, provider(newsroom::reply), format!("releases/{RELEASE}"));
    visit.write("news.jsonl", newsroom::archive());
    visit.write("claimbench.toml", newsroom::settings(&models));
    let build =
        || visit.claimbench(&["build", "livefact", "--news", "news.jsonl", "--period", PERIOD, "--out", "releases"]);
    build();
    let calls = models.requests().len();
    visit.claimbench(&["review", "export", &release, "--out", "bundle.json"]);

    visit.open("#/score").await;
    visit.wait_for_text("odel-labelled").await;
    visit.open("#/review").await;
    visit.choose("bundle", &["bundle.json"]).await;
    for (number, name) in ["Ada", "Bo", "Cy"].into_iter().enumerate() {
        visit.sit_down(name).await;
        visit.answer(20, |text, question| key(number, text, question)).await;
        visit.browser.refresh().await.unwrap();
        visit.answer(100, |text, question| key(number, text, question)).await;
        visit.wait_for_text("24 of 24 claims done").await;
        visit.hand_in(RELEASE, name).await;
    }
    let merged: Value =
        serde_json::from_str(&visit.claimbench(&["review", "import", "bundle.json", "rounds", "--json"])).unwrap();
    assert_eq!([&merged["agreed"], &merged["unresolved"][0]["text"]], [&json!(23), &json!(DISPUTED)]);
    build();
    assert_eq!(models.requests().len(), calls);

    visit.open("#/browse").await;
    visit.browser.refresh().await.unwrap();
    visit.wait_for_text("Claims 1 to 23 of 23").await;
    assert!(visit.find(".facts").await.text().await.unwrap().contains("reviewed"));
    assert_eq!(visit.card(OVERRULED, "p.line .tag").await, ["Fake", "Labelled by 3 reviewers"]);
    let visitors = "Veldoria's harbour bridge had 4,000 visitors in its first days.";
    assert_eq!(visit.card(visitors, "[name=window] .tag").await, ["Ambiguous", "Ambiguous", "Real"]);
    visit.click_in_card(visitors, "[value=before]").await;
    assert_eq!(visit.card(visitors, ".headlines li > bdi").await, ["Ostlund completes harbour bridge in Veldoria"]);
    visit.click_in_card(visitors, "[name=shifted]").await;
    let shifted = visitors.replace("Veldoria", "Tarsk");
    assert_eq!(visit.card(&shifted, ".headlines li > bdi").await, ["Quill completes harbour bridge in Tarsk"]);
    visit.click_in_card(&shifted, "[value=after]").await;
    assert_eq!(visit.card(&shifted, ".headlines li").await.len(), 7);

    // It says Fake to the prompts that it gets to: at first all but the last five.
    visit.open("#/score").await;
    visit.click("#prompts summary").await;
    let file = format!("{RELEASE}-prompts.jsonl");
    let prompts = visit.download("prompts", &file).await;
    let reply = |line: &str| {
        let id = &serde_json::from_str::<Value>(line).unwrap()["custom_id"];
        format!("{}\n", json!({"custom_id": id, "response": "[[Fake]]"}))
    };
    let prompts = Vec::from_iter(prompts.lines());
    assert_eq!(prompts.len(), 23 * 3 * 2);
    let (first, last) = prompts.split_at(prompts.len() - 5);
    visit.write("partial.jsonl", String::from_iter(first.iter().copied().map(reply)));
    visit.choose("predictions", &["partial.jsonl"]).await;
    visit.find("#results").await;
    visit.click("[name=prompts-run] option:last-child").await;
    assert_eq!(Vec::from_iter(visit.download("prompts", &file).await.lines()), last);
    visit.click("[name=remove]").await;
    visit.write("whole.jsonl", String::from_iter(prompts.into_iter().map(reply)));
    visit.choose("predictions", &["whole.jsonl"]).await;
    visit.assert_scores_like(&[&release, "whole.jsonl"]).await;
    // Eight claims were written as Fake, and the reviewers found one more.
    let accuracy = visit.find("[data-scope=overall][data-metric='cls.after.accuracy']").await.attr("data-value").await;
    assert_eq!(accuracy.unwrap().unwrap().parse(), Ok(9.0 / 23.0));
    visit.end().await;
}
