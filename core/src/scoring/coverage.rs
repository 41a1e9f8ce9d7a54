//! What became of each expected answer.

use serde::Serialize;

use crate::predictions::{Outcome, Reply, Run, Sheet};
use crate::release::Release;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Coverage {
    pub expected: usize,
    pub answered: usize,
    pub missing: usize,
    pub failed: usize,
    pub truncated: usize,
    pub unparsed: usize,
    pub duplicate: usize,
    pub unknown_id: usize,
}

/// Each answer that a run owes for these claims, with its row if there is one.
pub fn expected_answers<'a>(
    release: &'a Release,
    run: &'a Run,
    claims: &'a [usize],
) -> impl Iterator<Item = (usize, &'a Sheet, Option<&'a Reply>)> {
    claims.iter().flat_map(move |&claim| {
        let asked = run.sheets.iter().filter(move |sheet| release.asks(claim, sheet.setting));
        asked.map(move |sheet| (claim, sheet, sheet.replies[claim].as_ref()))
    })
}

impl Coverage {
    pub const KEYS: [&str; 8] =
        ["expected", "answered", "missing", "failed", "truncated", "unparsed", "duplicate", "unknown_id"];

    /// Rows with unknown ids belong to no claim, so they are left for the caller to add.
    pub fn of(release: &Release, run: &Run, claims: &[usize]) -> Self {
        let mut coverage = Self::default();
        for (_, _, reply) in expected_answers(release, run, claims) {
            coverage.expected += 1;
            coverage.duplicate += reply.map_or(0, |reply| reply.duplicates);
            *match reply.map(|reply| reply.outcome) {
                None => &mut coverage.missing,
                Some(Outcome::Answered(_)) => &mut coverage.answered,
                Some(Outcome::Failed) => &mut coverage.failed,
                Some(Outcome::Truncated) => &mut coverage.truncated,
                Some(Outcome::Unparsed) => &mut coverage.unparsed,
            } += 1;
        }
        coverage
    }

    /// In the order of [`Self::KEYS`].
    pub fn counts(self) -> [usize; 8] {
        let Self { expected, answered, missing, failed, truncated, unparsed, duplicate, unknown_id } = self;
        [expected, answered, missing, failed, truncated, unparsed, duplicate, unknown_id]
    }
}
