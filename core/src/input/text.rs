//! Undoes gzip and character encodings, and tells what kind of text a file holds.

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Input;
use super::limits::{MOST_RECORD_BYTES, too_large};
use crate::{Error, Result};

/// How much of a file decides its encoding and layout.
const HEAD_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Empty,
    Json,
    Markup,
    Table,
}

/// A file as UTF-8 without a byte order mark. Stray bytes may remain: see [`lenient_utf8`].
pub struct Text {
    pub head: Vec<u8>,
    /// The name of the encoding, when it was neither Unicode nor declared.
    pub guessed_encoding: Option<&'static str>,
    rest: Box<dyn Read>,
}

impl Text {
    pub fn open(input: &Input) -> Result<Self> {
        input.named(|| {
            let (text, is_gzip) = Self::unzipped(input)?;
            let size = match text.head.len() as u64 {
                _ if is_gzip => text.gzip_size(input)?,
                HEAD_BYTES => input.size()?,
                whole => whole,
            };
            let decoded = refuse_known_binary(&text.head).and_then(|()| text.decoded());
            match decoded {
                // A folder of results may hold a model's weights.
                Err(_) if size > input.most_bytes => Err(too_large().other_content()),
                Err(error) => Err(error),
                Ok(text) => input.use_bytes(size).map(|()| text),
            }
        })
    }

    fn unzipped(input: &Input) -> Result<(Self, bool)> {
        let (mut text, mut is_gzip) = (Self::peek(input.stream()?)?, false);
        // A server may gzip a file that is already gzipped.
        for _ in 0..2 {
            if text.head.starts_with(&[0x1f, 0x8b]) {
                (text, is_gzip) = (Self::peek(Box::new(MultiGzDecoder::new(text.into_reader())))?, true);
            }
        }
        Ok((text, is_gzip))
    }

    /// Only unpacking tells. That is far quicker than parsing and holds nothing, so it is done first, and once.
    fn gzip_size(&self, input: &Input) -> Result<u64> {
        let mut size = input.account.gzip_bytes.get().unwrap_or(self.head.len() as u64);
        if size == HEAD_BYTES && input.most_bytes < u64::MAX {
            let mut whole = Self::unzipped(input)?.0.into_reader().take(input.most_bytes + 1);
            // A reader meets any fault where it lies.
            let _ = io::copy(&mut whole, &mut io::sink());
            size = input.most_bytes + 1 - whole.limit();
        }
        input.account.gzip_bytes.set(Some(size));
        Ok(size)
    }

    fn peek(mut rest: Box<dyn Read>) -> Result<Self> {
        let mut head = Vec::new();
        match rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
            Err(error) if head.is_empty() => return Err(error.into()),
            // A reader meets the fault where it lies, as in a longer file, having read all that comes before it.
            Err(error) => rest = Box::new(Failing(error.into())),
            Ok(_) => {}
        }
        Ok(Self { head, guessed_encoding: None, rest })
    }

    fn decoded(mut self) -> Result<Self> {
        let unicode = Encoding::for_bom(&self.head).map(|(encoding, _)| encoding).or_else(|| bare_utf16(&self.head));
        let legacy = if unicode.is_none() { legacy_encoding(&self.head) } else { None };
        if let Some(encoding) = unicode.or(legacy).filter(|&encoding| encoding != UTF_8) {
            let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(self.into_reader());
            self = Self::peek(Box::new(decoder))?;
        }
        while self.head.starts_with("\u{feff}".as_bytes()) {
            self.head.drain(..3);
        }
        let start = &self.head[..self.head.len().min(1024)];
        if start.iter().filter(|&&byte| byte < 9).count() * 50 > start.len().max(100) {
            let error = Error::new("it is not text in UTF-8, UTF-16 or a Windows encoding");
            return Err(error.remedy("Save it as CSV or JSON in UTF-8.").other_content());
        }
        self.guessed_encoding = legacy.map(Encoding::name);
        Ok(self)
    }

    pub fn into_reader(self) -> BufReader<impl Read> {
        BufReader::with_capacity(1 << 16, Cursor::new(self.head).chain(self.rest))
    }

    pub fn into_string(self) -> Result<String> {
        let mut bytes = Vec::new();
        if self.into_reader().take(MOST_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes)? > MOST_RECORD_BYTES {
            return Err(Error::new("it holds more than 100 MB of text, which is the limit").remedy("Split it."));
        }
        Ok(lenient_utf8(&bytes).into_owned())
    }

    pub fn kind(&self) -> Kind {
        let mut lines = self.head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"//") && !line.starts_with(b"```"));
        match first {
            None => Kind::Empty,
            Some([b'{', ..]) => Kind::Json,
            // A title such as `[Draft] results` is not an array.
            Some([b'[', rest @ ..]) if !rest.first().is_some_and(u8::is_ascii_alphabetic) => Kind::Json,
            Some([b'<', ..]) => Kind::Markup,
            // A log line may come before JSON lines.
            Some(_) if lines.take(3).any(|line| line.starts_with(b"{\"") && line.ends_with(b"}")) => Kind::Json,
            Some(_) => Kind::Table,
        }
    }
}

