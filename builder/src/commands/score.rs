//! `claimbench score`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use claimbench_core::base::phrases::{count, some_of};
use claimbench_core::formats::{evidence_scores, run_table};
use claimbench_core::render::report::{per_claim_csv, scored_for};
use claimbench_core::render::{Format, charts, paper};
use claimbench_core::{Missing, Release, Run, ScoreOptions, Topic};
use clap::{Args, ValueEnum};

use super::format::FormatName;
use super::gold::GoldFlags;
use super::reading::{self, Flag, Given, Reading, value_for};
use crate::store::{releases, withdrawals};
use crate::system::output::{self, Own};
use crate::system::{console, files};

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
    /// Scores of the runs' evidence, as `claimbench judge` or another scorer wrote them; may be repeated
    #[arg(long, value_name = "[RUN=]FILE")]
    evidence_scores: Vec<String>,
    /// A right answer counts for gated accuracy if its evidence scores above this [default: 0.25, or 0.5 if judged]
    #[arg(long, value_name = "SCORE")]
    evidence_threshold: Option<f64>,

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

    #[command(flatten)]
    gold: GoldFlags,
    #[command(flatten)]
    reading: Reading,
    /// The LiveFact window of rows that name none: before, during or after
    #[arg(long, allow_negative_numbers = true, help_heading = reading::HEADING)]
    window: Vec<String>,
    /// The model of rows that name none
    #[arg(long, value_name = "NAME", help_heading = reading::HEADING)]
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
    let given = reading::given(&arguments.runs)?;
    output::check([&arguments.out, &arguments.per_claim].into_iter().flatten())?;
    let release = arguments.gold.open_graded(&release_files)?;
    let flags: [Flag; 2] =
        [(Topic::Window, "--window", &arguments.window), (Topic::Model, "--model", &arguments.model)];
    let read = |release: &Release| arguments.reading.read_runs(release, &arguments.release, &given, &flags);
    let mut read = releases::read_runs(&release, &release_files, &arguments.gold.columns(), read)?;
    arguments.add_evidence_scores(&release, &mut read, &given)?;
    let runs = arguments.described(read, &given)?;
    let names = Vec::from_iter(runs.iter().map(Run::name));
    let mut options = arguments.score_options();
    if arguments.paper.is_some() {
        options = paper::with_subsets(&release, &options);
    }
    let report = scored_for(format, &release, &runs, &options)?;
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
        let details =
            arguments.gold.open_contents(&release_files).map(|contents| contents.details).unwrap_or_else(|error| {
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
        (options.reference, options.evidence_threshold) = (self.reference.clone(), self.evidence_threshold);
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

    /// With what `--runs` and `--cutoff` say. A cutoff that names a run beats the table, and that beats one for all.
    fn described(&self, mut read: Vec<Vec<Run>>, given: &[Given]) -> Result<Vec<Run>> {
        let (table, notes) = match &self.run_table {
            Some(path) => run_table::read(&files::input(path))?,
            None => Default::default(),
        };
        let (all, mut used) = (Vec::from_iter(read.iter().flatten().map(|run| run.name().to_owned())), Vec::new());
        for (runs, argument) in read.iter_mut().zip(given) {
            used.extend(run_table::apply(&table, &argument.name, runs)?);
        }
        // `--cutoff` may name a run, its system, or the argument that it came from.
        let is_named = |name: &String| self.cutoff.iter().any(|value| value.starts_with(&format!("{name}=")));
        let others = read.iter().flatten().flat_map(Run::names).chain(given.iter().map(|own| own.name.clone()));
        let names = Vec::from_iter(all.iter().cloned().chain(others.filter(is_named)));
        for (runs, Given { name: argument, .. }) in read.iter_mut().zip(given) {
            for run in runs {
                let name = run.names().chain([argument.clone()]).find(is_named);
                let day = value_for(name.as_ref().unwrap_or(argument), &names, "--cutoff", &self.cutoff)?;
                if let Some(day) = day.filter(|_| name.is_some() || run_table::RunFacts::of(run).cutoff.is_empty()) {
                    run.set_cutoff(day)?;
                }
            }
        }
        notes.iter().chain(&run_table::unused(&table, &used, &all)).for_each(console::warn);
        Ok(read.concat())
    }

    /// A file for one argument is its own, whatever the file calls the run. Any other must name the runs.
    fn add_evidence_scores(&self, release: &Release, read: &mut [Vec<Run>], given: &[Given]) -> Result<()> {
        for value in &self.evidence_scores {
            let addressed = |own: &Given| value.strip_prefix(&own.name)?.strip_prefix('=');
            let owner = given.iter().enumerate().find_map(|(at, own)| Some((at, addressed(own)?)));
            let names = some_of(given.iter().map(|own| &own.name), 20);
            let is_misnamed = owner.is_none() && value.contains('=') && !Path::new(value).exists();
            ensure!(!is_misnamed, "--evidence-scores {value}: it is no file, and names none of the runs {names}.");
            let (file, mut scored) = (files::input(Path::new(owner.map_or(value.as_str(), |(_, path)| path))), 0);
            for (_, runs) in read.iter_mut().enumerate().filter(|(at, _)| owner.is_none_or(|(own, _)| own == *at)) {
                scored += evidence_scores::apply(release, &file, runs, owner.is_some() || given.len() == 1)?;
            }
            ensure!(scored > 0, "{value}: it names none of the runs {names}. Write --evidence-scores RUN=FILE.");
        }
        Ok(())
    }
}
