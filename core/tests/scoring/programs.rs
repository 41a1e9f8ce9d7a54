//! Checks that need other programs. `./dev test-paper` runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use claimbench_core::render::Format;

use crate::outputs::{HOSTILE, hostile_sample};
use crate::support::*;
use crate::{paper, samples};

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scoring").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}\n{printed}\n{errors}");
    printed
}

#[test]
#[ignore = "needs pdflatex with booktabs"]
fn the_latex_compiles_and_fits_the_page() {
    let latex = |(release, runs): &samples::Sample, by: &str| {
        let options = options(|options| (options.by, options.slice_intervals) = (vec![by.into()], true));
        report(release, runs, &options).render(Format::Latex, true)
    };
    let compile = |name: &str, tables: String| {
        let folder = empty_folder(name);
        let start = "\\documentclass{article}\n\\usepackage{booktabs}\n\\begin{document}\n";
        fs::write(folder.join("paper.tex"), format!("{start}{tables}\\end{{document}}\n")).unwrap();
        let flags = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"];
        output(Command::new("pdflatex").args(flags).current_dir(folder))
    };
    let log =
        compile("latex", samples::all(["strong_model", "weak_model"]).iter().map(|own| latex(own, "month")).collect());
    assert!(!log.contains("Overfull") && !log.contains("Float too large"), "{log}");

    let (release, runs, _) = hostile_sample();
    let every_sign: String = (' '..='\u{17f}').chain("–—‘’“”…".chars()).collect();
    let mut tables = latex(&(release, runs), "topic") + &latex(&samples::of_livefact(HOSTILE), "class");
    let release = lettered("RF");
    // A sign can do harm at the start of a row that it cannot do later. A cell shows only so many.
    let signs: Vec<char> = every_sign.chars().collect();
    let alone = signs.iter().filter(|sign| sign.is_ascii_punctuation()).map(char::to_string);
    let names = alone.chain(signs.chunks(30).map(String::from_iter)).chain([every_sign.repeat(1000)]);
    for name in names {
        let text = report(&release, &[letters(&release, &name, "RF")], &options(|options| options.resamples = 0));
        tables += &(text.render(Format::Latex, true) + "\\clearpage\n");
    }
    compile("hostile-latex", tables);
}

#[test]
#[ignore = "needs pdflatex with booktabs and graphicx"]
fn the_latex_compiles_in_two_columns_without_an_overfull_box() {
    let with_intervals =
        options(|options| (options.slice_intervals, options.compare) = (true, vec!["macro_f1".into()]));
    let (release, runs, by_topic) = hostile_sample();
    let cases = [
        ("livefact-18", paper::of_livefact(18), penalize()),
        ("livefact-2", paper::of_livefact(2), skip()),
        (
            "livefact-45",
            paper::of_livefact(45),
            options(|options| options.reference = Some("wren-225B-A2B-Instruct-2507".into())),
        ),
        ("veritas-12", paper::of_veritas(12), penalize()),
        ("veritas-2", paper::of_veritas(2), with_intervals.clone()),
        ("veritas-4", paper::of_veritas(4), options(|options| options.by = vec!["quarter".into()])),
        ("wide-names", samples::of_labels([&"W".repeat(90), &"m".repeat(90)]), with_intervals),
        ("hostile", (release, runs), by_topic),
    ];
    for (name, (release, runs), options) in cases {
        let folder = empty_folder(&format!("paper-{name}"));
        fs::create_dir(folder.join("figures")).unwrap();
        let mut files = paper::files(&release, &runs, &options);
        let preview = String::from_utf8(files["preview.ltx"].clone()).unwrap();
        // ACL's page, type size and font.
        let acl = "\\documentclass[11pt,a4paper,twocolumn]{article}\\usepackage{times}\
                   \\usepackage[margin=2.5cm]{geometry}\\setlength{\\columnsep}{0.6cm}";
        files.insert("acl.ltx".into(), preview.replace("\\documentclass[a4paper,twocolumn]{article}", acl).into());
        let tables = report(&release, &runs, &options).render(Format::Latex, false);
        files.insert(
            "tables.ltx".into(),
            format!("{acl}\\usepackage{{booktabs}}\\begin{{document}}\n{tables}\\end{{document}}").into(),
        );
        files.iter().for_each(|(file, bytes)| fs::write(folder.join(file), bytes).unwrap());
        for document in ["preview.ltx", "acl.ltx", "tables.ltx"] {
            let flags = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", document];
            let log = output(Command::new("pdflatex").args(flags).current_dir(&folder));
            let faults = ["Overfull", "Float too large", "multiply defined", "Missing character"];
            assert!(!faults.iter().any(|fault| log.contains(fault)), "{name}, {document}: {log}");
        }
    }
}
