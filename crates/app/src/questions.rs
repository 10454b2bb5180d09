//! Shows the questions of all work in the window, as the topic `questions`.

use std::sync::{Arc, Mutex};

use deskhand_toolbox::{
    Answer, Decision, OpenQuestions, Question, Response, ShowsQuestions, Wanted, lock,
};
use serde::{Deserialize, Serialize};

use crate::topics::Topics;
use crate::window;

/// The open questions. Clones share them.
#[derive(Clone)]
pub(crate) struct Questions {
    topics: Topics,
    open: Arc<OpenQuestions>,
    shown: Arc<Mutex<Vec<Shown>>>,
}

#[derive(Serialize)]
struct Shown {
    id: u64,
    #[serde(flatten)]
    question: Question,
    wants: Wanted,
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
        Self { topics, open: Arc::default(), shown: Arc::default() }
    }

    /// Answers the question `id`, unless it is no longer open.
    pub(crate) fn answer(&self, id: u64, Reply { answer, text }: Reply) {
        let wants_text = |shown: &Shown| shown.id == id && shown.wants != Wanted::Approval;
        let response = match (answer, lock(&self.shown).iter().any(wants_text)) {
            (Answer::No, _) => Response::Choice(Decision::refusal(&text)),
            (_, true) => Response::Text(Some(text)),
            (_, false) => Response::Choice(answer.into()),
        };
        self.open.respond(id, response);
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Shown>)) {
        let mut shown = lock(&self.shown);
        change(&mut shown);
        self.topics.publish("questions", &*shown);
    }
}

impl ShowsQuestions for Questions {
    fn open_questions(&self) -> &OpenQuestions {
        &self.open
    }

    fn show(&self, id: u64, question: Question, wants: Wanted) {
        // During desktop steps a banner asks, since a change of window would close an open menu.
        if !question.on_desktop {
            window::raise();
        }
        self.change(|shown| shown.push(Shown { id, question, wants }));
    }

    fn hide(&self, id: u64) {
        self.change(|shown| shown.retain(|shown| shown.id != id));
    }
}
