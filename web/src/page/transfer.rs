//! Files into and out of the page.

use std::collections::BTreeSet;
use std::time::Duration;

use js_sys::{Array, Reflect};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, DragEvent, Event, File, FileList, HtmlAnchorElement, HtmlInputElement, Url};

/// `[path, file]` pairs. A file's path within its folder is lost on the way to a worker, so it travels beside it.
fn pairs(list: Option<FileList>) -> Array {
    let files = list.iter().flat_map(|list| (0..list.length()).filter_map(|position| list.get(position)));
    let pairs = files.map(|file| {
        let path = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        Array::of2(&path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()).into(), &file)
    });
    pairs.collect()
}

pub fn dropped(event: &DragEvent) -> Array {
    pairs(event.data_transfer().and_then(|transfer| transfer.files()))
}

pub fn chosen(event: &Event) -> Array {
    let input: HtmlInputElement = event_target(event);
    let files = pairs(input.files());
    // Otherwise choosing the same file again, after mending it, would do nothing.
    input.set_value("");
    files
}

fn paths(pairs: &Array) -> Vec<String> {
    pairs.iter().filter_map(|pair| Array::from(&pair).get(0).as_string()).collect()
}

fn files(pairs: &Array) -> impl Iterator<Item = File> {
    pairs.iter().map(|pair| Array::from(&pair).get(1).unchecked_into())
}

pub fn among(pairs: &Array, wanted: &[String]) -> Array {
    let wanted = BTreeSet::from_iter(wanted);
    pairs.iter().zip(paths(pairs)).filter(|(_, path)| wanted.contains(path)).map(|(pair, _)| pair).collect()
}

/// Of the files or their folder, as a message gives them.
pub fn names(pairs: &Array) -> String {
    let paths = paths(pairs);
    let names = BTreeSet::from_iter(paths.iter().filter_map(|path| path.split('/').next()));
    let more = if names.len() > 3 { format!(" and {} more", names.len() - 3) } else { String::new() };
    Vec::from_iter(names.into_iter().take(3)).join(", ") + &more
}

/// In bytes.
pub fn size(pairs: &Array) -> f64 {
    files(pairs).map(|file| file.size()).sum()
}

/// By path, size and time of change. Pasted text has no such time, and is never the same.
pub fn are_same(one: &Array, other: &Array) -> bool {
    let marks = |pairs| Vec::from_iter(files(pairs).map(|file| (file.size(), file.last_modified())));
    one.length() > 0 && paths(one) == paths(other) && marks(one) == marks(other)
}

pub fn save(blob: &Blob, file_name: &str) -> Result<(), String> {
    let refused = |_| format!("The browser refused to save {file_name}.");
    let url = Url::create_object_url_with_blob(blob).map_err(refused)?;
    let link: HtmlAnchorElement = document().create_element("a").map_err(refused)?.unchecked_into();
    link.set_href(&url);
    link.set_download(file_name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
    Ok(())
}
