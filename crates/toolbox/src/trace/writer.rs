//! Writes the trace of the current run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use jiff::Timestamp;

use super::stored::bytes_in;
use super::{EVENTS_FILE, Entry, FORMAT, Heading, Traces, new_id};
use crate::{Envelope, Event, lock};

/// One trace may use at most `max_bytes` divided by this.
const RUN_LIMIT_DIVISOR: u64 = 4;
/// The estimated size of a picture, which is counted before the picture is written.
const PICTURE_BYTES: u64 = 80_000;

/// Writes the current trace. The file is created at the first event, and write errors are ignored.
pub struct Trace {
    traces: Traces,
    workspace: String,
    title: OnceLock<String>,
    open: Mutex<OpenTrace>,
}

struct OpenTrace {
    id: String,
    file: Option<File>,
    bytes: u64,
}

impl Trace {
    /// A new trace of work in `workspace`.
    pub fn new(traces: Traces, workspace: &Path) -> Self {
        let open = Mutex::new(OpenTrace { id: new_id(), file: None, bytes: 0 });
        Self { traces, workspace: workspace.to_string_lossy().into(), title: OnceLock::new(), open }
    }

    /// Names the run, before its first event.
    pub fn set_title(&self, title: &str) {
        self.title.get_or_init(|| title.into());
    }

    /// The current trace's id, which changes when a task starts in another conversation.
    pub fn id(&self) -> String {
        lock(&self.open).id.clone()
    }

    /// A path for one more picture. Returns `None` past half of the trace's size limit, to leave room for events.
    pub fn next_picture_path(&self) -> Option<PathBuf> {
        let mut open = lock(&self.open);
        if open.file.is_none() || open.bytes >= self.traces.max_bytes / RUN_LIMIT_DIVISOR / 2 {
            return None;
        }
        open.bytes += PICTURE_BYTES;
        Some(self.traces.folder_of(&open.id).join(format!("{:012x}.jpg", fastrand::u64(..1 << 48))))
    }

    /// Adds an event. Each task goes to the trace that has its conversation's id, and a nested task stays in its
    /// parent's.
    pub fn record(&self, envelope: &Envelope) {
        let mut open = lock(&self.open);
        match &envelope.event {
            Event::Text { .. }
            | Event::Reasoning { .. }
            | Event::Download { .. }
            | Event::Output { .. }
            | Event::Progress { .. } => return,
            Event::Notice { .. } if open.file.is_none() => return,
            Event::TaskStarted { conversation, .. }
                if envelope.call.is_none() && *conversation != open.id =>
            {
                *open = OpenTrace { id: conversation.clone(), file: None, bytes: 0 };
            }
            _ => {}
        }
        let _ = self.append(&mut open, envelope);
    }

    /// Opens the events of the trace `id` for appending. Also returns the size that the trace had.
    fn open_file(&self, id: &str) -> io::Result<(File, u64)> {
        self.traces.prune();
        let folder = self.traces.folder_of(id);
        fs::create_dir_all(&folder)?;
        let mut file = File::options().append(true).create(true).open(folder.join(EVENTS_FILE))?;
        let bytes = bytes_in(&folder);
        let heading = Heading {
            format: FORMAT,
            workspace: self.workspace.clone(),
            title: self.title.get().cloned(),
        };
        // An earlier run may have been killed in mid-line, so an existing file gets a newline first.
        let start = if bytes == 0 { serde_json::to_string(&heading)? } else { String::new() };
        file.write_all(format!("{start}\n").as_bytes())?;
        Ok((file, bytes))
    }

    fn append(&self, open: &mut OpenTrace, envelope: &Envelope) -> io::Result<()> {
        let limit = self.traces.max_bytes / RUN_LIMIT_DIVISOR;
        let file = match &mut open.file {
            _ if open.bytes >= limit => return Ok(()),
            Some(file) => file,
            None => {
                let (file, bytes) = self.open_file(&open.id)?;
                open.bytes = bytes;
                open.file.insert(file)
            }
        };
        let line_of = |event| {
            let envelope = Envelope { event, ..*envelope };
            serde_json::to_string(&Entry { at: Timestamp::now(), envelope }).map(|json| json + "\n")
        };
        let mut line = line_of(envelope.event.to_store())?;
        open.bytes += line.len() as u64;
        if open.bytes >= limit {
            line = line_of(Event::Notice {
                text: "This trace has reached its size limit, and ends here.".into(),
            })?;
        }
        file.write_all(line.as_bytes())
    }
}
