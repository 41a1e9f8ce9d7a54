//! `claimbench assemble`: puts the built app, releases and their leaderboards together as a site.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use claimbench_core::base::digest::sha256_hex;
use claimbench_core::formats::index::INDEX_FILE;
use clap::Args;

use super::{app, site};
use crate::store::leaderboards;
use crate::system::console;
use crate::system::files::{self, unwritable};
use crate::system::output::{self, Own};
use crate::system::staging::Staging;

/// The hash and path of each file of the site, so that the next one replaces these and nothing else.
const LISTING: &str = ".claimbench-files";

#[derive(Args)]
pub struct Arguments {
    /// Releases folders. Of two releases with one id, the first is taken
    #[arg(default_value = super::PUBLIC_RELEASES)]
    folders: Vec<PathBuf>,
    /// The built site without releases [default: the one that came with this program]
    #[arg(long, value_name = "DIR")]
    app: Option<PathBuf>,
    /// Where the site goes. An earlier site there is replaced, and other files such as .git or CNAME stay
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
}

pub fn run(Arguments { folders, app, out }: Arguments) -> Result<()> {
    let app = app::find(app)?;
    output::check_apart(&out, &app)?;
    for source in &folders {
        ensure!(
            source.join(INDEX_FILE).is_file(),
            "{}: it is no releases folder. Name one that `build`, `import` or `demo` wrote to.",
            source.display()
        );
        output::check_apart(&out, source)?;
        output::check_apart(&out, &leaderboards::beside(source))?;
    }
    let _lock = files::lock(&out)?;
    let is_leftover = |staged: &Path| app::is_in(staged) || staged.join("releases").join(INDEX_FILE).exists();
    let staging = Staging::new(&out, is_leftover)?;
    for file in files::below(&app)? {
        files::copy(&file, &staging.0.join(file.strip_prefix(&app)?))?;
    }
    site::gather(&folders, &staging.0.join("releases"))?;
    move_in(&staging.0, &out)?;
    let out = out.display();
    console::say(format!(
        "The site is in {out}. Preview it with `claimbench serve {out}`, and check it with \
         `claimbench verify {out}/releases --deploy` before you publish it."
    ));
    Ok(())
}

fn move_in(staged: &Path, out: &Path) -> Result<()> {
    let names = Vec::from_iter(files::entries(staged)?.iter().map(|entry| files::last_name(entry)));
    names.iter().try_for_each(|name| output::check_movable(&out.join(name)))?;
    let found = |site: &Path| -> Result<Vec<(PathBuf, String)>> {
        let all = names.iter().flat_map(|name| files::all_below(&site.join(name))).filter(|file| !file.is_symlink());
        all.map(|file| Ok((file.clone(), line(site, &file)?))).collect()
    };
    let listed = fs::read_to_string(out.join(LISTING)).ok();
    let listed = listed.as_ref().map(|text| BTreeSet::from_iter(text.lines()));
    let new = found(staged)?;
    let new_lines = BTreeSet::from_iter(new.iter().map(|(_, line)| line));
    let is_own = |(file, line): &(PathBuf, String)| match &listed {
        Some(listed) => listed.contains(line.as_str()) || new_lines.contains(line),
        None => app::is_in(out) && fits_unlisted_site(file, staged, out),
    };
    let own = Vec::from_iter(found(out)?.into_iter().filter(is_own));
    let list = |all: &[(PathBuf, String)]| {
        files::replace(
            &out.join(LISTING),
            String::from_iter(all.iter().map(|(_, line)| format!("{line}\n"))).as_bytes(),
        )
    };
    // With both sites listed, one that was left half moved can be assembled again.
    list(&[&own[..], &new].concat())?;
    for name in &names {
        let target = out.join(name);
        for (file, _) in own.iter().filter(|(file, _)| file.starts_with(&target)) {
            fs::remove_file(file).map_err(unwritable(file))?;
        }
        if !files::all_below(&target).is_empty() {
            output::keep(&target)?;
        } else if target.is_dir() {
            fs::remove_dir_all(&target).map_err(unwritable(&target))?;
        }
        fs::rename(staged.join(name), &target).map_err(unwritable(&target))?;
    }
    // The app's files are named by their hashes, so an earlier version's are not replaced.
    for file in files::entries(out)?.iter().filter(|file| file.is_file() && !names.contains(&files::last_name(file))) {
        if listed.as_ref().is_some_and(|listed| line(out, file).is_ok_and(|line| listed.contains(line.as_str()))) {
            fs::remove_file(file).map_err(unwritable(file))?;
        }
    }
    list(&new)?;
    // GitHub Pages then serves a branch as it is.
    output::write(&out.join(".nojekyll"), b"", Own::Identical)
}

/// As `sha256sum` prints it.
fn line(site: &Path, file: &Path) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("{}: it cannot be read", file.display()))?;
    Ok(format!("{}  {}", sha256_hex(&bytes), file.strip_prefix(site)?.display()))
}

/// `./dev build` and claimbench 0.1 make sites without a listing, whose files only their names tell.
fn fits_unlisted_site(file: &Path, staged: &Path, out: &Path) -> bool {
    let Ok(relative) = file.strip_prefix(out) else { return false };
    let is_data = relative.starts_with("releases") || relative.starts_with("leaderboards");
    let is_stored = file.extension().is_some_and(|it| it == "json" || it == "jpg" || it == "csv");
    staged.join(relative).is_file() || is_data && is_stored && relative.components().count() > 3
}
