//! `audit`, and the audit that a build ships.

mod grades;

use std::fs;
use std::path::{Path, PathBuf};

use claimbench_core::analysis::audit::Audit;
use serde_json::Value;

use crate::support::{HEADER, Outcome, Place, row};

fn checks(audited: &Outcome, severity: &str) -> Vec<String> {
    let json = audited.json();
    let fitting = json["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == severity);
    fitting.map(|finding| finding["check"].as_str().unwrap().to_owned()).collect()
}

/// Two quarters, with one claim of the first retold in the second. Gives the first one's revision.
fn built(place: &Place) -> String {
    let rating = |number: usize| if number.is_multiple_of(2) { "True" } else { "False" };
    let date = |number| if number < 40 { "2024-02-02" } else { "2024-05-05" };
    let rows: String = (0..80).map(|number| row(number, rating(number), date(number), "checks.example")).collect();
    let retold = format!("Reportedly {}", row(7, "False", "2024-05-06", "desk.example"));
    place.write("reviews.csv", format!("{HEADER}{rows}{retold}"));
    place.build("reviews.csv --all").succeeds().json()["releases"][0]["path"].as_str().unwrap().to_owned()
}

fn leaking_table() -> String {
    let rows: String = (0..200).map(|id| format!("{id},Gloamford has {id} bridges,{}\n", id % 2 == 0)).collect();
    format!("id,claim,label\n{rows}")
}

#[test]
fn a_build_ships_the_audit_that_the_command_gives() {
    let place = Place::new();
    let revision = built(&place);
    let shipped: Value = serde_json::from_str(&place.read(&format!("{revision}/audit.json"))).unwrap();
    assert_eq!(place.run(&format!("audit {revision} --json")).succeeds().json()["shortcuts"], shipped["shortcuts"]);
    place.run("verify out").succeeds();
}

#[test]
fn a_release_is_compared_with_the_others_of_its_folder_or_with_those_named() {
    let place = Place::new();
    place.write("old.csv", "id,claim,label\nx,Gloamford sold its only ferry to the mayor,a\n");
    place.write("new.csv", "id,claim,label\ny,Gloamford has sold its only ferry to the mayor,a\n");
    let across = "near_duplicates_across_releases".to_owned();
    assert!(checks(&place.run("audit new.csv --against old.csv --json").succeeds(), "warning").contains(&across));
    place.run("import old.csv --out out").succeeds();
    place.run("import new.csv --out out").succeeds();
    assert!(checks(&place.run("audit out/imported-new --json").succeeds(), "warning").contains(&across));
}

#[test]
fn an_error_exits_with_1_in_every_format_and_is_not_hidden_in_a_folder() {
    let place = Place::new();
    place.write("gold.csv", leaking_table());
    for format in ["text", "json", "md", "html"] {
        let audited = place.run(&format!("audit gold.csv --format {format}")).ends(1, &["found 2 errors"]);
        assert!(audited.out.contains("accuracy of 100.0%, where chance is 50.0%"), "{}", audited.out);
    }
    built(&place);
    place.run("audit out").succeeds();
    place.run("import gold.csv --out out").succeeds();
    assert!(place.run("audit out").ends(1, &[]).out.contains("id_leaks_label: In imported-gold: "));
}

#[test]
fn broken_files_exit_with_1_and_a_wrong_path_with_2() {
    let place = Place::new();
    let revision = built(&place);
    place.write(&format!("{revision}/claims/000.json"), "{}");
    for release in [&revision, "out/veritas-2024-Q1", "out"] {
        assert_eq!(checks(&place.run(&format!("audit {release} --json")).ends(1, &[]), "error"), ["broken_files"]);
    }
    place.run("audit out/veritas-2024-Q2").ends(0, &["veritas-2024-Q1 is not compared"]);
    fs::remove_dir_all(place.path(&revision)).unwrap();
    place.run("audit out/veritas-2024-Q1").ends(1, &[]);
    place.run("audit out/veritas-2020-Q1").ends(2, &["no such release"]);
    place.run("audit sites.txt").ends(2, &["sites.txt"]);
}

#[test]
fn an_audit_of_format_1_still_reads() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/audit-1/audit.json");
    let audit = Audit::read(&fs::read(path).unwrap()).unwrap();
    assert_eq!(audit.errors().next().unwrap().check, "id_leaks_label");
    assert_eq!((audit.shortcuts[0].accuracy, audit.release.unwrap().claims), (1.0, 60));
}
