//! Starts the toolbox, with the desktop, scripts, MCP servers and listeners that its tools need.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use deskhand_code::CommandHooks;
use deskhand_code::Jobs;
use deskhand_code::undo::Checkpoints;
use deskhand_desktop::{Desktop, DesktopAsker};
use deskhand_mcp::client::{Servers, State};
use deskhand_mcp::server::ToolboxServer;
use deskhand_net::{LoopbackServer, Token};
use deskhand_script::{Scripts, StepLog};
use deskhand_toolbox::trace::Trace;
use deskhand_toolbox::{Approver, Asker, Event, Events, Gate, Rules, Toolbox, User, abridge};
use tokio_util::task::AbortOnDropHandle;

use crate::script_tools::ScriptTools;
use crate::{Config, ConfigError, ServerOptions, ToolSet, UnhintedSteps, WatchMode, log, watch};

/// How many saved scripts are listed in the model's prompt.
const LISTED_SCRIPTS: usize = 40;
/// The most characters of server instructions that the model gets, for all servers together.
const INSTRUCTION_CHARS: usize = 2000;

/// The options with which a front end starts the tools.
#[derive(Default)]
pub struct RuntimeOptions<'a> {
    /// The sets of tools to offer.
    pub sets: &'a [ToolSet],
    /// The front end's event listeners. The log and the trace are added to them.
    pub events: Events,
    /// Puts questions to the user, if one is present.
    pub asker: Option<Box<dyn Asker>>,
    /// Whether every question is answered with yes.
    pub assume_yes: bool,
    /// Whether the caller can see pictures.
    pub has_vision: bool,
    /// The pause before each step.
    pub pause: Duration,
    /// The options for the MCP servers of [`ToolSet::Servers`].
    pub servers: ServerOptions,
    /// Whether the watch page can reach this run.
    pub watch_mode: WatchMode,
}

/// A toolbox, and the resources that its tools depend on.
pub struct ToolRuntime {
    /// The tools. Every call passes the permission checks.
    pub toolbox: Toolbox,
    /// The scripts, and the desktop if there is one.
    pub scripts: Arc<Scripts>,
    /// Notes for the model's prompt, such as why tools are missing and which scripts are saved.
    pub notes: Vec<String>,
    /// The running MCP servers.
    pub servers: Servers,
    /// Records each task's file changes for undo, between `begin` and `finish`.
    pub checkpoints: Checkpoints,
    /// The commands that `shell` left running.
    pub jobs: Jobs,
    /// The trace that the events go to.
    pub trace: Arc<Trace>,
    script_tools: Arc<ScriptTools>,
    _bridge: Option<AbortOnDropHandle<std::io::Result<()>>>,
    _listeners: Vec<AbortOnDropHandle<()>>,
}

impl ToolRuntime {
    /// The desktop, for callers that have no use for the browser alone. The error says why there is none.
    pub fn desktop_with_display(&self) -> Result<&Desktop, String> {
        let desktop = self.scripts.desktop.as_ref().map_err(|_| self.notes.join(" "))?;
        match desktop.why_no_display() {
            Some(why) => Err(format!("No app can be operated: {why}.")),
            None => Ok(desktop),
        }
    }

    /// Shuts the servers down gracefully. Dropping the runtime kills them instead.
    pub async fn close(self) {
        drop((self.toolbox, self.jobs, self.scripts, self._listeners));
        self.servers.close().await;
        self.script_tools.close().await;
    }

    /// Waits briefly for new servers to list their tools, and adds their instructions and failures to the notes.
    pub async fn wait_for_servers(&mut self) {
        self.servers.await_first_listing().await;
        let all = self.servers.all();
        let with_instructions = all.iter().map(|server| (server.name(), server.catalogue()));
        let with_instructions: Vec<_> = with_instructions
            .filter(|(_, catalogue)| !catalogue.instructions.trim().is_empty())
            .collect();
        let notes = with_instructions.iter().map(|(name, catalogue)| {
            format!(
                "The MCP server {name} says: {}",
                abridge(catalogue.instructions.trim(), INSTRUCTION_CHARS / with_instructions.len())
            )
        });
        self.notes.extend(notes.take(INSTRUCTION_CHARS / 100));
        // The model gets only the first line: the rest is the server's output, which may hold its token.
        self.notes.extend(all.iter().filter_map(|server| match server.state() {
            State::Failed(failure) => Some(format!(
                "The MCP server {} is left out: {}",
                server.name(),
                failure.why.lines().next()?
            )),
            _ => None,
        }));
    }
}

