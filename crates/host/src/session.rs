//! Building the toolbox.

use std::sync::Arc;
use std::time::Duration;

use deskhand_desktop::Desktop;
use deskhand_mcp::{Server, StdioCommand};
use deskhand_script::{Notebook, Scripts};
use deskhand_toolbox::{Asker, Events, Gate, Rules, Toolbox, User, Workspace};
use futures_util::future::join_all;

use crate::eyes::Eyes;
use crate::settings::{ServerSettings, Transport};
use crate::{ConfigError, Host, Unhinted, log};

/// How many saved scripts a model is told of before it asks.
const LISTED_SCRIPTS: usize = 40;

/// Tools that come together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolSet {
    /// Files and commands.
    Code,
    /// `look`, `act` and `screenshot`.
    Desktop,
    /// `script`.
    Script(Unhinted),
    /// Those of the MCP servers in the settings.
    Servers,
}

/// What a front end wants of a session.
pub struct Options<'a> {
    /// The tools.
    pub sets: &'a [ToolSet],
    /// Where events go, besides the log.
    pub events: Events,
    /// The way to the user, if one is there.
    pub asker: Option<Box<dyn Asker>>,
    /// Whether every question is answered with yes.
    pub assume_yes: bool,
    /// Whether the caller can see pictures.
    pub sees: bool,
    /// The pause before each step.
    pub pause: Duration,
}

/// A toolbox, with what its tools depend on.
pub struct Session {
    /// The tools, behind the gate.
    pub toolbox: Toolbox,
    /// The scripts, and the desktop if there is one.
    pub scripts: Arc<Scripts>,
    /// What a model should be told: why tools are missing, and which scripts are saved.
    pub notes: Vec<String>,
    servers: Vec<Server>,
}

impl Session {
    /// Ends the session politely. Dropping it ends it too, by killing.
    pub async fn close(self) {
        drop((self.toolbox, self.scripts));
        join_all(self.servers.into_iter().map(Server::close)).await;
    }
}

fn saved_scripts(scripts: &Scripts) -> Option<String> {
    let all = scripts.library.list();
    let mut lines: Vec<_> =
        all.iter().take(LISTED_SCRIPTS).map(|line| format!("- {line}")).collect();
    lines.extend((all.len() > LISTED_SCRIPTS).then(|| "The action `list` shows the rest.".into()));
    (!all.is_empty()).then(|| {
        format!(
            "Saved scripts. Where one fits the task, run it with `script`:\n{}",
            lines.join("\n")
        )
    })
}

impl Host {
    /// Gathers the tools. A set that cannot be had is left out, with one line that says why.
    pub async fn session(&self, options: Options<'_>) -> Result<Session, ConfigError> {
        let rules = self.rules()?;
        let (mut tools, mut notes, mut servers) = (Vec::new(), Vec::new(), Vec::new());
        let notebook = Arc::<Notebook>::default();
        let listener = notebook.clone();
        let events = options.events.with(log::record).with(move |event| listener.overhear(event));
        let desktop = match options.sets.contains(&ToolSet::Desktop) {
            true => self.desktop(&events, options.sees).await?,
            false => Err("this command has none".into()),
        };
        let offers = |unhinted| options.sets.contains(&ToolSet::Script(unhinted));
        let unhinted =
            if offers(Unhinted::ToCaller) { Unhinted::ToCaller } else { Unhinted::ToModel };
        let scripts =
            Arc::new(self.scripts(rules.workspace(), desktop, notebook.clone(), unhinted));
        for set in options.sets {
            match set {
                ToolSet::Code => tools.extend(deskhand_code::tools()),
                ToolSet::Desktop => match &scripts.desktop {
                    Ok(desktop) => tools.extend(desktop.tools(notebook.witness())),
                    Err(why) => notes.push(format!("The desktop tools are left out: {why}.")),
                },
                ToolSet::Script(_) => tools.push(scripts.tool(unhinted == Unhinted::ToCaller)),
                ToolSet::Servers => {
                    for (name, started) in self.start_servers().await {
                        match started {
                            Ok(server) => servers.push(server),
                            Err(why) => {
                                notes.push(format!("The MCP server {name} is left out: {why}"))
                            }
                        }
                    }
                    tools.extend(servers.iter().flat_map(Server::tools));
                }
            }
        }

        self.warnings.iter().chain(&notes).for_each(|line| events.notice(line));
        // A server's last output is for the user: it may hold that server's token.
        let mut notes: Vec<_> =
            notes.iter().filter_map(|note| note.lines().next()).map(String::from).collect();
        notes.extend(offers(unhinted).then(|| saved_scripts(&scripts)).flatten());
        let user = User::new(options.asker, events.clone());
        let gate =
            Gate::new(rules, user, options.assume_yes || !self.settings.agent.confirm_actions);
        Ok(Session {
            toolbox: Toolbox::new(tools, gate, events, options.pause),
            scripts,
            notes,
            servers,
        })
    }

    /// The desktop, or why there is none.
    async fn desktop(
        &self,
        events: &Events,
        sees: bool,
    ) -> Result<Result<Desktop, String>, ConfigError> {
        let platform = match deskhand_platform::connect() {
            Ok(platform) => platform,
            Err(why) => return Ok(Err(why.to_string())),
        };
        let settings = self.settings.gui.for_engine(&self.folders, sees);
        Ok(Ok(Desktop::new(platform, settings, Box::new(self.eyes(events).await?))))
    }

    async fn eyes(&self, events: &Events) -> Result<Eyes, ConfigError> {
        let vision_model = match &self.settings.agent.vision_model {
            Some(name) => Some(self.model(Some(name)).await?.0),
            None => None,
        };
        Ok(Eyes {
            weights: self.weights(),
            ocr: Default::default(),
            vision_model,
            events: events.clone(),
        })
    }

    pub(crate) fn rules(&self) -> Result<Rules, ConfigError> {
        let workspace = std::env::current_dir().and_then(|folder| Workspace::new(&folder));
        let workspace = workspace.map_err(|error| {
            ConfigError(format!("The current folder cannot be used: {error}. Start in another."))
        })?;
        Rules::new(&self.settings.safety, workspace)
            .map_err(|problem| self.fault(&format!("[safety] has a fault in {problem}")))
    }

    /// Starts every server in the settings, side by side.
    pub(crate) async fn start_servers(&self) -> Vec<(&str, Result<Server, String>)> {
        let start = async |(index, server): (usize, &ServerSettings)| {
            Server::start(&self.command_for(index, server)?).await
        };
        let servers = &self.settings.mcp.servers;
        let started = join_all(servers.iter().enumerate().map(start)).await;
        servers.iter().map(|server| server.name.as_str()).zip(started).collect()
    }

    fn command_for(&self, index: usize, server: &ServerSettings) -> Result<StdioCommand, String> {
        if let Some(error) = self.settings.unusable.get(&format!("mcp.servers.{index}")) {
            return Err(error.to_string());
        }
        if self.settings.mcp.servers[..index].iter().any(|earlier| earlier.name == server.name) {
            return Err("an earlier server has the same name. Rename one".into());
        }
        if server.transport.map_or(server.url.is_some(), |transport| transport != Transport::Stdio)
        {
            return Err("this version starts only stdio servers. Give it a `command`".into());
        }
        Ok(StdioCommand {
            name: server.name.clone(),
            command: server.command.clone().ok_or("it has no `command`. Add one")?,
            args: server.args.clone(),
            env: server
                .env
                .iter()
                .map(|(name, value)| (name.clone(), value.expose().into()))
                .collect(),
        })
    }
}
