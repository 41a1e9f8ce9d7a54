//! `correct`, and what each kind of build makes of corrections and withdrawals.

use claimbench_core::model::Manifest;
use claimbench_core::render::corrections;
use claimbench_mocks::{fact_checks, newsroom, provider};
use serde_json::{Value, json};

use crate::support::{HEADER, Outcome, Place, assert_adds_up, row};

const FIXTURE: &str = include_str!("../fixtures/corrections-1/corrections.toml");

fn reviews(numbers: std::ops::Range<usize>, date: &str) -> String {
    numbers.map(|number| row(number, ["True", "False"][number % 2], date, "checks.example")).collect()
}

fn id(claim: &Value) -> &str {
    claim["id"].as_str().unwrap()
}

fn correct(place: &Place, id: &str, change: &str) -> Outcome {
    place.run(&format!("correct {id} {change} --reason A·\"slip\" --out out"))
}

/// Of the first release that a build names.
fn manifest(place: &Place, built: &Outcome) -> Value {
    let path = built.json()["releases"][0]["path"].take();
    let manifest: Value =
        serde_json::from_str(&place.read(&format!("{}/manifest.json", path.as_str().unwrap()))).unwrap();
    manifest["funnel"].as_array().unwrap().iter().for_each(|stage| assert_adds_up(&json!([stage])));
    assert_adds_up(&built.json()["stages"]);
    manifest
}

fn integrity_sum(claims: &[Value]) -> f64 {
    claims.iter().map(|claim| claim["integrity"].as_f64().unwrap().round()).sum()
}

