//! One scrolling list of any number of claims. Only the pages around the screen exist, and spacers stand for the rest.

use std::ops::Range;

use claimbench_web::{CLAIMS_PER_PAGE, ClaimPage, Request, Selection, ShownClaim};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{KeyboardEvent, ResizeObserver};

use crate::claim::{self, Quiz};
use crate::{Page, Site, client, controls};

/// In pixels, until a page has been seen.
const GUESSED_HEIGHT: f64 = 160.0 * CLAIMS_PER_PAGE as f64;
/// What the pager covers of the screen's top.
const PAGER_HEIGHT: f64 = 64.0;
/// Browsers cap an element's height, so beyond this many pages the pager leads to another list.
const MOST_PAGES: usize = 2000;

pub fn page_in_url(site: Site) -> usize {
    site.route.read().page_number("page")
}

#[derive(Clone, Copy)]
struct List {
    site: Site,
    element: NodeRef<leptos::html::Div>,
    /// By page, from the first of all.
    heights: StoredValue<Vec<f64>>,
    /// The pages that scrolling reaches.
    reach: Memo<Range<usize>>,
    /// The page at the top of the screen.
    current: RwSignal<usize>,
}

impl List {
    fn height_of(self, pages: Range<usize>) -> f64 {
        self.heights.read_value().get(pages).map_or(0.0, |heights| heights.iter().sum())
    }

    /// Relative to the pager's lower edge.
    fn top(self) -> f64 {
        self.element.get_untracked().map_or(0.0, |element| element.get_bounding_client_rect().top()) - PAGER_HEIGHT
    }

    /// Where a page above the screen has changed its height, what is on the screen must not move.
    fn measure(self) {
        let first = self.element.try_get_untracked().flatten().and_then(|list| list.first_element_child());
        for element in std::iter::successors(first, web_sys::Element::next_element_sibling) {
            let Some(page) = element.get_attribute("data-page").and_then(|page| page.parse::<usize>().ok()) else {
                continue;
            };
            let height = element.get_bounding_client_rect().height();
            let growth = height - std::mem::replace(&mut self.heights.write_value()[page], height);
            if page < self.current.get_untracked() && growth != 0.0 {
                window().scroll_by_with_x_and_y(0.0, growth);
            }
        }
    }

    fn follow_scrolling(self) {
        self.measure();
        // A few pixels of slack, since scrolling rounds.
        let (reach, mut bottom) = (self.reach.get_untracked(), self.top() - 4.0);
        let page = reach.clone().find(|&page| {
            bottom += self.heights.read_value()[page];
            bottom > 0.0
        });
        let page = page.unwrap_or(reach.end - 1);
        if page != self.current.get_untracked() {
            self.current.set(page);
            let number = if page == 0 { String::new() } else { (page + 1).to_string() };
            self.site.replace(self.site.route.get_untracked().with("page", &number));
        }
    }

    fn jump(self, page: usize) {
        self.current.set(page);
        request_animation_frame(move || {
            let Some(reach) = self.reach.try_get_untracked() else { return };
            self.measure();
            let distance = self.top() + self.height_of(reach.start..page);
            // On a phone, the controls fill the first screen.
            let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or_default();
            let is_linked = self.site.route.read_untracked().get("claim").is_some() && distance > screen / 2.0;
            if page > reach.start || distance < 0.0 || is_linked {
                window().scroll_by_with_x_and_y(0.0, distance);
            }
        });
    }

    /// The pages above the screen come first in the document, and the keyboard would go back to them.
    fn tab_into(self, event: &KeyboardEvent) {
        let selector = format!("[data-page='{}'] .claim", self.current.get_untracked());
        let first = self.element.get_untracked().and_then(|list| list.query_selector(&selector).ok()?);
        if let Some(first) = first.filter(|_| event.key() == "Tab" && !event.shift_key()) {
            event.prevent_default();
            drop(first.unchecked_ref::<web_sys::HtmlElement>().focus());
        }
    }

