//! Every form of ClaimReview gives the same claims, and a bad record costs only itself.

use serde_json::{Value, json};

use crate::support::{HEADER, Place, gzip, row};

const CLAIM: &str = "Port Quillow has doubled its harbour tolls & fees";
const URL: &str = "https://checks.example/tolls";

pub fn schema_review(claim: &str) -> Value {
    json!({
        "@type": "ClaimReview", "url": URL, "claimReviewed": claim, "datePublished": "2024-04-03T10:00:00Z",
        "itemReviewed": {"@type": "Claim", "datePublished": "2024-03-30", "author": {"name": "A leaflet"}},
        "reviewRating": {"@type": "Rating", "alternateName": "Mostly false", "ratingValue": 5, "bestRating": 5},
    })
}

pub fn api_claim(claim: &str) -> Value {
    json!({"text": claim, "claimant": "A leaflet", "claimDate": "2024-03-30T00:00:00Z", "claimReview": [{
        "publisher": {"site": "checks.example"}, "url": URL, "reviewDate": "2024-04-03T00:00:00Z",
        "textualRating": "Mostly false", "languageCode": "en",
    }]})
}

fn forms() -> Vec<(&'static str, Vec<u8>)> {
    let (review, api) = (schema_review(CLAIM), api_claim(CLAIM));
    let item = json!({"@type": "DataFeedItem", "item": [review]});
    let script = |json: &Value| format!("<script type=\"application/ld+json\">{json}</script>\n");
    let mut listed = review.clone();
    for key in ["@type", "claimReviewed", "itemReviewed", "reviewRating"] {
        listed[key] = json!([review[key]]);
    }
    listed["url"].take();
    let page = format!(
        "<!doctype html><link rel=canonical href='{URL}'>{}{}<body>Text",
        script(&json!({"@type": "NewsArticle"})),
        script(&json!({"@graph": [{"@type": "WebPage"}, listed]}))
    );
    let microdata = format!(
        "<html><div itemscope itemtype='http://schema.org/ClaimReview'><a itemprop=url href='{URL}'>here</a>\
         <time itemprop=datePublished datetime=2024-04-03></time><p><q itemprop=claimReviewed>{}</q></p>\
         <p itemprop=itemReviewed itemscope><meta itemprop=datePublished content=2024-03-30>\
         <b itemprop=author itemscope><i itemprop=name>A leaflet</i></b></p>\
         <p itemprop=reviewRating itemscope><b itemprop=alternateName>Mostly false</b></p></div>",
        CLAIM.replace('&', "&amp;")
    );
    let table = |separator: &str, header: &str, dates: [&str; 2]| {
        let cells = [CLAIM, "Mostly false", "A leaflet", dates[0], dates[1], URL].join(separator);
        format!("{}\r\n{cells}\r\n", header.replace(',', separator))
    };
    let plain = "claim,rating,claimant,claim_date,date,url";
    let dotted = "claimReviewed,reviewRating.alternateName,itemReviewed.author.name,itemReviewed.datePublished,datePublished,url";
    let spreadsheet = format!(
        "Our checks\n\n{}",
        table("\t", "Claim,Verdict,Claimant,Claim Date,Review Date,Source URL", ["3/30/2024", "4/3/2024"])
    );
    let flat =
        json!({"claim": CLAIM, "verdict": "Mostly false", "claimant": "A leaflet", "date": "2024-03-30", "url": URL});
    vec![
        ("feed", format!("{:#}", json!({"@type": "DataFeed", "dataFeedElement": [item]})).into()),
        ("feed item", item.to_string().into()),
        ("JSON-LD", review.to_string().into()),
        ("JSON-LD array", json!([review]).to_string().into()),
        ("API reply", json!({"claims": [api], "nextPageToken": "unused"}).to_string().into()),
        ("API replies", format!("{}\n{{}}\n", json!({"claims": [api]})).into()),
        ("API claim", api.to_string().into()),
        ("API claims", gzip(json!([api]).to_string().as_bytes())),
        ("wrapped", json!({"fetched": "today", "reply": {"claims": [api]}}).to_string().into()),
        ("flat record", json!([flat]).to_string().into()),
        ("script dump", gzip(script(&review).as_bytes())),
        ("page", page.into()),
        ("microdata", microdata.into()),
        ("csv", table(",", plain, ["2024-03-30", "2024-04-03"]).into()),
        ("semicolons", table(";", dotted, ["30/03/2024", "03/04/2024"]).into()),
        ("spreadsheet", [0xfeff].into_iter().chain(spreadsheet.encode_utf16()).flat_map(u16::to_le_bytes).collect()),
    ]
}

