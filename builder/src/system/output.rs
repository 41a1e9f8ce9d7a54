//! The one rule for whatever a command writes at a path that a user chose.
//!
//! It never writes over its inputs, the settings, a work store or another of its own outputs. It replaces its own
//! earlier output of the same thing. Anything else in the way is kept under a new name, with a warning.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail, ensure};
use claimbench_core::base::digest;

use super::files::{self, unwritable};
use super::{console, settings};

pub const STORE_FILE: &str = "store.sqlite";
/// "clmb", which tells a work store from any other SQLite file.
pub const STORE_APPLICATION_ID: i64 = 0x636c_6d62;
/// The extended attribute with a hash of what an output is about and of its bytes.
const MARK: &str = "user.claimbench.output";

static WRITTEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// How a command knows its own earlier output. An empty file, or one with the same bytes, always counts.
#[derive(Clone, Copy)]
pub enum Own<'a> {
    /// It was written about this subject, and has not been changed since.
    About(&'a str),
    /// The file at this path passes a test.
    If(&'a dyn Fn(&Path) -> bool),
    Identical,
}

/// Refuses outputs that break the rule, before any work is done for them.
pub fn check<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<()> {
    let mut others = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
    for path in paths {
        let (path, real) = (path.as_ref(), files::resolve(path.as_ref()));
        if files::is_stream(path) {
            continue;
        }
        ensure!(!real.is_dir(), "{}: it is a folder. Name a file.", path.display());
        protect(path, &real)?;
        let collides = |other: &PathBuf| other.starts_with(&real) || real.starts_with(other) || is_same(other, &real);
        if others.iter().any(collides) || is_same(Path::new("/dev/stdout"), &real) {
            bail!("{}: two of this command's outputs would go there. Give each a file of its own.", path.display());
        }
        others.push(real);
    }
    Ok(())
}

/// Refuses an output folder that holds, or lies in, a folder that is read.
pub fn check_apart(out: &Path, read: &Path) -> Result<()> {
    let [one, other] = [out, read].map(files::resolve);
    if one.starts_with(&other) || other.starts_with(&one) {
        bail!("{}: it overlaps {}, which is read. Name another folder with --out.", out.display(), read.display());
    }
    Ok(())
}

fn protect(path: &Path, real: &Path) -> Result<()> {
    let is_settings = real.ends_with(settings::FILE_NAME) || is_same(Path::new(settings::FILE_NAME), real);
    let what = if real.ancestors().any(is_store) {
        "part of a work store"
    } else if !real.is_file() {
        return Ok(());
    } else if is_settings {
        "the settings file"
    } else if files::read_so_far().iter().any(|input| is_same(input, real)) {
        "among the files that are read"
    } else {
        return Ok(());
    };
    bail!("{}: it is {what}, and would be overwritten. Write to another place.", path.display())
}

/// Also through hard links. Opening a pipe to find out would block.
fn is_same(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// By its name, also if it is not there yet, or by the header of a store or of a write-ahead log.
fn is_store(path: &Path) -> bool {
    let name = files::last_name(path).to_lowercase();
    if name.strip_prefix(STORE_FILE).is_some_and(|end| ["", "-wal", "-shm", "-journal"].contains(&end)) {
        return true;
    }
    let mut header = [0; 72];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && (header.starts_with(b"SQLite format 3\0") && header.ends_with(&STORE_APPLICATION_ID.to_be_bytes()[4..])
            || matches!(header, [0x37, 0x7f, 0x06, 0x82 | 0x83, ..]))
}

pub fn write(path: &Path, bytes: &[u8], own: Own) -> Result<()> {
    if files::is_stream(path) {
        let written = File::options().append(true).open(path).and_then(|mut stream| {
            let is_terminal = stream.is_terminal();
            stream.write_all(&console::shown(bytes, is_terminal))
        });
        return written.map_err(unwritable(path));
    }
    let mark = |subject: &str, bytes: &[u8]| digest::of_parts([subject.as_bytes(), bytes]);
    let is_own = |found: &Path| {
        let is_identical = fs::metadata(found).is_ok_and(|it| it.len() == bytes.len() as u64)
            && fs::read(found).is_ok_and(|held| held == bytes);
        is_identical
            || match own {
                Own::About(subject) => xattr::get(found, MARK)
                    .is_ok_and(|it| it.is_some_and(|it| fs::read(found).is_ok_and(|held| it == mark(subject, &held)))),
                Own::If(test) => test(found),
                Own::Identical => false,
            }
    };
    write_with(path, |file| file.write_all(bytes), is_own)?;
    if let Own::About(subject) = own {
        // Where a file system takes no mark, the next output keeps this one.
        let _ = xattr::set(files::resolve(path), MARK, &mark(subject, bytes));
    }
    Ok(())
}

/// Whether some command wrote it, as far as the file system keeps that.
pub fn is_marked(path: &Path) -> bool {
    xattr::get(path, MARK).is_ok_and(|mark| mark.is_some())
}

/// By this command.
pub fn was_written(path: &Path) -> bool {
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).contains(&files::resolve(path))
}

/// Writes none unless all may be written.
pub fn write_all(outputs: &[(PathBuf, Vec<u8>)], own: Own) -> Result<()> {
    check(outputs.iter().map(|(path, _)| path))?;
    outputs.iter().try_for_each(|(path, bytes)| write(path, bytes, own))
}

/// For a file that is too large for memory.
pub fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
    is_own: impl Fn(&Path) -> bool,
) -> Result<()> {
    check([path])?;
    let real = files::resolve(path);
    let is_in_the_way = || fs::metadata(&real).is_ok_and(|found| found.len() > 0) && !is_own(&real);
    let linked = if path.is_symlink() || !path.exists() { &real } else { path };
    files::replace_with(path, fill, || if is_in_the_way() { keep(linked) } else { Ok(()) })?;
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).push(real);
    Ok(())
}

/// Refuses a file or folder that may not be moved out of the way.
pub fn check_movable(path: &Path) -> Result<()> {
    files::all_below(path).iter().try_for_each(|file| protect(file, &files::resolve(file)))
}

/// Moves a file or folder out of the way. The new name has another ending, so that `*.jsonl` does not take it in.
pub fn keep(path: &Path) -> Result<()> {
    check_movable(path)?;
    let named = |number| path.with_file_name(format!("{}.kept-{number}", files::last_name(path)));
    let kept = (1..u32::MAX).map(named).find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_default();
    fs::rename(path, &kept).map_err(unwritable(path))?;
    console::warn(format!(
        "{}: it held something other than this output, which is kept as {}.",
        path.display(),
        kept.display()
    ));
    Ok(())
}
