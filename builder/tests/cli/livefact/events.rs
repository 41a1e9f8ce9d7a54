//! Which stories become events.

use chrono::{Days, Utc};

use super::*;

const TIME: &str = "2025-11-10T12:00:00Z";

fn events_of(archive: &str) -> Vec<Value> {
    let place = Place::new();
    place.write("news.jsonl", archive);
    until_evidence(&place, "news.jsonl").succeeds().stage("events");
    events(&place)
}

#[test]
fn copies_sections_and_archived_links_add_no_outlet() {
    let four: String = (0..4).map(|at| line(TITLES[at], OUTLETS[at], TIME)).collect();
    let archived =
        json!({"title": TITLES[4], "link": "https://archive.is/o/Ab/https://www.herald.example/x", "pubDate": TIME});
    for (fifth, expected) in [
        (line(TITLES[4], "wire", TIME), 1),
        (line(&TITLES[0].to_uppercase(), "wire", "2025-11-11T09:00:00Z"), 0),
        (line(TITLES[4], "money.courier", TIME), 0),
        (archived.to_string(), 0),
        (line("Gloamford mayor loses her dog", "wire", TIME), 0),
    ] {
        assert_eq!(events_of(&(four.clone() + &fifth)).len(), expected, "{fifth}");
    }
}

#[test]
fn like_news_from_a_well_known_other_place_is_no_part_of_an_event() {
    let other = "Veldoria opens harbour bridge at last";
    let known = ["taxes", "rain", "football", "elections", "wheat", "ferries", "schools"]
        .map(|topic| line(&format!("{topic} worry Veldoria"), "wire", "2025-11-01T12:00:00Z"));
    let archive = story(TIME) + &line(other, "wire", TIME);
    assert_eq!(list(&events_of(&archive)[0]["headlines"]).len(), 6);
    assert_eq!(list(&events_of(&(archive + &known.concat()))[0]["headlines"]).len(), 5);
}

#[test]
fn an_event_is_on_the_utc_day_with_most_headlines_and_the_earliest_on_a_tie() {
    let late_evening = "2025-11-10T22:00:00-05:00";
    for (times, expected) in [
        ([TIME, TIME, late_evening, late_evening, late_evening], "2025-11-11"),
        ([TIME, TIME, late_evening, late_evening, "2025-11-12T01:00:00Z"], "2025-11-10"),
    ] {
        let archive: String = (0..5).map(|at| line(TITLES[at], OUTLETS[at], times[at])).collect();
        assert_eq!(events_of(&archive)[0]["day"], expected);
    }
}

#[test]
fn a_story_that_runs_on_is_one_event_and_later_days_change_nothing() {
    let first = events_of(&story(TIME));
    let again: String =
        (0..5).map(|at| line(&format!("{} again", TITLES[at]), OUTLETS[at], "2025-11-14T00:00:01Z")).collect();
    assert_eq!((first.len(), &first), (1, &events_of(&(again + &story(TIME)))));
}

/// The same news from so many outlets, each of which adds a word of its own.
fn reports(title: &str, outlets: u8, day: u8) -> String {
    let report = |at: u8| {
        let own = format!("x{}{}", char::from(b'a' + at), char::from(b'a' + day));
        line(&format!("{title} {own}"), &own, &format!("2025-11-{day:02}T12:00:00Z"))
    };
    (0..outlets).map(report).collect()
}

fn days_of(stories: &[(&str, u8, u8)]) -> Vec<String> {
    let archive: String = stories.iter().map(|&(title, outlets, day)| reports(title, outlets, day)).collect();
    events_of(&archive).iter().map(|event| event["day"].as_str().unwrap()[8..].to_owned()).collect()
}

#[test]
fn a_development_is_a_new_event_and_its_aftermath_is_not() {
    let vote = ("North Veldoria votes on president Orlith", 6, 10);
    let coup = ("Army coup ousts North Veldoria president Orlith", 12, 14);
    let explainer = ("Inside barracks politics: tracing the roots of North Veldoria coup", 6, 14);
    let reaction = ("Neighbours condemn army coup in North Veldoria", 5, 17);
    assert_eq!(days_of(&[vote, coup, explainer, reaction]), ["10", "14"]);
    for alone in [explainer, reaction] {
        assert_eq!(days_of(&[alone]).len(), 1);
    }
}

#[test]
fn a_wide_story_is_no_repeat_of_its_preview() {
    let preview = ("Veldoria senate to pass harbour treaty", 5, 10);
    assert_eq!(days_of(&[preview, ("Veldoria senate passes harbour treaty", 15, 13)]), ["10", "13"]);
    assert_eq!(days_of(&[preview, ("Veldoria senate passes harbour treaty", 6, 13)]), ["10"]);
}

