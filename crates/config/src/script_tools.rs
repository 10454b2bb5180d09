//! The tools that a script's `call` reaches.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deskhand_mcp::client::{Server, Servers};
use deskhand_script::ToolSource;
use deskhand_toolbox::{Code, DynTool, Events, ToolError, User, lock};

use crate::{Config, ConfigError, ServerOptions};

/// The built-in tools and the MCP servers. A server that the front end has not started is started by its first use.
pub(crate) struct ScriptTools {
    config: Config,
    events: Events,
    user: Arc<User>,
    accepts_defaults: bool,
    running: Mutex<Vec<Arc<Server>>>,
    /// The servers that were started here.
    own: Mutex<Vec<Servers>>,
}

fn not_found(ConfigError(message): ConfigError) -> ToolError {
    ToolError::new(Code::NotFound, message)
}

impl ScriptTools {
    pub(crate) fn new(
        config: Config,
        events: Events,
        user: Arc<User>,
        accepts_defaults: bool,
    ) -> Self {
        Self {
            config,
            events,
            user,
            accepts_defaults,
            running: Mutex::default(),
            own: Mutex::default(),
        }
    }

    /// Lets scripts use `servers`, which are running.
    pub(crate) fn share(&self, servers: &Servers) {
        lock(&self.running).extend_from_slice(servers.all());
    }

    /// Shuts down the servers that were started here.
    pub(crate) async fn close(&self) {
        let own = std::mem::take(&mut *lock(&self.own));
        for servers in own {
            servers.close().await;
        }
    }

    fn server(&self, name: &str) -> Result<Arc<Server>, ToolError> {
        if let Some(server) = lock(&self.running).iter().find(|server| server.name() == name) {
            return Ok(server.clone());
        }
        let Self { config, events, user, accepts_defaults, .. } = self;
        let configured = config.servers_to_start(Some(name), events).map_err(not_found)?;
        let options =
            ServerOptions { accepts_defaults: *accepts_defaults, ..ServerOptions::default() };
        let servers = config.start_servers(&configured, options, None, events, user.clone());
        self.share(&servers);
        lock(&self.own).push(servers);
        self.server(name)
    }
}

#[async_trait]
impl ToolSource for ScriptTools {
    fn check_server(&self, server: &str) -> Result<(), ToolError> {
        self.config.servers_to_start(Some(server), &Events::default()).map(drop).map_err(not_found)
    }

    async fn find(&self, server: Option<&str>, tool: &str) -> Result<Arc<dyn DynTool>, ToolError> {
        if let Some(server) = server {
            return self.server(server)?.tool(tool).await;
        }
        let built_in = deskhand_code::file_tools_for_scripts().into_iter();
        let mut enabled = built_in.filter(|_| !self.config.settings.tools.disabled.matches(tool));
        enabled.find(|own| own.spec().name == tool).map(Arc::from).ok_or_else(|| {
            let message =
                format!("The tool `{tool}` is switched off by [tools] disabled in the settings.");
            ToolError::new(Code::PolicyDenied, message)
        })
    }
}
