//! Public fact-checks and benchmarks. These tests need `CLAIMBENCH_DATA`, since the data may not be redistributed.

use serde_json::Value;

use crate::benchmarks::value;
use crate::support::{Outcome, Place, data};

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn real_reviews_fill_every_quarter_and_nearly_all_short_ratings_are_known() {
    let (place, data) = (Place::new(), data());
    let mut command = place.command("build veritas --all --json --out out --reviews");
    command.arg(data.join("claimreview")).arg("--publishers").arg(data.join("publishers/ifcn_verified_list.txt"));
    let built = Outcome::of(&mut command).succeeds();
    assert!(!built.err.contains("not read"), "{}", built.err);
    let ids: Vec<Value> =
        built.json()["releases"].as_array().unwrap().iter().map(|release| release["id"].clone()).collect();
    for quarter in 0..26 {
        assert!(ids.contains(&format!("veritas-{}-Q{}", 2020 + quarter / 4, 1 + quarter % 4).into()), "{quarter}");
    }
    place.run("verify out").succeeds();
    place.run("audit out").succeeds();
    let claims = place.claims("out");
    assert_eq!(built.stage("verdicts")["kept"], claims.len());
    let is_short = |record: &&Value| record["rating"].as_str().unwrap().chars().count() <= 40;
    let unknown = place.run("explain --dropped unknown_rating --json").succeeds().json()["records"].take();
    // Copies of one claim each have a history, but reach the verdict stage as one record.
    let reached = unknown.as_array().unwrap().iter().map(|history| &history["stages"][3]["records"][0]);
    let unknown = reached.filter(is_short).map(Value::to_string).collect::<std::collections::BTreeSet<_>>().len();
    let known = claims.iter().filter(is_short).count();
    eprintln!("{known} of {} short ratings get a score", known + unknown);
    assert!(known * 100 >= (known + unknown) * 95);
}

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn every_saved_page_with_markup_yields_its_review() {
    let (place, data) = (Place::new(), data());
    let mut command = place.command("build veritas --until discovery --publishers sites.txt --reviews");
    let built = Outcome::of(command.arg(data.join("articles"))).succeeds();
    let index = std::fs::read_to_string(data.join("articles/INDEX.tsv")).unwrap();
    let marked: Vec<&str> = index
        .lines()
        .skip(1)
        .filter(|line| line.split('\t').nth(2).is_some_and(|markup| markup != "none"))
        .filter_map(|line| line.split('\t').next())
        .collect();
    assert!(marked.len() > 20);
    assert_eq!(
        Vec::from_iter(marked.into_iter().filter(|page| built.err.contains(&format!("/{page}, the page")))),
        [""; 0]
    );
}

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn published_files_give_their_official_figures() {
    let (place, data) = (Place::new(), data());
    let run = |arguments: &str| Outcome::of(place.command(arguments).current_dir(&data)).succeeds().json();
    let fever = run("score benchmarks/fever/actual.jsonl benchmarks/fever/predictions.jsonl --by-position --json");
    for (metric, published) in [
        ("fever_score", 0.32573257325732574),
        ("accuracy", 0.5208520852085209),
        ("evidence_precision", 0.1043804380438068),
        ("evidence_recall", 0.44224422442244227),
        ("evidence_f1", 0.1688970477815144),
    ] {
        assert!((value(&fever, 0, metric) - published).abs() < 1e-12, "{metric}");
    }
    let runs = ["baseline_bloom7b.json", "hero_70b.json", "hero_8b.json", "fever8_example_submission.csv"];
    let runs = runs.map(|name| format!("averitec/predictions/{name}")).join(" ");
    let report = run(&format!(
        "score averitec/dev.json {runs} --evidence-scores averitec/hungarian_meteor_per_claim.csv --json"
    ));
    assert_eq!([0, 1, 2, 3].map(|run| value(&report, run, "gated_accuracy")), [0.092, 0.544, 0.526, 0.554]);
    for (file, claims) in
        [("liar/test.tsv", 1283), ("verite/VERITE.csv", 1001), ("factcheck-bench/subtask4_claim_factuality.jsonl", 661)]
    {
        let imported = Outcome::of(place.command("import --json").arg(data.join("benchmarks").join(file)));
        assert_eq!(imported.succeeds().json()["releases"][0]["claims"], claims);
    }
}
