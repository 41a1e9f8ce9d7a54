//! Reads the RUN arguments, with the flags that say how.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use claimbench_core::base::parallel;
use claimbench_core::base::phrases::{quoted, some_of};
use claimbench_core::input::stem;
use claimbench_core::model::system::repeat_in;
use claimbench_core::{Error, Input, Question, ReadOptions, Release, Run, Topic, read_predictions};
use clap::Args;

use crate::store::releases;
use crate::system::{Asked, files};

pub const HEADING: &str = "Reading predictions (put RUN= before a value to set it for one run)";

/// A question, the flag that answers it, and that flag's values.
pub type Flag<'a> = (Topic, &'static str, &'a [String]);

#[derive(Args)]
pub struct Reading {
    /// The column that holds the claim ids
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    id_column: Vec<String>,
    /// Pair rows with claims in the order of the gold's file, if they are equally many
    #[arg(long, conflicts_with = "id_column", help_heading = HEADING)]
    by_position: bool,
    /// The column that holds the answers
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    answer_column: Vec<String>,
    /// The column that holds the text of the evidence
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    evidence_column: Vec<String>,
    /// What numbers mean when none is negative: signed or probability
    #[arg(long, help_heading = HEADING)]
    scale: Vec<String>,
}

/// One RUN argument.
pub struct Given {
    pub name: String,
    /// What tells it from another model's run where the names differ only in a seed. Mostly empty.
    folder: String,
    inputs: Vec<Input>,
    /// If it is a plain file, which another thread can open for itself.
    file: Option<PathBuf>,
}

pub fn given(arguments: &[PathBuf]) -> Result<Vec<Given>> {
    let read = |(name, folder, path): (_, _, &Path)| {
        let file = (path != Path::new("-") && path.is_file()).then(|| path.to_owned());
        Ok(Given { name, folder, inputs: files::inputs(path)?, file })
    };
    named(arguments).into_iter().map(read).collect()
}

impl Reading {
    /// The runs of each argument. `path` is the release's, and `more` has the flags that only this command has.
    pub fn read_runs(&self, release: &Release, path: &Path, given: &[Given], more: &[Flag]) -> Result<Vec<Vec<Run>>> {
        let own: [Flag; 3] = [
            (Topic::IdColumn, "--id-column", &self.id_column),
            (Topic::AnswerColumn, "--answer-column", &self.answer_column),
            (Topic::Scale, "--scale", &self.scale),
        ];
        let (flags, names) = ([&own, more].concat(), Vec::from_iter(given.iter().map(|own| own.name.clone())));
        let explain = |own: &Given, error: Error, options: &ReadOptions| {
            let by_position = error.to_string().ends_with("by position.") && !self.by_position;
            let message = format!("{error}{}", if by_position { " That is --by-position." } else { "" });
            let flag = |question: &Question| flags.iter().find(|(topic, ..)| *topic == question.topic);
            match error.question().and_then(|question| Some((flag(question)?.1, question.choices.clone()))) {
                Some((flag, choices)) => {
                    Asked { message, flag, run: (given.len() > 1).then(|| own.name.clone()), choices }.into()
                }
                None => anyhow!("{message}{}", fitting_release(path, own, options).unwrap_or_default()),
            }
        };
        let options_of = |own: &Given| {
            let mut options = ReadOptions::default();
            options.by_position = self.by_position;
            options.evidence_column =
                value_for(&own.name, &names, "--evidence-column", &self.evidence_column)?.map(str::to_owned);
            for &(topic, flag, values) in &flags {
                if let Some(value) = value_for(&own.name, &names, flag, values)? {
                    options.answer(topic, value).map_err(|error| explain(own, error, &options))?;
                }
            }
            Ok(options)
        };
        let options: Vec<ReadOptions> = given.iter().map(options_of).collect::<Result<_>>()?;
        let jobs = Vec::from_iter(given.iter().map(|own| (&own.name, &own.file)).zip(&options));
        let of_files = parallel::map(&jobs, |&((name, file), options)| {
            Some(read_predictions(release, name, &[files::peek(file.as_ref()?)], options))
        });
        let read = |((own, options), of_file): ((&Given, _), Option<_>)| {
            let read = of_file.unwrap_or_else(|| read_predictions(release, &own.name, &own.inputs, options));
            let mut runs = read.map_err(|error| explain(own, error, options))?;
            runs.iter_mut().for_each(|run| run.set_folder(&own.folder));
            Ok(runs)
        };
        given.iter().zip(&options).zip(of_files).map(read).collect()
    }
}

