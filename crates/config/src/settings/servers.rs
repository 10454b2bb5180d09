//! One MCP server's settings, in our TOML and in the JSON that other programs use.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use deskhand_model::Secret;
use serde::Deserialize;
use serde_json::Value;
use toml_edit::{InlineTable, Table, value};

use super::variables::{Lookup, expand, from_editor};

/// The JSON5 parser recurses, so limiting the brackets limits the nesting and prevents a stack overflow.
const MAX_BRACKETS: usize = 1000;
const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];

/// One `[[mcp.servers]]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerSettings {
    /// Your name for the server. Its tools are called `NAME__TOOL`.
    pub name: String,
    /// `stdio`, `http` or `sse`. By default, this follows from `command` or `url`. If you confuse `http` and `sse`,
    /// Deskhand uses the right one and tells you.
    #[serde(rename = "type")]
    pub transport: Option<Transport>,
    /// The program that starts a local server.
    pub command: Option<String>,
    /// The program's arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// Environment variables for the program, in addition to Deskhand's own.
    #[serde(default)]
    pub env: BTreeMap<String, Secret>,
    /// The folder that the program starts in. The default is the workspace.
    pub cwd: Option<String>,
    /// The address of a remote server. Redirects are not followed.
    pub url: Option<String>,
    /// The headers of each request to a remote server.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// Set this to `false` to switch the server off.
    pub enabled: Option<bool>,
    /// The time limit of a call in seconds. Each progress report restarts it, up to ten times the limit in total. The
    /// default is 120.
    pub timeout: Option<NonZeroU32>,
    /// Whether the server may call Deskhand's desktop and script tools. The default is `false`.
    #[serde(default)]
    pub bridge: bool,
    /// The tools that run without approval, as in `["get_*", "count"]`. Every other tool then needs approval,
    /// whatever the server says about it. This setting is not read from JSON files.
    pub read_only_tools: Option<Vec<String>>,
    /// These settings are needed only when a remote server's OAuth provider does not let Deskhand register itself.
    #[serde(default)]
    pub oauth: OAuthSettings,
    /// Notes for the user about the JSON or registry entry that these settings were converted from.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

/// The `oauth` table of a server.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OAuthSettings {
    /// The client ID that the provider gave you.
    pub(crate) client_id: Option<String>,
    /// The client secret that goes with that ID.
    pub(crate) client_secret: Option<Secret>,
    /// The address of a client metadata document, for providers that accept one in place of an ID.
    pub(crate) client_metadata_url: Option<String>,
    /// The scopes to request.
    pub(crate) scopes: Vec<String>,
    /// The local port that the browser returns to after the login. By default, any free port is used.
    pub(crate) callback_port: u16,
}

impl OAuthSettings {
    /// Reads the `oauth` or `auth` of a server's JSON `entry`. `text` converts one value.
    fn from_json(entry: &Value, text: impl Fn(&Value) -> String) -> Self {
        let field = |in_oauth: &str, in_auth: &str| {
            [&entry["oauth"][in_oauth], &entry["auth"][in_auth]]
                .into_iter()
                .find(|value| !value.is_null())
        };
        let scopes: Vec<_> = match field("scopes", "scopes") {
            Some(Value::Array(all)) => all.iter().map(&text).collect(),
            one => Vec::from_iter(one.map(&text)),
        };
        let port = entry["oauth"]["callbackPort"].as_u64();
        Self {
            client_id: field("clientId", "CLIENT_ID").map(&text),
            client_secret: field("clientSecret", "CLIENT_SECRET").map(|secret| text(secret).into()),
            client_metadata_url: None,
            scopes: scopes.join(" ").split_whitespace().map(String::from).collect(),
            callback_port: port.and_then(|port| port.try_into().ok()).unwrap_or(0),
        }
    }
}

/// The `type` of a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    /// Standard input and output.
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The older HTTP transport, with server-sent events.
    Sse,
}

