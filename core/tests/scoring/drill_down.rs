//! What the site shows of a report: its sections, the answers behind each number, and exported tables.

use claimbench_core::base::progress;
use claimbench_core::render::Format;
use claimbench_core::render::document::{Cell, Document, Part, Table};
use claimbench_core::scoring::drill_down::{AnswerPage, DrillDown, Figure, Given};
use claimbench_core::{Release, Run, ScoreOptions};

use crate::samples;
use crate::support::*;

fn flattened(parts: &[Part]) -> Vec<&Part> {
    let mut all = Vec::new();
    for part in parts {
        match part {
            Part::Folded(_, parts) => all.extend(flattened(parts)),
            Part::Choice(_, sections) => all.extend(sections.iter().flat_map(|section| flattened(&section.parts))),
            _ => all.push(part),
        }
    }
    all
}

fn tables(document: &Document) -> Vec<&Table> {
    let parts = document.sections.iter().flat_map(|section| flattened(&section.parts));
    parts.filter_map(|part| if let Part::Table(table) = part { Some(table) } else { None }).collect()
}

fn all_behind(drill_down: &DrillDown, release: &Release, runs: &[Run], options: &ScoreOptions) -> AnswerPage {
    drill_down.list(release, runs, options, (0, usize::MAX)).unwrap()
}

/// What the cell must say if its lines are the right ones. Nothing for a number that is no count or plain mean.
fn recomputed(cell: &Cell, figure: &Figure, listing: &AnswerPage) -> Option<f64> {
    let mean = |value: &dyn Fn(&[Given]) -> f64| {
        Some(listing.lines.iter().map(|line| value(&line.answers)).sum::<f64>() / listing.total as f64)
    };
    match figure {
        Figure::Status(_) | Figure::Confusion(..) if !cell.text.ends_with('%') => Some(listing.total as f64),
        Figure::Metric(key) if cell.metric.is_some() => match key.rsplit('.').next().unwrap() {
            "mse" => mean(&|answers| answers[0].squared_error.unwrap()),
            last if last.starts_with("accuracy") && last != "accuracy_drop" => {
                mean(&|answers| f64::from(answers[0].is_right == Some(true)))
            }
            "overturn_rate" if key.contains('.') => mean(&|answers| f64::from(answers[0].answer != answers[1].answer)),
            _ => None,
        },
        _ => None,
    }
}

#[test]
#[cfg_attr(target_arch = "wasm32", ignore = "it is slow, and platforms.rs shows that Wasm agrees")]
fn the_answers_behind_each_count_and_mean_give_that_number() {
    for ((release, runs), by) in samples::all(["a", "b"]).into_iter().zip(["language", "class", "topic"]) {
        for mut options in [penalize(), skip()] {
            (options.by, options.resamples) = (vec![by.to_owned()], 0);
            let (document, mut checked) = (report(&release, &runs, &options).sections(true), 0);
            for row in tables(&document).into_iter().flat_map(|table| &table.rows) {
                // A LiveFact claim stands for several answers, and only its count is of claims.
                let counts_claims = |cell: &Cell| {
                    let is_expected =
                        |it: &DrillDown| it.figure == Figure::Status("expected".into()) && it.scope != "overall";
                    release.protocol() == "livefact" && cell.drill_down.as_ref().is_some_and(is_expected)
                };
                for (cell, drill_down) in
                    row.iter().filter(|it| !counts_claims(it)).filter_map(|it| Some((it, it.drill_down.as_ref()?)))
                {
                    let listing = all_behind(drill_down, &release, &runs, &options);
                    if let Some(value) = recomputed(cell, &drill_down.figure, &listing) {
                        assert!(
                            (value - cell.figures[0]).abs() < 1e-9,
                            "{drill_down:?} gives {value}, not {}",
                            cell.text
                        );
                        checked += 1;
                    }
                }
            }
            assert!(checked > 60, "only {checked} of {}", release.protocol());
        }
    }
}

