//! Finds the faults of a script without running it.

use deskhand_toolbox::Call;

use crate::format::Script;
use crate::plan::Plan;
use crate::{Caller, Draft, Library, Result, Scripts, invalid};

impl Scripts {
    /// Says whether a script needs a model, or fails with every fault in it and in the scripts that it runs.
    pub async fn check(&self, script: &str, call: &Call<'_>) -> Result<String> {
        let path = self.library.locate(script, Caller::User, call).await?;
        let plan = Plan::of(Script::read(&path)?, &self.library, call)?;
        let unknown = plan.calls().filter_map(|(instruction, tool_call)| {
            let error = self.tools.check_server(tool_call.server.as_ref()?).err()?;
            Some(format!("{}: {}", instruction.location(call), error.message))
        });
        unknown.reduce(|all, line| all + "\n" + &line).map_or(Ok(()), invalid)?;
        let unhinted = plan
            .unhinted()
            .map(|instruction| instruction.label.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let need = if unhinted.is_empty() {
            "It needs no model".into()
        } else {
            format!("A model must do: {unhinted}")
        };
        Ok(format!("{}: no faults. {need}.", call.workspace().show(&plan.script.path)))
    }
}

impl Library {
    /// Fails with the faults that `draft` would have under this name.
    pub fn check_draft(&self, name: &str, draft: &Draft, call: &Call<'_>) -> Result<()> {
        let draft = draft.named(name);
        let script = Script::parse(&self.path_for(name)?, draft.text);
        Plan::of_unsaved(script, self, call).map(drop)
    }
}
