//! What surrounds every page: the menu, the progress of long work, dropped files and the footer.

use claimbench_web::{Taken, on_demand};
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::annotation::AnnotationState;
use crate::{
    Load, Page, Site, adding, annotation, audit, browse, card, client, controls, home, kept, leaderboard, score,
    transfer,
};

pub fn all() -> impl IntoView {
    let site = Site::new();
    take_drops(site);
    let (page, main) = (Memo::new(move |_| site.route.read().page), NodeRef::<leptos::html::Main>::new());
    let focus_main = move || drop(main.get_untracked().map(|main| main.focus()));
    Effect::new(move |before: Option<()>| {
        document().set_title(&format!("{} · claimbench", page.get().title()));
        // As after loading a page, the keyboard goes on from its start.
        if before.is_some() {
            focus_main();
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    let others = other_pages(page);
    let link = move |target: Page| {
        let (href, current) = (move || site.way_to(target).href(), move || (page.get() == target).then_some("page"));
        view! { <a href=href aria-current=current>{target.title()}</a> }
    };
    let contact = move || {
        let Load::Ready(index) = &*site.index.read() else { return None };
        let link = view! { <a href=index.contact_link()? rel="noreferrer">{index.contact.clone()}</a> };
        Some(view! { <p>"To have a claim or a picture taken down, contact "{link}"."</p> })
    };
    let unkept =
        |names: &String| format!("This browser cannot keep {names}. It must be opened again after each reload.");
    let fault = move || {
        let close = view! { <button name="dismiss" on:click=move |_| site.fail(None)>"Close"</button> };
        Some(view! { <div class="fault">{controls::error(site.fault.get()?)}{close}</div> })
    };
    view! {
        <header>
            <button class="skip" on:click=move |_| focus_main()>"Skip to the content"</button>
            <a class="brand" href="#/">"claimbench"</a>
            <nav aria-label="Pages">{Page::ALL[1..].iter().copied().map(link).collect_view()}</nav>
            {kept::forget_button(site)}
        </header>
        <main tabindex="-1" node_ref=main>
            {move || controls::list("notices", site.unkept.get().iter().map(unkept).collect())}
            {move || match page.get() {
                Page::Home => home::page(site),
                Page::Score => score::page(site),
                Page::Unknown => view! { <h1>"No such page"</h1><p><a href="#/">"See the releases"</a></p> }.into_any(),
                other => controls::loaded(others, "Loading…", move |show| show(site, other)),
            }}
            {adding::question(site)}
            <div class="floating">{fault}{work()}</div>
        </main>
        <footer>
            <p>
                "An independent implementation of VeriTaS and LiveFact. Your files stay in your browser. "
                "The gold labels are public, since scoring happens in your browser, so a submitter may have seen them."
            </p>
            {contact}
        </footer>
    }
}

type Show = fn(Site, Page) -> AnyView;

/// Their code is fetched when one of them is opened, and again if that has failed.
fn other_pages(page: Memo<Page>) -> RwSignal<Load<Show>> {
    let code = RwSignal::new(Load::Waiting);
    let is_lacking = move || code.read_untracked().ready().is_none();
    Effect::new(move || {
        client::track_refresh();
        if !matches!(page.get(), Page::Home | Page::Score | Page::Unknown) && is_lacking() {
            code.set(Load::Waiting);
            spawn_local(async move {
                let fetched = on_demand!(more, other_page => Show).await;
                if is_lacking() {
                    code.set(fetched.map_or_else(|error| Load::Failed(error.to_string()), Load::Ready));
                }
            });
        }
    });
    code
}

fn other_page(site: Site, page: Page) -> AnyView {
    match page {
        Page::Browse => browse::page(site),
        Page::Leaderboard => leaderboard::page(site),
        Page::Release => card::page(site),
        Page::Audit => audit::page(site),
        _ => annotation::page(site),
    }
}

/// A file dropped anywhere is taken as what the page is for. Left alone, the browser would leave the site to show it.
fn take_drops(site: Site) {
    let mark = |is_over| document().body().map(|body| body.class_list().toggle_with_force("dragging", is_over));
    window_event_listener(ev::dragover, move |event| {
        event.prevent_default();
        mark(true);
    });
    window_event_listener(ev::dragleave, move |_| drop(mark(false)));
    window_event_listener(ev::drop, move |event| {
        mark(false);
        let files = transfer::dropped(&event);
        if files.length() > 0 && !event.default_prevented() {
            event.prevent_default();
            match site.route.get_untracked().page {
                Page::Review => spawn_local(async move {
                    match on_demand!(more, AnnotationState::open => fn(AnnotationState, Site, &Array)).await {
                        Ok(open) => open(site.annotation, site, &files),
                        Err(error) => site.fail(Some(error.to_string())),
                    }
                }),
                Page::Audit | Page::Release => site.open_local(files),
                _ => site.add_files(files, Taken::AsTheyLook),
            }
        }
    });
}

fn work() -> AnyView {
    let kind = Memo::new(|_| client::work().map(|(kind, _)| kind));
    let is_busy = Memo::new(move |_| kind.read().is_some());
    let share = || client::work().map_or(0.0, |(_, share)| share).to_string();
    let bar = move || {
        is_busy.get().then(|| {
            view! {
                <div class="work">
                    <label><span role="status">{move || kind.get()}"…"</span><progress value=share></progress></label>
                    <button name="cancel" on:click=|_| client::cancel_all()>"Cancel"</button>
                </div>
            }
        })
    };
    bar.into_any()
}
