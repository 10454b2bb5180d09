//! Reads CSV files and workbooks as their users see them.
//!
//! A CSV file or a workbook's sheet is read into a [`Sheet`], whose cells hold the displayed text. [`date`] and
//! [`number`] parse that text, and return every possible meaning instead of guessing. Every error is a sentence for the
//! user.
//!
//! A [`Grid`] of texts is written in a [`Format`], so that no program that opens the file runs or changes a cell.

pub mod date;
mod delimited;
mod error;
mod format;
mod grid;
pub mod number;
mod sheet;
mod workbook;

use std::io::Read;
use std::path::Path;

pub use delimited::csv_line;
use deskhand_toolbox::files;
use deskhand_toolbox::text::encoding_named;
pub use error::{MAX_FILE_BYTES, ReadError};
pub use format::Format;
pub use grid::Grid;
pub use sheet::{Cell, Row, Sheet, Value};
pub use workbook::empty_workbook;

type Result<T, E = ReadError> = std::result::Result<T, E>;

/// The user's options for reading a file.
#[derive(Default, Clone, Copy)]
pub struct Options<'a> {
    /// The only sheet to read.
    pub sheet: Option<&'a str>,
    /// The encoding of a CSV file, which overrides the detected encoding.
    pub encoding: Option<&'a str>,
}

/// Reads the visible sheets of a file. A CSV file is one sheet, and its separator is the one that gives a row the most
/// cells for which `is_heading` is true.
pub fn read(
    path: &Path,
    options: Options<'_>,
    is_heading: &dyn Fn(&str) -> bool,
) -> Result<Vec<Sheet>> {
    let bytes = read_bytes(path)?;
    if workbook::is_workbook(&bytes) {
        return workbook::read(&bytes, options.sheet);
    }
    if options.sheet.is_some() {
        return Err(ReadError::NoWorkbook);
    }
    let encoding = options.encoding.map(encoding_named).transpose();
    let encoding = encoding.map_err(ReadError::UnknownEncoding)?;
    delimited::read(bytes, encoding, is_heading).map(|sheet| vec![sheet])
}

/// The names of a workbook's visible sheets. A CSV file has none.
pub fn sheet_names(path: &Path) -> Result<Vec<String>> {
    let bytes = read_bytes(path)?;
    if workbook::is_workbook(&bytes) { workbook::sheet_names(&bytes) } else { Ok(Vec::new()) }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    files::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| ReadError::Io(error.to_string()))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

/// Trims `text`, and replaces the full-width characters of a Chinese keyboard with their ASCII forms.
pub fn normalise_width(text: &str) -> String {
    let plain = |c: char| match c {
        '！'..='～' => char::from_u32(c as u32 - '！' as u32 + '!' as u32).unwrap_or(c),
        '−' | '–' => '-',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    text.trim().chars().map(plain).collect()
}

fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("a valid pattern")
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
