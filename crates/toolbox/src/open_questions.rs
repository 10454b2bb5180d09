//! Asks through a front end that shows a question at one time, and gets its answer at another.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::{Answer, Asker, Decision, Question, lock};

/// The kind of answer that a question takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    /// A yes or a no.
    Approval,
    /// A line of text.
    Text,
    /// A line of text that is not shown.
    Secret,
}

/// What the user answered. One of the wrong kind counts as a no.
pub enum Response {
    /// A yes or a no.
    Choice(Decision),
    /// A text, or `None` if the user gives none.
    Text(Option<String>),
}

/// The questions that wait for their answers.
#[derive(Default)]
pub struct OpenQuestions {
    /// No two questions share an id, so a late answer cannot approve the next one.
    asked: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Response>>>,
}

impl OpenQuestions {
    /// Answers the question `id`, unless it is no longer open.
    pub fn respond(&self, id: u64, response: Response) {
        if let Some(sender) = lock(&self.waiting).remove(&id) {
            let _ = sender.send(response);
        }
    }
}

/// A front end that passes the user's answers to [`OpenQuestions::respond`]. That makes it an [`Asker`].
pub trait ShowsQuestions: Send + Sync {
    /// Its questions.
    fn open_questions(&self) -> &OpenQuestions;

    /// Shows a new question.
    fn show(&self, id: u64, question: Question, wants: Wanted);

    /// Takes away a question that was answered or withdrawn.
    fn hide(&self, id: u64);
}

async fn request(
    front_end: &dyn ShowsQuestions,
    question: Question,
    wants: Wanted,
) -> Option<Response> {
    struct CloseOnDrop<'a>(&'a dyn ShowsQuestions, u64);
    impl Drop for CloseOnDrop<'_> {
        fn drop(&mut self) {
            lock(&self.0.open_questions().waiting).remove(&self.1);
            self.0.hide(self.1);
        }
    }
    let (open, (sender, response)) = (front_end.open_questions(), oneshot::channel());
    let id = open.asked.fetch_add(1, Ordering::Relaxed) + 1;
    lock(&open.waiting).insert(id, sender);
    let _open = CloseOnDrop(front_end, id);
    front_end.show(id, question, wants);
    response.await.ok()
}

#[async_trait]
impl<T: ShowsQuestions> Asker for T {
    /// A question waits until the user comes.
    fn is_attended(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Answer {
        self.decide(question).await.answer
    }

    async fn decide(&self, question: &Question) -> Decision {
        let is_offered = |answer| answer != Answer::Always || question.always.is_some();
        match request(self, question.clone(), Wanted::Approval).await {
            Some(Response::Choice(decision)) if is_offered(decision.answer) => decision,
            _ => Answer::No.into(),
        }
    }

    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        let wants = if is_secret { Wanted::Secret } else { Wanted::Text };
        match request(self, Question::new(prompt, ""), wants).await? {
            Response::Text(text) => text,
            Response::Choice(_) => None,
        }
    }
}
