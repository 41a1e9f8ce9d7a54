//! The one error type: where the fault is, its cause and its remedy.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of anything that reads users' files.
pub type Result<T> = std::result::Result<T, Error>;

/// Input that cannot be used. It displays as `file, place: cause. Remedy.`
#[derive(Debug, Clone)]
pub struct Error(Box<Parts>);

#[derive(Debug, Clone, Default)]
struct Parts {
    file: Option<String>,
    place: Option<String>,
    cause: String,
    remedy: Option<String>,
    question: Option<Question>,
    is_other_content: bool,
    is_too_large_at_once: bool,
}

/// A choice that only the user can make. The answer goes into [`ReadOptions`](crate::ReadOptions).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// The option that settles it.
    pub topic: Topic,
    /// The values that make sense.
    pub choices: Vec<String>,
}

/// What a [`Question`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Topic {
    /// Which column holds the claim ids.
    IdColumn,
    /// Which column holds the answers.
    AnswerColumn,
    /// Whether numbers are Integrity or probabilities.
    Scale,
    /// Which LiveFact window the answers are for.
    Window,
    /// Which model the rows without one belong to.
    Model,
    /// Which column of a table of labels holds the claims. The answer goes into [`GoldColumns`](crate::GoldColumns).
    GoldClaim,
    /// Which holds the labels.
    GoldLabel,
    /// Which holds the ids.
    GoldId,
}

impl Error {
    /// The choice that would get past this error, if there is one.
    pub fn question(&self) -> Option<&Question> {
        self.0.question.as_ref()
    }

    #[doc(hidden)]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Parts { cause: cause.to_string(), ..Parts::default() }))
    }

    /// The innermost file wins, so that a zip's member is named rather than the zip.
    #[doc(hidden)]
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    #[doc(hidden)]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    #[doc(hidden)]
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// For a file that a later claimbench wrote.
    pub(crate) fn newer_format(format: u64, newest: u32) -> Self {
        Self::new(format!("it has format {format}, and this claimbench reads up to format {newest}"))
            .remedy("Update claimbench.")
    }

    pub(crate) fn asking<S: ToString>(mut self, topic: Topic, choices: impl IntoIterator<Item = S>) -> Self {
        let choices = choices.into_iter().map(|choice| choice.to_string()).collect();
        self.0.question = Some(Question { topic, choices });
        self
    }

    /// Marks a file that is sound but holds something else, which a folder of results may well contain.
    pub(crate) fn other_content(mut self) -> Self {
        self.0.is_other_content = true;
        self
    }

    pub(crate) fn is_other_content(&self) -> bool {
        self.0.is_other_content
    }

    /// Marks a refusal that reading in smaller parts may get past.
    pub(crate) fn too_large_at_once(mut self) -> Self {
        self.0.is_too_large_at_once = true;
        self
    }

    pub(crate) fn is_too_large_at_once(&self) -> bool {
        self.0.is_too_large_at_once
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { file, place, cause, remedy, .. } = &*self.0;
        let location: Vec<&str> = [file, place].into_iter().filter_map(Option::as_deref).collect();
        if !location.is_empty() {
            write!(f, "{}: ", location.join(", "))?;
        }
        write!(f, "{}.", cause.trim_end_matches('.'))?;
        remedy.iter().try_for_each(|remedy| write!(f, " {remedy}"))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // Readers can only fail with an io::Error, so a limit's own message travels inside one.
        match error.downcast::<Self>() {
            Ok(own) => own,
            Err(error) => Self::new(format!("it cannot be read ({error})"))
                .remedy("Check that the file is whole and readable, or save it again."),
        }
    }
}
