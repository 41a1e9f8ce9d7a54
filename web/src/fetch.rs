//! The files of the site's releases and leaderboards folders.

use claimbench_core::release::manifest::{INDEX_FILE, Index};
use claimbench_core::{Error, Input, Result};
use gloo_net::http::Request;
use web_sys::RequestCache;

/// Always fresh, since it changes with each release.
pub async fn index() -> Result<Index> {
    Index::read(&fetch(format!("releases/{INDEX_FILE}"), RequestCache::NoCache).await?)
}

pub async fn revision_file(path: &str) -> Result<Input> {
    fetch(format!("releases/{path}"), RequestCache::Default).await
}

/// Always fresh, since submitting again changes a run's facts in place.
pub async fn leaderboard_file(path: &str) -> Result<Input> {
    fetch(format!("leaderboards/{path}"), RequestCache::NoCache).await
}

async fn fetch(url: String, cache: RequestCache) -> Result<Input> {
    let failed = |cause: String| {
        Error::new(format!("it cannot be fetched ({cause})"))
            .in_file(&url)
            .remedy("Check the connection and try again.")
    };
    let response = Request::get(&url).cache(cache).send().await.map_err(|error| failed(error.to_string()))?;
    if !response.ok() {
        return Err(failed(format!("the server answered {}", response.status())));
    }
    Ok(Input::from_bytes(&url, response.binary().await.map_err(|error| failed(error.to_string()))?))
}
