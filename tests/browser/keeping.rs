//! What the visitor set, and the files that they gave, last through reloads, links and Back.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::fixtures::{QUARTER, claims, write_run};
use crate::visit::Visit;

/// Forty claims in two languages. A run that always says `true` is right on every `period`th.
fn write_gold(visit: &Visit, name: &str, period: usize) {
    let rows =
        (0..40).map(|id| format!("k{id},Gloamford has {id} lamps,{},{}\n", id % period == 0, ["en", "es"][id / 30]));
    visit.write(name, format!("id,claim,label,language\n{}", String::from_iter(rows)));
    visit.write("mine.csv", format!("id,prediction\n{}", String::from_iter((0..40).map(|id| format!("k{id},true\n")))));
}

async fn wait_for_accuracy(visit: &Visit, accuracy: f64) {
    visit
        .find(&format!("#results[aria-busy=false] [data-metric=accuracy][data-run=mine][data-value='{accuracy}']"))
        .await;
}

#[tokio::test]
async fn a_filtered_local_release_lasts_through_a_reload_and_its_link_names_its_files() {
    let visit = Visit::with_demo().await;
    write_gold(&visit, "gold.csv", 4);
    visit.open("#/score").await;
    visit.choose("predictions", &["gold.csv", "mine.csv"]).await;
    visit.select("where-language", "es").await;
    wait_for_accuracy(&visit, 0.2).await;
    visit.find("[name=group]").await.send_keys("Owls\n").await.unwrap();
    visit.wait_until("document.querySelector('#results')?.textContent.includes('Owls')").await;
    let link = visit.route().await;
    visit.browser.refresh().await.unwrap();
    wait_for_accuracy(&visit, 0.2).await;
    visit.wait_until("document.querySelector('[name=group]')?.value == 'Owls'").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.settle().await;
    assert_eq!(visit.count(".runs > li").await, 1);

    visit.forget().await;
    visit.open_in_new_tab(&link).await;
    visit.wait_for_text("This page needs gold.csv").await;
    assert_eq!(visit.count(".runs > li, [data-metric]").await, 0);
    visit.choose("predictions", &["gold.csv", "mine.csv"]).await;
    visit.assert_scores_like(&["gold.csv", "mine.csv", "--where", "language=es"]).await;
    assert_eq!(visit.route().await, link);
    visit.end().await;
}

#[tokio::test]
async fn other_gold_raises_a_question_whatever_its_name() {
    let visit = Visit::with_demo().await;
    write_gold(&visit, "gold.csv", 4);
    write_gold(&visit, "spring.csv", 2);
    visit.open("#/score").await;
    visit.choose("predictions", &["gold.csv"]).await;
    visit.wait_for_text("imported-gold").await;
    visit.choose("predictions", &["spring.csv", "mine.csv"]).await;
    visit.wait_for_text("spring.csv looks like gold, and gold.csv is open").await;
    assert_eq!(visit.count(".runs > li").await, 0);
    visit.click("[name=new-gold]").await;
    wait_for_accuracy(&visit, 0.5).await;
    visit.select("where-language", "es").await;

    // Alone, under the open gold's name, and while one of the site's releases is shown.
    write_gold(&visit, "mended/spring.csv", 5);
    for (release, file) in [("~local", "mended/spring.csv"), (QUARTER, "gold.csv")] {
        visit.select("release-id", release).await;
        visit.choose("predictions", &[file]).await;
        visit.click("dialog[open] button:last-child").await;
    }
    visit.browser.back().await.unwrap();
    visit.choose("release", &["mended/spring.csv"]).await;
    visit.wait_for_text("spring.csv has changed").await;
    visit.assert_scores_like(&["mended/spring.csv", "mine.csv", "--where", "language=es"]).await;
    visit.end().await;
}

