//! Reviews in HTML: a saved page's JSON-LD and microdata, or a dump of nothing but script elements.

use std::io::{BufRead, Read};

use claimbench_core::input::Place;
use claimbench_core::input::json::Raw;
use claimbench_core::input::text::{Text, lenient_utf8};
use claimbench_core::{Error, Input, Result};
use scraper::{ElementRef, Html, Selector};
use serde_json::{Map, Value};

use super::found::Found;
use super::{Remarks, Visit, json};
use crate::pipeline::Reason;

const MOST_PAGE_BYTES: u64 = 20_000_000;
/// Real markup nests an item three deep.
const MOST_ITEM_DEPTH: usize = 8;
const END_OF_SCRIPT: &[u8] = b"</script>";

pub fn read(file: &Input, visit: Visit) -> Result<Remarks> {
    let text = Text::open(file)?;
    let head = text.head.to_ascii_lowercase();
    let is_dump = head.trim_ascii_start().starts_with(b"<script") && !lenient_utf8(&head).contains("<body");
    file.named(|| if is_dump { read_dump(text.into_reader(), visit) } else { read_page(text.into_reader(), visit) })?;
    Ok(Remarks::default())
}

fn read_dump(mut reader: impl BufRead, visit: Visit) -> Result<()> {
    let (mut buffer, mut line) = (Vec::new(), 1);
    loop {
        let is_at_end = reader.read_until(b'>', &mut buffer)? == 0;
        let is_closed = buffer.len() >= END_OF_SCRIPT.len()
            && buffer[buffer.len() - END_OF_SCRIPT.len()..].eq_ignore_ascii_case(END_OF_SCRIPT);
        if !is_closed && !is_at_end {
            continue;
        }
        let element = lenient_utf8(&buffer[..buffer.len() - if is_closed { END_OF_SCRIPT.len() } else { 0 }]);
        // A line that was cut off lacks its end tag, and must not take the next record with it.
        for (position, piece) in element.split("\n<script").enumerate() {
            line += u64::from(position > 0);
            if let Some((_, body)) = piece.split_once('>') {
                let mut found = script(body, "");
                found.resize_with(found.len().max(1), || {
                    Found::faulty(Reason::NotAClaimReview, "the script holds no ClaimReview")
                });
                found.into_iter().try_for_each(|found| visit(&Place::Line(line), found))?;
            }
            line += piece.matches('\n').count() as u64;
        }
        if is_at_end {
            return Ok(());
        }
        buffer.clear();
    }
}

fn script(body: &str, url: &str) -> Vec<Found> {
    let json =
        body.trim().trim_start_matches("<!--").trim_end_matches("-->").replace("<![CDATA[", "").replace("//]]>", "");
    let json = json.trim().trim_end_matches("]]>").trim_end_matches(';');
    let parse = |json: &str| Raw(json.as_bytes()).parse::<Value>();
    let mut found = Vec::new();
    match parse(json).or_else(|cause| parse(&html_escape::decode_html_entities(json)).map_err(|_| cause)) {
        Ok(value) => json::search(&value, url, &mut found),
        Err(cause) if body.contains("ClaimReview") => {
            found.push(Found { url: url.to_owned(), ..Found::faulty(Reason::UnreadableRecord, cause) })
        }
        Err(_) => {}
    }
    found
}

fn read_page(reader: impl Read, visit: Visit) -> Result<()> {
    let mut bytes = Vec::new();
    if reader.take(MOST_PAGE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_PAGE_BYTES {
        return Err(Error::new("the page is larger than 20 MB, which is the limit").remedy("Save it as HTML only."));
    }
    let page = Html::parse_document(&lenient_utf8(&bytes));
    let select = |css| {
        let selector = Selector::parse(css).map_err(Error::new)?;
        Ok::<Vec<ElementRef>, Error>(page.select(&selector).collect())
    };
    let own_addresses = select("link[rel=canonical], meta[property='og:url']")?;
    let url =
        own_addresses.iter().find_map(|element| element.attr("href").or(element.attr("content"))).unwrap_or_default();
    let scripts = select("script[type*='ld+json' i]")?;
    let mut found: Vec<Found> =
        scripts.iter().flat_map(|element| script(&element.text().collect::<String>(), url)).collect();
    for element in select("[itemscope][itemtype*=ClaimReview]")? {
        json::search(&microdata(element, 0), url, &mut found);
    }
    found.resize_with(found.len().max(1), || Found::faulty(Reason::NotAClaimReview, "there is no ClaimReview markup"));
    found.into_iter().try_for_each(|found| visit(&"the page", found))
}

/// An item as the JSON-LD that says the same.
fn microdata(item: ElementRef, depth: usize) -> Value {
    let mut object = Map::from_iter([("@type".to_owned(), item.attr("itemtype").unwrap_or_default().into())]);
    let mut unvisited: Vec<ElementRef> = item.children().rev().filter_map(ElementRef::wrap).collect();
    while let Some(element) = unvisited.pop() {
        let is_item = element.attr("itemscope").is_some();
        for name in element.attr("itemprop").unwrap_or_default().split_whitespace().filter(|_| depth < MOST_ITEM_DEPTH)
        {
            let attribute = ["content", "datetime"]
                .iter()
                .chain(name.ends_with("url").then_some(&"href"))
                .find_map(|key| element.attr(key));
            let text = || attribute.map_or_else(|| element.text().collect(), str::to_owned).into();
            let value = if is_item { microdata(element, depth + 1) } else { text() };
            if let Value::Array(values) = object.entry(name).or_insert(Value::Array(Vec::new())) {
                values.push(value);
            }
        }
        if !is_item {
            unvisited.extend(element.children().rev().filter_map(ElementRef::wrap));
        }
    }
    Value::Object(object)
}
