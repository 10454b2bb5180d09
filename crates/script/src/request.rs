//! What a caller asks to run.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::format::Spelling;

/// What to run, and how.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// A name or a file.
    pub script: String,
    /// Values for its parameters.
    pub params: Vec<(String, String)>,
    /// A table, for one run per row.
    pub data: Option<Data>,
    /// How to read dates and numbers that could mean two things.
    pub spelling: Spelling,
    /// Whether the next row runs after one has failed.
    pub keep_going: bool,
    /// The step to start at.
    pub from: Option<String>,
    /// The only part of the script that runs.
    pub part: Option<Part>,
    /// The app to start in, in place of the script's own.
    pub app: Option<String>,
    /// Whether to search for targets that are gone, and offer repairs.
    pub heal: bool,
    /// Whether snapshots are stored in place of being compared.
    pub accept: bool,
    /// Whether the run is a test. A test fails if it ends on any message box, and is never resumed.
    pub is_test: bool,
    /// The fingerprint that the script must have, from [`Permissions`](crate::Permissions).
    pub approved: Option<String>,
}

/// A step to try, with the steps that it governs.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
pub struct Part {
    /// The line that the step starts at.
    pub line: usize,
    /// Whether the steps before it run first.
    pub with_earlier: bool,
}

/// A table, and how to read it.
#[derive(Debug, Clone, Default)]
pub struct Data {
    /// A CSV file or a workbook.
    pub file: String,
    /// The workbook's sheet.
    pub sheet: Option<String>,
    /// The CSV file's encoding.
    pub encoding: Option<String>,
    /// Pairs of a column and the parameter that it gives. An empty parameter marks the column as unused.
    pub map: Vec<(String, String)>,
    /// The rows to run, as a spreadsheet counts them. With none, all are run.
    pub rows: Vec<RangeInclusive<u64>>,
    /// The rows that are not to run, whatever `rows` says. Their faults do not count.
    pub left_out: BTreeSet<u64>,
    /// The most rows that this run enters.
    pub limit: Option<usize>,
    /// Whether a row is left out if an equal one was entered from another file. With a `key`, it always is.
    pub counts_other_files: bool,
    /// The part of the rows that this machine runs.
    pub shard: Option<Shard>,
    /// Whether nothing is to be entered or written.
    pub is_dry_run: bool,
}

impl Data {
    /// Whether `--rows` names `row` by itself, which confirms that it is to be entered.
    pub(crate) fn names(&self, row: u64) -> bool {
        self.rows.contains(&(row..=row))
    }

    pub(crate) fn includes(&self, row: u64) -> bool {
        !self.left_out.contains(&row)
            && (self.rows.is_empty() || self.rows.iter().any(|rows| rows.contains(&row)))
    }
}

/// One of several parts of the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    /// Which part it is, counted from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
}

impl Shard {
    /// Whether the item with this number or hash belongs to the shard.
    pub fn takes(self, item: u64) -> bool {
        item % self.count as u64 + 1 == self.index as u64
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/');
        parts
            .and_then(|(index, count)| {
                Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
            })
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write it as 2/4, with the first number from 1 to the second")
    }
}

/// The form for a file's name.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-of-{}", self.index, self.count)
    }
}
