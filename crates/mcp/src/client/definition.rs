//! The settings that the host supplies for each server, and the context that all servers share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{Events, Patterns, Secrets, User, fingerprint};
use rmcp::model::Tool;
use url::Url;

/// The settings of one server.
#[derive(Clone)]
pub struct Definition {
    /// The user's name for the server.
    pub name: String,
    /// How to connect to the server, or the error in its settings.
    pub endpoint: Result<Endpoint, String>,
    /// How long a call may go without an answer or a sign of progress.
    pub timeout: Duration,
    /// The tools that only read, by the server's names for them. If set, it replaces the server's own marks.
    pub read_only_tools: Option<Patterns>,
}

/// How to connect to a server.
#[derive(Clone)]
pub enum Endpoint {
    /// Over a program's standard streams.
    Program(Program),
    /// Over HTTP.
    Remote(Remote),
}

/// A server that Deskhand starts.
#[derive(Clone)]
pub struct Program {
    /// The program.
    pub command: String,
    /// The program's arguments.
    pub args: Vec<String>,
    /// The working directory.
    pub folder: PathBuf,
    /// Variables added to the program's environment.
    pub env: BTreeMap<String, String>,
    /// More variables, whose values differ from run to run. They are not part of the cache key.
    pub transient_env: Vec<(String, String)>,
    /// The variables that the program does not inherit.
    pub withheld: Vec<std::ffi::OsString>,
}

/// A server that runs elsewhere.
#[derive(Clone)]
pub struct Remote {
    /// The server's URL.
    pub url: Url,
    /// Whether the settings select the older HTTP+SSE transport, or `None` if they name no transport.
    pub is_sse: Option<bool>,
    /// Headers that are sent with every request.
    pub headers: BTreeMap<String, String>,
    /// The OAuth client settings.
    pub login: OAuthConfig,
}

/// How Deskhand identifies itself to a server's OAuth provider. With no client id, it registers dynamically.
#[derive(Clone, Default)]
pub struct OAuthConfig {
    /// A client id that the provider has issued.
    pub client_id: Option<String>,
    /// The secret for `client_id`.
    pub client_secret: Option<String>,
    /// The address of a client ID metadata document.
    pub client_metadata_url: Option<String>,
    /// Scopes to request in addition to the scopes that the server names.
    pub scopes: Vec<String>,
    /// The local port that the browser is redirected to. 0 picks any free port.
    pub callback_port: u16,
}

/// A callback that receives each line of the traffic with a server, for debugging.
pub type Tap = Arc<dyn Fn(&str) + Send + Sync>;

/// The services and options that the clients of all servers share.
pub struct ClientContext {
    /// Receives notices for the user.
    pub events: Events,
    /// The user who answers the servers' questions.
    pub user: Arc<User>,
    /// Whether a form is submitted with its defaults when there is no user to ask.
    pub accepts_defaults: bool,
    /// Whether the browser is opened without asking when a server requires a login.
    pub logs_in: bool,
    /// A private folder for stored logins and cached catalogues.
    pub store: PathBuf,
    /// The tools that are switched off.
    pub disabled: Patterns,
    /// The servers' secrets, which are masked in their output.
    pub secrets: Secrets,
    /// See [`Tap`].
    pub tap: Option<Tap>,
}

impl ClientContext {
    pub(super) fn log_traffic(&self, line: impl FnOnce() -> String) {
        if let Some(tap) = &self.tap {
            tap(&self.secrets.masked(&line()));
        }
    }
}

impl Definition {
    /// Whether `tool` only reads. Some servers mark no tool, and some mark a tool that writes.
    pub(super) fn only_reads(&self, tool: &Tool) -> bool {
        match &self.read_only_tools {
            Some(names) => names.matches(&tool.name),
            None => tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true),
        }
    }

    /// Returns the cache key, which differs for any two definitions that may lead to different servers.
    pub(super) fn key(&self) -> String {
        fingerprint(match &self.endpoint {
            Ok(Endpoint::Program(Program { command, args, folder, env, .. })) => {
                format!("{:?}", (command, args, folder, env))
            }
            Ok(Endpoint::Remote(Remote { url, headers, .. })) => format!("{url} {headers:?}"),
            Err(_) => String::new(),
        })
    }
}
