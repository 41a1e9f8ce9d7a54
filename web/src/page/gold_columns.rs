//! Naming the columns of a table of gold labels from the visitor's computer.

use claimbench_core::GoldColumns;
use claimbench_web::{LOCAL_RELEASE, Overview, Request};
use js_sys::Array;
use leptos::prelude::*;

use crate::{Load, Site, client, controls};

type Member = fn(&mut GoldColumns) -> &mut Option<String>;

const ROLES: [(&str, &str, Member); 4] = [
    ("Claims", "gold-claim", |columns| &mut columns.claim),
    ("Labels", "gold-label", |columns| &mut columns.label),
    ("Ids", "gold-id", |columns| &mut columns.id),
    ("Clusters", "gold-cluster", |columns| &mut columns.cluster),
];

/// It unfolds when the table does not open.
pub fn picker(site: Site, overview: RwSignal<Load<Overview>>) -> AnyView {
    let is_local = Memo::new(move |_| site.release().as_deref() == Some(LOCAL_RELEASE));
    let asked = client::watch::<(Vec<String>, GoldColumns)>(move || is_local.get().then_some(Request::GoldColumns));
    // The lists stay while the table is opened again, and so does the keyboard's place.
    let known = Memo::new(move |last: Option<&(Vec<String>, GoldColumns)>| match &*asked.read() {
        Load::Ready(known) => known.clone(),
        Load::Waiting => last.cloned().unwrap_or_default(),
        _ => Default::default(),
    });
    let names = Memo::new(move |_| known.get().0);
    let has_failed = Memo::new(move |last| last == Some(&true) || matches!(*overview.read(), Load::Failed(_)));
    let list = move |(label, name, member): (&str, &str, Member)| {
        let columns = names.get().into_iter().map(|name| (name.clone(), name));
        let options = [(String::new(), "By its name".to_owned())].into_iter().chain(columns).collect();
        let choose = move |column: String| {
            let mut columns = known.get_untracked().1;
            *member(&mut columns) = Some(column).filter(|column| !column.is_empty());
            drop(client::send::<()>(&Request::NameGoldColumns(columns), &Array::new()));
            client::refresh();
        };
        let chosen = move || member(&mut known.get().1).take().unwrap_or_default();
        controls::select(label.into(), name.into(), options, chosen, choose)
    };
    let shown = move || {
        (!names.read().is_empty()).then(|| {
            let lists = ROLES.map(list);
            view! { <details open=has_failed><summary>"The table's columns"</summary><div class="row">{lists}</div></details> }
        })
    };
    shown.into_any()
}
