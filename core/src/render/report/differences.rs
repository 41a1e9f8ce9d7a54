//! Which differences between systems are real, as tables and in words.

use crate::base::phrases::{grouped, ranges};
use crate::protocols::metric::{Scoped, Unit};
use crate::render::{Cell, Table, Verdict, digits};
use crate::scoring::drill_down::{DrillDown, Figure};
use crate::scoring::{Comparison, Report};
use crate::stats::{Estimate, FEW_CLUSTERS};

/// More pairs than those of four systems are easier to read by rank.
const MOST_PAIRS: usize = 6;

impl Report {
    /// In either order.
    pub(super) fn comparison(&self, metric: Scoped, one: &str, other: &str) -> Option<&Comparison> {
        let is_of_both = |own: &Comparison| [(one, other), (other, one)].contains(&(&own.a, &own.b));
        self.system_comparisons.iter().find(|own| own.metric == metric && is_of_both(own))
    }

    /// Where two systems without repeats disagree.
    fn versus(&self, comparison: &Comparison) -> Option<DrillDown> {
        let run = |name: &str| Some(self.systems.iter().find(|own| own.name == name)?.only_run()?.to_owned());
        Some(DrillDown {
            run: run(&comparison.a)?,
            scope: "overall".to_owned(),
            figure: Figure::Versus(run(&comparison.b)?),
        })
    }
}

impl Comparison {
    fn caveat(&self) -> String {
        if self.clusters < FEW_CLUSTERS { format!(", on only {} clusters", self.clusters) } else { String::new() }
    }

    /// What it would take to make the difference clear.
    fn need(&self) -> Option<String> {
        let rounded = |claims: u64| {
            let unit = 10_u64.pow(claims.max(10).ilog10() - 1);
            (claims + unit / 2) / unit * unit
        };
        match self.claims_needed {
            Some(10_000_001..) => Some("over 10 million claims".to_owned()),
            Some(claims) => Some(format!("about {} claims", grouped(rounded(claims) as usize))),
            None => self.needs_repeats.then(|| "more repeats".to_owned()),
        }
    }

    /// `ahead` says who is better.
    fn reading(&self, ahead: impl Fn(&str) -> String) -> String {
        match self.better() {
            Some(better) => ahead(better) + &self.caveat(),
            None if self.is_clear() => "they are biased in opposite directions".to_owned(),
            None if self.p.is_some() => format!(
                "no clear difference{}",
                self.need().map(|need| format!("; it would take {need}")).unwrap_or_default()
            ),
            None => "not tested".to_owned(),
        }
    }

    /// From `name`'s side.
    fn seen_from(&self, name: &str) -> Estimate {
        let negated = |end: Option<f64>| end.map(|end| 0.0 - end);
        let reversed = Estimate { value: negated(self.difference), low: negated(self.high), high: negated(self.low) };
        if name == self.a { self.estimate() } else { reversed }
    }
}

fn is_by_rank(report: &Report) -> bool {
    report.options.reference.is_none() && report.system_comparisons.len() > MOST_PAIRS * report.options.tested.len()
}

/// For each metric that is tested: every pair if they are few, and otherwise a row for each system.
pub fn short(report: &Report) -> Vec<Table> {
    let table = if is_by_rank(report) { by_rank } else { pairs };
    report.options.tested.iter().map(|&metric| table(report, metric)).collect()
}

/// The pairs that [`short`] leaves out.
pub fn further(report: &Report) -> Vec<Table> {
    let tables = report.options.tested.iter().filter(|_| is_by_rank(report)).map(|&metric| pairs(report, metric));
    tables.map(|table| Table { title: format!("{}, every pair", table.title), ..table }).collect()
}

fn title(report: &Report, metric: Scoped) -> String {
    if report.options.tested.len() > 1 { format!("Comparisons in {}", metric.name()) } else { "Comparisons".to_owned() }
}

fn note(report: &Report, metric: Scoped) -> String {
    let paired = if report.skips_any() { "Paired on the claims that both answered" } else { "Paired by claim" };
    let repeats = if report.has_repeats() { ", allowing for the spread of repeats" } else { "" };
    let tests = report.system_comparisons.iter().filter(|own| own.metric == metric && own.p.is_some()).count();
    let corrected = if tests > 1 {
        format!(" p is Holm-corrected over {} pairs; the 95% intervals are not corrected.", grouped(tests))
    } else {
        String::new()
    };
    format!("{paired}{repeats}.{corrected} A difference is clear if p is under 0.05.")
}

fn difference(report: &Report, comparison: &Comparison, from: &str) -> Cell {
    let cell = Cell::estimate(comparison.metric.unit.of_difference(), comparison.seen_from(from));
    Cell { drill_down: report.versus(comparison), ..cell }
}

