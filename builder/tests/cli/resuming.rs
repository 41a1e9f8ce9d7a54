//! The same inputs give the same bytes, however a build is interrupted.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{HEADER, Place, row};

pub fn twenty_quarters() -> Place {
    let place = Place::new();
    let rows = (0..1500).map(|number| {
        let date = format!("{}-{:02}-15", 2020 + number % 5, 1 + number % 12);
        row(number, ["True", "False", "False", "Mixed", "Zorp", "True", "False"][number % 7], &date, "desk.example")
    });
    place.write("reviews.csv", HEADER.to_owned() + &String::from_iter(rows));
    place
}

#[test]
fn a_build_killed_at_any_point_resumes_to_the_same_bytes() {
    let (reference, started) = (twenty_quarters(), Instant::now());
    let report = reference.build("reviews.csv").succeeds().out;
    let (duration, expected) = (started.elapsed(), reference.tree("out"));
    assert_eq!(reference.build("reviews.csv").succeeds().out, report);
    assert!(reference.tree("out") == expected);
    // The time only spreads the kills over the stages. The last three wait until releases are being written.
    for step in 0..8 {
        let place = twenty_quarters();
        let mut build = place.build_command("reviews.csv").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let written = || place.path("out").read_dir().map_or(0, Iterator::count);
        if step < 5 {
            std::thread::sleep(duration * (2 * step + 1) / 10);
        }
        while step >= 5 && written() <= (step as usize - 5) * 8 && build.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        build.kill().unwrap();
        build.wait().unwrap();
        if place.path("out").exists() {
            let left = place.tree("out");
            for path in left.keys().filter(|path| !path.to_str().unwrap().starts_with('.')) {
                let release = path.iter().next().unwrap();
                let mut needed =
                    expected.iter().filter(|(other, _)| release == "index.json" || other.starts_with(release));
                assert!(needed.all(|(other, bytes)| left.get(other) == Some(bytes)), "{path:?} is in half a release");
            }
        }
        assert_eq!(place.build("reviews.csv").succeeds().out, report);
        assert!(place.tree("out") == expected, "after the kill at step {step}");
    }
}

#[test]
fn a_damaged_foreign_or_newer_store_is_named_and_left_alone() {
    let place = twenty_quarters();
    place.build("reviews.csv --until discovery").succeeds();
    for (change, said) in
        [("PRAGMA user_version = 99", "Update claimbench"), ("PRAGMA application_id = 7", "not a claimbench store")]
    {
        rusqlite::Connection::open(place.path("work/store.sqlite")).unwrap().execute_batch(change).unwrap();
        let before = place.tree("work");
        place.build("reviews.csv").ends(2, &["store.sqlite", said]);
        assert!(place.tree("work") == before);
    }
    place.write("work/store.sqlite", "not a database, but long enough to be taken for one".repeat(20));
    place.build("reviews.csv").ends(2, &["store.sqlite", "damaged"]);
}

#[test]
fn damage_inside_a_store_is_named_and_reaches_no_release() {
    let place = twenty_quarters();
    place.build("reviews.csv --until verdicts").succeeds();
    let sound = std::fs::read(place.path("work/store.sqlite")).unwrap();
    let (half, mut relabelled) = (sound.len() / 2, sound.clone());
    for at in (0..sound.len()).filter(|&at| sound[at..].starts_with(b"\"integrity\":1.0")) {
        relabelled[at + 12] = b'0';
    }
    for damaged in [sound[..half].to_vec(), [&sound[..half], &vec![0; half]].concat(), relabelled] {
        place.write("work/store.sqlite", damaged);
        place.build("reviews.csv").ends(2, &["store.sqlite: the work store is damaged", "move it away"]);
        assert!(!place.path("out").exists());
    }
}
