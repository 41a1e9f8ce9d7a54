//! Scores of evidence: from a column, from a file, and FEVER's. Expected values follow from the definitions.

use claimbench_core::base::random::Random;
use claimbench_core::formats::evidence_scores::apply;
use claimbench_core::{Input, Release, Run};
use serde_json::{Value, json};

use crate::support::*;

fn above(threshold: f64) -> claimbench_core::ScoreOptions {
    options(|options| options.evidence_threshold = Some(threshold))
}

fn with_scores(release: &Release, mut runs: Vec<Run>, table: &str) -> Result<Vec<Run>, String> {
    let file = Input::from_bytes("scores.csv", table);
    apply(release, &file, &mut runs, true).map(|_| runs).map_err(|error| error.to_string())
}

#[test]
fn a_right_answer_counts_only_with_evidence_strictly_above_the_threshold() {
    let release = lettered("RRFFF");
    let own =
        run(&release, "owl", "id,prediction,evidence_score\n1,Real,0.9\n2,Real,0.25\n3,Fake,0.3\n4,Real,1\n5,Fake,\n");
    let usual = result(&release, &own, &penalize());
    assert_values(&usual["metrics"], &[("accuracy", 0.8), ("gated_accuracy", 0.4), ("evidence_score", 0.49)]);
    assert!(warns(&usual, "1 answer without a score of evidence, which counts as 0"));
    let strict = result(&release, &own, &above(0.3));
    assert_values(&strict["metrics"], &[("gated_accuracy", 0.2)]);
    assert_ne!(usual["signature"], strict["signature"]);
    assert!(claimbench_core::score(&release, &[own], &above(25.0)).is_err());
}

#[test]
fn gated_accuracy_is_the_accuracy_of_a_run_that_fails_where_its_evidence_does() {
    for seed in 0..20 {
        let mut random = Random::new(seed, 0);
        let gold =
            String::from_iter((0..60).map(|at| if at < 2 { ['R', 'F'][at] } else { ['R', 'F'][random.below(2)] }));
        let (release, mut with, mut without) = (lettered(&gold), Vec::new(), Vec::new());
        for name in ["owl", "wren"] {
            let rows = Vec::from_iter((0..60).map(|_| (['R', 'F'][random.below(2)], random.below(9) as f64 / 8.0)));
            let lines = (1..).zip(&rows).map(|(id, (answer, score))| format!("{id},{},{score}\n", label(*answer)));
            with.push(run(&release, name, &format!("id,prediction,evidence_score\n{}", String::from_iter(lines))));
            let kept = String::from_iter(rows.iter().map(|&(answer, score)| if score > 0.25 { answer } else { '.' }));
            without.push(letters(&release, name, &kept));
        }
        let [gated, plain] = [with, without].map(|runs| scored(&release, &runs, &penalize()));
        let estimate = &gated["runs"][0]["metrics"]["gated_accuracy"];
        assert_close(&estimate["value"], number(&plain["runs"][0]["metrics"]["accuracy"]["value"]));
        assert!(number(&estimate["low"]) < number(&estimate["value"]));
        let tested = gated["comparisons"].as_array().unwrap().iter().find(|own| own["metric"] == "gated_accuracy");
        for key in ["difference", "p"] {
            assert_close(&tested.unwrap()[key], number(&plain["comparisons"][0][key]));
        }
    }
}

#[test]
fn a_file_scores_the_runs_that_it_names_and_a_pending_claim_is_no_zero() {
    let release = lettered("RRF");
    let runs = || vec![letters(&release, "owl", "RRF"), letters(&release, "wren", "RRF")];
    let table = "run,id,evidence_score,status\nowl.json,1,1,\nowl.json,2,0,\nowl.json,3,0,pending\nwren,1,0.5,\n";
    let report = scored(&release, &with_scores(&release, runs(), table).unwrap(), &penalize());
    assert_values(&report["runs"][0]["metrics"], &[("gated_accuracy", 0.5), ("evidence_score", 0.5)]);
    assert_values(&report["runs"][1]["metrics"], &[("gated_accuracy", 1.0 / 3.0)]);
    assert!(warns(&report["runs"][0], "leave out 1 claim"));
    for (table, cause) in [
        ("id,evidence_score\n1,1\n", "no run by name"),
        ("run,id,evidence_score\n", "holds no scores"),
        ("run,id,evidence_score\nowl,1,40\n", "is no score"),
        ("run,id,evidence_score\nowl,1,1\nowl,1,0\n", "two scores"),
        ("run,id,evidence_score\nowl,k1,1\n", "for this release"),
        ("run,id,evidence_score,evidence_hash\nowl,1,1,abc\n", "for other evidence"),
        ("run,id,evidence_score,format\nowl,1,1,2\n", "Update claimbench"),
    ] {
        let error = with_scores(&release, runs(), table).unwrap_err();
        assert!(error.starts_with("scores.csv") && error.contains(cause), "{error}");
    }
}

#[test]
fn another_runs_scores_and_scores_that_count_from_one_are_refused() {
    let release =
        Release::open(&[Input::from_bytes("gold.csv", "claim,label\nA tram flies,no\nA tram runs,yes\n")]).unwrap();
    let given = |table| with_scores(&release, vec![run(&release, "owl", "id,prediction\n0,no\n1,no\n")], table);
    assert!(given("id,evidence_score\n0,1\n1,0\n").is_ok());
    assert!(given("run,id,evidence_score\nwren,0,1\n").unwrap_err().contains("has scores for \"wren\""));
    assert!(given("id,evidence_score\n1,1\n2,0\n").unwrap_err().contains("count from 1"));
}

