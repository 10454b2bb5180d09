//! Writes a grid as a CSV file, a workbook or JSON, alone or after the rows that such a file already holds.

use std::iter::repeat;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rust_xlsxwriter::{Format as Style, Workbook, XlsxError};
use serde_json::Value;

use crate::{Grid, csv_line, pattern, workbook};

type Result<T> = std::result::Result<T, String>;

/// Without it, Excel reads a CSV file in the system's legacy encoding.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const OTHER_COLUMNS: &str = "It holds other columns. Name another file, or remove this one.";
/// A column's width is judged by this many rows.
const SAMPLE_ROWS: usize = 200;

/// A kind of file that rows are written to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated UTF-8.
    Csv,
    /// A workbook with one sheet.
    Xlsx,
    /// A list with an object for each row. Every value is a string.
    Json,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "xlsx" => Ok(Self::Xlsx),
            "json" => Ok(Self::Json),
            _ => Err(format!("{} must end in .csv, .xlsx or .json.", path.display())),
        }
    }

    /// Whether the file in `bytes` may hold more than a header such as that of `grid`.
    pub fn has_rows(self, bytes: &[u8], grid: &Grid) -> bool {
        let header_lines = usize::from(!grid.header.is_empty());
        match self {
            Self::Csv => {
                bytes
                    .strip_prefix(BYTE_ORDER_MARK)
                    .unwrap_or(bytes)
                    .split_inclusive(|&byte| byte == b'\n')
                    .count()
                    > header_lines
            }
            Self::Xlsx => rows_in_workbook(bytes).map_or(true, |rows| rows.len() > header_lines),
            Self::Json => {
                serde_json::from_slice::<Vec<Value>>(bytes).map_or(true, |items| !items.is_empty())
            }
        }
    }

    /// The bytes of a file that holds `grid`, after the rows of the file `earlier` if one is given.
    pub fn write(self, grid: &Grid, earlier: Option<&[u8]>) -> Result<Vec<u8>> {
        match self {
            Self::Csv => csv(grid, earlier),
            Self::Xlsx => xlsx(grid, earlier),
            Self::Json => json(grid, earlier),
        }
    }
}

fn padded(row: &[String], width: usize) -> impl Iterator<Item = &str> {
    row.iter().map(String::as_str).chain(repeat("")).take(width)
}

fn csv(grid: &Grid, earlier: Option<&[u8]>) -> Result<Vec<u8>> {
    let width = grid.width();
    let mut bytes = BYTE_ORDER_MARK.to_vec();
    if !grid.header.is_empty() {
        bytes.extend(csv_line(padded(&grid.header, width)));
    }
    if let Some(earlier) = earlier.filter(|earlier| *earlier != BYTE_ORDER_MARK) {
        if !earlier.starts_with(&bytes) {
            return Err(OTHER_COLUMNS.into());
        }
        bytes = earlier.to_vec();
        bytes.extend(if earlier.ends_with(b"\n") { "" } else { "\r\n" }.bytes());
    }
    bytes.extend(grid.rows.iter().flat_map(|row| csv_line(padded(row, width))));
    Ok(bytes)
}

fn json(grid: &Grid, earlier: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut items: Vec<Value> = serde_json::from_slice(earlier.unwrap_or(b"[]"))
        .map_err(|_| "It holds no JSON list. Name another file, or remove this one.")?;
    let names = grid.field_names();
    let first = items.first().and_then(Value::as_object);
    if !grid.header.is_empty() && first.is_some_and(|first| first.keys().ne(&names)) {
        return Err(OTHER_COLUMNS.into());
    }
    items.extend(grid.rows.iter().map(|row| match &row[..] {
        [only] if grid.header.is_empty() && names.len() == 1 => Value::from(only.as_str()),
        _ => names.iter().zip(padded(row, names.len())).collect(),
    }));
    let lines: Vec<_> = items.iter().map(|item| format!("\n  {item}")).collect();
    Ok(format!("[{}\n]\n", lines.join(",")).into())
}

fn xlsx(grid: &Grid, earlier: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut kept = earlier.map(rows_in_workbook).transpose()?.unwrap_or_default();
    if !grid.header.is_empty() && !kept.is_empty() {
        let (header, width) = (kept.remove(0), grid.width());
        let own = padded(&grid.header, width).map(str::trim);
        if header.len() > width || padded(&header, width).ne(own) {
            return Err(OTHER_COLUMNS.into());
        }
    }
    let rows: Vec<_> = kept.iter().chain(&grid.rows).map(Vec::as_slice).collect();
    workbook_of(&grid.header, &rows)
        .map_err(|error| format!("The workbook cannot be made: {error} Use a .csv file."))
}

fn rows_in_workbook(bytes: &[u8]) -> Result<Vec<Vec<String>>> {
    let sheets = workbook::read(bytes, None).map_err(|error| error.to_string())?;
    let [sheet] = &sheets[..] else {
        return Err("It has other sheets, which would be lost. Name another file.".into());
    };
    let mut rows = Vec::new();
    for row in sheet.rows() {
        rows.resize(row.number as usize - 1, Vec::new());
        rows.push(row.texts().map(String::from).collect());
    }
    Ok(rows)
}

