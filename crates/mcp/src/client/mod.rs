//! The MCP client, which makes other programs' servers a source of tools.
//!
//! Each [`Server`] has a supervisor task that starts it, fetches its catalogue and restarts it when it fails. Only a
//! call to that server waits for the task. The last catalogue is cached on disk, so a server's tools can be offered to
//! a model before the server is up.

mod catalogue;
mod connection;
mod content;
mod definition;
mod form;
mod handler;
mod meta_tools;
mod oauth;
mod remote_tool;
mod schema;
mod server;
mod sse;
mod stdio;
mod supervisor;
mod wire;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
pub use catalogue::{Catalogue, ListedTool};
pub use connection::{Failure, Stage};
pub use definition::{ClientContext, Definition, Endpoint, OAuthConfig, Program, Remote, Tap};
use deskhand_toolbox::{DynTool, Spec, ToolError, ToolProvider};
use futures_util::future::join_all;
pub use oauth::log_out;
use remote_tool::RemoteTool;
pub use server::{Server, State};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// How long a task waits for a server that has no cached catalogue.
const FIRST_LISTING_TIMEOUT: Duration = Duration::from_secs(2);

/// The running servers. Dropping this kills them and all their child processes.
pub struct Servers {
    servers: ServerList,
    supervisors: Vec<AbortOnDropHandle<()>>,
    closing: CancellationToken,
}

impl Servers {
    /// Starts the servers concurrently, and returns without waiting for them.
    pub fn start(definitions: Vec<Definition>, context: ClientContext) -> Self {
        let (context, closing) = (Arc::new(context), CancellationToken::new());
        let new = |definition| Arc::new(Server::new(definition, context.clone()));
        let servers = ServerList(definitions.into_iter().map(new).collect());
        let supervise = |server: &Arc<Server>| {
            AbortOnDropHandle::new(tokio::spawn(server.clone().supervise(closing.clone())))
        };
        Self { supervisors: servers.0.iter().map(supervise).collect(), servers, closing }
    }

    /// Each server, in the order given.
    pub fn all(&self) -> &[Arc<Server>] {
        &self.servers.0
    }

    /// Waits briefly for the servers that have no cached catalogue to list their tools.
    pub async fn await_first_listing(&self) {
        let uncached = self.all().iter().filter(|server| !server.is_known());
        let _ = tokio::time::timeout(
            FIRST_LISTING_TIMEOUT,
            join_all(uncached.map(|new| new.settled())),
        )
        .await;
    }

    /// Returns a provider of the servers' tools. If their schemas exceed `budget` bytes, it offers a search instead.
    /// With no `budget`, the caller's context sets one.
    pub fn tool_provider(&self, budget: Option<usize>) -> Arc<dyn ToolProvider> {
        Arc::new(McpToolProvider { servers: self.servers.clone(), budget, searches: false.into() })
    }

    /// Closes each server's input, gives the server a moment to save its work, and kills any remaining processes.
    pub async fn close(self) {
        self.closing.cancel();
        join_all(self.supervisors).await;
    }
}

#[derive(Clone)]
struct ServerList(Arc<[Arc<Server>]>);

impl ServerList {
    fn tools(&self) -> impl Iterator<Item = RemoteTool> {
        self.0.iter().flat_map(|server| {
            let tools = server.catalogue().tools.clone();
            tools.into_iter().map(|listed| RemoteTool { server: server.clone(), listed })
        })
    }

    /// Waits for the servers that are still starting and have no known tools.
    async fn await_pending(&self) {
        let unknown = self.0.iter().filter(|server| server.is_pending());
        join_all(unknown.map(|server| server.settled())).await;
    }

    async fn find(&self, name: &str) -> Result<Option<RemoteTool>, ToolError> {
        let now = || self.tools().find(|tool| tool.listed.spec.name == name);
        if let Some(tool) = now() {
            return Ok(Some(tool));
        }
        let owner = self.0.iter().find(|server| name.starts_with(&format!("{}__", server.name())));
        if let Some(owner) = owner {
            owner.ensure_connected().await?;
        }
        Ok(now())
    }
}

struct McpToolProvider {
    servers: ServerList,
    budget: Option<usize>,
    /// Whether the search tool has been offered. It then stays on offer, since the conversation may refer to it.
    searches: AtomicBool,
}

#[async_trait]
impl ToolProvider for McpToolProvider {
    fn specs(&self, schema_bytes: usize) -> Vec<Spec> {
        let tools: Vec<_> = self.servers.tools().collect();
        let fit = tools.iter().map(|tool| tool.listed.bytes).sum::<usize>()
            <= self.budget.unwrap_or(schema_bytes);
        let wants_search = !fit || self.servers.0.iter().any(|server| server.is_pending());
        let searches = self.searches.fetch_or(wants_search, Ordering::Relaxed) || wants_search;
        let listed = tools.iter().filter(|_| fit).map(DynTool::spec);
        self.servers.meta_specs(searches).into_iter().chain(listed).collect()
    }

    async fn find(&self, name: &str) -> Result<Option<Arc<dyn DynTool>>, ToolError> {
        match self.servers.meta_tool(name) {
            Some(tool) => Ok(Some(tool)),
            None => Ok(self.servers.find(name).await?.map(|tool| Arc::new(tool) as _)),
        }
    }
}
