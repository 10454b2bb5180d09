//! The tools for files and commands: `read`, `write`, `edit`, `search`, `shell`, `job` and `fetch`; and undo.
//!
//! A model sees text with no BOM and with `\n` line endings. Its changes are saved in the file's original encoding and
//! line endings, and a file that would not survive that round trip is not rewritten.

mod edit;
mod fetch;
mod git;
mod hooks;
mod interpreter;
mod job;
mod near_miss;
mod powershell;
mod read;
mod sandbox;
mod search;
mod shell;
mod text_file;
pub mod undo;
mod write;

use deskhand_toolbox::{Code, DynTool, EffectKind, Output, ToolError, Toolbox};
pub use hooks::{CommandHooks, HookSettings};
pub use job::{JobState, JobSummary, Jobs};
pub use read::is_picture;
use sandbox::Sandbox;
pub use sandbox::isolation_works;
use shell::Shell;

/// Who calls a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Client {
    /// A model. It gets long text in pages, with notes, and may replace only a file that it has read.
    Model,
    /// A script. It takes a result as a value, so it gets all of that or an error, and no notes.
    Script,
}

/// Creates the tools. `shell` leaves in `jobs` the commands that outlast their call.
pub fn tools(jobs: &Jobs) -> Vec<Box<dyn DynTool>> {
    vec![
        Box::new(read::Read(Client::Model)),
        Box::new(write::Write(Client::Model)),
        Box::new(edit::Edit),
        Box::new(search::Search),
        Box::new(Shell {
            jobs: jobs.clone(),
            client: Client::Model,
            sandbox: Sandbox::following_mode(),
        }),
        Box::new(job::JobTool(jobs.clone())),
        Box::new(fetch::Fetch),
    ]
}

/// Reads a file that the user has named, and so approved, and appends the output of `read` to `attached`.
pub async fn attach(path: &str, toolbox: &Toolbox, attached: &mut Output) -> Result<(), ToolError> {
    let call = toolbox.begin("attach", &[EffectKind::Read]);
    call.approve_read(call.workspace().resolve(path)?);
    let file = read::Read(Client::Model).invoke(&serde_json::json!({"path": path}), &call).await?;
    attached.text += &format!("\n{path}:\n{}\n", file.text);
    attached.images.extend(file.images);
    Ok(())
}

/// Creates only the `shell` tool.
pub fn shell() -> Box<dyn DynTool> {
    Box::new(Shell { jobs: Jobs::default(), client: Client::Model, sandbox: Sandbox::default() })
}

/// Creates a `shell` tool whose result is exactly the command's standard output.
pub fn capturing_shell() -> Box<dyn DynTool> {
    Box::new(Shell { jobs: Jobs::default(), client: Client::Script, sandbox: Sandbox::default() })
}

/// Creates the tools for files, as a script calls them.
pub fn file_tools_for_scripts() -> Vec<Box<dyn DynTool>> {
    vec![
        Box::new(read::Read(Client::Script)),
        Box::new(write::Write(Client::Script)),
        Box::new(edit::Edit),
        Box::new(search::Search),
    ]
}

/// Runs slow file work on a blocking thread, so that Ctrl+C and the time limit still take effect.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| ToolError::new(Code::ActionFailed, error.to_string()))?
}
