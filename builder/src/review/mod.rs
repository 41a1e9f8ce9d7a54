//! People's review of a build. The work store keeps their answers, for every later build.

pub mod veritas;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use claimbench_core::release::Detail;
use claimbench_core::release::manifest::Protocol;
pub use claimbench_core::review::Outcome;
use claimbench_core::review::{self, Bundle, Group, Proposed, Round, reviewer_key};
use serde::{Deserialize, Serialize};

use crate::pipeline::Store;

const FORMAT: u32 = 1;
const PROPOSED: &str = "veritas review sample";

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    format: u32,
    value: T,
}

impl<T> Kept<T> {
    fn new(value: T) -> Self {
        Self { format: FORMAT, value }
    }

    fn into_value(self) -> Result<T> {
        ensure!(
            self.format <= FORMAT,
            "the work store holds reviews in format {}, and this claimbench reads up to format {FORMAT}. Update claimbench.",
            self.format
        );
        Ok(self.value)
    }
}

fn kind(protocol: Protocol) -> String {
    format!("{} review", protocol.key())
}

/// One for each reviewer, with their answers to every bundle so far.
pub fn rounds(store: &Store, protocol: Protocol) -> Result<Vec<Round>> {
    store.all_kept(&kind(protocol))?.into_iter().map(Kept::into_value).collect()
}

pub fn keep_round(store: &Store, protocol: Protocol, round: &Round) -> Result<()> {
    store.keep(&kind(protocol), &reviewer_key(&round.reviewer), &Kept::new(round))
}

/// The models' labels of a `veritas` bundle's claims, as they were at its export.
pub fn proposed(store: &Store, bundle: &Bundle) -> Result<BTreeMap<String, Proposed>> {
    let kept: Option<Kept<_>> = store.kept(PROPOSED, &bundle.id)?;
    kept.context("the bundle was not exported from this work store. Name the build's folder with --work.")?.into_value()
}

/// What people have said about `livefact` claims.
pub struct Reviews(Vec<Round>);

impl Reviews {
    pub fn load(store: &Store) -> Result<Self> {
        rounds(store, Protocol::Livefact).map(Self)
    }

    /// Only answers to this very text, context and evidence count.
    pub fn of(&self, detail: &Detail) -> Outcome {
        let group = Group::livefact(detail);
        review::outcome(&group, &group.claims[0], &self.0)
    }
}
