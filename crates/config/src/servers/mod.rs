//! Collects MCP servers from the settings, the project, plugins and the editor, and starts them.

mod add;
mod registry;
mod registry_entry;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use add::{ServerRequest, add_servers};
use deskhand_mcp::client::{
    ClientContext, Definition, Endpoint, OAuthConfig, Program, Remote, Servers, Tap,
};
use deskhand_model::Secret;
use deskhand_net::{LoopbackServer, web_address};
use deskhand_toolbox::{Events, Patterns, Secrets, User};
pub use registry::search_registry;

use crate::project::SERVERS_FILE;
use crate::settings::{ServerSettings, Transport, read_text};
use crate::{Config, ConfigError, Trust};

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;
const UNTRUSTED: &str = "the project is not trusted, which `deskhand trust` changes";

/// Options for starting the MCP servers.
#[derive(Default)]
pub struct ServerOptions {
    /// If set, only the server of this name is started.
    pub only: Option<String>,
    /// See [`ClientContext::logs_in`].
    pub logs_in: bool,
    /// See [`ClientContext::accepts_defaults`].
    pub accepts_defaults: bool,
    /// Receives the raw protocol messages, with the server's keys masked.
    pub tap: Option<Tap>,
}

/// An MCP server's settings, and the file that they come from.
pub struct ConfiguredServer {
    /// The server's settings.
    pub settings: ServerSettings,
    /// The file that defines the server.
    pub source: String,
    /// If set, the server is not started, for this reason.
    pub disabled_reason: Option<&'static str>,
    fault: Option<String>,
}

impl ConfiguredServer {
    fn new(settings: ServerSettings, source: &Path, fault: Option<String>) -> Self {
        let disabled_reason = (settings.enabled == Some(false)).then_some("switched off");
        Self { settings, source: source.display().to_string(), disabled_reason, fault }
    }

    fn untrusted(self) -> Self {
        Self { disabled_reason: self.disabled_reason.or(Some(UNTRUSTED)), ..self }
    }
}

impl Config {
    /// Lists the servers of the user, the project, each plugin and the editor, in that order. If two share a
    /// name, the first wins. Also returns an error message for each unreadable file.
    pub fn servers(&self) -> (Vec<ConfiguredServer>, Vec<String>) {
        let own = self.settings.mcp.servers.iter().enumerate().map(|(index, server)| {
            let fault = self.settings.unusable.get(&format!("mcp.servers.{index}"));
            ConfiguredServer::new(
                server.clone(),
                &self.folders.config_file(),
                fault.map(ToString::to_string),
            )
        });
        let (mut all, mut faults) = (own.collect::<Vec<_>>(), Vec::new());
        if let Some(text) = self.project.file(SERVERS_FILE) {
            match self.servers_in(&self.project.root().join(SERVERS_FILE), text.clone()) {
                Ok(servers) if self.project.trust() == Trust::Trusted => all.extend(servers),
                Ok(servers) => all.extend(servers.into_iter().map(ConfiguredServer::untrusted)),
                Err(why) => faults.push(why),
            }
        }
        let of_plugins = self.folders.plugins().into_iter().map(|folder| folder.join("mcp.json"));
        for file in of_plugins.filter(|file| file.exists()) {
            match self.servers_in(&file, read_text(&file)) {
                Ok(servers) => all.extend(servers),
                Err(why) => faults.push(why),
            }
        }
        all.extend(
            self.editor_servers
                .iter()
                .map(|server| ConfiguredServer::new(server.clone(), Path::new("the editor"), None)),
        );
        let mut names = HashSet::new();
        for server in all.iter_mut().filter(|server| server.disabled_reason != Some(UNTRUSTED)) {
            if !names.insert(server.settings.name.clone()) {
                server.disabled_reason = Some("an earlier server has the same name");
            }
        }
        (all, faults)
    }

    /// The servers in a JSON `file` that was read as `text`, with their variables expanded.
    fn servers_in(
        &self,
        file: &Path,
        text: Result<String, String>,
    ) -> Result<Vec<ConfiguredServer>, String> {
        let servers = ServerSettings::all_in_json(&text?)
            .map_err(|why| format!("The servers in {} are left out: {why}.", file.display()))?;
        let lookup = |name: &str| match name {
            "workspaceFolder" => Some(self.project.root().to_string_lossy().into()),
            "PLUGIN_DIR" => Some(file.parent()?.to_string_lossy().into()),
            name => std::env::var(name).ok(),
        };
        let expand = |mut settings: ServerSettings| {
            let unset = settings.expand(&lookup).err();
            let fault = unset.map(|name| format!("the variable {name} is not set. Set it"));
            ConfiguredServer::new(settings, file, fault)
        };
        Ok(servers.into_iter().map(expand).collect())
    }

    /// Adds the servers that an editor supplied, given as `json` in the format of `.mcp.json`.
    pub fn with_editor_servers(self, json: &str) -> Result<Self, ConfigError> {
        Ok(Self { editor_servers: ServerSettings::all_in_json(json).map_err(ConfigError)?, ..self })
    }

