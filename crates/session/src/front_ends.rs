//! The front ends of a session: it sends them updates, and asks them questions.

use std::sync::{Arc, Mutex, OnceLock};

use deskhand_toolbox::{
    CallId, Mode, OpenQuestions, Question, Response, Rules, ShowsQuestions, Wanted, lock,
};

use crate::{QuestionId, Update};

type Listener = Arc<dyn Fn(&Update) + Send + Sync>;

/// Clones share the listeners and the open question.
#[derive(Clone, Default)]
pub(crate) struct FrontEnds(Arc<Shared>);

#[derive(Default)]
struct Shared {
    listeners: Mutex<Vec<Listener>>,
    /// The toolbox's `User` asks one at a time.
    questions: OpenQuestions,
    /// The rules whose mode the front ends switch, once the session has opened.
    rules: OnceLock<Arc<Rules>>,
    /// The mode that was chosen before that.
    early_mode: Mutex<Option<Mode>>,
}

impl FrontEnds {
    pub(crate) fn add(&self, listener: Listener) {
        lock(&self.0.listeners).push(listener);
    }

    pub(crate) fn clear(&self) {
        let _listeners = std::mem::take(&mut *lock(&self.0.listeners));
    }

    pub(crate) fn publish(&self, update: Update) {
        // The lock is released first, since a listener may use the handle.
        let listeners = lock(&self.0.listeners).clone();
        listeners.iter().for_each(|listener| listener(&update));
    }

    /// Lets the front ends switch the mode of `rules`, and announces the first.
    pub(crate) fn control(&self, rules: &Arc<Rules>) {
        self.0.rules.get_or_init(|| rules.clone());
        let early = lock(&self.0.early_mode).take();
        self.set_mode(early.unwrap_or_else(|| rules.mode()));
    }

    pub(crate) fn set_mode(&self, mode: Mode) {
        match self.0.rules.get() {
            Some(rules) => {
                rules.set_mode(mode);
                self.publish(Update::ModeChanged(mode));
            }
            None => *lock(&self.0.early_mode) = Some(mode),
        }
    }

    /// Answers the question `id`, unless it is no longer open.
    pub(crate) fn respond(&self, id: QuestionId, response: Response) {
        self.0.questions.respond(id.0, response);
    }
}

impl ShowsQuestions for FrontEnds {
    fn open_questions(&self) -> &OpenQuestions {
        &self.0.questions
    }

    fn show(&self, id: u64, question: Question, wants: Wanted) {
        let (id, is_secret) = (QuestionId(id), wants == Wanted::Secret);
        self.publish(match wants {
            Wanted::Approval => Update::Question { id, question, call: CallId::current() },
            Wanted::Text | Wanted::Secret => {
                Update::TextQuestion { id, prompt: question.title, is_secret }
            }
        });
    }

    fn hide(&self, _: u64) {
        self.publish(Update::QuestionClosed);
    }
}
