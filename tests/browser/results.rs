//! What a researcher does with scores: opening numbers, exporting, cancelling, and going offline.

use serde_json::Value;

use crate::fixtures::{QUARTER, claims, write_run, write_skilled_run};
use crate::visit::Visit;

#[tokio::test]
async fn a_table_is_gold_by_its_name_or_on_request_and_never_by_its_columns() {
    let visit = Visit::with_demo().await;
    let table = |labels: [&str; 2]| {
        format!("id,claim,label\nk1,Gloamford flooded,{}\nk2,Gloamford votes,{}\n", labels[0], labels[1])
    };
    visit.write("mine.csv", table(["true", "true"]));
    for name in ["gold.csv", "key.csv"] {
        visit.write(name, table(["true", "false"]));
        visit.open_in_new_tab("").await;
        visit.choose("files", &[name, "mine.csv"]).await;
        if name == "key.csv" {
            visit.click("[name=use-as-gold]").await;
        }
        visit.assert_scores_like(&[name, "mine.csv"]).await;
        if name == "gold.csv" {
            visit.forget().await;
        }
    }
    visit.click(".brand").await;
    visit.choose("files", &["gold.csv"]).await;
    visit.click("[name=old-gold]").await;
    visit.assert_scores_like(&["key.csv", "mine.csv", "gold.csv"]).await;
    visit.find("[name=sample]:disabled").await;
    visit.end().await;
}

#[tokio::test]
async fn counts_and_differences_open_their_claims_with_reply_answer_and_gold() {
    let (visit, release) = (Visit::with_demo().await, format!("releases/{QUARTER}"));
    let all = claims(&visit, &release);
    let rows = format!("{},\"Surely [[Intact]]\"\n{},I cannot say\nstranger,Intact\n", all[0]["id"], all[1]["id"]);
    visit.write("short.csv", format!("id,response\n{rows}"));
    write_skilled_run(&visit, &release, "owl.csv", 50);
    visit.open(&format!("#/score?release={QUARTER}")).await;
    visit.choose("predictions", &["owl.csv", "short.csv"]).await;
    let count = |column: usize| format!("[data-title=Coverage] tr:nth-child(2) td:nth-child({column}) button");
    visit.click(&count(7)).await;
    visit.find(".answer").await;
    let gold = format!("{:.2}", all[1]["integrity"].as_f64().unwrap());
    let shown = visit.texts(".answer :is(.text, strong, .reply)").await;
    assert_eq!(
        [&shown[0], &shown[2], &shown[3]],
        [all[1]["text"].as_str().unwrap(), "No answer: unparsed", "I cannot say"]
    );
    assert!(shown[1].starts_with(&gold) && shown.len() == 4, "{shown:?}");
    visit.click("[name=close]").await;
    visit.click(&count(9)).await;
    visit.wait_for_text("short: unknown ids").await;
    assert_eq!(visit.texts(".answer").await, ["stranger"]);
    visit.click("[name=close]").await;
    visit.click(&count(4)).await;
    visit.wait_for_text(&format!("1 to 25 of {}", all.len() - 2)).await;
    visit.click("[name=next]").await;
    visit.wait_for_text("26 to ").await;
    visit.click("[name=close]").await;
    visit.wait_for_text("owl is better than short").await;
    visit.click("[name=disagree]").await;
    visit.wait_for_text("Where owl and short disagree").await;
    visit.click(".answer a").await;
    visit.wait_for_text("Claims 1 to 1 of 1").await;
    visit.browser.back().await.unwrap();
    visit.click("dialog[open] [name=close]").await;
    let svg = visit.save("a[download='primary-metric.svg']", "primary-metric.svg").await;
    visit.claimbench(&["score", &release, "owl.csv", "short.csv", "--charts", "charts"]);
    assert_eq!(svg, std::fs::read(visit.path("charts/primary-metric.svg")).unwrap());
    let markdown = visit.save("[data-title=Coverage] button[value=md]", "table-coverage.md").await;
    assert!(String::from_utf8(markdown).unwrap().contains(&format!(
        "| short | {} | 1 | {} |",
        all.len(),
        all.len() - 2
    )));
    visit.end().await;
}

#[tokio::test]
async fn long_work_shows_its_values_first_then_its_progress_and_can_be_cancelled() {
    let visit = Visit::with_demo().await;
    write_run(&visit, "releases", "mine.csv");
    visit.open("#/score?release=~all&resamples=1000000&by=publisher&slice-intervals=yes").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.find("#results[aria-busy=true] [data-metric=mse]").await;
    assert_eq!(visit.count(".exports button:enabled, .chart a").await, 0);
    visit.wait_until("document.querySelector('.work progress')?.value > 0 && !document.getAnimations().length").await;
    visit.click("[name=cancel]").await;
    visit.wait_for_text("Cancelled.").await;
    assert_eq!(visit.count("[data-metric]").await, 0);
    visit.open(&format!("#/score?release={QUARTER}")).await;
    visit.assert_scores_like(&[&format!("releases/{QUARTER}"), "mine.csv"]).await;
    visit.end().await;
}

