//! Paths as `core`'s inputs, and files that are written whole or not at all.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use claimbench_core::Input;
use claimbench_core::input::limits::MOST_UNPACKED_BYTES;
use claimbench_core::input::text::Text;
use claimbench_core::input::{is_hidden, unpack, without_clutter};
use same_file::Handle;

use super::Unfinished;

/// A build that was just killed holds its lock until its last write has reached the disk.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);
/// What a pipe gives beyond this goes to a temporary file.
const MOST_PIPED_IN_MEMORY: u64 = 16_000_000;
/// The end of a file's name while it is being written.
const PARTIAL: &str = ".claimbench-partial";
/// Links may form a circle.
const MOST_LINKS: usize = 40;

/// Every file that this command was given, which no output may replace.
static READ: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub fn note_read(path: &Path) {
    READ.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
}

pub fn read_so_far() -> BTreeSet<PathBuf> {
    READ.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// The files at or below `path`, in order of name. `-` is standard input.
pub fn inputs(path: &Path) -> Result<Vec<Input>> {
    if path == Path::new("-") {
        note_read(Path::new("/dev/stdin"));
        return Ok(vec![buffered("standard input", io::stdin())?]);
    }
    let kind = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if kind.is_dir() {
        Ok(below(path)?.iter().map(|path| input(path)).collect())
    } else if kind.is_file() {
        Ok(vec![input(path)])
    } else {
        Ok(vec![buffered(&name(path), File::open(path).map_err(|error| unreadable(path, &error))?)?])
    }
}

pub fn input(path: &Path) -> Input {
    note_read(path);
    peek(path)
}

/// For a look at a file that may turn out to be none of the command's inputs.
pub fn peek(path: &Path) -> Input {
    let owned = path.to_owned();
    Input::new(name(path), move || File::open(&owned))
}

/// The files of a source, out of their zips and whatever their size. One of several that does not open is passed over.
pub fn unpacked(given: &[Input], mut warn: impl FnMut(String)) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for file in without_clutter(given) {
        match unpack(&[file.clone().without_size_limit()]) {
            Ok(members) => files.extend(members),
            Err(error) if given.len() > 1 => warn(format!("not read: {error}")),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(files)
}

/// A pipe can be read only once, and the readers make several passes.
fn buffered(name: &str, mut pipe: impl Read) -> Result<Input> {
    let mut bytes = Vec::new();
    pipe.by_ref()
        .take(MOST_PIPED_IN_MEMORY)
        .read_to_end(&mut bytes)
        .with_context(|| format!("{name} cannot be read"))?;
    if (bytes.len() as u64) < MOST_PIPED_IN_MEMORY {
        return Ok(Input::from_bytes(name, bytes));
    }
    let mut whole = bytes.as_slice().chain(pipe).take(MOST_UNPACKED_BYTES + 1);
    let kept = tempfile::tempfile().and_then(|mut file| io::copy(&mut whole, &mut file).map(|_| file));
    let file = kept.with_context(|| format!("{name} cannot be kept in a temporary file. Check TMPDIR"))?;
    if whole.limit() == 0 {
        bail!("{name}: it holds more than 2 GB, which is the limit for a pipe. Save it as a file.");
    }
    Ok(of_handle(name, file))
}

/// For a file that has no path.
pub fn of_handle(name: &str, file: File) -> Input {
    let file = Rc::new(RefCell::new(file));
    Input::new(name, move || Ok(Shared { file: file.clone(), position: 0 }))
}

/// One of several readers of a file, each at its own position.
struct Shared {
    file: Rc<RefCell<File>>,
    position: u64,
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.seek(SeekFrom::Start(self.position))?;
        let read = self.file.borrow_mut().read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.position))?;
        self.position = file.seek(to)?;
        Ok(self.position)
    }
}

fn name(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A model's or a run's name as a part of a file's.
pub fn as_name(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric() && c != '.' && c != '_', "-")
}

/// The last part of a path, also of `.` or `..`.
pub fn last_name(path: &Path) -> String {
    let resolved = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
    resolved.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Leaves out what is hidden, such as `.git`.
pub fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    walk(folder, &mut Vec::new(), &mut files)?;
    Ok(files)
}

fn walk(folder: &Path, above: &mut Vec<PathBuf>, files: &mut Vec<PathBuf>) -> Result<()> {
    let real = folder.canonicalize().map_err(|error| unreadable(folder, &error))?;
    // A link back to a folder above would repeat its files without end.
    if above.contains(&real) {
        return Ok(());
    }
    above.push(real);
    for path in entries(folder)? {
        if path.is_dir() { walk(&path, above, files)? } else { files.push(path) }
    }
    above.pop();
    Ok(())
}

/// Every file and link at or below `path`, hidden ones too. No link is followed.
pub fn all_below(path: &Path) -> Vec<PathBuf> {
    match fs::symlink_metadata(path) {
        Ok(kind) if kind.is_dir() => {
            let inner = BTreeSet::from_iter(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path()));
            inner.iter().flat_map(|entry| all_below(entry)).collect()
        }
        found => Vec::from_iter(found.map(|_| path.to_owned())),
    }
}

