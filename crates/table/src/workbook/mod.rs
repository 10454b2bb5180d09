//! Reads workbooks. `calamine` supplies the values, and the number formats of `.xlsx`. It has no formats for `.xls` and
//! `.ods`, where 00123 would then read as 123, so [`xls`] and [`ods`] read just the formatting. They and
//! [`xlsx`] also read which rows are hidden.

mod ods;
mod xls;
mod xlsx;

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets};
use jiff::civil::{Date, DateTime, Time};
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use ssfmt::{DateSystem, FormatOptions};

use crate::{ReadError, Result, Sheet, Value};

/// The built-in date formats whose appearance depends on the user's region.
const REGIONAL_DATES: [u32; 2] = [14, 22];
/// The formats with a lower id are built in.
const FIRST_CUSTOM_FORMAT: u32 = 164;

/// A row and a column, both from 0.
type CellPosition = (u32, u32);

/// How a cell shows its number.
#[derive(Clone)]
enum NumberDisplay<'a> {
    Plain,
    Format(&'a str),
    Text(&'a str),
}

impl<'a> NumberDisplay<'a> {
    fn of_format(id: u32, code: Option<&'a str>) -> Self {
        let is_regional = REGIONAL_DATES.contains(&id)
            || (id < FIRST_CUSTOM_FORMAT && !ssfmt::is_builtin_format_id(id));
        match code.or_else(|| ssfmt::format_code_from_id(id)) {
            Some(code) if !is_regional && code != "@" && !code.eq_ignore_ascii_case("general") => {
                Self::Format(code)
            }
            _ => Self::Plain,
        }
    }
}

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

fn unreadable(error: impl std::fmt::Display) -> ReadError {
    ReadError::BadWorkbook(error.to_string())
}

fn is_shown(sheet: &calamine::Sheet) -> bool {
    sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
}

pub(crate) fn sheet_names(bytes: &[u8]) -> Result<Vec<String>> {
    let book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = book.sheets_metadata().iter().filter(|sheet| is_shown(sheet));
    Ok(shown.map(|sheet| sheet.name.clone()).collect())
}

pub(crate) fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Vec<Sheet>> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let all = book.sheets_metadata().to_vec();
    let is_wanted = |sheet: &calamine::Sheet| match wanted {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => is_shown(sheet),
    };
    if !all.iter().any(is_wanted) {
        let sheets = all.into_iter().map(|sheet| sheet.name).collect();
        return Err(ReadError::NoSheet { name: wanted.unwrap_or_default().into(), sheets });
    }
    let chosen = all.iter().enumerate().filter(|(_, sheet)| is_wanted(sheet));
    chosen.map(|(index, sheet)| read_sheet(&mut book, bytes, index, &sheet.name)).collect()
}

fn read_sheet(
    book: &mut Sheets<Cursor<&[u8]>>,
    bytes: &[u8],
    index: usize,
    name: &str,
) -> Result<Sheet> {
    let (mut sheet, mut hidden) = match book {
        Sheets::Xlsx(book) => {
            let mut builder = SheetBuilder::new(
                book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
                book.has_1904_epoch(),
            );
            let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
                let format =
                    cells.styles().get(style).and_then(|style| style.number_format.as_ref());
                let display = format.map_or(NumberDisplay::Plain, |format| {
                    NumberDisplay::of_format(
                        format.format_id.unwrap_or(FIRST_CUSTOM_FORMAT),
                        Some(&format.format_code),
                    )
                });
                builder.add(cell.get_position(), &cell.get_value().clone().into(), display)?;
            }
            (builder.finish()?, xlsx::hidden_rows(bytes, name).map_err(unreadable)?)
        }
        Sheets::Xls(book) => {
            let formats = xls::Formats::read(bytes, index).map_err(unreadable)?;
            let builder = SheetBuilder::new(
                book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
                book.has_1904_epoch(),
            );
            let sheet = builder
                .add_all(&book.worksheet_range(name).map_err(unreadable)?, |position| {
                    formats.display_at(position)
                })?;
            (sheet, formats.hidden_rows)
        }
        Sheets::Ods(book) => {
            let range = book.worksheet_range(name).map_err(unreadable)?;
            let ods::DisplayedCells { texts, merged, hidden_rows } =
                ods::DisplayedCells::read(bytes, index).map_err(unreadable)?;
            let sheet = SheetBuilder::new(merged, false).add_all(&range, |position| {
                texts.get(&position).map_or(NumberDisplay::Plain, |text| NumberDisplay::Text(text))
            })?;
            (sheet, hidden_rows)
        }
        Sheets::Xlsb(_) => return Err(unreadable("it is in the binary format .xlsb")),
    };
    hidden.sort_by_key(|rows| rows.start);
    (sheet.name, sheet.hidden) = (name.into(), hidden);
    Ok(sheet)
}

/// Builds a sheet from cells that arrive in order. A vertically merged cell is repeated in each of its rows.
struct SheetBuilder {
    sheet: Sheet,
    options: FormatOptions,
    /// The last row of each merged cell.
    merged: HashMap<CellPosition, u32>,
    /// The next position of each merged cell that is being repeated, with the cell's last row and its content.
    repeats: BTreeMap<CellPosition, (u32, String, Option<Value>)>,
}

impl SheetBuilder {
    fn new(merged: Vec<Dimensions>, counts_from_1904: bool) -> Self {
        let date_system =
            if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self {
            sheet: Sheet::default(),
            options: FormatOptions { date_system, ..FormatOptions::default() },
            merged: merged.into_iter().map(|area| (area.start, area.end.0)).collect(),
            repeats: BTreeMap::new(),
        }
    }

