//! Counts claims by period and class.

use chrono::{Datelike, Days, Months, NaiveDate};
use claimbench_core::Release;
use claimbench_core::base::dates::Quarter;
use claimbench_web::{Period, Timeline};

/// The periods are the whole release's, so that a filter changes only the bars' heights.
pub fn of(release: &Release, claims: &[usize], in_range: &[usize], hides_gold: bool) -> Timeline {
    let days = || release.claims().iter().filter_map(|claim| claim.date);
    let Some((first, last)) = days().min().zip(days().max()) else { return Timeline::default() };
    let classes = match hides_gold {
        true => vec!["claims".to_owned()],
        false => Vec::from_iter(release.manifest().counts.classes.keys().cloned()),
    };
    let bounds = Vec::from_iter(periods(first, last));
    let period = |(name, first, last): &(String, NaiveDate, NaiveDate)| Period {
        name: name.clone(),
        first: first.to_string(),
        last: last.to_string(),
        claims: vec![0; classes.len()],
    };
    let mut periods = Vec::from_iter(bounds.iter().map(period));
    let mut totals = vec![0; classes.len()];
    for position in claims {
        let claim = &release.claims()[*position];
        let class = classes.iter().position(|it| it == claim.gold.class_name(release.labels())).unwrap_or_default();
        totals[class] += usize::from(in_range.binary_search(position).is_ok());
        if let Some(day) = claim.date {
            periods[bounds.partition_point(|it| it.1 <= day) - 1].claims[class] += 1;
        }
    }
    Timeline { classes, totals, periods }
}

/// Days, weeks, quarters or years, whichever fill the width. Each has a name, a first and a last day.
fn periods(first: NaiveDate, last: NaiveDate) -> impl Iterator<Item = (String, NaiveDate, NaiveDate)> {
    let (days, months) = match (last - first).num_days() {
        ..=35 => (1, 0),
        36..=200 => (7, 0),
        201..=11_000 => (0, 3),
        _ => (0, 12),
    };
    let start = first.month0().checked_div(months).and_then(|at| first.with_day(1)?.with_month0(at * months));
    let next = move |day: &NaiveDate| day.checked_add_months(Months::new(months))?.checked_add_days(Days::new(days));
    std::iter::successors(start.or(Some(first)), next).take_while(move |day| *day <= last).map(move |day| {
        let name = match months {
            0 => day.to_string(),
            3 => Quarter::of(day).to_string(),
            _ => day.year().to_string(),
        };
        (name, day, next(&day).and_then(|next| next.pred_opt()).unwrap_or(last))
    })
}
