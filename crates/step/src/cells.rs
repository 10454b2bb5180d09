//! The addresses of a spreadsheet's cells, such as `B7` and `'Sheet 2'!A1:C9`.

use std::fmt;

/// The rows of the largest sheet.
const ROWS: i32 = 1 << 20;
/// The columns of the largest sheet.
const COLUMNS: i32 = 1 << 14;

/// One cell's position, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the two coordinates")]
pub struct CellAddress {
    pub row: i32,
    pub column: i32,
}

/// A rectangle of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CellRange {
    /// The top left cell.
    pub first: CellAddress,
    /// The bottom right cell.
    pub last: CellAddress,
}

/// One or more ranges of one sheet, as in `Sales!A1:A9,C1:C9`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CellReference {
    /// The sheet's name, unless the current sheet is meant.
    pub sheet: Option<String>,
    /// The ranges, of which there is at least one.
    pub ranges: Vec<CellRange>,
}

fn parse_column(letters: &str) -> Option<i32> {
    let is_letters =
        (1..=3).contains(&letters.len()) && letters.bytes().all(|c| c.is_ascii_alphabetic());
    let number = |sum, letter: u8| sum * 26 + i32::from(letter.to_ascii_uppercase() - b'A') + 1;
    is_letters.then(|| letters.bytes().fold(0, number) - 1).filter(|&column| column < COLUMNS)
}

fn parse_row(digits: &str) -> Option<i32> {
    let number = digits.parse::<i32>().ok().filter(|_| digits.bytes().all(|c| c.is_ascii_digit()));
    number.filter(|number| (1..=ROWS).contains(number)).map(|number| number - 1)
}

impl CellAddress {
    /// Reads `B7`.
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
        Some(Self { row: parse_row(digits)?, column: parse_column(letters)? })
    }

    /// The letters of the column with this number.
    pub fn column_name(column: i32) -> String {
        let numbers =
            std::iter::successors(Some(column), |&rest| (rest >= 26).then(|| rest / 26 - 1));
        let letters: Vec<_> =
            numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
        letters.into_iter().rev().collect()
    }

    fn combine(self, other: Self, pick: fn(i32, i32) -> i32) -> Self {
        Self { row: pick(self.row, other.row), column: pick(self.column, other.column) }
    }
}

impl CellRange {
    /// Reads `B7`, `B3:D9`, the columns `B:D` or the rows `3:9`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((from, to)) = text.split_once(':') else {
            return CellAddress::parse(text).map(Self::from);
        };
        let at = |row, column| CellAddress { row, column };
        let cells = || CellAddress::parse(from).zip(CellAddress::parse(to));
        let columns = || Some((at(0, parse_column(from)?), at(ROWS - 1, parse_column(to)?)));
        let rows = || Some((at(parse_row(from)?, 0), at(parse_row(to)?, COLUMNS - 1)));
        let (from, to) = cells().or_else(columns).or_else(rows)?;
        Some(Self::from(from).union(to.into()))
    }

    /// How many rows it has.
    pub fn height(self) -> i32 {
        self.last.row - self.first.row + 1
    }

    /// How many columns it has.
    pub fn width(self) -> i32 {
        self.last.column - self.first.column + 1
    }

    /// How many cells it has.
    pub fn count(self) -> i64 {
        i64::from(self.height()) * i64::from(self.width())
    }

    /// Its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = CellAddress> {
        (self.first.row..=self.last.row).flat_map(move |row| {
            (self.first.column..=self.last.column).map(move |column| CellAddress { row, column })
        })
    }

    /// Whether `cell` lies in it.
    pub fn contains(self, cell: CellAddress) -> bool {
        self.intersect(cell.into()).is_some()
    }

    /// The cells that both ranges have.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let first = self.first.combine(other.first, i32::max);
        let last = self.last.combine(other.last, i32::min);
        (first.row <= last.row && first.column <= last.column).then_some(Self { first, last })
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            first: self.first.combine(other.first, i32::min),
            last: self.last.combine(other.last, i32::max),
        }
    }
}

impl From<CellAddress> for CellRange {
    fn from(cell: CellAddress) -> Self {
        Self { first: cell, last: cell }
    }
}

impl CellReference {
    /// Reads ranges with commas between them, perhaps after a sheet's name and `!` or `.`. Any `$` is ignored.
    pub fn parse(text: &str) -> Option<Self> {
        let (sheet, ranges) = match text.trim().rsplit_once(['!', '.']) {
            Some((sheet, ranges)) => {
                let sheet = sheet.strip_prefix('$').unwrap_or(sheet);
                let quoted = sheet.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
                (Some(quoted.map_or(sheet.into(), |name| name.replace("''", "'"))), ranges)
            }
            None => (None, text),
        };
        let ranges =
            ranges.split([',', ';']).map(|one| CellRange::parse(one.replace('$', "").trim()));
        Some(Self { sheet, ranges: ranges.collect::<Option<_>>()? })
    }

    /// The one cell that is meant, unless there are more.
    pub fn single(&self) -> Option<CellAddress> {
        match self.ranges[..] {
            [only] if only.first == only.last => Some(only.first),
            _ => None,
        }
    }
}

impl fmt::Display for CellAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::column_name(self.column), self.row + 1)
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { first, last }, name) = (self, CellAddress::column_name);
        match (self.height(), self.width()) {
            (1, 1) => write!(f, "{first}"),
            (_, COLUMNS) => write!(f, "{}:{}", first.row + 1, last.row + 1),
            (ROWS, _) => write!(f, "{}:{}", name(first.column), name(last.column)),
            _ => write!(f, "{first}:{last}"),
        }
    }
}

impl fmt::Display for CellReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sheet {
            Some(name) if name.chars().all(char::is_alphanumeric) => write!(f, "{name}!")?,
            Some(name) => write!(f, "'{}'!", name.replace('\'', "''"))?,
            None => {}
        }
        f.write_str(&self.ranges.iter().map(CellRange::to_string).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_form_has_one_spelling() {
        for (typed, printed) in [
            ("b7", "B7"),
            ("XFD1048576", "XFD1048576"),
            ("$D$9:$B$3", "B3:D9"),
            ("AA:B", "B:AA"),
            ("3:5", "3:5"),
            ("A1:A5; C1:C5", "A1:A5,C1:C5"),
            ("$Sheet2.A1", "Sheet2!A1"),
            ("Ann's v1.2!A1", "'Ann''s v1.2'!A1"),
        ] {
            assert_eq!(CellReference::parse(typed).unwrap().to_string(), printed);
        }
        for text in ["A0", "7", "B", "Save", "Total1", "B7x", "A+1", "A1:", "A1:B", "S!"] {
            assert_eq!(CellReference::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_parses_prints_to_the_same(text in "('?\\PC{0,4}'?[!.])?([A-Z]{0,3}[0-9]{0,8}[:,]?){1,3}") {
            if let Some(reference) = CellReference::parse(&text) {
                prop_assert_eq!(CellReference::parse(&reference.to_string()), Some(reference));
            }
        }
    }
}