#[test]
fn two_runs_disagree_where_their_classes_differ_and_the_reply_stands_beside_the_answer() {
    let release = lettered("RFRF");
    let long = format!("{}so it is [[Fake]]", "On the one hand, é. ".repeat(400));
    let csv = format!("id,response\n1,Real\n2,\"{long}\"\n3,no idea\n4,Real\n9,Real\n");
    let runs = [run(&release, "a", &csv), letters(&release, "b", "RRRR")];
    let drill_down = |figure| {
        all_behind(&DrillDown { run: "a".into(), scope: "overall".into(), figure }, &release, &runs, &penalize())
    };
    let listing = drill_down(Figure::Versus("b".into()));
    let shown = listing.lines.iter().map(|it| [&it.id, &it.gold, &it.answers[0].answer, &it.answers[1].answer]);
    assert_eq!(Vec::from_iter(shown), [["2", "Fake", "Fake", "Real"], ["3", "Real", "No answer: unparsed", "Real"]]);
    let reply = &listing.lines[0].answers[0].reply;
    assert!(
        reply.starts_with("On the one hand") && reply.ends_with("so it is [[Fake]]") && reply.len() < 2100,
        "{reply}"
    );
    assert_eq!(drill_down(Figure::Status("unknown_id".into())).lines[0].id, "9");
}

#[test]
fn a_reply_beside_an_extracted_answer_is_shown_and_not_read() {
    let release = lettered("RFR");
    let csv = "id,prediction,status,response\n1,Real,ok,Not [[Fake]]\n2,,unparsed,Who knows\n3,banana,ok,[[Real]]\n";
    let drill_down = DrillDown { run: "a".into(), scope: "overall".into(), figure: Figure::Status("expected".into()) };
    let listing = all_behind(&drill_down, &release, &[run(&release, "a", csv)], &penalize());
    let shown = Vec::from_iter(listing.lines.iter().map(|line| [&line.answers[0].answer, &line.answers[0].reply]));
    assert_eq!(
        shown,
        [["No answer: unparsed", "Who knows"], ["No answer: unparsed", "banana"], ["Real", "Not [[Fake]]"]]
    );
}

#[test]
fn a_difference_is_told_from_the_winners_side_whichever_run_came_first() {
    let (release, runs) = samples::of_veritas(["close", "far"]);
    let told = |runs: &[Run]| {
        let document = report(&release, runs, &penalize()).sections(true);
        let mut parts = document.sections.iter().flat_map(|section| &section.parts);
        let verdict = parts.find_map(|part| if let Part::Verdicts(all) = part { all.first() } else { None }).unwrap();
        (verdict.headline.clone(), verdict.detail.clone())
    };
    let pair = &scored(&release, &runs, &penalize())["comparisons"][0];
    let [gap, low, high] = ["difference", "high", "low"].map(|key| -number(&pair[key]));
    let detail = format!("MSE is {gap:.4} lower for close (95% interval {low:.4} to {high:.4}; corrected p < 0.001).");
    assert_eq!(told(&runs), ("close is better than far.".to_owned(), detail));
    assert_eq!(told(&[runs[1].clone(), runs[0].clone()]), told(&runs));
}

#[test]
fn an_exported_table_is_unrounded_and_starts_no_formula() {
    let release = lettered("RFR");
    let runs = [letters(&release, "=cmd()", "RFF")];
    let document = report(&release, &runs, &penalize()).sections(true);
    let table = tables(&document).into_iter().find(|table| table.title == "Results").unwrap();
    let csv = document.clone().export(table.clone(), Format::Csv);
    let accuracy = &result(&release, &runs[0], &penalize())["metrics"]["accuracy"];
    let start = format!("'=cmd(),{},{},{},", 2.0 / 3.0, number(&accuracy["low"]), number(&accuracy["high"]));
    assert!(
        csv.starts_with(&format!(
            "System,Accuracy,Accuracy low,Accuracy high,Macro-F1,Macro-F1 low,Macro-F1 high\n{start}"
        )),
        "{csv}"
    );
    assert!(document.clone().export(table.clone(), Format::Latex).contains("|resamples:200|"));
}

#[test]
fn cancelled_scoring_gives_no_report_and_leaves_no_trace() {
    let (release, runs) = samples::of_veritas(["a", "b"]);
    let whole = report(&release, &runs, &penalize()).to_json();
    progress::watch(Some(|_, share| share < 0.5));
    let stopped = claimbench_core::score(&release, &runs, &penalize());
    progress::watch(Some(|_, _| true));
    assert_eq!(stopped.unwrap_err().to_string(), progress::CANCELLED);
    assert_eq!(report(&release, &runs, &penalize()).to_json(), whole);
    progress::watch(None);
}
