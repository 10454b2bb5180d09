//! A small app of Deskhand's own, on which `doctor self` tries the back end.
//!
//! It has one text field and the button Save, which opens a modal dialog with the button OK. It runs as a process of
//! its own, and prints a line for each button whose handler has run, so that a check goes by what the app received.

use std::fmt;

/// The title of the main window.
pub const TITLE: &str = "Deskhand self-test";
/// The text that the field starts with.
pub const FIRST_TEXT: &str = "old";
/// The main window's button.
pub const SAVE: &str = "Save";
/// The title of the dialog.
pub const DIALOG_TITLE: &str = "Saved";
/// The dialog's button.
pub const OK: &str = "OK";

/// What the app prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Report {
    /// Save was pressed while the field held this text.
    Saved(String),
    /// OK was pressed.
    Confirmed,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Saved(text) => write!(f, "saved {text}"),
            Self::Confirmed => f.write_str("confirmed"),
        }
    }
}

impl Report {
    /// The report on a line of the app's output. Any other line is an error message.
    pub fn parse(line: &str) -> Option<Self> {
        let saved = line.strip_prefix("saved ").map(|text| Self::Saved(text.into()));
        saved.or((line == "confirmed").then_some(Self::Confirmed))
    }

    #[cfg(not(target_os = "macos"))]
    pub(crate) fn print(&self) {
        use std::io::Write;
        // This fails only if the check has gone, and the app is then about to be ended.
        let _ = writeln!(std::io::stdout(), "{self}");
    }
}
