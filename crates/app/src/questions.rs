//! Shows the questions of all work in the window, as the topic `questions`.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Decision, Question, lock};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::topics::Topics;
use crate::window;

/// The open questions. Clones share them.
#[derive(Clone)]
pub(crate) struct Questions {
    topics: Topics,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    asked: u64,
    open: Vec<Open>,
}

#[derive(Serialize)]
struct Open {
    /// No two questions share an id, so a late answer cannot approve the next one.
    id: u64,
    #[serde(flatten)]
    question: Question,
    wants: Wanted,
    #[serde(skip)]
    reply: oneshot::Sender<Reply>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    Approval,
    Text,
    Secret,
}

/// What the user answered.
#[derive(Deserialize)]
pub(crate) struct Reply {
    answer: Answer,
    /// The text that was asked for, or the reason for a no.
    #[serde(default)]
    text: String,
}

impl Questions {
    pub(crate) fn new(topics: Topics) -> Self {
        Self { topics, state: Arc::default() }
    }

    /// Answers the question `id`, unless it is no longer open.
    pub(crate) fn answer(&self, id: u64, reply: Reply) {
        if let Some(open) = self.close(id) {
            let _ = open.reply.send(reply);
        }
    }

    fn close(&self, id: u64) -> Option<Open> {
        let mut state = lock(&self.state);
        let closed = state.open.extract_if(.., |open| open.id == id).next();
        self.topics.publish("questions", &state.open);
        closed
    }

    async fn request(&self, question: Question, wants: Wanted) -> Option<Reply> {
        struct CloseOnDrop<'a>(&'a Questions, u64);
        impl Drop for CloseOnDrop<'_> {
            fn drop(&mut self) {
                self.0.close(self.1);
            }
        }
        // During desktop steps a banner asks, since a change of window would close an open menu.
        if !question.on_desktop {
            window::raise();
        }
        let (reply, replied) = oneshot::channel();
        let _open = {
            let mut state = lock(&self.state);
            state.asked += 1;
            let id = state.asked;
            state.open.push(Open { id, question, wants, reply });
            self.topics.publish("questions", &state.open);
            CloseOnDrop(self, id)
        };
        replied.await.ok()
    }
}

#[async_trait]
impl Asker for Questions {
    /// A question waits for a closed window to be opened again.
    fn is_attended(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Answer {
        self.decide(question).await.answer
    }

    async fn decide(&self, question: &Question) -> Decision {
        match self.request(question.clone(), Wanted::Approval).await {
            Some(Reply { answer: Answer::No, text }) => Decision::refusal(&text),
            Some(Reply { answer: Answer::Always, .. }) if question.always.is_none() => {
                Answer::No.into()
            }
            reply => reply.map_or(Answer::No, |reply| reply.answer).into(),
        }
    }

    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        let wants = if is_secret { Wanted::Secret } else { Wanted::Text };
        let reply = self.request(Question::new(prompt, ""), wants).await?;
        (reply.answer != Answer::No).then_some(reply.text)
    }
}
