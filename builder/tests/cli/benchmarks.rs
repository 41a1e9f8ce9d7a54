//! Other benchmarks' gold files, as they are published.

use serde_json::{Value, json};

use crate::support::Place;

pub fn value(report: &Value, run: usize, metric: &str) -> f64 {
    report["runs"][run]["metrics"][metric]["value"].as_f64().unwrap()
}

#[test]
fn flags_name_a_tables_columns_and_rows_without_ids_are_numbered() {
    let place = Place::new();
    place.write("gold.csv", "headline,truth,story\nA tram flies,no,t\nA tram runs,yes,t\nA ferry sank,no,f\n");
    place.write("run.csv", "id,prediction\n2,no\n0,no\n1,no\n");
    place.run("score gold.csv run.csv").ends(2, &["--gold-label", "truth"]);
    place.run("score gold.csv run.csv --gold-label truth").ends(2, &["--gold-claim", "headline"]);
    place.run("score gold.csv run.csv --gold-label trut").ends(2, &["no column \"trut\""]);
    let flags = "--gold-claim headline --gold-label truth --gold-cluster story";
    let report = place.run(&format!("score gold.csv run.csv --json {flags}")).succeeds().json();
    assert_eq!((value(&report, 0, "accuracy"), &report["runs"][0]["clusters"]), (2.0 / 3.0, &json!(2)));
    place.run(&format!("import gold.csv --out out --id trams {flags}")).succeeds();
    assert_eq!(value(&place.run("score out/trams run.csv --json").succeeds().json(), 0, "accuracy"), 2.0 / 3.0);
}

#[test]
fn rows_are_paired_by_position_only_when_asked_and_equally_many() {
    let place = Place::new();
    place.write("gold.csv", "id,claim,label\nz,A tram flies,no\na,A tram runs,yes\nm,A ferry sank,no\n");
    place.write("run.csv", "prediction\nno\nyes\nyes\n");
    place.run("score gold.csv run.csv").ends(2, &["--by-position"]);
    let report = place.run("score gold.csv run.csv --by-position --json").succeeds().json();
    assert_eq!(value(&report, 0, "accuracy"), 2.0 / 3.0);
    place.write("short.csv", "prediction\nno\nyes\n");
    place.run("score gold.csv short.csv --by-position").ends(2, &["2 rows", "3 claims"]);
}

#[test]
fn ids_in_another_order_are_never_taken_for_the_rows_numbers() {
    let place = Place::new();
    place.write("gold.csv", "idx,claim,label\n2,A tram flies,no\n0,A tram runs,yes\n1,A ferry sank,no\n");
    place.write("run.csv", "id,prediction\n0,yes\n1,no\n2,no\n");
    place.run("score gold.csv run.csv").ends(2, &["--gold-id", "idx"]);
    assert_eq!(value(&place.run("score gold.csv run.csv --gold-id idx --json").succeeds().json(), 0, "accuracy"), 1.0);
    place.run("score gold.csv run.csv --gold-id idx --by-position --json").ends(0, &["likely wrong"]);
    place.run("export gold.csv --gold-id idx --as jsonl").ends(0, &["in order of id"]);
    place.run("import gold.csv --gold-id idx --out out --id trams").succeeds();
    place.run("score out/trams run.csv --by-position").ends(2, &["does not keep the order"]);
}

#[test]
fn fever_keeps_its_score_through_import_and_export() {
    let place = Place::new();
    let claim = |id, label, evidence| json!({"id": id, "verifiable": "", "label": label, "claim": "A tram flies", "evidence": evidence});
    let claims = [
        claim(1, "NOT ENOUGH INFO", json!([[[7, null, null, null]]])),
        claim(2, "REFUTES", json!([[[7, 8, "Tram", 3]]])),
    ];
    place.write("dev.jsonl", format!("{}\n{}\n", claims[0], claims[1]));
    place.write("run.jsonl", r#"{"id": 2, "predicted_label": "REFUTES", "predicted_evidence": [["Tram", 3]]}"#);
    place.run("import dev.jsonl --out out --id dev").succeeds();
    place.run("export out/dev --as jsonl --out again.jsonl").succeeds();
    for gold in ["dev.jsonl", "out/dev", "again.jsonl"] {
        assert_eq!(
            value(&place.run(&format!("score {gold} run.jsonl --json")).succeeds().json(), 0, "fever_score"),
            0.5
        );
    }
}

#[test]
fn known_layouts_open_without_flags() {
    let place = Place::new();
    let liar = |id, label| {
        format!("{id}.json\t{label}\tA tram flies\ttrams,air\tthe-mayor\tMayor\tGloam\tnone\t0\t1\t0\t0\t0\ta speech\n")
    };
    place.write("test.tsv", liar(1, "false") + &liar(2, "half-true"));
    place.write("liar.csv", "id,prediction\n1.json,false\n2.json,pants-fire\n");
    let report = place.run("score test.tsv liar.csv --by subjects --json").succeeds().json();
    assert_eq!((value(&report, 0, "accuracy"), value(&report, 0, "macro_f1")), (0.5, 1.0 / 6.0));
    assert_eq!(report["runs"][0]["slices"]["subjects"].as_array().unwrap().len(), 2);

    let rows = "0,A tram,images/true_0.jpg,true\n1,A jet,images/true_0.jpg,miscaptioned\n\
                2,A tram,images/false_0.jpg,out-of-context\n3,A ferry,images/true_1.jpg,true\n";
    place.write("VERITE.csv", format!(",caption,image_path,label\n{rows}"));
    place.write("verite.csv", "id,prediction\n0,true\n1,true\n2,true\n3,true\n");
    assert_eq!(place.run("score VERITE.csv verite.csv --json").succeeds().json()["runs"][0]["clusters"], 2);
}

#[test]
fn averitec_keeps_its_fields_and_questions_and_says_what_its_score_needs() {
    let place = Place::new();
    let questions = json!([{"question": "Does it fly?", "answers": [{"answer": "No", "answer_type": "Boolean", "boolean_explanation": "It has wheels."}]}]);
    let claim = |text, label, types| {
        json!({"claim": text, "label": label, "justification": "It is known.", "claim_date": "1-2-2020", "questions": questions,
               "claim_types": types, "fact_checking_strategies": ["Written Evidence"], "location_ISO_code": "XX"})
    };
    let claims = [
        claim("A tram flies", "Refuted", json!(["Causal", "Quote"])),
        claim("A tram runs", "Supported", json!(["Quote"])),
    ];
    place.write("dev.json", json!(claims).to_string());
    place.write("run.csv", "id,prediction\n0,Refuted\n1,Refuted\n");
    place.run("import dev.json --out out --id dev").succeeds();
    assert_eq!(place.claims("out/dev")[0]["questions"], questions);
    let report = place.run("score out/dev run.csv --where claim_types=Causal --by strategies,location --json");
    assert_eq!(value(&report.ends(0, &["not the AVeriTeC score"]).json(), 0, "accuracy"), 1.0);
}