/// Says what the desktop tools cannot do here, if anything.
fn desktop_note(desktop: &Result<Desktop, String>) -> Option<String> {
    match desktop {
        Err(why) => Some(format!("The desktop tools are left out: {why}.")),
        Ok(desktop) => desktop.why_no_display().map(|why| {
            format!("No app can be operated: {why}. Pages that are opened as `web URL` still work.")
        }),
    }
}

/// Opens the port on which servers with `bridge = true` reach Deskhand's tools.
async fn bind_bridge() -> Result<LoopbackServer, ConfigError> {
    let failed = |error: std::io::Error| ConfigError(format!("The bridge cannot listen: {error}."));
    LoopbackServer::bind(0, Token::random().map_err(failed)?).await.map_err(failed)
}

fn saved_scripts_note(scripts: &Scripts) -> Option<String> {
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

impl Config {
    /// Starts the tools. A tool set that is unavailable is left out, with a note that says why.
    pub async fn start_tools(
        &self,
        options: RuntimeOptions<'_>,
    ) -> Result<ToolRuntime, ConfigError> {
        let assume_yes = self.assumes_yes(&options);
        let step_log = Arc::<StepLog>::default();
        let trace = Arc::new(Trace::new(self.traces(), self.project.root()));
        let all_scripts = Arc::new(OnceLock::<Weak<Scripts>>::new());
        let events =
            self.events(options.events, trace.clone(), step_log.clone(), all_scripts.clone());
        let registration = options.watch_mode.register(&self.folders.live());
        let askers = options
            .asker
            .into_iter()
            .chain(registration.clone().map(|registration| Box::new(registration) as _))
            .chain([Box::new(DesktopAsker) as _]);
        let user = Arc::new(User::new(askers, events.clone()));
        let gate = Gate::new(self.rules()?, user.clone(), assume_yes);
        let empty = Toolbox::new(gate, events.clone(), self.prompts.clone(), options.pause)
            .with_hook(Arc::new(CommandHooks::new(self.settings.hooks.clone())));
        let servers = match options.sets.contains(&ToolSet::Servers) {
            true => self.servers_to_start(options.servers.only.as_deref(), &events)?,
            false => Vec::new(),
        };
        let wants_bridge = servers.iter().any(|server| server.settings.bridge);

        let needs_desktop = wants_bridge || options.sets.iter().any(ToolSet::wants_desktop);
        let desktop = match needs_desktop {
            true => self.desktop(&events, options.has_vision, &trace).await?,
            false => Err("this command has none".into()),
        };
        let mut notes = Vec::from_iter(desktop_note(&desktop).filter(|_| needs_desktop));
        self.warnings.iter().chain(&notes).for_each(|line| events.notice(line));
        let mut listeners = Vec::new();
        if desktop.is_ok() || options.sets.contains(&ToolSet::Code) {
            match self.listen_for_stop_key(empty.stop_signal().clone()) {
                Ok(listener) => listeners.push(listener),
                Err(why) if notes.is_empty() => events.notice(why),
                // The user has just been told that there is no display.
                Err(_) => {}
            }
        }
        if desktop.is_ok() {
            notes.extend(self.named_secrets_note());
        }

        let offers = |unhinted| options.sets.contains(&ToolSet::Script(unhinted));
        let unhinted = if offers(UnhintedSteps::ToCaller) {
            UnhintedSteps::ToCaller
        } else {
            UnhintedSteps::ToModel
        };
        let script_tools = Arc::new(ScriptTools::new(
            self.clone(),
            events.clone(),
            user.clone(),
            options.servers.accepts_defaults,
        ));
        let scripts = Arc::new(self.scripts(desktop, step_log, unhinted, script_tools.clone()));
        all_scripts.get_or_init(|| Arc::downgrade(&scripts));
        let jobs = Jobs::default();
        let toolbox = empty.with_only_tools(self.tools(options.sets, &scripts, &jobs)?);

        let loopback = if wants_bridge { Some(bind_bridge().await?) } else { None };
        let servers =
            self.start_servers(&servers, options.servers, loopback.as_ref(), &events, user);
        script_tools.share(&servers);
        let bridge = match loopback {
            Some(loopback) => {
                let bridge_toolbox = empty
                    .with_only_tools(self.tools(&ToolSet::SERVED, &scripts, &jobs)?)
                    .approved_by(Approver::Host);
                let routes = loopback.guard(ToolboxServer::new(bridge_toolbox, &notes).routes());
                Some(AbortOnDropHandle::new(tokio::spawn(loopback.serve(routes))))
            }
            None => None,
        };
        if offers(unhinted) {
            notes.extend(saved_scripts_note(&scripts));
        }
        let provider = servers.tool_provider(self.settings.tools.schema_bytes);
        listeners.extend(registration.map(|registration| {
            watch::start(registration, &toolbox, trace.clone(), servers.all().into())
        }));
        let checkpoints = self.checkpoints(toolbox.rules().clone());
        Ok(ToolRuntime {
            toolbox: toolbox.with_provider(provider).observed_by(Arc::new(checkpoints.clone())),
            checkpoints,
            jobs,
            scripts,
            notes,
            servers,
            trace,
            script_tools,
            _bridge: bridge,
            _listeners: listeners,
        })
    }

    /// Whether every question is answered with yes, by `options` or by the settings.
    pub fn assumes_yes(&self, options: &RuntimeOptions<'_>) -> bool {
        options.assume_yes || !self.settings.agent.confirm_actions
    }

    /// Adds the listeners that every run has to `events`, and registers the secrets to mask.
    fn events(
        &self,
        events: Events,
        trace: Arc<Trace>,
        step_log: Arc<StepLog>,
        scripts: Arc<OnceLock<Weak<Scripts>>>,
    ) -> Events {
        let of_servers = self
            .servers()
            .0
            .into_iter()
            .filter(|server| server.disabled_reason.is_none())
            .flat_map(|server| server.settings.known_secrets().collect::<Vec<_>>());
        self.settings
            .model_and_named_secrets()
            .into_iter()
            .chain(of_servers)
            .for_each(|secret| events.conceal(&secret));
        events
            .with_envelopes(log::record)
            .with_envelopes(move |envelope| trace.record(envelope))
            .with(move |event| {
                step_log.on_event(event);
                // Compaction drops the model's outlines, so it could not make sense of a diff against them.
                if let (Event::Compacted { .. }, Some(scripts)) =
                    (event, scripts.get().and_then(Weak::upgrade))
                {
                    scripts.desktop.iter().for_each(Desktop::forget_reported);
                }
            })
    }

    fn named_secrets_note(&self) -> Option<String> {
        let names: Vec<_> = self.settings.secrets.keys().map(String::as_str).collect();
        (!names.is_empty()).then(|| format!("To enter a password, use the step `secret` on its field, with one of these names as the value: {}.", names.join(", ")))
    }

    /// Tells the desktop of `runtime` whether its caller can see pictures, after a change of model.
    pub fn set_vision(&self, runtime: &ToolRuntime, has_vision: bool) {
        if let Ok(desktop) = &runtime.scripts.desktop {
            desktop.set_pictures(self.settings.gui.pictures(has_vision));
        }
    }

    /// The project's checkpoints for undo. They hold no file that `rules` deny.
    pub fn checkpoints(&self, rules: Arc<Rules>) -> Checkpoints {
        Checkpoints::new(self.project.checkpoints(), self.folders.all(), rules)
    }

    /// Compiles the safety settings.
    pub fn rules(&self) -> Result<Rules, ConfigError> {
        let context = deskhand_toolbox::RuleContext {
            library: self.skill_folders(),
            own: self.folders.protected(),
            remembered: self.project.remembered(),
            secrets: self.settings.secrets.clone(),
            withheld: self.settings.secret_variables(),
            isolation_works: Some(deskhand_code::isolation_works),
        };
        Rules::new(
            &[self.settings.safety.clone(), self.settings.project_safety.clone()],
            self.project.workspace().clone(),
            context,
        )
        .map_err(|problem| self.config_error(&format!("[safety] has a fault in {problem}")))
    }
}
