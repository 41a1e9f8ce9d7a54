//! Real pages and headlines through a real model. `./dev test-models` starts it and runs these.
//!
//! A model this small proves the plumbing and the guards. It says nothing about the quality of labels, and it
//! may fail every claim, so a test whose name ends in `released_or_not` shows packaging only if it prints a release.

use std::path::PathBuf;
use std::process::Command;

use claimbench_mocks::{Asked, newsroom, provider};
use serde_json::{Value, json};

use crate::support::{Outcome, Place, assert_adds_up, data};

/// The model as `first` and `second`, which differ in their seed, and the public data's folder.
fn place(settings: &str) -> (Place, PathBuf) {
    let host = std::env::var("OLLAMA_HOST").expect("./dev test-models runs these tests");
    let (place, data) = (Place::new(), data());
    let model = |(name, seed)| {
        format!(
            "[models.{name}]\nprovider = \"ollama\"\nid = \"local\"\nimages = false\nmax_tokens = 400\ntemperature = 0.3\nextra = {{ seed = {seed} }}\n"
        )
    };
    place.write(
        "claimbench.toml",
        format!(
            "{settings}\n[fetch]\nsaved_pages = [{}]\nsaved_only = true\n[roles]\nstrong = \"first\"\nraters = [\"first\", \"second\"]\n{}\
             [providers.ollama]\nurl = \"http://{host}/v1\"\nconcurrency = 1\ntimeout_seconds = 1200\n",
            json!(data.join("articles")),
            [("first", 1), ("second", 2)].map(model).concat()
        ),
    );
    (place, data)
}

/// Prints the funnel, and checks that it is finished and that a second build asks nothing.
fn build(place: &Place, command: &mut Command, model_stages: &[&str]) {
    let built = Outcome::of(command);
    assert!(built.status == Some(0) || built.err.contains("no claim is left"), "{}", built.err);
    let report = built.json();
    assert_adds_up(&report["stages"]);
    for line in ["stages", "costs", "releases"].into_iter().flat_map(|key| report[key].as_array().unwrap()) {
        println!("{line}");
    }
    assert!(report["stages"].as_array().unwrap().iter().all(|stage| stage["pending"] == 0));
    for stage in model_stages {
        assert!(report["costs"].as_array().unwrap().iter().any(|it| it["stage"] == *stage), "{stage} asked no model");
    }
    let again = Outcome::of(command).json();
    assert_eq!((&again["costs"], &again["stages"]), (&json!([]), &report["stages"]));
    check_release(place, &built);
}

/// Checks what was released, or says that nothing was.
fn check_release(place: &Place, outcome: &Outcome) {
    let report = outcome.json();
    let releases = report["releases"].as_array().unwrap();
    assert_eq!(outcome.status, Some(i32::from(releases.is_empty())), "{}", outcome.err);
    if releases.is_empty() {
        println!("NOTHING WAS RELEASED. This shows that the model was asked, not that its replies can make a release.");
    } else {
        assert!(releases.iter().all(|release| release["claims"].as_u64() > Some(0)));
        println!("Released: {}", place.run("verify out").succeeds().out);
    }
}

/// The model fails nearly every claim at its own checks. With those waved through, it gets to the later stages too.
fn build_with_lenient_checks(place: &Place, command: &mut Command, model_stages: &[&str]) {
    let lenient = provider(|asked: &Asked| {
        let fields = asked.body["response_format"]["json_schema"]["schema"]["properties"].as_object().unwrap();
        let answer = |name: &str, schema: &Value| match schema["type"].as_str() {
            Some("boolean") => json!(["stands_alone", "same_language", "consistent", "shareable"].contains(&name)),
            Some("array") => json!([]),
            _ => json!("Scripted."),
        };
        Value::from_iter(fields.iter().map(|(name, schema)| (name.clone(), answer(name, schema)))).into()
    });
    let settings = place.read("claimbench.toml").replace("[roles]", "[roles]\ncheap = \"lenient\"");
    let sections =
        format!("[models.lenient]\nprovider = \"script\"\n[providers.script]\nurl = \"{}/v1\"\n", lenient.url);
    place.write("claimbench.toml", settings + &sections);
    println!("With a script that passes every check:");
    build(place, command, model_stages);
}

