//! Small releases in which all that must stay hidden says `SECRET`, and providers that answer their batches.

use claimbench_core::formats::prompts::{self, Format, Packing, Plan, Sampling};
use claimbench_core::model::{Contents, Evidence, Shifted, Window};
use claimbench_core::protocols::Pictures;
use claimbench_core::{Input, ReadOptions, Run, ScoreOptions, read_predictions, score};
use serde_json::{Value, json};

pub const JPEG: &[u8] = b"\xff\xd8\xffpicture";

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// 1 is Intact, 2 has a miscontextualised image and a sound video, and 3 is false.
pub fn veritas() -> Contents {
    let rated = |score: f64| json!({"score": score, "justification": "SECRET reason"});
    let medium = |kind: &str, context: f64| json!({"type": kind, "id": 8, "file_path": "SECRET/8", "authenticity": rated(1.0), "contextualization": rated(context)});
    let claim = |id: u32, integrity: f64, veracity: Value, coverage: Value, media: Value| {
        json!({
            "id": id, "text": format!("Claim {id} about Examplia."), "date": "2024-02-01T00:00:00", "language": "SECRET",
            "review_url": "https://secret.example/SECRET", "publisher": "SECRET", "is_rectified": id == 1, "media": media,
            "veracity": veracity, "context_coverage": coverage,
            "integrity": {"score": integrity, "decisive_property": "SECRET"},
        })
    };
    let claims = [
        claim(1, 1.0, rated(1.0), rated(1.0), json!([])),
        claim(2, -1.0, Value::Null, Value::Null, json!([medium("image", -1.0), medium("video", 1.0)])),
        claim(3, -1.0, rated(-1.0), Value::Null, json!([])),
    ];
    let mut contents =
        Contents::open(&[Input::from_bytes("claims.json", json!({"claims": claims}).to_string())]).unwrap();
    for detail in &mut contents.details {
        (detail.claimant, detail.rating) = (Some("SECRET".into()), Some("SECRET".into()));
    }
    contents
}

/// A real claim and a fake one with these ids, each with a shifted twin.
pub fn livefact(ids: [&str; 2]) -> Contents {
    let files = Window::ALL.into_iter().flat_map(|window| ["cls", "inf"].map(|mode| (window, mode)));
    let files = files.map(|(window, mode)| {
        let rows = ids.iter().zip(["real", "fake"]).zip(["opens", "closes"]).map(|((id, label), verb)| {
            json!({
                "claim_id": id, "event_id": "EV20300110-1", "claim": format!("Examplia {verb} a bridge."),
                "context": "Examplia is a country.", "event_title": "SECRET", "label": label,
                "evidence": [{
                    "article_id": "SECRET", "title": format!("Examplia's news {}", window.key()), "source": "The Gazette",
                    "published_datetime": "2030-01-01T08:00:00Z",
                }],
            })
        });
        Input::from_bytes(format!("livefact_{}_{mode}.jsonl", window.offset()), lines(rows))
    });
    let mut contents = Contents::open(&files.collect::<Vec<_>>()).unwrap();
    for detail in &mut contents.details {
        let news = |window: Window| Evidence {
            title: Some(format!("Vorland's news {}", window.key())),
            ..Evidence::default()
        };
        detail.rests_on = vec!["SECRET".into()];
        detail.shifted = Some(Box::new(Shifted {
            text: detail.text.replace("Examplia", "Vorland"),
            context: Some("Vorland is a country.".into()),
            event_title: Some("SECRET".into()),
            evidence: Window::ALL.map(|window| (window, vec![news(window)])).into(),
            names: [("Examplia".into(), "Vorland".into())].into(),
        }));
    }
    contents
}

/// The claims are true and false in turn, and say so by `coast` and `moons`.
pub fn labelled(ids: &[String]) -> Contents {
    let rows = ids.iter().zip([("a coast", "true"), ("two moons", "false")].into_iter().cycle()).map(|(id, (what, label))| {
        json!({"id": id, "claim": format!("Examplia has {what}."), "label": label, "topic": format!("SECRET {label}")})
    });
    Contents::open(&[Input::from_bytes("gold.jsonl", lines(rows))]).unwrap()
}

pub fn packing(contents: &Contents, format: Format) -> Packing {
    Packing::new(format, "owl", Sampling::of(contents.release.manifest().protocol, false))
}

pub fn pictures(_claim: usize) -> Pictures {
    let mut pictures = Pictures::default();
    pictures.add("image:8", vec![JPEG.to_vec()]);
    pictures.add("video:8", vec![JPEG.to_vec(); 5]);
    pictures
}

pub fn requests_in(bytes: &[u8]) -> Vec<Value> {
    let values: Vec<Value> = serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap).collect();
    values[0]["requests"].as_array().cloned().unwrap_or(values)
}

pub fn requests(contents: &Contents, plan: &Plan, format: Format) -> Vec<Value> {
    let questions = plan.questions(contents).unwrap();
    let written = prompts::files(contents, &questions, &packing(contents, format), false, pictures).unwrap();
    written.files.iter().flat_map(|(_, bytes)| requests_in(bytes)).collect()
}

/// The result file of a model that replies as `reply` says to each request, in the reverse order. Nothing is a failure.
pub fn results(requests: &[Value], reply: impl Fn(&str, &str) -> Option<String>) -> String {
    lines(requests.iter().rev().map(|request| {
        let id = request["custom_id"].as_str().unwrap();
        match (reply(id, &request.to_string()), request.get("body"), request.get("params")) {
            (Some(text), Some(_), _) => {
                let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"});
                let body = json!({"object": "chat.completion", "model": "owl", "choices": [choice]});
                json!({"id": "batch_req_1", "custom_id": id, "response": {"status_code": 200, "body": body}, "error": null})
            }
            (None, Some(_), _) => json!({"custom_id": id, "response": null, "error": {"code": "batch_expired"}}),
            (Some(text), _, Some(_)) => {
                let message = json!({"model": "owl", "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
                json!({"custom_id": id, "result": {"type": "succeeded", "message": message}})
            }
            (None, _, Some(_)) => json!({"custom_id": id, "result": {"type": "expired"}}),
            (text, None, None) => {
                let mut line = request.clone();
                line["response"] = json!(text);
                line
            }
        }
    }))
}

pub fn read(contents: &Contents, results: &str) -> Run {
    let files = [Input::from_bytes("results.jsonl", results)];
    let mut runs = read_predictions(&contents.release, "owl", &files, &ReadOptions::default()).unwrap();
    assert_eq!(runs.len(), 1);
    runs.remove(0)
}

/// The run's part of the JSON report.
pub fn scored(contents: &Contents, results: &str) -> Value {
    let mut options = ScoreOptions::default();
    options.resamples = 0;
    let report = score(&contents.release, &[read(contents, results)], &options).unwrap();
    serde_json::from_str::<Value>(&report.to_json()).unwrap()["runs"][0].take()
}

pub fn still_open(contents: &Contents, plan: &Plan, results: &str) -> Vec<String> {
    let open = prompts::unanswered(&contents.release, &plan.questions(contents).unwrap(), &read(contents, results));
    open.iter().map(|question| question.id(&contents.release)).collect()
}
