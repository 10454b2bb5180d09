//! What keeps a table from being entered. The messages here are worded for the command line.

use deskhand_step::quote;
use deskhand_table::ReadError;

use super::{MAX_LISTED, list_rows};
use crate::format::BadValue;

/// A fault of a table as a whole, or of how it is matched with a script. Its message follows the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Fault {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error(
        "Its header must name parameters of the script, which has {parameters:?}. It holds {found}. Rename the columns, or use --map COLUMN=PARAM."
    )]
    NoHeader { parameters: Vec<String>, found: String },
    #[error("Several of its sheets fit the script: {0:?}. Pick one with --sheet.")]
    SeveralSheets(Vec<String>),
    #[error("--map names `{name}`, and the script has only {known:?}.")]
    UnknownParameter { name: String, known: Vec<String> },
    #[error("--map names {name:?}, and its columns are {known:?}.")]
    UnknownColumn { name: String, known: Vec<String> },
    #[error(
        "It has two columns for `{0}`. Remove one, or in a batch pick one with --map COLUMN={0}."
    )]
    TwoColumns(String),
    #[error("It has no row below its header. Add one for each run.")]
    NoRows,
    #[error("It has no row among those of --rows, which counts as a spreadsheet does.")]
    NoSelectedRows,
    #[error(
        "No column gives `{parameter}`, so every row would get its default, while {left_over:?} is left over. Give --map \"{column}={parameter}\", or {parameter}=VALUE for all rows."
    )]
    FallsBack { parameter: String, column: String, left_over: Vec<String> },
    #[error(
        "`{parameter}` is used under {section}, which runs once, so it cannot come from a column."
    )]
    UsedOnce { parameter: String, section: String },
    #[error("The key `{0}` cannot be a secret.")]
    SecretKey(String),
    #[error("It has no column `{0}`, which is the script's key.")]
    NoKeyColumn(String),
    #[error(
        "The rows that were entered from this table were known by {then:?}, and these are by {now:?}, so they could be entered twice. Take the finished rows out of the table, and remove {results}."
    )]
    KnownOtherwise {
        then: Vec<String>,
        now: Vec<String>,
        results: String,
        /// The rows that the app holds or may hold, in order, by their numbers at the last run.
        rows: Vec<u64>,
    },
}

/// A row that is no record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[expect(missing_docs, reason = "each text describes its variant")]
pub enum OtherRow {
    #[strum(serialize = "above the header")]
    Title,
    #[strum(serialize = "the header again")]
    Header,
    #[strum(serialize = "a row of units")]
    Units,
    #[strum(serialize = "a row of totals")]
    Totals,
    #[strum(serialize = "a note")]
    Note,
    /// It has nothing in the columns that the script uses.
    #[strum(serialize = "empty")]
    Empty,
}

/// A fault of one row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RowFault {
    /// It may be this, or a record.
    Doubtful(OtherRow),
    /// It has more cells than the header, which has this many.
    ExtraCells(usize),
    /// It is hidden or filtered out.
    Hidden,
    /// A cell cannot be its parameter's value.
    Cell {
        /// The column's name.
        column: String,
        /// The start of the cell's text, unless it is a secret.
        text: Option<String>,
        /// What is wrong with it.
        why: BadValue,
    },
    /// It has no value for the script's key.
    NoKey,
    /// This earlier row has the same key.
    SameKey(u64),
}

impl RowFault {
    /// The message for the row `number`. Only a batch has `--rows`.
    pub(super) fn describe(&self, number: u64, is_batch: bool) -> String {
        match self {
            Self::Doubtful(what) if is_batch => format!(
                "Row {number} looks like {what}. Delete it, or leave it out with --rows. If it is a record, name it there by itself."
            ),
            Self::Doubtful(what) => format!(
                "Row {number} looks like {what}. Delete it. If it is a record, run the script with --data."
            ),
            Self::ExtraCells(count) => format!(
                "Row {number} has more cells than the header's {count}. Put a value that holds the separator in quotes."
            ),
            Self::Hidden => describe_hidden(&[number], is_batch),
            Self::Cell { column, text, why } => {
                let text = text.as_deref().map_or("the secret".into(), quote);
                format!("Row {number}, column {}: {text} {why}.", quote(column))
            }
            Self::NoKey => format!("Row {number} has no value for the script's key."),
            Self::SameKey(other) => format!(
                "Rows {other} and {number} have the same key. Remove one, or add a column to `key:`."
            ),
        }
    }
}

fn describe_hidden(rows: &[u64], is_batch: bool) -> String {
    let otherwise =
        if is_batch { "delete them, or leave them out with --rows" } else { "delete them" };
    format!(
        "Hidden or filtered out: {}. To enter those too, show them and save the file. Otherwise {otherwise}.",
        list_rows(rows)
    )
}

/// The first few of `lines`, and a count of the rest.
fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MAX_LISTED);
    lines.take(MAX_LISTED).chain((more > 0).then(|| format!("There are {more} more."))).collect()
}

/// The message on the faults of rows, each with its row's number.
pub(super) fn describe_faults(faults: &[(u64, RowFault)], is_batch: bool) -> String {
    let (hidden, others): (Vec<_>, Vec<_>) =
        faults.iter().partition(|(_, fault)| *fault == RowFault::Hidden);
    let hidden: Vec<_> = hidden.iter().map(|(number, _)| *number).collect();
    let lines = ["No row was entered.".into()]
        .into_iter()
        .chain((!hidden.is_empty()).then(|| describe_hidden(&hidden, is_batch)))
        .chain(first_few(others.iter().map(|(number, fault)| fault.describe(*number, is_batch))));
    lines.collect::<Vec<_>>().join("\n")
}

/// A sentence on each of the first few rows that are passed over.
pub(super) fn describe_passed_over(rows: &[(u64, OtherRow)]) -> Vec<String> {
    first_few(rows.iter().map(|(number, what)| match what {
        OtherRow::Empty => format!("Row {number} gives no parameter, and is passed over."),
        _ => format!("Row {number} is {what}, and is passed over."),
    }))
}