    /// Selects the servers to start. Unreadable files and an undecided project are reported to `events`.
    pub(crate) fn servers_to_start(
        &self,
        only: Option<&str>,
        events: &Events,
    ) -> Result<Vec<ConfiguredServer>, ConfigError> {
        let (mut all, faults) = self.servers();
        faults.into_iter().for_each(|fault| events.notice(fault));
        if let Some(name) = only {
            let names: Vec<_> = all.iter().map(|server| server.settings.name.clone()).collect();
            all.retain(|server| server.settings.name == name);
            let why = match all.iter().map(|server| server.disabled_reason).min() {
                Some(None) => None,
                Some(Some(disabled_reason)) => {
                    Some(format!("The MCP server {name} is not started: {disabled_reason}."))
                }
                None if names.is_empty() => {
                    Some("No MCP server is set up. `deskhand mcp add` adds one.".into())
                }
                None => Some(format!(
                    "No MCP server is called {name}. There are: {}.",
                    names.join(", ")
                )),
            };
            if let Some(why) = why {
                return Err(ConfigError(why));
            }
        } else if all.iter().any(|server| server.disabled_reason == Some(UNTRUSTED))
            && self.project.trust() == Trust::Undecided
        {
            events.notice(format!("The servers in {SERVERS_FILE} are not started: {UNTRUSTED}."));
        }
        all.retain(|server| server.disabled_reason.is_none());
        for ServerSettings { name, remarks, .. } in all.iter().map(|server| &server.settings) {
            remarks
                .iter()
                .for_each(|remark| events.notice(format!("The MCP server {name}: {remark}.")));
        }
        Ok(all)
    }

    /// Starts `servers`. A server with `bridge = true` gets the URL and token of `bridge`.
    pub(crate) fn start_servers(
        &self,
        servers: &[ConfiguredServer],
        options: ServerOptions,
        bridge: Option<&LoopbackServer>,
        events: &Events,
        user: Arc<User>,
    ) -> Servers {
        let define = |server: &ConfiguredServer| Definition {
            name: server.settings.name.clone(),
            endpoint: server
                .fault
                .clone()
                .map_or_else(|| self.connection_settings(&server.settings, bridge), Err),
            timeout: Duration::from_secs(
                server.settings.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, Into::into).into(),
            ),
            read_only_tools: server.settings.read_only_tools.clone().map(Patterns::from),
        };
        let secrets = Secrets::default();
        let all = servers
            .iter()
            .flat_map(|server| server.settings.secrets())
            .chain(bridge.map(|loopback| loopback.token().expose()));
        all.filter(|secret| secret.len() >= Secret::MIN_LENGTH)
            .for_each(|secret| secrets.add(secret));
        let context = ClientContext {
            events: events.clone(),
            user,
            accepts_defaults: options.accepts_defaults,
            logs_in: options.logs_in,
            store: self.folders.servers(),
            disabled: self.settings.tools.disabled.clone(),
            secrets,
            tap: options.tap,
        };
        Servers::start(servers.iter().map(define).collect(), context)
    }

    fn connection_settings(
        &self,
        server: &ServerSettings,
        bridge: Option<&LoopbackServer>,
    ) -> Result<Endpoint, String> {
        let exposed = |pairs: &BTreeMap<String, Secret>| {
            pairs.iter().map(|(name, value)| (name.clone(), value.expose().to_owned())).collect()
        };
        match (&server.command, &server.url, server.transport) {
            (Some(command), None, _) | (Some(command), _, Some(Transport::Stdio)) => {
                let workspace = self.project.workspace();
                let folder = workspace
                    .resolve(server.cwd.as_deref().unwrap_or("."))
                    .map_err(|error| error.message)?;
                let for_bridge =
                    bridge.filter(|_| server.bridge).into_iter().flat_map(|loopback| {
                        [
                            ("DESKHAND_BRIDGE_URL".into(), loopback.url()),
                            ("DESKHAND_BRIDGE_TOKEN".into(), loopback.token().expose().into()),
                        ]
                    });
                let (command, args) = (command.clone(), server.args.clone());
                Ok(Endpoint::Program(Program {
                    command,
                    args,
                    folder,
                    env: exposed(&server.env),
                    transient_env: for_bridge.collect(),
                    withheld: self.settings.secret_variables(),
                }))
            }
            (_, Some(url), transport) => {
                let oauth = server.oauth.clone();
                Ok(Endpoint::Remote(Remote {
                    url: web_address(url)
                        .ok_or("its `url` does not start with http:// or https://. Correct it")?,
                    is_sse: transport.map(|transport| transport == Transport::Sse),
                    headers: exposed(&server.headers),
                    login: OAuthConfig {
                        client_id: oauth.client_id,
                        client_secret: oauth.client_secret.map(|secret| secret.expose().into()),
                        client_metadata_url: oauth.client_metadata_url,
                        scopes: oauth.scopes,
                        callback_port: oauth.callback_port,
                    },
                }))
            }
            (None, None, _) => Err("it has neither a `command` nor a `url`. Add one".into()),
        }
    }

    /// See [`deskhand_mcp::client::log_out`].
    pub fn log_out(&self, name: &str, for_good: bool) -> Result<bool, ConfigError> {
        let server = self.servers().0.into_iter().find(|server| server.settings.name == name);
        let url = server.ok_or_else(|| ConfigError(unknown(name)))?.settings.url;
        Ok(url.as_deref().and_then(web_address).is_some_and(|url| {
            deskhand_mcp::client::log_out(&url, &self.folders.servers(), for_good)
        }))
    }

    /// Removes the server called `name` from the settings.
    pub fn remove_server(&self, name: &str) -> Result<(), ConfigError> {
        let elsewhere = self.servers().0.into_iter().find(|server| server.settings.name == name);
        self.folders.edit(|draft| match elsewhere {
            _ if draft.remove_server(name) => Ok(()),
            Some(server) => {
                Err(format!("{name} is set up in {}. Take it out there.", server.source))
            }
            None => Err(unknown(name)),
        })
    }
}

fn unknown(name: &str) -> String {
    format!("No MCP server is called {name}. `deskhand mcp list` names them.")
}
