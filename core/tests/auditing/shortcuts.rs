//! Whether the label follows from ids, order and surface features.

use claimbench_core::analysis::audit::Severity::{Error, Warning};
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::base::random::Random;
use claimbench_core::model::ids;
use serde_json::{Value, json};

use crate::support::*;

fn of_events(rows: &[Value]) -> Audit {
    audit::of_files(&[lines("0_cls", rows)], &[]).unwrap()
}

#[test]
fn a_clean_release_has_no_shortcut_and_chance_is_one_over_the_classes() {
    let claims = claims(400, 0.5, 1);
    let audit = audited(&claims);
    let predicting = ["length", "language", "publisher", "wording"].map(|what| format!("{what}_predicts_label"));
    assert_clean(&audit, &predicting.each_ref().map(String::as_str));
    assert_clean(&audit, &["id_leaks_label", "order_leaks_label", "class_balance", "broken_files"]);
    for shortcut in &audit.shortcuts {
        assert_eq!(shortcut.chance, 0.5);
        assert!((shortcut.accuracy - 0.5).abs() < 0.1, "{shortcut:?}");
    }
}

#[test]
fn a_last_digit_that_tells_the_label_is_an_error_even_in_ten_events() {
    let audit = of_events(&events(10, false));
    assert_eq!(found(&audit), [("id_leaks_label", Error), ("order_leaks_label", Error)]);
    let leak = shortcut(&audit, "id_leaks_label");
    assert_eq!((leak.rule.as_str(), leak.accuracy, leak.chance), ("the id's last character", 1.0, 1.0 / 3.0));
    assert_eq!(audit.findings[0].claims.len(), 60);
    assert_clean(&of_events(&events(100, true)), &["id_leaks_label", "order_leaks_label"]);
}

#[test]
fn ids_leak_by_prefix_range_or_remainder() {
    let plants: [fn(u64, bool) -> String; 3] = [
        |id, is_intact| format!("{}_{id}", if is_intact { "ok" } else { "no" }),
        |id, is_intact| (id + if is_intact { 437 } else { 0 }).to_string(),
        |id, is_intact| (7 * id + u64::from(is_intact)).to_string(),
    ];
    for plant in plants {
        let audit = planted(|claim, is_intact| claim["id"] = plant(claim["id"].as_u64().unwrap(), is_intact).into());
        only(&audit, "id_leaks_label", Error);
    }
}

#[test]
fn rows_sorted_by_label_are_an_error_in_the_file_but_not_in_its_revision() {
    let mut claims = claims(400, 0.5, 1);
    claims.sort_by_key(is_intact);
    only(&audited(&claims), "order_leaks_label", Error);
    assert_clean(&audit::shipped(&contents(&claims)), &["order_leaks_label"]);
}

#[test]
fn rows_in_label_order_within_events_leak_under_opaque_ids() {
    let mut rows = events(30, false);
    rows.iter_mut().for_each(|row| row["claim_id"] = ids::make(row["claim"].as_str().unwrap()).into());
    only(&of_events(&rows), "order_leaks_label", Error);
}

#[test]
fn a_table_keeps_its_row_order_too() {
    let rows: String =
        (0..200).map(|at| format!("{},Gloamford has {at} weirs,{}\n", ids::make(&at.to_string()), at % 2)).collect();
    let table = claimbench_core::Input::from_bytes("gold.csv", format!("id,claim,label\n{rows}"));
    assert!(found(&audit::of_files(&[table], &[]).unwrap()).starts_with(&[("order_leaks_label", Error)]));
}

#[test]
fn a_certain_leak_of_under_ten_points_is_only_a_warning() {
    let mut claims = claims(6000, 0.5, 3);
    let mut random = Random::new(4, 0);
    for claim in &mut claims {
        let is_odd = is_intact(claim) == (random.fraction() < 0.58);
        claim["id"] = (2 * claim["id"].as_u64().unwrap() + u64::from(is_odd)).into();
    }
    let audit = audited(&claims);
    only(&audit, "id_leaks_label", Warning);
    assert!(shortcut(&audit, "id_leaks_label").strict_p.unwrap() < 1e-6);
}