#[tokio::test]
async fn unreadable_answers_to_another_quarter_are_blamed_and_not_their_ids() {
    let visit = Visit::with_demo().await;
    let claims = claims(&visit, "releases/demo-veritas-2025-Q1");
    let rows =
        claims.iter().zip(["True", "False"].iter().cycle()).map(|(claim, said)| format!("{},{said}\n", claim["id"]));
    visit.write("mine.csv", format!("id,prediction\n{}", String::from_iter(rows)));
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.wait_for_text("52 answers unparsed").await;
    assert_eq!(visit.route().await, "#/score?release=demo-veritas-2025-Q1");
    visit.end().await;
}

#[tokio::test]
async fn the_parts_of_a_run_are_joined_on_request() {
    let visit = Visit::with_demo().await;
    let month = "releases/demo-livefact-2025-11";
    for (variant, said) in [("original", "Real"), ("shifted", "Fake")] {
        let rows = claims(&visit, month).into_iter().map(|claim| format!("{},after,{said}\n", claim["id"]));
        visit.write(&format!("mine/mine_{variant}.csv"), format!("id,window,prediction\n{}", String::from_iter(rows)));
    }
    visit.open("#/score").await;
    visit.choose("predictions", &["mine/mine_original.csv", "mine/mine_shifted.csv"]).await;
    visit.click("#results[aria-busy=false]").await;
    visit.click("[name=join]").await;
    visit.assert_scores_like(&[month, "mine"]).await;
    visit.click("[name=remove]").await;

    let release = format!("releases/{QUARTER}");
    write_run(&visit, &release, "late/late_1.csv");
    let rest = claims(&visit, &release).into_iter().skip(3).step_by(17).map(|claim| format!("{},-1\n", claim["id"]));
    visit.write("late/late_2.csv", format!("id,prediction\n{}", String::from_iter(rest)));
    visit.choose("predictions", &["late/late_1.csv"]).await;
    visit.find("[data-run=late_1]").await;
    visit.choose("predictions", &["late/late_2.csv"]).await;
    let set_cutoff = async |day: &str| {
        let input = "const input = document.querySelector('.runs li:nth-child(2) [name=cutoff]')";
        visit
            .script(&format!(
                "{input}; input.value = '{day}'; input.dispatchEvent(new Event('change', {{bubbles: true}}))"
            ))
            .await;
        visit.settle().await;
    };
    visit.find("[name=join]").await;
    set_cutoff("2025-11-01").await;
    visit.click("[name=join]").await;
    visit.wait_for_text("cutoffs or evidence scores differ").await;
    visit.click("[name=dismiss]").await;
    set_cutoff("").await;
    visit.click("[name=join]").await;
    visit.assert_scores_like(&[&release, "late"]).await;
    visit.browser.refresh().await.unwrap();
    visit.assert_scores_like(&[&release, "late"]).await;
    visit.end().await;
}

#[tokio::test]
async fn a_release_from_its_data_card_scores_as_the_sites_own_and_its_reference_opens() {
    let visit = Visit::with_demo().await;
    for id in [QUARTER, "demo-livefact-2025-11"] {
        visit.open(&format!("#/release?release={id}")).await;
        visit.wait_for_text(&format!("@misc{{{id},")).await;
        let zip = visit.save("[name='revision.zip']", &format!("{id}-revision.zip")).await;
        visit.write("revision.zip", &zip);
        zip::ZipArchive::new(Cursor::new(zip)).unwrap().extract(visit.path("unpacked")).unwrap();
        visit.write("claims.jsonl", visit.download("claims.jsonl", &format!("{id}-claims.jsonl")).await);
        let folder = visit.path("unpacked").join(id).read_dir().unwrap().next().unwrap().unwrap();
        let run = folder.path().join("sample/simulated-weak.csv");
        let cited = format!("{id}@{}", folder.file_name().display());
        let scored = |release: &str| {
            let printed = visit.claimbench(&["score", release, run.to_str().unwrap(), "--json"]);
            serde_json::from_str::<Value>(&printed).unwrap()
        };
        for release in ["revision.zip", "claims.jsonl", &format!("releases/{cited}")] {
            assert_eq!(scored(release), scored(&format!("releases/{id}")), "{release}");
        }
        visit.wait_for_text(&format!("#/release?release={cited}")).await;
    }
    visit.open("#/release?release=~all").await;
    visit.wait_for_text("name its parts too").await;
    visit.open_in_new_tab("#/browse?release=demo-veritas-2024-Q3-to-2025-Q4").await;
    visit.wait_for_text("of 312").await;
    visit.end().await;
}

