//! `claimbench serve`: a plain file server for previews, on the loopback address only.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use tiny_http::{Header, Response, Server};

use crate::console;

#[derive(Args)]
pub struct Arguments {
    folder: PathBuf,
    /// 0 takes any free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

pub fn run(Arguments { folder, port }: Arguments) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("port {port} cannot be used ({error}). Choose another with --port."))?;
    console::print(format!("Serving at http://{}/\n", server.server_addr()))?;
    for request in server.incoming_requests() {
        let found = locate(&folder, request.url()).and_then(|path| Some((File::open(&path).ok()?, media_type(&path))));
        // A browser may hang up at any time.
        let _ = match found {
            Some((file, media_type)) => {
                let headers = [("Content-Type", media_type), ("Cache-Control", "no-cache")];
                let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
                request.respond(headers.fold(Response::from_file(file), Response::with_header))
            }
            None => request.respond(Response::from_string("Not found").with_status_code(404)),
        };
    }
    Ok(())
}

fn locate(folder: &Path, url: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in url.split('?').next()?.split('/').filter(|part| !part.is_empty()) {
        if part.starts_with('.') || part.contains(['\\', ':']) {
            return None;
        }
        path.push(part);
    }
    Some(if path.is_dir() { path.join("index.html") } else { path })
}

fn media_type(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("csv") => "text/csv; charset=utf-8",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_address_leaves_the_folder() {
        let folder = Path::new("site");
        assert_eq!(locate(folder, "//releases/index.json?x=/.."), Some(folder.join("releases/index.json")));
        for url in ["/../secret", "/releases/../../secret", "/a\\..\\..\\secret", "/C:/secret"] {
            assert_eq!(locate(folder, url), None, "{url}");
        }
    }
}