#[test]
fn a_perfect_rule_on_a_few_claims_is_no_error() {
    let mut claims = claims(12, 0.5, 5);
    claims.sort_by_key(is_intact);
    assert_eq!(audited(&claims).errors().count(), 0);
}

#[test]
fn events_whose_claims_share_a_label_are_not_taken_for_a_sorted_file() {
    let mut random = Random::new(6, 0);
    let mut rows = events(100, true);
    for event in rows.chunks_mut(60) {
        let (label, id) = (["real", "fake", "ambiguous"][random.below(3)], event[0]["event_id"].clone());
        event.iter_mut().for_each(|row| (row["label"], row["event_id"]) = (label.into(), id.clone()));
    }
    assert!(of_events(&rows).shortcuts.iter().all(|shortcut| shortcut.p > 0.01));
}

#[test]
fn few_clean_releases_get_a_shortcut_and_none_an_error_whatever_their_size_or_balance() {
    let mut warned = 0;
    for seed in 0..150 {
        let (size, share) = ([1, 2, 5, 20, 60, 300][seed % 6], [0.5, 0.2, 0.03, 0.0, 0.9][seed % 5]);
        let audit = audited(&claims(size, share, seed as u64));
        assert_eq!(audit.errors().count(), 0, "{seed}: {audit:?}");
        warned += usize::from(found(&audit).iter().any(|&finding| finding != ("class_balance", Warning)));
    }
    assert!(warned <= 150 / 20, "{warned}");
}

#[test]
fn language_and_publisher_are_warnings() {
    let audit = planted(|claim, is_intact| claim["language"] = json!(if is_intact { "en" } else { "es" }));
    assert_eq!(only(&audit, "language_predicts_label", Warning).claims.len(), 400);
    let audit = planted(|claim, is_intact| claim["review_url"] = format!("https://{is_intact}.example/").into());
    only(&audit, "publisher_predicts_label", Warning);
}

#[test]
fn the_media_type_is_a_warning() {
    let with_media = |has_image: fn(&Value) -> bool| {
        let mut claims = claims(400, 0.5, 1);
        for claim in claims.iter_mut().filter(|claim| has_image(claim)) {
            claim["media"] = json!([{"type": "image", "id": 1, "file_path": "images/1.jpg"}]);
        }
        audit::of_contents(&contents(&claims), &[], &|_| true)
    };
    only(&with_media(is_intact), "media_predicts_label", Warning);
    assert_clean(&with_media(|claim| claim["language"] == "en"), &["media_predicts_label"]);
}

fn append(claim: &mut Value, words: &str) {
    claim["text"] = format!("{}{words}", claim["text"].as_str().unwrap()).into();
}

#[test]
fn length_is_a_warning() {
    let mut random = Random::new(7, 0);
    let audit = planted(|claim, is_intact| {
        (0..2 * usize::from(is_intact)).for_each(|_| append(claim, &format!(" {}", sentence(&mut random))));
    });
    assert!(found(&audit).contains(&("length_predicts_label", Warning)));
    assert!(shortcut(&audit, "length_predicts_label").accuracy > 0.9);
}

#[test]
fn wording_is_a_warning_in_any_script() {
    for words in [[" openly", " slyly"], ["公开地", "秘密地"]] {
        let audit = planted(|claim, is_intact| append(claim, words[usize::from(is_intact)]));
        assert_eq!(found(&audit), [("word_predicts_label", Warning), ("wording_predicts_label", Warning)]);
        let named = |word: &str| audit.findings[0].message.contains(word);
        assert!(named("openly") && named("slyly") || named("公") && named("密"), "{}", audit.findings[0].message);
        assert!(shortcut(&audit, "wording_predicts_label").accuracy > 0.9);
    }
}

