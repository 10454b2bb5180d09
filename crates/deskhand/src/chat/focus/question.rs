//! An open question, and the rules that keep a draft from answering it.
//!
//! The keys are offered only after a pause in the typing, and what was begun before that stays a draft. Even then a
//! key answers only if no other follows it at once, since it may be the first letter of a word.

use std::time::{Duration, Instant};

use deskhand_session::{Op, QuestionId, slash};
use deskhand_toolbox::{Answer, Question, tr};

use crate::terminal::line::{Line, paint_wrapped};
use crate::terminal::{BOLD, DIM, prompt};

/// How long the question must have been shown, with no typing, before it takes an answer.
pub const READY_AFTER: Duration = Duration::from_millis(500);
/// How long a key must stay the only one to count as an answer.
pub const LONE_KEY_WAIT: Duration = Duration::from_millis(400);
/// The same for "always", which cannot be taken back as easily, and whose key starts many a sentence.
pub const LONE_ALWAYS_WAIT: Duration = Duration::from_millis(1000);

pub enum Asked {
    Approval(Question),
    Text { prompt: String, is_secret: bool },
}

pub struct OpenQuestion {
    id: QuestionId,
    asked: Asked,
    /// When the question was first shown, or the draft last changed.
    quiet_since: Option<Instant>,
    is_ready: bool,
    /// Whether the input holds text that was begun before the question was ready.
    has_draft: bool,
    /// A key that answers unless another follows, and when it does so.
    held: Option<(char, Instant)>,
}

impl OpenQuestion {
    pub fn new(id: QuestionId, asked: Asked, has_draft: bool) -> Self {
        // A password that is typed at once must not become a message.
        let is_ready = !has_draft && matches!(asked, Asked::Text { .. });
        Self { id, asked, quiet_since: None, is_ready, has_draft, held: None }
    }

    /// Whether the input's text is the answer.
    pub fn has_input(&self) -> bool {
        self.is_ready && !self.has_draft
    }

    /// Whether the input's text means nothing once this question has closed.
    pub fn owns_input(&self) -> bool {
        self.has_input() && matches!(self.asked, Asked::Text { .. })
    }

    pub fn hides_input(&self) -> bool {
        self.has_input() && matches!(self.asked, Asked::Text { is_secret: true, .. })
    }

    /// Takes the input over from the draft, if that is on offer. Returns whether it did.
    pub fn take_input(&mut self) -> bool {
        self.is_ready && std::mem::take(&mut self.has_draft)
    }

    /// Notes a key that went to the input.
    pub fn note_typing(&mut self, now: Instant) {
        if !self.has_input() {
            (self.quiet_since, self.is_ready, self.has_draft) = (Some(now), false, true);
        }
    }

    /// Holds `key` back if it is an answer, and returns whether it is. The input must be empty.
    pub fn hold(&mut self, key: char, now: Instant) -> bool {
        let answer = self.choice(&key.to_string()).filter(|_| self.has_input());
        let wait = |answer| if answer == Answer::Always { LONE_ALWAYS_WAIT } else { LONE_KEY_WAIT };
        self.held = answer.map(|answer| (key, now + wait(answer)));
        self.held.is_some()
    }

    pub fn release(&mut self) -> Option<char> {
        self.held.take().map(|(key, _)| key)
    }

    /// Notes that no key is waiting to be read at `now`. Returns the held key, once it has been the only one for long
    /// enough.
    pub fn tick(&mut self, now: Instant, is_input_empty: bool) -> Option<char> {
        self.has_draft = !is_input_empty && !self.has_input();
        self.is_ready |= now - *self.quiet_since.get_or_insert(now) >= READY_AFTER;
        self.held.take_if(|(_, due)| now >= *due).map(|(key, _)| key)
    }

    /// The state that decides what [`Self::draw`] shows.
    pub fn stage(&self) -> (bool, bool) {
        (self.is_ready, self.has_draft)
    }

    fn choice(&self, line: &str) -> Option<Answer> {
        let Asked::Approval(question) = &self.asked else { return None };
        prompt::parse_answer(line, question)
    }

    /// The operation that answers with `line`, and the answer in words, unless `line` is not meant as one.
    pub fn answer(&self, line: &str) -> Option<(Op, String)> {
        if !self.has_input() {
            return None;
        }
        Some(match (&self.asked, self.choice(line)) {
            (Asked::Text { prompt, is_secret }, _) => {
                let shown = format!("{prompt}: {}", if *is_secret { "" } else { line });
                (Op::AnswerText(self.id, Some(line.into())), shown)
            }
            (Asked::Approval(question), Some(answer)) => {
                let shown = match answer {
                    Answer::Once => tr!("Yes"),
                    Answer::Always => tr!("Always: {scope}", scope = question.always.as_deref()?),
                    Answer::No => tr!("No"),
                };
                (Op::Answer(self.id, answer), shown)
            }
            _ if line.trim().is_empty() || slash::parse(line).is_some() => return None,
            _ => (Op::Refuse(self.id, line.into()), tr!("No: {reason}", reason = line)),
        })
    }

    /// The rows above the input, which holds `input`.
    pub fn draw(&self, input: &str, width: usize) -> String {
        let rows = |style, text: &str| paint_wrapped(style, text, width);
        match &self.asked {
            _ if !self.is_ready => rows(DIM, &tr!("A question is waiting.")),
            _ if self.has_draft => rows(BOLD, &tr!("Press Tab to answer. Your draft is kept.")),
            Asked::Text { prompt, .. } => rows(BOLD, prompt),
            Asked::Approval(question) => {
                let held = self.held.and_then(|(key, _)| self.answer(&key.to_string()));
                let hint = match (held, self.answer(input)) {
                    (Some((_, words)), _) => format!("{words}…"),
                    (_, Some((Op::Refuse(..), _))) => {
                        tr!("Enter says no, with this as the reason.")
                    }
                    _ => tr!("Or type what to do instead."),
                };
                let choices = match prompt::choices(question) {
                    choices if Line::new(BOLD, &choices).width() > width => {
                        choices.replace("  [", "\n[")
                    }
                    choices => choices,
                };
                rows(BOLD, &choices) + &format!("{}\n", Line::new(DIM, &hint).clip(width))
            }
        }
    }
}
