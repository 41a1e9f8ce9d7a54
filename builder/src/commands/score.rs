//! `claimbench score`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use claimbench_core::analysis::audit;
use claimbench_core::base::phrases::{count, quoted, some_of};
use claimbench_core::formats::run_table;
use claimbench_core::input::stem;
use claimbench_core::render::report::per_claim_csv;
use claimbench_core::render::{Format, charts, paper};
use claimbench_core::scoring::score_systems;
use claimbench_core::{
    Contents, Error, Input, Missing, ReadOptions, Release, Run, ScoreOptions, Topic, read_predictions, score,
};
use clap::{Args, ValueEnum};

use super::format::FormatName;
use crate::store::{releases, withdrawals};
use crate::system::output::{self, Own};
use crate::system::{console, files};

const READING: &str = "Reading predictions (put RUN= before a value to set it for one run)";

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, a revision, a releases folder, or an official release as a folder, zip or file
    release: PathBuf,
    /// A file, or a folder or zip of files that make one run; NAME=PATH names it, and - is standard input
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// What becomes of claims without a usable answer
    #[arg(long, value_enum, default_value = "penalize")]
    missing: MissingPolicy,
    /// Bootstrap resamples; 0 gives no intervals
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().resamples)]
    resamples: u32,
    /// The bootstrap's seed
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().seed)]
    seed: u64,
    /// Slice by quarter, language, media, class, rectified, publisher or another field
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    by: Vec<String>,
    /// Give slices intervals too
    #[arg(long)]
    slice_intervals: bool,
    /// Score only these claims, such as language=en or date=2024-01-01..2024-06-30; may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<String>,
    /// Split the metrics at a model's knowledge cutoff; may be repeated
    #[arg(long, value_name = "[RUN=]DATE")]
    cutoff: Vec<String>,
    /// A table with the columns run, name, group and cutoff
    #[arg(long = "runs", value_name = "FILE")]
    run_table: Option<PathBuf>,
    /// The columns of the table of results, by key; the first ranks [default: the benchmark's own]
    #[arg(long, value_name = "METRIC,...", value_delimiter = ',')]
    metrics: Vec<String>,
    /// Also test the differences in these metrics
    #[arg(long, value_name = "METRIC,...", value_delimiter = ',')]
    compare: Vec<String>,
    /// Test each system against this one, and no other pair
    #[arg(long, value_name = "RUN")]
    reference: Option<String>,

    /// The same as --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// The report's form [default: by the extension of --out, else text]
    #[arg(long, value_enum, help_heading = "Output")]
    format: Option<FormatName>,
    /// Write the report to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Add every metric and all further tables to text, Markdown and LaTeX
    #[arg(long, help_heading = "Output")]
    details: bool,
    /// Write every answer beside its gold, as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    per_claim: Option<PathBuf>,
    /// Write the charts as SVG files
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    charts: Option<PathBuf>,
    /// Write a paper's tables, figures and paragraph of method
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    paper: Option<PathBuf>,

    /// The column that holds the claim ids
    #[arg(long, value_name = "NAME", help_heading = READING)]
    id_column: Vec<String>,
    /// The column that holds the answers
    #[arg(long, value_name = "NAME", help_heading = READING)]
    answer_column: Vec<String>,
    /// What numbers mean when none is negative: signed or probability
    #[arg(long, help_heading = READING)]
    scale: Vec<String>,
    /// The LiveFact window of rows that name none: before, during or after
    #[arg(long, allow_negative_numbers = true, help_heading = READING)]
    window: Vec<String>,
    /// The model of rows that name none
    #[arg(long, value_name = "NAME", help_heading = READING)]
    model: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum MissingPolicy {
    /// They count as wrong, and as 0 for MSE and MAE
    Penalize,
    /// They are left out, as in the official VeriTaS runner
    Skip,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (format, release_files) = (arguments.format()?, releases::release_files(&arguments.release)?);
    let given = named(&arguments.runs).into_iter().map(|(name, path)| Ok((name, files::inputs(path)?)));
    let given: Vec<(String, Vec<Input>)> = given.collect::<Result<_>>()?;
    output::check([&arguments.out, &arguments.per_claim].into_iter().flatten())?;
    let release = audit::open_graded(&release_files)?;
    let read = releases::read_runs(&release, &release_files, |release| arguments.read_runs(release, &given))?;
    let runs = arguments.described(read, &given)?;
    let names = Vec::from_iter(runs.iter().map(Run::name));
    let mut options = arguments.score_options();
    if arguments.paper.is_some() {
        options = paper::with_subsets(&release, &options);
    }
    let scoring = if matches!(format, Format::Json | Format::Csv) { score } else { score_systems };
    let report = scoring(&release, &runs, &options)?;
    let paper = arguments.paper.as_ref().map(|_| paper::write(&report)).transpose()?;
    let report = if arguments.by.is_empty() { paper::without_subsets(report) } else { report };
    let (rendered, mut outputs) = (report.render(format, arguments.details), Vec::new());
    if let Some(path) = &arguments.charts {
        outputs.extend(charts::draw(&report).into_iter().map(|it| (path.join(it.file_name), it.svg.into_bytes())));
    }
    let charts = count(outputs.len(), "chart");
    outputs.extend(arguments.out.iter().map(|path| (path.clone(), rendered.clone().into_bytes())));
    let of_paper = arguments
        .paper
        .iter()
        .zip(&paper)
        .flat_map(|(folder, paper)| paper.files.iter().map(|(name, bytes)| (folder.join(name), bytes.clone())));
    let of_paper = Vec::from_iter(of_paper);
    output::check(outputs.iter().chain(&of_paper).map(|(path, _)| path).chain(&arguments.per_claim))?;
    let claims = format!("{} where {:?}", releases::identity(&arguments.release, &release), options.filters);
    let subject = format!("{names:?} on {claims}");
    if let Some(path) = &arguments.per_claim {
        let details = Contents::open(&release_files).map(|contents| contents.details).unwrap_or_else(|error| {
            console::warn(format!("--per-claim has no claim's text: {error}"));
            Vec::new()
        });
        let csv = per_claim_csv(&release, &details, &runs, &options)?;
        output::write(path, csv.as_bytes(), Own::About(&format!("answers of {subject}")))?;
    }
    output::write_all(&outputs, Own::About(&format!("report of {subject}")))?;
    if let Some(path) = &arguments.charts {
        console::say(format!("Wrote {charts} to {}.", path.display()));
    }
    if let Some((folder, paper)) = arguments.paper.as_ref().zip(paper) {
        write_paper(folder, &of_paper, &claims)?;
        paper.warnings.iter().for_each(console::warn);
    }
    // The text report shows its warnings itself. Any other is more likely to be read by a program than a person.
    if format != Format::Text || arguments.out.is_some() {
        report.document(false).warnings.iter().for_each(console::warn);
    }
    let withdrawn = withdrawals::among(&release_files);
    if !withdrawn.is_empty() {
        console::warn(format!(
            "{} has {}, still scored although a model now sees no text: {}. A revision that is built later leaves \
             such claims out.",
            release.id(),
            count(withdrawn.len(), "withdrawn claim"),
            some_of(&withdrawn, 5)
        ));
    }
    if arguments.out.is_none() { console::print(rendered) } else { Ok(()) }
}

