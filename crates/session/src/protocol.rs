//! What a front end sends to a session, and what it gets back.

use std::collections::HashMap;
use std::path::PathBuf;

use deskhand_agent::Ending;
use deskhand_code::undo::Direction;
use deskhand_config::ConfigError;
use deskhand_toolbox::{
    Answer, CallId, Change, Envelope, Image, Mode, Question, ToolError, ToolKind, tr,
};

/// An operation that a front end submits. Messages and commands run one at a time, in order. The others take effect
/// at once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Op {
    /// Runs a task.
    Message(Message),
    /// Passes text to the running task before its next turn. With no such turn, the text becomes a task.
    Steer(String),
    /// Runs a command.
    Command(Command),
    /// Stops the running task or command. Those that wait still run.
    Interrupt,
    /// Answers an [`Update::Question`].
    Answer(QuestionId, Answer),
    /// Answers an [`Update::Question`] with no, and tells the model why or what to do instead.
    Refuse(QuestionId, String),
    /// Switches the mode, also for the running task.
    SetMode(Mode),
    /// Answers an [`Update::TextQuestion`], or declines to.
    AnswerText(QuestionId, Option<String>),
    /// Stops the running task or command, drops those that wait, and ends the session.
    Shutdown,
}

/// A task in the user's words.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message {
    /// What to do.
    pub text: String,
    /// What the model gets with it.
    pub attachments: Vec<Attachment>,
}

/// Material that comes with a [`Message`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Attachment {
    /// A file that the user has named, which approves reading it.
    File(PathBuf),
    /// Text from elsewhere, such as standard input.
    Text {
        /// Where the text comes from.
        source: String,
        /// The text, which is truncated if it is long.
        text: String,
    },
    /// A picture of a size that models accept.
    Image(Image),
}

/// A request that is not a task. [`crate::slash`] has the words that a user types for each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Asks the front end to list the commands.
    Help,
    /// Offers the models to switch to.
    ListModels,
    /// Switches to the model of this name.
    SwitchModel(String),
    /// Offers this project's other conversations.
    ListConversations,
    /// Switches to the stored conversation with this id, or to a new one.
    SwitchConversation(Option<String>),
    /// Replaces all but the last turn with a summary.
    Compact,
    /// Undoes the last task, or redoes the last undo.
    Reverse(Direction),
    /// Offers the user's messages to go back to.
    ListRewindPoints,
    /// Goes back to before one of the user's messages.
    Rewind {
        /// The message's number, from 1.
        number: usize,
        /// Whether the files go back too. With `None`, that choice is offered if any have changed.
        with_files: Option<bool>,
    },
    /// Has the model review what these words name, or else the latest changes.
    Review(String),
    /// Has the model write the project's `AGENTS.md`, with these wishes.
    Init(String),
    /// Runs a command that the user has typed, and tells the model its output.
    Shell(String),
    /// Lists the background jobs, after stopping the one with this number.
    Jobs(Option<usize>),
    /// Shows what the last task changed.
    Diff,
    /// Shows the standing instructions.
    ShowMemory,
    /// Adds a standing instruction.
    Remember(String),
    /// Lists the commands that run unasked, after revoking the one with this number.
    Rules(Option<String>),
    /// Lists the MCP servers.
    ListServers,
    /// Lists what the MCP server of this name offers.
    ShowServer(String),
    /// Lists the servers' prompts.
    ListPrompts,
    /// Runs a server's prompt as a task.
    RunPrompt {
        /// The server's name.
        server: String,
        /// The prompt's name.
        name: String,
        /// `KEY=VALUE` pairs, or one JSON object.
        arguments: Vec<String>,
    },
    /// Lists the saved scripts.
    ListScripts,
    /// Replays a script.
    RunScript {
        /// The script's name or file.
        name: String,
        /// The values of its parameters.
        params: Vec<(String, String)>,
    },
    /// Saves the conversation's desktop steps as the script of this name.
    SaveScript(String),
    /// Lists the skills.
    ListSkills,
    /// Runs a task with a skill attached.
    UseSkill {
        /// The skill's name.
        name: String,
        /// What to do with it.
        task: String,
    },
}

/// Identifies a question, so that a late answer cannot approve the next one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct QuestionId(pub u64);

