//! The Leaderboard page.

use std::io::{Cursor, Read};

use serde_json::{Value, json};

use crate::fixtures::{QUARTER, with_leaderboards, write_skilled_run};
use crate::visit::Visit;

const NAMES: &str = "[data-title=Ranking] tr:not(:has(.baseline)) td:nth-child(2)";

async fn wait_for_names(visit: &Visit, names: &[&str]) {
    let shown = format!("[...document.querySelectorAll('{NAMES}')].map(it => it.textContent).join()");
    visit.wait_until(&format!("{shown} == '{}'", names.join(","))).await;
}

#[tokio::test]
async fn rows_are_those_of_the_command_line_and_can_be_sorted_and_filtered() {
    let visit = with_leaderboards().await;
    visit.open("#/leaderboard").await;
    wait_for_names(&visit, &["owl", "lark", "tern", "wren"]).await;
    visit.find("[data-title=Ranking] .baseline").await;
    let board: Value =
        serde_json::from_str(&visit.claimbench(&["leaderboard", &format!("work/{QUARTER}"), "--json"])).unwrap();
    let expected = board["rows"].as_array().unwrap().iter().map(|row| row["metrics"]["mse"]["value"].to_string());
    let shown = "return [...document.querySelectorAll('[data-title=Ranking] tr:not(:has(.baseline)) [data-metric=mse]')].map(it => it.dataset.value)";
    assert_eq!(visit.script(shown).await, json!(Vec::from_iter(expected)));
    assert_eq!(visit.texts("[data-title=Ranking] tr:not(:has(.baseline)) td:first-child").await, ["1", "2", "3", "-"]);
    assert_eq!(
        visit.texts("[data-title=Ranking] tr:not(:has(.baseline)) td:nth-last-child(2)").await,
        ["1–2", "1–2", "3", ""]
    );
    visit.find("img[alt*='against stated cost']").await;
    visit.find("img[alt^='MSE by release']").await;
    assert_eq!(
        visit.texts("[data-title='MSE by release'] th").await,
        ["Run", "2024-Q3", "2024-Q4", "2025-Q1", "2025-Q3", "2025-Q4", "2026-Q1"]
    );
    visit.click("[data-title=Ranking] th:nth-child(2) button").await;
    wait_for_names(&visit, &["lark", "owl", "tern", "wren"]).await;
    visit.select("organisation", "Gloam Lab").await;
    wait_for_names(&visit, &["owl", "lark"]).await;
    visit.find("[name=max-cost]").await.send_keys("3\n").await.unwrap();
    wait_for_names(&visit, &["lark"]).await;
    let latex = String::from_utf8(visit.save("[data-title=Ranking] [value=tex]", "table-ranking.tex").await).unwrap();
    assert!(latex.contains(&format!("Ranking on {QUARTER}, organisation=Gloam Lab, max-cost=3.")), "{latex}");
    let route = visit.route().await;
    visit.browser.back().await.unwrap();
    wait_for_names(&visit, &["owl", "lark"]).await;
    visit.open_in_new_tab(&route).await;
    wait_for_names(&visit, &["lark"]).await;
    visit.end().await;
}

#[tokio::test]
async fn a_dropped_run_stands_among_the_others_and_its_files_are_those_of_submit() {
    let (visit, release) = (with_leaderboards().await, format!("work/{QUARTER}"));
    write_skilled_run(&visit, &release, "mine.csv", 4);
    visit.open("#/leaderboard").await;
    visit.choose("predictions", &["mine.csv"]).await;
    wait_for_names(&visit, &["owl", "lark", "mine (yours)", "tern", "wren"]).await;
    visit.click(".submission summary").await;
    let top = "document.querySelector('[name=submit]').getBoundingClientRect().top";
    visit.script("document.querySelector('.submission').scrollIntoView()").await;
    visit
        .script(&format!(
            "window.tops = new Set(); (function look() {{ tops.add({top}); requestAnimationFrame(look) }})()"
        ))
        .await;
    for (name, value) in [("cost", "1.5"), ("tags", "small, open"), ("name", "Kite")] {
        visit.find(&format!(".submission [name={name}]")).await.send_keys(&format!("{value}\n")).await.unwrap();
    }
    visit.wait_for_text("Kite (yours)").await;
    assert_eq!(visit.script("return tops.size").await, 1, "the form has moved");
    let mut zip = zip::ZipArchive::new(Cursor::new(visit.save("[name=submit]", "submission.zip").await)).unwrap();
    visit.claimbench(&[
        "submit", &release, "mine.csv", "--name", "Kite", "--cost", "1.5", "--tag", "small", "--tag", "open",
    ]);
    assert_eq!(zip.len(), 2);
    for number in 0..2 {
        let (mut file, mut bytes) = (zip.by_index(number).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let path = file.enclosed_name().unwrap().strip_prefix("public/leaderboards").unwrap().to_owned();
        assert_eq!(bytes, std::fs::read(visit.path("work-leaderboards").join(path)).unwrap());
    }
    visit.end().await;
}

#[tokio::test]
async fn the_page_opens_on_a_release_with_runs_and_shows_flags_and_links() {
    let visit = Visit::start().await;
    visit.claimbench(&["demo", "--out", "work"]);
    visit.publish("work");
    visit.open("#/leaderboard").await;
    visit.wait_for_text("too close to the gold").await;
    assert_eq!(visit.route().await, "#/leaderboard?release=demo-veritas-2025-Q1");
    visit.find("[data-title='The runs'] a[href='https://code.example/tern']").await;
    visit.end().await;
}

#[tokio::test]
async fn published_figures_stand_apart_and_changed_predictions_are_refused() {
    let visit = with_leaderboards().await;
    let windows = ["Before", "During", "After"].map(|it| format!("{it}_CLS_Acc,{it}_CLS_F1,{it}_INF_Acc,{it}_INF_F1"));
    let cells = "40.00,60.00,".repeat(6);
    let rows = [("Heron", "50.00"), ("Ibis", "55.00")].map(|(name, overall)| format!("{name},{cells}{overall}\n"));
    visit.write("figures.csv", format!("Model,{},Overall\n{}", windows.join(","), rows.concat()));
    visit.open("#/leaderboard").await;
    visit.choose("reported", &["figures.csv"]).await;
    visit.wait_for_text("Reported by figures.csv").await;
    assert_eq!(visit.texts("[data-title^=Reported] td:nth-child(4)").await, ["yes", "NO, the mean is 50.000"]);
    assert_eq!(visit.texts(NAMES).await.len(), 4);
    let markdown = visit.save("[data-title^=Reported] [value=md]", "table-reported-by-figures-csv-your-file.md").await;
    assert!(!String::from_utf8(markdown).unwrap().contains("resamples"));
    let run = visit.path(&format!("leaderboards/{QUARTER}/runs")).read_dir().unwrap().next().unwrap().unwrap().path();
    let predictions = std::fs::read_to_string(run.join("predictions.json")).unwrap();
    std::fs::write(run.join("predictions.json"), predictions.replacen('-', "", 1)).unwrap();
    visit.browser.refresh().await.unwrap();
    visit.wait_for_text("does not have the SHA-256").await;
    assert_eq!(visit.count("table, .empty").await, 0);
    visit.end().await;
}
