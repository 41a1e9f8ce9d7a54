//! The official LiveFact layout: a JSONL file for each window and mode.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use foldhash::fast::RandomState;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::export::SHIFTED_FOLDER;
use crate::base::phrases::{grouped, quoted};
use crate::input::Place;
use crate::input::json::cell_text;
use crate::model::release::{month, span};
use crate::model::{
    Claim, Contents, Detail, Evidence, Fields, Gold, LIVEFACT_LABELS, LivefactGold, Manifest, Mode, Protocol, Setting,
    Shifted, Window, ids,
};
use crate::protocols::official::{Wanted, check_json_size_ahead, each_claim, parsed_claims, unusable};
use crate::{Error, Input, Result};

/// For the gold alone, the texts and the evidence are skipped. They are nearly all of a file.
#[derive(Deserialize)]
struct Row<Text = IgnoredAny, List = IgnoredAny> {
    claim_id: serde_json::Value,
    event_id: serde_json::Value,
    claim: Text,
    context: Option<Text>,
    event_title: Option<Text>,
    evidence: Option<List>,
    label: String,
}

/// What a row of the shifted set has besides.
#[derive(Deserialize)]
struct Renamed {
    #[serde(default)]
    names: BTreeMap<String, String>,
}

struct Labelled {
    id: String,
    event: String,
    gold: LivefactGold,
}

/// Claims in the order of their first rows.
#[derive(Default)]
struct Gathered {
    positions: HashMap<String, usize, RandomState>,
    claims: Vec<Labelled>,
    details: Vec<Detail>,
    other_evidence: Vec<(String, Window, Vec<Evidence>)>,
}

pub fn recognises(record: &serde_json::Value, file: &Input) -> bool {
    let has = |key: &str| record.get(key).is_some();
    let is_named_for_window = || Setting::from_name(file.stem(), true).window.is_some();
    has("claim_id") && has("event_id") && has("claim") && (has("evidence") || is_named_for_window())
}

/// The day in an official id, such as `EV20251101-12`.
pub fn day_in_id(id: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(id.strip_prefix("EV")?.get(..8)?, "%Y%m%d").ok()
}

pub fn read(files: &[&Input], wanted: Wanted) -> Result<Contents> {
    let mut gathered = Gathered::default();
    let is_shifted = |file: &Input| {
        file.folder().strip_suffix(SHIFTED_FOLDER).is_some_and(|above| files.iter().any(|it| it.folder() == above))
    };
    let mut in_order = Vec::from_iter(files.iter().map(|&file| (is_shifted(file), file)));
    in_order.retain(|&(is_shifted, _)| !is_shifted || wanted != Wanted::Gold);
    in_order.sort_by_key(|&(is_shifted, _)| is_shifted);
    for (is_shifted, file) in in_order {
        let Setting { window: Some(window), mode: Some(mode), .. } = Setting::from_name(file.stem(), true) else {
            let error = Error::new("only a LiveFact file's name tells its window and mode, and this name does not");
            return Err(error.in_file(file.name()).remedy("Give it its official name, such as livefact_-3_cls.jsonl."));
        };
        if wanted == Wanted::Gold {
            let batches = parsed_claims(&[file], |raw, place, rows: &mut Vec<(Row, Place)>| {
                rows.push((raw.parse().map_err(unusable)?, place));
                Ok(())
            })?;
            for (row, place) in batches.into_iter().flatten() {
                gathered.label(&row, window, mode).map_err(|error| error.at(place).in_file(file.name()))?;
            }
            continue;
        }
        let mut rows = 0;
        each_claim(file, &mut |raw, _| {
            rows += 1;
            check_json_size_ahead(rows, &[file])?;
            let row = raw.parse().map_err(unusable)?;
            if is_shifted {
                return gathered.shift(row, raw.parse().map_err(unusable)?, window);
            }
            gathered.label(&row, window, mode).map(|position| gathered.describe(position, row, window))
        })?;
    }
    let Gathered { positions, claims, details, mut other_evidence } = gathered;
    other_evidence.sort_by_key(|(id, ..)| positions[id]);
    let notices = gaps(&claims);
    let no_fields = Fields::default();
    let claim = |Labelled { id, event, gold }| {
        let date = day_in_id(&event);
        Claim { id, cluster: Some(event), date, fields: no_fields.clone(), gold: Gold::Livefact(gold) }
    };
    let claims: Vec<Claim> = claims.into_iter().map(claim).collect();
    let period = span(claims.iter(), month);
    let manifest =
        Manifest { notices, ..Manifest::imported("livefact", Protocol::Livefact, period, "LiveFact layout") };
    let mut contents = Contents::in_file_order(manifest, LIVEFACT_LABELS.map(str::to_owned).into(), claims, details)?;
    contents.release.as_given.other_evidence = other_evidence;
    Ok(contents)
}

