//! Small pieces that several pages use.

use std::ops::Range;
use std::time::Duration;

use claimbench_core::base::phrases::grouped;
use claimbench_core::base::progress::CANCELLED;
use claimbench_core::model::Counts;
use claimbench_web::{CLAIMS_PER_PAGE, Request};
use js_sys::{Array, Intl};
use leptos::prelude::*;

use crate::{Load, Site, client, transfer};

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

/// `Spanish` for `es`. Anything else stays as it is.
pub fn language_name(code: &str) -> String {
    thread_local!(static NAMES: Intl::DisplayNames = {
        let options = Intl::DisplayNamesOptions::new();
        options.set_type(Intl::DisplayNamesType::Language);
        Intl::DisplayNames::new(&Array::of1(&"en".into()), &options)
    });
    let is_code = (2..=3).contains(&code.len()) && code.bytes().all(|letter| letter.is_ascii_alphabetic());
    let name = is_code.then(|| NAMES.with(|names| names.of(code)));
    name.flatten().map_or(code.to_owned(), String::from)
}

/// `26 to 50 of 1,000`, for a page that counts from 0.
pub fn place(page: usize, total: usize) -> String {
    let first = page * CLAIMS_PER_PAGE;
    format!("{} to {} of {}", grouped(first + 1), grouped(total.min(first + CLAIMS_PER_PAGE)), grouped(total))
}

/// `25 Compromised, 25 Intact`.
pub fn classes(counts: &Counts) -> String {
    Vec::from_iter(counts.classes.iter().map(|(class, claims)| format!("{} {class}", grouped(*claims)))).join(", ")
}

pub fn loaded<T: Clone + Send + Sync + 'static>(
    load: RwSignal<Load<T>>,
    waiting: &'static str,
    show: impl Fn(T) -> AnyView + Send + 'static,
) -> AnyView {
    let view = move || match load.get() {
        Load::Idle => ().into_any(),
        Load::Waiting => wait(waiting),
        Load::Ready(value) => show(value),
        Load::Failed(message) => failure(message),
    };
    view.into_any()
}

/// Stands where there is nothing to show.
pub fn empty(text: &'static str) -> AnyView {
    view! { <p class="empty">{text}</p> }.into_any()
}

pub fn wait(text: &'static str) -> AnyView {
    view! { <p class="waiting" role="status">{text}</p> }.into_any()
}

/// Shows the parts from 0 to `parts.end`: those before `parts.start` at once, and each other after a pause.
pub fn in_turns(parts: Range<usize>, pause: Duration, part: Box<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
    let (shown, part) = (RwSignal::new(parts.start), StoredValue::new(part));
    Effect::new(move || {
        if shown.get() < parts.end {
            set_timeout(move || _ = shown.try_update(|shown| *shown += 1), pause);
        }
    });
    view! { <For each=move || 0..shown.get() key=|at| *at children=move |at| part.read_value()(at)/> }.into_any()
}

pub fn failure(message: String) -> AnyView {
    let class = if message == CANCELLED { "notices" } else { "error" };
    let again = view! { <button class="link" name="again" on:click=|_| client::refresh()>"Try again"</button> };
    view! { <p class=class role="alert">{sentence(&message)}" "{again}</p> }.into_any()
}

/// On a wide screen `side` stays in view beside `main`. On a narrow one it comes first.
pub fn beside(side: AnyView, main: AnyView) -> AnyView {
    view! { <div class="beside"><div class="side">{side}</div><div class="body">{main}</div></div> }.into_any()
}

/// Folded on a phone, where the fields would fill the screen.
pub fn group(title: &'static str, fields: AnyView) -> AnyView {
    let is_wide = window().inner_width().ok().and_then(|width| width.as_f64()).is_none_or(|width| width >= 640.0);
    view! { <details class="group" open=is_wide><summary>{title}</summary><div class="row">{fields}</div></details> }
        .into_any()
}

pub fn download(site: Site, label: &'static str, name: &'static str, request: Request, file_name: String) -> AnyView {
    view! { <button name=name on:click=move |_| site.download(request.clone(), file_name.clone())>{label}</button> }
        .into_any()
}

pub fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(value, label)| (value.to_owned(), label.to_owned())).collect()
}

/// `options` are values and their labels. A chosen value that is not among them is shown as it is.
pub fn select(
    label: String,
    name: String,
    options: Vec<(String, String)>,
    chosen: impl Fn() -> String + Send + Sync + 'static,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    boxed_select(label, name, options, Box::new(chosen), Box::new(choose))
}

// Boxed, the page holds the code of each control once, and not once for each use.
type Read = Box<dyn Fn() -> String + Send + Sync>;
type Write = Box<dyn Fn(String)>;

fn boxed_select(label: String, name: String, options: Vec<(String, String)>, chosen: Read, choose: Write) -> AnyView {
    let chosen = Memo::new(move |_| chosen());
    let known: Vec<String> = options.iter().map(|(value, _)| value.clone()).collect();
    let other = move || (!known.contains(&chosen.get())).then(|| view! { <option selected>{chosen.get()}</option> });
    let options = options.into_iter().map(|(value, label)| {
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
    boxed_input(label, kind, name, Box::new(value), Box::new(change))
}

fn boxed_input(label: &'static str, kind: &'static str, name: &'static str, value: Read, change: Write) -> AnyView {
    let value = Memo::new(move |_| value());
    let on_change = move |event| {
        let value = event_target_value(&event);
        // While a year is being typed, it passes through 0002, 0020 and 0202.
        if kind != "date" || !value.starts_with('0') {
            change(value);
        }
    };
    view! { <label class="field">{label}<input type=kind name=name step=(kind == "number").then_some("any") prop:value=move || value.get() on:change=on_change/></label> }.into_any()
}

pub fn file_button(label: &'static str, name: &'static str, take: impl Fn(Array) + 'static) -> AnyView {
    boxed_file_button(label, name, false, Box::new(take))
}

pub fn folder_button(label: &'static str, name: &'static str, take: impl Fn(Array) + 'static) -> AnyView {
    boxed_file_button(label, name, true, Box::new(take))
}

fn boxed_file_button(label: &'static str, name: &'static str, is_folder: bool, take: Box<dyn Fn(Array)>) -> AnyView {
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