/// The one spelling of a path, without links or `..`, even if it does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    fn follow(mut real: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                _ => real.push(part),
            }
            if let Some(target) = fs::read_link(&real).ok().filter(|_| *links < MOST_LINKS) {
                *links += 1;
                real.pop();
                real = follow(real, &target, links);
            }
        }
        real
    }
    follow(std::env::current_dir().unwrap_or_default(), path, &mut 0)
}

/// A pipe, a device or an open descriptor, which is written to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_in = |folder: &str| path.parent() == Some(Path::new(folder));
    path == "/dev/stdout"
        || path == "/dev/stderr"
        || is_in("/dev/fd")
        || is_in("/proc/self/fd")
        || fs::metadata(path).is_ok_and(|kind| !kind.is_file() && !kind.is_dir())
}

/// What a folder holds that is not hidden, in order of name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| unreadable(folder, &error))?;
    paths.retain(|path| !is_hidden(&last_name(path)));
    paths.sort();
    Ok(paths)
}

/// A text file in whatever encoding it was saved, with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    if fs::metadata(path).map_err(|error| unreadable(path, &error))?.is_dir() {
        bail!("{}: it is a folder. Name a file.", path.display());
    }
    text_of(&inputs(path)?[0])
}

pub fn text_of(input: &Input) -> Result<String> {
    Ok(input.named(|| Text::open(input)?.into_string())?.replace("\r\n", "\n").replace('\r', "\n"))
}

fn unreadable(path: &Path, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => anyhow!("{}: there is no such file or folder. Check the path.", path.display()),
        _ => anyhow!("{}: it cannot be read ({error}). Check the path and its permissions.", path.display()),
    }
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> anyhow::Error {
    move |error| {
        let fault = format!("{}: it cannot be written ({error}).", path.display());
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                anyhow!(Unfinished(format!("{fault} Free some space and try again.")))
            }
            _ => anyhow!("{fault} Check the path and its permissions."),
        }
    }
}

/// Writes a new file through to the disk, making its folder if need be.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_data()
}

/// Makes the copy's folder if need be.
pub fn copy(file: &Path, copy: &Path) -> Result<()> {
    fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(file, copy)).map(drop).map_err(unwritable(copy))
}

/// For claimbench's own files. A reader of `path` sees the old content or the new, never a part.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes), || Ok(()))
}

/// `make_room` runs once the new content is safely on the disk.
pub fn replace_with(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
    make_room: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let real = resolve(path);
    let partial = real.with_file_name(format!(".{}{PARTIAL}", last_name(&real)));
    let mut file = take(&partial).map_err(unwritable(path))?;
    let filled = file.set_len(0).and_then(|()| fill(&mut file)).and_then(|()| file.sync_data());
    let ready = filled.map_err(unwritable(path)).and_then(|()| make_room());
    let moved = ready.and_then(|()| fs::rename(&partial, &real).map_err(unwritable(path)));
    moved.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Opens a partial file for this process alone. Another that held it may have moved it into place meanwhile.
fn take(partial: &Path) -> io::Result<File> {
    partial.parent().map_or(Ok(()), fs::create_dir_all)?;
    loop {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(partial)?;
        let is_locked = file.lock().is_ok();
        let held = Handle::from_file(file.try_clone()?)?;
        if !is_locked || Handle::from_path(partial).is_ok_and(|found| found == held) {
            return Ok(file);
        }
    }
}

/// Removes the files that killed commands left half written. claimbench 0.1 named them `.<name>.json.partial`.
pub fn clear_partials(folder: &Path) -> Result<()> {
    let is_partial = |file: &PathBuf| {
        let name = last_name(file);
        name.starts_with('.') && (name.ends_with(PARTIAL) || name.ends_with(".json.partial"))
    };
    let partials = all_below(&resolve(folder)).into_iter().filter(is_partial);
    partials.into_iter().try_for_each(|file| fs::remove_file(&file).map_err(unwritable(&file)))
}

/// Takes a folder for this process alone until the result is dropped. The system releases it if the process dies.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).map_err(unwritable(folder))?;
    let opened = if cfg!(unix) { File::open(folder) } else { File::create(folder.join(".lock")) };
    let handle = opened.map_err(unwritable(folder))?;
    let asked = Instant::now();
    // Any other error is a file system without locks, which is no reason to refuse it.
    while let Err(fs::TryLockError::WouldBlock) = handle.try_lock() {
        if asked.elapsed() > LOCK_PATIENCE {
            let folder = folder.display();
            bail!(Unfinished(format!(
                "{folder}: another claimbench is writing there. Wait for it to end, or use another folder."
            )));
        }
        std::thread::sleep(LOCK_PATIENCE / 100);
    }
    Ok(handle)
}

/// The line that a byte of a text is on, from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
