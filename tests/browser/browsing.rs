//! Browsing, and what a release may not do to the page.

use serde_json::json;

use crate::visit::Visit;

#[tokio::test]
async fn claims_are_browsed_by_quarter_and_filter_and_the_url_keeps_both() {
    let visit = Visit::with_demo().await;
    visit.open("").await;
    visit.click("a[href='#/browse?release=demo-veritas-2024-Q4']").await;
    visit.wait_for_text("Claims 1 to 25 of 52").await;
    visit.click(".pager a").await;
    visit.wait_for_text("Claims 26 to 50 of 52").await;
    visit.select("release-id", "~all").await;
    visit.select("where-quarter", "2025-Q2").await;
    visit.select("where-language", "ar").await;
    visit.browser.refresh().await.unwrap();
    visit.find(".claim").await;
    let exported = visit.claimbench(&["export", "releases/demo-veritas-2025-Q2", "--as", "jsonl"]);
    let claims = exported.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let expected: Vec<_> =
        claims.filter(|claim| claim["language"] == "ar").map(|claim| json!([claim["text"], "rtl"])).collect();
    let shown = "return [...document.querySelectorAll('.claim .text')].map(it => [it.textContent, getComputedStyle(it).direction])";
    assert_eq!(visit.script(shown).await, json!(expected));
    visit.open("#/browse?release=absent").await;
    visit.wait_for_text("no release \"absent\"").await;
    visit.end().await;
}

#[tokio::test]
async fn markup_in_a_release_or_a_run_stays_text() {
    let (visit, markup) = (Visit::start().await, "<img src=x class=planted>");
    let claim = json!({"id": 1, "text": markup, "language": markup, "review_url": "javascript:void(0)", "media": [], "integrity": {"score": 1}});
    visit.write("claims.json", json!({"claims": [claim]}).to_string());
    visit.claimbench(&["import", "claims.json", "--out", "releases"]);
    visit.open("#/browse").await;
    assert_eq!(visit.find(".claim .text").await.text().await.unwrap(), markup);
    let planted = "return document.querySelectorAll('.planted, a[href^=javascript]').length";
    assert_eq!(visit.script(planted).await, 0);
    visit.write(&format!("{markup}.csv"), "id,prediction\n1,Intact\n");
    visit.open("#/score?by=language").await;
    visit.choose("predictions", &[&format!("{markup}.csv")]).await;
    assert_eq!(visit.find("[data-metric=mse]").await.attr("data-run").await.unwrap().unwrap(), markup);
    assert_eq!(visit.script(planted).await, 0);
    visit.end().await;
}

#[tokio::test]
async fn gold_that_was_changed_on_the_server_is_refused() {
    let visit = Visit::with_demo().await;
    let revision = visit.path("releases/demo-veritas-2025-Q4").read_dir().unwrap().next().unwrap().unwrap().path();
    let gold = std::fs::read_to_string(revision.join("gold.json")).unwrap();
    std::fs::write(revision.join("gold.json"), gold.replacen("-1.0", "1.0", 1)).unwrap();
    visit.open("#/score").await;
    visit.wait_for_text("gold.json: the release is damaged").await;
    visit.end().await;
}
