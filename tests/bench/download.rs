//! What the site fetches to score on one quarter: the index, and the quarter's manifest and gold.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::process::measure;
use crate::row::Row;

const CLAIMS: u64 = 1000;
const QUARTERS: u64 = 24;
const PUBLISHERS: u64 = 100;
const MOST_BYTES: usize = 50_000;

pub fn of_a_quarter(bench: &Bench) -> Vec<Row> {
    fs::create_dir(bench.path("download")).unwrap();
    let row = |what: &str, releases: &str| {
        let bytes = gzipped_bytes(bench, releases);
        let work = format!("Download to score on 1,000 claims, {what}");
        Row::new(work, format!("{:.1} kB gzipped", bytes as f64 / 1e3), "at most 50 kB", bytes <= MOST_BYTES)
    };
    vec![
        row("built from ratings, in an index of 24 quarters", built_from_ratings(bench)),
        row("with twins, media and every property", imported_with_everything(bench)),
    ]
}

/// Of the last release in the folder.
fn gzipped_bytes(bench: &Bench, releases: &str) -> usize {
    let read = |path: &str| fs::read(bench.path(releases).join(path)).unwrap();
    let index: Value = serde_json::from_slice(&read("index.json")).unwrap();
    let listing = index["releases"].as_array().unwrap().last().unwrap();
    assert_eq!(listing["counts"]["claims"], CLAIMS, "{listing}");
    let revision = [&listing["id"], &listing["revisions"][0]].map(|name| name.as_str().unwrap()).join("/");
    let size = |path: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&read(path)).unwrap();
        encoder.finish().unwrap().len()
    };
    size("index.json") + size(&format!("{revision}/manifest.json")) + size(&format!("{revision}/gold.json"))
}

/// Even and independent draws compress worse than real values.
fn draw(about: impl Hash, bound: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    about.hash(&mut hasher);
    hasher.finish() % bound
}

fn day(claim: u64, quarter: u64) -> String {
    let month = 3 * quarter + draw((claim, "month"), 3);
    format!("{}-{:02}-{:02}", 2019 + month / 12, 1 + month % 12, 1 + draw((claim, "day"), 28))
}

fn site(publisher: u64) -> String {
    format!("desk-{:x}.example", draw(publisher, 1 << 40))
}

fn text(claim: u64) -> String {
    format!("The council of Examplia has planted {claim} trees along the river since the last election")
}

fn built_from_ratings(bench: &Bench) -> &'static str {
    let review = |claim: u64| {
        let rating = ["False", "Mostly false", "Half true", "Mostly true", "True"][draw((claim, "rating"), 5) as usize];
        let site = site(draw((claim, "site"), PUBLISHERS));
        format!("{},{rating},{},https://{site}/{claim}\n", text(claim), day(claim, claim / CLAIMS))
    };
    let reviews = format!("claim,rating,date,url\n{}", String::from_iter((0..QUARTERS * CLAIMS).map(review)));
    fs::write(bench.path("download/reviews.csv"), reviews).unwrap();
    fs::write(bench.path("download/sites.txt"), Vec::from_iter((0..PUBLISHERS).map(site)).join("\n")).unwrap();
    let mut build = bench.claimbench(&["build", "veritas", "--all", "--reviews", "download/reviews.csv"]);
    measure(build.args(["--publishers", "download/sites.txt", "--work", "download/work", "--out", "download/built"]));
    "download/built"
}

/// The most that a quarter's gold holds: ids as long as a build makes them, and scores that are means of four raters.
fn imported_with_everything(bench: &Bench) -> &'static str {
    let id = |claim: u64| format!("c{}", 10_u64.pow(14) + draw((claim, "id"), 9 * 10_u64.pow(14)));
    let claim = |claim: u64| {
        let score = |property: &str| (draw((claim, property), 25) as f64 - 12.0) / 12.0;
        let medium = json!({
            "type": if draw((claim, "type"), 2) == 0 { "image" } else { "video" },
            "id": draw((claim, "medium"), 10_u64.pow(12)),
            "authenticity": score("authenticity"), "contextualization": score("contextualization"),
        });
        let language = ["en", "es", "pt", "ar", "hi", "fr", "de", "id"][draw((claim, "language"), 8) as usize];
        json!({
            "id": id(claim), "variant_id": id(claim ^ 1), "is_rectified": claim % 2 == 1, "text": text(claim),
            "date": day(claim, 0), "language": language, "publisher": site(draw((claim, "site"), PUBLISHERS)),
            "integrity": score("integrity"), "veracity": score("veracity"), "context_coverage": score("context"),
            "media": [medium],
        })
    };
    let claims = json!({"claims": Value::from_iter((0..CLAIMS).map(claim))});
    fs::write(bench.path("download/claims.json"), claims.to_string()).unwrap();
    measure(&bench.claimbench(&["import", "download/claims.json", "--out", "download/imported"]));
    "download/imported"
}
