//! How a LiveFact answer tells its window, mode and variant.

use claimbench_core::Topic;
use serde_json::{Value, json};

use crate::support::*;

/// By window, then by claim. In CLS 1, 2 and 3 are right, and in INF 3, 2 and 3.
const GIVEN: [[&str; 3]; 3] = [["Ambiguous"; 3], ["Real", "Real", "Ambiguous"], ["Real", "Fake", "Ambiguous"]];

#[track_caller]
fn assert_given(scored: &Scored) {
    scored.has("cls.before.accuracy", 1.0 / 3.0).has("cls.during.accuracy", 2.0 / 3.0).has("cls.after.accuracy", 1.0);
    scored.has("inf.before.accuracy", 1.0).has("inf.during.accuracy", 2.0 / 3.0).has("inf.after.accuracy", 1.0);
}

fn rows(row: impl Fn(&str, usize, &str) -> String) -> String {
    (0..9).map(|at| row(EVENT_CLAIMS[at % 3], at / 3, GIVEN[at / 3][at % 3]) + "\n").collect()
}

fn of_window(window: usize) -> String {
    let rows = EVENT_CLAIMS.iter().zip(GIVEN[window]).map(|(id, label)| format!("{id},{label}\n"));
    format!("claim_id,prediction\n{}", rows.collect::<String>())
}

fn wide(header: &str, extra: [&str; 3]) -> String {
    let row = |at: usize| format!("{},{}{}\n", EVENT_CLAIMS[at], GIVEN.map(|labels| labels[at]).join(","), extra[at]);
    format!("{header}\n{}", (0..3).map(row).collect::<String>())
}

#[test]
fn a_column_or_the_id_names_the_window() {
    for names in [["before", "during", "after"], ["-3", "0", "+3"], ["-3.00", "0.0", "3"], ["T−3", "T", "T+3"]] {
        let text = rows(|id, window, label| format!("{id},{},{label}", names[window]));
        assert_given(run(&livefact(), format!("id,window,prediction\n{text}")).covers("9 answered"));
    }
    let text = rows(|id, window, label| format!("{id}__{},{label}", ["before", "during", "after"][window]));
    assert_given(&run(&livefact(), format!("custom_id,prediction\n{text}")));
    let text = rows(|id, window, label| format!("{id},{id}_{},{label}", ["-3", "0", "+3"][window]));
    assert_given(&run(&livefact(), format!("claim_id,custom_id,prediction\n{text}")));
}

#[test]
fn the_name_of_the_file_or_its_folder_names_the_window() {
    for names in [
        ["livefact_-3.csv", "livefact_0.csv", "livefact_+3.csv"],
        ["-3.csv", "0.csv", "3.csv"],
        ["owl-3-before.csv", "owl-3-during.csv", "owl-3-after.csv"],
        ["inference/seed_0_before.csv", "inference/seed_0_during.csv", "inference/seed_0_after.csv"],
        ["minus_3/shard_0.csv", "0/shard_0.csv", "plus_3/shard_0.csv"],
    ] {
        let files = [0, 1, 2].map(|window| file(names[window], of_window(window)));
        assert_given(run_with(&livefact(), &files, &[]).covers("9 answered"));
        assert_given(run_with(&livefact(), &files, &[(Topic::Window, "after")]).covers("9 answered"));
    }
}

#[test]
fn a_wide_table_has_a_column_for_each_window() {
    for header in ["id,-3,0,+3", "id,before,during,after", "id,pred_-3,pred_0,pred_+3", "id,label_before,label_0,after"]
    {
        assert_given(&run(&livefact(), wide(header, [""; 3])));
    }
    assert_given(&run(&livefact(), wide("id,before,during,after,label", [",real", ",fake", ",ambiguous"])));
    let by_claim = |at: usize| json!({"-3": GIVEN[0][at], "0": GIVEN[1][at], "+3": GIVEN[2][at]});
    assert_given(&run(&livefact(), Value::from_iter((0..3).map(|at| (EVENT_CLAIMS[at], by_claim(at)))).to_string()));
    let nested = (0..3).map(|at| json!({"id": EVENT_CLAIMS[at], "prediction": by_claim(at)}));
    assert_given(&run(&livefact(), lines(nested)));
}

