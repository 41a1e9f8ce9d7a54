//! The main jobs in a second browser. `./dev test-firefox` sets it up.

use crate::fixtures::{QUARTER, write_run};
use crate::visit::Visit;

#[tokio::test]
#[ignore = "needs Firefox"]
async fn scoring_browsing_and_a_reload_work() {
    let (visit, release) = (Visit::in_firefox().await, format!("releases/{QUARTER}"));
    visit.claimbench(&["demo", "--out", "releases"]);
    write_run(&visit, &release, "mine.csv");
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.select("where-language", "en").await;
    for _ in 0..2 {
        visit.assert_scores_like(&[&release, "mine.csv", "--where", "language=en"]).await;
        visit.browser.refresh().await.unwrap();
    }
    visit.click("nav a[href^='#/browse']").await;
    visit.wait_for_text("Claims 1 to 25 of 52").await;
    visit.select("release-id", "~all").await;
    visit.click(".timeline [value='2025-Q1']").await;
    visit.select("where-class", "Intact").await;
    visit.wait_for_text("Claims 1 to 25 of 25").await;
    visit.browser.refresh().await.unwrap();
    visit.wait_for_text("Claims 1 to 25 of 25").await;
    visit.browser.close().await.unwrap();
}
