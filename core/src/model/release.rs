//! A release: its claims, their gold and their texts.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;

use super::gold_file::gold_file;
use super::{Counts, Detail, Evidence, Fields, Gold, Identity, Manifest, MediaOrigin, Window, ids};
use crate::base::dates::Quarter;
use crate::base::fact_checkers::FactCheckers;
use crate::base::phrases::{count, quoted};
use crate::base::{digest, parallel};
use crate::{Error, Result};

pub const MOST_CLAIMS: usize = 2_000_000;
/// What a slice is called when a claim lacks the field.
const NO_VALUE: &str = "unknown";

/// What scoring needs of a claim. Its text is in a [`Detail`].
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub id: String,
    /// Claims with the same cluster are resampled together. Without one, a claim stands alone.
    pub cluster: Option<String>,
    pub date: Option<NaiveDate>,
    pub fields: Fields,
    pub gold: Gold,
}

impl Claim {
    /// Keeps the most that either copy knows, so that the order of the files does not matter.
    fn absorb(&mut self, copy: Self) -> Result<()> {
        if !self.gold.agrees_with(&copy.gold) {
            let error = Error::new(format!("the claim {} occurs twice with different gold", quoted(&copy.id)));
            return Err(error.remedy("Remove one of the two, or open the files one at a time."));
        }
        if self.gold.is_rounded() && !copy.gold.is_rounded() {
            self.gold = copy.gold;
        }
        self.cluster = self.cluster.take().or(copy.cluster);
        self.date = self.date.or(copy.date);
        for (name, value) in copy.fields.iter() {
            if self.fields.get(name).is_none_or(|kept| value < kept) {
                self.fields.insert(name.clone(), value.clone());
            }
        }
        Ok(())
    }
}

/// A benchmark's claims and their gold labels.
#[derive(Debug, Clone)]
pub struct Release {
    pub(crate) manifest: Manifest,
    /// The manifest's hash, for a release in our own format.
    pub(crate) revision: Option<String>,
    pub(crate) gold_hash: String,
    /// That of `gold.json` as a withdrawal left it. Runs and signatures keep `gold_hash`.
    pub(crate) amended_gold_hash: Option<String>,
    /// The classes of `livefact` and `labels`.
    pub(crate) labels: Vec<String>,
    /// In the order of [`ids::order`], so that sums do not depend on how a file was sorted.
    pub(crate) claims: Vec<Claim>,
    pub(crate) positions: ids::Positions,
    pub(crate) as_given: AsGiven,
    /// By claim. Empty if only the gold was read.
    pub(crate) identities: Vec<Identity>,
}

/// What only the audit needs of a release in an official layout, and a revision does not keep.
#[derive(Debug, Clone, Default)]
pub(crate) struct AsGiven {
    /// The claims' positions in the order of the files' rows.
    pub order: Vec<usize>,
    /// By claim, the evidence of a LiveFact window where a second file has other than the first.
    pub other_evidence: Vec<(String, Window, Vec<Evidence>)>,
}

/// A release with its claims' texts.
#[derive(Debug, Clone)]
pub struct Contents {
    /// What scoring takes. Runs that are read for it are also checked against the texts, and their evidence against
    /// each claim's own fact-check.
    pub release: Release,
    #[doc(hidden)]
    pub details: Vec<Detail>,
}

/// One claim of [`Contents::claims`]. Show a model its `text` and `date`; the rest may tell the gold.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ListedClaim<'a> {
    /// What a run's answer is matched by.
    pub id: &'a str,
    /// The claim's wording.
    pub text: &'a str,
    /// Its day, as `2024-06-30`.
    pub date: Option<String>,
    /// The gold's class. For LiveFact, that of the CLS mode.
    pub class: &'a str,
    /// The gold Integrity from -1 to 1, in a `veritas` release.
    pub integrity: Option<f64>,
    /// Claims with the same cluster are resampled together.
    pub cluster: Option<&'a str>,
    /// Values to filter and slice by, such as `language`.
    pub fields: &'a BTreeMap<String, String>,
}

