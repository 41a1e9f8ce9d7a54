//! Claims by period and class. A click selects a period, and a drag a range of them.

use claimbench_core::base::phrases::{count, grouped};
use claimbench_web::{Period, Timeline};
use leptos::prelude::*;
use web_sys::{MouseEvent, PointerEvent};

use crate::claim::tone;

/// More would overlap on a phone.
const MOST_LABELS: usize = 4;

/// `range` is the filter's, such as `2024-01-01..2024-06-30`, and `select` takes one.
pub fn all(timeline: Memo<Timeline>, range: Memo<String>, select: Callback<String>) -> AnyView {
    let (element, dragged) = (NodeRef::<leptos::html::Div>::new(), RwSignal::new(None::<[usize; 2]>));
    let periods = Memo::new(move |_| timeline.read().periods.len());
    let under = move |event: &PointerEvent| {
        let bars = element.get_untracked()?.get_bounding_client_rect();
        let at = (f64::from(event.client_x()) - bars.left()) / bars.width() * periods.get_untracked() as f64;
        Some((at as usize).min(periods.get_untracked() - 1))
    };
    let choose = move |[one, other]: [usize; 2]| {
        let days = timeline
            .with_untracked(|it| format!("{}..{}", it.periods[one.min(other)].first, it.periods[one.max(other)].last));
        select.run(if days == range.get_untracked() { String::new() } else { days });
    };
    let press = move |event: PointerEvent| {
        dragged.set(under(&event).filter(|_| event.button() == 0).map(|at| [at; 2]));
        drop(element.get_untracked().map(|bars| bars.set_pointer_capture(event.pointer_id())));
    };
    let drag = move |event: PointerEvent| {
        if let Some(([start, _], end)) = dragged.get_untracked().zip(under(&event)) {
            dragged.set(Some([start, end]));
        }
    };
    let release = move |_| {
        let ends = dragged.write().take();
        ends.into_iter().for_each(choose);
    };
    let bar = move |at: usize| {
        let period = Memo::new(move |_| timeline.read().periods.get(at).cloned().unwrap_or_default());
        let is_selected = move || match dragged.get() {
            Some([one, other]) => (one.min(other)..=one.max(other)).contains(&at),
            None => is_within(&period.read(), &range.read()),
        };
        // The pointer's clicks are handled above.
        let by_key = move |event: MouseEvent| {
            if event.detail() == 0 {
                choose([at; 2]);
            }
        };
        let said = move || described(&period.read(), &timeline.read().classes);
        let parts = move || {
            let Timeline { classes, periods, .. } = &*timeline.read();
            let most = periods.iter().map(|it| it.claims.iter().sum()).max().unwrap_or(1_usize).max(1);
            let part = |(class, claims): (&String, &usize)| {
                view! { <i class=tone(class) style:height=format!("{}%", 100.0 * *claims as f64 / most as f64)></i> }
            };
            classes.iter().zip(&period.read().claims).map(part).collect_view()
        };
        view! {
            <button value=move || period.get().name title=said aria-label=said aria-pressed=move || is_selected().to_string() on:click=by_key>
                {parts}
            </button>
        }
    };
    let axis = move || {
        let periods = &timeline.read().periods;
        let step = periods.len().div_ceil(MOST_LABELS).max(1);
        let label = |own: &[Period]| {
            view! { <span style:flex=own.len().to_string()>{(2 * own.len() > step).then(|| own[0].name.clone())}</span> }
        };
        periods.chunks(step).map(label).collect_view()
    };
    let legend = move || {
        let entry = |(class, claims): (&String, &usize)| {
            view! { <span><i class=tone(class)></i>{format!("{} {class}", grouped(*claims))}</span> }
        };
        timeline.with(|it| it.classes.iter().zip(&it.totals).map(entry).collect_view())
    };
    let figure = move || {
        (periods.get() > 1).then(|| {
            view! {
                <figure class="timeline">
                    <div class="bars" class:narrowed=move || !range.read().is_empty() || dragged.read().is_some()
                        role="group" aria-label="Claims over time" node_ref=element
                        on:pointerdown=press on:pointermove=drag on:pointerup=release on:pointercancel=move |_| dragged.set(None)>
                        {(0..periods.get()).map(bar).collect_view()}
                    </div>
                    <div class="axis" aria-hidden="true">{axis}</div>
                    <figcaption class="line">{legend}<span>"Select a bar, or drag across several."</span></figcaption>
                </figure>
            }
        })
    };
    figure.into_any()
}

/// Whether any of its days is. ISO dates sort as text.
fn is_within(period: &Period, range: &str) -> bool {
    let (first, last) = range.split_once("..").unwrap_or((range, range));
    !range.is_empty() && first <= period.last.as_str() && (last.is_empty() || period.first.as_str() <= last)
}

fn described(period: &Period, classes: &[String]) -> String {
    let parts = classes.iter().zip(&period.claims).map(|(class, claims)| format!("{} {class}", grouped(*claims)));
    format!("{}: {} ({})", period.name, count(period.claims.iter().sum(), "claim"), Vec::from_iter(parts).join(", "))
}
