//! What runs before and after a tool.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::{Call, DynTool, Toolbox};
use crate::{Output, Permit, ToolError, effect, lock};

/// Runs around each call of a tool.
#[async_trait]
pub trait Hook: Send + Sync {
    /// Called before `tool`, which does not run if this fails.
    async fn before(&self, tool: &str, arguments: &Value, call: &Call<'_>)
    -> Result<(), ToolError>;

    /// Called when `tool` has ended. Returns the notes to add to its `result`.
    async fn after(
        &self,
        tool: &str,
        arguments: &Value,
        result: &Result<Output, ToolError>,
        call: &Call<'_>,
    ) -> Vec<String>;
}

impl Toolbox {
    /// Adds `hook`, which runs after those that were added earlier.
    pub fn with_hook(mut self, hook: Arc<dyn Hook>) -> Self {
        self.hooks.push(hook);
        self
    }
}

impl Call<'_> {
    /// Runs `tool`, which is called `name`, between the toolbox's hooks.
    pub async fn invoke_with_hooks(
        &self,
        name: &str,
        tool: &dyn DynTool,
        arguments: &Value,
    ) -> Result<Output, ToolError> {
        for hook in &self.toolbox().hooks {
            hook.before(name, arguments, self).await?;
        }
        let result = tool.invoke(arguments, self).await;
        self.end_effects().await;
        for hook in &self.toolbox().hooks {
            let notes = hook.after(name, arguments, &result, self).await;
            lock(&self.notes).extend(notes);
        }
        result
    }

    /// Permits the command of a hook. The user has set that up, so the gate has no say, but undo is told of it.
    pub async fn permit_hook(&self, run: effect::Run) -> Permit<effect::Run> {
        if let Some(observer) = &self.toolbox().observer {
            observer.before((&run).into(), self.toolbox().events()).await;
        }
        Permit(run)
    }

    /// The hooks' notes, masked, as a text to append to the result.
    pub(super) fn take_notes(&self) -> String {
        let notes = std::mem::take(&mut *lock(&self.notes));
        notes.iter().map(|note| format!("\n\n{}", self.toolbox().events().masked(note))).collect()
    }
}
