//! Adds MCP servers to the settings, from whatever the user has been given for them.

use std::path::Path;

use deskhand_net::web_address;
use deskhand_toolbox::tr;

use super::registry;
use crate::{Config, ConfigError, ServerSettings};

/// The server that the user asked for.
#[derive(Default)]
pub struct ServerRequest {
    /// A name in the registry, a URL, a JSON block, or the words of a command.
    pub words: Vec<String>,
    /// Overrides the name that is derived from the server's command or URL.
    pub name: Option<String>,
    /// Whether to use a registry entry's remote URL when the entry also has a package.
    pub remote: bool,
    /// Further variables for the server's program.
    pub env: Vec<(String, String)>,
    /// Further headers for its requests.
    pub headers: Vec<(String, String)>,
}

/// Whether `word` is a registry name such as `io.github.someone/server`, and not a path or a package.
fn is_registry_name(word: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    word.split_once('/')
        .is_some_and(|(space, name)| space.contains('.') && is_plain(space) && is_plain(name))
        && !Path::new(word).exists()
}

/// A short name for a package, a file or a host: `@acme/mcp-server-orders@2` gives `orders`.
fn short_name(source: &str) -> String {
    const FILLERS: [&str; 12] =
        ["mcp", "server", "api", "www", "index", "main", "dist", "src", "build", "bin", "py", "js"];
    let words_of = |part: &str| {
        let bare = part.trim_start_matches('@').split(['@', '=', ':']).next().unwrap_or_default();
        let words = bare
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty() && !FILLERS.contains(word));
        Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
    };
    source.rsplit(['/', '\\']).find_map(words_of).unwrap_or("server".into())
}

fn name_for(server: &ServerSettings) -> String {
    const LAUNCHERS: [&str; 14] = [
        "npx", "uvx", "uv", "bunx", "pipx", "node", "deno", "python", "python3", "docker", "java",
        "dotnet", "run", "cmd",
    ];
    if let Some(url) = server.url.as_deref().and_then(web_address) {
        let domain = url.domain().unwrap_or("local");
        let site = domain.rsplit('.').take(2).last().unwrap_or_default();
        return short_name(&site.replace("localhost", "local"));
    }
    let is_own = |word: &&str| !word.starts_with('-') && *word != "/c" && !LAUNCHERS.contains(word);
    let mut words = server.command.iter().chain(&server.args).map(String::as_str);
    short_name(words.find(is_own).unwrap_or_default())
}

/// Writes the servers that `request` describes into the settings, and returns them.
pub async fn add_servers(
    config: &Config,
    request: ServerRequest,
) -> Result<Vec<ServerSettings>, ConfigError> {
    let program = |words: &[String]| ServerSettings {
        command: words.first().cloned(),
        args: words.iter().skip(1).cloned().collect(),
        ..ServerSettings::default()
    };
    let mut servers = match request.words.as_slice() {
        [json] if json.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '"']) => {
            ServerSettings::all_in_json(json)
                .map_err(|why| ConfigError(tr!("Nothing was added: {why}.", why)))?
        }
        [url] if web_address(url).is_some() => {
            vec![ServerSettings { url: Some(url.clone()), ..ServerSettings::default() }]
        }
        [name] if is_registry_name(name) => {
            let own_name = request.name.clone().unwrap_or_else(|| short_name(name));
            vec![registry::settings(config, name, &own_name, request.remote).await?]
        }
        [line] if !Path::new(line).exists() => {
            vec![program(&deskhand_step::split_words(line).unwrap_or_default())]
        }
        words => vec![program(words)],
    };
    let only_one = servers.len() == 1;
    for server in &mut servers {
        let own = Some(server.name.clone()).filter(|name| !name.is_empty());
        server.name =
            request.name.clone().filter(|_| only_one).or(own).unwrap_or_else(|| name_for(server));
        server
            .env
            .extend(request.env.iter().map(|(name, value)| (name.clone(), value.clone().into())));
        server.headers.extend(
            request.headers.iter().map(|(name, value)| (name.clone(), value.clone().into())),
        );
    }
    if servers.is_empty()
        || servers.iter().any(|server| server.command.is_none() && server.url.is_none())
    {
        return Err(ConfigError(tr!(
            "Nothing was added: each server needs a `command` or a `url`."
        )));
    }
    config.folders().edit(|draft| {
        match servers.iter().find(|server| !draft.add_server(server)) {
            Some(ServerSettings { name, .. }) => Err(tr!(
                "There is a server called {name} already. Give this one another name, or remove that one first.", name
            )),
            None => Ok(()),
        }
    })?;
    Ok(servers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_suggests_its_own_name() {
        let name = |json: &str| name_for(&ServerSettings::all_in_json(json).unwrap()[0]);
        assert_eq!(name(r#"{command: "npx", args: ["-y", "@playwright/mcp@1.0"]}"#), "playwright");
        assert_eq!(name(r#"{command: "uvx", args: ["mcp-server-git==1.0"]}"#), "git");
        assert_eq!(name(r#"{command: "node", args: ["C:\\work\\订单\\dist\\index.js"]}"#), "订单");
        assert_eq!(name(r#"{url: "https://mcp.orders.example/sse"}"#), "orders");
    }
}
