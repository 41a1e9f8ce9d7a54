//! Checks each claim's label against its evidence, and finds its INF gold window by window.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use claimbench_core::base::digest;
use claimbench_core::base::phrases::excerpt;
use claimbench_core::model::Window;
use serde::Deserialize;
use serde_json::json;

use super::{Build, Claim, Estimator, Item, Label, REASONING, SENTENCE, Task, Tasks, tasks};
use crate::pipeline::{AsyncStage, Decided, Loaded, all_kept};
use crate::services::models::schema;
use crate::store::{Halt, Reason};

/// In the order of [`Label::ALL`].
pub const VERDICTS: [&str; 3] = ["supported", "refuted", "unsettled"];

pub struct Labels<'a>(pub &'a Tasks<'a>);

#[derive(Deserialize)]
struct Judgement {
    reasoning: String,
    evidence: Vec<i64>,
    verdict: String,
}

impl Labels<'_> {
    /// The judge sees the claim and one window: no label, title, context or other claim, which could all be later.
    /// It gives the label that the headlines bear out, its reasons, and the ids of those that decide.
    async fn judge(&self, claim: &Claim, window: Window) -> Result<(Label, String, Vec<String>), Halt> {
        let found = claim.found.iter().filter(|item| item.window <= window);
        let mut items: Vec<&Item> = claim.event.items(window).chain(found).collect();
        items.sort_by_key(|item| item.time);
        if items.is_empty() {
            return Ok((Label::Ambiguous, String::new(), Vec::new()));
        }
        let shape = schema::object([
            ("reasoning", schema::text()),
            ("evidence", schema::numbers(items.len(), 0..=items.len())),
            ("verdict", schema::one_of(&VERDICTS)),
        ]);
        let accept = |Judgement { reasoning, evidence, verdict }| {
            let label = VERDICTS.iter().position(|it| *it == verdict).map_or(Label::Ambiguous, |at| Label::ALL[at]);
            let cited = if label == Label::Ambiguous { Vec::new() } else { tasks::cited(&evidence, &items)? };
            if label != Label::Ambiguous && cited.is_empty() {
                return Err(format!("a claim is {verdict} only by headlines, so list their numbers in \"evidence\""));
            }
            Ok((label, reasoning, cited))
        };
        let data = json!({"claim": claim.text, "headlines": tasks::numbered(&items)});
        self.0.ask(Task::Verdict, data, shape, accept).await
    }
}

impl AsyncStage for Labels<'_> {
    type In = Claim;
    type Out = Claim;
    const NAME: &'static str = "labels";
    const VERSION: u32 = 2;

    fn settings(&self) -> Vec<String> {
        vec![self.0.recipe(&[Task::Verdict])]
    }

    fn concurrency(&self) -> usize {
        self.0.concurrency()
    }

    async fn decide(&self, mut claim: Claim) -> Result<Vec<Claim>, Halt> {
        let earlier = || Halt::together([Window::Before, Window::During].map(|it| self.judge(&claim, it)));
        if claim.label != Label::Ambiguous {
            self.0.ask_ahead(earlier()).await?;
        }
        // The writer knew no more than the last window holds, so a label that it does not bear out has no ground.
        let (found, reasoning, rests_on) = self.judge(&claim, Window::After).await?;
        if found != claim.label {
            let (label, verdict) = (claim.label.name(), VERDICTS[found as usize]);
            let detail = format!("it was written as {label}, and judged {verdict}: {}", excerpt(&reasoning, 300));
            return Err(Reason::DisputedLabel.because(detail).into());
        }
        if claim.label != Label::Ambiguous {
            let verdicts = earlier().await?;
            // Early headlines that point the other way were overtaken, and settle nothing.
            let gold = |at: usize| if verdicts[at].0 == found { found } else { Label::Ambiguous };
            claim.inference = [gold(0), gold(1), found];
        }
        Ok(vec![Claim { rests_on, found: Vec::new(), ..claim }])
    }
}

pub fn estimate(&Estimator { tasks, claims, headlines, windows, .. }: &Estimator) {
    // An Ambiguous claim is judged once, and the others once for each window that adds evidence.
    tasks.add_estimate(Task::Verdict, claims * (1.0 + 2.0 * windows) / 3.0, headlines + SENTENCE, REASONING);
}

/// Leaves each event as many claims of one label as of the others, so that its topic tells no label.
pub fn balance(build: &Build, claims: Vec<Loaded<Claim>>) -> Result<Decided<Claim>> {
    let (mut events, mut decided) = (BTreeMap::<_, [Vec<Loaded<Claim>>; 3]>::new(), Vec::new());
    for claim in claims {
        let Claim { event, label, .. } = &claim.record;
        events.entry((event.day, event.id.clone())).or_default()[*label as usize].push(claim);
    }
    for by_label in events.into_values() {
        let scarce = Label::ALL.into_iter().min_by_key(|&it| by_label[it as usize].len()).unwrap_or(Label::Real);
        let room = by_label[scarce as usize].len();
        let surplus = Reason::Surplus.because(format!("its event has only {room} {} left", scarce.name()));
        let sets = Vec::from_iter(by_label.iter().flatten().map(|it| it.record.set));
        // A whole set goes first, since its three claims were written to look alike.
        let size = |set: usize| Reverse(sets.iter().filter(|&&other| other == set).count());
        for mut claims in by_label {
            let rank = |id: &String| digest::number_of_parts([&build.plan.seed.to_string(), id]);
            let is_corrected = |id: &String| build.plan.corrections.by_id.contains_key(id);
            claims.sort_by_key(|it| (!is_corrected(&it.record.id), size(it.record.set), rank(&it.record.id)));
            decided.extend(claims.drain(room..).map(|it| (Err(surplus.clone().into()), it)));
            decided.extend(all_kept(claims));
        }
    }
    Ok(decided)
}
