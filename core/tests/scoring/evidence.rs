//! Answers that drew on evidence from after the claim or from a fact-checker.

use claimbench_core::render::Format;
use claimbench_core::{Input, ReadOptions, Release, Run, read_predictions};
use serde_json::{Value, json};

use crate::support::*;

const NEWS: &str = "https://news.example/weir";
const CHECK: &str = "https://desk.example/weir";

/// Intact claims of 2024-05-05 that desk.example reviewed.
fn release(claims: usize) -> Release {
    veritas(vec![json!({"integrity": 1, "date": "2024-05-05", "review_url": "https://desk.example/1"}); claims])
}

fn read(release: &Release, name: &str, text: String) -> Run {
    read_predictions(release, "a", &[Input::from_bytes(name, text)], &ReadOptions::default()).unwrap().remove(0)
}

fn jsonl(release: &Release, rows: impl IntoIterator<Item = Value>) -> Run {
    read(release, "run.jsonl", rows.into_iter().map(|row| format!("{row}\n")).collect())
}

/// Leaked, after the claim, from a fact-checker, undated, clean and without a list.
fn counts(release: &Release, run: &Run) -> [u64; 6] {
    let used = &result(release, run, &penalize())["evidence"];
    ["leaked", "after_claim", "fact_checker", "undated", "clean", "unlisted"].map(|key| used[key].as_u64().unwrap())
}

#[test]
fn each_answer_is_counted_once_and_the_score_is_given_without_the_leaked() {
    let release = release(9);
    let item = |url: &str, date: Option<&str>| json!({"url": url, "date": date, "title": "The weir"});
    let (same_day, next_day) = (Some("2024-05-05T23:59:00Z"), Some("2024-05-06"));
    let rows = [
        json!({"verdict": "Intact", "evidence": [item(NEWS, same_day), item(NEWS, next_day)]}),
        json!({"verdict": "Intact", "evidence": [item(&format!("https://web.archive.org/web/2024/{CHECK}"), None)]}),
        json!({"verdict": "Intact", "evidence": [item(CHECK, next_day)]}),
        json!({"verdict": "Compromised", "evidence": [item(NEWS, None)]}),
        json!({"verdict": "Unknown", "evidence": [item(NEWS, same_day)], "citations": [NEWS]}),
        json!({"verdict": "Intact", "evidence": [], "withheld": [item(CHECK, next_day)]}),
        json!({"verdict": "Intact"}),
        json!({"error": "timeout", "evidence": [item(CHECK, next_day)]}),
    ];
    let with_id = |(id, mut row): (u32, Value)| {
        row["id"] = id.into();
        row
    };
    let run = jsonl(&release, (1..).zip(rows).map(with_id));
    assert_eq!(counts(&release, &run), [3, 2, 2, 1, 2, 1]);
    for (options, mse) in [(penalize(), 7.0 / 6.0), (skip(), 5.0 / 4.0)] {
        let result = result(&release, &run, &options);
        assert_eq!(result["evidence"]["claims"], json!(["1", "2", "3"]));
        assert_values(&result["evidence"]["without_leaks"]["metrics"], &[("mse", mse)]);
        assert_values(&result["evidence"]["with_leaks"]["metrics"], &[("mse", 0.0)]);
        assert!(warns(&result, "3 of 7 answers drew on evidence"));
    }
    let report = report(&release, &[run], &penalize());
    for format in [Format::Text, Format::Csv, Format::Markdown, Format::Latex, Format::Html] {
        let text = report.render(format, true);
        assert!(text.contains("without leaks") && text.contains("1.16"), "{text}");
    }
}

#[test]
fn the_runners_lists_count_but_for_links_on_pages_and_what_was_blocked() {
    let release = release(5);
    let keys = ["encountered_urls", "retrieved_urls", "quoted_urls", "linked_urls", "blocked"];
    let list = |own: &str, key: &str| if own == key { json!([NEWS, CHECK]) } else { json!([NEWS]) };
    let detailed = (1..).zip(keys).map(|(id, own)| {
        let mut row = json!({"claim_id": id, "provider": "p", "status": "success", "result": {"verdict": "Intact"}});
        keys.iter().for_each(|key| row["result"][key] = list(own, key));
        row
    });
    assert_eq!(counts(&release, &jsonl(&release, detailed)), [3, 0, 3, 2, 0, 0]);
    let cell = |list: Value| format!("\"{}\"", list.to_string().replace('"', "\"\""));
    let row = |(id, own): (u32, &str)| format!("{id},Intact,{}\n", keys.map(|key| cell(list(own, key))).join(","));
    let csv = format!("claim_id,verdict,{}\n{}", keys.join(","), String::from_iter((1..).zip(keys).map(row)));
    assert_eq!(counts(&release, &read(&release, "results.csv", csv)), [3, 0, 3, 2, 0, 0]);
}

