//! The page: shows what the worker sends, and keeps every choice in the URL.

mod audit;
mod browse;
mod claim;
mod client;
mod controls;
mod home;
mod picker;
mod prompts;
mod results;
mod review;
mod route;
mod runs;
mod score;
mod site;
mod transfer;

use leptos::ev;
use leptos::prelude::*;

use route::Page;
use site::Site;

fn main() {
    leptos::mount::mount_to_body(App);
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
}

#[component]
fn App() -> impl IntoView {
    let site = Site::new();
    // A file dropped anywhere is taken as what the page is for. Left alone, the browser would leave the site to show it.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        let files = transfer::dropped(&event);
        if files.length() > 0 {
            event.prevent_default();
            match site.route.get_untracked().page {
                Page::Review => site.desk.open(site, &files),
                Page::Audit => site.open_local(files),
                _ => site.add_files(files, false),
            }
        }
    });
    let page = Memo::new(move |_| site.route.read().page);
    Effect::new(move || document().set_title(&format!("{} · claimbench", page.get().title())));
    let link = move |target: Page| {
        let (href, current) =
            (move || site.route.read().leading_to(target).href(), move || (page.get() == target).then_some("page"));
        view! { <a href=href aria-current=current>{target.title()}</a> }
    };
    view! {
        <header>
            <a class="brand" href="#/">"claimbench"</a>
            <nav>{[Page::Home, Page::Browse, Page::Score, Page::Audit, Page::Review].map(link)}</nav>
        </header>
        <main>
            {move || site.fault.get().map(controls::error)}
            {move || match page.get() {
                Page::Home => home::page(site),
                Page::Browse => browse::page(site),
                Page::Score => score::page(site),
                Page::Audit => audit::page(site),
                Page::Review => review::page(site),
                Page::Unknown => view! { <h1>"No such page"</h1><p><a href="#/">"See the releases"</a></p> }.into_any(),
            }}
        </main>
        <footer>
            "An independent implementation of VeriTaS and LiveFact. Your files stay in your browser. "
            "Scoring here needs the gold labels, so they are public: a score is only as honest as its run."
        </footer>
    }
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
