//! Puts a batch's faults and problems in the user's language, and in terms of the window's controls.

use deskhand_script::{BadValue, Cause, Fault, OtherRow, Problem, RowFault, RowOutcome, RowState};
use deskhand_table::{MAX_FILE_BYTES, ReadError};
use deskhand_toolbox::{Code, MASK, RowStatus, localize, tr};

pub(super) fn fault(fault: &Fault) -> String {
    match fault {
        Fault::Unreadable(error) => read_error(error),
        Fault::NoHeader { parameters, .. } if parameters.is_empty() => tr!(
            "This script takes no values from a table. Choose some in its editor, or close the table and run it once."
        ),
        Fault::NoHeader { .. } | Fault::UnknownParameter { .. } | Fault::UnknownColumn { .. } => {
            tr!(
                "No column has the name of one of the script's values. Choose a column for each value."
            )
        }
        Fault::SeveralSheets(_) => tr!("Several sheets fit this script. Choose the one to enter."),
        Fault::TwoColumns(name) => tr!(
            "Two columns fit “{name}”. Choose one, or rename one if they have the same name.",
            name
        ),
        Fault::NoRows | Fault::NoSelectedRows => {
            tr!(
                "The table has no row below its header. Fill it in and save it, then drop it here again."
            )
        }
        Fault::FallsBack { parameter, column, .. } => tr!(
            "No column gives “{parameter}”, while the column “{column}” is not used. Choose its column, or keep the same value for every row.",
            parameter,
            column
        ),
        Fault::UsedOnce { parameter, .. } => tr!(
            "The script uses “{parameter}” only once, before or after the rows, so it cannot come from a column. Give it one value for every row.",
            parameter
        ),
        Fault::SecretKey(name) => tr!(
            "The script names its rows by “{name}”, which is a secret. Change that in the script.",
            name
        ),
        Fault::NoKeyColumn(name) => {
            tr!(
                "The script names its rows by the column “{name}”. Add that column, then drop the table here again.",
                name
            )
        }
        Fault::KnownOtherwise { rows, .. } => {
            let advice = tr!(
                "Rows were entered from this table while other values came from its columns, so they can no longer be told from new ones. Put the match back, or take those rows out of the table and start afresh."
            );
            match rows.is_empty() {
                true => advice,
                false => tr!(
                    "{advice} At the last run, those were the rows {rows}.",
                    advice,
                    rows = ranges(rows)
                ),
            }
        }
    }
}

/// Writes ascending numbers as `2-5, 9`.
fn ranges(numbers: &[u64]) -> String {
    let range = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}

fn read_error(error: &ReadError) -> String {
    match error {
        ReadError::Io(_) | ReadError::NoWorkbook | ReadError::NoSheet { .. } => {
            tr!("The file can no longer be read. Drop it here again.")
        }
        ReadError::TooLarge | ReadError::TooManyCells { .. } => {
            tr!(
                "The table is too large. Split it into files of under {limit} MB.",
                limit = MAX_FILE_BYTES >> 20
            )
        }
        ReadError::BadWorkbook(_) | ReadError::OutOfOrder(_) => tr!(
            "This file cannot be read as a workbook. Open it in Excel or WPS, save it as .xlsx with no password, and drop that here."
        ),
        ReadError::Markup => tr!(
            "This is no workbook, but a web page or an app's own data. Choose the workbook that holds your rows. If an app has exported this file as a table, open it in Excel or WPS and save it as .xlsx."
        ),
        ReadError::NotText | ReadError::UnknownEncoding(_) => {
            tr!(
                "This is neither a workbook nor a CSV file. Choose an .xlsx, .xls, .ods or .csv file."
            )
        }
        ReadError::WrongEncoding { line, encoding } => {
            tr!(
                "Line {line} cannot be read as {encoding} text. Choose the file's encoding, or save it as .xlsx.",
                line,
                encoding
            )
        }
        ReadError::BadRow { row, .. } | ReadError::OpenQuote(row) => {
            tr!(
                "Row {row} is damaged, or opens a quote that is never closed. Mend it, then drop the file here again.",
                row
            )
        }
    }
}

