//! The forms that a report is shown in.

use std::collections::BTreeMap;

use claimbench_core::base::csv::csv_row;
use claimbench_core::render::Format;
use claimbench_core::render::document::Cell;
use claimbench_core::render::report::per_claim_csv;
use claimbench_core::{Release, Run, ScoreOptions};
use serde_json::{Value, json};

use crate::samples;
use crate::support::*;

pub const HOSTILE: [&str; 2] =
    ["[*_%&#${}~^^M\\input{x}|`<script>\"'--", "=1+1,\u{1b}[2J\u{202e}نموذج 模型 🙂\n# next\u{0}"];

/// The names are also those of labels and of slices.
pub fn hostile_sample() -> (Release, Vec<Run>, ScoreOptions) {
    let cells = HOSTILE.map(|text| format!("\"{}\"", text.replace('\0', "").replace('"', "\"\"")));
    let release =
        table("label,topic", (0..8).map(|at| format!("{},{}", ["Real", &cells[0], &cells[1]][at % 3], cells[at % 2])));
    let runs = HOSTILE.map(|name| answers(&release, name, ["Real", "<b>", "Real", "Real"]));
    (release, runs.into(), options(|options| options.by = vec!["topic".into()]))
}

fn records(csv: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_json_has_its_documented_shape() {
    let (release, runs) = samples::of_veritas(["z", "a"]);
    let report = scored(&release, &runs, &options(|options| options.by = vec!["language".into()]));
    assert_eq!(
        keys(&report),
        ["format", "release", "options", "runs", "comparisons", "baselines", "systems", "system_comparisons"]
    );
    let head = json!([report["format"], report["release"]["protocol"], report["release"]["claims"]]);
    assert_eq!(head, json!([1, "veritas", 320]));
    assert_eq!([&report["runs"][0]["name"], &report["runs"][1]["name"]], ["z", "a"]);
    assert_eq!(
        keys(&report["runs"][0]).join(" "),
        "name signature warnings coverage property_coverage clusters metrics answered_only columns confusion slices \
         over_time cutoff change_point"
    );
    assert_eq!(keys(&report["runs"][0]["metrics"]["mse"]), ["value", "low", "high"]);
    assert_eq!(
        keys(&report["comparisons"][0]).join(" "),
        "a b metric difference low high p p_uncorrected clusters detectable claims_needed"
    );
    assert_eq!(keys(&report["systems"][0]).join(" "), "name runs warnings metrics slices cutoff");
    assert_eq!(keys(&report["systems"][0]["metrics"]["mse"]), ["value", "sd", "low", "high"]);
}

#[test]
fn what_is_undefined_never_prints_as_nan() {
    let (scores, events) = (integrities(&[0.0, 0.0]), livefact(2, "RF", ["AA"; 3]));
    let cases = [
        (&scores, vec![answers(&scores, "a", ["0", "."]), answers(&scores, "b", [".", "1"])]),
        (&events, vec![sheets(&events, "a", &[("after shifted", "R.")]), sheets(&events, "b", &[("before", "R?")])]),
        (&scores, Vec::new()),
    ];
    for (release, mut runs) in cases {
        runs.iter_mut().for_each(|run| run.set_cutoff("2020-01-01").unwrap());
        for mut options in [penalize(), skip()] {
            (options.by, options.slice_intervals) = (vec!["class".into()], true);
            let report = report(release, &runs, &options);
            for format in [Format::Json, Format::Csv, Format::Text, Format::Markdown, Format::Latex, Format::Html] {
                let text = report.render(format, true);
                assert!(!text.contains("NaN") && !text.contains("-0.0,") && !text.contains("inf%"), "{text}");
            }
        }
    }
}

#[test]
fn the_terminal_shows_coverage_first_and_shares_in_percent() {
    let release = lettered("RFFA");
    let text = report(&release, &[letters(&release, "mine", "RF?.")], &options(|options| options.resamples = 0));
    let text = text.render(Format::Text, false);
    let lines: Vec<String> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected =
        ["Coverage", "mine 4 2 1 0 0 1 0 0", "Warnings", "Results", "mine 50.00% 55.56%", "always Fake 50.00% 22.22%"];
    let positions = expected.map(|line| lines.iter().position(|own| own == line));
    assert!(positions[0].is_some() && positions.is_sorted(), "{text}");
    assert!(!text.contains("Confusion") && !text.contains("Brackets"));
}

#[test]
fn a_wide_table_is_printed_in_parts_that_hold_every_number() {
    let release = lettered(&"RF".repeat(20));
    let runs: Vec<Run> =
        (1..=12).map(|right| letters(&release, &format!("run-{right}"), &"RF".repeat(right))).collect();
    let text = report(&release, &runs, &penalize()).render(Format::Text, true);
    let rows: Vec<&str> = text.lines().filter(|line| line.starts_with("  Accuracy  ")).collect();
    assert!(rows.len() > 1 && rows.iter().all(|row| row.len() <= 120), "{text}");
    let words = rows.iter().flat_map(|row| row.split_whitespace());
    let shown: Vec<&str> = words.filter(|word| word.ends_with('%')).take(12).collect();
    assert_eq!(shown, (1..=12).map(|right| format!("{}.00%", right * 5)).collect::<Vec<_>>());
}

#[test]
fn rounding_does_not_contradict_the_reading() {
    let shown = [0.0004, 0.0494, 0.0499, 0.05].map(|p| Cell::p_value(Some(p)).text);
    assert_eq!(shown, ["<0.001", "0.049", "<0.050", "0.050"]);
}

#[test]
fn a_table_or_chart_that_is_shown_alone_names_its_filter_and_policy() {
    let (release, runs) = samples::of_veritas(["a", "b"]);
    let mut options = skip();
    options.filters = vec!["language=es".into()];
    let report = report(&release, &runs, &options);
    let subject = format!("{}, language=es, answered claims only", release.id());
    let latex = report.render(Format::Latex, true);
    assert!(latex.lines().filter(|line| line.starts_with("\\caption")).all(|line| line.contains(&subject)));
    assert!(claimbench_core::render::charts::draw(&report).iter().all(|chart| chart.svg.contains(&subject)));
    assert!(report.document(true).title.ends_with(" of 320 claims)"));
}

#[test]
fn the_csv_and_the_tables_hold_the_numbers_of_the_json() {
    for (release, runs) in samples::all(["a", "b"]) {
        let report = report(&release, &runs, &penalize());
        let json: Value = serde_json::from_str(&report.to_json()).unwrap();
        let (rows, document) = (records(&report.render(Format::Csv, false)), report.document(true));
        let cells = || document.tables().flat_map(|table| table.rows.iter().flatten());
        for (key, estimate) in json["runs"][1]["metrics"].as_object().unwrap() {
            let row = rows.iter().find(|row| row["run"] == "b" && row["section"] == "metrics" && row["metric"] == *key);
            for end in ["value", "low", "high"] {
                assert_eq!(row.unwrap()[end].parse().ok(), estimate[end].as_f64(), "{key}");
            }
            let mut tags = cells().filter_map(|cell| cell.metric.as_ref());
            let tag = tags.find(|tag| tag.key == *key && tag.run == "b" && tag.scope == "overall").unwrap();
            assert_eq!(tag.value.parse().ok(), estimate["value"].as_f64(), "{key}");
        }
        let names: std::collections::BTreeSet<_> =
            rows.iter().map(|row| ["run", "section", "scope", "metric"].map(|column| &row[column])).collect();
        assert_eq!(names.len(), rows.len());
    }
}

#[test]
fn the_per_claim_rows_average_to_the_metrics() {
    let [veritas, livefact, labels] = samples::all(["a", "b"]);
    let cases = [
        (&veritas, "squared_error", "mse", ["", "", ""]),
        (&veritas, "correct", "accuracy_3", ["", "", ""]),
        (&livefact, "correct", "inf.before.accuracy", ["before", "inf", "original"]),
        (&labels, "correct", "accuracy", ["", "", ""]),
    ];
    for ((release, runs), column, key, setting) in cases {
        for mut options in [penalize(), skip()] {
            (options.filters, options.resamples) = (vec!["date=2024-01-01..2025-11-20".into()], 0);
            let rows = records(&per_claim_csv(release, &[], &runs[1..], &options).unwrap());
            let rows = rows.iter().filter(|row| ["window", "mode", "variant"].map(|part| &row[part]) == setting);
            let values: Vec<f64> =
                rows.filter_map(|row| row[column].replace("true", "1").replace("false", "0").parse().ok()).collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            assert_values(&result(release, &runs[1], &options)["metrics"], &[(key, mean)]);
        }
    }
}

#[test]
fn users_text_stays_text_in_the_terminal_and_in_markup() {
    let (release, runs, options) = hostile_sample();
    let report = report(&release, &runs, &options);
    for format in [Format::Text, Format::Markdown, Format::Latex, Format::Html] {
        let text = report.render(format, true);
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{format:?}");
        assert!(!text.contains("\n# next"), "{format:?}");
    }
    let html = report.render(Format::Html, true);
    assert!(!html.contains("<script") && !html.contains("<b>") && html.contains("&lt;script&gt;&quot;&#39;"));
    let markdown = report.render(Format::Markdown, true);
    assert!(!markdown.contains("<script") && markdown.contains(r"\[\*\_%&amp;\#\${}\~^^M\\input{x}\|\`&lt;script"));
    let latex = report.render(Format::Latex, true);
    assert!(
        latex.lines().filter(|line| !line.starts_with('%')).all(|line| line.is_ascii() && !line.contains("\\input"))
    );
    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!([&json["runs"][0]["name"], &json["runs"][1]["name"]], HOSTILE);
}

#[test]
fn a_run_name_does_not_start_a_markdown_list() {
    let release = lettered("RF");
    let runs = [("1. try", "R?"), ("- try", "?F"), ("v1.5", "RFR")].map(|(name, given)| letters(&release, name, given));
    let markdown = report(&release, &runs, &penalize()).render(Format::Markdown, false);
    assert!(["- 1\\. try: ", "- \\- try: ", "- v1.5: "].iter().all(|start| markdown.contains(start)), "{markdown}");
}

#[test]
fn no_csv_cell_is_a_formula() {
    let (release, runs, options) = hostile_sample();
    let files = [
        report(&release, &runs, &options).render(Format::Csv, true),
        per_claim_csv(&release, &[], &runs, &options).unwrap(),
    ];
    for rows in files.map(|csv| records(&csv)) {
        assert!(rows.iter().any(|row| row["run"] == HOSTILE[0]));
        assert!(rows.iter().flat_map(BTreeMap::values).all(|cell| !cell.starts_with(['=', '+', '@'])));
    }
    assert_eq!(csv_row(["-0.5", "-inf", "@x", "a,b"]), "-0.5,'-inf,'@x,\"a,b\"\n");
    assert_eq!(csv_row(["1", "a;b", "c\td"]), "1,\"a;b\",\"c\td\"\n");
}
