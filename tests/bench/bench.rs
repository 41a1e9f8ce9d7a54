//! The programs under measurement, and a scratch folder for their inputs.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::process::measure;

pub struct Bench {
    scratch: TempDir,
}

pub fn setting(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set. Run this with ./dev bench.")).into()
}

/// A script of the independent scorer.
pub fn reference(name: &str) -> String {
    format!("{}/../python/reference/{name}", env!("CARGO_MANIFEST_DIR"))
}

impl Bench {
    pub fn new() -> Self {
        Self { scratch: TempDir::new().unwrap() }
    }

    /// In the scratch folder, which is removed at the end.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The release binary, in the scratch folder.
    pub fn claimbench(&self, arguments: &[&str]) -> Command {
        self.command(setting("CLAIMBENCH_BIN"), arguments)
    }

    /// Python, in the scratch folder.
    pub fn python(&self, arguments: &[&str]) -> Command {
        self.command("python3".into(), arguments)
    }

    /// One of the baseline's scripts.
    pub fn script(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = self.python(&[]);
        command.arg(reference(name)).args(arguments);
        command
    }

    fn command(&self, program: PathBuf, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.scratch.path());
        command
    }

    pub fn sample(&self, kind: &str, claims: usize) -> Sample {
        let (release, mut runs) = self.with_runs(kind, claims, 1);
        Sample { release, run: runs.remove(0) }
    }

    /// A release and its runs, made on first use.
    pub fn with_runs(&self, kind: &str, claims: usize, runs: usize) -> (String, Vec<String>) {
        let folder = format!("{kind}-{claims}-{runs}");
        if !self.path(&folder).exists() {
            measure(
                &self.script(
                    "samples.py",
                    &[kind, &folder, "--claims", &claims.to_string(), "--runs", &runs.to_string()],
                ),
            );
        }
        (format!("{folder}/release"), (1..=runs).map(|run| format!("{folder}/run_{run}.csv")).collect())
    }
}

/// A release in an official layout and a run on it, as paths from the scratch folder.
pub struct Sample {
    pub release: String,
    pub run: String,
}
