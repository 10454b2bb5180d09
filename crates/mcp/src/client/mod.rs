//! Other programs' servers, as a source of tools.
//!
//! Each [`Server`] has a task that starts it, lists what it offers and starts it again when it
//! fails. Nothing waits for that task but a call to that very server: what a server offered last
//! time is kept on disk, so its tools can be named to a model before it is up.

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
pub use catalogue::{Catalogue, Listed};
pub use connection::{Failure, Stage};
pub use definition::{Definition, Login, Program, Reach, Remote, Surroundings, Tap};
use deskhand_toolbox::{DynTool, Spec, Supplier, ToolError};
use futures_util::future::join_all;
pub use oauth::log_out;
use remote_tool::RemoteTool;
pub use server::{Server, State};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// How long a task waits for a server that has never been seen, whose tools are unknown.
const FIRST_SIGHT: Duration = Duration::from_secs(2);

/// Servers at work. Dropping this kills them, and all that they started.
pub struct Servers {
    roster: Roster,
    supervisors: Vec<AbortOnDropHandle<()>>,
    closing: CancellationToken,
}

impl Servers {
    /// Starts each of them, side by side, and returns at once.
    pub fn start(definitions: Vec<Definition>, surroundings: Surroundings) -> Self {
        let (surroundings, closing) = (Arc::new(surroundings), CancellationToken::new());
        let new = |definition| Arc::new(Server::new(definition, surroundings.clone()));
        let roster = Roster(definitions.into_iter().map(new).collect());
        let supervise = |server: &Arc<Server>| {
            AbortOnDropHandle::new(tokio::spawn(server.clone().supervise(closing.clone())))
        };
        Self { supervisors: roster.0.iter().map(supervise).collect(), roster, closing }
    }

    /// Each server, in the order given.
    pub fn all(&self) -> &[Arc<Server>] {
        &self.roster.0
    }

    /// Gives the servers that have never been seen a moment to say what they offer.
    pub async fn meet(&self) {
        let strangers = self.all().iter().filter(|server| !server.is_known());
        let _ =
            tokio::time::timeout(FIRST_SIGHT, join_all(strangers.map(|new| new.settled()))).await;
    }

    /// Their tools. Past `budget` bytes of schemas, callers are offered a search instead.
    pub fn supplier(&self, budget: usize) -> Arc<dyn Supplier> {
        Arc::new(Supply { roster: self.roster.clone(), budget, searches: false.into() })
    }

    /// Closes each server's input, gives it a moment to save its work, and kills what is left.
    pub async fn close(self) {
        self.closing.cancel();
        join_all(self.supervisors).await;
    }
}

#[derive(Clone)]
struct Roster(Arc<[Arc<Server>]>);

impl Roster {
    fn tools(&self) -> impl Iterator<Item = RemoteTool> {
        self.0.iter().flat_map(|server| {
            let tools = server.catalogue().tools.clone();
            tools.into_iter().map(|listed| RemoteTool { server: server.clone(), listed })
        })
    }

    /// Waits for the servers whose offer is not known yet.
    async fn unknown_settled(&self) {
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
            owner.reach().await?;
        }
        Ok(now())
    }
}

struct Supply {
    roster: Roster,
    budget: usize,
    /// The search stays on offer once it has been, since the conversation may refer to it.
    searches: AtomicBool,
}

#[async_trait]
impl Supplier for Supply {
    fn specs(&self) -> Vec<Spec> {
        let tools: Vec<_> = self.roster.tools().collect();
        let fit = tools.iter().map(|tool| tool.listed.bytes).sum::<usize>() <= self.budget;
        let wants_search = !fit || self.roster.0.iter().any(|server| server.is_pending());
        let searches = self.searches.fetch_or(wants_search, Ordering::Relaxed) || wants_search;
        let listed = tools.iter().filter(|_| fit).map(DynTool::spec);
        self.roster.meta_specs(searches).into_iter().chain(listed).collect()
    }

    async fn find(&self, name: &str) -> Result<Option<Arc<dyn DynTool>>, ToolError> {
        match self.roster.meta_tool(name) {
            Some(tool) => Ok(Some(tool)),
            None => Ok(self.roster.find(name).await?.map(|tool| Arc::new(tool) as _)),
        }
    }
}
