//! Zip members as inputs of their own, read in place.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use zip::{CompressionMethod, ZipArchive};

use super::limits::{Account, MOST_HELD_BYTES, too_large_to_hold};
use super::{Input, OpenSeekable, Opener, ReadSeek, without_clutter};
use crate::{Error, Result};

/// A zip of a folder of Inspect logs is two deep.
const MOST_NESTED_ZIPS: usize = 3;
/// About what a member takes in memory, besides its name.
const MEMBER_BYTES: u64 = 400;

/// Replaces each zip by its members, named `the.zip/member`. Workbooks and Inspect logs stay whole.
///
/// Only members named like archives are looked into, so that a release's thousands of media stay untouched.
pub fn unpack(inputs: &[Input]) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for input in without_clutter(inputs) {
        if inputs.len() == 1 || !input.has_extension(&["jpg", "jpeg", "png", "webp", "mp4"]) {
            Unpacking { files: &mut files, account: Account::default(), held: 0 }.add(input, 0)?;
        } else {
            files.push(input.clone());
        }
    }
    Ok(files)
}

/// One zip that was given, with all the zips inside it.
struct Unpacking<'a> {
    files: &'a mut Vec<Input>,
    account: Account,
    held: u64,
}

impl Unpacking<'_> {
    fn add(&mut self, input: &Input, depth: usize) -> Result<()> {
        let listed = input.named(|| if input.is_zip()? { list(input, self.held).map(Some) } else { Ok(None) })?;
        let Some((members, held)) = listed.filter(|(members, _)| container(input, members) == Container::Archive)
        else {
            self.files.push(input.clone());
            return Ok(());
        };
        if depth == MOST_NESTED_ZIPS {
            let error = Error::new(format!("zips are nested more than {MOST_NESTED_ZIPS} deep, which is the limit"));
            return Err(error.in_file(input.name()).remedy("Unpack the outer ones."));
        }
        self.held = held;
        for member in
            members.into_iter().filter(|member| !member.is_clutter() && !super::is_hidden(path_within(input, member)))
        {
            let member = Input { account: Rc::new(self.account.sibling()), ..member };
            if member.has_extension(&["zip", "eval"]) {
                self.add(&member, depth + 1)?;
            } else {
                self.files.push(member);
            }
        }
        Ok(())
    }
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
    Ok(list(input, 0)?.0)
}

/// What the members unpack to.
pub(super) fn total_size(members: &[Input]) -> Result<u64> {
    members.iter().try_fold(0, |sum: u64, member| Ok(sum.saturating_add(member.size()?)))
}

/// Also returns `held` with the bytes that these members keep in memory.
fn list(input: &Input, held: u64) -> Result<(Vec<Input>, u64)> {
    let (open, bytes) = input.seekable()?;
    let archive = Rc::new(RefCell::new(Archive::new(BufReader::new(open()?)).map_err(damaged)?));
    let (mut files, mut held) = (Vec::new(), held + bytes);
    for (index, name) in archive.borrow().file_names().enumerate() {
        let name = format!("{}/{}", input.name, name.map_err(damaged)?.replace('\\', "/"));
        held += MEMBER_BYTES + name.len() as u64;
        if held > MOST_HELD_BYTES {
            return Err(too_large_to_hold());
        }
        if !name.ends_with('/') {
            let opener = Opener::Member(Rc::new(Member { archive: archive.clone(), open_zip: open.clone(), index }));
            files.push(Input { name, opener, most_bytes: input.most_bytes, account: Rc::default() });
        }
    }
    // A zip then gives the same order as the folder that it was made from.
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((files, held))
}

/// The zip crate's own readers borrow the archive. These open the zip again, so they can outlive a call.
pub(super) struct Member {
    archive: Rc<RefCell<Archive>>,
    open_zip: OpenSeekable,
    index: usize,
}

/// What the zip says of a member.
struct Entry {
    start: u64,
    packed_size: u64,
    size: u64,
    compression: CompressionMethod,
    checksum: u32,
}

impl Member {
    fn entry(&self) -> Result<Entry> {
        let mut archive = self.archive.borrow_mut();
        let member = archive.by_index_raw(self.index).map_err(damaged)?;
        if member.encrypted() {
            return Err(Error::new("it is protected by a password").remedy("Unpack the zip first."));
        }
        Ok(Entry {
            start: member.data_start().ok_or_else(|| damaged("a member has no data"))?,
            packed_size: member.compressed_size(),
            size: member.size(),
            compression: member.compression(),
            checksum: member.crc32(),
        })
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.entry()?.size)
    }

    pub fn open(&self) -> Result<Box<dyn Read>> {
        let Entry { start, packed_size, size, compression, checksum } = self.entry()?;
        let packed = BufReader::with_capacity(1 << 16, Part::new((self.open_zip)()?, start, packed_size)?);
        let unpacked: Box<dyn Read> = match compression {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
            CompressionMethod::ZSTD => Box::new(ZstdFrames::new(packed)),
            other => {
                let error = Error::new(format!("its compression ({other}) is neither deflate nor zstd"));
                return Err(error.remedy("Unpack the zip first."));
            }
        };
        Ok(Box::new(Checked { inner: CrcReader::new(unpacked), checksum, left: size }))
    }

    /// Nothing if it is compressed.
    pub fn in_place(&self) -> Result<Option<OpenSeekable>> {
        let (Entry { start, packed_size, compression, .. }, open_zip) = (self.entry()?, self.open_zip.clone());
        let open: OpenSeekable = Rc::new(move || Ok(Box::new(Part::new(open_zip()?, start, packed_size)?)));
        Ok(Some(open).filter(|_| compression == CompressionMethod::STORE))
    }
}

/// A stretch of a file, as a file of its own.
struct Part {
    whole: Box<dyn ReadSeek>,
    start: u64,
    length: u64,
    position: u64,
}

impl Part {
    fn new(mut whole: Box<dyn ReadSeek>, start: u64, length: u64) -> io::Result<Self> {
        whole.seek(SeekFrom::Start(start))?;
        Ok(Self { whole, start, length, position: 0 })
    }
}

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.whole.by_ref().take(self.length.saturating_sub(self.position)).read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Part {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.whole.seek(SeekFrom::Start(self.start.saturating_add(position)))?;
        self.position = position;
        Ok(position)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the zip is damaged or incomplete ({cause})")).remedy("Download or pack it again.")
}

struct Checked<R> {
    inner: CrcReader<R>,
    checksum: u32,
    /// The limits are checked against the stated size, so that must be true.
    left: u64,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        let overrun = || io::Error::other(damaged("a member is larger than it says"));
        self.left = self.left.checked_sub(read as u64).ok_or_else(overrun)?;
        if read == 0 && !buffer.is_empty() && self.inner.crc().sum() != self.checksum {
            return Err(io::Error::other(damaged("a checksum does not match")));
        }
        Ok(read)
    }
}

/// Inspect writes a large member as several zstd frames, and the decoder stops after one.
pub(super) struct ZstdFrames<R: Read> {
    between: Option<R>,
    frame: Option<StreamingDecoder<R, FrameDecoder>>,
}

impl<R: Read> ZstdFrames<R> {
    pub fn new(packed: R) -> Self {
        Self { between: Some(packed), frame: None }
    }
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
