//! The forms that headlines come in.

use super::*;
use crate::support::gzip;

const TIME: &str = "2025-11-10T12:00:00Z";

fn each(shape: impl Fn(&str, &str) -> String) -> Vec<String> {
    TITLES.iter().zip(OUTLETS).map(|(title, outlet)| shape(title, &format!("https://{outlet}.example/a?b=1"))).collect()
}

#[test]
fn every_form_gives_the_same_event() {
    let records = each(|title, link| json!({"title": title, "url": link, "publishedAt": TIME}).to_string());
    let rows = each(|title, link| format!("{title};{link};10.11.2025 13:00 +01:00\r\n")).concat();
    let table = format!("Our archive\r\n\r\nHeadline;URL;Date\r\n{rows}");
    let items =
        each(|title, link| item(&format!("<![CDATA[<b>{title}</b>&nbsp;]]>"), link, "Mon, 10 Nov 2025 07:00:00 EST"));
    let entries = each(|title, link| {
        format!(
            "<entry><source><title>Other</title></source><media:title>Photo</media:title><title>{title}</title>\
             <link rel=\"enclosure\" href=\"https://cdn.example/1\"/><link href=\"{link}\"/><updated>{TIME}</updated></entry>"
        )
    });
    let rdf =
        each(|title, link| format!("<item><title>{title}</title><link>{link}</link><dc:date>{TIME}</dc:date></item>"));
    let columns =
        json!({"title": TITLES, "link": each(|_, link| link.to_owned()), "date": vec![1_762_776_000_000_u64; 5]});
    let forms: [Vec<u8>; 9] = [
        records.join("\n").into(),
        format!("\u{feff}[{},]", records.join(",")).into(),
        format!("{{\"status\": \"ok\", \"articles\": [{}]}}", records.join(",")).into(),
        columns.to_string().into(),
        [0xfeff].into_iter().chain(table.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        gzip(table.as_bytes()),
        rss(&items.concat()).into(),
        format!("<feed xmlns=\"http://www.w3.org/2005/Atom\">{}</feed>", entries.concat()).into(),
        format!("<rdf:RDF><channel><title>Feed</title></channel>{}</rdf:RDF>", rdf.concat()).into(),
    ];
    let place = Place::new();
    let built = forms.map(|bytes| {
        place.write("news", bytes);
        assert_eq!(until_evidence(&place, "news").succeeds().json()["warnings"], json!([]));
        events(&place)
    });
    assert_eq!((&built[0][0]["day"], &built[0][0]["evidence"][4]["time"]), (&json!("2025-11-10"), &json!(TIME)));
    built.iter().enumerate().for_each(|(form, events)| assert_eq!(events, &built[0], "{form}"));
}

#[test]
fn googles_items_name_their_outlets_and_their_related_stories() {
    let names = ["Courier - Gloam - Evening", "Gazette", "Herald", "Ledger", "Tribune"];
    let link = |at: usize| format!("https://news.google.com/rss/articles/{at}");
    let listed = (0..5)
        .map(|at| format!("<li><a href=\"{}\">{}</a>&nbsp;<font>{}</font></li>", link(at), TITLES[at], names[at]));
    let lead = format!(
        "<lastBuildDate>Mon, 10 Nov 2025 23:00:00 GMT</lastBuildDate><item><title>{} - {}</title><link>{}</link>\
         <pubDate>{TIME}</pubDate><description>{}</description><source url=\"https://courier.example\">{}</source></item>",
        TITLES[0],
        names[0],
        link(0),
        String::from_iter(listed).replace('&', "&amp;").replace('<', "&lt;"),
        names[0]
    );
    let place = Place::new();
    place.write("google.xml", rss(&lead));
    until_evidence(&place, "google.xml").succeeds();
    let evidence = events(&place)[0]["evidence"].take();
    assert_eq!((&evidence[0]["title"], &evidence[0]["outlet"]), (&json!(TITLES[0]), &json!(names[0])));
    assert_eq!((list(&evidence).len(), &evidence[4]["time"]), (5, &json!("2025-11-10T23:00:00Z")));
}

#[test]
fn a_bad_item_is_dropped_with_its_reason_and_the_rest_are_read() {
    let place = Place::new();
    let bad = [
        line("Ferry sinks off Veldoria", "wire", ""),
        line("Ferry sinks off Quenmark", "wire", "yesterday"),
        line("Ferry sinks off Brellin", "wire", "03/04/2025"),
        line("Ferry sinks off Halvessa", "wire", "2925-11-10"),
        line("", "wire", TIME),
        line(&"A whole article. ".repeat(20), "wire", TIME),
        format!("{}\n{{\"title\": \"cut\n", json!({"title": "Ferry sinks off Orsland", "pubDate": TIME})),
    ];
    place.write("news.jsonl", story(TIME) + &bad.concat());
    let built = until_evidence(&place, "news.jsonl").ends(0, &["news.jsonl, line 6", "line 13", "date_order"]);
    let dropped = json!({
        "absurd_date": 1, "ambiguous_date": 1, "junk": 1, "no_headline": 1, "no_publisher": 1, "undated": 1,
        "unreadable_date": 1, "unreadable_record": 1,
    });
    assert_eq!((&built.stage("headlines")["dropped"], &built.stage("evidence")["kept"]), (&dropped, &json!(1)));
    assert!(place.run("explain Quenmark").succeeds().out.contains("dropped as unreadable_date"));
}

#[test]
fn what_is_no_news_is_refused_by_name() {
    let place = Place::new();
    let whole =
        rss(&[item(TITLES[0], "https://wire.example/1", TIME), item(TITLES[1], "https://wire.example/2", TIME)]
            .concat());
    for (text, status, said) in [
        ("<!DOCTYPE html><html><body>Sign in</body></html>", 2, "not an RSS or Atom feed"),
        ("name,date\nAda,2025-11-10\n", 2, "no column for `title`"),
        ("", 2, "no headline with a date and an outlet"),
        (&whole[..whole.len() - 40], 0, "read only in part"),
    ] {
        place.write("some.txt", text);
        until_evidence(&place, "some.txt").ends(status, &["some.txt", said]);
    }
    build(&place, "some.txt").ends(2, &["needs a model", "--until evidence"]);
    until_evidence(&place, "some.txt --period 2025-13").ends(2, &["like 2025-11"]);
    place.write("claimbench.toml", "[livefact]\nrelated = 35\n");
    until_evidence(&place, "some.txt").ends(2, &["claimbench.toml: related is 35"]);
}

#[test]
fn na_is_an_empty_cell_and_neither_a_time_nor_an_outlet() {
    let place = Place::new();
    let rows = each(|title, link| format!("{title},{link},NA,{TIME},NA\n")).concat();
    place.write("news.csv", format!("title,link,source,date,updated\n{rows}Ferry sinks off Orsland,NA,NA,{TIME},NA\n"));
    let headlines = until_evidence(&place, "news.csv").succeeds().stage("headlines");
    assert_eq!((&headlines["kept"], &headlines["dropped"]), (&json!(5), &json!({"no_publisher": 1})));
}

#[test]
fn items_without_a_whole_link_keep_their_own_times() {
    let place = Place::new();
    let channel = "<link>https://wire.example/world/</link><lastBuildDate>2025-11-20T12:00:00Z</lastBuildDate>";
    let items = [item(TITLES[0], "/a/1", TIME), item("Ferry sinks off Orsland", "", "2025-11-12T12:00:00Z")];
    place.write("feed.xml", rss(&(channel.to_owned() + &items.concat())));
    build(&place, "feed.xml --until headlines").succeeds();
    let ferry = place.run("explain Orsland --json").succeeds().json()["records"][0]["record"].take();
    assert_eq!((&ferry["published"], &ferry["outlet"]["brand"]), (&json!("2025-11-12T12:00:00Z"), &json!("wire")));
}
