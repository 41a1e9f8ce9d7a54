//! The cells of an xlsx workbook, as text.

use std::io::{self, Cursor};

use calamine::{DataRef, Dimensions, Reader, SheetType, Xlsx};
use serde::{Deserialize, Serialize};

use super::limits::{MOST_COLUMNS, MOST_HELD_BYTES, too_large_workbook};
use super::table::is_padding;
use super::{Input, archive};
use crate::base::json::json_bytes;
use crate::base::modules;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    /// The rows that are not blank, each with its number.
    pub rows: Vec<(u64, Vec<String>)>,
}

/// The sheets that hold anything.
pub fn sheets(input: &Input) -> Result<Vec<Sheet>> {
    let members = archive::members(input)?;
    let size = archive::total_size(&members)?;
    if size > MOST_HELD_BYTES {
        return Err(too_large_workbook());
    }
    input.use_bytes(size)?;
    // That holds each member to its stated size, which calamine would not.
    for member in members {
        io::copy(&mut member.stream()?, &mut io::sink())?;
    }
    let file = input.held(too_large_workbook)?;
    if modules::ON_DEMAND {
        return serde_json::from_slice(&modules::call("workbook", &file)?).map_err(Error::new);
    }
    read(&file)
}

/// For the site's module.
pub fn as_json(file: &[u8]) -> Result<Vec<u8>> {
    json_bytes(&read(file)?, false)
}

fn read(file: &[u8]) -> Result<Vec<Sheet>> {
    let mut room = Room(MOST_HELD_BYTES as usize);
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(unreadable)?;
    let worksheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    let mut sheets = Vec::new();
    for name in names {
        let mut rows: Vec<(u64, Vec<String>)> = Vec::new();
        let merged = workbook.merge_cells_by_sheet_name(&name).map_err(unreadable)?;
        // Cell by cell: a range would allocate the whole rectangle up to one stray cell.
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
            let text = text_of(cell.get_value());
            if text.is_empty() || column >= MOST_COLUMNS {
                continue;
            }
            if rows.last().is_none_or(|(number, _)| *number != row) {
                rows.push((row, Vec::new()));
            }
            if let Some((_, texts)) = rows.last_mut() {
                room.put(texts, column, text)?;
            }
        }
        merged.iter().try_for_each(|area| fill_down(&mut rows, area, &mut room))?;
        if !rows.is_empty() {
            sheets.push(Sheet { name: name.clone(), rows });
        }
    }
    Ok(sheets)
}

/// pandas merges the cells of an index that repeat, such as a claim's id over its three windows.
fn fill_down(rows: &mut [(u64, Vec<String>)], area: &Dimensions, room: &mut Room) -> Result<()> {
    let (top, bottom, column) = (u64::from(area.start.0) + 1, u64::from(area.end.0) + 1, area.start.1 as usize);
    let start = rows.partition_point(|&(row, _)| row < top);
    let first = rows.get(start).filter(|&&(row, _)| row == top);
    let Some(text) = first.and_then(|(_, cells)| cells.get(column)).cloned() else { return Ok(()) };
    let mut below = rows[start..].iter_mut().take_while(|(row, _)| *row <= bottom);
    below.try_for_each(|(_, cells)| room.put(cells, column, text.clone()))
}

/// The bytes that cells may still take. A small workbook can repeat one long text, or skip to the last column.
struct Room(usize);

impl Room {
    fn put(&mut self, row: &mut Vec<String>, column: usize, text: String) -> Result<()> {
        let new_cells = (column + 1).saturating_sub(row.len());
        // A `String` takes 24 bytes, or less in Wasm, where the limit is to be the same.
        self.0 = self.0.checked_sub(24 * new_cells.max(1) + text.len()).ok_or_else(too_large_workbook)?;
        row.resize(row.len() + new_cells, String::new());
        row[column] = text;
        Ok(())
    }
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::SharedString(text) => text.trim_matches(is_padding).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim_matches(is_padding).to_owned()
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn unreadable(error: calamine::XlsxError) -> Error {
    Error::new(format!("it cannot be read as an xlsx workbook ({error})")).remedy("Save it as xlsx or CSV.")
}
