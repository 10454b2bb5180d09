//! Takes a conversation back to before one of the user's messages.
//!
//! The file holds every change in order, also those from before a compaction, so its start is the conversation as it
//! was. The whole file is first copied as a conversation of its own.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use deskhand_toolbox::trace::new_id;

use super::{Conversation, Record, lines};

/// A message of the user's that began a task.
pub struct RewindPoint {
    /// The message.
    pub text: String,
    /// When it was sent. The first release did not store that.
    pub sent_at: Option<SystemTime>,
    /// The length of the file before it.
    offset: u64,
}

/// Each record in the file at `path`, with its offset.
fn records(path: &Path) -> io::Result<Vec<(Record, u64)>> {
    let file = File::open(path)?;
    let parse =
        |(line, end): (Vec<u8>, u64)| Ok((serde_json::from_slice(&line)?, end - line.len() as u64));
    lines(&file).map(parse).collect()
}

/// Copies the conversation `original`, at `path`, under a new id, and returns that.
fn keep_copy(original: &str, path: &Path) -> io::Result<String> {
    let (id, folder) = (new_id(), path.parent().unwrap_or(path));
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open(path)?, &mut copy)?;
    writeln!(copy, "{}", serde_json::to_string(&Record::CopiedFrom(original.into()))?)?;
    // The copy must count as the older one, or `--resume last` would open it.
    copy.as_file().set_modified(fs::metadata(path)?.modified()? - Duration::from_secs(2))?;
    copy.as_file().sync_all()?;
    deskhand_toolbox::files::persist_new(copy, &folder.join(format!("{id}.jsonl")))?;
    Ok(id)
}

impl Conversation {
    /// Whether this is the conversation `id`, or a copy that a rewind made of it.
    pub fn is_or_copies(&self, id: &str) -> bool {
        self.id == id || self.copied_from.iter().any(|original| original == id)
    }

    /// The messages that the conversation can go back to, the oldest first.
    pub fn rewind_points(&self) -> io::Result<Vec<RewindPoint>> {
        let Some(path) = self.path.as_ref().filter(|_| self.is_stored()) else {
            return Ok(Vec::new());
        };
        let (mut points, mut task, mut marks_tasks) = (Vec::new(), None, false);
        for (record, offset) in records(path)? {
            match record {
                Record::Task { sent_at } => (task, marks_tasks) = (Some((sent_at, offset)), true),
                Record::Goal { text, .. } => match task.take() {
                    Some((sent_at, offset)) => {
                        points.push(RewindPoint { text, sent_at: Some(sent_at), offset })
                    }
                    // This one steered a task.
                    None if marks_tasks => {}
                    None => points.push(RewindPoint { text, sent_at: None, offset }),
                },
                _ => {}
            }
        }
        Ok(points)
    }

    /// Drops `point` and all that follows it. Returns the id of a stored conversation that still has it all.
    pub fn rewind(&mut self, point: &RewindPoint) -> io::Result<String> {
        let (Some(path), Some((file, _))) = (&self.path, &mut self.file) else {
            return Err(io::Error::other("it is not stored"));
        };
        let mut earlier = Self { id: self.id.clone(), ..Self::default() };
        let kept = records(path)?.into_iter().take_while(|&(_, offset)| offset < point.offset);
        kept.for_each(|(record, _)| earlier.apply(record));
        let copy = keep_copy(&self.id, path)?;
        file.set_len(point.offset)?;
        file.seek(SeekFrom::End(0))?;
        *self = Self { path: self.path.take(), file: self.file.take(), ..earlier };
        Ok(copy)
    }
}

#[cfg(test)]
mod tests {
    use deskhand_model::Message;

    use super::*;
    use crate::Conversations;

    #[test]
    fn a_rewind_reaches_behind_a_compaction_and_keeps_the_rest_as_a_copy() {
        let folder = tempfile::tempdir().unwrap();
        let all = Conversations(folder.path().into());
        let mut conversation = all.start(folder.path());
        let task = || Record::Task { sent_at: SystemTime::now() };
        let goal = |text: &str| Record::Goal { text: text.into(), is_new: true };
        let said = |text: &str| Record::Message(Message::User(text.into(), Vec::new()));
        let rewrite =
            Record::Rewrite { messages: Vec::new(), summary: "all".into(), findings: Vec::new() };
        let plan = Record::Plan("later".into());
        for record in [
            goal("old"),
            said("old"),
            task(),
            goal("two"),
            said("two"),
            goal("steer"),
            plan,
            rewrite,
        ] {
            conversation.push(record).unwrap();
        }
        let points = conversation.rewind_points().unwrap();
        let listed: Vec<_> =
            points.iter().map(|point| (&*point.text, point.sent_at.is_some())).collect();
        assert_eq!(listed, [("old", false), ("two", true)]);

        let copy = conversation.rewind(&points[1]).unwrap();
        conversation.push(said("instead")).unwrap();
        let id = conversation.id.clone();
        assert_eq!((conversation.messages.len(), &*conversation.plan), (2, ""));
        drop(conversation);
        assert_eq!(all.ids(), [id.clone(), copy.clone()]);
        assert_eq!(all.open(&id).unwrap().messages.len(), 2);
        assert_eq!(all.open(&copy).unwrap().summary, "all");
    }
}