/// A paper is written again as runs are added, so the runs are no part of what makes its files the same.
fn write_paper(folder: &Path, outputs: &[(PathBuf, Vec<u8>)], claims: &str) -> Result<()> {
    output::write_all(outputs, Own::About(&format!("paper on {claims}")))?;
    console::say(format!(
        "Wrote {} to {}. {} shows them all.",
        count(outputs.len(), "file"),
        folder.display(),
        paper::PREVIEW
    ));
    let is_stale = |path: &PathBuf| {
        output::is_marked(path) && !output::was_written(path) && !path.to_string_lossy().contains(".kept-")
    };
    let stale =
        Vec::from_iter(files::all_below(folder).into_iter().filter(is_stale).map(|path| path.display().to_string()));
    if !stale.is_empty() {
        console::warn(format!(
            "These files are from an earlier call, and may hold other numbers: {}.",
            some_of(&stale, 6)
        ));
    }
    Ok(())
}

impl Arguments {
    fn score_options(&self) -> ScoreOptions {
        let mut options = ScoreOptions::default();
        options.missing = match self.missing {
            MissingPolicy::Penalize => Missing::Penalize,
            MissingPolicy::Skip => Missing::Skip,
        };
        (options.resamples, options.seed, options.slice_intervals) = (self.resamples, self.seed, self.slice_intervals);
        (options.by, options.filters) = (self.by.clone(), self.filters.clone());
        (options.metrics, options.compare) = (self.metrics.clone(), self.compare.clone());
        options.reference = self.reference.clone();
        options
    }

