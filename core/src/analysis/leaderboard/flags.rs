//! Reasons to doubt a row of a leaderboard. None is proof, and none changes a rank.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Submission;
use crate::base::parallel;
use crate::base::phrases::{count, some_of};
use crate::model::{Answer, Bins, Mode, Score};
use crate::scoring::cases::{self, Case};
use crate::{Release, Run};

/// Fewer mistakes than this, of a constant answer or of two runs, tell nothing.
const FEWEST_MISTAKES: usize = 10;
/// A run with at most this share of a constant answer's mistakes is too good. On two equal classes that is 95% right.
const NEAR_GOLD: f64 = 0.1;
/// Two runs that differ in at most this share of the answers that either got wrong are one.
const COPY: f64 = 0.05;
/// A run follows a shortcut if it is right so much more often where that works, by so many standard errors.
const FOLLOWING: (f64, f64) = (0.3, 3.3);

/// A rule that gives labels away, and the ids of the claims for which it does.
pub type Shortcut = (String, Vec<String>);

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Flag {
    pub check: &'static str,
    /// For a table's cell.
    #[serde(skip)]
    pub label: &'static str,
    pub message: String,
}

/// For each run, which is that of the submission at its position.
pub fn of_runs(release: &Release, shortcuts: &[Shortcut], submissions: &[&Submission], runs: &[Run]) -> Vec<Vec<Flag>> {
    let claims = Vec::from_iter(0..release.claims.len());
    let cases = parallel::map(runs, |run| {
        let mut own = Vec::from_iter(cases::scored(release, run, &claims).filter(|it| !it.setting.is_shifted()));
        own.sort_by_key(|case| (case.claim, case.setting));
        own
    });
    let shortcuts = Vec::from_iter(shortcuts.iter().map(|(rule, ids)| (rule, is_among(release, ids))));
    let first_day = release.claims.iter().filter_map(|claim| claim.date).min();
    parallel::map(&Vec::from_iter(0..runs.len()), |&run| {
        let (own, submission) = (&cases[run], submissions[run]);
        let alike = (0..runs.len()).filter(|&other| other != run && is_copy(own, &cases[other]));
        let alike = Vec::from_iter(alike.map(|other| &submissions[other].about().name));
        let copy = (!alike.is_empty()).then(|| format!("Its answers are nearly those of {}.", some_of(alike, 3)));
        let leaked = submission.leaked().map(|answers| {
            format!("{} had evidence from after the claim, or from a fact-checker.", count(answers, "answer"))
        });
        let late = submission.about().cutoff.zip(first_day).filter(|(cutoff, first)| cutoff > first);
        let late = late.map(|(cutoff, first)| {
            format!(
                "Its knowledge runs to {cutoff}, and the claims start on {first}, so it may have seen their verdicts."
            )
        });
        let found = [
            ("near_gold", "too close to the gold", near_gold(own)),
            ("copy", "same as another run", copy),
            ("leaked_evidence", "leaked evidence", leaked),
            ("late_cutoff", "cutoff after the first claim", late),
            ("shortcut", "follows a shortcut", shortcuts.iter().find_map(|(rule, works)| follows(own, rule, works))),
        ];
        found.into_iter().filter_map(|(check, label, message)| Some(Flag { check, label, message: message? })).collect()
    })
}

fn near_gold(cases: &[Case]) -> Option<String> {
    let in_mode = |mode: Option<Mode>| {
        let (mut sizes, mut wrong) = (BTreeMap::<_, usize>::new(), 0);
        for case in cases.iter().filter(|case| case.setting.mode == mode && case.answer.is_some()) {
            *sizes.entry(case.classes(Bins::Three)[0]).or_default() += 1;
            wrong += usize::from(case.is_right(Bins::Three) == Some(false));
        }
        let all: usize = sizes.values().sum();
        let of_constant = all - sizes.values().max()?;
        (of_constant >= FEWEST_MISTAKES && wrong as f64 <= NEAR_GOLD * of_constant as f64).then(|| {
            let mode = mode.map(|mode| format!(" in {}", mode.key().to_uppercase())).unwrap_or_default();
            format!(
                "It is right in {} of {}{mode}, which is too close to the gold to be believed.",
                all - wrong,
                count(all, "answer")
            )
        })
    };
    [None, Some(Mode::Cls), Some(Mode::Inf)].into_iter().find_map(in_mode).or_else(|| hits_means(cases))
}

