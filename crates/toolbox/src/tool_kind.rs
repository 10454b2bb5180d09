//! The kinds of tool.

use serde::{Deserialize, Serialize};

/// What a tool is for. The agent and the front ends go by a tool's kind, and never by its name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    /// Reads a file or a resource.
    Read,
    /// Searches files, past calls or tools.
    Search,
    /// Changes a file.
    Edit,
    /// Runs the shell command in its argument `command`.
    Execute,
    /// Checks on work in the background, so repeating a call is normal.
    Poll,
    /// Reads an app's windows, or captures them. An argument `path` names the file that the picture is saved to.
    Look,
    /// Runs desktop steps or a script, which can be saved as a script.
    Operate,
    /// Acts on the desktop through another program's interface, which cannot be saved as a script.
    Input,
    /// Calls a tool of an MCP server.
    Remote,
    /// Hands a task to a sub-agent, whose calls are reported as its children.
    Delegate,
    /// Keeps the agent's own plan and notes.
    Think,
    /// An unknown tool, or a call in a trace that has no kinds.
    #[default]
    #[serde(other)]
    Other,
}

impl ToolKind {
    /// Whether a tool of this kind only gives its caller something to read.
    pub(crate) fn only_reads(self) -> bool {
        matches!(self, Self::Read | Self::Search | Self::Look)
    }
}
