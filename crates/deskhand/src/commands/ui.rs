//! `deskhand ui`.

use std::ffi::OsString;
use std::io::Write;
use std::time::Duration;

use deskhand_compat::ui::{Invocation, Printout};
use deskhand_host::{ConfigError, Host, Options, ToolSet};
use deskhand_toolbox::Events;

use crate::{Exit, Fatal};

pub async fn ui(words: Vec<OsString>) -> Result<Exit, Fatal> {
    let printout = match Invocation::parse(words) {
        Ok(invocation) => {
            run(&invocation).await.unwrap_or_else(|error| invocation.refuse(&error.to_string()))
        }
        Err(printout) => printout,
    };
    let _ = writeln!(std::io::stdout(), "{}", printout.text.trim_end());
    Ok(Exit::Like(printout.status))
}

async fn run(invocation: &Invocation) -> Result<Printout, ConfigError> {
    let host = Host::load()?;
    // Typing the command is the approval. Refusals still hold.
    let options = Options {
        sets: &[ToolSet::Desktop],
        events: Events::default().with(crate::terminal::print_download),
        sees: false,
        asker: None,
        assume_yes: true,
        pause: Duration::ZERO,
    };
    let session = host.session(options).await?;
    let desktop = session.scripts.desktop.as_ref().map_err(|_| session.notes.join(" "));
    Ok(invocation.run(&session.toolbox, desktop, &host.folders().ui_state()?).await)
}
