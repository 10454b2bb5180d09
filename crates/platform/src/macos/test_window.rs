//! The test window of [`crate::test_window`], as two of AppleScript's dialogs.

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::test_window::{DIALOG_TITLE, FIRST_TEXT, OK, Report, SAVE, TITLE};
use crate::{Error, Result};

/// Replaces this process by one that shows the test window.
pub async fn show_test_window() -> Result<()> {
    let (saved, confirmed) = (Report::Saved(String::new()), Report::Confirmed);
    let script = format!(
        r#"activate
set entry to "{FIRST_TEXT}"
repeat
set entry to text returned of (display dialog "Name" default answer entry with title "{TITLE}" buttons {{"{SAVE}"}})
log "{saved}" & entry
display dialog "{DIALOG_TITLE}" with title "{DIALOG_TITLE}" buttons {{"{OK}"}}
log "{confirmed}"
end repeat"#
    );
    // `log` writes to standard error.
    let error = Command::new("osascript").args(["-e", &script]).stderr(std::io::stdout()).exec();
    Err(Error::Unavailable(format!("osascript cannot be started: {error}")))
}
