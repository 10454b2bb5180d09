//! `deskhand offscreen`, and the `--offscreen` flag.
//!
//! This process only keeps the desktop. The work runs in a child, which finds the desktop in its
//! environment as it would any other.

use std::ffi::OsString;
use std::process::ExitStatus;

use deskhand_platform::{Error, PrivateDesktop};

use crate::args::DEFAULT_SCREEN;
use crate::signals::Stop;
use crate::{Exit, Fatal};

/// The stop key is pressed on the user's own desktop, which the work cannot hear.
pub fn pass_on_stop_key(stop: &Stop) {
    match deskhand_host::stop_key() {
        Ok(pressed) => stop.also_on(pressed),
        Err(_) if std::io::IsTerminal::is_terminal(&std::io::stderr()) => {
            crate::terminal::hint("The stop key cannot be heard here. Ctrl+C stops Deskhand.");
        }
        Err(_) => {}
    }
}

/// Runs this same command line again, on a private desktop.
pub async fn run_self(stop: &Stop) -> Result<Exit, Fatal> {
    let program = super::this_program()?;
    let words: Vec<_> = [program.into()].into_iter().chain(std::env::args_os().skip(1)).collect();
    run(None, &words, stop).await
}

pub async fn run(size: Option<(u16, u16)>, words: &[OsString], stop: &Stop) -> Result<Exit, Fatal> {
    let [program, arguments @ ..] = words else {
        return Err(Fatal(Exit::Misconfigured, "Name a command to run.".into()));
    };
    let start = async {
        PrivateDesktop::start(size.unwrap_or(DEFAULT_SCREEN)).await.map_err(|error| {
            let exit = if matches!(error, Error::Unavailable(_)) {
                Exit::Misconfigured
            } else {
                Exit::Failed
            };
            Fatal(exit, error.to_string())
        })
    };
    pass_on_stop_key(stop);
    let desktop = stop.or(start).await?;
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).env(deskhand_host::OFFSCREEN, "1");
    let unrunnable = |error| {
        Fatal(
            Exit::Misconfigured,
            format!("Cannot run {}: {error}. Check the command's name.", program.display()),
        )
    };
    tokio::select! {
        status = desktop.run(command) => Ok(like(status.map_err(unrunnable)?)),
        () = stop.requested() => Ok(Exit::Stopped),
    }
}

/// A command's ending as a shell reports it.
fn like(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    let code = status
        .code()
        .or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| code.try_into().ok()).map_or(Exit::Failed, Exit::Like)
}
