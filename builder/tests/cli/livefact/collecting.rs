//! `claimbench collect`, and building from what it keeps.

use std::sync::atomic::{AtomicUsize, Ordering};

use claimbench_mocks::Response;

use super::*;

const TIME: &str = "Mon, 10 Nov 2025 12:00:00 GMT";

fn feed_of(positions: &[usize]) -> String {
    rss(&String::from_iter(
        positions.iter().map(|&at| item(TITLES[at], &format!("https://{}.example/1", OUTLETS[at]), TIME)),
    ))
}

#[test]
fn collecting_adds_what_is_new_and_keeps_what_the_feed_forgot() {
    let edited = rss(&item("Gloamford harbour bridge opens and then collapses", "https://courier.example/1", TIME));
    let (days, day) = ([feed_of(&[0, 1, 2]), feed_of(&[0, 1, 2]), feed_of(&[2, 3, 4]), edited], AtomicUsize::new(0));
    let server = Server::start(move |_| Response::new(200, days[day.fetch_add(1, Ordering::SeqCst)].clone()));
    let (place, feed) = (Place::new(), format!("{}/feed?key=secret", server.url));
    until_evidence(&place, &format!("{feed} --offline")).ends(2, &["holds nothing from there"]);
    for new in [3, 0, 2, 1] {
        let collected = place.run(&format!("collect --json --news {feed}")).succeeds();
        assert!(collected.json()["sources"][0]["new"] == new && !collected.out.contains("secret"), "{}", collected.out);
    }
    assert_eq!(until_evidence(&place, &format!("{feed} --offline")).succeeds().stage("headlines")["kept"], 6);
    // The edited title was seen only today.
    assert_eq!(list(&events(&place)[0]["evidence"]).len(), 5);
    assert_eq!(server.requests().len(), 4);
    // The demo leaves this news out, and `explain` then shows its quarters.
    place.run("demo --work work --out out").succeeds();
    assert!(place.run("explain --dropped unknown_rating").succeeds().out.contains("Three Teapots"));
}

#[test]
fn one_feeds_fault_costs_the_others_nothing() {
    let server = Server::start(|request| match request.path.as_str() {
        "/busy" => Response::new(503, "").with("Retry-After", "3600"),
        "/gone" => Response::new(404, ""),
        _ => Response::new(200, feed_of(&[0, 1, 2])),
    });
    let (place, url) = (Place::new(), &server.url);
    place.write("saved.xml", feed_of(&[3, 4]));
    place.run(&format!("collect --news {url}/busy {url}/feed")).ends(1, &["1 source not collected", "/busy", "503"]);
    place.run(&format!("collect --news {url}/gone lost.xml saved.xml")).ends(2, &["/gone", "404", "lost.xml"]);
    std::fs::remove_file(place.path("saved.xml")).unwrap();
    place.write("claimbench.toml", "[livefact]\nnews = []\n");
    assert_eq!(place.run("build livefact --offline --until evidence --json").succeeds().stage("evidence")["kept"], 1);
}

#[test]
fn headlines_and_searches_that_were_kept_in_format_1_still_build() {
    let place = Place::new();
    place.write("work/store.sqlite", include_bytes!("../../fixtures/news-1/store.sqlite"));
    place.write("claimbench.toml", include_bytes!("../../fixtures/news-1/claimbench.toml"));
    place.run("build livefact --offline --until evidence").succeeds();
    let event = &events(&place)[0];
    assert_eq!(
        (window_of(event, TITLES[4]), window_of(event, "Gloamford harbour bridge will open soon")),
        ("during", "before")
    );
}
