//! `deskhand mcp`.

mod add;
mod call;
mod entry;
mod list;
mod serve;

use std::sync::Arc;

use deskhand_config::{Config, RuntimeOptions, ServerOptions, ToolRuntime, ToolSet};
use deskhand_mcp::client::State;
use deskhand_toolbox::Events;
pub use serve::on_stdio;

use crate::args::McpCommand;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

const MAX_PIPED_BYTES: u64 = 16 << 20;

pub async fn mcp(command: McpCommand, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let config = &Config::load()?;
    let work = async {
        match command {
            McpCommand::Serve(args) => serve::serve(config, &args).await,
            McpCommand::Entry { client, serve } => entry::print(config, client, &serve),
            McpCommand::List { name, json } => list::list(config, name, json).await,
            McpCommand::Probe { name } => probe(config, name).await,
            McpCommand::Call(args) => call::call(config, args).await,
            McpCommand::Add(args) => add::add(config, args).await,
            McpCommand::Login { name } => log_in(config, name).await,
            McpCommand::Logout { name } => done(match config.log_out(&name, true)? {
                true => "The login is forgotten.",
                false => "There was no login.",
            }),
            McpCommand::Remove { name } => {
                config.remove_server(&name)?;
                config.log_out(&name, true)?;
                done(&format!("Removed {name}."))
            }
            McpCommand::Search { words } => {
                let found = deskhand_config::search_registry(config, &words.join(" ")).await;
                match found.map_err(|error| Fatal(Exit::Failed, error.to_string()))?.as_slice() {
                    [] => done("No server's name holds that. Try one shorter word."),
                    lines => done(&format!(
                        "{}\nAdd one with `deskhand mcp add NAME`.",
                        lines.join("\n")
                    )),
                }
            }
        }
    };
    stop.run_or_stop(work).await
}

fn done(report: &str) -> Result<Exit, Fatal> {
    terminal::report(report);
    Ok(Exit::Done)
}

/// Returns `words`, or all of standard input as one word if they are just `-`.
async fn words_or_stdin(words: Vec<String>) -> Result<Vec<String>, Fatal> {
    if words != ["-"] {
        return Ok(words);
    }
    Ok(vec![String::from_utf8_lossy(&super::read_stdin(MAX_PIPED_BYTES).await?).into()])
}

/// Starts only the MCP servers' tools.
async fn start(
    config: &Config,
    servers: ServerOptions,
    events: Events,
) -> Result<ToolRuntime, Fatal> {
    Ok(config
        .start_tools(RuntimeOptions {
            sets: &[ToolSet::Servers],
            events,
            servers,
            ..RuntimeOptions::default()
        })
        .await?)
}

async fn probe(config: &Config, name: String) -> Result<Exit, Fatal> {
    let tap = Arc::new(|line: &str| terminal::result(&deskhand_toolbox::abridge(line, 20_000)));
    let options = ServerOptions { only: Some(name), tap: Some(tap), ..ServerOptions::default() };
    report_server_state(start(config, options, Events::default()).await?).await
}

async fn log_in(config: &Config, name: String) -> Result<Exit, Fatal> {
    config.log_out(&name, false)?;
    let options = ServerOptions { only: Some(name), logs_in: true, ..ServerOptions::default() };
    let events = Events::default().with(terminal::print_notices);
    let runtime = start(config, options, events).await?;
    for server in runtime.servers.all() {
        server.log_in().await.map_err(|why| Fatal(Exit::Failed, why))?;
    }
    report_server_state(runtime).await
}

/// Waits for the only server to start or fail, prints its state, and shuts it down.
async fn report_server_state(runtime: ToolRuntime) -> Result<Exit, Fatal> {
    let mut exit = Exit::Done;
    for server in runtime.servers.all() {
        let _ = server.settled().await;
        terminal::report(&deskhand_session::servers::headline(server));
        if matches!(server.state(), State::Failed(_)) {
            exit = Exit::Failed;
        }
    }
    runtime.close().await;
    Ok(exit)
}
