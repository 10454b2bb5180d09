//! `deskhand mcp add`.

use deskhand_config::{Config, ServerRequest, add_servers};

use super::{MAX_PIPED_BYTES, done};
use crate::args::AddArgs;
use crate::commands::read_stdin;
use crate::{Exit, Fatal, terminal};

pub async fn add(config: &Config, args: AddArgs) -> Result<Exit, Fatal> {
    let AddArgs { mut what, command, name, remote, env, header: headers } = args;
    let mut words = if command.is_empty() { what.pop().into_iter().collect() } else { command };
    if words == ["-"] {
        words = vec![String::from_utf8_lossy(&read_stdin(MAX_PIPED_BYTES).await?).into()];
    }
    let added = add_servers(
        config,
        ServerRequest { words, name: name.or(what.pop()), remote, env, headers },
    )
    .await?;
    for server in &added {
        terminal::report(&format!("Added {}: {}", server.name, server.summary()));
        let unset = Some(server.unset_variables().join(", ")).filter(|names| !names.is_empty());
        let needs = unset.map(|names| format!("it needs these environment variables: {names}"));
        needs
            .iter()
            .chain(&server.remarks)
            .for_each(|remark| terminal::report(&format!("  Note that {remark}.")));
    }
    done(&format!(
        "Nothing has run yet. `deskhand mcp list` starts it, and the settings are in {}.",
        config.folders().config_file().display()
    ))
}
