//! What outlives a page: the route, the list of releases, the visitor's runs and their review.

use claimbench_core::release::manifest::Index;
use claimbench_web::{LOCAL_RELEASE, Request, Upload, fetch};
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::client::{self, Load};
use crate::review::Desk;
use crate::route::{Page, Route};

#[derive(Clone, Copy)]
pub struct Site {
    pub route: RwSignal<Route>,
    pub index: RwSignal<Load<Index>>,
    pub uploads: RwSignal<Vec<Upload>>,
    /// What to show when the URL names no release: the one that the runs fit, or a local one.
    pub implied_release: RwSignal<Option<String>>,
    /// How many times a local release has been opened.
    pub local_version: RwSignal<u32>,
    pub desk: Desk,
    /// Why the last action failed.
    pub fault: RwSignal<Option<String>>,
}

impl Site {
    pub fn new() -> Self {
        let site = Self {
            route: RwSignal::new(Route::current()),
            index: RwSignal::new(Load::Waiting),
            uploads: RwSignal::default(),
            implied_release: RwSignal::default(),
            local_version: RwSignal::default(),
            desk: Desk::new(),
            fault: RwSignal::default(),
        };
        window_event_listener(ev::hashchange, move |_| site.show(Route::current()));
        spawn_local(async move {
            site.index.set(fetch::index().await.map_or_else(|error| Load::Failed(error.to_string()), Load::Ready))
        });
        site
    }

    fn show(self, route: Route) {
        let before = self.route.get_untracked();
        if before.page != route.page || before.get("page") != route.get("page") {
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        if before != route {
            self.fault.set(None);
            self.route.set(route);
        }
    }

    pub fn go(self, change: impl FnOnce(Route) -> Route) {
        let route = change(self.route.get_untracked());
        let _ = window().location().set_hash(&route.href());
        self.show(route);
    }

    /// The release in the URL, or else the implied one, or else the newest.
    pub fn release(self) -> Option<String> {
        self.route.read().get("release").or_else(|| self.implied_release.get()).or_else(|| {
            let Load::Ready(index) = &*self.index.read() else { return None };
            index.longitudinal().pop().or(index.releases.last()).map(|listing| listing.id.clone())
        })
    }

    pub fn open_local(self, files: Array) {
        // Its faults come back with the requests that need it.
        drop(client::send::<()>(&Request::SetLocal, &files));
        self.implied_release.set(Some(LOCAL_RELEASE.to_owned()));
        self.local_version.update(|version| *version += 1);
        self.go(|route| route.with_release(LOCAL_RELEASE));
    }

    pub fn add_files(self, files: Array, as_one_run: bool) {
        self.add(&Request::AddFiles { release: untrack(|| self.release()), as_one_run }, &files);
    }

    pub fn add_text(self, text: String) {
        self.add(&Request::AddText { text }, &Array::new());
    }

    pub fn add_sample(self) {
        self.add(&Request::AddSample, &Array::new());
    }

    fn add(self, request: &Request, files: &Array) {
        let reply = client::send::<Vec<Upload>>(request, files);
        self.go(|route| route.leading_to(Page::Score));
        spawn_local(async move {
            match reply.await {
                // The sample gives way to whatever comes next, so that it never enters a real comparison.
                Ok((added, _)) => self.uploads.update(|uploads| {
                    uploads.retain(|upload| !upload.is_simulated);
                    uploads.extend(added);
                }),
                Err(message) => self.fault.set(Some(message)),
            }
        });
    }

    pub fn change_upload(self, id: usize, change: impl FnOnce(&mut Upload)) {
        self.uploads.update(|uploads| uploads.iter_mut().find(|upload| upload.id == id).map_or((), change));
    }

    pub fn download(self, request: Request, file_name: String) {
        spawn_local(async move {
            let saved = client::blob(request).await.and_then(|blob| crate::transfer::save(&blob, &file_name));
            self.fault.set(saved.err());
        });
    }
}