#[test]
fn the_official_rows_with_an_answer_added_score_that_answer() {
    let files = livefact_files().into_iter().enumerate().map(|(position, (name, text))| {
        let rows = text.lines().zip(GIVEN[position / 2]).map(|(line, label)| {
            let mut row: Value = serde_json::from_str(line).unwrap();
            row["response"] = json!(format!("[[{label}]]"));
            row
        });
        file(&name, lines(rows))
    });
    assert_given(run_with(&livefact(), &files.collect::<Vec<_>>(), &[]).covers("18 answered"));
}

#[test]
fn a_window_that_cannot_be_told_is_asked_for() {
    for name in ["answers.csv", "owl_3.csv", "owl_p3.csv", "livefact_seed_0.csv", "shard_0_cls.csv", "3/answers.csv"] {
        let error = try_runs(&livefact(), &[file(name, of_window(1))], &[]).unwrap_err();
        assert_asks(&error, Topic::Window, &["before", "during", "after"]);
    }
}

#[test]
fn a_window_that_was_not_run_is_null() {
    let scored = run_with(&livefact(), &[file("after_tuning.csv", of_window(1))], &[(Topic::Window, "during")]);
    scored.covers("3 answered").has("inf.during.accuracy", 2.0 / 3.0).warns("Not run").warns("its name says after");
    assert_eq!(["cls.after.accuracy", "overall", "reasoning_gap"].map(|key| scored.metric(key)), [None; 3]);
}

#[test]
fn an_answer_with_a_mode_is_scored_against_that_gold_alone() {
    let scored = run_with(&livefact(), &[file("livefact_-3_inf.csv", of_window(0))], &[]);
    assert_eq!(scored.has("inf.before.accuracy", 1.0).metric("cls.before.accuracy"), None);
    let text = format!("id,window,mode,prediction\n{0},-3,cls,Real\n{0},-3,INF,Real\n", EVENT_CLAIMS[0]);
    let scored = run(&livefact(), text);
    scored.covers("2 answered, 4 missing").has("cls.before.accuracy", 1.0 / 3.0).has("inf.before.accuracy", 0.0);
}

#[test]
fn a_rows_own_window_beats_a_number_in_the_columns_name() {
    let text = rows(|id, window, label| format!("{id},{},{label},Fake", ["-3", "0", "+3"][window]));
    let files = [file("answers.csv", format!("id,window,pred_0,pred_1\n{text}"))];
    assert_given(&run_with(&livefact(), &files, &[(Topic::AnswerColumn, "pred_0")]));
}

#[test]
fn the_column_that_pandas_calls_0_is_no_window() {
    let text = of_window(2).replace("prediction", "0");
    assert_asks(&refusal(&livefact(), &text), Topic::Window, &["before", "during", "after"]);
    run_with(&livefact(), &[file("livefact_+3.csv", text)], &[]).has("cls.after.accuracy", 1.0);
    assert_given(&run(&livefact(), wide("id,-3.0,0.0,3.0", [""; 3])));
}

#[test]
fn a_row_that_contradicts_its_files_name_gets_a_warning() {
    let files = [file("livefact_-3.csv", format!("id,prediction\n{}_0,Real\n", EVENT_CLAIMS[0]))];
    run_with(&livefact(), &files, &[]).has("cls.during.accuracy", 1.0 / 3.0).warns("another window");
}

#[test]
fn shifted_answers_are_kept_apart() {
    let [one, two, _] = EVENT_CLAIMS;
    for text in [
        format!(
            "id,window,variant,label\n{one},0,original,Real\n{one},0,shifted,Fake\n{two},0,,Fake\n{two},0,shifted,Fake"
        ),
        format!("id,window,prediction,prediction_shifted\n{one},0,Real,Fake\n{two},0,Fake,Fake\n"),
        format!("id,label\n{one}_during,Real\n{one}_during_shifted,Fake\n{two}_during,Fake\n{two}_during_shifted,Fake"),
    ] {
        run(&livefact(), text).covers("4 answered, 2 missing").has("cls.during.overturn_rate", 0.5);
    }
}

#[test]
fn a_window_that_does_not_exist_is_named_with_its_line() {
    let text = format!("id,window,prediction\n{0},0,Real\n{0},+5,Real\n", EVENT_CLAIMS[0]);
    assert_says(&refusal(&livefact(), text), &["answers, line 3", "\"+5\" is not a window", "before, during or after"]);
}
