//! What the host says of each server, and of all of them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{Events, Patterns, User, fingerprint};
use url::Url;

/// One server.
#[derive(Clone)]
pub struct Definition {
    /// The user's name for it.
    pub name: String,
    /// How to get to it, or what is wrong with its settings.
    pub reach: Result<Reach, String>,
    /// How long a call may go without an answer or a sign of progress.
    pub timeout: Duration,
}

/// How to get to a server.
#[derive(Clone)]
pub enum Reach {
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
    /// Its arguments.
    pub args: Vec<String>,
    /// The folder that it starts in.
    pub folder: PathBuf,
    /// Variables added to its environment.
    pub env: BTreeMap<String, String>,
    /// More of them, which differ from run to run.
    pub passing_env: Vec<(String, String)>,
    /// The variables that it does not inherit.
    pub withheld: Vec<std::ffi::OsString>,
}

/// A server that runs elsewhere.
#[derive(Clone)]
pub struct Remote {
    /// Its address.
    pub url: Url,
    /// Whether the settings say that it speaks the older transport, or `None` if they do not say.
    pub is_sse: Option<bool>,
    /// Sent with every request.
    pub headers: BTreeMap<String, String>,
    /// For OAuth.
    pub login: Login,
}

/// Who Deskhand says it is to a server's OAuth provider. With no id, it registers itself.
#[derive(Clone, Default)]
pub struct Login {
    /// An id that the provider has given.
    pub client_id: Option<String>,
    /// The secret that goes with it.
    pub client_secret: Option<String>,
    /// The address of a client ID metadata document.
    pub client_metadata_url: Option<String>,
    /// Asked for, besides those that the server names.
    pub scopes: Vec<String>,
    /// The port that the browser is sent back to; 0 is any.
    pub callback_port: u16,
}

/// Hears each line of the exchange with a server.
pub type Tap = Arc<dyn Fn(&str) + Send + Sync>;

/// What all the servers share.
pub struct Surroundings {
    /// Where news goes.
    pub events: Events,
    /// Whom a server's questions go to.
    pub user: Arc<User>,
    /// Whether, with nobody to ask, a form is sent back with its defaults.
    pub accepts_defaults: bool,
    /// Whether a server that wants a login gets the browser opened unasked.
    pub logs_in: bool,
    /// A private folder, for logins and for what each server offered last.
    pub store: PathBuf,
    /// The tools that are switched off.
    pub disabled: Patterns,
    /// Knows the servers' keys, and masks them in what the servers print.
    pub secrets: Events,
    /// See [`Tap`].
    pub tap: Option<Tap>,
}

impl Surroundings {
    pub(super) fn tell(&self, line: impl FnOnce() -> String) {
        if let Some(tap) = &self.tap {
            tap(&self.secrets.masked(&line()));
        }
    }
}

impl Definition {
    /// Differs for any two definitions that may lead to different servers.
    pub(super) fn key(&self) -> String {
        fingerprint(match &self.reach {
            Ok(Reach::Program(Program { command, args, folder, env, .. })) => {
                format!("{:?}", (command, args, folder, env))
            }
            Ok(Reach::Remote(Remote { url, headers, .. })) => format!("{url} {headers:?}"),
            Err(_) => String::new(),
        })
    }
}
