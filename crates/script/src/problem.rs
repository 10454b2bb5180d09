//! Why a row or a run went wrong, in parts that a front end can put in its own words.

use std::path::PathBuf;

use deskhand_toolbox::Code;
use serde::{Deserialize, Serialize};

/// Why a row or a run went wrong. A batch's journal stores it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The kind of problem.
    pub cause: Cause,
    /// The label and the words of the step at which it showed.
    pub step: Option<(String, String)>,
    /// What the app said, in a dialog or in its window.
    pub app_message: Option<String>,
    /// A picture of the screen. Only the newest of these files are kept.
    pub picture: Option<PathBuf>,
}

/// A kind of [`Problem`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A step failed with this code.
    Step(Code),
    /// The script's `fail` gave this reason.
    Scripted(String),
    /// The app showed a dialog or an error that the script does not expect.
    AppObjected,
    /// The app changed the field of this name after the script had set it.
    FieldChanged(String),
    /// The app showed no effect of the step that stores the row.
    NoEffect,
    /// An input could not be read back.
    Unverified,
    /// The app has closed.
    AppClosed,
    /// What an earlier row left in the app would affect the next one.
    NotCleared,
    /// The dialog of this title, which a row opens, was open before the row began.
    FormOpen(String),
    /// The row differs in only one value from a finished one that has left the table.
    Corrected {
        /// The name of that value's column.
        column: String,
        /// What the value was.
        was: String,
    },
    /// The row equals a finished one, but the file may now hold another day's rows.
    MayBeNew,
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self { cause, step: None, app_message: None, picture: None }
    }
}
