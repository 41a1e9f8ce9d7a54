//! Sources given by URL, served from this computer.

use std::sync::atomic::{AtomicUsize, Ordering};

use claimbench_mocks::{Response, Server};
use serde_json::json;

use crate::discovery::{api_claim, schema_review};
use crate::support::{HEADER, Outcome, Place, gzip, row};

/// Gives these replies in turn, and the last from then on.
fn in_turn(replies: Vec<(u16, Vec<u8>)>) -> Server {
    let turn = AtomicUsize::new(0);
    Server::start(move |_| {
        let (status, body) = replies[turn.fetch_add(1, Ordering::SeqCst).min(replies.len() - 1)].clone();
        Response::new(status, body).with("Retry-After", "0")
    })
}

fn page(claim: &str, token: &str) -> (u16, Vec<u8>) {
    (200, json!({"claims": [api_claim(claim)], "nextPageToken": token}).to_string().into())
}

#[test]
fn the_api_is_paged_through_passing_faults_and_its_key_is_never_written() {
    let busy = |status| (status, b"busy".to_vec());
    let mock = in_turn(vec![
        page("Gloamford has sold its ferry", "a b+"),
        busy(429),
        busy(503),
        page("Gloamford has bought a tram", ""),
    ]);
    let place = Place::new();
    let mut command = place.build_command(&format!("{}/v1alpha1/claims:search?query=Gloamford", mock.url));
    let built = Outcome::of(command.env("GOOGLE_FACTCHECK_API_KEY", "s3cret")).succeeds();
    assert_eq!(place.claims("out").len(), 2);
    let requests = mock.requests();
    assert_eq!(requests.len(), 4);
    assert_eq!(
        (requests[3].path.clone(), requests[3].header("X-Goog-Api-Key").to_owned()),
        ("/v1alpha1/claims:search?query=Gloamford&pageSize=100&pageToken=a+b%2B".into(), "s3cret".into())
    );
    let written = place.tree("").into_values().chain([built.out.into(), built.err.into()]);
    assert!(written.into_iter().all(|bytes| !String::from_utf8_lossy(&bytes).contains("s3cret")));
}

#[test]
fn a_refusal_and_an_outage_each_end_with_their_own_advice() {
    let place = Place::new();
    let refusing = in_turn(vec![(403, br#"{"error": {"message": "The key s3cret is not valid"}}"#.to_vec())]);
    let refused = place.build(&format!("{}/claims:search?query=a&key=s3cret", refusing.url));
    assert!(!refused.ends(2, &["403", "is not valid", "GOOGLE_FACTCHECK_API_KEY"]).err.contains("s3cret"));
    assert_eq!(refusing.requests().len(), 1);
    let failing = in_turn(vec![page("Gloamford has sold its ferry", "next"), (500, Vec::new())]);
    place.build(&format!("{}/claims:search?query=a", failing.url)).ends(1, &["page 2", "500", "--offline"]);
    let endless = in_turn(vec![page("Gloamford has sold its ferry", "again")]);
    place.build(&format!("{}/claims:search?query=a", endless.url)).ends(2, &["never end"]);
    assert!(!place.path("out").exists());
}

#[test]
fn what_a_feed_once_held_stays_and_builds_offline() {
    let feed = |claim: &str| {
        let mut review = schema_review(claim);
        review["url"] = format!("https://checks.example/{}", claim.len()).into();
        (200, gzip(json!({"dataFeedElement": [{"item": [review]}]}).to_string().as_bytes()))
    };
    let feeds = in_turn(vec![feed("Gloamford has sold its ferry"), feed("Gloamford has bought a tram")]);
    let list = in_turn(vec![(200, b"checks.example\n".to_vec())]);
    let place = Place::new();
    let build =
        format!("build veritas --reviews {}/feed.json.gz --publishers {}/list --out out --json", feeds.url, list.url);
    place.run(&format!("{build} --offline")).ends(2, &["without --offline"]);
    let found = |flags| place.run(&format!("{build} {flags}")).succeeds().stage("discovery")["in"].clone();
    assert_eq!([found(""), found(""), found("")], [1, 2, 2]);
    let before = place.tree("out");
    assert_eq!(found("--offline"), 2);
    assert_eq!((place.tree("out"), feeds.requests().len(), list.requests().len()), (before, 3, 3));
}

#[test]
fn a_corrected_review_supersedes_its_earlier_version() {
    let table = |rows: &[(usize, &str)]| {
        let rows = rows.iter().map(|&(number, rating)| row(number, rating, "2024-01-02", "checks.example"));
        (200, (HEADER.to_owned() + &String::from_iter(rows)).into_bytes())
    };
    let mock = in_turn(vec![
        table(&[(1, "False"), (2, "False")]),
        table(&[(1, "True")]),
        table(&[(3, "False")]),
        table(&[(1, "False")]),
    ]);
    let place = Place::new();
    for (ratings, superseded) in
        [("False False", None), ("True False", Some(1)), ("True False False", Some(1)), ("False False False", Some(1))]
    {
        let discovery = place.build(&format!("{}/reviews.csv", mock.url)).succeeds().stage("discovery");
        let claims = place.claims("out");
        assert_eq!(Vec::from_iter(claims.iter().map(|claim| claim["rating"].as_str().unwrap())).join(" "), ratings);
        assert_eq!(discovery["dropped"]["superseded"].as_u64(), superseded);
    }
}
