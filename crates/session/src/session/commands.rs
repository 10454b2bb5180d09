//! Runs each [`Command`].

use deskhand_agent::memory::{self, MEMORY_FILE};
use deskhand_script::{Caller, EFFECTS, Ending, Request};
use deskhand_toolbox::{Change, EffectKind, Output, tr};

use super::Session;
use super::agent::AgentState;
use crate::{Command, OpError, Reply, rules, servers, undo};

fn list(items: impl IntoIterator<Item = String>) -> Reply {
    match Vec::from_iter(items) {
        items if items.is_empty() => Reply::Note(tr!("There are none.")),
        items => Reply::List(items),
    }
}

impl Session {
    pub(super) async fn command(&mut self, command: Command) -> Result<Reply, OpError> {
        let AgentState { config, runtime, conversation, .. } = &mut self.agent;
        let (toolbox, all_servers) = (&runtime.toolbox, runtime.servers.all().iter());
        Ok(match command {
            Command::Help => Reply::Help,
            Command::ListModels => self.list_models().await?,
            Command::SwitchModel(name) => {
                self.queue.interruptible(self.agent.switch_model(&name)).await??;
                if self.agent.conversation.is_stored() {
                    self.agent.store_model_name();
                }
                self.announce_model();
                Reply::Done
            }
            Command::ListConversations => self.list_conversations(),
            Command::SwitchConversation(id) => {
                self.queue.interruptible(self.agent.switch_conversation(id.as_deref())).await??;
                self.announce_model();
                self.announce_conversation();
                Reply::Done
            }
            Command::ListRewindPoints => self.list_rewind_points()?,
            Command::Rewind { number, with_files } => self.rewind(number, with_files).await?,
            Command::Review(what) => self.review(&what).await?,
            Command::Init(wishes) => self.init(&wishes).await?,
            Command::Shell(command) => self.run_shell(&command).await?,
            Command::Jobs(stopped) => self.jobs(stopped)?,
            Command::Compact => {
                self.queue.interruptible(self.agent.compact()).await?;
                Reply::Done
            }
            Command::Reverse(direction) => {
                let undo = undo::undo_or_redo(
                    config,
                    direction,
                    toolbox.user(),
                    false,
                    Some(conversation),
                );
                Reply::Report(self.queue.interruptible(undo).await??)
            }
            Command::Diff => self.diff().await?,
            Command::ShowMemory => {
                let files = config.instruction_files(toolbox.rules());
                list(
                    files.iter().map(|(file, text)| {
                        format!("── {}\n{text}", toolbox.workspace().show(file))
                    }),
                )
            }
            Command::Remember(text) => self.remember(&text)?,
            Command::Rules(revoked) => {
                Reply::Report(rules::revoke_and_list(config, revoked.as_deref())?)
            }
            Command::ListServers if runtime.servers.all().is_empty() => Reply::Note(tr!(
                "There is no MCP server. Add one with `deskhand mcp add`, and then start the chat again."
            )),
            Command::ListServers => list(all_servers.map(|server| servers::headline(server))),
            Command::ShowServer(name) => list(
                all_servers
                    .filter(|server| server.name() == name)
                    .map(|server| servers::lines(server)),
            ),
            Command::ListPrompts => {
                list(all_servers.flat_map(|server| servers::prompt_lines(server)))
            }
            Command::RunPrompt { server, name, arguments } => {
                self.run_prompt(&server, &name, &arguments).await?
            }
            Command::ListScripts => list(runtime.scripts.library.list()),
            Command::RunScript { name, params } => {
                self.run_script(Request { script: name, params, ..Request::default() }).await?
            }
            Command::SaveScript(name) => {
                let (draft, call) = (runtime.scripts.draft("")?, toolbox.begin("save", EFFECTS));
                let save = runtime.scripts.library.save(&name, &draft, false, &call);
                Reply::Report(self.queue.interruptible(save).await??)
            }
            Command::ListSkills => {
                let skills = config.skills(toolbox.rules());
                list(skills.iter().map(|skill| format!("{}: {}", skill.name, skill.description)))
            }
            Command::UseSkill { name, task } => self.use_skill(&name, &task).await?,
        })
    }

