//! Bombs and large files, with less memory than it would take to hold them.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Cursor, Seek, SeekFrom, Write};
use std::process::{Command, Stdio};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::support::{HEADER, Outcome, Place, gzip, row};

const GOLD: &str = "id,claim,label\nc1,Examplia has a coast,Real\nc2,Examplia has two moons,Fake\n";
const ANSWERS: &str = "id,prediction\nc1,Real\nc2,Real\n";

fn place() -> Place {
    let place = Place::new();
    place.write("gold.csv", GOLD);
    place.write("answers.csv", ANSWERS);
    place
}

/// With at most this much for its data.
fn capped(place: &Place, megabytes: u32, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    let script = format!("ulimit -d {} && exec \"$0\" {arguments}", megabytes * 1000);
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_claimbench")]).current_dir(place.path(""));
    shell
}

fn run(place: &Place, megabytes: u32, arguments: &str) -> Outcome {
    Outcome::of(&mut capped(place, megabytes, arguments))
}

/// A gzip of `start`, and then of `piece` over and over.
fn bomb(start: &str, piece: &str, megabytes: usize) -> Vec<u8> {
    [gzip(start.as_bytes()), gzip(piece.repeat(1_000_000_usize.div_ceil(piece.len())).as_bytes()).repeat(megabytes)]
        .concat()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_scored(outcome: Outcome) {
    assert_eq!(outcome.succeeds().json()["runs"][0]["metrics"]["accuracy"]["value"], 0.5);
}

#[test]
fn a_file_of_more_than_2_gb_is_refused_before_it_is_parsed() {
    let place = place();
    place.write("bomb.csv.gz", bomb(ANSWERS, "c1,Real\n", 2001));
    place.write("sparse.csv", ANSWERS);
    File::options().write(true).open(place.path("sparse.csv")).unwrap().set_len(2_000_000_001).unwrap();
    for arguments in ["score gold.csv bomb.csv.gz", "score gold.csv sparse.csv", "score sparse.csv answers.csv"] {
        run(&place, 50, arguments).ends(2, &["2 GB", "limit"]);
    }
}

#[test]
fn a_record_without_end_is_refused() {
    let place = place();
    let line = "{\"id\": \"c1\", \"prediction\": \"Real\"}\n";
    for (start, piece, said) in [
        ("id,prediction\nc1,Real\nc2,\"", "a\n", "line 3: a record runs on for more than 100 MB"),
        ("id,prediction\nc1,Real\nc2", ",", "line 3: a row has more than 16,384 cells"),
        (&format!("{line}{line}{{\"id\": \""), "a", "line 3: a record runs on for more than 100 MB"),
        ("{\"c1\": \"", "a", "100 MB"),
        ("[", " ", "100 MB"),
        ("[", "[", "100 MB"),
    ] {
        place.write("bomb.gz", bomb(start, piece, 400));
        run(&place, 300, "score gold.csv bomb.gz").ends(2, &["bomb.gz", said]);
    }
}

#[test]
fn json_that_is_small_until_it_is_parsed_is_refused() {
    let place = place();
    place.write("bomb.gz", [bomb("[{\"id\": \"c1\", \"x\": [", "{},", 20), gzip(b"0]}]")].concat());
    run(&place, 100, "score gold.csv bomb.gz").ends(2, &["record 1", "3 million values"]);
}

#[test]
fn too_many_packed_rows_are_refused_before_any_is_kept() {
    let place = place();
    place.write("bomb.gz", bomb(ANSWERS, "c1,Real\n", 41));
    run(&place, 50, "score gold.csv bomb.gz").ends(2, &["5 million rows"]);
}

#[test]
fn too_many_claims_are_refused_before_they_are_all_kept() {
    let place = place();
    let claim = "{\"id\":1,\"text\":\"A\",\"integrity\":1},";
    for bytes in [bomb(GOLD, "c1,A,Real\n", 21), bomb("[", claim, 70)] {
        place.write("bomb.gz", bytes);
        run(&place, 600, "score bomb.gz answers.csv").ends(2, &["more than 2,000,000 claims"]);
    }
}

#[test]
fn a_bomb_among_reviews_or_saved_pages_is_named() {
    let place = place();
    let build = "build veritas --publishers sites.txt --out out --reviews bomb.gz";
    for (start, said) in [("[{\"claimReviewed\": \"", "100 MB"), ("<script>", "100 MB"), ("<html>", "20 MB")] {
        place.write("bomb.gz", bomb(start, "a", 3000));
        run(&place, 450, build).ends(2, &["bomb.gz", said]);
    }
    // What comes before it is kept.
    place.write("bomb.gz", bomb(&(HEADER.to_owned() + &row(1, "False", "2024-01-05", "checks.example")), "a", 3000));
    run(&place, 450, build).ends(0, &["read only in part", "100 MB"]);
}

#[test]
fn predictions_larger_than_the_memory_are_streamed_from_a_file_or_a_pipe() {
    let place = place();
    let record =
        |id| format!("{{\"id\": \"{id}\", \"prediction\": \"Real\", \"trace\": \"{}\"}}\n", "a".repeat(50_000));
    place.write("long.jsonl", (record("c1") + &record("c2")).repeat(800));
    assert_scored(run(&place, 60, "score gold.csv long.jsonl --json"));
    let piped = Stdio::from(File::open(place.path("long.jsonl")).unwrap());
    assert_scored(Outcome::of(capped(&place, 60, "score gold.csv - --json").stdin(piped)));
}

/// Leaves a hole for each block of zeros.
struct Sparse(File);

impl Write for Sparse {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if bytes.len() < 1 << 16 {
            return self.0.write(bytes);
        }
        self.0.seek_relative(bytes.len() as i64).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Seek for Sparse {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_zip_of_more_than_4_gb_is_read_in_place() {
    let place = place();
    let mut zip = ZipWriter::new(Sparse(File::create(place.path("release.zip")).unwrap()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let zeros = vec![0; 100_000_000];
    for video in 0..44 {
        zip.start_file(format!("videos/{video}.mp4"), stored).unwrap();
        zip.write_all(&zeros).unwrap();
    }
    zip.start_file("gold.csv", stored).unwrap();
    zip.write_all(GOLD.as_bytes()).unwrap();
    zip.finish().unwrap();
    assert_scored(run(&place, 50, "score release.zip answers.csv --json"));
}

#[test]
fn a_members_path_is_only_its_name() {
    let place = place();
    let outside = place.path("absolute.md");
    let others = ["../../up.md", "..\\..\\back.md", outside.to_str().unwrap()].map(|name| (name, &b"# Notes"[..]));
    place.write("a/b/release.zip", zip(&[&others[..], &[("../gold.csv", GOLD.as_bytes())]].concat()));
    let before = place.tree("");
    place.run("import a/b/release.zip --out a/b/out").succeeds();
    let mut after = place.tree("");
    after.retain(|path, _| !path.starts_with("a/b/out"));
    assert_eq!(before, after);
}

#[test]
fn no_csv_that_is_written_has_a_formula_and_a_template_reads_back() {
    let place = place();
    place.write("gold.csv", "id,claim,label,topic\n=1+1,@SUM(1),+yes,=a\n-x,-2+3,=no,=a\n@y,\"\t=1\",+yes,=a\n");
    place.write("=run.csv", "id,prediction\n=1+1,+yes\n-x,=cmd|' /C calc'!A0\n@y,=no\n");
    let template = place.run("export gold.csv --as template").succeeds().out;
    place.run("score gold.csv =run.csv --by topic --out results.csv --per-claim claims.csv").succeeds();
    for csv in [template.clone(), place.read("results.csv"), place.read("claims.csv")] {
        let cells = csv.split([',', '\n']).map(|cell| cell.trim_start_matches('"').trim_start());
        let formulas = cells.filter(|cell| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err());
        assert_eq!(formulas.collect::<Vec<_>>(), [""; 0], "{csv}");
        assert!(csv.contains("'="), "{csv}");
    }
    place.write("filled.csv", template.replace(",\n", ",+yes\n"));
    assert_eq!(place.run("score gold.csv filled.csv --json").succeeds().json()["runs"][0]["coverage"]["answered"], 3);
}