#[test]
fn lists_are_read_as_pandas_and_people_write_them() {
    let release = release(1);
    let late = format!(r#"[{{'title': ""Ida's {{weir}}"", 'url': '{CHECK}', 'date': '2024-06-01', 'x': None}}]"#);
    let nested = json!([{"question": "Why?", "answers": [{"source_url": CHECK, "published_at": "1 June 2024"}]}]);
    for (name, text) in [
        ("run.csv", format!("id,verdict,evidence\n1,Intact,\"{late}\"\n")),
        (
            "run.csv",
            format!("id,verdict,Source URLs,Evidence Dates\n1,Intact,{NEWS}; {CHECK},2024-01-01; 2024-06-01\n"),
        ),
        ("run.csv", format!("id,verdict,urls,evidence_date\n1,Intact,\"{NEWS},{CHECK}\",2024-06-01\n")),
        ("run.json", json!({"1": {"verdict": "Intact", "evidence": nested}}).to_string()),
        ("run.json", json!({"columns": ["id", "verdict", "evidence"], "data": [[1, "Intact", nested]]}).to_string()),
    ] {
        assert_eq!(counts(&release, &read(&release, name, text.clone())), [1, 1, 1, 0, 0, 0], "{text}");
    }
}

#[test]
fn evidence_without_urls_or_dates_gets_no_section() {
    let release = release(1);
    let run =
        jsonl(&release, [json!({"id": 1, "verdict": "Intact", "evidence": ["The weir stands.", {"answer": "No"}]})]);
    assert!(result(&release, &run, &penalize())["evidence"].is_null());
}

#[test]
fn a_livefact_answer_is_bound_by_its_window_and_an_undated_claim_by_nothing() {
    // The event is on 2025-11-01.
    let release = livefact(1, "R", ["R"; 3]);
    let row = |window| json!({"id": "k1", "window": window, "verdict": "Real", "evidence": [{"date": "2025-11-01"}]});
    assert_eq!(counts(&release, &jsonl(&release, WINDOWS.map(row))), [1, 1, 0, 0, 2, 0]);
    let undated = lettered("RF");
    let run = jsonl(&undated, [json!({"id": 1, "verdict": "Real", "evidence": [{"date": "2025-11-01"}]})]);
    assert_eq!(counts(&undated, &run), [0, 0, 0, 1, 0, 0]);
}

#[test]
fn a_feeds_date_a_later_change_and_pages_by_address_count() {
    let release = release(1);
    for (evidence, expected) in [
        (json!([{"link": NEWS, "pubDate": "Mon, 06 May 2024 10:00:00 GMT"}]), [1, 1, 0, 0, 0, 0]),
        (json!([{"url": NEWS, "date": "2024-05-01", "updated": "2024-05-09"}]), [1, 1, 0, 0, 0, 0]),
        (json!([{"url": NEWS, "date": "2024-05-01", "updated": "2024-05-05"}]), [0, 0, 0, 0, 1, 0]),
        (json!({NEWS: "The weir", CHECK: "It is false"}), [1, 0, 1, 0, 0, 0]),
        (json!({CHECK: {"date": "2024-05-06"}}), [1, 1, 1, 0, 0, 0]),
        (json!({NEWS: "2024-05-05"}), [0, 0, 0, 0, 1, 0]),
    ] {
        let run = jsonl(&release, [json!({"id": 1, "verdict": "Intact", "evidence": evidence})]);
        assert_eq!(counts(&release, &run), expected, "{evidence}");
    }
}

#[test]
fn dates_in_one_cell_may_hold_commas() {
    let release = release(1);
    let text = format!("id,verdict,urls,evidence_dates\n1,Intact,{NEWS}/1; {NEWS}/2,\"May 1, 2024; May 6, 2024\"\n");
    assert_eq!(counts(&release, &read(&release, "run.csv", text)), [1, 1, 0, 0, 0, 0]);
}
