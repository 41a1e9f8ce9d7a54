//! The files of the site's releases folder.

use claimbench_core::release::manifest::{INDEX_FILE, Index};
use claimbench_core::{Error, Input, Result};
use gloo_net::http::Request;
use web_sys::RequestCache;

/// Always fresh, since it is the one file that changes.
pub async fn index() -> Result<Index> {
    Index::read(&fetch(INDEX_FILE, RequestCache::NoCache).await?)
}

pub async fn revision_file(path: &str) -> Result<Input> {
    fetch(path, RequestCache::Default).await
}

async fn fetch(path: &str, cache: RequestCache) -> Result<Input> {
    let url = format!("releases/{path}");
    let failed = |cause: String| {
        Error::new(format!("it cannot be fetched ({cause})")).in_file(&url).remedy("Check the connection and reload.")
    };
    let response = Request::get(&url).cache(cache).send().await.map_err(|error| failed(error.to_string()))?;
    if !response.ok() {
        return Err(failed(format!("the server answered {}", response.status())));
    }
    Ok(Input::from_bytes(&url, response.binary().await.map_err(|error| failed(error.to_string()))?))
}