#[test]
fn the_classifier_is_never_tested_on_a_copy_of_what_it_learnt() {
    let originals = claims(200, 0.5, 8);
    let mut claims: Vec<Value> = originals.iter().cycle().take(600).cloned().collect();
    Random::new(8, 1).shuffle(&mut claims);
    claims.iter_mut().enumerate().for_each(|(at, claim)| claim["id"] = at.into());
    assert!(shortcut(&audited(&claims), "wording_predicts_label").accuracy < 0.62);
}

#[test]
fn rectified_claims_are_told_by_a_full_stop() {
    let rectified = |ending: &str| {
        planted(|claim, _| {
            let is_rectified = claim["id"].as_u64().unwrap() % 2 == 0;
            claim["is_rectified"] = is_rectified.into();
            append(claim, if is_rectified { ending } else { "" });
        })
    };
    only(&rectified("."), "style_reveals_rectified", Warning);
    assert_clean(&rectified(""), &["style_reveals_rectified"]);
}

/// Ids, labels and clusters as a table.
fn of_table(rows: impl IntoIterator<Item = (String, bool, usize)>) -> Audit {
    let mut random = Random::new(9, 0);
    let line = |(id, label, cluster)| format!("{id},{},{label},{cluster}\n", sentence(&mut random));
    let text = format!("id,claim,label,cluster\n{}", String::from_iter(rows.into_iter().map(line)));
    audit::of_files(&[claimbench_core::Input::from_bytes("gold.csv", text)], &[]).unwrap()
}

fn opaque(at: usize) -> String {
    ids::make(&at.to_string())
}

#[test]
fn ids_leak_by_a_character_or_a_number_in_their_middle() {
    let plants: [fn(usize, bool) -> String; 2] = [
        |at, label| format!("{}{}{}", opaque(at), if label { 'p' } else { 'q' }, opaque(at + 400)),
        |at, label| format!("c{}-{}", 3 * (at * 7919 % 30_011) + usize::from(label), at * 104_729 % 1009),
    ];
    for plant in plants {
        let mut random = Random::new(10, 0);
        let audit = of_table((0..400).map(|at| (at, random.below(2) == 0)).map(|(at, it)| (plant(at, it), it, at)));
        only(&audit, "id_leaks_label", Error);
    }
}

#[test]
fn rows_in_blocks_of_one_label_are_an_error() {
    only(&of_table((0..600).map(|at| (opaque(at), at / 10 % 2 == 0, at))), "order_leaks_label", Error);
}

#[test]
fn runs_of_uneven_length_are_a_warning() {
    let (mut random, mut label) = (Random::new(11, 0), true);
    let audit = of_table((0..800).map(|at| {
        label ^= random.below(4) == 0;
        (opaque(at), label, at)
    }));
    only(&audit, "order_leaks_label", Warning);
    assert_eq!(shortcut(&audit, "order_leaks_label").rule, "the label of the row before");
}

#[test]
fn a_twin_that_always_has_the_higher_id_is_an_error() {
    let mut random = Random::new(12, 0);
    let mut rows = Vec::new();
    for pair in 0..200 {
        let original = 1000 * pair + random.below(500);
        let twin = original + 1 + random.below(400);
        rows.extend([(original.to_string(), false, pair), (twin.to_string(), true, pair)]);
    }
    random.shuffle(&mut rows);
    only(&of_table(rows), "id_leaks_label", Error);
}

#[test]
fn a_label_that_follows_from_its_clusters_size_is_no_leak_of_ids_or_order() {
    let mut rows = Vec::from_iter((0..900).map(|at| (opaque(at), at < 450, if at < 450 { at / 3 } else { at })));
    Random::new(13, 0).shuffle(&mut rows);
    let audit = of_table(rows);
    // Having siblings does tell the label here.
    only(&audit, "siblings_predict_label", Warning);
    assert!(["id_leaks_label", "order_leaks_label"].iter().all(|check| shortcut(&audit, check).accuracy < 0.6));
}
