//! Makes each quarter's chosen claims, or those of a span, into a revision.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use claimbench_core::formats::stored::Revision;
use claimbench_core::model::{Contents, LabelSource, Origin};

use crate::pipeline::package::{audited_revision, samples};
use crate::pipeline::{Batch, Funnel};
use crate::store::Store;
use crate::veritas::shared::package::{contents, row};
use crate::veritas::{Plan, Rated, Span};

/// Memory holds one release's claims at a time.
pub fn revisions(plan: &Plan, funnel: &Funnel, store: &Store, released: &Batch<Rated>) -> Result<Vec<Revision>> {
    let (mut ids, mut revisions) = (BTreeSet::new(), Vec::new());
    let quarters = released.by_period(store)?;
    for batch in if plan.span.is_some() { vec![released] } else { quarters.iter().collect() } {
        let claims = batch.load(store)?;
        let quarters = || claims.iter().map(|rated| rated.claim.quarter());
        let Some((earliest, last)) = quarters().min().zip(quarters().max()) else { continue };
        if let Some(id) = claims.iter().map(|rated| &rated.claim.id).find(|&id| !ids.insert(id.clone())) {
            bail!(
                "two different claims hash to the id {id}. Remove one from the input; `claimbench explain` shows both."
            );
        }
        let span = plan.span.map(|span| if span.first.is_some() { span } else { Span { first: Some(earliest), last } });
        revisions.push(revision(plan, funnel, &span.map_or(earliest.to_string(), Span::name), claims)?);
    }
    Ok(revisions)
}

pub fn of_claims(plan: &Plan, funnel: &Funnel, period: &str, claims: Vec<Rated>) -> Result<Contents> {
    let sources: BTreeSet<String> = claims.iter().map(|rated| rated.claim.source.clone()).collect();
    let rows = claims.into_iter().map(row).collect();
    contents(plan, funnel, period, label_source(plan.origin == Origin::Demo), &sources.iter().collect(), rows)
}

fn revision(plan: &Plan, funnel: &Funnel, period: &str, claims: Vec<Rated>) -> Result<Revision> {
    let (contents, is_demo) = (of_claims(plan, funnel, period, claims)?, plan.origin == Origin::Demo);
    audited_revision(&contents, if is_demo { samples(&contents) } else { Vec::new() })
}

fn label_source(is_demo: bool) -> LabelSource {
    const DEMO: &str = "The claims, publishers and ratings are fictional and model-labelled.";
    const REAL: &str = "The labels are publishers' ratings, mapped to Integrity by a lexicon. This is not an official VeriTaS release.";
    let (kind, statement) = if is_demo { ("model_labelled", DEMO) } else { ("publishers_ratings", REAL) };
    LabelSource { kind: kind.to_owned(), statement: statement.to_owned() }
}
