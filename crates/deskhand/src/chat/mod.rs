//! The chat. It uses the terminal's own scrollback: finished lines are printed once, and only the last few
//! rows are redrawn.
//!
//! The line editor runs all the time on its own thread, so the user can type while a task runs.

mod burst;
mod completion;
mod console;
mod editor;
mod feed;
mod focus;
mod history;
mod keys;
mod output;
mod paste;
mod replies;
mod screen;
mod status;

use std::io::IsTerminal;

use console::Console;
use deskhand_config::Config;
use deskhand_session::{OpError, Session, SessionOptions};
use deskhand_toolbox::{Events, tr};
use screen::Screen;

use crate::args::AgentArgs;
use crate::commands::{config_for_task, wizard::wizard};
use crate::signals::ShutdownSignal;
use crate::terminal::{self, DIM};
use crate::{Exit, Fatal};

/// Opens the chat, and sends `task` as its first message.
pub async fn chat(
    args: AgentArgs,
    task: Option<String>,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    if args.runtime.json
        || !(std::io::stdin().is_terminal()
            && std::io::stdout().is_terminal()
            && std::io::stderr().is_terminal())
    {
        let why = "The chat needs a terminal, and has no JSON form. `deskhand run TASK` does one task, and `deskhand --help` lists the commands.";
        return Err(Fatal(Exit::Misconfigured, why.into()));
    }
    let config = stop.run_or_stop(config_with_model()).await?;
    let screen = Screen::default();
    screen.print(
        DIM,
        &tr!(
            "Deskhand {version}. /help lists the commands and keys.",
            version = env!("CARGO_PKG_VERSION")
        ),
    );
    let mut console = Console::open(&config, screen.clone(), task, stop);
    let ended = converse(&config, &args, &mut console, &screen).await;
    console.close().await;
    if let Some(id) = ended? {
        terminal::hint(&args.resume_hint("deskhand", &id));
    }
    Ok(if stop.is_requested() { Exit::Stopped } else { Exit::Done })
}

async fn config_with_model() -> Result<Config, Fatal> {
    let config = config_for_task().await?;
    if config.has_model().await {
        return Ok(config);
    }
    wizard(&config).await?;
    Ok(Config::load()?)
}

/// Runs a session until the user quits. Returns the id of the last conversation, if it is stored.
async fn converse(
    config: &Config,
    args: &AgentArgs,
    console: &mut Console<'_>,
    screen: &Screen,
) -> Result<Option<String>, Fatal> {
    let ((handle, queue), listener) = (deskhand_session::channel(), screen.clone());
    handle.subscribe(move |update| listener.show(update));
    let mut options = SessionOptions {
        answers_questions: true,
        attaches_mentions: true,
        prefers_auto: true,
        ..args.session_options()
    };
    // The screen shows the events, in place of the plain terminal's listener.
    options.runtime.events = Events::default();
    screen.state().status.assumes_yes = config.assumes_yes(&options.runtime);
    let session = async {
        screen.change(|state| state.status.set_busy(true));
        let opened = Session::open(config, options, queue).await;
        screen.change(|state| state.status.set_busy(false));
        match opened {
            Ok(session) => Ok(session.serve().await),
            Err(OpError::Interrupted(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    };
    tokio::select! {
        biased;
        ended = session => ended,
        never = console.forward(&handle) => match never {},
    }
}
