//! What keeps a label from being guessed, and the blind check.

use std::collections::BTreeSet;

use claimbench_mocks::newsroom::{DECOY, STORIES};

use super::faults::with_changed;
use super::month::gold;
use super::*;

/// The first story's claims, as `--until` left them.
fn claims(place: &Place) -> Vec<Value> {
    let all = Vec::from_iter(
        place.read("work/claims.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    all.into_iter().filter(|claim| claim["text"].as_str().unwrap().contains("harbour bridge")).collect()
}

fn manifest_says(place: &Place, built: &Outcome) -> String {
    released(place, built, "manifest.json")["labels_from"]["statement"].as_str().unwrap().to_owned()
}

/// The ramps of the Real and the Fake claim, of four that the facts are about. `rate` may change each draft's rating.
fn chosen_ramps(context: &'static str, rate: impl Fn(&str, &mut Value) + Send + Sync + 'static) -> BTreeSet<String> {
    let (place, _server) = newsroom_with(move |asked| {
        let mut reply = newsroom::answer(asked);
        let thing = newsroom::story(asked).unwrap().thing;
        match asked.task.as_str() {
            "livefact/claims" => {
                let facts = ["north", "south", "east", "west"].map(|side| {
                    let said = |what: &str| format!("The {side} ramp of the {thing} {what}.");
                    let leads = said(&format!("leads to {}ham", &side[..2]));
                    json!({"evidence": [1], "true": leads, "false": said("leads to Orm")})
                });
                reply["groups"][0]["facts"] = json!(facts);
            }
            "livefact/context" => reply["context"] = json!(format!("The {thing} is new. {context}")),
            "livefact/screen" => {
                for (claim, rating) in list(&asked.data["claims"]).iter().zip(reply["claims"].as_array_mut().unwrap()) {
                    rate(claim["claim"].as_str().unwrap(), rating);
                }
            }
            _ => {}
        }
        reply.into()
    });
    place.write("claimbench.toml", place.read("claimbench.toml") + "[livefact]\nclaims_per_label = 1\n");
    build(&place, "news.jsonl --until claims").succeeds();
    let claims = claims(&place);
    assert_eq!(BTreeSet::from_iter(claims.iter().map(|it| it["label"].to_string())).len(), 3);
    let settled = claims.iter().filter(|it| it["label"] != "Ambiguous");
    settled.map(|it| it["text"].as_str().unwrap().split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_spare_replaces_a_fact_that_is_easy_to_guess_needs_no_news_or_is_in_the_context() {
    let usual = chosen_ramps("", |_, _| {});
    assert!(usual.len() == 2 && usual.contains("north"), "{usual:?}");
    let guessed = chosen_ramps("", |text, rating| {
        if text.contains("north") {
            rating[if text.contains("Orm") { "fake" } else { "real" }] = json!(90);
        }
    });
    let known = chosen_ramps("", |text, rating| rating["needs_no_news"] = json!(text.contains("north")));
    for chosen in [guessed, known, chosen_ramps("Noham is a village.", |_, _| {})] {
        assert!(chosen.len() == 2 && !chosen.contains("north"), "{chosen:?}");
    }
}

#[test]
fn claims_that_contradict_each_other_are_not_released_together() {
    let (place, _server) = with_changed("screen", |asked, reply| {
        let at =
            |words: &str| list(&asked.data["claims"]).iter().position(|it| it.to_string().contains(words)).unwrap();
        reply["claims"][at("called off")]["clashes_with"] = json!([at("4,000") + 1]);
    });
    build(&place, "news.jsonl --until claims").succeeds();
    assert!(claims(&place).len() == 3 && claims(&place).iter().all(|claim| claim["set"] == 0));

    let (place, _server) = with_changed("screen", |_, reply| {
        reply["claims"].as_array_mut().unwrap().iter_mut().for_each(|it| it["needs_no_news"] = json!(true));
    });
    assert_eq!(build(&place, "news.jsonl").succeeds().stage("claims")["dropped"], json!({"guessable": 1}));
}

#[test]
fn an_ambiguous_claim_is_judged_on_the_archive_up_to_its_last_window() {
    let loan = "Treasury audit: loan paid Veldoria contractors";
    for (day, dropped) in [("09", json!({"disputed_label": 1})), ("10", json!({}))] {
        let (place, _server) = with_changed("verdict", move |asked, reply| {
            let shown = list(&asked.data["headlines"]).iter().find(|it| it["title"] == loan);
            if let Some(headline) = shown.filter(|_| asked.field("claim").contains("loan")) {
                (reply["verdict"], reply["evidence"]) = (json!("supported"), json!([headline["number"]]));
            }
        });
        place.write("news.jsonl", newsroom::archive() + &line(loan, "wire", &format!("2025-11-{day}T20:00:00Z")));
        let built = build(&place, "news.jsonl").succeeds();
        assert_eq!(built.stage("labels")["dropped"], dropped);
        assert!(!released(&place, &built, "claims/000.json").to_string().contains(loan));
        // What is left of the event is the set that lost no claim.
        let gold = gold(&place, &built);
        assert_eq!(STORIES[0].claims().map(|(.., text)| gold.contains_key(&text))[..4], [day == "10", true].repeat(2));
    }
}

#[test]
fn early_evidence_loses_what_is_off_topic_and_gains_what_a_claim_rests_on() {
    let [cited, unused] = ["Veldoria council sets toll, Ostlund objects", "Ostlund wins Veldoria chess cup final"];
    let (place, server) = newsroom_with(move |asked| {
        let mut reply = newsroom::answer(asked);
        let number = |words: &str| {
            let mut shown = asked.data["headlines"].as_array()?.iter();
            Some(shown.find(|it| it.to_string().contains(words))?["number"].clone())
        };
        match (asked.task.as_str(), number(cited)) {
            ("livefact/decoys", Some(_)) => reply["off_topic"] = json!([number("completes")]),
            ("livefact/claims", Some(cited)) => {
                (0..2).for_each(|fact| reply["groups"][0]["facts"][fact]["evidence"] = json!([cited]));
            }
            _ => {}
        }
        reply.into()
    });
    let lines = [cited, unused].map(|title| line(title, "wire", "2025-11-01T20:00:00Z"));
    place.write("news.jsonl", newsroom::archive() + &lines.concat());
    build(&place, "news.jsonl --until claims").succeeds();
    let event = claims(&place)[0]["event"].take();
    assert_eq!([cited, unused, &STORIES[0].headlines()[7].1].map(|title| window_of(&event, title)), ["before", "", ""]);
    let asked = asked(&server, "claims").into_iter().find(|it| it.texts[0].contains(unused)).unwrap();
    assert_eq!(list(&asked.data["groups"][0]["from"]).len(), 2);
    assert!(!asked.texts[0].contains("completes"));
}

#[test]
fn a_decoy_looks_like_news_to_the_writer_and_reaches_no_other_model_nor_the_release() {
    let (place, server) = newsroom_with(newsroom::reply);
    build(&place, "news.jsonl").succeeds();
    for asked in server.requests().iter().map(Asked::of) {
        assert_eq!(asked.data.to_string().contains(DECOY), asked.task == "livefact/claims", "{}", asked.task);
    }
    let headlines = asked(&server, "claims")[0].data["headlines"].clone();
    let at = list(&headlines).iter().position(|it| it.to_string().contains(DECOY)).unwrap();
    assert!(["date", "outlet"].iter().all(|&key| headlines[at][key] == headlines[at - 1][key]));
    assert!(place.tree("out").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(DECOY)));

    for (field, value) in [("invented", json!([{"beside": 0, "title": "Ho"}])), ("off_topic", json!([2, 3, 4, 5]))] {
        let (place, _server) = with_changed("decoys", move |_, reply| reply[field] = value.clone());
        assert_eq!(build(&place, "news.jsonl").succeeds().stage("claims")["dropped"], json!({"no_usable_reply": 1}));
    }
}

#[test]
fn the_claims_of_a_set_are_alike_in_figures_times_and_length() {
    let (place, _server) = with_changed("claims", |_, reply| {
        let plain = reply["groups"][1]["facts"][0].clone();
        let with = |text: &str| json!({"evidence": plain["evidence"], "true": text, "false": plain["false"]});
        let [figure, month, days, long] = [
            "A harbour bridge toll is 3 crowns.",
            "A harbour bridge fair is held in June.",
            "A harbour bridge fair was held days after the vote.",
            "A harbour bridge fair is held on the quay, along the ramps, under the arches and in the lanes around them.",
        ]
        .map(with);
        reply["groups"][1]["facts"] = json!([month, figure, days, plain]);
        reply["groups"][3]["facts"] = json!([month, figure, long, plain]);
    });
    build(&place, "news.jsonl --until claims").succeeds();
    for claim in claims(&place) {
        let text = claim["text"].as_str().unwrap();
        assert!(!text.contains(" fair ") && text.contains(char::is_numeric) == (claim["set"] == 1), "{claim}");
    }
}

#[test]
fn a_prompt_of_an_earlier_version_gets_a_warning() {
    let (place, _server) = newsroom_with(newsroom::reply);
    place.write("prompts/livefact/claims.md", "Write `per_label` claims of each label.");
    place.write("claimbench.toml", place.read("claimbench.toml") + "prompts = \"prompts\"\n");
    build(&place, "news.jsonl --until claims").ends(0, &["livefact/claims.md does not explain \"groups\""]);
}

#[test]
fn a_long_lead_up_gets_one_more_set() {
    let (place, server) = newsroom_with(newsroom::reply);
    let early = ["lamps", "rails", "tolls", "ramps", "paint"].iter().zip(20..).map(|(part, day)| {
        line(&format!("Ostlund picks {part} for Veldoria harbour bridge"), "wire", &format!("2025-10-{day}T20:00:00Z"))
    });
    place.write("news.jsonl", newsroom::archive() + &String::from_iter(early));
    build(&place, "news.jsonl --until claims").succeeds();
    for asked in asked(&server, "claims") {
        let groups = list(&asked.data["groups"]);
        let is_long = asked.texts[0].contains("harbour bridge");
        assert_eq!(groups.len(), if is_long { 6 } else { 4 });
        assert!(!is_long || groups[4]["from"] == groups[0]["from"] && list(&groups[0]["from"]).len() == 6);
    }
}

#[test]
fn a_month_that_a_model_knows_without_evidence_is_no_benchmark() {
    let (place, _server) = newsroom_with(|asked| match asked.task.as_str() {
        "livefact/blind" => {
            let claims = newsroom::story(asked).unwrap().claims();
            let (label, ..) = claims.iter().find(|(.., text)| text == asked.field("claim")).unwrap();
            json!({"guess": label[..1].to_uppercase() + &label[1..]}).into()
        }
        _ => newsroom::reply(asked),
    });
    let manifest = released(&place, &build(&place, "news.jsonl").succeeds(), "manifest.json");
    assert_eq!(manifest["blind_check"], json!({"model": "scripted-writer", "claims": 24, "right": 24}));
    let reason = "Without evidence, scripted-writer gets 100% where chance is 33%";
    assert!(manifest["grade"]["reasons"].to_string().contains(reason), "{}", manifest["grade"]);
}

#[test]
fn a_context_may_name_the_current_year() {
    let (place, _server) =
        with_changed("context", |_, reply| reply["context"] = json!("Veldoria is a town, as of 2025."));
    let later = line("Ostlund opens harbour bridge in Veldoria, the longest of 2025", "wire", "2025-11-06T20:00:00Z");
    place.write("news.jsonl", newsroom::archive() + &later);
    assert_eq!(build(&place, "news.jsonl --until claims").succeeds().stage("claims")["dropped"], json!({}));
}

#[test]
fn the_verifier_judges_and_guesses_and_its_guesses_change_only_the_data_card() {
    // Right about both Real claims of each event, and about the Ambiguous one on a loan.
    let (place, server) = newsroom_with(|asked| match asked.task.as_str() {
        "livefact/blind" if asked.field("claim").contains("loan") => json!({"guess": "Ambiguous"}).into(),
        _ => newsroom::reply(asked),
    });
    let model = "[models.third]\nprovider = \"openai\"\ninput_price = 0\noutput_price = 0\n";
    place.write("claimbench.toml", newsroom::settings(&server) + "verifier = \"third\"\n" + model);
    let said = manifest_says(&place, &build(&place, "news.jsonl").succeeds());
    assert!(said.ends_with("third guessed the label of 12 of 24 claims (50%; chance is 33%)."), "{said}");
    for asked in server.requests().iter().map(Asked::of) {
        let verifies = ["livefact/verdict", "livefact/blind"].contains(&asked.task.as_str());
        assert_eq!(asked.body["model"] == "third", verifies, "{}", asked.task);
    }
    for (task, keys) in [("blind", ["task", "claim", "context"]), ("screen", ["task", "date", "claims"])] {
        assert_eq!(Vec::from_iter(asked(&server, task)[0].data.as_object().unwrap().keys()), keys);
    }
    place.write("claimbench.toml", newsroom::settings(&server) + "verifier = \"scripted-checker\"\n");
    assert!(manifest_says(&place, &build(&place, "news.jsonl").succeeds()).ends_with("another may do better."));
}