#[test]
fn every_form_gives_the_same_claim() {
    for (form, bytes) in forms() {
        let place = Place::new();
        place.write("reviews", bytes);
        assert_eq!(place.build("reviews").succeeds().stage("discovery")["in"], 1, "{form}");
        let claim = place.claims("out/veritas-2024-Q1").remove(0);
        let fields = ["text", "date", "language", "publisher", "review_url", "rating", "claimant", "integrity"];
        assert_eq!(
            json!(fields.map(|key| &claim[key])),
            json!([CLAIM, "2024-03-30", "en", "checks.example", URL, "Mostly false", "A leaflet", -2.0 / 3.0]),
            "{form}"
        );
    }
}

#[test]
fn a_bad_record_is_dropped_with_its_reason_and_the_file_goes_on() {
    let changed = |key: &str, value: Value| {
        let mut review = schema_review(CLAIM);
        review[key] = value;
        json!({"@type": "DataFeedItem", "item": [review]}).to_string()
    };
    let items = [
        r#"{"item": [{"@type": "ClaimReview", "claimReviewed": oops}]}"#.to_owned(),
        r#"{"@type": "DataFeedItem", "item": null}"#.to_owned(),
        r#"{"@type": "DataFeedItem", "item": [{"@type": "MediaReview"}]}"#.to_owned(),
        "17".to_owned(),
        changed("claimReviewed", json!({"nested": [1]})),
        changed("reviewRating", json!({"ratingValue": "1", "worstRating": 1, "bestRating": 5})),
        changed("url", json!("in an ad")),
        changed("sdLicense", json!("https://licences.example/by-nc")),
    ];
    let place = Place::new();
    place.write("feed.json", format!("{{\"dataFeedElement\": [\n{}\n]}}", items.join(",\n")));
    let built = place.build("feed.json").ends(0, &["feed.json", "line 2"]);
    let dropped =
        json!({"unreadable_record": 1, "not_a_claim_review": 3, "no_claim": 1, "no_rating": 1, "no_publisher": 1});
    assert_eq!(built.stage("discovery")["dropped"], dropped);
    assert_eq!(place.claims("out")[0]["licence"], "https://licences.example/by-nc");
}

#[test]
fn a_file_that_is_cut_off_gives_what_it_has_and_says_so() {
    let script = |claim| format!("<script type=\"application/ld+json\">{}</script>\n", schema_review(claim));
    let array = json!([api_claim(CLAIM), api_claim("Gloamford has sold its only ferry")]).to_string();
    let table = format!("{HEADER}{}\"Gloamford has sold", row(1, "False", "2024-01-02", "checks.example"));
    for text in [array[..array.len() - 30].to_owned(), format!("{}\n{}", &script("Cut")[..90], script(CLAIM)), table] {
        let place = Place::new();
        place.write("cut", &text);
        let discovery = place.build("cut").ends(0, &["1 record dropped as unreadable: cut, line"]).stage("discovery");
        assert_eq!(
            (&discovery["kept"], &discovery["dropped"]),
            (&json!(1), &json!({"unreadable_record": 1})),
            "{text}"
        );
    }
}

