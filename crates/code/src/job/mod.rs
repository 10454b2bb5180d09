//! `job`: waits for a command that runs in the background, or stops it.

mod log;
mod table;
mod wait;

use std::time::Duration;

use deskhand_toolbox::{Call, EffectKind, Output, Tool, ToolError, ToolKind};
pub(crate) use log::Log;
use schemars::JsonSchema;
use serde::Deserialize;
pub(crate) use table::BackgroundJob;
pub use table::{JobState, JobSummary, Jobs};
pub(crate) use wait::{Awaited, describe_exit};

/// How long a call that names no limit waits for a pause in the output.
const PAUSE_LIMIT_SECONDS: u64 = 5;
/// How long a call that names no limit waits for a text.
const TEXT_LIMIT_SECONDS: u64 = 60;
const MAX_WAIT_SECONDS: u64 = 3600;

pub(crate) struct JobTool(pub Jobs);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    id: usize,
    /// Most seconds to wait for its end
    wait: Option<u64>,
    /// Wait only until it prints this text
    until: Option<String>,
    stop: Option<bool>,
}

impl Tool for JobTool {
    type Args = Args;
    const NAME: &str = "job";
    const KIND: ToolKind = ToolKind::Poll;
    const DESCRIPTION: &str = "Get a background job's new output, wait for it, or stop it.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Run];

    fn summary(args: &Args) -> String {
        match args.until.as_deref() {
            _ if args.stop == Some(true) => format!("{} stop", args.id),
            None | Some("") => args.id.to_string(),
            Some(text) => format!("{} until {text:?}", args.id),
        }
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        if args.stop == Some(true) {
            self.0.with(args.id, |job| job.stop(JobState::Stopped))?;
        }
        let (awaited, seconds) = match (args.until.as_deref(), args.wait) {
            (None | Some(""), None) => (Awaited::Pause, PAUSE_LIMIT_SECONDS),
            (None | Some(""), Some(seconds)) => (Awaited::End, seconds),
            (Some(text), seconds) => (Awaited::Text(text), seconds.unwrap_or(TEXT_LIMIT_SECONDS)),
        };
        let limit = Duration::from_secs(seconds.min(MAX_WAIT_SECONDS));
        let report = self.0.wait(args.id, awaited, limit, call).await?;
        let mut state = report.describe_state();
        state.extend(report.remark.map(|remark| format!(" {remark}")));
        Ok(format!("{}[{state}]", report.printed).into())
    }
}
