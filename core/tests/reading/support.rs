//! Small releases, and short ways to score a file on them.

use claimbench_core::{Error, Input, ReadOptions, Release, ScoreOptions, Topic, read_predictions, score};
use serde_json::{Value, json};

pub fn file(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes(name, bytes.as_ref())
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// c1 Real, c2 Fake, c3 Ambiguous, c4 Fake.
pub fn labels() -> Release {
    labelled(&[("c1", "Real"), ("c2", "Fake"), ("c3", "Ambiguous"), ("c4", "Fake")])
}

pub fn labelled(gold: &[(&str, &str)]) -> Release {
    let rows: String = gold.iter().map(|(id, label)| format!("{id},Examplia has a coast,{label}\n")).collect();
    Release::open(&[file("gold.csv", format!("id,claim,label\n{rows}"))]).unwrap()
}

/// Answers to [`labels`], of which the first three are right.
pub const ANSWERS: [(&str, &str); 4] = [("c1", "Real"), ("c2", "Fake"), ("c3", "Ambiguous"), ("c4", "Real")];

/// In the script export's layout. The Integrity of 701 to 704 is 1, -1, 0 and -0.5.
pub fn veritas_claims() -> Vec<Value> {
    let rated = |score: f64| json!({"score": score, "justification": "So says the Examplia Gazette."});
    let claim = |id: u32, date: &str, integrity: f64, veracity: Value, media: Value| {
        json!({
            "id": id, "text": format!("Claim {id} about Examplia."), "date": date, "language": "en",
            "review_url": "https://www.checker.example/review", "media": media, "veracity": veracity,
            "context_coverage": null, "integrity": {"score": integrity, "decisive_property": "veracity"},
        })
    };
    let picture = json!([{
        "type": "image", "id": 8, "file_path": "images/8.jpg",
        "authenticity": rated(0.5), "contextualization": rated(-1.0),
    }]);
    vec![
        claim(701, "2024-01-15T10:30:00", 1.0, rated(1.0), json!([])),
        claim(702, "2024-02-01T00:00:00.123456", -1.0, Value::Null, picture),
        claim(703, "2024-03-31", 0.0, rated(0.0), json!([])),
        claim(704, "2024-03-02T00:00:00Z", -0.5, rated(-0.5), json!([])),
    ]
}

pub fn claims_file(claims: &[Value]) -> String {
    format!("{:#}", json!({"claims": claims}))
}

pub fn veritas() -> Release {
    Release::open(&[file("claims.json", claims_file(&veritas_claims()))]).unwrap()
}

pub const EVENT_CLAIMS: [&str; 3] = ["EV20300105-1-1", "EV20300105-1-3", "EV20300106-2-5"];

/// The claims are real, fake and ambiguous, except in INF before the event, where all are ambiguous.
pub fn livefact_files() -> Vec<(String, String)> {
    let settings = ["-3", "0", "+3"].into_iter().flat_map(|window| ["cls", "inf"].map(|mode| (window, mode)));
    let files = settings.map(|setting @ (window, mode)| {
        let rows = EVENT_CLAIMS.iter().zip(["real", "fake", "ambiguous"]).map(|(id, label)| {
            json!({
                "claim_id": id, "event_id": id[..12], "claim": "Examplia opens a bridge.", "context": "A country.",
                "event_title": "A bridge", "evidence_count": 1,
                "evidence": [{
                    "article_id": "00000000000000aa", "title": format!("Headline at {window}"),
                    "source": "Examplia Gazette", "published_datetime": "2030-01-01T08:00:00Z",
                }],
                "label": if setting == ("-3", "inf") { "ambiguous" } else { label },
            })
        });
        (format!("livefact_{window}_{mode}.jsonl"), lines(rows))
    });
    files.collect()
}

pub fn inputs<N: AsRef<str>, B: AsRef<[u8]>>(files: &[(N, B)]) -> Vec<Input> {
    files.iter().map(|(name, bytes)| file(name.as_ref(), bytes)).collect()
}

pub fn livefact() -> Release {
    Release::open(&inputs(&livefact_files())).unwrap()
}

/// One run of the JSON report.
#[derive(Debug)]
pub struct Scored(pub Value);

impl Scored {
    pub fn metric(&self, key: &str) -> Option<f64> {
        self.0["metrics"][key]["value"].as_f64()
    }

    #[track_caller]
    pub fn has(&self, key: &str, expected: f64) -> &Self {
        let is_close = self.metric(key).is_some_and(|value| (value - expected).abs() < 1e-9);
        assert!(is_close, "{key} is {:?}, not {expected}: {}", self.metric(key), self.summary());
        self
    }

    /// The counts that are not zero, as in `3 answered, 1 missing`.
    pub fn coverage(&self) -> String {
        let keys = ["answered", "missing", "failed", "truncated", "unparsed", "duplicate", "unknown_id"];
        let counts = keys.into_iter().map(|key| (self.0["coverage"][key].as_u64().unwrap(), key));
        counts
            .filter(|&(count, _)| count > 0)
            .map(|(count, key)| format!("{count} {key}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[track_caller]
    pub fn covers(&self, expected: &str) -> &Self {
        assert_eq!(self.coverage(), expected, "{}", self.summary());
        self
    }

    #[track_caller]
    pub fn warns(&self, part: &str) -> &Self {
        let mut warnings = self.0["warnings"].as_array().unwrap().iter().filter_map(Value::as_str);
        assert!(warnings.any(|warning| warning.contains(part)), "no {part:?} in {}", self.summary());
        self
    }

    #[track_caller]
    pub fn never_warns(&self, part: &str) -> &Self {
        assert!(!self.0["warnings"].to_string().contains(part), "{}", self.summary());
        self
    }

    /// What [`ANSWERS`] must give, however they were saved.
    #[track_caller]
    pub fn is_clean(&self) -> &Self {
        // F1 is 2/3 for Real, 2/3 for Fake and 1 for Ambiguous.
        self.covers("4 answered").has("accuracy", 0.75).has("macro_f1", 7.0 / 9.0)
    }

    fn summary(&self) -> String {
        format!("{} {} {}", self.coverage(), self.0["columns"], self.0["warnings"])
    }
}

pub fn report(release: &Release, files: &[Input], options: &ReadOptions, resamples: u32) -> Result<Value, Error> {
    let runs = read_predictions(release, "run", files, options)?;
    let mut scoring = ScoreOptions::default();
    scoring.resamples = resamples;
    Ok(serde_json::from_str(&score(release, &runs, &scoring)?.to_json()).unwrap())
}

pub fn try_runs(release: &Release, files: &[Input], choices: &[(Topic, &str)]) -> Result<Vec<Scored>, Error> {
    let mut options = ReadOptions::default();
    for &(topic, choice) in choices {
        options.answer(topic, choice)?;
    }
    Ok(report(release, files, &options, 0)?["runs"].as_array().unwrap().iter().cloned().map(Scored).collect())
}

#[track_caller]
pub fn run_with(release: &Release, files: &[Input], choices: &[(Topic, &str)]) -> Scored {
    match try_runs(release, files, choices) {
        Ok(mut runs) if runs.len() == 1 => runs.remove(0),
        Ok(runs) => panic!("{} runs", runs.len()),
        Err(error) => panic!("{error}"),
    }
}

/// The name says nothing, as files are recognised by their content.
#[track_caller]
pub fn run(release: &Release, bytes: impl AsRef<[u8]>) -> Scored {
    run_with(release, &[file("answers", bytes)], &[])
}

#[track_caller]
pub fn refusal(release: &Release, bytes: impl AsRef<[u8]>) -> Error {
    match try_runs(release, &[file("answers", bytes)], &[]) {
        Ok(runs) => panic!("it was read: {}", runs[0].summary()),
        Err(error) => error,
    }
}

#[track_caller]
pub fn assert_says(error: &Error, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
pub fn assert_asks(error: &Error, topic: Topic, choices: &[&str]) {
    let question = error.question().unwrap_or_else(|| panic!("no question: {error}"));
    let mut offered: Vec<&str> = question.choices.iter().map(String::as_str).collect();
    offered.sort_by_key(|choice| choices.iter().position(|expected| expected == choice));
    assert_eq!((question.topic, offered.as_slice()), (topic, choices), "{error}");
}
