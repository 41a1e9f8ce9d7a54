//! Official releases, opened from the visitor's computer.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::visit::Visit;

/// A bitmap of one pixel.
const IMAGE: &[u8] = b"BM\x1e\0\0\0\0\0\0\0\x1a\0\0\0\x0c\0\0\0\x01\0\x01\0\x01\0\x18\0\xff\0\0\0";

#[tokio::test]
async fn a_zip_is_read_in_place_beyond_4_gib_and_media_load_when_shown() {
    let visit = Visit::with_demo().await;
    let claims = [(1, "image", "images/1.jpg"), (2, "video", "videos/2.mp4")].map(|(id, kind, path)| {
        json!({"id": id, "text": "Gloamford has a flying tram", "date": "2024-01-05", "language": "en",
               "media": [{"type": kind, "id": id, "file_path": path}], "integrity": {"score": -0.5}})
    });
    // A hole, which takes no space on disk, stands in for gigabytes of other media.
    let mut file = File::create(visit.path("official.zip")).unwrap();
    file.write_all(b"PK\x03\x04").unwrap();
    file.seek(SeekFrom::Start(5 << 30)).unwrap();
    let (mut zip, claims) = (zip::ZipWriter::new(file), json!({"claims": claims}).to_string());
    for (name, bytes) in [("q1/claims.json", claims.as_bytes()), ("q1/images/1.jpg", IMAGE), ("q1/videos/2.mp4", b"")] {
        zip.start_file(name, SimpleFileOptions::default().large_file(true)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    visit.write("results.csv", "claim_id,verdict,status\n1,Compromised (certain),success\n2,,error\n");
    visit.open("#/score").await;
    visit.choose("release", &["official.zip"]).await;
    visit.choose("predictions", &["results.csv"]).await;
    visit.assert_scores_like(&["official.zip", "results.csv"]).await;
    visit.click(".brand").await;
    visit.click("nav a[href^='#/browse']").await;
    visit.find(".claim img").await;
    let width =
        "const image = document.querySelector('.claim img'); return image.decode().then(() => image.naturalWidth)";
    assert_eq!(visit.script(width).await, 1);
    assert_eq!(visit.find(".claim button").await.text().await.unwrap(), "Show video:2");
    visit.wait_for_text("This browser cannot keep official.zip").await;
    visit.browser.refresh().await.unwrap();
    visit.wait_for_text("This page needs official.zip").await;
    visit.end().await;
}

#[tokio::test]
async fn livefact_opens_as_a_folder_and_a_file_for_each_window_makes_one_run() {
    let visit = Visit::with_demo().await;
    let label = |number: usize| ["real", "fake", "ambiguous"][number % 3];
    for (shift, window) in ["-3", "0", "+3"].into_iter().enumerate() {
        for mode in ["cls", "inf"] {
            let lines = (0..12).map(|number| {
                let label = label(if (window, mode) == ("-3", "inf") { 2 } else { number });
                format!("{}\n", json!({"claim_id": format!("k{number}"), "event_id": number / 3, "claim": "Gloamford flooded", "label": label}))
            });
            visit.write(&format!("month/livefact_{window}_{mode}.jsonl"), String::from_iter(lines));
        }
        let rows = (0..12).map(|number| format!("k{number},[[{}]]\n", label(number + shift * (number % 2))));
        visit.write(&format!("mine/mine_{window}.csv"), format!("id,response\n{}", String::from_iter(rows)));
    }
    visit.open("#/score").await;
    visit.choose("release-folder", &["month"]).await;
    visit.wait_for_text("imported-livefact").await;
    visit.choose("predictions", &["mine/mine_-3.csv", "mine/mine_0.csv", "mine/mine_+3.csv"]).await;
    let overall = visit.find("[data-metric=overall]").await.attr("data-value").await.unwrap().unwrap();
    visit.click("[name=remove]").await;
    visit.choose("predictions-folder", &["mine"]).await;
    visit.assert_scores_like(&["month", "mine"]).await;
    assert_ne!(overall, "null");
    assert_eq!(visit.find("[data-metric=overall]").await.attr("data-value").await.unwrap().unwrap(), overall);
    visit.end().await;
}
