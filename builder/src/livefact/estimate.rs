//! What the calls that a dry run left pending would take, if every first reply were valid and no claim were dropped.

use claimbench_core::model::Window;

use super::claims::Claims;
use super::drafts::LONG_LEAD_UP;
use super::{Event, Plan, Tasks};
use crate::pipeline::{AsyncStage, Funnel, Reach};
use crate::services::models::tokens_in;

/// Tokens of one claim or context, of a model's reasons, and of what a numbered headline has besides its title.
pub const SENTENCE: u64 = 45;
pub const REASONING: u64 = 90;
const HEADLINE_FRAME: u64 = 35;

pub type Estimate = fn(&Estimator);

pub struct Estimator<'a> {
    pub tasks: &'a Tasks<'a>,
    /// How many claims have yet to pass the stage, and how many an event has.
    pub claims: f64,
    pub per_event: u64,
    /// The tokens of an average event's titles, of its numbered headlines, and of its titles, claims and context.
    pub titles: u64,
    pub headlines: u64,
    pub all_texts: u64,
    /// How many of its windows add evidence.
    pub windows: f64,
}

pub fn add(tasks: &Tasks, plan: &Plan, reach: &Reach<Estimate>, funnel: &Funnel, events: &[Event]) {
    let mean = |of: &dyn Fn(&Event) -> u64| events.iter().map(of).sum::<u64>() as f64 / events.len().max(1) as f64;
    let titles = mean(&|event| event.evidence.iter().map(|item| tokens_in(&item.title)).sum()) as u64;
    let headlines = titles + mean(&|event| event.evidence.len() as u64 * HEADLINE_FRAME) as u64;
    let windows = mean(&|event| {
        Window::ALL.map(|it| u64::from(event.evidence.iter().any(|item| item.window == it))).iter().sum()
    });
    let stages = funnel.stages();
    let pending = |name: &str| stages.iter().find(|stage| stage.name == name).map_or(0.0, |it| it.pending as f64);
    let per_event = 3 * plan.settings.claims_per_label as u64;
    let all_texts = titles + (per_event + 1) * SENTENCE;
    let extra = mean(&|event| 3 * u64::from(event.items(Window::Before).count() >= LONG_LEAD_UP));
    let mut claims = 0.0;
    for (stage, estimate) in reach.estimates() {
        // That stage's records are events.
        claims += pending(stage) * if stage == Claims::NAME { per_event as f64 + extra } else { 1.0 };
        estimate(&Estimator { tasks, claims, per_event, titles, headlines, all_texts, windows });
    }
}