    async fn diff(&mut self) -> Result<Reply, OpError> {
        let runtime = &self.agent.runtime;
        let changes = self.queue.interruptible(runtime.checkpoints.changes()).await??;
        if changes.is_empty() {
            return Ok(Reply::Note(tr!("No task has changed a file.")));
        }
        let named = |change: Change| (runtime.toolbox.workspace().show(&change.path), change);
        Ok(Reply::Changes(changes.into_iter().map(named).collect()))
    }

    fn remember(&mut self, text: &str) -> Result<Reply, OpError> {
        let call = self.agent.runtime.toolbox.begin("memory", &[EffectKind::Write]);
        call.commit(&call.permit_unasked(memory::addition(MEMORY_FILE, text, &call)?)?)?;
        // The model is told directly, since the memory file is read only when a conversation starts.
        let remark = format!("The user has added a standing instruction: {text}");
        let _ = self.agent.conversation.remark(&remark);
        Ok(Reply::Note(tr!("Added to {memory_file}.", memory_file = MEMORY_FILE)))
    }

    async fn run_prompt(
        &mut self,
        server: &str,
        name: &str,
        arguments: &[String],
    ) -> Result<Reply, OpError> {
        let runtime = &self.agent.runtime;
        let unknown =
            || OpError::Invalid(tr!("No MCP server is called {server}. /mcp lists them.", server));
        let server =
            runtime.servers.all().iter().find(|own| own.name() == server).ok_or_else(unknown)?;
        let arguments = servers::arguments(arguments, &Default::default())?;
        let call = runtime.toolbox.begin("prompt", &[EffectKind::Remote]);
        let prompt = self.queue.interruptible(server.prompt(name, &arguments, &call)).await??;
        // The prompt is sent as an attachment, since a server's `@path` must not count as the user's approval.
        self.task(&format!("Follow the prompt {name}:"), prompt).await
    }

    async fn run_script(&mut self, request: Request) -> Result<Reply, OpError> {
        let AgentState { runtime, conversation, .. } = &self.agent;
        let (scripts, call) = (&runtime.scripts, runtime.toolbox.begin("script", EFFECTS));
        let title = format!("/script {}", request.script);
        let mut job =
            self.queue.interruptible(scripts.prepare(request, Caller::User, &call)).await??;
        let stop_signal = runtime.toolbox.stop_signal();
        stop_signal.reset();
        runtime.checkpoints.begin(&title, Some(&conversation.id));
        let replay = stop_signal.run_until_triggered(scripts.advance(&mut job, &call));
        let ending = self.queue.interruptible(replay).await;
        runtime.checkpoints.finish(runtime.toolbox.events()).await;
        match ending {
            Ok(Ok(Ending::Done(report))) => Ok(Reply::Report(report)),
            Ok(Ok(Ending::Failed(error))) => Err(error.into()),
            _ => Err(OpError::Interrupted(job.stop_report(&call))),
        }
    }

    async fn use_skill(&mut self, name: &str, task: &str) -> Result<Reply, OpError> {
        let (toolbox, mut attached) = (&self.agent.runtime.toolbox, Output::default());
        let skills = self.agent.config.skills(toolbox.rules());
        let unknown = || {
            OpError::Invalid(tr!(
                "There is no command /{name}, and no such skill. /help lists them.",
                name
            ))
        };
        let skill = skills.iter().find(|skill| skill.name == name).ok_or_else(unknown)?;
        deskhand_code::attach(&skill.file.to_string_lossy(), toolbox, &mut attached).await?;
        attached.text = deskhand_config::Skill::fill_in(&attached.text, task);
        self.task(&format!("Use the skill {name}. {task}"), attached).await
    }
}
