//! Each stage's rules, the settings that change them, and `explain`.

use serde_json::json;

use crate::support::{HEADER, Place, row};

fn with_rows(rows: impl IntoIterator<Item = String>) -> Place {
    let place = Place::new();
    place.write("reviews.csv", HEADER.to_owned() + &String::from_iter(rows));
    place
}

fn review(claim: &str, rating: &str, date: &str, url: &str) -> String {
    format!("\"{claim}\",\"{rating}\",{date},{url}\n")
}

#[test]
fn publishers_are_kept_by_list_addition_and_alias() {
    let sites = [
        "WWW.es.checks.example",
        "news.example/facts",
        "news.example/sport",
        "wire.example",
        "extra.example",
        "reuters.com",
        "lupa.uol.com.br",
    ];
    let place = with_rows(sites.iter().enumerate().map(|(number, site)| row(number, "False", "2024-01-02", site)));
    place.write("sites.txt", "Checks.example\nnews.example/facts/\nreutersagency.com/en/\nagency.example\n");
    let built = place.build("reviews.csv").ends(0, &["Commonest rejected sites", "wire.example"]);
    assert_eq!(built.stage("publishers")["dropped"], json!({"unlisted_publisher": 4}));
    place.write(
        "claimbench.toml",
        "[veritas]\nextra_publishers = ['extra.example']\naliases = { 'wire.example' = 'agency.example', 'reuters.com' = '' }",
    );
    place.build("reviews.csv").succeeds();
    let kept: Vec<_> = place.claims("out").iter().map(|claim| claim["publisher"].clone()).collect();
    assert_eq!(kept, ["es.checks.example", "news.example", "wire.example", "extra.example"]);
}

#[test]
fn each_flaw_of_a_claim_has_its_own_reason() {
    let flawed =
        ["No, Gloamford is not banning umbrellas", "BREAKING", "Quillow tolls", "This video shows a tram in the sea"];
    let rows = flawed.map(|claim| review(claim, "False", "2024-01-02", "https://checks.example/a"));
    let dates =
        ["1970-01-01", "2206-11-08", "last week", "2024-01-02"].map(|date| row(1, "False", date, "checks.example"));
    let built = with_rows(rows.into_iter().chain(dates)).build("reviews.csv").succeeds();
    let dropped = json!({"gives_away_verdict": 1, "junk": 1, "fragment": 1, "needs_media": 1, "absurd_date": 2, "unreadable_date": 1});
    assert_eq!(built.stage("claims")["dropped"], dropped);
}

#[test]
fn copies_merge_into_the_earliest_with_a_known_rating_and_conflicts_drop() {
    let mut rows = [
        review("Gloamford has sold its only ferry.", "False", "2024-04-09", "https://checks.example/roundup"),
        review("Gloamford has sold its only ferry!", "Misleading", "2024-08-09", "https://checks.example/again"),
        review("“gloamford has  sold its only ferry”", "Zorp", "2024-03-01", "https://desk.example/ferry"),
        review("Gloamford has bought a second tram", "True", "2024-03-09", "https://checks.example/roundup"),
        review("The tolls of Quillow have doubled", "True", "2024-03-09", "https://checks.example/tolls"),
        review("The tolls of Quillow have doubled", "False", "2024-03-09", "https://desk.example/tolls"),
    ];
    let place = with_rows(rows.clone());
    let duplicates = place.build("reviews.csv").succeeds().stage("duplicates");
    assert_eq!((&duplicates["kept"], &duplicates["out"]), (&json!(4), &json!(2)));
    assert_eq!(duplicates["dropped"], json!({"conflicting_ratings": 2}));
    let ferry = &place.claims("out")[1];
    assert_eq!((&ferry["date"], &ferry["rating"]), (&json!("2024-04-09"), &json!("False")));
    rows.reverse();
    let reversed = with_rows(rows);
    reversed.build("reviews.csv").succeeds();
    assert_eq!(reversed.tree("out"), place.tree("out"));
}