struct Failing(Error);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.clone()))
    }
}

/// Workbooks are tables too.
pub fn kind_of(input: &Input) -> Result<Kind> {
    if input.named(|| input.is_zip())? { Ok(Kind::Table) } else { Ok(Text::open(input)?.kind()) }
}

/// Reads any byte that is not UTF-8 as Windows-1252, which is how a line pasted in from elsewhere arrives.
pub fn lenient_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(windows_1252));
    }
    Cow::Owned(text)
}

/// encoding_rs would bring the tables of every encoding into the site's page.
fn windows_1252(byte: u8) -> char {
    const FROM_128: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    byte.checked_sub(128).and_then(|at| FROM_128.chars().nth(at.into())).unwrap_or(byte.into())
}

fn bare_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let start = &head[..head.len().min(256)];
    let mostly_zero =
        |offset| start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count() * 5 > start.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}

fn legacy_encoding(head: &[u8]) -> Option<&'static Encoding> {
    // The head may end inside a character, which says nothing about the encoding.
    std::str::from_utf8(head).err()?.error_len()?;
    let (valid, invalid) = head.utf8_chunks().fold((0, 0), |(valid, invalid), chunk| {
        (valid + chunk.valid().chars().filter(|c| !c.is_ascii()).count(), invalid + chunk.invalid().len())
    });
    (invalid > valid).then(|| {
        let mut detector = chardetng::EncodingDetector::new();
        detector.feed(head, false);
        detector.guess(None, false)
    })
}

fn refuse_known_binary(head: &[u8]) -> Result<()> {
    const FORMATS: [(&[u8], &str); 10] = [
        (b"PAR1", "a Parquet file"),
        (b"ARROW1", "an Arrow file"),
        (b"\xd0\xcf\x11\xe0", "an old (.xls) or password-protected workbook"),
        (b"%PDF", "a PDF"),
        (b"\x80\x04\x95", "a Python pickle"),
        (b"\x80\x05\x95", "a Python pickle"),
        (b"SQLite format", "an SQLite database"),
        (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
        (b"\xfd7zXZ", "compressed with xz"),
        (b"BZh9", "compressed with bzip2"),
    ];
    let tar = head.get(257..262).is_some_and(|magic| magic == b"ustar").then_some("a tar archive");
    match FORMATS.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, name)| name).or(tar) {
        Some(name) => Err(Error::new(format!("it is {name}, which claimbench does not read"))
            .remedy("Save it as CSV, xlsx, JSON or JSONL; gzip and zip are fine.")
            .other_content()),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_byte_reads_as_in_windows_1252() {
        for byte in 0..=u8::MAX {
            assert_eq!(lenient_utf8(&[byte]), encoding_rs::WINDOWS_1252.decode_without_bom_handling(&[byte]).0);
        }
    }
}
