//! How much the readers take, and what they say past that. `docs/limits.md` has the same figures.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::{Error, Result};

/// For a file, and for all that is read of one zip.
pub const MOST_UNPACKED_BYTES: u64 = 2_000_000_000;
/// For what is unpacked into memory: a workbook, a zip's list of files, or a member that is needed whole.
pub(crate) const MOST_HELD_BYTES: u64 = 250_000_000;
/// For a row, a line, or JSON that is parsed at once.
pub const MOST_RECORD_BYTES: usize = 100_000_000;
/// Two bytes of JSON can become a hundred in memory, so its bytes alone are no bound.
pub(crate) const MOST_VALUES: usize = 3_000_000;
/// For a release's files inside a zip, which are parsed into types that take less.
pub(crate) const MOST_PACKED_VALUES: usize = 12_000_000;
pub(crate) const MOST_DEPTH: usize = 128;
/// As in a spreadsheet.
pub(crate) const MOST_COLUMNS: usize = 16_384;
/// Every row costs memory, and only packing lets a small file hold this many.
const MOST_PACKED_RECORDS: u64 = 5_000_000;

/// What one file has used, and with it the other files of its zip. Reading a file again uses nothing more.
#[derive(Default)]
pub(super) struct Account {
    bytes: Share,
    records: Share,
    /// What a gzip unpacks to, once that was measured.
    pub gzip_bytes: Cell<Option<u64>>,
    /// The rows of a Parquet file, once they were decoded.
    pub parquet_rows: OnceCell<super::SharedBytes>,
}

#[derive(Default)]
struct Share {
    own: Cell<u64>,
    of_zip: Rc<Cell<u64>>,
}

impl Share {
    fn sibling(&self) -> Self {
        Self { own: Cell::new(0), of_zip: self.of_zip.clone() }
    }

    /// Returns the zip's total.
    fn raise_to(&self, amount: u64) -> u64 {
        let more = amount.saturating_sub(self.own.get());
        self.own.set(self.own.get() + more);
        self.of_zip.set(self.of_zip.get().saturating_add(more));
        self.of_zip.get()
    }
}

impl Account {
    pub fn sibling(&self) -> Self {
        Self { bytes: self.bytes.sibling(), records: self.records.sibling(), ..Self::default() }
    }

    pub fn use_bytes(&self, bytes: u64, most: u64) -> Result<()> {
        if bytes > most {
            return Err(too_large());
        }
        if self.bytes.raise_to(bytes) > most {
            return Err(
                Error::new("with it the zip's data unpacks to more than 2 GB, which is the limit").remedy(UNPACK)
            );
        }
        Ok(())
    }

    pub fn use_records(&self, records: u64) -> Result<()> {
        if self.records.raise_to(records) > MOST_PACKED_RECORDS {
            let error = Error::new("the zip or gzip holds more than 5 million rows, which is the limit");
            return Err(error.remedy("Unpack it first."));
        }
        Ok(())
    }
}

const UNPACK: &str = "Unpack the zip first.";

pub(crate) fn too_large() -> Error {
    Error::new("it holds more than 2 GB once unpacked, which is the limit for one file")
        .remedy("Split it, or leave out long columns such as prompts and traces.")
}

pub(super) fn too_large_to_hold() -> Error {
    Error::new("more than 250 MB would have to be unpacked into memory, which is the limit").remedy(UNPACK)
}

pub(super) fn too_large_workbook() -> Error {
    Error::new("the workbook unpacks to more than 250 MB, which is the limit").remedy("Save it as CSV.")
}

pub(super) fn too_large_parquet() -> Error {
    Error::new("the Parquet file unpacks to more than 250 MB, which is the limit")
        .remedy("Leave out long columns such as prompts and images, or save it as JSONL.")
}

pub fn too_long() -> Error {
    Error::new("a record runs on for more than 100 MB, which is the limit")
        .remedy("Close any quote or bracket that is left open, and write one short record a line.")
        .too_large_at_once()
}

pub(super) fn too_wide() -> Error {
    Error::new("a row has more than 16,384 cells, which is the limit").remedy("Write a row for each claim.")
}

pub(super) const TOO_MANY_VALUES: &str = "the JSON has more than 3 million values in one record, which is the limit";

pub(super) fn too_many_packed_values() -> Error {
    Error::new("it has more than 12 million JSON values, which is the limit inside a zip").remedy(UNPACK)
}

/// At least as many as the JSON has. A list or an object counts as four, for the room that it reserves.
pub(super) fn values_in(json: &[u8]) -> usize {
    let count = |byte| memchr::memchr_iter(byte, json).count();
    count(b',').saturating_add((count(b'[') + count(b'{')).saturating_mul(4))
}

/// The members of an object that is being gathered in memory.
#[derive(Default)]
pub(crate) struct Held {
    bytes: usize,
    values: usize,
}

impl Held {
    pub fn add(&mut self, json: &[u8]) -> Result<()> {
        self.bytes += json.len();
        if self.bytes > MOST_RECORD_BYTES {
            return Err(too_long());
        }
        self.add_values(json)
    }

    pub fn add_values(&mut self, json: &[u8]) -> Result<()> {
        self.values += 1 + values_in(json);
        if self.values > MOST_VALUES {
            return Err(Error::new(TOO_MANY_VALUES).remedy("Write one record a line.").too_large_at_once());
        }
        Ok(())
    }
}
