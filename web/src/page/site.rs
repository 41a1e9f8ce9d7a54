//! The page's state. Settings are in the route, and so in a link. The visitor's files are kept in the browser.

use std::collections::BTreeMap;
use std::time::Duration;

use claimbench_core::formats::index::Index;
use claimbench_web::{LOCAL_RELEASE, Request, Upload, UploadId, fetch};
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::adding::Doubt;
use crate::annotation::AnnotationState;
use crate::local::Local;
use crate::{Load, Page, Route, client, kept};

#[derive(Clone, Copy)]
pub struct Site {
    pub route: RwSignal<Route>,
    /// The last route of each page that shows a release, the latest last.
    pub visited: RwSignal<Vec<Route>>,
    /// A release that the page put in the URL itself. It gives way to one that the runs fit better.
    pub unchosen: RwSignal<Option<String>>,
    pub index: RwSignal<Load<Index>>,
    pub uploads: RwSignal<Vec<Upload>>,
    /// The `[path, file]` pairs of each run, and of each file of evidence scores.
    pub files: StoredValue<BTreeMap<UploadId, Array>, LocalStorage>,
    pub local: RwSignal<Option<Local>>,
    /// The pairs of the local release.
    pub gold: StoredValue<Array, LocalStorage>,
    pub doubt: RwSignal<Option<Doubt>, LocalStorage>,
    /// Whether what the browser kept has been read.
    pub is_restored: RwSignal<bool>,
    /// The runs as the browser has them.
    pub kept: StoredValue<Vec<Upload>>,
    /// The names of files that it could not keep.
    pub unkept: RwSignal<Vec<String>>,
    pub annotation: AnnotationState,
    /// Why the last action failed.
    pub fault: RwSignal<Option<String>>,
}

impl Site {
    pub fn new() -> Self {
        let site = Self {
            route: RwSignal::new(Route::current()),
            visited: RwSignal::default(),
            unchosen: RwSignal::default(),
            index: RwSignal::new(Load::Waiting),
            uploads: RwSignal::default(),
            files: StoredValue::new_local(BTreeMap::new()),
            local: RwSignal::default(),
            gold: StoredValue::new_local(Array::new()),
            doubt: RwSignal::new_local(None),
            is_restored: RwSignal::default(),
            kept: StoredValue::default(),
            unkept: RwSignal::default(),
            annotation: AnnotationState::new(),
            fault: RwSignal::default(),
        };
        site.show(Route::current());
        window_event_listener(ev::hashchange, move |_| site.replace(Route::current()));
        // Each page puts itself in its place, once its content has come.
        drop(window().history().map(|history| history.set_scroll_restoration(web_sys::ScrollRestoration::Manual)));
        Effect::new(move || {
            client::track_refresh();
            if !matches!(*site.index.read_untracked(), Load::Ready(_)) {
                spawn_local(site.fetch_index());
            }
        });
        spawn_local(kept::restore(site));
        kept::follow_runs(site);
        site
    }

    async fn fetch_index(self) {
        self.index.set(fetch::index().await.map_or_else(|error| Load::Failed(error.to_string()), Load::Ready));
        // With the worker and the default gold at hand, the tab can score when the network has gone.
        let prepare = move || {
            let release = untrack(|| self.release()).unwrap_or(LOCAL_RELEASE.to_owned());
            drop(client::send::<()>(&Request::Describe { release }, &Array::new()));
        };
        request_animation_frame(move || set_timeout(prepare, Duration::ZERO));
    }

    fn show(self, route: Route) {
        if route.page.shows_release() {
            self.visited.update(|visited| {
                visited.retain(|other| other.page != route.page);
                visited.push(route.clone());
            });
        }
        if route.get("release").is_some_and(|release| Some(release) != self.unchosen.get_untracked()) {
            self.unchosen.set(None);
        }
        if *self.route.read_untracked() != route {
            self.fault.set(None);
            self.route.set(route);
        }
    }

    /// Without a new step in the history.
    pub fn replace(self, route: Route) {
        let (route, state) = (self.follow_local(route), wasm_bindgen::JsValue::NULL);
        if route != Route::current() {
            drop(window().history().map(|history| history.replace_state_with_url(&state, "", Some(&route.href()))));
        }
        self.show(route);
    }

    /// A setting means nothing without its release, so the link names that too.
    pub fn go(self, change: impl FnOnce(Route) -> Route) {
        let mut route = change(self.route.get_untracked());
        if route.page.shows_release() && route.get("release").is_none() {
            self.unchosen.set(untrack(|| self.default_release()));
            route = route.with("release", &self.unchosen.get_untracked().unwrap_or_default());
        }
        let route = self.follow_local(route);
        let _ = window().location().set_hash(&route.href());
        self.show(route);
    }

    /// The page as it was left, on the release that was shown last. A filter set for browsing never narrows a score.
    pub fn way_to(self, page: Page) -> Route {
        let visited = self.visited.read();
        let Some(last) = visited.last().filter(|_| page.shows_release()) else { return Route::to(page) };
        let left = visited.iter().find(|route| route.page == page).cloned().unwrap_or(Route::to(page));
        left.with_release_of(last)
    }

    /// Another page on the release that is shown, with none of its settings.
    pub fn link_to(self, page: Page) -> Route {
        let route = Route::to(page).with_release_of(&self.route.read_untracked());
        if route.get("release").is_some() {
            route
        } else {
            route.with_release(&untrack(|| self.release()).unwrap_or_default())
        }
    }

    pub fn fail(self, message: Option<String>) {
        self.fault.set(message);
    }

    /// Whether the visitor, or the link that they followed, picked the release.
    pub fn is_chosen(self) -> bool {
        self.route.read().get("release").is_some_and(|release| Some(release) != self.unchosen.get())
    }

    /// Until the visitor picks a release, the one that their runs fit is shown.
    pub fn follow_fit(self, fitting: impl Fn() -> Option<String> + 'static) {
        Effect::new(move || {
            if let Some(release) = fitting().filter(|_| !untrack(|| self.is_chosen())) {
                self.unchosen.set(Some(release.clone()));
                self.replace(self.route.get_untracked().with_release(&release));
            }
        });
    }

    /// Nothing while the URL asks for files that are not open. On the home page, the one that was shown last.
    pub fn release(self) -> Option<String> {
        let route =
            Some(self.route.get()).filter(|it| it.page.shows_release()).unwrap_or_else(|| self.way_to(Page::Score));
        match route.get("release") {
            Some(release) if release != LOCAL_RELEASE => Some(release),
            Some(local) => self.local.read().as_ref().filter(|it| it.is_meant_by(&route)).and(Some(local)),
            None => self.default_release(),
        }
    }

    fn default_release(self) -> Option<String> {
        Some(self.index.read().ready()?.best_first().first()?.id.clone())
    }

    pub fn upload(self, id: UploadId) -> Option<Upload> {
        self.uploads.read().iter().find(|upload| upload.id == id).cloned()
    }

    pub fn change_upload(self, id: UploadId, change: impl FnOnce(&mut Upload)) {
        self.uploads.update(|uploads| uploads.iter_mut().find(|upload| upload.id == id).map_or((), change));
    }

    pub fn download(self, request: Request, file_name: String) {
        spawn_local(async move {
            let saved = client::blob(request).await.and_then(|blob| crate::transfer::save(&blob, &file_name));
            self.fail(saved.err());
        });
    }
}
