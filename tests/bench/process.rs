//! What a whole process costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::NamedTempFile;

pub struct Cost {
    /// By the wall clock, from start to exit.
    pub seconds: f64,
    /// The peak resident set, in millions of bytes.
    pub megabytes: f64,
    pub stdout: String,
}

/// Runs a command, which must succeed.
pub fn measure(command: &Command) -> Cost {
    measure_ending(command, &[0])
}

/// Runs a command with its arguments, folder and variables. It must end with one of these statuses.
pub fn measure_ending(command: &Command, statuses: &[i32]) -> Cost {
    // The standard library cannot tell a child's peak memory, and GNU time can.
    let report = NamedTempFile::new().unwrap();
    let mut timed = Command::new("time");
    timed.args(["--quiet", "--format", "%M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args()).stdin(Stdio::null());
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => timed.env(name, value),
            None => timed.env_remove(name),
        };
    }
    let start = Instant::now();
    let output = timed.output().expect("GNU time is needed");
    let seconds = start.elapsed().as_secs_f64();
    let is_expected = output.status.code().is_some_and(|status| statuses.contains(&status));
    assert!(is_expected, "{command:?} ended with {}:\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    let kibibytes: f64 = std::fs::read_to_string(report.path()).unwrap().trim().parse().unwrap();
    Cost { seconds, megabytes: kibibytes * 1024.0 / 1e6, stdout: String::from_utf8(output.stdout).unwrap() }
}

/// Of several runs, the one that took the median time.
pub fn typical(runs: impl IntoIterator<Item = Cost>) -> Cost {
    median_by(runs, |cost| cost.seconds)
}

pub fn median_by<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> T {
    let mut items = Vec::from_iter(items);
    items.sort_by(|one, other| key(one).total_cmp(&key(other)));
    items.swap_remove(items.len() / 2)
}
