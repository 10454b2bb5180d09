//! A conversation, and its file.
//!
//! The file is a line of JSON for each change, appended as it happens. So a process may be killed at
//! any moment, and loses at most the line that it was writing.

mod lock;
mod rewind;
mod stored;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use deskhand_model::{History, Message, ToolResult};
use lock::LockFile;
pub use rewind::RewindPoint;
use serde::{Deserialize, Serialize};
pub use stored::{Conversations, Listing};

const FORMAT: u32 = 1;

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// The first line.
    Start {
        format: u32,
        workspace: String,
    },
    /// The model that is used from here on.
    Model(ModelName),
    /// A task begins, with the next [`Self::Goal`].
    Task {
        sent_at: SystemTime,
    },
    /// All above was copied from the conversation with this id, when that was rewound.
    CopiedFrom(String),
    /// A request from the user. With `is_new`, it replaces the earlier goals.
    Goal {
        text: String,
        is_new: bool,
    },
    Message(Message),
    /// The result of the next call that has none.
    Result(ToolResult),
    Plan(String),
    Finding(String),
    /// The task ended with an answer.
    Answered,
    /// The date, the branch and the mode, as the model was told them.
    Situation(String),
    /// A fingerprint of the system prompt and the tools that apply from here on.
    Setting(String),
    /// The compacted conversation, which replaces all earlier messages.
    Rewrite {
        messages: Vec<Message>,
        summary: String,
        findings: Vec<String>,
    },
}

/// Names a model by the user's settings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelName {
    /// The section of the settings.
    pub section: String,
    /// What `--model` would take: the section's name, or that of another model at its service.
    pub name: String,
}

/// What the model has been told of the date, the branch and the mode.
pub(crate) struct Situations {
    pub in_prompt: String,
    pub latest: String,
}

/// The message history, with the plan, findings and goals that survive compaction.
#[derive(Default)]
pub struct Conversation {
    /// The id of the stored conversation, and of its trace.
    pub id: String,
    /// The workspace that the conversation was started in.
    pub workspace: String,
    /// The turns, as they are sent.
    pub messages: History,
    /// The model's plan.
    pub plan: String,
    /// The model that was used last, if that was stored.
    pub model: Option<ModelName>,
    copied_from: Vec<String>,
    pub(crate) findings: Vec<String>,
    /// The user's requests since the last answer.
    pub(crate) goals: Vec<String>,
    pub(crate) is_answered: bool,
    /// The summary of the turns that compaction dropped.
    pub(crate) summary: String,
    pub(crate) setting: String,
    pub(crate) situations: Option<Situations>,
    /// The file's path, or `None` if nothing is stored. The file is created at the first change.
    path: Option<PathBuf>,
    file: Option<(File, LockFile)>,
}

/// Each complete line, with its end offset. An unterminated last line is an interrupted write, and is skipped.
fn lines(file: &File) -> impl Iterator<Item = (Vec<u8>, u64)> {
    let (mut reader, mut end) = (BufReader::new(file), 0);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        end += reader.read_until(b'\n', &mut line).ok()? as u64;
        line.ends_with(b"\n").then_some((line, end))
    })
}

impl Conversation {
    /// Applies `record` and appends it to the file. After a write error it is still applied, but storing stops.
    pub(crate) fn push(&mut self, record: Record) -> io::Result<()> {
        let stored = self.store(&record).inspect_err(|_| self.path = None);
        self.apply(record);
        stored
    }

    /// Whether the whole conversation is on disk, for `--resume`.
    pub fn is_stored(&self) -> bool {
        self.path.is_some() && self.file.is_some()
    }

    /// Notes that the conversation goes on with `model`.
    pub fn set_model(&mut self, model: &ModelName) -> io::Result<()> {
        match self.model.as_ref() == Some(model) {
            true => Ok(()),
            false => self.push(Record::Model(model.clone())),
        }
    }

    /// Tells the model of something that happened between tasks.
    pub fn remark(&mut self, text: &str) -> io::Result<()> {
        self.answer_open_calls(|_| None)?;
        self.push(Record::Message(Message::User(format!("[{text}]"), Vec::new())))
    }

    fn store(&mut self, record: &Record) -> io::Result<()> {
        let line = |record: &Record| serde_json::to_string(record).map(|json| json + "\n");
        let file = match (&mut self.file, &self.path) {
            (_, None) => return Ok(()),
            (Some((file, _)), _) => file,
            (None, Some(path)) => {
                let (lock_file, mut file) = (LockFile::acquire(path)?, File::create_new(path)?);
                file.write_all(
                    line(&Record::Start { format: FORMAT, workspace: self.workspace.clone() })?
                        .as_bytes(),
                )?;
                &mut self.file.insert((file, lock_file)).0
            }
        };
        file.write_all(line(record)?.as_bytes())
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Start { workspace, .. } => self.workspace = workspace,
            Record::Model(model) => self.model = Some(model),
            Record::Task { .. } => {}
            Record::CopiedFrom(id) => self.copied_from.push(id),
            Record::Goal { text, is_new } => {
                if is_new {
                    self.goals.clear();
                }
                self.goals.push(text);
                self.is_answered = false;
            }
            Record::Message(message) => self.messages.push(message),
            Record::Result(result) => self.messages.push_result(result),
            Record::Plan(plan) => self.plan = plan,
            Record::Finding(finding) => self.findings.push(finding),
            Record::Answered => self.is_answered = true,
            Record::Situation(now) => {
                let in_prompt =
                    self.situations.take().map_or_else(|| now.clone(), |old| old.in_prompt);
                self.situations = Some(Situations { in_prompt, latest: now });
            }
            Record::Setting(setting) => {
                self.setting = setting;
                self.messages.edit().iter_mut().for_each(Message::drop_signed_reasoning);
            }
            Record::Rewrite { messages, summary, findings } => {
                if let Some(known) = &mut self.situations {
                    known.latest.clone_from(&known.in_prompt);
                }
                (self.messages, self.summary, self.findings) = (messages.into(), summary, findings);
            }
        }
    }

    /// Adds an error result for each call that was interrupted. Services reject a call that has no result.
    /// `printed` gives the output of the call with an id.
    pub(crate) fn answer_open_calls(
        &mut self,
        printed: impl Fn(&str) -> Option<String>,
    ) -> io::Result<()> {
        let open = match &self.messages[..] {
            [.., Message::Assistant(reply)] => reply.calls.clone(),
            [.., Message::Assistant(reply), Message::Results(results)] => {
                reply.calls.iter().skip(results.len()).cloned().collect()
            }
            _ => Vec::new(),
        };
        let words = [
            "Interrupted. It may have run, in whole or in part: check before you repeat it.",
            "Not run, since the task was interrupted.",
        ];
        let results = open.iter().enumerate().map(|(index, call)| {
            let printed = printed(&call.id).unwrap_or_default();
            crate::failure(call, format!("{}{printed}", words[index.min(1)]))
        });
        results.map(|result| self.push(Record::Result(result))).fold(Ok(()), Result::and)
    }
}
