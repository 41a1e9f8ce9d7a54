//! Tables of gold with their own columns, and scores of evidence.

use crate::visit::Visit;

#[tokio::test]
async fn a_table_is_asked_for_its_columns_and_a_number_opens_both_sides_evidence() {
    let visit = Visit::with_demo().await;
    visit.write(
        "table.csv",
        "headline,truth,reference_evidence\nA tram flies,no,It has <b>wheels</b>\nA tram runs,yes,It ran\n",
    );
    visit.write("owl.csv", "prediction,evidence\nno,It stays on its rails\nyes,It was seen\n");
    visit.write("scores.csv", "id,evidence_score\n0,0.4\n1,0.9\n");
    visit.open("#/score?evidence-threshold=0.5").await;
    visit.choose("release", &["table.csv"]).await;
    visit.wait_for_text("Clusters").await;
    visit.select("gold-label", "truth").await;
    visit.settle().await;
    visit.select("gold-claim", "headline").await;
    visit.wait_for_text("imported-table").await;
    visit.choose("predictions", &["owl.csv"]).await;
    visit.click("[name=by-position]").await;
    visit.find("[data-metric=accuracy]").await;
    visit.click(".runs summary").await;
    visit.choose("evidence-scores", &["scores.csv"]).await;
    let flags = "table.csv owl.csv --gold-label truth --gold-claim headline --by-position --evidence-scores scores.csv \
                 --evidence-threshold 0.5";
    visit.assert_scores_like(&Vec::from_iter(flags.split_whitespace())).await;
    visit.click("[data-metric=gated_accuracy][data-run=owl] button").await;
    visit.wait_for_text("Evidence, scored 0.400").await;
    visit.wait_for_text("Right, with evidence above 0.5: 1.").await;
    assert_eq!(visit.texts("dialog .evidence").await[..2], ["It has <b>wheels</b>", "It stays on its rails"]);
    visit.end().await;
}
