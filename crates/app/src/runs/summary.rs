//! Sums up a trace for the list of runs. Only its two ends are read, since a trace can be very long.

use deskhand_toolbox::trace::{Entry, Traces};
use deskhand_toolbox::{Event, Outcome, abridge};
use jiff::Timestamp;
use serde::Serialize;

/// How many entries at the start are searched for a title.
const HEAD_ENTRIES: usize = 20;
/// How much of the end is searched for the outcome.
const TAIL_BYTES: u64 = 32 << 10;
const TITLE_CHARS: usize = 200;

#[derive(Serialize)]
pub(super) struct Summary {
    id: String,
    title: String,
    /// Whether a model did the work, and not a script or another program.
    is_task: bool,
    started: Timestamp,
    ended: Timestamp,
    outcome: Option<Outcome>,
    is_live: bool,
    /// How many rows of a table it has begun.
    rows: Option<u64>,
}

impl Summary {
    pub(super) fn read(traces: &Traces, id: &str, is_live: bool) -> Option<Self> {
        let (heading, entries) = traces.read(id).ok()?;
        let head: Vec<_> = entries.take(HEAD_ENTRIES).collect();
        let first_words = head.iter().find_map(|entry| match &entry.envelope.event {
            Event::TaskStarted { task, .. } => Some((task.clone(), true)),
            Event::ScriptStep { words, .. } => Some((words.clone(), false)),
            Event::CallStarted { tool, summary, .. } => Some((format!("{tool} {summary}"), false)),
            _ => None,
        });
        let (words, is_task) = first_words.unwrap_or_default();
        let tail = traces.read_from(id, traces.length_of(id).saturating_sub(TAIL_BYTES)).ok()?;
        let tail: Vec<_> = tail.filter_map(|(entry, _)| entry).collect();
        let started = head.first()?.at;
        Some(Self {
            id: id.into(),
            title: abridge(&heading.title.unwrap_or(words), TITLE_CHARS),
            is_task,
            started,
            ended: tail.last().map_or(started, |entry| entry.at),
            outcome: outcome(&tail, is_task),
            is_live,
            rows: tail.iter().rev().find_map(|entry| match entry.envelope.event {
                Event::ScriptRow { ended, .. } => Some(ended + 1),
                _ => None,
            }),
        })
    }
}

/// How the last work in `entries` ended, if it has.
fn outcome(entries: &[Entry], is_task: bool) -> Option<Outcome> {
    entries.iter().rev().find_map(|Entry { envelope, .. }| match envelope.event {
        Event::TaskFinished { outcome, .. } if envelope.call.is_none() => Some(Some(outcome)),
        Event::ScriptFinished { outcome, .. } if !is_task => Some(Some(outcome)),
        Event::TurnStarted { .. } | Event::ScriptStep { .. } => Some(None),
        _ => None,
    })?
}
