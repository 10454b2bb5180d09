//! `deskhand mcp call`.

use deskhand_config::{Config, RuntimeOptions, ServerOptions, ToolSet};
use deskhand_mcp::client::Server;
use deskhand_session::servers::arguments;
use deskhand_toolbox::{Code, EffectKind, Events, Output, ToolError, Toolbox};
use serde_json::{Map, Value};

use crate::args::CallArgs;
use crate::terminal::{self, Prompt};
use crate::{Exit, Fatal};

pub async fn call(config: &Config, mut args: CallArgs) -> Result<Exit, Fatal> {
    args.arguments = super::words_or_stdin(args.arguments).await?;
    let options = RuntimeOptions {
        sets: &[ToolSet::Servers],
        events: Events::default().with(terminal::print_notices),
        asker: Prompt::if_user_is_present(),
        // Typing the command counts as approval. Deny rules still apply.
        assume_yes: true,
        servers: ServerOptions {
            only: Some(args.server.clone()),
            logs_in: true,
            accepts_defaults: args.yes,
            tap: None,
        },
        ..RuntimeOptions::default()
    };
    let runtime = config.start_tools(options).await?;
    let result = match runtime.servers.all() {
        [server] if server.settled().await.is_ok() => {
            perform(server, &args, &runtime.toolbox.clone().without_truncation()).await
        }
        _ => Err(ToolError::new(
            Code::ActionFailed,
            format!("Nothing was sent. `deskhand mcp probe {}` shows more.", args.server),
        )),
    };
    runtime.close().await;
    if args.json {
        let exit = if result.is_ok() { Exit::Done } else { Exit::Failed };
        terminal::print_json(&deskhand_mcp::server::as_json(result));
        return Ok(exit);
    }
    super::done(&result?.text)
}

async fn perform(server: &Server, args: &CallArgs, toolbox: &Toolbox) -> Result<Output, ToolError> {
    let call = toolbox.begin("call", &[EffectKind::Remote]);
    if args.resource {
        return server.read(&args.tool, &call).await;
    }
    if args.prompt {
        return server.prompt(&args.tool, &arguments(&args.arguments, &Map::new())?, &call).await;
    }
    let catalogue = server.catalogue();
    let listed = catalogue
        .tools
        .iter()
        .find(|listed| listed.tool.name == args.tool || listed.spec.name == args.tool);
    let unknown =
        format!("{0} has no tool {1}. `deskhand mcp list {0}` names them.", args.server, args.tool);
    let spec = &listed.ok_or(ToolError::new(Code::NotFound, unknown))?.spec;
    toolbox
        .call(
            "call",
            &spec.name,
            &Value::from(arguments(&args.arguments, &spec.schema)?).to_string(),
        )
        .await
}
