//! Finds the tool calls in the stored traces, each with its result.

use std::path::Path;

use jiff::Timestamp;

use super::{Entry, Heading, Traces};
use crate::{CallId, Envelope, Event, abridge};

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

impl Traces {
    /// The calls made in `workspace` (in any, for `None`), the newest first, each with its trace's id.
    pub fn calls<'a>(
        &'a self,
        workspace: Option<&'a Path>,
    ) -> impl Iterator<Item = (String, TracedCall)> + 'a {
        let is_here = move |heading: &Heading| {
            workspace.is_none_or(|here| heading.workspace == here.to_string_lossy())
        };
        self.ids().into_iter().flat_map(move |id| {
            let calls = match self.read(&id) {
                Ok((heading, entries)) if is_here(&heading) => calls_in(entries),
                _ => Vec::new(),
            };
            calls.into_iter().rev().map(move |call| (id.clone(), call))
        })
    }
}

/// The calls of one trace, the oldest first.
fn calls_in(entries: impl Iterator<Item = Entry>) -> Vec<TracedCall> {
    let mut calls = Vec::new();
    for Entry { at, envelope: Envelope { event, call, .. } } in entries {
        match event {
            Event::CallStarted { id, tool, summary, arguments, .. } => calls.push(TracedCall {
                at,
                id,
                call,
                title: format!("{tool} {summary}"),
                tool,
                arguments: arguments.to_string(),
                result: None,
            }),
            Event::Acted { step, .. } => {
                if let Some(past) = calls.iter_mut().rfind(|past| past.call == call) {
                    past.arguments += &format!("\n{step}");
                }
            }
            Event::CallFinished { id, ok, text, .. } => {
                if let Some(past) =
                    calls.iter_mut().rfind(|past| past.id == id && past.call == call)
                {
                    past.result = Some((ok, text));
                }
            }
            _ => {}
        }
    }
    calls
}
