//! The Browse page.

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use serde_json::json;

use crate::fixtures::{QUARTER, claims};
use crate::visit::Visit;

#[tokio::test]
async fn claims_are_browsed_by_quarter_and_filter_and_the_url_keeps_both() {
    let visit = Visit::with_demo().await;
    visit.open("").await;
    visit.click("a[href='#/browse?release=demo-veritas-2024-Q4']").await;
    visit.wait_for_text("Claims 1 to 25 of 52").await;
    visit.click(".pager a:last-child").await;
    visit.wait_for_text("Claims 26 to 50 of 52").await;
    visit.select("release-id", "~all").await;
    visit.select("where-quarter", "2025-Q2").await;
    visit.select("where-language", "ar").await;
    visit.select("sort", "release").await;
    visit.browser.refresh().await.unwrap();
    visit.find(".claim").await;
    let exported = visit.claimbench(&["export", "releases/demo-veritas-2025-Q2", "--as", "jsonl"]);
    let claims = exported.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let expected: Vec<_> =
        claims.filter(|claim| claim["language"] == "ar").map(|claim| json!([claim["text"], "rtl"])).collect();
    let shown = "return [...document.querySelectorAll('.claim .text')].map(it => [it.textContent, getComputedStyle(it).direction])";
    assert_eq!(visit.script(shown).await, json!(expected));
    visit.open("#/browse?release=absent").await;
    visit.wait_for_text("no release \"absent\"").await;
    visit.end().await;
}

#[tokio::test]
async fn gold_that_was_changed_on_the_server_is_refused() {
    let visit = Visit::with_demo().await;
    let revision = visit.path("releases/demo-veritas-2025-Q4").read_dir().unwrap().next().unwrap().unwrap().path();
    let gold = std::fs::read_to_string(revision.join("gold.json")).unwrap();
    std::fs::write(revision.join("gold.json"), gold.replacen("-1.0", "1.0", 1)).unwrap();
    visit.open("#/score").await;
    visit.wait_for_text("gold.json: the release is damaged").await;
    visit.open("#/browse").await;
    visit.find(".error").await;
    assert_eq!(visit.count(".empty, .claim").await, 0);
    std::fs::write(revision.join("gold.json"), gold).unwrap();
    visit.click("[name=again]").await;
    visit.find(".claim").await;
    visit.end().await;
}

#[tokio::test]
async fn a_search_in_any_script_has_a_url_and_each_step_can_be_taken_back() {
    let visit = Visit::start().await;
    let texts = [
        "La vacunación de Gloamford terminó",
        "اللُّقَاح وصل إلى غلومفورد",
        "格洛姆福德的疫苗已经到了",
        "Gloamford flooded",
    ];
    let rows = texts.iter().enumerate().map(|(id, text)| format!("{id},{text},{}\n", id % 2 == 0));
    visit.write("gold.csv", format!("id,claim,label\n{}", String::from_iter(rows)));
    visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    for (typed, found) in [("gloamford VACUNACION", 0), ("اللقاح", 1), ("疫苗", 2)] {
        visit.open_in_new_tab("#/browse").await;
        visit.find("[name=q]").await.send_keys(typed).await.unwrap();
        visit.wait_for_text("Claims 1 to 1 of 1").await;
        visit.open_in_new_tab(&visit.route().await).await;
        visit.find(".claim").await;
        assert_eq!(visit.texts(".claim .text").await, [texts[found]]);
    }
    visit.click(".side a.button").await;
    visit.wait_for_text("of 4").await;
    visit.select("where-class", "false").await;
    visit.wait_for_text("of 2").await;
    assert_eq!(visit.card(texts[3], ".mark strong").await, ["Benchmark item: false or misleading"]);
    visit.click_in_card(texts[3], ".mark a").await;
    visit.wait_for_text("of 1").await;
    assert_eq!(visit.route().await, "#/browse?release=imported-gold&claim=3");
    for (is_back, shown) in [(true, "of 2"), (true, "of 4"), (false, "of 2")] {
        if is_back { visit.browser.back().await } else { visit.browser.forward().await }.unwrap();
        visit.wait_for_text(shown).await;
    }
    visit.find("[name=q]").await.send_keys("unicorn").await.unwrap();
    visit.wait_for_text("No claim meets these filters").await;
    visit.end().await;
}

#[tokio::test]
async fn hidden_gold_shows_nowhere_until_the_visitor_has_guessed() {
    let visit = Visit::with_demo().await;
    let month = visit.path("releases").read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    for release in month.filter(|name| name.contains("livefact") || name.ends_with("2025-Q1")) {
        visit.open_in_new_tab(&format!("#/browse?release={release}&gold=hidden&where=class=Fake")).await;
        let (claims, is_month) = (claims(&visit, &format!("releases/{release}")), release.contains("livefact"));
        visit.wait_for_text(&format!("Claims 1 to 25 of {}", claims.len())).await;
        visit.wait_for_text(if is_month { "Its final label (CLS)?" } else { "Its Integrity?" }).await;
        assert_eq!(visit.count(".claim .tag, .claim details, [data-tone], .claim a, [name=where-class]").await, 0);
        assert_eq!(visit.count(".timeline .sound, [name=where-publisher], [name=where-rectified]").await, 0);
        let page = visit.script("return document.body.innerText").await.to_string();
        let telling = claims.iter().flat_map(|claim| [&claim["id"], &claim["claimant"]]).filter_map(|it| it.as_str());
        let cards = visit.texts(".claim .mark").await.concat();
        assert_eq!(telling.filter(|it| cards.contains(it)).count(), 0);
        assert!(!page.contains("25 Intact") && !page.contains("30 Fake"), "{page}");
        let guess = visit.find(".claim [name=guess]").await;
        guess.click().await.unwrap();
        let is_right = visit.find(".claim p.line .tag").await.text().await.unwrap() == guess.text().await.unwrap();
        visit.wait_for_text(&format!("{} of 1 right", u8::from(is_right))).await;
        assert_eq!(visit.count("[data-tone]").await, 1);
    }
    visit.end().await;
}

