//! Which columns of a table hold the gold.

use serde::{Deserialize, Serialize};

use super::layouts::Layout;
use crate::base::phrases::{quoted, some_of};
use crate::input::records::{INDEX_COLUMN, KEY_COLUMN};
use crate::input::table::column_key;
use crate::{Error, Result, Topic};

pub const ID: &[&str] = &["claimid", "id", "uid", "sampleid", "exampleid"];
pub const TEXT: &[&str] = &["claim", "claimtext", "text", "statement"];
pub const LABEL: &[&str] = &["goldlabel", "gold", "groundtruth", "label", "verdict", "class", "target"];
pub const DATE: &[&str] = &["date", "claimdate"];
pub const CLUSTER: &[&str] = &["cluster", "clusterid", "eventid"];
const REFERENCE: &[&str] = &["referenceevidence", "goldevidence", "justification"];

/// The columns of a table of labels, where their names do not tell. Start from `default()` and set what differs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GoldColumns {
    /// The claims' ids. Without such a column, the rows are numbered from 0.
    pub id: Option<String>,
    /// The claims' texts.
    pub claim: Option<String>,
    /// The gold labels.
    pub label: Option<String>,
    /// Claims with the same value here are resampled together.
    pub cluster: Option<String>,
}

impl GoldColumns {
    pub(crate) fn named(&self) -> impl Iterator<Item = &String> {
        [&self.id, &self.claim, &self.label, &self.cluster].into_iter().flatten()
    }
}

pub struct Chosen<'a> {
    pub id: Option<&'a str>,
    pub text: &'a str,
    pub label: &'a str,
    pub date: Option<&'a str>,
    pub cluster: Option<&'a str>,
    /// What a run's evidence is judged against.
    pub reference: Option<&'a str>,
    pub notice: Option<String>,
}

/// What the user named beats the benchmark's layout, and that beats the usual names.
pub fn choose<'a>(names: &[&'a str], given: &GoldColumns, layout: &Layout) -> Result<Chosen<'a>> {
    let named = |name: &str| {
        let by_key = || names.iter().find(|own| column_key(own) == column_key(name));
        names.iter().find(|own| **own == name).or_else(by_key).copied()
    };
    let is_free = |name: &&str| given.named().all(|own| named(own) != Some(name));
    let matching = |keys: &[&str]| {
        Vec::from_iter(
            keys.iter()
                .flat_map(|key| names.iter().copied().filter(move |name| column_key(name) == *key))
                .filter(is_free),
        )
    };
    let columns = format!("Its columns are {}.", some_of(names, 20));
    let find = |given: &Option<String>, of_layout: &Option<String>, keys| match given {
        Some(name) => named(name)
            .map(Some)
            .ok_or_else(|| Error::new(format!("it has no column {}", quoted(name))).remedy(&columns)),
        None => Ok(matching(keys).first().copied().or_else(|| named(of_layout.as_ref()?))),
    };
    let (text, label) = (find(&given.claim, &layout.claim, TEXT)?, find(&given.label, &None, LABEL)?);
    let (Some(text), Some(label)) = (text, label) else {
        let error = Error::new(format!("it is not a release that claimbench knows; its columns are {}", some_of(names, 12)))
            .remedy("A table needs the columns claim and label, or to be told which they are. The release comes first, then the predictions.");
        return Err(error
            .asking(if label.is_none() { Topic::GoldLabel } else { Topic::GoldClaim }, names)
            .other_content());
    };
    let cluster = find(&given.cluster, &None, CLUSTER)?;
    if [Some(text), cluster].contains(&Some(label)) {
        let error =
            Error::new(format!("the column {} cannot be the label and also the claim or cluster", quoted(label)));
        return Err(error.remedy(columns));
    }
    let notice = (given.label.is_none() && matching(LABEL).len() > 1)
        .then(|| format!("The gold is the column {}, of {}.", quoted(label), some_of(matching(LABEL), 5)));
    let id = find(&given.id, &layout.id, ID)?
        .or(names.iter().copied().find(|name| [KEY_COLUMN, INDEX_COLUMN].contains(name)));
    let [date, reference] = [DATE, REFERENCE].map(|keys| matching(keys).first().copied());
    Ok(Chosen { id, text, label, date, cluster, reference, notice })
}
