//! The topic `ask`.

use deskhand_session::Update;
use deskhand_toolbox::{Envelope, Event, Mode};
use serde::Serialize;

/// How much of the end of a reply is shown while the model writes it.
const MAX_STREAMED_BYTES: usize = 16 << 10;

#[derive(Default, Serialize)]
pub(super) struct View {
    /// The id of the conversation and of its trace, once it has a task.
    pub conversation: Option<String>,
    /// The mode, once the user has chosen one or a session has opened.
    pub mode: Option<Mode>,
    pub is_busy: bool,
    /// The user's messages that the agent has not taken up.
    pub pending: Vec<String>,
    /// Why those could not be taken up.
    pub failure: Option<String>,
    /// The part of its reply that the model has written.
    streamed: String,
    /// Grows when the trace does.
    revision: u64,
}

impl View {
    pub(super) fn apply(&mut self, update: &Update) {
        match update {
            Update::ModeChanged(mode) => self.mode = Some(*mode),
            Update::Event(envelope) => self.note(envelope),
            _ => {}
        }
    }

    fn note(&mut self, Envelope { event, call, .. }: &Envelope) {
        match event {
            Event::Text { delta } if call.is_none() => {
                self.streamed += delta;
                let excess = self.streamed.len().saturating_sub(MAX_STREAMED_BYTES);
                self.streamed.drain(..self.streamed.floor_char_boundary(excess));
                return;
            }
            Event::Text { .. } | Event::Reasoning { .. } | Event::Output { .. } => return,
            Event::TaskStarted { conversation, .. } if call.is_none() => {
                self.conversation = Some(conversation.clone());
                self.pending.drain(..self.pending.len().min(1));
            }
            Event::Steered { .. } => self.pending.clear(),
            Event::TurnFinished { .. } | Event::Retry { .. } | Event::TaskFinished { .. } => {
                self.streamed.clear();
            }
            _ => {}
        }
        self.revision += 1;
    }
}
