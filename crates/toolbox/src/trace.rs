//! The trace: every event of a run, on disk, for the user and the model to look back at.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{CallId, Envelope, Event, abridge, lock};

const FORMAT: u32 = 1;
const EVENTS_FILE: &str = "events.jsonl";
/// One trace may use at most `max_bytes` divided by this.
const RUN_LIMIT_DIVISOR: u64 = 4;
/// The estimated size of a picture, which is counted before the picture is written.
const PICTURE_BYTES: u64 = 80_000;
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

/// A name for a new run or conversation. Names sort by time.
pub fn new_id() -> String {
    format!("{}-{:04x}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..))
}

/// The first line of a trace.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    format: u32,
    /// The workspace of the run.
    pub workspace: String,
    /// What the run is called, if its events do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// A line of a trace, after the first.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// The time of the event.
    pub at: Timestamp,
    /// The event, and the call that it happened in.
    #[serde(flatten)]
    pub envelope: Envelope,
}

impl Entry {
    /// Reads a line. The time is split off first, since the events of a script's step have an `at` of their own.
    fn parse(line: &[u8]) -> Option<Self> {
        let (at, rest) =
            str::from_utf8(line).ok()?.strip_prefix(r#"{"at":""#)?.split_once(r#"","#)?;
        Some(Self {
            at: at.parse().ok()?,
            envelope: serde_json::from_str(&format!("{{{rest}")).ok()?,
        })
    }

    /// The entry as JSON in which no key stands twice: the `at` of a script's step is called `label`.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!(self);
        if let Event::ScriptStep { at, .. } | Event::ScriptStepFinished { at, .. } =
            &self.envelope.event
        {
            (json["at"], json["label"]) = (self.at.to_string().into(), at.as_str().into());
        }
        json
    }
}

/// A tool call and its result, as read from a trace.
pub struct TracedCall {
    /// The time when the call began.
    pub at: Timestamp,
    /// The id that the caller gave the call.
    pub id: String,
    /// The call's id in its envelopes. An older trace has none.
    call: Option<CallId>,
    /// The tool's name.
    pub tool: String,
    /// The tool's name and the call's summary.
    pub title: String,
    /// The arguments, as JSON.
    pub arguments: String,
    /// Whether the call succeeded, and its text. `None` if the call never ended.
    pub result: Option<(bool, String)>,
}

impl TracedCall {
    /// If the call contains all of `words`, returns its title and up to three matching lines of its result.
    pub fn find(&self, words: &str) -> Option<String> {
        let (ok, result) =
            self.result.as_ref().map_or((false, "(it did not end)"), |(ok, text)| (*ok, text));
        let words = words.to_lowercase();
        let all = format!("{}\n{}\n{result}", self.title, self.arguments).to_lowercase();
        let lines = result
            .lines()
            .filter(|line| words.split_whitespace().any(|word| line.to_lowercase().contains(word)));
        let mut lines: Vec<_> = lines.take(3).collect();
        lines.extend(result.lines().next().filter(|_| lines.is_empty()));
        let head = format!(
            "{}{}",
            abridge(&self.title.replace('\n', " "), 200),
            if ok { "" } else { " (failed)" }
        );
        let found =
            lines.iter().fold(head, |all, line| format!("{all}\n  {}", abridge(line.trim(), 200)));
        words.split_whitespace().all(|word| all.contains(word)).then_some(found)
    }
}

/// The folder of all traces, and its size and age limits.
#[derive(Debug, Clone)]
pub struct Traces {
    /// A private folder.
    pub folder: PathBuf,
    /// The oldest traces are deleted once the total size exceeds this.
    pub max_bytes: u64,
    /// A trace is deleted when it has not been written to for this long.
    pub max_age: Duration,
}

