//! The Release page.

use serde_json::Value;

use crate::fixtures::QUARTER;
use crate::visit::Visit;

#[tokio::test]
async fn the_card_gives_the_manifests_funnel_and_the_command_lines_files() {
    let (visit, release) = (Visit::with_demo().await, format!("releases/{QUARTER}"));
    visit.open("").await;
    visit.click(&format!("a[href='#/release?release={QUARTER}']")).await;
    visit.wait_for_text("eprint = {2604.04815}").await;
    let link = visit.find("a[href$='manifest.json']").await.attr("href").await.unwrap().unwrap();
    let manifest: Value = serde_json::from_slice(&std::fs::read(visit.path(&link)).unwrap()).unwrap();
    let kept = manifest["funnel"].as_array().unwrap().iter().map(|stage| stage["kept"].to_string());
    assert_eq!(visit.texts("[data-title^='Every stage'] td:nth-child(3)").await, Vec::from_iter(kept));
    visit.wait_for_text(manifest["labels_from"]["statement"].as_str().unwrap()).await;
    visit.select("by", "1").await;
    visit.find("img[alt^='Claims by']:not([alt$=class])").await;
    let claims = visit.download("claims.jsonl", &format!("{QUARTER}-claims.jsonl")).await;
    assert_eq!(claims, visit.claimbench(&["export", &release, "--as", "jsonl"]));
    let croissant = visit.download("croissant.json", &format!("{QUARTER}-croissant.json")).await;
    let gold = serde_json::from_str::<Value>(&croissant).unwrap()["distribution"][0]["contentUrl"].take();
    assert_eq!(gold, visit.find("a[href$='gold.json']").await.prop("href").await.unwrap().unwrap());
    visit.end().await;
}

#[tokio::test]
async fn revisions_withdrawals_and_the_contact_are_shown() {
    let visit = Visit::start().await;
    for rows in [
        "1,Gloamford flooded,true\n2,Gloamford votes,false\n3,Ivo Dunmoss fled,false\n5,It snows,true\n",
        "1,Gloamford flooded,false\n3,Ivo Dunmoss fled,false\n4,It rains,true\n5,It snows,true\n6,It hails,true\n",
    ] {
        visit.write("gold.csv", format!("id,claim,label\n{rows}"));
        visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    }
    visit.claimbench(&["withdraw", "3", "--reason", "On request", "--out", "releases"]);
    visit.claimbench(&["contact", "desk@gloam.example", "--out", "releases"]);
    visit.open("#/release").await;
    visit.find("[data-title='What changed']").await;
    let changes = visit.texts("[data-title='What changed'] td:last-child").await;
    assert_eq!(changes, ["2 claims added; 1 claim removed; 1 claim relabelled", "The first revision"]);
    assert_eq!(visit.texts("[data-title=Withdrawals] td").await, ["3", "On request"]);
    visit.find("footer a[href='mailto:desk@gloam.example']").await;
    visit.click("a[href^='#/release?release=imported-gold@']").await;
    visit.wait_for_text(": 4 claims").await;
    visit.click("header a[href^='#/browse']").await;
    visit.wait_for_text("This claim was withdrawn: On request").await;
    assert_eq!(visit.texts(".claim .text").await, ["Gloamford flooded", "Gloamford votes", "It snows"]);
    visit.end().await;
}
