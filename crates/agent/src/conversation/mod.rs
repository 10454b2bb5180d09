//! A conversation, and its file.
//!
//! The file is a line of JSON for each change, appended as it happens. So a process may be killed at
//! any moment, and loses at most the line that it was writing.

mod rewind;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deskhand_model::{History, Message, ToolResult};
use deskhand_toolbox::trace::new_id;
pub use rewind::RewindPoint;
use same_file::Handle;
use serde::{Deserialize, Serialize};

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

/// Keeps a second process from opening a conversation. It is a separate file, because Windows lets nobody else read a
/// locked file.
struct LockFile(PathBuf, #[expect(dead_code, reason = "it is only held")] Handle);

impl LockFile {
    fn acquire(conversation: &Path) -> io::Result<Self> {
        let path = conversation.with_extension("lock");
        loop {
            if let Some(lock) = Self::lock(&path, File::create(&path)?)? {
                return Ok(lock);
            }
        }
    }

    /// Locks `file`, which was opened at `path`. Returns `None` if its last holder has deleted it since, because a lock
    /// on a deleted file keeps nobody out.
    fn lock(path: &Path, file: File) -> io::Result<Option<Self>> {
        // Other errors mean that the file system has no locks, which must not stop the conversation.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("it is open in another Deskhand; end that one first"));
        }
        let held = Handle::from_file(file)?;
        match Handle::from_path(path) {
            Ok(current) => Ok((current == held).then(|| Self(path.into(), held))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// The folder of stored conversations.
#[derive(Debug, Clone)]
pub struct Conversations(pub PathBuf);

/// An entry in a list of stored conversations.
pub struct Listing {
    /// See [`Conversation::id`].
    pub id: String,
    /// See [`Conversation::workspace`].
    pub workspace: String,
    /// When the conversation was last written to.
    pub changed: SystemTime,
    /// The first line of the first task, or in a search the line that matches.
    pub words: String,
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

impl Conversations {
    fn path(&self, id: &str) -> PathBuf {
        self.0.join(format!("{id}.jsonl"))
    }

    /// Starts a new conversation.
    pub fn start(&self, workspace: &Path) -> Conversation {
        let id = new_id();
        Conversation {
            path: Some(self.path(&id)),
            id,
            workspace: workspace.to_string_lossy().into(),
            ..Conversation::default()
        }
    }

    /// Each conversation's modification time and file, the newest first.
    fn files(&self) -> Vec<(SystemTime, PathBuf)> {
        let entries = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|kind| kind == "jsonl"));
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort_by(|a, b| b.cmp(a));
        files
    }

    /// The ids of the conversations, the newest first.
    pub fn ids(&self) -> Vec<String> {
        self.files()
            .iter()
            .filter_map(|(_, path)| Some(path.file_stem()?.to_str()?.into()))
            .collect()
    }

    /// The conversations in which the user or the model said all of `words`, the newest first.
    pub fn list(&self, words: &str) -> impl Iterator<Item = Listing> + use<> {
        let words = words.to_lowercase();
        self.files().into_iter().filter_map(move |(changed, path)| {
            let file = File::open(&path).ok()?;
            let mut records =
                lines(&file).filter_map(|(line, _)| serde_json::from_slice(&line).ok());
            let Record::Start { workspace, .. } = records.next()? else { return None };
            let (mut missing, mut best): (Vec<_>, _) = (words.split_whitespace().collect(), None);
            records.find(|record| {
                let (Record::Goal { text, .. }
                | Record::Message(Message::Assistant(deskhand_model::Reply { text, .. }))) = record
                else {
                    return false;
                };
                let is_hit = |line: &&str| {
                    missing.first().is_none_or(|word| line.to_lowercase().contains(word))
                };
                best = best.take().or_else(|| text.lines().find(is_hit).map(String::from));
                missing.retain(|word| !text.to_lowercase().contains(word));
                missing.is_empty()
            })?;
            Some(Listing {
                id: path.file_stem()?.to_str()?.into(),
                workspace,
                changed,
                words: best.unwrap_or_default(),
            })
        })
    }

    /// Opens and locks the conversation `id`, to resume it.
    pub fn open(&self, id: &str) -> Result<Conversation, String> {
        let path = self.path(id);
        let unusable =
            |why: &dyn std::fmt::Display| format!("Cannot open {}: {why}.", path.display());
        let lock_file = LockFile::acquire(&path).map_err(|error| unusable(&error))?;
        let mut file =
            File::options().read(true).write(true).open(&path).map_err(|error| unusable(&error))?;
        let (mut conversation, mut whole) =
            (Conversation { id: id.into(), ..Conversation::default() }, 0);
        for ((line, end), number) in lines(&file).zip(1..) {
            match serde_json::from_slice(&line)
                .map_err(|error| unusable(&format!("line {number} is damaged ({error})")))?
            {
                Record::Start { format, .. } if format > FORMAT => {
                    return Err(unusable(&"a newer Deskhand wrote it; update this one"));
                }
                record => conversation.apply(record),
            }
            whole = end;
        }
        file.set_len(whole)
            .and_then(|()| io::Seek::seek(&mut file, io::SeekFrom::End(0)))
            .map_err(|error| unusable(&error))?;
        Ok(Conversation { path: Some(path), file: Some((file, lock_file)), ..conversation })
    }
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
                self.goals.retain(|_| !is_new);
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
                self.situations
                    .iter_mut()
                    .for_each(|known| known.latest.clone_from(&known.in_prompt));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "under Wine an open file keeps its name when it is deleted")]
    fn a_lock_file_that_its_holder_has_deleted_is_not_taken_for_the_lock() {
        let folder = tempfile::tempdir().unwrap();
        let (conversation, path) = (folder.path().join("a.jsonl"), folder.path().join("a.lock"));
        let first = LockFile::acquire(&conversation).unwrap();
        let opened_meanwhile = File::create(&path).unwrap();
        drop(first);
        let _next = LockFile::acquire(&conversation).unwrap();
        assert!(LockFile::lock(&path, opened_meanwhile).unwrap().is_none());
        assert!(LockFile::acquire(&conversation).is_err());
    }
}
