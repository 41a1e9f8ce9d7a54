//! The Audit page.

use serde_json::{Value, json};

use crate::visit::Visit;

#[tokio::test]
async fn an_official_month_whose_ids_leak_gets_the_command_lines_audit_with_links_to_its_claims() {
    let visit = Visit::with_demo().await;
    let rows = (0..150_usize).map(|number| {
        let (event, label) = (number / 3, number % 3);
        let words = Vec::from_iter((1..9).map(|place| format!("w{}", (number * number + 7) * place * 7919 % 10_007)));
        let late = json!({"title": "<img src=x class=planted>", "published_datetime": "2025-12-20T00:00:00Z"});
        json!({"claim_id": format!("k{event}_{label}"), "event_id": format!("EV20251110{event:04}"), "claim": words.join(" "),
               "label": (["real", "fake", "ambiguous"][label]), "evidence": Vec::from_iter((event == 7).then_some(late))})
    });
    visit.write("month/livefact_0_cls.jsonl", String::from_iter(rows.map(|row| format!("{row}\n"))));
    visit.open("#/audit").await;
    visit.choose("release-folder", &["month"]).await;
    visit.find(".error[data-check=id_leaks_label]").await;
    let printed = String::from_utf8(visit.run(&["audit", "month", "--json"]).stdout).unwrap();
    assert_eq!(visit.download("audit.json", "audit.json").await, printed);
    visit.click(".error[data-check=late_evidence] a").await;
    visit.wait_for_text("Claims 1 to 3 of 3").await;
    visit.click("[name=window][value=during]").await;
    visit.wait_for_text("<img src=x class=planted>").await;
    assert_eq!(visit.count(".planted").await, 0);

    visit.write("cut/claims.json", r#"{"claims": [{"id": 1, "text": "Gloamford flooded", "integrity": {"sco"#);
    visit.open("#/audit").await;
    visit.choose("release", &["cut/claims.json"]).await;
    visit.find(".error[data-check=broken_files]").await;
    visit.end().await;
}

#[tokio::test]
async fn a_finding_opens_all_its_claims_with_twins_side_by_side() {
    let visit = Visit::start().await;
    let rows = (0..240).map(|id| format!("{id},Gloamford has lit {} new lamps,{}\n", id % 120, id % 7 < 3));
    visit.write("gold.csv", format!("id,claim,label\n{}", String::from_iter(rows)));
    visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    visit.open("#/audit").await;
    visit.click("[data-check=near_duplicates] a").await;
    visit.wait_for_text("Claims 1 to 25 of 240").await;
    visit.find(".twins").await;
    assert_eq!(visit.texts("[data-page='0'] .twins:first-child .mark a").await, ["0", "120"]);
    visit.end().await;
}

#[tokio::test]
async fn the_sites_own_release_gets_the_figures_of_the_command_line() {
    let visit = Visit::with_demo().await;
    visit.open("#/audit?release=demo-veritas-2024-Q4").await;
    visit.wait_for_text("0 errors").await;
    let [shown, printed] = [
        visit.download("audit.json", "audit.json").await,
        visit.claimbench(&["audit", "releases/demo-veritas-2024-Q4", "--json"]),
    ]
    .map(|json| serde_json::from_str::<Value>(&json).unwrap()["shortcuts"].take());
    assert!(shown == printed && shown[0]["accuracy"].is_number(), "{shown} is not {printed}");
    visit.end().await;
}
