//! The table of results and the files for a paper, from simulated runs of as many systems as the two papers have.

use std::collections::{BTreeMap, BTreeSet};

use claimbench_core::base::random::Random;
use claimbench_core::render::document::Table;
use claimbench_core::render::{Format, paper};
use claimbench_core::{Release, Run, ScoreOptions};
use serde_json::json;

use crate::samples::{Sample, noisy, pick};
use crate::support::*;

fn name(at: usize) -> String {
    format!("{}-{}B-A{at}B-Instruct-2507", ["Owlet3", "Heron-Wide", "wren"][at % 3], 235 - 5 * at)
}

/// With shifted claims and a confidence.
pub fn of_livefact(systems: usize) -> Sample {
    let (mut random, cls, early) = (Random::new(4, 0), "RRFFAA".repeat(40), "AAAAAA".repeat(32) + &"RRFFAA".repeat(8));
    let release = livefact(6, &cls, [&early, &cls, &cls]);
    let runs = Vec::from_iter((0..systems).map(|at| {
        let mut csv = String::from("id,window,variant,prediction,confidence\n");
        for (window, variant) in WINDOWS.into_iter().flat_map(|window| [(window, "original"), (window, "shifted")]) {
            let aim = if window == "before" && at % 2 == 0 { &early } else { &cls };
            for (id, letter) in (1..).zip(noisy(&mut random, aim, 0.8 - 0.015 * at as f64).chars()) {
                csv += &format!("k{id},{window},{variant},{},{:.1}\n", label(letter), random.fraction());
            }
        }
        run(&release, &name(at), &csv)
    }));
    (release, runs)
}

/// Each model with and without search and with its own cutoff, and the first with three seeds.
pub fn of_veritas(systems: usize) -> Sample {
    let mut random = Random::new(5, 0);
    let gold = Vec::from_iter((0..800).map(|at| [1, -1][at % 2]));
    let release = veritas(gold.iter().enumerate().map(|(at, score)| {
        let media = [json!([]), json!([{"type": "image", "id": at}]), json!([{"type": "video", "id": at}])];
        let date = format!("{}-{:02}-15", 2020 + at / 134, 1 + at % 134 / 12);
        let language = ["en", "en", "es", "hi", "de", "fr", "ar", "pt", "tr", "it"][random.below(10)];
        json!({"integrity": score, "date": date, "language": language, "media": media[random.below(3)]})
    }));
    let runs =
        (0..systems).flat_map(|at| (0..if at < 2 { 3 } else { 1 }).map(move |seed| (at, seed))).map(|(at, seed)| {
            let skill = |claim: usize| if at % 2 == 0 || claim < 400 + 25 * at { 0.8 } else { 0.4 } - 0.02 * at as f64;
            let guess = |random: &mut Random| i32::from(pick(random, "012") as u8) - i32::from(b'1');
            let given = gold
                .iter()
                .enumerate()
                .map(|(claim, &gold)| if random.fraction() < skill(claim) { gold } else { guess(&mut random) });
            let mut run = answers(&release, &format!("run{at}_seed{seed}"), given);
            run.set_display_name(&name(at / 2));
            run.set_group(["With search", "Without search"][at % 2]);
            run.set_cutoff(&format!("{}-06-30", 2023 + at / 5)).unwrap();
            run
        });
    let runs = runs.collect();
    (release, runs)
}

pub fn files(release: &Release, runs: &[Run], options: &ScoreOptions) -> BTreeMap<String, Vec<u8>> {
    let report =
        claimbench_core::scoring::score_systems(release, runs, &paper::with_subsets(release, options)).unwrap();
    paper::write(&report).unwrap().files.into_iter().collect()
}

fn results(release: &Release, runs: &[Run], options: &ScoreOptions) -> Table {
    report(release, runs, options).document(false).tables().find(|table| table.title == "Results").unwrap().clone()
}

#[test]
fn the_best_comes_first_and_those_that_cannot_be_told_from_it_are_marked() {
    let release = lettered(&"RF".repeat(20));
    let runs =
        [("weak", 5), ("near", 19), ("best", 20)].map(|(name, right)| letters(&release, name, &"RF".repeat(right)));
    let summary = |options: ScoreOptions| {
        let Table { rows, header, .. } = results(&release, &runs, &options);
        json!([header, Vec::from_iter(rows.iter().map(|row| json!([row[0].text, row[1].is_best, row[1].mark])))])
    };
    let rows = json!([["best", true, null], ["near", false, "†"], ["weak", false, null], ["always Fake", false, null]]);
    assert_eq!(summary(penalize()), json!([["System", "Accuracy", "Macro-F1"], rows]));
    assert_eq!(summary(options(|own| own.metrics = vec!["macro_f1".into()])), json!([["System", "Macro-F1"], rows]));
    let against_weak = summary(options(|own| own.reference = Some("weak".into())));
    assert_eq!(
        [&against_weak[1][0][2], &against_weak[1][1][2], &against_weak[1][2][2]],
        [&json!("‡"), &json!("‡"), &json!(null)]
    );
}

