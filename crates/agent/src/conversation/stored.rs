//! Lists, searches and opens the stored conversations.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deskhand_model::{Message, Reply};
use deskhand_toolbox::trace::new_id;

use super::lock::LockFile;
use super::{Conversation, FORMAT, Record, lines};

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
            let words = matching_line(records, &words)?;
            Some(Listing { id: path.file_stem()?.to_str()?.into(), workspace, changed, words })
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
        let mut conversation = Conversation { id: id.into(), ..Conversation::default() };
        let mut whole = 0;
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

/// If the user or the model said all of the lower-case `words` in `records`, the first line that has the first of them.
fn matching_line(records: impl Iterator<Item = Record>, words: &str) -> Option<String> {
    let mut missing: Vec<_> = words.split_whitespace().collect();
    let mut best = None;
    for record in records {
        let (Record::Goal { text, .. } | Record::Message(Message::Assistant(Reply { text, .. }))) =
            record
        else {
            continue;
        };
        let is_hit =
            |line: &&str| missing.first().is_none_or(|word| line.to_lowercase().contains(word));
        best = best.or_else(|| text.lines().find(is_hit).map(String::from));
        let text = text.to_lowercase();
        missing.retain(|word| !text.contains(word));
        if missing.is_empty() {
            return Some(best.unwrap_or_default());
        }
    }
    None
}
