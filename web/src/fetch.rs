//! The files of the site's releases and leaderboards folders.

use claimbench_core::release::manifest::{INDEX_FILE, Index};
use claimbench_core::{Error, Input, Result};
use gloo_net::http::Request;
use web_sys::RequestCache;

/// Always fresh, since it changes with each release.
pub async fn index() -> Result<Index> {
    let url = format!("releases/{INDEX_FILE}");
    Index::parse(&bytes(&url, RequestCache::NoCache).await?).map_err(|error| error.in_file(&url))
}

pub async fn revision_file(path: &str) -> Result<Input> {
    fetch(format!("releases/{path}"), RequestCache::Default).await
}

/// Always fresh, since submitting again changes a run's facts in place.
pub async fn leaderboard_file(path: &str) -> Result<Input> {
    fetch(format!("leaderboards/{path}"), RequestCache::NoCache).await
}

async fn fetch(url: String, cache: RequestCache) -> Result<Input> {
    Ok(Input::from_bytes(&url, bytes(&url, cache).await?))
}

async fn bytes(url: &str, cache: RequestCache) -> Result<Vec<u8>> {
    let failed = |cause: String| {
        Error::new(format!("it cannot be fetched ({cause})")).in_file(url).remedy("Check the connection and try again.")
    };
    let response = Request::get(url).cache(cache).send().await.map_err(|error| failed(error.to_string()))?;
    if !response.ok() {
        return Err(failed(format!("the server answered {}", response.status())));
    }
    response.binary().await.map_err(|error| failed(error.to_string()))
}
