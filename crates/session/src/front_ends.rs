//! The front ends of a session: it sends them updates, and asks them questions.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, CallId, Decision, Mode, Question, Rules, lock};
use tokio::sync::oneshot;

use crate::{QuestionId, Update};

type Listener = Arc<dyn Fn(&Update) + Send + Sync>;

/// An answer to either kind of question.
pub(crate) enum Response {
    Choice(Decision),
    Text(Option<String>),
}

/// Clones share the listeners and the open question.
#[derive(Clone, Default)]
pub(crate) struct FrontEnds(Arc<Shared>);

#[derive(Default)]
struct Shared {
    listeners: Mutex<Vec<Listener>>,
    questions_asked: AtomicU64,
    /// The toolbox's `User` asks one question at a time.
    open: Mutex<Option<(QuestionId, oneshot::Sender<Response>)>>,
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
        if let Some((_, sender)) = lock(&self.0.open).take_if(|(open, _)| *open == id) {
            let _ = sender.send(response);
        }
    }

    async fn request(&self, update: impl FnOnce(QuestionId) -> Update) -> Option<Response> {
        struct CloseOnDrop<'a>(&'a FrontEnds);
        impl Drop for CloseOnDrop<'_> {
            fn drop(&mut self) {
                self.0.publish(Update::QuestionClosed);
            }
        }
        let id = QuestionId(self.0.questions_asked.fetch_add(1, Ordering::Relaxed) + 1);
        let (sender, response) = oneshot::channel();
        *lock(&self.0.open) = Some((id, sender));
        let _open = CloseOnDrop(self);
        self.publish(update(id));
        response.await.ok()
    }
}

#[async_trait]
impl Asker for FrontEnds {
    fn is_attended(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Answer {
        self.decide(question).await.answer
    }

    async fn decide(&self, question: &Question) -> Decision {
        let is_offered = |answer| answer != Answer::Always || question.always.is_some();
        let update =
            |id| Update::Question { id, question: question.clone(), call: CallId::current() };
        match self.request(update).await {
            Some(Response::Choice(decision)) if is_offered(decision.answer) => decision,
            _ => Answer::No.into(),
        }
    }

    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        match self
            .request(|id| Update::TextQuestion { id, prompt: prompt.into(), is_secret })
            .await?
        {
            Response::Text(text) => text,
            Response::Choice(_) => None,
        }
    }
}
