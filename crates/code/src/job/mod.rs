//! `job`: types into a command that runs in the background, waits for it, or stops it.

mod keyboard;
mod log;
mod screen;
mod table;
mod wait;

use std::time::Duration;

use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, ToolKind, effect};
pub(crate) use keyboard::Keyboard;
pub(crate) use log::Log;
use schemars::JsonSchema;
use serde::Deserialize;
pub(crate) use table::{BackgroundJob, Started};
pub use table::{JobState, JobSummary, Jobs};
pub(crate) use wait::{Awaited, describe_exit};

/// How long a call that names no limit waits for a pause in the output.
const PAUSE_LIMIT_SECONDS: u64 = 5;
/// How long a call that names no limit waits for a text.
const TEXT_LIMIT_SECONDS: u64 = 60;
const MAX_WAIT_SECONDS: u64 = 3600;
const NO_ANSWER: &str = if cfg!(windows) {
    " A REPL may answer only if it is started with a flag such as -i."
} else {
    " A REPL may answer only if it is started with `terminal`."
};

pub(crate) struct JobTool(pub Jobs);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    id: usize,
    /// Line to type; or \n, ^C, ^D
    input: Option<String>,
    /// Most seconds to wait for its end
    wait: Option<u64>,
    /// Wait only until it prints this text
    until: Option<String>,
    stop: Option<bool>,
}

impl Args {
    /// The keys to type. Some models fill every field, so an empty text is none.
    fn keys(&self) -> Option<String> {
        self.input.as_deref().filter(|input| !input.is_empty()).map(keyboard::keys_for)
    }

    fn until(&self) -> Option<&str> {
        self.until.as_deref().filter(|text| !text.is_empty())
    }
}

impl Tool for JobTool {
    type Args = Args;
    const NAME: &str = "job";
    const KIND: ToolKind = ToolKind::Poll;
    const DESCRIPTION: &str =
        "Get a background job's new output. Can also type into it, wait for it or stop it.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Input];

    fn summary(args: &Args) -> String {
        let mut summary = args.id.to_string();
        summary
            .extend(args.keys().and(args.input.as_ref()).map(|input| format!(" type {input:?}")));
        summary.extend(args.until().map(|text| format!(" until {text:?}")));
        summary.extend((args.stop == Some(true)).then_some(" stop"));
        summary
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let (id, keys) = (args.id, args.keys());
        let has_echo =
            self.0.with(id, |job| job.keyboard.as_ref().is_some_and(Keyboard::echoes))?;
        if args.stop == Some(true) {
            self.0.with(id, |job| job.stop(JobState::Stopped))?;
        } else if let Some(keys) = &keys {
            self.type_into(id, keys, call).await?;
        }
        let (awaited, seconds) = match (args.until(), args.wait) {
            (Some(text), seconds) => {
                let echoed = keys.as_deref().filter(|_| has_echo).unwrap_or_default();
                let awaited = Awaited::Text { text, echoes: echoed.matches(text).count() };
                (awaited, seconds.unwrap_or(TEXT_LIMIT_SECONDS))
            }
            (None, Some(seconds)) if has_echo || keys.is_some() => (Awaited::Prompt, seconds),
            (None, Some(seconds)) => (Awaited::End, seconds),
            // The echo is followed by a pause for as long as the program works on the line.
            (None, None) if has_echo && keys.is_some() => (Awaited::Prompt, PAUSE_LIMIT_SECONDS),
            (None, None) => (Awaited::Pause, PAUSE_LIMIT_SECONDS),
        };
        let limit = Duration::from_secs(seconds.min(MAX_WAIT_SECONDS));
        let report = self.0.wait(id, awaited, limit, call).await?;
        let mut state = report.describe_state();
        state.extend(report.remark.map(|remark| format!(" {remark}")));
        if keys.is_some() && !has_echo && report.printed.is_empty() && report.state.is_running() {
            state += NO_ANSWER;
        }
        Ok(format!("{}[{state}]", report.printed).into())
    }
}

impl JobTool {
    async fn type_into(&self, id: usize, keys: &str, call: &Call<'_>) -> Result<(), ToolError> {
        let ended = || {
            let why = format!(
                "Nothing was typed: job {id} has ended. Call `job` without `input` for its last output."
            );
            ToolError::new(Code::ActionFailed, why)
        };
        let describe = |job: &mut BackgroundJob| {
            let is_running = job.state().is_running();
            let keyboard = job.keyboard.as_ref().filter(|_| is_running).ok_or_else(ended)?;
            keyboard.check(keys).map(|()| effect::Input {
                job: id,
                command: job.command.clone(),
                line_start: keyboard.line_start().into(),
                text: keys.into(),
                is_isolated: job.is_isolated,
            })
        };
        let permit = call.permit(self.0.with(id, describe)??).await?;
        crate::git::check(&permit.lines(), call.rules()).await?;
        self.0.with(id, |job| {
            job.unmatched.clear();
            job.keyboard.as_mut().ok_or_else(ended)?.type_text(&permit)
        })?
    }
}
