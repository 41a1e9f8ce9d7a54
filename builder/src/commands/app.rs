//! Finds the built site without releases, which comes with an archive or a wheel.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::system::files;

/// Whether the folder holds the app, perhaps with releases. No other has a worker's Wasm file.
pub fn is_in(folder: &Path) -> bool {
    let is_worker = |name: String| name.starts_with("worker") && name.ends_with("_bg.wasm");
    files::entries(folder).is_ok_and(|entries| entries.iter().map(|entry| files::last_name(entry)).any(is_worker))
}

pub fn find(named: Option<PathBuf>) -> Result<PathBuf> {
    let app = named.or_else(installed).context(
        "the site's app is not installed with this program, as after a build from source. Install a wheel or an \
         archive, name an archive's folder `app` with --app, or run `./dev serve` in a clone",
    )?;
    ensure!(
        is_in(&app) && !app.join("releases").exists(),
        "{}: it is not the built app. Name the folder `app` of claimbench's archive with --app.",
        app.display()
    );
    Ok(app)
}

/// pip puts a wheel's data one folder above its programs, or two in a user's own folders on Windows.
fn installed() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    let of_wheel = program.ancestors().skip(2).take(2).map(|prefix| prefix.join("share/claimbench/app"));
    [program.with_file_name("app")].into_iter().chain(of_wheel).find(|folder| is_in(folder))
}
