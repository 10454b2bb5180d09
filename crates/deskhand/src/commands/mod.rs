//! One module for each command.

pub mod app;
pub mod doctor;
pub mod history;
mod jobs;
pub mod mcp;
pub mod offscreen;
pub mod reference;
pub mod run;
pub mod schedule;
pub mod script;
pub mod setup;
mod template;
pub mod test;
pub mod trace;
pub mod ui;
pub mod watch;
pub mod wizard;

use std::path::PathBuf;
use std::time::Duration;

use deskhand_config::{
    Config, ConfigError, RuntimeOptions, ServerOptions, ToolRuntime, ToolSet, Trust, WatchMode,
};
use deskhand_session::SessionOptions;
use deskhand_toolbox::{Answer, Events, Question, tr};

use crate::args::{AgentArgs, RuntimeArgs};
use crate::terminal::{self, Progress, Prompt};
use crate::{Exit, Fatal};

const SLOW_MODE_PAUSE: Duration = Duration::from_secs(3);

impl AgentArgs {
    /// The options for a session that reports to this terminal and asks there.
    pub fn session_options(&self) -> SessionOptions<'_> {
        SessionOptions {
            model: self.model.as_deref(),
            resume: self.resume.as_deref(),
            mode: self.mode,
            runtime: self.runtime.options(&[]),
            ..SessionOptions::default()
        }
    }

    /// The hint that shows how to resume the conversation `id` with the same flags.
    pub fn resume_hint(&self, command: &str, id: &str) -> String {
        let model = self
            .model
            .iter()
            .filter_map(|name| shlex::try_quote(name).ok())
            .map(|name| format!(" --model {name}"));
        let switches = [(self.runtime.yes, " --yes"), (self.runtime.offscreen, " --offscreen")];
        let flags: String = model
            .chain(self.mode.map(|mode| format!(" --mode {mode}")))
            .chain(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.into()))
            .collect();
        tr!("To go on: {command} --resume {id}{flags}", command, id, flags)
    }
}

impl RuntimeArgs {
    /// The options for tools of `sets` that report to this terminal and ask there.
    pub fn options<'a>(&self, sets: &'a [ToolSet]) -> RuntimeOptions<'a> {
        let events = if self.json {
            Events::default().with_envelopes(terminal::print_json)
        } else {
            let progress = Progress::new();
            Events::default().with(move |event| progress.show(event))
        };
        RuntimeOptions {
            sets,
            events,
            has_vision: false,
            watch_mode: if self.watch { WatchMode::Expected } else { WatchMode::Possible },
            asker: Prompt::if_user_is_present(),
            assume_yes: self.yes,
            pause: if self.slow_mode { SLOW_MODE_PAUSE } else { Duration::ZERO },
            servers: ServerOptions { accepts_defaults: self.yes, ..ServerOptions::default() },
        }
    }
}

/// Loads the configuration, and asks a user who is present whether to trust an undecided project. No flag grants trust.
pub async fn config_for_task() -> Result<Config, Fatal> {
    let config = Config::load()?;
    let project = config.project();
    let Some(asker) = Prompt::if_user_is_present().filter(|_| project.trust() == Trust::Undecided)
    else {
        return Ok(config);
    };
    let question = Question::new(
        tr!("This project brings files that start programs or change settings. Trust it?"),
        project.contents(),
    );
    project.set_trust(asker.ask(&question).await == Answer::Once)?;
    Ok(Config::load()?)
}

/// Starts the desktop tools for a command that the user typed, which counts as approval. Deny rules still apply.
async fn desktop_tools(config: &Config) -> Result<ToolRuntime, ConfigError> {
    let options = RuntimeOptions {
        sets: &[ToolSet::Desktop],
        events: Events::default().with(terminal::print_download),
        assume_yes: true,
        ..RuntimeOptions::default()
    };
    config.start_tools(options).await
}

/// Reads all of standard input, and fails if it is over `limit` bytes.
async fn read_stdin(limit: u64) -> Result<Vec<u8>, Fatal> {
    read_limited(tokio::io::stdin(), limit).await
}

async fn read_limited(
    input: impl tokio::io::AsyncRead + Unpin,
    limit: u64,
) -> Result<Vec<u8>, Fatal> {
    use tokio::io::AsyncReadExt;
    let mut bytes = Vec::new();
    let why = match input.take(limit + 1).read_to_end(&mut bytes).await {
        Ok(count) if count as u64 <= limit => return Ok(bytes),
        Ok(_) => format!("it is over {} KiB", limit >> 10),
        Err(error) => error.to_string(),
    };
    Err(Fatal(Exit::Misconfigured, format!("Cannot take standard input: {why}.")))
}

fn current_executable() -> Result<PathBuf, Fatal> {
    std::env::current_exe()
        .map_err(|error| Fatal(Exit::Failed, format!("Cannot find this program's file: {error}.")))
}