#[tokio::test]
async fn the_timeline_selects_quarters_and_its_counts_follow_the_filters() {
    let visit = Visit::with_demo().await;
    visit.open("").await;
    visit.click(".timeline [value='2025-Q1']").await;
    visit.wait_for_text("Claims 1 to 25 of 52").await;
    assert_eq!(visit.route().await, "#/browse?release=~all&where=date=2025-01-01..2025-03-31");
    let mut drag = MouseActions::new("mouse".into());
    for (quarter, button) in [
        ("2025-Q2", PointerAction::Down { button: MOUSE_BUTTON_LEFT }),
        ("2024-Q4", PointerAction::Up { button: MOUSE_BUTTON_LEFT }),
    ] {
        let element = visit.find(&format!(".timeline [value='{quarter}']")).await;
        drag = drag.then(PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 }).then(button);
    }
    visit.script("document.querySelector('.timeline').scrollIntoView({block: 'center'})").await;
    visit.browser.perform_actions(drag).await.unwrap();
    visit.wait_for_text("of 156").await;
    visit.select("where-class", "Unknown").await;
    visit.wait_for_text("Claims 1 to 6 of 6").await;
    visit
        .find(".timeline [aria-label='2025-Q4: 2 claims (0 Compromised, 0 Intact, 2 Unknown)'][aria-pressed=false]")
        .await;
    visit.find(".claim").await;
    let dates = visit.texts(".claim .mark span:first-of-type").await;
    assert!(dates.len() == 6 && dates.iter().rev().is_sorted(), "{dates:?}");
    assert!(visit.texts("[name=where-language] option").await.iter().any(|it| it.starts_with("Arabic")));
    visit.end().await;
}

#[tokio::test]
async fn after_next_the_keyboard_goes_on_from_the_first_claim_that_is_shown() {
    let visit = Visit::start().await;
    let rows = (1..=200).map(|id| format!("{id},Gloamford has {id} lamps,{}\n", id % 2 == 0));
    visit.write("gold.csv", format!("id,claim,label\n{}", String::from_iter(rows)));
    visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    visit.open("#/browse").await;
    for first in [26, 51, 76, 101] {
        visit.settle().await;
        visit.click(".pager a:last-child").await;
        visit.wait_for_text(&format!("Claims {first} to")).await;
    }
    visit.settle().await;
    visit.browser.active_element().await.unwrap().send_keys("\u{e004}").await.unwrap();
    assert_eq!(visit.texts(".claim:focus .text").await, ["Gloamford has 101 lamps"]);
    visit.end().await;
}

#[tokio::test]
async fn on_a_phone_a_claims_link_shows_it_first_and_a_search_leaves_it() {
    let visit = Visit::with_demo().await;
    visit.resize(375).await;
    let claims = claims(&visit, &format!("releases/{QUARTER}"));
    visit.open(&format!("#/browse?release={QUARTER}&claim={}", claims[0]["id"].as_str().unwrap())).await;
    visit.wait_for_text("This shows only the link's claim").await;
    visit.wait_until("document.querySelector('.claim .text')?.getBoundingClientRect().bottom < innerHeight").await;
    let other = claims[1]["text"].as_str().unwrap();
    visit.find("[name=q]").await.send_keys(&format!("“{other}”!")).await.unwrap();
    visit.wait_for_text(other).await;
    visit.end().await;
}

#[tokio::test]
async fn the_demo_has_pictures_a_video_and_twins() {
    let visit = Visit::with_demo().await;
    visit.open("#/browse?release=demo-veritas-media-2026-Q1").await;
    visit.wait_for_text("Rectified").await;
    visit.find(".claim img:not([hidden])").await;
    visit.script("document.querySelector('.media button').click()").await;
    visit.wait_until("document.querySelector('video')?.videoWidth > 0").await;
    visit.end().await;
}

#[tokio::test]
async fn a_list_of_25_000_claims_scrolls_anywhere_and_holds_only_those_near_the_screen() {
    let visit = Visit::start().await;
    let rows =
        (1..=25_000).map(|id| format!("{id},Gloamford has {id} {}lamps,{}\n", "very ".repeat(id % 60), id % 2 == 0));
    visit.write("gold.csv", format!("id,claim,label\n{}", String::from_iter(rows)));
    visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    let at_top = "[...document.querySelectorAll('.claim')].find(it => it.getBoundingClientRect().top > 50)";
    visit.open("#/browse?page=500").await;
    visit.wait_for_text("Claims 12,476 to 12,500 of 25,000").await;
    visit.settle().await;
    visit.wait_until(&format!("{at_top}.textContent.includes('has 12476 ')")).await;
    // The page above comes while this claim is in view, and must not move it.
    visit
        .script(&format!("window.kept = {at_top}; window.before = kept.getBoundingClientRect().top; scrollBy(0, -300)"))
        .await;
    visit.wait_for_text("has 12426 ").await;
    visit.wait_until("Math.abs(kept.getBoundingClientRect().top - before - 300) < 3").await;
    assert_eq!(visit.route().await, "#/browse?page=499");
    visit.script("scrollTo(0, document.body.scrollHeight)").await;
    visit.wait_for_text("has 25000 ").await;
    assert!(visit.count(".claim").await.as_u64() <= Some(75));
    assert!(visit.requests().iter().filter(|request| request.contains("/claims/")).count() < 6);
    visit.end().await;
}
