//! Chooses one release from a span of quarters, as pairs whose publisher, language and date cannot tell the label.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::{Result, bail};
use chrono::Datelike;
use claimbench_core::analysis::audit::{self, Severity};
use claimbench_core::base::phrases::count;
use claimbench_core::model::{Class, Contents};

use super::package;
use crate::pipeline::{Batch, Funnel, RELEASE, Runner};
use crate::store::Reason;
use crate::system::{Unfinished, interrupt};
use crate::veritas::{Build, Rated, Selection, Span};

const LEAST_SOUND_CLAIMS: usize = 200;
const DAYS_IN_A_QUARTER: i32 = 92;

/// Why a release is not fit to be published unattended. Nothing if it is sound.
fn unsoundness(contents: &Contents) -> Option<String> {
    let claims = contents.release.claims();
    let classes = claims.iter().filter_map(|claim| claim.gold.veritas()).map(|gold| gold.integrity.class());
    let of_class = |class| classes.clone().filter(|&other| other == class).count();
    if claims.len() < LEAST_SOUND_CLAIMS || of_class(Class::Intact) != of_class(Class::Compromised) {
        return Some(format!(
            "it has {}, where {LEAST_SOUND_CLAIMS} balanced ones are needed",
            count(claims.len(), "claim")
        ));
    }
    let audit = audit::shipped(contents);
    let is_shortcut = |check: &String| audit.shortcuts.iter().any(|shortcut| shortcut.check == *check);
    let fault = audit.findings.iter().find(|it| it.severity == Severity::Error || is_shortcut(&it.check))?;
    Some(format!("its audit finds {}", fault.check))
}

pub fn run(build: &Build, span: Span, runner: &mut Runner, rated: &Batch<Rated>) -> Result<Batch<Rated>> {
    let (span, chosen) = choose(build, span, rated)?;
    let chosen = BTreeSet::from_iter(chosen.into_iter().map(|rated| rated.claim.id));
    let rejection = |Rated { claim, integrity }: &Rated| {
        let quarter = claim.quarter();
        if !span.holds(quarter) {
            return Some(Reason::OtherPeriod.because(quarter.to_string()));
        }
        let why = match integrity.class() {
            _ if chosen.contains(&claim.id) => return None,
            Class::Unknown => "a pooled release holds no Unknown claim".to_owned(),
            _ => format!("it is in no pair of {} in its language and {quarter}", claim.publisher),
        };
        Some(Reason::Surplus.because(why))
    };
    runner.run_selection(RELEASE, rated, rejection, <[_]>::to_vec)
}

/// Goes back a quarter at a time. Also returns the span that the claims are from.
fn choose(
    Build { plan, store, selection, .. }: &Build,
    span: Span,
    rated: &Batch<Rated>,
) -> Result<(Span, Vec<Rated>)> {
    let (mut chosen, mut longest) = (Vec::new(), None);
    for batch in rated.by_period(store)?.into_iter().rev() {
        interrupt::check()?;
        let claims = batch.load(store)?;
        let Some(quarter) = claims.first().map(|it| it.claim.quarter()).filter(|&it| span.holds(it)) else { continue };
        // A source that has dried up must not give the same release under a new name each quarter.
        if span.first.is_none() && longest.is_none() && quarter != span.last {
            break;
        }
        chosen.extend(pairs(selection, claims).into_iter().take(selection.quota / 2).flatten());
        if span.first.is_none() {
            let tried = Span { first: Some(quarter), ..span };
            let fault = if chosen.is_empty() {
                Some("it has no pair".to_owned())
            } else {
                unsoundness(&package::of_claims(plan, &Funnel::default(), &tried.name(), chosen.clone())?)
            };
            let Some(fault) = fault else { return Ok((tried, chosen)) };
            longest = Some((quarter, fault));
        }
    }
    if let Some((first, fault)) = longest {
        let last = span.last;
        bail!(Unfinished(format!(
            "no span that ends with {last} gives a sound release. The longest begins with {first}, and {fault}. \
             Add reviews, or build it all the same with --period {first}..{last}."
        )));
    }
    Ok((span, chosen))
}

/// One quarter's Intact claims, each with a Compromised one of its publisher and language, the nearest in date first.
fn pairs(selection: &Selection, mut claims: Vec<Rated>) -> Vec<[Rated; 2]> {
    claims.sort_by_cached_key(|rated| selection.rank(&rated.claim));
    let key = |Rated { claim, .. }: &Rated, shift: i32| {
        (claim.date.num_days_from_ce() + shift, claim.publisher.clone(), claim.language.clone())
    };
    let (mut waiting, mut partners) = (Vec::new(), BTreeMap::<_, VecDeque<Rated>>::new());
    for rated in claims {
        match rated.integrity.class() {
            // A coin says which side a claim looks to first, or one class would tend to be the earlier.
            Class::Intact => waiting.push((if selection.rank(&rated.claim)[31] & 1 == 0 { 1 } else { -1 }, rated)),
            Class::Compromised => partners.entry(key(&rated, 0)).or_default().push_back(rated),
            Class::Unknown => {}
        }
    }
    let mut pairs = Vec::new();
    for gap in 0..DAYS_IN_A_QUARTER {
        waiting.retain(|(side, intact)| {
            let mut shifts = [gap * side, -gap * side].into_iter();
            let partner = shifts.find_map(|shift| partners.get_mut(&key(intact, shift))?.pop_front());
            partner.map(|partner| pairs.push([intact.clone(), partner])).is_none()
        });
    }
    pairs
}
