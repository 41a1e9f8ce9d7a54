//! Keeps the layers of docs/architecture.md: it reads the crates' source, and fails on an import that points up.

// Clippy allows it only inside test functions, not in the helpers that they share.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

/// A folder of source, and its modules from the lowest. Those in one string may not import each other.
const LAYERS: [(&str, &[&str]); 6] = [
    ("core/src", &["base", "input", "model stats", "protocols", "formats", "scoring", "analysis", "render"]),
    (
        "core/src/protocols",
        &["metric official vocabulary", "classes confidence evidence prompt reply", "labels livefact veritas"],
    ),
    ("core/src/analysis", &["annotation audit leaderboard"]),
    (
        "builder/src",
        &[
            "system",
            "net",
            "store",
            "services",
            "sources",
            "pipeline",
            "livefact veritas",
            "evaluation",
            "commands",
            "fuzz",
        ],
    ),
    ("builder/src/services", &["media", "models pages"]),
    (
        "builder/src/veritas",
        &[
            "demo lexicon wording records rules span",
            "settings",
            "shared",
            "from_ratings with_models",
            "annotation check fuzzing",
        ],
    ),
];

/// Where the items at core's root are defined.
const REEXPORTS: [(&str, &str); 6] = [
    ("base", "Error Question Result Topic"),
    ("input", "Input"),
    ("model", "Contents Coverage ListedClaim Release Run"),
    ("stats", "Estimate"),
    ("formats", "ReadOptions Scale read_predictions"),
    ("scoring", "Comparison Missing Report RunResult ScoreOptions score"),
];

/// Each Rust file's path from the workspace's root, and its text without comments.
fn sources(folder: &str) -> Vec<(String, String)> {
    let (root, mut files) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Vec::new());
    for entry in fs::read_dir(root.join(folder)).unwrap() {
        let path = format!("{folder}/{}", entry.unwrap().file_name().to_str().unwrap());
        if root.join(&path).is_dir() {
            files.extend(sources(&path));
        } else if path.ends_with(".rs") {
            let text = fs::read_to_string(root.join(&path)).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push((path, code.collect::<Vec<_>>().join("\n")));
        }
    }
    files
}

/// Takes a path such as `a::{b, c::D}` off the start of `text`, and gives `a/b` and `a/c/D` below `parent`.
fn paths(parent: &str, text: &mut &str) -> Vec<String> {
    *text = text.trim_start();
    if let Some(rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        *text = rest;
        loop {
            all.extend(paths(parent, text));
            let end = text.find([',', '}']).unwrap();
            let is_last = text[end..].starts_with('}');
            *text = &text[end + 1..];
            if is_last {
                return all;
            }
        }
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let path = match name {
        "crate" => parent.split_inclusive("src").next().unwrap().to_owned(),
        "super" => parent.rsplit_once('/').unwrap().0.to_owned(),
        _ => format!("{parent}/{name}"),
    };
    *text = rest.strip_prefix("::").unwrap_or(rest);
    if rest.starts_with("::") { paths(&path, text) } else { vec![path] }
}

/// What a file names through `crate::` and `super::`, as paths like its own.
fn imports(file: &str, code: &str) -> Vec<String> {
    let module = file.trim_end_matches(".rs").trim_end_matches("/mod");
    let tests = code.find("mod tests {").unwrap_or(code.len());
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let found = starts.filter(|&(at, _)| !code[..at].ends_with("::")).flat_map(|(at, _)| {
        paths(&if at > tests { format!("{module}/tests") } else { module.to_owned() }, &mut &code[at..])
    });
    let defined = |path: String| {
        let name = path.strip_prefix("core/src/").and_then(|rest| rest.split('/').next());
        let home = REEXPORTS.iter().find(|(_, names)| names.split(' ').any(|own| Some(own) == name));
        home.map_or(path, |(home, _)| format!("core/src/{home}"))
    };
    found.map(defined).collect()
}

fn faults(file: &str, code: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for (folder, layers) in LAYERS {
        let place = |path: &str| {
            let module = path.strip_prefix(folder)?.strip_prefix('/')?.split(['/', '.']).next()?.to_owned();
            Some((layers.iter().position(|layer| layer.split(' ').any(|own| own == module)), module))
        };
        match place(file) {
            Some((Some(layer), module)) => {
                let points_up = |(other, name): (Option<usize>, String)| other >= Some(layer) && name != module;
                let wrong = imports(file, code).into_iter().filter(|path| place(path).is_some_and(points_up));
                faults.extend(wrong.map(|path| format!("{file} imports {path}")));
            }
            Some((None, module)) if !["lib", "main", "mod"].contains(&module.as_str()) => {
                faults.push(format!("{file} is in no layer"));
            }
            _ => {}
        }
    }
    faults
}

#[test]
fn no_import_points_up() {
    let files = [sources("core/src"), sources("builder/src")].concat();
    assert!(files.len() > 200, "the source was not found");
    let faults = Vec::from_iter(files.iter().flat_map(|(file, code)| faults(file, code)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_that_points_up_is_found_however_it_is_written() {
    for (file, code) in [
        ("core/src/model/run.rs", "use crate::scoring::Report;"),
        ("core/src/model/run.rs", "use crate::{\n    base::{dates, lists},\n    render::Format,\n};"),
        ("core/src/model/run.rs", "use crate::{Error, Report};"),
        ("core/src/model/mod.rs", "fn f() { super::formats::open() }"),
        ("builder/src/livefact/shift/mod.rs", "use super::super::veritas as other;"),
        ("builder/src/new.rs", ""),
    ] {
        assert_eq!(faults(file, code).len(), 1, "{code}");
    }
    assert_eq!(
        faults("core/src/scoring/mod.rs", "use crate::{Release, model::Run};\nmod tests { use super::*; }"),
        [""; 0]
    );
}

/// A comparison with one protocol treats any new one like the rest, without the compiler saying so.
#[test]
fn nothing_compares_with_a_protocol() {
    for (file, code) in ["core/src", "builder/src", "web/src"].map(sources).concat() {
        let comparisons = ["== Protocol::", "!= Protocol::", "protocol() == \""];
        assert!(!comparisons.iter().any(|it| code.contains(it)), "{file}: ask its Definition, or match every protocol");
    }
}
