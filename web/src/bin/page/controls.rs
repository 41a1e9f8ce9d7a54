//! Small pieces that several pages use.

use claimbench_core::phrases::grouped;
use claimbench_core::release::manifest::Counts;
use js_sys::Array;
use leptos::prelude::*;

use crate::client::Load;
use crate::transfer;

pub fn error(message: String) -> AnyView {
    view! { <p class="error" role="alert">{sentence(&message)}</p> }.into_any()
}

/// A message that starts with a file's name keeps its case.
fn sentence(message: &str) -> String {
    let starts_with_word = message.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    if starts_with_word { capitalised(message) } else { message.to_owned() }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// `25 Compromised, 25 Intact`.
pub fn classes(counts: &Counts) -> String {
    Vec::from_iter(counts.classes.iter().map(|(class, claims)| format!("{} {class}", grouped(*claims)))).join(", ")
}

pub fn loaded<T>(
    load: RwSignal<Load<T>>,
    waiting: &'static str,
    show: impl Fn(T) -> AnyView + Send + 'static,
) -> AnyView
where
    T: Clone + Send + Sync + 'static,
{
    let view = move || match load.get() {
        Load::Idle => ().into_any(),
        Load::Waiting => view! { <p class="waiting" role="status">{waiting}</p> }.into_any(),
        Load::Ready(value) => show(value),
        Load::Failed(message) => error(message),
    };
    view.into_any()
}

/// `options` are values and their labels. A chosen value that is not among them is shown as it is.
pub fn select(
    label: String,
    name: String,
    mut options: Vec<(String, String)>,
    chosen: impl Fn() -> String + Send + Sync + 'static,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    let chosen = Memo::new(move |_| chosen());
    let known: Vec<String> = options.iter().map(|(value, _)| value.clone()).collect();
    let other = move || {
        Some(chosen.get())
            .filter(|value| !known.contains(value))
            .map(|value| view! { <option selected>{value}</option> })
    };
    let options = options.drain(..).map(|(value, label)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || chosen.get() == own>{label}</option> }
    });
    let on_change = move |event| choose(event_target_value(&event));
    view! { <label class="field">{label}<select name=name on:change=on_change>{options.collect_view()}{other}</select></label> }.into_any()
}

pub fn input(
    label: &'static str,
    kind: &'static str,
    name: &'static str,
    value: impl Fn() -> String + Send + Sync + 'static,
    change: impl Fn(String) + 'static,
) -> AnyView {
    let value = Memo::new(move |_| value());
    let on_change = move |event| {
        let value = event_target_value(&event);
        // While a year is being typed, it passes through 0002, 0020 and 0202.
        if kind != "date" || !value.starts_with('0') {
            change(value);
        }
    };
    view! { <label class="field">{label}<input type=kind name=name prop:value=move || value.get() on:change=on_change/></label> }.into_any()
}

pub fn file_button(
    label: &'static str,
    name: &'static str,
    is_folder: bool,
    take: impl Fn(Array) + 'static,
) -> AnyView {
    let on_change = move |event| {
        let files = transfer::chosen(&event);
        if files.length() > 0 {
            take(files);
        }
    };
    view! { <label class="button">{label}<input type="file" name=name multiple prop:webkitdirectory=is_folder on:change=on_change/></label> }
        .into_any()
}

/// Nothing unless it is http(s): files come from anywhere, and a `javascript:` link would run in the page.
pub fn web_link(url: String, text: String) -> Option<AnyView> {
    let has = |scheme: &str| url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    (has("http://") || has("https://"))
        .then(|| view! { <a href=url target="_blank" rel="noopener noreferrer">{text}</a> }.into_any())
}

pub fn list(class: &'static str, lines: Vec<String>) -> Option<AnyView> {
    let items = lines.into_iter().map(|line| view! { <li>{line}</li> }).collect::<Vec<_>>();
    (!items.is_empty()).then(|| view! { <ul class=class>{items}</ul> }.into_any())
}
