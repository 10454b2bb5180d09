//! Turns a task's events into rows: those that are final, and those that are still changing.

use deskhand_toolbox::{Answer, Code, Detail, Envelope, Event, Outcome, ToolKind, tr};

use super::output::{CommandOutput, LAST_LINES, LAST_LINES_OF_FAILURE};
use crate::terminal::diff::Diff;
use crate::terminal::line::{Line, paint_wrapped};
use crate::terminal::markdown::Markdown;
use crate::terminal::{BOLD, DIM, PLAIN, RED, YELLOW, paint, progress, prompt};

/// How many rows of a change are shown unasked.
const DIFF_ROWS: usize = 16;
/// How many columns of a call's name and summary are shown.
const HEADLINE_WIDTH: usize = 200;

#[derive(Default)]
pub struct Feed {
    reply: Markdown,
    /// Whether the current reply has had any text but white space.
    has_text: bool,
    output: CommandOutput,
    /// The diff of the last question, which need not be shown twice.
    approved: String,
    last_call: ToolKind,
    /// Whether the user has said no during the running call, whose failure then needs no words.
    is_refused: bool,
    is_in_task: bool,
}

impl Feed {
    /// The rows that `envelope` adds to the scrollback.
    pub fn rows(&mut self, Envelope { event, call, parent }: &Envelope, width: usize) -> String {
        let width = width.saturating_sub(if parent.is_some() { 2 } else { 0 });
        let rows = match &event.clone().localized() {
            // A model that works within a call reports through that call's result.
            Event::Text { .. } | Event::TaskStarted { .. } | Event::TaskFinished { .. }
                if call.is_some() =>
            {
                String::new()
            }
            Event::Text { delta } => self.text(delta, width),
            Event::Output { text, .. } => self.output.push(text),
            Event::TaskStarted { .. } => {
                self.is_in_task = true;
                String::new()
            }
            Event::TurnFinished { calls, .. } => {
                let gap = if self.has_text && *calls > 0 { "\n" } else { "" };
                self.finish(width) + gap
            }
            Event::TaskFinished { outcome, text, reason, .. } => {
                self.is_in_task = false;
                let ending = match (outcome, reason) {
                    (Outcome::Done, _) => String::new(),
                    (_, Some(reason)) => paint_wrapped(YELLOW, reason, width),
                    (Outcome::Stopped, _) => paint_wrapped(YELLOW, text, width),
                    _ => paint_wrapped(RED, text, width),
                };
                self.finish(width) + &ending
            }
            Event::Retry { .. } => self.finish(width) + &progress::lines(event),
            Event::CallStarted { tool, kind, summary, .. } => {
                self.is_refused = false;
                let earlier = self.output.finish(LAST_LINES, width);
                let is_typed = !self.is_in_task && parent.is_none();
                (self.output, self.last_call) = (CommandOutput::new(is_typed), *kind);
                earlier + &headline(tool, summary, width)
            }
            Event::CallFinished { ok, code, details, .. } => {
                let count = if *ok { LAST_LINES } else { LAST_LINES_OF_FAILURE };
                let ending = self.command_ending(*ok, *code, details);
                let ending = match ending {
                    Some(ending) => ending,
                    None if self.is_refused && *code == Some(Code::PolicyDenied) => String::new(),
                    None => progress::lines(event),
                };
                self.output.finish(count, width) + &ending
            }
            Event::Question(question) => {
                self.approved.clone_from(&question.detail);
                self.finish(width) + &prompt::render_question(question)
            }
            Event::Answered { answer } => {
                self.is_refused = *answer == Answer::No;
                String::new()
            }
            Event::FileChanged { diff, .. } if *diff != std::mem::take(&mut self.approved) => {
                short_diff(diff, width)
            }
            Event::Notice { text } => paint_wrapped(YELLOW, text, width),
            _ => progress::lines(event),
        };
        match parent {
            Some(_) => rows.lines().map(|row| format!("  {row}\n")).collect(),
            None => rows,
        }
    }

    /// A reply starts after one blank row, however many it brings.
    fn text(&mut self, delta: &str, width: usize) -> String {
        if self.has_text {
            return self.reply.push(delta, width);
        }
        self.has_text = !delta.trim().is_empty();
        match self.has_text {
            true => format!("\n{}", self.reply.push(delta.trim_start(), width)),
            false => String::new(),
        }
    }

    /// How a command ended, if the call ran one and there is something to say. Its output has been shown already.
    fn command_ending(
        &mut self,
        ok: bool,
        code: Option<Code>,
        details: &[Detail],
    ) -> Option<String> {
        let status = details.iter().rev().find_map(|detail| match detail {
            Detail::Command { exit_status } => Some(*exit_status),
            _ => None,
        });
        if std::mem::take(&mut self.last_call) != ToolKind::Execute {
            return None;
        }
        let (style, text) = match (ok, status, code) {
            (true, None, _) => (DIM, tr!("It runs in the background. /jobs lists it.")),
            (false, Some(_), Some(Code::Timeout)) => {
                (RED, tr!("It ran out of time, and was killed."))
            }
            (false, Some(None), _) => (RED, tr!("It was killed.")),
            (false, Some(Some(status)), _) if status != 0 => {
                (RED, tr!("Exit status {status}.", status))
            }
            _ => return None,
        };
        Some(paint("  ", style, &text))
    }

    /// Makes the rows that were still changing final.
    pub fn finish(&mut self, width: usize) -> String {
        self.has_text = false;
        self.reply.finish(width) + &self.output.finish(LAST_LINES_OF_FAILURE, width)
    }

    /// The rows that are still changing.
    pub fn preview(&self, width: usize) -> String {
        self.reply.preview(width) + &self.output.preview(width)
    }
}

fn headline(tool: &str, summary: &str, width: usize) -> String {
    let text =
        Line::new(BOLD, tool).with(PLAIN, &format!(" {}", summary.trim().replace('\n', " ⏎ ")));
    text.clip(HEADLINE_WIDTH).hang(&Line::new(BOLD, "● "), &Line::new(PLAIN, "  "), width)
}

fn short_diff(unified: &str, width: usize) -> String {
    let diff = Diff::parse(unified);
    let mut rows = diff.rows(width);
    let shown: String = rows.by_ref().take(DIFF_ROWS).collect();
    match rows.next() {
        Some(_) => {
            let more = Line::new(DIM, &format!("  ⋮ {}", tr!("/diff shows it all:")));
            format!("{shown}{}\n", diff.heading(more))
        }
        None => shown,
    }
}
