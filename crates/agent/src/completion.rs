//! Decides whether a task that ended with an answer counts as done.

use deskhand_toolbox::{
    Call, CallReport, Code, Detail, EffectKind, Output, Tool, ToolError, ToolKind, tr,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// The `outcome` tool, with which the model declares the task finished or unfinished.
pub(crate) struct OutcomeTool;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    finished: bool,
}

impl Tool for OutcomeTool {
    type Args = Args;
    const NAME: &str = "outcome";
    const KIND: ToolKind = ToolKind::Think;
    const DESCRIPTION: &str =
        "Say whether the task is finished. Needed only if it is not, or if your last call failed.";
    const EFFECTS: &[EffectKind] = &[];

    fn summary(args: &Args) -> String {
        if args.finished { "finished" } else { "unfinished" }.into()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        call.report(Detail::Outcome { finished: args.finished });
        Ok("Noted. Now give your answer.".to_owned().into())
    }
}

/// Tracks the calls which show that a task is unfinished.
#[derive(Default)]
pub(crate) struct CompletionTracker {
    is_declared_unfinished: bool,
    /// The tool of the last change, if that failed.
    failed_change: Option<String>,
    /// The tool of the last command or server call, if that was refused, timed out or could not start.
    blocked_command: Option<String>,
}

impl CompletionTracker {
    /// Records a call of `tool`.
    pub(crate) fn note(&mut self, tool: &str, report: &CallReport) {
        let error = report.result.as_ref().err().map(|error| error.code);
        match report.kind {
            ToolKind::Edit | ToolKind::Operate | ToolKind::Input => {
                self.failed_change = error.map(|_| tool.into());
            }
            // A sub-agent's success says nothing of an earlier change, since it may only have searched.
            ToolKind::Delegate => match error {
                Some(Code::ActionFailed) => self.failed_change = Some(tool.into()),
                Some(_) => {}
                None => _ = self.failed_change.take_if(|failed| failed == tool),
            },
            ToolKind::Execute | ToolKind::Remote => {
                let is_blocked = error.is_some_and(|code| code != Code::ActionFailed);
                self.blocked_command = is_blocked.then(|| tool.into());
            }
            _ => {}
        }
        for detail in &report.details {
            if let Detail::Outcome { finished } = detail {
                *self = Self { is_declared_unfinished: !finished, ..Self::default() };
            }
        }
    }

    /// Why the task counts as not done, if it does.
    pub(crate) fn reason(&self) -> Option<String> {
        match (&self.failed_change, &self.blocked_command) {
            _ if self.is_declared_unfinished => {
                Some(tr!("The model says that the task is unfinished."))
            }
            (Some(tool), _) => Some(tr!(
                "The task counts as unfinished, since its last `{tool}` failed or was refused.",
                tool
            )),
            (_, Some(tool)) => Some(tr!(
                "The task counts as unfinished, since its last `{tool}` was refused, timed out or could not start.",
                tool
            )),
            _ => None,
        }
    }
}
