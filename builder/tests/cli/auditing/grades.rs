//! The grade, wherever a release's numbers are shown.

use claimbench_core::model::Level;

use super::*;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

fn write_run(place: &Place, release: &str, answer: &str) {
    let ids = place.claims(release).into_iter().map(|claim| format!("{},{answer}\n", claim["id"].as_str().unwrap()));
    place.write("run.csv", format!("id,prediction\n{}", String::from_iter(ids)));
}

#[test]
fn an_audit_error_is_in_the_index_and_beside_every_score() {
    let place = Place::new();
    place.write("gold.csv", leaking_table());
    assert!(place.run("import gold.csv --out releases").succeeds().out.contains("not a benchmark"));
    place.run("verify releases").succeeds();
    write_run(&place, "releases/imported-gold", "true");
    let index: Value = serde_json::from_str(&place.read("releases/index.json")).unwrap();
    let grade = &index["releases"][0]["grade"];
    assert_eq!((&grade["level"], &grade["errors"][0]), (&"not_a_benchmark".into(), &"id_leaks_label".into()));
    let said = "Grade: not a benchmark. The audit found an error (id_leaks_label).";
    place.run("submit releases/imported-gold run.csv").ends(0, &[said]);
    for command in ["score releases/imported-gold run.csv", "leaderboard releases/imported-gold"] {
        assert!(place.run(command).succeeds().out.contains("Grade: not a benchmark."), "{command}");
        assert_eq!(&place.run(&format!("{command} --json")).succeeds().json()["release"]["grade"], grade);
    }
}

#[test]
fn a_release_from_before_grades_gets_one_when_read_and_in_the_index_at_the_next_build() {
    let place = Place::new();
    for (name, bytes) in place.tree(fixture("format-2/releases").to_str().unwrap()) {
        place.write(&format!("out/{}", name.display()), bytes);
    }
    assert!(!place.read("out/index.json").contains("grade"));
    write_run(&place, "out/veritas-2024-Q4", "1");
    let grade = place.run("audit out/veritas-2024-Q4 --json").succeeds().json()["grade"].take();
    assert!(grade["level"].is_string());
    assert_eq!(place.run("score out/veritas-2024-Q4 run.csv --json").succeeds().json()["release"]["grade"], grade);
    place.run("site out --out gathered").succeeds();
    assert!(place.read("gathered/index.json").contains(grade["level"].as_str().unwrap()));
    place.write("gold.csv", leaking_table());
    place.run("import gold.csv --out out").succeeds();
    assert_eq!(serde_json::from_str::<Value>(&place.read("out/index.json")).unwrap()["releases"][1]["grade"], grade);
    place.run("verify out").succeeds();
}

#[test]
fn an_audit_of_format_2_still_reads() {
    let audit = Audit::read(&fs::read(fixture("audit-2/audit.json")).unwrap()).unwrap();
    assert_eq!((audit.format, audit.grade.unwrap().level), (2, Level::NotABenchmark));
    assert!(audit.shortcuts[0].strict_p.unwrap() < 1e-6);
}

#[test]
fn a_set_of_quarters_repeats_their_shortcuts() {
    let place = Place::new();
    let rows = (0..160).map(|at| {
        let (rating, site) = [("True", "checks.example"), ("False", "desk.example")][at % 2];
        crate::support::row(at * at % 997 + 1000 * (at / 2), rating, ["2024-02-01", "2024-05-01"][at / 80], site)
    });
    place.write("reviews.csv", crate::support::HEADER.to_owned() + &String::from_iter(rows));
    place.build("reviews.csv").succeeds();
    write_run(&place, "out", "1");
    let said = place.run("score out run.csv").succeeds().out;
    assert!(said.contains("Shortcuts: the label can be told") && said.contains("veritas-2024-Q2"), "{said}");
}
