//! `score`, `import` and `export` as commands. The metrics themselves are tested in `core`.

use serde_json::{Value, json};

use crate::support::{Outcome, Place};

/// Four claims, on which `a.csv` errs by 0, 1 and 2 and leaves out the last.
fn with_official_release() -> Place {
    let place = Place::new();
    let claims = [(1, 1.0, "en"), (2, -1.0, "en"), (3, -1.0, "es"), (4, 1.0, "es")].map(|(id, score, language)| {
        json!({"id": id, "text": "Gloamford has a ferry", "date": format!("2024-0{id}-05"), "language": language,
               "media": [], "integrity": {"score": score}})
    });
    place.write("official/claims.json", json!({"claims": claims}).to_string());
    place.write("a.csv", "id,prediction\n1,1\n2,-1e-12\n3,Intact\n");
    place
}

fn assert_mse(run: &Value, expected: f64) {
    assert!((run["metrics"]["mse"]["value"].as_f64().unwrap() - expected).abs() < 1e-9, "{run}");
}

#[test]
fn flags_reach_the_scorer() {
    let place = with_official_release();
    let run =
        |flags: &str| place.run(&format!("score official a.csv --json {flags}")).succeeds().json()["runs"][0].take();
    assert_mse(&run(""), 6.0 / 4.0);
    assert_mse(&run("--missing skip"), 5.0 / 3.0);
    assert_mse(&run("--where language=es"), 5.0 / 2.0);
    assert_mse(&run("--by quarter,language")["slices"]["language"][0], 1.0 / 2.0);
    assert_mse(&run("--cutoff 2024-01-05")["cutoff"]["after"], 6.0 / 3.0);
    assert!(run("--resamples 50 --seed 7")["signature"].as_str().unwrap().contains("resamples:50|seed:7"));
    place.run("score official a.csv --where language=fr").ends(2, &["\"en\", \"es\""]);
}

#[test]
fn runs_are_told_apart_by_name_and_each_may_have_its_own_cutoff() {
    let place = with_official_release();
    for path in ["one/results.csv", "two/results.csv"] {
        place.write(path, place.read("a.csv"));
    }
    let arguments = "score official one/results.csv two/results.csv mine=a.csv --json --cutoff 2024-02-01";
    let runs = place.run(&format!("{arguments} --cutoff mine=2024-03-01")).succeeds().json()["runs"].take();
    let summary: Vec<Value> =
        runs.as_array().unwrap().iter().map(|run| json!([run["name"], run["cutoff"]["date"]])).collect();
    assert_eq!(
        json!(summary),
        json!([["one/results", "2024-02-01"], ["two/results", "2024-02-01"], ["mine", "2024-03-01"]])
    );
    place.run(&format!("{arguments} --cutoff mien=2024-03-01")).ends(2, &["no run is called \"mien\""]);
    place.run(&format!("{arguments} --cutoff 2024-03-01")).ends(2, &["RUN=VALUE"]);
    let piped =
        Outcome::of(place.command("score official - --json").stdin(std::fs::File::open(place.path("a.csv")).unwrap()));
    assert_mse(&piped.succeeds().json()["runs"][0], 1.5);
}

#[test]
fn a_question_names_the_flag_that_answers_it() {
    let place = with_official_release();
    place.write("two.csv", "id,first,second\n1,Intact,Compromised\n2,Compromised,Intact\n");
    place.run("score official two.csv").ends(2, &["two.csv", "--answer-column", "\"first\", \"second\""]);
    assert_mse(
        &place.run("score official two.csv --answer-column second --json").succeeds().json()["runs"][0],
        10.0 / 4.0,
    );
    place.write("odds.csv", "id,prediction\n1,1\n2,0\n3,0.5\n4,1\n");
    place.run("score official odds.csv").ends(2, &["--scale", "probability"]);
    assert_mse(
        &place.run("score official odds.csv --scale probability --json").succeeds().json()["runs"][0],
        1.0 / 4.0,
    );
}

