//! `claimbench shift`.

use claimbench_mocks::newsroom::STORIES;

use super::*;

/// Two events in the official layout, whose ids tell their labels.
pub fn write_official(place: &Place) {
    for file in ["-3_cls", "-3_inf", "0_cls", "0_inf", "+3_cls", "+3_inf"] {
        let mut lines = String::new();
        for story in &STORIES[..2] {
            let (event, title) = (format!("EV202511{:02}-1", story.day), &story.headlines()[0].1);
            let evidence = json!([{"article_id": "a1", "title": title, "source": format!("{} Times", story.place), "published_datetime": "2025-11-01T08:00:00Z"}]);
            for (number, (label, _, claim)) in (1..).zip(story.claims()) {
                let row = json!({
                    "claim_id": format!("{event}-{number}"), "event_id": event, "claim": claim, "label": label,
                    "context": format!("{} is a mayor.", story.person), "event_title": title, "evidence": evidence,
                });
                lines += &format!("{row}\n");
            }
        }
        place.write(&format!("official/livefact_{file}.jsonl"), lines);
    }
}

#[test]
fn an_official_month_gets_a_shifted_set_and_keeps_its_gold() {
    let (place, server) = newsroom_with(newsroom::reply);
    write_official(&place);
    let imported = place.run("import official --out out --json").succeeds();
    let release = "out/imported-livefact-2025-11";
    assert_eq!(place.run(&format!("shift {release} --dry-run --json")).succeeds().json()["estimate"][0]["calls"], 4);
    let shifted = place.run(&format!("shift {release} --json")).succeeds();
    assert_eq!(released(&place, &shifted, "gold.json"), released(&place, &imported, "gold.json"));
    assert_eq!(shifted.json()["releases"][0]["replaces"], imported.json()["releases"][0]["revision"]);
    let claim = released(&place, &shifted, "claims/000.json")["claims"][0]["shifted"].take();
    assert_eq!(
        (&claim["text"], &claim["context"]),
        (&json!("The harbour bridge in Tarsk was opened by Teya Quill."), &json!("Teya Quill is a mayor."))
    );
    let outlet = claim["evidence"]["before"][0]["source"].as_str().unwrap();
    assert!(!outlet.contains("Times") && !outlet.contains("Veldoria"), "{outlet}");
    let item = json!({"article_id": "a1", "title": "Quill opens harbour bridge in Tarsk", "source": outlet, "published_datetime": "2025-11-01T08:00:00Z"});
    assert_eq!(claim["evidence"]["after"], json!([item]));
    place.run("verify out").succeeds();
    place.run(&format!("shift {release}")).ends(0, &["has its shifted set already"]);
    let direct = place.run("shift official --out other --json").succeeds();
    assert_eq!(
        (&direct.json()["releases"][0]["revision"], server.requests().len()),
        (&shifted.json()["releases"][0]["revision"], 4)
    );
}

#[test]
fn an_event_that_cannot_be_shifted_stops_the_release_unless_that_is_allowed() {
    let (place, _server) = newsroom_with(|asked| match newsroom::story(asked).unwrap().place {
        "Quenmark" => Said::Refusal,
        _ => newsroom::reply(asked),
    });
    write_official(&place);
    place.run("shift official --out out").ends(1, &["EV20251113-1", "--allow-partial"]);
    assert!(!place.path("out").exists());
    let partial = place.run("shift official --out out --json --allow-partial").ends(0, &["1 event not shifted"]);
    assert!(partial.json()["releases"][0]["notices"].to_string().contains("It lacks 6 claims"));
    place.write("labels.csv", "id,claim,label\na,Gloamford has a tram,yes\n");
    place.run("shift labels.csv").ends(2, &["labels.csv", "only LiveFact"]);
}

#[test]
fn the_second_reading_replaces_what_the_first_missed_and_the_context_loses_its_telling_facts() {
    let (place, server) = newsroom_with(|asked| {
        let (mut reply, story) = (newsroom::answer(asked), newsroom::story(asked).unwrap());
        if asked.task == "livefact/names" {
            reply["entities"].as_array_mut().unwrap().remove(0);
            reply["contexts"] = json!([format!("{} is a mayor. The {} opens.", story.person, story.thing)]);
        } else {
            let found =
                |name| json!({"name": name, "kind": "other", "invented": "Amber", "stands_for": "", "other_forms": []});
            reply["real_names"].as_array_mut().unwrap().extend(["gloamhall", "Quill", "in"].map(found));
        }
        reply.into()
    });
    write_official(&place);
    for (file, _) in place.tree("official") {
        let path = format!("official/{}", file.file_name().unwrap().to_string_lossy());
        let text =
            place.read(&path).replace("a mayor.", "a mayor, the 35th.").replace("was opened", "was gloamhall-opened");
        place.write(&path, text);
    }
    let shifted = place.run("shift official --out out --json").succeeds();
    let claim = released(&place, &shifted, "claims/000.json")["claims"][0]["shifted"].take();
    assert_eq!(claim["text"], "The harbour bridge in Tarsk was Amber-opened by Teya Quill.");
    assert_eq!((&claim["context"], server.requests().len()), (&json!("Teya Quill is a mayor."), 4));
}

#[test]
fn the_official_layout_carries_the_shifted_set_there_and_back() {
    let (place, _server) = newsroom_with(newsroom::reply);
    write_official(&place);
    place.run("shift official --out out").succeeds();
    place.run("export out/imported-livefact-2025-11 --as livefact --out again").ends(0, &["12 files", "shifted"]);
    let rows = |release: &str| -> Vec<Value> {
        let out = place.run(&format!("export {release} --as jsonl")).succeeds().out;
        out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let (stored, opened, alone) = (rows("out/imported-livefact-2025-11"), rows("again"), rows("again/shifted"));
    assert_eq!((stored.len(), opened.len(), alone.len()), (12, 12, 12));
    for ((stored, opened), alone) in stored.iter().zip(&opened).zip(&alone) {
        assert!(["id", "text", "evidence", "shifted", "cls", "inf"].iter().all(|key| stored[key] == opened[key]));
        assert_eq!((&alone["text"], &alone["cls"]), (&stored["shifted"]["text"], &stored["cls"]));
    }
    let file = "again/shifted/livefact_0_cls.jsonl";
    place.write(file, place.read(file).replace("EV20251106-1-1", "stray"));
    place.run("export again --as jsonl").ends(2, &["shifted/livefact_0_cls.jsonl", "stray", "no original"]);
}
