//! Makes each month's claims into a revision, with a manifest that says what they are.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::formats::stored::Revision;
use claimbench_core::model::{
    self, Contents, Gold, LIVEFACT_LABELS, LabelSource, LivefactGold, Origin, Protocol, Source, Window,
};

use super::{Claim, Tasks, blind, simulated};
use crate::pipeline::{Funnel, package};
use crate::sources::headlines::Month;

/// What a manifest says besides its claims.
pub struct Provenance {
    pub origin: Origin,
    pub sources: BTreeSet<Source>,
    /// As their providers call them.
    pub models: BTreeSet<String>,
    /// Of the archive.
    pub last_day: Option<NaiveDate>,
}

pub fn revisions(
    provenance: &Provenance,
    tasks: Option<&Tasks>,
    funnel: &Funnel,
    released: Vec<Claim>,
) -> Result<Vec<Revision>> {
    let (mut months, mut ids) = (BTreeMap::<Month, Vec<Claim>>::new(), BTreeSet::new());
    for claim in released {
        let id = &claim.id;
        ensure!(ids.insert(id.clone()), "two different claims hash to the id {id}. `claimbench explain` shows both.");
        months.entry(Month::of(claim.event.day)).or_default().push(claim);
    }
    months.into_iter().map(|(month, claims)| revision(provenance, tasks, funnel, &month.to_string(), &claims)).collect()
}

fn revision(
    provenance: &Provenance,
    tasks: Option<&Tasks>,
    funnel: &Funnel,
    period: &str,
    claims: &[Claim],
) -> Result<Revision> {
    let is_demo = provenance.origin == Origin::Demo;
    let labels_from = label_source(provenance, claims);
    let mut manifest = package::manifest(Protocol::Livefact, period, provenance.origin, labels_from, funnel);
    if let Some((check, statement)) = tasks.and_then(|tasks| blind::result(tasks, claims)) {
        manifest.labels_from.statement += &format!(" {statement}");
        manifest.blind_check = Some(check);
    }
    let needed = claims.iter().map(|claim| claim.event.last_day(Window::After)).max();
    if let Some(last) = provenance.last_day.filter(|&last| Some(last) < needed) {
        let notice = format!("Cut short: the headlines end on {last}, before the last events' +3 windows do.");
        manifest.notices.push(notice);
    }
    let used: BTreeSet<&String> = claims.iter().flat_map(|it| &it.event.evidence).map(|item| &item.source).collect();
    manifest.sources = provenance.sources.iter().filter(|source| used.contains(&source.name)).cloned().collect();
    let rows = claims.iter().map(|claim| (row(claim), claim.detail())).collect();
    let contents = Contents::new(manifest, LIVEFACT_LABELS.map(str::to_owned).into(), rows)?;
    package::audited_revision(&contents, if is_demo { simulated::runs(claims) } else { Vec::new() })
}

fn label_source(provenance: &Provenance, claims: &[Claim]) -> LabelSource {
    let reviewed = claims.iter().filter(|claim| claim.reviewers.is_some()).count();
    let models = Vec::from_iter(provenance.models.iter().map(String::as_str)).join(" and ");
    let (all, ending) = (count(claims.len(), "claim"), "This is not an official LiveFact release.");
    let statement = match reviewed {
        _ if provenance.origin == Origin::Demo && reviewed == 0 => {
            "The news, claims and labels are fictional and model-labelled.".to_owned()
        }
        0 => format!("The claims are model-labelled, by {models}. No person has reviewed them. {ending}"),
        _ if reviewed == claims.len() => {
            format!("People reviewed all {all}, written by {models}. The labels are their majority's. {ending}")
        }
        _ => format!(
            "People reviewed {} of the {all}, which have their majority's labels. The rest are model-labelled, by \
             {models}. {ending}",
            grouped(reviewed)
        ),
    };
    let kind = if reviewed == claims.len() { "people_reviewed" } else { "model_labelled" };
    LabelSource { kind: kind.to_owned(), statement }
}

fn row(claim: &Claim) -> model::Claim {
    let gold = [[claim.label; 3], claim.inference].map(|labels| labels.map(|label| Some(label as u16)));
    model::Claim {
        id: claim.id.clone(),
        cluster: Some(claim.event.id.clone()),
        date: Some(claim.event.day),
        fields: [].into(),
        gold: Gold::Livefact(LivefactGold(gold)),
    }
}