/// The value of `text` and a number format that shows it again, if it can only be an amount. A leading zero or more
/// than ten digits make it a code, and `1.234` or `1,234` mean different things in different countries.
fn amount(text: &str) -> Option<(f64, String)> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^-?(?:(0|[1-9][0-9]{0,9})|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,2})(?:\.([0-9]{1,5}))?$")
    });
    if let Some((sign, rest)) = ["$", "¥", "￥", "€", "£"]
        .into_iter()
        .find_map(|sign| Some((sign, text.strip_prefix(sign)?)))
    {
        let (value, code) =
            amount(rest).filter(|_| rest.starts_with(|c: char| c.is_ascii_digit()))?;
        return Some((value, format!("\"{sign}\"{code}")));
    }
    let parts = AMOUNT.captures(text)?;
    let (whole, decimals) = (parts.get(1), parts.get(2).map_or(0, |digits| digits.len()));
    let value: f64 = text.replace(',', "").parse().ok()?;
    let is_unclear = match whole {
        Some(whole) => decimals == 3 && whole.len() <= 3 && whole.as_str() != "0",
        None => decimals == 0,
    };
    let stem = if whole.is_some() { "0" } else { "#,##0" };
    let code = if decimals == 0 { stem.into() } else { format!("{stem}.{}", "0".repeat(decimals)) };
    let is_signed_zero = value == 0.0 && text.starts_with('-');
    (!is_unclear && !is_signed_zero).then_some((value, code))
}

/// A column holds numbers only if each of its cells is an amount, so that a column of codes stays text throughout.
fn workbook_of(header: &[String], rows: &[&[String]]) -> std::result::Result<Vec<u8>, XlsxError> {
    let (mut book, text) = (Workbook::new(), Style::new().set_num_format("@"));
    let (sheet, top) = (book.add_worksheet(), u32::from(!header.is_empty()));
    sheet.set_freeze_panes(top, 0)?;
    for index in 0..rows.iter().map(|row| row.len()).fold(header.len(), usize::max) {
        let column = u16::try_from(index).map_err(|_| XlsxError::RowColumnLimitError)?;
        let cells = rows.iter().zip(top..).filter_map(|(row, at)| Some((at, row.get(index)?)));
        let cells: Vec<_> = cells.filter(|(_, cell)| !cell.is_empty()).collect();
        let sample = cells.iter().take(SAMPLE_ROWS).map(|(_, cell)| *cell).chain(header.get(index));
        sheet.set_column_width(
            column,
            sample.map(String::len).fold(8, usize::max).min(60) as u32 + 2,
        )?;
        if let Some(heading) = header.get(index) {
            sheet.write_string_with_format(0, column, heading, &text.clone().set_bold())?;
        }
        let amounts: Option<Vec<_>> = cells.iter().map(|(_, cell)| amount(cell)).collect();
        for (nth, &(at, cell)) in cells.iter().enumerate() {
            match amounts.as_ref().map(|amounts| &amounts[nth]) {
                Some((value, code)) => sheet.write_number_with_format(
                    at,
                    column,
                    *value,
                    &Style::new().set_num_format(code),
                )?,
                None => sheet.write_string_with_format(at, column, cell, &text)?,
            };
        }
    }
    book.save_to_buffer()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn grid(lines: &str) -> Grid {
        let mut rows = lines.lines().map(|line| line.split('|').map(String::from).collect());
        Grid { header: rows.next().unwrap(), rows: rows.collect() }
    }

    #[test]
    fn a_second_page_is_added_under_the_same_header() {
        let (first, second) =
            (grid("编号|Note|Note\n007|=1+1"), grid("编号|Note|Note\n8|a,b|-2.5"));
        let both = |format: Format| {
            let earlier = format.write(&first, None).unwrap();
            assert_eq!(format.write(&grid("Other\n1"), Some(&earlier)), Err(OTHER_COLUMNS.into()));
            format.write(&second, Some(&earlier)).unwrap()
        };
        assert_eq!(
            both(Format::Csv),
            "\u{feff}编号,Note,Note\r\n007,'=1+1,\r\n8,\"a,b\",-2.5\r\n".as_bytes()
        );
        assert_eq!(
            serde_json::from_slice::<Value>(&both(Format::Json)).unwrap(),
            serde_json::json!([
                {"编号": "007", "Note": "=1+1", "Note (2)": ""},
                {"编号": "8", "Note": "a,b", "Note (2)": "-2.5"},
            ])
        );
        let sheet = workbook::read(&both(Format::Xlsx), None).unwrap().remove(0);
        assert_eq!(sheet.row(1).texts().collect::<Vec<_>>(), ["007", "=1+1"]);
        assert_eq!(sheet.row(2).cell(0).value, None);
        assert_eq!(sheet.row(2).cell(2).value, Some(crate::Value::Number(-2.5)));
    }

    #[test]
    fn a_header_alone_is_no_row_and_a_price_is_a_number() {
        let (empty, priced) = (grid("Price"), grid("Price\n$1,993.20"));
        for format in [Format::Csv, Format::Xlsx, Format::Json] {
            let has_rows = |grid| format.has_rows(&format.write(grid, None).unwrap(), grid);
            assert_eq!([&empty, &priced].map(has_rows), [false, true]);
        }
        assert_eq!(amount("$1,993.20"), Some((1993.2, "\"$\"#,##0.00".into())));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_workbook_shows_each_text_as_it_was(
            text in "-?[0-9]{1,18}(\\.[0-9]{1,6})?|[-$¥]?[1-9][0-9]{0,2}(,[0-9]{3}){1,3}(\\.[0-9]{2})?|[=+@中a-z0-9<&]{1,6}",
        ) {
            let rows = vec![vec![text]];
            let bytes = Format::Xlsx.write(&Grid { header: Vec::new(), rows: rows.clone() }, None);
            prop_assert_eq!(rows_in_workbook(&bytes.unwrap()).unwrap(), rows);
        }
    }
}
