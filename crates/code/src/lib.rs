//! The tools for files and commands: `read`, `write`, `edit`, `search`, `shell` and `job`; and undo.
//!
//! Files are bytes here. Text is decoded only to be shown, so an edit leaves every byte that it
//! does not replace as it was, whatever the encoding and line endings.

mod edit;
mod job;
mod read;
mod sandbox;
mod search;
mod seen;
mod shell;
pub mod undo;
mod write;

use deskhand_toolbox::{Code, DynTool, EffectKind, Output, ToolError, Toolbox};
pub use read::is_picture;

/// The tools. Dropping them ends every process that `shell` started.
pub fn tools() -> Vec<Box<dyn DynTool>> {
    let (seen, jobs) = (seen::Seen::default(), job::Jobs::default());
    vec![
        Box::new(read::Read(seen.clone())),
        Box::new(write::Write(seen.clone())),
        Box::new(edit::Edit(seen)),
        Box::new(search::Search),
        Box::new(shell::Shell(jobs.clone())),
        Box::new(jobs),
    ]
}

/// Adds to `attached` what `read` gives for a file that the user has named, and so approved.
pub async fn attach(path: &str, toolbox: &Toolbox, attached: &mut Output) -> Result<(), ToolError> {
    let call = toolbox.begin("attach", &[EffectKind::Read]);
    call.approve_read(call.workspace().resolve(path)?);
    let file =
        read::Read(seen::Seen::default()).invoke(&serde_json::json!({"path": path}), &call).await?;
    attached.text += &format!("\n{path}:\n{}\n", file.text);
    attached.images.extend(file.images);
    Ok(())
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
