//! The MCP Registry: searching it, and fetching an entry.

use std::time::Duration;

use deskhand_net::{body_up_to, http_client, root_cause};
use deskhand_toolbox::abridge;
use serde_json::Value;
use url::Url;

use super::registry_entry::{self, list, text};
use crate::{Config, ConfigError, ServerSettings};

const REGISTRY: &str = "https://registry.modelcontextprotocol.io";
const MAX_ANSWER_BYTES: usize = 8 << 20;

async fn fetch(
    config: &Config,
    path: &[&str],
    query: &[(&str, &str)],
) -> Result<Value, ConfigError> {
    let mut url = config
        .settings
        .mcp
        .registry
        .clone()
        .map_or_else(|| Url::parse(REGISTRY), Ok)
        .map_err(|error| config.config_error(&error.to_string()))?;
    url.path_segments_mut()
        .map_err(|()| config.config_error("[mcp] registry is no web address"))?
        .pop_if_empty()
        .extend(["v0.1", "servers"])
        .extend(path);
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    let answer = async {
        let client = http_client(&url).timeout(Duration::from_secs(30)).build()?;
        body_up_to(client.get(url.clone()).send().await?.error_for_status()?, MAX_ANSWER_BYTES)
            .await
    };
    let origin = url.origin().ascii_serialization();
    let body = answer.await.map_err(|error| match error.status() {
        Some(reqwest::StatusCode::NOT_FOUND) => ConfigError(
            "The registry has no such server. `deskhand mcp search` gives the full names.".into(),
        ),
        _ => ConfigError(format!(
            "The registry at {origin} failed ({}). Try again, or name another as [mcp] registry.",
            root_cause(&error.without_url())
        )),
    })?;
    serde_json::from_slice(&body).map_err(|_| {
        ConfigError(format!("{origin} does not answer as an MCP registry. Check [mcp] registry."))
    })
}

/// Searches the registry for servers whose name contains `words`, and returns a line for each.
pub async fn search_registry(config: &Config, words: &str) -> Result<Vec<String>, ConfigError> {
    let found =
        fetch(config, &[], &[("search", words), ("version", "latest"), ("limit", "50")]).await?;
    let line = |entry: &Value| {
        let server = &entry["server"];
        let about = abridge(text(server, "description"), 120).replace('\n', " ");
        format!("{} {}  {about}", text(server, "name"), text(server, "version"))
    };
    let more =
        found["metadata"]["nextCursor"].as_str().map(|_| "There are more: add a word.".into());
    Ok(list(&found, "servers").iter().map(line).chain(more).collect())
}

/// The settings for the entry called `name`, as the server `own_name`. With `remote`, its packages are ignored.
pub(super) async fn settings(
    config: &Config,
    name: &str,
    own_name: &str,
    remote: bool,
) -> Result<ServerSettings, ConfigError> {
    let entry = &fetch(config, &[name, "versions", "latest"], &[]).await?["server"];
    let is_installed = |program: &str| which::which(program).is_ok();
    registry_entry::settings(entry, own_name, remote, is_installed).ok_or_else(|| {
        ConfigError(match remote {
            true => format!("{name} has no address. Leave out --remote."),
            false => format!("{name} has no npm, PyPI, OCI or NuGet package for stdio, and no address. Add it by its command."),
        })
    })
}
