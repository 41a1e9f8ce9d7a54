//! Zip members as inputs of their own, read in place.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use zip::{CompressionMethod, ZipArchive};

use super::{Input, Opener, ReadSeek, too_large, without_clutter};
use crate::{Error, Result};

/// A zip of a folder of Inspect logs is two deep.
const MOST_NESTED_ZIPS: usize = 3;

/// Replaces each zip by its members, named `the.zip/member`. Workbooks and Inspect logs stay whole.
///
/// Only members named like archives are looked into, so that a release's thousands of media stay untouched.
pub fn unpack(inputs: &[Input]) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for input in without_clutter(inputs) {
        if inputs.len() == 1 || !input.has_extension(&["jpg", "jpeg", "png", "webp", "mp4"]) {
            unpack_into(input, 0, &mut files)?;
        } else {
            files.push(input.clone());
        }
    }
    Ok(files)
}

fn unpack_into(input: &Input, depth: usize, files: &mut Vec<Input>) -> Result<()> {
    let members = input.named(|| if input.is_zip()? { members(input).map(Some) } else { Ok(None) })?;
    let Some(members) = members.filter(|members| container(input, members) == Container::Archive) else {
        files.push(input.clone());
        return Ok(());
    };
    if depth == MOST_NESTED_ZIPS {
        let error = Error::new(format!("zips are nested more than {MOST_NESTED_ZIPS} deep, which is the limit"));
        return Err(error.in_file(input.name()).remedy("Unpack the outer ones."));
    }
    for member in
        members.into_iter().filter(|member| !member.is_clutter() && !super::is_hidden(path_within(input, member)))
    {
        if member.has_extension(&["zip", "eval"]) {
            unpack_into(&member, depth + 1, files)?;
        } else {
            files.push(member);
        }
    }
    Ok(())
}

/// What a zip is used for.
#[derive(PartialEq)]
pub(super) enum Container {
    Archive,
    Workbook,
    InspectLog,
}

pub(super) fn container(zip: &Input, members: &[Input]) -> Container {
    let has = |names: [&str; 2]| members.iter().any(|member| names.contains(&path_within(zip, member)));
    if has(["xl/workbook.xml", "mimetype"]) {
        Container::Workbook
    } else if has(["header.json", "_journal/start.json"]) {
        Container::InspectLog
    } else {
        Container::Archive
    }
}

pub(super) fn path_within<'a>(zip: &Input, member: &'a Input) -> &'a str {
    &member.name[zip.name.len() + 1..]
}

type Archive = ZipArchive<BufReader<Box<dyn ReadSeek>>>;

pub(super) fn members(input: &Input) -> Result<Vec<Input>> {
    let open = input.seekable()?;
    let archive: Archive = ZipArchive::new(BufReader::new(open()?)).map_err(damaged)?;
    let names: Vec<String> =
        archive.file_names().map(|name| Ok(name.map_err(damaged)?.replace('\\', "/"))).collect::<Result<_>>()?;
    let archive = Rc::new(RefCell::new(archive));
    let most_bytes = input.most_bytes;
    let files = names.into_iter().enumerate().filter(|(_, name)| !name.ends_with('/')).map(|(index, name)| {
        let (archive, open) = (archive.clone(), open.clone());
        let read = move || open_member(&mut archive.borrow_mut(), index, open()?, most_bytes).map_err(io::Error::other);
        Input { name: format!("{}/{name}", input.name), opener: Opener::Stream(Rc::new(read)), most_bytes }
    });
    let mut files: Vec<Input> = files.collect();
    // A zip then gives the same order as the folder that it was made from.
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// The zip crate's own readers borrow the archive; this one owns a second handle, so it can outlive the call.
fn open_member(
    archive: &mut Archive,
    index: usize,
    mut source: Box<dyn ReadSeek>,
    most_bytes: u64,
) -> Result<Box<dyn Read>> {
    let member = archive.by_index_raw(index).map_err(damaged)?;
    if member.encrypted() {
        return Err(Error::new("it is protected by a password").remedy("Unpack the zip first."));
    }
    if member.size() > most_bytes {
        return Err(too_large());
    }
    source.seek(SeekFrom::Start(member.data_start().ok_or_else(|| damaged("a member has no data"))?))?;
    let packed = BufReader::with_capacity(1 << 16, source.take(member.compressed_size()));
    let unpacked: Box<dyn Read> = match member.compression() {
        CompressionMethod::STORE => Box::new(packed),
        CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
        CompressionMethod::ZSTD => Box::new(ZstdFrames { between: Some(packed), frame: None }),
        other => {
            let error = Error::new(format!("its compression ({other}) is neither deflate nor zstd"));
            return Err(error.remedy("Unpack the zip first."));
        }
    };
    Ok(Box::new(Checked { inner: CrcReader::new(unpacked), expected: member.crc32() }))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the zip is damaged or incomplete ({cause})")).remedy("Download or pack it again.")
}

struct Checked<R> {
    inner: CrcReader<R>,
    expected: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        if read == 0 && !buffer.is_empty() && self.inner.crc().sum() != self.expected {
            return Err(io::Error::other(damaged("a checksum does not match")));
        }
        Ok(read)
    }
}

/// Inspect writes a large member as several zstd frames, and the decoder stops after one.
struct ZstdFrames<R: Read> {
    between: Option<R>,
    frame: Option<StreamingDecoder<R, FrameDecoder>>,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                let read = frame.read(buffer)?;
                if read > 0 || buffer.is_empty() {
                    return Ok(read);
                }
                self.between = self.frame.take().map(StreamingDecoder::into_inner);
            }
            let Some(mut source) = self.between.take() else { return Ok(0) };
            if source.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.frame = Some(StreamingDecoder::new(source).map_err(|error| io::Error::other(damaged(error)))?);
        }
    }
}