#[test]
fn an_unknown_rating_is_listed_and_counts_once_the_maintainer_adds_it() {
    let place = with_rows(
        [(1, "Three Teapots"), (2, "Three Teapots"), (3, "Half true")]
            .map(|(n, rating)| row(n, rating, "2024-01-02", "desk.example")),
    );
    let commonest = place.build("reviews.csv").succeeds().json()["commonest"]["unknown_rating"].clone();
    assert_eq!(commonest, json!([{"value": "\"Three Teapots\" at desk.example", "count": 2}]));
    place.write("settings/own.toml", "[veritas]\nratings = 'terms.toml'");
    place.write("settings/terms.toml", "[sites.'desk.example']\nfalse = ['three teapots']");
    place.build("reviews.csv --config settings/own.toml").succeeds();
    assert_eq!(Vec::from_iter(place.claims("out").iter().map(|claim| claim["integrity"].clone())), [-1.0, -1.0, 0.0]);
}

#[test]
fn explain_follows_a_record_by_url_id_or_text() {
    let place = with_rows([
        row(1, "False", "2024-01-02", "checks.example"),
        row(2, "Zorp", "2024-01-02", "desk.example"),
        row(3, "True", "", "desk.example"),
    ]);
    place.run("explain anything").ends(2, &["--work"]);
    place.build("reviews.csv").succeeds();
    // A failed build leaves the last finished one's trail.
    place.build("sites.txt").ends(2, &["sites.txt"]);
    let id = place.claims("out")[0]["id"].as_str().unwrap().to_owned();
    let last_steps = |wanted: &str| {
        let records = place.run(&format!("explain --json {wanted}")).succeeds().json()["records"].take();
        let last = |record: &serde_json::Value| {
            let step = record["stages"].as_array().unwrap().last().unwrap();
            json!([record["found_in"][0], step["stage"], step["reason"]])
        };
        json!(records.as_array().unwrap().iter().map(last).collect::<Vec<_>>())
    };
    for name in [id.as_str(), "http://WWW.checks.example/1/?utm_source=feed#top", "built·1·NEW"] {
        assert_eq!(last_steps(name), json!([["reviews.csv, line 2", "release", null]]), "{name}");
    }
    assert_eq!(last_steps("desk.example/3"), json!([["reviews.csv, line 4", "discovery", "undated"]]));
    assert_eq!(last_steps("--dropped unknown_rating"), json!([["reviews.csv, line 3", "verdicts", "unknown_rating"]]));
    assert!(place.run("explain https://desk.example/2").out.contains("dropped as unknown_rating: \"Zorp\""));
    place.run("explain https://desk.example/9").ends(1, &["saw no record"]);
}

#[test]
fn until_stops_before_anything_is_released() {
    let place = with_rows([row(1, "False", "2024-01-02", "checks.example")]);
    let built = place.build("reviews.csv --until claims").succeeds().json();
    assert_eq!((built["stages"].as_array().unwrap().len(), &built["releases"]), (3, &json!([])));
    assert!(!place.path("out").exists());
}

#[test]
fn faulty_settings_name_their_place_and_init_overwrites_nothing() {
    let place = with_rows([row(1, "False", "2024-01-02", "checks.example")]);
    place.run("init").succeeds();
    place.build("reviews.csv").succeeds();
    for (text, said) in [
        ("seed = 1\n[veritas]\nclaims_per_quater = 5", "line 3"),
        ("format = 2\nfuture = true", "Update claimbench"),
        ("[veritas]\nextra_publishers = ['The Desk']", "not a site"),
        ("[veritas]\nclaims_per_quarter = 0", "2 or more"),
    ] {
        place.write("claimbench.toml", text);
        place.build("reviews.csv").ends(2, &["claimbench.toml", said]);
        place.run("init").ends(2, &["exists"]);
        assert_eq!(place.read("claimbench.toml"), text);
    }
}

#[test]
fn a_review_of_a_picture_and_a_fact_checkers_own_conclusion_give_no_claim() {
    let kept = "The Gloam ferry company did not pay any tax last year";
    let place = with_rows(
        [
            ("Mayor Quill shook hands with a dragon", "Altered photo", "1"),
            ("Mayor Quill rode a whale to work", "False", "old-video-of-a-whale"),
            ("Maqueta de un puente en el puerto de Gloam", "Falso", "3"),
            ("Email promising a Gloam toll refund is not from the council", "False", "4"),
            (kept, "False", "video/ferry-tax"),
        ]
        .map(|(claim, rating, path)| review(claim, rating, "2024-01-02", &format!("https://checks.example/{path}"))),
    );
    let built = place.build("reviews.csv").succeeds();
    assert_eq!(built.stage("claims")["dropped"], json!({"needs_media": 2, "fragment": 1, "gives_away_verdict": 1}));
    assert_eq!(place.claims("out")[0]["text"], kept);
}
