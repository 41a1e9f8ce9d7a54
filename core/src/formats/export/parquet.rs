//! Writes JSON objects as the rows of a Parquet file, with their lists and objects as Parquet's own.

use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value;

/// Small enough for a viewer to read one at a time.
const ROWS_IN_GROUP: usize = 1000;

/// The narrowest type that holds every value seen.
#[derive(Default, PartialEq)]
enum Shape {
    #[default]
    Null,
    Flag,
    Integer,
    Float,
    Text,
    List(Box<Shape>),
    Object(Vec<(String, Shape)>),
}

/// A leaf's values, with the levels that say where in a row each belongs.
#[derive(Default)]
struct Column<'a> {
    values: Vec<&'a Value>,
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

#[derive(Clone, Copy)]
struct Levels {
    definition: i16,
    repetition: i16,
    lists: i16,
}

/// Members that are named in `as_text` are written as JSON.
pub fn write(rows: &[Value], as_text: &[&str]) -> Result<Vec<u8>> {
    let mut shape = Shape::Null;
    rows.iter().for_each(|row| shape.widen(row, as_text));
    let schema = Type::group_type_builder("claim").with_fields(shape.fields()?).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    let leaves = shape.leaves();
    for rows in rows.chunks(ROWS_IN_GROUP) {
        let mut columns = Vec::from_iter(leaves.iter().map(|_| Column::default()));
        // The row itself is required, so it adds no level.
        rows.iter().for_each(|row| shape.split(row, Levels { definition: -1, repetition: 0, lists: 0 }, &mut columns));
        let mut group = file.next_row_group()?;
        for (leaf, column) in leaves.iter().zip(columns) {
            group.next_column()?.map_or(Ok(()), |writer| column.write(leaf, writer))?;
        }
        group.close()?;
    }
    file.into_inner()
}

impl Shape {
    fn widen(&mut self, value: &Value, as_text: &[&str]) {
        match (&mut *self, value) {
            (_, Value::Null) | (Self::Flag, Value::Bool(_)) | (Self::Float, Value::Number(_)) => {}
            (Self::Null, Value::Bool(_)) => *self = Self::Flag,
            (Self::Null | Self::Integer, Value::Number(number)) => {
                *self = if number.is_i64() { Self::Integer } else { Self::Float };
            }
            // A field may hold one value for one claim, and several for another.
            (Self::List(item), _) => items(value).iter().for_each(|own| item.widen(own, as_text)),
            (_, Value::Array(_)) => {
                *self = Self::List(Box::new(std::mem::take(self)));
                self.widen(value, as_text);
            }
            (Self::Null, Value::Object(members)) if !members.is_empty() => {
                *self = Self::Object(Vec::new());
                self.widen(value, as_text);
            }
            (Self::Null, Value::Object(_)) => {}
            (Self::Object(known), Value::Object(members)) => {
                for (key, member) in members {
                    let at = known.iter().position(|(own, _)| own == key).unwrap_or(known.len());
                    let first = if as_text.contains(&key.as_str()) { Self::Text } else { Self::Null };
                    known.extend((at == known.len()).then(|| (key.clone(), first)));
                    known[at].1.widen(member, as_text);
                }
            }
            _ => *self = Self::Text,
        }
    }

    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(item) => item.leaves(),
            Self::Object(members) => members.iter().flat_map(|(_, member)| member.leaves()).collect(),
            leaf => vec![leaf],
        }
    }

    fn fields(&self) -> Result<Vec<TypePtr>> {
        let Self::Object(members) = self else { return Ok(Vec::new()) };
        members.iter().map(|(name, member)| member.schema(name)).collect()
    }

    fn schema(&self, name: &str) -> Result<TypePtr> {
        let leaf = |kind| Type::primitive_type_builder(name, kind).with_repetition(Repetition::OPTIONAL);
        let group = Type::group_type_builder(name).with_repetition(Repetition::OPTIONAL);
        let schema = match self {
            Self::Flag => leaf(Physical::BOOLEAN).build(),
            Self::Integer => leaf(Physical::INT64).build(),
            Self::Float => leaf(Physical::DOUBLE).build(),
            Self::Null | Self::Text => leaf(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)).build(),
            Self::Object(_) => group.with_fields(self.fields()?).build(),
            Self::List(item) => {
                let list = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
                let list = list.with_fields(vec![item.schema("element")?]).build()?;
                group.with_logical_type(Some(LogicalType::List)).with_fields(vec![Arc::new(list)]).build()
            }
        };
        schema.map(Arc::new)
    }

    /// Adds a value to the columns of this shape's leaves.
    fn split<'a>(&self, value: &'a Value, levels: Levels, mut columns: &mut [Column<'a>]) {
        let mark = |columns: &mut [Column], definition| {
            for column in columns {
                column.definition.push(definition);
                column.repetition.push(levels.repetition);
            }
        };
        let definition = levels.definition + 1;
        match self {
            _ if value.is_null() || *self == Self::Null => mark(columns, levels.definition),
            Self::List(_) if items(value).is_empty() => mark(columns, definition),
            Self::List(item) => {
                for (at, own) in items(value).iter().enumerate() {
                    let repetition = if at == 0 { levels.repetition } else { levels.lists + 1 };
                    item.split(
                        own,
                        Levels { definition: definition + 1, repetition, lists: levels.lists + 1 },
                        columns,
                    );
                }
            }
            Self::Object(members) => {
                for (name, member) in members {
                    let (own, rest) = columns.split_at_mut(member.leaves().len());
                    member.split(&value[name], Levels { definition, ..levels }, own);
                    columns = rest;
                }
            }
            _ => {
                mark(columns, definition);
                columns[0].values.push(value);
            }
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

impl Column<'_> {
    fn write(self, leaf: &Shape, mut writer: SerializedColumnWriter) -> Result<()> {
        let (values, levels) = (self.values.into_iter(), [&self.definition, &self.repetition].map(|it| Some(&it[..])));
        let text =
            |value: &Value| value.as_str().map_or_else(|| value.to_string().into_bytes().into(), ByteArray::from);
        let [definition, repetition] = levels;
        match leaf {
            Shape::Flag => {
                let values = Vec::from_iter(values.filter_map(Value::as_bool));
                writer.typed::<BoolType>().write_batch(&values, definition, repetition)
            }
            Shape::Integer => {
                let values = Vec::from_iter(values.filter_map(Value::as_i64));
                writer.typed::<Int64Type>().write_batch(&values, definition, repetition)
            }
            Shape::Float => {
                let values = Vec::from_iter(values.filter_map(Value::as_f64));
                writer.typed::<DoubleType>().write_batch(&values, definition, repetition)
            }
            _ => writer.typed::<ByteArrayType>().write_batch(&Vec::from_iter(values.map(text)), definition, repetition),
        }?;
        writer.close()
    }
}
