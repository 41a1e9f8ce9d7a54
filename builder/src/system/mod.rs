//! What every layer needs of the computer: files, the console, interrupts and threads.

pub mod console;
pub mod files;
pub mod interrupt;
pub mod output;
pub mod parallel;
pub mod progress;
pub mod runtime;
pub mod settings;
pub mod staging;

use std::fmt;

use claimbench_core::base::phrases::some_of;

/// An error that is not the input's fault: a check failed, or work is left for another try. The exit status is 1.
#[derive(Debug)]
pub struct Unfinished(pub String);

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unfinished {}

/// An error that one of some values of a flag would get past.
#[derive(Debug, serde::Serialize)]
pub struct Asked {
    pub message: String,
    pub flag: &'static str,
    /// The run that it is about, among several.
    pub run: Option<String>,
    pub choices: Vec<String>,
}

impl fmt::Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = self.run.as_ref().map(|run| format!(" {run}=…")).unwrap_or_default();
        write!(f, "{} Add {}{scope} with one of {}.", self.message, self.flag, some_of(&self.choices, 20))
    }
}

impl std::error::Error for Asked {}
