//! A claim's images and videos. They come from the release or not at all: anything elsewhere is a link.

use claimbench_core::model::Detail;
use claimbench_web::{LOCAL_RELEASE, Request};
use leptos::prelude::*;
use web_sys::Url;

use crate::{Load, client, controls, picture};

pub fn all(detail: &Detail, release: &str, is_hidden: Memo<bool>) -> AnyView {
    let local = detail.media_paths.iter().filter(|_| release == LOCAL_RELEASE);
    let official = local.clone().filter(|(reference, _)| !detail.media_files.contains_key(*reference));
    let official = official.map(|(reference, path)| whole(reference, path));
    let ours = detail.media_files.iter().map(|(reference, file)| {
        let picture = match (file.thumbnail.clone(), local.clone().find(|held| held.0 == reference)) {
            (_, Some((_, path))) => Some(whole(reference, path)),
            (Some(path), _) => {
                let is_video = path.ends_with(".webm");
                Some(shown(reference.clone(), Request::Thumbnail { release: release.into(), path }, is_video))
            }
            _ => None,
        };
        let link = controls::web_link(file.url.clone(), format!("{reference} at its source"));
        let tags = file.tags.iter().map(|tag| view! { <span class="tag" hidden=is_hidden>{tag.clone()}</span> });
        let name = link.unwrap_or_else(|| reference.clone().into_any());
        let origin = file.provenance().map(|(_, words)| view! { <span class="note" hidden=is_hidden>{words}</span> });
        view! { <figure>{picture}<figcaption class="line"><span hidden=is_hidden>{name}</span>{origin}{tags.collect_view()}</figcaption></figure> }
            .into_any()
    });
    view! { <div class="media">{official.chain(ours).collect_view()}</div> }.into_any()
}

fn whole(reference: &str, path: &str) -> AnyView {
    shown(reference.to_owned(), Request::Medium { path: path.to_owned() }, reference.starts_with("video"))
}

/// An image is read when its claim is shown, and a video on request.
fn shown(reference: String, request: Request, is_video: bool) -> AnyView {
    let url = RwSignal::new(Load::<String>::Idle);
    let load = move || {
        url.set(Load::Waiting);
        let request = request.clone();
        leptos::task::spawn_local(async move {
            let blob = client::blob(request).await;
            if !url.is_disposed() {
                let made = blob
                    .and_then(|blob| Url::create_object_url_with_blob(&blob).map_err(|_| "It cannot be shown.".into()));
                url.set(made.map_or_else(Load::Failed, Load::Ready));
            }
        });
    };
    if !is_video {
        load();
    }
    on_cleanup(move || {
        if let Some(Load::Ready(url)) = url.try_get_untracked() {
            drop(Url::revoke_object_url(&url));
        }
    });
    let shown = move || match (url.get(), load.clone()) {
        (Load::Idle, load) => {
            view! { <button on:click=move |_| load()>{format!("Show {reference}")}</button> }.into_any()
        }
        (Load::Waiting, _) => view! { <p class="waiting">"Reading…"</p> }.into_any(),
        (Load::Ready(url), _) if is_video => view! { <video controls src=url></video> }.into_any(),
        (Load::Ready(url), _) => picture::guarded(url, format!("The claim's {reference}"), false),
        (Load::Failed(message), _) => view! { <p class="note">{message}</p> }.into_any(),
    };
    shown.into_any()
}
