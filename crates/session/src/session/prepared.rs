//! `/review` and `/init`: tasks whose instructions come with Deskhand.

use deskhand_toolbox::{Output, Repository, prompt, tr};

use super::Session;
use crate::{OpError, Reply};

impl Session {
    pub(super) async fn review(&mut self, what: &str) -> Result<Reply, OpError> {
        let runtime = &self.agent.runtime;
        let (toolbox, workspace) = (&runtime.toolbox, runtime.toolbox.workspace());
        let mut attached = Output::from(toolbox.prompts().get(prompt!("review")).to_owned());
        let has_git = Repository::top_above(workspace.root()).is_some();
        let task = match what {
            "" if has_git => {
                "Review the uncommitted changes, or the last commit if there are none.".into()
            }
            "" => {
                let changes = self.queue.interruptible(runtime.checkpoints.changes()).await??;
                if changes.is_empty() {
                    return Ok(Reply::Note(tr!(
                        "There is no Git repository here, and no task has changed a file. Say what to review: /review WHAT"
                    )));
                }
                let diffs = changes
                    .iter()
                    .map(|change| format!("\n{}\n{}", workspace.show(&change.path), change.diff()));
                let mut diffs = toolbox.events().masked(&diffs.collect::<String>());
                toolbox.spool().fit(&mut diffs, toolbox.max_output_bytes());
                attached.text += &diffs;
                "Review what the last task changed.".into()
            }
            what => format!("Review this: {what}"),
        };
        self.task(&task, attached).await
    }

    pub(super) async fn init(&mut self, wishes: &str) -> Result<Reply, OpError> {
        let instructions = self.runtime().toolbox.prompts().get(prompt!("init")).to_owned();
        let task = format!("Write an AGENTS.md for this project. {wishes}");
        self.task(task.trim_end(), instructions.into()).await
    }
}
