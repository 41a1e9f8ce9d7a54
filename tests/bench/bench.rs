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
        command.arg(setting("CLAIMBENCH_PEER").join(name)).args(arguments);
        command
    }

    fn command(&self, program: PathBuf, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.scratch.path());
        command
    }

    /// Made on first use.
    pub fn sample(&self, protocol: &str, claims: usize) -> Sample {
        let folder = format!("{protocol}-{claims}");
        if !self.path(&folder).exists() {
            measure(&self.script("make_sample.py", &[protocol, &folder, "--claims", &claims.to_string()]));
        }
        Sample { release: format!("{folder}/release"), run: format!("{folder}/run_a.csv") }
    }
}

/// A release in an official layout and a run on it, as paths from the scratch folder.
pub struct Sample {
    pub release: String,
    pub run: String,
}
