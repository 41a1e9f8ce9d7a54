//! Sums a run up by its reasoning gap, unless its answers give that no meaning.

use crate::model::{Coverage, LIVEFACT_LABELS, Run, Setting, Variant, Window};
use crate::protocols::Behaviour;
use crate::stats::Estimate;

pub const BEHAVIOURS: [Behaviour; 5] = [UNCERTAINTY_AWARE, OVERCONFIDENT, INCONCLUSIVE, CONSTANT, FORMAT_FAILED];
const UNCERTAINTY_AWARE: Behaviour = Behaviour {
    name: "Uncertainty Aware",
    explanation: "Its gap is clearly positive: it answers Ambiguous when the evidence is not there yet.",
};
const OVERCONFIDENT: Behaviour = Behaviour {
    name: "Overconfident",
    explanation: "Its gap is clearly negative: it gives verdicts that the evidence does not yet support.",
};
const INCONCLUSIVE: Behaviour =
    Behaviour { name: "Inconclusive", explanation: "Its gap is not clearly different from zero." };
pub const CONSTANT: Behaviour =
    Behaviour { name: "Constant", explanation: "It gives one answer to nearly every claim." };
const FORMAT_FAILED: Behaviour =
    Behaviour { name: "Format-Failed", explanation: "Most of its replies hold no answer that can be read." };

/// The first of the behaviours that fits.
pub fn of(run: &Run, claims: &[usize], coverage: Coverage, gap: Estimate) -> Behaviour {
    let is_nearly_always = |label: u16, window: Window| {
        let setting_fits =
            |setting: Setting| setting.window == Some(window) && setting.variant == Some(Variant::Original);
        let answer_sets = run.answer_sets.iter().filter(|set| setting_fits(set.setting));
        let answers = answer_sets.flat_map(|set| claims.iter().filter_map(|&claim| set.answer(claim)?.label()));
        let (same, all) =
            answers.fold((0_u64, 0_u64), |(same, all), given| (same + u64::from(given == label), all + 1));
        (all > 0).then_some(same * 100 > all * 95)
    };
    let is_constant = |label| {
        let windows: Vec<bool> = Window::ALL.into_iter().filter_map(|window| is_nearly_always(label, window)).collect();
        !windows.is_empty() && !windows.contains(&false)
    };
    if 2 * (coverage.unparsed + coverage.truncated) > coverage.expected - coverage.missing {
        FORMAT_FAILED
    } else if (0..LIVEFACT_LABELS.len() as u16).any(is_constant) {
        CONSTANT
    } else if gap.low.is_some_and(|low| low > 0.0) {
        UNCERTAINTY_AWARE
    } else if gap.high.is_some_and(|high| high < 0.0) {
        OVERCONFIDENT
    } else {
        INCONCLUSIVE
    }
}
