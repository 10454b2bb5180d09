//! `!command` and `/jobs`: the commands that the user runs or stops.

use deskhand_code::{JobState, JobSummary};
use deskhand_toolbox::{Approver, abridge, tr};
use serde_json::json;

use super::Session;
use super::agent::AgentState;
use crate::{OpError, Reply};

/// The user watches the command and can stop it, so its limit is a day.
const TIMEOUT_SECONDS: u64 = 24 * 60 * 60;
const CALL_ID: &str = "user";
const COMMAND_CHARS: usize = 200;

impl Session {
    /// Runs `command` as the model's would run, but with no question. Its events show the result.
    pub(super) async fn run_shell(&mut self, command: &str) -> Result<Reply, OpError> {
        let AgentState { runtime, conversation, .. } = &mut self.agent;
        let toolbox = runtime.toolbox.clone().approved_by(Approver::Host);
        let shown = toolbox.events().masked(command);
        let arguments = json!({"command": command, "timeout": TIMEOUT_SECONDS}).to_string();
        toolbox.stop_signal().reset();
        runtime.checkpoints.begin(&format!("!{shown}"), Some(&conversation.id));
        let ended = self.queue.interruptible(toolbox.call(CALL_ID, "shell", &arguments)).await;
        runtime.checkpoints.finish(toolbox.events()).await;
        let result = match &ended {
            Ok(Ok(output)) => output.text.clone(),
            Ok(Err(error)) => error.message.clone(),
            Err(_) => format!(
                "They stopped it.{}",
                toolbox.take_interrupted_output(CALL_ID).unwrap_or_default()
            ),
        };
        // The command has run even if the note to the model cannot be stored.
        let _ = conversation
            .remark(&format!("The user ran this command: {shown}\n{}", result.trim_end()));
        ended.map(|_| Reply::Done)
    }

    pub(super) fn jobs(&self, stopped: Option<usize>) -> Result<Reply, OpError> {
        let runtime = self.runtime();
        if let Some(number) = stopped.filter(|&number| !runtime.jobs.stop(number)) {
            return Err(OpError::Invalid(tr!(
                "No job {number} is running. /jobs lists them.",
                number
            )));
        }
        let jobs = runtime.jobs.list();
        if jobs.is_empty() {
            return Ok(Reply::Note(tr!("There is no background job.")));
        }
        let line = |job: &JobSummary| {
            let command = runtime.toolbox.events().masked(&job.command).replace('\n', " ");
            format!("{}. {} ({})", job.id, abridge(&command, COMMAND_CHARS), state_of(job))
        };
        let hint =
            jobs.iter().any(|job| job.state.is_running()).then(|| tr!("/jobs stop N stops one."));
        Ok(Reply::List(jobs.iter().map(line).chain(hint).collect()))
    }
}

fn state_of(job: &JobSummary) -> String {
    match (job.state, job.age.as_secs()) {
        (JobState::Running | JobState::Lingering(_), seconds @ ..120) => {
            tr!("running for {seconds} s", seconds)
        }
        (JobState::Running | JobState::Lingering(_), seconds) => {
            tr!("running for {minutes} min", minutes = seconds / 60)
        }
        (JobState::Exited(status), _) if let Some(status) = status.code() => {
            tr!("exit status {status}", status)
        }
        _ => tr!("stopped"),
    }
}