#[tokio::test]
async fn each_page_is_as_it_was_left_and_back_returns_to_an_open_dialog() {
    let visit = Visit::with_demo().await;
    visit.open("#/browse").await;
    visit.select("where-class", "Intact").await;
    visit.wait_for_text("of 25").await;
    visit.click("nav a[href^='#/score']").await;
    visit.click("[name=sample]").await;
    visit.click("#results[aria-busy=false] [data-metric=mse] button").await;
    visit.wait_for_text("1 to 25 of 52").await;
    visit.click("dialog [name=next]").await;
    visit.wait_for_text("26 to 50 of 52").await;
    visit.click("dialog [name=close]").await;
    visit.click("nav a[href^='#/browse']").await;
    visit.wait_for_text("Claims 1 to 25 of 25").await;
    visit.click("nav a[href^='#/score']").await;
    visit.click("#results[aria-busy=false] [data-metric=mse] button").await;
    visit.click(".answer a").await;
    visit.wait_for_text("Claims 1 to 1 of 1").await;
    visit.browser.back().await.unwrap();
    visit.find("dialog[open] .answer").await;
    visit.end().await;
}

#[tokio::test]
async fn parquet_opens_and_only_then_is_its_reader_loaded() {
    let visit = Visit::with_demo().await;
    let release = format!("releases/{QUARTER}");
    visit.claimbench(&["export", &release, "--as", "huggingface", "--out", "hub"]);
    let parquet = visit.path("hub/data").read_dir().unwrap().next().unwrap().unwrap().path();
    write_run(&visit, &release, "mine.csv");
    let modules = || Vec::from_iter(visit.requests().into_iter().filter(|it| it.contains(".wasm")).skip(2));
    visit.open("#/score").await;
    visit.choose("predictions", &["mine.csv"]).await;
    visit.assert_scores_like(&[&release, "mine.csv"]).await;
    assert_eq!(json!(modules()), json!([]));
    visit.choose("release", &[parquet.to_str().unwrap()]).await;
    visit.wait_for_text("From your computer").await;
    visit.assert_scores_like(&[parquet.to_str().unwrap(), "mine.csv"]).await;
    assert!(matches!(&modules()[..], [only] if only.contains("parquet")), "{:?}", modules());
    visit.end().await;
}

#[tokio::test]
async fn what_the_first_version_kept_opens_and_a_damaged_run_is_reported() {
    const FILL: &str = "const [records, done] = arguments, opening = indexedDB.open('claimbench-work-1');
        const value = it => it.file ? new File([it.text], it.file) : Array.isArray(it) ? it.map(value) : it;
        opening.onsuccess = () => {
            const transaction = opening.result.transaction('work', 'readwrite');
            Object.entries(records).forEach(([key, it]) => transaction.objectStore('work').put(value(it), key));
            transaction.oncomplete = () => done(null);
        }";
    let visit = Visit::with_demo().await;
    let mut records: Value = serde_json::from_str(include_str!("../fixtures/claimbench-work-1.json")).unwrap();
    records["run 1"] = json!("{");
    visit.open("#/score").await;
    visit.find(".facts").await;
    visit.browser.execute_async(FILL, vec![records]).await.unwrap();
    visit.browser.refresh().await.unwrap();
    // By the column that was named. The one called `label` would give 0.75.
    wait_for_accuracy(&visit, 0.25).await;
    visit.wait_until("document.querySelector('[name=group]')?.value == 'Owls'").await;
    visit.wait_for_text("A run that this browser kept cannot be read").await;
    visit.end().await;
}
