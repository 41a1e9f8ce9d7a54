//! `--batch`, for a month and for `shift`.

use super::*;
use crate::batch_provider::{finish, put, requests, results};
use crate::support::gzip;

const FLAGS: &str = "news.jsonl --batch batch";

/// Each first reply with claims, and each first list of names, is of no use.
fn hesitant(asked: &Asked) -> Said {
    match asked.task.as_str() {
        "livefact/claims" | "livefact/names" if asked.turns == 1 => Said::Text("Let me think.".into()),
        _ => newsroom::reply(asked),
    }
}

#[test]
fn a_month_is_built_to_the_same_bytes_as_with_calls_at_every_provider() {
    for provider in ["openai", "anthropic", "gemini"] {
        let (place, server) = newsroom_with(hesitant);
        let settings = newsroom::settings(&server).replace("provider = \"openai", &format!("provider = \"{provider}"));
        place.write("claimbench.toml", &settings);
        place.run("build livefact --news news.jsonl --work direct-work --out direct").succeeds();
        let calls = server.requests().len();
        place.write("claimbench.toml", settings.replace("key_variable = \"\"", "key_variable = \"NO_SUCH_KEY\""));
        let (_, rounds) = finish(&place, &server, || build(&place, &format!("{FLAGS} --offline --allow-pending")));
        // Decoys and context, drafts, their checks, labels, names and guesses, leftovers; and two questions put again.
        assert_eq!(rounds, 8);
        assert_eq!(place.tree("out"), place.tree("direct"));
        assert!(server.requests().len() <= 2 * calls);
        assert!(place.tree("batch").keys().all(|file| !file.to_string_lossy().contains("requests-")));
    }
}

#[test]
fn an_official_month_is_shifted_in_two_rounds() {
    let (place, server) = newsroom_with(newsroom::reply);
    shifting::write_official(&place);
    place.run("shift official --work direct-work --out direct").succeeds();
    assert_eq!(finish(&place, &server, || place.run("shift official --out out --batch batch --json")).1, 2);
    assert_eq!(place.tree("out"), place.tree("direct"));
}

#[test]
fn a_request_is_written_once_until_its_result_comes_however_that_is_saved() {
    let (place, server) = newsroom_with(newsroom::reply);
    let file =
        build(&place, FLAGS).ends(1, &["requests-01-scripted-writer.jsonl", "vllm"]).json()["requests"][0].take();
    let before = place.tree("batch");
    assert_eq!(build(&place, FLAGS).ends(1, &["Written earlier"]).json()["requests"][0]["is_new"], false);
    assert_eq!(place.tree("batch"), before);

    let lines = Vec::from_iter(results(&place, &server, &file).iter().map(|line| format!("{line}\r\n")));
    place.write("batch/download/first.gz", gzip(lines[1].as_bytes()));
    place.write("batch/rest.txt", format!("\u{feff}{}{}", lines[2..].concat(), &lines[0][..70]));
    place.write("batch/notes.md", "Sent on Monday.");
    let report = build(&place, FLAGS).ends(1, &["rest.txt: 1 record not read", "notes.md"]).json();
    assert_eq!((&report["requests"][0]["path"], &report["requests"][0]["requests"]), (&file["path"], &json!(1)));

    std::fs::remove_file(place.path(file["path"].as_str().unwrap())).unwrap();
    let files = build(&place, FLAGS).json()["requests"].take();
    let again = list(&files).iter().find(|it| it["is_new"] == true).unwrap();
    let torn: Value = serde_json::from_str(&lines[0]).unwrap();
    assert_eq!(
        Vec::from_iter(requests(&place, again).iter().map(|it| it["custom_id"].clone())),
        [torn["custom_id"].clone()]
    );
}

#[test]
fn a_request_file_that_direct_calls_have_overtaken_is_named() {
    let (place, _server) = newsroom_with(newsroom::reply);
    build(&place, FLAGS).ends(1, &[]);
    build(&place, "news.jsonl").succeeds();
    build(&place, FLAGS).ends(0, &["requests-01-scripted-writer.jsonl: this build needs none"]);
}

#[test]
fn a_failed_request_is_put_again_and_given_up_after_three_batches() {
    let (place, _server) = newsroom_with(newsroom::reply);
    let failures = [
        json!({"response": {"status_code": 500, "body": {"error": {"message": "The rack is on fire"}}}}),
        json!({"result": {"type": "expired"}}),
        json!({"response": {"status_code": 400, "body": null}, "error": {"error": {"message": "No such model"}}}),
    ];
    let mut outcome = build(&place, FLAGS);
    for (failure, said) in failures.iter().zip(["The rack is on fire", "expired", "No such model"]) {
        let files = outcome.json()["requests"].take();
        assert_eq!((list(&files).len(), &files[0]["is_new"]), (1, &json!(true)));
        let failed = requests(&place, &files[0]).into_iter().map(|request| {
            let mut line = failure.clone();
            line["custom_id"] = request["custom_id"].clone();
            line
        });
        put(&place, &format!("errors-{}.jsonl", place.tree("batch").len()), &Vec::from_iter(failed));
        outcome = build(&place, FLAGS).ends(1, &["failed in a batch", said]);
    }
    assert!(outcome.ends(1, &["failed in 3 batches"]).json()["requests"].is_null());
}

#[test]
fn results_are_billed_at_half_price_and_a_budget_limits_the_requests() {
    let (place, server) = newsroom_with(newsroom::reply);
    // A request may take 2,048 tokens of output, so at half of this price it costs at most 1.024.
    place.write("claimbench.toml", newsroom::settings(&server).replace("output_price = 0", "output_price = 1000"));
    build(&place, &format!("{FLAGS} --budget 1")).ends(1, &["Raise --budget"]);
    let file = build(&place, &format!("{FLAGS} --budget 3")).ends(1, &["at most 2.0480"]).json()["requests"][0].take();
    assert_eq!(file["requests"], 2);
    put(&place, "output.jsonl", &results(&place, &server, &file));
    // Two replies of 100 tokens.
    assert_eq!(build(&place, FLAGS).json()["costs"][0]["cost"], 0.1);
}