impl Release {
    /// The name that signatures carry, such as `veritas-2024-Q4`.
    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// `veritas`, `livefact` or `labels`.
    pub fn protocol(&self) -> &str {
        self.manifest.protocol.key()
    }

    /// The claims' ids, in ascending order.
    pub fn claim_ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.claims.iter().map(|claim| claim.id.as_str())
    }

    /// Sorts the claims and merges repeats. What stands `beside` them is put in the same order.
    pub(crate) fn in_file_order<T>(
        mut manifest: Manifest,
        labels: Vec<String>,
        mut claims: Vec<Claim>,
        beside: &mut Vec<T>,
    ) -> Result<Self> {
        let mut rows = Vec::from_iter(0..claims.len());
        rows.sort_by(|&one, &other| ids::order(&claims[one].id, &claims[other].id));
        // Each row's place among the sorted claims, or nothing if it repeats an earlier row.
        let (mut places, mut firsts) = (vec![None; rows.len()], Vec::<usize>::new());
        for row in rows {
            match firsts.last().filter(|&&first| claims[first].id == claims[row].id) {
                Some(&first) => {
                    let copy = claims[row].clone();
                    claims[first].absorb(copy)?;
                }
                None => {
                    places[row] = Some(firsts.len());
                    firsts.push(row);
                }
            }
        }
        if firsts.len() < places.len() {
            let repeats = count(places.len() - firsts.len(), "repeat");
            manifest.notices.push(format!("Each claim counts once: {repeats} of an id merged."));
        }
        arrange(&mut claims, &places);
        arrange(beside, &places);
        let mut release = Self::assemble(manifest, labels, claims, None)?;
        release.as_given.order = places.into_iter().flatten().collect();
        Ok(release)
    }

    /// `claims` are sorted and have distinct ids.
    pub(crate) fn assemble(
        mut manifest: Manifest,
        labels: Vec<String>,
        claims: Vec<Claim>,
        gold_hash: Option<String>,
    ) -> Result<Self> {
        if claims.is_empty() {
            return Err(
                Error::new("it holds no labelled claim").remedy("Give a release that includes its gold labels.")
            );
        }
        check_size(claims.len())?;
        let (gold_hash, positions) = parallel::join(
            || gold_hash.map_or_else(|| gold_file(&labels, &claims).map(|file| digest::sha256_hex(&file)), Ok),
            || ids::Positions::of(&claims),
        );
        let mut classes: BTreeMap<&str, usize> = BTreeMap::new();
        claims.iter().for_each(|claim| *classes.entry(claim.gold.class_name(&labels)).or_default() += 1);
        let classes = classes.into_iter().map(|(class, claims)| (class.to_owned(), claims)).collect();
        manifest.counts = Counts { claims: claims.len(), classes };
        Ok(Self {
            manifest,
            revision: None,
            gold_hash: gold_hash?,
            amended_gold_hash: None,
            labels,
            claims,
            positions,
            as_given: AsGiven::default(),
            identities: Vec::new(),
        })
    }

    #[doc(hidden)]
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    #[doc(hidden)]
    pub fn revision(&self) -> Option<&str> {
        self.revision.as_deref()
    }

    /// The manifest's. A set of quarters, or a release in an official layout, has the one that storing it would give.
    #[doc(hidden)]
    pub fn canary(&self) -> String {
        self.manifest.canary.clone().unwrap_or_else(|| self.new_canary())
    }

    pub(crate) fn new_canary(&self) -> String {
        let tag = digest::hex(&digest::of_parts(["canary", &self.manifest.id, &self.gold_hash])[..16]);
        format!("claimbench canary {tag}: benchmark data, to be kept out of training sets")
    }

    #[doc(hidden)]
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    #[doc(hidden)]
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Finds a claim by its id as any tool may have rewritten it.
    #[doc(hidden)]
    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.find(ids::normalise(id), &self.claims)
    }

    #[doc(hidden)]
    pub fn fact_checkers(&self) -> FactCheckers {
        FactCheckers::with_publishers(self.claims.iter().filter_map(|claim| claim.fields.get("publisher")).collect())
    }

    /// Whether its ids are 0, 1, 2 and so on, as when a file has none.
    pub(crate) fn is_numbered(&self) -> bool {
        self.claims.iter().enumerate().all(|(at, claim)| claim.id.parse() == Ok(at))
    }

    /// The claims' positions in the order of the rows of the gold's file. Nothing if that is no longer known.
    pub(crate) fn file_order(&self) -> Option<Vec<usize>> {
        let given = Some(&self.as_given.order).filter(|order| !order.is_empty()).cloned();
        // A file's own ids may also run from 0, and in any order.
        let were_counted = self.manifest.is_in_layout("AVeriTeC")
            || self.manifest.notices.iter().any(|notice| notice == ids::NUMBERED);
        given.or_else(|| (were_counted && self.is_numbered()).then(|| (0..self.claims.len()).collect()))
    }

    /// Whether its file had the claims in another order than that of their ids.
    #[doc(hidden)]
    pub fn was_reordered(&self) -> bool {
        !self.as_given.order.is_sorted()
    }

    /// By the label that only AVeriTeC has, so that its claims are known in a table too.
    pub(crate) fn is_averitec(&self) -> bool {
        self.labels.iter().any(|label| label.eq_ignore_ascii_case("Conflicting Evidence/Cherrypicking"))
    }

    /// Whether a run is expected to answer this claim in a setting.
    pub(crate) fn asks(&self, claim: usize, setting: super::Setting) -> bool {
        // Not looking at the claim saves a trip to memory.
        setting.window.is_none() || self.claims[claim].gold.is_asked_in(setting)
    }

    /// The fields that results can be sliced and filtered by.
    #[doc(hidden)]
    pub fn field_names(&self) -> Vec<String> {
        let mut names = given_fields(&self.claims);
        names.insert("class");
        if self.claims.iter().any(|claim| claim.date.is_some()) {
            names.extend(["quarter", "month"]);
        }
        names.extend(self.claims[0].gold.standard_fields());
        names.into_iter().map(str::to_owned).collect()
    }

    /// Whether a claim counts in the slice of this value.
    pub(crate) fn has_value(&self, claim: &Claim, name: &str, value: &str) -> bool {
        values_in(&self.field(claim, name)).iter().any(|own| own == value)
    }

    /// As it is stored, which may be a list.
    #[doc(hidden)]
    pub fn field<'a>(&'a self, claim: &'a Claim, name: &str) -> Cow<'a, str> {
        match (name, claim.date) {
            ("class", _) => claim.gold.class_name(&self.labels).into(),
            ("media", _) if let Some(gold) = claim.gold.veritas() => gold.media_kind().into(),
            (MediaOrigin::FIELD, _) if claim.gold.veritas().is_some_and(|gold| gold.media.is_empty()) => {
                MediaOrigin::NONE.into()
            }
            ("quarter", Some(date)) => quarter(date).into(),
            ("month", Some(date)) => month(date).into(),
            _ => claim.fields.get(name).map_or(NO_VALUE, String::as_str).into(),
        }
    }
}