    fn observe(self) {
        let scrolling = window_event_listener(ev::scroll, move |_| self.follow_scrolling());
        let on_resize = Closure::<dyn Fn()>::new(move || self.measure()).into_js_value();
        let observer = StoredValue::new_local(ResizeObserver::new(on_resize.unchecked_ref()).ok());
        Effect::new(move || {
            observer.get_value().zip(self.element.get()).map_or((), |(observer, list)| observer.observe(&list))
        });
        on_cleanup(move || {
            scrolling.remove();
            observer.try_get_value().flatten().inspect(ResizeObserver::disconnect);
        });
    }
}

pub fn all(site: Site, selection: Selection, total: usize, quiz: Quiz) -> AnyView {
    let pages = total.div_ceil(CLAIMS_PER_PAGE);
    let asked = Memo::new(move |_| page_in_url(site).min(pages - 1));
    let reach = Memo::new(move |_| {
        let start = asked.get() / MOST_PAGES * MOST_PAGES;
        start..pages.min(start + MOST_PAGES)
    });
    let (heights, current) = (StoredValue::new(vec![GUESSED_HEIGHT; pages]), RwSignal::new(asked.get_untracked()));
    let list = List { site, element: NodeRef::new(), heights, reach, current };
    list.observe();
    Effect::new(move |before: Option<()>| {
        if asked.get() != current.get_untracked() || before.is_none() {
            list.jump(asked.get());
        }
    });
    let near = move || {
        let (current, reach) = (current.get(), reach.get());
        current.saturating_sub(1).max(reach.start)..(current + 2).min(reach.end)
    };
    let spacer = move |pages: Range<usize>| format!("{}px", list.height_of(pages));
    let place = move || format!("Claims {}", controls::place(current.get(), total));
    let link = move |text: &'static str, step: isize| {
        let target = move || current.get().checked_add_signed(step).filter(|&page| page < pages);
        let href = move || target().map(|page| site.route.get().with("page", &(page + 1).to_string()).href());
        let leave = move |event| {
            if step > 0 || current.get_untracked() + 1 == pages {
                list.tab_into(&event);
            }
        };
        view! { <a class="button" href=href hidden=move || target().is_none() on:keydown=leave>{text}</a> }
    };
    view! {
        <div class="row pager sticky"><span>{place}{move || quiz.tally()}</span>{link("Previous", -1)}{link("Next", 1)}</div>
        <div class="claims" class:paged={pages > 1} node_ref=list.element>
            <div style:height=move || spacer(reach.get().start..near().start)></div>
            <For each=near key=|page| *page children=move |page| one_page(list, selection.clone(), page, quiz)/>
            <div style:height=move || spacer(near().end..reach.get().end)></div>
        </div>
    }
    .into_any()
}

fn one_page(list: List, selection: Selection, page: usize, quiz: Quiz) -> AnyView {
    let browse = list.site.link_to(Page::Browse);
    let claims = client::watch(move || Some(Request::Claims(selection.clone(), page)));
    let cards = move |ClaimPage { claims, total, .. }: ClaimPage| {
        let group = |own: &[ShownClaim]| {
            let cards = own.iter().map(|shown| claim::card(shown.clone(), &browse, quiz, total == 1));
            view! { <div class:twins={own.len() > 1}>{cards.collect_view()}</div> }
        };
        claims
            .chunk_by(|one, other| one.group.is_some() && one.group == other.group)
            .map(group)
            .collect_view()
            .into_any()
    };
    let is_ready = move || claims.read().ready().is_some();
    let height = move || if is_ready() { "auto".to_owned() } else { format!("{}px", list.height_of(page..page + 1)) };
    view! { <div data-page=page.to_string() style:height=height>{controls::loaded(claims, "Loading claims…", cards)}</div> }.into_any()
}