impl Traces {
    /// The ids of the traces, the most recently written first.
    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries
            .filter_map(|entry| {
                Some((
                    entry.path().join(EVENTS_FILE).metadata().ok()?.modified().ok()?,
                    entry.file_name().into_string().ok()?,
                ))
            })
            .collect();
        all.sort();
        all.into_iter().rev().map(|(_, id)| id).collect()
    }

    /// The folder that holds the trace `id` and its pictures.
    pub fn folder_of(&self, id: &str) -> PathBuf {
        self.folder.join(id)
    }

    /// The size of the events of the trace `id`, in bytes.
    pub fn length_of(&self, id: &str) -> u64 {
        fs::metadata(self.folder_of(id).join(EVENTS_FILE)).map_or(0, |file| file.len())
    }

    /// Reads the trace `id`. Skips a line that is incomplete, or that a newer version wrote.
    pub fn read(&self, id: &str) -> io::Result<(Heading, impl Iterator<Item = Entry> + use<>)> {
        let mut lines = BufReader::new(File::open(self.folder_of(id).join(EVENTS_FILE))?)
            .split(b'\n')
            .map_while(Result::ok);
        let heading = serde_json::from_slice(&lines.next().unwrap_or_default())?;
        Ok((heading, lines.filter_map(|line| Entry::parse(&line))))
    }

    /// Reads the trace `id` from the byte offset `start`, and gives each entry with its end offset. A line that is
    /// still being written is left for the next read.
    pub fn read_from(
        &self,
        id: &str,
        start: u64,
    ) -> io::Result<impl Iterator<Item = (Option<Entry>, u64)> + use<>> {
        let (mut file, mut end) =
            (BufReader::new(File::open(self.folder_of(id).join(EVENTS_FILE))?), start);
        io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
        Ok(std::iter::from_fn(move || {
            let mut line = Vec::new();
            end += file.read_until(b'\n', &mut line).ok()? as u64;
            line.ends_with(b"\n").then(|| (Entry::parse(&line), end))
        }))
    }

    /// The calls made in `workspace` (in any, for `None`), the newest first, each with its trace's id.
    pub fn calls<'a>(
        &'a self,
        workspace: Option<&'a Path>,
    ) -> impl Iterator<Item = (String, TracedCall)> + 'a {
        self.ids().into_iter().flat_map(move |id| {
            let is_here = |heading: &Heading| {
                workspace.is_none_or(|here| heading.workspace == here.to_string_lossy())
            };
            let mut calls = Vec::<TracedCall>::new();
            for Entry { at, envelope: Envelope { event, call, .. } } in self
                .read(&id)
                .ok()
                .filter(|(heading, _)| is_here(heading))
                .into_iter()
                .flat_map(|(_, all)| all)
            {
                match event {
                    Event::Acted { step, .. } => calls
                        .iter_mut()
                        .rfind(|past| past.call == call)
                        .into_iter()
                        .for_each(|past| past.arguments += &format!("\n{step}")),
                    Event::CallStarted { id, tool, summary, arguments, .. } => {
                        calls.push(TracedCall {
                            at,
                            id,
                            call,
                            title: format!("{tool} {summary}"),
                            tool,
                            arguments: arguments.to_string(),
                            result: None,
                        });
                    }
                    Event::CallFinished { id, ok, text, .. } => {
                        calls
                            .iter_mut()
                            .rfind(|past| past.id == id && past.call == call)
                            .into_iter()
                            .for_each(|past| past.result = Some((ok, text.clone())));
                    }
                    _ => {}
                }
            }
            calls.into_iter().rev().map(move |call| (id.clone(), call))
        })
    }

    fn prune(&self) {
        let age = |path: &Path| {
            path.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok())
        };
        let marker = self.folder.join("pruned");
        if age(&marker).is_some_and(|age| age < PRUNE_INTERVAL) || File::create(marker).is_err() {
            return;
        }
        let mut total = 0;
        for folder in self.ids().iter().map(|id| self.folder_of(id)) {
            total += size_of(&folder);
            if total > self.max_bytes
                || age(&folder.join(EVENTS_FILE)).is_some_and(|age| age > self.max_age)
            {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

fn size_of(folder: &Path) -> u64 {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum()
}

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
        open.file
            .as_ref()
            .filter(|_| open.bytes < self.traces.max_bytes / RUN_LIMIT_DIVISOR / 2)?;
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

    fn append(&self, open: &mut OpenTrace, envelope: &Envelope) -> io::Result<()> {
        let limit = self.traces.max_bytes / RUN_LIMIT_DIVISOR;
        let file = match &mut open.file {
            _ if open.bytes >= limit => return Ok(()),
            Some(file) => file,
            None => {
                self.traces.prune();
                let folder = self.traces.folder_of(&open.id);
                fs::create_dir_all(&folder)?;
                let mut file =
                    File::options().append(true).create(true).open(folder.join(EVENTS_FILE))?;
                open.bytes = size_of(&folder);
                let heading = Heading {
                    format: FORMAT,
                    workspace: self.workspace.clone(),
                    title: self.title.get().cloned(),
                };
                // An earlier run may have been killed in mid-line, so an existing file gets a newline first.
                let start =
                    if open.bytes == 0 { serde_json::to_string(&heading)? } else { String::new() };
                file.write_all(format!("{start}\n").as_bytes())?;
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
