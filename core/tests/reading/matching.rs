//! Which row answers which claim, and what becomes of the others.

use claimbench_core::Topic;

use crate::support::*;

#[test]
fn error_rows_stay_in_the_denominator() {
    for text in [
        "id,prediction,error\nc1,Real,\nc2,,timed out\nc3,,429\nc4,Fake,overloaded\n",
        "id,prediction,status\nc1,Real,ok\nc2,Fake,error: overloaded\nc3,,503\nc4,Fake,server_error\n",
        "id,prediction,success\nc1,Real,True\nc2,Fake,False\nc3,,False\nc4,,False\n",
        "id,prediction,is_error\nc1,Real,0\nc2,Fake,1\nc3,Ambiguous,1\nc4,Fake,1\n",
        "id,prediction,api_error\nc1,Real,\nc2,Fake,timeout\nc3,Ambiguous,429\nc4,Fake,True\n",
        "id,result.verdict,result.model,result.error\nc1,Real,owl,\nc2,Fake,owl,down\nc3,,owl,down\nc4,,owl,down\n",
        "id,prediction\nc1,Real\nc2,ERROR\nc3,Error: rate limit\nc4,REFUSED_TO_ANSWER\n",
    ] {
        run(&labels(), text).covers("1 answered, 3 failed").has("accuracy", 0.25);
    }
}

#[test]
fn an_error_column_that_reports_nothing_fails_nothing() {
    run(&labels(), "id,prediction,error\nc1,Real,None\nc2,Fake,False\nc3,Ambiguous,N/A\nc4,Real,0\n").is_clean();
    run(&veritas(), "id,prediction,error\n701,0.5,0.5\n702,-1,0\n").covers("2 answered, 2 missing");
}

#[test]
fn a_default_answer_after_a_parse_error_is_unparsed() {
    run(&labels(), "id,prediction,parse_error,abs_error\nc1,Real,False,1\nc3,Ambiguous,True,0\n")
        .covers("1 answered, 2 missing, 1 unparsed");
}

#[test]
fn numbers_out_of_range_are_unparsed_and_named() {
    let scored = run(&veritas(), "id,integrity\n701,85\n702,-1\n703,0\n704,inf\n");
    scored
        .covers("2 answered, 2 unparsed")
        .has("mse", 1.25 / 4.0)
        .warns("\"85\" for id 701")
        .warns("\"inf\" for id 704");
}

#[test]
fn an_empty_file_says_that_nothing_was_answered() {
    for text in ["", " \n", "\u{feff}", "{}", "[]", "id,prediction\n", "id,prediction\nc1,\n", "{\"predictions\": []}"]
    {
        assert_says(&refusal(&labels(), text), &["answers", "nothing was answered"]);
    }
}

#[test]
fn the_order_of_the_rows_is_not_the_order_of_the_claims() {
    let release = labelled(&[("c1", "Real"), ("c2", "Fake"), ("c10", "Ambiguous")]);
    run(&release, "id,label\nc1,Real\nc10,Ambiguous\nc2,Fake\n").has("accuracy", 1.0);
}

#[test]
fn an_unparsed_answer_is_no_class_of_its_own() {
    let release = labelled(&[("c1", "Real"), ("c2", "Fake"), ("c3", "Ambiguous")]);
    run(&release, "id,label\nc1,Real\nc2,Fake\nc3,??\n").covers("2 answered, 1 unparsed").has("macro_f1", 2.0 / 3.0);
}