#[test]
fn a_higher_toll_is_a_repeat_and_like_news_from_elsewhere_is_not() {
    let flood = ("River floods kill 12 in Veldoria", 10, 10);
    assert_eq!(days_of(&[flood, ("Rescuers search mud as river floods kill 90 in Veldoria", 10, 13)]), ["10"]);
    assert_eq!(days_of(&[flood, ("River floods kill 90 in Corvania", 10, 13)]), ["10", "13"]);
}

#[test]
fn first_reports_give_way_to_the_next_days_wider_ones() {
    let first = ("Smoke seen, crews called, Gloam Tower fire kills 3", 5, 10);
    let wider = ("Gloam Tower fire kills 40 residents trapped behind scaffolding netting", 9, 11);
    let place = Place::new();
    place.write("news.jsonl", [first, wider].map(|(title, outlets, day)| reports(title, outlets, day)).concat());
    place.write("claimbench.toml", "[livefact]\nsame_event = 0.5\n");
    assert_eq!(until_evidence(&place, "news.jsonl").succeeds().stage("events")["dropped"]["repeated_event"], 5);
    assert_eq!(events(&place)[0]["outlets"], 9);
}

#[test]
fn a_cap_can_take_the_most_widely_reported() {
    let place = Place::new();
    let wide = reports("Comet lights winter sky", 9, 12) + &reports("Chess champion retires unbeaten", 8, 20);
    place.write("news.jsonl", newsroom::archive() + &wide);
    place.write("claimbench.toml", "[livefact]\nmost_events = 2\nwidest_first = true\n");
    until_evidence(&place, "news.jsonl").succeeds();
    assert_eq!(Vec::from_iter(events(&place).iter().map(|event| event["outlets"].clone())), [9, 8]);
}

#[test]
fn an_event_waits_until_its_last_window_has_closed() {
    let place = Place::new();
    let build_at = |days| {
        place.write("news.jsonl", story(&format!("{}T00:00:01Z", Utc::now().date_naive() - Days::new(days))));
        until_evidence(&place, "news.jsonl")
    };
    assert_eq!(build_at(2).ends(1, &["its last window is open"]).stage("evidence")["pending"], 1);
    assert_eq!(build_at(4).succeeds().stage("evidence")["kept"], 1);
}

#[test]
fn a_period_and_a_cap_choose_among_the_events() {
    let place = Place::new();
    place.write("news.jsonl", newsroom::archive() + &story("2025-10-02T12:00:00Z"));
    place.write("claimbench.toml", "[livefact]\nmost_events = 3\n");
    let stage = until_evidence(&place, "news.jsonl --period 2025-11").succeeds().stage("events");
    assert_eq!(
        (&stage["out"], &stage["dropped"]["other_period"], &stage["dropped"]["over_quota"]),
        (&json!(3), &json!(5), &json!(5))
    );
    let id = events(&place)[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(list(&place.run(&format!("explain {id} --json")).succeeds().json()["records"]).len(), 5);
}

#[test]
fn embeddings_join_headlines_that_share_few_words() {
    let titles = [
        "Gloamford opens harbour bridge after years of waiting",
        "Span across the bay welcomes walkers, Gloamford rejoices",
        "Mayor cuts ribbon on Gloamford crossing before huge crowds",
        "Gloamford ferry era ends as viaduct takes first cars",
        "Two shores of Gloamford finally linked by steel arch",
    ];
    let is_down = std::sync::atomic::AtomicBool::new(true);
    let (place, server) = newsroom_with(move |asked| match is_down.swap(false, std::sync::atomic::Ordering::SeqCst) {
        true => Said::Raw(claimbench_mocks::Response::new(503, "")),
        false => Said::Vectors(
            list(&asked.data)
                .iter()
                .map(|it| it.to_string().contains("dog"))
                .map(|dog| vec![f32::from(dog), 0.1])
                .collect(),
        ),
    });
    let archive: String = titles.iter().zip(OUTLETS).map(|(title, outlet)| line(title, outlet, TIME)).collect();
    place.write("news.jsonl", archive + &line("Gloamford mayor loses her dog", "wire", TIME));
    assert_eq!(until_evidence(&place, "news.jsonl").succeeds().stage("events")["out"], 0);
    place.write("claimbench.toml", newsroom::settings(&server) + "embedding = \"scripted-checker\"\n");
    assert_eq!(until_evidence(&place, "news.jsonl").ends(1, &["pending"]).stage("events")["pending"], 6);
    until_evidence(&place, "news.jsonl").succeeds();
    assert_eq!(list(&events(&place)[0]["headlines"]).len(), 5);
}
