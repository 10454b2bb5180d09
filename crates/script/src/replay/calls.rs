//! Runs the hints that reach other systems: `call`, `shell` and `output`.

use std::sync::Arc;

use deskhand_desktop::Driver;
use deskhand_toolbox::{Call, DynTool, Output, ToolError};
use serde_json::json;

use super::runner::Runner;
use crate::format::{Hint, ToolCall, Values, command};
use crate::plan::Plan;
use crate::{Result, Scripts};

/// A command in a script may be a build or a backup, which takes longer than one that a model tries.
const COMMAND_SECONDS: u64 = 600;

impl Scripts {
    async fn tool_for(&self, tool_call: &ToolCall) -> Result<Arc<dyn DynTool>> {
        self.tools.find(tool_call.server.as_deref(), &tool_call.tool).await
    }

    /// Starts the servers that `plan` calls, and fails if one lacks its tool.
    pub(super) async fn check_calls(&self, plan: &Plan, call: &Call<'_>) -> Result<()> {
        for (instruction, tool_call) in plan.calls() {
            self.tool_for(tool_call).await.map_err(|error| {
                let message = format!("{}: {}", instruction.location(call), error.message);
                ToolError { message, ..error }
            })?;
        }
        Ok(())
    }
}

impl Runner<'_, '_> {
    pub(super) async fn call_tool(
        &mut self,
        hint: &Hint,
        tool_call: &ToolCall,
        values: &Values,
    ) -> Result<Output> {
        let tool = self.scripts.tool_for(tool_call).await?;
        let arguments = tool_call.fill(values, &serde_json::json!(tool.spec().schema));
        self.invoke(&*tool, &arguments, Some(hint)).await
    }

    /// Runs the command of `hint` with `shell`.
    pub(super) async fn run_command(
        &mut self,
        shell: &dyn DynTool,
        hint: &Hint,
        line: &str,
        values: &Values,
    ) -> Result<String> {
        let arguments = json!({"command": command::fill(line, values), "timeout": COMMAND_SECONDS});
        let varies = !hint.placeholders().is_empty();
        Ok(self.invoke(shell, &arguments, varies.then_some(hint)).await?.text)
    }

    /// Invokes `tool`. With a `hint`, one approval covers that hint with any values, and nothing else.
    async fn invoke(
        &mut self,
        tool: &dyn DynTool,
        arguments: &serde_json::Value,
        hint: Option<&Hint>,
    ) -> Result<Output> {
        // The tool may read an exported file, or be another Deskhand.
        self.write_exports().await?;
        self.driver.iter().for_each(Driver::release_input);
        let work = tool.invoke(arguments, self.call);
        match hint {
            Some(hint) => self.call.as_template(hint.to_string(), work).await,
            None => work.await,
        }
    }
}
