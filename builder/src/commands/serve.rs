//! `claimbench serve`: a plain file server for previews, on the loopback address only.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use claimbench_core::formats::index::INDEX_FILE;
use clap::Args;

use super::{app, demo, site};
use crate::system::{console, files};

const MOST_REQUEST_BYTES: u64 = 1 << 16;

#[derive(Args)]
pub struct Arguments {
    /// The site [default: dist, or without it public/releases and local/releases, or without them the demo]
    folder: Option<PathBuf>,
    /// The built site without releases [default: the one that came with this program]
    #[arg(long, value_name = "DIR", conflicts_with = "folder")]
    app: Option<PathBuf>,
    /// 0 takes any free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Print each request
    #[arg(long)]
    log: bool,
}

/// A folder, and further files by their paths in it.
struct Site {
    folder: PathBuf,
    held: BTreeMap<PathBuf, Vec<u8>>,
}

impl Site {
    fn of_folder(folder: PathBuf) -> Result<Self> {
        let name = folder.display();
        ensure!(folder.is_dir(), "{name}: there is no such folder. Make the site with `claimbench assemble`.");
        Ok(Self { folder, held: BTreeMap::new() })
    }

    /// The releases are held in memory, so that ending the server leaves no file behind.
    fn unassembled(folder: PathBuf) -> Result<Self> {
        let scratch = tempfile::tempdir().context("the temporary folder cannot be used")?;
        let mut sources = [super::PUBLIC_RELEASES, super::LOCAL_RELEASES].map(PathBuf::from).to_vec();
        sources.retain(|source| source.join(INDEX_FILE).is_file());
        if sources.is_empty() {
            console::say("Nothing is built here yet, so the site shows the fictional demo.");
            sources.push(scratch.path().join("demo/releases"));
            demo::write(&sources[0])?;
        }
        let gathered = scratch.path().join("site");
        site::gather(&sources, &gathered.join("releases"))?;
        let read = |file: PathBuf| Ok((folder.join(file.strip_prefix(&gathered)?), std::fs::read(&file)?));
        Ok(Self { held: files::below(&gathered)?.into_iter().map(read).collect::<Result<_>>()?, folder })
    }

    fn read(&self, url: &str) -> Option<(&'static str, Vec<u8>)> {
        let path = locate(&self.folder, url)?;
        Some((media_type(&path), self.held.get(&path).cloned().or_else(|| std::fs::read(&path).ok())?))
    }
}

pub fn run(Arguments { folder, app, port, log }: Arguments) -> Result<()> {
    let assembled = folder.or_else(|| Some(PathBuf::from("dist")).filter(|dist| app.is_none() && dist.is_dir()));
    let site = Arc::new(assembled.map_or_else(|| Site::unassembled(app::find(app)?), Site::of_folder)?);
    let listener = TcpListener::bind(("127.0.0.1", port))
        .map_err(|error| anyhow!("port {port} cannot be used ({error}). Choose another with --port."))?;
    console::print(format!("Serving at http://{}/\n", listener.local_addr()?))?;
    // Not tiny_http: when a browser opens several connections at once, its pool can leave one unserved.
    for connection in listener.incoming().flatten() {
        let site = site.clone();
        std::thread::spawn(move || respond(&connection, &site, log));
    }
    Ok(())
}

/// An error means that the browser hung up.
fn respond(mut connection: &TcpStream, site: &Site, log: bool) -> io::Result<()> {
    let lines = BufReader::new(connection.take(MOST_REQUEST_BYTES)).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(request) = head.first() else { return Ok(()) };
    if log {
        console::say(request);
    }
    let (method, target) = request.split_once(' ').filter(|(method, _)| ["GET", "HEAD"].contains(method)).unzip();
    let (status, media_type, body) = match target.and_then(|target| site.read(target.split(' ').next()?)) {
        Some((media_type, body)) => ("200 OK", media_type, body),
        None => ("404 Not Found", "text/plain", b"Not found".to_vec()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\
         Cache-Control: no-cache\r\nConnection: close\r\n\r\n",
        body.len()
    );
    connection.write_all(&[head.as_bytes(), if method == Some("HEAD") { &[] } else { &body }].concat())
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
