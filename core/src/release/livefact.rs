//! The official LiveFact layout: a JSONL file for each window and mode.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::manifest::{Manifest, Protocol};
use super::open::{each_claim, unusable};
use super::{Claim, Contents, Detail, Evidence, Gold, LIVEFACT_LABELS, LivefactGold, ids, month, span};
use crate::input::json::cell_text;
use crate::phrases::{grouped, quoted};
use crate::setting::{Mode, Setting, Window};
use crate::{Error, Input, Result};

#[derive(Deserialize)]
struct Row {
    claim_id: serde_json::Value,
    event_id: serde_json::Value,
    claim: String,
    context: Option<String>,
    event_title: Option<String>,
    evidence: Option<Vec<Evidence>>,
    label: String,
}

struct Gathered {
    /// How many claims came before it.
    row: usize,
    other_evidence: Vec<(String, Window, Vec<Evidence>)>,
    event: String,
    gold: LivefactGold,
    detail: Detail,
}

pub fn read(files: &[&Input]) -> Result<Contents> {
    let mut gathered: BTreeMap<String, Gathered> = BTreeMap::new();
    for file in files {
        let Setting { window: Some(window), mode: Some(mode), .. } = Setting::from_name(file.stem(), true) else {
            let error = Error::new("only a LiveFact file's name tells its window and mode, and this name does not");
            return Err(error.in_file(file.name()).remedy("Give it its official name, such as livefact_-3_cls.jsonl."));
        };
        each_claim(file, &mut |raw, _| add(raw.parse().map_err(unusable)?, window, mode, &mut gathered))?;
    }
    let notices = gaps(&gathered);
    let mut gathered = Vec::from_iter(gathered);
    gathered.sort_by_key(|(_, claim)| claim.row);
    let other_evidence = gathered.iter_mut().flat_map(|(_, claim)| std::mem::take(&mut claim.other_evidence)).collect();
    let rows: Vec<(Claim, Detail)> = gathered
        .into_iter()
        .map(|(id, Gathered { event, gold, detail, .. })| {
            let date = ids::livefact_day(&event);
            (Claim { id, cluster: Some(event), date, fields: BTreeMap::new(), gold: Gold::Livefact(gold) }, detail)
        })
        .collect();
    let period = span(rows.iter().map(|(claim, _)| claim), month);
    let manifest =
        Manifest { notices, ..Manifest::imported("livefact", Protocol::Livefact, period, "LiveFact layout") };
    let mut contents = Contents::in_file_order(manifest, LIVEFACT_LABELS.map(str::to_owned).into(), rows)?;
    contents.release.as_given.other_evidence = other_evidence;
    Ok(contents)
}

fn add(row: Row, window: Window, mode: Mode, gathered: &mut BTreeMap<String, Gathered>) -> Result<()> {
    let Some(label) = LIVEFACT_LABELS.iter().position(|label| label.eq_ignore_ascii_case(row.label.trim())) else {
        return Err(unusable(format!("the label {} is not real, fake or ambiguous", quoted(&row.label))));
    };
    let id_of = |value| cell_text(value).map(|id| ids::normalise(&id).to_owned()).filter(|id| !id.is_empty());
    let (Some(id), Some(event)) = (id_of(&row.claim_id), id_of(&row.event_id)) else {
        return Err(unusable("the claim lacks its claim_id or event_id"));
    };
    let claims_before = gathered.len();
    let entry = gathered.entry(id.clone()).or_insert_with(|| Gathered {
        row: claims_before,
        other_evidence: Vec::new(),
        event,
        gold: LivefactGold::default(),
        detail: Detail { text: row.claim, context: row.context, event_title: row.event_title, ..Detail::default() },
    });
    let evidence = row.evidence.unwrap_or_default();
    match entry.detail.evidence.get(&window) {
        None => entry.detail.evidence.extend([(window, evidence)]),
        Some(first) if *first != evidence => entry.other_evidence.push((id.clone(), window, evidence)),
        Some(_) => {}
    }
    let label = label as u16;
    if entry.gold.0[mode as usize][window as usize].replace(label).is_some_and(|earlier| earlier != label) {
        return Err(unusable(format!("the claim {} occurs twice with different labels", quoted(&id))));
    }
    Ok(())
}

fn gaps(gathered: &BTreeMap<String, Gathered>) -> Vec<String> {
    let mut gaps = Vec::new();
    for (mode, window) in Mode::ALL.into_iter().flat_map(|mode| Window::ALL.map(|window| (mode, window))) {
        let labelled = gathered.values().filter(|claim| claim.gold.0[mode as usize][window as usize].is_some()).count();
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
