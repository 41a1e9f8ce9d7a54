//! A scratch folder to run `claimbench` in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const HEADER: &str = "claim,rating,date,url\n";
/// Always with `--reviews` after it: the default source is on the internet.
const BUILD: &str = "build veritas --publishers sites.txt --out out --json --reviews";

pub struct Place(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// A row of a reviews table, with a claim of its own for each number.
pub fn row(number: usize, rating: &str, date: &str, site: &str) -> String {
    format!("The town of Gloamford has built {number} new bridges this year,{rating},{date},https://{site}/{number}\n")
}

impl Place {
    pub fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        place.write("sites.txt", "checks.example\ndesk.example\n");
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are parted by spaces. `·` stands for a space within one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_claimbench"));
        command.args(arguments.split_whitespace().map(|argument| argument.replace('·', " ")));
        command.current_dir(self.0.path()).env_remove("GOOGLE_FACTCHECK_API_KEY");
        command.env_remove("X_BEARER_TOKEN").env_remove("REDDIT_CLIENT_ID");
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn build_command(&self, reviews_and_flags: &str) -> Command {
        self.command(&format!("{BUILD} {reviews_and_flags}"))
    }

    pub fn build(&self, reviews_and_flags: &str) -> Outcome {
        Outcome::of(&mut self.build_command(reviews_and_flags))
    }

    /// The claims of a release, in order of text.
    pub fn claims(&self, release: &str) -> Vec<Value> {
        let lines = self.run(&format!("export {release} --as jsonl")).succeeds().out;
        let mut claims: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        // The first line describes the release.
        claims[0].as_object_mut().unwrap().remove("claimbench");
        claims.sort_by_key(|claim| claim["text"].to_string());
        claims
    }

    /// Every file below a folder, hidden ones too.
    pub fn tree(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(folder: &Path, root: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    walk(&path, root, files);
                } else {
                    files.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap());
                }
            }
        }
        let mut files = BTreeMap::new();
        walk(&self.path(name), &self.path(name), &mut files);
        files
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.ends(0, &[])
    }

    /// With this status, and each of these on standard error.
    #[track_caller]
    pub fn ends(self, status: i32, said: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        for part in said {
            assert!(self.err.contains(part), "{part:?} is not in: {}", self.err);
        }
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }

    /// One stage's counts, after checking that all of them add up and follow on from each other.
    #[track_caller]
    pub fn stage(&self, name: &str) -> Value {
        let json = self.json();
        assert_adds_up(&json["stages"]);
        json["stages"].as_array().unwrap().iter().find(|stage| stage["name"] == name).unwrap().clone()
    }
}

#[track_caller]
pub fn assert_adds_up(stages: &Value) {
    let mut passed_on = None;
    for stage in stages.as_array().unwrap() {
        let count = |key: &str| stage[key].as_u64().unwrap();
        let dropped: u64 = stage["dropped"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum();
        assert_eq!(count("in"), count("kept") + count("pending") + dropped, "{stage}");
        assert_eq!(passed_on.unwrap_or(count("in")), count("in"), "{stage}");
        passed_on = stage["out"].as_u64().or(Some(count("kept")));
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()), &mut packed).unwrap();
    packed
}

/// The public data, which may not be shipped with the tests.
pub fn data() -> PathBuf {
    std::env::var_os("CLAIMBENCH_DATA").expect("CLAIMBENCH_DATA is not set").into()
}
