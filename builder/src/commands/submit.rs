//! `claimbench submit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use claimbench_core::analysis::leaderboard::{About, Board, Filter, Reported, Submission};
use claimbench_core::base::phrases::{count, quoted, some_of};
use claimbench_core::input::stem;
use claimbench_core::model::Grade;
use claimbench_core::{Error, Input, ReadOptions, Release, Run, ScoreOptions, Topic, read_predictions, score};
use clap::Args;

use crate::store::{leaderboards, releases};
use crate::system::{console, files};

const READING: &str = "Reading predictions";

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, or one of its revisions
    release: PathBuf,
    /// A file, or a folder or zip of files that make one run
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    facts: Facts,
    /// Take RUN as a table of figures that this source published, such as a paper's title or a page's address
    #[arg(long, value_name = "SOURCE", conflicts_with_all = ["Facts", "Reading"])]
    reported_by: Option<String>,
    /// Replace another organisation's row that has the same name and answers
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Facts {
    /// The name on the leaderboard [default: the model's, or else the file's]
    #[arg(long)]
    name: Option<String>,
    /// Who made the system
    #[arg(long, alias = "organization", value_name = "NAME")]
    organisation: Option<String>,
    /// The last day of the model's knowledge
    #[arg(long, value_name = "DATE")]
    cutoff: Option<String>,
    /// Whether the system could search [default: as `claimbench run` recorded]
    #[arg(long, value_name = "yes|no")]
    search: Option<String>,
    /// The most tokens that a reply could have [default: as `claimbench run` recorded]
    #[arg(long, value_name = "N")]
    token_limit: Option<String>,
    /// What the whole run cost, in US dollars [default: as `claimbench run` recorded]
    #[arg(long, value_name = "AMOUNT")]
    cost: Option<String>,
    /// Anything else to filter by, such as open-weights; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// The address of the system's code
    #[arg(long, value_name = "URL")]
    code: Option<String>,
    /// The address of its paper
    #[arg(long, value_name = "URL")]
    paper: Option<String>,
}

#[derive(Args)]
struct Reading {
    /// The column that holds the claim ids
    #[arg(long, value_name = "NAME", help_heading = READING)]
    id_column: Option<String>,
    /// The column that holds the answers
    #[arg(long, value_name = "NAME", help_heading = READING)]
    answer_column: Option<String>,
    /// What numbers mean when none is negative: signed or probability
    #[arg(long, help_heading = READING)]
    scale: Option<String>,
    /// The LiveFact window of rows that name none: before, during or after
    #[arg(long, allow_negative_numbers = true, help_heading = READING)]
    window: Option<String>,
    /// The model of rows that name none
    #[arg(long, value_name = "NAME", help_heading = READING)]
    model: Option<String>,
}