#[test]
fn a_run_on_the_wrong_quarter_is_pointed_to_the_right_one() {
    let place = Place::new();
    let path = place.run("demo --out out --json").succeeds().json()["releases"][1]["path"].as_str().unwrap().to_owned();
    let sample = format!("{path}/sample/simulated-strong.csv");
    place
        .run(&format!("score out/demo-veritas-2025-Q4 {sample}"))
        .ends(2, &["nothing was answered", "answers to demo-veritas-2024-Q4"]);
    place.run(&format!("score out/veritas-2025-Q4 {sample}")).ends(2, &["no such release", "demo-veritas-2025-Q4"]);
    place.run(&format!("score out {sample} --json")).ends(0, &["no row for 5 of 6 quarters", "quarter=2024-Q4."]);
    assert_eq!(
        place.run(&format!("score out {sample} --json")).succeeds().json()["runs"][0]["coverage"]["expected"],
        312
    );
}

#[test]
fn reports_go_to_files_in_the_form_that_their_names_say() {
    let place = with_official_release();
    for (file, part) in [
        ("r.tex", "\\toprule"),
        ("r.html", "<svg"),
        ("r.md", "| a"),
        ("r.csv", "a,metrics,,mse,"),
        ("r.txt", "Coverage"),
    ] {
        assert_eq!(place.run(&format!("score official a.csv --out reports/{file}")).succeeds().out, "");
        assert!(place.read(&format!("reports/{file}")).contains(part), "{file}");
    }
    place.run("score official a.csv --per-claim each.csv --charts charts").succeeds();
    assert_eq!(place.read("each.csv").lines().count(), 5);
    assert!(place.tree("charts").values().all(|svg| svg.starts_with(b"<svg")));
    place.run("score official a.csv --out ./a.csv").ends(2, &["overwritten"]);
    place.run("export official --as veritas --out official").ends(2, &["overwritten"]);
    place.run("score official a.csv --out r.xlsx").ends(2, &[".csv"]);
}

#[test]
fn an_import_and_its_export_score_like_the_original() {
    let place = with_official_release();
    let imported = place.run("import official --id mine --json").succeeds().json();
    assert_eq!(imported["releases"][0]["claims"], 4);
    place.run("verify local/releases").ends(0, &["\"official\""]);
    place.run("export local/releases/mine --as veritas --out again").succeeds();
    let metrics =
        |release| place.run(&format!("score {release} a.csv --json")).succeeds().json()["runs"][0]["metrics"].take();
    assert_eq!([metrics("local/releases/mine"), metrics("again")], [metrics("official"), metrics("official")]);
    place.run("export official --as livefact").ends(2, &["no livefact gold"]);
    place.run("import official --id ../outside").ends(2, &["cannot name a release"]);
    let template = place.run("export official --as template").succeeds().out;
    place.write("filled.csv", template.replace(",\n", ",Intact\n"));
    assert_mse(&place.run("score official filled.csv --json").succeeds().json()["runs"][0], 2.0);
}