    fn add_all<'a>(
        mut self,
        range: &calamine::Range<Data>,
        display_at: impl Fn(CellPosition) -> NumberDisplay<'a>,
    ) -> Result<Sheet> {
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let position = (top + row as u32, left + column as u32);
            self.add(position, data, display_at(position))?;
        }
        self.finish()
    }

    fn add(
        &mut self,
        position: CellPosition,
        data: &Data,
        display: NumberDisplay<'_>,
    ) -> Result<()> {
        if *data == Data::Empty || self.repeat_up_to(position)? {
            return Ok(());
        }
        let (text, value) = self.show(data, display);
        self.put(position, self.merged.get(&position).copied().unwrap_or_default(), text, value)
    }

    fn put(
        &mut self,
        (row, column): CellPosition,
        last_row: u32,
        text: String,
        value: Option<Value>,
    ) -> Result<()> {
        self.sheet.push(row.saturating_add(1), column as usize, &text, value)?;
        if row < last_row {
            self.repeats.insert((row + 1, column), (last_row, text, value));
        }
        Ok(())
    }

    /// Adds the pending repeats of merged cells up to `position`. Returns whether one of them covers `position`.
    fn repeat_up_to(&mut self, position: CellPosition) -> Result<bool> {
        let mut is_covered = false;
        while let Some(next) = self.repeats.first_entry().filter(|next| *next.key() <= position) {
            let (own, (last_row, text, value)) = next.remove_entry();
            self.put(own, last_row, text, value)?;
            is_covered = own == position;
        }
        Ok(is_covered)
    }

    fn finish(mut self) -> Result<Sheet> {
        self.repeat_up_to((u32::MAX, 0)).map(|_| self.sheet)
    }

    fn show(&self, data: &Data, display: NumberDisplay<'_>) -> (String, Option<Value>) {
        let shown = |number| match display {
            NumberDisplay::Plain => None,
            NumberDisplay::Format(code) => ssfmt::format(number, code, &self.options).ok(),
            NumberDisplay::Text(text) => Some(text.to_owned()),
        };
        let day = |moment: Option<DateTime>| {
            moment
                .filter(|moment| moment.time() == Time::midnight())
                .map(|moment| Value::Date(moment.date()))
        };
        let as_number = |number| {
            (shown(number).unwrap_or_else(|| plain_number(number)), Some(Value::Number(number)))
        };
        match data {
            &Data::Int(number) => as_number(number as f64),
            &Data::Float(number) => as_number(number),
            Data::DateTime(serial) => {
                let (year, month, date, hour, minute, second, _) = serial.to_ymd_hms_milli();
                let moment = Date::new(year as i16, month as i8, date as i8)
                    .ok()
                    .filter(|_| serial.is_datetime());
                let moment = moment.zip(Time::new(hour as i8, minute as i8, second as i8, 0).ok());
                let moment = moment.map(|(date, time)| date.to_datetime(time));
                let text = shown(serial.as_f64()).or(moment.map(plain_date));
                (text.unwrap_or_else(|| plain_number(serial.as_f64())), day(moment))
            }
            Data::DateTimeIso(text) | Data::DurationIso(text) => {
                (shown(0.0).unwrap_or_else(|| text.clone()), day(text.parse().ok()))
            }
            Data::Bool(_) => (data.to_string().to_uppercase(), None),
            Data::String(text) => (text.replace("\r\n", "\n"), None),
            other => (other.to_string(), None),
        }
    }
}

/// Formats `number` with the fifteen significant digits that a spreadsheet keeps.
fn plain_number(number: f64) -> String {
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}

fn plain_date(moment: DateTime) -> String {
    moment.strftime(if moment.time() == Time::midnight() { "%F" } else { "%F %T" }).to_string()
}

/// Creates an `.xlsx` file with only this header. Its columns are formatted as text, so codes keep their leading zeros.
pub fn empty_workbook(header: &[&str]) -> Result<Vec<u8>, String> {
    let write = || -> std::result::Result<_, XlsxError> {
        let (mut book, text) = (Workbook::new(), Format::new().set_num_format("@"));
        let sheet = book.add_worksheet().set_freeze_panes(1, 0)?;
        for (name, column) in header.iter().zip(0..) {
            sheet.set_column_format(column, &text)?.set_column_width(column, 20)?;
            sheet.write_string_with_format(0, column, *name, &text.clone().set_bold())?;
        }
        book.save_to_buffer()
    };
    write().map_err(|error| format!("The workbook cannot be made: {error}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_gives_what_it_shows() {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet();
        let cells = [
            (123.0, "00000", "00123"),
            (0.1 + 0.2, "General", "0.3"),
            (123_456_789_012.0, "General", "123456789012"),
            (1234.5, "#,##0.00", "1,234.50"),
            (46027.0, "yyyy\"年\"m\"月\"d\"日\"", "2026年1月5日"),
        ];
        for ((number, code, _), column) in cells.iter().zip(1..) {
            sheet
                .write_number_with_format(1, column, *number, &Format::new().set_num_format(*code))
                .unwrap();
        }
        sheet
            .write_number_with_format(2, 1, 46027, &Format::new().set_num_format_index(14))
            .unwrap();
        sheet.merge_range(1, 0, 2, 0, "both", &Format::new()).unwrap();
        let sheet = read(&book.save_to_buffer().unwrap(), None).unwrap().remove(0);
        assert_eq!(sheet.row(0).texts().skip(1).collect::<Vec<_>>(), cells.map(|cell| cell.2));
        assert_eq!(sheet.row(1).texts().collect::<Vec<_>>(), ["both", "2026-01-05"]);
        assert_eq!(sheet.row(0).cell(5).value, Some(Value::Date(Date::constant(2026, 1, 5))));
    }
}