#[test]
fn ids_survive_other_tools() {
    let release = labelled(&[("17", "Real"), ("0042", "Real"), ("100000", "Real"), ("Ab", "Fake")]);
    for id in ["17", " 17 ", "17.0", "'17", "=\"17\"", "42", "42.0", "1e+05", "AB"] {
        run(&release, format!("id\tlabel\n{id}\tReal\n")).covers("1 answered, 3 missing");
    }
    run(&release, r#"[{"id": 17.0, "label": "Real"}, {"id": "17", "label": "Real"}]"#)
        .covers("1 answered, 3 missing, 1 duplicate");
}

#[test]
fn ids_that_could_be_either_of_two_claims_match_neither() {
    let release = labelled(&[("ab", "Real"), ("AB", "Fake"), ("07", "Real"), ("007", "Fake")]);
    run(&release, "id,label\nAB,Fake\nAb,Real\n7,Real\n").covers("1 answered, 3 missing, 2 unknown_id");
}

#[test]
fn ids_that_are_off_by_one_get_a_warning() {
    let release = labelled(&[("0", "Real"), ("1", "Fake"), ("2", "Fake")]);
    run(&release, "id,label\n1,Real\n2,Fake\n3,Fake\n").warns("off by one");
    run(&release, "id,label\n0,Real\n1,Fake\n2,Fake\n3,Fake\n").never_warns("off by one");
}

#[test]
fn a_usable_row_beats_an_unusable_one_and_otherwise_the_last_wins() {
    let text = "id,label,error\nc1,Real,\nc1,,timeout\nc2,??,\nc2,Fake,\nc3,Real,\nc3,Ambiguous,\nc4,??,\nc4,,timeout\n\
                c9,Real,\n";
    let scored = run(&labels(), text);
    scored.covers("3 answered, 1 failed, 4 duplicate, 1 unknown_id").has("accuracy", 0.75);
    scored.warns("1 row in conflict").warns("\"c3\"").warns("\"c9\"");
}

#[test]
fn answers_to_another_release_show_ids_from_both_sides() {
    assert_says(&refusal(&labels(), "id,label\nx1,Real\nx2,Fake\n"), &["nothing was answered", "\"x1\"", "\"c1\""]);
    assert_says(&refusal(&labels(), "id,label\nEV20300105-1-1,Real\n"), &["LiveFact", "2030-01"]);
}

#[test]
fn a_file_splits_by_provider_model_and_epoch() {
    let text = "id,provider,model,epoch,label\nc1,north,owl,1,Real\nc1,north,owl,2,Fake\nc1,south,owl,1,Real\n\
                c2,south,owl,1,Fake\n";
    let runs = try_runs(&labels(), &[file("answers.csv", text)], &[]).unwrap();
    let found: Vec<_> =
        runs.iter().map(|run| (run.0["name"].as_str().unwrap(), run.metric("accuracy").unwrap())).collect();
    assert_eq!(found, [("run/north/epoch 1", 0.25), ("run/north/epoch 2", 0.0), ("run/south/epoch 1", 0.5)]);
}

#[test]
fn a_row_without_a_model_joins_the_only_one_or_asks() {
    let text = "id,model,label,error\nc1,owl,Real,\nc2,,,timeout\n";
    run(&labels(), text).covers("1 answered, 2 missing, 1 failed");
    let text = format!("{text}c1,wren,Fake,\n");
    assert_asks(&refusal(&labels(), &text), Topic::Model, &["owl", "wren"]);
    let runs = try_runs(&labels(), &[file("answers.csv", text)], &[(Topic::Model, "wren")]).unwrap();
    runs[0].covers("1 answered, 3 missing");
    runs[1].covers("1 answered, 2 missing, 1 failed");
}

#[test]
fn a_models_letter_case_or_a_missing_epoch_splits_nothing() {
    run(&labels(), "id,model,epoch,label\nc1,owl,1,Real\nc2,Owl,1,Fake\nc3,owl,,Ambiguous\nc4,,,Real\n").is_clean();
    run(&labels(), "id,provider,model,label,error\nc1,NORTH,owl,Real,\nc2,north,,,timeout\n")
        .covers("1 answered, 2 missing, 1 failed");
}

#[test]
fn runs_with_no_claim_in_common_get_a_warning() {
    let files = [file("answers.csv", "id,model,label\nc1,owl-may,Real\nc2,owl-june,Fake\n")];
    try_runs(&labels(), &files, &[]).unwrap()[0].covers("1 answered, 3 missing").warns("no claim in common");
}

#[test]
fn an_empty_integrity_is_not_filled_in_from_properties() {
    run(&veritas(), "id,integrity,veracity\n701,,0.5\n702,-1,\n").covers("1 answered, 2 missing, 1 unparsed");
    run(&veritas(), "id,integrity,veracity\n701,,0.5\n702,,-1\n").covers("2 answered, 2 missing");
}

#[test]
fn numbers_that_may_be_probabilities_ask_for_their_scale() {
    let text = "id,score\n701,1\n702,0\n703,0.5\n704,0.25\n";
    assert_asks(&refusal(&veritas(), text), Topic::Scale, &["signed", "probability"]);
    assert_says(&refusal(&veritas(), text.replace("0.25", "(0.5)")), &["probabilities", "(0.5)"]);
    let on = |scale| run_with(&veritas(), &[file("answers.csv", text)], &[(Topic::Scale, scale)]);
    on("probability").has("mse", 0.0);
    on("signed").has("mse", (1.0 + 0.25 + 0.5625) / 4.0);
    run(&veritas(), "id,score\n701,0\n702,0\n703,0\n704,0\n").has("mse", 2.25 / 4.0);
}

#[test]
fn properties_alone_give_their_minimum_without_authenticity() {
    let text = "id,authenticity,contextualization,veracity,context_coverage\n701,-1,,0.5,1\n702,Pristine,Incorrect,,\n\
                703,,,True,Unknown\n704,,,-0.5,85\n";
    // The answers are 0.5, -1, 0 and none.
    let scored = run(&veritas(), text);
    scored.covers("3 answered, 1 unparsed").has("mse", 0.5 / 4.0).warns("\"85\"");
    scored.has("veracity.mse", 1.25 / 3.0).has("authenticity.mse", 0.25).has("contextualization.mse", 0.0);
}