impl Gathered {
    /// Returns the claim's position.
    fn label<Text, List>(&mut self, row: &Row<Text, List>, window: Window, mode: Mode) -> Result<usize> {
        let Some(label) = LIVEFACT_LABELS.iter().position(|label| label.eq_ignore_ascii_case(row.label.trim())) else {
            return Err(unusable(format!("the label {} is not real, fake or ambiguous", quoted(&row.label))));
        };
        let id_of = |value| cell_text(value).map(|id| ids::normalise(&id).to_owned()).filter(|id| !id.is_empty());
        let (Some(id), Some(event)) = (id_of(&row.claim_id), id_of(&row.event_id)) else {
            return Err(unusable("the claim lacks its claim_id or event_id"));
        };
        let position = *self.positions.entry(id).or_insert_with_key(|id| {
            self.claims.push(Labelled { id: id.clone(), event, gold: LivefactGold::default() });
            self.claims.len() - 1
        });
        let (Labelled { id, gold, .. }, label) = (&mut self.claims[position], label as u16);
        if gold.0[mode as usize][window as usize].replace(label).is_some_and(|earlier| earlier != label) {
            return Err(unusable(format!("the claim {} occurs twice with different labels", quoted(id))));
        }
        Ok(position)
    }

    /// The gold is the original's, so the row's label is not read.
    fn shift(&mut self, row: Row<String, Vec<Evidence>>, Renamed { names }: Renamed, window: Window) -> Result<()> {
        let Row { claim_id, claim: text, context, event_title, evidence, .. } = row;
        let id = cell_text(&claim_id).unwrap_or_default();
        let Some(&position) = self.positions.get(ids::normalise(&id)) else {
            let error = Error::new(format!("the shifted claim {} has no original in the folder above", quoted(&id)));
            return Err(error.remedy(format!("Move {SHIFTED_FOLDER} away if it belongs to another month.")));
        };
        let first = || Shifted { text, context, event_title, names, evidence: BTreeMap::new() };
        let shifted = self.details[position].shifted.get_or_insert_with(|| Box::new(first()));
        shifted.evidence.entry(window).or_insert(evidence.unwrap_or_default());
        Ok(())
    }

    fn describe(&mut self, position: usize, row: Row<String, Vec<Evidence>>, window: Window) {
        let Row { claim: text, context, event_title, evidence, .. } = row;
        if position == self.details.len() {
            self.details.push(Detail { text, context, event_title, ..Detail::default() });
        }
        let (held, evidence) = (&mut self.details[position].evidence, evidence.unwrap_or_default());
        match held.get(&window) {
            None => held.extend([(window, evidence)]),
            Some(first) if *first == evidence => {}
            Some(_) => self.other_evidence.push((self.claims[position].id.clone(), window, evidence)),
        }
    }
}

fn gaps(gathered: &[Labelled]) -> Vec<String> {
    let mut gaps = Vec::new();
    for (mode, window) in Mode::with_windows() {
        let labelled = gathered.iter().filter(|claim| claim.gold.0[mode as usize][window as usize].is_some()).count();
        if labelled < gathered.len() {
            gaps.push(format!("{}.{} for {}", mode.key(), window.key(), grouped(labelled)));
        }
    }
    let notice = format!(
        "The files label only some of the {} claims: {}. A setting without gold has no metrics.",
        grouped(gathered.len()),
        gaps.join(", ")
    );
    if gaps.is_empty() { Vec::new() } else { vec![notice] }
}
