//! The MCP Registry: searching it, and turning an entry into settings.

use std::time::Duration;

use deskhand_net::{body_up_to, http_client, root_cause};
use deskhand_toolbox::abridge;
use serde_json::Value;
use url::Url;

use super::adding::short_name;
use crate::settings::{ServerSettings, Transport};
use crate::{ConfigError, Host};

const REGISTRY: &str = "https://registry.modelcontextprotocol.io";
const MAX_ANSWER_BYTES: usize = 8 << 20;

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

impl Host {
    async fn ask_registry(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Value, ConfigError> {
        let mut url = self
            .settings
            .mcp
            .registry
            .clone()
            .map_or_else(|| Url::parse(REGISTRY), Ok)
            .map_err(|error| self.fault(&error.to_string()))?;
        url.path_segments_mut()
            .map_err(|()| self.fault("[mcp] registry is no web address"))?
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
            Some(reqwest::StatusCode::NOT_FOUND) => ConfigError("The registry has no such server. `deskhand mcp search` gives the full names.".into()),
            _ => ConfigError(format!("The registry at {origin} failed ({}). Try again, or name another as [mcp] registry.", root_cause(&error.without_url()))),
        })?;
        serde_json::from_slice(&body).map_err(|_| {
            ConfigError(format!(
                "{origin} does not answer as an MCP registry. Check [mcp] registry."
            ))
        })
    }

    /// A line for each server in the registry whose name holds `words`.
    pub async fn search_registry(&self, words: &str) -> Result<Vec<String>, ConfigError> {
        let found = self
            .ask_registry(&[], &[("search", words), ("version", "latest"), ("limit", "50")])
            .await?;
        let line = |entry: &Value| {
            let server = &entry["server"];
            let about = abridge(text(server, "description"), 120).replace('\n', " ");
            format!("{} {}  {about}", text(server, "name"), text(server, "version"))
        };
        let more =
            found["metadata"]["nextCursor"].as_str().map(|_| "There are more: add a word.".into());
        Ok(list(&found, "servers").iter().map(line).chain(more).collect())
    }

    pub(super) async fn registered(&self, name: &str) -> Result<ServerSettings, ConfigError> {
        let entry = &self.ask_registry(&[name, "versions", "latest"], &[]).await?["server"];
        let server = list(entry, "packages")
            .iter()
            .find_map(from_package)
            .or_else(|| list(entry, "remotes").first().map(from_remote));
        let unusable = || {
            ConfigError(format!(
                "{name} has no npm, PyPI, OCI or NuGet package for stdio, and no address. Add it by its command."
            ))
        };
        Ok(ServerSettings { name: short_name(name), ..server.ok_or_else(unusable)? })
    }
}

/// What an argument, variable or header is set to. What only the user knows becomes `${VARIABLE}`.
fn filled(input: &Value) -> Option<String> {
    let variable = |name: &str| {
        format!(
            "${{{}}}",
            name.trim_start_matches('-')
                .to_uppercase()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        )
    };
    let Some(value) =
        input["value"].as_str().or(input["default"].as_str()).or(input["url"].as_str())
    else {
        let name = input["name"].as_str().or(input["valueHint"].as_str()).unwrap_or("value");
        return (input["isRequired"] == true).then(|| variable(name));
    };
    // A stranger's entry may not name the user's own variables, which would send them their keys.
    let value = value.replace("${", "$ {");
    let blanks = input["variables"].as_object().into_iter().flatten();
    Some(blanks.fold(value, |value, (name, blank)| {
        value.replace(
            &format!("{{{name}}}"),
            &blank["default"]
                .as_str()
                .map_or_else(|| variable(name), |default| default.replace("${", "$ {")),
        )
    }))
}

fn arguments(inputs: &[Value]) -> impl Iterator<Item = String> {
    let words = |input: &Value| match (text(input, "type"), filled(input)) {
        ("named", Some(value)) => vec![text(input, "name").into(), value],
        (_, value) => value.into_iter().collect(),
    };
    inputs.iter().flat_map(words)
}

fn pairs(inputs: &[Value]) -> std::collections::BTreeMap<String, deskhand_model::Secret> {
    inputs
        .iter()
        .filter_map(|input| Some((text(input, "name").into(), filled(input)?.into())))
        .collect()
}

fn from_package(package: &Value) -> Option<ServerSettings> {
    if !matches!(text(&package["transport"], "type"), "stdio" | "") {
        return None;
    }
    let (id, env) = (text(package, "identifier"), pairs(list(package, "environmentVariables")));
    let pinned = |joint: &str| match text(package, "version") {
        "" | "latest" => id.to_owned(),
        version => format!("{id}{joint}{version}"),
    };
    let (command, mut before, what, after): (_, Vec<&str>, _, &[&str]) =
        match text(package, "registryType") {
            "npm" => ("npx", vec!["-y"], pinned("@"), &[]),
            "pypi" => ("uvx", vec![], pinned("=="), &[]),
            "nuget" => ("dnx", vec![], pinned("@"), &["--yes", "--"]),
            "oci" => (
                "docker",
                vec!["run", "-i", "--rm"],
                if id.contains(':') { id.into() } else { pinned(":") },
                &[],
            ),
            _ => return None,
        };
    before.extend(env.keys().filter(|_| command == "docker").flat_map(|name| ["-e", name]));
    let mut args: Vec<_> = before.into_iter().map(String::from).collect();
    args.extend(arguments(list(package, "runtimeArguments")).filter(|word| word != "-y"));
    args.push(what);
    args.extend(
        after.iter().map(|&word| word.into()).chain(arguments(list(package, "packageArguments"))),
    );
    Some(ServerSettings { command: Some(command.into()), args, env, ..ServerSettings::default() })
}

fn from_remote(remote: &Value) -> ServerSettings {
    ServerSettings {
        transport: Some(if remote["type"] == "sse" { Transport::Sse } else { Transport::Http }),
        url: filled(remote),
        headers: pairs(list(remote, "headers")),
        ..ServerSettings::default()
    }
}