impl ServerSettings {
    /// Parses a `.mcp.json`, or a fragment of one such as a README offers for pasting.
    pub(crate) fn all_in_json(text: &str) -> Result<Vec<Self>, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let whole = if text.starts_with('"') || text.is_empty() {
            format!("{{{text}}}")
        } else {
            text.into()
        };
        if whole.matches(['{', '[']).count() > MAX_BRACKETS {
            return Err(format!("it holds over {MAX_BRACKETS} brackets"));
        }
        let json: Value =
            json5::from_str(&whole).map_err(|error| format!("it is not JSON ({error})"))?;
        if is_entry(&json) {
            return Ok(vec![Self::from_json(json["name"].as_str().unwrap_or_default(), &json)]);
        }
        let places = [&json["mcpServers"], &json["servers"], &json["mcp"]["servers"], &json];
        let entries =
            places.into_iter().find_map(Value::as_object).ok_or("it holds no `mcpServers`")?;
        Ok(entries.iter().map(|(name, entry)| Self::from_json(name, entry)).collect())
    }

    /// Converts one JSON entry. Unknown keys are ignored, since other programs keep their own settings there.
    fn from_json(name: &str, entry: &Value) -> Self {
        let text = |value: &Value| {
            value.as_str().map_or_else(|| value.to_string(), |text| from_editor(text, name))
        };
        let field = |key: &str| entry[key].is_string().then(|| text(&entry[key]));
        let table = |key: &str| {
            let pairs =
                entry[key].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            pairs.map(|(name, value)| (name.clone(), text(value).into())).collect()
        };
        Self {
            name: name.into(),
            transport: field("type").and_then(|kind| match kind.to_lowercase().as_str() {
                "sse" => Some(Transport::Sse),
                kind => kind.ends_with("http").then_some(Transport::Http),
            }),
            command: field("command"),
            args: entry["args"].as_array().into_iter().flatten().map(text).collect(),
            env: table("env"),
            cwd: field("cwd"),
            url: URL_KEYS.into_iter().find_map(field),
            headers: table("headers"),
            enabled: entry["enabled"]
                .as_bool()
                .or(entry["disabled"].as_bool().map(|off| !off))
                .filter(|on| !on),
            bridge: entry["bridge"] == true,
            oauth: OAuthSettings::from_json(entry, text),
            remarks: Vec::from_iter(field("envFile").map(|file| {
                format!("its envFile, {file}, is not read. List its variables under `env`")
            })),
            ..Self::default()
        }
    }

    /// Expands the `${VARIABLE}` references. The error is the name of a variable that is not set.
    pub(crate) fn expand(&mut self, lookup: &Lookup<'_>) -> Result<(), String> {
        for text in self
            .command
            .iter_mut()
            .chain(&mut self.args)
            .chain(&mut self.cwd)
            .chain(&mut self.url)
            .chain(&mut self.oauth.client_id)
        {
            *text = expand(text, lookup)?;
        }
        for secret in self
            .env
            .values_mut()
            .chain(self.headers.values_mut())
            .chain(&mut self.oauth.client_secret)
        {
            *secret = expand(secret.expose(), lookup)?.into();
        }
        Ok(())
    }

    /// The environment variables that the settings reference and that are not set.
    pub fn unset_variables(&self) -> Vec<String> {
        let mut unset = Vec::new();
        while let Err(name) = self.clone().expand(&|name| {
            std::env::var(name).ok().or(unset.contains(&name.into()).then(String::new))
        }) {
            unset.push(name);
        }
        unset
    }

    /// Every value that may be a key.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let whole = self.env.values().chain(&self.oauth.client_secret).map(Secret::expose);
        // A server may repeat a token without its `Bearer`.
        whole.chain(self.headers.values().filter_map(|header| header.expose().rsplit(' ').next()))
    }

    /// The server's command line or URL, with the names of its variables and headers but not their values.
    pub fn summary(&self) -> String {
        let words = self.command.iter().chain(&self.args).map(String::as_str);
        let mut summary =
            self.url.clone().unwrap_or_else(|| shlex::try_join(words).unwrap_or_default());
        let names: Vec<_> =
            self.env.keys().chain(self.headers.keys()).map(String::as_str).collect();
        summary.extend((!names.is_empty()).then(|| format!(" (with {})", names.join(", "))));
        summary
    }

    /// Writes what [`Self::from_json`] reads, and `read_only_tools`, as the lines under `[[mcp.servers]]`.
    pub(crate) fn to_toml(&self) -> String {
        let mut table = Table::new();
        let kind = self.transport.map(|kind| format!("{kind:?}").to_lowercase());
        let texts = [
            ("name", &Some(self.name.clone())),
            ("type", &kind),
            ("command", &self.command),
            ("url", &self.url),
            ("cwd", &self.cwd),
        ];
        table
            .extend(texts.into_iter().filter_map(|(key, text)| Some((key, value(text.as_ref()?)))));
        table.extend(
            (!self.args.is_empty())
                .then(|| ("args", value(toml_edit::Array::from_iter(&self.args)))),
        );
        for (key, pairs) in [("env", &self.env), ("headers", &self.headers)] {
            let pairs: InlineTable =
                pairs.iter().map(|(name, secret)| (name, secret.expose())).collect();
            table.extend((!pairs.is_empty()).then(|| (key, value(pairs))));
        }
        let OAuthSettings { client_id, client_secret, scopes, callback_port, .. } = &self.oauth;
        let login = [
            ("client_id", client_id.as_ref().map(toml_edit::Value::from)),
            ("client_secret", client_secret.as_ref().map(|secret| secret.expose().into())),
            ("scopes", (!scopes.is_empty()).then(|| toml_edit::Array::from_iter(scopes).into())),
            ("callback_port", (*callback_port > 0).then(|| i64::from(*callback_port).into())),
        ];
        let login: InlineTable =
            login.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        table.extend((!login.is_empty()).then(|| ("oauth", value(login))));
        table.extend(self.enabled.map(|on| ("enabled", value(on))));
        table.extend(self.bridge.then(|| ("bridge", value(true))));
        if let Some(names) = &self.read_only_tools {
            table.insert("read_only_tools", value(toml_edit::Array::from_iter(names)));
        }
        table.to_string()
    }
}