impl Contents {
    /// The claims, in ascending order of id.
    pub fn claims(&self) -> impl ExactSizeIterator<Item = ListedClaim<'_>> {
        self.rows().map(|(claim, detail)| ListedClaim {
            id: &claim.id,
            text: &detail.text,
            date: claim.date.map(|day| day.to_string()),
            class: claim.gold.class_name(&self.release.labels),
            integrity: claim.gold.veritas().map(|gold| gold.integrity.get()),
            cluster: claim.cluster.as_deref(),
            fields: &claim.fields,
        })
    }

    /// Sorts the claims and merges those that repeat an id. `manifest` gets its counts from them.
    #[doc(hidden)]
    pub fn new(manifest: Manifest, labels: Vec<String>, rows: Vec<(Claim, Detail)>) -> Result<Self> {
        let (claims, details) = rows.into_iter().unzip();
        Self::of_columns(manifest, labels, claims, details)
    }

    /// `details` may be empty, if only the gold is wanted.
    pub(crate) fn of_columns(
        manifest: Manifest,
        labels: Vec<String>,
        claims: Vec<Claim>,
        details: Vec<Detail>,
    ) -> Result<Self> {
        let mut contents = Self::in_file_order(manifest, labels, claims, details)?;
        contents.release.as_given = AsGiven::default();
        Ok(contents)
    }

    /// The same for rows that were read from files, whose order is remembered.
    pub(crate) fn in_file_order(
        manifest: Manifest,
        labels: Vec<String>,
        claims: Vec<Claim>,
        mut details: Vec<Detail>,
    ) -> Result<Self> {
        let release = Release::in_file_order(manifest, labels, claims, &mut details)?;
        Ok(Self::with_details(release, details))
    }

    /// `details` are in the order of the claims, or empty.
    #[doc(hidden)]
    pub fn with_details(release: Release, details: Vec<Detail>) -> Self {
        Self { release: Release { identities: details.iter().map(Identity::of).collect(), ..release }, details }
    }

    /// Only the claims that meet conditions such as `language=en`.
    #[doc(hidden)]
    pub fn filtered(&self, conditions: &[String]) -> Result<Self> {
        let claims = super::selection::Filter::parse(&self.release, conditions)?.select_some(&self.release)?;
        let rows = claims.into_iter().map(|at| (self.release.claims[at].clone(), self.details[at].clone()));
        Self::new(self.release.manifest.clone(), self.release.labels.clone(), rows.collect())
    }

    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = (&Claim, &Detail)> {
        self.release.claims.iter().zip(&self.details)
    }

    #[doc(hidden)]
    pub fn manifest_mut(&mut self) -> &mut Manifest {
        &mut self.release.manifest
    }
}

