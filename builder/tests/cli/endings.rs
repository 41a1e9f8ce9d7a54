//! A full disk, a closed pipe, Ctrl-C and a second build: each ends with a clear message, and nothing is lost.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use claimbench_mocks::{Response, Server};

use crate::resuming::twenty_quarters;
use crate::support::{Outcome, Place};

/// Holds up a server's reply, so that a test acts at a known point of a command.
pub struct Hold {
    reached: Receiver<()>,
    release: Sender<()>,
}

impl Hold {
    /// The server calls the function. It waits only until the hold is released.
    pub fn new() -> (Self, impl Fn() + Send + Sync + 'static) {
        let ((has_reached, reached), (release, released)) = (channel(), channel());
        let released = Arc::new(Mutex::new(released));
        let wait = move || {
            let _ = has_reached.send(());
            let _ = released.lock().unwrap().recv();
        };
        (Self { reached, release }, wait)
    }

    pub fn reached(&self) {
        self.reached.recv_timeout(Duration::from_secs(300)).unwrap();
    }

    pub fn release(self) {
        drop(self.release);
    }
}

pub struct Running(Child, BufReader<ChildStderr>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let messages = BufReader::new(child.stderr.take().unwrap());
        Self(child, messages)
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    /// Gives the first line on standard error that has these words.
    pub fn says(&mut self, words: &str) -> String {
        self.1.by_ref().lines().map(Result::unwrap).find(|line| line.contains(words)).expect(words)
    }

    pub fn end(mut self) -> Outcome {
        let (output, mut err) = (self.0.wait_with_output().unwrap(), String::new());
        self.1.read_to_string(&mut err).unwrap();
        Outcome { status: output.status.code(), out: String::from_utf8(output.stdout).unwrap(), err }
    }
}

/// A limit on the size of files fails a write as a full disk does, and needs no rights.
pub fn with_room_for(kibibytes: usize, command: &Command) -> Command {
    let mut limited = Command::new("bash");
    limited.args(["-c", &format!("trap '' XFSZ; ulimit -f {kibibytes}; exec \"$@\""), "bash"]);
    limited.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    limited
}

#[test]
fn a_build_that_fills_the_disk_says_so_and_resumes_to_the_same_bytes() {
    let (reference, place) = (twenty_quarters(), twenty_quarters());
    let report = reference.build("reviews.csv").succeeds().out;
    for room in [0, 20, 200, 600] {
        Outcome::of(&mut with_room_for(room, &place.build_command("reviews.csv")))
            .ends(1, &["store.sqlite: it cannot be written", "Free some space"]);
        assert!(!place.path("out").exists());
    }
    assert_eq!(place.build("reviews.csv").succeeds().out, report);
    assert!(place.tree("out") == reference.tree("out"));
}

#[test]
fn a_full_disk_leaves_releases_and_output_files_as_they_were() {
    let place = twenty_quarters();
    place.build("reviews.csv").succeeds();
    place.write("copy/claims.jsonl", "an earlier export");
    let before = (place.tree("out"), place.tree("copy"));
    for command in ["demo --out out", "export out --as jsonl --out copy/claims.jsonl"] {
        Outcome::of(&mut with_room_for(4, &place.command(command))).ends(1, &["cannot be written", "Free some space"]);
        assert!((place.tree("out"), place.tree("copy")) == before, "{command}");
    }
    let redirected = std::fs::File::create(place.path("claims.jsonl")).unwrap();
    Outcome::of(with_room_for(4, &place.command("export out --as jsonl")).stdout(redirected))
        .ends(1, &["standard output: it cannot be written", "Free some space"]);
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_stops_the_printing_and_never_the_work() {
    let (reference, place) = (twenty_quarters(), twenty_quarters());
    reference.build("reviews.csv").succeeds();
    Outcome::of(place.build_command("reviews.csv").stdout(closed_pipe()).stderr(closed_pipe())).succeeds();
    assert!(place.tree("out") == reference.tree("out"));
    let id = &place.claims("out/veritas-2020-Q1")[0]["id"];
    place.write("run.csv", format!("id,prediction\n{id},Intact\n"));
    for command in [
        "build veritas --publishers sites.txt --out out --reviews reviews.csv",
        "demo --out demo",
        "explain --dropped",
        "export out --as jsonl",
        "prompts out/veritas-2020-Q1 --as jsonl",
        "score out/veritas-2020-Q1 run.csv",
        "audit out/veritas-2020-Q1",
        "verify out",
    ] {
        let status = place.run(command).status;
        let closed = Outcome::of(place.command(command).stdout(closed_pipe()));
        assert_eq!((closed.status, closed.err.matches("output was closed").count()), (status, 1), "{command}");
    }
}

/// The place's reviews, from a server that holds them back.
fn held_feed(place: &Place) -> (Server, Hold) {
    let (reviews, (hold, wait)) = (place.read("reviews.csv"), Hold::new());
    let server = Server::start(move |_| {
        wait();
        Response::new(200, reviews.clone())
    });
    (server, hold)
}

#[test]
fn an_interrupted_build_says_so_and_leaves_the_last_one_to_explain() {
    for signal in ["INT", "TERM"] {
        let place = twenty_quarters();
        place.build("reviews.csv --until claims").succeeds();
        let (explained, (feed, hold)) = (place.run("explain https://desk.example/7").succeeds().out, held_feed(&place));
        let sources = format!("reviews.csv {}/reviews.csv", feed.url);
        let build = Running::start(&mut place.build_command(&sources));
        hold.reached();
        build.signal(signal);
        build.end().ends(1, &["interrupted", "the same command goes on"]);
        assert_eq!(place.run("explain https://desk.example/7").succeeds().out, explained);
        hold.release();
        assert_eq!(place.build(&sources).succeeds().stage("duplicates")["out"], 1500);
    }
}

#[test]
fn a_second_build_on_a_store_is_turned_away_and_the_first_ends_as_if_alone() {
    let (reference, place) = (twenty_quarters(), twenty_quarters());
    let (feed, hold) = held_feed(&place);
    let source = format!("{}/reviews.csv", feed.url);
    let first = Running::start(&mut place.build_command(&source));
    hold.reached();
    place.build("reviews.csv").ends(1, &["work: another claimbench is writing there", "Wait for it to end"]);
    hold.release();
    assert_eq!(first.end().succeeds().out, reference.build(&source).succeeds().out);
    assert!(place.tree("out") == reference.tree("out"));
}
