//! The chat's display, which the session and the line editor share. Updates become rows of scrollback, and a few rows
//! at the bottom that are redrawn.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use anstyle::Style;
use deskhand_session::{OpError, Reply, SkillCommand, Transcript, Update};
use deskhand_toolbox::{lock, tr};
use reedline::RepaintSignal;

use super::feed::Feed;
use super::focus::{Asked, Focus};
use super::replies;
use super::status::Status;
use crate::terminal::line::paint_wrapped;
use crate::terminal::{self, DIM, Size};

#[derive(Clone, Default)]
pub struct Screen(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<ScreenState>,
    repaint: OnceLock<RepaintSignal>,
    /// Makes the line editor pause, to change its text or to end.
    pause: Arc<AtomicBool>,
}

#[derive(Default)]
pub struct ScreenState {
    pub focus: Focus,
    pub status: Status,
    pub skills: Vec<SkillCommand>,
    pub is_ended: bool,
    /// Whole rows, for the editor's thread to print.
    printed: String,
    feed: Feed,
    conversation: Option<String>,
}

/// Removes the styles from `painted` if colour is switched off.
fn strip_unwanted_colour(painted: String) -> String {
    if terminal::has_colour() {
        painted
    } else {
        anstream::adapter::strip_str(&painted).to_string()
    }
}

impl Screen {
    /// The state, for what needs no redrawing. [`Self::change`] is for the rest.
    pub fn state(&self) -> MutexGuard<'_, ScreenState> {
        lock(&self.0.state)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut ScreenState) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        if state.is_ended || state.focus.has_change() {
            self.0.pause.store(true, Ordering::Relaxed);
        }
        self.0.repaint.get().into_iter().for_each(RepaintSignal::request_repaint);
        result
    }

    pub fn repaint(&self) {
        self.change(|_| ());
    }

    pub fn set_repaint_signal(&self, signal: RepaintSignal) {
        self.0.repaint.get_or_init(|| signal);
    }

    pub fn pause_signal(&self) -> Arc<AtomicBool> {
        self.0.pause.clone()
    }

    pub fn print(&self, style: Style, text: &str) {
        self.state().printed += &paint_wrapped(style, text, Size::now().width);
    }

    pub fn take_printed(&self) -> String {
        strip_unwanted_colour(std::mem::take(&mut self.state().printed))
    }

    pub fn show(&self, update: &Update) {
        self.change(|state| state.show(update, Size::now().width));
    }

    pub fn show_error(&self, error: OpError) {
        self.change(|state| state.show_result(&Err(error), Size::now().width));
    }

    /// The rows above the input. They never fill the screen, since rows that have scrolled away cannot be redrawn.
    pub fn above_input(&self) -> String {
        let (state, size) = (self.state(), Size::now());
        let preview = state.feed.preview(size.width);
        let skipped = preview.lines().count().saturating_sub(size.height / 3);
        let preview: String = preview.split_inclusive('\n').skip(skipped).collect();
        strip_unwanted_colour(preview + &state.focus.draw(size))
    }

    pub fn status_line(&self, width: usize) -> String {
        let state = self.state();
        strip_unwanted_colour(state.status.draw(state.focus.is_asking(), width).to_string())
    }
}

impl ScreenState {
    fn show(&mut self, update: &Update, width: usize) {
        let mut remark = |text: String| self.printed += &paint_wrapped(DIM, &text, width);
        match update {
            Update::SteeringQueued => {
                remark(tr!("  The model gets this after its current step. Esc gives it now."))
            }
            Update::Queued => remark(tr!("  This waits for the task to end. Esc ends it now.")),
            Update::Event(envelope) => {
                self.status.note(envelope);
                self.printed += &self.feed.rows(envelope, width);
            }
            Update::ModelChanged { name, context_tokens } => {
                (self.status.model, self.status.context_tokens) = (name.clone(), *context_tokens)
            }
            Update::ModeChanged(mode) => self.status.mode = Some(*mode),
            Update::SkillsChanged(skills) => self.skills.clone_from(skills),
            Update::ConversationOpened(transcript) => self.begin(transcript, width),
            Update::Started => self.status.set_busy(true),
            Update::Finished(result) => {
                self.printed += &self.feed.finish(width);
                self.show_result(result, width);
                self.status.set_busy(false);
            }
            Update::Question { id, question, .. } => {
                self.focus.ask(*id, Asked::Approval(question.clone()))
            }
            Update::TextQuestion { id, prompt, is_secret } => {
                self.focus.ask(*id, Asked::Text { prompt: prompt.clone(), is_secret: *is_secret })
            }
            Update::QuestionClosed => self.focus.close_question(),
        }
    }

    /// Resets the usage figures, and shows `transcript`, unless it is what is left of the current conversation.
    fn begin(&mut self, transcript: &Transcript, width: usize) {
        self.status.begin(&transcript.messages);
        match self.conversation.replace(transcript.id.clone()) {
            Some(id) if id == transcript.id => return,
            Some(_) => {
                self.printed +=
                    &paint_wrapped(DIM, &tr!("Conversation {id}", id = transcript.id), width)
            }
            None => {}
        }
        self.printed += &replies::replay(transcript, width);
    }

    fn show_result(&mut self, result: &Result<Reply, OpError>, width: usize) {
        match result {
            Ok(Reply::Choices(choices)) => return self.focus.offer(choices.clone()),
            Ok(Reply::Rewound { message, .. }) => self.focus.restore(message),
            _ => {}
        }
        self.printed += &(replies::result(result, &self.skills, width) + "\n");
    }
}
