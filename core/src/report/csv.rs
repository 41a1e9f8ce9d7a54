//! Results as CSV: every number of a report, and every answer of a run.

use super::{ChangePoint, ClassResult, Confusion, Metrics, Report, Slice};
use crate::integrity::Score;
use crate::predictions::Answer;
use crate::release::{Claim, Release};
use crate::scoring::coverage::{Coverage, expected_answers};
use crate::scoring::{Estimate, Missing, ScoreOptions, distinct_names, select};
use crate::setting::{Mode, Setting, Variant, Window};
use crate::{Result, Run};

/// A cell of users' text. A leading apostrophe keeps a spreadsheet from running it as a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    let text = if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.to_owned() };
    // Spreadsheets in many countries split at semicolons.
    if text.contains([',', ';', '\t', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn number(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The rows of one run or baseline.
struct Rows<'a> {
    csv: &'a mut String,
    run: &'a str,
    signature: &'a str,
}

impl Rows<'_> {
    fn add(&mut self, section: &str, scope: &str, metric: &str, estimate: Estimate, p: Option<f64>) {
        let texts = [self.run, section, scope, metric].map(csv_text);
        let numbers = [estimate.value, estimate.low, estimate.high, p].map(number);
        self.csv.push_str(&format!("{},{},{}\n", texts.join(","), numbers.join(","), csv_text(self.signature)));
    }

    fn value(&mut self, section: &str, scope: &str, metric: &str, value: f64) {
        self.add(section, scope, metric, Estimate { value: Some(value), ..Estimate::default() }, None);
    }

    fn coverage(&mut self, scope: &str, coverage: Coverage) {
        for (key, count) in Coverage::KEYS.into_iter().zip(coverage.counts()) {
            self.value("coverage", scope, key, count as f64);
        }
    }

    fn metrics(&mut self, section: &str, scope: &str, metrics: &Metrics) {
        metrics.0.iter().for_each(|(key, estimate)| self.add(section, scope, key, *estimate, None));
    }

    fn slice(&mut self, section: &str, field: &str, slice: &Slice) {
        let scope = format!("{field}={}", slice.value);
        self.coverage(&scope, slice.coverage);
        self.metrics(section, &scope, &slice.metrics);
    }

    fn change_point(&mut self, ChangePoint { metric, p, rise, .. }: &ChangePoint) {
        let scope = rise.as_ref().map_or("none".to_owned(), |rise| format!("after minus up to {}", rise.date));
        let difference = Estimate { value: rise.as_ref().map(|rise| rise.after - rise.before), ..Estimate::default() };
        self.add("change_point", &scope, metric, difference, Some(*p));
        if let Some(rise) = rise {
            self.value("change_point", &format!("up to {}", rise.date), metric, rise.before);
            self.value("change_point", &format!("after {}", rise.date), metric, rise.after);
        }
    }

    fn classes(&mut self, name: &str, confusion: &Confusion) {
        for ClassResult { label, precision, recall, f1, support } in &confusion.per_class {
            let values = [("precision", *precision), ("recall", *recall), ("f1", *f1), ("support", *support as f64)];
            values.into_iter().for_each(|(key, value)| self.value("per_class", &format!("{name}={label}"), key, value));
        }
    }
}

/// A row for each count and metric, unrounded.
pub fn long_table(report: &Report) -> String {
    let mut csv = String::from("run,section,scope,metric,value,low,high,p,signature\n");
    for run in &report.runs {
        let mut rows = Rows { csv: &mut csv, run: &run.name, signature: &run.signature };
        rows.coverage("", run.coverage);
        for (property, ratings) in &run.property_coverage.0 {
            rows.value("property_coverage", property, "expected", ratings.expected as f64);
            rows.value("property_coverage", property, "answered", ratings.answered as f64);
        }
        rows.metrics("metrics", "", &run.metrics);
        run.answered_only.iter().for_each(|metrics| rows.metrics("answered_only", "", metrics));
        for (field, slices) in &run.slices.0 {
            slices.iter().for_each(|slice| rows.slice("slices", field, slice));
        }
        for quarter in run.over_time.iter().flat_map(|curve| &curve.quarters) {
            rows.metrics("over_time", &format!("quarter={}", quarter.value), &quarter.metrics);
        }
        run.confusion.0.iter().for_each(|(name, confusion)| rows.classes(name, confusion));
        if let Some(cutoff) = &run.cutoff {
            [&cutoff.before, &cutoff.after].into_iter().for_each(|side| rows.slice("cutoff", "date", side));
            rows.metrics("cutoff", "after minus before", &cutoff.difference);
        }
        run.change_point.iter().for_each(|point| rows.change_point(point));
        if let Some(used) = &run.evidence {
            used.counts().into_iter().for_each(|(key, _, count)| rows.value("evidence", "", key, count as f64));
            [&used.without_leaks, &used.with_leaks]
                .into_iter()
                .for_each(|side| rows.slice("evidence", "evidence", side));
        }
        for comparison in report.comparisons.iter().filter(|comparison| comparison.a == run.name) {
            rows.add(
                "comparisons",
                &format!("minus {}", comparison.b),
                &comparison.metric,
                comparison.estimate(),
                comparison.p,
            );
        }
    }
    for baseline in &report.baselines {
        let mut rows = Rows { csv: &mut csv, run: &baseline.name, signature: "" };
        rows.metrics("baselines", "", &baseline.metrics);
        for (field, slices) in &baseline.slices.0 {
            slices
                .iter()
                .for_each(|slice| rows.metrics("baselines", &format!("{field}={}", slice.value), &slice.metrics));
        }
    }
    csv
}

/// A row for each expected answer and gold that it is scored against.
pub fn per_claim_csv(release: &Release, runs: &[Run], options: &ScoreOptions) -> Result<String> {
    let (_, claims) = select(release, runs, options)?;
    let mut csv = String::from("run,id,date,window,mode,variant,status,answer,gold,correct,squared_error,reply\n");
    for (run, name) in runs.iter().zip(distinct_names(runs)) {
        for (position, sheet, reply) in expected_answers(release, run, &claims) {
            let (claim, Setting { window, mode, variant }) = (&release.claims[position], sheet.setting);
            let modes = if window.is_some() && mode.is_none() { &Mode::ALL.map(Some)[..] } else { &[mode] };
            for &mode in modes.iter().filter(|&&mode| claim.gold.is_asked_in(Setting { mode, ..sheet.setting })) {
                let date = claim.date.map(|date| date.to_string()).unwrap_or_default();
                let setting = [window.map(Window::key), mode.map(Mode::key), variant.map(Variant::key)]
                    .map(Option::unwrap_or_default);
                let status = reply.map_or("missing", |reply| reply.outcome.key());
                let (answer, asked) = (sheet.answer(position), Setting { mode, ..sheet.setting });
                let mut judgement = judgement(release, claim, asked, answer);
                if answer.is_none() && options.missing == Missing::Skip {
                    // The means of these columns are the report's metrics under either policy.
                    judgement[2..].fill(String::new());
                }
                let judgement = judgement.join(",");
                let text = csv_text(reply.map_or("", |reply| &reply.text));
                let (name, id, setting) = (csv_text(&name), csv_text(&claim.id), setting.join(","));
                csv.push_str(&format!("{name},{id},{date},{setting},{status},{judgement},{text}\n"));
            }
        }
    }
    Ok(csv)
}

/// The cells `answer`, `gold`, `correct` and `squared_error`.
fn judgement(release: &Release, claim: &Claim, setting: Setting, answer: Option<Answer>) -> [String; 4] {
    if let Some(gold) = claim.gold.veritas().map(|gold| gold.integrity) {
        let answer = answer.and_then(Answer::score);
        let error = answer.unwrap_or(Score::UNKNOWN).get() - gold.get();
        let is_correct = answer.is_some_and(|answer| answer.class() == gold.class());
        return [
            number(answer.map(Score::get)),
            gold.get().to_string(),
            is_correct.to_string(),
            number(Some(error * error)),
        ];
    }
    let (answer, gold) = (answer.and_then(Answer::label), claim.gold.labels_in(setting).next());
    let name =
        |label: Option<u16>| label.map(|label| csv_text(&release.labels[usize::from(label)])).unwrap_or_default();
    [name(answer), name(gold), (answer == gold).to_string(), String::new()]
}
