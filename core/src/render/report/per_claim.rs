//! Every answer of some runs as CSV.

use serde_json::{Value, json};

use super::csv::number;
use crate::base::csv::csv_row;
use crate::model::{Answer, Bins, Detail, Mode, Release, Setting, Variant, Window, system};
use crate::scoring::cases::{self, Case};
use crate::scoring::{Missing, ScoreOptions, distinct_names, select};
use crate::{Result, Run};

const COLUMNS: &str = "run,id,date,window,mode,variant,status,answer,gold,correct,squared_error,reply,claim,leaked,confidence,evidence_score,system";

/// A row for each expected answer and gold that it is scored against. Without `details`, the claims have no text.
pub fn per_claim_csv(release: &Release, details: &[Detail], runs: &[Run], options: &ScoreOptions) -> Result<String> {
    let ((_, claims), fields, systems) =
        (select(release, runs, options)?, release.field_names(), system::systems(runs));
    let heading = |field: &String| {
        if COLUMNS.split(',').any(|own| own == field) { format!("field.{field}") } else { field.clone() }
    };
    let mut csv = csv_row(COLUMNS.split(',').map(str::to_owned).chain(fields.iter().map(heading)));
    for (position, (run, name)) in runs.iter().zip(distinct_names(runs)).enumerate() {
        let system = systems.iter().find(|own| own.runs.contains(&position)).map_or("", |own| &own.name);
        for case in cases::scored(release, run, &claims) {
            let (claim, Setting { window, mode, variant }) = (&release.claims[case.claim], case.setting);
            let date = claim.date.map(|date| date.to_string()).unwrap_or_default();
            let setting = [window.map(Window::key), mode.map(Mode::key), variant.map(Variant::key)]
                .map(Option::unwrap_or_default);
            let mut judgement = judgement(release, &case);
            if case.answer.is_none() && options.missing == Missing::Skip {
                // The means of these columns are the report's metrics under either policy.
                judgement[2..].fill(String::new());
            }
            let text = details.get(case.claim).map_or("", |detail| {
                detail.shifted.as_ref().filter(|_| case.setting.is_shifted()).map_or(&detail.text, |own| &own.text)
            });
            let usable = case.prediction.filter(|_| case.answer.is_some());
            let leaked = usable.and_then(|own| own.evidence).map(|own| own.is_leak().to_string()).unwrap_or_default();
            let (reply, confidence) =
                (case.prediction.map_or("", |own| &own.text), number(usable.and_then(|own| own.confidence)));
            let of_evidence = number(case.evidence_score());
            let values = Vec::from_iter(fields.iter().map(|field| release.field(claim, field)));
            let cells = [name.as_str(), &claim.id, &date].into_iter().chain(setting).chain([case.status()]);
            let cells = cells.chain(judgement.iter().map(String::as_str)).chain([
                reply,
                text,
                &leaked,
                &confidence,
                &of_evidence,
                system,
            ]);
            csv += &csv_row(cells.chain(values.iter().map(AsRef::as_ref)));
        }
    }
    Ok(csv)
}

/// What the rows that the run has are worth, under the names of the CSV's columns.
pub fn judgements(release: &Release, run: &Run) -> Vec<Value> {
    let has_row = |&claim: &usize| run.answer_sets.iter().any(|set| set.predictions[claim].is_some());
    let claims = Vec::from_iter((0..release.claims.len()).filter(has_row));
    let judged = cases::scored(release, run, &claims).filter(|case| case.prediction.is_some()).map(|case| {
        let ([answer, gold, correct, _], mode) = (judgement(release, &case), case.setting.mode.map(Mode::key));
        json!({"mode": mode, "status": case.status(), "answer": answer, "gold": gold, "correct": correct == "true"})
    });
    judged.collect()
}

/// The cells `answer`, `gold`, `correct` and `squared_error`.
fn judgement(release: &Release, case: &Case) -> [String; 4] {
    let [answer, gold] = [case.answer, case.gold].map(|side| match side {
        Some(Answer::Label(label)) => release.labels[usize::from(label)].clone(),
        _ => number(side.and_then(Answer::score).map(|score| score.get())),
    });
    [answer, gold, (case.is_right(Bins::Three) == Some(true)).to_string(), number(case.squared_error())]
}