#[test]
#[ignore = "needs a model"]
fn real_fact_checks_are_all_decided_and_paid_once_released_or_not() {
    let (place, data) = place("[veritas.rules]\nleast_raters = 2");
    let index = std::fs::read_to_string(data.join("articles/INDEX.tsv")).unwrap();
    let sites = index.lines().skip(1).filter_map(|line| line.split('/').nth(2));
    place.write("sites.txt", sites.collect::<Vec<_>>().join("\n"));
    let mut command = place.build_command("");
    command.args(["afp", "afp_checamos", "lupa"].map(|name| data.join(format!("articles/{name}.html"))));
    build(&place, &mut command, &["appearances", "claims"]);
    build_with_lenient_checks(&place, &mut command, &["verdicts"]);
}

#[test]
#[ignore = "needs a model"]
fn real_events_are_all_decided_and_paid_once_released_or_not() {
    let (place, data) = place("[livefact]\nmost_events = 3\nclaims_per_label = 1\nevidence_per_window = 3");
    let mut command = place.command("build livefact --json --period 2025-10 --out out --news");
    command.args((25..=29).map(|day| data.join(format!("news/world-headlines/2025-10-{day}.jsonl"))));
    build(&place, &mut command, &["claims"]);
}

/// The model cannot write a month's claims, so a script does, and the model verifies them.
#[test]
#[ignore = "needs a model"]
fn scripted_claims_are_all_verified_and_paid_once_released_or_not() {
    let writer = provider(newsroom::reply);
    let (place, _) =
        place(&format!("[models.script]\nprovider = \"script\"\n[providers.script]\nurl = \"{}/v1\"", writer.url));
    let roles = "strong = \"script\"\nverifier = \"first\"";
    place.write("claimbench.toml", place.read("claimbench.toml").replace("strong = \"first\"", roles));
    place.write("news.jsonl", newsroom::archive());
    build(
        &place,
        &mut place.command("build livefact --json --period 2025-11 --out out --news news.jsonl"),
        &["labels"],
    );
}

#[test]
#[ignore = "needs a model"]
fn two_official_events_are_put_to_the_entity_shift_released_or_not() {
    let (place, data) = place("");
    place.write("claimbench.toml", place.read("claimbench.toml").replace("[roles]", "[roles]\nasks = 1"));
    let shifted =
        Outcome::of(place.command("shift --json --out out --allow-partial").arg(data.join("livefact/official-sample")));
    println!("{}{}", shifted.out, shifted.err);
    assert!(!shifted.out.contains("pending") && !shifted.err.contains("pending"));
    assert_eq!(shifted.json()["costs"][1]["stage"], "shift", "the model was not asked");
    check_release(&place, &shifted);
}

/// Left free, so small a model hardly ever answers in the form that is asked for. The server holds it to these verdicts.
fn held_to(name: &str, verdicts: [&str; 3]) -> String {
    let schema = format!("{{ type = 'object', required = ['verdict'], properties.verdict.enum = {verdicts:?} }}");
    format!(
        "[models.{name}]\nprovider = 'ollama'\nid = 'local'\nimages = false\nmax_tokens = 60\n\
         extra.response_format = {{ type = 'json_schema', json_schema = {{ name = 'verdict', schema = {schema} }} }}\n"
    )
}

#[test]
#[ignore = "needs a model"]
fn runs_on_the_demo_and_on_a_real_quarter_score_unchanged() {
    let models = [("quarters", ["Intact", "Unknown", "Compromised"]), ("months", ["Real", "Fake", "Ambiguous"])];
    let (place, data) = place(&models.map(|(name, verdicts)| held_to(name, verdicts)).concat());
    place.run("demo --out demo").succeeds();
    let mut command = place.command("build veritas --ratings-only --period 2024-Q4 --out out --reviews");
    command
        .arg(data.join("claimreview/google_api"))
        .arg("--publishers")
        .arg(data.join("publishers/ifcn_verified_list.txt"));
    Outcome::of(&mut command).succeeds();
    let index: Value = serde_json::from_str(&place.read("demo/index.json")).unwrap();
    let month = index["releases"].as_array().unwrap().iter().find(|it| it["protocol"] == "livefact").unwrap();
    let releases =
        ["demo".to_owned(), format!("demo/{}", month["id"].as_str().unwrap()), "out/veritas-2024-Q4".to_owned()];
    for (number, release) in releases.iter().enumerate() {
        let (model, limit) = if release.contains("livefact") { ("months", 2) } else { ("quarters", 8) };
        let run =
            place.run(&format!("run {release} --model {model} --limit {limit} --out {number}.jsonl --json")).succeeds();
        let report = place.run(&format!("score {release} {number}.jsonl --json")).succeeds().json();
        let coverage = &report["runs"][0]["coverage"];
        println!("{release}: {} {coverage}", run.json()["replies"]);
        assert_eq!((&coverage["answered"], &coverage["unknown_id"]), (&run.json()["replies"]["answered"], &json!(0)));
    }
}
