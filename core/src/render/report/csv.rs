//! Every number of a report as CSV.

use crate::base::csv::csv_row;
use crate::model::Coverage;
use crate::protocols::metric::Metrics;
use crate::scoring::systems::Means;
use crate::scoring::{ChangePoint, Comparison, Confusion, Report, Slice};
use crate::stats::Estimate;

pub fn number(value: Option<f64>) -> String {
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
        let [value, low, high, p] = [estimate.value, estimate.low, estimate.high, p].map(number);
        self.csv.push_str(&csv_row([self.run, section, scope, metric, &value, &low, &high, &p, self.signature]));
    }

    fn value(&mut self, section: &str, scope: &str, metric: &str, value: f64) {
        self.add(section, scope, metric, Estimate::without_interval(Some(value)), None);
    }

    fn coverage(&mut self, scope: &str, coverage: Coverage) {
        for (key, count) in Coverage::KEYS.into_iter().zip(coverage.counts()) {
            self.value("coverage", scope, key, count as f64);
        }
    }

    fn metrics(&mut self, section: &str, scope: &str, metrics: &Metrics) {
        metrics.0.iter().for_each(|(metric, estimate)| self.add(section, scope, &metric.key(), *estimate, None));
    }

    fn slice(&mut self, section: &str, field: &str, slice: &Slice) {
        let scope = format!("{field}={}", slice.value);
        self.coverage(&scope, slice.coverage);
        self.metrics(section, &scope, &slice.metrics);
    }

    fn change_point(&mut self, ChangePoint { metric, p, rise, .. }: &ChangePoint) {
        let metric = &metric.key();
        let scope = rise.as_ref().map_or("none".to_owned(), |rise| format!("after minus up to {}", rise.date));
        let difference = Estimate::without_interval(rise.as_ref().map(|rise| rise.after - rise.before));
        self.add("change_point", &scope, metric, difference, Some(*p));
        if let Some(rise) = rise {
            self.value("change_point", &format!("up to {}", rise.date), metric, rise.before);
            self.value("change_point", &format!("after {}", rise.date), metric, rise.after);
        }
    }

    fn classes(&mut self, name: &str, confusion: &Confusion) {
        for class in &confusion.per_class {
            let scope = format!("{name}={}", class.label);
            class
                .estimates()
                .into_iter()
                .for_each(|(key, estimate)| self.add("per_class", &scope, key, estimate, None));
            self.value("per_class", &scope, "support", class.support as f64);
        }
    }

    /// Those in which it comes first. `sections` are of the differences and of their power.
    fn comparisons(&mut self, sections: [&str; 2], comparisons: &[Comparison]) {
        let run = self.run;
        for comparison in comparisons.iter().filter(|comparison| comparison.a == run) {
            let (scope, metric) = (format!("minus {}", comparison.b), comparison.metric());
            self.add(sections[0], &scope, &metric, comparison.estimate(), comparison.p);
            self.add(sections[1], &scope, &metric, Estimate::without_interval(comparison.detectable), None);
        }
    }

    fn means(&mut self, scope: &str, means: &Means) {
        for (metric, mean) in &means.0 {
            self.add("systems", scope, &metric.key(), mean.estimate(), None);
            mean.sd.into_iter().for_each(|sd| self.value("system_sd", scope, &metric.key(), sd));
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
            rows.slice("evidence", "evidence", &used.without_leaks);
            rows.slice("evidence", "evidence", &used.with_leaks);
        }
        for point in run.calibration.iter().flat_map(|own| &own.selective) {
            rows.value("selective", &format!("kept={}", point.kept), "accuracy", point.accuracy);
        }
        rows.comparisons(["comparisons", "detectable"], &report.comparisons);
    }
    // Without repeats, the systems' rows would only repeat the runs'.
    for system in report.systems.iter().filter(|_| report.has_repeats()) {
        let signatures = system.positions.iter().map(|&at| report.runs[at].signature.as_str());
        let signature = signatures.reduce(|one, other| if one == other { one } else { "" }).unwrap_or_default();
        let mut rows = Rows { csv: &mut csv, run: &system.name, signature };
        rows.means("", &system.metrics);
        for (field, slices) in &system.slices.0 {
            slices.iter().for_each(|slice| rows.means(&format!("{field}={}", slice.value), &slice.metrics));
        }
        rows.comparisons(["system_comparisons", "system_detectable"], &report.system_comparisons);
    }
    for baseline in &report.baselines {
        let mut rows = Rows { csv: &mut csv, run: &baseline.name, signature: "" };
        rows.metrics("baselines", "", &baseline.metrics);
        for (field, slices) in &baseline.slices.0 {
            for slice in slices {
                rows.metrics("baselines", &format!("{field}={}", slice.value), &slice.metrics);
            }
        }
    }
    csv
}
