//! The user's commands that run before and after a tool.

use std::io::{self, Seek, Write};
use std::num::NonZeroU32;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_toolbox::effect::{Confinement, Run};
use deskhand_toolbox::{Call, Code, Hook, Output, Patterns, Permit, ToolError, abridge, tr};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::job::{Log, describe_exit};
use crate::sandbox::Sandbox;
use crate::{Client, interpreter};

const DEFAULT_TIMEOUT_SECONDS: u32 = 30;
/// The most of a hook's output that is passed on.
const MAX_OUTPUT_CHARS: usize = 4000;

/// One `[[hooks]]` section of the settings.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookSettings {
    /// Whether the hook runs `before` or `after` the tool.
    when: When,
    /// The names of the tools, which may contain the wildcards `*` and `?`. A tool of an MCP server is called
    /// `SERVER__TOOL`.
    tools: Patterns,
    /// The command. It runs without approval, in the workspace and in the same shell as the model's commands.
    command: String,
    /// The time limit in seconds. The default is 30. Processes that the hook starts always end with it.
    timeout: Option<NonZeroU32>,
    /// Set this to `false` to run the hook outside the sandbox. By default it is confined like the model's commands,
    /// because it may run files that the model wrote.
    sandbox: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Before,
    After,
}

/// Runs the hooks of the settings, in their order.
pub struct CommandHooks {
    hooks: Vec<HookSettings>,
    /// A hook may run files that the model has written, so it is held as the model's commands are.
    sandbox: Sandbox,
}

/// How a hook's command has ended.
struct Ran {
    printed: String,
    /// What went wrong, as a sentence.
    failure: Option<String>,
}

impl CommandHooks {
    /// The runner of these `hooks`.
    pub fn new(hooks: Vec<HookSettings>) -> Self {
        Self { hooks, sandbox: Sandbox::following_mode() }
    }

    fn matching(&self, when: When, tool: &str) -> Vec<&HookSettings> {
        self.hooks.iter().filter(|hook| hook.when == when && hook.tools.matches(tool)).collect()
    }

    async fn run(&self, hook: &HookSettings, input: &Value, call: &Call<'_>) -> Ran {
        let confinement = match hook.sandbox {
            Some(false) => Confinement::Lifted { is_retry: false },
            _ => self.sandbox.confinement(false, call.rules()).await,
        };
        let run = Run { command: hook.command.clone(), confinement, is_background: false };
        let permit = call.permit_hook(run).await;
        let seconds = hook.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU32::get);
        let ran = self.execute(&permit, seconds, input, call).await;
        call.end_effects().await;
        let ran = ran.unwrap_or_else(|error| Ran {
            printed: String::new(),
            failure: Some(format!("It cannot be run: {error}.")),
        });
        if ran.failure.is_some()
            && self.sandbox.blockage(&ran.printed, &permit, call.rules()).is_some()
        {
            call.toolbox().events().notice(tr!(
                "The sandbox seems to have blocked the hook `{command}`. To run it outside, give it sandbox = false.",
                command = hook.command
            ));
        }
        ran
    }

    async fn execute(
        &self,
        permit: &Permit<Run>,
        seconds: u32,
        input: &Value,
        call: &Call<'_>,
    ) -> io::Result<Ran> {
        // Unlike a pipe, a file holds nobody up if the hook does not read it.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(format!("{input}\n").as_bytes())?;
        stdin.rewind()?;
        let (log, pipe) = Log::of_pipe(call.spool())?;
        let mut command = interpreter::command(&permit.command, Client::Script, call.rules());
        command.stdin(stdin).stdout(pipe.try_clone()?).stderr(pipe);
        let mut job = self.sandbox.spawn(command, false, permit, call)?;
        let ended = timeout(Duration::from_secs(seconds.into()), job.wait()).await;
        drop(job);
        let failure = match ended.ok().transpose()? {
            Some(status) => (!status.success()).then(|| describe_exit(status)),
            None => Some(format!("It was killed after {seconds} s, which is its `timeout`.")),
        };
        let unshown = log.reader()?;
        // A secret could not be recognised once it was cut.
        let printed = call.toolbox().events().masked(&log.collect(unshown, call).await?);
        Ok(Ran { printed: abridge(printed.trim(), MAX_OUTPUT_CHARS), failure })
    }
}

impl Ran {
    fn into_text(self) -> String {
        let printed = Some(self.printed).filter(|text| !text.is_empty());
        printed.into_iter().chain(self.failure).collect::<Vec<_>>().join("\n")
    }
}

#[async_trait]
impl Hook for CommandHooks {
    async fn before(
        &self,
        tool: &str,
        arguments: &Value,
        call: &Call<'_>,
    ) -> Result<(), ToolError> {
        for hook in self.matching(When::Before, tool) {
            let input = json!({"when": "before", "tool": tool, "arguments": arguments});
            let ran = self.run(hook, &input, call).await;
            if ran.failure.is_some() {
                let message = format!(
                    "A hook of the user's has blocked this call, so nothing was done.\n{}",
                    ran.into_text()
                );
                return Err(ToolError::new(Code::PolicyDenied, message));
            }
        }
        Ok(())
    }

    async fn after(
        &self,
        tool: &str,
        arguments: &Value,
        result: &Result<Output, ToolError>,
        call: &Call<'_>,
    ) -> Vec<String> {
        let text = result.as_ref().map_or_else(|error| &error.message, |output| &output.text);
        let mut notes = Vec::new();
        for hook in self.matching(When::After, tool) {
            let input = json!({
                "when": "after",
                "tool": tool,
                "arguments": arguments,
                "ok": result.is_ok(),
                "result": call.toolbox().events().masked(text),
            });
            let said = self.run(hook, &input, call).await.into_text();
            notes.extend(
                (!said.is_empty()).then(|| format!("[A hook of the user's adds:]\n{said}")),
            );
        }
        notes
    }
}
