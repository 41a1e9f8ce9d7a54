//! Picks claims by filter, and groups them into slices and clusters.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{Datelike, NaiveDate};
use foldhash::fast::RandomState;

use super::Release;
use super::release::values_in;
use crate::base::dates::{Quarter, parse_date};
use crate::base::lists::{Clusters, grouped_by};
use crate::base::phrases::{excerpt, quoted, some_of};
use crate::{Error, Result};

/// Conditions on one field are alternatives; those on different fields must all hold.
#[derive(Debug, Default)]
pub struct Filter {
    values: BTreeMap<String, BTreeSet<String>>,
    days: BTreeSet<(Option<NaiveDate>, Option<NaiveDate>)>,
}

impl Filter {
    pub fn parse(release: &Release, conditions: &[String]) -> Result<Self> {
        let mut filter = Self::default();
        for condition in conditions {
            let Some((field, value)) = condition.split_once('=') else {
                let error = Error::new(format!("the filter {} has no `=`", quoted(condition)));
                return Err(
                    error.remedy("Write it as FIELD=VALUE, such as language=en or date=2024-01-01..2024-06-30.")
                );
            };
            if field.trim().eq_ignore_ascii_case("date") {
                filter.days.insert(day_range(value)?);
                continue;
            }
            let field = known_field(release, field)?;
            let present: BTreeSet<String> = slices(release, &field, &everything(release)).into_keys().collect();
            let find = |value: &str| matching(&present, value.trim());
            let listed = || value.split(',').map(find).collect::<Option<Vec<_>>>().map(|found| found.concat());
            let Some(values) = find(value).or_else(listed) else {
                let error = Error::new(format!("no claim has {field} {}", quoted(value)));
                return Err(error.remedy(format!("The release has {}.", some_of(&present, 30))));
            };
            filter.values.entry(field).or_default().extend(values);
        }
        Ok(filter)
    }

    /// The positions of the claims that pass.
    pub fn select(&self, release: &Release) -> Vec<usize> {
        let is_in_time = |&position: &usize| {
            let is_within = |&(first, last): &(Option<NaiveDate>, Option<NaiveDate>)| {
                let day = release.claims[position].date;
                day.is_some_and(|day| first.is_none_or(|first| first <= day) && last.is_none_or(|last| day <= last))
            };
            self.days.is_empty() || self.days.iter().any(is_within)
        };
        let mut claims: Vec<usize> = everything(release).into_iter().filter(is_in_time).collect();
        for (field, values) in &self.values {
            let mut slices = slices(release, field, &claims);
            claims = values.iter().filter_map(|value| slices.remove(value)).flatten().collect();
            claims.sort();
            claims.dedup();
        }
        claims
    }

    /// The same, where it is an error if none does.
    pub fn select_some(&self, release: &Release) -> Result<Vec<usize>> {
        let claims = self.select(release);
        if claims.is_empty() {
            let conditions = excerpt(&self.conditions().join(" and "), 300);
            let error = Error::new(format!("no claim meets the filter {conditions}"));
            return Err(error.remedy("Leave out or widen a condition."));
        }
        Ok(claims)
    }

    /// The same for the same filter, however it was written.
    pub fn conditions(&self) -> Vec<String> {
        let day = |day: &Option<NaiveDate>| day.map(|day| day.to_string()).unwrap_or_default();
        let days = self.days.iter().map(|(first, last)| format!("date={}..{}", day(first), day(last)));
        let values =
            self.values.iter().flat_map(|(field, values)| values.iter().map(move |value| format!("{field}={value}")));
        days.chain(values).collect()
    }
}

/// The value as it is written, so that a filter selects exactly its slice, and failing that in any other spelling.
fn matching(present: &BTreeSet<String>, value: &str) -> Option<Vec<String>> {
    if present.contains(value) {
        return Some(vec![value.to_owned()]);
    }
    let quarter = value.parse::<Quarter>().map(|quarter| quarter.to_string());
    let is_meant = |own: &&String| own.to_lowercase() == value.to_lowercase() || Ok(*own) == quarter.as_ref();
    Some(present.iter().filter(is_meant).cloned().collect::<Vec<_>>()).filter(|found| !found.is_empty())
}

fn day_range(text: &str) -> Result<(Option<NaiveDate>, Option<NaiveDate>)> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let unusable = |text: &str, what: &str| {
        Error::new(format!("{} is not {what}", quoted(text)))
            .remedy("Write date=2024-01-01..2024-06-30, the earlier day first; either end may be left out.")
    };
    let day = |text: &str| {
        let given = Some(text.trim()).filter(|text| !text.is_empty());
        given.map(|text| parse_date(text, None).map_err(|_| unusable(text, "a day"))).transpose()
    };
    match (day(first)?, day(last)?) {
        (None, None) => Err(unusable(text, "a range of days")),
        (Some(first), Some(last)) if first > last => Err(unusable(text, "a range of days")),
        range => Ok(range),
    }
}

fn everything(release: &Release) -> Vec<usize> {
    (0..release.claims.len()).collect()
}

pub(crate) fn known_field(release: &Release, field: &str) -> Result<String> {
    let (field, known) = (field.trim().to_lowercase(), release.field_names());
    if known.contains(&field) {
        return Ok(field);
    }
    Err(Error::new(format!("the claims have no field {}", quoted(&field)))
        .remedy(format!("They have {}.", some_of(&known, 30))))
}

/// A claim with several values counts in each.
pub fn slices(release: &Release, field: &str, claims: &[usize]) -> BTreeMap<String, Vec<usize>> {
    let (mut slices, mut numbers) = (Vec::new(), HashMap::<_, usize, RandomState>::default());
    // Writing out a period takes far longer than looking up the slice of a month that was seen before.
    let (is_period, mut by_month) =
        (["quarter", "month"].contains(&field), HashMap::<_, usize, RandomState>::default());
    for &position in claims {
        let claim = &release.claims[position];
        let mut by_value = || {
            *numbers.entry(release.field(claim, field)).or_insert_with_key(|value| {
                slices.push((value.to_string(), Vec::new()));
                slices.len() - 1
            })
        };
        let number = match claim.date.filter(|_| is_period) {
            Some(day) => *by_month.entry((day.year(), day.month())).or_insert_with(by_value),
            None => by_value(),
        };
        slices[number].1.push(position);
    }
    let mut by_value: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (field, claims) in slices {
        values_in(&field).into_iter().for_each(|value| by_value.entry(value).or_default().extend(&claims));
    }
    by_value.values_mut().for_each(|claims| claims.sort());
    by_value
}

/// In order of each cluster's first claim.
pub fn clusters(release: &Release, claims: &[usize]) -> Vec<Vec<usize>> {
    by_cluster(release, claims).iter().map(<[usize]>::to_vec).collect()
}

pub(crate) fn by_cluster(release: &Release, claims: &[usize]) -> Clusters {
    grouped_by(claims, |position| {
        let claim = &release.claims[position];
        let stands_alone = claim.cluster.is_none() && !claim.gold.names_clusters_by_id();
        (stands_alone, claim.cluster.as_ref().unwrap_or(&claim.id))
    })
}
