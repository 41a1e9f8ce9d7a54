//! Real headlines. These tests need `CLAIMBENCH_DATA`, since the data may not be redistributed.

use std::path::PathBuf;

use super::*;
use crate::support::data;

fn run(place: &Place, flags: &str, paths: impl IntoIterator<Item = PathBuf>) -> Outcome {
    Outcome::of(place.command(&format!("build livefact --json {flags} --news")).args(paths)).succeeds()
}

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn real_feeds_and_googles_archives_are_read_whole() {
    let (place, news) = (Place::new(), data().join("news"));
    let stage = run(&place, "--until headlines", [news.join("google-top-stories")]).stage("headlines");
    // That archive cuts its descriptions short, twice within the name of a related story's outlet.
    assert!(stage["kept"].as_u64().unwrap() > 1504 && stage["dropped"] == json!({"no_publisher": 2}), "{stage}");
    for feed in std::fs::read_dir(news.join("feeds")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&feed).unwrap();
        let stage = run(&place, "--until headlines", [feed.clone()]).stage("headlines");
        let items = text.matches("<item>").count() + text.matches("<entry>").count();
        assert!(stage["kept"].as_u64().unwrap() >= items as u64 && stage["dropped"] == json!({}), "{feed:?}: {stage}");
    }
    run(&place, "--until headlines", [news.join("feeds")]);
    let outlet = "News of the United States - NOTUS";
    let found = place.run("explain Two·Utah·National·Monuments·by·More --json").succeeds().json();
    assert!(list(&found["records"]).iter().any(|it| it["record"]["outlet"]["name"] == outlet));
}

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn real_days_give_events_that_later_days_do_not_change() {
    let (place, news) = (Place::new(), data().join("news"));
    let events_by = |last: u32| {
        run(
            &place,
            "--until evidence",
            (25..=last).map(|day| news.join(format!("world-headlines/2025-10-{day}.jsonl"))),
        );
        Vec::from_iter(events(&place).into_iter().filter(|event| event["day"].as_str() <= Some("2025-10-26")))
    };
    let early = events_by(30);
    assert!(early.len() >= 5 && early == events_by(31), "{}", early.len());
}

#[test]
#[ignore = "needs CLAIMBENCH_DATA"]
fn a_real_coup_is_one_event_after_its_election() {
    let (place, news) = (Place::new(), data().join("news"));
    // Words are weighed over the three weeks before a day.
    run(&place, "--until evidence", (5..=30).map(|day| news.join(format!("world-headlines/2025-11-{day:02}.jsonl"))));
    let events = events(&place);
    let about = events.iter().filter(|event| event["title"].as_str().unwrap().contains("Guinea-Bissau"));
    assert_eq!(Vec::from_iter(about.map(|event| event["day"].clone())), ["2025-11-23", "2025-11-27"]);
}
