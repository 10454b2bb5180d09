//! `deskhand mcp add`.

use deskhand_config::{Config, ServerRequest, add_servers};

use super::{done, words_or_stdin};
use crate::args::AddArgs;
use crate::{Exit, Fatal, terminal};

pub async fn add(config: &Config, args: AddArgs) -> Result<Exit, Fatal> {
    let AddArgs { mut what, command, name, remote, env, header: headers } = args;
    let words = if command.is_empty() { what.pop().into_iter().collect() } else { command };
    let words = words_or_stdin(words).await?;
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
