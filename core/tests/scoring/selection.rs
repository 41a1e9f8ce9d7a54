//! Slices and filters.

use claimbench_core::{Release, Run, score};
use serde_json::{Value, json};

use crate::samples;
use crate::support::*;

/// The squared errors are 0, 0.25, 1, 4 and, unanswered, 0.0625.
fn five_claims() -> (Release, Run) {
    let (image, video) = (json!({"type": "image", "id": 1}), json!({"type": "video", "id": 1}));
    let release = veritas([
        json!({"integrity": 1, "language": "en", "date": "2024-03-31", "is_rectified": true, "media": [image]}),
        json!({"integrity": -1, "language": "en", "date": "2024-04-01", "is_rectified": false, "media": [video]}),
        json!({"integrity": 1, "language": "es", "date": "2024-06-30", "media": [image, video]}),
        json!({"integrity": -1, "language": "es", "date": "2024-07-01", "review_url": "https://checker.example/4"}),
        json!({"integrity": 0.25}),
    ]);
    let run = answers(&release, "a", ["1", "-0.5", "0", "1", "."]);
    (release, run)
}

#[test]
fn every_field_slices_the_claims() {
    let (release, run) = five_claims();
    // A value, its claims and their summed squared error.
    type Slice = (&'static str, u32, f64);
    let expected: [(&str, &[Slice]); 6] = [
        ("language", &[("en", 2, 0.25), ("es", 2, 5.0), ("unknown", 1, 0.0625)]),
        ("quarter", &[("2024-Q1", 1, 0.0), ("2024-Q2", 2, 1.25), ("2024-Q3", 1, 4.0), ("unknown", 1, 0.0625)]),
        ("media", &[("both", 1, 1.0), ("image", 1, 0.0), ("text", 2, 4.0625), ("video", 1, 0.25)]),
        ("class", &[("Compromised", 2, 4.25), ("Intact", 2, 1.0), ("Unknown", 1, 0.0625)]),
        ("rectified", &[("false", 1, 0.25), ("true", 1, 0.0), ("unknown", 3, 5.0625)]),
        ("publisher", &[("checker.example", 1, 4.0), ("unknown", 4, 1.3125)]),
    ];
    let by = options(|options| options.by = expected.iter().map(|(field, _)| field.to_uppercase()).collect());
    let slices = &result(&release, &run, &by)["slices"];
    for (field, expected) in expected {
        assert_eq!(slices[field].as_array().unwrap().len(), expected.len(), "{field}");
        for (slice, &(value, claims, squares)) in slices[field].as_array().unwrap().iter().zip(expected) {
            assert_eq!((&slice["value"], &slice["claims"]), (&json!(value), &json!(claims)), "{field}");
            assert_values(&slice["metrics"], &[("mse", squares / f64::from(claims))]);
            assert!(slice["metrics"]["mse"]["low"].is_null());
        }
    }
    assert_eq!([&slices["media"][2]["coverage"]["answered"], &slices["media"][2]["coverage"]["missing"]], [1, 1]);
}

#[test]
fn conditions_on_one_field_are_alternatives_and_on_several_all_hold() {
    let (release, run) = five_claims();
    let cases: [(&[&str], u32, f64); 9] = [
        (&["language=EN"], 2, 0.25),
        (&["language=en", "language=es"], 4, 5.25),
        (&["language=en, es"], 4, 5.25),
        (&["language=es", "class=intact"], 1, 1.0),
        (&["quarter=2024q1,2024Q3"], 2, 4.0),
        (&["date=2024-04-01..2024-06-30"], 2, 1.25),
        (&["date=..2024-04-01"], 2, 0.25),
        (&["date=2024-06-30.."], 2, 5.0),
        (&["date=2024-03-31", "date=2024-07-01"], 2, 4.0),
    ];
    for (conditions, claims, squares) in cases {
        let result = result(&release, &run, &filtered(conditions));
        assert_eq!(result["coverage"]["expected"], claims, "{conditions:?}");
        assert_values(&result["metrics"], &[("mse", squares / f64::from(claims))]);
    }
}

#[test]
fn a_filter_that_cannot_be_meant_is_refused() {
    let (release, run) = five_claims();
    let runs = [run];
    let cases: [(&[&str], &str); 8] = [
        (&["language"], "has no `=`"),
        (&["tongue=en"], "no field \"tongue\""),
        (&["language=en,fr"], "no claim has language"),
        (&["language=en", "media=both"], "no claim meets"),
        (&["date="], "not a range of days"),
        (&["date=2024"], "not a day"),
        (&["date=01/02/2024.."], "not a day"),
        (&["date=2024-07-01..2024-03-31", "date=2024-04-01"], "not a range of days"),
    ];
    for (conditions, words) in cases {
        let message = score(&release, &runs, &filtered(conditions)).unwrap_err().to_string();
        assert!(message.contains(words), "{conditions:?}: {message}");
    }
}

#[test]
fn a_filter_gives_the_numbers_of_its_slice() {
    let (release, runs) = samples::of_veritas(["a", "b"]);
    let by = options(|options| (options.by, options.slice_intervals) = (vec!["language".into()], true));
    for slice in result(&release, &runs[1], &by)["slices"]["language"].as_array().unwrap() {
        let alone = result(&release, &runs[1], &filtered(&[&format!("language={}", slice["value"].as_str().unwrap())]));
        assert!(slice["metrics"]["mse"]["low"].is_number());
        assert_eq!([&alone["metrics"], &alone["coverage"]], [&slice["metrics"], &slice["coverage"]]);
    }
}

#[test]
fn values_that_differ_only_in_case_stay_apart() {
    let release = table("label,topic", ["Real,US", "Real,US", "Fake,us", "Fake,a b"]);
    let run = letters(&release, "a", "RRRR");
    for (condition, claims) in [("topic=US", 2), ("topic=us", 1), ("topic=Us", 3)] {
        assert_eq!(result(&release, &run, &filtered(&[condition]))["coverage"]["expected"], claims, "{condition}");
    }
}

#[test]
fn clearing_a_filter_gives_the_first_numbers_again() {
    for (release, runs) in samples::all(["a", "b"]) {
        let all = scored(&release, &runs, &penalize());
        let some = scored(&release, &runs, &filtered(&["date=2024-06-01..2025-11-10"]));
        assert_ne!(all["runs"][0]["metrics"], some["runs"][0]["metrics"]);
        assert_eq!(all, scored(&release, &runs, &penalize()));
    }
}

#[test]
fn a_filter_that_leaves_no_answer_says_so() {
    let (release, run) = five_claims();
    let mut options = filtered(&["language=unknown"]);
    assert!(warns(&result(&release, &run, &options), "answers none"));
    options.missing = claimbench_core::Missing::Skip;
    let metrics = result(&release, &run, &options)["metrics"].take();
    assert!(metrics.as_object().unwrap().values().all(|estimate| estimate["value"] == Value::Null));
}

#[test]
fn a_claim_with_several_values_in_a_field_counts_in_each() {
    let lists = [&["tide"][..], &["toll", "tide"], &["toll", "toll"], &[], &["toll", "tide"]];
    let line = |(at, list): (usize, &&[&str])| {
        format!("{}\n", json!({"id": at + 1, "claim": "x", "label": "Real", "kind": list}))
    };
    let as_json =
        claimbench_core::Input::from_bytes("gold.jsonl", String::from_iter(lists.iter().enumerate().map(line)));
    let as_pandas = lists.map(|list| format!("Real,\"{}\"", format!("{list:?}").replace('"', "'")));
    for release in [claimbench_core::Release::open(&[as_json]).unwrap(), table("label,kind", as_pandas)] {
        let run = letters(&release, "a", "RR?R?");
        let sliced = result(&release, &run, &options(|options| options.by = vec!["kind".into()]));
        let slices = sliced["slices"]["kind"].as_array().unwrap().iter();
        let slices =
            Vec::from_iter(slices.map(|own| json!([own["value"], own["claims"], own["coverage"]["answered"]])));
        assert_eq!(json!(slices), json!([["tide", 3, 2], ["toll", 3, 1], ["unknown", 1, 1]]));
        assert_eq!(result(&release, &run, &filtered(&["kind=tide,toll"]))["coverage"]["expected"], 4);
    }
    let joined = table("label,kind", ["Real,tide", "Real,toll", "Real,tide; toll", "Real,tide"]);
    assert!(joined.manifest().notices[0].contains(r#"a list such as ["tide","toll"]"#));
}
