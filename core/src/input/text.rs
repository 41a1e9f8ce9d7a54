//! Undoes gzip, Parquet and character encodings, and tells what kind of text a file holds.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::limits::{MOST_HELD_BYTES, MOST_RECORD_BYTES, too_large, too_large_parquet};
use super::{Input, Place, SharedBytes, parquet};
use crate::base::modules;
use crate::{Error, Result};

/// How much of a file decides its encoding and layout.
const HEAD_BYTES: u64 = 1 << 20;
/// How much of the words that are not ASCII. The detector is slow, and learns nothing from the others.
const SAMPLE_BYTES: usize = 4096;
const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Empty,
    Json,
    Markup,
    Table,
}

/// A file as UTF-8 without a byte order mark. A file that starts as UTF-8 is not checked here: whoever reads a record
/// refuses it if it holds a stray byte, and so can name its line.
pub struct Text {
    pub head: Vec<u8>,
    /// Tells the user that the encoding is a guess.
    pub encoding_note: Option<String>,
    rest: Box<dyn Read>,
}

impl Text {
    pub fn open(input: &Input) -> Result<Self> {
        input.named(|| {
            let (text, is_gzip) = Self::unzipped(input)?;
            // The sign is followed by a page's header, which no text starts with.
            if text.head.strip_prefix(parquet::MAGIC).is_some_and(|rest| rest.first() < Some(&0x1a)) {
                return text.of_parquet(input);
            }
            let size = match text.head.len() as u64 {
                _ if is_gzip => text.gzip_size(input)?,
                HEAD_BYTES => input.size()?,
                whole => whole,
            };
            let decoded = refuse_known_binary(&text.head).and_then(|()| text.decoded(input.name()));
            match decoded {
                // A folder of results may hold a model's weights.
                Err(_) if size > input.most_bytes => Err(too_large().other_content()),
                Err(error) => Err(error),
                Ok(text) => input.use_bytes(size).map(|()| text),
            }
        })
    }

    /// A file is opened several times, and decoded once.
    fn of_parquet(self, input: &Input) -> Result<Self> {
        let rows = match input.account.parquet_rows.get() {
            Some(rows) => rows,
            None => {
                let file = self.held()?.ok_or_else(too_large_parquet)?;
                let rows = if modules::ON_DEMAND { modules::call("parquet", &file) } else { parquet::as_json(&file) }?;
                input.use_bytes(rows.len() as u64)?;
                input.account.parquet_rows.get_or_init(|| SharedBytes(Rc::new(rows)))
            }
        };
        Self::peek(Box::new(Cursor::new(rows.clone())))
    }