#[test]
fn a_quarter_of_ratings_is_refilled_and_other_quarters_keep_their_bytes() {
    let (place, quarter) = (Place::new(), "out/veritas-2024-Q1");
    place.write("claimbench.toml", "[veritas]\nclaims_per_quarter = 10\nleast_per_class = 1");
    place.write("reviews.csv", [HEADER, &reviews(0..30, "2024-02-03"), &reviews(30..60, "2024-05-03")].concat());
    let first = manifest(&place, &place.build("reviews.csv").succeeds());
    assert!(first.get("corrections").is_none() && !first.to_string().contains("corrections"));
    let (before, other) = (place.claims(quarter), place.tree("out/veritas-2024-Q2"));
    correct(&place, id(&before[0]), "--drop").ends(0, &["build veritas --period 2024-Q1"]);
    place.run(&format!("withdraw {} --reason Asked --out out", id(&before[1]))).succeeds();
    place.write(
        "owl.csv",
        format!("id,prediction\n{}", String::from_iter(before.iter().map(|it| format!("{},-1\n", id(it))))),
    );
    place.run(&format!("score {quarter} owl.csv --json")).ends(0, &["1 withdrawn claim", id(&before[1])]);

    let built = place.build("reviews.csv").ends(0, &["1 of 1 correction applied", "Left out as withdrawn"]);
    assert_eq!(built.stage("corrections")["dropped"], json!({"corrected": 1, "withdrawn": 1}));
    let after = place.claims(quarter);
    assert_eq!((after.len(), integrity_sum(&after)), (10, 0.0));
    assert!(after.iter().all(|claim| ![id(&before[0]), id(&before[1])].contains(&id(claim))));
    assert_eq!(place.tree("out/veritas-2024-Q2"), other);
    assert!(!place.run(&format!("score {quarter} owl.csv")).succeeds().err.contains("withdrawn"));
    let card = corrections::table(&serde_json::from_value::<Manifest>(manifest(&place, &built)).unwrap());
    assert!(card.rows.len() == 2 && format!("{:?}", card.rows).contains(r#"A \"slip\""#));
    assert!(place.run(&format!("explain {}", id(&before[0]))).succeeds().out.contains("dropped as corrected"));
    place.run("verify out").succeeds();
}

fn with_four_claims() -> Place {
    let place = Place::new();
    place.write("reviews.csv", HEADER.to_owned() + &reviews(0..4, "2024-02-03"));
    place
}

#[test]
fn corrections_of_format_1_apply_however_an_editor_saved_them() {
    let place = with_four_claims();
    let by_hand = FIXTURE.replace("\"-0.5\"", "-0.5").replace("\"Intact\"", "' intact'").replace("= \"c", "= \"C");
    for text in [FIXTURE.to_owned(), format!("\u{feff}{}", by_hand.replace("format = 1", "").replace('\n', "\r\n"))] {
        place.write("corrections.toml", text);
        let built = place.build("reviews.csv --all").ends(0, &["3 of 4 corrections", "not reach \"e0123456789ab\""]);
        assert_eq!(Vec::from_iter(place.claims("out").iter().map(|it| it["integrity"].clone())), [1.0, -0.5, -1.0]);
        assert!(manifest(&place, &built)["notices"].to_string().contains("Corrected:"));
    }
}

#[test]
fn a_faulty_correction_is_refused_with_its_place_and_changes_nothing() {
    let place = with_four_claims();
    // Nothing is released, so only the work store knows the id.
    place.build("reviews.csv --until verdicts").succeeds();
    let claim: Value = serde_json::from_str(place.read("work/claims.jsonl").lines().next().unwrap()).unwrap();
    place.write("corrections.toml", "# Ours\n");
    correct(&place, id(&claim), "").ends(2, &["--drop"]);
    correct(&place, id(&claim), "--drop --label Intact").ends(2, &["--label"]);
    correct(&place, id(&claim), "--label Fake").ends(2, &["claim of a quarter", "Intact"]);
    correct(&place, id(&claim), "--label 2").ends(2, &["no label"]);
    correct(&place, "17", "--drop").ends(2, &["not the id"]);
    correct(&place, "c123456789012345", "--drop").ends(2, &["Check the id"]);
    correct(&place, "e0123456789ab", "--label Real").ends(2, &["is an event"]);
    for change in ["--drop", "--drop", "--label -1"] {
        correct(&place, id(&claim), change).succeeds();
    }
    let text = place.read("corrections.toml");
    assert!(text.starts_with("# Ours\n") && text.matches("[[correction]]").count() == 2, "{text}");
    for (old, new, said) in [
        ("drop = true", "dorp = true", "line 5"),
        ("drop = true", "drop = false", "line 3"),
        ("# Ours", "format = 2\nnew = 1", "Update claimbench"),
        ("\"-1\"", "\"Fake\"", "cannot be labelled Fake"),
    ] {
        place.write("corrections.toml", text.replace(old, new));
        place.build("reviews.csv").ends(2, &["corrections.toml", said]);
    }
    assert!(!place.path("out").exists());
}

#[test]
fn a_quarter_with_models_is_refilled_and_a_new_label_replaces_the_raters() {
    let (place, web, models) = (Place::new(), fact_checks::Web::start(), provider(fact_checks::script));
    place.write("reviews.json", web.reviews());
    place.write("sites.txt", fact_checks::SITES);
    place.write("claimbench.toml", fact_checks::settings(&models, "", 6));
    let build = |flags: &str| {
        let built = place.build(&format!("reviews.json {flags}")).succeeds();
        (manifest(&place, &built), place.claims("out/veritas-2024-Q4"))
    };
    place.build("reviews.json --until duplicates").succeeds();
    let candidates = place.read("work/claims.jsonl");
    let candidate: Value = serde_json::from_str(candidates.lines().find(|it| it.contains("geese")).unwrap()).unwrap();
    correct(&place, id(&candidate), "--drop").succeeds();
    let (_, before) = build("");
    let rectified = before.iter().find(|claim| claim["rectified"] == true).unwrap();
    let original = before.iter().find(|claim| claim["integrity"].as_f64() < Some(-0.5)).unwrap();
    correct(&place, id(original), "--drop").succeeds();
    place.run(&format!("withdraw {} --reason Asked --out out", id(rectified))).succeeds();
    let (manifest, after) = build("");
    assert_eq!((after.len(), integrity_sum(&after)), (6, 0.0));
    // The claim that the withdrawn one was rectified from has the same review.
    assert!(after.iter().all(|it| it["review_url"] != rectified["review_url"] && id(it) != id(original)));
    assert!(manifest["corrections"].to_string().contains(id(original)));

    build("--all");
    let asked = models.requests().len();
    assert!(models.requests().iter().all(|it| !String::from_utf8_lossy(&it.body).contains("geese")));
    let explained = place.run("explain oldest·in·Examplia --json").succeeds().json();
    let steps = explained["records"][0]["stages"].as_array().unwrap();
    assert_eq!(steps.last().unwrap()["reason"], "raters_disagree");
    let split = id(&steps[steps.len() - 2]["records"][0]);
    correct(&place, split, "--label unknown").succeeds();
    let (_, all) = build("--all");
    let relabelled = all.iter().find(|claim| id(claim) == split).unwrap();
    assert_eq!(
        json!([relabelled["integrity"], relabelled["veracity"], relabelled["raters"]]),
        json!([0.0, null, null])
    );
    assert_eq!(models.requests().len(), asked);
    place.run("verify out").succeeds();
}

#[test]
fn a_month_takes_another_event_and_balances_a_corrected_one() {
    let (place, models) = (Place::new(), provider(newsroom::reply));
    place.write("news.jsonl", newsroom::archive());
    place.write("claimbench.toml", newsroom::settings(&models) + "[livefact]\nmost_events = 3\n");
    let build = || {
        let built = place.run("build livefact --out out --json --news news.jsonl").succeeds();
        let manifest = manifest(&place, &built);
        (place.claims(&format!("out/{}", id(&manifest))), manifest)
    };
    let events = |claims: &[Value]| {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            claims.iter().map(|it| it["cluster"].as_str().unwrap().to_owned()),
        ))
    };
    let (before, _) = build();
    let old = events(&before);
    let of_event = |claims: &[Value], event: usize| {
        Vec::from_iter(claims.iter().filter(|it| it["cluster"] == old[event]).cloned())
    };
    let (relabelled, withdrawn) = (of_event(&before, 1), of_event(&before, 2).remove(0));
    let fake = relabelled.iter().find(|claim| claim["cls"]["after"] == "fake").unwrap();
    correct(&place, &old[0], "--drop").ends(0, &["build livefact"]);
    correct(&place, id(fake), "--label Intact").ends(2, &["Real, Fake or Ambiguous"]);
    correct(&place, id(fake), "--label real").succeeds();
    place.run(&format!("withdraw {} --reason Asked --out out", id(&withdrawn))).succeeds();

    let (after, manifest) = build();
    assert!(events(&after).len() == 3 && !events(&after).contains(&old[0]));
    assert_eq!([1, 2].map(|event| (of_event(&before, event).len(), of_event(&after, event).len())), [(6, 3); 2]);
    let now = after.iter().find(|claim| id(claim) == id(fake)).unwrap();
    for mode in ["cls", "inf"] {
        assert_eq!(now[mode].to_string(), fake[mode].to_string().replace("fake", "real"));
    }
    assert!(after.iter().all(|claim| id(claim) != id(&withdrawn)));
    assert_eq!(manifest["corrections"].as_array().unwrap().len(), 3);
    assert!(place.run(&format!("explain {}", old[0])).succeeds().out.contains("dropped as corrected"));
    place.run("verify out").succeeds();
}
