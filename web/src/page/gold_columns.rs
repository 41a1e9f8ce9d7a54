//! Naming the columns of a table of gold labels from the visitor's computer.

use claimbench_web::{LOCAL_RELEASE, Overview, Request};
use leptos::prelude::*;

use crate::local::COLUMNS;
use crate::{Load, Site, client, picker};

/// It unfolds when the table does not open.
pub fn picker(site: Site, overview: RwSignal<Load<Overview>>) -> AnyView {
    let is_local = Memo::new(move |_| site.release().as_deref() == Some(LOCAL_RELEASE));
    let asked = client::watch::<Vec<String>>(move || is_local.get().then_some(Request::GoldColumns));
    // The lists stay while the table is opened again, and so does the keyboard's place.
    let names = Memo::new(move |last: Option<&Vec<String>>| match &*asked.read() {
        Load::Ready(names) => names.clone(),
        Load::Waiting => last.cloned().unwrap_or_default(),
        _ => Vec::new(),
    });
    let has_failed = Memo::new(move |last| last == Some(&true) || matches!(*overview.read(), Load::Failed(_)));
    let shown = move || {
        let names = Some(names.get()).filter(|names| !names.is_empty())?;
        let options = Vec::from_iter([("", "Detect by name")].into_iter().chain(names.iter().map(|it| (&**it, &**it))));
        let lists = COLUMNS.map(|(label, key, _)| picker::choice(site, label, key, &options));
        Some(
            view! { <details open=has_failed><summary>"The table's columns"</summary><div class="row">{lists}</div></details> },
        )
    };
    shown.into_any()
}
