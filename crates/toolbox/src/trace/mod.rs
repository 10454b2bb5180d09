//! The trace: every event of a run, on disk, for the user and the model to look back at.

mod calls;
mod stored;
mod writer;

pub use calls::TracedCall;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use stored::Traces;
pub use writer::Trace;

use crate::{Envelope, Event};

const FORMAT: u32 = 1;
const EVENTS_FILE: &str = "events.jsonl";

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
