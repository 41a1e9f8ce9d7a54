//! The visitor's files as `core`'s inputs, read in place.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use claimbench_core::base::{Files, progress};
use claimbench_core::input::is_hidden;
use claimbench_core::{Error, Input};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

/// Each read is a round trip to the browser's main process.
const CHUNK_BYTES: u64 = 1 << 18;
/// `core` opens a file several times over, so the chunks of a usual one are kept.
const KEPT_CHUNKS: usize = 32;

type Chunk = Rc<Vec<u8>>;

// The latest first, each with its file and where it starts.
thread_local!(static CHUNKS: RefCell<VecDeque<(Blob, u64, Chunk)>> = RefCell::default());

/// From `[path, file]` pairs, in order of path as on the command line.
pub fn inputs(pairs: &Array) -> Vec<Input> {
    let inputs = pairs.iter().map(|pair| {
        let pair = Array::from(&pair);
        let blob: Blob = pair.get(1).unchecked_into();
        let open = move || Ok(BlobReader::new(blob.clone()));
        Input::new(pair.get(0).as_string().unwrap_or_default(), open)
    });
    let mut inputs: Vec<Input> = inputs.collect();
    inputs.retain(|input| !input.name().split_once('/').is_some_and(|(_, within)| is_hidden(within)));
    inputs.sort_by(|a, b| a.name().split('/').cmp(b.name().split('/')));
    inputs
}

pub fn blob(parts: &[impl AsRef<[u8]>]) -> Blob {
    let parts: Array = parts.iter().map(|part| Uint8Array::from(part.as_ref())).collect();
    Blob::new_with_u8_array_sequence(&parts).unwrap_throw()
}

struct BlobReader {
    blob: Blob,
    position: u64,
    /// The one last read from, and where it starts.
    chunk: Option<(u64, Chunk)>,
}

impl BlobReader {
    fn new(blob: Blob) -> Self {
        Self { blob, position: 0, chunk: None }
    }

    fn chunk_at(&self, start: u64) -> io::Result<Chunk> {
        if !progress::within(start as f64 / self.blob.size().max(1.0)) {
            return Err(io::Error::other(Error::new(progress::CANCELLED)));
        }
        CHUNKS.with_borrow_mut(|chunks| {
            if let Some((.., bytes)) = chunks.iter().find(|(blob, own, _)| *own == start && *blob == self.blob) {
                return Ok(bytes.clone());
            }
            let slice = self.blob.slice_with_f64_and_f64(start as f64, (start + CHUNK_BYTES) as f64);
            let read = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
            let unreadable =
                |_| io::Error::other("it is a folder, or has changed since it was chosen; choose it again");
            let bytes = Rc::new(Uint8Array::new(read.map_err(unreadable)?.as_ref()).to_vec());
            chunks.push_front((self.blob.clone(), start, bytes.clone()));
            chunks.truncate(KEPT_CHUNKS);
            Ok(bytes)
        })
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let offset = self.position % CHUNK_BYTES;
        let start = self.position - offset;
        let (_, bytes) = match &self.chunk {
            Some(same) if same.0 == start => same,
            _ => self.chunk.insert((start, self.chunk_at(start)?)),
        };
        let length = bytes.get(offset as usize..).unwrap_or_default().read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.blob.size() as u64).checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub fn zipped(files: Files) -> Result<Vec<u8>, Error> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    for (path, bytes) in files {
        zip.start_file(path, options).map_err(Error::new)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish().map_err(Error::new)?.into_inner())
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use claimbench_core::base::random::Random;

    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn a_blob_reads_and_seeks_like_a_file() {
        let mut random = Random::new(1, 0);
        // More chunks than are kept, in two files.
        let size = CHUNK_BYTES as usize * KEPT_CHUNKS * 3 / 4 + 77;
        let mut files = [251, 241].map(|period| {
            let bytes = Vec::from_iter((0..size).map(|at| (at % period) as u8));
            (BlobReader::new(blob(&[&bytes])), Cursor::new(bytes))
        });
        let some_of = |file: &mut dyn Read| {
            let mut bytes = Vec::new();
            assert!(file.take(CHUNK_BYTES / 3).read_to_end(&mut bytes).is_ok());
            bytes
        };
        for _ in 0..300 {
            let (ours, reference) = &mut files[random.below(2)];
            let offset = random.below(size * 5 / 2) as i64 - size as i64 * 5 / 4;
            let to = [SeekFrom::Start(offset.unsigned_abs()), SeekFrom::Current(offset), SeekFrom::End(offset)]
                [random.below(3)];
            assert_eq!(ours.seek(to).ok(), reference.seek(to).ok());
            assert!(some_of(ours) == some_of(reference), "{to:?}");
        }
    }
}
