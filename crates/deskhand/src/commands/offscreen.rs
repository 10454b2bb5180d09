//! `deskhand offscreen`, and the `--offscreen` flag.
//!
//! This process only owns the private desktop. The work runs in a child process, which finds that desktop
//! through its environment, as it would any other.

use std::ffi::OsString;
use std::path::Path;

use deskhand_platform::{Error, PrivateDesktop};
use deskhand_toolbox::DESKTOP_TITLE;
use tokio::process::Command;

use crate::args::DEFAULT_SCREEN;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal};

/// Forwards the stop key from the user's desktop, since a process on the private desktop cannot receive it.
pub fn forward_stop_key(stop: &ShutdownSignal) {
    match deskhand_config::stop_key_pressed() {
        Ok(pressed) => stop.trigger_on(pressed),
        Err(_) if std::io::IsTerminal::is_terminal(&std::io::stderr()) => {
            crate::terminal::hint("The stop key cannot be heard here. Ctrl+C stops Deskhand.");
        }
        Err(_) => {}
    }
}

/// Runs this same command line again, on a private desktop.
pub async fn run_self(stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let program = super::current_executable()?;
    let words: Vec<_> = [program.into()].into_iter().chain(std::env::args_os().skip(1)).collect();
    run(None, false, &words, stop).await
}

pub async fn run(
    size: Option<(u16, u16)>,
    is_shown: bool,
    words: &[OsString],
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let [program, arguments @ ..] = words else {
        return Err(Fatal(Exit::Misconfigured, "Name a command to run.".into()));
    };
    let start = async {
        PrivateDesktop::start(size.unwrap_or(DEFAULT_SCREEN), is_shown.then_some(DESKTOP_TITLE))
            .await
            .map_err(|error| {
                let exit = if matches!(error, Error::Unavailable(_)) {
                    Exit::Misconfigured
                } else {
                    Exit::Failed
                };
                Fatal(exit, error.to_string())
            })
    };
    // On a desktop that is shown, the key arrives by itself, and may only mean to end a recording.
    if !is_shown {
        forward_stop_key(stop);
    }
    let desktop = stop.run_or_stop(start).await?;
    let mut command = Command::new(program);
    command.args(arguments).env(deskhand_config::OFFSCREEN, "1");
    command.envs(is_shown.then_some((deskhand_config::SHOWN_DESKTOP, "1")));
    let unrunnable = |error| {
        Fatal(
            Exit::Misconfigured,
            format!("Cannot run {}: {error}. Check the command's name.", program.display()),
        )
    };
    tokio::select! {
        status = desktop.run(command) => Ok(status.map_err(unrunnable)?.into()),
        () = stop.requested() => Ok(Exit::Stopped),
    }
}

/// A command that runs `program`, on a private desktop of its own if `is_private`.
pub fn command(program: &Path, is_private: bool) -> Command {
    let mut command = Command::new(program);
    if is_private {
        command.args(["offscreen", "--"]).arg(program);
    }
    command
}
