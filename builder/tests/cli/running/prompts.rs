//! The files of `claimbench prompts`.

use claimbench_mocks::provider;

use super::*;

#[test]
fn a_prompt_in_a_file_is_the_one_that_a_run_sends() {
    let models = provider(right);
    let place = place(&models, "");
    write_month(&place);
    let written = rows(&place.run("prompts month --as jsonl").succeeds().out).into();
    place.run("run month --model wren").succeeds();
    let mut sent: Vec<String> = models.requests().iter().map(|request| Asked::of(request).texts.concat()).collect();
    let mut written = column(&written, "prompt");
    sent.sort();
    written.sort_unstable();
    assert_eq!(sent, written);
}

#[test]
fn batches_are_split_into_numbered_files_and_take_a_models_settings() {
    let place = place(&provider(right), "");
    write_month(&place);
    let write = |flags: &str| place.run(&format!("prompts month --as openai-batch {flags}"));
    write("--model sage --per-file 4").ends(2, &["--out"]);
    write("--model sage --per-file 2 --out b.jsonl").ends(0, &["6 prompts to b-001.jsonl, b-002.jsonl, b-003.jsonl"]);
    write("--model sage --per-file 4 --out b.jsonl").ends(0, &["b-003.jsonl is left from an earlier call"]);
    let last = rows(&place.read("b-002.jsonl"));
    assert_eq!((last.len(), &last[1]["custom_id"]), (2, &json!("EV20240306-1-3__after")));
    assert_eq!(
        [&last[1]["body"]["model"], &last[1]["body"]["max_completion_tokens"]],
        [&json!("sage-2"), &json!(1024)]
    );
    write("").ends(0, &["Name one with --model"]);
    write("--out month/livefact_0_cls.jsonl").ends(2, &["would be overwritten"]);

    place.run("prompts month --as anthropic-batch --model not-in-the-settings --out batches").succeeds();
    let batch = rows(&place.read("batches/imported-livefact-2024-03-anthropic-batch.json").replace('\n', ""));
    assert_eq!(batch[0]["requests"][5]["params"]["model"], "not-in-the-settings");
}

#[test]
fn given_a_run_only_the_unanswered_are_written() {
    let place = Place::new();
    write_quarter(&place, 4);
    place.write("first.csv", "id,prediction\n1,Intact\n2,dunno\n");
    place.write("second.csv", "id,prediction\n2,Intact\n3,Intact\n4,Unknown\n");
    let open = rows(&place.run("prompts quarter --unanswered first.csv").succeeds().out).into();
    assert_eq!(column(&open, "custom_id"), ["2", "3", "4"]);
    let none = place.run("prompts quarter --unanswered first.csv --unanswered second.csv");
    assert_eq!(none.ends(0, &["answers every prompt"]).out, "");
}
