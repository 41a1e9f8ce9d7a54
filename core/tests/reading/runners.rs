//! What the VeriTaS runner, DEFAME and AVeriTeC's systems write.

use claimbench_core::Release;
use serde_json::{Value, json};

use crate::support::*;

const RESULTS: &str = "claim_id,claim_text,has_media,num_media,gt_integrity,gt_class,provider,model,verdict,correct,\
status,error_message,justification,encountered_urls\r\n\
704,\"Two\nlines\",False,0,-0.5,Compromised (rather uncertain),north,,,,no_answer,No verdict,,[]\r\n\
701,A claim,False,0,1.0,Intact (certain),north,owl,Intact (rather certain),False,success,,Verdict: Unknown,[]\r\n\
702,A claim,True,1,-1.0,Compromised (certain),north,owl,Compromised (certain),True,success,,Old.,\"[\"\"a\"\"]\"\r\n\
703,A claim,False,0,0.0,Unknown,north,,,,error,Timed out,,[]\r\n";

/// The errors are 1/3, 0, 0 and 1/2.
const RESULTS_MSE: f64 = (1.0 / 9.0 + 0.25) / 4.0;

fn detailed(id: u32, gold: f64, verdict: Option<&str>, status: &str) -> Value {
    // The inner provider differs from the outer one, and a failed row may have a result.
    let result = json!({"verdict": verdict, "reasoning": "[[Intact]]", "model": "owl", "provider": "north_custom"});
    json!({
        "claim_id": id, "claim_text": "A claim", "ground_truth": {"integrity": gold, "veracity": {"score": gold}},
        "provider": "north", "result": if status == "error" { Value::Null } else { result }, "status": status,
        "error_message": if verdict.is_some() { "" } else { "No verdict" },
    })
}

fn detailed_rows() -> [Value; 4] {
    [
        detailed(701, 1.0, Some("Intact (rather certain)"), "success"),
        detailed(702, -1.0, Some("Compromised (certain)"), "success"),
        detailed(703, 0.0, None, "error"),
        detailed(704, -0.5, None, "no_answer"),
    ]
}

#[test]
fn the_runners_failed_claims_stay_in_the_denominator() {
    for text in [RESULTS.to_owned(), lines(detailed_rows())] {
        let scored = run(&veritas(), text);
        scored.covers("2 answered, 1 failed, 1 unparsed").has("mse", RESULTS_MSE).never_warns("gold");
        assert_eq!(scored.metric("veracity.mse"), None);
    }
}

#[test]
fn the_runners_providers_are_runs() {
    let text = format!("{RESULTS}701,A claim,False,0,1.0,Intact (certain),south,wren,Unknown,False,success,,,[]\r\n");
    let runs = try_runs(&veritas(), &[file("results.csv", text)], &[]).unwrap();
    runs[0].covers("2 answered, 1 failed, 1 unparsed").has("mse", RESULTS_MSE);
    runs[1].covers("1 answered, 3 missing").has("mse", 2.25 / 4.0);
}

#[test]
fn the_early_runner_has_three_classes() {
    let text = "claim_id,gt_integrity,gt_class,provider,model,verdict,pred_decisive_property,first_error_step,correct,\
                status,error_message\n701,1.0,Intact,north,owl,Intact,veracity,,True,success,\n\
                704,-0.5,Compromised,north,owl,Intact,none,veracity,False,success,\n";
    run(&veritas(), text).covers("2 answered, 2 missing").has("mse", 3.25 / 4.0).never_warns("gold");
}

#[test]
fn staged_results_give_properties_for_each_medium() {
    let mut row = detailed(702, -1.0, Some("Compromised (certain)"), "success");
    row["staged"] = json!({
        "pred_veracity_label": null, "gt_veracity_label": "True (certain)",
        "medium_predictions": [{
            "media_id": 8, "media_type": "image",
            "pred_authenticity": "Fabricated (certain)", "gt_authenticity": "Pristine",
            "pred_contextualization": "Incorrect (rather certain)", "gt_contextualization": "Incorrect (certain)",
        }],
    });
    run(&veritas(), lines([row])).has("authenticity.mae", 1.5).has("contextualization.mae", 1.0 / 3.0);
}

#[test]
fn a_leaderboard_submission_is_scored_as_rounded() {
    let text = r#"[{"claim_id": 701, "verdict": 0.67, "reasoning": "Verdict: Unknown"},
                   {"claim_id": 702, "verdict": -1, "reasoning": "The picture is old."}]"#;
    run(&veritas(), text).covers("2 answered, 2 missing").has("mae", (0.33 + 0.5) / 4.0);
}

#[test]
fn the_runners_folder_is_one_run() {
    let files = [
        ("owl/fact_check_exposure.json", r#"{"703": {"score": 1}}"#.to_owned()),
        ("owl/results.csv", RESULTS.to_owned()),
        ("owl/results_detailed.jsonl", lines(detailed_rows())),
        ("owl/results_for_leaderboard.json", r#"[{"claim_id": 701, "verdict": 0.67}]"#.to_owned()),
        ("owl/summary.json", r#"{"providers": {"north": {"metrics": {"mse": 0.05}}}}"#.to_owned()),
    ];
    run_with(&veritas(), &inputs(&files), &[]).covers("2 answered, 1 failed, 1 unparsed").has("mse", RESULTS_MSE);
}

#[test]
fn defame_writes_enum_names_and_no_row_for_a_crash() {
    let text = "sample_index,claim,target,predicted,justification,correct,gt_justification\n\
                701,A claim,INTACT_CERTAIN,INTACT_RATHER_CERTAIN,\"Two\nlines\",False,{'veracity': None}\n\
                702,A claim,COMPROMISED_CERTAIN,REFUSED_TO_ANSWER,,False,\n703,A claim,UNKNOWN,NEI,,True,\n";
    let scored = run(&veritas(), text);
    scored.covers("2 answered, 1 missing, 1 failed").has("mse", (1.0 / 9.0 + 1.25) / 4.0).never_warns("gold");
}

/// Supported, Refuted, Refuted and Conflicting Evidence/Cherrypicking.
pub fn averitec_claims() -> [Value; 4] {
    ["Supported", "Refuted", "Refuted", "Conflicting Evidence/Cherrypicking"].map(
        |label| json!({"claim": "Examplia has two moons.", "label": label, "claim_date": "2-10-2020", "questions": []}),
    )
}

#[test]
fn averitec_submissions_are_scored_over_all_four_labels() {
    let release = Release::open(&[file("dev.json", json!(averitec_claims()).to_string())]).unwrap();
    let given = [(3, "Conflicting Evidence/Cherry-picking"), (0, "Supported"), (1, "Refuted"), (2, "Supported")];
    let evidence = json!([{"question": "How many moons?", "answer": "Refuted"}]);
    let submission = given.map(|(id, label)| json!({"claim_id": id, "evidence": evidence, "pred_label": label}));
    let rows: String =
        given.iter().map(|(id, label)| format!("{id},A claim,\"Why?\t\t\nSo.\",{label},pred\n")).collect();
    let defame = "sample_index,predicted\n0,SUPPORTED\n1,REFUTED\n2,SUPPORTED\n3,CONFLICTING\n";
    for text in [json!(submission).to_string(), format!("id,claim,evi,label,split\n{rows}"), defame.to_owned()] {
        // F1 is 2/3, 2/3, 1, and 0 for the label that never occurs.
        run(&release, text).covers("4 answered").has("accuracy", 0.75).has("macro_f1", 7.0 / 12.0);
    }
}