#[tokio::test]
async fn an_open_tab_scores_without_the_network_and_says_what_it_lacks() {
    let (mut visit, release) = (Visit::with_demo().await, format!("releases/{QUARTER}"));
    write_run(&visit, &release, "mine.csv");
    visit.open("#/score").await;
    visit.find(".facts").await;
    visit.click(".brand").await;
    visit.stop_server();
    visit.choose("files", &["mine.csv"]).await;
    visit.assert_scores_like(&[&release, "mine.csv"]).await;
    visit.click("[data-metric=mse] button").await;
    visit.wait_for_text("The claims' texts are missing").await;
    visit.click("[name=close]").await;
    visit.select("release-id", "demo-veritas-2025-Q1").await;
    visit.wait_for_text("it cannot be fetched").await;
    assert_eq!(visit.count("[data-metric], .empty").await, 0);
    visit.console().await;
    visit.end().await;
}

#[tokio::test]
async fn a_months_files_make_one_run_though_a_quarter_was_shown_when_they_came() {
    let (visit, month) = (Visit::with_demo().await, "releases/demo-livefact-2025-11");
    let rows = String::from_iter(claims(&visit, month).iter().map(|claim| format!("{},Fake\n", claim["id"])));
    let files = ["mine/mine_before.csv", "mine/mine_during.csv", "mine/mine_after.csv"];
    files.iter().for_each(|file| visit.write(file, format!("id,prediction\n{rows}")));
    visit.open("").await;
    visit.find("table").await;
    visit.choose("files", &files).await;
    visit.wait_for_text("mine: release:demo-livefact").await;
    let report: Value = serde_json::from_str(&visit.claimbench(&["score", month, "mine", "--json"])).unwrap();
    let shown = visit.find("[data-metric=overall]").await.attr("data-value").await.unwrap();
    assert_eq!(shown, Some(report["runs"][0]["metrics"]["overall"]["value"].as_f64().unwrap().to_string()));
    visit.end().await;
}

#[tokio::test]
async fn runs_are_named_and_compared_and_one_button_gives_the_command_lines_paper() {
    let (visit, release) = (Visit::with_demo().await, format!("releases/{QUARTER}"));
    let files = ["owl_seed1.csv", "owl_seed2.csv", "wren.csv"];
    files.iter().zip([50, 7, 2]).for_each(|(file, period)| write_skilled_run(&visit, &release, file, period));
    visit.write("runs.csv", "run,name,group,cutoff\nowl,Owl 7B,Open,2025-11-15\n");
    visit.open(&format!("#/score?release={QUARTER}")).await;
    visit.choose("predictions", &files).await;
    visit.find("#results[aria-busy=false] [data-run=owl][data-scope='mean overall']").await;
    visit.choose("run-table", &["runs.csv"]).await;
    visit.find("#results[aria-busy=false] [data-run='Owl 7B']").await;
    visit.find(".runs li:last-child [name=display-name]").await.send_keys("Wren XL\t").await.unwrap();
    visit.find("[name=reference] [value='Wren XL']").await;
    visit.select("reference", "Wren XL").await;
    visit.wait_for_text("differs clearly from Wren XL").await;
    visit.select("compare", "mae").await;
    visit.wait_for_text("Wren XL in MAE").await;
    visit.click(".columns summary").await;
    visit.click("[name=metrics][value=accuracy_7]").await;
    visit.wait_until("document.querySelectorAll('[data-title=Results] th[scope=col]').length == 6").await;
    let mut zip =
        zip::ZipArchive::new(std::io::Cursor::new(visit.save("[name='paper.zip']", "paper.zip").await)).unwrap();
    visit.write("runs.csv", "run,name,group,cutoff\nowl,Owl 7B,Open,2025-11-15\nwren,Wren XL,,\n");
    let flags = ["--runs", "runs.csv", "--reference", "wren", "--compare", "mae", "--metrics", "mse,mae,accuracy_3"];
    visit.claimbench(&[&["score", &release, "--paper", "paper"], &files[..], &flags].concat());
    assert!(zip.index_for_name("figures/ranking.pdf").is_some());
    for at in 0..zip.len() {
        let (mut file, mut bytes) = (zip.by_index(at).unwrap(), Vec::new());
        std::io::Read::read_to_end(&mut file, &mut bytes).unwrap();
        let name = file.enclosed_name().unwrap();
        assert!(bytes == std::fs::read(visit.path("paper").join(&name)).unwrap(), "{name:?}");
    }
    visit.end().await;
}