    /// Nothing if it is too large for that.
    fn held(self) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let size = self.into_reader().take(MOST_HELD_BYTES + 1).read_to_end(&mut bytes)?;
        Ok((size as u64 <= MOST_HELD_BYTES).then_some(bytes))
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
        Ok(Self { head, encoding_note: None, rest })
    }

    fn decoded(mut self, name: &str) -> Result<Self> {
        let mut guess = String::new();
        let mut text = if self.head.starts_with(UTF_8_MARK) || starts_as_utf8(&self.head) {
            let mark = if self.head.starts_with(UTF_8_MARK) { UTF_8_MARK.len() } else { 0 };
            self.head.drain(..mark);
            self
        } else {
            let mut recoded: Box<dyn BufRead> = if modules::ON_DEMAND {
                let too_large = || Error::new("it is not in UTF-8, and over 250 MB").remedy("Save it as UTF-8.");
                Box::new(Cursor::new(modules::call("encodings", &self.held()?.ok_or_else(too_large)?)?))
            } else {
                Box::new(BufReader::new(self.recoded()))
            };
            recoded.read_line(&mut guess)?;
            Self::peek(recoded)?
        };
        let start = &text.head[..text.head.len().min(1024)];
        if start.iter().filter(|&&byte| byte < 9).count() * 50 > start.len().max(100) {
            let error = Error::new("it is not text in UTF-8, a Windows encoding, or UTF-16 with a byte order mark");
            return Err(error.remedy("Save it as CSV or JSON in UTF-8.").other_content());
        }
        text.encoding_note = Some(guess.trim()).filter(|guess| !guess.is_empty()).map(|encoding| {
            format!("{name}: it is not Unicode and was read as {encoding}. If letters look wrong, save it as UTF-8.")
        });
        Ok(text)
    }

    /// A line with the name of the encoding, if that is a guess, and then the text as UTF-8.
    fn recoded(self) -> impl Read {
        let encoding = encoding_of(&self.head, None);
        let guess = if encoding.output_encoding() == UTF_8 { "" } else { encoding.name() };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding)).strip_bom(true);
        Cursor::new(format!("{guess}\n")).chain(decoder.build(self.into_reader()))
    }

    pub fn into_reader(self) -> BufReader<impl Read> {
        BufReader::with_capacity(1 << 16, Cursor::new(self.head).chain(self.rest))
    }

    pub fn into_string(self) -> Result<String> {
        String::from_utf8(self.into_bytes()?).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            stray_byte(Place::Line(1 + memchr::memchr_iter(b'\n', before).count() as u64))
        })
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.into_reader().take(MOST_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes)? > MOST_RECORD_BYTES {
            return Err(Error::new("it holds more than 100 MB of text, which is the limit").remedy("Split it."));
        }
        Ok(bytes)
    }

    pub fn kind(&self) -> Kind {
        let mut lines = self.head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"//") && !line.starts_with(b"```"));
        match first {
            None => Kind::Empty,
            // Some tools write their own byte order mark after one that was there.
            Some([b'{', ..] | [0xef, 0xbb, 0xbf, b'{' | b'[', ..]) => Kind::Json,
            // A title such as `[Draft] results` is not an array.
            Some([b'[', rest @ ..]) if !rest.first().is_some_and(u8::is_ascii_alphabetic) => Kind::Json,
            Some([b'<', ..]) => Kind::Markup,
            // A log line may come before JSON lines.
            Some(_) if lines.take(3).any(|line| line.starts_with(b"{\"") && line.ends_with(b"}")) => Kind::Json,
            Some(_) => Kind::Table,
        }
    }
}

/// For the site's module.
pub fn recode(file: &[u8]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    Text::peek(Box::new(Cursor::new(file.to_vec())))?.recoded().read_to_end(&mut text)?;
    Ok(text)
}

struct Failing(Error);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.clone()))
    }
}

/// Workbooks are tables too.
pub fn kind_of(input: &Input) -> Result<Kind> {
    Ok(kind_and_encoding_note(input)?.0)
}

/// The reader of tables gives their note itself.
pub fn kind_and_encoding_note(input: &Input) -> Result<(Kind, Option<String>)> {
    if input.named(|| input.is_zip())? {
        return Ok((Kind::Table, None));
    }
    let text = Text::open(input)?;
    let kind = text.kind();
    Ok((kind, text.encoding_note.filter(|_| kind != Kind::Table)))
}

/// The encoding of the text that starts with `head`. A byte order mark outranks what a server or a page has `declared`,
/// and so does valid UTF-8, since a page that was converted often keeps its old declaration.
pub fn encoding_of(head: &[u8], declared: Option<&'static Encoding>) -> &'static Encoding {
    let mut detector = chardetng::EncodingDetector::new();
    let is_ascii = !detector.feed(&sample(head), false);
    let guess = detector.guess(None, true);
    let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
    marked.or(declared.filter(|_| is_ascii || guess != UTF_8)).unwrap_or(guess)
}

fn sample(head: &[u8]) -> Vec<u8> {
    let words = head.split_inclusive(u8::is_ascii_whitespace).filter(|word| !word.is_ascii());
    words.flatten().copied().take(SAMPLE_BYTES).collect()
}

/// The head, or its sample, may end within a letter.
fn starts_as_utf8(head: &[u8]) -> bool {
    let is_utf8 = |bytes: &[u8]| std::str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none());
    is_utf8(head) || is_utf8(&sample(head))
}

pub(super) const STRAY_BYTE: &str = "it holds a byte that is not UTF-8, although the file starts as UTF-8";

pub(super) fn stray_byte(place: Place) -> Error {
    Error::new(STRAY_BYTE).at(place).remedy("Save the whole file as UTF-8.")
}

fn refuse_known_binary(head: &[u8]) -> Result<()> {
    const FORMATS: [(&[u8], &str); 9] = [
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
            .remedy("Save it as CSV, xlsx, Parquet, JSON or JSONL; gzip and zip are fine.")
            .other_content()),
        None => Ok(()),
    }
}
