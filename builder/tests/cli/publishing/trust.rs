//! What keeps a leaderboard honest: flags, ranges of ranks, and who may change a row.

use claimbench_core::base::random::Random;
use serde_json::{Value, json};

use super::*;

fn board(place: &Place, release: &str) -> Value {
    place.run(&format!("leaderboard {release} --json")).succeeds().json()
}

fn row<'a>(board: &'a Value, name: &str) -> &'a Value {
    board["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

fn flags<'a>(board: &'a Value, name: &str) -> Vec<&'a str> {
    row(board, name)["flags"].as_array().unwrap().iter().map(|flag| text(&flag["check"])).collect()
}

#[test]
fn copied_gold_a_copied_run_and_a_late_cutoff_are_flagged_and_baselines_stand_among_the_rows() {
    let place = released(100);
    for (name, wrong) in [("ash", 0), ("elm", 20), ("fir", 20), ("oak", 35), ("yew", 45)] {
        write_run(&place, name, wrong, 100);
    }
    place.run(&format!("submit {QUARTER} ash.csv elm.csv fir.csv")).ends(0, &["\"ash\" will be flagged"]);
    place.run(&format!("submit {QUARTER} oak.csv --cutoff 2024-02-04")).succeeds();
    place.run(&format!("submit {QUARTER} yew.csv --cutoff 2024-02-03 --code https://code.example/yew")).succeeds();
    let board = board(&place, QUARTER);
    let found = ["ash", "elm", "fir", "oak", "yew"].map(|name| flags(&board, name));
    assert_eq!(json!(found), json!([["near_gold"], ["copy"], ["copy"], ["late_cutoff"], []]));
    assert_eq!(row(&board, "yew")["code"], "https://code.example/yew");
    // Always Unknown has an MSE of 1, between elm's 0.8 and oak's 1.4.
    let printed = place.run(&format!("leaderboard {QUARTER}")).succeeds().out;
    let lines = ["too close to the gold", "fir", "Unknown", "oak"].map(|said| printed.find(said).unwrap());
    assert!(lines.is_sorted(), "{printed}");
    place.run(&format!("submit {QUARTER} yew.csv --paper javascript:alert(1)")).ends(2, &["is no web address"]);
}

#[test]
fn a_run_that_follows_the_audits_shortcut_is_flagged() {
    let (place, mut random) = (Place::new(), Random::new(3, 0));
    let (mut gold, mut runs) = ("id,claim,label,publisher\n".to_owned(), [0, 1].map(|_| "id,prediction\n".to_owned()));
    for id in 0..400 {
        let label = random.below(2) == 0;
        let [by_desk, by_skill] = [0, 1].map(|_| label == (random.below(5) > 0));
        gold +=
            &format!("{id},Gloamford has {} lamps,{label},{}\n", 1000 + id, if by_desk { "north" } else { "south" });
        runs[0] += &format!("{id},{by_desk}\n");
        runs[1] += &format!("{id},{by_skill}\n");
    }
    place.write("gold.csv", gold);
    place.write("lazy.csv", &runs[0]);
    place.write("able.csv", &runs[1]);
    place.run("import gold.csv --out out").succeeds();
    place.run("submit out/imported-gold lazy.csv able.csv").succeeds();
    let board = board(&place, "out/imported-gold");
    assert_eq!(json!([flags(&board, "lazy"), flags(&board, "able")]), json!([["shortcut"], []]));
}

#[test]
fn evidence_from_the_fact_check_is_flagged() {
    let place = released(40);
    let answer = |claim: Value| json!({"id": claim["id"], "prediction": "Intact", "evidence": [claim["review_url"]]});
    place.write("owl.json", Value::from_iter(place.claims(QUARTER).into_iter().map(answer)).to_string());
    place.run(&format!("submit {QUARTER} owl.json")).succeeds();
    assert_eq!(flags(&board(&place, QUARTER), "owl"), ["leaked_evidence"]);
}

#[test]
fn junk_runs_leave_a_clear_win_clear() {
    let place = released(100);
    // Seven claims apart, all one way: p = 2 / 2^7, which a correction for four pairs would undo.
    for wrong in [10, 17, 80, 85, 90, 95, 100] {
        write_run(&place, &format!("run{wrong}"), wrong, 100);
        place.run(&format!("submit {QUARTER} run{wrong}.csv")).succeeds();
    }
    let board = board(&place, QUARTER);
    assert_eq!(
        ["run10", "run17", "run85"].map(|it| row(&board, it)["rank_range"].clone()),
        [[1, 1], [2, 2], [3, 5]].map(|it| json!(it))
    );
}

#[test]
fn another_organisations_row_is_not_replaced_unasked_and_verify_names_what_changed() {
    let place = released(40);
    write_run(&place, "elm", 9, 40);
    write_run(&place, "oak", 12, 40);
    let submit = |arguments: &str| place.run(&format!("submit {QUARTER} {arguments}"));
    let [elm, oak] = ["elm", "oak"].map(|it| submit(&format!("{it}.csv --organisation Gloam")).succeeds().out);
    copy(&place, "out", "before");
    copy(&place, "out-leaderboards", "before-leaderboards");
    submit("elm.csv --organisation Quillow").ends(2, &["\"Gloam\" submitted these answers", "--replace"]);
    submit("elm.csv --organisation Quillow --replace").succeeds();
    std::fs::remove_dir_all(place.path(oak.trim())).unwrap();
    let printed = place.run("verify out --against before").succeeds().out;
    for (folder, what) in [(elm, "changed"), (oak, "removed")] {
        assert!(printed.contains(&format!("{}: this submission of \"Gloam\" was {what}", folder.trim())), "{printed}");
    }
}

#[test]
fn a_submission_of_format_2_keeps_its_links() {
    let place = Place::new();
    copy(&place, fixture("format-1/releases"), "releases");
    copy(&place, fixture("leaderboard-2"), "leaderboards");
    place.run("verify releases").succeeds();
    let board = board(&place, "releases/imported-labels");
    let row = row(&board, "Owl");
    let expected = json!(["https://code.example/owl", "https://papers.example/owl", 0.5]);
    assert_eq!(json!([row["code"], row["paper"], row["metrics"]["accuracy"]["value"]]), expected);
}
