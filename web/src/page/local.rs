//! The release from the visitor's computer. The URL names its files and columns, so that a link cannot mean another.

use claimbench_core::GoldColumns;
use claimbench_web::{LOCAL_RELEASE, Request, UploadId};
use js_sys::Array;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Page, Route, Site, client, kept, transfer};

type Column = fn(&mut GoldColumns) -> &mut Option<String>;

/// A label, a key of the URL, and what it sets.
pub const COLUMNS: [(&str, &str, Column); 4] = [
    ("Claims", "gold-claim", |columns| &mut columns.claim),
    ("Labels", "gold-label", |columns| &mut columns.label),
    ("Ids", "gold-id", |columns| &mut columns.id),
    ("Clusters", "gold-cluster", |columns| &mut columns.cluster),
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Local {
    pub names: String,
    bytes: String,
    columns: GoldColumns,
    /// Whether the files were taken for gold unasked.
    is_guessed: bool,
}

impl Local {
    pub fn of(files: &Array, is_guessed: bool) -> Self {
        let (names, bytes) = (transfer::names(files), transfer::size(files).to_string());
        Self { names, bytes, columns: GoldColumns::default(), is_guessed }
    }

    /// A route that names no files means whichever are open.
    pub fn is_meant_by(&self, route: &Route) -> bool {
        let is_own = |names| names == self.names && route.get("bytes").as_ref() == Some(&self.bytes);
        route.get("release").as_deref() == Some(LOCAL_RELEASE) && route.get("files").is_none_or(is_own)
    }

    fn named_in(mut self, route: Route) -> Route {
        let route = route.with("files", &self.names).with("bytes", &self.bytes);
        let with = |route: Route, (_, key, column): (_, _, Column)| {
            route.with(key, &column(&mut self.columns).take().unwrap_or_default())
        };
        COLUMNS.into_iter().fold(route, with)
    }
}

impl Site {
    pub fn open_local(self, files: Array) {
        // Its faults come back with the requests that need it.
        drop(client::send::<()>(&Request::SetLocal, &files));
        self.show_local(files, false);
    }

    pub fn use_as_gold(self, upload: UploadId) {
        let files = self.files_of(upload);
        self.uploads.update(|uploads| uploads.retain(|other| other.id != upload));
        self.open_local(files);
    }

    /// For files that the worker has opened. If the URL names them, its filters and columns stay.
    pub fn show_local(self, files: Array, is_guessed: bool) {
        let (local, route) = (Local::of(&files, is_guessed), self.route.get_untracked());
        kept::keep_gold(self, &files, &local);
        let is_first = self.local.read_untracked().is_none() && local.is_meant_by(&route);
        let is_named = route.get("files").as_ref() == Some(&local.names);
        let change =
            format!("{} has changed since this page was set up. Its filters and columns still apply.", local.names);
        let change = (is_named && !local.is_meant_by(&route)).then_some(change);
        let route = if change.is_some() { route.with("bytes", &local.bytes) } else { route };
        self.gold.set_value(files);
        self.unchosen.set(None);
        self.local.set(Some(local));
        client::refresh();
        if is_first || is_named {
            self.replace(route)
        } else {
            self.go(|route| route.with_release(LOCAL_RELEASE))
        }
        self.fail(change);
    }

    pub fn restore_local(self, local: Local, files: Array) {
        drop(client::send::<()>(&Request::SetLocal, &files));
        let (route, own) = (self.route.get_untracked(), Route::to(Page::Score).with_release(LOCAL_RELEASE));
        let own = local.clone().named_in(own);
        self.gold.set_value(files);
        self.local.set(Some(Local { columns: GoldColumns::default(), ..local }));
        if route.get("release").is_some() {
            return self.replace(route);
        }
        // The visitor's runs were most likely made on it.
        self.unchosen.set(Some(LOCAL_RELEASE.to_owned()));
        self.replace(if route.page == Page::Score { route.with_release_of(&own) } else { route });
        self.visited.update(|visited| visited.push(own));
    }

    /// Names the open files in a route that means them, and reads them by the route's columns.
    pub fn follow_local(self, route: Route) -> Route {
        let Some(mut local) = self.local.get_untracked().filter(|local| local.is_meant_by(&route)) else {
            return route;
        };
        if route.get("files").is_none() {
            return local.named_in(route);
        }
        let before = local.columns.clone();
        COLUMNS.into_iter().for_each(|(_, key, column)| *column(&mut local.columns) = route.get(key));
        if local.columns != before {
            drop(client::send::<()>(&Request::NameGoldColumns(local.columns.clone()), &Array::new()));
            kept::keep_gold(self, &self.gold.get_value(), &local);
            self.local.set(Some(local));
            client::refresh();
        }
        route
    }

    /// What the URL asks for, where that is not open.
    pub fn needed_files(self) -> Option<String> {
        let route = self.route.read();
        let is_open = self.local.read().as_ref().is_some_and(|local| local.is_meant_by(&route));
        let is_needed = route.get("release").as_deref() == Some(LOCAL_RELEASE) && !is_open && self.is_restored.get();
        is_needed.then(|| route.get("files").unwrap_or("a release".into()))
    }

    /// Which file was taken as the gold, where the visitor did not say.
    pub fn gold_notice(self) -> Option<String> {
        let local =
            self.local.get_untracked().filter(|it| it.is_guessed && it.is_meant_by(&self.route.read_untracked()))?;
        Some(format!("The gold was taken from {}.", local.names))
    }
}