#[test]
fn a_table_without_dates_drops_its_rows_with_a_warning() {
    let place = Place::new();
    place.write("reviews/undated.csv", format!("claim,rating,url\n{CLAIM},False,{URL}\n"));
    place.write("reviews/dated.csv", HEADER.to_owned() + &row(1, "False", "2024-01-02", "checks.example"));
    place.write("reviews/README.md", "Notes on these files.\n");
    let built =
        place.build("reviews").ends(0, &["undated.csv: 1 record dropped as undated", "not read: reviews/README.md"]);
    assert_eq!(built.stage("discovery")["dropped"], json!({"undated": 1}));
    place.build("reviews/undated.csv").ends(1, &["no claim is left"]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let place = Place::new();
    place.write("reviews.csv", HEADER.to_owned() + &row(1, "False", "02/07/2024", "checks.example"));
    assert_eq!(
        place.build("reviews.csv").ends(1, &["date_order"]).stage("claims")["dropped"],
        json!({"ambiguous_date": 1})
    );
    place.write("claimbench.toml", "[veritas]\ndate_order = 'day-first'");
    place.build("reviews.csv").succeeds();
    assert_eq!(place.claims("out")[0]["date"], "2024-07-02");
}

#[test]
fn a_file_of_something_else_is_refused_by_name() {
    let place = Place::new();
    for (bytes, cause) in [
        (&b"name,height\nGloamford,12\n"[..], "no column for `claim`"),
        (b"{\"colour\": \"red\"}", "no ClaimReview"),
        (b"<html><body>Sign in</body></html>", "no ClaimReview markup"),
        (b"{\"error\": {\"message\": \"Quota exceeded\"}}", "Quota exceeded"),
        (b"%PDF-1.7", "a PDF"),
        (b"", "no review was found"),
    ] {
        place.write("other.dat", bytes);
        place.build("other.dat").ends(2, &["other.dat", cause]);
    }
    place.build("absent.json").ends(2, &["absent.json", "no such file"]);
    assert!(!place.path("out").exists());
}

#[test]
fn a_gzip_that_is_cut_off_gives_its_whole_rows() {
    let rows = (0..400).map(|number| row(number * 7919, "False", "2024-01-02", "checks.example"));
    let (place, packed) = (Place::new(), gzip((HEADER.to_owned() + &String::from_iter(rows)).as_bytes()));
    place.write("cut.csv.gz", &packed[..packed.len() - 200]);
    let built = place.build("cut.csv.gz").succeeds();
    assert!((300..400).contains(&built.stage("discovery")["kept"].as_u64().unwrap()));
    assert!(built.json()["warnings"][0].as_str().unwrap().contains("read only in part: cut.csv.gz"));
}

#[test]
fn reviews_beside_a_list_are_found_and_a_posts_address_is_not_the_reviews() {
    let place = Place::new();
    place.write(
        "in/beside.json",
        json!({"claims": [api_claim(CLAIM)], "more": [api_claim("Gloamford has sold its ferry")]}).to_string(),
    );
    place.write(
        "in/wide.csv",
        "text,statement,verdict,date,source_url,site\nThe article,Gloamford has bought a tram,True,2024-01-02,https://posts.example/1,desk.example\n",
    );
    place.build("in").succeeds();
    let claims = place.claims("out");
    assert_eq!((claims.len(), &claims[0]["text"]), (3, &json!("Gloamford has bought a tram")));
    assert_eq!((&claims[0]["publisher"], &claims[0]["review_url"]), (&json!("desk.example"), &Value::Null));
}

#[test]
fn a_rating_that_is_nan_is_not_taken_from_a_lesser_column() {
    let place = Place::new();
    let rows = [row(1, "nan,True", "2024-01-02", "checks.example"), row(2, "5,False", "2024-01-02", "checks.example")];
    place.write("reviews.csv", format!("claim,verdict,label,date,url\n{}", rows.concat()));
    assert_eq!(place.build("reviews.csv").succeeds().stage("discovery")["dropped"], json!({"no_rating": 1}));
    assert_eq!(place.claims("out")[0]["rating"], "False");
}

#[test]
fn a_rating_with_opposite_names_gives_no_label() {
    let (place, mut review) = (Place::new(), schema_review(CLAIM));
    review["reviewRating"]["alternateName"] = json!(["True", "False"]);
    place.write("review.json", review.to_string());
    let built = place.build("review.json").ends(1, &["no claim is left"]);
    assert_eq!(built.stage("duplicates")["dropped"], json!({"conflicting_ratings": 2}));
}

#[test]
fn a_worded_rating_is_not_given_to_a_claim_that_has_only_a_number() {
    let (place, mut review) = (Place::new(), schema_review(CLAIM));
    review["claimReviewed"] = json!([CLAIM, "Gloamford has sold its only ferry"]);
    review["reviewRating"] = json!([{"alternateName": "False"}, {"ratingValue": 5}]);
    let row = json!({"claim": CLAIM, "rating": "False", "date": "2024-03-30", "url": URL, "claims": []});
    place.write("reviews.json", json!([review, row]).to_string());
    let built = place.build("reviews.json").succeeds();
    assert_eq!(built.stage("discovery")["dropped"], json!({"unreadable_record": 1}));
    assert_eq!(place.claims("out").len(), 1);
}

#[test]
fn a_list_counts_the_same_however_it_is_wrapped() {
    let rows = json!([
        {"claim": CLAIM, "rating": "False", "date": "2024-03-30", "url": URL},
        {"claim": "Gloamford has sold its only ferry", "date": "2024-03-30", "url": URL},
    ]);
    for json in [json!({"data": rows, "links": [{"next": null}]}), rows] {
        let place = Place::new();
        place.write("reviews.json", json.to_string());
        let discovery = place.build("reviews.json").succeeds().stage("discovery");
        assert_eq!((&discovery["in"], &discovery["dropped"]), (&json!(2), &json!({"not_a_claim_review": 1})), "{json}");
    }
}

#[test]
fn joined_tables_may_repeat_their_header_in_another_order() {
    let place = Place::new();
    let halves = [
        "claim,claimant,rating,date,url\nGloamford has bought a second tram,The mayor,True,2024-02-01,https://desk.example/1\n",
        "claimant,claim,rating,date,url\nThe ferryman,Ostmere has sold its only ferry,False,2024-02-02,https://desk.example/2\n",
    ];
    place.write("reviews.csv", halves.concat());
    place.build("reviews.csv --all").succeeds();
    let mut texts = Vec::from_iter(place.claims("out").iter().map(|claim| claim["text"].as_str().unwrap().to_owned()));
    texts.sort();
    assert_eq!(texts, ["Gloamford has bought a second tram", "Ostmere has sold its only ferry"]);
}
