//! Trying oneself while the gold is hidden.

use std::collections::BTreeMap;

use claimbench_core::model::Protocol;
use claimbench_web::Overview;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Quiz {
    is_on: Memo<bool>,
    classes: StoredValue<Vec<String>>,
    asked: &'static str,
    /// Whether each was right, by claim. They outlive their cards, which scrolling removes.
    guesses: RwSignal<BTreeMap<String, bool>>,
}

impl Quiz {
    pub fn new(is_on: Memo<bool>, overview: &Overview) -> Self {
        let asked = match overview.manifest.protocol {
            Protocol::Livefact => "Its final label (CLS)?",
            Protocol::Veritas => "Its Integrity?",
            Protocol::Labels => "Its label?",
        };
        Self { is_on, classes: StoredValue::new(overview.classes.clone()), asked, guesses: RwSignal::default() }
    }

    pub fn hides(self, claim: &str) -> bool {
        self.is_on.get() && !self.guesses.read().contains_key(claim)
    }

    pub fn tally(self) -> Option<String> {
        let guesses = self.guesses.read();
        let right = guesses.values().filter(|&&is_right| is_right).count();
        (self.is_on.get() && !guesses.is_empty()).then(|| format!(" · {right} of {} right", guesses.len()))
    }

    /// The buttons stay after a guess, and with them the keyboard's place.
    pub fn question(self, claim: String, gold: String) -> AnyView {
        let asked = StoredValue::new((claim, gold));
        let outcome = Memo::new(move |_| self.guesses.read().get(&asked.read_value().0).copied());
        let button = move |class: String| {
            let (claim, gold) = asked.get_value();
            let is_right = class == gold;
            let guess = move |_| self.guesses.update(|guesses| _ = guesses.entry(claim.clone()).or_insert(is_right));
            view! { <button name="guess" value=class.clone() aria-disabled=move || outcome.get().map(|_| "true") on:click=guess>{class.clone()}</button> }
        };
        let said = move || outcome.get().map(|is_right| if is_right { "You were right." } else { "You were wrong." });
        let shown = move || {
            self.is_on.get().then(|| {
                let buttons = self.classes.get_value().into_iter().map(button).collect_view();
                view! { <div class="row guess" role="group" aria-label=self.asked><span>{self.asked}</span>{buttons}<strong role="status">{said}</strong></div> }
            })
        };
        shown.into_any()
    }
}