#[test]
fn a_paper_is_written_from_a_table_of_runs_and_written_again_in_place() {
    let place = with_official_release();
    ["b_seed1.csv", "b_seed2.csv"].iter().for_each(|name| place.write(name, place.read("a.csv")));
    place.write("runs.csv", "run,name,group,cutoff\na.csv,Owl 7B,Open,2024-01-31\nb,Wren,Closed,\nc,,,\n");
    let score =
        |flags: &str| place.run(&format!("score official a.csv b_seed1.csv b_seed2.csv --runs runs.csv {flags}"));
    let report = score("--json --paper out --cutoff 2024-03-31").ends(0, &["rows for no run: \"c\""]).json();
    let systems = report["systems"].as_array().unwrap().iter();
    let systems = Value::from_iter(systems.map(|own| json!([own["name"], own["group"], own["cutoff"]["date"]])));
    assert_eq!(systems, json!([["Owl 7B", "Open", "2024-01-31"], ["Wren", "Closed", "2024-03-31"]]));
    assert!(report["runs"][0]["slices"].is_null() && place.read("out/by-language.tex").contains("Owl 7B"));
    let report =
        score("--json --cutoff a=2024-02-29 --cutoff b=2024-02-28 --reference a --compare mae").succeeds().json();
    assert_eq!(
        [&report["runs"][0]["cutoff"]["date"], &report["systems"][1]["cutoff"]["date"]],
        ["2024-02-29", "2024-02-28"]
    );
    assert_eq!([&report["system_comparisons"][1]["b"], &report["system_comparisons"][1]["metric"]], ["Owl 7B", "mae"]);
    place.run("score official a.csv --paper out --metrics mae").ends(0, &["from an earlier call"]);
    assert!(place.read("out/results.tex").contains("Ranked by MAE") && !place.path("out/results.tex.kept-1").exists());
}

#[test]
fn answers_carry_their_claims_and_an_export_takes_a_filter() {
    let place = with_official_release();
    place.write("b.csv", "id,prediction,evidence_date,evidence\n3,-1,2024-12-01,https://news.example/1\n");
    place.run("score official b.csv --per-claim answers.csv --where language=es").succeeds();
    let answers = place.read("answers.csv");
    assert!(answers.contains(",reply,claim,leaked,confidence,evidence_score,system,class,language,"), "{answers}");
    assert!(answers.contains(",Gloamford has a ferry,true,,,b,Compromised,es,"), "{answers}");
    place.run("export official --as veritas --where language=es --out part").ends(0, &["2 of 4 claims"]);
    assert_eq!(Value::from_iter(place.claims("part").iter().map(|claim| claim["id"].clone())), json!(["3", "4"]));
    place.run("export official --as croissant --where language=es").ends(2, &["Leave out --where"]);
}

#[test]
fn models_in_folders_of_seeds_stay_apart_and_go_by_either_name() {
    let place = Place::new();
    place.write("gold.csv", "id,claim,label,date\n1,A tram flies,no,2024-01-01\n2,A tram runs,yes,2024-03-01\n");
    let files = ["owl/seed1/p.csv", "owl/seed2/p.csv", "wren/seed2/p.csv", "wren/seed3/p.csv"];
    files.iter().for_each(|file| place.write(file, "id,prediction\n1,no\n2,no\n"));
    place.write("runs.csv", "run,name\nowl/p,Owl\n");
    let flags = "--runs runs.csv --reference owl/p --cutoff Owl=2024-02-01 --json";
    let report = place.run(&format!("score gold.csv {} {flags}", files.join(" "))).succeeds().json();
    let systems = report["systems"].as_array().unwrap().iter();
    let systems = systems
        .map(|own| (own["name"].as_str().unwrap(), own["runs"].as_array().unwrap().len(), own["cutoff"].is_object()));
    assert_eq!(Vec::from_iter(systems), [("Owl", 2, true), ("wren/p", 2, false)]);
    assert_eq!(report["options"]["reference"], "Owl");
}

#[test]
fn every_run_beside_probabilities_has_two_class_accuracy() {
    let place = Place::new();
    place.write("claims.json", r#"{"claims": [{"id": 1, "text": "A tram flies", "integrity": -1}, {"id": 2, "text": "A tram runs", "integrity": 1}]}"#);
    place.write("owl.csv", "id,prediction\n1,0.4\n2,0.6\n");
    place.write("wren.csv", "id,prediction\n1,-0.2\n2,-0.9\n");
    let report = place.run("score claims.json owl.csv wren.csv --scale owl=probability --json").succeeds().json();
    assert_eq!([0, 1].map(|run| report["runs"][run]["metrics"]["accuracy_2"]["value"].clone()), [1.0, 0.5]);
}
