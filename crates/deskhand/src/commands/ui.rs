//! `deskhand ui`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use deskhand_compat::ui::{Invocation, Printout};
use deskhand_config::{Config, ConfigError, ToolRuntime};
use deskhand_mcp::server::ToolboxServer;

use crate::{Exit, Fatal};

pub async fn ui(words: Vec<OsString>) -> Result<Exit, Fatal> {
    let invocation = match Invocation::parse(words) {
        Ok(invocation) => invocation,
        Err(printout) => return Ok(print(&printout)),
    };
    let (runtime, state) = match prepare().await {
        Ok(prepared) => prepared,
        Err(error) => return Ok(print(&invocation.refuse(&error.to_string()))),
    };
    let desktop = runtime.desktop_with_display().cloned();
    if let Some(tools) = invocation.tools(&desktop, &state) {
        let server = ToolboxServer::new(runtime.toolbox.with_only_tools(tools), &runtime.notes);
        return super::mcp::on_stdio(server).await;
    }
    let desktop = desktop.as_ref().map_err(String::clone);
    Ok(print(&invocation.run(&runtime.toolbox, desktop, &state).await))
}

async fn prepare() -> Result<(ToolRuntime, PathBuf), ConfigError> {
    let config = Config::load()?;
    Ok((super::desktop_tools(&config).await?, config.folders().ui_state()?))
}

fn print(printout: &Printout) -> Exit {
    let _ = writeln!(std::io::stdout(), "{}", printout.text.trim_end());
    Exit::Status(printout.status)
}
