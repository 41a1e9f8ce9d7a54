//! A quarter's chosen claims as a release holds them, with a manifest that says what they are.

use std::collections::BTreeSet;

use anyhow::Result;
use claimbench_core::base::phrases::count;
use claimbench_core::formats::index::POOLED_PREFIX;
use claimbench_core::model::{self, Class, Contents, Detail, Gold, LabelSource, Protocol, VeritasGold};

use crate::pipeline::{Funnel, package};
use crate::veritas::{Plan, Rated};

/// `used` names the sources that gave it a claim.
pub fn contents(
    plan: &Plan,
    funnel: &Funnel,
    period: &str,
    labels_from: LabelSource,
    used: &BTreeSet<&String>,
    rows: Vec<(model::Claim, Detail)>,
) -> Result<Contents> {
    let mut manifest = package::manifest(Protocol::Veritas, period, plan.origin, labels_from, funnel);
    let classes = rows.iter().filter_map(|(claim, _)| claim.gold.veritas()).map(|gold| gold.integrity.class());
    if plan.span.is_some() {
        manifest.id = format!("{POOLED_PREFIX}{period}");
        let dates = || rows.iter().filter_map(|(claim, _)| claim.date);
        manifest.notices.extend(dates().min().zip(dates().max()).map(|(first, last)| {
            format!(
                "Pooled: the claims are pairs of one Intact and one Compromised claim with the same publisher, language \
                 and quarter. They date from {first} to {last}, so a model may have trained on the older ones."
            )
        }));
    } else {
        manifest.notices.extend(notices(plan, &classes.collect::<Vec<_>>()));
    }
    let sources = BTreeSet::from_iter(plan.reviews.iter().map(|location| &location.source));
    manifest.sources = sources.into_iter().filter(|source| used.contains(&source.name)).cloned().collect();
    Ok(Contents::new(manifest, Vec::new(), rows)?)
}

/// They hold no counts of their own, so that a set of quarters can state each once.
fn notices(plan: &Plan, claims: &[Class]) -> Vec<String> {
    let settings = plan.settings;
    let of_class = |class| claims.iter().filter(|&&other| other == class).count();
    let (intact, compromised) = (of_class(Class::Intact), of_class(Class::Compromised));
    let mut notices = Vec::new();
    if intact != compromised || intact == 0 {
        let scarce = if intact <= compromised { Class::Intact } else { Class::Compromised }.name();
        let cause = if plan.keeps_all {
            "every eligible claim is kept".to_owned()
        } else {
            format!("there are fewer than {} {scarce} claims", settings.least_per_class)
        };
        notices.push(format!(
            "Unbalanced: {cause}, so a constant answer can score well. Compare with the baselines and mse_balanced."
        ));
    }
    if claims.len() + 1 < settings.claims_per_quarter {
        let full = count(settings.claims_per_quarter, "claim");
        notices.push(format!("Short: there are fewer than the {full} of a full quarter, so intervals are wider."));
    }
    notices
}

pub fn row(Rated { claim, integrity }: Rated) -> (model::Claim, Detail) {
    let fields = [
        ("language", claim.language.unwrap_or_else(|| "unknown".to_owned())),
        ("publisher", claim.publisher),
        ("rectified", false.to_string()),
    ];
    let row = model::Claim {
        id: claim.id,
        cluster: None,
        date: Some(claim.date),
        fields: fields.map(|(name, value)| (name.to_owned(), value)).into(),
        gold: Gold::Veritas(VeritasGold::of_integrity(integrity)),
    };
    let detail = Detail {
        text: claim.text,
        claimant: claim.claimant,
        review_url: claim.url,
        rating: Some(claim.rating),
        licence: claim.licence,
        ..Detail::default()
    };
    (row, detail)
}