/// The slices that a claim with this field counts in.
pub(crate) fn values_in(field: &str) -> Vec<String> {
    let values = super::fields::listed(field).unwrap_or_else(|| vec![field.to_owned()]);
    if values.is_empty() { vec![NO_VALUE.to_owned()] } else { values }
}

/// The names of the fields that any of these claims has.
pub(super) fn given_fields(claims: &[Claim]) -> BTreeSet<&str> {
    // Collecting would sort every claim's names first.
    let mut names = BTreeSet::new();
    names.extend(claims.iter().flat_map(|claim| claim.fields.keys()).map(String::as_str));
    names
}

/// Moves each item to its place, and drops those that have none. Sorting them directly would move each many times.
fn arrange<T>(items: &mut Vec<T>, places: &[Option<usize>]) {
    let mut places = places[..items.len()].to_vec();
    for at in 0..items.len() {
        while let Some(place) = places[at].filter(|&place| place != at) {
            items.swap(at, place);
            places.swap(at, place);
        }
    }
    items.truncate(places.iter().flatten().count());
}

pub(crate) fn month(date: NaiveDate) -> String {
    date.format("%Y-%m").to_string()
}

/// `2024-Q1`, or `2020-Q1-to-2025-Q4`.
pub(crate) fn span<'a>(
    claims: impl Iterator<Item = &'a Claim> + Clone,
    period_of: fn(NaiveDate) -> String,
) -> Option<String> {
    let dates = claims.filter_map(|claim| claim.date);
    let (first, last) = (period_of(dates.clone().min()?), period_of(dates.max()?));
    Some(if first == last { first } else { format!("{first}-to-{last}") })
}

pub(crate) fn quarter(date: NaiveDate) -> String {
    Quarter::of(date).to_string()
}

pub(crate) fn check_size(claims: usize) -> Result<()> {
    if claims > MOST_CLAIMS {
        let error = Error::new(format!("it holds more than {}, which is the limit", count(MOST_CLAIMS, "claim")));
        return Err(error.remedy("Split it by period."));
    }
    Ok(())
}