    fn format(&self) -> Result<Format> {
        let extension =
            self.out.as_ref().and_then(|path| path.extension()?.to_str()).unwrap_or_default().to_lowercase();
        let by_extension = FormatName::from_str(&extension, true).ok();
        Ok(match self.json.then_some(FormatName::Json).or(self.format).or(by_extension) {
            None if ["xlsx", "xls", "tsv", "jsonl", "pdf", "docx", "svg", "png"].contains(&extension.as_str()) => {
                bail!(
                    "--out: no report is written as .{extension}. Use .txt, .json, .csv, .md, .tex or .html, or --paper for figures."
                )
            }
            name => name.map_or(Format::Text, Format::from),
        })
    }

    fn reading_flags(&self) -> [(Topic, &'static str, &[String]); 5] {
        [
            (Topic::IdColumn, "--id-column", &self.id_column),
            (Topic::AnswerColumn, "--answer-column", &self.answer_column),
            (Topic::Scale, "--scale", &self.scale),
            (Topic::Window, "--window", &self.window),
            (Topic::Model, "--model", &self.model),
        ]
    }

    fn read_runs(&self, release: &Release, given: &[(String, Vec<Input>)]) -> Result<Vec<Vec<Run>>> {
        let names: Vec<String> = given.iter().map(|(name, _)| name.clone()).collect();
        let mut runs = Vec::new();
        for (name, inputs) in given {
            let mut options = ReadOptions::default();
            let explain = |error, options: &ReadOptions| self.with_advice(error, name, inputs, options);
            for (topic, flag, values) in self.reading_flags() {
                if let Some(value) = value_for(name, &names, flag, values)? {
                    options.answer(topic, value).map_err(|error| explain(error, &options))?;
                }
            }
            runs.push(read_predictions(release, name, inputs, &options).map_err(|error| explain(error, &options))?);
        }
        Ok(runs)
    }

    /// With what `--runs` and `--cutoff` say. A cutoff that names a run beats the table, and that beats one for all.
    fn described(&self, mut read: Vec<Vec<Run>>, given: &[(String, Vec<Input>)]) -> Result<Vec<Run>> {
        let (table, notes) = match &self.run_table {
            Some(path) => run_table::read(&files::input(path))?,
            None => Default::default(),
        };
        let runs = Vec::from_iter(read.iter().flatten().map(|run| run.name().to_owned()));
        // `--cutoff` may name a run, its system, or the argument that it came from.
        let is_named = |name: &String| self.cutoff.iter().any(|value| value.starts_with(&format!("{name}=")));
        let others = read.iter().flatten().map(Run::system_name).chain(given.iter().map(|(name, _)| name.clone()));
        let (names, mut used) = (Vec::from_iter(runs.iter().cloned().chain(others.filter(is_named))), Vec::new());
        for (runs, (argument, _)) in read.iter_mut().zip(given) {
            used.extend(run_table::apply(&table, argument, runs)?);
            for run in runs {
                let name = [run.name().to_owned(), run.system_name(), argument.clone()].into_iter().find(is_named);
                let day = value_for(name.as_ref().unwrap_or(argument), &names, "--cutoff", &self.cutoff)?;
                if let Some(day) = day.filter(|_| name.is_some() || run_table::RunFacts::of(run).cutoff.is_empty()) {
                    run.set_cutoff(day)?;
                }
            }
        }
        notes.iter().chain(&run_table::unused(&table, &used, &runs)).for_each(console::warn);
        Ok(read.concat())
    }

    /// Adds the flag that answers the error's question, or the neighbouring release that the run was made on.
    fn with_advice(&self, error: Error, name: &str, inputs: &[Input], options: &ReadOptions) -> anyhow::Error {
        let asked = error.question().and_then(|question| {
            let (_, flag, _) = self.reading_flags().into_iter().find(|(topic, ..)| *topic == question.topic)?;
            let scope = if self.runs.len() > 1 { format!(" {name}=…") } else { String::new() };
            Some(format!(" Add {flag}{scope} with one of {}.", some_of(&question.choices, 20)))
        });
        let elsewhere = || {
            let (releases, index) = releases::enclosing(&self.release)?;
            let fitting = index.releases.iter().find(|listing| {
                let release = releases::newest_files(&releases, listing).and_then(|files| Ok(Release::open(&files)?));
                release.is_ok_and(|release| read_predictions(&release, name, inputs, options).is_ok())
            });
            Some(format!(" It has answers to {}, in the same folder.", fitting?.id))
        };
        anyhow!("{error}{}", asked.or_else(elsewhere).unwrap_or_default())
    }
}

/// A run is named after its file, and also after its folder where two files have one name.
fn named(arguments: &[PathBuf]) -> Vec<(String, &Path)> {
    let own_name = |path: &Path| stem(&files::last_name(path)).to_owned();
    let named = arguments.iter().map(|path| {
        let explicit = path.to_str().and_then(|text| text.split_once('=')).filter(|_| !path.exists());
        if let Some((name, path)) = explicit.filter(|(name, _)| !name.is_empty()) {
            return (name.to_owned(), Path::new(path));
        }
        let name = if path == Path::new("-") { "input".to_owned() } else { own_name(path) };
        let is_shared = arguments.iter().any(|other| other.parent() != path.parent() && own_name(other) == name);
        match path.parent().and_then(Path::file_name).filter(|_| is_shared) {
            Some(folder) => (format!("{}/{name}", folder.to_string_lossy()), path.as_path()),
            None => (name, path.as_path()),
        }
    });
    named.collect()
}

/// Of the `[RUN=]VALUE` given for a flag, the one for this run. One that names the run beats one that names none.
fn value_for<'a>(run: &str, runs: &[String], flag: &str, values: &'a [String]) -> Result<Option<&'a str>> {
    let addressed = |name: &str, value: &'a str| value.strip_prefix(name)?.strip_prefix('=');
    let general: Vec<&str> = values
        .iter()
        .map(String::as_str)
        .filter(|value| runs.iter().all(|name| addressed(name, value).is_none()))
        .collect();
    let own: Vec<&str> = values.iter().filter_map(|value| addressed(run, value)).collect();
    // Only a column's name can hold a `=` of its own.
    if let Some((name, _)) =
        general.iter().find_map(|value| value.split_once('=')).filter(|_| !flag.ends_with("column"))
    {
        bail!("{flag}: no run is called {}. The runs are {}.", quoted(name), some_of(runs, 20));
    }
    match if own.is_empty() { &general[..] } else { &own[..] } {
        [] => Ok(None),
        [value] => Ok(Some(value)),
        _ => bail!("{flag} is given several times for the run {}. Write each as RUN=VALUE.", quoted(run)),
    }
}
