//! The visitor's files as `core`'s inputs, read in place.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use claimbench_core::input::is_hidden;
use claimbench_core::{Error, Input, progress};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

/// Each read is a round trip to the browser's main process.
const BUFFER_BYTES: usize = 1 << 18;

/// From `[path, file]` pairs, in order of path as on the command line.
pub fn inputs(pairs: &Array) -> Vec<Input> {
    let inputs = pairs.iter().map(|pair| {
        let pair = Array::from(&pair);
        let blob: Blob = pair.get(1).unchecked_into();
        let open = move || Ok(BufReader::with_capacity(BUFFER_BYTES, BlobReader { blob: blob.clone(), position: 0 }));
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
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        if !progress::within(start / self.blob.size().max(1.0)) {
            return Err(io::Error::other(Error::new(progress::CANCELLED)));
        }
        let slice = self.blob.slice_with_f64_and_f64(start, start + buffer.len() as f64);
        let read = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let unreadable = |_| io::Error::other("it is a folder, or has changed since it was chosen; choose it again");
        let bytes = Uint8Array::new(read.map_err(unreadable)?.as_ref());
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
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

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use std::io::Cursor;

    use claimbench_core::scoring::draw::Random;

    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn a_blob_reads_and_seeks_like_a_file() {
        let mut random = Random::new(1, 0);
        let bytes: Vec<u8> = (0..5000).map(|_| random.below(256) as u8).collect();
        let (mut ours, mut reference) = (BlobReader { blob: blob(&[&bytes]), position: 0 }, Cursor::new(bytes));
        for _ in 0..100 {
            let offset = random.below(12_000) as i64 - 6000;
            let to = [SeekFrom::Start(offset.unsigned_abs()), SeekFrom::Current(offset), SeekFrom::End(offset)]
                [random.below(3)];
            assert_eq!(ours.seek(to).ok(), reference.seek(to).ok());
            let (mut read, mut expected) = ([0; 300], [0; 300]);
            assert_eq!((ours.read(&mut read).ok(), read), (reference.read(&mut expected).ok(), expected));
        }
    }
}
