//! What a release or a run may not do to the page.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::visit::Visit;

const MARKUP: &str = "<img src=x class=planted>";

async fn assert_harmless(visit: &Visit, shown: &str) {
    visit.find(shown).await;
    visit.settle().await;
    visit.wait_for_text(MARKUP).await;
    let links = "a:not([href^=\"#/\"], [href^=\"releases/\"], [href^=\"https://\"], [download], :not([href]))";
    assert_eq!(visit.count(&format!(".planted, {links}")).await, 0, "{}", visit.route().await);
    // Markup that broke out of a chart's text would leave it no SVG that loads.
    let charts =
        "return Promise.all([...document.querySelectorAll('.chart img')].map(it => it.decode())).then(() => true)";
    assert_eq!(visit.script(charts).await, true);
}

#[tokio::test]
async fn markup_and_links_in_a_release_or_a_run_stay_text_on_every_page() {
    let visit = Visit::start().await;
    let claims = [(MARKUP, MARKUP, "javascript:void(0)"), ("2", "en", "data:text/html,x")].map(|(id, language, url)| {
        let rating = json!({"score": 1, "justification": MARKUP});
        json!({"id": id, "text": MARKUP, "language": language, "publisher": language, "review_url": url, "media": [], "integrity": rating})
    });
    visit.write("claims.json", json!({"claims": claims}).to_string());
    visit.claimbench(&["import", "claims.json", "--out", "work"]);
    let run = format!("{MARKUP}.csv");
    visit.write(&run, format!("id,response\n{MARKUP},{MARKUP} [[Intact]]\n2,Compromised\n"));
    let facts = ["--organisation", MARKUP, "--tag", MARKUP, "--cost", "1"];
    visit.claimbench(&[&["submit", "work/imported-veritas", &run], &facts[..]].concat());
    visit.publish("work");
    let index = std::fs::read_to_string(visit.path("releases/index.json")).unwrap();
    visit.write("releases/index.json", index.replacen('{', "{\"contact\": \"javascript:void(0)\",", 1));
    visit.open("#/browse").await;
    assert_harmless(&visit, ".claim").await;
    assert_eq!(visit.texts(".claim .text").await, [MARKUP; 2]);
    visit.open("#/leaderboard").await;
    assert_harmless(&visit, ".chart").await;
    visit.open("#/release").await;
    visit.select("by", "1").await;
    visit.click(".part details summary").await;
    assert_harmless(&visit, ".chart").await;
    visit.open("#/score?by=language").await;
    visit.choose("predictions", &[&run]).await;
    assert_eq!(visit.find("[data-metric=mse]").await.attr("data-run").await.unwrap().unwrap(), MARKUP);
    visit.click("[data-metric=mse] button").await;
    assert_harmless(&visit, ".reply").await;
    visit.end().await;
}

#[tokio::test]
async fn bombs_are_refused_by_name_and_the_worker_goes_on() {
    let visit = Visit::with_demo().await;
    // A gzip file may repeat its member, so gigabytes take no time to make.
    let packed = |bytes: &[u8]| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        gzip.write_all(bytes).unwrap();
        gzip.finish().unwrap()
    };
    visit.write("cell.csv.gz", [packed(b"id,prediction\n1,"), packed(&vec![b'x'; 1 << 20]).repeat(5000)].concat());
    visit
        .write("deep.json", format!("[{{\"id\": 1, \"prediction\": {}{}}}]", "[".repeat(100_000), "]".repeat(100_000)));
    // The size that a zip states is what counts, since a member that turns out larger is damaged.
    let mut zip = zipped(&[("run.csv", "id,prediction\n".repeat(100_000).as_bytes())]);
    let listing = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[listing + 24..listing + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    visit.write("run.zip", zip);
    visit.open("#/score").await;
    for file in ["deep.json", "cell.csv.gz", "run.zip"] {
        visit.choose("predictions", &[file]).await;
        let message = visit.find(".runs .error").await.text().await.unwrap();
        assert!(message.contains("limit"), "{message}");
        visit.click("[name=remove]").await;
    }
    visit.click("[name=sample]").await;
    visit.find("[data-metric=mse]").await;
    visit.end().await;
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn an_image_past_the_limit_or_outside_its_release_is_not_shown() {
    let visit = Visit::with_demo().await;
    // One pixel on a canvas of any size.
    let gif = |side: u16| {
        let rest = b"\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;";
        [&b"GIF89a"[..], &side.to_le_bytes(), &side.to_le_bytes(), rest].concat()
    };
    let claims = [(1, "images/1.gif"), (2, "images/2.gif"), (3, "../icon.svg")].map(|(id, path)| {
        json!({"id": id, "text": "A tram", "media": [{"type": "image", "id": id, "file_path": path}], "integrity": -1})
    });
    let claims = json!({"claims": claims}).to_string();
    let members = [("claims.json", claims.as_bytes()), ("images/1.gif", &gif(9)), ("images/2.gif", &gif(20_000))];
    visit.write("official.zip", zipped(&members));
    visit.open("#/score").await;
    visit.choose("release", &["official.zip"]).await;
    visit.wait_for_text("imported-veritas").await;
    visit.click("nav a[href^='#/browse']").await;
    visit.wait_for_text("20,000 × 20,000 pixels, and the limit is 50 megapixels").await;
    visit.wait_for_text("not among the opened files").await;
    assert_eq!(visit.count(".claim img:not([hidden])").await, 1);
    visit.end().await;
}

#[tokio::test]
async fn an_index_cannot_send_the_page_out_of_its_folder() {
    let visit = Visit::with_demo().await;
    let mut index: serde_json::Value =
        serde_json::from_slice(&std::fs::read(visit.path("releases/index.json")).unwrap()).unwrap();
    index["releases"][0]["revisions"] = json!(["../../elsewhere"]);
    visit.write("releases/index.json", index.to_string());
    visit.open("#/").await;
    visit.wait_for_text("../../elsewhere").await;
    assert!(visit.requests().iter().all(|path| !path.contains("elsewhere")));
    visit.end().await;
}
