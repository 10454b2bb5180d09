//! Markdown scripts, which repeat a task without a model.
//!
//! `format` parses a file into steps. `plan` joins it with the scripts that it runs, and finds every fault that can be
//! found without running it. `replay` then runs that plan, once or for each of a table's `rows`. `draft` goes the other
//! way, from recorded steps to a file in the `library`, and `edit` changes such a file in place.
//!
//! A parameter is filled in after its hint is parsed, so its value can never become syntax.

mod arguments;
mod batch;
mod check;
mod clock;
mod draft;
mod edit;
mod fields;
mod file_name;
mod format;
mod library;
mod permissions;
mod plan;
mod preview;
mod problem;
mod prose;
mod replay;
mod request;
mod rows;
mod saved_tool;
mod tool;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use deskhand_desktop::Desktop;
pub use deskhand_desktop::Recording;
pub use deskhand_table::date::Order;
pub use deskhand_table::number::Mark;
use deskhand_toolbox::{Code, DynTool, EffectKind, Output, ToolError, Toolbox};
pub use draft::{Draft, StepLog};
pub use edit::{Edit, Outline, Overview, ScriptFile};
pub use format::{BadValue, MAX_SCRIPT_BYTES, Spelling};
pub use library::Library;
pub use permissions::Permissions;
pub use preview::{Preview, PreviewParameter, ValueSource};
pub use problem::{Cause, Problem};
pub use prose::describe_step;
pub use replay::{BatchControl, BatchState, Ending, Job};
pub use request::{Data, Part, Request, Shard};
pub use rows::{
    Fault, OtherRow, PreviewColumn, PreviewRow, RowFault, RowOutcome, RowState, TablePreview,
    Verdicts,
};
pub use workers::{Coordinator, Worker};

/// The most turns that a model gets for one step.
const MAX_MODEL_TURNS: u32 = 10;

/// The kinds of effect that a script may ask the gate for.
pub const EFFECTS: &[EffectKind] = &[
    EffectKind::Look,
    EffectKind::Operate,
    EffectKind::Run,
    EffectKind::Read,
    EffectKind::Write,
    EffectKind::Remote,
];

/// The script library, and the services that running a script needs.
pub struct Scripts {
    /// The saved scripts.
    pub library: Library,
    /// The desktop, or why there is none.
    pub desktop: Result<Desktop, String>,
    /// The `shell` tool.
    pub shell: Box<dyn DynTool>,
    /// Like `shell`, but its result is only the command's standard output.
    pub capture: Box<dyn DynTool>,
    /// The tools that `call` reaches.
    pub tools: Arc<dyn ToolSource>,
    /// The model for steps without a hint. If there is none, a calling model is asked to do them.
    pub model: Option<Box<dyn ModelClient>>,
    /// The steps of this session, from which a script can be drafted.
    pub step_log: Arc<StepLog>,
    /// The folder for screenshots of failures.
    pub failures: PathBuf,
    /// The folder for the journals of batches.
    pub journals: PathBuf,
}

impl Scripts {
    /// The desktop, or an error that says why there is none.
    pub fn desktop(&self) -> Result<&Desktop> {
        let lacking = |why| {
            ToolError::new(Code::PlatformNotSupported, format!("This needs a desktop, and {why}."))
        };
        self.desktop.as_ref().map_err(lacking)
    }
}

/// Who asked for a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The user, on the command line, which approves reading the files named there.
    User,
    /// A model, through the `script` tool.
    Model,
    /// A model or a program, through a tool that can neither pause nor resume.
    Program,
}

/// Access to the built-in tools and the MCP servers, which this crate does not depend on.
#[async_trait]
pub trait ToolSource: Send + Sync {
    /// Fails if no such server is set up. It starts nothing.
    fn check_server(&self, server: &str) -> Result<()>;

    /// Finds a server's tool, or with no server a built-in one. It starts the server if that is not running.
    async fn find(&self, server: Option<&str>, tool: &str) -> Result<Arc<dyn DynTool>>;
}

/// Access to the configured model, which this crate does not depend on.
#[async_trait]
pub trait ModelClient: Send + Sync {
    /// Returns the model's name, or why there is no model.
    async fn name(&self) -> Result<String, String>;

    /// Runs `request` to its end. Returns one of its `verdicts`, and the rest of the model's answer.
    async fn run(
        &self,
        request: ModelRequest,
        toolbox: &Toolbox,
    ) -> Result<(&'static str, String), String>;
}

/// A small, separate task for a model, such as doing one step.
pub struct ModelRequest {
    /// The system prompt.
    pub instructions: deskhand_toolbox::Prompt,
    /// The task, with a screenshot for a model that has vision.
    pub input: Output,
    /// The tools that the model may use.
    pub tools: Vec<Box<dyn DynTool>>,
    /// The most turns that the model gets.
    pub max_turns: u32,
    /// The words that the model's final answer may start with.
    pub verdicts: &'static [&'static str],
}

type Result<T, E = ToolError> = std::result::Result<T, E>;

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError::new(Code::InvalidArgs, message))
}

fn failed(message: impl Into<String>) -> ToolError {
    ToolError::new(Code::ActionFailed, message)
}

fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("a valid pattern")
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
