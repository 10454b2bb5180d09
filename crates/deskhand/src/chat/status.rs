//! The status line below the input.

use std::time::Instant;

use deskhand_model::Message;
use deskhand_toolbox::{Envelope, Event, Mode, Tokens, tr};

use crate::terminal::line::Line;
use crate::terminal::{CYAN, DIM, GREEN, PLAIN, YELLOW};

#[derive(Default)]
pub struct Status {
    pub mode: Option<Mode>,
    /// Whether every question is answered with yes.
    pub assumes_yes: bool,
    pub model: String,
    pub context_tokens: u64,
    context_used: u64,
    usage: Tokens,
    busy_since: Option<Instant>,
    activity: Option<String>,
}

impl Status {
    pub fn set_busy(&mut self, is_busy: bool) {
        (self.busy_since, self.activity) = (is_busy.then(Instant::now), None);
    }

    pub fn is_busy(&self) -> bool {
        self.busy_since.is_some()
    }

    /// Starts the figures anew for a conversation with these `messages`.
    pub fn begin(&mut self, messages: &[Message]) {
        let counted = messages.iter().rev().find_map(|message| match message {
            Message::Assistant(reply) => Some(reply.usage.input.saturating_add(reply.usage.output)),
            _ => None,
        });
        (self.context_used, self.usage) = (counted.unwrap_or(0), Tokens::default());
    }

    pub fn note(&mut self, Envelope { event, call, .. }: &Envelope) {
        match event {
            Event::Reasoning { .. } => self.activity = Some(tr!("thinking")),
            Event::Download { name, bytes, total } => {
                self.activity = Some(format!("{name} {}%", bytes * 100 / total.max(&1)))
            }
            Event::Text { .. } | Event::CallStarted { .. } | Event::CallFinished { .. } => {
                self.activity = None
            }
            // A model that works within a call has a context of its own.
            Event::TurnStarted { context_used, context_tokens, .. } if call.is_none() => {
                (self.context_used, self.context_tokens) = (*context_used, *context_tokens)
            }
            Event::Compacted { to, .. } if call.is_none() => self.context_used = *to,
            Event::TurnFinished { usage, .. } => self.usage += *usage,
            _ => {}
        }
    }

    /// Draws as many of the parts as fit in `width`. The clock is left out while a question waits.
    pub fn draw(&self, is_asking: bool, width: usize) -> Line {
        let Tokens { cost, input, output, .. } = self.usage;
        let busy = self.busy_since.filter(|_| !is_asking).map(|since| {
            let activity = self.activity.clone().unwrap_or_else(|| tr!("working"));
            tr!("{activity} {seconds} s, Esc stops", activity, seconds = since.elapsed().as_secs())
        });
        let mode = self.mode.map(|mode| match mode {
            Mode::Plan => (CYAN, tr!("plan mode")),
            _ if self.assumes_yes => (YELLOW, format!("{mode} --yes")),
            Mode::Ask => (PLAIN, tr!("ask mode")),
            Mode::Auto => (GREEN, tr!("auto mode")),
        });
        let context = self.context_used.saturating_mul(100).checked_div(self.context_tokens);
        let tokens = input.saturating_add(output) as f64 / 1000.0;
        let dim =
            |text: Option<String>| text.filter(|text| !text.is_empty()).map(|text| (DIM, text));
        // Each part has a rank, and the highest are the first to be left out.
        let parts = [
            (0, dim(busy)),
            (0, mode),
            (2, dim(Some(self.model.clone()))),
            (1, dim(context.map(|share| tr!("context {share}%", share)))),
            (4, dim((input > 0).then(|| format!("{tokens:.1}k tokens")))),
            (3, dim(cost.map(|cost| tr!("cost {cost}", cost = format!("{cost:.3}"))))),
        ];
        let up_to = |rank: u8| {
            let kept = parts.iter().filter(|(own, _)| *own <= rank).flat_map(|(_, part)| part);
            kept.fold(Line::default(), |line, (style, text)| {
                let gap = if line.is_empty() { "" } else { " · " };
                line.with(DIM, gap).with(*style, text)
            })
        };
        let fitting = (0..=4).rev().map(up_to).find(|line| line.width() < width);
        fitting.unwrap_or_else(|| up_to(0).clip(width.saturating_sub(1)))
    }
}
