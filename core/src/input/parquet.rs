//! A Parquet file as a JSON array of its rows.

use std::cell::Cell;
use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use chrono::DateTime;
use parquet::basic::{Compression, LogicalType, TimeUnit};
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as Decoded};
use parquet::file::metadata::{FileMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::RowGroupReader;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use serde_json::{Map, Value};

use super::archive::ZstdFrames;
use super::limits::{MOST_HELD_BYTES, too_large_parquet};
use super::records::{INDEX_COLUMN, KEY_COLUMN};
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"PAR1";
/// What pandas calls an index without a name.
const UNNAMED_INDEX: &str = "__index_level_0__";

thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });

/// The array is on one line, so that a message names a row by its number.
pub fn as_json(file: &[u8]) -> Result<Vec<u8>> {
    IS_READING.set(true);
    let read = std::panic::catch_unwind(|| rows(Bytes::copy_from_slice(file)));
    IS_READING.set(false);
    read.unwrap_or_else(|_| Err(unreadable("it is damaged")))
}

/// The library panics on some damaged files. While this holds, a panic becomes an error and need not be shown.
pub fn is_reading() -> bool {
    IS_READING.get()
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("it cannot be read as Parquet ({cause})"))
        .remedy("Write it again, compressed with snappy, zstd or gzip, or save it as CSV.")
}

fn rows(file: Bytes) -> Result<Vec<u8>> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(unreadable)?;
    let (columns, index) = (metadata.file_metadata().schema().get_fields(), range_index(metadata.file_metadata()));
    let (file, mut json, mut position) = (Arc::new(file), b"[".to_vec(), 0_i64);
    for metadata in metadata.row_groups() {
        if metadata.columns().iter().any(|column| column.uncompressed_size() > MOST_HELD_BYTES as i64) {
            return Err(too_large_parquet());
        }
        let group = RowGroup { file: file.clone(), metadata };
        for row in group.get_row_iter(None).map_err(unreadable)? {
            let mut record = Map::new();
            if let Some((name, start, step)) = &index {
                record.insert(name.clone(), start.saturating_add(step.saturating_mul(position)).into());
            }
            for ((name, field), column) in row.map_err(unreadable)?.into_columns().into_iter().zip(columns) {
                let name = match field {
                    _ if name != UNNAMED_INDEX => name,
                    Field::Str(_) => KEY_COLUMN.to_owned(),
                    _ => INDEX_COLUMN.to_owned(),
                };
                record.insert(name, nanoseconds(column, &field).unwrap_or_else(|| value(&field)));
            }
            json.extend((position > 0).then_some(b','));
            serde_json::to_writer(&mut json, &record).map_err(Error::new)?;
            position += 1;
            if json.len() as u64 > MOST_HELD_BYTES {
                return Err(too_large_parquet());
            }
        }
    }
    json.push(b']');
    Ok(json)
}

/// pandas stores an index of evenly spaced numbers as no column, only as its name, start and step.
fn range_index(file: &FileMetaData) -> Option<(String, i64, i64)> {
    let stated = file.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?.value.as_ref()?;
    let index = &serde_json::from_str::<Value>(stated).ok()?["index_columns"][0];
    match (index["name"].as_str(), index["start"].as_i64()?, index["step"].as_i64()?) {
        (None, 0, 1) => None,
        // Other tools keep pandas' description when they add or remove rows.
        (_, start, step) if !spans(start, index["stop"].as_i64()?, step, file.num_rows()) => None,
        (name, start, step) => Some((name.unwrap_or(INDEX_COLUMN).to_owned(), start, step)),
    }
}

fn spans(start: i64, stop: i64, step: i64, rows: i64) -> bool {
    step != 0 && stop.abs_diff(start).div_ceil(step.unsigned_abs()) == rows.unsigned_abs()
}

/// The library gives these times as plain numbers.
fn nanoseconds(column: &Type, field: &Field) -> Option<Value> {
    match (column.get_basic_info().logical_type_ref()?, field) {
        (LogicalType::Timestamp(time), &Field::Long(count)) if time.unit == TimeUnit::NANOS => {
            Some(value(&Field::TimestampMicros(count.div_euclid(1000))))
        }
        _ => None,
    }
}

/// As the same table has it in CSV.
fn value(field: &Field) -> Value {
    let number = |number: f64| if number.is_infinite() { number.to_string().into() } else { Value::from(number) };
    let time = |time: Option<DateTime<chrono::Utc>>| time.map(|time| time.naive_utc().to_string()).into();
    match field {
        // Widened as it is, 0.3 would be 0.30000001192092896.
        Field::Float(single) => number(single.to_string().parse().unwrap_or(f64::NAN)),
        Field::Double(double) => number(*double),
        Field::Decimal(decimal) if decimal.scale() == 0 => field.to_string().trim_end_matches('.').into(),
        Field::Bytes(bytes) => bytes.as_utf8().ok().into(),
        Field::TimestampMillis(count) => time(DateTime::from_timestamp_millis(*count)),
        Field::TimestampMicros(count) => time(DateTime::from_timestamp_micros(*count)),
        Field::Group(row) => row.get_column_iter().map(|(name, own)| (name.clone(), value(own))).collect(),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        other => other.to_json_value(),
    }
}

/// The library's zstd is written in C, which the site's build cannot compile. So it is told that such pages are not
/// compressed, and they are unpacked here.
struct RowGroup<'a> {
    file: Arc<Bytes>,
    metadata: &'a RowGroupMetaData,
}

impl RowGroupReader for RowGroup<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.metadata
    }

    fn num_columns(&self) -> usize {
        self.metadata.num_columns()
    }

    fn get_column_page_reader(&self, at: usize) -> Decoded<Box<dyn PageReader>> {
        let (column, rows) = (self.metadata.column(at), self.metadata.num_rows().try_into()?);
        if !matches!(column.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(SerializedPageReader::new(self.file.clone(), column, rows, None)?));
        }
        let column = column.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(ZstdPages(SerializedPageReader::new(self.file.clone(), &column, rows, None)?)))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Decoded<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

struct ZstdPages(SerializedPageReader<Bytes>);

impl Iterator for ZstdPages {
    type Item = Decoded<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Decoded<Option<Page>> {
        let mut page = self.0.get_next_page()?;
        // A page of version 2 starts with its levels, which are never compressed.
        let (bytes, plain) = match &mut page {
            None | Some(Page::DataPageV2 { is_compressed: false, .. }) => return Ok(page),
            Some(Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. }) => (buf, 0),
            Some(Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. }) => {
                (buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)
            }
        };
        let (levels, packed) = bytes.split_at_checked(plain).ok_or(ParquetError::EOF("a page is cut off".into()))?;
        let mut unpacked = levels.to_vec();
        if ZstdFrames::new(packed).take(MOST_HELD_BYTES).read_to_end(&mut unpacked)? as u64 == MOST_HELD_BYTES {
            return Err(ParquetError::General("a page is larger than its column".into()));
        }
        *bytes = unpacked.into();
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Decoded<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Decoded<()> {
        self.0.skip_next_page()
    }
}
