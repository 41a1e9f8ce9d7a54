//! Keeps out claims that say nearly what another does, in the same quarter or in an earlier release.

use std::collections::BTreeMap;

use claimbench_core::phrases::quoted;
use claimbench_core::similarity::{Groups, near_duplicates};

use super::context::Context;
use crate::net;
use crate::pipeline::{Halt, Reason};
use crate::veritas::records::Claim;

pub const STAGE: &str = "near_duplicates";

#[derive(Clone)]
pub struct Known {
    pub id: String,
    pub text: String,
    /// Its release or quarter, for messages.
    pub place: String,
}

pub struct Novelty<'a> {
    pub context: &'a Context<'a>,
    pub known: Vec<Known>,
}

impl Novelty<'_> {
    /// For each new claim in turn, whether it is kept and so becomes known. Known claims in `twins` count only if equal.
    pub fn sift(&mut self, stage: &str, new: &[&Claim], twins: &[&str]) -> anyhow::Result<Vec<Result<(), Halt>>> {
        let as_known =
            |it: &&Claim| Known { id: it.id.clone(), text: it.text.clone(), place: it.quarter().to_string() };
        let (first_new, added) = (self.known.len(), Vec::from_iter(new.iter().map(as_known)));
        let all: Vec<&Known> = self.known.iter().chain(&added).collect();
        let compared: Vec<usize> =
            (0..all.len()).filter(|&at| at >= first_new || !twins.contains(&&*all[at].id)).collect();
        let texts: Vec<&str> = compared.iter().map(|&at| all[at].text.as_str()).collect();
        let mut groups = Groups::new(texts.len());
        for [one, other] in near_duplicates(&texts, self.context.rules.lexical_similarity) {
            groups.join(one, other);
        }
        let Context { models, rules, .. } = self.context;
        let embedder = models.embedder().filter(|_| !new.is_empty());
        let vectors = match embedder.map_or(Ok(Vec::new()), |model| net::block_on(models.embed(stage, model, &texts))) {
            Ok(vectors) => vectors,
            Err(Halt::Stop(error)) => return Err(error),
            Err(Halt::Pending(cause)) => return Ok(new.iter().map(|_| Err(Halt::Pending(cause.clone()))).collect()),
            Err(Halt::Drop(rejection)) => anyhow::bail!(rejection.detail),
        };
        let mut by_id: BTreeMap<&str, &Known> = self.known.iter().map(|known| (known.id.as_str(), known)).collect();
        // Positions in `texts`.
        let mut kept: Vec<usize> = (0..texts.len() - new.len()).collect();
        let mut outcomes = Vec::new();
        for (claim, at) in added.iter().zip(kept.len()..) {
            let mut is_near = |&other: &usize| {
                groups.of(other) == groups.of(at)
                    || vectors
                        .get(at)
                        .is_some_and(|it| f64::from(it.cosine(&vectors[other])) >= rules.embedding_similarity)
            };
            let same = by_id
                .get(claim.id.as_str())
                .copied()
                .or_else(|| Some(all[compared[kept.iter().copied().find(&mut is_near)?]]));
            outcomes.push(match same {
                Some(Known { id, text, place }) => {
                    Err(Reason::NearDuplicate.because(format!("of {id} in {place}: {}", quoted(text))).into())
                }
                None => {
                    kept.push(at);
                    by_id.insert(&claim.id, claim);
                    Ok(())
                }
            });
        }
        self.known
            .extend(added.into_iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok()).map(|(known, _)| known));
        Ok(outcomes)
    }
}
