//! The session's loop, which takes one message or command at a time.

mod agent;
mod commands;
mod pickers;
mod prepared;
mod rewind;
mod shell;

use agent::AgentState;
use deskhand_agent::Inbox;
use deskhand_config::{Config, RuntimeOptions, ToolRuntime};
use deskhand_toolbox::{Mode, Output, abridge, tr};

use crate::queue::{Job, Work};
use crate::{
    Attachment, Message, OpError, OpQueue, Reply, SkillCommand, Transcript, Update, mentions, slash,
};

/// How much of a skill's description is shown beside its name.
const SKILL_HELP_CHARS: usize = 100;

/// How a [`Session`] starts.
#[derive(Default)]
pub struct SessionOptions<'a> {
    /// The model to use in place of the default.
    pub model: Option<&'a str>,
    /// The conversation to resume: its id, a prefix or suffix of the id, or `last`.
    pub resume: Option<&'a str>,
    /// The mode to start in, in place of the settings' or the default.
    pub mode: Option<Mode>,
    /// Whether the default mode is [`Mode::Auto`] where the sandbox works. This suits a user who watches the work.
    pub prefers_auto: bool,
    /// Whether the front end answers questions through its handle. If not, the asker in `runtime` does, or nobody.
    pub answers_questions: bool,
    /// Whether `@path` in a message attaches that file. This suits only text that a user has typed.
    pub attaches_mentions: bool,
    /// The options for the tools. The sets and `has_vision` are replaced by the agent's.
    pub runtime: RuntimeOptions<'a>,
}

/// A model, its tools and their conversation, which act on the operations from a [`crate::SessionHandle`].
pub struct Session {
    agent: AgentState,
    attaches_mentions: bool,
    /// Dropped last, since that tells the handles that the conversation is released.
    queue: OpQueue,
}

impl Session {
    /// Opens the conversation, and starts the model and the tools.
    pub async fn open(
        config: &Config,
        mut options: SessionOptions<'_>,
        mut queue: OpQueue,
    ) -> Result<Self, OpError> {
        let (front_ends, attaches_mentions) = (queue.front_ends.clone(), options.attaches_mentions);
        if options.answers_questions {
            options.runtime.asker = Some(Box::new(front_ends.clone()));
        }
        options.runtime.events = options
            .runtime
            .events
            .with_envelopes(move |envelope| front_ends.publish(Update::Event(envelope.clone())));
        let agent = queue.interruptible(AgentState::open(config, options)).await??;
        let session = Self { agent, attaches_mentions, queue };
        session.announce_model();
        session.queue.front_ends.control(session.runtime().toolbox.rules());
        session.announce_conversation();
        Ok(session)
    }

    /// The id of the current conversation.
    pub fn conversation_id(&self) -> &str {
        &self.agent.conversation.id
    }

    /// The session's tools.
    pub fn runtime(&self) -> &ToolRuntime {
        &self.agent.runtime
    }

    /// Acts on operations until [`crate::Op::Shutdown`], and then shuts the tools down. Returns the id of the last
    /// conversation, if it is stored and so can be resumed.
    pub async fn serve(mut self) -> Option<String> {
        while let Some(Job { work, reply }) = self.queue.next().await {
            self.queue.front_ends.publish(Update::Started);
            let result = match work {
                Work::Task(message) => self.message(message).await,
                Work::Command(command) => self.command(command).await,
            };
            self.queue.front_ends.publish(Update::Finished(result.clone()));
            if let Some(reply) = reply {
                let _ = reply.send(result);
            }
        }
        let AgentState { runtime, conversation, .. } = self.agent;
        runtime.close().await;
        conversation.is_stored().then_some(conversation.id)
    }

    async fn message(&mut self, message: Message) -> Result<Reply, OpError> {
        let (toolbox, mut attached) = (&self.agent.runtime.toolbox, Output::default());
        for attachment in message.attachments {
            match attachment {
                Attachment::File(path) => {
                    deskhand_code::attach(&path.to_string_lossy(), toolbox, &mut attached).await?;
                }
                Attachment::Text { source, mut text } => {
                    toolbox.spool().fit(&mut text, toolbox.max_output_bytes());
                    let gap = if attached.text.is_empty() { "" } else { "\n" };
                    attached.text += &format!("{gap}{source}:\n{text}\n");
                }
                Attachment::Image(image) => attached.images.push(image),
            }
        }
        self.task(&message.text, attached).await
    }

    async fn task(&mut self, task: &str, mut attached: Output) -> Result<Reply, OpError> {
        if self.attaches_mentions {
            mentions::attach(task, &self.agent.runtime.toolbox, &mut attached).await?;
        }
        let endpoint = self.agent.model.endpoint();
        if !attached.images.is_empty() && !endpoint.vision {
            self.runtime().toolbox.events().notice(tr!(
                "{model} cannot see the picture, since it is set up as text-only. If it does take pictures, put `vision = true` under [model.{section}] in config.toml.",
                model = endpoint.model,
                section = self.agent.model_name.section
            ));
        }
        let inbox = Inbox::default();
        let ending =
            self.agent.run(task, attached, &inbox, self.queue.interruption(Some(&inbox))).await;
        self.queue.requeue(&inbox);
        Ok(Reply::Task(ending))
    }

    fn announce_model(&self) {
        let model = &self.agent.model;
        self.queue.front_ends.publish(Update::ModelChanged {
            name: model.endpoint().model.clone(),
            context_tokens: model.context_tokens(),
        });
    }

    /// Announces the conversation, and the skills, which are read anew for each.
    fn announce_conversation(&self) {
        let AgentState { config, runtime, conversation, .. } = &self.agent;
        let skills = config
            .skills(runtime.toolbox.rules())
            .into_iter()
            .filter(|skill| slash::is_free(&skill.name));
        let skills = skills.map(|skill| SkillCommand {
            help: abridge(&skill.description, SKILL_HELP_CHARS),
            name: skill.name,
        });
        self.queue.front_ends.publish(Update::SkillsChanged(skills.collect()));
        self.queue.front_ends.publish(Update::ConversationOpened(Transcript {
            id: conversation.id.clone(),
            messages: conversation.messages.to_vec(),
            plan: conversation.plan.clone(),
            tool_kinds: runtime
                .toolbox
                .specs()
                .into_iter()
                .map(|spec| (spec.name, spec.kind))
                .collect(),
        }));
    }
}
