//! `deskhand mcp list`.

use deskhand_config::{Config, ServerOptions};
use deskhand_mcp::client::{Server, State};
use deskhand_session::servers::lines;
use deskhand_toolbox::Events;
use serde_json::{Value, json};

use crate::{Exit, Fatal, terminal};

pub async fn list(config: &Config, only: Option<String>, as_json: bool) -> Result<Exit, Fatal> {
    let (configured, faults) = if only.is_none() { config.servers() } else { Default::default() };
    faults.iter().for_each(|fault| terminal::error(fault));
    let runtime =
        super::start(config, ServerOptions { only, ..ServerOptions::default() }, Events::default())
            .await?;
    let (mut all, mut exit) =
        (Vec::new(), if faults.is_empty() { Exit::Done } else { Exit::Failed });
    for server in runtime.servers.all() {
        if server.settled().await.is_err() {
            exit = Exit::Failed;
        }
        match as_json {
            true => all.push(describe(server)),
            false => terminal::report(&lines(server)),
        }
    }
    for (name, disabled_reason) in configured
        .iter()
        .filter_map(|server| Some((&server.settings.name, server.disabled_reason?)))
    {
        match as_json {
            true => all.push(json!({"name": name, "state": "off", "why": disabled_reason})),
            false => terminal::report(&format!("{name}: off: {disabled_reason}")),
        }
    }
    if as_json {
        terminal::print_json(&all);
    } else if configured.is_empty() && runtime.servers.all().is_empty() {
        terminal::report(
            "No MCP server is set up. `deskhand mcp search` finds one, and `deskhand mcp add` adds it.",
        );
    }
    runtime.close().await;
    Ok(exit)
}

fn describe(server: &Server) -> Value {
    let (name, catalogue) = (server.name(), server.catalogue());
    match server.state() {
        State::Starting => json!({"name": name, "state": "starting"}),
        State::Failed(failure) => {
            json!({"name": name, "state": "failed", "stage": failure.stage, "why": failure.why})
        }
        State::Ready(transport, revision) => json!({
            "name": name, "state": "ready", "transport": transport, "revision": revision,
            "tools": catalogue.tools.iter().map(|listed| &listed.tool).collect::<Vec<_>>(),
            "resources": catalogue.resources, "templates": catalogue.templates, "prompts": catalogue.prompts,
            "notes": catalogue.warnings,
        }),
    }
}