pub(super) fn bad_value(text: &str, why: &BadValue) -> String {
    match why {
        BadValue::NoDate => tr!("“{text}” is no date. Write it as 2026-01-31.", text),
        BadValue::UnclearDate(one, other) => {
            tr!("“{text}” may be {one} or {other}.", text, one, other)
        }
        BadValue::NoNumber => tr!("“{text}” is no number. Write it as 1234.50.", text),
        BadValue::UnclearNumber(one, other) => {
            tr!("“{text}” may be {one} or {other}.", text, one, other)
        }
        BadValue::TooManyDecimals => {
            tr!("“{text}” has more decimals than the app takes. Round it.", text)
        }
        BadValue::Rounded => {
            tr!(
                "The spreadsheet has cut “{text}” short. Format the column as text, and type it again.",
                text
            )
        }
        BadValue::FormulaError => {
            tr!("“{text}” is the error of a formula. Mend the formula.", text)
        }
    }
}

fn other_row(what: OtherRow) -> String {
    match what {
        OtherRow::Title | OtherRow::Header => tr!("a header"),
        OtherRow::Units => tr!("a row of units"),
        OtherRow::Totals => tr!("a row of totals"),
        OtherRow::Note => tr!("a note"),
        OtherRow::Empty => tr!("empty in the columns that are used"),
    }
}

fn row_fault(fault: &RowFault) -> String {
    match fault {
        RowFault::Doubtful(what) => tr!("This row looks like {what}.", what = other_row(*what)),
        RowFault::ExtraCells(_) => {
            tr!("This row has more cells than the header. A value may hold a comma.")
        }
        RowFault::Hidden => tr!("This row is hidden or filtered out in the workbook."),
        RowFault::Cell { column, text, why } => {
            tr!(
                "{column}: {fault}",
                column,
                fault = bad_value(text.as_deref().unwrap_or(MASK), why)
            )
        }
        RowFault::NoKey => tr!("The value by which the script names a row is empty."),
        RowFault::SameKey(row) => {
            tr!("The value by which the script names a row is the same as in row {row}.", row)
        }
    }
}

/// Why a row is in its state. It is empty where the state says all.
pub(super) fn row_state(state: &RowState, app: Option<&str>) -> String {
    match state {
        RowState::Waiting => String::new(),
        RowState::Faulty(faults) => faults.iter().map(row_fault).collect::<Vec<_>>().join("\n"),
        RowState::PassedOver(what) => tr!("This row is {what}.", what = other_row(*what)),
        RowState::LeftOut => tr!("You have left this row out."),
        RowState::Tried(outcome) => row_outcome(outcome, app),
    }
}

fn row_outcome(outcome: &RowOutcome, app: Option<&str>) -> String {
    match (outcome.status, &outcome.other_table, &outcome.problem) {
        _ if outcome.has_changed => {
            tr!(
                "This record was entered before, with other values. Change it in the app, and take it out of the table."
            )
        }
        (RowStatus::Done, Some(table), _) => tr!("It was entered from “{table}”.", table),
        (_, Some(table), _) => tr!(
            "It was tried from “{table}”, and may have been stored. Drop that table here to check it.",
            table
        ),
        (RowStatus::Done, ..) => String::new(),
        (RowStatus::Skipped, ..) => outcome.detail.clone(),
        (.., Some(found)) => reason(found, &outcome.detail).unwrap_or_else(|| problem(found, app)),
        (RowStatus::Failed, ..) => String::new(),
        (RowStatus::Interrupted, ..) => {
            tr!(
                "Deskhand was stopped during this row. Close any form that it left half filled in the app."
            )
        }
        (RowStatus::Check, ..) => {
            tr!("Something went wrong after the app may have stored this row.")
        }
    }
}

