//! Chooses one release from a span of quarters, as pairs whose publisher, language and date cannot tell the label.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use claimbench_core::analysis::audit;
use claimbench_core::model::{Class, Grade};

use super::package;
use crate::pipeline::{Batch, Funnel, RELEASE, Runner};
use crate::store::Reason;
use crate::system::{Unfinished, console, interrupt};
use crate::veritas::{Build, Claim, Rated, Selection, Span};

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
    let (mut chosen, mut last, mut longest) = (Vec::new(), None, None);
    for batch in rated.by_period(store)?.into_iter().rev() {
        interrupt::check()?;
        let claims = batch.load(store)?;
        let Some(quarter) = claims.first().map(|it| it.claim.quarter()).filter(|&it| span.holds(it)) else { continue };
        let pairs = pairs(selection, claims);
        if pairs.is_empty() {
            continue;
        }
        chosen.extend(pairs.into_iter().take(selection.quota / 2).flatten());
        if span.first.is_none() {
            let tried = Span { first: Some(quarter), last: *last.get_or_insert(quarter) };
            let contents = package::of_claims(plan, &Funnel::default(), &tried.name(), chosen.clone())?;
            let Some(fault) = audit::shipped(&contents).grade.as_ref().and_then(Grade::warning) else {
                if tried.last < span.last {
                    console::warn(format!(
                        "no quarter after {} has a pair of claims, so the release ends there and not with {}. Check \
                         that the sources still give new reviews.",
                        tried.last, span.last
                    ));
                }
                return Ok((tried, chosen));
            };
            longest = Some((quarter, fault));
        }
    }
    let last = span.last;
    match longest {
        Some((first, fault)) => bail!(Unfinished(format!(
            "no span that ends with {last} is fit to rank models. The longest begins with {first}. {fault} \
             Add reviews, or build it all the same with --period {first}..{last}."
        ))),
        None if chosen.is_empty() => bail!(Unfinished(format!(
            "no quarter of the span that ends with {last} has an Intact and a Compromised claim of one publisher and \
             language, so nothing was released. Add reviews, or begin earlier."
        ))),
        None => Ok((span, chosen)),
    }
}

/// One quarter's Intact claims, each with the Compromised one of its publisher and language that is most like it.
fn pairs(selection: &Selection, mut claims: Vec<Rated>) -> Vec<[Rated; 2]> {
    claims.sort_by_cached_key(|rated| selection.rank(&rated.claim));
    let source = |claim: &Claim| (claim.publisher.clone(), claim.language.clone());
    let of_class = |class| claims.iter().filter(move |rated| rated.integrity.class() == class);
    let mut claims_by = BTreeMap::<_, usize>::new();
    of_class(Class::Compromised).for_each(|rated| *claims_by.entry(&rated.claim.claimant).or_default() += 1);
    let (mut partners, mut pairs) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for rated @ Rated { claim, .. } in of_class(Class::Compromised) {
        partners.entry(source(claim)).or_default().push((rated, claims_by[&claim.claimant], has_number(claim)));
    }
    for intact @ Rated { claim, .. } in of_class(Class::Intact) {
        let Some(partners) = partners.get_mut(&source(claim)) else { continue };
        let is_numeric = has_number(claim);
        let distance = |&at: &usize| {
            let (Rated { claim: other, .. }, by_its_claimant, its_is_numeric) = partners[at];
            // A claimant who is often wrong, such as "Social media posts", would tell the label.
            let claimant = if other.claimant == claim.claimant { 0 } else { by_its_claimant };
            (claimant, its_is_numeric != is_numeric, (other.date - claim.date).abs())
        };
        let nearest = (0..partners.len()).min_by_key(distance);
        pairs.extend(nearest.map(|at| [intact.clone(), partners.remove(at).0.clone()]));
    }
    pairs
}

fn has_number(claim: &Claim) -> bool {
    claim.text.contains(char::is_numeric)
}
