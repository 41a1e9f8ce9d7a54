//! Shows a document: the sections of a report, a leaderboard or a data card.

use std::time::Duration;

use claimbench_core::render::charts::Chart;
use claimbench_core::render::document::{Document, Part, Section, Verdict};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::{Site, controls, drill_down, table};

#[derive(Clone, Copy)]
pub struct Setting {
    pub site: Site,
    /// The document without its sections. Nothing while the numbers still lack their intervals, so that none is exported without.
    pub header: StoredValue<Option<Document>>,
    /// Whether a number leads to the answers behind it.
    pub opens_numbers: bool,
}

pub fn plain(site: Site, mut document: Document) -> AnyView {
    let sections = std::mem::take(&mut document.sections);
    all(Setting { site, header: StoredValue::new(Some(document)), opens_numbers: false }, sections)
}

pub fn all(setting: Setting, sections: Vec<Section>) -> AnyView {
    let shown = |Section { title, parts: own }| section(title.clone(), parts(setting, &title, own));
    sections.into_iter().map(shown).collect_view().into_any()
}

/// While the worker is busy too, a section at a time, so that the page keeps answering.
pub fn in_turns(setting: Setting, sections: Vec<Section>) -> AnyView {
    let (count, sections) = (sections.len(), StoredValue::new(sections));
    let section = move |at: usize| all(setting, vec![sections.read_value()[at].clone()]);
    controls::in_turns(0..count, Duration::ZERO, Box::new(section))
}

pub fn section(title: String, body: AnyView) -> AnyView {
    let id = id_of(&title);
    view! { <section class="part"><h2 id=id tabindex="-1">{title}</h2>{body}</section> }.into_any()
}

fn id_of(title: &str) -> String {
    format!("on-{}", title.to_ascii_lowercase().replace(' ', "-"))
}

/// Buttons, since the URL's fragment is taken by the route.
pub fn contents(titles: impl Fn() -> Option<Vec<String>> + Send + Sync + 'static) -> AnyView {
    // They stay while new numbers are on their way.
    let titles = Memo::new(move |last: Option<&Vec<String>>| titles().or_else(|| last.cloned()).unwrap_or_default());
    let button = |title: String| {
        let id = id_of(&title);
        let go = move |_| {
            if let Some(heading) = document().get_element_by_id(&id) {
                drop(heading.unchecked_ref::<web_sys::HtmlElement>().focus());
                heading.scroll_into_view();
            }
        };
        view! { <button on:click=go>{title}</button> }
    };
    view! { <nav class="contents" aria-label="On this page">{move || titles.get().into_iter().map(button).collect_view()}</nav> }.into_any()
}

pub fn titles(document: &Document) -> Vec<String> {
    document.sections.iter().map(|section| section.title.clone()).collect()
}

fn parts(setting: Setting, heading: &str, parts: Vec<Part>) -> AnyView {
    parts.into_iter().map(|own| part(setting, heading, own)).collect_view().into_any()
}

fn part(setting: Setting, heading: &str, part: Part) -> AnyView {
    match part {
        Part::Text(text) => view! { <p>{text}</p> }.into_any(),
        Part::Notes(lines) => controls::list("note", lines).into_any(),
        Part::Warnings(lines) => controls::list("notices", lines).into_any(),
        Part::Glossary(entries) => {
            let entries =
                entries.into_iter().map(|(term, meaning)| view! { <div><dt>{term}</dt><dd>{meaning}</dd></div> });
            view! { <dl class="glossary">{entries.collect_view()}</dl> }.into_any()
        }
        Part::Links(links) => {
            let links = links.into_iter().map(|(text, url)| view! { <li>{link(text, url)}</li> });
            view! { <ul class="links">{links.collect_view()}</ul> }.into_any()
        }
        Part::Code(code) => view! { <pre>{code}</pre> }.into_any(),
        Part::Verdicts(verdicts) => {
            view! { <ul class="verdicts">{verdicts.into_iter().map(|it| verdict(setting, it)).collect_view()}</ul> }
                .into_any()
        }
        Part::Table(own) => table::all(setting, own.title != heading, own),
        Part::Chart(own) => chart(setting, own),
        Part::Folded(summary, own) => {
            view! { <details><summary>{summary}</summary>{parts(setting, "", own)}</details> }.into_any()
        }
        Part::Choice(label, sections) => {
            let chosen = RwSignal::new(0);
            let options =
                sections.iter().enumerate().map(|(at, section)| (at.to_string(), section.title.clone())).collect();
            let choose = move |at: String| chosen.set(at.parse().unwrap_or_default());
            let name = label.to_ascii_lowercase();
            let select = controls::select(label, name, options, move || chosen.get().to_string(), choose);
            let shown = move || parts(setting, "", sections[chosen.get()].parts.clone());
            view! { <div class="row">{select}</div>{shown} }.into_any()
        }
    }
}

fn link(text: String, url: String) -> Option<AnyView> {
    let is_own = url.starts_with("#/") || url.starts_with("releases/");
    if is_own { Some(view! { <a href=url>{text}</a> }.into_any()) } else { controls::web_link(url, text) }
}

fn verdict(setting: Setting, Verdict { is_clear, headline, detail, drill_down }: Verdict) -> AnyView {
    let button = drill_down.filter(|_| setting.opens_numbers).map(|figure| {
        let open = move |_| drill_down::open(setting.site, &figure);
        view! { " "<button class="link" name="disagree" on:click=open>"See where they disagree"</button> }
    });
    view! {
        <li class:clear=is_clear>
            <strong>{headline}</strong>
            <p>{detail}{button}</p>
        </li>
    }
    .into_any()
}

/// As an image, an SVG can run no script and fetch nothing.
fn chart(setting: Setting, chart: Chart) -> AnyView {
    let url = |svg: &str| format!("data:image/svg+xml,{}", js_sys::encode_uri_component(svg));
    let (shown, label) = (url(&chart.for_screens()), format!("Download as SVG: {}", chart.title));
    let download = setting.header.read_value().is_some().then(|| {
        view! { <a href=url(&chart.svg) download=chart.file_name aria-label=label>"SVG"</a> }
    });
    view! {
        <figure class="chart">
            <div class="scroll" tabindex="0" role="group" aria-label="Chart"><img src=shown alt=chart.title/></div>
            <figcaption class="exports">{download}</figcaption>
        </figure>
    }
    .into_any()
}
