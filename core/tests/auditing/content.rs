//! Evidence, verdict words, near-duplicates, balance, real names and media.

use claimbench_core::Input;
use claimbench_core::analysis::audit::Severity::{Error, Warning};
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::model::{Contents, Evidence, MediaFile, Shifted, Window};
use claimbench_core::render::Format;
use serde_json::{Value, json};

use crate::support::*;

/// The first claim has this headline, but only in the second of the window's two files.
fn with_headline(window: &str, time: Value) -> Audit {
    let mut rows = events(5, true);
    let first = lines(&format!("{window}_cls"), &rows);
    rows[0]["evidence"] = json!([{"title": "The weir bursts", "published_datetime": time}]);
    audit::of_files(&[first, lines(&format!("{window}_inf"), &rows)], &[]).unwrap()
}

#[test]
fn evidence_after_its_window_is_an_error_by_the_day_in_utc() {
    for (window, last_day) in [("-3", 7), ("0", 10), ("+3", 13)] {
        let at = |day: u32, time: &str| with_headline(window, format!("2025-11-{day:02}T{time}").into());
        assert_eq!(only(&at(last_day + 1, "00:00:00Z"), "late_evidence", Error).claims, ["EV20251110-1-1"]);
        only(&at(last_day, "20:00:00-08:00"), "late_evidence", Error);
        only(&at(last_day, "23:59:59Z"), "late_evidence", Warning);
        assert_clean(&at(last_day - 1, "23:59:59Z"), &["late_evidence", "undated_evidence"]);
    }
}

#[test]
fn undated_evidence_is_neither_late_nor_clean() {
    for time in [Value::Null, "soon".into()] {
        assert_eq!(only(&with_headline("0", time), "undated_evidence", Warning).claims, ["EV20251110-1-1"]);
    }
}

#[test]
fn verdict_words_count_only_as_whole_words() {
    let mut claims = claims(100, 0.5, 1);
    claims[0]["text"] = "A fakir sings falsetto in Gloamford".into();
    assert_clean(&audited(&claims), &["verdict_words"]);
    for (at, text) in [(3, "FACT-CHECK: the weir"), (4, "Video ENGAÑOSO del molino"), (5, "水坝倒塌是谣言")] {
        claims[at]["text"] = text.into();
    }
    assert_eq!(only(&audited(&claims), "verdict_words", Warning).claims, ["1003", "1004", "1005"]);
}

const TOLD: &str = "The mayor of Gloamford sold the town's only ferry to her brother";
const RETOLD: &str = "Post says the Mayor of Gloamford sold the town’s only ferry to her brother.";

#[test]
fn near_duplicates_are_named_unless_they_are_twins() {
    let mut claims = claims(100, 0.5, 1);
    (claims[10]["text"], claims[60]["text"]) = (TOLD.into(), RETOLD.into());
    assert_eq!(only(&audited(&claims), "near_duplicates", Warning).claims, ["1010", "1060"]);
    claims[60]["variant_id"] = 1010.into();
    assert_clean(&audited(&claims), &["near_duplicates"]);
}

#[test]
fn near_duplicates_in_another_release_are_named_on_both_sides() {
    let (mut own, mut other) = (claims(100, 0.5, 1), claims(100, 0.5, 2));
    let against = |own: &[Value], other: &[Value]| audit::of_files(&[file(own)], &[contents(other)]).unwrap();
    assert_clean(&against(&own, &other), &["near_duplicates_across_releases"]);
    (own[10]["text"], other[60]["text"]) = (TOLD.into(), RETOLD.into());
    let audit = against(&own, &other);
    let finding = only(&audit, "near_duplicates_across_releases", Warning);
    assert!(finding.claims == ["1010"] && finding.message.contains("\"1060\" in imported-veritas-2024-Q2"));
}

#[test]
fn unbalanced_classes_are_a_warning_but_few_unknown_claims_are_not() {
    let skewed = claims(200, 0.2, 1);
    let compromised = skewed.iter().filter(|claim| !is_intact(claim)).count();
    assert_eq!(only(&audited(&skewed), "class_balance", Warning).claims.len(), compromised);
    let mut even = claims(200, 0.5, 1);
    even[0]["integrity"] = 0.into();
    assert_clean(&audited(&even), &["class_balance"]);
}

/// Two events that replace one name each. The first claim's shifted form has this text and headline.
fn shifted(text: &str, title: &str) -> Audit {
    let mut contents = Contents::open(&[lines("0_cls", &events(2, true))]).unwrap();
    for (at, detail) in contents.details.iter_mut().enumerate() {
        let (real, invented) = if at < 6 { ("UG", "Velm") } else { ("Ida Marsh", "Oru Tessik") };
        let names = [(real.to_owned(), invented.to_owned())].into();
        detail.shifted = Some(Shifted { text: format!("{invented} votes"), names, ..Shifted::default() }.into());
    }
    let first = contents.details[0].shifted.as_mut().unwrap();
    let item =
        Evidence { title: Some(title.into()), published_datetime: Some("2025-11-01".into()), ..Evidence::default() };
    (first.text, first.evidence) = (text.into(), [(Window::During, vec![item])].into());
    audit::shipped(&contents)
}

#[test]
fn real_names_are_found_in_claims_and_headlines_and_from_other_events() {
    assert_clean(&shifted("Velm says ug", "UGANDA and Velm"), &["real_names_in_shifted"]);
    for (text, title) in [("UG's vote", "Velm votes"), ("Velm votes", "Vote in UG"), ("Velm votes", "IDA MARSH VOTES")]
    {
        assert_eq!(only(&shifted(text, title), "real_names_in_shifted", Warning).claims, ["EV20251110-1-1"]);
    }
}

#[test]
fn media_are_missing_unless_they_are_there_or_given_by_hash() {
    let mut claims = claims(100, 0.5, 1);
    for at in [1, 2] {
        claims[at]["media"] = json!([{"type": "image", "id": at, "file_path": format!("images/{at}.jpg")}]);
    }
    let in_folder = |media: &[&str]| {
        let list = Input::from_bytes("q2/claims.json", file(&claims).read_all().unwrap());
        let media = media.iter().map(|&name| Input::from_bytes(name, "pixels"));
        audit::of_files(&Vec::from_iter(media.chain([list])), &[]).unwrap()
    };
    assert_eq!(only(&in_folder(&["q2/images/1.jpg", "images/2.jpg"]), "missing_media", Warning).claims, ["1002"]);
    assert_clean(&in_folder(&["q2/images/1.jpg", "q2/images/2.jpg"]), &["missing_media"]);
    let mut own = contents(&claims);
    [1, 2]
        .into_iter()
        .for_each(|at| own.details[at].media_files = [(format!("image:{at}"), MediaFile::default())].into());
    assert_clean(&audit::shipped(&own), &["missing_media"]);
}

#[test]
fn a_claims_text_stays_text_in_the_page() {
    let mut claims = claims(100, 0.5, 1);
    claims[..2].iter_mut().for_each(|claim| claim["text"] = "<script>alert(1)</script> \u{1b}[2J weir".into());
    let audit = audited(&claims);
    assert!(audit.render(Format::Html).contains("&lt;script&gt;") && !audit.render(Format::Html).contains("<script"));
    assert!(!audit.render(Format::Text).contains('\u{1b}'));
}
