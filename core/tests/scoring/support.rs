//! Small releases and runs, opened as a user's files are.

use claimbench_core::{Input, Missing, ReadOptions, Release, Report, Run, Scale, ScoreOptions, read_predictions};
use serde_json::{Value, json};

pub const WINDOWS: [&str; 3] = ["before", "during", "after"];

/// Each claim needs only its `integrity`. Ids count from 1.
pub fn veritas(claims: impl IntoIterator<Item = Value>) -> Release {
    let complete = |(id, mut claim): (u32, Value)| {
        claim["id"] = id.into();
        claim["text"] = "Examplia has two moons.".into();
        claim
    };
    let claims: Vec<Value> = (1..).zip(claims).map(complete).collect();
    Release::open(&[Input::from_bytes("claims.json", json!({ "claims": claims }).to_string())]).unwrap()
}

pub fn integrities(gold: &[f64]) -> Release {
    veritas(gold.iter().map(|score| json!({ "integrity": score })))
}

/// A row for each claim, with the columns that `header` names. Ids count from 1.
pub fn table<S: AsRef<str>>(header: &str, rows: impl IntoIterator<Item = S>) -> Release {
    let rows: String =
        (1..).zip(rows).map(|(id, row)| format!("{id},Examplia has a coast,{}\n", row.as_ref())).collect();
    Release::open(&[Input::from_bytes("gold.csv", format!("id,claim,{header}\n{rows}"))]).unwrap()
}

/// A letter for each claim: R, F or A. In answers, `?` is unreadable and `.` has no row.
pub fn label(letter: char) -> &'static str {
    match letter {
        'R' => "Real",
        'F' => "Fake",
        'A' => "Ambiguous",
        _ => "??",
    }
}

pub fn lettered(gold: &str) -> Release {
    table("label", gold.chars().map(label))
}

/// Events of `event_size` claims in a row. `inf` is the gold by window.
pub fn livefact_files(event_size: usize, cls: &str, inf: [&str; 3]) -> Vec<Input> {
    let file = |offset: &str, mode: &str, gold: &str| {
        let line = |(at, letter): (usize, char)| {
            let (event, label) = (at / event_size, label(letter));
            let event = format!("EV202511{:02}-{event}", event % 30 + 1);
            format!(r#"{{"claim_id":"k{}","event_id":"{event}","claim":"Examplia votes.","label":"{label}"}}"#, at + 1)
        };
        let lines: Vec<String> = gold.chars().enumerate().map(line).collect();
        Input::from_bytes(format!("livefact_{offset}_{mode}.jsonl"), lines.join("\n"))
    };
    ["-3", "0", "+3"].into_iter().zip(inf).flat_map(|(at, inf)| [file(at, "cls", cls), file(at, "inf", inf)]).collect()
}

pub fn livefact(event_size: usize, cls: &str, inf: [&str; 3]) -> Release {
    Release::open(&livefact_files(event_size, cls, inf)).unwrap()
}

pub fn run(release: &Release, name: &str, csv: &str) -> Run {
    let mut options = ReadOptions::default();
    options.scale = Some(Scale::Signed);
    let mut runs = read_predictions(release, name, &[Input::from_bytes("run.csv", csv)], &options).unwrap();
    assert_eq!(runs.len(), 1);
    runs.remove(0)
}

/// An answer for each claim in order. `.` has no row.
pub fn answers<S: ToString>(release: &Release, name: &str, given: impl IntoIterator<Item = S>) -> Run {
    let given = (1..).zip(given).map(|(id, answer)| (id, answer.to_string())).filter(|(_, answer)| answer != ".");
    let rows: String = given.map(|(id, answer)| format!("{id},{answer}\n")).collect();
    run(release, name, &format!("id,prediction\n{rows}"))
}

pub fn letters(release: &Release, name: &str, given: &str) -> Run {
    answers(release, name, given.chars().map(|letter| if letter == '.' { "." } else { label(letter) }))
}

/// Each setting is a window, then optionally a mode and `shifted`, as in `before cls shifted`.
pub fn sheets(release: &Release, name: &str, sheets: &[(&str, &str)]) -> Run {
    let mut csv = String::from("id,window,mode,variant,prediction\n");
    for (setting, given) in sheets {
        let word = |choices: &[&'static str]| choices.iter().copied().find(|word| setting.contains(word));
        let (window, mode) = (word(&WINDOWS).unwrap(), word(&["cls", "inf"]).unwrap_or_default());
        let variant = word(&["shifted"]).unwrap_or("original");
        for (id, letter) in (1..).zip(given.chars()).filter(|(_, letter)| *letter != '.') {
            csv += &format!("k{id},{window},{mode},{variant},{}\n", label(letter));
        }
    }
    run(release, name, &csv)
}

pub fn options(change: impl FnOnce(&mut ScoreOptions)) -> ScoreOptions {
    let mut options = ScoreOptions::default();
    options.resamples = 200;
    change(&mut options);
    options
}

pub fn penalize() -> ScoreOptions {
    options(|_| {})
}

pub fn skip() -> ScoreOptions {
    options(|options| options.missing = Missing::Skip)
}

pub fn filtered(conditions: &[&str]) -> ScoreOptions {
    options(|options| options.filters = conditions.iter().map(|&condition| condition.to_owned()).collect())
}

pub fn report(release: &Release, runs: &[Run], options: &ScoreOptions) -> Report {
    claimbench_core::score(release, runs, options).unwrap()
}

pub fn scored(release: &Release, runs: &[Run], options: &ScoreOptions) -> Value {
    serde_json::from_str(&report(release, runs, options).to_json()).unwrap()
}

/// The JSON of a single run.
pub fn result(release: &Release, run: &Run, options: &ScoreOptions) -> Value {
    scored(release, std::slice::from_ref(run), options)["runs"][0].take()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn assert_close(value: &Value, expected: f64) {
    assert!((number(value) - expected).abs() < 1e-12, "{value} is not {expected}");
}

#[track_caller]
pub fn assert_values(metrics: &Value, expected: &[(&str, f64)]) {
    for (key, expected) in expected {
        let value = &metrics[key]["value"];
        assert!(value.as_f64().is_some_and(|value| (value - expected).abs() < 1e-12), "{key}: {value}, not {expected}");
    }
}

#[track_caller]
pub fn assert_undefined(metrics: &Value, keys: &[&str]) {
    for key in keys {
        assert_eq!(metrics[key], json!({"value": null, "low": null, "high": null}), "{key}");
    }
}

pub fn warns(result: &Value, words: &str) -> bool {
    result["warnings"].as_array().unwrap().iter().any(|warning| warning.as_str().unwrap().contains(words))
}

/// Accuracy and macro-F1 by their textbook definitions, over pairs of gold and answered letter.
pub fn slow_scores(pairs: &[(char, char)]) -> [f64; 2] {
    let count = |test: &dyn Fn(char, char) -> bool| pairs.iter().filter(|pair| test(pair.0, pair.1)).count() as f64;
    let f1 = |class: char| {
        let hits = count(&|gold, answer| gold == class && answer == class);
        let precision = hits / count(&|_, answer| answer == class);
        let recall = hits / count(&|gold, _| gold == class);
        if hits == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
    };
    [count(&|gold, answer| gold == answer) / pairs.len() as f64, "RFA".chars().map(f1).sum::<f64>() / 3.0]
}
