//! The Review page.

use serde_json::{Value, json};

use crate::visit::Visit;

const BACK: &str = "\u{e012}";
pub const SKIP: &str = "\u{e014}";

impl Visit {
    pub async fn press(&self, keys: &str) {
        self.find("body").await.send_keys(keys).await.unwrap();
    }

    pub async fn sit_down(&self, reviewer: &str) {
        self.find("input[name=reviewer]").await.send_keys(&format!("{reviewer}\n")).await.unwrap();
        self.find(".review").await;
    }

    /// The claim's text and the question's key, unless the review is over.
    pub async fn asked(&self) -> Option<[String; 2]> {
        self.find("[data-question], #end").await;
        let script = "const question = document.querySelector('[data-question]');\
                      return question && [document.querySelector('.asked .text').textContent, question.dataset.question]";
        serde_json::from_value(self.script(script).await).unwrap()
    }

    /// Answers by keyboard, up to so many questions.
    pub async fn answer(&self, most: usize, key: impl Fn(&str, &str) -> &'static str) {
        for _ in 0..most {
            let Some([text, question]) = self.asked().await else { return };
            self.press(key(&text, &question)).await;
        }
    }

    /// Saves the decisions as `rounds/<reviewer>.json`, and makes way for the next reviewer.
    pub async fn hand_in(&self, bundle_name: &str, reviewer: &str) -> Value {
        let saved = self.download("save", &format!("{bundle_name}-decisions-{reviewer}.json")).await;
        self.write(&format!("rounds/{reviewer}.json"), &saved);
        self.click("[name=leave]").await;
        serde_json::from_str(&saved).unwrap()
    }
}

const MARKUP: &str = "<img src=x class=planted>";

/// One event with two claims, and one, two and three headlines in its windows.
async fn with_bundle() -> Visit {
    let visit = Visit::with_demo().await;
    for (last, window) in ["-3", "0", "+3"].into_iter().enumerate() {
        let evidence =
            Vec::from_iter((0..=last).map(|it| json!({"title": format!("News {it} {MARKUP}"), "source": MARKUP})));
        let rows = ["real", "fake"].into_iter().enumerate().map(|(id, label)| {
            let claim = format!("Gloamford built {id} bridges {MARKUP}");
            json!({"claim_id": id, "event_id": 1, "claim": claim, "context": MARKUP, "label": label, "evidence": evidence})
        });
        visit.write(
            &format!("month/livefact_{window}_cls.jsonl"),
            String::from_iter(rows.map(|row| format!("{row}\n"))),
        );
    }
    visit.claimbench(&["review", "export", "month", "--out", "bundle.json"]);
    visit.open("#/review").await;
    visit.choose("bundle", &["bundle.json"]).await;
    visit
}

#[tokio::test]
async fn later_evidence_waits_for_every_claim_of_the_event_and_a_slip_can_be_mended() {
    let visit = with_bundle().await;
    visit.sit_down("Ada").await;
    for (headlines, key) in [(1, "a"), (1, "3"), (2, "F"), (2, SKIP), (3, "r"), (3, "a")] {
        assert_eq!([visit.count(".headlines li").await, visit.count(".planted").await], [headlines, 0]);
        visit.press(key).await;
    }
    assert_eq!(visit.asked().await.unwrap()[1], "cls");
    visit.click("[name=choice][value=Fake]").await;
    visit.wait_for_text("you skipped questions on 1 claim").await;
    visit.click("[name=unanswered]").await;
    visit.press(BACK).await;
    visit.find("[aria-pressed=true][value=Fake]").await;
    // No question has a fourth or a ninth choice.
    visit.press("49r2").await;
    visit.wait_for_text("2 of 2 claims done").await;
    let saved = visit.hand_in("imported-livefact", "Ada").await;
    let expected = [
        json!({"inf.before": "Ambiguous", "inf.during": "Real", "inf.after": "Real"}),
        json!({"inf.before": "Ambiguous", "inf.during": "Fake", "inf.after": "Ambiguous", "cls": "Fake"}),
    ];
    assert_eq!(Vec::from_iter(saved["answers"].as_object().unwrap().values().cloned()), expected);
    visit.end().await;
}

#[tokio::test]
async fn progress_survives_a_reload_and_stays_with_its_reviewer() {
    let visit = with_bundle().await;
    visit.sit_down("Ada").await;
    visit.press("rfr").await;
    let before = visit.asked().await;
    visit.browser.refresh().await.unwrap();
    assert_eq!(visit.asked().await, before);
    let saved = visit.hand_in("imported-livefact", "Ada").await;

    visit.sit_down("Bo").await;
    assert_eq!(visit.asked().await.unwrap()[1], "inf.before");
    assert_eq!(visit.count("[aria-pressed=true]").await, 0);
    visit.choose("decisions", &["rounds/Ada.json"]).await;
    visit.wait_for_text("not saved by \"Bo\"").await;
    assert_eq!(visit.hand_in("imported-livefact", "Bo").await["answers"], json!({}));

    visit.choose("bundle", &["rounds/Ada.json"]).await;
    visit.wait_for_text("it is a decisions file, not a review bundle").await;
    visit.sit_down(" ada").await;
    assert_eq!(visit.asked().await, before);
    visit.click("[name=erase]").await;
    visit.browser.accept_alert().await.unwrap();
    visit.sit_down("Ada").await;
    assert_eq!(visit.asked().await.unwrap()[1], "inf.before");
    visit.choose("decisions", &["rounds/Ada.json"]).await;
    visit.find("[data-question='inf.during']").await;
    assert_eq!(visit.hand_in("imported-livefact", "Ada").await, saved);
    visit.end().await;
}

#[tokio::test]
async fn neither_a_second_tab_nor_a_corrected_file_loses_an_answer() {
    let visit = with_bundle().await;
    visit.sit_down("Ada").await;
    let first = visit.browser.window().await.unwrap();
    visit.open_in_new_tab("#/review").await;
    visit.sit_down("Ada").await;
    visit.press("rrr").await;
    visit.browser.switch_to_window(first).await.unwrap();
    visit.press("f").await;
    let mut saved = visit.hand_in("imported-livefact", "Ada").await;
    let claim = saved["answers"].as_object_mut().unwrap().values_mut().find(|it| it["inf.before"] == "Fake").unwrap();
    assert_eq!(claim["inf.during"], "Real");

    claim["inf.during"] = json!("Ambiguous");
    visit.write("corrected.json", saved.to_string());
    visit.sit_down("Ada").await;
    visit.choose("decisions", &["corrected.json"]).await;
    let mut question = String::new();
    for _ in 0..600 {
        question = visit.browser.get_alert_text().await.unwrap_or_default();
        if !question.is_empty() {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert!(question.contains("differ on 1 answer."), "{question}");
    visit.browser.accept_alert().await.unwrap();
    assert_eq!(visit.hand_in("imported-livefact", "Ada").await, saved);
    visit.end().await;
}

#[tokio::test]
async fn a_reviewer_is_told_when_the_browser_keeps_nothing_and_can_still_save() {
    let visit = with_bundle().await;
    visit.sit_down("Ada").await;
    visit.press("r").await;
    visit.script("Storage.prototype.setItem = () => { throw new Error('full') }").await;
    visit.press(&format!("{BACK}f")).await;
    visit.wait_for_text("cannot keep your answers").await;
    let saved = visit.hand_in("imported-livefact", "Ada").await;
    assert_eq!(Vec::from_iter(saved["answers"].as_object().unwrap().values()), [&json!({"inf.before": "Fake"})]);
    visit.end().await;
}
