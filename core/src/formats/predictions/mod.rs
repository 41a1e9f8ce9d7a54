//! Reads predictions as their tools wrote them.
//!
//! Each file is read twice: `profile` surveys its columns, `layout` decides what they are, and `rows` then extracts
//! the answers, which `assemble` sorts into runs.

mod assemble;
mod chooser;
mod confidence;
mod ending;
mod evidence;
mod files;
mod grades;
mod layout;
mod profile;
mod providers;
mod readings;
mod repeats;
mod roles;
mod rows;
mod scale;
mod steps;
mod support;
mod texts;
mod tools;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::json::json_bytes;
use crate::base::phrases::{Examples, quoted};
use crate::input::{stem, unpack};
use crate::model::system::repeat_in;
use crate::model::{Run, Setting, Window};
use crate::{Error, Input, Release, Result, Topic, protocols};
use layout::Layout;
use profile::Target;
pub use support::MOST_EVIDENCE_BYTES;
pub(crate) use support::is_empty;

/// Of the files that `claimbench run` writes.
pub const RUN_FORMAT: u32 = 1;

/// Answers to what a file leaves open. An [`Error`] with a [`question`](Error::question) says which is needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The column that holds the claim ids.
    pub id_column: Option<String>,
    /// The column that holds the answers.
    pub answer_column: Option<String>,
    /// What numbers mean when none is negative.
    pub scale: Option<Scale>,
    /// `before`, `during` or `after`: the LiveFact window of rows that name none.
    pub window: Option<String>,
    /// The model of rows that name none.
    pub model: Option<String>,
    /// Pairs rows with claims in the order of the gold's file, whatever their ids. There must be equally many.
    #[serde(default)]
    pub by_position: bool,
    /// The column that holds the text of the evidence.
    #[serde(default)]
    pub evidence_column: Option<String>,
}

/// What a run's numbers mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Scale {
    /// Integrity, from -1 to 1.
    Signed,
    /// The probability that the claim is Intact. `p` is read as `2p - 1`.
    Probability,
}

impl ReadOptions {
    /// Takes one of a question's choices as its answer.
    pub fn answer(&mut self, topic: Topic, choice: &str) -> Result<()> {
        let text = Some(choice.to_owned());
        match topic {
            Topic::IdColumn => self.id_column = text,
            Topic::AnswerColumn => self.answer_column = text,
            Topic::Window => self.window = text,
            Topic::Model => self.model = text,
            Topic::Scale if choice.eq_ignore_ascii_case("signed") => self.scale = Some(Scale::Signed),
            Topic::Scale if choice.eq_ignore_ascii_case("probability") => self.scale = Some(Scale::Probability),
            Topic::Scale => {
                return Err(Error::new(format!("{} is not a scale", quoted(choice))).asking(topic, SCALES));
            }
            Topic::GoldClaim | Topic::GoldLabel | Topic::GoldId => {
                return Err(Error::new("that question is about the gold").remedy("Answer it in GoldColumns."));
            }
        }
        Ok(())
    }

    fn default_window(&self) -> Result<Option<Window>> {
        let parse = |text: &String| {
            Window::parse(text).ok_or_else(|| which_window(Error::new(format!("{} is not a window", quoted(text)))))
        };
        self.window.as_ref().map(parse).transpose()
    }
}

const SCALES: [&str; 2] = ["signed", "probability"];

fn order_is_lost() -> Error {
    Error::new("the release does not keep the order of its file's rows, so none can be paired by position")
        .remedy("Score on the file that it was imported from.")
}

fn which_window(error: Error) -> Error {
    error.asking(Topic::Window, Window::ALL.map(Window::key))
}

/// Reads the files that together make one run, and matches their rows to the release's claims by id.
///
/// There are several runs if the rows name several providers, models, epochs, repeats or seeds. It is an error if no
/// answer is usable.
pub fn read_predictions(release: &Release, name: &str, files: &[Input], options: &ReadOptions) -> Result<Vec<Run>> {
    let label = if let [only] = files { only.name() } else { name };
    let is_file_name = files
        .iter()
        .any(|file| file.name().split('/').any(|part| stem(part) == name.rsplit('/').next().unwrap_or(name)));
    let files = unpack(files)?;
    let mut gathered = rows::Gathered::default();
    let mut passed_over = Examples::default();
    let mut first_refusal = None;
    let mut data_files = Vec::new();
    for file in &files {
        match files::reason_to_pass_over(file, &files) {
            Some(reason) => passed_over.add(|| format!("{} ({reason})", file.file_name())),
            None => data_files.push(file),
        }
    }
    let order = options.by_position.then(|| release.file_order().ok_or_else(order_is_lost)).transpose()?;
    let target = Target { order: order.as_deref(), ..Target::of(release) };
    let default = Setting { window: options.default_window()?, ..Setting::default() };
    let settings = files::settings(&data_files);
    let has_several_windows = settings.iter().filter_map(|said| said.window).collect::<BTreeSet<_>>().len() > 1;
    for (file, mut of_file) in data_files.into_iter().zip(settings) {
        // The user may correct a name such as `after_tuning`, but not fold a file for each window into one.
        if let (Some(named), Some(wanted), false) = (of_file.window, default.window, has_several_windows) {
            of_file.window = None;
            if named != wanted && protocols::of(release).features().has_windows {
                let (name, named, wanted) = (file.file_name(), named.key(), wanted.key());
                gathered.warnings.push(format!("{name}: its name says {named}, but the window given is {wanted}."));
            }
        }
        let read = file.named(|| {
            let layout = Layout::choose(target, file, options, files.len() > 1)?;
            let repeat = if files.len() > 1 { repeat_in(file.name()).1 } else { String::new() };
            gathered.read(target, file, &layout, [of_file, default], &repeat)
        });
        match read {
            Err(error) if error.is_other_content() && files.len() > 1 => {
                passed_over.add(|| format!("{} (no answers to this release)", file.file_name()));
                first_refusal.get_or_insert(error);
            }
            other => other?,
        }
    }
    if let Some(error) = first_refusal.filter(|_| gathered.columns.is_empty()) {
        return Err(error);
    }
    gathered.warnings.extend(order.as_ref().map(|order| {
        let caution = " That is the order of the gold's file. Prompts and exports have another: that of the ids.";
        format!("Its rows were paired with the claims by position.{}", if order.is_sorted() { "" } else { caution })
    }));
    gathered.warnings.extend(passed_over.sentence("file", "not read"));
    assemble::runs(release, name, is_file_name, gathered, options).map_err(|error| error.in_file(label))
}

/// Whether the files have a column of this release's ids, whatever their answers are worth.
pub fn holds_ids(release: &Release, files: &[Input]) -> bool {
    unpack(files).unwrap_or_default().iter().any(|file| layout::holds_ids(Target::of(release), file))
}

impl Run {
    /// A run from pairs of id and answer, read by the same rules as the rows of a file.
    ///
    /// An answer is a label, a number or a model's whole reply. A LiveFact id names its window, as in `c17__before`,
    /// unless `options` does.
    pub fn from_answers(
        release: &Release,
        name: &str,
        answers: impl IntoIterator<Item = (impl ToString, impl ToString)>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        for (id, answer) in answers {
            rows.extend(json_bytes(&json!({"id": id.to_string(), "prediction": answer.to_string()}), false)?);
        }
        let options =
            ReadOptions { id_column: Some("id".into()), answer_column: Some("prediction".into()), ..options.clone() };
        // Rows that name no model are one run.
        Ok(read_predictions(release, name, &[Input::from_bytes("answers", rows)], &options)?.remove(0))
    }
}