pub fn run(Arguments { release: path, runs, facts, reported_by, replace, reading }: Arguments) -> Result<()> {
    let release_files = releases::release_files(&path)?;
    let (release, boards) = leaderboards::open(&path)?;
    if let Some(source) = reported_by {
        return add_reported(&release, &boards, &runs, &source);
    }
    let Facts { name, organisation, cutoff, search, token_limit, cost, tags, code, paper } = facts;
    let flags = [
        ("name", name),
        ("organisation", organisation),
        ("cutoff", cutoff),
        ("search", search),
        ("token-limit", token_limit),
        ("cost", cost),
        ("code", code),
        ("paper", paper),
    ];
    let stated = About::parse(&given(flags, tags))?;
    let inputs = runs.iter().map(|path| files::inputs(path)).collect::<Result<Vec<_>>>()?;
    let read = releases::read_runs(&release, &release_files, &Default::default(), |release| {
        runs.iter().zip(&inputs).map(|(path, inputs)| reading.runs(release, path, inputs)).collect()
    })?;
    // Nothing is written unless every run is sound.
    let made = Submission::of_runs(
        &release,
        &Vec::from_iter(read.iter().zip(&inputs).map(|(runs, files)| (&runs[..], &files[..]))),
        &stated,
    )?;
    let earlier = leaderboards::sound_submissions(&boards, release.id())?;
    let shortcuts = leaderboards::shortcuts(&path, &release)?;
    for (run, submission) in read.iter().flatten().zip(&made) {
        let name = &submission.about().name;
        let same = earlier.iter().find(|other| other.id == submission.id && !replace).map(Submission::about);
        if let Some(owner) =
            same.filter(|it| !it.has_organisation_of(submission.about())).and_then(|it| it.organisation.as_ref())
        {
            bail!(
                "{}: {} submitted these answers under this name. If the row is yours, give that --organisation, or \
                 --replace to change it.",
                boards.join(submission.folder()).display(),
                quoted(owner)
            );
        }
        let as_given = score(&release, std::slice::from_ref(run), &ScoreOptions::default())?;
        as_given.document(false).warnings.iter().for_each(console::warn);
        let board = Board::new(&release, &shortcuts, std::slice::from_ref(submission), &[], &Filter::default())?;
        if let Some(cause) = &board.rows[0].unranked {
            console::warn(format!("{} will be listed but not ranked: {cause}.", quoted(name)));
        }
        for flag in &board.rows[0].flags {
            console::warn(format!("{} will be flagged. {}", quoted(name), flag.message));
        }
        for other in earlier.iter().filter(|it| it.id != submission.id && it.about().name == *name && it.fits(&release))
        {
            console::warn(format!("{} has this name too. If this run replaces it, remove its folder.", other.id));
        }
    }
    leaderboards::add(&boards, &made)?;
    console::print(String::from_iter(made.iter().map(|it| format!("{}\n", boards.join(it.folder()).display()))))
}

fn add_reported(release: &Release, boards: &Path, paths: &[PathBuf], source: &str) -> Result<()> {
    let tables = if let [path] = paths { files::inputs(path)? } else { Vec::new() };
    let [table] = &tables[..] else { bail!("--reported-by takes one table. Name one file.") };
    let reported = Reported::import(table, source)?;
    release.manifest().grade.iter().filter_map(Grade::warning).for_each(console::warn);
    let mut untold = 0;
    for row in &reported.rows {
        match reported.check(row) {
            Some((mean, true)) => {
                console::warn(format!("{}: its Overall is not the mean of its cells, {mean:.3}.", quoted(&row.name)));
            }
            Some(_) => {}
            None => untold += 1,
        }
    }
    if untold > 0 {
        console::say(format!("Overall cannot be checked in {}: that needs all twelve cells.", count(untold, "row")));
    }
    console::print(format!("{}\n", leaderboards::add_reported(boards, release.id(), &reported)?.display()))
}

/// The flags that have a value, by name. `core` reads them, as it does the site's forms.
pub fn given<const N: usize>(flags: [(&str, Option<String>); N], tags: Vec<String>) -> Vec<(String, String)> {
    let flags = flags.into_iter().filter_map(|(flag, value)| Some((flag.to_owned(), value?)));
    flags.chain(tags.into_iter().map(|tag| ("tag".to_owned(), tag))).collect()
}

impl Reading {
    fn runs(&self, release: &Release, path: &Path, inputs: &[Input]) -> Result<Vec<Run>> {
        let flags = [
            (Topic::IdColumn, "--id-column", &self.id_column),
            (Topic::AnswerColumn, "--answer-column", &self.answer_column),
            (Topic::Scale, "--scale", &self.scale),
            (Topic::Window, "--window", &self.window),
            (Topic::Model, "--model", &self.model),
        ];
        let with_advice = |error: Error| {
            let advice = error.question().and_then(|question| {
                let (_, flag, _) = flags.iter().find(|(topic, ..)| *topic == question.topic)?;
                Some(format!(" Add {flag} with one of {}.", some_of(&question.choices, 20)))
            });
            anyhow!("{error}{}", advice.unwrap_or_default())
        };
        let mut options = ReadOptions::default();
        for (topic, _, value) in flags {
            value.iter().try_for_each(|value| options.answer(topic, value)).map_err(with_advice)?;
        }
        read_predictions(release, stem(&files::last_name(path)), inputs, &options).map_err(with_advice)
    }
}