#[test]
fn a_judge_gets_every_text_of_an_item_and_the_golds_own_only_where_it_is_offered_as_evidence() {
    let questions = json!([{"question": "Does it fly?", "answers": [{"answer": "No"}]}]);
    let gold = json!([{"claim": "A tram flies", "label": "Refuted", "justification": "No.", "questions": questions}]);
    let release = claimbench_core::Contents::open(&[Input::from_bytes("dev.json", gold.to_string())]).unwrap().release;
    let items = json!([{"question": "Does it fly?", "answer_text": "Never"}, {"headline": "Trams stay down", "url": "https://a.example"}]);
    for (key, evidence, expected) in [
        ("evidence", &items, "Does it fly?\nNever\n\nTrams stay down"),
        ("evidence", &questions, "Question: Does it fly?\nAnswer: No"),
        ("questions", &questions, ""),
    ] {
        let file =
            Input::from_bytes("owl.json", json!([{"claim_id": 0, "pred_label": "Refuted", key: evidence}]).to_string());
        let runs = claimbench_core::read_predictions(&release, "owl", &[file], &Default::default()).unwrap();
        assert_eq!(Vec::from_iter(runs[0].evidence_texts()), [(0, expected)]);
    }
}

#[test]
fn fever_needs_a_whole_group_among_the_first_five_sentences() {
    let gold = |page: &str, line: u32| json!([7, 8, page, line]);
    let late = json!([["X", 1], ["X", 2], ["X", 3], ["X", 4], ["X", 5], ["D", 3]]);
    let cases = [
        ("SUPPORTS", json!([[gold("A", 0), gold("A", 1)], [gold("B", 2)]]), "SUPPORTS", json!([["A", 0], ["C", 1]])),
        ("REFUTES", json!([[gold("D", 3)]]), "REFUTES", late),
        ("REFUTES", json!([[gold("D", 3)]]), "SUPPORTS", json!([["D", 3]])),
        ("SUPPORTS", json!([[gold("A", 0), gold("A", 1)]]), "SUPPORTS", json!([["A", 1], ["A", 0]])),
        ("NOT ENOUGH INFO", json!([[[7, null, null, null]]]), "NOT ENOUGH INFO", json!([])),
        ("SUPPORTS", json!([[gold("B", 2)]]), "SUPPORTS", json!([])),
    ];
    let lines = |line: &dyn Fn(usize) -> Value| String::from_iter((0..cases.len()).map(|at| format!("{}\n", line(at))));
    let claims = lines(
        &|at| json!({"id": 10 + at, "verifiable": "", "label": cases[at].0, "claim": "Examplia is an island.", "evidence": cases[at].1}),
    );
    let release = Release::open(&[Input::from_bytes("dev.jsonl", claims)]).unwrap();
    let scores = |rows: String| {
        let runs = claimbench_core::read_predictions(
            &release,
            "owl",
            &[Input::from_bytes("owl.jsonl", rows)],
            &Default::default(),
        );
        result(&release, &runs.unwrap()[0], &penalize())
    };
    let whole =
        scores(lines(&|at| json!({"id": 10 + at, "predicted_label": cases[at].2, "predicted_evidence": cases[at].3})));
    let expected = [
        ("fever_score", 2.0 / 6.0),
        ("accuracy", 5.0 / 6.0),
        ("evidence_precision", 0.7),
        ("evidence_recall", 0.4),
        ("evidence_f1", 0.56 / 1.1),
    ];
    assert_values(&whole["metrics"], &expected);
    let labels_only = scores(lines(&|at| json!({"id": 10 + at, "predicted_label": cases[at].2})));
    assert!(labels_only["metrics"]["fever_score"].is_null() && warns(&labels_only, "not the FEVER score"));
    let unreadable = scores(lines(
        &|at| json!({"id": 10 + at, "predicted_label": cases[at].2, "predicted_evidence": [["A", 0, 0.9]]}),
    ));
    assert!(unreadable["metrics"]["fever_score"].is_null());

    let tuples = run(&release, "owl", "id,prediction,predicted_evidence\n13,SUPPORTS,\"[('A', 0), ('A', 1)]\"\n");
    let pair =
        scored(&release, &[tuples, run(&release, "wren", "id,prediction\n10,SUPPORTS\n13,SUPPORTS\n")], &penalize());
    assert_values(&pair["runs"][0]["metrics"], &[("fever_score", 1.0 / 6.0)]);
    let tested = pair["comparisons"].as_array().unwrap().iter().find(|own| own["metric"] == "fever_score");
    assert_eq!([&tested.unwrap()["difference"], &tested.unwrap()["p"]], [&Value::Null; 2]);
}

#[test]
fn balanced_accuracy_and_weighted_f1_weigh_the_classes_as_scikit_learn_does() {
    let release = lettered("RRRRFFA");
    let metrics = result(&release, &letters(&release, "owl", "RRFAFRA"), &penalize())["metrics"].take();
    let weighted = (4.0 * 4.0 / 7.0 + 2.0 * 0.5 + 2.0 / 3.0) / 7.0;
    assert_values(&metrics, &[("balanced_accuracy", 2.0 / 3.0), ("weighted_f1", weighted)]);
}