#[test]
fn eighteen_systems_make_one_table_and_a_short_report_that_says_each_warning_once() {
    let (release, runs) = of_livefact(18);
    let table = results(&release, &runs, &penalize());
    let above = Vec::from_iter(table.spans().into_iter().map(|(heading, columns)| (heading, columns.len())));
    assert_eq!((table.rows.len(), above.len(), above[1], above[6]), (19, 7, ("CLS before", 2), ("INF after", 2)));
    let mut few = penalize();
    few.resamples = 50;
    let text = report(&release, &runs, &few).render(Format::Text, false);
    assert!(text.lines().count() < 110 && text.matches("CLS before").count() == 1, "{text}");
    assert_eq!([text.matches("With only 50 resamples").count(), text.matches("|seed:0|").count()], [1, 1]);
}

#[test]
fn each_table_and_figure_of_the_two_papers_has_its_files() {
    let expected = [
        (
            of_livefact(18),
            "results comparisons reasoning-gap ssa calibration method",
            "ranking windows reasoning-gap reliability",
        ),
        (
            of_veritas(12),
            "results comparisons by-media by-class by-language cutoffs method",
            "ranking over-time by-media by-class",
        ),
    ];
    for ((release, runs), tables, figures) in expected {
        let files = files(&release, &runs, &penalize());
        let text = |name: String| {
            String::from_utf8_lossy(files.get(&name).unwrap_or_else(|| panic!("no {name}"))).into_owned()
        };
        for table in tables.split(' ').map(|name| text(format!("{name}.tex"))) {
            assert!(table.contains("|resamples:200|") && !table.contains("[U+"), "{table}");
            assert!(
                table.contains("sloppypar") || table.contains("\\caption{") && table.contains("\\label{tab:"),
                "{table}"
            );
        }
        assert_eq!(text("results.tex".into()).matches("\\toprule").count(), 1);
        for figure in figures.split(' ') {
            let [pdf, svg, csv] = ["pdf", "svg", "csv"].map(|extension| text(format!("figures/{figure}.{extension}")));
            assert!(pdf.starts_with("%PDF-") && pdf.contains("/FontFile2") && !pdf.contains("/Image"), "{figure}");
            assert!(!svg.contains("<title") && !svg.contains(release.id()) && !svg.contains("NaN"), "{figure}");
            assert!(csv.starts_with("system,") && csv.contains(&name(5)), "{figure}");
        }
        assert!(files.keys().any(|file| file.starts_with("figures/confusion-owlet3-235b-a0b-instruct-2507-")));
    }
}

#[test]
fn a_figures_data_and_the_ssa_table_hold_the_numbers_of_the_json() {
    let (release, runs) = of_livefact(2);
    let (files, metrics) =
        (files(&release, &runs, &penalize()), scored(&release, &runs, &penalize())["runs"][0]["metrics"].take());
    let [value, low, high] = ["value", "low", "high"].map(|end| number(&metrics["overall"][end]));
    assert!(
        String::from_utf8_lossy(&files["figures/ranking.csv"])
            .contains(&format!("{},overall,{value},{low},{high}\n", name(0)))
    );
    let value = |key: &str| number(&metrics[key]["value"]);
    let [original, shifted, drop, overturned, factor] =
        ["original_accuracy", "shifted_accuracy", "accuracy_drop", "overturn_rate", "ssa_factor"];
    let of_setting = |key: &str| value(&format!("inf.after.{key}"));
    assert_eq!(of_setting(original), of_setting("accuracy"));
    assert!((value(original) - value(shifted) - value(drop)).abs() < 1e-12);
    assert!((of_setting(drop) * of_setting(overturned) * 100.0 - of_setting(factor)).abs() < 1e-12);
    let row = [original, shifted, drop, overturned].map(|key| format!("{:.2}", value(key) * 100.0)).join(" & ");
    assert!(String::from_utf8_lossy(&files["ssa.tex"]).replace("$-$", "-").contains(&row), "{row}");
}

#[test]
fn a_confusion_matrix_takes_the_page_rather_than_cut_its_labels() {
    let labels = ["Supported", "Refuted", "Not Enough Evidence", "Conflicting Evidence"];
    let release = table("label", labels);
    let files = files(&release, &[answers(&release, "owl", labels)], &penalize());
    let svg = String::from_utf8_lossy(&files["figures/confusion-owl-label.svg"]);
    assert!(svg.contains(">Not Enough Evidence<") && !svg.contains('…'), "{svg}");
}

#[test]
fn long_names_that_differ_in_the_middle_stay_apart_in_tables_figures_and_file_names() {
    let release = lettered("RF");
    let runs = ["7B", "8B", "7b"]
        .map(|size| letters(&release, &format!("{0}{size}{0}", "examplia-laboratories/".repeat(4)), "RF"));
    let files = files(&release, &runs, &penalize());
    for file in ["results.tex", "figures/ranking.svg"] {
        let text = String::from_utf8_lossy(&files[file]).replace("\\allowbreak{}", "");
        assert!(
            ["7B", "8B", "7b"]
                .iter()
                .all(|size| text.lines().any(|line| !line.starts_with('%') && line.contains(size))),
            "{text}"
        );
    }
    assert_eq!(BTreeSet::from_iter(files.keys().filter(|file| file.contains("confusion"))).len(), 3 * 3);
}