/// A mean of raters that lies between the seven classes can hardly be met without reading it.
fn hits_means(cases: &[Case]) -> Option<String> {
    let numbers = cases.iter().filter_map(|case| Some([case.gold?.score()?, case.answer?.score()?].map(Score::get)));
    let between = Vec::from_iter(numbers.filter(|[gold, _]| (3.0 * gold - (3.0 * gold).round()).abs() > 0.05));
    // A run may have rounded it to two decimals.
    let met = between.iter().filter(|[gold, answer]| (gold - answer).abs() < 0.0051).count();
    (met >= 2 * FEWEST_MISTAKES && 2 * met >= between.len()).then(|| {
        format!(
            "It gives the gold's exact number for {met} of the {} claims whose gold lies between classes.",
            between.len()
        )
    })
}

/// Good runs agree where both are right, so it is their mistakes that tell.
fn is_copy(one: &[Case], other: &[Case]) -> bool {
    let class = |case: &Case| case.answer.map(|answer: Answer| answer.class(Bins::Seven));
    let (mut differing, mut mistaken) = (0, 0);
    for (own, theirs) in one.iter().zip(other) {
        differing += usize::from(own.setting != theirs.setting || class(own) != class(theirs));
        if differing as f64 > COPY * one.len() as f64 {
            return false;
        }
        mistaken += usize::from([own, theirs].iter().any(|case| case.is_right(Bins::Seven) != Some(true)));
    }
    one.len() == other.len() && mistaken >= FEWEST_MISTAKES && differing as f64 <= COPY * mistaken as f64
}

/// By claim.
fn is_among(release: &Release, ids: &[String]) -> Vec<bool> {
    let mut is_among = vec![false; release.claims.len()];
    ids.iter().filter_map(|id| release.position(id)).for_each(|claim| is_among[claim] = true);
    is_among
}

/// The Cochran–Mantel–Haenszel test, within each class, since a run may just prefer the class that the rule finds.
fn follows(cases: &[Case], rule: &str, works: &[bool]) -> Option<String> {
    let mut by_class: BTreeMap<_, [[f64; 2]; 2]> = BTreeMap::new();
    let once_a_claim = cases
        .chunk_by(|one, next| one.claim == next.claim)
        .filter_map(|own| own.iter().rfind(|case| case.setting.mode != Some(Mode::Inf) && case.answer.is_some()));
    for case in once_a_claim {
        let cells = by_class.entry(case.classes(Bins::Three)[0]).or_default();
        cells[usize::from(works[case.claim])][usize::from(case.is_right(Bins::Three) == Some(true))] += 1.0;
    }
    let (mut excess, mut weight, mut variance) = (0.0, 0.0, 0.0);
    for [fails, holds] in by_class.into_values() {
        let (failing, holding, right) = (fails[0] + fails[1], holds[0] + holds[1], fails[1] + holds[1]);
        let all = failing + holding;
        excess += holds[1] - holding * right / all;
        weight += failing * holding / all;
        variance += failing * holding * right * (all - right) / (all * all * (all - 1.0).max(1.0));
    }
    (excess >= FOLLOWING.0 * weight && excess > FOLLOWING.1 * variance.sqrt()).then(|| {
        let points = 100.0 * excess / weight;
        format!(
            "Its accuracy is {points:.0} points higher where {rule} gives the label away, as the audit found it does."
        )
    })
}
