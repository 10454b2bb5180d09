//! The tools for files and commands: `read`, `write`, `edit`, `search` and `shell`.
//!
//! Files are bytes here. Text is decoded only to be shown, so an edit leaves every byte that it
//! does not replace as it was, whatever the encoding and line endings.

mod edit;
mod read;
mod search;
mod shell;
mod write;

use deskhand_toolbox::{Code, DynTool, ToolError};

/// The tools. Dropping them ends every process that `shell` started.
pub fn tools() -> Vec<Box<dyn DynTool>> {
    vec![
        Box::new(read::Read),
        Box::new(write::Write),
        Box::new(edit::Edit),
        Box::new(search::Search),
        shell(),
    ]
}

/// `shell` alone.
pub fn shell() -> Box<dyn DynTool> {
    Box::new(shell::Shell::default())
}

/// Runs slow file work on a thread of its own, so that Ctrl+C and the time limit still act.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| ToolError::new(Code::ActionFailed, error.to_string()))?
}