/// The step and its own error, for a failure whose code says too little. That error is the second line of the `report`.
fn reason(problem: &Problem, report: &str) -> Option<String> {
    let (label, words) =
        problem.step.as_ref().filter(|_| problem.cause == Cause::Step(Code::ActionFailed))?;
    let error = report.lines().nth(1)?;
    // The role before an element's name means nothing to most users.
    let named = error.split_once(' ').map(|(_, rest)| rest).filter(|rest| rest.starts_with('"'));
    Some(format!("{} {}", step(label, words), localize(named.unwrap_or(error))))
}

pub(super) fn step(label: &str, words: &str) -> String {
    tr!("Step {label}: {words}", label, words)
}

/// Says what went wrong, and what to do about it. `app` is the one that the script starts in.
pub(super) fn problem(problem: &Problem, app: Option<&str>) -> String {
    match &problem.cause {
        Cause::Step(code) => failure(*code, problem.step.is_some(), app),
        Cause::Scripted(reason) => reason.clone(),
        Cause::AppObjected => tr!("The app showed a message that the script does not expect."),
        Cause::FieldChanged(field) => {
            tr!(
                "The app changed “{field}” after it was filled in. See whether the app takes that value as it is written.",
                field
            )
        }
        Cause::NoEffect => tr!("The app showed no sign of having stored the row."),
        Cause::Unverified => {
            tr!("Every step ran, but Deskhand could not read back what it had entered.")
        }
        Cause::AppClosed => tr!("The app has closed. Open it again before you go on."),
        Cause::NotCleared => tr!(
            "The row that went wrong has left a half-filled form in the app. Close or clear it before you run again."
        ),
        Cause::FormOpen(title) => tr!(
            "“{title}” is still open in the app, so nothing was entered. Close it, then run again. If the script itself leaves it open, add a last step that closes it.",
            title
        ),
        Cause::Corrected { column, was } => tr!(
            "This row was entered before, when “{column}” was “{was}”. If you have only corrected it, do the same in the app by hand.",
            column,
            was
        ),
        Cause::MayBeNew => tr!(
            "An equal row was entered from a file of this name, but that file has changed since, so this one may be new."
        ),
    }
}

fn failure(code: Code, is_in_step: bool, app: Option<&str>) -> String {
    match (code, app) {
        (Code::AppNotFound | Code::WindowNotFound, Some(app)) if !is_in_step => {
            tr!(
                "{app} is not open. Open it as it was when the script was recorded, then run again.",
                app
            )
        }
        (Code::AppNotFound | Code::WindowNotFound, _) => {
            tr!("The app or its window was not found. Open it, then run again.")
        }
        (Code::ElementNotFound | Code::StaleRef, _) => tr!(
            "The button or field of this step was not found. Bring the app back to where the script starts, or pick the step's target again in the editor."
        ),
        (Code::AmbiguousTarget, _) => {
            tr!("Several things on the screen fit this step. Pick its target again in the editor.")
        }
        (Code::Timeout, _) => tr!("What this step waits for did not happen in time."),
        (Code::AppUnresponsive, _) => tr!("The app does not respond. Wait for it, then run again."),
        (Code::PolicyDenied, _) => {
            tr!("This was not allowed, by your answer or by your safety rules.")
        }
        (Code::PermDenied, _) => {
            tr!("The system has refused this. Deskhand may lack a permission.")
        }
        (Code::PlatformNotSupported, _) => tr!("Deskhand cannot do this on this desktop."),
        (Code::Stopped, _) => tr!("Stopped."),
        _ if is_in_step => tr!(
            "This step did not work. See whether the app takes the row's values as they are written."
        ),
        _ => tr!(
            "The run could not start, or could not go on. Another run may be using this table, or a value or a model may be missing."
        ),
    }
}
