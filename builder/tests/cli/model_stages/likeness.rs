//! Claims that a model moves in time, or rectifies into another style or event.

use claimbench_mocks::Said;
use claimbench_mocks::fact_checks::script;
use serde_json::{Value, json};

use super::{QUARTER, Scene};

#[test]
fn a_claim_that_leaves_its_day_or_its_twin_is_dropped_with_the_cause() {
    let scene = Scene::with("", |asked| {
        let text = |text: &str| Said::from(json!({"text": text}));
        let is = |task: &str, field: &str, word: &str| asked.task == task && asked.field(field).contains(word);
        if is("veritas/rewrite", "recorded_claim", "tram") {
            text("Brindle Bay opened a second tram line on 20 December 2024")
        } else if is("veritas/rectify", "faulty_claim", "libraries") {
            text("Gloamford closed a public library in 2016")
        } else if is("veritas/rectify", "faulty_claim", "seawater") {
            text("The Quillhaven ferry burns 300 litres of diesel")
        } else if is("veritas/check_rectified", "original", "umbrellas") {
            Said::from(json!({"consistent": false, "shareable": true}))
        } else {
            script(asked)
        }
    });
    scene.build("").succeeds();
    let dropped = |reason| scene.place.run(&format!("explain --dropped {reason}")).succeeds().out;
    assert!(dropped("later_day").contains("it speaks of 2024-12-20, and is dated 2024-11-06"));
    let faulty = dropped("faulty_rectification");
    for cause in ["it moves to 2016", "it has 1 number, and its twin 0", "leaves its twin's event"] {
        assert!(faulty.contains(cause), "{cause}: {faulty}");
    }
    let is_paid_for = |word| scene.asked().iter().any(|asked| asked.field("claim").contains(word));
    assert!(!["2016", "300 litres", "20 December"].into_iter().any(is_paid_for));
}

#[test]
fn a_quarter_with_rectified_claims_names_no_claimants() {
    let scene = Scene::new();
    let mut reviews: Vec<Value> = serde_json::from_str(&scene.web.reviews()).unwrap();
    reviews.iter_mut().for_each(|review| review["itemReviewed"]["author"] = json!({"name": "Mayor Quill"}));
    scene.place.write("reviews.json", json!(reviews).to_string());
    scene.build("").succeeds();
    let claims = scene.place.claims(QUARTER);
    assert!(claims.iter().any(|claim| claim["rectified"] == true));
    assert!(claims.iter().all(|claim| claim["claimant"].is_null()));
    scene.build("--all").succeeds();
    assert!(scene.place.claims(QUARTER).iter().all(|claim| claim["claimant"] == "Mayor Quill"));
}
