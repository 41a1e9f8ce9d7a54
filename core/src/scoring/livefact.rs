//! The metrics of the `livefact` protocol.

use super::bootstrap::{Base, Estimate, Terms};
use super::coverage::Coverage;
use super::marks::Mark;
use super::measure::{ClassSums, ConfusionSpec, Measure, Subject};
use crate::predictions::{Answer, Run};
use crate::release::{Gold, LIVEFACT_LABELS};
use crate::setting::{Mode, Setting, Variant, Window};

const SETTINGS: [(Mode, Window); 6] = [
    (Mode::Cls, Window::Before),
    (Mode::Cls, Window::During),
    (Mode::Cls, Window::After),
    (Mode::Inf, Window::Before),
    (Mode::Inf, Window::During),
    (Mode::Inf, Window::After),
];
const CLASS_BLOCK: usize = 3 * LIVEFACT_LABELS.len();
const SHIFT_START: usize = SETTINGS.len() * CLASS_BLOCK;
/// Shifted claims, those answered rightly, those answered in both variants, and those overturned.
const SHIFT_BLOCK: usize = 4;

pub struct Livefact<'a> {
    subject: Subject<'a>,
    has_shifted: bool,
}

fn class_sums(setting: usize) -> ClassSums {
    ClassSums { start: setting * CLASS_BLOCK, classes: LIVEFACT_LABELS.len() }
}

fn name((mode, window): (Mode, Window)) -> String {
    format!("{}.{}", mode.key(), window.key())
}

pub fn add_shifted(start: usize, gold: u16, answer: Option<u16>, original: Option<u16>, terms: &mut Terms) {
    let both = original.zip(answer);
    let flags = [true, answer == Some(gold), both.is_some(), both.is_some_and(|(one, other)| one != other)];
    terms.extend((start..).zip(flags.map(f64::from)));
}

impl<'a> Livefact<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let has_shifted = subject.run.sheets.iter().any(|sheet| sheet.setting.variant == Some(Variant::Shifted));
        Self { subject, has_shifted }
    }
}

impl Measure for Livefact<'_> {
    fn width(&self) -> usize {
        SHIFT_START + SETTINGS.len() * SHIFT_BLOCK
    }

    fn primary_width(&self) -> usize {
        SHIFT_START
    }

    fn keys(&self) -> Vec<String> {
        let each = |metrics: [&'static str; 2]| {
            SETTINGS.into_iter().flat_map(move |setting| metrics.map(|metric| format!("{}.{metric}", name(setting))))
        };
        let mut keys = vec!["overall".to_owned(), "reasoning_gap".to_owned()];
        keys.extend(each(["accuracy", "macro_f1"]));
        if self.has_shifted {
            let shift_metrics = ["overturn_rate", "ssa_factor"];
            keys.extend(shift_metrics.map(str::to_owned).into_iter().chain(each(shift_metrics)));
        }
        keys
    }

    fn bases(&self) -> Vec<Base> {
        let twice_each = |samples: &Base| samples.iter().flat_map(|one| vec![vec![one.clone()]; 2]).collect::<Vec<_>>();
        let settings: Base = (0..SETTINGS.len()).map(|at| class_sums(at).columns()).collect();
        let mut bases = vec![settings.clone(), vec![settings[0].clone(), settings[3].clone()]];
        bases.extend(twice_each(&settings));
        if self.has_shifted {
            let in_both: Base = (SHIFT_START + 2..self.width()).step_by(SHIFT_BLOCK).map(|at| at..at + 1).collect();
            bases.extend([in_both.clone(), in_both.clone()]);
            bases.extend(twice_each(&in_both));
        }
        bases
    }

    fn mark(&self, claim: usize, marks: &mut Vec<Mark>) {
        let Subject { release, run, .. } = self.subject;
        let Gold::Livefact(golds) = &release.claims[claim].gold else { return };
        for (position, (mode, window)) in SETTINGS.into_iter().enumerate() {
            let Some(gold) = golds.0[mode as usize][window as usize] else { continue };
            // Nothing if the setting was not run.
            let given =
                |variant| Some(run.sheets[run.sheet(window, mode, variant)?].answer(claim).and_then(Answer::label));
            let (original, start) = (given(Variant::Original), SHIFT_START + position * SHIFT_BLOCK);
            marks.extend(original.map(|answer| Mark::Class { sums: class_sums(position), gold, answer }));
            let shifted = |answer| Mark::Shifted { start, gold, answer, original: original.flatten() };
            marks.extend(given(Variant::Shifted).map(shifted));
        }
    }

    fn values(&self, totals: &[f64]) -> Vec<f64> {
        let accuracy = |setting| class_sums(setting).accuracy(totals);
        let twelve: Vec<f64> =
            (0..SETTINGS.len()).flat_map(|at| [accuracy(at), class_sums(at).macro_f1(totals)]).collect();
        let mut values = vec![twelve.iter().sum::<f64>() / 12.0, accuracy(3) - accuracy(0)];
        values.extend(twelve);
        if self.has_shifted {
            let shifts = totals[SHIFT_START..].chunks(SHIFT_BLOCK).enumerate().map(|(setting, sums)| {
                let overturn_rate = sums[3] / sums[2];
                [overturn_rate, (accuracy(setting) - sums[1] / sums[0]) * overturn_rate * 100.0]
            });
            let defined = || shifts.clone().filter(|[overturn_rate, _]| overturn_rate.is_finite());
            values.extend(
                [0, 1].map(|metric| defined().map(|pair| pair[metric]).sum::<f64>() / defined().count() as f64),
            );
            values.extend(shifts.flatten());
        }
        values
    }

    fn confusions(&self) -> Vec<ConfusionSpec> {
        let spec = |(at, setting)| class_sums(at).confusion(name(setting), &self.subject.release.labels);
        SETTINGS.into_iter().enumerate().map(spec).collect()
    }
}

/// The first of the behaviours that fits.
pub fn behaviour(run: &Run, claims: &[usize], coverage: &Coverage, gap: Estimate) -> &'static str {
    let is_nearly_always = |label: u16, window: Window| {
        let setting_fits =
            |setting: Setting| setting.window == Some(window) && setting.variant == Some(Variant::Original);
        let sheets = run.sheets.iter().filter(|sheet| setting_fits(sheet.setting));
        let answers = sheets.flat_map(|sheet| claims.iter().filter_map(|&claim| sheet.answer(claim)?.label()));
        let (same, all) =
            answers.fold((0_u64, 0_u64), |(same, all), given| (same + u64::from(given == label), all + 1));
        (all > 0).then_some(same * 100 > all * 95)
    };
    let is_constant = |label| {
        let windows: Vec<bool> = Window::ALL.into_iter().filter_map(|window| is_nearly_always(label, window)).collect();
        !windows.is_empty() && !windows.contains(&false)
    };
    if 2 * (coverage.unparsed + coverage.truncated) > coverage.expected - coverage.missing {
        "Format-Failed"
    } else if (0..LIVEFACT_LABELS.len() as u16).any(is_constant) {
        "Constant"
    } else if gap.low.is_some_and(|low| low > 0.0) {
        "Uncertainty Aware"
    } else if gap.high.is_some_and(|high| high < 0.0) {
        "Overconfident"
    } else {
        "Inconclusive"
    }
}