fn is_entry(json: &Value) -> bool {
    URL_KEYS.iter().chain(&["command"]).any(|key| json[key].is_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_block_is_read_in_each_form_that_people_paste() {
        let entry = r#""db": {"command": "npx", "args": ["-y", 5], "autoApprove": [],}"#;
        for text in [
            entry.into(),
            format!("{{{entry}}}"),
            format!("\u{feff}{{\r\n// ours\r\n\"servers\": {{{entry}}}}}"),
            format!("\"mcpServers\": {{{entry}}},"),
        ] {
            let servers = ServerSettings::all_in_json(&text).unwrap();
            assert_eq!(
                (servers[0].name.as_str(), servers[0].summary()),
                ("db", "npx -y 5".into()),
                "{text}"
            );
        }
        assert!(ServerSettings::all_in_json(&"[".repeat(100_000)).is_err());
    }

    #[test]
    fn an_editors_variables_and_login_are_read() {
        let pasted = r#"{"servers": {"my-db": {"url": "https://${env:HOST}/mcp", "headers": {"K": "${input:api-key}"},
            "oauth": {"clientId": "c", "scopes": "a b"}, "envFile": ".env"}}}"#;
        let server = ServerSettings::all_in_json(pasted).unwrap().remove(0);
        insta::assert_snapshot!(server.to_toml(), @r#"
        name = "my-db"
        url = "https://${HOST}/mcp"
        headers = { K = "${MY_DB_API_KEY}" }
        oauth = { client_id = "c", scopes = ["a", "b"] }
        "#);
        assert!(server.remarks[0].contains("envFile"));
    }

    #[test]
    fn an_empty_list_of_reading_tools_differs_from_none() {
        for line in ["", "read_only_tools = []\n", "read_only_tools = [\"get_*\", \"count\"]\n"] {
            let text = format!("name = \"db\"\n{line}");
            assert_eq!(toml::from_str::<ServerSettings>(&text).unwrap().to_toml(), text);
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_survives_the_way_from_json_to_toml(text in "[ -~\n\t中]{1,12}") {
            let pasted = json!({"mcpServers": {&text: {"command": text, "args": [text], "env": {&text: "v"}}}});
            let toml = ServerSettings::all_in_json(&pasted.to_string()).unwrap()[0].to_toml();
            let server: ServerSettings = toml::from_str(&toml).unwrap();
            prop_assert_eq!([&server.name, &server.command.unwrap(), &server.args[0], server.env.keys().next().unwrap()], [&text; 4]);
        }
    }
}
