//! Every page, as axe-core sees it and as the keyboard reaches it.

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use serde_json::json;

use crate::fixtures::{QUARTER, with_leaderboards};
use crate::visit::{Visit, setting};

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";

/// Wide and light, and then narrow and dark.
async fn assert_accessible(visit: &Visit) {
    visit.settle().await;
    for (width, scheme) in [(1280, "light"), (375, "dark")] {
        visit.resize(width).await;
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        visit.devtools("Emulation.setEmulatedMedia", media).await;
        let run = "return axe.run({resultTypes: ['violations'], preload: false}).then(it => it.violations\
                   .filter(({impact}) => impact == 'serious' || impact == 'critical').map(it => [it.id, it.nodes[0].html]))";
        assert_eq!(visit.script(run).await, json!([]), "{} in {scheme}", visit.route().await);
        let overflow = "return document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(visit.script(overflow).await, 0, "{} at {width} px", visit.route().await);
    }
}

#[tokio::test]
async fn no_page_has_a_serious_finding_or_is_wider_than_a_phone() {
    let visit = with_leaderboards().await;
    visit
        .browser
        .update_timeouts(fantoccini::wd::TimeoutConfiguration::new(
            Some(std::time::Duration::from_secs(180)),
            None,
            None,
        ))
        .await
        .unwrap();
    visit.open("").await;
    visit.find("table").await;
    visit.script(&std::fs::read_to_string(setting("CLAIMBENCH_AXE")).unwrap()).await;
    let month = visit.texts("td a").await.into_iter().find(|text| text.contains("livefact")).unwrap();
    for (route, shown) in [
        ("#/".to_owned(), "table"),
        (format!("#/browse?release={QUARTER}&where=language=ar"), ".claim"),
        (format!("#/browse?release={month}&gold=hidden&where=class=Fake"), "[name=guess]"),
        ("#/leaderboard".to_owned(), "[data-title='MSE by release']"),
        ("#/release".to_owned(), "pre"),
        ("#/audit".to_owned(), "#audit"),
        ("#/review".to_owned(), ".drop"),
    ] {
        visit.open(&route).await;
        visit.find(shown).await;
        assert_accessible(&visit).await;
    }
    visit.open(&format!("#/score?release={month}&by=class")).await;
    visit.click("[name=sample]").await;
    visit.find("#results").await;
    assert_accessible(&visit).await;
    visit.click("[name=disagree]").await;
    visit.find(".answer").await;
    assert_accessible(&visit).await;
    visit.end().await;
}

#[tokio::test]
async fn the_keyboard_alone_gets_from_the_home_page_to_the_claims_behind_a_number_and_back() {
    let visit = Visit::with_demo().await;
    let press = async |key: &str| {
        let value = key.chars().next().unwrap();
        let keys = KeyActions::new("keys".into()).then(KeyAction::Down { value }).then(KeyAction::Up { value });
        visit.browser.perform_actions(keys).await.unwrap();
    };
    let is_on = async |css| visit.script(&format!("return document.activeElement.matches('{css}')")).await == true;
    visit.open("").await;
    for target in ["[name=sample]", "[data-metric=mse] button"] {
        visit.find(target).await;
        for presses in 0.. {
            assert!(presses < 120, "{target} was never reached");
            if is_on(target).await {
                break;
            }
            press(TAB).await;
        }
        press(ENTER).await;
    }
    visit.find("dialog[open] .answer").await;
    press(ESCAPE).await;
    visit.wait_until("!document.querySelector('dialog[open]')").await;
    assert!(is_on("[data-metric=mse] button").await);
    visit.end().await;
}
