//! Asking the person at the keyboard, when there is one.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};

use crate::{Event, Events, lock};

/// Something that only the user can decide.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    /// The question, in one line.
    pub title: String,
    /// What would happen: the diff, the command or the steps.
    pub detail: String,
    /// What "always" would cover, where it is on offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub always: Option<String>,
    /// The file that would change, for a front end that draws its own diffs.
    #[serde(skip)]
    pub change: Option<std::sync::Arc<crate::Change>>,
    /// Whether it comes in the midst of desktop steps, where turning to the terminal would close a menu.
    #[serde(skip)]
    pub on_desktop: bool,
}

impl Question {
    /// A question that takes yes or no.
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            detail: detail.into(),
            always: None,
            change: None,
            on_desktop: false,
        }
    }
}

/// The user's decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Yes, this time.
    Once,
    /// Yes, and to the like of it.
    Always,
    /// No.
    No,
}

/// A front end that can put a question to the user.
#[async_trait]
pub trait Asker: Send + Sync {
    /// Whether anybody would see a question now.
    fn is_attended(&self) -> bool;

    /// Whether it also shows `question` when only others are attended.
    fn joins_in(&self, _question: &Question) -> bool {
        false
    }

    /// Shows the question and waits for the answer. It is dropped if another asker has one first.
    async fn ask(&self, question: &Question) -> Answer;

    /// Asks for a line of text. A secret one is not shown as it is typed.
    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String>;
}

/// The user, present or not, and how long they have kept Deskhand waiting.
pub struct User {
    askers: Vec<Box<dyn Asker>>,
    /// Held for the length of a question, so that two are never open at once.
    turn: tokio::sync::Mutex<()>,
    events: Events,
    waits: Mutex<Waits>,
}

#[derive(Default)]
struct Waits {
    finished: Duration,
    open_since: Option<Instant>,
}

impl User {
    /// A user reached through any of `askers`; with none, nobody is there.
    pub fn new(askers: impl IntoIterator<Item = Box<dyn Asker>>, events: Events) -> Self {
        Self {
            askers: askers.into_iter().collect(),
            turn: Default::default(),
            events,
            waits: Mutex::default(),
        }
    }

    fn attended(&self) -> Option<&dyn Asker> {
        self.askers.iter().map(Box::as_ref).find(|asker| asker.is_attended())
    }

    /// The user's answer, or `None` with nobody to ask.
    pub async fn ask(&self, mut question: Question) -> Option<Answer> {
        let (_, _turn) = (self.attended()?, self.turn.lock().await);
        // A name from a file or a screen must not start a line that looks like ours.
        question.title = self.events.masked(&question.title).replace('\n', " ");
        question.detail = self.events.masked(&question.detail);
        question.change = question.change.map(|change| change.masked(&self.events).into());
        let askers =
            self.askers.iter().filter(|asker| asker.is_attended() || asker.joins_in(&question));
        let mut asking: FuturesUnordered<_> = askers.map(|asker| asker.ask(&question)).collect();
        self.events.emit(Event::Question(question.clone()));
        let answer = self.waiting_for(asking.next()).await?;
        self.events.emit(Event::Answered { answer });
        Some(answer)
    }

    /// A line of text from the user, or `None` with nobody to ask.
    pub async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        let (asker, _turn) = (self.attended()?, self.turn.lock().await);
        self.waiting_for(asker.ask_text(prompt, is_secret)).await
    }

    /// Runs `wait`, and counts its time as the user's, not the task's.
    pub async fn waiting_for<T>(&self, wait: impl Future<Output = T>) -> T {
        struct Open<'a>(&'a Mutex<Waits>);
        impl Drop for Open<'_> {
            fn drop(&mut self) {
                let mut waits = lock(self.0);
                let open = waits.open_since.take();
                waits.finished += open.map_or(Duration::ZERO, |since| since.elapsed());
            }
        }
        lock(&self.waits).open_since = Some(Instant::now());
        let _open = Open(&self.waits);
        wait.await
    }

    /// Whether Deskhand is waiting for the user now.
    pub fn is_awaited(&self) -> bool {
        lock(&self.waits).open_since.is_some()
    }

    /// All the time spent waiting for the user so far, an open question included.
    pub fn waited(&self) -> Duration {
        let waits = lock(&self.waits);
        waits.finished + waits.open_since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}
