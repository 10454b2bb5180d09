//! The agent's state: a model, its tools and their conversation.

use deskhand_agent::{Agent, Conversation, Ending, Inbox, ModelName, warn_if_not_stored};
use deskhand_config::{Config, ConfigError, RuntimeOptions, ToolRuntime, ToolSet, UnhintedSteps};
use deskhand_model::Model;
use deskhand_script::Draft;
use deskhand_toolbox::{Events, Output, tr};

use super::SessionOptions;
use crate::history;

const AGENT_TOOL_SETS: &[ToolSet] = &[
    ToolSet::Code,
    ToolSet::Desktop,
    ToolSet::Script(UnhintedSteps::ToCaller),
    ToolSet::Memory,
    ToolSet::Servers,
];

pub(super) struct AgentState {
    pub config: Config,
    pub runtime: ToolRuntime,
    pub model: Model,
    pub model_name: ModelName,
    pub conversation: Conversation,
    small_model: Option<Model>,
    /// Notes for the system prompt. They are reloaded only on a change of conversation or by
    /// [`Self::compact`], since changing them invalidates the service's prompt cache.
    notes: Vec<String>,
}

impl AgentState {
    pub(super) async fn open(
        config: &Config,
        options: SessionOptions<'_>,
    ) -> Result<Self, ConfigError> {
        let conversation = history::open(config, options.resume)?;
        let events = &options.runtime.events;
        let default = config.model_name(None);
        let wanted = options.model.or_else(|| own_model(config, &conversation, &default, events));
        let (model, model_name) = (config.model(wanted, events).await?, config.model_name(wanted));
        let small_model = config.small_model(events).await?;
        config.check_budget(&model)?;
        let (sets, has_vision) = (AGENT_TOOL_SETS, model.endpoint().vision);
        // With every question answered, `auto` would only take the network away.
        let prefers_auto = options.prefers_auto && !config.assumes_yes(&options.runtime);
        let mut runtime =
            config.start_tools(RuntimeOptions { sets, has_vision, ..options.runtime }).await?;
        runtime.toolbox = runtime.toolbox.with_hook(config.subfolder_instructions());
        let rules = runtime.toolbox.rules();
        rules.set_mode(options.mode.unwrap_or_else(|| rules.starting_mode(prefers_auto)));
        runtime.wait_for_servers().await;
        let mut state = Self {
            config: config.clone(),
            runtime,
            model,
            model_name,
            conversation,
            small_model,
            notes: Vec::new(),
        };
        state.reset_context();
        Ok(state)
    }

    fn events(&self) -> &Events {
        self.runtime.toolbox.events()
    }

    fn agent(&mut self) -> Agent<'_> {
        Agent::new(
            &self.model,
            self.small_model.as_ref(),
            &self.runtime.toolbox,
            &self.notes,
            &mut self.conversation,
        )
    }

    fn reset_context(&mut self) {
        let instructions = self.config.instruction_notes(self.runtime.toolbox.rules());
        self.notes = [self.runtime.notes.clone(), instructions].concat();
        self.runtime.scripts.desktop.iter().for_each(|desktop| desktop.forget_reported());
    }

    /// Runs `task` until it ends or `stop` completes. Records the changes for undo, and the steps for `script save`.
    pub(super) async fn run(
        &mut self,
        task: &str,
        attached: Output,
        inbox: &Inbox,
        stop: impl Future<Output = ()>,
    ) -> Ending {
        let stop_signal = self.runtime.toolbox.stop_signal().clone();
        let limits = self.config.limits(self.runtime.toolbox.user().is_present());
        self.store_model_name();
        stop_signal.reset();
        let stop = async {
            tokio::select! {
                () = stop => {}
                () = stop_signal.triggered() => {}
            }
        };
        self.runtime.checkpoints.begin(&self.events().masked(task), Some(&self.conversation.id));
        let ending = self.agent().run(task, attached, inbox, limits, stop).await;
        self.runtime.checkpoints.finish(self.events()).await;
        let stash = self.config.project().last_task();
        Draft::unstash(&stash);
        if let Ok(Err(error)) = self.runtime.scripts.draft("").map(|draft| draft.stash(&stash)) {
            self.events().notice(error.message);
        }
        ending
    }

    /// Replaces all but the last turn with a summary.
    pub(super) async fn compact(&mut self) {
        self.reset_context();
        self.agent().compact().await;
    }

    pub(super) async fn switch_model(&mut self, name: &str) -> Result<(), ConfigError> {
        let model = self.config.model(Some(name), self.events()).await?;
        self.config.check_budget(&model)?;
        self.config.set_vision(&self.runtime, model.endpoint().vision);
        (self.model, self.model_name) = (model, self.config.model_name(Some(name)));
        Ok(())
    }

    pub(super) fn store_model_name(&mut self) {
        let stored = self.conversation.set_model(&self.model_name);
        warn_if_not_stored(stored, self.events());
    }

    /// Switches to the stored conversation `resume` and its model, or to a new one.
    pub(super) async fn switch_conversation(
        &mut self,
        resume: Option<&str>,
    ) -> Result<(), ConfigError> {
        let conversation = history::open(&self.config, resume)?;
        if let Some(name) = own_model(&self.config, &conversation, &self.model_name, self.events())
        {
            self.switch_model(name).await?;
        }
        self.conversation = conversation;
        self.forget_conversation();
        Ok(())
    }

    /// Drops what the tools and the notes hold of the conversation so far.
    pub(super) fn forget_conversation(&mut self) {
        self.runtime.scripts.step_log.clear();
        self.runtime.toolbox.seen_files().clear();
        self.reset_context();
    }
}

/// The name of the model that `conversation` goes on with, unless that is `usual`. If the settings no longer have the
/// conversation's own model, a notice says so.
fn own_model<'a>(
    config: &Config,
    conversation: &'a Conversation,
    usual: &ModelName,
    events: &Events,
) -> Option<&'a str> {
    let own = conversation.model.as_ref().filter(|&own| own != usual)?;
    if config.model_name(Some(&own.name)) != *own {
        events.notice(tr!(
            "This conversation used the model {name}, which the settings no longer offer. It goes on with {usual}.",
            name = own.name,
            usual = usual.name
        ));
        return None;
    }
    Some(&own.name)
}
