//! Public data that may not be redistributed. `CLAIMBENCH_DATA` names its folder.

use serde_json::Value;

use crate::fixtures::write_run;
use crate::visit::Visit;

const LATEX: &str = "[data-title=Results] button[value=tex]";

#[tokio::test]
#[ignore = "needs CLAIMBENCH_DATA"]
async fn three_averitec_runs_and_their_gold_become_a_latex_table_from_the_home_page() {
    let data = std::env::var("CLAIMBENCH_DATA").expect("CLAIMBENCH_DATA is not set");
    let visit = Visit::with_demo().await;
    let names = ["dev", "predictions/baseline_bloom7b", "predictions/hero_70b", "predictions/hero_8b"];
    let files = names.map(|name| std::fs::canonicalize(format!("{data}/averitec/{name}.json")).unwrap());
    let files = files.each_ref().map(|file| file.to_str().unwrap());
    visit.open("").await;
    visit.choose("files", &files).await;
    visit.assert_scores_like(&files).await;
    let latex = String::from_utf8(visit.save(LATEX, "table-results.tex").await).unwrap();
    let report: Value = serde_json::from_str(&visit.claimbench(&[&["score", "--json"], &files[..]].concat())).unwrap();
    for run in report["runs"].as_array().unwrap() {
        let [value, low, high] =
            ["value", "low", "high"].map(|key| 100.0 * run["metrics"]["accuracy"][key].as_f64().unwrap());
        let name = run["name"].as_str().unwrap().replace('_', "\\_");
        let row = latex.lines().find(|line| line.starts_with(&format!("{name} & "))).unwrap();
        let cells = Vec::from_iter(row.split(" & "));
        assert!(
            cells[1].contains(&format!("{value:.2}")) && cells[2].ends_with(&format!("[{low:.2}, {high:.2}]")),
            "{row}"
        );
    }
    visit.end().await;
}

#[tokio::test]
#[ignore = "needs CLAIMBENCH_DATA"]
async fn a_release_built_from_real_reviews_gives_the_command_lines_digits() {
    let data = std::env::var("CLAIMBENCH_DATA").expect("CLAIMBENCH_DATA is not set");
    let (visit, release) = (Visit::start().await, "releases/veritas-2020-Q4");
    let (reviews, publishers) = (format!("{data}/claimreview"), format!("{data}/publishers/ifcn_verified_list.txt"));
    visit.claimbench(&[
        "build",
        "veritas",
        "--reviews",
        &reviews,
        "--publishers",
        &publishers,
        "--all",
        "--out",
        "releases",
    ]);
    write_run(&visit, release, "mine.csv");
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.assert_scores_like(&[release, "mine.csv"]).await;
    visit.end().await;
}