/// Something that a session tells its front ends.
#[derive(Debug, Clone)]
pub enum Update {
    /// An event from the agent or a tool.
    Event(Envelope),
    /// The session has its first model, or has switched to another.
    ModelChanged {
        /// The model's name at its service.
        name: String,
        /// The size of its context.
        context_tokens: u64,
    },
    /// The session has its first mode, or has switched to another.
    ModeChanged(Mode),
    /// The session has its first conversation, has switched to another, or has rewound it.
    ConversationOpened(Transcript),
    /// The skills, each of which can be used as a command, have been read.
    SkillsChanged(Vec<SkillCommand>),
    /// A message or a command has begun to run.
    Started,
    /// That message or command has ended.
    Finished(Result<Reply, OpError>),
    /// The running task will get the text of an [`Op::Steer`] after its current step.
    SteeringQueued,
    /// A message or a command waits for the running task to end.
    Queued,
    /// The session waits for an [`Op::Answer`].
    Question {
        /// The id to answer with.
        id: QuestionId,
        /// The question.
        question: Question,
        /// The tool call that asks, if one does.
        call: Option<CallId>,
    },
    /// The session waits for an [`Op::AnswerText`].
    TextQuestion {
        /// The id to answer with.
        id: QuestionId,
        /// What is asked for.
        prompt: String,
        /// Whether the answer must not be shown as it is typed.
        is_secret: bool,
    },
    /// The open question has been answered, here or elsewhere, or its work has been stopped.
    QuestionClosed,
}

/// A conversation so far, for a front end to show again.
#[derive(Debug, Clone)]
pub struct Transcript {
    /// The conversation's id.
    pub id: String,
    /// The messages, the oldest first.
    pub messages: Vec<deskhand_model::Message>,
    /// The model's plan.
    pub plan: String,
    /// The kind of each current tool, by its name in the messages.
    pub tool_kinds: HashMap<String, ToolKind>,
}

/// The result of an operation.
#[derive(Debug, Clone)]
pub enum Reply {
    /// The operation has nothing to report beyond its updates.
    Done,
    /// A task ended in this way.
    Task(Ending),
    /// A report for the user.
    Report(String),
    /// A short remark for the user, such as that a list is empty.
    Note(String),
    /// The items of a list. There is at least one.
    List(Vec<String>),
    /// Changed files, each with its path as the user knows it. There is at least one.
    Changes(Vec<(String, Change)>),
    /// The user is to pick what happens next.
    Choices(Choices),
    /// The conversation has gone back to before a message.
    Rewound {
        /// That message, for the user to change and send again.
        message: String,
        /// What was taken back, and how to get it again.
        report: String,
    },
    /// The front end is to list the [`crate::slash::commands`] that it offers, and its own keys.
    Help,
}

/// A list to pick from. The front end submits the command of the choice, or nothing.
#[derive(Debug, Clone)]
pub struct Choices {
    /// What is picked.
    pub title: String,
    /// The choices. There is at least one.
    pub items: Vec<Choice>,
}

/// One of several [`Choices`].
#[derive(Debug, Clone)]
pub struct Choice {
    /// The choice, in one line.
    pub label: String,
    /// A few more words about it, or none.
    pub detail: String,
    /// Whether it is what holds now.
    pub is_current: bool,
    /// The command that carries it out.
    pub command: Command,
}

impl Choice {
    /// A choice that is not the current one.
    pub fn new(label: impl Into<String>, detail: impl Into<String>, command: Command) -> Self {
        Self { label: label.into(), detail: detail.into(), is_current: false, command }
    }
}

/// A skill that the user can type after a `/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillCommand {
    /// The word after the slash.
    pub name: String,
    /// What the skill is for, in one short line.
    pub help: String,
}

/// Why an operation did not complete, in words for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum OpError {
    /// The request or the settings are wrong.
    #[error("{0}")]
    Invalid(String),
    /// The operation was tried, and failed.
    #[error("{0}")]
    Failed(String),
    /// The user stopped the operation, or ended the session.
    #[error("{0}")]
    Interrupted(String),
}

impl OpError {
    pub(crate) fn interrupted() -> Self {
        Self::Interrupted(tr!("Stopped."))
    }
}

impl From<ConfigError> for OpError {
    fn from(error: ConfigError) -> Self {
        Self::Invalid(error.0)
    }
}

impl From<ToolError> for OpError {
    fn from(error: ToolError) -> Self {
        Self::Failed(error.message)
    }
}
