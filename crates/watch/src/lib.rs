//! Renders events as pages: the exported trace, and the HTML and JUnit reports on a suite of scripts. It also holds
//! the channel by which the window follows a live run.
//!
//! All pages are written with `maud`, which escapes every value, so no text from a script or a screen can become
//! markup.

mod components;
mod html;
mod junit;
pub mod live;
mod registration;
mod timeline;

use std::time::Duration;

use deskhand_toolbox::{Event, Outcome};
pub use html::html;
pub use junit::junit;
pub use registration::RunRegistration;
pub use timeline::export;

/// One script's run in a suite.
#[derive(Debug, Clone)]
pub struct Case {
    /// The script's path, as the user knows it.
    pub name: String,
    /// The events that the run emitted.
    pub events: Vec<Event>,
    /// The standard error of the run and of its desktop.
    pub log: String,
    /// How long the run took, including the start of its desktop.
    pub elapsed: Duration,
}

/// How a [`Case`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict<'a> {
    /// Every step ran.
    Passed,
    /// A step failed, for this reason.
    Failed(&'a str),
    /// The script did not finish, for example because it has an error.
    Broken(&'a str),
}

/// A step of a [`Case`].
struct Step<'a> {
    at: &'a str,
    words: &'a str,
    hint: &'a str,
    /// If the step finished: whether it succeeded, its output, and its duration in milliseconds.
    ending: Option<(bool, &'a str, u64)>,
}

impl Case {
    /// Returns how the run ended.
    pub fn verdict(&self) -> Verdict<'_> {
        let ending = self.events.iter().rev().find_map(|event| match event {
            Event::ScriptFinished { outcome: Outcome::Done, .. } => Some(Verdict::Passed),
            Event::ScriptFinished { text, .. } => Some(Verdict::Failed(text)),
            _ => None,
        });
        let log = self.log.trim();
        ending.unwrap_or(Verdict::Broken(if log.is_empty() {
            "It ended without a result."
        } else {
            log
        }))
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        for event in &self.events {
            match (event, steps.last_mut()) {
                (Event::ScriptStep { at, words, hint }, _) => {
                    steps.push(Step {
                        at,
                        words,
                        hint: hint.as_deref().unwrap_or_default(),
                        ending: None,
                    });
                }
                (Event::ScriptStepFinished { ok, text, elapsed_ms, .. }, Some(step)) => {
                    step.ending = Some((*ok, text, *elapsed_ms));
                }
                _ => {}
            }
        }
        steps
    }

    /// The notices, the model's calls, and standard error.
    fn whole_log(&self) -> String {
        let lines = self.events.iter().filter_map(|event| match event {
            Event::Notice { text } => Some(text.clone()),
            Event::CallStarted { tool, arguments, .. } => Some(format!("{tool} {arguments}")),
            Event::CallFinished { text, .. } => Some(text.clone()),
            _ => None,
        });
        lines.chain([self.log.clone()]).collect::<Vec<_>>().join("\n").trim().into()
    }
}

/// Replaces the characters that XML forbids even when escaped with U+FFFD.
fn printable(text: &str) -> String {
    let is_allowed = |c: char| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    text.chars().map(|c| if is_allowed(c) { c } else { char::REPLACEMENT_CHARACTER }).collect()
}

fn seconds(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64())
}
