//! A sheet in memory. All its cell texts share one buffer, so it takes little more space than its file.

use std::ops::Range;

use jiff::civil::Date;

use crate::{ReadError, Result};

/// A workbook is compressed, so its file size does not bound its text or its cell count.
const MAX_TEXT_BYTES: usize = 512 << 20;
const MAX_CELLS: usize = 50_000_000;

/// The non-empty rows of a sheet.
#[derive(Default)]
pub struct Sheet {
    /// The sheet's name, which is empty for a CSV file.
    pub name: String,
    text: String,
    /// The offset in `text` at which each cell ends.
    ends: Vec<u32>,
    /// Each row's number, and the index of its first cell.
    rows: Vec<(u32, u32)>,
    /// The typed values, each with its cell's index, sorted by that index.
    values: Vec<(u32, Value)>,
    /// The rows that are hidden or filtered out, counted from 0 and sorted.
    pub(crate) hidden: Vec<Range<u32>>,
}

/// The typed value that a workbook stores in a cell, as opposed to the displayed text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// A number, before it is rounded for display.
    Number(f64),
    /// A day, with no time.
    Date(Date),
}

/// One cell.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cell<'a> {
    /// The displayed text, trimmed.
    pub text: &'a str,
    /// The typed value. The cells of a CSV file have none.
    pub value: Option<Value>,
}

/// One row.
#[derive(Clone)]
pub struct Row<'a> {
    /// The row's number in a spreadsheet, from 1.
    pub number: u64,
    sheet: &'a Sheet,
    cells: Range<usize>,
}

impl Sheet {
    /// Appends a cell, which must come after all earlier cells. `row` counts from 1, and `column` from 0.
    pub(crate) fn push(
        &mut self,
        row: u32,
        column: usize,
        text: &str,
        value: Option<Value>,
    ) -> Result<()> {
        let text = text.trim_matches(|c: char| {
            c != '\n' && c.is_whitespace() || "\u{200b}\u{feff}".contains(c)
        });
        if text.trim().is_empty() {
            return Ok(());
        }
        if self.text.len() + text.len() > MAX_TEXT_BYTES || self.ends.len() + column > MAX_CELLS {
            return Err(ReadError::TooManyCells {
                cells: MAX_CELLS,
                mebibytes: MAX_TEXT_BYTES >> 20,
            });
        }
        let first = match self.rows.last() {
            Some(&(number, first))
                if number == row && first as usize + column >= self.ends.len() =>
            {
                first
            }
            Some(&(number, _)) if number >= row => {
                return Err(ReadError::OutOfOrder(row));
            }
            _ => self.rows.push_mut((row, self.ends.len() as u32)).1,
        };
        self.ends.resize(first as usize + column, self.text.len() as u32);
        self.values.extend(value.map(|value| (self.ends.len() as u32, value)));
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
        Ok(())
    }

    /// Returns the non-empty row at `index`.
    pub fn row(&self, index: usize) -> Row<'_> {
        let (number, first) = self.rows[index];
        let end = self.rows.get(index + 1).map_or(self.ends.len(), |next| next.1 as usize);
        Row { number: number.into(), sheet: self, cells: first as usize..end }
    }

    /// Returns all the non-empty rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator {
        (0..self.rows.len()).map(|index| self.row(index))
    }

    fn text_of(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }
}

impl<'a> Row<'a> {
    /// Returns the text in `column`, which is empty beyond the row's last cell.
    pub fn text(&self, column: usize) -> &'a str {
        self.cells.clone().nth(column).map_or("", |index| self.sheet.text_of(index))
    }

    /// Returns the text and the typed value in `column`.
    pub fn cell(&self, column: usize) -> Cell<'a> {
        let values = &self.sheet.values;
        let at = |index| values.binary_search_by_key(&(index as u32), |&(own, _)| own).ok();
        let value = self.cells.clone().nth(column).and_then(at).map(|at| values[at].1);
        Cell { text: self.text(column), value }
    }

    /// Whether the row is hidden or filtered out in its workbook.
    pub fn is_hidden(&self) -> bool {
        let hidden = &self.sheet.hidden;
        let next = hidden.partition_point(|rows| u64::from(rows.end) < self.number);
        hidden.get(next).is_some_and(|rows| u64::from(rows.start) < self.number)
    }

    /// Returns the row's texts, up to the last non-empty cell.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let sheet = self.sheet;
        self.cells.clone().map(|index| sheet.text_of(index))
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, value: None }
    }
}
