//! The Browse page.

use serde_json::json;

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
        visit.open_in_new_tab(&format!("#/browse?release={release}&gold=hidden")).await;
        visit.find(".claim").await;
        assert_eq!(visit.count(".claim .tag, .claim details, [data-tone], .claim a[target]").await, 0);
        let guess = visit.find(".claim [name=guess]").await;
        guess.click().await.unwrap();
        let is_right = visit.find(".claim p.line .tag").await.text().await.unwrap() == guess.text().await.unwrap();
        visit.wait_for_text(&format!("{} of 1 right", u8::from(is_right))).await;
        assert_eq!(visit.count("[data-tone]").await, 1);
    }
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
