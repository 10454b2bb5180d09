//! One module for each command.

pub mod mcp;
pub mod offscreen;
pub mod run;
pub mod script;
pub mod setup;
pub mod test;
pub mod ui;

use std::path::PathBuf;
use std::time::Duration;

use deskhand_host::{Host, Options, ServerOptions, ToolSet, Trust};
use deskhand_toolbox::{Answer, Events, Question};

use crate::args::Manner;
use crate::terminal::{self, Progress, Prompt};
use crate::{Exit, Fatal};

const SLOW_MODE_PAUSE: Duration = Duration::from_secs(3);

impl Manner {
    /// A session with `sets`, for a user at this terminal.
    fn options<'a>(&self, sets: &'a [ToolSet]) -> Options<'a> {
        let events = if self.json {
            Events::default().with(terminal::print_json)
        } else {
            let progress = Progress::new();
            Events::default().with(move |event| progress.show(event))
        };
        Options {
            sets,
            events,
            sees: false,
            asker: Prompt::if_user_is_present(),
            assume_yes: self.yes,
            pause: if self.slow_mode { SLOW_MODE_PAUSE } else { Duration::ZERO },
            servers: ServerOptions { accepts_defaults: self.yes, ..ServerOptions::default() },
        }
    }
}

/// The host, once a user who is present has said whether they trust this project. No flag says so.
async fn host_for_task() -> Result<Host, Fatal> {
    let host = Host::load()?;
    let project = host.project();
    let Some(asker) = Prompt::if_user_is_present().filter(|_| project.trust() == Trust::Undecided)
    else {
        return Ok(host);
    };
    let question = Question::new(
        "This project brings files that start programs. Trust it?",
        project.contents(),
    );
    project.judge(asker.ask(&question).await == Answer::Once)?;
    Ok(Host::load()?)
}

/// Standard input, to its end.
async fn piped(limit: u64) -> Result<Vec<u8>, Fatal> {
    use tokio::io::AsyncReadExt;
    let mut bytes = Vec::new();
    let read = tokio::io::stdin().take(limit + 1).read_to_end(&mut bytes).await;
    match read.map_err(|error| error.to_string()) {
        Ok(count) if count as u64 <= limit => Ok(bytes),
        read => {
            let why = read.err().unwrap_or_else(|| format!("it is over {} KiB", limit >> 10));
            Err(Fatal(Exit::Misconfigured, format!("Cannot take standard input: {why}.")))
        }
    }
}

fn this_program() -> Result<PathBuf, Fatal> {
    std::env::current_exe()
        .map_err(|error| Fatal(Exit::Failed, format!("Cannot find this program's file: {error}.")))
}
