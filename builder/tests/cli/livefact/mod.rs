//! `build livefact`, `collect` and `shift`.

mod batches;
mod choosing;
mod collecting;
mod events;
mod faults;
mod month;
mod real_data;
mod shifting;
mod sources;
mod windows;

use claimbench_mocks::{Asked, Said, Server, newsroom, provider};
use serde_json::{Value, json};

use crate::support::{Outcome, Place};

/// Always with `--news` after it: the default source is on the internet.
const BUILD: &str = "build livefact --out out --json --news";
const OUTLETS: [&str; 6] = newsroom::OUTLETS;
/// Five ways to tell one story.
const TITLES: [&str; 5] = [
    "Gloamford opens harbour bridge",
    "Harbour bridge opens in Gloamford at last",
    "Crowds cheer as Gloamford harbour bridge opens",
    "Gloamford harbour bridge opened by mayor",
    "Long-awaited harbour bridge opens in Gloamford",
];

fn build(place: &Place, news_and_flags: &str) -> Outcome {
    place.run(&format!("{BUILD} {news_and_flags}"))
}

fn until_evidence(place: &Place, news_and_flags: &str) -> Outcome {
    build(place, &format!("{news_and_flags} --until evidence"))
}

/// A line of an archive. Each title has a link of its own.
fn line(title: &str, outlet: &str, time: &str) -> String {
    let link = format!("https://{outlet}.example/{}", title.replace(' ', "-"));
    format!("{}\n", json!({"title": title, "link": link, "pubDate": time}))
}

/// The story, from five outlets at one time.
fn story(time: &str) -> String {
    TITLES.iter().zip(OUTLETS).map(|(title, outlet)| line(title, outlet, time)).collect()
}

fn rss(items: &str) -> String {
    format!("<?xml version=\"1.0\"?><rss version=\"2.0\"><channel><title>Feed</title>{items}</channel></rss>")
}

fn item(title: &str, link: &str, time: &str) -> String {
    format!("<item><title>{title}</title><link>{link}</link><pubDate>{time}</pubDate></item>")
}

fn events(place: &Place) -> Vec<Value> {
    place.read("work/events.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The first window that holds a headline, or an empty text.
fn window_of<'a>(event: &'a Value, title: &str) -> &'a str {
    list(&event["evidence"]).iter().find(|it| it["title"] == title).map_or("", |it| it["window"].as_str().unwrap())
}

/// The newsroom's month in `news.jsonl`, with this script as its models.
fn newsroom_with(script: impl Fn(&Asked) -> Said + Send + Sync + 'static) -> (Place, Server) {
    let (place, server) = (Place::new(), provider(script));
    place.write("news.jsonl", newsroom::archive());
    place.write("claimbench.toml", newsroom::settings(&server));
    (place, server)
}

fn asked(server: &Server, task: &str) -> Vec<Asked> {
    server.requests().iter().map(Asked::of).filter(|asked| asked.task == format!("livefact/{task}")).collect()
}

/// A file of the revision that a command released.
fn released(place: &Place, outcome: &Outcome, file: &str) -> Value {
    let path = list(&outcome.json()["releases"]).last().unwrap()["path"].as_str().unwrap().to_owned();
    serde_json::from_str(&place.read(&format!("{path}/{file}"))).unwrap()
}