pub fn pairs(report: &Report, metric: Scoped) -> Table {
    let ranked = Vec::from_iter(report.ranked_by(metric).into_iter().map(|system| system.name.as_str()));
    let rank = |name: &str| ranked.iter().position(|own| *own == name);
    let mut all = Vec::from_iter(report.system_comparisons.iter().filter(|own| own.metric == metric).map(|own| {
        let is_swapped = report.options.reference.is_none() && rank(&own.b) < rank(&own.a);
        if is_swapped { (&own.b, &own.a, own) } else { (&own.a, &own.b, own) }
    }));
    all.sort_by_key(|(a, b, _)| (rank(a), rank(b)));
    let row = |(a, b, own): (&String, &String, &Comparison)| {
        let detectable = Cell::estimate(metric.unit.of_difference(), Estimate::without_interval(own.detectable));
        let reading = own.reading(|better| format!("{better} is better"));
        vec![
            Cell::text(a),
            Cell::text(b),
            difference(report, own, a),
            Cell::p_value(own.p),
            detectable,
            Cell::text(reading),
        ]
    };
    let note = note(report, metric)
        + " Detectable is the smallest true difference that an uncorrected test finds 80% of the time.";
    let header = ["A", "B", &format!("{}, A minus B", metric.name()), "p", "Detectable", "Reading"];
    Table::new(&title(report, metric), &note, header, all.into_iter().map(row).collect())
}

fn by_rank(report: &Report, metric: Scoped) -> Table {
    let ranked = report.ranked_by(metric);
    let row = |at: usize| {
        let name = &ranked[at].name;
        let with = |other: usize| report.comparison(metric, name, &ranked.get(other)?.name);
        let ties =
            (0..ranked.len()).filter(|&other| with(other).is_some_and(|own| own.p.is_some() && own.better().is_none()));
        let first = [Cell::count(at + 1), Cell::text(name), Cell::text(ranges(ties.map(|other| other + 1)))];
        let of_next =
            with(at + 1).map_or([Cell::number(String::new()), Cell::number(String::new()), Cell::text("")], |own| {
                let reading = own.reading(|better| {
                    if better == name { "better than the next" } else { "worse than the next" }.to_owned()
                });
                [difference(report, own, name), Cell::p_value(own.p), Cell::text(reading)]
            });
        [first, of_next].concat()
    };
    let header = ["Rank", "System", "Tied with", &format!("{} minus the next", metric.name()), "p", "Reading"];
    let note = note(report, metric) + " Tied with: the ranks that do not differ clearly from the system.";
    Table::new(&title(report, metric), &note, header, (0..ranked.len()).map(row).collect())
}

pub fn verdict(report: &Report, comparison: &Comparison) -> Verdict {
    let (Comparison { a, b, metric, .. }, better) = (comparison, comparison.better());
    let within = if report.options.tested.len() > 1 { format!(" in {}", metric.name()) } else { String::new() };
    let headline = match better {
        Some(better) => {
            format!("{better} is better than {}{within}{}.", if better == a { b } else { a }, comparison.caveat())
        }
        None if comparison.is_clear() => format!("{a} and {b} are biased in opposite directions{within}."),
        None if comparison.p.is_some() => format!("No clear difference between {a} and {b}{within}."),
        None if comparison.difference.is_some() => format!("{a} and {b} were not tested: a test needs resamples."),
        None => format!("{a} and {b} cannot be compared{within}."),
    };
    // The sentence is about the winner, whichever side of the subtraction that is.
    let name = better.unwrap_or(a);
    let detail = comparison.seen_from(name).value.map(|difference| {
        let (direction, higher) =
            if difference < 0.0 { ("lower", if name == a { b } else { a }.as_str()) } else { ("higher", name) };
        let (Estimate { low, high, .. }, unit) =
            (comparison.seen_from(higher), if metric.unit == Unit::Plain { "" } else { " points" });
        let test = low.zip(high).map(|(low, high)| {
            let p = Cell::p_value(comparison.p).text;
            let p = p.strip_prefix('<').map_or(format!("= {p}"), |bound| format!("< {bound}"));
            format!(" (95% interval {} to {}; corrected p {p})", digits(metric.unit, low), digits(metric.unit, high))
        });
        let (metric_name, distance) = (metric.name(), digits(metric.unit, difference.abs()));
        let sample = if report.skips_any() { " on the claims that both answered" } else { "" };
        let need = comparison.need().map(|need| format!(" To tell them apart would take {need}.")).unwrap_or_default();
        format!("{metric_name} is {distance}{unit} {direction} for {name}{sample}{}.{need}", test.unwrap_or_default())
    });
    Verdict {
        is_clear: comparison.is_clear(),
        headline,
        detail: detail.unwrap_or_else(|| "The metric is undefined for one of them.".to_owned()),
        drill_down: report.versus(comparison),
    }
}
