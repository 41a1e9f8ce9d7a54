//! The files for a paper's results section: tables, figures with their data, and a paragraph of method.

mod method;

use std::collections::BTreeSet;

use super::charts::{self, COLUMN_WIDTH, Drawing};
use super::fit::{slug, slugs};
use super::latex::{self, Setting, text};
use super::report::{contamination, differences, remarks, results, tables, windows};
use super::{Table, csv};
use crate::base::Files;
use crate::base::phrases::some_of;
use crate::{Release, Report, Result, ScoreOptions, protocols};

/// A table of more subsets would take pages. The figure's data has them all.
const MOST_SUBSETS: usize = 8;
/// Not `.tex`, since it is a whole document and the others are for `\input`.
pub const PREVIEW: &str = "preview.ltx";

pub struct Paper {
    pub files: Files,
    pub warnings: Vec<String>,
}

/// Unless they name their own, the options slice by the fields that the benchmark's paper does.
pub fn with_subsets(release: &Release, options: &ScoreOptions) -> ScoreOptions {
    let usual = protocols::of(release).subsets().iter().map(|&field| field.to_owned());
    let usual = usual.filter(|field| options.by.is_empty() && release.field_names().contains(field));
    ScoreOptions { by: options.by.iter().cloned().chain(usual).collect(), ..options.clone() }
}

/// For the report that is printed beside a paper, where no slices were asked for.
pub fn without_subsets(mut report: Report) -> Report {
    report.runs.iter_mut().for_each(|run| run.slices.0.clear());
    report.systems.iter_mut().for_each(|system| system.slices.0.clear());
    report.baselines.iter_mut().for_each(|baseline| baseline.slices.0.clear());
    report
}

/// Each with its file's name.
fn named_tables(report: &Report) -> Vec<(String, Table)> {
    let mut named = vec![("results".to_owned(), results::results(report))];
    let metrics = report.options.tested.iter().map(|metric| format!("comparisons-{}", slug(&metric.key())));
    named.extend(["comparisons".to_owned()].into_iter().chain(metrics.skip(1)).zip(differences::short(report)));
    let fields = report.fields();
    for (field, name) in
        fields.iter().zip(slugs(fields.clone())).filter(|(field, _)| report.subsets(field, 2).len() > 1)
    {
        let most = if results::is_period(field) { usize::MAX } else { MOST_SUBSETS };
        named.push((format!("by-{name}"), results::subsets(report, field, most)));
    }
    let others = [
        ("reasoning-gap", windows::behaviour(report)),
        ("ssa", windows::shift(report)),
        ("cutoffs", results::cutoffs(report)),
        ("rise", contamination::change_points(report)),
        ("calibration", results::calibration(report)),
        ("classes", results::classes(report)),
        ("evidence", contamination::evidence(report)),
        ("without-leaks", contamination::without_leaks(report)),
        ("coverage", coverage(report)),
        ("answered-only", tables::answered_only(report)),
        ("ssa-by-setting", windows::shift_by_setting(report)),
    ];
    named.extend(others.map(|(name, table)| (name.to_owned(), table)));
    named.retain(|(_, table)| !table.rows.is_empty());
    named
}

/// Without the kinds of gap that no run has.
fn coverage(report: &Report) -> Table {
    let table = tables::coverage(report);
    let is_used = |&column: &usize| table.rows.iter().any(|row| row[column].figures != [0.0]);
    table.with_columns(&Vec::from_iter((0..table.header.len()).filter(is_used)))
}

pub fn write(report: &Report) -> Result<Paper> {
    let (document, tables) = (remarks::without_tables(report), named_tables(report));
    let setting = |name| Setting { subject: &document.subject, name, has_two_columns: true };
    let (mut files, mut body) = (Files::new(), Vec::new());
    let mut add = |name: String, text: String| files.push((name, text.into_bytes()));
    for (name, table) in &tables {
        let floats = latex::floats(table, setting(name));
        add(format!("{name}.tex"), latex::remarks(&document) + &floats.concat());
        body.push((floats.len(), format!("\\input{{{name}}}\n")));
    }
    add("method.tex".to_owned(), method::paragraph(report));
    for metric in report.options.tested.iter().filter(|_| !report.system_comparisons.is_empty()) {
        add(format!("pairs-{}.csv", slug(&metric.key())), csv(&differences::pairs(report, *metric)));
    }
    let (figures, matrices) = (charts::of_results(report, COLUMN_WIDTH), charts::confusion_of_systems(report));
    body.extend(figures.iter().chain(&matrices).map(|own| (1, figure(own, setting(&own.name)))));
    add(PREVIEW.to_owned(), preview(&body));
    for own in figures.iter().chain(&matrices) {
        let forms = [("pdf", own.pdf()?), ("svg", own.svg().into_bytes()), ("csv", own.data.clone().into_bytes())];
        files.extend(forms.map(|(extension, bytes)| (format!("figures/{}.{extension}", own.name), bytes)));
    }
    let cells = tables
        .iter()
        .flat_map(|(_, table)| table.header.iter().chain(table.rows.iter().flatten().map(|cell| &cell.text)));
    let in_figures = BTreeSet::from_iter(figures.iter().chain(&matrices).flat_map(Drawing::letters));
    let lacking =
        cells.flat_map(|cell| cell.chars()).filter(|&letter| !letter.is_control() && !text::has_glyph(letter));
    let lacking = BTreeSet::from_iter(lacking.chain(charts::pdf::lacking(in_figures)?.chars()));
    let warning = (!lacking.is_empty()).then(|| {
        format!(
            "The paper's fonts lack {}, which its tables print as code points and its PDF figures as boxes. Where they \
             are in a run's name, give it a display name in Latin letters.",
            some_of(lacking.iter().map(char::to_string), 8)
        )
    });
    // The site has no console to print it to.
    files.extend(warning.iter().map(|text| ("warnings.txt".to_owned(), format!("{text}\n").into_bytes())));
    Ok(Paper { files, warnings: warning.into_iter().collect() })
}

fn figure(drawing: &Drawing, setting: Setting) -> String {
    let (kind, width) =
        if drawing.size.0 > COLUMN_WIDTH { ("figure*", "0.93\\textwidth") } else { ("figure", "\\columnwidth") };
    let caption = text::breakable(&format!("{}, on {}. {}", drawing.title, setting.subject, drawing.caption));
    format!(
        "\n\\begin{{{kind}}}[tp]\n\\centering\n\\includegraphics[width={width}]{{figures/{}.pdf}}\n\
         \\caption{{{caption}}}\n\\label{{{}}}\n\\end{{{kind}}}\n",
        drawing.name,
        latex::label("fig", setting)
    )
}

/// A document with every table and figure, each after the number of its floats.
fn preview(body: &[(usize, String)]) -> String {
    let mut text = format!(
        "% Every table and figure on two-column A4 pages: pdflatex {PREVIEW}\n\
         \\documentclass[a4paper,twocolumn]{{article}}\n\
         \\usepackage{{booktabs,graphicx}}\n\\begin{{document}}\n\\input{{method}}\n"
    );
    let mut waiting = 0;
    for (floats, source) in body {
        // LaTeX can hold back only so many floats.
        if waiting > 0 && waiting + floats > 16 {
            (text, waiting) = (text + "\\clearpage\n", 0);
        }
        (text, waiting) = (text + source, waiting + floats);
    }
    text + "\\end{document}\n"
}
