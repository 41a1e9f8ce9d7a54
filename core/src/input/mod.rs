//! Internal, but for [`Input`]. Turns users' files into text, rows and JSON values, however they were saved.

mod archive;
pub mod json;
mod json_extent;
mod json_repair;
mod large_object;
pub mod limits;
pub(crate) mod nested;
pub mod parquet;
mod quotes;
pub mod records;
pub(crate) mod spelling;
pub mod table;
pub mod text;
pub mod workbook;

use std::fmt;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use crate::Result;
pub use archive::unpack;
use limits::{Account, MOST_HELD_BYTES, MOST_PACKED_VALUES, MOST_UNPACKED_BYTES};

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// A named file that can be opened as often as needed. Nothing is read until it is used.
#[derive(Clone)]
pub struct Input {
    name: String,
    opener: Opener,
    most_bytes: u64,
    account: Rc<Account>,
}

type OpenSeekable = Rc<dyn Fn() -> io::Result<Box<dyn ReadSeek>>>;

#[derive(Clone)]
enum Opener {
    Seekable(OpenSeekable),
    Member(Rc<archive::Member>),
}

impl Input {
    /// A file that `open` reads from its start. `name` appears in messages, and its folders are separated by `/`.
    pub fn new<R: Read + Seek + 'static>(name: impl Into<String>, open: impl Fn() -> io::Result<R> + 'static) -> Self {
        let opener = Opener::Seekable(Rc::new(move || Ok(Box::new(open()?))));
        Self { name: name.into(), opener, most_bytes: MOST_UNPACKED_BYTES, account: Rc::default() }
    }

    /// A file that is already in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = SharedBytes(Rc::new(bytes.into()));
        Self::new(name, move || Ok(Cursor::new(bytes.clone())))
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[doc(hidden)]
    pub fn without_size_limit(self) -> Self {
        Self { most_bytes: u64::MAX, ..self }
    }

    #[doc(hidden)]
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// The name up to and including the last `/`.
    #[doc(hidden)]
    pub fn folder(&self) -> &str {
        &self.name[..self.name.len() - self.file_name().len()]
    }

    #[doc(hidden)]
    pub fn stem(&self) -> &str {
        stem(self.file_name())
    }

    /// Files that operating systems and editors leave in folders and zips.
    #[doc(hidden)]
    pub fn is_clutter(&self) -> bool {
        let name = self.file_name();
        name.starts_with('.')
            || name.starts_with("~$")
            || ["Thumbs.db", "desktop.ini"].contains(&name)
            || self.name.split('/').any(|folder| ["__MACOSX", ".ipynb_checkpoints", ".git"].contains(&folder))
    }

    #[doc(hidden)]
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let name = self.file_name().to_lowercase();
        name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
    }

    #[doc(hidden)]
    pub fn read_all(&self) -> Result<Vec<u8>> {
        self.named(|| {
            let (size, is_packed_json) = (self.size()?, self.is_member() && self.has_extension(&["json"]));
            if size > self.most_bytes {
                // A folder may seek to any end, and fails only when it is read.
                self.is_zip()?;
                return Err(limits::too_large());
            }
            if self.is_member() && size > MOST_HELD_BYTES {
                return Err(limits::too_large_to_hold());
            }
            // Media are read one at a time, and do not count towards their zip's limit.
            if is_packed_json {
                self.use_bytes(size)?;
            }
            let mut bytes = Vec::with_capacity(size.min(MOST_HELD_BYTES) as usize);
            self.stream()?.take(size.saturating_add(1)).read_to_end(&mut bytes)?;
            if is_packed_json && limits::values_in(&bytes) > MOST_PACKED_VALUES {
                return Err(limits::too_many_packed_values());
            }
            Ok(bytes)
        })
    }

    /// Puts this file's name on any error.
    #[doc(hidden)]
    pub fn named<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| error.in_file(&self.name))
    }

    fn stream(&self) -> io::Result<Box<dyn Read>> {
        match &self.opener {
            Opener::Seekable(open) => Ok(Box::new(open()?)),
            Opener::Member(member) => member.open().map_err(io::Error::other),
        }
    }

    /// For a reader that needs the whole file at once.
    fn held(&self, too_large: fn() -> crate::Error) -> Result<Vec<u8>> {
        if self.size()? > MOST_HELD_BYTES { Err(too_large()) } else { self.read_all() }
    }

    /// A member is held to the size that its zip states.
    fn size(&self) -> Result<u64> {
        match &self.opener {
            Opener::Seekable(open) => Ok(open()?.seek(SeekFrom::End(0))?),
            Opener::Member(member) => member.size(),
        }
    }

    fn is_member(&self) -> bool {
        matches!(self.opener, Opener::Member(_))
    }

    fn use_bytes(&self, bytes: u64) -> Result<()> {
        self.account.use_bytes(bytes, self.most_bytes)
    }

    /// A compressed member cannot seek, so it is held in memory. Also returns how many bytes that takes.
    fn seekable(&self) -> Result<(OpenSeekable, u64)> {
        match &self.opener {
            Opener::Seekable(open) => Ok((open.clone(), 0)),
            Opener::Member(member) => match member.in_place()? {
                Some(open) => Ok((open, 0)),
                None => Ok((Self::from_bytes("", self.read_all()?).seekable()?.0, member.size()?)),
            },
        }
    }

    fn is_zip(&self) -> Result<bool> {
        let mut magic = Vec::new();
        self.stream()?.take(4).read_to_end(&mut magic)?;
        Ok(magic == b"PK\x03\x04" || magic == b"PK\x05\x06")
    }
}

/// `Rc<[u8]>` would copy them once more.
#[derive(Clone)]
struct SharedBytes(Rc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

/// A lone file was named on purpose, whatever it is called.
pub fn without_clutter(inputs: &[Input]) -> impl Iterator<Item = &Input> {
    inputs.iter().filter(|input| inputs.len() == 1 || !input.is_clutter())
}

/// Whether a path, from the folder or zip that the user chose, leads through something hidden such as `.git`.
pub fn is_hidden(relative_path: &str) -> bool {
    relative_path.split('/').any(|part| part.starts_with('.') && !matches!(part, "." | ".."))
}

/// The name without the extensions of data files. Other dots stay, as in `gpt-4.1`.
pub fn stem(file_name: &str) -> &str {
    const EXTENSIONS: [&str; 14] =
        ["gz", "zip", "csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson", "xlsx", "xlsm", "eval", "parquet", "pq"];
    match file_name.rsplit_once('.') {
        Some((start, end)) if !start.is_empty() && EXTENSIONS.contains(&end.to_lowercase().as_str()) => stem(start),
        _ => file_name,
    }
}

/// Where in a file something is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Line(u64),
    Row(u64),
    /// For JSON, which may well be all on one line.
    Record {
        number: u64,
        line: u64,
    },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
            Self::Record { number, line: 1 } => write!(f, "record {number}"),
            Self::Record { number, line } => write!(f, "record {number} (line {line})"),
        }
    }
}