/// The neighbouring release that the run was made on.
fn fitting_release(path: &Path, run: &Given, options: &ReadOptions) -> Option<String> {
    let (releases, index) = releases::enclosing(path)?;
    let fitting = index.releases.iter().find(|listing| {
        let release = releases::newest_files(&releases, listing).and_then(|files| Ok(Release::open(&files)?));
        release.is_ok_and(|release| read_predictions(&release, &run.name, &run.inputs, options).is_ok())
    });
    Some(format!(" It has answers to {}, in the same folder.", fitting?.id))
}

/// A run is named after its file, and after as many of its folders as tell it from the others. Beside that name stand
/// the further folders that tell it from them once seeds are left out, as in `owl/seed1/run.csv wren/seed2/run.csv`.
fn named(arguments: &[PathBuf]) -> Vec<(String, String, &Path)> {
    fn explicit(path: &Path) -> Option<(&str, &str)> {
        path.to_str()?.split_once('=').filter(|(name, _)| !name.is_empty() && !path.exists())
    }
    let parts = |path: &Path| {
        let folders = path.parent().into_iter().flat_map(Path::components).filter_map(|part| match part {
            std::path::Component::Normal(name) => Some(name.to_string_lossy().into_owned()),
            _ => None,
        });
        let own = if path == Path::new("-") { "input".to_owned() } else { stem(&files::last_name(path)).to_owned() };
        Vec::from_iter(folders.chain([own]))
    };
    let without_seeds =
        |parts: &[String]| Vec::from_iter(parts.iter().map(|it| repeat_in(it).0).filter(|it| !it.is_empty()));
    let all = Vec::from_iter(arguments.iter().filter(|path| explicit(path).is_none()).map(|path| parts(path)));
    let named = arguments.iter().map(|path| {
        if let Some((name, path)) = explicit(path) {
            return (name.to_owned(), String::new(), Path::new(path));
        }
        let own = parts(path);
        let start = |last: usize, form: &dyn Fn(&[String]) -> Vec<String>| {
            let others = Vec::from_iter(all.iter().map(|other| form(other)).filter(|other| *other != form(&own)));
            (0..=last).rfind(|&at| others.iter().all(|other| !other.ends_with(&form(&own[at..])))).unwrap_or(0)
        };
        let of_name = start(own.len() - 1, &<[String]>::to_vec);
        (own[of_name..].join("/"), own[start(of_name, &without_seeds)..of_name].join("/"), path.as_path())
    });
    named.collect()
}

/// Of the `[RUN=]VALUE` given for a flag, the one for this run. One that names the run beats one that names none.
pub fn value_for<'a>(run: &str, runs: &[String], flag: &str, values: &'a [String]) -> Result<Option<&'a str>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_tell_runs_and_their_systems_apart() {
        for (paths, expected) in [
            ("a/owl.csv b/wren.csv x=b/owl.csv", "|owl |wren |x"),
            ("a/owl.csv b/owl.csv owl.csv", "|a/owl |b/owl |owl"),
            ("a/owl_seed1.csv a/owl_seed2.csv", "|owl_seed1 |owl_seed2"),
            ("a/owl/seed1/p.csv a/owl/seed2/p.csv", "|seed1/p |seed2/p"),
            ("a/owl/seed1/p.csv a/wren/seed1/p.csv a/wren/seed2/p.csv", "|owl/seed1/p |wren/seed1/p wren|seed2/p"),
            ("owl/seed1.csv wren/seed2.csv", "owl|seed1 wren|seed2"),
        ] {
            let paths = Vec::from_iter(paths.split(' ').map(PathBuf::from));
            let names = Vec::from_iter(named(&paths).into_iter().map(|(name, folder, _)| format!("{folder}|{name}")));
            assert_eq!(names.join(" "), expected);
        }
    }
}
